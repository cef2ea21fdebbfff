package org.diffeo4j.internal.train.forecast;

import java.util.Arrays;

/** Removes extreme values that would dominate a fit, such as a sensor's error code. */
public final class OutlierFilter {
    /** An outlier's distance from the median exceeds the 99th percentile of those distances by this factor. */
    private static final double OUTLIER_THRESHOLD = 1000;

    /** The minimum number of values needed to estimate the distribution. */
    private static final int MIN_VALUE_COUNT = 20;

    private OutlierFilter() {}

    /** Replaces the outliers of each series with NaN, and returns their count. */
    public static int maskOutliers(double[][] rows, int seriesCount) {
        int outlierCount = 0;
        for (int s = 0; s < seriesCount; s++) {
            int columnIndex = s;
            double[] values = Arrays.stream(rows)
                    .mapToDouble(row -> row[columnIndex])
                    .filter(value -> !Double.isNaN(value))
                    .sorted()
                    .toArray();
            if (values.length < MIN_VALUE_COUNT) {
                continue;
            }
            double median = values[values.length / 2];
            double[] distances = Arrays.stream(values)
                    .map(value -> Math.abs(value - median))
                    .sorted()
                    .toArray();
            double referenceDistance = distances[values.length - 1 - Math.ceilDiv(values.length, 100)];
            for (double[] row : rows) {
                if (referenceDistance > 0 && Math.abs(row[s] - median) > OUTLIER_THRESHOLD * referenceDistance) {
                    row[s] = Double.NaN;
                    outlierCount++;
                }
            }
        }
        return outlierCount;
    }
}
