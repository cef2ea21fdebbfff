package org.diffeo4j.internal.layer;

import java.util.function.BiConsumer;
import org.diffeo4j.internal.store.Node;
import org.diffeo4j.simd.Buffer;
import org.diffeo4j.simd.DenseAlgebra;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.RowFunction;
import org.diffeo4j.simd.Workspace;

/** An implicit Euler step, whose velocity d solves d = field(z + d) by fixed-point iteration. */
public record ImplicitField(Field field) implements Field {
    static final String KIND = "implicit";

    /** The squared relative change in the velocity at which the iteration has converged. */
    private static final double SQUARED_RELATIVE_TOLERANCE = 1e-24;

    private static final int MAX_ITERATIONS = 100;

    static ImplicitField fromNode(Node node) {
        return new ImplicitField(Field.fromNode(node.getNode("field")));
    }

    @Override
    public Node toNode() {
        return new Node().put("kind", KIND).put("field", field.toNode());
    }

    @Override
    public int getDimension() {
        return field.getDimension();
    }

    @Override
    public RowFunction createRowMap() {
        return new ImplicitRowMap(field.createRowMap(), new double[getDimension()], new double[getDimension()]);
    }

    @Override
    public BatchEvaluator createBatchEvaluator(Workspace workspace) {
        return new ImplicitBatchEvaluator(
                field.createBatchEvaluator(workspace),
                new DenseAlgebra(workspace),
                workspace.buffer(),
                workspace.buffer(),
                workspace.buffer());
    }

    @Override
    public double computeLipschitzBound(Workspace workspace) {
        double explicitBound = field.computeLipschitzBound(workspace);
        return explicitBound < 1 ? explicitBound / (1 - explicitBound) : Double.POSITIVE_INFINITY;
    }

    private record ImplicitBatchEvaluator(
            BatchEvaluator field, DenseAlgebra dense, Buffer endpointBuffer, Buffer sumBuffer, Buffer deltaBuffer)
            implements BatchEvaluator {
        @Override
        public void apply(Matrix z, Matrix v) {
            solveFixedPoint(z, v, field::apply);
        }

        /** Solves dz = Jᵀ(p + dz), where J is the Jacobian of the field at the endpoint of the step. */
        @Override
        public void computeInputGradient(Matrix z, Matrix p, Matrix dz) {
            Matrix endpoint = endpointBuffer.asMatrix(z.rows(), z.columns());
            apply(z, endpoint);
            dense.add(1, z, endpoint);
            solveFixedPoint(p, dz, (sum, out) -> field.computeInputGradient(endpoint, sum, out));
        }

        /** Solves d = f(base + d). */
        private void solveFixedPoint(Matrix base, Matrix d, BiConsumer<Matrix, Matrix> f) {
            Matrix sum = sumBuffer.asMatrix(d.rows(), d.columns()), delta = deltaBuffer.asMatrix(d.rows(), d.columns());
            f.accept(base, d);
            for (int iteration = 0; iteration < MAX_ITERATIONS; iteration++) {
                dense.combineLinearly(1, base, 1, dense.copy(d, delta), sum);
                f.accept(sum, d);
                dense.add(-1, d, delta);
                if (dense.computeDotProduct(delta, delta)
                        <= SQUARED_RELATIVE_TOLERANCE * dense.computeDotProduct(d, d)) {
                    return;
                }
            }
        }
    }

    private record ImplicitRowMap(RowFunction field, double[] endpoint, double[] previousVelocity)
            implements RowFunction {
        @Override
        public void apply(double[] in, double[] out) {
            field.apply(in, out);
            for (int iteration = 0; iteration < MAX_ITERATIONS; iteration++) {
                for (int k = 0; k < endpoint.length; k++) {
                    previousVelocity[k] = out[k];
                    endpoint[k] = in[k] + out[k];
                }
                field.apply(endpoint, out);
                double squaredDelta = 0, squaredNorm = 0;
                for (int k = 0; k < endpoint.length; k++) {
                    squaredDelta += (out[k] - previousVelocity[k]) * (out[k] - previousVelocity[k]);
                    squaredNorm += out[k] * out[k];
                }
                if (squaredDelta <= SQUARED_RELATIVE_TOLERANCE * squaredNorm) {
                    return;
                }
            }
        }

        @Override
        public RowFunction copy() {
            return new ImplicitRowMap(field.copy(), endpoint.clone(), previousVelocity.clone());
        }
    }
}
