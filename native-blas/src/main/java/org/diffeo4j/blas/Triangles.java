package org.diffeo4j.blas;

import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.Workspace;

/**
 * Blocked Cholesky factorization, solves and inversion of large matrices, on a workspace's threads. The block size
 * depends only on the matrix size, and each block is a single-threaded BLAS call, so results do not depend on the
 * number of threads.
 *
 * <p>Symmetric and triangular matrices are row-major, and only the lower triangle is significant: elements above the
 * diagonal are never read, and may be overwritten. No matrix may be in a confined arena.
 */
public final class Triangles {
    /** The maximum number of rows of a matrix that can be factorized. */
    public static final int MAX_ORDER = Factorizations.MAX_ORDER;

    /** The maximum order that is solved directly by {@code trsm}, which is much slower than {@code gemm}. */
    private static final int MAX_TRSM_ORDER = 32;

    private final Workspace workspace;

    public Triangles(Workspace workspace) {
        this.workspace = workspace;
    }

    /**
     * Overwrites a symmetric matrix with L, where a = L Lᵀ.
     *
     * @throws NotPositiveDefiniteException also if an element is not finite; the matrix is then partly overwritten
     */
    public void factorizeCholesky(Matrix a) {
        requireSquareRowMajor(a);
        int order = a.rows(), blockSize = chooseBlockSize(order);
        for (int from = 0, to; from < order; from = to) {
            to = Math.min(order, from + blockSize);
            Matrix diagonalBlock = getSubmatrix(a, from, to, from, to), panel = getSubmatrix(a, to, order, from, to);
            int failedRow = Factorizations.tryFactorizeCholesky(diagonalBlock);
            if (failedRow >= 0) {
                throw new NotPositiveDefiniteException(a, from + failedRow);
            }
            forEachBlock(
                    panel.rows(),
                    blockSize,
                    (start, end) -> solveRecursively(
                            diagonalBlock, panel.rows(start, end).transpose()));
            updateSymmetric(-1, panel, 1, getSubmatrix(a, to, order, to, order), blockSize);
        }
    }

    /** Overwrites each column of b with the x for which L x = b, or Lᵀ x = b if given {@code L.transpose()}. */
    public void solveTriangular(Matrix lower, Matrix b) {
        Factorizations.requireSolvable(lower, b);
        int blockWidth = b.columns() < 1024 ? 128 : 512;
        forEachBlock(b.columns(), blockWidth, (from, to) -> solveRecursively(lower, b.columns(from, to)));
    }

    /** Overwrites each column of b with the x for which L Lᵀ x = b. */
    public void solveCholesky(Matrix lower, Matrix b) {
        requireSquareRowMajor(lower);
        solveTriangular(lower, b);
        solveTriangular(lower.transpose(), b);
    }

    /** Overwrites the L of a = L Lᵀ with the inverse of a. {@code scratch} is another matrix of its shape. */
    public void invertCholesky(Matrix lower, Matrix scratch) {
        requireSquareRowMajor(lower);
        requireSquareRowMajor(scratch);
        Factorizations.requireSolvable(lower, scratch);
        int order = lower.rows(), blockSize = chooseBlockSize(order);
        // The rows of the upper triangular L⁻ᵀ are independent. The longest come first.
        workspace.forEach(Math.ceilDiv(order, blockSize), index -> {
            int from = index * blockSize;
            Matrix rows = getSubmatrix(scratch, from, Math.min(order, from + blockSize), from, order);
            setIdentity(rows);
            solveRecursively(getSubmatrix(lower, from, order, from, order), rows.transpose());
        });
        forEachBlock(
                order,
                blockSize,
                (from, to) -> Blas.gemm(
                        1,
                        getSubmatrix(scratch, from, to, from, order),
                        getSubmatrix(scratch, 0, to, from, order).transpose(),
                        0,
                        getSubmatrix(lower, from, to, 0, to)));
    }

