package org.diffeo4j.internal.stage;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.diffeo4j.internal.layer.Warp;
import org.diffeo4j.internal.optim.Parameter;
import org.diffeo4j.simd.Buffer;
import org.diffeo4j.simd.DenseAlgebra;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.Workspace;

/**
 * A trainable {@link Warp}, which varies the kernel's resolution over each column's range. The parameters are the
 * logarithms of the slopes between knots, so it is strictly increasing. The penalty is ridge Σ (log slope)². It must be
 * the first stage, as it computes no input gradient.
 */
public final class WarpStage implements Stage {
    private final Workspace workspace;
    private final DenseAlgebra dense;
    private final Matrix knots;
    private final Matrix knotWeights;
    private final Matrix knotWeightGradient;
    private final Parameter logSlopes;
    private final double ridge;
    private final Buffer outputBuffer;
    private double[] slopes = {};
    private Matrix input;

    /** Initializes the warp to the identity, with knots at evenly spaced quantiles of {@code sample}. */
    public WarpStage(Workspace workspace, Matrix sample, int segmentCount, double learningRate, double ridge) {
        this.workspace = workspace;
        dense = new DenseAlgebra(workspace);
        knots = workspace.matrix(segmentCount + 1, sample.columns());
        for (int j = 0; j < sample.columns(); j++) {
            double[] sorted = sample.columns(j, j + 1).transpose().toArray();
            Arrays.sort(sorted);
            for (int k = 0; k <= segmentCount; k++) {
                knots.set(k, j, sorted[(int) ((sorted.length - 1L) * k / segmentCount)]);
            }
        }
        knotWeights = workspace.matrix(segmentCount + 1, sample.columns());
        knotWeightGradient = workspace.matrix(segmentCount + 1, sample.columns());
        logSlopes = Parameter.createZeros(workspace, segmentCount, sample.columns(), learningRate);
        this.ridge = ridge;
        outputBuffer = workspace.buffer();
        input = sample;
    }

    @Override
    public Matrix forward(Matrix input) {
        this.input = input;
        int width = input.columns();
        slopes = logSlopes.value().toArray();
        // A knot with weight w increases the slope by 2w.
        double[] weights = new double[slopes.length + width];
        for (int i = 0; i < slopes.length; i++) {
            slopes[i] = Math.exp(slopes[i]);
            weights[i] += (slopes[i] - 1) / 2;
            weights[i + width] = -(slopes[i] - 1) / 2;
        }
        return dense.applyPiecewiseLinear(
                input, knots, knotWeights.setAll(weights), outputBuffer.asMatrix(input.rows(), width));
    }

    @Override
    public Matrix adjoint(Matrix gradient) {
        dense.computePiecewiseLinearGradient(input, knots, gradient, knotWeightGradient);
        double[] weightGradient = knotWeightGradient.toArray(),
                logSlopeGradient = logSlopes.value().toArray();
        for (int i = 0; i < logSlopeGradient.length; i++) {
            logSlopeGradient[i] = 2 * ridge * logSlopeGradient[i]
                    + slopes[i] * (weightGradient[i] - weightGradient[i + input.columns()]) / 2;
        }
        logSlopes.gradient().setAll(logSlopeGradient);
        return gradient;
    }

    @Override
    public double computePenalty() {
        return ridge * dense.computeDotProduct(logSlopes.value(), logSlopes.value());
    }

    @Override
    public List<Parameter> getParameters() {
        return List.of(logSlopes);
    }

    @Override
    public Warp toLayer() {
        Matrix knotValues =
                dense.applyPiecewiseLinear(knots, knots, knotWeights, workspace.matrix(knots.rows(), knots.columns()));
        double[][] xs = knots.transpose().toRows(), ys = knotValues.transpose().toRows();
        List<Warp.Curve> curves = new ArrayList<>();
        for (int j = 0; j < xs.length; j++) {
            double[] x = xs[j], y = ys[j];
            int[] distinctKnots = IntStream.range(0, x.length)
                    .filter(k -> k == 0 || x[k] > x[k - 1])
                    .toArray();
            curves.add(new Warp.Curve(
                    Arrays.stream(distinctKnots).mapToDouble(k -> x[k]).toArray(),
                    Arrays.stream(distinctKnots).mapToDouble(k -> y[k]).toArray()));
        }
        return new Warp(curves);
    }
}
