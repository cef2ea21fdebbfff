package org.diffeo4j.internal.stage;

import java.util.Arrays;
import org.diffeo4j.internal.layer.Affine;
import org.diffeo4j.internal.store.Tensor;
import org.diffeo4j.simd.Buffer;
import org.diffeo4j.simd.DenseAlgebra;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.PatchIndices;
import org.diffeo4j.simd.Precision;
import org.diffeo4j.simd.Workspace;

/**
 * Sum-pools coordinates into the head's input features. A sum over many vertices is dominated by a component common to
 * all rows, so the mean of the reference rows is subtracted. Those are the leading input rows, which are constant
 * across passes and omitted from the output.
 */
public final class PoolingStage implements Stage {
    private final Workspace workspace;
    private final DenseAlgebra dense;
    private final PatchIndices featureIndices;
    private final double factor;
    private final int referenceCount;
    private final Matrix mean;
    private final Matrix gradientSum;
    private final Matrix scaledIdentity;
    private final Buffer sumBuffer;
    private final Buffer outputBuffer;
    private final Buffer inputGradientBuffer;

    /** @param featureIndices a single patch that maps each coordinate to the index of the feature it is added to */
    public PoolingStage(Workspace workspace, PatchIndices featureIndices, double factor, int referenceCount) {
        this.workspace = workspace;
        this.featureIndices = featureIndices;
        this.factor = factor;
        this.referenceCount = referenceCount;
        dense = new DenseAlgebra(workspace);
        int width = featureIndices.getDimension();
        mean = workspace.matrix(1, width);
        gradientSum = workspace.matrix(1, width);
        scaledIdentity = Affine.createIdentity(workspace.precision(), width, width)
                .scale(factor)
                .weights()
                .copyTo(workspace.matrix(width, width));
        sumBuffer = workspace.buffer();
        outputBuffer = workspace.buffer();
        inputGradientBuffer = workspace.buffer();
    }

    @Override
    public Matrix forward(Matrix input) {
        Matrix pooled = sumBuffer.asMatrix(input.rows(), featureIndices.getDimension());
        dense.clear(pooled);
        featureIndices.scatter(workspace, input, pooled);
        dense.sumRows(pooled.rows(0, referenceCount), mean);
        dense.combineLinearly(-factor / referenceCount, mean, 0, mean, mean);
        Matrix batch = pooled.rows(referenceCount, pooled.rows());
        return dense.applyAffine(batch, scaledIdentity, mean, outputBuffer.asMatrix(batch.rows(), batch.columns()));
    }

    @Override
    public Matrix adjoint(Matrix gradient) {
        Matrix pooledGradient = sumBuffer.asMatrix(referenceCount + gradient.rows(), featureIndices.getDimension());
        dense.combineLinearly(
                factor, gradient, 0, gradient, pooledGradient.rows(referenceCount, pooledGradient.rows()));
        dense.sumRows(gradient, gradientSum);
        for (int row = 0; row < referenceCount; row++) {
            dense.combineLinearly(
                    -factor / referenceCount, gradientSum, 0, gradientSum, pooledGradient.rows(row, row + 1));
        }
        return featureIndices.gather(workspace, pooledGradient, inputGradientBuffer);
    }

    @Override
    public Affine toLayer() {
        return composeWithHead(Affine.createIdentity(
                workspace.precision(), featureIndices.getDimension(), featureIndices.getDimension()));
    }

    /** Returns a single affine map that pools and then applies {@code head}. */
    public Affine composeWithHead(Affine head) {
        int outputCount = head.outputDimension();
        double[] headWeights = head.weights().values(),
                shift = mean.toArray(),
                bias = head.bias().values().clone();
        for (int index = 0; index < headWeights.length; index++) {
            bias[index % outputCount] += shift[index / outputCount] * headWeights[index];
        }
        double[] weights = Arrays.stream(featureIndices.getCoordinates())
                .mapToObj(feature -> Arrays.stream(headWeights, feature * outputCount, (feature + 1) * outputCount))
                .flatMapToDouble(row -> row.map(weight -> factor * weight))
                .toArray();
        Precision precision = workspace.precision();
        return new Affine(
                        new Tensor(precision, featureIndices.getWidth(), outputCount, weights),
                        new Tensor(precision, 1, outputCount, bias))
                .scale(1);
    }
}
