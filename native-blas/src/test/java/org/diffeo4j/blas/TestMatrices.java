package org.diffeo4j.blas;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.lang.foreign.Arena;
import java.util.Random;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.Precision;

/** Random matrices and scalar reference implementations for testing OpenBLAS. */
final class TestMatrices {
    private TestMatrices() {}

    /** Returns a view into a larger matrix, to exercise offsets and strides. */
    static Matrix createRandom(Arena arena, Precision precision, int rowCount, int columnCount, Random random) {
        return Matrix.allocate(arena, precision, rowCount + 1, columnCount + 3)
                .setAll(random.doubles((rowCount + 1L) * (columnCount + 3), -1, 1)
                        .toArray())
                .rows(1, rowCount + 1)
                .columns(2, columnCount + 2);
    }

    static Matrix createPositiveDefinite(Arena arena, Precision precision, int order, Random random) {
        Matrix a = createRandom(arena, precision, order, order, random);
        for (int i = 0; i < order; i++) {
            a.set(i, i, order + 1);
            for (int j = 0; j < i; j++) {
                a.set(j, i, a.get(i, j));
            }
        }
        return a;
    }

    static double[] readElements(Matrix a) {
        double[] elements = new double[a.rows() * a.columns()];
        for (int i = 0; i < elements.length; i++) {
            elements[i] = a.get(i / a.columns(), i % a.columns());
        }
        return elements;
    }

    static double[] computeProduct(Matrix a, Matrix b) {
        double[] c = new double[a.rows() * b.columns()];
        for (int i = 0; i < c.length; i++) {
            for (int k = 0; k < a.columns(); k++) {
                c[i] += a.get(i / b.columns(), k) * b.get(k, i % b.columns());
            }
        }
        return c;
    }

    static void assertClose(double[] actual, double[] expected, Precision precision) {
        assertThat(actual).containsExactly(expected, within(precision == Precision.FLOAT32 ? 5e-4 : 1e-11));
    }
}
