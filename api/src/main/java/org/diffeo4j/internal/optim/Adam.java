package org.diffeo4j.internal.optim;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.diffeo4j.internal.store.Tensor;
import org.diffeo4j.simd.DenseAlgebra;
import org.diffeo4j.simd.DenseAlgebra.AdamStep;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.Workspace;

/** The Adam optimizer (Kingma and Ba). Parameters with a learning rate of 0 are frozen. */
public final class Adam {
    private static final double BETA1 = 0.9;
    private static final double DEFAULT_BETA2 = 0.99;
    private static final double EPSILON = 1e-8;

    private record ParameterState(Parameter parameter, Matrix firstMoment, Matrix secondMoment) {}

    private final DenseAlgebra dense;
    private final List<ParameterState> states = new ArrayList<>();
    private final double beta2;
    private int stepCount;

    public Adam(Workspace workspace, List<Parameter> parameters) {
        this(workspace, parameters, DEFAULT_BETA2);
    }

    /** @param beta2 the decay rate of the second moment */
    public Adam(Workspace workspace, List<Parameter> parameters, double beta2) {
        this.beta2 = beta2;
        dense = new DenseAlgebra(workspace);
        for (Parameter parameter : parameters) {
            int rowCount = parameter.value().rows(),
                    columnCount = parameter.value().columns();
            if (parameter.learningRate() > 0) {
                states.add(new ParameterState(
                        parameter, workspace.matrix(rowCount, columnCount), workspace.matrix(rowCount, columnCount)));
            }
        }
    }

    /** Updates each parameter from its gradient, using {@code learningRateFactor} times its learning rate. */
    public void applyStep(double learningRateFactor) {
        stepCount++;
        double secondMomentCorrection = Math.sqrt(1 - StrictMath.pow(beta2, stepCount));
        double biasCorrection = secondMomentCorrection / (1 - StrictMath.pow(BETA1, stepCount));
        for (ParameterState state : states) {
            Parameter parameter = state.parameter;
            AdamStep step = new AdamStep(
                    learningRateFactor * parameter.learningRate() * biasCorrection,
                    BETA1,
                    beta2,
                    EPSILON * secondMomentCorrection);
            dense.applyAdamStep(step, parameter.gradient(), state.firstMoment, state.secondMoment, parameter.value());
        }
    }

    /** Returns the mutable state: the value, first moment and second moment of each trainable parameter. */
    public List<Matrix> getStateMatrices() {
        return states.stream()
                .flatMap(state -> Stream.of(state.parameter.value(), state.firstMoment, state.secondMoment))
                .toList();
    }

    /** Returns the parameter values from a snapshot of {@link #getStateMatrices}. */
    public static List<Tensor> extractParameterValues(List<Tensor> state) {
        return IntStream.range(0, state.size() / 3)
                .mapToObj(k -> state.get(3 * k))
                .toList();
    }

    /** Restores a snapshot of {@link #getStateMatrices} that was taken after {@code savedStepCount} steps. */
    public void restoreState(List<Tensor> savedState, int savedStepCount) {
        List<Matrix> state = getStateMatrices();
        if (savedState.size() != state.size()) {
            throw new IllegalArgumentException(
                    "the checkpoint has " + savedState.size() + " optimizer tensors, but the model needs "
                            + state.size() + "; delete the checkpoint to train from scratch");
        }
        for (int i = 0; i < state.size(); i++) {
            savedState.get(i).copyTo(state.get(i));
        }
        stepCount = savedStepCount;
    }
}
