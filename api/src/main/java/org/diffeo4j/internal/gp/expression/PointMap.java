package org.diffeo4j.internal.gp.expression;

import org.diffeo4j.internal.store.Node;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.RowFunction;

/** An immutable, differentiable map that a {@link WarpedExpression} applies to its input points. */
public interface PointMap {
    int getInputDimension();

    int getOutputDimension();

    /** Returns a single-row map for use by one thread. */
    RowFunction createRowMap();

    Matrix apply(ScratchAllocator scratch, Matrix x);

    /** Computes the vector-Jacobian product of {@code gradient} at the rows {@code x}. */
    Matrix computeInputGradient(ScratchAllocator scratch, Matrix x, Matrix gradient);

    Node toNode();
}
