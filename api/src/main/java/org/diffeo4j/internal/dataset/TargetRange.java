package org.diffeo4j.internal.dataset;

import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;
import org.diffeo4j.data.Table;

/**
 * The plausible values of each regression target.
 *
 * @param lows a row with a target below this is taken for an error, such as a code for "unknown", and is not trained on
 * @param highs likewise, above
 * @param minPredictions 0 for a target that is never negative, and otherwise negative infinity
 */
public record TargetRange(List<String> names, double[] lows, double[] highs, double[] minPredictions) {
    /** An error lies this many ranges of the other values beyond them. Heavy tails, as of insurance claims, stay within. */
    private static final double MAX_EXCESS = 50;

    /** At most this fraction of the rows, or one row, can be errors at each end. */
    private static final double MAX_ERROR_FRACTION = 0.002;

    /** Fewer rows cannot tell an error from a heavy tail. */
    private static final int MIN_ROW_COUNT = 30;

    public static TargetRange of(TrainingTable data, List<String> names) {
        double[] lows = new double[names.size()],
                highs = new double[lows.length],
                minPredictions = new double[lows.length];
        for (int k = 0; k < lows.length; k++) {
            double[] values = readTarget(data.getTable(), names.get(k));
            double[] sorted = Arrays.stream(data.getWeightedRowIndices())
                    .mapToDouble(row -> values[row])
                    .toArray();
            Arrays.sort(sorted);
            int trimmedCount = Math.min(sorted.length / 2, Math.max(1, (int) (MAX_ERROR_FRACTION * sorted.length)));
            double low = sorted[trimmedCount], high = sorted[sorted.length - 1 - trimmedCount];
            double margin =
                    sorted.length >= MIN_ROW_COUNT && high > low ? MAX_EXCESS * (high - low) : Double.POSITIVE_INFINITY;
            double lowest = low - margin;
            lows[k] = lowest;
            highs[k] = high + margin;
            minPredictions[k] = Arrays.stream(sorted).anyMatch(value -> value < 0 && value >= lowest)
                    ? Double.NEGATIVE_INFINITY
                    : 0;
        }
        return new TargetRange(names, lows, highs, minPredictions);
    }

    /** Returns whether all of a row's targets are plausible. */
    public IntPredicate createRowFilter(Table table) {
        double[][] targets = names.stream().map(name -> readTarget(table, name)).toArray(double[][]::new);
        return row -> {
            for (int k = 0; k < targets.length; k++) {
                if (targets[k][row] < lows[k] || targets[k][row] > highs[k]) {
                    return false;
                }
            }
            return true;
        };
    }

    private static double[] readTarget(Table table, String name) {
        return TableColumns.getNumericValues(table, name, "a regression's targets");
    }
}
