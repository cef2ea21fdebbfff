package org.diffeo4j.internal.train.distributed;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.diffeo4j.internal.settings.SettingCatalog.SEED;

import java.io.Serializable;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import org.diffeo4j.data.Table;
import org.diffeo4j.internal.dataset.FrozenEmbedding;
import org.diffeo4j.internal.dataset.OutOfCoreDataset;
import org.diffeo4j.internal.dataset.WindowSource;
import org.diffeo4j.internal.loss.Target;
import org.diffeo4j.internal.train.distributed.Partitions.ShuffleBlock;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.Precision;
import org.diffeo4j.simd.Workspace;

/**
 * The packed format of distributed training rows. A shard is a matrix in which each row contains an encoded point, its
 * class or targets, and its weight. Rows are assigned to shards at random, so that each shard is a uniform sample
 * regardless of how the data was sorted or partitioned.
 */
record ShardLayout(Precision precision, int width, boolean hasLabels, int outputCount) implements Serializable {
    static ShardLayout of(Precision precision, int width, Target target) {
        return new ShardLayout(precision, width, target instanceof Target.Labels, target.outputCount());
    }

    /** Returns the task that encodes a partition's rows and distributes them over {@code shardCount} shards. */
    static Partitions.Task<Table, Iterator<ShuffleBlock>> createShuffleTask(
            ModelSpec modelSpec, TargetEncoder targetEncoder, int shardCount) {
        return (partition, threadCount, chunks) ->
                createBlockIterator(modelSpec, targetEncoder, shardCount, partition, threadCount, chunks);
    }

    private static Iterator<ShuffleBlock> createBlockIterator(
            ModelSpec modelSpec,
            TargetEncoder targetEncoder,
            int shardCount,
            int partition,
            int threadCount,
            Iterator<Table> chunks) {
        return new Iterator<>() {
            private final RandomGenerator random =
                    new SplittableRandom(modelSpec.settings().get().get(SEED) + partition).split();
            private Iterator<ShuffleBlock> pendingBlocks = Collections.emptyIterator();
            private long processedRowCount;

            @Override
            public boolean hasNext() {
                while (!pendingBlocks.hasNext() && chunks.hasNext()) {
                    Table chunk = chunks.next();
                    OutOfCoreDataset.Chunk labeledChunk = new OutOfCoreDataset.Chunk(
                            chunk,
                            targetEncoder.targetReader().readTargets(chunk),
                            targetEncoder.computeWeights(chunk, partition, processedRowCount));
                    processedRowCount += chunk.rows();
                    try (Workspace workspace = modelSpec.openWorkspace(threadCount);
                            Arena arena = Arena.ofShared()) {
                        Matrix packed =
                                modelSpec.layout().packRows(arena, modelSpec.createEmbedding(workspace), labeledChunk);
                        pendingBlocks = modelSpec
                                .layout()
                                .assignRowsToShards(packed, labeledChunk.weights(), shardCount, random);
                    }
                }
                return pendingBlocks.hasNext();
            }

            @Override
            public ShuffleBlock next() {
                return hasNext()
                        ? pendingBlocks.next()
                        : Collections.<ShuffleBlock>emptyIterator().next();
            }
        };
    }

    int getBytesPerRow() {
        return getColumnCount() * precision.bytes();
    }

    Target createEmptyTarget() {
        return createTarget(new double[0]);
    }

    WindowSource.Window unpackShard(Arena arena, byte[] shard) {
        Matrix packed = Matrix.allocate(arena, precision, shard.length / getBytesPerRow(), getColumnCount());
        packed.segment().copyFrom(MemorySegment.ofArray(shard));
        return new WindowSource.Window(
                packed.columns(0, width),
                createTarget(copyColumns(packed, width, getColumnCount() - 1)),
                copyColumns(packed, getColumnCount() - 1, getColumnCount()),
                IntStream.range(0, packed.rows()).toArray());
    }

    /** Copies element by element, which is faster than row copies for a few columns. */
    private static double[] copyColumns(Matrix packed, int from, int to) {
        int columnCount = to - from;
        double[] elements = new double[packed.rows() * columnCount];
        Arrays.setAll(elements, i -> packed.get(i / columnCount, from + i % columnCount));
        return elements;
    }

    private int getColumnCount() {
        return width + (hasLabels ? 1 : outputCount) + 1;
    }

    private Target createTarget(double[] elements) {
        return hasLabels
                ? new Target.Labels(
                        Arrays.stream(elements)
                                .mapToInt(element -> (int) element)
                                .toArray(),
                        outputCount)
                : new Target.Values(elements, outputCount);
    }

    private Matrix packRows(Arena arena, FrozenEmbedding embedding, OutOfCoreDataset.Chunk labeledChunk) {
        Matrix packed = Matrix.allocate(arena, precision, labeledChunk.table().rows(), getColumnCount());
        embedding.embedRows(labeledChunk.table(), packed.columns(0, width));
        packed.columns(width, getColumnCount() - 1)
                .setAll(
                        labeledChunk.target() instanceof Target.Values numericTarget
                                ? numericTarget.values()
                                : Arrays.stream(labeledChunk.target().strata())
                                        .asDoubleStream()
                                        .toArray());
        packed.columns(getColumnCount() - 1, getColumnCount()).setAll(labeledChunk.weights());
        return packed;
    }

    private Iterator<ShuffleBlock> assignRowsToShards(
            Matrix packed, double[] weights, int shardCount, RandomGenerator random) {
        int[] shardIndices = new int[weights.length], byteCounts = new int[shardCount];
        for (int row = 0; row < weights.length; row++) {
            shardIndices[row] = random.nextInt(shardCount);
            byteCounts[shardIndices[row]] += weights[row] > 0 ? getBytesPerRow() : 0;
        }
        byte[][] blocks = Arrays.stream(byteCounts).mapToObj(byte[]::new).toArray(byte[][]::new);
        MemorySegment segment = packed.segment();
        for (int row = weights.length - 1; row >= 0; row--) {
            if (weights[row] > 0) {
                byteCounts[shardIndices[row]] -= getBytesPerRow();
                MemorySegment.copy(
                        segment,
                        JAVA_BYTE,
                        (long) row * getBytesPerRow(),
                        blocks[shardIndices[row]],
                        byteCounts[shardIndices[row]],
                        getBytesPerRow());
            }
        }
        return IntStream.range(0, shardCount)
                .filter(shard -> blocks[shard].length > 0)
                .mapToObj(shard -> new ShuffleBlock(shard, blocks[shard]))
                .iterator();
    }
}
