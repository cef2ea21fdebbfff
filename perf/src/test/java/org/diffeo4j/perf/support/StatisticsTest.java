package org.diffeo4j.perf.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Tests the summary statistics against known values. */
class StatisticsTest {
    @Test
    void computeQuantileUsesNearestRank() {
        long[] sortedValues = LongStream.rangeClosed(1, 1000).toArray();
        assertThat(Statistics.computeQuantile(sortedValues, 500)).isEqualTo(500);
        assertThat(Statistics.computeQuantile(sortedValues, 999)).isEqualTo(999);
        assertThat(Statistics.computeQuantile(new long[] {1, 2, 3}, 500)).isEqualTo(2);
        assertThat(Statistics.computeQuantile(new long[] {1, 2, 3}, 990)).isEqualTo(3);
    }

    @Test
    void geometricMeanAndStandardErrorMatchKnownValues() {
        assertThat(Statistics.computeGeometricMean(0.5, 8)).isCloseTo(2, within(1e-12));
        assertThat(Statistics.computeStandardError(1, 3)).isCloseTo(1, within(1e-12));
    }

    @Test
    void serialFractionInvertsAmdahlsLaw() {
        assertThat(Statistics.computeSerialFraction(1 / (0.1 + 0.9 / 2), 2)).isCloseTo(0.1, within(1e-12));
    }
}
