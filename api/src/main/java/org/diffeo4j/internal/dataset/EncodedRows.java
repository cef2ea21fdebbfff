package org.diffeo4j.internal.dataset;

import static org.diffeo4j.internal.settings.SettingCatalog.DIMENSION;
import static org.diffeo4j.internal.settings.SettingCatalog.GRAPH;
import static org.diffeo4j.internal.settings.SettingCatalog.INVERTIBLE;
import static org.diffeo4j.internal.settings.SettingCatalog.SEED;

import java.lang.foreign.Arena;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import org.diffeo4j.data.Table;
import org.diffeo4j.internal.encode.Encoder;
import org.diffeo4j.internal.layer.Affine;
import org.diffeo4j.internal.layer.Layer;
import org.diffeo4j.internal.numeric.PrincipalComponents;
import org.diffeo4j.internal.numeric.RowShuffler;
import org.diffeo4j.internal.settings.Settings;
import org.diffeo4j.internal.store.Tensor;
import org.diffeo4j.simd.DenseAlgebra;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.Workspace;

/**
 * All rows of a training set's table, encoded once and shared by all runs of a fit.
 *
 * @param projection the fixed layer that reduces very wide rows, or an empty list
 * @param x the encoded rows after the projection
 * @param sampleRows the indices of a uniform sample of the training rows
 * @param directions the initial weights of the linear map: the identity, or principal components if it reduces the
 *     dimension
 */
public record EncodedRows(Encoder encoder, List<Layer> projection, Matrix x, int[] sampleRows, Tensor directions) {
    /** Wider rows get a fixed projection onto half this many principal components. */
    private static final int MAX_UNPROJECTED_WIDTH = 512;

    /** For wider rows, the linear map outputs half this many coordinates. */
    private static final int MAX_UNREDUCED_WIDTH = 128;

    private static final int MAX_SAMPLE_ROWS = 4096;

    public static EncodedRows of(
            Workspace workspace, Arena arena, TrainingSet trainingSet, Encoder encoder, Settings settings) {
        Table table = trainingSet.features();
        int[] sampleRows = sampleTrainingRows(trainingSet, settings);
        int width = encoder.getOutputDimension();
        int requestedDimension = settings.get(INVERTIBLE) || settings.isSet(GRAPH) ? width : settings.get(DIMENSION, 0);
        List<Layer> projection = List.of();
        if (width > Math.max(MAX_UNPROJECTED_WIDTH, requestedDimension)) {
            int[] pcaRows =
                    Arrays.copyOf(sampleRows, Math.min(sampleRows.length, PrincipalComponents.MAX_MATRIX_ORDER));
            Matrix samplePoints = encoder.encodeBatch(
                    workspace,
                    encoder.createRowReader(table.select(pcaRows)),
                    0,
                    workspace.matrix(pcaRows.length, width));
            width = Math.min(pcaRows.length, Math.max(MAX_UNPROJECTED_WIDTH / 2, requestedDimension));
            projection = List.of(new Affine(
                    PrincipalComponents.computeLeadingComponents(workspace, samplePoints, width),
                    Tensor.of(workspace.matrix(1, width))));
        }
        Matrix x = embedTable(workspace, arena, table, encoder, projection);
        int dimension = Math.min(
                width,
                requestedDimension > 0
                        ? requestedDimension
                        : width > MAX_UNREDUCED_WIDTH ? MAX_UNREDUCED_WIDTH / 2 : width);
        if (dimension == width || !projection.isEmpty()) {
            return new EncodedRows(
                    encoder,
                    projection,
                    x,
                    sampleRows,
                    Affine.createIdentity(workspace.precision(), width, dimension)
                            .weights());
        }
        Matrix samplePoints = workspace.matrix(sampleRows.length, width);
        new DenseAlgebra(workspace).gatherRows(x, sampleRows, samplePoints);
        return new EncodedRows(
                encoder,
                projection,
                x,
                sampleRows,
                PrincipalComponents.computeLeadingComponents(workspace, samplePoints, dimension));
    }

    /** Returns the rows transformed by a fitted model's encoder and leading layers. */
    public static EncodedRows fromFittedLayers(
            Workspace workspace,
            Arena arena,
            TrainingSet trainingSet,
            Encoder encoder,
            List<Layer> layers,
            Settings settings) {
        Matrix x = embedTable(workspace, arena, trainingSet.features(), encoder, layers);
        Tensor identity = Affine.createIdentity(workspace.precision(), x.columns(), x.columns())
                .weights();
        return new EncodedRows(encoder, layers, x, sampleTrainingRows(trainingSet, settings), identity);
    }

    public Matrix copyRows(Workspace workspace, int[] rows) {
        Matrix selected = workspace.matrix(rows.length, x.columns());
        new DenseAlgebra(workspace).gatherRows(x, rows, selected);
        return selected;
    }

    private static int[] sampleTrainingRows(TrainingSet trainingSet, Settings settings) {
        int[] shuffled =
                RowShuffler.createShuffledCopy(trainingSet.trainingRows(), new SplittableRandom(settings.get(SEED)));
        return Arrays.copyOf(shuffled, Math.min(MAX_SAMPLE_ROWS, shuffled.length));
    }

    private static Matrix embedTable(
            Workspace workspace, Arena arena, Table table, Encoder encoder, List<Layer> layers) {
        FrozenEmbedding embedding = new FrozenEmbedding(workspace, encoder, layers);
        Matrix x = embedding.allocateMatrix(arena, table.rows());
        embedding.embedRows(table, x);
        return x;
    }
}
