package org.diffeo4j.internal.train.registration;

import static org.diffeo4j.internal.settings.SettingCatalog.ALIGN;
import static org.diffeo4j.internal.settings.SettingCatalog.CONTROLS;
import static org.diffeo4j.internal.settings.SettingCatalog.ITERATIONS;
import static org.diffeo4j.internal.settings.SettingCatalog.KERNEL;
import static org.diffeo4j.internal.settings.SettingCatalog.LANDMARK_SCALE;
import static org.diffeo4j.internal.settings.SettingCatalog.PRECISION;
import static org.diffeo4j.internal.settings.SettingCatalog.SEED;
import static org.diffeo4j.internal.settings.SettingCatalog.SHOOTING;
import static org.diffeo4j.internal.settings.SettingCatalog.STEPS;
import static org.diffeo4j.internal.settings.SettingCatalog.THREADS;
import static org.diffeo4j.internal.settings.SettingCatalog.TOLERANCE;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.diffeo4j.data.Column;
import org.diffeo4j.data.Table;
import org.diffeo4j.internal.dataset.TableColumns;
import org.diffeo4j.internal.dataset.TrainingSet;
import org.diffeo4j.internal.encode.IdentityEncoding;
import org.diffeo4j.internal.gp.PosteriorCovariance;
import org.diffeo4j.internal.gp.PosteriorProcess;
import org.diffeo4j.internal.gp.expression.ScratchAllocator;
import org.diffeo4j.internal.layer.Affine;
import org.diffeo4j.internal.layer.Chain;
import org.diffeo4j.internal.layer.FitResult;
import org.diffeo4j.internal.layer.Flow;
import org.diffeo4j.internal.layer.Layer;
import org.diffeo4j.internal.loss.Target;
import org.diffeo4j.internal.numeric.ControlPointSelector;
import org.diffeo4j.internal.numeric.PointKey;
import org.diffeo4j.internal.numeric.PointSpacing;
import org.diffeo4j.internal.optim.Lbfgs;
import org.diffeo4j.internal.optim.Parameter;
import org.diffeo4j.internal.optim.ParameterVector;
import org.diffeo4j.internal.settings.Settings;
import org.diffeo4j.internal.stage.LeastActionObjective;
import org.diffeo4j.internal.stage.Stage;
import org.diffeo4j.internal.store.Tensor;
import org.diffeo4j.internal.train.Provenance;
import org.diffeo4j.internal.train.Trainer;
import org.diffeo4j.internal.train.TrainingContext;
import org.diffeo4j.internal.train.TrainingMonitor;
import org.diffeo4j.internal.util.MemoryCheck;
import org.diffeo4j.options.Controls;
import org.diffeo4j.simd.DenseAlgebra;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.Precision;
import org.diffeo4j.simd.Radial;
import org.diffeo4j.simd.RadialKernel;
import org.diffeo4j.simd.Workspace;
import org.jspecify.annotations.Nullable;

/**
 * Coarse-to-fine landmark matching: each flow minimizes ∫ |v|² dt / 2 + Σ |φ(x) - y|² / 2σ², and the next, finer flow
 * fits its residual. Lengths are relative to the landmarks' RMS radius.
 */
public final class LandmarkTrainer {
    private static final double DEFAULT_TOLERANCE = 0.001;
    private static final double INITIAL_SCALE = 0.5, SCALE_DECAY = 0.4;
    private static final int MAX_FLOWS = 6;
    private static final int DEFAULT_CONTROLS = 1024;
    private static final int INITIAL_STEPS = 6, MAX_STEPS = 200;
    private static final int DEFAULT_ITERATIONS = 60;

    /**
     * The maximum factor by which one run aims to reduce the error: a worse-conditioned objective converges far more
     * slowly.
     */
    private static final double MAX_ERROR_REDUCTION = 30;

    /** A run stops when an iteration improves the objective by less than this fraction. */
    private static final double MIN_RELATIVE_IMPROVEMENT = 2e-3;

