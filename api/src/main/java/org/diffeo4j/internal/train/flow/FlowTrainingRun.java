package org.diffeo4j.internal.train.flow;

import static org.diffeo4j.internal.settings.SettingCatalog.CONTROL_ROWS;
import static org.diffeo4j.internal.settings.SettingCatalog.FORMATION;
import static org.diffeo4j.internal.settings.SettingCatalog.SEED;

import java.util.Arrays;
import java.util.random.RandomGenerator;
import org.diffeo4j.internal.dataset.EncodedRows;
import org.diffeo4j.internal.dataset.MinibatchStream;
import org.diffeo4j.internal.dataset.TrainingSet;
import org.diffeo4j.internal.dataset.WindowSource;
import org.diffeo4j.internal.layer.Chain;
import org.diffeo4j.internal.loss.Loss;
import org.diffeo4j.internal.numeric.ControlPointSelector;
import org.diffeo4j.internal.optim.Adam;
import org.diffeo4j.internal.optim.DivergenceDetector;
import org.diffeo4j.internal.settings.Settings;
import org.diffeo4j.internal.stage.Objective;
import org.diffeo4j.internal.store.Node;
import org.diffeo4j.internal.store.Tensor;
import org.diffeo4j.internal.util.MemoryCheck;
import org.diffeo4j.internal.util.TrainingPhase;
import org.diffeo4j.simd.DenseAlgebra;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.NonFiniteException;
import org.diffeo4j.simd.Workspace;
import org.jspecify.annotations.Nullable;

/** Trains a chain by minibatch Adam, with one set of hyperparameters on one set of rows. */
public final class FlowTrainingRun {
    private static final int WARM_UP_STEPS = 50;

    private static final int MAX_RESTARTS = 8;

    /** Observes a run, and can advance its learning rate schedule or stop it. */
    @FunctionalInterface
    public interface StepController {
        /**
         * Returns the completed fraction of the schedule, at least {@code completedFraction}; or a negative value to
         * stop.
         */
        double advanceSchedule(double completedFraction, double loss);

        /** Called before the first step of each attempt. */
        default void onAttemptStart(FlowTrainingRun run) {}
    }

    /** Builds the initial chain of an attempt. */
    @FunctionalInterface
    public interface ChainInitializer {
        InitializedChain initializeChain(int batchSize, long rowCount, RandomGenerator random);
    }

    /**
     * A chain and its input matrix, ready for training.
     *
     * @param points the input of a forward pass: any control point anchors, followed by rows reserved for a batch
     * @param untrained false for a warm start
     */
    public record InitializedChain(TrainableChain chain, Matrix points, int controlCount, boolean untrained) {}

    /** A trained chain, whose input is {@link EncodedRows#x}, and the fraction of its schedule that was completed. */
    public record Result(
            Chain chain, int controlCount, int iterationCount, double learningRate, double completedFraction) {}

    private final DenseAlgebra dense;
    private final FlowHyperparameters hyperparameters;
    private final int restartCount;
    private final double learningRate;
    private final PerStepRandom random;
    private final MinibatchStream batches;
    private final InitializedChain initializedChain;
    private final Objective objective;
    private final Adam adam;
    private DivergenceDetector divergenceDetector;
    private int step;

    private FlowTrainingRun(
            Workspace workspace,
            Loss loss,
            double initialLoss,
            FlowHyperparameters hyperparameters,
            ChainInitializer initializer,
            WindowSource windows,
            long seed,
            int restartCount) {
        dense = new DenseAlgebra(workspace);
        this.hyperparameters = hyperparameters;
        this.restartCount = restartCount;
        learningRate = computeLearningRate(hyperparameters, restartCount);
        random = new PerStepRandom(seed);
        batches = new MinibatchStream(
                windows, (int) Math.min(windows.getRowCount(), hyperparameters.batchSize()), random.nextLong());
        initializedChain = initializer.initializeChain(batches.getBatchSize(), windows.getRowCount(), random);
        objective = initializedChain.chain.createObjective(workspace, loss.withSmoothing(hyperparameters.smoothing()));
        adam = new Adam(workspace, objective.getParameters());
        divergenceDetector = new DivergenceDetector(initialLoss);
    }

