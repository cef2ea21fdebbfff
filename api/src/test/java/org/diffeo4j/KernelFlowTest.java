package org.diffeo4j;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.diffeo4j.testing.KernelFixtures.generateTargets;
import static org.diffeo4j.testing.KernelFixtures.generateUniformRows;

import java.util.Arrays;
import org.diffeo4j.kernel.Criterion;
import org.junit.jupiter.api.Test;

/** Tests regression with {@link KernelFlow}. */
class KernelFlowTest {
    private static final double[][] X = generateUniformRows(200, 2, 1), TEST = generateUniformRows(500, 2, 2);
    private static final double[] Y = generateTargets(X, KernelFlowTest::evaluateStepFunction, 0);

    /** The discontinuity is not axis-aligned, so per-input scales cannot capture it. */
    @Test
    void flowReducesRhoAndErrorOnStepFunction() {
        RegressorModel baseline =
                fitRegressor(KernelFlow.builder().search(false).iterations(30).batchSize(2));
        RegressorModel trained =
                fitRegressor(KernelFlow.builder().search(false).iterations(100).batchSize(100));
        assertThat(computeRho(trained)).isLessThan(0.5 * computeRho(baseline));
        double[] expected = generateTargets(TEST, KernelFlowTest::evaluateStepFunction, 0);
        assertThat(trained.evaluate(TEST, expected).mae())
                .isLessThan(0.9 * baseline.evaluate(TEST, expected).mae());
        assertThat(trained.predict(Arrays.copyOf(TEST, 3)))
                .containsExactly(Arrays.copyOf(trained.predict(TEST), 3), within(1e-6));
    }

    @Test
    void validationStopsFlowEarlyWhenItOverfitsNoise() {
        RegressorModel model =
                KernelFlow.builder().batchSize(40).build().fit(X, generateTargets(X, row -> row[0], 0.3));
        assertThat(Integer.parseInt(model.settings().get("steps"))).isLessThan(300);
        assertThat(model.evaluate(TEST, generateTargets(TEST, row -> row[0], 0)).rmse())
                .isLessThan(0.12);
    }

    private static RegressorModel fitRegressor(KernelFlow.Builder builder) {
        return builder.build().fit(X, Y);
    }

    private static double computeRho(RegressorModel model) {
        try (KernelScorer scorer = KernelScorer.open(model.transform(X), Y)) {
            return scorer.score(Criterion.KERNEL_FLOWS, Kernel.matern(2, 1), 1e-2)
                    .value();
        }
    }

    private static double evaluateStepFunction(double[] row) {
        return Math.signum(row[0] + row[1]);
    }
}
