package org.diffeo4j.internal.stage;

import java.util.List;
import org.diffeo4j.internal.layer.Affine;
import org.diffeo4j.internal.layer.AffineField;
import org.diffeo4j.internal.layer.Flow;
import org.diffeo4j.internal.layer.SpectralNorm;
import org.diffeo4j.internal.optim.Parameter;
import org.diffeo4j.simd.DenseAlgebra;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.Workspace;
import org.jspecify.annotations.Nullable;

/** One step of an {@link AffineField}, with the penalty energy Σ weights². */
public final class AffineStage implements Stage {
    /**
     * An invertible step is rescaled to slightly below this bound, so that a repeated pass does not rescale it again.
     */
    private static final double MAX_LIPSCHITZ_CONSTANT = 0.9;

    private static final double LEARNING_RATE = 0.01;

    private final DenseAlgebra dense;
    private final LinearStage velocity;
    private final @Nullable SpectralNorm spectralNorm;

    public AffineStage(Workspace workspace, Affine initialVelocity, double energyWeight, boolean invertible) {
        dense = new DenseAlgebra(workspace);
        double learningRate = LEARNING_RATE / Math.sqrt(initialVelocity.inputDimension());
        velocity = new LinearStage(workspace, initialVelocity, learningRate, learningRate, energyWeight);
        spectralNorm = invertible ? new SpectralNorm(workspace) : null;
    }

    @Override
    public Matrix forward(Matrix input) {
        Matrix weights = getParameters().getFirst().value();
        double lipschitzConstant = spectralNorm == null ? 0 : spectralNorm.computeUpperBound(weights);
        if (lipschitzConstant > MAX_LIPSCHITZ_CONSTANT) {
            dense.combineLinearly(0.99 * MAX_LIPSCHITZ_CONSTANT / lipschitzConstant, weights, 0, weights, weights);
        }
        Matrix output = velocity.forward(input);
        dense.add(1, input, output);
        return output;
    }

    @Override
    public Matrix adjoint(Matrix gradient) {
        dense.add(1, velocity.adjoint(gradient), gradient);
        return gradient;
    }

    @Override
    public double computePenalty() {
        return velocity.computePenalty();
    }

    @Override
    public List<Parameter> getParameters() {
        return velocity.getParameters();
    }

    @Override
    public Flow toLayer() {
        return new Flow(List.of(new AffineField(velocity.toLayer())));
    }
}
