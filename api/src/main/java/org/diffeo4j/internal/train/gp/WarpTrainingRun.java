package org.diffeo4j.internal.train.gp;

import static org.diffeo4j.internal.settings.SettingCatalog.FLOW_CONTROLS;
import static org.diffeo4j.internal.settings.SettingCatalog.FLOW_NUGGET;

import java.util.ArrayList;
import java.util.List;
import org.diffeo4j.internal.gp.CriterionEvaluator;
import org.diffeo4j.internal.gp.Dataset;
import org.diffeo4j.internal.gp.LabeledBatch;
import org.diffeo4j.internal.gp.expression.ScratchAllocator;
import org.diffeo4j.internal.layer.Affine;
import org.diffeo4j.internal.layer.Layer;
import org.diffeo4j.internal.optim.Lbfgs;
import org.diffeo4j.internal.optim.ParameterVector;
import org.diffeo4j.internal.settings.Settings;
import org.diffeo4j.internal.stage.LeastActionObjective;
import org.diffeo4j.internal.stage.LinearStage;
import org.diffeo4j.internal.stage.Stage;
import org.diffeo4j.internal.stage.WarpStage;
import org.diffeo4j.internal.util.MemoryCheck;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.Precision;
import org.diffeo4j.simd.Workspace;

/** Trains one warp jointly with the kernel by L-BFGS. */
final class WarpTrainingRun {
    private static final int DEFAULT_CONTROL_COUNT = 256;
    private static final int CURVE_SEGMENT_COUNT = 6;
    private static final double WHITENING_EPSILON = 1;

    // The step scales and prior standard deviations of a curve's log slopes and of the linear map's elements.
    private static final double CURVE_STEP_SCALE = 0.3, CURVE_PRIOR_STD_DEV = 0.7;
    private static final double LINEAR_STEP_SCALE = 0.05, LINEAR_PRIOR_STD_DEV = 0.3;

    /**
     * A trained warp and its kernel.
     *
     * @param finalControls the final positions of the flow's control points, which are the leading rows
     */
    record Result(List<Layer> layers, TunedKernel tunedKernel, int iterationCount, double[][] finalControls) {}

    /** Receives the loss after each iteration, and decides whether to continue. */
    @FunctionalInterface
    interface IterationListener {
        boolean shouldContinue(double loss);
    }

    private final int controlCount;
    private final int rowCount;
    private final KernelHeadCost cost;
    private final LeastActionObjective objective;

    /**
     * {@code trainingRows} consists of {@code batchCount} equal batches. Its leading rows should be a uniform sample.
     */
    WarpTrainingRun(
            Workspace workspace,
            Settings settings,
            Dataset data,
            int[] trainingRows,
            int batchCount,
            TunedKernel initialKernel,
            WarpSpec spec) {

        rowCount = trainingRows.length;
        // The nugget relaxes only the control points' trajectories, so with a nugget every row should be a control
        // point.
        controlCount = Math.min(
                rowCount,
                settings.get(
                        FLOW_CONTROLS,
                        settings.get(FLOW_NUGGET) > 0 && batchCount == 1 ? rowCount : DEFAULT_CONTROL_COUNT));
        int width = data.x().columns();
        MemoryCheck.requireAvailable(
                "a warp in " + width + " dimensions",
                Double.BYTES
                                * (spec.stepCount() * width * (30.0 * controlCount + 4.0 * rowCount)
                                        + (double) controlCount * controlCount)
                        + CriterionEvaluator.estimateBytes(rowCount / batchCount),
                "use fewer steps, control points of the flow or columns, or a smaller minibatch");

        LabeledBatch trainingData = data.createBatch(new ScratchAllocator(workspace), trainingRows);
        ParameterVector flattenedParameters = new ParameterVector(workspace);
        List<Stage> body = new ArrayList<>();
        if (spec.hasCurves()) {
            body.add(new WarpStage(workspace, trainingData.x(), CURVE_SEGMENT_COUNT, 0, 0));
            flattenedParameters.addRelative(
                    body.getLast().getParameters().getFirst(), CURVE_STEP_SCALE, CURVE_PRIOR_STD_DEV, null);
        }
        if (spec.hasLinearMap()) {
            body.add(new LinearStage(workspace, Affine.createIdentity(Precision.FLOAT64, width, width), 0, 0, 0));
            flattenedParameters.addRelative(
                    body.getLast().getParameters().getFirst(), LINEAR_STEP_SCALE, LINEAR_PRIOR_STD_DEV, null);
        }
        Matrix q = trainingData.x().rows(0, controlCount);
        body.add(LeastActionObjective.createFlow(
                workspace, settings, spec.kernel(), spec.stepCount(), q, spec.energyWeight() / 2));
        LeastActionObjective.addMomenta(
                workspace,
                flattenedParameters,
                body.getLast().getParameters().getFirst(),
                spec.stepScale(),
                spec.kernel(),
                q,
                WHITENING_EPSILON + settings.get(FLOW_NUGGET));
        cost = new KernelHeadCost(
                workspace,
                settings,
                initialKernel,
                trainingData,
                batchCount,
                GaussianProcessTrainer.computeTargetMeanSquare(data, trainingRows));
        objective = new LeastActionObjective(workspace, trainingData.x(), body, flattenedParameters, cost);
    }

    Result trainWarp(int maxIterations, IterationListener listener) {
        Lbfgs.Solution solution = Lbfgs.minimize(
                objective, maxIterations, values -> listener.shouldContinue(values.getLast() / rowCount));
        return new Result(
                objective.toLayers(),
                cost.toTunedKernel(solution.point(), solution.value() / rowCount),
                solution.iterationCount(),
                objective.getOutput().rows(0, controlCount).toRows());
    }
}
