package org.diffeo4j.simd;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.diffeo4j.simd.Precision.FLOAT32;
import static org.diffeo4j.simd.ReferenceKernelSum.assertClose;

import java.lang.foreign.Arena;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Tag("numerics")
class KernelSumTest {
    private static final RadialKernel KERNEL = RadialKernel.of(Radial.MATERN2, 0.7);

    private final Random random = new Random(1);
    private final Arena arena = Arena.ofConfined();
    private final Workspace workspace = Workspace.open(FLOAT32);

    @AfterEach
    void closeResources() {
        workspace.close();
        arena.close();
    }

    @Test
    void sumIsAccurateWhenClustersAreFarApart() {
        double[][] x = ReferenceKernelSum.createRandomPoints(random, 300, 5),
                c = ReferenceKernelSum.createRandomPoints(random, 200, 5);
        for (double[][] points : new double[][][] {x, c}) {
            for (int i = 0; i < points.length; i += 2) {
                points[i][1] = (float) (points[i][1] + 7000);
            }
        }
        assertMatchesReference(KERNEL, x, c);
    }

    @Test
    void sumIsAccurateWhenLargeCoordinatesDifferByOneUlp() {
        double[][] x = new double[40][3];
        for (int i = 0; i < x.length; i++) {
            Arrays.fill(x[i], 1e7 + i % 2);
        }
        assertMatchesReference(KERNEL, x, x);
    }

    @Test
    void sumIsAccurateWhenSquaredNormOverflows() {
        double[][] x = ReferenceKernelSum.createRandomPoints(random, 9, 3);
        x[4] = new double[] {1e30, -1e30, 1e30};
        assertMatchesReference(
                RadialKernel.of(Radial.MATERN1, 1), x, ReferenceKernelSum.createRandomPoints(random, 20, 3));
    }

    @Test
    void adjointRecomputesDistancesThatAreNotCached() {
        assertMatchesReference(
                KERNEL,
                ReferenceKernelSum.createRandomPoints(random, 2200, 24),
                ReferenceKernelSum.createRandomPoints(random, 2000, 24));
    }

    @ParameterizedTest
    @EnumSource
    void gramIsAccurateWhenHighDimensionalPointsNearlyCoincide(Radial radial) {
        double[][] x = new double[2][1000];
        Arrays.fill(x[0], 2);
        Arrays.fill(x[1], 2.001f);
        Matrix k = workspace.matrix(2, 2);
        new Gram(workspace, RadialKernel.of(radial, 0.05)).fill(toMatrix(x), k);
        assertThat(k.get(0, 1))
                .isCloseTo(
                        ReferenceKernelSum.computeValue(radial, (2.001f - 2) * Math.sqrt(1000) / 0.05), within(1e-5));
    }

    @ParameterizedTest
    @EnumSource
    void gramKeepsRelativeAccuracyUpToCutoff(Radial radial) {
        double[][] x = new double[400][];
        Arrays.setAll(x, i -> new double[] {i * i / 64.0});
        Matrix k = workspace.matrix(x.length, 1);
        new Gram(workspace, RadialKernel.of(radial, 1)).fill(toMatrix(x), toMatrix(new double[][] {{0}}), k);
        for (int i = 0; i < x.length; i++) {
            double expected = ReferenceKernelSum.computeValue(radial, x[i][0]);
            assertThat(k.get(i, 0)).isCloseTo(expected, within(2e-5 * expected + 1e-14));
        }
        assertThat(k.get(x.length - 1, 0)).isZero();
    }

    @Test
    void exceptionsIdentifyInvalidArgument() {
        KernelSum sum = new KernelSum(workspace, KERNEL);
        Matrix valid = toMatrix(ReferenceKernelSum.createRandomPoints(random, 60, 2)),
                nonFinite = toMatrix(ReferenceKernelSum.createRandomPoints(random, 60, 2)),
                v = workspace.matrix(60, 2);
        nonFinite.set(57, 1, Double.NaN);
        assertThatThrownBy(() -> sum.apply(nonFinite, valid, valid, v))
                .hasMessage("x, row 57, column 1: NaN is not finite");
        assertThatThrownBy(() -> sum.apply(valid, nonFinite, valid, v))
                .hasMessageContaining("the controls, row 57, column 1");
        assertThatThrownBy(() -> sum.apply(valid, valid, valid.rows(0, 3), v))
                .hasMessage("a must be 60 x 2, but was 3 x 2");
        assertThatThrownBy(() -> sum.apply(valid, valid, valid, Matrix.allocate(arena, Precision.FLOAT64, 60, 2)))
                .hasMessageContaining("must be FLOAT32");
        assertThatThrownBy(() -> sum.adjoint(v, v, v, v))
                .hasMessage("this adjoint requires a preceding call to forward");
        assertThatThrownBy(() -> new KernelSum(workspace, RadialKernel.of(Radial.GAUSSIAN, 1, 2, 3))
                        .apply(valid, valid, valid, v))
                .hasMessageContaining("3 scales");
        assertThatThrownBy(() -> RadialKernel.of(Radial.GAUSSIAN, 0)).hasMessageContaining("positive");
    }

    @Test
    void workspaceThrowsWhenUsedFromOtherThreadOrAfterClose() {
        KernelSum sum = new KernelSum(workspace, KERNEL);
        Matrix x = workspace.matrix(3, 2), v = workspace.matrix(3, 2);
        assertThatThrownBy(() -> CompletableFuture.runAsync(workspace::close, task -> new Thread(task).start())
                        .join())
                .hasCauseInstanceOf(WrongThreadException.class);
        workspace.close();
        assertThatThrownBy(() -> sum.apply(x, x, x, v)).hasMessage("the workspace is closed");
    }

    private void assertMatchesReference(RadialKernel kernel, double[][] x, double[][] c) {
        double[][] a = ReferenceKernelSum.createRandomPoints(random, c.length, 3),
                p = ReferenceKernelSum.createRandomPoints(random, x.length, 3);
        ReferenceKernelSum reference = new ReferenceKernelSum(kernel, x, c, a, p);
        Matrix v = toMatrix(p), dx = toMatrix(x), dc = toMatrix(c), da = toMatrix(a);
        KernelSum sum = new KernelSum(workspace, kernel);
        sum.forward(toMatrix(x), toMatrix(c), toMatrix(a), v);
        sum.adjoint(toMatrix(p), dx, dc, da);
        assertClose("v", v, reference.v);
        assertClose("dx", dx, reference.dx);
        assertClose("dc", dc, reference.dc);
        assertClose("da", da, reference.da);
        Matrix inputGradient = toMatrix(x);
        sum.pull(toMatrix(x), toMatrix(c), toMatrix(a), toMatrix(p), inputGradient);
        assertClose("dx from pull", inputGradient, reference.dx);
    }

    private Matrix toMatrix(double[][] values) {
        return Matrix.copyOf(arena, FLOAT32, values);
    }
}
