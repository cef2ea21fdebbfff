package org.diffeo4j.simd;

import org.diffeo4j.simd.DenseAlgebra.AdamStep;
import org.diffeo4j.simd.Workspace.MatrixMultiplier;
import org.jspecify.annotations.Nullable;

/**
 * The inner loops for one precision, run on the calling thread. Arguments are not validated: unless a method states
 * otherwise, its matrices must be non-empty, row-major workspace matrices, and its outputs must be padded. The contents
 * of padding are undefined.
 */
interface Loops extends MatrixMultiplier {
    int SCRATCH_ROW_LENGTH = 1536;

    /** Copies between any two matrices of the same shape and precision, including caller-allocated ones. */
    void copy(Matrix source, Matrix target);

    /** Sets {@code out}, which may be {@code a} or {@code b}, to {@code alpha a + beta b}. */
    void combineLinearly(double alpha, Matrix a, double beta, Matrix b, Matrix out);

    /** Sets {@code out}, which may be {@code a} or {@code b}, to their elementwise product. */
    void multiplyElementwise(Matrix a, Matrix b, Matrix out);

    /** Implements {@link DenseAlgebra#applyActivation}. */
    void applyActivation(Activation activation, boolean derivative, Matrix x, Matrix out);

    /** Applies one update, as {@link AdamStep} defines it. */
    void applyAdamStep(AdamStep step, Matrix gradient, Matrix firstMoment, Matrix secondMoment, Matrix parameters);

    /** Implements {@link DenseAlgebra#applyPiecewiseLinear}. */
    void applyPiecewiseLinear(Matrix x, Matrix knots, Matrix weights, Matrix out);

    /** Implements {@link DenseAlgebra#computePiecewiseLinearGradient}. */
    void computePiecewiseLinearGradient(Matrix x, Matrix knots, Matrix gradient, Matrix out);

    /**
     * Replaces each row [x, ·, ·] with [y, 1, -|y|²/2], where y = (x - center) weights. Returns the maximum |y|², or
     * NaN if any is NaN.
     */
    double normalizePoints(Matrix points, Matrix center, Matrix weights);

    /** Replaces each row [Σ w c, Σ w] of {@code sums} with (Σ w c - y Σ w) weights / 2, for y in {@code points}. */
    void convertSumsToGradient(Matrix points, Matrix weights, Matrix sums);

    /** Sets element (i, j) to |(row i of x - column j of controls) weights|² / 2, computed from differences. */
    void computeSquaredDistances(Matrix x, Matrix controls, Matrix weights, Matrix out);

    /**
     * Subtracts each t = w(i, j) (x(i) - c(j)) weights from row i of {@code dx}, and adds it to row j of {@code dc}.
     */
    void accumulateDifferences(Matrix x, Matrix c, Matrix weights, Matrix w, Matrix dx, Matrix dc);

    /**
     * Maps a {@link Matrix#asTile} of ±u² to a tile of kernel values, which may be the same tile, and multiplies
     * {@code factors}, if not null, by the slopes. {@code scratchRow} has {@link #SCRATCH_ROW_LENGTH} elements.
     */
    void applyRadialProfile(
            Radial radial, Matrix squaredDistances, Matrix values, @Nullable Matrix factors, Matrix scratchRow);

    /** Returns the function that multiplies a row by {@code matrix}. */
    RowFunction createLinearRowFunction(int inputCount, int outputCount, double[] matrix);

    /** Returns the function that maps a row x to K(x, controls) momenta. */
    RowFunction createKernelSumRowFunction(
            Radial radial, double[] inverseScales, double[] controls, int outputCount, double[] momenta);

    /** For each term from {@code first} until {@code end}, adds its source row times its weight to its target row. */
    void accumulateRows(
            Matrix source,
            int[] sourceRows,
            Matrix target,
            int[] targetRows,
            double[] weights,
            int first,
            int end,
            int step);

    /** Sets {@code out[i]} to the dot product of rows {@code aRows[i]} and {@code bRows[i]}, summed in a fixed order. */
    void computeRowDotProducts(Matrix a, int[] aRows, Matrix b, int[] bRows, int count, double[] out);
}
