package org.diffeo4j.blas;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.diffeo4j.simd.Precision.FLOAT64;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.Precision;
import org.diffeo4j.simd.Workspace;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class FactorizationsTest {
    private static final int[] ORDERS = {0, 1, 2, 33, 130};

    private final Arena arena = Arena.ofAuto();
    private final Random random = new Random(2);
    private final Workspace workspace = Workspace.open(FLOAT64, 1);
    private final Triangles triangles = new Triangles(workspace);

    @AfterEach
    void closeWorkspace() {
        workspace.close();
    }

    @ParameterizedTest
    @EnumSource
    void choleskyReadsLowerTriangleAndZeroesUpper(Precision precision) {
        for (int order : ORDERS) {
            Matrix a = TestMatrices.createPositiveDefinite(arena, precision, order, random);
            double[] original = TestMatrices.readElements(a);
            fillUpperTriangleWithNan(a);
            assertThat(Factorizations.tryFactorizeCholesky(a)).isEqualTo(-1);
            TestMatrices.assertClose(TestMatrices.computeProduct(a, a.transpose()), original, precision);
        }
    }

    @ParameterizedTest
    @EnumSource
    void solveSatisfiesLinearSystem(Precision precision) {
        for (int order : ORDERS) {
            Matrix a = TestMatrices.createPositiveDefinite(arena, precision, order, random);
            Matrix lower = Matrix.allocate(arena, precision, order, order).setAll(TestMatrices.readElements(a));
            assertThat(Factorizations.tryFactorizeCholesky(lower)).isEqualTo(-1);
            for (Matrix b : List.of(
                    TestMatrices.createRandom(arena, precision, order, 5, random),
                    TestMatrices.createRandom(arena, precision, 5, order, random)
                            .transpose())) {
                for (Matrix triangular : List.of(lower, lower.transpose())) {
                    double[] rightHandSide = TestMatrices.readElements(b);
                    triangles.solveTriangular(triangular, b);
                    TestMatrices.assertClose(TestMatrices.computeProduct(triangular, b), rightHandSide, precision);
                }
                b.setAll(random.doubles(5L * order).toArray());
                double[] rightHandSide = TestMatrices.readElements(b);
                triangles.solveCholesky(lower, b);
                TestMatrices.assertClose(TestMatrices.computeProduct(a, b), rightHandSide, precision);
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void eigendecompositionReturnsOrthonormalRows(Precision precision) {
        for (int order : ORDERS) {
            Matrix a = TestMatrices.createPositiveDefinite(arena, precision, order, random);
            Matrix eigenvectors = TestMatrices.createRandom(arena, precision, order, order, random)
                    .setAll(TestMatrices.readElements(a));
            fillUpperTriangleWithNan(eigenvectors);

            double[] eigenvalues = Factorizations.computeEigendecomposition(eigenvectors);

            assertThat(eigenvalues).hasSize(order).isSorted();
            double[] expected = TestMatrices.readElements(eigenvectors);
            Arrays.setAll(expected, i -> expected[i] * eigenvalues[i / order]);
            TestMatrices.assertClose(TestMatrices.computeProduct(eigenvectors, a), expected, precision);
            Arrays.setAll(expected, i -> i / order == i % order ? 1 : 0);
            TestMatrices.assertClose(
                    TestMatrices.computeProduct(eigenvectors, eigenvectors.transpose()), expected, precision);
        }
    }

    @ParameterizedTest
    @EnumSource
    void choleskyReportsFailingRow(Precision precision) {
        for (double element : new double[] {1e3, Double.NaN, Double.POSITIVE_INFINITY}) {
            Matrix a = TestMatrices.createPositiveDefinite(arena, precision, 70, random);
            a.set(40, 3, element);
            assertThatThrownBy(() -> triangles.factorizeCholesky(a))
                    .isInstanceOf(NotPositiveDefiniteException.class)
                    .hasMessageContaining("row 40");
        }
    }

    @Test
    void throwsWhenArgumentIsInvalid() {
        Matrix zero = Matrix.allocate(arena, FLOAT64, 2, 2);
        Matrix nonSquare = Matrix.allocate(arena, FLOAT64, 1, 2);
        Matrix nonFinite = Matrix.copyOf(arena, FLOAT64, new double[][] {{Double.NaN}});
        assertThatThrownBy(() -> triangles.factorizeCholesky(nonSquare)).hasMessageContaining("square");
        assertThatThrownBy(() -> triangles.factorizeCholesky(zero.transpose())).hasMessageContaining("transposed");
        assertThatThrownBy(() -> triangles.solveCholesky(zero.transpose(), zero))
                .hasMessageContaining("transposed");
        assertThatThrownBy(() -> triangles.solveCholesky(zero, nonSquare)).hasMessageContaining("1 x 2");
        assertThatThrownBy(() -> triangles.solveCholesky(zero, nonSquare.transpose()))
                .hasMessageContaining("diagonal");
        assertThatThrownBy(() -> Factorizations.computeEigendecomposition(nonFinite))
                .hasMessageContaining("NaN");
    }

    @Test
    @SuppressWarnings("restricted")
    void throwsWhenOrderOverflowsInt() {
        MemorySegment unbackedSegment = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);
        assertThatThrownBy(() -> triangles.factorizeCholesky(Matrix.wrap(unbackedSegment, FLOAT64, 46_341, 46_341)))
                .hasMessageContaining("at most 46340");
        assertThatThrownBy(() ->
                        Factorizations.computeEigendecomposition(Matrix.wrap(unbackedSegment, FLOAT64, 32_767, 32_767)))
                .hasMessageContaining("at most 32766");
    }

    private static void fillUpperTriangleWithNan(Matrix a) {
        for (int i = 0; i < a.rows(); i++) {
            for (int j = 0; j < i; j++) {
                a.set(j, i, Double.NaN);
            }
        }
    }
}