    /** Trains a new chain on the given rows of a training set. */
    static Result trainChain(
            Workspace workspace,
            TrainingSet trainingSet,
            EncodedRows data,
            FlowHyperparameters hyperparameters,
            int[] rows,
            Settings settings,
            StepController controller) {
        ChainInitializer initializer =
                createUntrainedInitializer(workspace, trainingSet, data, hyperparameters, rows, settings);
        return trainChain(
                workspace,
                trainingSet.loss(),
                trainingSet.target().outputCount(),
                hyperparameters,
                initializer,
                WindowSource.of(trainingSet, data, rows),
                settings,
                controller,
                null);
    }

    /**
     * Trains a chain, resuming from a {@link #toNode} state if given. Restarts at a lower learning rate after each
     * divergence.
     */
    public static Result trainChain(
            Workspace workspace,
            Loss loss,
            int outputCount,
            FlowHyperparameters hyperparameters,
            ChainInitializer initializer,
            WindowSource windows,
            Settings settings,
            StepController controller,
            @Nullable Node savedState) {
        int initialRestartCount = savedState == null ? 0 : savedState.getInt("restarts");
        for (int restartCount = initialRestartCount; restartCount <= MAX_RESTARTS; restartCount++) {
            FlowTrainingRun run;
            try (TrainingPhase _ = TrainingPhase.beginPhase("controls")) {
                run = new FlowTrainingRun(
                        workspace,
                        loss,
                        loss.getInitialLoss(outputCount),
                        hyperparameters,
                        initializer,
                        windows,
                        settings.get(SEED),
                        restartCount);
            }
            if (savedState != null && restartCount == initialRestartCount) {
                run.restoreState(savedState);
            } else {
                run.runInitialPass(loss.getInitialLoss(outputCount));
            }
            controller.onAttemptStart(run);
            Result result = run.runOptimizer(controller);
            if (result != null) {
                return result;
            }
        }
        throw new IllegalArgumentException("training diverged at every learning rate down to "
                + computeLearningRate(hyperparameters, MAX_RESTARTS)
                + "; check for extreme row weights, or use the default settings");
    }

    /** Returns an initializer of untrained chains, which selects control points from {@code rows}. */
    public static ChainInitializer createUntrainedInitializer(
            Workspace workspace,
            TrainingSet trainingSet,
            EncodedRows data,
            FlowHyperparameters hyperparameters,
            int[] rows,
            Settings settings) {
        return (batchSize, totalRowCount, random) -> {
            int[] controlRows = settings.isSet(CONTROL_ROWS)
                    ? settings.get(CONTROL_ROWS)
                    : ControlPointSelector.selectRows(
                            workspace,
                            hyperparameters.controlSelection(),
                            hyperparameters.controlCount(),
                            data.x(),
                            rows,
                            trainingSet.target().strata(),
                            random);
            double elementCount = (double) hyperparameters.stepCount()
                    * (controlRows.length + batchSize)
                    * (data.directions().columnCount() + hyperparameters.getAddedDimensionCount(data));
            MemoryCheck.requireAvailable(
                    "the flow",
                    16 * elementCount * workspace.precision().bytes(),
                    "use fewer steps, controls or dimensions");
            Matrix points =
                    workspace.matrix(controlRows.length + batchSize, data.x().columns());
            Matrix anchors = points.rows(0, controlRows.length);
            new DenseAlgebra(workspace).gatherRows(data.x(), controlRows, anchors);
            TrainableChain chain = !settings.isSet(FORMATION)
                    ? TrainableChain.of(
                            workspace,
                            data,
                            trainingSet.target(),
                            hyperparameters,
                            anchors,
                            batchSize,
                            totalRowCount,
                            random)
                    : new FormationChainBuilder(workspace, data, hyperparameters, anchors, totalRowCount, random)
                            .buildChain(settings.get(FORMATION), trainingSet.target(), batchSize);
            return new InitializedChain(chain, points, controlRows.length, true);
        };
    }

