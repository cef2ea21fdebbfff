package org.diffeo4j;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.diffeo4j.simd.Radial;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests {@link WarpedGaussianProcess}. */
class WarpedGaussianProcessTest {
    private static final double[][] X = generateRows(60, 1), TEST = generateRows(200, 2);
    private static final double[] Y = generateTargets(X, 0.02);

    @Test
    void warpReducesErrorOnSharpTransition() {
        double[] expected = generateTargets(TEST, 0);
        double unwarpedRmse = GaussianProcess.builder()
                .build()
                .fit(X, Y)
                .evaluate(TEST, expected)
                .rmse();
        assertThat(WarpedGaussianProcess.builder()
                        .build()
                        .fit(X, Y)
                        .evaluate(TEST, expected)
                        .rmse())
                .isLessThan(0.8 * unwarpedRmse);
    }

    /** Checks Owhadi's theorem, which holds only when the flow nugget r is 0. */
    @ParameterizedTest
    @CsvSource({"0, false, true", "0, true, false", "1, false, false"})
    void predictionsMatchWarpedKernelRidgeWhenFlowNuggetIsZero(
            double flowNugget, boolean shooting, boolean holdKernel) {
        GaussianProcessModel model = createFastBuilder()
                .nugget(0.01)
                .headNugget(0.02)
                .flowNugget(flowNugget)
                .shooting(shooting)
                .holdKernel(holdKernel)
                .energyWeight(0.01)
                .standardiseTargets(false)
                .build()
                .fit(X, Y);
        double[] ridgePredictions = predictWithKernelRidge(model.warpedKernel(), 0.03), mean = model.predict(TEST);
        double maxDifference = IntStream.range(0, ridgePredictions.length)
                .mapToDouble(i -> Math.abs(mean[i] - ridgePredictions[i]))
                .max()
                .orElseThrow();
        assertThat(maxDifference).isBetween(flowNugget == 0 ? 0 : 1e-3, flowNugget == 0 ? 1e-8 : 1);
        assertThat(model.transform(TEST)[0]).isNotEqualTo(model.transform(TEST, 0)[0]);
    }

    @Test
    void warpedKernelIsReusableAndSavedWithAnotherProcess() throws IOException {
        GaussianProcessModel model =
                createFastBuilder().standardiseTargets(false).build().fit(X, Y);
        GaussianProcessModel derivedModel = saveAndReload(GaussianProcess.builder()
                .kernel(model.warpedKernel().fixed())
                .nugget(model.nugget())
                .standardiseTargets(false)
                .build()
                .fit(X, Y));
        assertThat(derivedModel.predict(TEST)).containsExactly(model.predict(TEST), within(1e-7));
        assertThat(derivedModel.predictor().predict(TEST[0])).isCloseTo(model.predict(TEST)[0], within(1e-7));
        assertThat(derivedModel.variance(TEST)).containsExactly(model.variance(TEST), within(1e-7));
        assertThat(derivedModel.gradient(TEST)[3]).containsExactly(model.gradient(TEST)[3], within(1e-6));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void gradientThroughWarpMatchesFiniteDifferences(boolean shooting) throws IOException {
        GaussianProcessModel model =
                saveAndReload(createFastBuilder().shooting(shooting).build().fit(X, Y));
        double[] row = {0.13, 0.4}, differences = new double[2];
        for (int k = 0; k < 2; k++) {
            for (double step : new double[] {1e-5, -1e-5}) {
                double[] shifted = row.clone();
                shifted[k] += step;
                differences[k] += model.predictor().predict(shifted) / (2 * step);
            }
        }
        assertThat(model.gradient(new double[][] {row})[0]).containsExactly(differences, within(1e-4));
    }

    @Test
    void fitUsesMinibatchesAndControlPointsForLargeTable() {
        double[][] x = generateRows(600, 3);
        GaussianProcessModel model = createFastBuilder()
                .batchSize(100)
                .controls(80)
                .flowControls(32)
                .build()
                .fit(x, generateTargets(x, 0.02));
        assertThat(model.isExact()).isFalse();
        assertThat(model.evaluate(TEST, generateTargets(TEST, 0)).rmse()).isLessThan(0.06);
    }

    @Test
    void learnedNuggetIsAtLeastHeadNugget() {
        assertThat(createFastBuilder().headNugget(0.4).build().fit(X, Y).nugget())
                .isBetween(0.4, 0.6);
    }

    @Test
    void shootingRequiresTwiceDifferentiableKernel() {
        assertThatThrownBy(() -> createFastBuilder()
                        .flowKernel(Radial.MATERN1)
                        .shooting(true)
                        .build())
                .hasMessageContaining("matern2 or higher");
    }

    private static WarpedGaussianProcess.Builder createFastBuilder() {
        return WarpedGaussianProcess.builder().iterations(6).steps(2).kernel(Radial.MATERN2);
    }

    /** Solves by Gauss-Jordan elimination, using the library only for kernel values. */
    private static double[] predictWithKernelRidge(Kernel kernel, double nugget) {
        int n = X.length;
        double[][] augmentedMatrix = new double[n][n + 1];
        for (int i = 0; i < n; i++) {
            for (int j = 0; j <= i; j++) {
                augmentedMatrix[i][j] = kernel.value(X[i], X[j]) + (i == j ? nugget : 0);
                augmentedMatrix[j][i] = augmentedMatrix[i][j];
            }
            augmentedMatrix[i][n] = Y[i];
        }
        for (int pivot = 0; pivot < n; pivot++) {
            for (int i = 0; i < n; i++) {
                double factor = i == pivot ? 0 : augmentedMatrix[i][pivot] / augmentedMatrix[pivot][pivot];
                for (int j = 0; j <= n; j++) {
                    augmentedMatrix[i][j] -= factor * augmentedMatrix[pivot][j];
                }
            }
        }
        return Arrays.stream(TEST)
                .limit(20)
                .mapToDouble(row -> IntStream.range(0, n)
                        .mapToDouble(i -> kernel.value(row, X[i]) * augmentedMatrix[i][n] / augmentedMatrix[i][i])
                        .sum())
                .toArray();
    }

    private static GaussianProcessModel saveAndReload(Model model) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        model.save(bytes);
        return GaussianProcessModel.load(bytes.toByteArray());
    }

    private static double[][] generateRows(int rowCount, long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        return Stream.generate(() -> random.doubles(2, -1, 1).toArray())
                .limit(rowCount)
                .toArray(double[][]::new);
    }

    private static double[] generateTargets(double[][] x, double noiseStandardDeviation) {
        SplittableRandom random = new SplittableRandom(9);
        return Arrays.stream(x)
                .mapToDouble(
                        row -> Math.tanh(8 * (row[0] - 0.5 * row[1])) + noiseStandardDeviation * random.nextGaussian())
                .toArray();
    }
}
