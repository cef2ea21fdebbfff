package org.diffeo4j.perf.support;

import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;

/** Times repeatable tasks. */
public final class Timing {
    /** The repeat count of peers/kernel_sum.py. */
    private static final int REPEATS = 15;

    private static final long STABLE_PERIOD_NANOS = 1_000_000_000;
    private static final long SHORT_STABLE_PERIOD_NANOS = 100_000_000;

    /** A warm-up that does not stabilize times out after this many stable periods. */
    private static final int WARM_UP_TIMEOUT_FACTOR = 20;

    /** The JIT compiles small methods indefinitely; compiling a hot loop takes longer than this. */
    private static final long COMPILE_THRESHOLD_MILLIS = 20;

    private Timing() {}

    /** Returns the minimum time of several runs, after JIT warm-up. */
    public static long measureMinNanos(Runnable task) {
        warmUp(task, STABLE_PERIOD_NANOS);
        long minNanos = Long.MAX_VALUE;
        for (int run = 0; run < REPEATS; run++) {
            minNanos = Math.min(minNanos, measureNanos(task));
        }
        return minNanos;
    }

    /** Like {@link #measureMinNanos}, with a tenth of the warm-up, for a JVM started with config/jit.flags. */
    public static long measureMinNanosWithShortWarmUp(Runnable task) {
        return warmUp(task, SHORT_STABLE_PERIOD_NANOS);
    }

    public static long measureNanos(Runnable task) {
        long start = System.nanoTime();
        task.run();
        return System.nanoTime() - start;
    }

    public static double getElapsedSeconds(long startNanos) {
        return (System.nanoTime() - startNanos) / 1e9;
    }

    /**
     * Runs {@code task} until {@code stablePeriodNanos} pass without a speedup or significant JIT compilation. Returns
     * the minimum time.
     */
    private static long warmUp(Runnable task, long stablePeriodNanos) {
        CompilationMXBean compiler = ManagementFactory.getCompilationMXBean();
        long start = System.nanoTime(), lastChange = start, now = start;
        long baselineNanos = Long.MAX_VALUE, minNanos = baselineNanos, compileMillis = 0;
        while (now - lastChange < stablePeriodNanos && now - start < WARM_UP_TIMEOUT_FACTOR * stablePeriodNanos) {
            long nanos = measureNanos(task);
            now = System.nanoTime();
            minNanos = Math.min(minNanos, nanos);
            if (nanos < 0.95 * baselineNanos
                    || compiler.getTotalCompilationTime() - compileMillis > COMPILE_THRESHOLD_MILLIS) {
                baselineNanos = Math.min(baselineNanos, nanos);
                compileMillis = compiler.getTotalCompilationTime();
                lastChange = now;
            }
        }
        return minNanos;
    }
}
