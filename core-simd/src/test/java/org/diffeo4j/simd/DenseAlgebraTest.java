package org.diffeo4j.simd;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.diffeo4j.simd.ReferenceKernelSum.assertClose;

import java.lang.foreign.Arena;
import java.util.Arrays;
import java.util.Random;
import org.diffeo4j.simd.DenseAlgebra.AdamStep;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("numerics")
class DenseAlgebraTest {
    @Test
    void applyActivationMatchesScalarFormula() {
        RandomCases.checkProperty(30, 1, cases -> {
            Precision precision = cases.nextConstant(Precision.class);
            Activation activation = cases.nextConstant(Activation.class);
            boolean derivative = cases.nextBoolean();
            int columnCount = cases.nextSize(40);
            long seed = cases.nextSeed();
            try (Workspace workspace = Workspace.open(precision)) {
                Matrix x = workspace
                        .matrix(3, columnCount)
                        .setAll(new Random(seed)
                                .doubles(3L * columnCount, -20, 20)
                                .toArray());
                double[] expected = Arrays.stream(x.toArray())
                        .map(derivative ? activation::computeDerivative : activation::computeValue)
                        .toArray();
                assertThat(new DenseAlgebra(workspace)
                                .applyActivation(activation, derivative, x, x)
                                .toArray())
                        .containsExactly(expected, within(precision == Precision.FLOAT32 ? 5e-6 : 1e-14));
            }
        });
    }

    @Test
    void multiplyMatchesReferenceAndPreservesOtherRows() {
        RandomCases.checkProperty(120, 1, cases -> {
            Precision precision = cases.nextConstant(Precision.class);
            int rowCount = cases.nextSize(70);
            int depth = cases.nextSize(700);
            int columnCount = cases.nextSize(70);
            long seed = cases.nextSeed();
            Random random = new Random(seed);
            double[][] a = ReferenceKernelSum.createRandomPoints(random, rowCount, depth),
                    b = ReferenceKernelSum.createRandomPoints(random, depth, columnCount);
            double[][] c = ReferenceKernelSum.createRandomPoints(random, rowCount + 2, columnCount);
            boolean accumulate = random.nextBoolean();
            try (Workspace workspace = Workspace.open(precision)) {
                Matrix result = workspace.matrix(rowCount + 2, columnCount).setAll(c);
                new DenseAlgebra(workspace)
                        .multiply(
                                copyWithRandomLayout(workspace, a, random),
                                copyWithRandomLayout(workspace, b, random),
                                result.rows(1, rowCount + 1),
                                accumulate);
                for (int i = 0; i < rowCount; i++) {
                    for (int j = 0; j < columnCount; j++) {
                        c[i + 1][j] *= accumulate ? 1 : 0;
                        for (int k = 0; k < depth; k++) {
                            c[i + 1][j] += a[i][k] * b[k][j];
                        }
                    }
                }
                assertClose("product", result, c);
            }
        });
    }

    @Test
    void multiplyElementwiseAcceptsMatrixOrBroadcastRow() {
        RandomCases.checkProperty(20, 5, cases -> {
            Precision precision = cases.nextConstant(Precision.class);
            int rowCount = cases.nextSize(300);
            int columnCount = cases.nextSize(70);
            boolean broadcast = cases.nextBoolean();
            Random random = new Random(rowCount);
            double[][] a = ReferenceKernelSum.createRandomPoints(random, rowCount, columnCount),
                    b = ReferenceKernelSum.createRandomPoints(random, broadcast ? 1 : rowCount, columnCount);
            try (Workspace workspace = Workspace.open(precision)) {
                Matrix result = workspace.matrix(rowCount, columnCount).setAll(a);
                new DenseAlgebra(workspace)
                        .multiplyElementwise(
                                result, workspace.matrix(b.length, columnCount).setAll(b), result);
                for (int i = 0; i < rowCount; i++) {
                    for (int j = 0; j < columnCount; j++) {
                        a[i][j] *= b[broadcast ? 0 : i][j];
                    }
                }
                assertClose("product", result, a);
            }
        });
    }

    @Test
    void elementwiseOperationsMatchReference() {
        RandomCases.checkProperty(30, 2, cases -> {
            Precision precision = cases.nextConstant(Precision.class);
            int rowCount = cases.nextSize(900);
            int columnCount = cases.nextSize(70);
            Random random = new Random(rowCount);
            double[][] g = ReferenceKernelSum.createRandomPoints(random, rowCount, columnCount),
                    parameters = ReferenceKernelSum.createRandomPoints(random, rowCount, columnCount);
            try (Workspace workspace = Workspace.open(precision)) {
                DenseAlgebra algebra = new DenseAlgebra(workspace);
                Matrix gradient = algebra.copy(
                        copyWithRandomLayout(workspace, g, random), workspace.matrix(rowCount, columnCount));
                Matrix updated = workspace.matrix(rowCount, columnCount).setAll(parameters),
                        firstMoment = workspace.matrix(rowCount, columnCount);
                double dotProduct = algebra.computeDotProduct(gradient, updated);
                algebra.combineLinearly(2, gradient, -3, updated, firstMoment);
                algebra.applyAdamStep(
                        new AdamStep(0.1, 0.9, 0.75, 0.5),
                        gradient,
                        firstMoment,
                        workspace.matrix(rowCount, columnCount),
                        updated);
                for (int i = 0; i < rowCount; i++) {
                    for (int j = 0; j < columnCount; j++) {
                        dotProduct -= g[i][j] * parameters[i][j];
                        double m = 0.9 * (2 * g[i][j] - 3 * parameters[i][j]) + 0.1 * g[i][j];
                        parameters[i][j] -= 0.1 * m / (Math.abs(g[i][j]) / 2 + 0.5);
                    }
                }
                assertThat(dotProduct).isCloseTo(0, within(1e-10));
                assertClose("adam", updated, parameters);
                algebra.gatherRows(gradient, new int[] {rowCount - 1}, firstMoment.rows(0, 1));
                assertThat(firstMoment.toRows()[0]).isEqualTo(g[rowCount - 1]);
            }
        });
    }

    @Test
    void operationsThrowWhenMatrixIsExternalOrUnpadded() {
        try (Workspace workspace = Workspace.open(Precision.FLOAT32)) {
            DenseAlgebra algebra = new DenseAlgebra(workspace);
            Matrix workspaceMatrix = workspace.matrix(2, 2),
                    callerMatrix = Matrix.allocate(Arena.ofAuto(), Precision.FLOAT32, 2, 2);
            assertThatThrownBy(() -> algebra.multiply(workspaceMatrix, callerMatrix, workspaceMatrix))
                    .hasMessageContaining("does not belong to this workspace");
            assertThatThrownBy(() -> algebra.add(
                            1, workspaceMatrix, workspace.matrix(2, 3).columns(0, 2)))
                    .hasMessageContaining("range of columns");
        }
    }

    /** Copies the values to a matrix that is randomly row-major or column-major. */
    private static Matrix copyWithRandomLayout(Workspace workspace, double[][] values, Random random) {
        int rowCount = values.length, columnCount = values[0].length;
        Matrix matrix = random.nextBoolean()
                ? workspace.matrix(rowCount, columnCount)
                : workspace.matrix(columnCount, rowCount).transpose();
        return matrix.setAll(values);
    }
}
