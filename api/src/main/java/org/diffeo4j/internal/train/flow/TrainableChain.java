package org.diffeo4j.internal.train.flow;

import java.util.ArrayList;
import java.util.List;
import java.util.random.RandomGenerator;
import org.diffeo4j.internal.dataset.EncodedRows;
import org.diffeo4j.internal.layer.Affine;
import org.diffeo4j.internal.layer.Chain;
import org.diffeo4j.internal.layer.Flow;
import org.diffeo4j.internal.layer.Layer;
import org.diffeo4j.internal.layer.LocalField;
import org.diffeo4j.internal.loss.Loss;
import org.diffeo4j.internal.loss.Target;
import org.diffeo4j.internal.numeric.PrincipalComponents;
import org.diffeo4j.internal.stage.AffineStage;
import org.diffeo4j.internal.stage.AnchoredFlowStage;
import org.diffeo4j.internal.stage.LinearStage;
import org.diffeo4j.internal.stage.LocalFieldStage;
import org.diffeo4j.internal.stage.NoiseStage;
import org.diffeo4j.internal.stage.Objective;
import org.diffeo4j.internal.stage.PoolingStage;
import org.diffeo4j.internal.stage.RadialStep;
import org.diffeo4j.internal.stage.Stage;
import org.diffeo4j.internal.stage.WarpStage;
import org.diffeo4j.internal.store.Tensor;
import org.diffeo4j.internal.train.FlowStructure;
import org.diffeo4j.simd.DenseAlgebra;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.RadialKernel;
import org.diffeo4j.simd.Workspace;

/** The trainable stages of a model: warp, linear map, flow and head. Penalty weights are divided by the row count. */
public record TrainableChain(List<Stage> body, LinearStage head) {
    // Learning rates are divided by √dimension, so that the step length is roughly independent of the dimension. Those
    // of the flow are in units of the kernel scale.

    static final double HEAD_LEARNING_RATE = 0.03;
    private static final double WARP_LEARNING_RATE = 0.08;
    private static final int WARP_SEGMENT_COUNT = 16;

    /** The warp's ridge, as a multiple of the energy weight. */
    private static final double WARP_RIDGE = 3;

    /** Builds an untrained chain whose input is the control point anchors followed by a batch. */
    static TrainableChain of(
            Workspace workspace,
            EncodedRows data,
            Target target,
            FlowHyperparameters hyperparameters,
            Matrix anchors,
            int batchSize,
            long rowCount,
            RandomGenerator random) {
        FlowStructure structure = hyperparameters.structure();
        if (structure.graph() != null) {
            return new GraphChainBuilder(workspace, hyperparameters, structure.graph(), anchors.columns())
                    .buildChain(data, target, anchors, batchSize, rowCount, random);
        }
        List<Stage> body = new ArrayList<>();
        int projectedDimension = hyperparameters.getProjectedDimension(data),
                dimension = projectedDimension + hyperparameters.getAddedDimensionCount(data);
        int readDimension =
                CoordinateRange.getReadRange(structure, 0, dimension).getSize();
        double inverseRowCount = 1.0 / rowCount,
                rateFactor = 1 / Math.sqrt(readDimension),
                scale = hyperparameters.scale();
        if (hyperparameters.warp()) {
            Matrix sample = data.copyRows(workspace, data.sampleRows());
            body.add(new WarpStage(
                    workspace,
                    sample,
                    WARP_SEGMENT_COUNT,
                    WARP_LEARNING_RATE,
                    WARP_RIDGE * hyperparameters.energyWeight() * inverseRowCount));
        }
        Matrix initialWeights = workspace.matrix(anchors.columns(), dimension);
        Tensor directions = hyperparameters.reducesDimension()
                ? PrincipalComponents.computeLeadingComponents(
                        workspace, data.copyRows(workspace, data.sampleRows()), projectedDimension)
                : data.directions();
        directions.copyTo(initialWeights.columns(0, projectedDimension));
        // If the dimension allows, initialize the second half of an invertible flow's coordinates as a copy of the
        // first.
        boolean duplicatesInput = readDimension + projectedDimension <= dimension;
        if (duplicatesInput) {
            directions.copyTo(initialWeights.columns(readDimension, readDimension + projectedDimension));
        }
        LinearStage linear = new LinearStage(
                workspace,
                Affine.ofWeights(initialWeights),
                hyperparameters.linearLearningRate() * rateFactor,
                0,
                hyperparameters.decay() * inverseRowCount);
        body.add(
                hyperparameters.noise() == 0
                        ? linear
                        : new NoiseStage(
                                workspace, linear, batchSize, anchors.columns(), hyperparameters.noise(), random));
        RadialKernel kernel = RadialKernel.of(hyperparameters.kernel(), scale);
        if (structure.invertible() || structure.affine()) {
            body.addAll(createPerStepStages(
                    workspace,
                    hyperparameters,
                    kernel,
                    linear.forward(anchors),
                    hyperparameters.energyWeight() * inverseRowCount));
        } else {
            body.add(AnchoredFlowStage.createAnchored(
                    workspace,
                    kernel,
                    hyperparameters.stepCount(),
                    linear.forward(anchors),
                    new RadialStep.Rates(
                            AnchoredFlowStage.MOMENTUM_RATE * rateFactor * scale,
                            AnchoredFlowStage.OFFSET_RATE * rateFactor * scale,
                            hyperparameters.energyWeight()
                                    * inverseRowCount
                                    / (scale * scale)
                                    / hyperparameters.stepCount())));
        }
        Matrix weights = workspace.matrix(dimension, target.outputCount());
        initializeHeadWeights(weights.rows(projectedDimension, duplicatesInput ? readDimension : dimension), random);
        if (duplicatesInput) {
            new DenseAlgebra(workspace)
                    .copy(
                            weights.rows(projectedDimension, dimension - readDimension),
                            weights.rows(readDimension + projectedDimension, dimension));
        }
        return new TrainableChain(
                body,
                new LinearStage(
                        workspace,
                        Affine.ofWeights(weights),
                        HEAD_LEARNING_RATE,
                        HEAD_LEARNING_RATE,
                        hyperparameters.ridge() * inverseRowCount));
    }

