package org.diffeo4j.internal.util;

import java.time.Duration;
import java.util.Objects;
import org.diffeo4j.simd.Radial;

/**
 * Argument validation shared by the builders. Each method returns its argument, or throws
 * {@link IllegalArgumentException}. Ranges are inclusive, and NaN is out of range.
 */
public final class ArgumentChecks {
    private ArgumentChecks() {}

    public static int requireInRange(String name, int value, int min, int max) {
        return requireComparableInRange(name, value, min, max);
    }

    public static long requireInRange(String name, long value, long min, long max) {
        return requireComparableInRange(name, value, min, max);
    }

    /** Returns 0.0 for -0.0, which {@link Double#compareTo} would order below a minimum of 0. */
    public static double requireInRange(String name, double value, double min, double max) {
        return requireComparableInRange(name, value + 0.0, min, max);
    }

    public static int requirePositive(String name, int count) {
        return requireInRange(name, count, 1, Integer.MAX_VALUE);
    }

    public static Duration requirePositive(String name, Duration duration) {
        if (!duration.isPositive()) {
            throw new IllegalArgumentException(name + " must be positive, but was " + duration);
        }
        return duration;
    }

    public static int requireStepCount(int count) {
        return requireInRange("steps", count, 1, SizeLimits.MAX_STEPS);
    }

    public static double requireNugget(double variance) {
        return requireInRange("the nugget", variance, 0, Double.MAX_VALUE);
    }

    public static Radial requireDifferentiable(Radial kernel) {
        if (Objects.requireNonNull(kernel) == Radial.MATERN0) {
            throw new IllegalArgumentException(
                    "kernel must be differentiable to define a flow, but was matern0; use matern1 or higher");
        }
        return kernel;
    }

    private static <T extends Comparable<T>> T requireComparableInRange(String name, T value, T min, T max) {
        if (value.compareTo(min) < 0 || value.compareTo(max) > 0) {
            throw new IllegalArgumentException(name + " must be between " + min + " and " + max + ", but was " + value);
        }
        return value;
    }
}
