package org.diffeo4j.cli;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/**
 * Converts SIGINT or SIGTERM to an interrupt of the command thread, and delays JVM exit until the command completes.
 */
final class ShutdownHandler {
    /** Bounds the wait, so that a command blocked on I/O cannot prevent the process from exiting. */
    private static final int TIMEOUT_SECONDS = 30;

    private final CountDownLatch completionLatch = new CountDownLatch(1);

    /**
     * Installs the shutdown hook for the calling thread. Before this call, a signal terminates the process immediately.
     */
    void installHook() {
        Thread commandThread = Thread.currentThread();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> interruptAndAwait(commandThread), "diffeo-shutdown"));
    }

    /** Signals that the command has written all of its output. */
    void markCompleted() {
        completionLatch.countDown();
    }

    private void interruptAndAwait(Thread commandThread) {
        if (completionLatch.getCount() > 0) {
            commandThread.interrupt();
            try {
                completionLatch.await(TIMEOUT_SECONDS, TimeUnit.SECONDS);
            } catch (InterruptedException exception) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
