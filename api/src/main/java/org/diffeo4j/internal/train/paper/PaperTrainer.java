package org.diffeo4j.internal.train.paper;

import static org.diffeo4j.internal.settings.SettingCatalog.DUMMY_DIMENSIONS;
import static org.diffeo4j.internal.settings.SettingCatalog.ENERGY_WEIGHT;
import static org.diffeo4j.internal.settings.SettingCatalog.GRAPH;
import static org.diffeo4j.internal.settings.SettingCatalog.INVERTIBLE;
import static org.diffeo4j.internal.settings.SettingCatalog.ITERATIONS;
import static org.diffeo4j.internal.settings.SettingCatalog.KERNEL;
import static org.diffeo4j.internal.settings.SettingCatalog.RIDGE;
import static org.diffeo4j.internal.settings.SettingCatalog.SCALE;
import static org.diffeo4j.internal.settings.SettingCatalog.SCALING;
import static org.diffeo4j.internal.settings.SettingCatalog.SEED;
import static org.diffeo4j.internal.settings.SettingCatalog.STEPS;

import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import org.diffeo4j.internal.dataset.TrainingSet;
import org.diffeo4j.internal.encode.Encoder;
import org.diffeo4j.internal.encode.EncoderFitter;
import org.diffeo4j.internal.layer.Affine;
import org.diffeo4j.internal.layer.Chain;
import org.diffeo4j.internal.layer.FitResult;
import org.diffeo4j.internal.layer.Flow;
import org.diffeo4j.internal.optim.LineSearch;
import org.diffeo4j.internal.settings.Settings;
import org.diffeo4j.internal.stage.FlowStage;
import org.diffeo4j.internal.stage.GraphVelocityOperator;
import org.diffeo4j.internal.stage.Objective;
import org.diffeo4j.internal.stage.VelocityOperator;
import org.diffeo4j.internal.train.FlowStructure;
import org.diffeo4j.internal.train.Provenance;
import org.diffeo4j.internal.train.Trainer;
import org.diffeo4j.internal.train.TrainingContext;
import org.diffeo4j.internal.train.TrainingMonitor;
import org.diffeo4j.internal.util.MemoryCheck;
import org.diffeo4j.internal.util.TrainingPhase;
import org.diffeo4j.options.Scaling;
import org.diffeo4j.simd.DenseAlgebra;
import org.diffeo4j.simd.KernelSum;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.NonFiniteException;
import org.diffeo4j.simd.Radial;
import org.diffeo4j.simd.RadialKernel;
import org.diffeo4j.simd.Workspace;
import org.jspecify.annotations.Nullable;

/**
 * Younes's Algorithm 1, by conjugate gradients in the natural metric. It steps along p - 2a, because the signs printed
 * in the paper give an ascent direction.
 */
public final class PaperTrainer {
    private static final double DUMMY_MOMENTA_SCALE = 0.1;
    private static final int DEFAULT_ITERATIONS = 1000;
    private static final int HEAD_ITERATIONS = 10;

    /**
     * The maximum per-step Lipschitz constant of an invertible flow. Closer to 1, the inverse would converge slowly.
     */
    private static final double MAX_LIPSCHITZ_CONSTANT = 0.9;

    /** The number of iterations whose relative improvement is compared with {@link #CONVERGENCE_TOLERANCE}. */
    private static final int CONVERGENCE_WINDOW = 10;

    private static final double CONVERGENCE_TOLERANCE = 1e-3;

    /** The limit per iteration, which takes about a minute on one core. */
    private static final double MAX_MULTIPLY_ADDS = 3e12;

    private final Workspace workspace;
    private final DenseAlgebra dense;
    private final TrainingMonitor monitor;
    private final Provenance provenance;
    private final TrainingSet trainingSet;
    private final int[] rows;
    private final int maxIterations;
    private final double dataWeight;
    private final Encoder encoder;
    private final Matrix points;
    private final int effectiveDimension;
    private final boolean invertible;
    private final Supplier<VelocityOperator> operatorFactory;
    private final FlowStage flow;
    private final PaperLogisticHead head;
    private final Objective fullObjective;
    private final Objective headObjective;

