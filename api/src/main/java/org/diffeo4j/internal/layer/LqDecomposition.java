package org.diffeo4j.internal.layer;

import java.util.Arrays;

/** Factors a matrix as L Q without OpenBLAS, where L is lower triangular and Q has orthonormal rows. */
public final class LqDecomposition {
    /**
     * A row is linearly dependent if its residual norm is at most this fraction of the largest row norm. At this
     * threshold, float64 retains seven significant digits.
     */
    private static final double RANK_TOLERANCE = 1e-8;

    private final double[][] lower;
    private final double[][] basis;
    private final double maxRowNorm;

    /** Applies Gram-Schmidt orthogonalization twice to each row, which keeps Q orthogonal to within rounding error. */
    public LqDecomposition(double[][] rows) {
        lower = new double[rows.length][];
        basis = new double[rows.length][];
        maxRowNorm = Math.sqrt(
                Arrays.stream(rows).mapToDouble(row -> dot(row, row)).max().orElse(0));
        for (int i = 0; i < rows.length; i++) {
            double[] residual = rows[i].clone();
            lower[i] = new double[i + 1];
            for (int k = 0; k < 2 * i; k++) {
                double projection = dot(residual, basis[k % i]);
                lower[i][k % i] += projection;
                addScaled(-projection, basis[k % i], residual);
            }
            lower[i][i] = i < residual.length ? Math.sqrt(dot(residual, residual)) : 0;
            basis[i] = new double[residual.length];
            addScaled(lower[i][i] > 0 ? 1 / lower[i][i] : 0, residual, basis[i]);
        }
    }

    /** Returns the logarithm of the volume that the rows span. For a square matrix, that is log |det|. */
    public double computeLogVolume() {
        return Arrays.stream(lower)
                .mapToDouble(row -> Math.log(row[row.length - 1]))
                .sum();
    }

    boolean hasFullRowRank() {
        return Arrays.stream(lower).allMatch(row -> row[row.length - 1] > RANK_TOLERANCE * maxRowNorm);
    }

    /** Returns the transpose of the pseudo-inverse Qᵀ L⁻¹. The rows must be independent. */
    double[][] computeDualBasis() {
        double[][] dualBasis = new double[basis.length][];
        for (int i = dualBasis.length - 1; i >= 0; i--) {
            dualBasis[i] = new double[basis[i].length];
            addScaled(1 / lower[i][i], basis[i], dualBasis[i]);
            for (int k = i + 1; k < dualBasis.length; k++) {
                addScaled(-lower[k][i] / lower[i][i], dualBasis[k], dualBasis[i]);
            }
        }
        return dualBasis;
    }

    private static double dot(double[] a, double[] b) {
        double sum = 0;
        for (int k = 0; k < a.length; k++) {
            sum += a[k] * b[k];
        }
        return sum;
    }

    private static void addScaled(double factor, double[] term, double[] sum) {
        for (int k = 0; k < sum.length; k++) {
            sum[k] += factor * term[k];
        }
    }
}
