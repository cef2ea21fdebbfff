package org.diffeo4j.internal.train.forecast;

import java.util.Arrays;
import org.diffeo4j.internal.store.Node;
import org.diffeo4j.internal.util.DoubleArrays;
import org.diffeo4j.internal.util.SizeLimits;

/**
 * Maps the recent values of several time series to a point.
 *
 * <p>A row holds the value of each series at one time step, or NaN if it is missing.
 *
 * @param differenced whether inputs and targets are first differences rather than levels
 * @param period the seasonal period, whose phase adds two coordinates, or 0 for none
 * @param centers the offset subtracted from each series' levels or differences
 * @param scales the divisor applied to each series after centering
 */
public record DelayEmbedding(int delay, boolean differenced, double period, double[] centers, double[] scales) {

    /** Coordinates are clamped to this magnitude, so that their squares are finite. */
    private static final double MAX_COORDINATE = 1e100;

    public DelayEmbedding {
        if (delay < 1 || delay > SizeLimits.MAX_DELAY || !(period == 0 || (period >= 2 && Double.isFinite(period)))) {
            throw new IllegalArgumentException(
                    "delay must be from 1 to %d and period 0 or finite and at least 2, but they were %d and %s"
                            .formatted(SizeLimits.MAX_DELAY, delay, period));
        }
        if (centers.length == 0
                || centers.length != scales.length
                || !Arrays.stream(centers).allMatch(Double::isFinite)
                || !Arrays.stream(scales).allMatch(scale -> scale > 0 && Double.isFinite(scale))) {
            throw new IllegalArgumentException("the series are too large to scale; change their units");
        }
    }

    /** Returns an embedding that neither centers nor scales the series. */
    public static DelayEmbedding createUnscaled(int seriesCount, int delay, boolean differenced, double period) {
        double[] ones = DoubleArrays.createFilled(seriesCount, 1);
        return new DelayEmbedding(delay, differenced, period, new double[seriesCount], ones);
    }

    public static DelayEmbedding fromNode(Node node) {
        return new DelayEmbedding(
                node.getInt("delay"),
                node.getBoolean("differenced"),
                node.getDouble("period"),
                node.getDoubles("centres"),
                node.getDoubles("units"));
    }

    public Node toNode() {
        return new Node()
                .put("delay", delay)
                .put("differenced", differenced)
                .put("period", period)
                .put("centres", centers)
                .put("units", scales);
    }

    /** Returns this embedding, scaled so that the targets at {@code times} have mean 0 and variance 1. */
    public DelayEmbedding fitStandardization(double[][] rows, int[] times) {
        double[] means = new double[getSeriesCount()], deviations = new double[getSeriesCount()];
        for (int s = 0; s < means.length; s++) {
            double[] values = computeTargets(rows, times, s);
            double mean = Arrays.stream(values).average().orElseThrow();
            double maxDeviation =
                    Arrays.stream(values).map(v -> Math.abs(v - mean)).max().orElseThrow();
            double scaledVariance = Arrays.stream(values)
                    .map(v -> Math.pow((v - mean) / maxDeviation, 2))
                    .average()
                    .orElseThrow();
            means[s] = mean;
            // Treat a series that varies only by rounding error as constant.
            deviations[s] = maxDeviation > 1e-13 * Math.abs(mean)
                    ? maxDeviation * Math.sqrt(scaledVariance)
                    : Math.max(Math.abs(mean), 1);
        }
        return new DelayEmbedding(delay, differenced, period, means, deviations);
    }

    public int getSeriesCount() {
        return centers.length;
    }

    /** Returns how many earlier rows a point needs. */
    public int getWindowLength() {
        return differenced ? delay + 1 : delay;
    }

    public int getDimension() {
        return delay * getSeriesCount() + (period > 0 ? 2 : 0);
    }

    /**
     * Writes the predictor input for {@code rowIndex} to {@code point}, most recent values first, and returns it.
     * {@code time} is the time of that row.
     */
    public double[] embedRow(double[][] rows, int rowIndex, long time, double[] point) {
        int k = 0;
        for (int lag = 1; lag <= delay; lag++) {
            for (int s = 0; s < centers.length; s++) {
                point[k++] = computeCoordinate(rows, rowIndex - lag, s);
            }
        }
        if (period > 0) {
            double angle = 2 * Math.PI * (time % period) / period;
            point[k] = Math.cos(angle);
            point[k + 1] = Math.sin(angle);
        }
        return point;
    }

    /** Returns the standardized level or difference of a series at {@code rowIndex}. */
    public double computeCoordinate(double[][] rows, int rowIndex, int seriesIndex) {
        return Math.clamp(
                (rows[rowIndex][seriesIndex] - getBaseline(rows, rowIndex, seriesIndex) - centers[seriesIndex])
                        / scales[seriesIndex],
                -MAX_COORDINATE,
                MAX_COORDINATE);
    }

    /** Returns the points of the rows at {@code indices}, where row 0 has the time {@code startTime}. */
    public double[][] embedRows(double[][] rows, int[] indices, long startTime) {
        return Arrays.stream(indices)
                .mapToObj(rowIndex -> embedRow(rows, rowIndex, startTime + rowIndex, new double[getDimension()]))
                .toArray(double[][]::new);
    }

    /** Returns the offset of a prediction at {@code rowIndex}: the previous value if differenced, and otherwise 0. */
    public double getBaseline(double[][] rows, int rowIndex, int seriesIndex) {
        return differenced ? rows[rowIndex - 1][seriesIndex] : 0;
    }

    public double[] computeTargets(double[][] rows, int[] indices, int seriesIndex) {
        return Arrays.stream(indices)
                .mapToDouble(rowIndex -> rows[rowIndex][seriesIndex] - getBaseline(rows, rowIndex, seriesIndex))
                .toArray();
    }

    /** Returns whether {@code windowLength} rows precede {@code rowIndex} and none has a missing value. */
    public static boolean isWindowComplete(double[][] rows, int rowIndex, int windowLength) {
        for (int t = rowIndex - 1; t >= rowIndex - windowLength; t--) {
            if (t < 0) {
                return false;
            }
            for (double value : rows[t]) {
                if (Double.isNaN(value)) {
                    return false;
                }
            }
        }
        return true;
    }
}
