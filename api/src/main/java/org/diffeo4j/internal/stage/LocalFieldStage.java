package org.diffeo4j.internal.stage;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.diffeo4j.internal.layer.Flow;
import org.diffeo4j.internal.layer.KernelExpansion;
import org.diffeo4j.internal.layer.LocalField;
import org.diffeo4j.internal.numeric.Whitening;
import org.diffeo4j.internal.optim.Parameter;
import org.diffeo4j.internal.store.Tensor;
import org.diffeo4j.simd.Buffer;
import org.diffeo4j.simd.DenseAlgebra;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.PatchIndices;
import org.diffeo4j.simd.RadialKernel;
import org.diffeo4j.simd.Workspace;

/**
 * One trainable flow step whose field is a {@link LocalField}, with a {@link RadialStep} for each component. The control
 * points are either free parameters or offsets from the patches of the anchors, which are the first rows and pass
 * through unchanged.
 */
public final class LocalFieldStage implements Stage {
    private final Workspace workspace;
    private final DenseAlgebra dense;
    private final int anchorCount;
    private final List<LocalField.Component> components;
    private final List<RadialStep> steps = new ArrayList<>();

    /** Each component's input patches, which its adjoint reads again. */
    private final List<Buffer> inputPatches;

    private final Buffer outputPatches;
    private final Buffer patchGradient;
    private final Buffer output;
    private final Buffer inputGradient;

    /** Creates one of a flow's {@code stepCount} steps. With anchors, the initial control points must be their patches. */
    public LocalFieldStage(
            Workspace workspace, LocalField initial, int anchorCount, int stepCount, double energyWeight) {
        this.workspace = workspace;
        this.anchorCount = anchorCount;
        dense = new DenseAlgebra(workspace);
        components = initial.components();
        double scale = components.getFirst().expansion().kernel().scales()[0];
        for (LocalField.Component component : components) {
            KernelExpansion field = component.expansion();
            steps.add(new RadialStep(
                    workspace,
                    field,
                    anchorCount > 0,
                    new Whitening(
                            workspace,
                            field.kernel(),
                            field.controls().toMatrix(workspace),
                            component.outputPatches().getWidth(),
                            stepCount),
                    new RadialStep.Rates(
                            AnchoredFlowStage.MOMENTUM_RATE
                                    * scale
                                    / Math.sqrt(component.outputPatches().getWidth()),
                            AnchoredFlowStage.OFFSET_RATE
                                    * scale
                                    / Math.sqrt(component.inputPatches().getWidth()),
                            energyWeight / (stepCount * scale * scale))));
        }
        inputPatches =
                Stream.generate(workspace::buffer).limit(components.size()).toList();
        outputPatches = workspace.buffer();
        patchGradient = workspace.buffer();
        output = workspace.buffer();
        inputGradient = workspace.buffer();
    }

    /** Returns a component with zero momenta. */
    public static LocalField.Component createZeroComponent(
            PatchIndices inputs, PatchIndices outputs, RadialKernel kernel, Tensor controls) {
        return new LocalField.Component(
                inputs, outputs, RadialStep.createZeroField(kernel, controls, outputs.getWidth()));
    }

    @Override
    public Matrix forward(Matrix input) {
        Matrix result = dense.copy(input, output.asMatrix(input.rows(), input.columns()));
        for (int k = 0; k < components.size(); k++) {
            Matrix patches = components.get(k).inputPatches().gather(workspace, input, inputPatches.get(k));
            Matrix velocity = outputPatches.asMatrix(
                    patches.rows() - anchorCount,
                    components.get(k).outputPatches().getWidth());
            steps.get(k).forward(patches.rows(0, anchorCount), skipAnchors(patches), velocity);
            components.get(k).outputPatches().scatter(workspace, velocity, skipAnchors(result));
        }
        return result;
    }

    @Override
    public Matrix adjoint(Matrix gradient) {
        Matrix result = dense.copy(gradient, inputGradient.asMatrix(gradient.rows(), gradient.columns()));
        for (int k = 0; k < components.size(); k++) {
            Matrix p = components.get(k).outputPatches().gather(workspace, skipAnchors(gradient), outputPatches);
            Matrix dx = patchGradient.asMatrix(
                    anchorCount + p.rows(), components.get(k).inputPatches().getWidth());
            dense.copy(steps.get(k).adjoint(p, skipAnchors(dx)).rows(0, anchorCount), dx.rows(0, anchorCount));
            components.get(k).inputPatches().scatter(workspace, dx, result);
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
        return new Flow(List.of(new LocalField(IntStream.range(0, components.size())
                .mapToObj(k -> new LocalField.Component(
                        components.get(k).inputPatches(),
                        components.get(k).outputPatches(),
                        steps.get(k).toExpansion()))
                .toList())));
    }

    private Matrix skipAnchors(Matrix matrix) {
        return matrix.rows(anchorCount, matrix.rows());
    }
}
