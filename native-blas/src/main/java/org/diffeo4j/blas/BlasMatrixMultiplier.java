package org.diffeo4j.blas;

import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.Workspace.MatrixMultiplier;

/** Multiplies matrices with {@code gemm}, on the calling thread. */
final class BlasMatrixMultiplier implements MatrixMultiplier {
    @Override
    public void multiply(Matrix a, Matrix b, Matrix c, boolean accumulate) {
        validateOperands(a, b, c);
        Blas.gemm(1, a, b, accumulate ? 1 : 0, c);
    }

    static void validateOperands(Matrix a, Matrix b, Matrix c) {
        if (a.columns() != b.rows()
                || a.rows() != c.rows()
                || b.columns() != c.columns()
                || a.precision() != c.precision()
                || b.precision() != c.precision()) {
            throw new IllegalArgumentException(
                    "a, b and c must be m x k, k x n and m x n with the same precision, but were %s, %s and %s"
                            .formatted(a, b, c));
        }
        BlasOperands.requireRowMajor(c);
    }
}
