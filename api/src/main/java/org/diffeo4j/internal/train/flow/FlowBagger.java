package org.diffeo4j.internal.train.flow;

import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.diffeo4j.internal.dataset.EncodedRows;
import org.diffeo4j.internal.dataset.Fold;
import org.diffeo4j.internal.layer.Chain;
import org.diffeo4j.internal.layer.FitResult;
import org.diffeo4j.internal.train.BaggedModel;
import org.diffeo4j.internal.train.TrainingContext;
import org.diffeo4j.internal.train.TrainingMonitor;
import org.diffeo4j.options.Scaling;
import org.diffeo4j.simd.Workspace;
import org.jspecify.annotations.Nullable;

/** Trains flows on scaled columns, with a linear map in place of embeddings, for an ensemble to compare and blend. */
public final class FlowBagger {
    private final TrainingContext context;
    private final TrainingPlanner planner;

    public FlowBagger(TrainingContext context) {
        this.context = context;
        planner = new TrainingPlanner(context, context.trainingSet().getTotalRowCount());
    }

    /** Trains one short run with the default hyperparameters on each fold. Returns null if the fit was stopped. */
    public @Nullable BaggedModel trainTrials(List<Fold> folds) {
        return trainFolds(
                planner.getSelector().selectHyperparameters(Set.of(), HyperparameterSelector.Fidelity.MEDIUM), folds);
    }

    /** Searches for hyperparameters, and trains them on each fold. Returns null if the fit was stopped. */
    public @Nullable BaggedModel trainSearched(List<Fold> folds) {
        SearchSelection selection = planner.createPlan().selection();
        return trainFolds(
                planner.getSelector().selectHyperparameters(selection.candidates(), selection.fidelity()), folds);
    }

    /** Returns whether the columns probably share one unit, as pixels do. */
    public boolean hasSharedScale() {
        return planner.getSelector().scalings().getFirst() == Scaling.SHARED;
    }

    /** Returns what {@link FlowTrainer#fit} would, reusing the encoded rows. */
    public FitResult trainSingleFlow() {
        return FlowTrainer.train(context, planner);
    }

    private @Nullable BaggedModel trainFolds(FlowHyperparameters hyperparameters, List<Fold> folds) {
        EncodedRows data = planner.getEncodedRows(hyperparameters.scaling());
        TrainingMonitor monitor = context.monitor();
        Chain[] chains = new Chain[folds.size()];
        double[][] outputs = new double[folds.size()][];
        context.workspace().forEach(folds.size(), k -> {
            try (Workspace workspace = TrainingContext.openWorkspace(context.settings(), 1)) {
                Chain chain = FlowTrainingRun.trainChain(
                                workspace,
                                context.trainingSet(),
                                data,
                                hyperparameters,
                                folds.get(k).trainingRows(),
                                context.settings(),
                                (fraction, loss) -> monitor.reportProgress("choosing", 0, loss) && monitor.hasTimeLeft()
                                        ? fraction
                                        : -1)
                        .chain();
                chains[k] = new Chain(
                        Stream.concat(data.projection().stream(), chain.body().stream())
                                .toList(),
                        chain.head());
                int[] rows = folds.get(k).validationRows();
                outputs[k] = rows.length == 0
                        ? new double[0]
                        : chain.createBatchMap(workspace)
                                .apply(data.copyRows(workspace, rows))
                                .toArray();
            }
        });
        return monitor.hasTimeLeft()
                ? new BaggedModel(
                        data.encoder(),
                        List.of(chains),
                        Arrays.stream(outputs).flatMapToDouble(Arrays::stream).toArray())
                : null;
    }
}
