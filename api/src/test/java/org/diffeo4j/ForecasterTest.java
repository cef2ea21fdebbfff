package org.diffeo4j;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import org.diffeo4j.data.Dynamics;
import org.junit.jupiter.api.Test;

/** Tests the model selection and accuracy of {@link Forecaster}. */
class ForecasterTest {
    private static final Forecaster DEFAULT_FORECASTER = Forecaster.builder().build();
    private static final Forecaster FAST_FORECASTER =
            Forecaster.builder().delay(2).differenced(false).period(0).build();
    private static final double[] HENON_SERIES =
            Arrays.stream(Dynamics.HENON.orbit(160, 1)).mapToDouble(z -> z[0]).toArray();
    private static final double[] TRAINING_SERIES = Arrays.copyOf(HENON_SERIES, 100),
            TEST_SERIES = Arrays.copyOfRange(HENON_SERIES, 100, 160);

    @Test
    void fitSelectsAtLeastTwoDelaysForHenonCoordinate() {
        ForecastModel model = DEFAULT_FORECASTER.fit(TRAINING_SERIES);
        assertThat(Integer.parseInt(model.settings().get("delay"))).isBetween(2, 4);
        assertThat(model.oneStep(TEST_SERIES).mean(0)).containsExactly(TEST_SERIES, within(0.02));
        Forecast forecast = model.forecast(40);
        assertThat(Arrays.copyOf(forecast.mean(0), 3)).containsExactly(Arrays.copyOf(TEST_SERIES, 3), within(0.02));
        // In a chaotic system, the long-horizon standard deviation approaches that of the attractor.
        assertThat(forecast.standardDeviation(0)[39]).isBetween(0.4, 1.2);
    }

    @Test
    void forecastMomentsMatchClosedFormForLinearSystem() {
        SplittableRandom random = new SplittableRandom(1);
        double[] series = new double[400];
        Arrays.setAll(series, t -> t == 0 ? 0 : 0.8 * series[t - 1] + random.nextGaussian());
        series[399] = 3;
        ForecastModel model = Forecaster.builder()
                .delay(1)
                .kernel(Kernel.linear(1).plus(Kernel.constant(1)))
                .build()
                .fit(series);
        Forecast forecast = model.forecast(6);
        // Expected values: least squares on the same rows, then the AR(1) recursion for the mean and variance.
        double[] coefficients = fitLeastSquares(series);
        double slope = coefficients[1];
        double noiseVariance = IntStream.range(0, 399)
                        .mapToDouble(t -> Math.pow(series[t + 1] - coefficients[0] - slope * series[t], 2))
                        .sum()
                / 399;
        double mean = series[399], variance = 0;
        for (int step = 0; step < 6; step++) {
            mean = coefficients[0] + slope * mean;
            variance = slope * slope * variance + noiseVariance;
            double intervalWidth = 3.92 * Math.sqrt(variance);
            assertThat(forecast.mean(0)[step]).isCloseTo(mean, within(0.04));
            assertThat(forecast.upper(0)[step] - forecast.lower(0)[step])
                    .isCloseTo(intervalWidth, within(0.12 * intervalWidth));
        }
    }

    @Test
    void forecastExtrapolatesTrendAndSeasonalityDespiteGaps() {
        IntToDoubleFunction signal = t -> 1e6 + 0.5 * t + 4 * Math.sin(2 * Math.PI * t / 12);
        SplittableRandom random = new SplittableRandom(1);
        double[] series = new double[120];
        Arrays.setAll(series, t -> t % 29 == 3 ? Double.NaN : signal.applyAsDouble(t) + 0.1 * random.nextGaussian());
        assertThat(series[119]).isNaN();
        ForecastModel model = DEFAULT_FORECASTER.fit(series);
        assertThat(model.forecast(36).mean(0))
                .containsExactly(IntStream.range(120, 156).mapToDouble(signal).toArray(), within(1.5));
    }

