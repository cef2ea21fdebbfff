package org.diffeo4j.simd;

import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntConsumer;
import org.diffeo4j.simd.concurrent.WorkerPool;
import org.jspecify.annotations.Nullable;

/**
 * The off-heap memory, precision and thread limit of a computation. Closing it frees every matrix that it allocated.
 * Results do not depend on the number of threads.
 *
 * <p>Only the thread that opened a workspace may use or close it. Running tasks on it throws
 * {@link WrongThreadException} from another thread, and {@link IllegalStateException} after it is closed.
 */
public final class Workspace implements AutoCloseable {
    /** The minimum dimension at which a native library multiplies faster. With 512-bit vectors it never does. */
    private static final int DEFAULT_CROSSOVER = SimdRuntime.getFallbackReason().isPresent()
            ? 1
            : SimdRuntime.getVectorBits() < 512 ? 160 : Integer.MAX_VALUE;

    /** The minimum cost, in multiply-adds, that justifies dispatching to other threads. */
    private static final long MIN_PARALLEL_COST = 100_000;

    /** A task for the rows from {@code from}, inclusive, to {@code to}, exclusive. */
    @FunctionalInterface
    public interface RowTask {
        void run(int from, int to);
    }

    /** Null if any thread may use this workspace. */
    private final @Nullable Thread ownerThread;

    private final Arena arena;
    private final Precision precision;
    private final Loops loops;
    private final MatrixMultiplier externalMultiplier;
    private final int crossover;
    private final @Nullable ScratchBuffers[] scratchByThread;
    private final List<Buffer> partialSumBuffers = new ArrayList<>();

    Workspace(Precision precision, int threadCount, Loops loops, MatrixMultiplier externalMultiplier, int crossover) {
        this(precision, threadCount, loops, externalMultiplier, crossover, Thread.currentThread());
    }

    @SuppressWarnings("MustBeClosedChecker") // close() closes the arena.
    private Workspace(
            Precision precision,
            int threadCount,
            Loops loops,
            MatrixMultiplier externalMultiplier,
            int crossover,
            @Nullable Thread ownerThread) {
        this.ownerThread = ownerThread;
        this.precision = precision;
        this.loops = loops;
        this.externalMultiplier = externalMultiplier;
        this.crossover = crossover;
        scratchByThread = new ScratchBuffers[Math.min(threadCount, WorkerPool.MAX_THREADS)];
        // Closing a shared arena pauses each JVM thread in turn, and deoptimizes those that are in a vector loop.
        arena = threadCount == 1 && ownerThread != null ? Arena.ofConfined() : Arena.ofShared();
    }

    /** Opens a workspace that uses all available processors and no native library. */
    public static Workspace open(Precision precision) {
        return open(precision, WorkerPool.MAX_THREADS);
    }

    /**
     * Opens a workspace that uses no native library.
     *
     * @param threadCount the maximum number of threads, including the calling thread; capped at the available processors
     * @throws IllegalArgumentException if {@code threadCount} is less than 1
     */
    public static Workspace open(Precision precision, int threadCount) {
        return open(precision, threadCount, SimdRuntime.getLoops(precision), Integer.MAX_VALUE);
    }

    /**
     * Opens a workspace that delegates large matrix products to {@code externalMultiplier}: those whose three
     * dimensions are all at least 160, or none if vectors have 512 bits or more, or all if the scalar loops are in use.
     *
     * @throws IllegalArgumentException if {@code threadCount} is less than 1
     */
    public static Workspace open(Precision precision, int threadCount, MatrixMultiplier externalMultiplier) {
        return open(precision, threadCount, externalMultiplier, DEFAULT_CROSSOVER);
    }

    /**
     * Opens a workspace that delegates a matrix product to {@code externalMultiplier} if its three dimensions are all
     * at least {@code crossover}.
     *
     * @throws IllegalArgumentException if {@code threadCount} is less than 1
     */
    public static Workspace open(
            Precision precision, int threadCount, MatrixMultiplier externalMultiplier, int crossover) {
        if (threadCount < 1) {
            throw new IllegalArgumentException("threadCount must be at least 1, but was " + threadCount);
        }
        return new Workspace(precision, threadCount, SimdRuntime.getLoops(precision), externalMultiplier, crossover);
    }

