package org.diffeo4j.internal.train.distributed;

import static org.diffeo4j.internal.settings.SettingCatalog.BATCH_SIZE;
import static org.diffeo4j.internal.settings.SettingCatalog.LEARNING_RATE;

import java.lang.foreign.Arena;
import java.util.Iterator;
import java.util.Objects;
import org.diffeo4j.internal.dataset.MinibatchStream;
import org.diffeo4j.internal.dataset.WindowSource;
import org.diffeo4j.internal.store.Node;
import org.diffeo4j.internal.train.flow.FlowTrainingRun;
import org.diffeo4j.simd.Workspace;
import org.jspecify.annotations.Nullable;

/**
 * One worker's task in a round: resumes a {@link FlowTrainingRun} on one shard from the last averaged state.
 *
 * @param state the Adam state, with the divergence detector's state as its metadata
 * @param restartCount the number of divergences so far, which determines the learning rate reduction
 */
record LocalStepsTask(ModelSpec modelSpec, RoundSchedule schedule, int round, int restartCount, WeightedAverage state)
        implements Partitions.Task<byte[], WeightedAverage> {
    @Override
    public WeightedAverage run(int shard, int threadCount, Iterator<byte[]> packedShards) {
        try (Workspace workspace = modelSpec.openWorkspace(threadCount);
                Arena arena = Arena.ofShared()) {
            WindowSource.Window window = modelSpec.layout().unpackShard(arena, packedShards.next());
            if (window.trainingRows().length == 0) {
                return WeightedAverage.EMPTY;
            }
            ModelSpec.Replica replica = modelSpec.createReplica(
                    workspace,
                    settings -> settings.with(BATCH_SIZE, schedule.batchSize())
                            .with(LEARNING_RATE, schedule.learningRate()));
            int firstStep = schedule.getFirstStep(round);
            Node savedState = new Node()
                    .put("restarts", restartCount)
                    .put("step", firstStep)
                    .put("batches", MinibatchStream.createStartPosition((long) shard << Integer.SIZE | firstStep))
                    .put("trend", state.getMetadata())
                    .putTensors("state", state.getTensors());
            RoundController controller = new RoundController();
            FlowTrainingRun.trainChain(
                    workspace,
                    modelSpec.loss(),
                    window.target().outputCount(),
                    replica.hyperparameters(),
                    replica.initializer(),
                    new WindowSource.InMemorySource(window),
                    replica.settings(),
                    controller,
                    savedState);
            return controller.result;
        }
    }

    /** Stops a run at the end of the round, or as soon as it restarts, because all workers must restart together. */
    private final class RoundController implements FlowTrainingRun.StepController {
        private @Nullable FlowTrainingRun run;
        private boolean restarted;
        private int step = schedule.getFirstStep(round);
        private WeightedAverage result = WeightedAverage.DIVERGED;

        @Override
        public void onAttemptStart(FlowTrainingRun attempt) {
            restarted = run != null;
            run = attempt;
        }

        @Override
        public double advanceSchedule(double stepFraction, double loss) {
            if (restarted) {
                return -1;
            }
            if (step < schedule.getFirstStep(round + 1)) {
                return (double) step++ / schedule.stepCount();
            }
            Node finalState = Objects.requireNonNull(run).toNode();
            result = WeightedAverage.of(1, loss, finalState.getTensors("state"), finalState.getNode("trend"));
            return -1;
        }
    }
}
