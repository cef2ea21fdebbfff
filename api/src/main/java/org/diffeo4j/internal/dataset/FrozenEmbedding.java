package org.diffeo4j.internal.dataset;

import java.lang.foreign.Arena;
import java.util.List;
import java.util.function.UnaryOperator;
import org.diffeo4j.data.Table;
import org.diffeo4j.internal.encode.Encoder;
import org.diffeo4j.internal.encode.RawRowReader;
import org.diffeo4j.internal.layer.Layer;
import org.diffeo4j.internal.util.MemoryCheck;
import org.diffeo4j.simd.Buffer;
import org.diffeo4j.simd.DenseAlgebra;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.Workspace;

/** The non-trainable prefix of a model: its encoder and any fixed layers that follow it. */
public final class FrozenEmbedding {
    private static final int CHUNK_ELEMENT_COUNT = 1 << 19;

    private final Workspace workspace;
    private final Encoder encoder;
    private final List<UnaryOperator<Matrix>> layerFunctions;
    private final Buffer buffer;
    private final int width;

    public FrozenEmbedding(Workspace workspace, Encoder encoder, List<Layer> layers) {
        this.workspace = workspace;
        this.encoder = encoder;
        layerFunctions =
                layers.stream().map(layer -> layer.createBatchMap(workspace)).toList();
        buffer = workspace.buffer();
        width = layers.isEmpty()
                ? encoder.getOutputDimension()
                : layers.getLast().outputDimension();
    }

    /** Returns the number of rows to encode per chunk. */
    int getChunkRowCount() {
        return Math.max(
                48,
                CHUNK_ELEMENT_COUNT
                        / Math.max(
                                encoder.getOutputDimension(),
                                encoder.getInputs().size()));
    }

    long getBytesPerRow() {
        return (long) width * workspace.precision().bytes();
    }

    Matrix allocateMatrix(Arena arena, int rowCount) {
        MemoryCheck.requireAvailable("the encoded table", (double) rowCount * getBytesPerRow(), "use fewer columns");
        return Matrix.allocate(arena, workspace.precision(), rowCount, width);
    }

    /** Sets each row of x to the embedding of the corresponding table row. */
    public void embedRows(Table table, Matrix x) {
        DenseAlgebra dense = new DenseAlgebra(workspace);
        RawRowReader rowReader = encoder.createRowReader(table);
        for (int from = 0, rowCount; from < x.rows(); from += rowCount) {
            rowCount = Math.min(x.rows() - from, getChunkRowCount());
            Matrix points = encoder.encodeBatch(
                    workspace, rowReader, from, buffer.asMatrix(rowCount, encoder.getOutputDimension()));
            for (UnaryOperator<Matrix> layerFunction : layerFunctions) {
                points = layerFunction.apply(points);
            }
            dense.copy(points, x.rows(from, from + rowCount));
        }
    }
}