    private PaperTrainer(Workspace workspace, TrainingSet trainingSet, Settings settings, TrainingMonitor monitor) {
        this.trainingSet = trainingSet;
        this.workspace = workspace;
        this.monitor = monitor;
        dense = new DenseAlgebra(workspace);
        rows = trainingSet.trainingRows();
        Scaling scaling = settings.get(SCALING, !settings.isSet(GRAPH) ? Scaling.SHARED : Scaling.UNIFORM);
        encoder = new EncoderFitter(trainingSet.getTrainingFeatures(), settings.get(SEED)).fit(scaling);
        int[][] neighbors =
                !settings.isSet(GRAPH) ? new int[0][] : settings.get(GRAPH).neighbours(encoder.getOutputDimension());
        int totalNeighborCount = Arrays.stream(neighbors)
                .mapToInt(neighborIndices -> neighborIndices.length)
                .sum();
        int stepCount = settings.get(STEPS, 10);
        int dummyDimensionCount = settings.get(DUMMY_DIMENSIONS, totalNeighborCount == 0 ? 1 : 0);
        // A vertex's kernel costs as much as 8 additional coordinates, and covers only a fraction of the squared
        // distance.
        effectiveDimension = totalNeighborCount == 0
                ? encoder.getOutputDimension() + dummyDimensionCount
                : totalNeighborCount + 8 * neighbors.length;
        double scale = totalNeighborCount == 0 ? 1 : Math.sqrt(totalNeighborCount) / neighbors.length;
        requireFeasible(rows.length, effectiveDimension, stepCount);
        RadialKernel kernel = RadialKernel.of(settings.get(KERNEL, Radial.MATERN1), settings.get(SCALE, scale));
        operatorFactory = () -> totalNeighborCount == 0
                ? VelocityOperator.createRadial(workspace, kernel)
                : new GraphVelocityOperator(workspace, kernel, neighbors);
        invertible = settings.get(INVERTIBLE);
        double energyWeight = settings.get(ENERGY_WEIGHT, 1.0), ridge = settings.get(RIDGE, 1.0);
        maxIterations = settings.get(ITERATIONS, DEFAULT_ITERATIONS);
        dataWeight = 1e4 / rows.length;
        points = workspace.matrix(rows.length, encoder.getOutputDimension() + dummyDimensionCount);
        encoder.encodeBatch(
                workspace,
                encoder.createRowReader(trainingSet.getTrainingFeatures()),
                0,
                points.columns(0, encoder.getOutputDimension()));
        flow = new FlowStage(workspace, operatorFactory, stepCount, rows.length, points.columns(), energyWeight);
        breakSymmetry(dummyDimensionCount, settings.get(SEED));
        head = new PaperLogisticHead(
                workspace, points.columns(), trainingSet.target().outputCount(), dataWeight * ridge);
        fullObjective = new Objective(workspace, List.of(flow), head, trainingSet.loss());
        headObjective = new Objective(workspace, List.of(), head, trainingSet.loss());
        provenance = new Provenance(settings, rows.length)
                .put(SCALING, scaling)
                .put(KERNEL, kernel.radial())
                .put(SCALE, kernel.scales()[0])
                .put(STEPS, stepCount)
                .put(DUMMY_DIMENSIONS, dummyDimensionCount)
                .put(ENERGY_WEIGHT, energyWeight)
                .put(RIDGE, ridge);
        FlowStructure.of(settings).recordSettings(provenance);
    }

    /** Implements {@link Trainer}. */
    public static FitResult fit(TrainingSet trainingSet, Settings settings) {
        try (TrainingContext context = TrainingContext.open(trainingSet, settings)) {
            context.requireNoValidationRows("the method paper");
            return new PaperTrainer(context.workspace(), trainingSet, settings, context.monitor()).train();
        }
    }

    private double computeDataTerm() {
        return fullObjective.forward(points, trainingSet.target(), trainingSet.weights(), rows, dataWeight);
    }

    private FitResult train() {
        Matrix a = flow.getMomenta().value(), differential = flow.getMomenta().gradient();
        Matrix naturalGradient = flow.getNaturalGradient();
        Matrix direction = workspace.matrix(a.rows(), a.columns()),
                previousGradient = workspace.matrix(a.rows(), a.columns());
        Matrix startMomenta = workspace.matrix(a.rows(), a.columns());
        double[] recentValues = new double[CONVERGENCE_WINDOW];
        double stepLength = 0, previousNorm = Double.POSITIVE_INFINITY;
        computeDataTerm();
        int iteration = 0;
        for (; ; iteration++) {
            double value = refitHead(iteration == 0 ? 100 : HEAD_ITERATIONS);
            boolean converged = iteration >= CONVERGENCE_WINDOW
                    && recentValues[iteration % CONVERGENCE_WINDOW] - value < CONVERGENCE_TOLERANCE * value;
            recentValues[iteration % CONVERGENCE_WINDOW] = value;
            if (!monitor.reportProgress("training", iteration / (double) maxIterations, value)
                    || monitor.getElapsedFraction() >= 1
                    || converged
                    || iteration == maxIterations) {
                break;
            }
            try (TrainingPhase _ = TrainingPhase.beginPhase("adjoint")) {
                fullObjective.adjoint();
            }
            // Polak and Ribière's direction. The differential is the metric times the natural gradient.
            double norm = dense.computeDotProduct(differential, naturalGradient);
            double beta = Math.max(0, (norm - dense.computeDotProduct(differential, previousGradient)) / previousNorm);
            dense.combineLinearly(beta, direction, -1, naturalGradient, direction);
            if (!(dense.computeDotProduct(differential, direction) < -0.01 * norm)) {
                dense.combineLinearly(0, naturalGradient, -1, naturalGradient, direction);
            }
            double slope = dense.computeDotProduct(differential, direction);
            dense.copy(naturalGradient, previousGradient);
            dense.copy(a, startMomenta);
            previousNorm = norm;
            LineSearch.Result searchResult = runLineSearch(
                    startMomenta, direction, value, slope, iteration == 0 ? 0.01 * value / norm : stepLength);
            if (searchResult == null) {
                dense.copy(startMomenta, a);
                computeDataTerm();
                break;
            }
            stepLength = searchResult.nextStepLength();
        }
        monitor.reportProgress("training", 1, recentValues[iteration % CONVERGENCE_WINDOW]);
        Affine padding = Affine.createIdentity(workspace.precision(), encoder.getOutputDimension(), points.columns());
        Flow fittedFlow = invertible ? subdivideUntilInvertible() : flow.toLayer();
        Chain chain = new Chain(List.of(padding, fittedFlow), head.toLayer());
        return new FitResult(
                encoder, chain, provenance.put(ITERATIONS, iteration).toMap());
    }

