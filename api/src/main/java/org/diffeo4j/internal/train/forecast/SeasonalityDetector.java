package org.diffeo4j.internal.train.forecast;

import java.util.Arrays;
import java.util.stream.IntStream;

/** Detects the trend and seasonality of one series, which determine the candidate embeddings. */
public final class SeasonalityDetector {
    /** The maximum number of values in the periodogram. The most recent are used. */
    private static final int MAX_SERIES_LENGTH = 6000;

    /** With r the lag-1 autocorrelation, N(1 - r) is below approximately this value for 95% of random walks. */
    private static final double UNIT_ROOT_THRESHOLD = 21;

    private static final int MIN_CYCLES = 3;

    /** The minimum ratio of a peak's power to the median of nearby bins. Noise reaches it in one bin per million. */
    private static final double MIN_PEAK_PROMINENCE = 20;

    private static final int NEIGHBOR_BIN_RADIUS = 12;

    /**
     * A seasonal component keeps its phase within about 0.25 radians across this many segments; an irregular cycle does
     * not.
     */
    private static final int MAX_SEGMENTS = 5;

    private static final double MAX_PHASE_DRIFT = 0.04;

    /** The linearly detrended values, divided by the maximum deviation from the mean, with 0 for missing values. */
    private final double[] residuals;

    private final double trendVarianceFraction;
    private final boolean unitRootPossible;

    /** Analyzes the series at {@code seriesIndex} in the rows before {@code endRow}. */
    public SeasonalityDetector(double[][] rows, int endRow, int seriesIndex) {
        int firstRow = Math.max(0, endRow - MAX_SERIES_LENGTH);
        int[] times = IntStream.range(firstRow, endRow)
                .filter(t -> !Double.isNaN(rows[t][seriesIndex]))
                .toArray();
        double meanTime = Arrays.stream(times).average().orElse(0);
        double mean = Arrays.stream(times)
                .mapToDouble(t -> rows[t][seriesIndex])
                .average()
                .orElse(0);
        double scale = Arrays.stream(times)
                        .mapToDouble(t -> Math.abs(rows[t][seriesIndex] - mean))
                        .max()
                        .orElse(0)
                + Double.MIN_NORMAL;
        double tt = Double.MIN_NORMAL, ty = 0, yy = Double.MIN_NORMAL;
        for (int t : times) {
            double y = (rows[t][seriesIndex] - mean) / scale;
            tt += (t - meanTime) * (t - meanTime);
            ty += (t - meanTime) * y;
            yy += y * y;
        }
        trendVarianceFraction = ty / tt * ty / yy;
        residuals = new double[endRow - firstRow];
        for (int t : times) {
            residuals[t - firstRow] = (rows[t][seriesIndex] - mean) / scale - ty / tt * (t - meanTime);
        }
        double meanSquaredDifference = Arrays.stream(times)
                .filter(t -> t > firstRow && !Double.isNaN(rows[t - 1][seriesIndex]))
                .mapToDouble(t -> Math.pow(residuals[t - firstRow] - residuals[t - firstRow - 1], 2))
                .average()
                .orElse(0);
        double variance =
                Arrays.stream(residuals).map(residual -> residual * residual).sum() / times.length;
        unitRootPossible = times.length * meanSquaredDifference / 2 < UNIT_ROOT_THRESHOLD * variance;
    }

    /** Returns whether the series may be a random walk, with no evidence of reversion to a mean or a linear trend. */
    public boolean mayHaveUnitRoot() {
        return unitRootPossible;
    }

    /** Returns the fraction of the variance explained by a linear trend. */
    public double getTrendVarianceFraction() {
        return trendVarianceFraction;
    }

    /** Returns the period of the strongest narrow peak in the spectrum, or 0 if there is none. */
    public double detectPeriod() {
        int length = residuals.length, binCount = length / 2;
        double[] powers = IntStream.rangeClosed(0, binCount)
                .mapToDouble(this::computeSpectralPower)
                .toArray();
        int peakBin = 0;
        for (int bin = MIN_CYCLES; bin <= binCount; bin++) {
            double[] neighborPowers = Arrays.copyOfRange(
                    powers, Math.max(1, bin - NEIGHBOR_BIN_RADIUS), Math.min(binCount, bin + NEIGHBOR_BIN_RADIUS) + 1);
            Arrays.sort(neighborPowers);
            if (powers[bin] > MIN_PEAK_PROMINENCE * neighborPowers[neighborPowers.length / 2] + 1e-12
                    && (peakBin == 0 || powers[bin] > powers[peakBin])) {
                peakBin = bin;
            }
        }
        if (peakBin == 0) {
            return 0;
        }
        double cycles = peakBin;
        for (double step = 0.5; step > 1e-4; step /= 2) {
            double centerPower = computeSpectralPower(cycles),
                    upperPower = computeSpectralPower(cycles + step),
                    lowerPower = computeSpectralPower(cycles - step);
            cycles += upperPower > Math.max(centerPower, lowerPower) ? step : lowerPower > centerPower ? -step : 0;
        }
        // The period is fitted to the phases, so fewer segments inflate the coherence and need a stricter threshold.
        int segmentCount = Math.clamp((long) cycles, 2, MAX_SEGMENTS);
        if (1 - computePhaseCoherence(cycles, segmentCount)
                > MAX_PHASE_DRIFT * Math.pow((segmentCount - 1.0) / (MAX_SEGMENTS - 1), 2)) {
            return 0;
        }
        // Most seasonal periods are integers, so round if the accumulated phase shift over the series is small.
        double period = Math.max(2, length / cycles), integerPeriod = Math.rint(period);
        return Math.abs(length / integerPeriod - cycles) < 0.06 ? integerPeriod : period;
    }

    /** Returns the phase coherence of a frequency across {@code segmentCount} segments: 1 if its phase is constant. */
    private double computePhaseCoherence(double cycles, int segmentCount) {
        double[] cosines = new double[segmentCount], sines = new double[segmentCount];
        for (int t = 0; t < residuals.length; t++) {
            double angle = 2 * Math.PI * cycles * t / residuals.length;
            cosines[t * segmentCount / residuals.length] += residuals[t] * Math.cos(angle);
            sines[t * segmentCount / residuals.length] += residuals[t] * Math.sin(angle);
        }
        double amplitudeSum = IntStream.range(0, segmentCount)
                .mapToDouble(k -> Math.hypot(cosines[k], sines[k]))
                .sum();
        return Math.hypot(Arrays.stream(cosines).sum(), Arrays.stream(sines).sum()) / amplitudeSum;
    }

    /** Uses Goertzel's algorithm, at the frequency of {@code cycles} cycles per series length. */
    private double computeSpectralPower(double cycles) {
        double twiceCosine = 2 * Math.cos(2 * Math.PI * cycles / residuals.length), previous = 0, secondPrevious = 0;
        for (double residual : residuals) {
            double next = residual + twiceCosine * previous - secondPrevious;
            secondPrevious = previous;
            previous = next;
        }
        return previous * previous + secondPrevious * secondPrevious - twiceCosine * previous * secondPrevious;
    }
}
