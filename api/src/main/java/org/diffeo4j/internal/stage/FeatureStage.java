package org.diffeo4j.internal.stage;

import java.util.List;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.diffeo4j.internal.layer.Affine;
import org.diffeo4j.internal.layer.FeatureField;
import org.diffeo4j.internal.layer.Flow;
import org.diffeo4j.internal.optim.Parameter;
import org.diffeo4j.internal.store.Tensor;
import org.diffeo4j.simd.Activation;
import org.diffeo4j.simd.Buffer;
import org.diffeo4j.simd.DenseAlgebra;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.Radial;
import org.diffeo4j.simd.Workspace;

/**
 * One step of a flow in feature space: z ← z + φ(z) W + b, with φ = activation(inner(z)). For the kernel φ(x) · φ(x') +
 * 1, the field's squared norm is |W|² + |b|², so its energy is an L2 penalty.
 */
public final class FeatureStage implements Stage {
    private final DenseAlgebra dense;
    private final LinearStage inner;
    private final Activation activation;
    private final LinearStage outer;
    private final Parameter bias;
    private final double penaltyWeight;
    private final Buffer featureBuffer;
    private Matrix preactivations;

    /** Initializes the step to the identity. {@code learningRate} and {@code penaltyWeight} apply to W and b. */
    public FeatureStage(
            Workspace workspace, LinearStage inner, Activation activation, double learningRate, double penaltyWeight) {
        dense = new DenseAlgebra(workspace);
        this.inner = inner;
        this.activation = activation;
        this.penaltyWeight = penaltyWeight;
        Matrix innerWeights = inner.getParameters().getFirst().value();
        outer = new LinearStage(
                workspace,
                Affine.ofWeights(workspace.matrix(innerWeights.columns(), innerWeights.rows())),
                learningRate,
                learningRate,
                penaltyWeight);
        bias = outer.getParameters().getLast();
        featureBuffer = workspace.buffer();
        preactivations = innerWeights;
    }

    /**
     * Returns the affine map to the phases of {@code featureCount} random Fourier features (Rahimi and Recht). Twice
     * the mean of cos × cos over the features converges to the kernel. A Matérn kernel's frequencies follow Student's
     * t-distribution.
     */
    public static Affine sampleFourierFeatures(
            Workspace workspace,
            Radial profile,
            double scale,
            int dimension,
            int featureCount,
            RandomGenerator random) {
        int degreesOfFreedom = switch (profile) {
            case MATERN0 -> 1;
            case MATERN1 -> 3;
            case MATERN2 -> 5;
            case MATERN3 -> 7;
            case MATERN4 -> 9;
            case GAUSSIAN -> 0;
        };
        Matrix weights = workspace.matrix(dimension, featureCount), phases = workspace.matrix(1, featureCount);
        for (int j = 0; j < featureCount; j++) {
            double chiSquare = degreesOfFreedom == 0 ? 1 : 0;
            for (int k = 0; k < degreesOfFreedom; k++) {
                chiSquare += Math.pow(random.nextGaussian(), 2);
            }
            for (int k = 0; k < dimension; k++) {
                weights.set(k, j, random.nextGaussian() / scale / Math.sqrt(chiSquare));
            }
            phases.set(0, j, random.nextDouble(2 * Math.PI));
        }
        return new Affine(Tensor.of(weights), Tensor.of(phases));
    }

    @Override
    public Matrix forward(Matrix input) {
        preactivations = inner.forward(input);
        Matrix output = outer.forward(dense.applyActivation(
                activation,
                false,
                preactivations,
                featureBuffer.asMatrix(preactivations.rows(), preactivations.columns())));
        dense.add(1, input, output);
        return output;
    }

    @Override
    public Matrix adjoint(Matrix gradient) {
        Matrix featureGradient = outer.adjoint(gradient);
        dense.add(2 * penaltyWeight, bias.value(), bias.gradient());
        Matrix activationDerivatives = dense.applyActivation(
                activation,
                true,
                preactivations,
                featureBuffer.asMatrix(preactivations.rows(), preactivations.columns()));
        Matrix inputGradient =
                inner.adjoint(dense.multiplyElementwise(featureGradient, activationDerivatives, featureGradient));
        dense.add(1, gradient, inputGradient);
        return inputGradient;
    }

    @Override
    public double computePenalty() {
        return inner.computePenalty()
                + outer.computePenalty()
                + penaltyWeight * dense.computeDotProduct(bias.value(), bias.value());
    }

    @Override
    public List<Parameter> getParameters() {
        return Stream.concat(inner.getParameters().stream(), outer.getParameters().stream())
                .toList();
    }

    @Override
    public Flow toLayer() {
        return new Flow(List.of(new FeatureField(inner.toLayer(), activation, outer.toLayer())));
    }
}