    /**
     * Opens a single-threaded workspace for a computation that moves between threads. The caller must order all uses,
     * {@link #close} included, by happens-before edges: the loops do not detect memory that another thread frees.
     */
    public static Workspace openUnconfined(Precision precision, MatrixMultiplier externalMultiplier) {
        return new Workspace(
                precision, 1, SimdRuntime.getLoops(precision), externalMultiplier, DEFAULT_CROSSOVER, null);
    }

    public Precision precision() {
        return precision;
    }

    /**
     * Allocates a matrix of zeros, which is valid until this workspace is closed.
     *
     * @throws IllegalArgumentException if a dimension is negative, or {@code columnCount} exceeds 1,048,512 in float32
     *     or 524,256 in float64
     */
    public Matrix matrix(int rowCount, int columnCount) {
        return buffer().asMatrix(rowCount, columnCount);
    }

    /** Returns a new, empty buffer, whose memory is freed when this workspace is closed. */
    public Buffer buffer() {
        return new Buffer(arena, precision);
    }

    /**
     * Runs a task on disjoint ranges that cover [0, {@code rowCount}), in parallel if the total cost justifies it, and
     * waits for completion. The ranges depend only on the arguments. An exception from the task is rethrown.
     *
     * @param rowCost the approximate cost of one row, in multiply-adds of a matrix product
     */
    public void forRows(int rowCount, long rowCost, RowTask task) {
        forRows(rowCount, rowCost, 1, task);
    }

    /** Like {@link #forRows(int, long, RowTask)}, with ranges of approximately {@code minRangeSize} rows or more. */
    void forRows(int rowCount, long rowCost, int minRangeSize, RowTask task) {
        long partitionLimit =
                Math.clamp(Math.min(rowCount * rowCost / MIN_PARALLEL_COST, rowCount / minRangeSize), 1, 64);
        int rangeSize = Math.max(1, Math.ceilDiv(rowCount, 6 * Integer.highestOneBit((int) partitionLimit))) * 6;
        runPartitions(Math.ceilDiv(rowCount, rangeSize), true, (partition, _) -> {
            int from = partition * rangeSize;
            task.run(from, from + Math.min(rangeSize, rowCount - from));
        });
    }

    /**
     * Runs {@code task} for each index in [0, {@code taskCount}) on this workspace's threads, and waits for completion.
     * Indices are dispatched in ascending order, and a task may open a separate workspace. If a task throws, the tasks
     * that have not started are skipped and the exception is rethrown.
     */
    public void forEach(int taskCount, IntConsumer task) {
        requireOpen();
        forEach(scratchByThread.length, taskCount, task);
    }

    /**
     * Like {@link #forEach(int, IntConsumer)}, for a caller that has no workspace.
     *
     * @param threadCount the maximum number of threads, which is clamped between 1 and the available processors
     */
    public static void forEach(int threadCount, int taskCount, IntConsumer task) {
        AtomicInteger nextIndex = new AtomicInteger();
        WorkerPool.run(
                taskCount,
                Math.clamp(threadCount, 1, WorkerPool.MAX_THREADS),
                (_, _) -> task.accept(nextIndex.getAndIncrement()));
    }

    /**
     * Frees all memory of this workspace. Closing it again has no effect.
     *
     * @throws WrongThreadException if another thread opened this workspace
     */
    @Override
    public void close() {
        requireOwnerThread();
        if (arena.scope().isAlive()) {
            arena.close();
        }
    }

    void runPartitions(int partitionCount, boolean parallel, WorkerPool.PartitionTask task) {
        requireOpen();
        WorkerPool.run(partitionCount, parallel ? scratchByThread.length : 1, task);
    }

    Loops getLoops() {
        return loops;
    }

