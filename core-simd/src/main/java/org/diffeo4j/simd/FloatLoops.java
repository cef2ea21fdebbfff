package org.diffeo4j.simd;

import jdk.incubator.vector.FloatVector;
import org.diffeo4j.simd.DenseAlgebra.AdamStep;
import org.jspecify.annotations.Nullable;

/**
 * The Vector API implementation of {@link Loops} for float elements. The build generates the other precision by text
 * replacement in the files that share this file's prefix: see this module's {@code pom.xml}.
 */
final class FloatLoops implements Loops {
    private FloatLoops() {}

    /** Returns the interface type, so that bytecode verification of the caller does not load this class. */
    static Loops create() {
        return new FloatLoops();
    }

    static int getVectorBytes() {
        return FloatVector.SPECIES_PREFERRED.vectorByteSize();
    }

    @Override
    public void multiply(Matrix a, Matrix b, Matrix c, boolean accumulate) {
        FloatGemm.multiply(a, b, c, accumulate);
    }

    @Override
    public void copy(Matrix source, Matrix target) {
        FloatElementwise.copy(source, target);
    }

    @Override
    public void combineLinearly(double alpha, Matrix a, double beta, Matrix b, Matrix out) {
        FloatElementwise.combineLinearly((float) alpha, a, (float) beta, b, out);
    }

    @Override
    public void multiplyElementwise(Matrix a, Matrix b, Matrix out) {
        FloatElementwise.multiplyElementwise(a, b, out);
    }

    @Override
    public void applyActivation(Activation activation, boolean derivative, Matrix x, Matrix out) {
        FloatElementwise.applyActivation(activation, derivative, x, out);
    }

    @Override
    public void applyAdamStep(
            AdamStep step, Matrix gradient, Matrix firstMoment, Matrix secondMoment, Matrix parameters) {
        FloatElementwise.applyAdamStep(step, gradient, firstMoment, secondMoment, parameters);
    }

    @Override
    public void applyPiecewiseLinear(Matrix x, Matrix knots, Matrix weights, Matrix out) {
        FloatElementwise.applyPiecewiseLinear(x, knots, weights, out);
    }

    @Override
    public void computePiecewiseLinearGradient(Matrix x, Matrix knots, Matrix gradient, Matrix out) {
        FloatElementwise.computePiecewiseLinearGradient(x, knots, gradient, out);
    }

    @Override
    public double normalizePoints(Matrix points, Matrix center, Matrix weights) {
        return FloatDistances.normalizePoints(points, center, weights);
    }

    @Override
    public void convertSumsToGradient(Matrix points, Matrix weights, Matrix sums) {
        FloatDistances.convertSumsToGradient(points, weights, sums);
    }

    @Override
    public void computeSquaredDistances(Matrix x, Matrix controls, Matrix weights, Matrix out) {
        FloatDistances.computeSquaredDistances(x, controls, weights, out);
    }

    @Override
    public void accumulateDifferences(Matrix x, Matrix c, Matrix weights, Matrix w, Matrix dx, Matrix dc) {
        FloatDistances.accumulateDifferences(x, c, weights, w, dx, dc);
    }

    @Override
    public void applyRadialProfile(
            Radial radial, Matrix squaredDistances, Matrix values, @Nullable Matrix factors, Matrix scratchRow) {
        FloatRadial.applyProfile(radial, squaredDistances, values, factors, scratchRow);
    }

    @Override
    public RowFunction createLinearRowFunction(int inputCount, int outputCount, double[] matrix) {
        return FloatRowFunction.createLinear(inputCount, outputCount, matrix);
    }

    @Override
    public RowFunction createKernelSumRowFunction(
            Radial radial, double[] inverseScales, double[] controls, int outputCount, double[] momenta) {
        return FloatRowFunction.createKernelSum(radial, inverseScales, controls, outputCount, momenta);
    }

    @Override
    public void accumulateRows(
            Matrix source,
            int[] sourceRows,
            Matrix target,
            int[] targetRows,
            double[] weights,
            int first,
            int end,
            int step) {
        FloatSparseRows.accumulateRows(source, sourceRows, target, targetRows, weights, first, end, step);
    }

    @Override
    public void computeRowDotProducts(Matrix a, int[] aRows, Matrix b, int[] bRows, int count, double[] out) {
        FloatSparseRows.computeRowDotProducts(a, aRows, b, bRows, count, out);
    }
}
