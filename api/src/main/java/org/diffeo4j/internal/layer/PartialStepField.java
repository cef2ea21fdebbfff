package org.diffeo4j.internal.layer;

import org.diffeo4j.internal.store.Node;
import org.diffeo4j.simd.DenseAlgebra;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.RowFunction;
import org.diffeo4j.simd.Workspace;

/** A field whose velocity is that of {@code fullStep} multiplied by a {@code fraction} in [0, 1]. */
record PartialStepField(Field fullStep, double fraction) implements Field {
    static final String KIND = "shortened";

    PartialStepField {
        if (!(fraction >= 0 && fraction <= 1)) {
            throw new IllegalArgumentException("the step fraction must be from 0 to 1, but was " + fraction);
        }
    }

    @Override
    public int getDimension() {
        return fullStep.getDimension();
    }

    @Override
    public RowFunction createRowMap() {
        return new ScaledRowMap(fullStep.createRowMap(), fraction, getDimension());
    }

    @Override
    public BatchEvaluator createBatchEvaluator(Workspace workspace) {
        BatchEvaluator evaluator = fullStep.createBatchEvaluator(workspace);
        DenseAlgebra dense = new DenseAlgebra(workspace);
        return new BatchEvaluator() {
            @Override
            public void apply(Matrix z, Matrix v) {
                evaluator.apply(z, v);
                dense.combineLinearly(fraction, v, 0, v, v);
            }

            @Override
            public void computeInputGradient(Matrix z, Matrix p, Matrix dz) {
                evaluator.computeInputGradient(z, p, dz);
                dense.combineLinearly(fraction, dz, 0, dz, dz);
            }
        };
    }

    @Override
    public double computeLipschitzBound(Workspace workspace) {
        return fraction * fullStep.computeLipschitzBound(workspace);
    }

    @Override
    public boolean isShear() {
        return fullStep.isShear();
    }

    static PartialStepField fromNode(Node node) {
        return new PartialStepField(Field.fromNode(node.getNode("whole")), node.getDouble("share"));
    }

    @Override
    public Node toNode() {
        return new Node().put("kind", KIND).put("share", fraction).put("whole", fullStep.toNode());
    }

    private record ScaledRowMap(RowFunction velocity, double fraction, int dimension) implements RowFunction {
        @Override
        public void apply(double[] in, double[] out) {
            velocity.apply(in, out);
            for (int k = 0; k < dimension; k++) {
                out[k] *= fraction;
            }
        }

        @Override
        public RowFunction copy() {
            return new ScaledRowMap(velocity.copy(), fraction, dimension);
        }
    }
}
