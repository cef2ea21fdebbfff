package org.diffeo4j.internal.layer;

import java.util.Arrays;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.diffeo4j.internal.store.Node;
import org.diffeo4j.internal.store.Tensor;
import org.diffeo4j.simd.Buffer;
import org.diffeo4j.simd.DenseAlgebra;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.RowFunction;
import org.diffeo4j.simd.SparseRowMap;
import org.diffeo4j.simd.Workspace;

/**
 * The sum of one embedding table for each input coordinate. A coordinate is a position in its table: rows are
 * interpolated linearly, and the first and last rows continue outside.
 *
 * @param tableOffsets the first row of each table in {@code tables}, followed by the total
 */
public record EmbeddingSum(int[] tableOffsets, Tensor tables) implements Layer, RowFunction {
    static final String KIND = "embedding";

    public EmbeddingSum {
        if (tableOffsets.length < 2
                || tableOffsets[0] != 0
                || tableOffsets[tableOffsets.length - 1] != tables.rowCount()
                || tables.columnCount() == 0
                || !IntStream.range(1, tableOffsets.length).allMatch(k -> tableOffsets[k] > tableOffsets[k - 1])) {
            throw new IllegalArgumentException(
                    "an embedding's offsets must ascend from 0 to its row count " + tables.rowCount());
        }
    }

    static EmbeddingSum fromNode(Node node) {
        return new EmbeddingSum(node.getInts("offsets"), node.getTensor("tables"));
    }

    @Override
    public Node toNode() {
        return new Node().put("kind", KIND).put("offsets", tableOffsets).put("tables", tables);
    }

    @Override
    public int inputDimension() {
        return tableOffsets.length - 1;
    }

    @Override
    public int outputDimension() {
        return tables.columnCount();
    }

    @Override
    public Optional<String> findNonInvertibleReason() {
        return Optional.of("it sums column embeddings");
    }

    @Override
    public RowFunction createRowMap() {
        return this;
    }

    @Override
    public RowFunction copy() {
        return this;
    }

    @Override
    public void apply(double[] positions, double[] out) {
        int width = outputDimension();
        double[] values = tables.values();
        Arrays.fill(out, 0, width, 0);
        for (int j = 0; j < inputDimension(); j++) {
            double position = Math.clamp(positions[j], 0, getRowCount(j) - 1), fraction = position - (int) position;
            int lower = (tableOffsets[j] + (int) position) * width, upper = fraction > 0 ? lower + width : lower;
            for (int k = 0; k < width; k++) {
                out[k] += values[lower + k] + fraction * (values[upper + k] - values[lower + k]);
            }
        }
    }

    @Override
    public UnaryOperator<Matrix> createBatchMap(Workspace workspace) {
        DenseAlgebra dense = new DenseAlgebra(workspace);
        Matrix source = tables.toMatrix(workspace);
        Buffer result = workspace.buffer();
        return input -> {
            int rowCount = input.rows();
            double[] elements = input.toArray();
            float[] positions = new float[rowCount];
            SparseRowMap lookup = new SparseRowMap(workspace, source.rows(), rowCount);
            Matrix out = result.asMatrix(rowCount, outputDimension());
            dense.clear(out);
            for (int j = 0; j < inputDimension(); j++) {
                for (int i = 0; i < rowCount; i++) {
                    positions[i] = (float) Math.max(0, elements[i * inputDimension() + j]);
                }
                lookup.clear();
                lookup.addInterpolation(tableOffsets[j], getRowCount(j), positions, rowCount);
                lookup.apply(source, out);
            }
            return out;
        };
    }

    @Override
    public DifferentiableMap createDifferentiableMap(Workspace workspace) {
        UnaryOperator<Matrix> map = createBatchMap(workspace);
        Buffer result = workspace.buffer();
        return new DifferentiableMap() {
            private double[] positions = {};

            @Override
            public Matrix apply(Matrix rows) {
                positions = rows.toArray();
                return map.apply(rows);
            }

            @Override
            public Matrix computeInputGradient(Matrix gradient) {
                double[][] outputGradients = gradient.toRows();
                double[] slopes = new double[positions.length];
                Arrays.setAll(
                        slopes,
                        index -> computeSlope(
                                index % inputDimension(), positions[index], outputGradients[index / inputDimension()]));
                return result.asMatrix(gradient.rows(), inputDimension()).setAll(slopes);
            }
        };
    }

    private double computeSlope(int table, double position, double[] outputGradient) {
        if (position < 0 || position >= getRowCount(table) - 1) {
            return 0;
        }
        double slope = 0;
        for (int k = 0, width = outputDimension(), lower = (tableOffsets[table] + (int) position) * width;
                k < width;
                k++) {
            slope += outputGradient[k] * (tables.values()[lower + width + k] - tables.values()[lower + k]);
        }
        return slope;
    }

    private int getRowCount(int table) {
        return tableOffsets[table + 1] - tableOffsets[table];
    }
}
