package org.diffeo4j.cli.command;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;

/** A pipeline stage that runs one task at a time, in submission order, while the caller prepares the next. */
final class SerialExecutor implements AutoCloseable {
    private final Executor executor;
    private CompletableFuture<Void> pendingTask = CompletableFuture.completedFuture(null);

    /** If {@code async} is false, tasks run on the calling thread. */
    SerialExecutor(boolean async) {
        executor = async ? Thread.ofPlatform().name("diffeo-serial-executor").daemon()::start : Runnable::run;
    }

    /**
     * Waits for the previous task and then starts this one. If the previous task failed, rethrows its exception
     * instead.
     */
    void submit(Runnable task) {
        awaitPendingTask();
        pendingTask = CompletableFuture.runAsync(task, executor);
    }

    @Override
    public void close() {
        awaitPendingTask();
    }

    private void awaitPendingTask() {
        try {
            pendingTask.join();
        } catch (CompletionException exception) {
            // Each exception is thrown only once, because try-with-resources cannot add an exception to itself as
            // suppressed.
            pendingTask = CompletableFuture.completedFuture(null);
            if (exception.getCause() instanceof Error error) {
                throw error;
            }
            throw exception.getCause() instanceof RuntimeException cause ? cause : exception;
        }
    }
}
