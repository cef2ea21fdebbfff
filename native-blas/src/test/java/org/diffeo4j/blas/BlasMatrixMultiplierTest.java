package org.diffeo4j.blas;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.diffeo4j.simd.Precision.FLOAT32;
import static org.diffeo4j.simd.Precision.FLOAT64;

import java.lang.foreign.Arena;
import java.util.Arrays;
import java.util.Random;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.Precision;
import org.diffeo4j.simd.Workspace.MatrixMultiplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class BlasMatrixMultiplierTest {
    private final MatrixMultiplier multiplier = OpenBlas.getMultiplier();
    private final Arena arena = Arena.ofAuto();
    private final Random random = new Random(1);

    @ParameterizedTest
    @EnumSource
    void multiplyMatchesReferenceOnStridedViews(Precision precision) {
        int[] sizes = {0, 1, 2, 7, 17, 65};
        for (int trial = 0; trial < 300; trial++) {
            int[] dimensions =
                    random.ints(3, 0, sizes.length).map(i -> sizes[i]).toArray();
            Matrix a = createRandomFactor(precision, dimensions[0], dimensions[1]);
            Matrix b = createRandomFactor(precision, dimensions[1], dimensions[2]);
            Matrix c = TestMatrices.createRandom(arena, precision, dimensions[0], dimensions[2], random);
            boolean accumulate = random.nextBoolean();
            double[] initialValues = TestMatrices.readElements(c);
            double[] expected = TestMatrices.computeProduct(a, b);
            Arrays.setAll(expected, i -> expected[i] + (accumulate ? initialValues[i] : 0));

            multiplier.multiply(a, b, c, accumulate);

            TestMatrices.assertClose(TestMatrices.readElements(c), expected, precision);
        }
    }

    @Test
    void multiplyOverwritesNanAndPreservesAdjacentElements() {
        Matrix a = Matrix.copyOf(arena, FLOAT32, new double[][] {{2}, {3}});
        Matrix parent = Matrix.copyOf(arena, FLOAT32, new double[][] {{Double.NaN, 7}, {Double.NaN, 8}});
        multiplier.multiply(a, a.rows(0, 1), parent.columns(0, 1), false);
        assertThat(parent.toArray()).containsExactly(4, 7, 6, 8);
    }

    @Test
    void multiplyThrowsWhenOperandIsInvalid() {
        Matrix a = Matrix.allocate(arena, FLOAT64, 2, 2);
        assertMultiplyThrows(a, Matrix.allocate(arena, FLOAT64, 2, 3), "and 2 x 3 FLOAT64");
        assertMultiplyThrows(a, Matrix.allocate(arena, FLOAT32, 2, 2), "same precision");
        assertMultiplyThrows(a, Matrix.allocate(arena, FLOAT64, 2, 2).transpose(), "transposed");
        assertMultiplyThrows(a, Matrix.wrap(arena.allocate(32, 8).asReadOnly(), FLOAT64, 2, 2), "read-only");
        assertMultiplyThrows(a, Matrix.wrap(arena.allocate(40, 8).asSlice(1), FLOAT64, 2, 2), "aligned");
    }

    private void assertMultiplyThrows(Matrix a, Matrix c, String expectedMessage) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> multiplier.multiply(a, a, c, false))
                .withMessageContaining(expectedMessage);
    }

    private Matrix createRandomFactor(Precision precision, int height, int width) {
        return random.nextBoolean()
                ? TestMatrices.createRandom(arena, precision, height, width, random)
                : TestMatrices.createRandom(arena, precision, width, height, random)
                        .transpose();
    }
}