    @Test
    void forecastUsesCrossSeriesDependence() {
        SplittableRandom random = new SplittableRandom(1);
        double[][] rows = new double[60][];
        Arrays.setAll(rows, t -> new double[] {random.nextGaussian(), t < 2 ? 0 : 1e9 * rows[t - 2][0]});
        Forecast forecast = FAST_FORECASTER.fit(rows).forecast(3);
        assertThat(forecast.mean(1)[1]).isCloseTo(1e9 * rows[59][0], within(2e7));
        assertThat(forecast.standardDeviation(1)[1]).isLessThan(1e8);
        assertThat(forecast.standardDeviation(1)[2]).isBetween(6e8, 14e8);
    }

    @Test
    void oneStepPredictionDependsOnlyOnEarlierRows() {
        ForecastModel model = FAST_FORECASTER.fit(TRAINING_SERIES);
        double[] modified = TEST_SERIES.clone();
        Arrays.fill(modified, 10, modified.length, 0.5);
        assertThat(Arrays.copyOf(model.oneStep(modified).mean(0), 11))
                .containsExactly(Arrays.copyOf(model.oneStep(TEST_SERIES).mean(0), 11), within(1e-9));
        assertThat(model.after(Arrays.copyOf(TEST_SERIES, 10)).forecast(1).mean(0)[0])
                .isCloseTo(model.oneStep(TEST_SERIES).mean(0)[10], within(1e-6));
    }

    /** The recurrence is nonlinear near 0 and linear far from it, where a Matérn kernel has no training data. */
    @Test
    void forecastFallsBackToAutoregressionOutsideTrainingRange() {
        SplittableRandom random = new SplittableRandom(1);
        double[] series = new double[200];
        Arrays.setAll(
                series,
                t -> t == 0 ? 0 : 0.6 * series[t - 1] + 2 * Math.sin(2 * series[t - 1]) + 0.5 * random.nextGaussian());
        ForecastModel model =
                Forecaster.builder().delay(1).differenced(false).build().fit(series);
        assertThat(model.settings()).containsEntry("kernel", "linear + matern2");
        assertThat(model.after(new double[] {0.7}).predictor().predict())
                .isCloseTo(0.42 + 2 * Math.sin(1.4), within(0.3));
        double[] coefficients = fitLeastSquares(series);
        for (double distantValue : new double[] {-100, 100}) {
            assertThat(model.after(new double[] {distantValue}).forecast(1).mean(0)[0])
                    .isCloseTo(coefficients[0] + coefficients[1] * distantValue, within(0.1));
        }
    }

    @Test
    void forecastFollowsLinearRecurrenceFromOutOfRangeState() {
        SplittableRandom random = new SplittableRandom(1);
        double[] series = new double[200];
        Arrays.setAll(series, t -> t == 0 ? 0 : 0.8 * series[t - 1] + random.nextGaussian());
        ForecastModel model = Forecaster.builder()
                .delay(1)
                .differenced(false)
                .period(0)
                .build()
                .fit(series);
        assertThat(model.kernel(0).toString()).contains("linear");
        double[] coefficients = fitLeastSquares(series), expected = new double[4];
        Arrays.setAll(expected, t -> coefficients[0] + coefficients[1] * (t == 0 ? 100 : expected[t - 1]));
        assertThat(model.after(new double[] {100}).forecast(4).mean(0)).containsExactly(expected, within(2.0));
    }

    @Test
    void fitSelectsLongDelayWhenShortDelaysAreUninformative() {
        SplittableRandom random = new SplittableRandom(1);
        double[] series = new double[200];
        Arrays.setAll(series, t -> (t < 16 ? 0 : -0.8 * series[t - 16]) + random.nextGaussian());
        assertThat(Forecaster.builder().period(0).build().fit(series).settings())
                .containsEntry("delay", "16")
                .containsEntry("kernel", "linear");
    }

    /** Returns the intercept and slope of the regression of each value on its predecessor. */
    private static double[] fitLeastSquares(double[] series) {
        int pairCount = series.length - 1;
        double laggedMean = Arrays.stream(series, 0, pairCount).sum() / pairCount,
                currentMean = Arrays.stream(series, 1, pairCount + 1).sum() / pairCount;
        double slope = IntStream.range(0, pairCount)
                        .mapToDouble(t -> (series[t] - laggedMean) * series[t + 1])
                        .sum()
                / IntStream.range(0, pairCount)
                        .mapToDouble(t -> Math.pow(series[t] - laggedMean, 2))
                        .sum();
        return new double[] {currentMean - slope * laggedMean, slope};
    }
}
