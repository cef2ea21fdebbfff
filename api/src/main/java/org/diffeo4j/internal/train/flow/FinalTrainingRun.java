package org.diffeo4j.internal.train.flow;

import static org.diffeo4j.internal.settings.SettingCatalog.CHECKPOINT;
import static org.diffeo4j.internal.settings.SettingCatalog.INVERTIBLE;
import static org.diffeo4j.internal.settings.SettingCatalog.ITERATIONS;
import static org.diffeo4j.internal.settings.SettingCatalog.LEARNING_RATE;
import static org.diffeo4j.internal.settings.SettingCatalog.SEARCH;
import static org.diffeo4j.internal.settings.SettingCatalog.TIME_LIMIT;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import org.diffeo4j.internal.dataset.EncodedRows;
import org.diffeo4j.internal.dataset.OutOfCoreDataset;
import org.diffeo4j.internal.dataset.OutOfCoreWindowSource;
import org.diffeo4j.internal.dataset.TrainingSet;
import org.diffeo4j.internal.dataset.WindowSource;
import org.diffeo4j.internal.layer.Chain;
import org.diffeo4j.internal.layer.FitResult;
import org.diffeo4j.internal.layer.Layer;
import org.diffeo4j.internal.settings.Settings;
import org.diffeo4j.internal.store.Node;
import org.diffeo4j.internal.train.Provenance;
import org.diffeo4j.internal.train.TrainingContext;
import org.diffeo4j.internal.train.TrainingMonitor;
import org.diffeo4j.internal.train.ValidationScorer;
import org.jspecify.annotations.Nullable;

/** The training run that produces the model. It uses all training rows, reports progress and writes checkpoints. */
public final class FinalTrainingRun {
    private final TrainingContext context;
    private final TrainingSet trainingSet;
    private final Settings settings;
    private final TrainingMonitor monitor;
    private final @Nullable Checkpoint checkpoint;
    private final @Nullable Node savedState;

    /** Reads the checkpoint, if there is one. */
    public FinalTrainingRun(TrainingContext context) {
        this.context = context;
        trainingSet = context.trainingSet();
        settings = context.settings();
        monitor = context.monitor();
        checkpoint = !settings.isSet(CHECKPOINT) ? null : new Checkpoint(settings, trainingSet.fingerprint());
        savedState = checkpoint == null ? null : checkpoint.read();
    }

    /** Returns the selection stored in the checkpoint by {@link #trainChain}, or null if the run is not resumed. */
    @Nullable
    Node getSavedSelection() {
        return savedState == null ? null : savedState.getNode("choice");
    }

    /** Trains the chain. {@code searchFraction} is the fraction of the fit's progress used by the search. */
    FlowTrainingRun.Result trainChain(
            EncodedRows data,
            FlowHyperparameters hyperparameters,
            FlowTrainingRun.ChainInitializer initializer,
            Node selection,
            double searchFraction) {
        OutOfCoreDataset outOfCoreDataset = trainingSet.outOfCoreDataset();
        WindowSource windows = outOfCoreDataset == null
                ? WindowSource.of(trainingSet, data, trainingSet.trainingRows())
                : new OutOfCoreWindowSource(
                        context.workspace(), context.arena(), outOfCoreDataset, data, trainingSet.target(), settings);
        double startTimeFraction = Math.min(0.99, monitor.getElapsedFraction());
        Node runState = null;
        if (checkpoint != null && savedState != null) {
            if (!savedState.getString("recipe").equals(CheckpointCodec.encode(hyperparameters))) {
                throw checkpoint.createMismatchException(
                        "was written by a diffeo4j version that selects different hyperparameters");
            }
            startTimeFraction = savedState.getDouble("before");
            monitor.setElapsedTime(Duration.ofNanos(savedState.getLong("nanos")));
            runState = savedState.getNode("run");
        }
        CheckpointingController controller = new CheckpointingController(
                new ValidationScorer(trainingSet, data, settings),
                hyperparameters,
                selection,
                searchFraction,
                startTimeFraction);
        return FlowTrainingRun.trainChain(
                context.workspace(),
                trainingSet.loss(),
                trainingSet.target().outputCount(),
                hyperparameters,
                initializer,
                windows,
                settings,
                controller,
                runState);
    }

