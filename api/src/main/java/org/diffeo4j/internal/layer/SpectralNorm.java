package org.diffeo4j.internal.layer;

import org.diffeo4j.simd.Buffer;
import org.diffeo4j.simd.DenseAlgebra;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.Workspace;

/** Computes an upper bound on a square matrix's largest singular value from matrix products, without OpenBLAS. */
public final class SpectralNorm {
    /** For order n, the bound is at most n^(2^-(1 + SQUARING_COUNT)) times the norm: 6% too high for n = 1,000. */
    private static final int SQUARING_COUNT = 6;

    private final DenseAlgebra dense;
    private final Buffer normalizedBuffer;
    private final Buffer powerBuffer;

    public SpectralNorm(Workspace workspace) {
        dense = new DenseAlgebra(workspace);
        normalizedBuffer = workspace.buffer();
        powerBuffer = workspace.buffer();
    }

    /** Returns the bound, computed as a root of the Frobenius norm of a power of mᵀm. */
    public double computeUpperBound(Matrix m) {
        Matrix scaled = normalizedBuffer.asMatrix(m.rows(), m.rows()),
                power = dense.copy(m, powerBuffer.asMatrix(m.rows(), m.rows()));
        double bound = 1, exponent = 1;
        for (int k = 0; ; k++, exponent /= 2) {
            double norm = Math.sqrt(dense.computeDotProduct(power, power));
            bound *= StrictMath.pow(norm, exponent);
            if (k == SQUARING_COUNT || !(bound > 0 && Double.isFinite(bound))) {
                return bound;
            }
            dense.combineLinearly(1 / norm, power, 0, power, scaled);
            dense.multiply(scaled.transpose(), scaled, power);
        }
    }
}
