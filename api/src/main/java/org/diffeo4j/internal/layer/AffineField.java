package org.diffeo4j.internal.layer;

import org.diffeo4j.internal.store.Node;
import org.diffeo4j.simd.DenseAlgebra;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.RowFunction;
import org.diffeo4j.simd.Workspace;

/** The affine control from Younes's discussion, which, unlike a kernel field, does not decay far from the data. */
public record AffineField(Affine velocity) implements Field {
    static final String KIND = Affine.KIND;

    public AffineField {
        if (velocity.inputDimension() != velocity.outputDimension()) {
            throw new IllegalArgumentException("velocity must have a square weight matrix, but it was %d x %d"
                    .formatted(velocity.inputDimension(), velocity.outputDimension()));
        }
    }

    @Override
    public int getDimension() {
        return velocity.inputDimension();
    }

    @Override
    public RowFunction createRowMap() {
        return velocity.createRowMap();
    }

    @Override
    public BatchEvaluator createBatchEvaluator(Workspace workspace) {
        DenseAlgebra dense = new DenseAlgebra(workspace);
        Matrix weights = velocity.weights().toMatrix(workspace),
                bias = velocity.bias().toMatrix(workspace);
        return new BatchEvaluator() {
            @Override
            public void apply(Matrix z, Matrix v) {
                dense.applyAffine(z, weights, bias, v);
            }

            @Override
            public void computeInputGradient(Matrix z, Matrix p, Matrix dz) {
                dense.multiply(p, weights.transpose(), dz);
            }
        };
    }

    @Override
    public double computeLipschitzBound(Workspace workspace) {
        return new SpectralNorm(workspace).computeUpperBound(velocity.weights().toMatrix(workspace));
    }

    @Override
    public Node toNode() {
        return velocity.toNode();
    }
}
