package org.diffeo4j.perf.support;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Arrays;

/** Summary statistics for the reports. */
public final class Statistics {
    /** Matches Python's rounding of the peers' errors. */
    private static final MathContext FOUR_DIGITS = new MathContext(4, RoundingMode.HALF_EVEN);

    private Statistics() {}

    public static double computeMean(double... values) {
        return Arrays.stream(values).average().orElse(Double.NaN);
    }

    public static double computeGeometricMean(double... values) {
        return Math.exp(computeMean(Arrays.stream(values).map(Math::log).toArray()));
    }

    /** Returns the standard error of the mean, from the unbiased variance; NaN for one value. */
    public static double computeStandardError(double... values) {
        double mean = computeMean(values);
        double sumOfSquares =
                Arrays.stream(values).map(v -> (v - mean) * (v - mean)).sum();
        return Math.sqrt(sumOfSquares / (values.length - 1) / values.length);
    }

    /** Returns the nearest-rank quantile of {@code sorted} at probability {@code permille / 1000}. */
    public static long computeQuantile(long[] sorted, int permille) {
        return sorted[Math.toIntExact(Math.ceilDiv((long) permille * sorted.length, 1000)) - 1];
    }

    /** Returns the serial fraction by Amdahl's law, given the speedup on {@code threadCount} threads. */
    public static double computeSerialFraction(double speedup, int threadCount) {
        return (threadCount / speedup - 1) / (threadCount - 1);
    }

    /** Rounds to four significant digits. */
    public static double roundToFourDigits(double value) {
        return Double.isFinite(value) ? new BigDecimal(value).round(FOUR_DIGITS).doubleValue() : value;
    }

    /** Returns the exponent p of the least-squares fit of {@code values} to c·count^p on a log-log scale. */
    public static double fitPowerLawExponent(double[] counts, double[] values) {
        double meanLogCount = 0, covariance = 0, variance = 0;
        for (double count : counts) {
            meanLogCount += Math.log(count) / counts.length;
        }
        for (int i = 0; i < counts.length; i++) {
            covariance += (Math.log(counts[i]) - meanLogCount) * Math.log(values[i]);
            variance += Math.pow(Math.log(counts[i]) - meanLogCount, 2);
        }
        return covariance / variance;
    }

    public static double computeMedian(double... values) {
        double[] sorted = Arrays.stream(values).sorted().toArray();
        return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
    }
}
