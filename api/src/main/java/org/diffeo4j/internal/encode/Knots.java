package org.diffeo4j.internal.encode;

import java.util.Arrays;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/**
 * Ascending values that define a piecewise linear map from a number to a position, which is k at knot k. Outside the
 * knots the first and last segments continue.
 */
public record Knots(double[] values) {
    /** The fraction of rows below the first knot, and above the last, so that no outlier becomes a knot. */
    private static final double TAIL_FRACTION = 0.004;

    /** Bounds positions, so that they stay finite in float32. */
    private static final double MAX_POSITION = 1e9;

    public Knots {
        if (values.length == 0 || !IntStream.range(1, values.length).allMatch(k -> values[k] > values[k - 1])) {
            throw new IllegalArgumentException("knots must be ascending and not empty");
        }
    }

    /**
     * Places about {@code maxCount} knots among sorted values. They are quantiles in which a repeated value counts for
     * little, since plain quantiles would waste the knots of a column that is mostly zeros. Frequent values are added.
     */
    public static Knots fit(double[] sorted, int maxCount) {
        if (sorted.length == 0) {
            return new Knots(new double[1]);
        }
        int[] starts = IntStream.rangeClosed(0, sorted.length)
                .filter(i -> i == 0 || i == sorted.length || sorted[i] > sorted[i - 1])
                .toArray();
        int distinctCount = starts.length - 1, tailCount = (int) (TAIL_FRACTION * sorted.length);
        double rowsPerKnot = (double) sorted.length / maxCount,
                maxWeight = Math.max(1, rowsPerKnot / 16),
                totalWeight = 0;
        for (int k = 0; k < distinctCount; k++) {
            totalWeight += Math.min(maxWeight, starts[k + 1] - starts[k]);
        }
        double low = sorted[tailCount], high = sorted[sorted.length - 1 - tailCount], weight = 0;
        // Too few values, or a rare indicator, leave nothing to trim.
        boolean trims = distinctCount > maxCount && low < high;
        DoubleStream.Builder knots = DoubleStream.builder();
        for (int k = 0; k < distinctCount; k++) {
            double value = sorted[starts[k]];
            int count = starts[k + 1] - starts[k], previousQuantile = (int) (weight / totalWeight * maxCount);
            weight += Math.min(maxWeight, count);
            boolean isKnot = count > rowsPerKnot
                    || (int) (weight / totalWeight * maxCount) > previousQuantile
                    || k == 0
                    || k == distinctCount - 1;
            if (trims
                    ? value == low || value == high || (isKnot && value > low && value < high)
                    : isKnot || distinctCount <= maxCount) {
                knots.add(value + 0.0);
            }
        }
        return new Knots(knots.build().toArray());
    }

    public double toPosition(double x) {
        if (values.length == 1) {
            return 0;
        }
        int k = findSegment(x);
        return Math.clamp(
                k + (x / 2 - values[k] / 2) / (values[k + 1] / 2 - values[k] / 2), -MAX_POSITION, MAX_POSITION);
    }

    /** Returns the derivative of {@link #toPosition}. */
    double computeSlope(double x) {
        return values.length == 1 ? 0 : 1 / (values[findSegment(x) + 1] - values[findSegment(x)]);
    }

    private int findSegment(double x) {
        int index = Arrays.binarySearch(values, x + 0.0);
        return Math.clamp(index >= 0 ? index : -index - 2, 0, values.length - 2);
    }
}
