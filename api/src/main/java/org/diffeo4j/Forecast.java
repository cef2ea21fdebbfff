package org.diffeo4j;

import java.util.Arrays;
import org.diffeo4j.internal.util.DoubleArrays;

/**
 * Predictions for consecutive time steps, in the units of the series. The component arrays are not copied. The other
 * methods return a new array with one element per time step; they take a zero-based series index, and throw
 * {@link IndexOutOfBoundsException} if it is out of range.
 *
 * @param means the predictive means, indexed by time step and series
 * @param standardDeviations the predictive standard deviations, including noise, indexed in the same way
 */
public record Forecast(double[][] means, double[][] standardDeviations) {
    /** The 97.5% quantile of the standard normal distribution. */
    private static final double Z95 = 1.959963984540054;

    /** Returns the predictive means of a series. */
    public double[] mean(int seriesIndex) {
        return computeOffsetMeans(seriesIndex, 0);
    }

    /** Returns the predictive standard deviations of a series. */
    public double[] standardDeviation(int seriesIndex) {
        return DoubleArrays.getColumn(standardDeviations, seriesIndex);
    }

    /** Returns the lower bounds of a series' 95% prediction intervals, assuming normal errors. */
    public double[] lower(int seriesIndex) {
        return computeOffsetMeans(seriesIndex, -Z95);
    }

    /** Returns the upper bounds of a series' 95% prediction intervals, assuming normal errors. */
    public double[] upper(int seriesIndex) {
        return computeOffsetMeans(seriesIndex, Z95);
    }

    private double[] computeOffsetMeans(int seriesIndex, double zScore) {
        double[] values = new double[means.length];
        Arrays.setAll(values, t -> means[t][seriesIndex] + zScore * standardDeviations[t][seriesIndex]);
        return values;
    }
}