    /** Returns the number of rows processed so far, counting repetitions. */
    long getProcessedRowCount() {
        return (long) step * batches.getBatchSize();
    }

    Chain toChain() {
        return initializedChain.chain.toChain();
    }

    /** Returns whether the optimizer state is finite. It overflows shortly before divergence is detected. */
    boolean isFinite() {
        return adam.getStateMatrices().stream()
                .allMatch(matrix -> Arrays.stream(matrix.toArray()).allMatch(Double::isFinite));
    }

    /**
     * Returns the state that cannot be derived from the seed. A {@link StepController} calls it between a forward pass and its
     * update.
     */
    public Node toNode() {
        return new Node()
                .put("restarts", restartCount)
                .put("step", step)
                .put("batches", batches.toNode())
                .put("trend", divergenceDetector.toNode())
                .putTensors(
                        "state",
                        adam.getStateMatrices().stream().map(Tensor::of).toList());
    }

    private void restoreState(Node savedState) {
        step = savedState.getInt("step");
        batches.restorePosition(savedState.getNode("batches"));
        divergenceDetector = DivergenceDetector.fromNode(savedState.getNode("trend"));
        adam.restoreState(savedState.getTensors("state"), step);
        runForwardPass();
    }

    private void runInitialPass(double untrainedLoss) {
        double loss = runForwardPass();
        if (!initializedChain.untrained && loss > untrainedLoss) {
            // On changed data, a warm start can begin above the untrained loss. That is not divergence.
            divergenceDetector = new DivergenceDetector(loss);
        }
        divergenceDetector.addLoss(loss);
    }

    private static double computeLearningRate(FlowHyperparameters hyperparameters, int restartCount) {
        return restartCount == 0
                ? hyperparameters.learningRate()
                : Math.min(1, computeLearningRate(hyperparameters, restartCount - 1) / 8);
    }

    /** Returns null if training diverges. */
    private @Nullable Result runOptimizer(StepController controller) {
        while (!divergenceDetector.hasDiverged()) {
            double stepFraction = step / (double) hyperparameters.iterations(),
                    completedFraction = controller.advanceSchedule(stepFraction, divergenceDetector.getRecentLoss());
            if (completedFraction < 0 || completedFraction >= 1) {
                return new Result(
                        toChain(),
                        initializedChain.controlCount,
                        step,
                        learningRate,
                        completedFraction < 0 ? stepFraction : 1);
            }
            try (TrainingPhase _ = TrainingPhase.beginPhase("adjoint")) {
                objective.adjoint();
            }
            try (TrainingPhase _ = TrainingPhase.beginPhase("update")) {
                // Learning rate schedule: linear warm-up, constant for the first third, then linear decay to 0.
                adam.applyStep(learningRate
                        * Math.min(1, (step + 1.0) / WARM_UP_STEPS)
                        * Math.min(1, 1.5 * (1 - completedFraction)));
            }
            step++;
            divergenceDetector.addLoss(runForwardPass());
        }
        return null;
    }

    private double runForwardPass() {
        WindowSource.Window window = batches.drawBatch();
        int[] batchRows = batches.getBatchRows();
        Matrix points = initializedChain.points;
        try (TrainingPhase _ = TrainingPhase.beginPhase("forward")) {
            random.seekToStep(step);
            dense.gatherRows(window.x(), batchRows, points.rows(points.rows() - batchRows.length, points.rows()));

            return objective.forward(points, window.target(), window.weights(), batchRows, 1.0 / batchRows.length);
        } catch (NonFiniteException exception) {
            return Double.NaN;
        }
    }
}
