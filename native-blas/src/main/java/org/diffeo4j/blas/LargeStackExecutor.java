package org.diffeo4j.blas;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** A thread pool with stacks large enough for LAPACK, because a stack overflow in native code crashes the process. */
final class LargeStackExecutor {
    private static final long STACK_BYTES = 16L << 20;
    private static final int MAX_THREADS = 16;
    private static final int KEEP_ALIVE_SECONDS = 10;
    private static final Executor POOL = createThreadPool();

    private LargeStackExecutor() {}

    /**
     * Runs the task and waits for its result. An interrupt is preserved but does not end the wait, because the caller
     * could then free memory that native code is still using.
     */
    static <T> T call(Supplier<T> task) {
        try {
            return CompletableFuture.supplyAsync(task, POOL).join();
        } catch (CompletionException exception) {
            Throwable cause = exception.getCause();
            throw NativeLibrary.toUnchecked(cause == null ? exception : cause);
        }
    }

    private static Executor createThreadPool() {
        int threadCount = Math.min(Runtime.getRuntime().availableProcessors(), MAX_THREADS);
        ThreadPoolExecutor pool = new ThreadPoolExecutor(
                threadCount,
                threadCount,
                KEEP_ALIVE_SECONDS,
                TimeUnit.SECONDS,
                new LinkedBlockingQueue<>(),
                Thread.ofPlatform()
                        .name("diffeo4j-blas-", 0)
                        .daemon()
                        .stackSize(STACK_BYTES)
                        .inheritInheritableThreadLocals(false)
                        .factory());
        pool.allowCoreThreadTimeOut(true);
        return pool;
    }
}