    /** Multiplies on the calling thread. The choice of implementation depends only on the shape. */
    void multiply(Matrix a, Matrix b, Matrix c, boolean accumulate) {
        if (c.isTransposed()) {
            multiply(b.transpose(), a.transpose(), c.transpose(), accumulate);
        } else {
            int minDimension = Math.min(a.columns(), Math.min(c.rows(), c.columns()));
            (usesExternalMultiplier(minDimension) ? externalMultiplier : loops).multiply(a, b, c, accumulate);
        }
    }

    /** Returns whether a product with this minimum dimension is delegated to the external multiplier. */
    boolean usesExternalMultiplier(int minDimension) {
        return minDimension >= crossover;
    }

    ScratchBuffers getScratch(int threadIndex) {
        ScratchBuffers buffers = scratchByThread[threadIndex];
        if (buffers == null) {
            buffers = new ScratchBuffers(
                    buffer(), buffer(), buffer(), buffer(), buffer(), buffer(), matrix(1, Loops.SCRATCH_ROW_LENGTH));
            scratchByThread[threadIndex] = buffers;
        }
        return buffers;
    }

    /** Returns an uninitialized matrix for a partial sum. All operations reuse these buffers, for cache locality. */
    Matrix getPartialSumMatrix(int index, int rowCount, int columnCount) {
        while (partialSumBuffers.size() <= index) {
            partialSumBuffers.add(buffer());
        }
        return partialSumBuffers.get(index).asMatrix(rowCount, columnCount);
    }

    boolean isOwnerOf(Matrix matrix) {
        return matrix.getStorage() != Matrix.Storage.CALLER
                && matrix.getBaseSegment().scope().equals(arena.scope());
    }

    /** Validates matrices that are only copied from or to, and returns whether worker threads may access them. */
    boolean validateOperands(String names, Matrix... matrices) {
        requireOpen();
        boolean accessibleByWorkers = true;
        for (Matrix matrix : matrices) {
            if (matrix.precision() != precision) {
                throw new IllegalArgumentException(
                        names + " must be " + precision + " to match the workspace, but one was " + matrix);
            }
            if (matrix.getStorage() != Matrix.Storage.CALLER && !isOwnerOf(matrix)) {
                throw new IllegalArgumentException("one of " + names + " belongs to another workspace");
            }
            accessibleByWorkers &= matrix.getBaseSegment().isAccessibleBy(UnstartedThreadHolder.THREAD);
        }
        return accessibleByWorkers;
    }

    /** The loops may use raw addresses, so no other thread may be able to free the memory while they run. */
    void requireOpen() {
        requireOwnerThread();
        if (!arena.scope().isAlive()) {
            throw new IllegalStateException("the workspace is closed");
        }
    }

    private void requireOwnerThread() {
        if (ownerThread != null && !Thread.currentThread().equals(ownerThread)) {
            throw new WrongThreadException("a workspace may be used only by the thread that opened it");
        }
    }

    /** Per-thread buffers for row blocks and tiles. */
    record ScratchBuffers(
            Buffer points,
            Buffer vectors,
            Buffer sums,
            Buffer values,
            Buffer factors,
            Buffer discarded,
            Matrix scratchRow) {}

    /** Holds a thread that owns no confined arena, for testing whether a segment is shared. */
    private static final class UnstartedThreadHolder {
        static final Thread THREAD = new Thread(null, null, "never started", 0, false);
    }

    /** Dense matrix multiplication. An implementation runs on the calling thread and must be thread-safe. */
    @FunctionalInterface
    public interface MatrixMultiplier {
        /**
         * Sets {@code c} to {@code a b}, or adds {@code a b} to it if {@code accumulate}. All three have the same
         * precision.
         *
         * @param a the m x k left factor, which may be a transposed view
         * @param b the k x n right factor, which may be a transposed view
         * @param c the m x n result, which must not be a transposed view or overlap a factor
         */
        void multiply(Matrix a, Matrix b, Matrix c, boolean accumulate);
    }
}
