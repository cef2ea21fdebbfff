package org.diffeo4j.perf.accuracy;

import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import org.diffeo4j.simd.SimdRuntime;

/**
 * Runs independent fits concurrently. One thread per fit avoids synchronization overhead and does not change the
 * models.
 */
final class FitExecutor implements AutoCloseable {
    private final ExecutorService pool = Executors.newFixedThreadPool(SimdRuntime.getMaxThreadCount());

    /** Submits fits 0 to {@code fitCount - 1}, each of which returns its error. */
    PendingFits submitFits(int fitCount, IntToDoubleFunction fit) {
        return new PendingFits(IntStream.range(0, fitCount)
                .mapToObj(i -> pool.submit(() -> fit.applyAsDouble(i)))
                .toList());
    }

    /** Cancels the fits that remain after a failure. */
    @Override
    public void close() {
        pool.shutdownNow();
    }

    /** Submitted fits that may not have completed. */
    record PendingFits(List<Future<Double>> futures) {
        double[] awaitErrors() throws InterruptedException {
            double[] errors = new double[futures.size()];
            for (int i = 0; i < errors.length; i++) {
                try {
                    errors[i] = futures.get(i).get();
                } catch (ExecutionException exception) {
                    throw new IllegalStateException("a fit failed: " + exception.getCause(), exception);
                }
            }
            return errors;
        }
    }
}
