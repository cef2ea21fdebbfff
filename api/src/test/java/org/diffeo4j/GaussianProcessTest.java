package org.diffeo4j;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.diffeo4j.testing.KernelFixtures.generateTargets;
import static org.diffeo4j.testing.KernelFixtures.generateUniformRows;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.diffeo4j.data.Table;
import org.diffeo4j.kernel.Criterion;
import org.diffeo4j.kernel.Prior;
import org.diffeo4j.simd.Radial;
import org.diffeo4j.testing.KernelFixtures;
import org.diffeo4j.testing.ModelTestUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests the inference and hyperparameter learning of {@link GaussianProcess}. */
class GaussianProcessTest {
    private static final double[][] X = generateUniformRows(150, 2, 1),
            TEST = generateUniformRows(400, 2, 2),
            SMALL_TEST = Arrays.copyOf(TEST, 5);
    private static final double[] Y = generateTargets(X, GaussianProcessTest::evaluateTargetFunction, 0.1);

    @ParameterizedTest
    @EnumSource
    void everyCriterionIdentifiesRelevantInput(Criterion criterion) {
        GaussianProcessModel model = GaussianProcess.builder()
                .kernel(Kernel.matern(2, 1, 1).times(1))
                .criterion(criterion)
                .nugget(1e-6)
                .batchSize(60)
                .iterations(12)
                .build()
                .fit(X, generateTargets(X, GaussianProcessTest::evaluateTargetFunction, 0));
        assertThat(model.kernel().parameters().get(2).value())
                .isGreaterThan(5 * model.kernel().parameters().get(1).value());
        assertThat(model.evaluate(TEST, generateTargets(TEST, GaussianProcessTest::evaluateTargetFunction, 0))
                        .rmse())
                .isLessThan(0.01);
    }

    @ParameterizedTest
    @ValueSource(ints = {30, 150})
    void intervalsAreCalibratedAndVarianceRevertsToPriorFarFromData(int controlCount) {
        GaussianProcessModel model =
                GaussianProcess.builder().controls(controlCount).build().fit(X, Y);
        assertThat(model.isExact()).isEqualTo(controlCount == X.length);
        double[] observed = generateTargets(TEST, GaussianProcessTest::evaluateTargetFunction, 0.1),
                mean = model.predict(TEST);
        double[] sd = model.standardDeviation(TEST);
        assertThat(IntStream.range(0, 400)
                        .filter(i -> Math.abs(observed[i] - mean[i]) < 1.96 * sd[i])
                        .count())
                .isBetween(360L, 392L);
        double[] distantVariances = model.variance(new double[][] {{1e3, 0}, {-1e300, 0}});
        double priorVariance = model.kernel().value(X[0], X[0]) * model.deviations[0] * model.deviations[0];
        assertThat(distantVariances)
                .containsExactly(new double[] {priorVariance, priorVariance}, within(1e-9 * priorVariance));

        GaussianProcessModel fixedKernelModel = createFixedKernelBuilder(
                        Kernel.matern(2, 0.3).times(1.7), 0.01)
                .controls(controlCount)
                .build()
                .fit(X, Y);
        assertThat(fixedKernelModel.variance(new double[][] {{50, 0}}))
                .containsExactly(new double[] {1.7}, within(1e-12));
    }

    @Test
    void sparseProcessMatchesExactWhenEveryRowIsControlPoint() {
        GaussianProcess.Builder builder = createFixedKernelBuilder(KernelFixtures.createCompositeKernel(), 0.05);
        GaussianProcessModel exact = builder.build().fit(X, Y),
                sparse = builder.exact(false).build().fit(X, Y);
        assertThat(sparse.settings()).containsEntry("inference", "control-points");
        assertThat(sparse.predict(TEST)).containsExactly(exact.predict(TEST), within(1e-6));
        assertThat(sparse.variance(TEST)).containsExactly(exact.variance(TEST), within(1e-6));
        assertThat(sparse.covariance(SMALL_TEST)[1]).containsExactly(exact.covariance(SMALL_TEST)[1], within(1e-6));
    }

