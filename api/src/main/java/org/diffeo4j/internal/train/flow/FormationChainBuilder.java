package org.diffeo4j.internal.train.flow;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.random.RandomGenerator;
import org.diffeo4j.internal.dataset.EncodedRows;
import org.diffeo4j.internal.layer.Affine;
import org.diffeo4j.internal.loss.Target;
import org.diffeo4j.internal.numeric.PrincipalComponents;
import org.diffeo4j.internal.stage.AnchorPassthroughStage;
import org.diffeo4j.internal.stage.AnchoredFlowStage;
import org.diffeo4j.internal.stage.FeatureStage;
import org.diffeo4j.internal.stage.LinearStage;
import org.diffeo4j.internal.stage.NoiseStage;
import org.diffeo4j.internal.stage.RadialStep;
import org.diffeo4j.internal.stage.Stage;
import org.diffeo4j.internal.store.Tensor;
import org.diffeo4j.options.Formation;
import org.diffeo4j.simd.Activation;
import org.diffeo4j.simd.DenseAlgebra;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.RadialKernel;
import org.diffeo4j.simd.Workspace;

/** Builds the untrained stages of a {@link Formation}. Their input is any control point anchors followed by a batch. */
final class FormationChainBuilder {
    private static final double FEATURE_LEARNING_RATE = 0.06;
    private static final double HIDDEN_LEARNING_RATE = 0.05;

    /** The approximate change in a hidden unit's input over the median distance. */
    private static final double HIDDEN_WEIGHT_STD_DEV = 1.5;

    private final Workspace workspace;
    private final FlowHyperparameters hyperparameters;
    private final double inverseRowCount;
    private final RandomGenerator random;
    private final int anchorCount;
    private final List<Stage> body = new ArrayList<>();

    /** The anchors and a row sample, transformed by the stages added so far. Flows are initially the identity. */
    private Matrix points;

    FormationChainBuilder(
            Workspace workspace,
            EncodedRows data,
            FlowHyperparameters hyperparameters,
            Matrix anchors,
            long rowCount,
            RandomGenerator random) {
        this.workspace = workspace;
        this.hyperparameters = hyperparameters;
        this.random = random;
        this.anchorCount = anchors.rows();
        inverseRowCount = 1.0 / rowCount;
        points = workspace.matrix(anchors.rows() + data.sampleRows().length, anchors.columns());
        DenseAlgebra dense = new DenseAlgebra(workspace);
        dense.copy(anchors, points.rows(0, anchors.rows()));
        dense.gatherRows(data.x(), data.sampleRows(), points.rows(anchors.rows(), points.rows()));
    }

    TrainableChain buildChain(Formation formation, Target target, int batchSize) {
        int inputDimension = points.columns();
        List<Formation.Block> blocks = formation.blocks();
        for (int k = 0; k < blocks.size(); k++) {
            switch (blocks.get(k)) {
                case Formation.Linear(int dimension) -> addLinearStage(dimension, k == 0);
                case Formation.ResNet(int width, int stepCount) -> addResNetBlock(width, stepCount);
                case Formation.Kernel kernel when kernel.features() > 0 -> addRandomFeatureFlow(kernel);
                case Formation.Kernel kernel ->
                    addKernelFlow(kernel, blocks.stream().skip(k + 1).anyMatch(FormationChainBuilder::hasControls));
            }
        }
        if (hyperparameters.noise() > 0) {
            body.set(
                    0,
                    new NoiseStage(
                            workspace, body.getFirst(), batchSize, inputDimension, hyperparameters.noise(), random));
        }
        return new TrainableChain(body, createHead(target.outputCount()));
    }

    private LinearStage createHead(int outputCount) {
        Matrix weights = workspace.matrix(points.columns(), outputCount);
        randomizeDummyWeights(weights, 1);
        return new LinearStage(
                workspace,
                Affine.ofWeights(weights),
                TrainableChain.HEAD_LEARNING_RATE,
                TrainableChain.HEAD_LEARNING_RATE,
                hyperparameters.ridge() * inverseRowCount);
    }

    private static boolean hasControls(Formation.Block block) {
        return block instanceof Formation.Kernel kernel && kernel.features() == 0;
    }

