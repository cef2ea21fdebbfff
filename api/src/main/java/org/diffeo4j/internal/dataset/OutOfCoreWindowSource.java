package org.diffeo4j.internal.dataset;

import static org.diffeo4j.internal.settings.SettingCatalog.MEMORY_LIMITS;
import static org.diffeo4j.internal.settings.SettingCatalog.SEED;

import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.diffeo4j.internal.loss.Target;
import org.diffeo4j.internal.settings.MemoryLimits;
import org.diffeo4j.internal.settings.Settings;
import org.diffeo4j.internal.util.TrainingPhase;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.Workspace;

/** Reads and encodes an out-of-core dataset one window at a time, reusing the same matrix. */
public final class OutOfCoreWindowSource implements WindowSource {
    /** The bytes for a row's index, weight and shuffle entry, and for their temporary copies. */
    private static final int ROW_OVERHEAD_BYTES = 48;

    private final OutOfCoreDataset dataset;
    private final FrozenEmbedding embedding;
    private final StridedPartitioner partitioner;
    private final Matrix x;

    public OutOfCoreWindowSource(
            Workspace workspace,
            Arena arena,
            OutOfCoreDataset dataset,
            EncodedRows data,
            Target target,
            Settings settings) {
        this.dataset = dataset;
        embedding = new FrozenEmbedding(workspace, data.encoder(), data.projection());
        long targetBytes = target instanceof Target.Values ? 2L * Double.BYTES * target.outputCount() : 0;
        long rowBytes = embedding.getBytesPerRow() + targetBytes + ROW_OVERHEAD_BYTES;
        MemoryLimits limits = settings.get(MEMORY_LIMITS);
        long rowsPerWindow = dataset.rowCount() <= limits.maxCachedBytes() / rowBytes
                ? dataset.rowCount()
                : Math.max(1, limits.windowBytes() / rowBytes);
        partitioner = StridedPartitioner.of(dataset.rowCount(), Math.toIntExact(rowsPerWindow), settings.get(SEED));
        x = embedding.allocateMatrix(arena, partitioner.getMaxWindowSize());
    }

    @Override
    public long getRowCount() {
        return dataset.trainingRowCount();
    }

    @Override
    public long getWindowCount() {
        return partitioner.windowCount();
    }

    @Override
    public Window loadWindow(long windowIndex) {
        try (TrainingPhase _ = TrainingPhase.beginPhase("encoding")) {
            long[] rowIndices = partitioner.getWindowRows(windowIndex);
            double[] weights = new double[rowIndices.length];
            List<Target> targets = new ArrayList<>();
            for (int from = 0, to; from < rowIndices.length; from = to) {
                to = Math.min(rowIndices.length, from + embedding.getChunkRowCount());
                OutOfCoreDataset.Chunk chunk = dataset.reader().apply(Arrays.copyOfRange(rowIndices, from, to));
                embedding.embedRows(chunk.table(), x.rows(from, to));
                System.arraycopy(chunk.weights(), 0, weights, from, to - from);
                targets.add(chunk.target());
            }
            int[] trainingRows = IntStream.range(0, rowIndices.length)
                    .filter(row -> weights[row] > 0)
                    .toArray();
            return new Window(x, Target.concatenateTargets(targets), weights, trainingRows);
        }
    }
}
