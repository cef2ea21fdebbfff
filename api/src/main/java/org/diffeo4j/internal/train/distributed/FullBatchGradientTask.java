package org.diffeo4j.internal.train.distributed;

import static org.diffeo4j.internal.settings.SettingCatalog.NOISE;

import java.lang.foreign.Arena;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.diffeo4j.internal.dataset.WindowSource;
import org.diffeo4j.internal.optim.Lbfgs;
import org.diffeo4j.internal.optim.Parameter;
import org.diffeo4j.internal.optim.ParameterVector;
import org.diffeo4j.internal.stage.Objective;
import org.diffeo4j.internal.store.Node;
import org.diffeo4j.internal.store.Tensor;
import org.diffeo4j.internal.train.flow.FlowTrainingRun;
import org.diffeo4j.simd.DenseAlgebra;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.NonFiniteException;
import org.diffeo4j.simd.Workspace;

/**
 * Computes the objective and its gradient on one shard. Each batch yields its mean loss plus the penalties, so the
 * row-weighted mean over batches is the objective of all rows, with the penalties counted once.
 *
 * @param parameterValues the values of the parameters returned by {@link #getTrainableParameters}
 */
record FullBatchGradientTask(ModelSpec modelSpec, WeightedAverage parameterValues)
        implements Partitions.Task<byte[], WeightedAverage> {
    private static final int BATCH_SIZE = 2048;

    static List<Parameter> getTrainableParameters(Objective objective) {
        return objective.getParameters().stream()
                .filter(parameter -> parameter.learningRate() > 0)
                .toList();
    }

    /**
     * Returns the objective over all shards, and its gradient with respect to {@code parameters}, at their current
     * values.
     */
    static WeightedAverage evaluateObjective(
            Partitions<byte[]> shards, ModelSpec modelSpec, List<Parameter> parameters) {
        WeightedAverage parameterValues = WeightedAverage.of(
                1, 0, parameters.stream().map(Parameter::value).map(Tensor::of).toList(), new Node());
        return parameterValues.hasDiverged()
                ? parameterValues
                : shards.reduce(new FullBatchGradientTask(modelSpec, parameterValues), WeightedAverage::merge);
    }

    /** Updates the parameters by L-BFGS, with each one scaled by its learning rate. */
    static void minimizeObjective(
            Workspace workspace,
            Partitions<byte[]> shards,
            ModelSpec modelSpec,
            List<Parameter> parameters,
            int maxSteps) {
        ParameterVector vector = new ParameterVector(workspace);
        parameters.forEach(parameter -> vector.addAbsolute(parameter, _ -> parameter.learningRate()));
        Lbfgs.minimize(
                vector.toFunction(() -> {
                    WeightedAverage result = evaluateObjective(shards, modelSpec, parameters);
                    List<Tensor> gradients = result.hasDiverged() ? List.of() : result.getTensors();
                    IntStream.range(0, gradients.size())
                            .forEach(k ->
                                    gradients.get(k).copyTo(parameters.get(k).gradient()));
                    return result.loss();
                }),
                maxSteps,
                _ -> true);
    }

    @Override
    public WeightedAverage run(int shard, int threadCount, Iterator<byte[]> packedShards) {
        try (Workspace workspace = modelSpec.openWorkspace(threadCount);
                Arena arena = Arena.ofShared()) {
            WindowSource.Window window = modelSpec.layout().unpackShard(arena, packedShards.next());
            return window.trainingRows().length == 0 ? WeightedAverage.EMPTY : evaluateWindow(workspace, window);
        } catch (NonFiniteException exception) {
            return WeightedAverage.DIVERGED;
        }
    }

    private WeightedAverage evaluateWindow(Workspace workspace, WindowSource.Window window) {
        ModelSpec.Replica replica = modelSpec.createReplica(workspace, settings -> settings.with(NOISE, 0.0));
        FlowTrainingRun.InitializedChain initializedChain =
                replica.initializer().initializeChain(BATCH_SIZE, modelSpec.rowCount(), new SplittableRandom(0));
        Objective objective = initializedChain
                .chain()
                .createObjective(
                        workspace,
                        modelSpec.loss().withSmoothing(replica.hyperparameters().smoothing()));
        List<Parameter> parameters = getTrainableParameters(objective);
        List<Tensor> valueTensors = parameterValues.getTensors();
        for (int k = 0; k < valueTensors.size(); k++) {
            valueTensors.get(k).copyTo(parameters.get(k).value());
        }
        int rowCount = window.trainingRows().length,
                anchorCount = initializedChain.points().rows() - BATCH_SIZE;
        List<Tensor> meanGradients = copyGradients(parameters);
        double loss = 0;
        for (int from = 0; from < rowCount; from += BATCH_SIZE) {
            int[] batchRows = Arrays.copyOfRange(window.trainingRows(), from, Math.min(rowCount, from + BATCH_SIZE));
            Matrix points = initializedChain.points().rows(0, anchorCount + batchRows.length);
            new DenseAlgebra(workspace).gatherRows(window.x(), batchRows, points.rows(anchorCount, points.rows()));
            double batchFraction = (double) batchRows.length / (from + batchRows.length);
            loss += batchFraction
                    * (objective.forward(points, window.target(), window.weights(), batchRows, 1.0 / batchRows.length)
                            + objective.computePenalty()
                            - loss);
            objective.adjoint();
            WeightedAverage.interpolateInPlace(meanGradients, copyGradients(parameters), batchFraction);
        }
        return WeightedAverage.of(rowCount, loss, meanGradients, new Node());
    }

    private static List<Tensor> copyGradients(List<Parameter> parameters) {
        return parameters.stream().map(Parameter::gradient).map(Tensor::of).toList();
    }
}
