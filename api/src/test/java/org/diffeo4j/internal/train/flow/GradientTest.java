package org.diffeo4j.internal.train.flow;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.List;
import java.util.SplittableRandom;
import org.diffeo4j.internal.layer.Affine;
import org.diffeo4j.internal.layer.DifferentiableMap;
import org.diffeo4j.internal.layer.Layer;
import org.diffeo4j.internal.layer.LocalField;
import org.diffeo4j.internal.layer.RadialField;
import org.diffeo4j.internal.loss.Loss;
import org.diffeo4j.internal.loss.SoftmaxLoss;
import org.diffeo4j.internal.loss.SquaredLoss;
import org.diffeo4j.internal.loss.Target;
import org.diffeo4j.internal.optim.Parameter;
import org.diffeo4j.internal.stage.AffineStage;
import org.diffeo4j.internal.stage.AnchorPassthroughStage;
import org.diffeo4j.internal.stage.AnchoredFlowStage;
import org.diffeo4j.internal.stage.FeatureStage;
import org.diffeo4j.internal.stage.LinearStage;
import org.diffeo4j.internal.stage.LocalFieldStage;
import org.diffeo4j.internal.stage.Objective;
import org.diffeo4j.internal.stage.PoolingStage;
import org.diffeo4j.internal.stage.RadialStep;
import org.diffeo4j.internal.stage.Stage;
import org.diffeo4j.internal.stage.WarpStage;
import org.diffeo4j.internal.store.Tensor;
import org.diffeo4j.simd.Activation;
import org.diffeo4j.simd.DenseAlgebra;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.PatchIndices;
import org.diffeo4j.simd.Precision;
import org.diffeo4j.simd.Radial;
import org.diffeo4j.simd.RadialKernel;
import org.diffeo4j.simd.Workspace;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Tests adjoints against central differences, and fitted layers against their stages. */
@Tag("numerics")
class GradientTest {
    private static final int CONTROL_COUNT = 5;
    private static final int[] BATCH_ROWS = {6, 0, 3, 2, 5, 1, 4};
    private static final double DIFFERENCE_STEP = 1e-5;

    private final Workspace workspace = Workspace.open(Precision.FLOAT64);
    private final SplittableRandom random = new SplittableRandom(1);
    private final Matrix points = fillRandom(workspace.matrix(CONTROL_COUNT + BATCH_ROWS.length, 3));

    private final double[] weights = random.doubles(BATCH_ROWS.length, 0.5, 2).toArray();
    private Target target = new Target.Labels(new int[] {0, 1, 2, 3, 0, 1, 2}, 4);

    @AfterEach
    void closeWorkspace() {
        workspace.close();
    }

    @ParameterizedTest
    @EnumSource(value = Radial.class, names = "MATERN0", mode = EnumSource.Mode.EXCLUDE)
    void gradientsMatchForFreeFlowWithSoftmaxLoss(Radial radial) {
        Objective objective =
                createObjective(List.of(createLinearStage(3), createFlowStage(radial)), createSoftmaxLoss());
        assertGradients(objective);
        objective.forward(points, target, weights, BATCH_ROWS, 0.7);
        assertGradient(objective, points, objective.adjoint().toArray());
    }

    @Test
    void gradientsMatchForWarpedFlowWithSquaredLoss() {
        target = new Target.Values(random.doubles(2L * BATCH_ROWS.length).toArray(), 2);
        Loss loss = new SquaredLoss();
        assertGradients(createObjective(
                List.of(createWarpStage(), createLinearStage(3), createFlowStage(Radial.MATERN1)), loss));
    }

    @Test
    void gradientsMatchForWarmStartedFlow() {
        Tensor controls = Tensor.of(points.rows(0, CONTROL_COUNT));
        Tensor momenta = Tensor.of(fillRandom(workspace.matrix(CONTROL_COUNT, 3)));
        RadialField step = new RadialField(RadialKernel.of(Radial.MATERN1, 0.8), controls, momenta);
        assertGradients(createObjective(
                List.of(createLinearStage(3), AnchoredFlowStage.createWarmStart(workspace, step, 2, 0.4)),
                createSoftmaxLoss()));
    }

