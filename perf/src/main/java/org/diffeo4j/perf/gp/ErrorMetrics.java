package org.diffeo4j.perf.gp;

import java.util.stream.IntStream;

/** Metrics that compare predictions with observed values. */
final class ErrorMetrics {
    private static final double Z95 = 1.96;

    private ErrorMetrics() {}

    static double computeRmse(double[] observed, double[] predicted) {
        return Math.sqrt(IntStream.range(0, observed.length)
                        .mapToDouble(i -> Math.pow(observed[i] - predicted[i], 2))
                        .sum()
                / observed.length);
    }

    /** Returns the RMSE over all elements. */
    static double computeRmse(double[][] observed, double[][] predicted) {
        return Math.sqrt(IntStream.range(0, observed.length)
                        .mapToDouble(i -> Math.pow(computeRmse(observed[i], predicted[i]), 2))
                        .sum()
                / observed.length);
    }

    /** Returns the fraction of the observed values that lie in their 95% prediction intervals. */
    static double computeCoverage(double[] observed, double[] mean, double[] standardDeviation) {
        return IntStream.range(0, observed.length)
                        .filter(i -> Math.abs(observed[i] - mean[i]) <= Z95 * standardDeviation[i])
                        .count()
                / (double) observed.length;
    }
}
