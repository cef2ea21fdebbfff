package org.diffeo4j.data;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Arrays;
import org.junit.jupiter.api.Test;

/** Tests the orbits of the dynamical systems against their known properties. */
class DynamicsTest {
    @Test
    void bernoulliOrbitFollowsDoublingMapWithoutConvergingToZero() {
        double[][] z = Dynamics.BERNOULLI.orbit(4000, 1);
        for (int t = 1; t < z.length; t++) {
            assertThat(z[t][0]).isCloseTo(2 * z[t - 1][0] % 1, within(1e-15));
        }
        assertThat(computeColumnMean(z, 0)).isCloseTo(0.5, within(0.03));
    }

    @Test
    void henonOrbitSatisfiesScalarRecurrence() {
        double[][] z = Dynamics.HENON.orbit(50, 1);
        for (int t = 2; t < z.length; t++) {
            assertThat(z[t][0]).isCloseTo(1 - 1.4 * z[t - 1][0] * z[t - 1][0] + 0.3 * z[t - 2][0], within(1e-14));
        }
    }

    /** Every derivative has a long-run mean of 0, so mean(x²) = mean(xy) = b·mean(z). */
    @Test
    void lorenzOrbitMatchesKnownTimeAverages() {
        double[][] z = Dynamics.LORENZ.orbit(50_000, 1);
        assertThat(computeColumnMean(z, 2)).isCloseTo(23.55, within(0.2));
        assertThat(Arrays.stream(z).mapToDouble(row -> row[0] * row[0]).sum() / z.length)
                .isCloseTo(8 * computeColumnMean(z, 2) / 3, within(0.2));
    }

    private static double computeColumnMean(double[][] rows, int column) {
        return Arrays.stream(rows).mapToDouble(row -> row[column]).sum() / rows.length;
    }
}
