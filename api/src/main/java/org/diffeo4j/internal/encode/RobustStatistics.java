package org.diffeo4j.internal.encode;

import java.util.Arrays;
import java.util.function.DoubleUnaryOperator;
import java.util.random.RandomGenerator;
import org.diffeo4j.data.Column;

/** Robust statistics of a numeric column, estimated from a uniform sample. */
final class RobustStatistics {
    private static final int MAX_SAMPLE_SIZE = 20_000;

    private final double[] sortedValues;
    private final boolean hasMissing;

    RobustStatistics(Column.Numbers column, RandomGenerator random) {
        double[] nonMissingValues =
                Arrays.stream(column.values()).filter(x -> !Double.isNaN(x)).toArray();
        hasMissing = nonMissingValues.length > 0 && nonMissingValues.length < column.rows();
        if (nonMissingValues.length > MAX_SAMPLE_SIZE) {
            sortedValues = random.ints(MAX_SAMPLE_SIZE, 0, nonMissingValues.length)
                    .mapToDouble(i -> nonMissingValues[i])
                    .toArray();
            // Include the minimum and maximum, so that a rare indicator is not classified as constant.
            sortedValues[0] = Arrays.stream(nonMissingValues).min().orElseThrow();
            sortedValues[1] = Arrays.stream(nonMissingValues).max().orElseThrow();
        } else {
            sortedValues = nonMissingValues.length == 0 ? new double[1] : nonMissingValues;
        }
        Arrays.sort(sortedValues);
    }

    /** Returns whether some cells are missing, but not all. */
    boolean hasMissingValues() {
        return hasMissing;
    }

    boolean isConstant() {
        return getQuantile(0) == getQuantile(1);
    }

    boolean isBinary() {
        return Arrays.stream(sortedValues)
                .allMatch(x -> x == sortedValues[0] || x == sortedValues[sortedValues.length - 1]);
    }

    double getQuantile(double fraction) {
        return sortedValues[(int) Math.round(fraction * (sortedValues.length - 1))];
    }

    double getMedian() {
        return getQuantile(0.5);
    }

    /** Returns the range after trimming the most extreme values. */
    double computeTrimmedRange() {
        int trimCount = Math.min(sortedValues.length / 4, 1 + sortedValues.length / 1000);
        return sortedValues[sortedValues.length - 1 - trimCount] - sortedValues[trimCount];
    }

    /** Returns the median distance from the median to the values above it, or 0 if there are none. */
    double computeUpperDeviation() {
        int count =
                (int) Arrays.stream(sortedValues).filter(x -> x > getMedian()).count();
        return count == 0 ? 0 : sortedValues[sortedValues.length - 1 - count / 2] - getMedian();
    }

    /** Returns the median distance from the median to the values below it, or 0 if there are none. */
    double computeLowerDeviation() {
        int count =
                (int) Arrays.stream(sortedValues).filter(x -> x < getMedian()).count();
        return count == 0 ? 0 : getMedian() - sortedValues[count / 2];
    }

    double computeMean(DoubleUnaryOperator map) {
        double origin = map.applyAsDouble(getMedian());
        return origin
                + Arrays.stream(sortedValues)
                        .map(x -> (map.applyAsDouble(x) - origin) / sortedValues.length)
                        .sum();
    }

    /** Returns the standard deviation after applying the increasing {@code map}. The column must not be constant. */
    double computeStandardDeviation(DoubleUnaryOperator map) {
        // Divide by the range, so that the squares neither overflow nor underflow.
        double mean = computeMean(map), range = map.applyAsDouble(getQuantile(1)) - map.applyAsDouble(getQuantile(0));
        double sum = Arrays.stream(sortedValues)
                .map(x -> (map.applyAsDouble(x) - mean) / range)
                .map(y -> y * y)
                .sum();
        return range * Math.sqrt(sum / sortedValues.length);
    }
}
