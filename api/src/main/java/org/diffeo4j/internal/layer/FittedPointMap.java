package org.diffeo4j.internal.layer;

import java.util.Arrays;
import java.util.List;
import org.diffeo4j.internal.encode.Encoder;
import org.diffeo4j.internal.gp.expression.PointMap;
import org.diffeo4j.internal.gp.expression.ScratchAllocator;
import org.diffeo4j.internal.store.Node;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.Precision;
import org.diffeo4j.simd.RowFunction;
import org.diffeo4j.simd.Workspace;

/** The immutable map from numeric rows to a fitted model's head inputs: its encoder followed by its body layers. */
public final class FittedPointMap implements PointMap {
    private final Encoder encoder;
    private final List<Layer> layers;
    private final RowFunction rowMapPrototype;

    public FittedPointMap(Encoder encoder, List<Layer> layers) {
        this.encoder = encoder;
        this.layers = List.copyOf(layers);
        // The Chain constructor validates the layer dimensions.
        Chain chain =
                new Chain(layers, Affine.createIdentity(Precision.FLOAT64, getOutputDimension(), getOutputDimension()));
        rowMapPrototype = new EncodingRowMap(encoder, chain);
    }

    static FittedPointMap fromNode(Node node) {
        return new FittedPointMap(
                Encoder.fromNode(node.getNode("encoder")),
                node.getNodes("layers").stream().map(Layer::fromNode).toList());
    }

    @Override
    public Node toNode() {
        return new Node()
                .put("encoder", encoder.toNode())
                .putNodes("layers", layers.stream().map(Layer::toNode).toList());
    }

    @Override
    public int getInputDimension() {
        return encoder.getInputs().size();
    }

    @Override
    public int getOutputDimension() {
        return layers.isEmpty()
                ? encoder.getOutputDimension()
                : layers.getLast().outputDimension();
    }

    @Override
    public RowFunction createRowMap() {
        return rowMapPrototype.copy();
    }

    /** Applies {@code map} to each row of the row-major array {@code rows}. */
    static double[] applyToRows(RowFunction map, double[] rows, int inputDimension, int outputDimension) {
        int rowCount = rows.length / inputDimension;
        double[] outputRows = new double[rowCount * outputDimension], outputRow = new double[outputDimension];
        for (int i = 0; i < rowCount; i++) {
            map.apply(Arrays.copyOfRange(rows, i * inputDimension, (i + 1) * inputDimension), outputRow);
            System.arraycopy(outputRow, 0, outputRows, i * outputDimension, outputDimension);
        }
        return outputRows;
    }

    @Override
    public Matrix apply(ScratchAllocator scratch, Matrix x) {
        return scratch.allocateMatrix(x.rows(), getOutputDimension())
                .setAll(applyToRows(createRowMap(), x.toArray(), getInputDimension(), getOutputDimension()));
    }

    @Override
    public Matrix computeInputGradient(ScratchAllocator scratch, Matrix x, Matrix gradient) {
        double[][] raw = x.toRows(), points = new double[raw.length][encoder.getOutputDimension()];
        for (int i = 0; i < raw.length; i++) {
            encoder.encodeRow(raw[i], points[i], 0);
        }
        try (Workspace workspace = Workspace.open(Precision.FLOAT64, 1)) {
            DifferentiableMap map = DifferentiableMap.composeMaps(layers.stream()
                    .map(layer -> layer.createDifferentiableMap(workspace))
                    .toList());
            map.apply(workspace.matrix(raw.length, encoder.getOutputDimension()).setAll(points));
            double[][] inputGradients = map.computeInputGradient(
                            workspace.matrix(raw.length, getOutputDimension()).setAll(gradient.toArray()))
                    .toRows();
            Arrays.setAll(inputGradients, i -> encoder.computeInputGradient(raw[i], inputGradients[i]));
            return scratch.allocateLike(x).setAll(inputGradients);
        }
    }
}
