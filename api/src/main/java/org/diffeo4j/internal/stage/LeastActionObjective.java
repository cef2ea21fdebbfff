package org.diffeo4j.internal.stage;

import static org.diffeo4j.internal.settings.SettingCatalog.FLOW_NUGGET;
import static org.diffeo4j.internal.settings.SettingCatalog.SHOOTING;

import java.util.Arrays;
import java.util.List;
import java.util.stream.DoubleStream;
import org.diffeo4j.internal.gp.IndefiniteKernelException;
import org.diffeo4j.internal.gp.KernelMatrixBuilder;
import org.diffeo4j.internal.gp.expression.RadialExpression;
import org.diffeo4j.internal.layer.Layer;
import org.diffeo4j.internal.optim.Lbfgs;
import org.diffeo4j.internal.optim.Parameter;
import org.diffeo4j.internal.optim.ParameterVector;
import org.diffeo4j.internal.settings.Settings;
import org.diffeo4j.internal.util.DoubleArrays;
import org.diffeo4j.internal.util.TrainingPhase;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.NonFiniteException;
import org.diffeo4j.simd.RadialKernel;
import org.diffeo4j.simd.Workspace;

/**
 * Owhadi's least-action objective: the stages' energy plus the terminal cost of their output, as a function of one
 * vector.
 */
public final class LeastActionObjective implements Lbfgs.DifferentiableFunction {
    private final Matrix input;
    private final List<Stage> body;
    private final ParameterVector flattenedParameters;
    private final TerminalCost cost;
    private final int costParameterCount;
    private final Matrix outputGradient;
    private Matrix output;

    public LeastActionObjective(
            Workspace workspace,
            Matrix input,
            List<Stage> body,
            ParameterVector flattenedParameters,
            TerminalCost cost) {
        this.input = input;
        this.body = body;
        this.flattenedParameters = flattenedParameters;
        this.cost = cost;
        costParameterCount = cost.getInitialParameters().length;
        outputGradient = workspace.matrix(input.rows(), input.columns());
        output = input;
    }

    /** Returns the cost's own coordinates, followed by those of the stages. */
    @Override
    public double[] getInitialPoint() {
        return DoubleStream.concat(
                        Arrays.stream(cost.getInitialParameters()),
                        Arrays.stream(flattenedParameters.getInitialPoint()))
                .toArray();
    }

    /** Returns a flow whose controls q are the first rows of its passes, with the penalty weight ∫ p · (K + r I) p dt. */
    public static Stage createFlow(
            Workspace workspace, Settings settings, RadialKernel kernel, int stepCount, Matrix q, double weight) {
        double nugget = settings.get(FLOW_NUGGET);
        return settings.get(SHOOTING)
                ? new ShootingStage(workspace, kernel, stepCount, q.rows(), q.columns(), weight, nugget)
                : new FlowStage(
                        workspace,
                        () -> VelocityOperator.createRadial(workspace, kernel, nugget),
                        stepCount,
                        q.rows(),
                        q.columns(),
                        weight);
    }

    /** Adds momenta at points that start at q, whitened by K(q, q) + ε I, which approximates the natural gradient. */
    public static void addMomenta(
            Workspace workspace,
            ParameterVector vector,
            Parameter momenta,
            double unit,
            RadialKernel kernel,
            Matrix q,
            double epsilon) {
        Matrix lower = workspace.matrix(q.rows(), q.rows());
        new KernelMatrixBuilder(workspace)
                .factorizeWithJitter(
                        new RadialExpression(kernel.radial(), kernel.scales()),
                        q,
                        DoubleArrays.createFilled(q.rows(), epsilon),
                        lower);
        vector.addRelative(
                momenta, unit / Math.sqrt(momenta.value().rows() / (double) q.rows()), Double.POSITIVE_INFINITY, lower);
    }

    @Override
    public double evaluate(double[] x, double[] gradient) {
        try {
            double[] costGradient = new double[costParameterCount];
            moveTo(x);
            double value = cost.evaluate(Arrays.copyOf(x, costParameterCount), costGradient, output, outputGradient);
            if (Double.isNaN(value)) {
                return value;
            }
            System.arraycopy(costGradient, 0, gradient, 0, costParameterCount);
            Matrix pointGradient = outputGradient;
            try (TrainingPhase _ = TrainingPhase.beginPhase("adjoint")) {
                for (Stage stage : body.reversed()) {
                    value += stage.computePenalty();
                    pointGradient = stage.adjoint(pointGradient);
                }
            }
            return value + flattenedParameters.writeGradient(x, costParameterCount, gradient);
        } catch (NonFiniteException | IndefiniteKernelException exception) {
            return Double.NaN;
        }
    }

    @Override
    public void moveTo(double[] x) {
        flattenedParameters.setParameters(x, costParameterCount);
        output = input;
        try (TrainingPhase _ = TrainingPhase.beginPhase("forward")) {
            for (Stage stage : body) {
                output = stage.forward(output);
            }
        }
    }

    /** Returns the output of the last forward pass. */
    public Matrix getOutput() {
        return output;
    }

    /** Returns the layers as of the last forward pass. */
    public List<Layer> toLayers() {
        return body.stream().map(Stage::toLayer).toList();
    }
}
