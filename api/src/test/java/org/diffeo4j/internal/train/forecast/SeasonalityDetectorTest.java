package org.diffeo4j.internal.train.forecast;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.function.IntToDoubleFunction;
import org.junit.jupiter.api.Test;

/** Tests the detection of seasonality, trends and unit roots. */
class SeasonalityDetectorTest {
    @Test
    void detectsPeriodWithNoiseAndTrend() {
        SeasonalityDetector weekly = analyzeNoisySignal(t -> 0.05 * t + Math.sin(2 * Math.PI * t / 7));
        assertThat(weekly.detectPeriod()).isEqualTo(7);
        assertThat(weekly.getTrendVarianceFraction()).isGreaterThan(0.9);
        assertThat(analyzeNoisySignal(t -> Math.cos(2 * Math.PI * t / 29.53)).detectPeriod())
                .isCloseTo(29.53, within(0.1));
    }

    @Test
    void detectsNoPeriodOrTrendInWhiteNoise() {
        assertThat(analyzeNoisySignal(_ -> 5).detectPeriod()).isZero();
        assertThat(analyzeNoisySignal(_ -> 5).getTrendVarianceFraction()).isLessThan(0.02);
    }

    @Test
    void detectsUnitRootInRandomWalksButNotInTrendStationarySeries() {
        SplittableRandom random = new SplittableRandom(1);
        int unitRootCount = 0;
        for (int trial = 0; trial < 100; trial++) {
            double[][] rows = new double[200][];
            Arrays.setAll(rows, t -> new double[] {(t == 0 ? 0 : rows[t - 1][0]) + random.nextGaussian()});
            unitRootCount += new SeasonalityDetector(rows, rows.length, 0).mayHaveUnitRoot() ? 1 : 0;
        }
        assertThat(unitRootCount).isBetween(88, 99);
        assertThat(analyzeNoisySignal(t -> 0.05 * t).mayHaveUnitRoot()).isFalse();
    }

    private static SeasonalityDetector analyzeNoisySignal(IntToDoubleFunction signal) {
        SplittableRandom random = new SplittableRandom(1);
        double[][] rows = new double[700][];
        Arrays.setAll(
                rows, t -> new double[] {t % 50 == 0 ? Double.NaN : signal.applyAsDouble(t) + random.nextGaussian()});
        return new SeasonalityDetector(rows, rows.length, 0);
    }
}
