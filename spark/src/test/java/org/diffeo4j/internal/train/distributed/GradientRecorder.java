package org.diffeo4j.internal.train.distributed;

import static org.diffeo4j.internal.settings.SettingCatalog.NOISE;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.diffeo4j.data.Table;
import org.diffeo4j.internal.loss.Target;
import org.diffeo4j.internal.optim.Parameter;
import org.diffeo4j.internal.stage.Objective;
import org.diffeo4j.internal.store.Tensor;
import org.diffeo4j.internal.train.flow.FlowTrainingRun;
import org.diffeo4j.simd.Workspace;

/** Records the first distributed gradient of a fit, and recomputes it on a single machine. */
public record GradientRecorder<T>(Partitions<T> delegate, List<RecordedCall> calls) implements Partitions<T> {
    public record ObjectiveGradient(double objective, List<double[]> gradient) {}

    record RecordedCall(FullBatchGradientTask task, WeightedAverage result) {}

    public GradientRecorder(Partitions<T> delegate) {
        this(delegate, new ArrayList<>());
    }

    public ObjectiveGradient getDistributedGradient() {
        WeightedAverage result = calls.getFirst().result;
        return new ObjectiveGradient(
                result.loss(), result.getTensors().stream().map(Tensor::values).toList());
    }

    /** Evaluates all rows as one batch, without sharding or averaging. */
    public ObjectiveGradient computeLocalGradient(Table rows, Target target, double[] weights) {
        FullBatchGradientTask task = calls.getFirst().task;
        ModelSpec modelSpec = task.modelSpec();
        try (Workspace workspace = modelSpec.openWorkspace(1)) {
            ModelSpec.Replica replica = modelSpec.createReplica(workspace, settings -> settings.with(NOISE, 0.0));
            FlowTrainingRun.InitializedChain trainingState =
                    replica.initializer().initializeChain(rows.rows(), rows.rows(), new SplittableRandom(0));
            modelSpec
                    .createEmbedding(workspace)
                    .embedRows(
                            rows,
                            trainingState
                                    .points()
                                    .rows(
                                            trainingState.controlCount(),
                                            trainingState.points().rows()));
            Objective objective = trainingState
                    .chain()
                    .createObjective(
                            workspace,
                            modelSpec
                                    .loss()
                                    .withSmoothing(replica.hyperparameters().smoothing()));
            List<Parameter> parameters = FullBatchGradientTask.getTrainableParameters(objective);
            Iterator<Tensor> values = task.parameterValues().getTensors().iterator();
            parameters.forEach(parameter -> values.next().copyTo(parameter.value()));
            double loss = objective.forward(
                    trainingState.points(),
                    target,
                    weights,
                    IntStream.range(0, rows.rows()).toArray(),
                    1.0 / rows.rows());
            double penalty = objective.computePenalty();
            objective.adjoint();
            return new ObjectiveGradient(
                    loss + penalty,
                    parameters.stream()
                            .map(parameter -> parameter.gradient().toArray())
                            .toList());
        }
    }

    @Override
    public int getPartitionCount() {
        return delegate.getPartitionCount();
    }

    @Override
    public int parallelism() {
        return delegate.parallelism();
    }

    @Override
    public <R extends Serializable> R reduce(int startPartition, int endPartition, Task<T, R> task, Merger<R> merge) {
        R result = delegate.reduce(startPartition, endPartition, task, merge);
        if ((Object) task instanceof FullBatchGradientTask gradientTask) {
            calls.add(new RecordedCall(gradientTask, (WeightedAverage) result));
        }
        return result;
    }

    @Override
    public Partitions<byte[]> shuffleToShards(int shardCount, Task<T, Iterator<ShuffleBlock>> partitioner) {
        return new GradientRecorder<>(delegate.shuffleToShards(shardCount, partitioner), calls);
    }

    @Override
    public void close() {
        delegate.close();
    }
}
