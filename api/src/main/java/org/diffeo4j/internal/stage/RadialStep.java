package org.diffeo4j.internal.stage;

import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.diffeo4j.internal.layer.KernelExpansion;
import org.diffeo4j.internal.numeric.Whitening;
import org.diffeo4j.internal.optim.Parameter;
import org.diffeo4j.internal.store.Tensor;
import org.diffeo4j.simd.DenseAlgebra;
import org.diffeo4j.simd.KernelSum;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.RadialKernel;
import org.diffeo4j.simd.Workspace;
import org.jspecify.annotations.Nullable;

/**
 * The trainable field K(x, c) a of one flow step. The momenta are a = a₀ + whitening · w, with the penalty weight · |w|².
 * The control points c are offsets from anchor rows or, where there are no anchors, free parameters.
 */
public final class RadialStep {
    /** The allowed error in a kernel value. Only pairs of outliers approach it. */
    private static final double KERNEL_TOLERANCE = 1e-2;

    /**
     * How a step is trained.
     *
     * @param momentumRate the learning rate of the whitened momenta w
     * @param controlRate the learning rate of the control points
     */
    public record Rates(double momentumRate, double controlRate, double penaltyWeight) {}

    private final DenseAlgebra dense;
    private final RadialKernel kernel;
    private final KernelSum sum;
    private final Whitening whitening;
    private final double penaltyWeight;
    private final Parameter whitenedMomenta;
    private final Parameter controlOffsets;
    private final Matrix controls;
    private final @Nullable Matrix initialMomenta;

    /** The momenta during a forward pass, and their gradient during an adjoint pass. */
    private final Matrix scratch;

    RadialStep(Workspace workspace, KernelExpansion initial, boolean anchored, Whitening whitening, Rates rates) {
        dense = new DenseAlgebra(workspace);
        kernel = initial.kernel();
        sum = new KernelSum(workspace, kernel, KERNEL_TOLERANCE);
        this.whitening = whitening;
        penaltyWeight = rates.penaltyWeight;
        scratch =
                workspace.matrix(initial.momenta().rowCount(), initial.momenta().columnCount());
        whitenedMomenta = Parameter.createZeros(workspace, scratch.rows(), scratch.columns(), rates.momentumRate);
        controlOffsets = Parameter.createZeros(
                workspace, scratch.rows(), initial.controls().columnCount(), rates.controlRate);
        controls = anchored
                ? initial.controls().toMatrix(workspace)
                : initial.controls().copyTo(controlOffsets.value());
        initialMomenta = Arrays.stream(initial.momenta().values()).allMatch(value -> value == 0)
                ? null
                : initial.momenta().toMatrix(workspace);
    }

    /** Returns a field with zero momenta. */
    static KernelExpansion createZeroField(RadialKernel kernel, Tensor controls, int outputCount) {
        return new KernelExpansion(
                kernel,
                controls,
                new Tensor(
                        controls.precision(),
                        controls.rowCount(),
                        outputCount,
                        new double[controls.rowCount() * outputCount]));
    }

    /** Sets the velocity at the rows x. {@code anchors} has no rows if the control points are free. */
    void forward(Matrix anchors, Matrix x, Matrix velocity) {
        if (anchors.rows() > 0) {
            dense.combineLinearly(1, anchors, 1, controlOffsets.value(), controls);
        }
        sum.forward(x, controls, computeMomenta(), velocity);
    }

    /** Sets the gradients in the rows and the parameters, and returns the gradient in the control points. */
    Matrix adjoint(Matrix velocityGradient, Matrix rowGradient) {
        sum.adjoint(velocityGradient, rowGradient, controlOffsets.gradient(), scratch);
        whitening.apply(scratch, whitenedMomenta.gradient());
        dense.add(2 * penaltyWeight, whitenedMomenta.value(), whitenedMomenta.gradient());
        return controlOffsets.gradient();
    }

    static double computePenalty(List<RadialStep> steps) {
        return steps.getFirst().penaltyWeight
                * steps.stream()
                        .mapToDouble(step -> step.dense.computeDotProduct(
                                step.whitenedMomenta.value(), step.whitenedMomenta.value()))
                        .sum();
    }

    static List<Parameter> getParameters(List<RadialStep> steps) {
        return steps.stream()
                .flatMap(step -> Stream.of(step.whitenedMomenta, step.controlOffsets))
                .toList();
    }

    /** Returns the field of the last forward pass, on the heap. */
    KernelExpansion toExpansion() {
        return new KernelExpansion(kernel, Tensor.of(controls), Tensor.of(computeMomenta()));
    }

    private Matrix computeMomenta() {
        whitening.apply(whitenedMomenta.value(), scratch);
        if (initialMomenta != null) {
            dense.add(1, initialMomenta, scratch);
        }
        return scratch;
    }
}
