package org.diffeo4j.internal.predict;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.diffeo4j.simd.Precision;
import org.diffeo4j.simd.Workspace;

/**
 * Processes rows in fixed-size chunks.
 *
 * <p>With many chunks, each thread processes whole chunks in a separate workspace, which improves cache locality and
 * leaves no serial step. With few chunks, each chunk is parallelized across the threads.
 *
 * @param chunkSize the number of rows per chunk; it must not depend on {@code threadCount}, so that results do not either
 */
record ChunkExecutor(int rowCount, int chunkSize, Precision precision, int threadCount) {
    private static final int MIN_PARALLEL_CHUNKS = 4;

    /**
     * Creates one task per workspace with {@code taskFactory}, and calls it with the row range of each of its chunks.
     */
    void run(Function<Workspace, Workspace.RowTask> taskFactory) {
        int chunkCount = Math.ceilDiv(rowCount, chunkSize);
        if (chunkCount < Math.max(MIN_PARALLEL_CHUNKS, threadCount / 2) || threadCount == 1) {
            runSequentially(taskFactory);
            return;
        }
        AtomicInteger nextChunk = new AtomicInteger();
        Workspace.forEach(
                threadCount, Math.min(threadCount, chunkCount), _ -> processChunks(nextChunk, 1, taskFactory));
    }

    /** Like {@link #run}, with a single task that receives all chunks in order. */
    void runSequentially(Function<Workspace, Workspace.RowTask> taskFactory) {
        processChunks(new AtomicInteger(), threadCount, taskFactory);
    }

    private void processChunks(
            AtomicInteger nextChunk, int workspaceThreadCount, Function<Workspace, Workspace.RowTask> taskFactory) {
        int chunkCount = Math.ceilDiv(rowCount, chunkSize), chunkIndex = nextChunk.getAndIncrement();
        if (chunkIndex >= chunkCount) {
            return;
        }
        try (Workspace workspace = Workspace.open(precision, workspaceThreadCount)) {
            Workspace.RowTask task = taskFactory.apply(workspace);
            for (; chunkIndex < chunkCount; chunkIndex = nextChunk.getAndIncrement()) {
                task.run(chunkIndex * chunkSize, (int) Math.min(rowCount, (chunkIndex + 1L) * chunkSize));
            }
        } finally {
            // After a failure the other threads stop too.
            nextChunk.set(chunkCount);
        }
    }
}