    /** Sets a symmetric matrix to {@code alpha v vᵀ + beta symmetric}. If {@code beta} is 0, it is not read. */
    public void addOuterProduct(double alpha, Matrix v, double beta, Matrix symmetric) {
        requireSquareRowMajor(symmetric);
        if (v.rows() != symmetric.rows() || v.precision() != symmetric.precision()) {
            throw new IllegalArgumentException(
                    "v and symmetric must be n x k and n x n with the same precision, but were %s and %s"
                            .formatted(v, symmetric));
        }
        updateSymmetric(alpha, v, beta, symmetric, chooseBlockSize(v.rows()));
    }

    /** Subtracts a b from the row-major c. */
    public void subtractProduct(Matrix a, Matrix b, Matrix c) {
        BlasMatrixMultiplier.validateOperands(a, b, c);
        forEachBlock(c.columns(), 128, (from, to) -> Blas.gemm(-1, a, b.columns(from, to), 1, c.columns(from, to)));
    }

    private void updateSymmetric(double alpha, Matrix v, double beta, Matrix symmetric, int blockSize) {
        forEachBlock(
                v.rows(),
                blockSize,
                (from, to) -> Blas.gemm(
                        alpha,
                        v.rows(from, to),
                        v.rows(0, to).transpose(),
                        beta,
                        getSubmatrix(symmetric, from, to, 0, to)));
    }

    /** Solves on the calling thread by recursive bisection, so that nearly all the work is matrix products. */
    private static void solveRecursively(Matrix triangular, Matrix b) {
        int order = triangular.rows(), splitIndex = Math.ceilDiv(order, 2 * MAX_TRSM_ORDER) * MAX_TRSM_ORDER;
        if (order <= MAX_TRSM_ORDER) {
            Blas.trsm(triangular, b);
            return;
        }
        Matrix upperRows = b.rows(0, splitIndex), lowerRows = b.rows(splitIndex, order);
        if (triangular.isTransposed()) {
            solveRecursively(getSubmatrix(triangular, splitIndex, order, splitIndex, order), lowerRows);
            subtractProductSerially(getSubmatrix(triangular, 0, splitIndex, splitIndex, order), lowerRows, upperRows);
            solveRecursively(getSubmatrix(triangular, 0, splitIndex, 0, splitIndex), upperRows);
        } else {
            solveRecursively(getSubmatrix(triangular, 0, splitIndex, 0, splitIndex), upperRows);
            subtractProductSerially(getSubmatrix(triangular, splitIndex, order, 0, splitIndex), upperRows, lowerRows);
            solveRecursively(getSubmatrix(triangular, splitIndex, order, splitIndex, order), lowerRows);
        }
    }

    private static void subtractProductSerially(Matrix a, Matrix b, Matrix c) {
        if (c.isTransposed()) {
            Blas.gemm(-1, b.transpose(), a.transpose(), 1, c.transpose());
        } else {
            Blas.gemm(-1, a, b, 1, c);
        }
    }

    /** Runs the blocks in reverse order, because in a lower triangle the last block is the largest. */
    private void forEachBlock(int length, int blockSize, Workspace.RowTask task) {
        int blockCount = Math.ceilDiv(length, blockSize);
        workspace.forEach(blockCount, index -> {
            int from = (blockCount - 1 - index) * blockSize;
            task.run(from, Math.min(length, from + blockSize));
        });
    }

    /** Larger blocks multiply faster, but do more redundant work above the diagonal and reduce parallelism. */
    private static int chooseBlockSize(int order) {
        return order <= 1200 ? 96 : order <= 6000 ? 192 : 384;
    }

    private static void setIdentity(Matrix rows) {
        for (int i = 0; i < rows.rows(); i++) {
            rows.rows(i, i + 1)
                    .segment()
                    .asSlice(0, (long) rows.columns() * rows.precision().bytes())
                    .fill((byte) 0);
            rows.set(i, i, 1);
        }
    }

    private static Matrix getSubmatrix(Matrix matrix, int fromRow, int toRow, int fromColumn, int toColumn) {
        return matrix.rows(fromRow, toRow).columns(fromColumn, toColumn);
    }

    private static void requireSquareRowMajor(Matrix matrix) {
        Factorizations.requireSquare(matrix, MAX_ORDER);
        BlasOperands.requireRowMajor(matrix);
    }
}
