package org.diffeo4j.simd.concurrent;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The process-wide worker threads: one fewer than the available processors, shared by all callers. A caller always
 * participates in its own job, and waits only for partitions that a worker has started, so a busy or absent worker
 * affects only the speed.
 *
 * <p>Workers spin briefly between jobs, because a training step submits dozens of jobs per millisecond, and unparking a
 * thread takes longer than some of them.
 */
public final class WorkerPool {
    public static final int MAX_THREADS = Runtime.getRuntime().availableProcessors();

    private static final long SPIN_NANOS = 200_000;
    private static final AtomicReference<@Nullable Job> CURRENT_JOB = new AtomicReference<>();

    /**
     * One partition of a job. Concurrent partitions have distinct {@code threadIndex} values below the thread limit.
     */
    @FunctionalInterface
    public interface PartitionTask {
        void run(int partition, int threadIndex);
    }

    private WorkerPool() {}

    public static void run(int partitionCount, int threadCount, PartitionTask task) {
        if (partitionCount <= 1 || threadCount == 1) {
            for (int partition = 0; partition < partitionCount; partition++) {
                task.run(partition, 0);
            }
            return;
        }
        Job job = new Job(partitionCount, Math.min(threadCount, partitionCount), task);
        boolean published = false;
        do {
            // While another caller's job occupies the workers, run on this thread and retry after each partition.
            if (!published && CURRENT_JOB.compareAndSet(null, job)) {
                published = true;
                Worker.unparkWorkers(job.threadCount - 1);
            }
        } while (job.runNextPartition(0));
        if (published) {
            CURRENT_JOB.set(null);
        }
        job.awaitCompletion();
    }

    private static final class Job {
        private final int partitionCount;
        private final int threadCount;
        private final PartitionTask task;
        private final AtomicInteger claimedCount = new AtomicInteger();
        private final AtomicInteger claimedFromStart = new AtomicInteger();
        private final AtomicInteger claimedFromEnd = new AtomicInteger();
        private final AtomicInteger completedCount = new AtomicInteger();
        private final AtomicInteger nextThreadIndex = new AtomicInteger(1);
        private volatile @Nullable Throwable failure;

        Job(int partitionCount, int threadCount, PartitionTask task) {
            this.partitionCount = partitionCount;
            this.threadCount = threadCount;
            this.task = task;
        }

        boolean runNextPartition(int threadIndex) {
            if (claimedCount.getAndIncrement() >= partitionCount) {
                return false;
            }
            // Claiming partitions from both ends tends to assign a thread the rows that are still in its cache.
            int partition = threadIndex % 2 == 0
                    ? claimedFromStart.getAndIncrement()
                    : partitionCount - claimedFromEnd.incrementAndGet();
            try {
                if (failure == null) {
                    task.run(partition, threadIndex);
                }
            } catch (RuntimeException | Error e) {
                failure = e;
            } finally {
                completedCount.incrementAndGet();
            }
            return true;
        }

        /** Runs unclaimed partitions on the calling worker, and returns whether the job had work for another thread. */
        boolean tryRunPartitions() {
            if (claimedCount.get() >= partitionCount || nextThreadIndex.get() >= threadCount) {
                return false;
            }
            int threadIndex = nextThreadIndex.getAndIncrement();
            boolean hasMore = threadIndex < threadCount;
            while (hasMore) {
                hasMore = runNextPartition(threadIndex);
            }
            return true;
        }

        /** Ignores interrupts, because the caller must not free memory that a worker is using. */
        void awaitCompletion() {
            long startNanos = System.nanoTime();
            while (completedCount.get() < partitionCount) {
                if (System.nanoTime() - startNanos < 5 * SPIN_NANOS) {
                    Thread.onSpinWait();
                } else {
                    LockSupport.parkNanos(SPIN_NANOS / 4);
                }
            }
            if (failure instanceof RuntimeException e) {
                throw e;
            }
            if (failure instanceof Error e) {
                throw e;
            }
        }
    }

    /** A worker thread. All of them start with the first parallel job. */
    private static final class Worker implements Runnable {
        private static final Worker[] WORKERS = new Worker[MAX_THREADS - 1];

        static {
            for (int i = 0; i < WORKERS.length; i++) {
                WORKERS[i] = new Worker("diffeo4j-worker-" + (i + 1));
                WORKERS[i].thread.start();
            }
        }

        private final Thread thread;
        private volatile boolean parked;

        Worker(String name) {
            thread = Thread.ofPlatform()
                    .name(name)
                    .daemon()
                    .inheritInheritableThreadLocals(false)
                    .unstarted(this);
        }

        static void unparkWorkers(int workerCount) {
            for (int i = 0; i < Math.min(workerCount, WORKERS.length); i++) {
                if (WORKERS[i].parked) {
                    LockSupport.unpark(WORKERS[i].thread);
                }
            }
        }

        private static boolean tryRunPartitions() {
            Job job = CURRENT_JOB.get();
            return job != null && job.tryRunPartitions();
        }

        @Override
        public void run() {
            long idleStartNanos = System.nanoTime();
            while (true) {
                if (tryRunPartitions()) {
                    idleStartNanos = System.nanoTime();
                } else if (System.nanoTime() - idleStartNanos < SPIN_NANOS) {
                    Thread.onSpinWait();
                } else {
                    parked = true;
                    // Check again: a job published before the flag was set would not unpark this thread.
                    if (!tryRunPartitions() && !Thread.interrupted()) {
                        LockSupport.park();
                    }
                    parked = false;
                    idleStartNanos = System.nanoTime();
                }
            }
        }
    }
}
