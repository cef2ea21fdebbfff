package org.diffeo4j.blas;

import java.lang.foreign.Arena;
import org.diffeo4j.simd.Matrix;

/**
 * In-place factorizations. Each is single-threaded, so its result does not depend on the number of
 * cores. {@link Triangles} has the parallel Cholesky factorization and solves.
 *
 * <p>The methods are thread-safe, and work with any thread stack size and any kind of arena. An interrupt does not
 * abort a call, and the interrupt status is preserved. A call that needs OpenBLAS fails as {@link OpenBlas#load} does.
 */
public final class Factorizations {
    /** LAPACK's integers have 32 bits, and n² must fit in one. */
    static final int MAX_ORDER = 46_340;

    /** The same limit for the workspace of {@code syevd}, which has 2n² + 6n + 1 elements. */
    private static final int MAX_EIGEN_ORDER = 32_766;

    private Factorizations() {}

    /**
     * Overwrites a square, row-major, symmetric matrix with L, where a = L Lᵀ. It reads only the lower triangle, and
     * zeroes the upper. Returns -1, or the first row at which the matrix is not positive definite or not finite.
     */
    static int tryFactorizeCholesky(Matrix a) {
        int failedOrder = Lapack.potrf(a);
        if (failedOrder != 0) {
            return failedOrder - 1;
        }
        long elementBytes = a.precision().bytes();
        for (int row = 0; row < a.rows(); row++) {
            // OpenBLAS does not report NaN, but NaN always propagates to the diagonal.
            if (!Double.isFinite(a.get(row, row))) {
                return row;
            }
            a.rows(row, row + 1)
                    .segment()
                    .asSlice((row + 1) * elementBytes, (a.columns() - row - 1) * elementBytes)
                    .fill((byte) 0);
        }
        return -1;
    }

    static void requireSolvable(Matrix lower, Matrix b) {
        requireSquare(lower, MAX_ORDER);
        if (b.rows() != lower.rows() || b.precision() != lower.precision()) {
            throw new IllegalArgumentException(
                    "lower and b must be n x n and n x k with the same precision, but were %s and %s"
                            .formatted(lower, b));
        }
        for (int row = 0; row < lower.rows(); row++) {
            if (lower.get(row, row) == 0) {
                throw new IllegalArgumentException(
                        "the %s triangular matrix must be invertible, but has 0 on its diagonal in row %d"
                                .formatted(lower, row));
            }
        }
    }

    /**
     * Returns a symmetric matrix's eigenvalues in ascending order, and overwrites its rows with their unit eigenvectors.
     * It reads only the lower triangle.
     */
    public static double[] computeEigendecomposition(Matrix symmetric) {
        requireSquare(symmetric, MAX_EIGEN_ORDER);
        BlasOperands.requireRowMajor(symmetric);
        requireFiniteTriangle(symmetric);
        try (Arena arena = Arena.ofConfined()) {
            Matrix eigenvalues = Matrix.allocate(arena, symmetric.precision(), 1, symmetric.rows());
            int status = Lapack.syevd(symmetric, eigenvalues);
            if (status < 0) {
                throw new OutOfMemoryError("the eigenvectors of a " + symmetric
                        + " matrix need twice its size in native memory; use a smaller one");
            }
            if (status > 0) {
                throw new ArithmeticException(
                        "the eigenvalues of the " + symmetric + " matrix did not converge; rescale it");
            }
            return eigenvalues.toArray();
        }
    }

    static void requireSquare(Matrix matrix, int maxOrder) {
        if (matrix.rows() != matrix.columns()) {
            throw new IllegalArgumentException("the matrix must be square, but was " + matrix);
        }
        if (matrix.rows() > maxOrder) {
            throw new IllegalArgumentException(
                    "a %s matrix is too large for 32-bit LAPACK; use at most %d rows".formatted(matrix, maxOrder));
        }
    }

    private static void requireFiniteTriangle(Matrix matrix) {
        for (int row = 0; row < matrix.rows(); row++) {
            for (int column = 0; column <= row; column++) {
                if (!Double.isFinite(matrix.get(row, column))) {
                    throw new IllegalArgumentException("row %d, column %d: %s is not a finite number"
                            .formatted(row, column, matrix.get(row, column)));
                }
            }
        }
    }
}