    @Test
    void predictorMatchesBatchPredictionForEveryKernelType() {
        GaussianProcessModel model = createFixedKernelBuilder(KernelFixtures.createCompositeKernel(), 0.05)
                .build()
                .fit(X, Y);
        double[] rowPredictions = new double[TEST.length];
        model.predictor().predict(TEST, rowPredictions);
        assertThat(rowPredictions).containsExactly(model.predict(TEST), within(1e-9));
    }

    @Test
    void covarianceAndSamplesMatchClosedForm() {
        Kernel kernel = Kernel.gaussian(1);
        double[][] x = {{0}, {90}}, queryPoints = {{0.5}, {1}, {1}};
        GaussianProcessModel model =
                createFixedKernelBuilder(kernel, 0.25).build().fit(x, new double[] {2, 0});
        double[][] covariance = model.covariance(queryPoints), samples = model.sample(queryPoints, 20_000, 1);
        double[] mean = model.predict(queryPoints);
        for (int i : new int[] {0, 1, 2}) {
            for (int j : new int[] {0, 1, 2}) {
                double expected = kernel.value(queryPoints[i], queryPoints[j])
                        - kernel.value(queryPoints[i], x[0]) * kernel.value(queryPoints[j], x[0]) / 1.25;
                assertThat(covariance[i][j]).isCloseTo(expected, within(1e-12));
                assertThat(Arrays.stream(samples)
                                        .mapToDouble(f -> (f[i] - mean[i]) * (f[j] - mean[j]))
                                        .sum()
                                / samples.length)
                        .isCloseTo(expected, within(0.02));
            }
        }
    }

    @Test
    void gradientUsesOriginalUnitsAndIsFiniteAtTrainingRow() {
        double[][] x = Arrays.stream(X)
                .map(row -> new double[] {Math.exp(3 * row[0]), 7, 50 * row[1]})
                .toArray(double[][]::new);
        double[] y = generateTargets(X, row -> 20 * evaluateTargetFunction(row) + row[1], 0.5);
        GaussianProcessModel model = GaussianProcess.builder()
                .kernel(Radial.MATERN1)
                .iterations(5)
                .build()
                .fit(x, y);
        double[][] queryPoints = {x[0], {15, 7, 10}, {0.5, 7, -20}, {25, 7, 0}}, gradient = model.gradient(queryPoints);
        for (int row = 0; row < queryPoints.length; row++) {
            for (int k = 0; k < 3; k++) {
                double difference = model.predict(KernelFixtures.perturbElement(queryPoints, row, k, 1e-5))[row]
                        - model.predict(KernelFixtures.perturbElement(queryPoints, row, k, -1e-5))[row];
                assertThat(gradient[row][k]).isCloseTo(difference / 2e-5, within(1e-4));
            }
        }
    }

    @Test
    void predictionsUseEachTargetsUnits() {
        double[][] y = Arrays.stream(Y)
                .mapToObj(value -> new double[] {value, 5 - 100 * value})
                .toArray(double[][]::new);
        GaussianProcessModel model =
                GaussianProcess.builder().iterations(3).build().fit(X, y);
        double[] mean = model.predictAll(SMALL_TEST)[0], sd = model.standardDeviations(SMALL_TEST)[0];
        assertThat(mean[1]).isCloseTo(5 - 100 * mean[0], within(1e-6));
        assertThat(sd[1]).isCloseTo(100 * sd[0], within(1e-9));
        assertThat(model.gradient(Table.of(SMALL_TEST), 1)[0][0])
                .isCloseTo(-100 * model.gradient(Table.of(SMALL_TEST), 0)[0][0], within(1e-5));
    }

    @Test
    void narrowPriorConstrainsParameters() {
        GaussianProcessModel model = GaussianProcess.builder()
                .kernel(Kernel.matern(1, 1).times(1))
                .prior("scale", Prior.logNormal(3, 0.002))
                .prior("nugget", Prior.gamma(1e5, 2e5))
                .build()
                .fit(X, Y);
        assertThat(model.kernel().parameters().get(1).value()).isCloseTo(3, within(0.02));
        assertThat(model.nugget()).isCloseTo(0.5, within(0.01));
    }

