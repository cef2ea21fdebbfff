package org.diffeo4j;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.within;
import static org.diffeo4j.testing.KernelFixtures.generateUniformRows;

import java.util.Arrays;
import java.util.Map;
import java.util.function.DoubleFunction;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.diffeo4j.kernel.Criterion;
import org.diffeo4j.kernel.Hyperparameter;
import org.diffeo4j.kernel.KernelScore;
import org.diffeo4j.testing.KernelFixtures;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Tests kernel values and the gradients of the kernel selection criteria. */
class KernelTest {
    @Test
    void valuesMatchClosedForm() {
        double[] x = {1, 2}, y = {4, 6};
        Map.of(
                        Kernel.matern(1, 5),
                        2 / Math.E,
                        Kernel.gaussian(3, 4),
                        1 / Math.E,
                        Kernel.rationalQuadratic(2, 2.5),
                        0.25,
                        Kernel.periodic(12, 2),
                        Math.exp(-2 * (0.5 + 0.75) / 4),
                        Kernel.linear(1, 2),
                        7.0,
                        Kernel.constant(3).times(Kernel.linear(1).on(1)).times(0.5),
                        18.0,
                        Kernel.powerFamily(1, 4, 1, -0.5, 2, 5),
                        1 + 1 / 3.0 + 2 / Math.E)
                .forEach((kernel, value) ->
                        assertThat(kernel.value(x, y)).as("%s", kernel).isCloseTo(value, within(1e-14)));
    }

    @Test
    void kernelsHaveValueSemantics() {
        Kernel kernel = Kernel.matern(2, 1, 2).plus(Kernel.constant(4)).times(3);
        assertThat(kernel.withParameters(3, 1, 2, 4)).isEqualTo(kernel).hasSameHashCodeAs(kernel);
        assertThat(kernel.withParameters(3, 1, 5, 4))
                .isNotEqualTo(kernel)
                .hasToString("3 * (matern2(1, 5) + constant(4))");
    }

    @Test
    void invalidKernelsThrowWithDescriptiveMessage() {
        Map<String, ThrowingCallable> invalidCalls = Map.of(
                "order", () -> Kernel.matern(5, 1),
                "scale must be above 0", () -> Kernel.gaussian(Double.NaN),
                "needs one scale", () -> Kernel.linear(),
                "at most 2", () -> Kernel.power(1, 2.5, -1),
                "sigma", () -> Kernel.power(1, 1, 0.5),
                "variance", () -> Kernel.gaussian(1).times(-1),
                "has 1 parameters", () -> Kernel.gaussian(1).withParameters(1, 2),
                "3 scales", () -> Kernel.rationalQuadratic(1, 1, 2, 3).value(new double[2], new double[2]),
                "reads input 2", () -> Kernel.gaussian(1).on(2).value(new double[2], new double[2]));
        invalidCalls.forEach((expectedMessage, invalidCall) ->
                assertThatIllegalArgumentException().isThrownBy(invalidCall).withMessageContaining(expectedMessage));
    }

    /** The rows span more than one matrix panel, and two of them are equal. */
    @ParameterizedTest
    @EnumSource
    void gradientsMatchFiniteDifferences(Criterion criterion) {
        Kernel kernel = KernelFixtures.createCompositeKernel()
                .plus(Kernel.of(KernelFixtures.CAUCHY, 0.6))
                .plus(Kernel.power(2, 1.9, -1, 0.5, 2));
        double[][] x = generateUniformRows(100, 2, 1), y = generateUniformRows(100, 2, 2);
        x[7] = x[8];
        double[] values =
                kernel.parameters().stream().mapToDouble(Hyperparameter::value).toArray();
        try (KernelScorer scorer = KernelScorer.open(x, y)) {
            KernelScore score = scorer.score(criterion, kernel, 0.1);
            assertMatchesCentralDifference(
                    score.nuggetGradient(), step -> scorer.score(criterion, kernel, 0.1 * Math.exp(step)));
            for (int k : IntStream.range(0, values.length).toArray()) {
                assertMatchesCentralDifference(score.parameterGradient()[k], step -> {
                    double[] perturbed = values.clone();
                    perturbed[k] *= Math.exp(step);
                    return scorer.score(criterion, kernel.withParameters(perturbed), 0.1);
                });
            }
            assertThat(Arrays.stream(score.pointGradient()[7])).allMatch(Double::isFinite);
            for (int row : new int[] {0, 51, 99}) {
                assertMatchesCentralDifference(score.pointGradient()[row][row % 2], step -> {
                    try (KernelScorer perturbed =
                            KernelScorer.open(KernelFixtures.perturbElement(x, row, row % 2, step), y)) {
                        return perturbed.score(criterion, kernel, 0.1);
                    }
                });
            }
        }
    }

    @Test
    void leaveOneOutScoreMatchesExplicitRefitting() {
        double[][] x = generateUniformRows(9, 2, 1);
        double[] y = KernelFixtures.generateTargets(x, row -> row[0], 0.5);
        Kernel kernel = Kernel.matern(1, 0.5).fixed();
        GaussianProcess process = GaussianProcess.builder()
                .kernel(kernel)
                .nugget(0.2)
                .standardiseTargets(false)
                .build();
        double sumOfSquares = 0;
        for (int holdoutIndex : IntStream.range(0, 9).toArray()) {
            int[] trainingIndices =
                    IntStream.range(0, 9).filter(row -> row != holdoutIndex).toArray();
            GaussianProcessModel model = process.fit(
                    Arrays.stream(trainingIndices).mapToObj(row -> x[row]).toArray(double[][]::new),
                    Arrays.stream(trainingIndices).mapToDouble(row -> y[row]).toArray());
            sumOfSquares += Math.pow(model.predictor().predict(x[holdoutIndex]) - y[holdoutIndex], 2);
        }
        try (KernelScorer scorer = KernelScorer.open(x, y)) {
            assertThat(scorer.score(Criterion.LEAVE_ONE_OUT, kernel, 0.2).value())
                    .isCloseTo(sumOfSquares / 9, within(1e-12));
        }
    }

    private static void assertMatchesCentralDifference(double derivative, DoubleFunction<KernelScore> scoreAtStep) {
        double difference =
                (scoreAtStep.apply(1e-5).value() - scoreAtStep.apply(-1e-5).value()) / 2e-5;
        assertThat(derivative).isCloseTo(difference, within(1e-7 + 1e-5 * Math.abs(difference)));
    }
}
