package org.diffeo4j.internal.layer;

import java.util.Arrays;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.diffeo4j.internal.store.Node;
import org.diffeo4j.internal.store.Tensor;
import org.diffeo4j.simd.Buffer;
import org.diffeo4j.simd.DenseAlgebra;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.Precision;
import org.diffeo4j.simd.RowFunction;
import org.diffeo4j.simd.Workspace;

/** The affine layer that maps a row x to {@code x * weights + bias}. */
public record Affine(Tensor weights, Tensor bias) implements Layer {
    static final String KIND = "affine";

    public Affine {
        if (weights.values().length == 0 || bias.rowCount() != 1 || bias.columnCount() != weights.columnCount()) {
            throw new IllegalArgumentException(
                    "weights must be non-empty and bias must be 1 x %d, but they were %d x %d and %d x %d"
                            .formatted(
                                    weights.columnCount(),
                                    weights.rowCount(),
                                    weights.columnCount(),
                                    bias.rowCount(),
                                    bias.columnCount()));
        }
    }

    /** Returns the map that copies the leading coordinates and sets any additional outputs to zero. */
    public static Affine createIdentity(Precision precision, int inputDimension, int outputDimension) {
        double[] weights = new double[Math.multiplyExact(inputDimension, outputDimension)];
        for (int k = 0; k < Math.min(inputDimension, outputDimension); k++) {
            weights[k * outputDimension + k] = 1;
        }
        return new Affine(
                new Tensor(precision, inputDimension, outputDimension, weights),
                new Tensor(precision, 1, outputDimension, new double[outputDimension]));
    }

    static Affine fromNode(Node node) {
        return new Affine(node.getTensor("weights"), node.getTensor("bias"));
    }

    @Override
    public Node toNode() {
        return new Node().put("kind", KIND).put("weights", weights).put("bias", bias);
    }

    @Override
    public int inputDimension() {
        return weights.rowCount();
    }

    @Override
    public int outputDimension() {
        return weights.columnCount();
    }

    /** Returns this map with its outputs multiplied by {@code factor}. */
    public Affine scale(double factor) {
        return new Affine(scale(weights, factor), scale(bias, factor));
    }

    private static Tensor scale(Tensor tensor, double factor) {
        // Round to the stored precision, so that saving and loading the model does not change predictions.
        double[] values = Arrays.stream(tensor.values())
                .map(value -> tensor.precision() == Precision.FLOAT32 ? (float) (value * factor) : value * factor)
                .toArray();
        return new Tensor(tensor.precision(), tensor.rowCount(), tensor.columnCount(), values);
    }

    @Override
    public RowFunction createRowMap() {
        return new BiasedRowMap(
                RowFunction.createLinear(weights.precision(), inputDimension(), outputDimension(), weights.values()),
                bias.values());
    }

    @Override
    public UnaryOperator<Matrix> createBatchMap(Workspace workspace) {
        DenseAlgebra dense = new DenseAlgebra(workspace);
        Matrix w = weights.toMatrix(workspace), b = bias.toMatrix(workspace);
        Buffer result = workspace.buffer();
        return x -> dense.applyAffine(x, w, b, result.asMatrix(x.rows(), outputDimension()));
    }

    @Override
    public DifferentiableMap createDifferentiableMap(Workspace workspace) {
        DenseAlgebra dense = new DenseAlgebra(workspace);
        Matrix transpose = workspace.matrix(outputDimension(), inputDimension());
        weights.copyTo(transpose.transpose());
        Buffer result = workspace.buffer();
        return DifferentiableMap.ofLinear(createBatchMap(workspace), gradient -> {
            Matrix inputGradient = result.asMatrix(gradient.rows(), inputDimension());
            dense.multiply(gradient, transpose, inputGradient);
            return inputGradient;
        });
    }

    @Override
    public Optional<String> findNonInvertibleReason() {
        return inputDimension() <= outputDimension() && new LqDecomposition(weights.toRows()).hasFullRowRank()
                ? Optional.empty()
                : Optional.of("its linear map drops dimensions");
    }

    @Override
    public UnaryOperator<Matrix> createInverseMap(Workspace workspace) {
        DenseAlgebra dense = new DenseAlgebra(workspace);
        Matrix inverse = workspace.matrix(outputDimension(), inputDimension()),
                inverseBias = workspace.matrix(1, inputDimension());
        inverse.transpose().setAll(new LqDecomposition(weights.toRows()).computeDualBasis());
        dense.multiply(bias.toMatrix(workspace), inverse, inverseBias);
        dense.combineLinearly(-1, inverseBias, 0, inverseBias, inverseBias);
        Buffer result = workspace.buffer();
        return y -> dense.applyAffine(y, inverse, inverseBias, result.asMatrix(y.rows(), inputDimension()));
    }

    private record BiasedRowMap(RowFunction product, double[] bias) implements RowFunction {
        @Override
        public void apply(double[] in, double[] out) {
            product.apply(in, out);
            for (int k = 0; k < bias.length; k++) {
                out[k] += bias[k];
            }
        }

        @Override
        public RowFunction copy() {
            return new BiasedRowMap(product.copy(), bias);
        }
    }

    /** Returns the linear map with these weights and a zero bias. */
    public static Affine ofWeights(Matrix weights) {
        return new Affine(
                Tensor.of(weights),
                new Tensor(weights.precision(), 1, weights.columns(), new double[weights.columns()]));
    }

    /** Returns the map that adds a constant to each coordinate. */
    public static Affine createShift(Precision precision, double[] shift) {
        return new Affine(
                        createIdentity(precision, shift.length, shift.length).weights,
                        new Tensor(precision, 1, shift.length, shift))
                .scale(1);
    }
}
