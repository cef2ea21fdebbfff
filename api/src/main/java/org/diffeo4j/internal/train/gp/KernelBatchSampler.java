package org.diffeo4j.internal.train.gp;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import org.diffeo4j.internal.gp.Dataset;
import org.diffeo4j.internal.gp.KernelMatrixBuilder;
import org.diffeo4j.internal.gp.LabeledBatch;
import org.diffeo4j.internal.gp.expression.KernelExpression;
import org.diffeo4j.internal.gp.expression.ScratchAllocator;
import org.diffeo4j.internal.numeric.PointKey;
import org.diffeo4j.internal.numeric.RowShuffler;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.Workspace;
import org.jspecify.annotations.Nullable;

/** Samples the minibatches on which a kernel is learned. They are valid until the workspace is closed. */
final class KernelBatchSampler {
    /** Batches are sampled from at most this many rows. */
    private static final int MAX_POOL_ROWS = 20_000;

    /** The limit on copies of a point is {@link #MIN_DUPLICATE_LIMIT}, or higher while the pool is smaller than {@link #TARGET_POOL_ROWS}. */
    private static final int MIN_DUPLICATE_LIMIT = 4, TARGET_POOL_ROWS = 500;

    private final ScratchAllocator batchAllocator;
    private final ScratchAllocator scratch;
    private final Dataset data;
    private final int[] rows;
    private final RandomGenerator random;

    KernelBatchSampler(Workspace workspace, Dataset data, int[] rows, RandomGenerator random) {
        batchAllocator = new ScratchAllocator(workspace);
        scratch = new ScratchAllocator(workspace);
        this.data = data;
        this.random = random;
        this.rows = limitDuplicates(
                Arrays.copyOf(RowShuffler.createShuffledCopy(rows, random), Math.min(MAX_POOL_ROWS, rows.length)));
    }

    int getRowCount() {
        return rows.length;
    }

    /** Returns random batches, sampled without replacement until all rows have been used. */
    List<LabeledBatch> sampleRandomBatches(int batchCount, int batchSize) {
        List<LabeledBatch> batches = new ArrayList<>();
        while (batches.size() < batchCount) {
            int[] shuffledRows = RowShuffler.createShuffledCopy(rows, random);
            int actualBatchSize = Math.min(batchSize, shuffledRows.length);
            for (int from = 0;
                    from + actualBatchSize <= shuffledRows.length && batches.size() < batchCount;
                    from += actualBatchSize) {
                batches.add(data.createBatch(
                        batchAllocator, Arrays.copyOfRange(shuffledRows, from, from + actualBatchSize)));
            }
        }
        return batches;
    }

    /**
     * Returns batches of the nearest neighbors, in the kernel's metric, of random rows. They have the density of the
     * full dataset, so they distinguish fine-scale structure from noise, which a random batch cannot.
     */
    List<LabeledBatch> sampleNeighborBatches(int batchCount, int batchSize, KernelExpression kernel) {
        return findNeighborhoods(RowShuffler.createShuffledCopy(rows, random), batchCount, batchSize, kernel).stream()
                .map(batchRows -> data.createBatch(batchAllocator, batchRows))
                .toList();
    }

    /**
     * Returns the concatenated row indices of the batches. The first batch is random; the others are neighborhoods if
     * {@code neighborKernel} is not null, and otherwise random.
     */
    int[] sampleConcatenatedBatches(int batchCount, int batchSize, @Nullable KernelExpression neighborKernel) {
        if (neighborKernel == null) {
            return Arrays.copyOf(rows, batchCount * batchSize);
        }
        List<int[]> neighborhoods = findNeighborhoods(
                Arrays.copyOfRange(rows, batchSize, rows.length), batchCount - 1, batchSize, neighborKernel);
        return IntStream.concat(
                        Arrays.stream(rows, 0, batchSize),
                        neighborhoods.stream().flatMapToInt(Arrays::stream))
                .toArray();
    }

    private List<int[]> findNeighborhoods(int[] shuffled, int batchCount, int batchSize, KernelExpression kernel) {
        int[] pool = shuffled;
        List<int[]> batches = new ArrayList<>();
        while (batches.size() < batchCount && pool.length >= batchSize / 2 + 1) {
            Matrix points = scratch.reset().gatherRows(data.x(), pool);
            double[] diagonal = KernelMatrixBuilder.computeDiagonal(kernel, points);
            double[] similarities =
                    kernel.computeBlock(scratch, points, points.rows(0, 1)).toArray();
            double minDiagonal = Arrays.stream(diagonal).min().orElseThrow();
            int[] remainingRows = pool;
            int[] rowsByDistance = IntStream.range(0, remainingRows.length)
                    .boxed()
                    .sorted(Comparator.comparingDouble(i -> diagonal[i] - minDiagonal - 2 * similarities[i]))
                    .mapToInt(i -> remainingRows[i])
                    .toArray();
            int selectedCount = Math.min(batchSize, remainingRows.length);
            batches.add(Arrays.copyOf(rowsByDistance, selectedCount));
            pool = RowShuffler.createShuffledCopy(
                    Arrays.copyOfRange(rowsByDistance, selectedCount, remainingRows.length), random);
        }
        return batches;
    }

    /**
     * Drops excess copies of repeated points, because a batch of duplicates carries no information about the kernel's
     * shape.
     */
    private int[] limitDuplicates(int[] shuffled) {
        Map<PointKey, Integer> occurrenceCounts = new HashMap<>();
        int[] occurrenceNumbers = Arrays.stream(shuffled)
                .map(row -> occurrenceCounts.merge(
                        new PointKey(data.x().rows(row, row + 1).toArray()), 1, Integer::sum))
                .toArray();
        int maxOccurrences = Math.max(MIN_DUPLICATE_LIMIT, TARGET_POOL_ROWS / occurrenceCounts.size());
        return IntStream.range(0, occurrenceNumbers.length)
                .filter(i -> occurrenceNumbers[i] <= maxOccurrences)
                .map(i -> shuffled[i])
                .toArray();
    }
}
