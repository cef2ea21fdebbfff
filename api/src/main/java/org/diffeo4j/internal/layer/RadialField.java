package org.diffeo4j.internal.layer;

import org.diffeo4j.internal.store.Node;
import org.diffeo4j.internal.store.Tensor;
import org.diffeo4j.simd.RadialKernel;
import org.diffeo4j.simd.RowFunction;
import org.diffeo4j.simd.Workspace;

/**
 * The scalar-kernel field {@code K(z, controls) * momenta} of Younes's equation 13, with the step size included in the
 * momenta.
 */
public record RadialField(RadialKernel kernel, Tensor controls, Tensor momenta) implements Field {
    static final String KIND = "radial";

    /** The cost of one radial function evaluation, in multiply-add operations. */
    private static final int PROFILE_COST = 20;

    public RadialField {
        new KernelExpansion(kernel, controls, momenta).requireShape(controls.columnCount(), controls.columnCount());
    }

    static RadialField fromNode(Node node) {
        KernelExpansion expansion = KernelExpansion.fromNode(node);
        return new RadialField(expansion.kernel(), expansion.controls(), expansion.momenta());
    }

    @Override
    public Node toNode() {
        return toExpansion().writeTo(new Node().put("kind", KIND));
    }

    @Override
    public int getDimension() {
        return controls.columnCount();
    }

    @Override
    public double estimateRowCost() {
        return controls.rowCount() * (2.0 * getDimension() + PROFILE_COST);
    }

    @Override
    public RowFunction createRowMap() {
        return toExpansion().createRowMap();
    }

    @Override
    public BatchEvaluator createBatchEvaluator(Workspace workspace) {
        return toExpansion().createBatchEvaluator(workspace);
    }

    @Override
    public double computeLipschitzBound(Workspace workspace) {
        return toExpansion().computeLipschitzBound(workspace);
    }

    private KernelExpansion toExpansion() {
        return new KernelExpansion(kernel, controls, momenta);
    }
}
