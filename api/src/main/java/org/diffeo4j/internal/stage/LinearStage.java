package org.diffeo4j.internal.stage;

import java.util.List;
import org.diffeo4j.internal.layer.Affine;
import org.diffeo4j.internal.optim.Parameter;
import org.diffeo4j.internal.store.Tensor;
import org.diffeo4j.simd.Buffer;
import org.diffeo4j.simd.DenseAlgebra;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.Workspace;

/** An affine map, with the penalty ridge Σ weights². */
public final class LinearStage implements Stage {
    private final DenseAlgebra dense;
    private final Parameter weights;
    private final Parameter bias;
    private final double ridge;
    private final Buffer outputBuffer;
    private final Buffer inputGradientBuffer;
    private Matrix input;

    public LinearStage(
            Workspace workspace, Affine initialMap, double learningRate, double biasLearningRate, double ridge) {
        dense = new DenseAlgebra(workspace);
        weights = Parameter.createZeros(
                workspace, initialMap.inputDimension(), initialMap.outputDimension(), learningRate);
        bias = Parameter.createZeros(workspace, 1, initialMap.outputDimension(), biasLearningRate);
        initialMap.weights().copyTo(weights.value());
        initialMap.bias().copyTo(bias.value());
        this.ridge = ridge;
        outputBuffer = workspace.buffer();
        inputGradientBuffer = workspace.buffer();
        input = outputBuffer.asMatrix(0, 0);
    }

    @Override
    public Matrix forward(Matrix input) {
        this.input = input;
        return dense.applyAffine(
                input,
                weights.value(),
                bias.value(),
                outputBuffer.asMatrix(input.rows(), bias.value().columns()));
    }

    @Override
    public Matrix adjoint(Matrix gradient) {
        dense.multiply(input.transpose(), gradient, weights.gradient());
        dense.add(2 * ridge, weights.value(), weights.gradient());
        dense.sumRows(gradient, bias.gradient());
        Matrix inputGradient = inputGradientBuffer.asMatrix(input.rows(), input.columns());
        dense.multiply(gradient, weights.value().transpose(), inputGradient);
        return inputGradient;
    }

    @Override
    public double computePenalty() {
        return ridge * dense.computeDotProduct(weights.value(), weights.value());
    }

    @Override
    public List<Parameter> getParameters() {
        return List.of(weights, bias);
    }

    @Override
    public Affine toLayer() {
        return new Affine(Tensor.of(weights.value()), Tensor.of(bias.value()));
    }
}
