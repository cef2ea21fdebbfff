package org.diffeo4j.internal.stage;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.diffeo4j.internal.layer.Field;
import org.diffeo4j.internal.layer.Flow;
import org.diffeo4j.internal.optim.Parameter;
import org.diffeo4j.simd.Buffer;
import org.diffeo4j.simd.DenseAlgebra;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.RadialKernel;
import org.diffeo4j.simd.Workspace;

/**
 * Younes's discrete flow (equations 9, 10 and 13). The first n rows are the control points q, and move with the rest:
 *
 * <pre>
 * z(t + 1) = z(t) + K(z(t), q(t)) a(t) / T        penalty = energy Σ a(t) · K(q(t), q(t)) a(t) / T
 * </pre>
 *
 * <p>Its parameter is b = a / T, which saves a pass over the rows at each step.
 */
public final class FlowStage implements Stage {
    /** The field of one time step, and the forward-pass values that its adjoint needs. */
    private record StepState(VelocityOperator velocityOperator, Buffer points, Buffer velocity) {}

    private final DenseAlgebra dense;
    private final int controlCount;
    private final Parameter momenta;
    private final Matrix naturalGradient;
    private final double penaltyWeight;
    private final List<StepState> steps = new ArrayList<>();
    private final Buffer outputBuffer;
    private final Buffer pointGradientBuffer;
    private int rowCount;

    FlowStage(
            Workspace workspace,
            RadialKernel kernel,
            int stepCount,
            int controlCount,
            int dimension,
            double energyWeight) {
        this(
                workspace,
                () -> VelocityOperator.createRadial(workspace, kernel),
                stepCount,
                controlCount,
                dimension,
                energyWeight);
    }

    public FlowStage(
            Workspace workspace,
            Supplier<VelocityOperator> operatorFactory,
            int stepCount,
            int controlCount,
            int dimension,
            double energyWeight) {
        dense = new DenseAlgebra(workspace);
        this.controlCount = controlCount;
        momenta = Parameter.createZeros(workspace, Math.multiplyExact(stepCount, controlCount), dimension, 0);
        naturalGradient = workspace.matrix(stepCount * controlCount, dimension);
        penaltyWeight = energyWeight * stepCount;
        for (int t = 0; t < stepCount; t++) {
            steps.add(new StepState(operatorFactory.get(), workspace.buffer(), workspace.buffer()));
        }
        outputBuffer = workspace.buffer();
        pointGradientBuffer = workspace.buffer();
    }

    @Override
    public Matrix forward(Matrix input) {
        rowCount = input.rows();
        Matrix z = dense.copy(input, viewBuffer(steps.getFirst().points));
        for (int t = 0; t < steps.size(); t++) {
            Matrix v = viewBuffer(steps.get(t).velocity),
                    nextPoints = viewBuffer(t + 1 < steps.size() ? steps.get(t + 1).points : outputBuffer);
            steps.get(t).velocityOperator.forward(z, getStepRows(t, momenta.value()), v);
            dense.combineLinearly(1, z, 1, v, nextPoints);
            z = nextPoints;
        }
        return z;
    }

    /** Integrates equation 10 backwards in time. The gradient is minus the paper's costate p. */
    @Override
    public Matrix adjoint(Matrix gradient) {
        Matrix dz = viewBuffer(pointGradientBuffer), controlGradient = getControlRows(gradient);
        for (int t = steps.size() - 1; t >= 0; t--) {
            Matrix b = getStepRows(t, momenta.value()), db = getStepRows(t, momenta.gradient());
            dense.combineLinearly(1, controlGradient, 2 * penaltyWeight, b, getStepRows(t, naturalGradient));
            // The energy is b · v at the control points, so its gradient is b with respect to v, and v with respect to
            // b.
            dense.add(penaltyWeight, b, controlGradient);
            steps.get(t).velocityOperator.adjoint(gradient, dz, db);
            dense.add(penaltyWeight, getControlRows(viewBuffer(steps.get(t).velocity)), db);
            dense.add(-penaltyWeight, b, controlGradient);
            dense.add(1, dz, gradient);
        }
        return gradient;
    }

    @Override
    public double computePenalty() {
        double energy = 0;
        for (int t = 0; t < steps.size(); t++) {
            energy += dense.computeDotProduct(
                    getStepRows(t, momenta.value()), getControlRows(viewBuffer(steps.get(t).velocity)));
        }
        return penaltyWeight * energy;
    }

    @Override
    public List<Parameter> getParameters() {
        return List.of(momenta);
    }

    @Override
    public Flow toLayer() {
        List<Field> fields = new ArrayList<>();
        for (int t = 0; t < steps.size(); t++) {
            fields.add(steps.get(t)
                    .velocityOperator
                    .toField(getControlRows(viewBuffer(steps.get(t).points)), getStepRows(t, momenta.value())));
        }
        return new Flow(fields);
    }

    public Parameter getMomenta() {
        return momenta;
    }

    /**
     * Returns 2a - p from the last adjoint pass. If every row is a control point, the Euclidean gradient is K times it.
     */
    public Matrix getNaturalGradient() {
        return naturalGradient;
    }

    /** Returns the points at the end of the last forward pass. */
    public Matrix getOutput() {
        return viewBuffer(outputBuffer);
    }

    private Matrix viewBuffer(Buffer buffer) {
        return buffer.asMatrix(rowCount, naturalGradient.columns());
    }

    private Matrix getControlRows(Matrix points) {
        return points.rows(0, controlCount);
    }

    /** Returns the rows for time step t of a matrix with the shape of the momenta. */
    public Matrix getStepRows(int t, Matrix allSteps) {
        return allSteps.rows(t * controlCount, (t + 1) * controlCount);
    }
}