    @Test
    void fitKeepsPowerKernelPositiveDefinite() {
        double[][] x = Arrays.copyOf(X, 30);
        GaussianProcessModel model = GaussianProcess.builder()
                .kernel(Kernel.power(1, 1.5, -1))
                .build()
                .fit(x, generateTargets(x, GaussianProcessTest::evaluateTargetFunction, 0));
        assertThat(model.kernel().parameters().get(1).value()).isBetween(1.9, 2.0);
    }

    @Test
    void zeroNuggetInterpolatesWithNonNegativeVariance() {
        GaussianProcessModel model =
                createFixedKernelBuilder(Kernel.matern(1, 0.3), 0).build().fit(X, Y);
        assertThat(model.predict(X)).containsExactly(Y, within(1e-8));
        assertThat(Arrays.stream(model.variance(X))).allMatch(variance -> variance >= 0 && variance < 1e-10);
        assertThat(model.settings()).doesNotContainKey("jitter");
    }

    @Test
    void fitAddsAndReportsJitterWhenDuplicateRowsHaveZeroNugget() {
        double[][] x = {{0.3}, {0.3}, {1}};
        GaussianProcessModel model =
                createFixedKernelBuilder(Kernel.gaussian(1), 0).build().fit(x, new double[] {1, 2, 5});
        assertThat(Double.parseDouble(model.settings().get("jitter"))).isBetween(1e-12, 1e-6);
        assertThat(model.predict(x)).containsExactly(new double[] {1.5, 1.5, 5}, within(1e-4));
        assertThat(Arrays.stream(model.variance(x))).allMatch(variance -> variance >= 0 && variance < 1e-6);
    }

    @Test
    void exactFitRejectsOversizedTable() {
        double[][] x = generateUniformRows(200_000, 1, 1);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> GaussianProcess.builder().exact(true).build().fit(x, new double[x.length]))
                .withMessageContainingAll("200000 rows", "MB", "control points");
    }

    @Test
    void userKernelIsSavedByName() throws IOException {
        GaussianProcessModel model = createFixedKernelBuilder(Kernel.of(KernelFixtures.CAUCHY, 0.5), 0.01)
                .build()
                .fit(X, Y);
        byte[] file = ModelTestUtils.toBytes(model);
        GaussianProcessModel loaded =
                GaussianProcessModel.load(new ByteArrayInputStream(file), List.of(KernelFixtures.CAUCHY));
        assertThat(loaded.kernel()).isEqualTo(model.kernel());
        assertThat(loaded.standardDeviation(SMALL_TEST)).containsExactly(model.standardDeviation(SMALL_TEST));
        assertThatThrownBy(() -> Model.load(file))
                .isInstanceOf(IOException.class)
                .hasMessageContaining("\"cauchy\"");
    }

    @Test
    void invalidSettingsThrowWithDescriptiveMessage() {
        Map<String, UnaryOperator<GaussianProcess.Builder>> invalidSettings = Map.of(
                "nugget must be", builder -> builder.nugget(-1),
                "controls must not be set", builder -> builder.exact(true).controls(9),
                "\"period\" has a prior", builder -> builder.prior("period", Prior.logNormal(1, 1)),
                "3 scales", builder -> builder.kernel(Kernel.gaussian(1, 2, 3)));
        invalidSettings.forEach((expectedMessage, configurer) -> assertThatIllegalArgumentException()
                .isThrownBy(() ->
                        configurer.apply(GaussianProcess.builder()).build().fit(X, Y))
                .withMessageContaining(expectedMessage));
    }

    private static GaussianProcess.Builder createFixedKernelBuilder(Kernel kernel, double nugget) {
        return GaussianProcess.builder().kernel(kernel.fixed()).nugget(nugget).standardiseTargets(false);
    }

    private static double evaluateTargetFunction(double[] row) {
        return Math.sin(4 * row[0]);
    }
}