    /**
     * The per-step Lipschitz constant targeted when steps are added. It leaves a margin below 1 for further training.
     */
    private static final double TARGET_LIPSCHITZ_CONSTANT = 0.75;

    private static final double WHITENING_EPSILON = 0.01;
    private static final int SPACING_ROWS = 512;

    private final Workspace workspace;
    private final Settings settings;

    private final TrainingMonitor monitor;
    private Matrix points;
    private final Matrix targets;
    private final int controlCount;
    private final List<Layer> flows = new ArrayList<>();
    private int iterationCount;

    private LandmarkTrainer(TrainingContext context, Matrix source, Matrix target) {
        workspace = context.workspace();
        settings = context.settings();
        monitor = context.monitor();
        int[] allRows = IntStream.range(0, source.rows()).toArray();
        int[] controlRows = ControlPointSelector.selectRows(
                workspace,
                Controls.KMEANS_PLUS_PLUS,
                settings.get(CONTROLS, DEFAULT_CONTROLS),
                source,
                allRows,
                new int[0],
                new SplittableRandom(settings.get(SEED)));
        controlCount = controlRows.length;
        int[] order = IntStream.concat(Arrays.stream(controlRows), Arrays.stream(allRows))
                .distinct()
                .toArray();
        ScratchAllocator allocator = new ScratchAllocator(workspace);
        points = allocator.gatherRows(source, order);
        targets = allocator.gatherRows(target, order);
    }

    /** Implements {@link Trainer}. The features are the source points, and the targets are their partners. */
    public static FitResult fit(TrainingSet landmarks, Settings fixedScale) {
        Settings settings = fixedScale.with(PRECISION, Precision.FLOAT64);
        Table table = landmarks.features();
        double[][] source = TableColumns.readTargets(
                table, table.columns().stream().map(Column::name).toList());
        double[][] target = new Tensor(
                        Precision.FLOAT64,
                        source.length,
                        source[0].length,
                        ((Target.Values) landmarks.target()).values())
                .toRows();
        boolean exact = settings.get(TOLERANCE, 1.0) == 0;
        if (exact && source.length > ExactLandmarkMatcher.MAX_POINTS) {
            throw new IllegalArgumentException("an exact match of " + source.length + " landmarks is over the limit of "
                    + ExactLandmarkMatcher.MAX_POINTS + "; give a tolerance above 0");
        }
        int width = source[0].length;
        PointNormalization sourceNormalization = PointNormalization.of(source),
                targetNormalization = settings.get(ALIGN) ? PointNormalization.of(target) : sourceNormalization;
        try (TrainingContext context = TrainingContext.open(landmarks, settings)) {
            LandmarkTrainer trainer = new LandmarkTrainer(
                    context,
                    normalizePoints(context.workspace(), sourceNormalization, source),
                    normalizePoints(context.workspace(), targetNormalization, target));
            double tolerance = !settings.isSet(TOLERANCE) || exact
                    ? DEFAULT_TOLERANCE
                    : settings.get(TOLERANCE) / targetNormalization.rmsRadius();
            Double scale = settings.getOrNull(LANDMARK_SCALE);
            double finestScale = trainer.matchCoarseToFine(
                    tolerance, scale == null ? null : scale / sourceNormalization.rmsRadius());
            if (exact) {
                trainer.appendExactMatch(finestScale);
            }
            trainer.monitor.reportProgress("done", 1, trainer.computeRmsError(trainer.points));
            List<Layer> body = new ArrayList<>(List.of(sourceNormalization.createNormalizingMap()));
            body.addAll(Flow.mergeAdjacentFlows(trainer.flows));
            body.add(targetNormalization.createDenormalizingMap());
            Provenance provenance = new Provenance(settings, source.length)
                    .put("method", "registration")
                    .put("kernel", settings.get(KERNEL, Radial.MATERN2))
                    .put("flows", trainer.flows.size())
                    .put("finest-scale", finestScale * sourceNormalization.rmsRadius())
                    .put(
                            "steps",
                            trainer.flows.stream()
                                    .mapToInt(flow -> ((Flow) flow).steps().size())
                                    .sum())
                    .put("controls", trainer.controlCount)
                    .put("shooting", settings.get(SHOOTING))
                    .put("iterations", trainer.iterationCount)
                    .put("tolerance", exact ? 0 : tolerance * targetNormalization.rmsRadius())
                    .put("rms-error", trainer.computeRmsError(trainer.points) * targetNormalization.rmsRadius());
            return new FitResult(
                    IdentityEncoding.createEncoder(table),
                    new Chain(body, Affine.createIdentity(Precision.FLOAT64, width, width)),
                    provenance.toMap());
        }
    }

