package org.diffeo4j.perf.gp;

import java.util.Arrays;
import java.util.Locale;
import java.util.SplittableRandom;

/** Synthetic time series, each defined by a recurrence, for evaluating the forecaster's defaults. */
enum SyntheticSeries {
    WHITE_NOISE((_, _, e) -> e[0]),
    AUTOREGRESSION((y, t, e) -> 1.5 * y[t - 1] - 0.7 * y[t - 2] + e[0]),
    MOVING_AVERAGE((y, t, e) -> 0.97 * y[t - 1] + e[0] - 0.7 * e[1]),
    SEASONAL_LAG((y, t, e) -> 0.4 * y[t - 1] + 0.7 * y[t - 24] - 0.28 * y[t - 25] + e[0]),
    SEASON((y, t, e) -> 0.6 * y[t - 1] + 2 * Math.sin(t * Math.PI / 6) + Math.cos(t * Math.PI / 3) + e[0]),
    GROWING_SEASON((_, t, e) -> (1 + t / 200.0) * (10 + 3 * Math.sin(t * Math.PI / 6) + 0.5 * e[0])),
    TREND((y, t, e) -> 0.5 * y[t - 1] + 0.01 * t + e[0]),
    RANDOM_WALK((y, t, e) -> y[t - 1] + e[0]),
    GEOMETRIC_WALK((y, t, e) -> (y[t - 1] + 1) * Math.exp(0.002 + 0.03 * e[0]) - 1),
    HETEROSCEDASTIC((y, t, e) -> 0.6 * y[t - 1] + Math.sqrt(0.3 + 0.5 * Math.pow(y[t - 1] - 0.6 * y[t - 2], 2)) * e[0]),
    HEAVY_TAILS((y, t, e) -> 0.8 * y[t - 1] + e[0] * Math.exp(0.7 * Math.abs(e[0]))),
    /** Bursts of varying amplitude, whose noise grows with their level. */
    BURSTS((_, t, e) -> computeBurstValue(t, 1 + 0.3 * Math.sin(t / 90.0), e[0])),
    GROWING_BURSTS((_, t, e) -> computeBurstValue(t, 1 + t / 1000.0 + 0.2 * Math.sin(t / 90.0), e[0])),
    THRESHOLD((y, t, e) -> computeThresholdMean(y[t - 1], y[t - 2]) + e[0]),
    GROWING_THRESHOLD((y, t, e) -> computeThresholdMean(y[t - 1], y[t - 2]) + (0.5 + t / 500.0) * e[0]),
    /**
     * A recurrence that is nonlinear only near 0, with noise that grows until the series is mostly in the linear
     * region.
     */
    GROWING_BEND((y, t, e) -> 0.8 * y[t - 1] - 1.5 * Math.tanh(2 * y[t - 2]) + 0.3 * Math.exp(t / 600.0) * e[0]),
    NOISY_CHAOS((y, t, e) -> 2.5 * Math.sin(1.5 * y[t - 1]) + 0.3 * y[t - 2] + 0.3 * e[0]),
    MACKEY_GLASS((y, t, e) -> 0.8 * y[t - 1] + 0.4 * y[t - 9] / (1 + Math.pow(y[t - 9], 10)) + 0.01 * Math.abs(e[0]));

    private static final int BURN_IN_LENGTH = 100;

    private interface Recurrence {
        /** {@code innovations} are standard normal, with the most recent first. */
        double computeNext(double[] y, int t, double[] innovations);
    }

    @SuppressWarnings("ImmutableEnumChecker") // The recurrences are stateless.
    private final Recurrence recurrence;

    SyntheticSeries(Recurrence recurrence) {
        this.recurrence = recurrence;
    }

    @SuppressWarnings("EnumOrdinal") // The ordinal only gives each constant a distinct random seed.
    double[] generate(int length, long seed) {
        SplittableRandom random = new SplittableRandom(seed * 100 + ordinal());
        double[] y = new double[BURN_IN_LENGTH + length], innovations = new double[2];
        for (int t = 30; t < y.length; t++) {
            innovations[1] = innovations[0];
            innovations[0] = random.nextGaussian();
            y[t] = recurrence.computeNext(y, t, innovations);
        }
        return Arrays.copyOfRange(y, BURN_IN_LENGTH, y.length);
    }

    String getLabel() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    private static double computeThresholdMean(double lag1, double lag2) {
        return lag1 > 0 ? 0.9 * lag1 - 0.4 * lag2 : -0.3 * lag1 + 0.3 * lag2 - 0.5;
    }

    private static double computeBurstValue(int t, double amplitude, double innovation) {
        double phase = t / 20.0 + 1.5 * Math.sin(t / 170.0);
        double level = 50 * amplitude * (1 + Math.sin(phase + 0.5 * Math.sin(phase)));
        return Math.pow(Math.sqrt(level + 2) + innovation, 2);
    }
}