    /** Subdivides the steps until each is invertible, and refits θ to the resulting final points. */
    private Flow subdivideUntilInvertible() {
        Flow fittedFlow = flow.toLayer();
        int stepCount = fittedFlow.steps().size(), substepCount = 1;
        for (double lipschitzConstant;
                (lipschitzConstant = fittedFlow.computeLipschitzBound()) > MAX_LIPSCHITZ_CONSTANT; ) {
            substepCount = (int) Math.ceil(substepCount * lipschitzConstant / MAX_LIPSCHITZ_CONSTANT);
            requireFeasible(rows.length, effectiveDimension, Math.multiplyExact(stepCount, substepCount));
            FlowStage subdividedFlow = new FlowStage(
                    workspace, operatorFactory, stepCount * substepCount, rows.length, points.columns(), 0);
            for (int t = 0; t < stepCount * substepCount; t++) {
                Matrix stepMomenta =
                        flow.getStepRows(t / substepCount, flow.getMomenta().value());
                dense.combineLinearly(
                        1.0 / substepCount,
                        stepMomenta,
                        0,
                        stepMomenta,
                        subdividedFlow.getStepRows(
                                t, subdividedFlow.getMomenta().value()));
            }
            head.optimizeWeights(headObjective, subdividedFlow.forward(points), trainingSet, dataWeight, 100);
            fittedFlow = subdividedFlow.toLayer();
        }
        provenance.put(STEPS, stepCount * substepCount);
        return fittedFlow;
    }

    /** Refits θ to the output of the last forward pass, and returns the objective. */
    private double refitHead(int headIterations) {
        try (TrainingPhase _ = TrainingPhase.beginPhase("head")) {
            head.optimizeWeights(headObjective, flow.getOutput(), trainingSet, dataWeight, headIterations);
            return fullObjective.forwardHead(
                            flow.getOutput(), trainingSet.target(), trainingSet.weights(), rows, dataWeight)
                    + fullObjective.computePenalty();
        }
    }

    private LineSearch.@Nullable Result runLineSearch(
            Matrix startMomenta, Matrix direction, double value, double slope, double initialStepLength) {
        return LineSearch.findStepLength(value, slope, initialStepLength, stepLength -> {
            dense.combineLinearly(
                    1, startMomenta, stepLength, direction, flow.getMomenta().value());
            try (TrainingPhase _ = TrainingPhase.beginPhase("forward")) {
                return computeDataTerm() + fullObjective.computePenalty();
            } catch (NonFiniteException exception) {
                return Double.NaN;
            }
        });
    }

    /**
     * Randomizes the momenta of the dummy dimensions, whose gradient would otherwise stay zero. Section 7.1 adds noise
     * to the rows instead, but a flow then overfits that noise, which new rows lack.
     */
    private void breakSymmetry(int dummyDimensionCount, long seed) {
        Matrix momenta = flow.getMomenta().value();
        SplittableRandom random = new SplittableRandom(seed);
        double[] elements = new double[momenta.rows() * dummyDimensionCount];
        Arrays.setAll(elements, _ -> DUMMY_MOMENTA_SCALE * random.nextGaussian() / Math.sqrt(momenta.rows()));
        momenta.columns(encoder.getOutputDimension(), momenta.columns()).setAll(elements);
    }

    private void requireFeasible(int rowCount, int dimension, int stepCount) {
        double multiplyAddCount = 6.0 * rowCount * rowCount * (dimension + 8) * stepCount;
        if (multiplyAddCount > MAX_MULTIPLY_ADDS) {
            throw new IllegalArgumentException(("the paper's method on %d rows of %d coordinates needs %.0f trillion"
                            + " multiply-adds an iteration, and its limit is %.0f; use the method flow, or fewer rows")
                    .formatted(rowCount, dimension, multiplyAddCount / 1e12, MAX_MULTIPLY_ADDS / 1e12));
        }
        // The momenta, their gradients and search vectors, and the trajectories and their packed copies.
        double trajectoryBytes =
                15.0 * rowCount * (dimension + 8) * workspace.precision().bytes();
        double distanceCacheBytes = Math.min(
                KernelSum.KEPT_BYTES,
                (double) rowCount * rowCount * workspace.precision().bytes());
        MemoryCheck.requireAvailable(
                "the paper's method",
                stepCount * (trajectoryBytes + distanceCacheBytes),
                "use the method flow, or fewer rows or steps");
    }
}