    @Test
    void gradientsMatchForShearAndAffineStages() {
        Stage affine = new AffineStage(workspace, Affine.createIdentity(Precision.FLOAT64, 3, 3), 0.2, false);
        Stage first = createLocalStage(
                CONTROL_COUNT, new PatchIndices(3, 2, new int[] {0, 1}), new PatchIndices(3, 1, new int[] {2}));
        Stage second = createLocalStage(
                CONTROL_COUNT, new PatchIndices(3, 1, new int[] {2}), new PatchIndices(3, 2, new int[] {0, 1}));
        assertGradients(createObjective(List.of(createLinearStage(3), first, affine, second), createSoftmaxLoss()));
    }

    @Test
    void gradientsMatchForEquivariantFlowWithPoolingHead() {
        PatchIndices ringPatches = new PatchIndices(3, 2, new int[] {0, 1, 1, 2, 2, 0}),
                singleNodePatches = new PatchIndices(3, 1, new int[] {0, 1, 2});
        PoolingStage pool =
                new PoolingStage(workspace, new PatchIndices(3, 3, new int[] {0, 2, 0}), 0.7, CONTROL_COUNT);
        List<Stage> body = List.of(
                createLocalStage(0, ringPatches, singleNodePatches),
                createLocalStage(0, ringPatches, singleNodePatches),
                pool);
        Objective objective = createObjective(body, createSoftmaxLoss());
        assertGradients(objective);
        LinearStage head = createLinearStage(2);
        double[] expected = head.forward(objective.transformPoints(points)).toArray();
        Matrix rows = workspace
                .matrix(BATCH_ROWS.length, 3)
                .setAll(points.rows(CONTROL_COUNT, points.rows()).toArray());
        assertThat(new TrainableChain(body, head)
                        .toChain()
                        .createBatchMap(workspace)
                        .apply(rows)
                        .toArray())
                .containsExactly(expected, within(1e-9));
    }

    @ParameterizedTest
    @EnumSource(Activation.class)
    void gradientsMatchForComposedBlocks(Activation activation) {
        Stage features = new FeatureStage(workspace, createLinearStage(7), activation, 1, 0.4);
        Stage wrappedFlow = new AnchorPassthroughStage(workspace, createFlowStage(Radial.MATERN2), CONTROL_COUNT);
        Objective objective = createObjective(
                List.of(wrappedFlow, features, createLinearStage(3), createFlowStage(Radial.MATERN1)),
                createSoftmaxLoss());
        assertGradients(objective);
        objective.forward(points, target, weights, BATCH_ROWS, 0.7);
        assertGradient(objective, points, objective.adjoint().toArray());

        Matrix outputGradient = fillRandom(workspace.matrix(points.rows(), 3));
        DifferentiableMap fitted = features.toLayer().createDifferentiableMap(workspace);
        assertThat(fitted.apply(points).toArray())
                .containsExactly(features.forward(points).toArray(), within(1e-12));
        assertThat(features.adjoint(outputGradient).toArray())
                .containsExactly(fitted.computeInputGradient(outputGradient).toArray(), within(1e-12));
    }

    @ParameterizedTest
    @EnumSource(Radial.class)
    void randomFeaturesApproximateKernel(Radial profile) {
        int featureCount = 20_000;
        Matrix pair = workspace.matrix(2, 2).setAll(new double[] {0.1, 0.2, 0.7, 1});
        Matrix phases = FeatureStage.sampleFourierFeatures(workspace, profile, 0.7, 2, featureCount, random)
                .createBatchMap(workspace)
                .apply(pair);
        DenseAlgebra dense = new DenseAlgebra(workspace);
        dense.applyActivation(Activation.COSINE, false, phases, phases);
        assertThat(2 * dense.computeDotProduct(phases.rows(0, 1), phases.rows(1, 2)) / featureCount)
                .isCloseTo(profile.value(1 / 0.7), within(0.02));
    }

