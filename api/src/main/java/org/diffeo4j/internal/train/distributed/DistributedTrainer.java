package org.diffeo4j.internal.train.distributed;

import static org.diffeo4j.internal.settings.SettingCatalog.BATCH_SIZE;
import static org.diffeo4j.internal.settings.SettingCatalog.SEARCH;
import static org.diffeo4j.internal.settings.SettingCatalog.SEED;

import java.util.SplittableRandom;
import org.diffeo4j.data.Table;
import org.diffeo4j.internal.dataset.EncodedRows;
import org.diffeo4j.internal.dataset.TrainingSet;
import org.diffeo4j.internal.layer.FitResult;
import org.diffeo4j.internal.optim.Adam;
import org.diffeo4j.internal.optim.DivergenceDetector;
import org.diffeo4j.internal.settings.Settings;
import org.diffeo4j.internal.stage.Objective;
import org.diffeo4j.internal.store.Tensor;
import org.diffeo4j.internal.train.Provenance;
import org.diffeo4j.internal.train.Trainer;
import org.diffeo4j.internal.train.TrainingContext;
import org.diffeo4j.internal.train.flow.FinalTrainingRun;
import org.diffeo4j.internal.train.flow.FlowHyperparameters;
import org.diffeo4j.internal.train.flow.FlowTrainingRun;
import org.diffeo4j.internal.train.flow.HyperparameterSearch;
import org.diffeo4j.internal.train.flow.HyperparameterSelector;
import org.diffeo4j.internal.train.flow.SearchSelection;
import org.diffeo4j.internal.train.flow.TrainingPlanner;
import org.diffeo4j.simd.Workspace;

/**
 * Trains the {@code flow} method on a cluster. The driver selects the encoder, hyperparameters and control points from
 * a sample, as a local fit does. Workers then run the final training in parallel, and their states are averaged after
 * each round of the {@link RoundSchedule}.
 */
public final class DistributedTrainer implements Trainer {
    private final Partitions<Table> source;
    private final long rowCount;
    private final TargetEncoder targetEncoder;
    private final LazyTransient<Settings> serializableSettings;
    private final DistributedTrainingConfig config;

    /** @param rowCount the number of training rows in {@code source} */
    public DistributedTrainer(
            Partitions<Table> source,
            long rowCount,
            TargetEncoder targetEncoder,
            LazyTransient<Settings> settings,
            DistributedTrainingConfig config) {
        this.source = source;
        this.rowCount = rowCount;
        this.targetEncoder = targetEncoder;
        serializableSettings = settings;
        this.config = config;
    }

    @Override
    public FitResult fit(TrainingSet sample, Settings settings) {
        try (TrainingContext context = TrainingContext.open(sample, settings)) {
            Workspace workspace = context.workspace();
            TrainingPlanner planner = new TrainingPlanner(context, rowCount);
            HyperparameterSelector selector = planner.getSelector();
            SearchSelection selection = planner.createPlan().selection();
            FlowHyperparameters hyperparameters =
                    selector.selectHyperparameters(selection.candidates(), selection.fidelity());
            EncodedRows data = planner.getEncodedRows(hyperparameters.scaling());
            FlowTrainingRun.InitializedChain initializedChain = FlowTrainingRun.createUntrainedInitializer(
                            workspace, sample, data, hyperparameters, sample.trainingRows(), settings)
                    .initializeChain(1, rowCount, new SplittableRandom(settings.get(SEED)));
            Provenance provenance =
                    planner.describeSelection(selection, hyperparameters, initializedChain.controlCount());
            ModelSpec modelSpec = ModelSpec.of(
                    workspace, serializableSettings, sample.loss(), selector, selection, data, initializedChain);
            FlowTrainingRun.Result result =
                    trainChain(context, modelSpec, hyperparameters, initializedChain, provenance);
            return new FinalTrainingRun(context).createFitResult(data, result, selection.getLogitScale(), provenance);
        }
    }

    private FlowTrainingRun.Result trainChain(
            TrainingContext context,
            ModelSpec modelSpec,
            FlowHyperparameters hyperparameters,
            FlowTrainingRun.InitializedChain initializedChain,
            Provenance provenance) {
        RoundSchedule schedule = RoundSchedule.of(
                config,
                source.parallelism(),
                rowCount,
                modelSpec.layout().getBytesPerRow(),
                hyperparameters,
                context.settings());
        provenance
                .put(BATCH_SIZE, schedule.batchSize())
                .put("workers", schedule.workerCount())
                .put("rounds", schedule.roundCount());
        double initialLoss = modelSpec.loss().getInitialLoss(modelSpec.layout().outputCount());
        Objective objective = initializedChain.chain().createObjective(context.workspace(), modelSpec.loss());
        Adam adam = new Adam(context.workspace(), objective.getParameters());
        WeightedAverage initialState = WeightedAverage.of(
                1,
                initialLoss,
                adam.getStateMatrices().stream().map(Tensor::of).toList(),
                new DivergenceDetector(initialLoss).toNode());
        int restartCount = 0;
        try (Partitions<byte[]> shards = source.shuffleToShards(
                schedule.shardCount(),
                ShardLayout.createShuffleTask(modelSpec, targetEncoder, schedule.shardCount()))) {
            WeightedAverage finalState = runRounds(context, shards, modelSpec, schedule, initialState, restartCount);
            // The loop terminates: a worker throws if it diverges at the lowest learning rate.
            while (finalState.hasDiverged()) {
                finalState = runRounds(context, shards, modelSpec, schedule, initialState, ++restartCount);
            }
            if (restartCount > 0) {
                provenance.put("restarts", restartCount);
            }
            adam.restoreState(finalState.getTensors(), schedule.stepCount());
            if (config.fullBatchSteps() > 0) {
                FullBatchGradientTask.minimizeObjective(
                        context.workspace(),
                        shards,
                        modelSpec,
                        FullBatchGradientTask.getTrainableParameters(objective),
                        config.fullBatchSteps());
                provenance.put("full-batch-steps", config.fullBatchSteps());
            }
        }
        // Stage.toLayer() reflects the last forward pass, so run one with the final parameters.
        objective.transformPoints(initializedChain.points());
        return new FlowTrainingRun.Result(
                initializedChain.chain().toChain(),
                initializedChain.controlCount(),
                schedule.stepCount(),
                schedule.learningRate(),
                1);
    }

    private WeightedAverage runRounds(
            TrainingContext context,
            Partitions<byte[]> shards,
            ModelSpec modelSpec,
            RoundSchedule schedule,
            WeightedAverage initialState,
            int restartCount) {
        double searchFraction = context.settings().get(SEARCH) ? HyperparameterSearch.TIME_FRACTION : 0;
        WeightedAverage state = initialState;
        RoundMomentum momentum = new RoundMomentum(schedule, initialState);
        for (int round = 0; round < schedule.roundCount() && !state.hasDiverged(); round++) {
            int firstShard = schedule.getFirstShard(round);
            LocalStepsTask task = new LocalStepsTask(modelSpec, schedule, round, restartCount, state);
            state = momentum.computeNextState(
                    round,
                    state,
                    shards.reduce(firstShard, firstShard + schedule.workerCount(), task, WeightedAverage::merge));
            context.monitor()
                    .reportProgress(
                            "training",
                            searchFraction + (1 - searchFraction) * (round + 1) / schedule.roundCount(),
                            state.loss());
        }
        return state;
    }
}
