package org.diffeo4j.internal.numeric;

import java.util.Arrays;
import java.util.SplittableRandom;
import org.diffeo4j.blas.Factorizations;
import org.diffeo4j.simd.DenseAlgebra;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.Workspace;

/**
 * Estimates of a matrix's largest eigenvalues and their eigenvectors, by subspace iteration. Each costs O(n²), whereas
 * a full decomposition costs O(n³) on one thread.
 *
 * @param eigenvalues in ascending order
 * @param eigenvectors orthonormal, as rows
 */
record LeadingEigenpairs(double[] eigenvalues, Matrix eigenvectors) {
    private static final int ITERATION_COUNT = 6;

    /** The matrix must be symmetric and positive definite, with a condition number well within its precision. */
    static LeadingEigenpairs estimateEigenpairs(Workspace workspace, Matrix matrix, int eigenpairCount) {
        DenseAlgebra dense = new DenseAlgebra(workspace);
        // Oversampling the subspace accelerates the convergence of the requested eigenpairs.
        int n = matrix.rows(), subspaceDimension = Math.min(n, 2 * eigenpairCount);
        Matrix basis = workspace.matrix(subspaceDimension, n), image = workspace.matrix(subspaceDimension, n);
        // A random initial basis has a component in every cluster of points, even if the clusters are well separated.
        image.setAll(new SplittableRandom(0)
                .doubles((long) subspaceDimension * n, -1, 1)
                .toArray());
        for (int iteration = 0; iteration < ITERATION_COUNT; iteration++) {
            orthonormalizeRows(workspace, dense, dense.copy(image, basis));
            dense.multiply(basis, matrix, image);
        }
        Matrix rotation = workspace.matrix(subspaceDimension, subspaceDimension),
                eigenvectors = workspace.matrix(eigenpairCount, n);
        dense.multiply(image, basis.transpose(), rotation);
        double[] eigenvalues = Factorizations.computeEigendecomposition(rotation);
        dense.multiply(rotation.rows(subspaceDimension - eigenpairCount, subspaceDimension), basis, eigenvectors);
        return new LeadingEigenpairs(
                Arrays.copyOfRange(eigenvalues, subspaceDimension - eigenpairCount, subspaceDimension), eigenvectors);
    }

    /**
     * The Gram-Schmidt process. Each row is projected twice, because a single projection leaves too much rounding
     * error.
     */
    private static void orthonormalizeRows(Workspace workspace, DenseAlgebra dense, Matrix rows) {
        Matrix coefficients = workspace.matrix(rows.rows(), 1), projection = workspace.matrix(1, rows.columns());
        for (int k = 0; k < rows.rows(); k++) {
            Matrix row = rows.rows(k, k + 1), previousRows = rows.rows(0, k);
            for (int pass = 0; k > 0 && pass < 2; pass++) {
                dense.multiply(previousRows, row.transpose(), coefficients.rows(0, k));
                dense.multiply(coefficients.rows(0, k).transpose(), previousRows, projection);
                dense.add(-1, projection, row);
            }
            dense.combineLinearly(1 / Math.sqrt(dense.computeDotProduct(row, row)), row, 0, row, row);
        }
    }
}
