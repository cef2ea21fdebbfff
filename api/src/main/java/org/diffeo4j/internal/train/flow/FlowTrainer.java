package org.diffeo4j.internal.train.flow;

import static org.diffeo4j.internal.settings.SettingCatalog.SEARCH;

import org.diffeo4j.internal.dataset.EncodedRows;
import org.diffeo4j.internal.dataset.TrainingSet;
import org.diffeo4j.internal.layer.FitResult;
import org.diffeo4j.internal.settings.Settings;
import org.diffeo4j.internal.store.Node;
import org.diffeo4j.internal.train.Trainer;
import org.diffeo4j.internal.train.TrainingContext;

/** Trains the {@code flow} method: selects hyperparameters on validation rows, then trains on all rows. */
public final class FlowTrainer {
    private FlowTrainer() {}

    /** Implements {@link Trainer}. */
    public static FitResult fit(TrainingSet trainingSet, Settings settings) {
        try (TrainingContext context = TrainingContext.open(trainingSet, settings)) {
            return train(context, new TrainingPlanner(context, trainingSet.getTotalRowCount()));
        }
    }

    static FitResult train(TrainingContext context, TrainingPlanner planner) {
        TrainingSet trainingSet = context.trainingSet();
        Settings settings = context.settings();
        FinalTrainingRun run = new FinalTrainingRun(context);
        Node savedSelection = run.getSavedSelection();
        TrainingPlanner.Plan plan = savedSelection == null
                ? planner.createPlan()
                : new TrainingPlanner.Plan(SearchSelection.fromNode(savedSelection), null);
        SearchSelection selection = plan.selection();
        FlowHyperparameters hyperparameters =
                planner.getSelector().selectHyperparameters(selection.candidates(), selection.fidelity());
        EncodedRows data = planner.getEncodedRows(hyperparameters.scaling());
        FlowTrainingRun.ChainInitializer initializer = FlowTrainingRun.createUntrainedInitializer(
                context.workspace(), trainingSet, data, hyperparameters, trainingSet.trainingRows(), settings);
        FlowTrainingRun.Result result = run.trainChain(
                data,
                hyperparameters,
                initializer,
                selection.toNode(),
                settings.get(SEARCH) ? HyperparameterSearch.TIME_FRACTION : 0);
        HyperparameterSearch.CandidateResult best = plan.bestResult();
        if (best != null
                && result.completedFraction() < 0.5
                && (best.complete()
                        || result.iterationCount() < best.firstFoldResult().iterationCount())) {
            // Stopped early: a completed search trial is more accurate than an incomplete final run.
            hyperparameters = best.hyperparameters();
            result = best.firstFoldResult();
            data = planner.getEncodedRows(hyperparameters.scaling());
        }
        return run.createFitResult(
                data,
                result,
                selection.getLogitScale(),
                planner.describeSelection(selection, hyperparameters, result.controlCount()));
    }
}
