package org.diffeo4j.internal.numeric;

import org.diffeo4j.simd.DenseAlgebra;
import org.diffeo4j.simd.Gram;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.RadialKernel;
import org.diffeo4j.simd.Workspace;

/**
 * The matrix (K(q, q) + ε I)^(-1/2), for the initial control points q. With momenta a = this matrix times w, a step in
 * w changes the field about equally in every direction, which approximates the natural gradient.
 *
 * <p>Only the leading eigenvalues are computed, and the others are set to the smallest of those. This removes the few
 * high-curvature directions, and a product costs O(n rank) instead of O(n²).
 */
public final class Whitening {
    private static final int MAX_RANK = 24;
    private static final double EPSILON = 0.03;

    private final DenseAlgebra dense;
    private final Matrix eigenvectors;
    private final Matrix corrections;
    private final Matrix coefficients;
    private final double complementFactor;

    /** Prepares to multiply momenta of this width by the matrix divided by {@code stepCount}. */
    public Whitening(Workspace workspace, RadialKernel kernel, Matrix q, int width, int stepCount) {
        double factor = 1.0 / stepCount;
        dense = new DenseAlgebra(workspace);
        int n = q.rows(), rank = Math.min(Math.ceilDiv(n, 4), MAX_RANK);
        Matrix gram = workspace.matrix(n, n);
        new Gram(workspace, kernel).fill(q, gram);
        for (int i = 0; i < n; i++) {
            gram.set(i, i, gram.get(i, i) + EPSILON);
        }
        LeadingEigenpairs eigenpairs = LeadingEigenpairs.estimateEigenpairs(workspace, gram, rank);
        eigenvectors = eigenpairs.eigenvectors();
        complementFactor = factor / Math.sqrt(Math.max(EPSILON, eigenpairs.eigenvalues()[0]));
        corrections = workspace.matrix(rank, n);
        for (int k = 0; k < rank; k++) {
            double eigenvectorFactor =
                    factor / Math.sqrt(Math.max(EPSILON, eigenpairs.eigenvalues()[k]));
            Matrix eigenvector = eigenvectors.rows(k, k + 1);
            dense.combineLinearly(
                    eigenvectorFactor, eigenvector, -complementFactor, eigenvector, corrections.rows(k, k + 1));
        }
        coefficients = workspace.matrix(rank, width);
    }

    /** Sets {@code out} to the matrix times w. It is symmetric, so this is its own adjoint. */
    public void apply(Matrix w, Matrix out) {
        dense.multiply(eigenvectors, w, coefficients);
        dense.multiply(corrections.transpose(), coefficients, out);
        dense.add(complementFactor, w, out);
    }
}
