package org.diffeo4j.internal.stage;

import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.diffeo4j.internal.layer.Flow;
import org.diffeo4j.internal.layer.KernelExpansion;
import org.diffeo4j.internal.layer.RadialField;
import org.diffeo4j.internal.numeric.Whitening;
import org.diffeo4j.internal.optim.Parameter;
import org.diffeo4j.internal.store.Tensor;
import org.diffeo4j.simd.Buffer;
import org.diffeo4j.simd.DenseAlgebra;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.RadialKernel;
import org.diffeo4j.simd.Workspace;

/**
 * A flow with separate control points for each step, which do not move with the flow. The first n input rows are their
 * anchors q, and are not in the output:
 *
 * <pre>
 * z(t + 1) = z(t) + K(z(t), q + offsets(t)) a(t) / T        a(t) = whitening w(t)
 * </pre>
 *
 * <p>The penalty is proportional to Σ |w(t)|² / T, which bounds Younes's Σ a · K a / T while the control points are
 * near their anchors. No kernel between control points is evaluated, so a pass over N rows costs O(nN), with no n² term.
 *
 * <p>In a warm start there are no anchors: the control points are free parameters, and a(t) is added to the fitted
 * momenta.
 */
public final class AnchoredFlowStage implements Stage {
    /** The learning rates of whitened momenta and of anchored control points, in kernel scales over √dimension. */
    public static final double MOMENTUM_RATE = 0.3, OFFSET_RATE = 0.25;

    /** The learning rate of a fitted flow's control points, in the same unit. */
    private static final double WARM_START_CONTROL_RATE = 0.15;

    private final DenseAlgebra dense;
    private final int anchorCount;
    private final List<RadialStep> steps;
    private final List<Buffer> stepOutputs;
    private final Buffer stepGradient;
    private final Buffer inputGradient;

    private AnchoredFlowStage(Workspace workspace, int anchorCount, List<RadialStep> steps) {
        dense = new DenseAlgebra(workspace);
        this.anchorCount = anchorCount;
        this.steps = steps;
        stepOutputs = Stream.generate(workspace::buffer).limit(steps.size()).toList();
        stepGradient = workspace.buffer();
        inputGradient = workspace.buffer();
    }

    /** Returns a flow that starts as the identity. */
    public static AnchoredFlowStage createAnchored(
            Workspace workspace, RadialKernel kernel, int stepCount, Matrix anchors, RadialStep.Rates rates) {
        Whitening whitening = new Whitening(workspace, kernel, anchors, anchors.columns(), stepCount);
        KernelExpansion initial = RadialStep.createZeroField(kernel, Tensor.of(anchors), anchors.columns());
        return new AnchoredFlowStage(
                workspace,
                anchors.rows(),
                Stream.generate(() -> new RadialStep(workspace, initial, true, whitening, rates))
                        .limit(stepCount)
                        .toList());
    }

    /**
     * Returns one of the {@code stepCount} steps of a fitted flow, with free control points and no anchors. The penalty
     * is on the change of the momenta, which keeps the field near the fitted one where there is no new data.
     */
    public static AnchoredFlowStage createWarmStart(
            Workspace workspace, RadialField field, int stepCount, double energyWeight) {
        double scale = Arrays.stream(field.kernel().scales()).average().orElseThrow(),
                unit = scale / Math.sqrt(field.getDimension());
        return new AnchoredFlowStage(
                workspace,
                0,
                List.of(new RadialStep(
                        workspace,
                        new KernelExpansion(field.kernel(), field.controls(), field.momenta()),
                        false,
                        new Whitening(
                                workspace,
                                field.kernel(),
                                field.controls().toMatrix(workspace),
                                field.getDimension(),
                                stepCount),
                        new RadialStep.Rates(
                                MOMENTUM_RATE * unit,
                                WARM_START_CONTROL_RATE * unit,
                                energyWeight / (stepCount * scale * scale)))));
    }

    @Override
    public Matrix forward(Matrix input) {
        Matrix z = input.rows(anchorCount, input.rows());
        for (int t = 0; t < steps.size(); t++) {
            Matrix next = stepOutputs.get(t).asMatrix(z.rows(), z.columns());
            steps.get(t).forward(input.rows(0, anchorCount), z, next);
            dense.add(1, z, next);
            z = next;
        }
        return z;
    }

    @Override
    public Matrix adjoint(Matrix gradient) {
        Matrix result = inputGradient.asMatrix(anchorCount + gradient.rows(), gradient.columns());
        Matrix anchorGradient = result.rows(0, anchorCount), rowGradient = result.rows(anchorCount, result.rows());
        Matrix dz = stepGradient.asMatrix(gradient.rows(), gradient.columns()), p = gradient;
        dense.clear(anchorGradient);
        for (RadialStep step : steps.reversed()) {
            dense.add(1, step.adjoint(p, dz).rows(0, anchorCount), anchorGradient);
            dense.combineLinearly(1, p, 1, dz, rowGradient);
            p = rowGradient;
        }
        return result;
    }

    @Override
    public double computePenalty() {
        return RadialStep.computePenalty(steps);
    }

    @Override
    public List<Parameter> getParameters() {
        return RadialStep.getParameters(steps);
    }

    @Override
    public Flow toLayer() {
        return new Flow(steps.stream()
                .map(RadialStep::toExpansion)
                .map(field -> new RadialField(field.kernel(), field.controls(), field.momenta()))
                .toList());
    }
}
