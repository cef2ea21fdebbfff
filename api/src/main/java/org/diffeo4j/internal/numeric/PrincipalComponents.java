package org.diffeo4j.internal.numeric;

import org.diffeo4j.blas.Factorizations;
import org.diffeo4j.internal.store.Tensor;
import org.diffeo4j.simd.DenseAlgebra;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.Workspace;

/** Principal component analysis of centered rows. */
public final class PrincipalComponents {
    /**
     * The maximum order of the decomposed matrix. For wider samples, the Gram matrix of at most this many rows is used.
     */
    public static final int MAX_MATRIX_ORDER = 1024;

    private PrincipalComponents() {}

    /** Returns unit column vectors in order of decreasing variance. Columns beyond the sample's rank are zero. */
    public static Tensor computeLeadingComponents(Workspace workspace, Matrix sample, int componentCount) {
        Matrix components = workspace.matrix(sample.columns(), componentCount);
        DenseAlgebra dense = new DenseAlgebra(workspace);
        boolean isWide = sample.columns() > MAX_MATRIX_ORDER;
        Matrix rows = isWide ? sample.rows(0, Math.min(sample.rows(), MAX_MATRIX_ORDER)) : sample;
        Matrix factor = isWide ? rows : rows.transpose(), eigenvectors = workspace.matrix(factor.rows(), factor.rows());
        dense.multiply(factor, factor.transpose(), eigenvectors);
        double[] eigenvalues = Factorizations.computeEigendecomposition(eigenvectors);
        int order = eigenvalues.length, rank = 0;
        while (rank < Math.min(order, components.columns())
                && eigenvalues[order - 1 - rank] > 1e-6 * eigenvalues[order - 1]) {
            rank++;
        }
        Matrix directions = eigenvectors.rows(order - rank, order);
        if (isWide) {
            Matrix weights = directions;
            directions = workspace.matrix(rank, sample.columns());
            dense.multiply(weights, rows, directions);
        }
        for (int k = 0; k < rank; k++) {
            Matrix direction = directions.rows(rank - 1 - k, rank - k);
            dense.combineLinearly(
                    1 / Math.sqrt(dense.computeDotProduct(direction, direction)), direction, 0, direction, direction);
            dense.copy(direction.transpose(), components.columns(k, k + 1));
        }
        return Tensor.of(components);
    }
}