    public Objective createObjective(Workspace workspace, Loss loss) {
        return new Objective(workspace, body, head, loss);
    }

    public Chain toChain() {
        if (!body.isEmpty() && body.getLast() instanceof PoolingStage poolingStage) {
            return new Chain(toLayers(body.subList(0, body.size() - 1)), poolingStage.composeWithHead(head.toLayer()));
        }
        return new Chain(toLayers(body), head.toLayer());
    }

    private static List<Layer> toLayers(List<Stage> stages) {
        return Flow.mergeAdjacentFlows(stages.stream().map(Stage::toLayer).toList());
    }

    private static List<Stage> createPerStepStages(
            Workspace workspace,
            FlowHyperparameters hyperparameters,
            RadialKernel kernel,
            Matrix anchors,
            double energyWeight) {
        FlowStructure structure = hyperparameters.structure();
        int dimension = anchors.columns();
        List<Stage> stages = new ArrayList<>();
        for (int t = 0; t < hyperparameters.stepCount(); t++) {
            if (structure.affine()) {
                Affine zeroVelocity = Affine.ofWeights(workspace.matrix(dimension, dimension));
                stages.add(new AffineStage(
                        workspace,
                        zeroVelocity,
                        energyWeight / Math.pow(hyperparameters.scale(), 2),
                        structure.invertible()));
            }
            CoordinateRange readRange = CoordinateRange.getReadRange(structure, t, dimension);
            LocalField.Component component = LocalFieldStage.createZeroComponent(
                    readRange.toPatches(dimension),
                    CoordinateRange.getUpdateRange(structure, t, dimension).toPatches(dimension),
                    kernel,
                    Tensor.of(anchors.columns(readRange.from(), readRange.to())));
            stages.add(new LocalFieldStage(
                    workspace,
                    new LocalField(List.of(component)),
                    anchors.rows(),
                    hyperparameters.stepCount(),
                    energyWeight));
        }
        return stages;
    }

    /**
     * Initializes the head to read only the dummy dimensions, so that each output gives the flow a nonzero gradient.
     */
    private static void initializeHeadWeights(Matrix dummyWeights, RandomGenerator random) {
        for (int k = 0; k < dummyWeights.rows(); k++) {
            for (int output = 0; output < dummyWeights.columns(); output++) {
                // Assign each output a dominant dummy dimension, cycling if there are more outputs than dimensions.
                dummyWeights.set(
                        k, output, (k == output % dummyWeights.rows() ? 1.5 : 0) + 0.6 * random.nextGaussian());
            }
        }
    }
}