    @Test
    void gradientsMatchWhenRowEqualsControlPoint() {
        points.rows(CONTROL_COUNT, CONTROL_COUNT + 1).setAll(points.rows(0, 1).toArray());
        AnchoredFlowStage flow = createFlowStage(Radial.MATERN1);
        Objective objective = createObjective(List.of(flow), createSoftmaxLoss());
        new DenseAlgebra(workspace).clear(flow.getParameters().getLast().value());
        assertGradients(objective);
    }

    @Test
    void fittedLayersReproduceStageOutputs() {
        for (Stage stage : List.of(createWarpStage(), createLinearStage(2), createFlowStage(Radial.MATERN1))) {
            stage.getParameters().forEach(parameter -> fillRandom(parameter.value()));
            Matrix transformed = stage.forward(points);
            Matrix rows = points.rows(points.rows() - transformed.rows(), points.rows());
            Layer layer = stage.toLayer();
            Matrix copy = workspace.matrix(rows.rows(), 3).setAll(rows.toArray());
            assertThat(layer.createBatchMap(workspace).apply(copy).toArray())
                    .containsExactly(transformed.toArray(), within(1e-9));
            for (int row = 0; row < rows.rows(); row++) {
                double[] out = new double[layer.outputDimension()];
                layer.createRowMap().apply(rows.toRows()[row], out);
                assertThat(out).containsExactly(transformed.toRows()[row], within(1e-9));
            }
        }
    }

    private void assertGradients(Objective objective) {
        objective.forward(points, target, weights, BATCH_ROWS, 0.7);
        objective.adjoint();
        for (Parameter parameter : objective.getParameters()) {
            assertGradient(objective, parameter.value(), parameter.gradient().toArray());
        }
    }

    private void assertGradient(Objective objective, Matrix variable, double[] gradient) {
        double[] differences = new double[gradient.length];
        for (int i = 0; i < differences.length; i++) {
            int row = i / variable.columns(), column = i % variable.columns();
            double original = variable.get(row, column);
            for (int sign : new int[] {1, -1}) {
                variable.set(row, column, original + sign * DIFFERENCE_STEP);
                differences[i] += sign
                        * (objective.forward(points, target, weights, BATCH_ROWS, 0.7) + objective.computePenalty())
                        / (2 * DIFFERENCE_STEP);
            }
            variable.set(row, column, original);
        }
        assertThat(gradient).containsExactly(differences, within(1e-6));
    }

    private Objective createObjective(List<Stage> body, Loss loss) {

        Objective objective = new Objective(workspace, body, createLinearStage(target.outputCount()), loss);
        objective.getParameters().forEach(parameter -> fillRandom(parameter.value()));
        return objective;
    }

    private static Loss createSoftmaxLoss() {
        return new SoftmaxLoss(0.1);
    }

    private LinearStage createLinearStage(int outputDimension) {
        return new LinearStage(workspace, Affine.createIdentity(Precision.FLOAT64, 3, outputDimension), 1, 1, 0.3);
    }

    /** Some rows lie outside the knot range at each end, and all knots of one column coincide. */
    private WarpStage createWarpStage() {
        Matrix sample = fillRandom(workspace.matrix(6, 3));
        sample.columns(2, 3).setAll(new double[6]);
        return new WarpStage(workspace, sample, 4, 1, 0.2);
    }

    private AnchoredFlowStage createFlowStage(Radial radial) {
        return AnchoredFlowStage.createAnchored(
                workspace,
                RadialKernel.of(radial, 0.8),
                2,
                points.rows(0, CONTROL_COUNT),
                new RadialStep.Rates(1, 1, 0.2));
    }

    private LocalFieldStage createLocalStage(int anchorCount, PatchIndices inputPatches, PatchIndices outputPatches) {
        Tensor controls = Tensor.of(fillRandom(workspace.matrix(CONTROL_COUNT, inputPatches.getWidth())));
        LocalField.Component part = LocalFieldStage.createZeroComponent(
                inputPatches, outputPatches, RadialKernel.of(Radial.MATERN1, 0.8), controls);
        return new LocalFieldStage(workspace, new LocalField(List.of(part)), anchorCount, 2, 0.4);
    }

    private Matrix fillRandom(Matrix matrix) {
        return matrix.setAll(random.doubles((long) matrix.rows() * matrix.columns(), -0.8, 0.8)
                .toArray());
    }
}
