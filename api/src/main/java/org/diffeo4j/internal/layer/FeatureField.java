package org.diffeo4j.internal.layer;

import java.util.List;
import org.diffeo4j.internal.store.Node;
import org.diffeo4j.simd.Activation;
import org.diffeo4j.simd.DenseAlgebra;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.RowFunction;
import org.diffeo4j.simd.Workspace;

/** The field outer(activation(inner(z))) of a kernel with explicit features, whose Euler step is a ResNet block. */
public record FeatureField(Affine inner, Activation activation, Affine outer) implements Field {
    static final String KIND = "features";

    public FeatureField {
        if (inner.outputDimension() != outer.inputDimension() || outer.outputDimension() != inner.inputDimension()) {
            throw new IllegalArgumentException(
                    "inner and outer must have transposed shapes, but were %d x %d and %d x %d"
                            .formatted(
                                    inner.inputDimension(),
                                    inner.outputDimension(),
                                    outer.inputDimension(),
                                    outer.outputDimension()));
        }
    }

    static FeatureField fromNode(Node node) {
        return new FeatureField(
                Affine.fromNode(node.getNode("inner")),
                switch (node.getString("activation")) {
                    case "relu" -> Activation.RELU;
                    case "cosine" -> Activation.COSINE;
                    default -> throw new IllegalArgumentException("unknown activation " + node.getString("activation"));
                },
                Affine.fromNode(node.getNode("outer")));
    }

    @Override
    public Node toNode() {
        return new Node()
                .put("kind", KIND)
                .put("inner", inner.toNode())
                .put(
                        "activation",
                        switch (activation) {
                            case RELU -> "relu";
                            case COSINE -> "cosine";
                        })
                .put("outer", outer.toNode());
    }

    @Override
    public int getDimension() {
        return inner.inputDimension();
    }

    @Override
    public RowFunction createRowMap() {
        return new CompositeRowMap(
                List.of(
                        inner.createRowMap(),
                        new ActivationRowMap(activation, inner.outputDimension()),
                        outer.createRowMap()),
                inner.outputDimension());
    }

    @Override
    public BatchEvaluator createBatchEvaluator(Workspace workspace) {
        DifferentiableMap innerMap = inner.createDifferentiableMap(workspace),
                outerMap = outer.createDifferentiableMap(workspace);
        DenseAlgebra dense = new DenseAlgebra(workspace);
        return new BatchEvaluator() {
            @Override
            public void apply(Matrix z, Matrix v) {
                Matrix hidden = innerMap.apply(z);
                dense.copy(outerMap.apply(dense.applyActivation(activation, false, hidden, hidden)), v);
            }

            @Override
            public void computeInputGradient(Matrix z, Matrix p, Matrix dz) {
                Matrix derivatives = innerMap.apply(z);
                dense.applyActivation(activation, true, derivatives, derivatives);
                dense.copy(
                        innerMap.computeInputGradient(dense.multiplyElementwise(
                                derivatives, outerMap.computeInputGradient(dense.copy(p, dz)), derivatives)),
                        dz);
            }
        };
    }

    @Override
    public double computeLipschitzBound(Workspace workspace) {
        Matrix innerWeights = inner.weights().toMatrix(workspace),
                outerWeights = outer.weights().toMatrix(workspace);
        return computeSpectralNormBound(workspace, innerWeights)
                * computeSpectralNormBound(workspace, outerWeights.transpose());
    }

    private static double computeSpectralNormBound(Workspace workspace, Matrix matrix) {
        Matrix gram = workspace.matrix(matrix.rows(), matrix.rows());
        new DenseAlgebra(workspace).multiply(matrix, matrix.transpose(), gram);
        return Math.sqrt(new SpectralNorm(workspace).computeUpperBound(gram));
    }

    private record ActivationRowMap(Activation activation, int dimension) implements RowFunction {
        @Override
        public void apply(double[] in, double[] out) {
            for (int k = 0; k < dimension; k++) {
                out[k] = activation.computeValue(in[k]);
            }
        }

        @Override
        public RowFunction copy() {
            return this;
        }
    }
}