    private static Matrix normalizePoints(Workspace workspace, PointNormalization normalization, double[][] rows) {
        return normalization
                .createNormalizingMap()
                .createBatchMap(workspace)
                .apply(workspace.matrix(rows.length, rows[0].length).setAll(rows));
    }

    /**
     * Adds flows until the error is within {@code tolerance} or no further flow can be added. Returns the last scale.
     */
    private double matchCoarseToFine(double tolerance, @Nullable Double fixedScale) {
        double scale = fixedScale == null ? INITIAL_SCALE / SCALE_DECAY : fixedScale;
        for (int level = 0;
                level < (fixedScale == null ? MAX_FLOWS : 1) && computeRmsError(points) > tolerance && !shouldStop();
                level++) {
            scale *= fixedScale == null ? SCALE_DECAY : 1;
            Flow flow = trainFlow(RadialKernel.of(settings.get(KERNEL, Radial.MATERN2), scale), tolerance);
            if (flow == null) {
                break;
            }
            appendFlow(flow);
        }
        return scale;
    }

    /** Trains one flow in runs of decreasing σ. Returns null if not even the first run yields an invertible flow. */
    private @Nullable Flow trainFlow(RadialKernel kernel, double tolerance) {
        Flow bestFlow = null;
        double[] momenta = null;
        int stepCount = settings.get(STEPS, INITIAL_STEPS);
        double sigma = Math.max(tolerance, computeRmsError(points) / MAX_ERROR_REDUCTION);
        while (true) {
            RunResult result = optimizeMomenta(kernel, stepCount, sigma, momenta);
            double lipschitzConstant = !settings.isSet(STEPS) ? result.trainFlow.computeLipschitzBound() : 0;
            momenta = result.momenta;
            if (lipschitzConstant >= 1) {
                stepCount = (int) Math.ceil(stepCount * Math.min(4, lipschitzConstant / TARGET_LIPSCHITZ_CONSTANT));
                if (stepCount > MAX_STEPS || shouldStop()) {
                    return bestFlow;
                }
                continue;
            }
            bestFlow = result.trainFlow;
            // An error above σ means that this kernel scale cannot resolve the residual.
            if (result.rmsError <= tolerance
                    || sigma == tolerance
                    || (result.rmsError > sigma && !settings.isSet(LANDMARK_SCALE))
                    || shouldStop()) {
                return bestFlow;
            }
            sigma = Math.max(tolerance, sigma / MAX_ERROR_REDUCTION);
        }
    }

    private record RunResult(Flow trainFlow, double[] momenta, double rmsError) {}