    /**
     * Returns the model. Its logits are multiplied by {@code logitScale}, unless validation rows allow recalibration.
     */
    public FitResult createFitResult(
            EncodedRows data, FlowTrainingRun.Result result, double logitScale, Provenance provenance) {
        if (result.iterationCount() == 0 && !monitor.isStopped() && settings.isSet(TIME_LIMIT)) {
            throw new IllegalArgumentException("the time limit of "
                    + settings.get(TIME_LIMIT).toMillis() + " ms passed before the first training step; increase it");
        }
        ValidationScorer scorer = new ValidationScorer(trainingSet, data, settings);
        double calibratedLogitScale = scorer.getRowCount() > 0 && settings.get(SEARCH)
                ? scorer.computeScore(result.chain()).logitScale()
                : logitScale;
        provenance.put(ITERATIONS, result.iterationCount()).put(LEARNING_RATE, result.learningRate());
        if (trainingSet.loss().hasLogits()) {
            provenance.put("temperature", 1 / calibratedLogitScale);
        }
        if (scorer.getRowCount() > 0) {
            provenance.put("validation-error", scorer.computeError(result.chain()));
        }
        List<Layer> body = new ArrayList<>(data.projection());
        body.addAll(result.chain().body());
        Chain chain = new Chain(body, result.chain().head().scale(calibratedLogitScale));
        return new FitResult(
                data.encoder(),
                settings.get(INVERTIBLE) ? InvertibilityEnforcer.enforceInvertibility(chain) : chain,
                provenance.toMap());
    }

    private final class CheckpointingController implements FlowTrainingRun.StepController {
        private final ValidationScorer scorer;
        private final FlowHyperparameters hyperparameters;
        private final Node selection;
        private final double searchFraction;

        /** The fraction of the time limit that had elapsed when the run began. */
        private final double startTimeFraction;

        private @Nullable FlowTrainingRun run;
        private @Nullable ProgressMeter progressMeter;

        CheckpointingController(
                ValidationScorer scorer,
                FlowHyperparameters hyperparameters,
                Node selection,
                double searchFraction,
                double startTimeFraction) {
            this.scorer = scorer;
            this.hyperparameters = hyperparameters;
            this.selection = selection;
            this.searchFraction = searchFraction;
            this.startTimeFraction = startTimeFraction;
        }

        @Override
        public void onAttemptStart(FlowTrainingRun attempt) {
            run = attempt;
            progressMeter = new ProgressMeter(attempt, scorer);
        }

        /** Uses the elapsed fraction of the time limit if it is larger, so that the learning rate still decays to 0. */
        @Override
        public double advanceSchedule(double stepFraction, double loss) {
            if (monitor.isStopped()) {
                // The search was stopped early, so its selection must not be checkpointed as that of a complete search.
                return -1;
            }
            double completedFraction = Math.max(
                    stepFraction, (monitor.getElapsedFraction() - startTimeFraction) / (1 - startTimeFraction));
            boolean shouldContinue;
            try {
                shouldContinue = monitor.reportProgress(Objects.requireNonNull(progressMeter)
                        .measureProgress(
                                completedFraction, searchFraction + (1 - searchFraction) * completedFraction, loss));
            } catch (CancellationException exception) {
                saveCheckpoint();
                throw exception;
            }
            // Update an existing checkpoint on completion, in case saving the model fails.
            if (checkpoint != null
                    && (!shouldContinue || checkpoint.isDue() || (completedFraction >= 1 && checkpoint.exists()))) {
                saveCheckpoint();
            }
            return shouldContinue ? completedFraction : -1;
        }

        private void saveCheckpoint() {
            if (checkpoint != null && run != null && run.isFinite()) {
                checkpoint.write(new Node()
                        .put("choice", selection)
                        .put("recipe", CheckpointCodec.encode(hyperparameters))
                        .put("before", startTimeFraction)
                        .put("nanos", monitor.getElapsedTime().toNanos())
                        .put("run", run.toNode()));
            }
        }
    }
}
