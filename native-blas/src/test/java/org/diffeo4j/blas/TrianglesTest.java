package org.diffeo4j.blas;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.diffeo4j.simd.Precision.FLOAT64;

import java.lang.foreign.Arena;
import java.util.Arrays;
import java.util.Random;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.Workspace;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TrianglesTest {
    @ParameterizedTest
    @ValueSource(ints = {1, 33, 96, 205})
    void solveAndInvertReadOnlyLowerTriangle(int order) {
        try (Arena arena = Arena.ofShared();
                Workspace workspace = Workspace.open(FLOAT64)) {
            Triangles triangles = new Triangles(workspace);
            Matrix a = TestMatrices.createPositiveDefinite(arena, FLOAT64, order, new Random(1));
            Matrix l = workspace.matrix(order, order), scratch = workspace.matrix(order, order);
            for (int i = 0; i < order; i++) {
                for (int j = 0; j < order; j++) {
                    l.set(i, j, j <= i ? a.get(i, j) : Double.NaN);
                    scratch.set(i, j, Double.NaN);
                }
            }
            triangles.factorizeCholesky(l);
            Matrix b = TestMatrices.createRandom(arena, FLOAT64, order, 131, new Random(2));
            double[] expected = TestMatrices.readElements(b);
            triangles.solveCholesky(l, b);
            assertClose(TestMatrices.computeProduct(a, b), expected);

            triangles.invertCholesky(l, scratch);
            double[] identity = new double[order * order];
            for (int i = 0; i < order; i++) {
                identity[i * order + i] = 1;
            }
            assertClose(TestMatrices.computeProduct(a, symmetrize(l)), identity);
        }
    }

    @Test
    void updatesMatchReference() {
        try (Arena arena = Arena.ofShared();
                Workspace workspace = Workspace.open(FLOAT64)) {
            Matrix v = TestMatrices.createRandom(arena, FLOAT64, 150, 3, new Random(1));
            Matrix a = TestMatrices.createPositiveDefinite(arena, FLOAT64, 150, new Random(2));
            double[] outerProduct = TestMatrices.computeProduct(v, v.transpose()),
                    initialValues = TestMatrices.readElements(a),
                    expected = initialValues.clone();
            Arrays.setAll(expected, i -> outerProduct[i] + 3 * initialValues[i]);
            new Triangles(workspace).addOuterProduct(2, v, 3, a);
            new Triangles(workspace).subtractProduct(v, v.transpose(), symmetrize(a));
            assertClose(TestMatrices.readElements(a), expected);
        }
    }

    @Test
    void inverseIsBitIdenticalAcrossThreadCounts() {
        assertThat(Arrays.mismatch(computeInverse(1), computeInverse(2))).isEqualTo(-1);
    }

    @Test
    void choleskyReportsFailingRow() {
        try (Arena arena = Arena.ofShared();
                Workspace workspace = Workspace.open(FLOAT64)) {
            Matrix a = TestMatrices.createPositiveDefinite(arena, FLOAT64, 200, new Random(1));
            a.set(150, 150, -1);
            assertThatThrownBy(() -> new Triangles(workspace).factorizeCholesky(a))
                    .isInstanceOf(NotPositiveDefiniteException.class)
                    .hasMessageContaining("row 150");
        }
    }

    private static double[] computeInverse(int threadCount) {
        try (Arena arena = Arena.ofShared();
                Workspace workspace = Workspace.open(FLOAT64, threadCount)) {
            Matrix a = TestMatrices.createPositiveDefinite(arena, FLOAT64, 500, new Random(1));
            new Triangles(workspace).factorizeCholesky(a);
            new Triangles(workspace).invertCholesky(a, workspace.matrix(500, 500));
            return symmetrize(a).toArray();
        }
    }

    private static Matrix symmetrize(Matrix lower) {
        for (int i = 0; i < lower.rows(); i++) {
            for (int j = 0; j < i; j++) {
                lower.set(j, i, lower.get(i, j));
            }
        }
        return lower;
    }

    private static void assertClose(double[] actual, double[] expected) {
        TestMatrices.assertClose(actual, expected, FLOAT64);
    }
}