    /** Trains a flow, starting from {@code initialMomenta} if not null. They may be for fewer steps. */
    private RunResult optimizeMomenta(
            RadialKernel kernel, int stepCount, double sigma, double @Nullable [] initialMomenta) {
        MemoryCheck.requireAvailable(
                "a registration in " + stepCount + " steps",
                Double.BYTES
                        * ((double) stepCount * points.columns() * (30.0 * controlCount + 4.0 * points.rows())
                                + (double) controlCount * controlCount),
                "use fewer landmarks, controls or steps");
        try (Workspace runWorkspace = PosteriorCovariance.openWorkspace(settings.get(THREADS))) {
            Matrix x = runWorkspace.matrix(points.rows(), points.columns()).setAll(points.toArray());
            Matrix y = runWorkspace.matrix(points.rows(), points.columns()).setAll(targets.toArray());
            Stage flow = LeastActionObjective.createFlow(
                    runWorkspace, settings, kernel, stepCount, x.rows(0, controlCount), 0.5);
            Parameter momenta = flow.getParameters().getFirst();
            if (initialMomenta != null) {
                momenta.value()
                        .setAll(resampleMomenta(initialMomenta, momenta.value().rows() / controlCount));
            }
            ParameterVector flattenedParameters = new ParameterVector(runWorkspace);
            LeastActionObjective.addMomenta(
                    runWorkspace,
                    flattenedParameters,
                    momenta,
                    sigma,
                    kernel,
                    x.rows(0, controlCount),
                    WHITENING_EPSILON);
            LeastActionObjective objective = new LeastActionObjective(
                    runWorkspace,
                    x,
                    List.of(flow),
                    flattenedParameters,
                    new LandmarkCost(new DenseAlgebra(runWorkspace), y, sigma));
            Lbfgs.minimize(
                    objective,
                    settings.get(ITERATIONS, DEFAULT_ITERATIONS),
                    values -> monitor.reportProgress(
                                    "matching",
                                    1 - Math.exp(- ++iterationCount / 100.0),
                                    computeRmsError(objective.getOutput()))
                            && (values.size() == 2
                                    || values.get(values.size() - 2) - values.getLast()
                                            > MIN_RELATIVE_IMPROVEMENT * values.getLast())
                            && !shouldStop());
            return new RunResult(
                    (Flow) flow.toLayer(), momenta.value().toArray(), computeRmsError(objective.getOutput()));
        }
    }

    /** Resamples the momenta in time to {@code stepCount} steps. */
    private double[] resampleMomenta(double[] momenta, int stepCount) {
        int elementsPerStep = controlCount * points.columns(), originalStepCount = momenta.length / elementsPerStep;
        double[] result = new double[stepCount * elementsPerStep];
        Arrays.setAll(
                result,
                index -> momenta[
                                (2 * (index / elementsPerStep) + 1)
                                                * originalStepCount
                                                / (2 * stepCount)
                                                * elementsPerStep
                                        + index % elementsPerStep]
                        * originalStepCount
                        / stepCount);
        return result;
    }

    /** Appends a flow that removes the residual. Duplicate landmark pairs are merged. */
    private void appendExactMatch(double finestScale) {
        double[][] sourcePoints = points.toRows(), targetPoints = targets.toRows();
        Set<List<PointKey>> distinctPairs = new HashSet<>();
        int[] distinctRows = IntStream.range(0, sourcePoints.length)
                .filter(i -> distinctPairs.add(List.of(new PointKey(sourcePoints[i]), new PointKey(targetPoints[i]))))
                .toArray();
        MemoryCheck.requireAvailable(
                "an exact match", PosteriorProcess.estimateExactBytes(distinctRows.length), "give a tolerance above 0");
        ScratchAllocator allocator = new ScratchAllocator(workspace);
        Matrix sources = allocator.gatherRows(points, distinctRows);
        double neighborDistance = PointSpacing.of(sources.rows(0, Math.min(SPACING_ROWS, sources.rows())))
                .neighborDistance();
        Flow flow = ExactLandmarkMatcher.createMatchingFlow(
                workspace,
                RadialKernel.of(Radial.MATERN1, Math.min(finestScale, neighborDistance / 2)),
                sources,
                allocator.gatherRows(targets, distinctRows));
        appendFlow(flow);
    }

    private void appendFlow(Flow flow) {
        flows.add(flow);
        points = flow.createBatchMap(workspace).apply(points);
    }

    private boolean shouldStop() {
        return monitor.isStopped() || monitor.getElapsedFraction() >= 1;
    }

    private double computeRmsError(Matrix transformedPoints) {
        return PointSpacing.computeDistance(transformedPoints.toArray(), targets.toArray())
                / Math.sqrt(transformedPoints.rows());
    }
}