    private void addLinearStage(int dimension, boolean isFirstBlock) {
        Matrix weights = workspace.matrix(points.columns(), dimension);
        if (dimension < points.columns() && dimension < points.rows()) {
            PrincipalComponents.computeLeadingComponents(
                            workspace,
                            new DenseAlgebra(workspace).copy(points, workspace.matrix(points.rows(), points.columns())),
                            dimension)
                    .copyTo(weights);
            randomizeDummyWeights(weights, 1 / Math.sqrt(dimension));
        } else {
            Affine.createIdentity(workspace.precision(), points.columns(), dimension)
                    .weights()
                    .copyTo(weights);
        }
        LinearStage stage = new LinearStage(
                workspace,
                Affine.ofWeights(weights),
                hyperparameters.linearLearningRate() / Math.sqrt(dimension),
                0,
                isFirstBlock ? hyperparameters.decay() * inverseRowCount : 0);
        body.add(stage);
        points = stage.forward(points);
    }

    private void addKernelFlow(Formation.Kernel block, boolean forwardsAnchors) {
        double scale = block.scale(), rateFactor = scale / Math.sqrt(points.columns());
        Stage flow = AnchoredFlowStage.createAnchored(
                workspace,
                RadialKernel.of(block.profile(), scale),
                block.steps(),
                points.rows(0, anchorCount),
                new RadialStep.Rates(
                        AnchoredFlowStage.MOMENTUM_RATE * rateFactor,
                        AnchoredFlowStage.OFFSET_RATE * rateFactor,
                        hyperparameters.energyWeight() * inverseRowCount / (scale * scale) / block.steps()));
        body.add(forwardsAnchors ? new AnchorPassthroughStage(workspace, flow, anchorCount) : flow);
    }

    /**
     * The features omit their factor √(2 / featureCount), so it is applied to the weights' learning rate and penalty.
     */
    private void addRandomFeatureFlow(Formation.Kernel block) {
        double factor = Math.sqrt(2.0 / block.features()) * block.scale();
        for (int t = 0; t < block.steps(); t++) {
            Affine phases = FeatureStage.sampleFourierFeatures(
                    workspace, block.profile(), block.scale(), points.columns(), block.features(), random);
            addFeatureStage(new LinearStage(workspace, phases, 0, 0, 0), Activation.COSINE, 4 * factor, block.steps());
        }
    }

    /** Initializes each hidden unit so that its ReLU threshold passes through a random row. */
    private void addResNetBlock(int width, int stepCount) {
        int dimension = points.columns();
        for (int t = 0; t < stepCount; t++) {
            if (width == 0) {
                Affine identity = Affine.createIdentity(workspace.precision(), dimension, dimension);
                addFeatureStage(new LinearStage(workspace, identity, 0, 0, 0), Activation.RELU, 4, stepCount);
                continue;
            }
            Matrix weights = workspace.matrix(dimension, width), bias = workspace.matrix(1, width);
            for (int j = 0; j < width; j++) {
                int row = random.nextInt(points.rows());
                for (int k = 0; k < dimension; k++) {
                    weights.set(k, j, HIDDEN_WEIGHT_STD_DEV * random.nextGaussian());
                    bias.set(0, j, bias.get(0, j) - weights.get(k, j) * points.get(row, k));
                }
            }
            LinearStage hidden = new LinearStage(
                    workspace,
                    new Affine(Tensor.of(weights), Tensor.of(bias)),
                    HIDDEN_LEARNING_RATE,
                    HIDDEN_LEARNING_RATE / 3,
                    hyperparameters.energyWeight() * inverseRowCount / width);
            addFeatureStage(hidden, Activation.RELU, 1 / Math.sqrt(width), stepCount);
        }
    }

    /** {@code weightScale} is the approximate magnitude of the weights of a field with norm 1. */
    private void addFeatureStage(LinearStage inner, Activation activation, double weightScale, int stepCount) {
        body.add(new FeatureStage(
                workspace,
                inner,
                activation,
                FEATURE_LEARNING_RATE * weightScale / stepCount / Math.sqrt(points.columns()),
                hyperparameters.energyWeight() * inverseRowCount * stepCount / (weightScale * weightScale)));
    }

    /**
     * Randomizes the weights of all-zero coordinates: a flow gets no gradient along a dimension that no later stage
     * reads.
     */
    private void randomizeDummyWeights(Matrix weights, double stdDev) {
        for (int k = 0; k < weights.rows(); k++) {
            if (Arrays.stream(points.columns(k, k + 1).toArray()).allMatch(element -> element == 0)) {
                for (int j = 0; j < weights.columns(); j++) {
                    weights.set(k, j, stdDev * random.nextGaussian());
                }
            }
        }
    }
}
