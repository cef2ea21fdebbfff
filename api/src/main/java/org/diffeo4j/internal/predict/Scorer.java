package org.diffeo4j.internal.predict;

import java.util.Arrays;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.diffeo4j.internal.encode.Encoder;
import org.diffeo4j.internal.encode.RawRowReader;
import org.diffeo4j.internal.layer.Chain;
import org.diffeo4j.internal.layer.EncodingRowMap;
import org.diffeo4j.internal.layer.Ensemble;
import org.diffeo4j.internal.util.DoubleArrays;
import org.diffeo4j.simd.Buffer;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.Precision;
import org.diffeo4j.simd.RowFunction;
import org.diffeo4j.simd.Workspace;
import org.jspecify.annotations.Nullable;

/** Evaluates a model's encoder and chain on single rows or batches, without OpenBLAS. */
public final class Scorer {
    /** Below this row count, copying the parameters off-heap costs more than batch evaluation saves. */
    private static final int MIN_BATCH_ROWS = 64;

    /**
     * Below this many multiply-add operations, waking worker threads and freeing shared memory costs more than it
     * saves.
     */
    private static final double MIN_PARALLEL_COST = 1e7;

    /** The approximate number of encoded elements per chunk, chosen to fit in the CPU cache. */
    private static final int CHUNK_ELEMENTS = 1 << 15;

    /** An upper bound on coordinates that no valid row reaches, and whose square does not overflow. */
    private static final double MAX_COORDINATE = 1e100;

    private final Encoder encoder;
    private final Chain chain;
    private final Chain flowChain;
    private final RowFunction rowMapPrototype;
    private final double rowCost;

    /** Computed lazily, since serving does not need it. The race is benign: all threads compute the same value. */
    private volatile @Nullable InvertibilityResult cachedInvertibility;

    private record InvertibilityResult(Optional<String> nonInvertibleReason) {}

    public Scorer(Encoder encoder, Chain chain) {
        this.encoder = encoder;
        this.chain = chain;
        Ensemble ensemble = chain.getEnsemble();
        flowChain = ensemble == null ? chain : ensemble.getFlowChain();
        rowMapPrototype = new EncodingRowMap(encoder, chain);
        rowCost = encoder.estimateRowCost() + chain.estimateRowCost();
    }

    public Encoder getEncoder() {
        return encoder;
    }

    public Chain getChain() {
        return chain;
    }

    /** Returns the chain whose body is the model's transform: the model's own, or that of one member of an ensemble. */
    public Chain getFlowChain() {
        return flowChain;
    }

    public int getOutputDimension() {
        return chain.head().outputDimension();
    }

    /** Returns a map from raw values to model outputs, for use by one thread. */
    public RowFunction createRowMap() {
        return rowMapPrototype.copy();
    }

    public double[][] computeOutputs(int rowCount, RawRowReader reader, int threadCount) {
        if (rowCount >= MIN_BATCH_ROWS) {
            return mapInChunks(rowCount, reader, threadCount, getPrecision(), chain::createBatchMap);
        }
        RowFunction map = createRowMap();
        double[] raw = new double[encoder.getInputs().size()];
        double[][] results = new double[rowCount][getOutputDimension()];
        for (int row = 0; row < results.length; row++) {
            reader.readRow(row, raw);
            map.apply(raw, results[row]);
        }
        return results;
    }

    /** Returns the cached result of {@link Chain#findNonInvertibleReason}. */
    public Optional<String> findNonInvertibleReason() {
        InvertibilityResult result = cachedInvertibility;
        if (result == null) {
            result = new InvertibilityResult(flowChain.findNonInvertibleReason());
            cachedInvertibility = result;
        }
        return result.nonInvertibleReason;
    }

    /** Uses float64 for an invertible model, since the inverse amplifies rounding errors where the model contracts. */
    public double[][] transformRows(int rowCount, RawRowReader reader, double time, int threadCount) {
        Precision precision = findNonInvertibleReason().isEmpty() ? Precision.FLOAT64 : getPrecision();
        return mapInChunks(rowCount, reader, threadCount, precision, flowChain.truncateAt(time)::createBodyMap);
    }

    /** Returns the raw values of the rows that map to {@code points} at {@code time}. */
    public double[][] invertPoints(double[][] points, double time, int threadCount) {
        requireInvertible();
        for (int row = 0; row < points.length; row++) {
            if (points[row].length != flowChain.getBodyOutputDimension()) {
                throw new IllegalArgumentException("point %d has %d coordinates, but transform gives %d"
                        .formatted(row, points[row].length, flowChain.getBodyOutputDimension()));
            }
            for (double z : points[row]) {
                if (!(Math.abs(z) < MAX_COORDINATE)) {
                    throw new IllegalArgumentException(
                            "point %d has the coordinate %s, which is not finite or not below %s in magnitude"
                                    .formatted(row, z, MAX_COORDINATE));
                }
            }
        }
        return mapInChunks(
                points.length,
                (_, firstRow, z) -> z.setAll(Arrays.copyOfRange(points, firstRow, firstRow + z.rows())),
                flowChain.getBodyOutputDimension(),
                threadCount,
                Precision.FLOAT64,
                flowChain.truncateAt(time)::createInverseMap,
                encoder::decodePoint);
    }

    /**
     * Returns the distance from each point to the transform at {@code time} of the corresponding row of {@code raw}.
     */
    public double[] computeReconstructionErrors(double[][] raw, double[][] points, double time, int threadCount) {
        RawRowReader reader = (row, values) -> System.arraycopy(raw[row], 0, values, 0, values.length);
        double[][] transformed = mapInChunks(
                raw.length, reader, threadCount, Precision.FLOAT64, flowChain.truncateAt(time)::createBodyMap);
        double[] distances = new double[points.length];
        Arrays.setAll(distances, row -> DoubleArrays.computeDistance(transformed[row], points[row]));
        return distances;
    }

    public void requireInvertible() {
        findNonInvertibleReason().ifPresent(reason -> {
            throw new IllegalStateException(
                    "the model has no inverse: " + reason + "; train a flow with invertible(true), or --invertible");
        });
    }

    private Precision getPrecision() {
        return chain.head().weights().precision();
    }

    /** Fills {@code chunk} with the points starting at {@code firstRow}, and returns it. */
    @FunctionalInterface
    private interface PointSource {
        Matrix fillChunk(Workspace workspace, int firstRow, Matrix chunk);
    }

    private double[][] mapInChunks(
            int rowCount,
            RawRowReader reader,
            int threadCount,
            Precision precision,
            Function<Workspace, UnaryOperator<Matrix>> mapFactory) {
        PointSource encoded = (workspace, firstRow, chunk) -> encoder.encodeBatch(workspace, reader, firstRow, chunk);
        int effectiveThreadCount = rowCount * rowCost < MIN_PARALLEL_COST ? 1 : threadCount;
        return mapInChunks(
                rowCount,
                encoded,
                encoder.getOutputDimension(),
                effectiveThreadCount,
                precision,
                mapFactory,
                row -> row);
    }

    private static double[][] mapInChunks(
            int rowCount,
            PointSource source,
            int dimension,
            int threadCount,
            Precision precision,
            Function<Workspace, UnaryOperator<Matrix>> mapFactory,
            UnaryOperator<double[]> postprocessor) {
        double[][] results = new double[rowCount][];
        new ChunkExecutor(rowCount, Math.clamp(CHUNK_ELEMENTS / dimension, 288, 576), precision, threadCount)
                .run(workspace -> {
                    UnaryOperator<Matrix> map = mapFactory.apply(workspace);
                    Buffer points = workspace.buffer();
                    return (firstRow, endRow) -> {
                        Matrix out = map.apply(
                                source.fillChunk(workspace, firstRow, points.asMatrix(endRow - firstRow, dimension)));
                        double[][] outputRows = out.toRows();
                        for (int i = 0; i < outputRows.length; i++) {
                            results[firstRow + i] = postprocessor.apply(outputRows[i]);
                        }
                    };
                });
        return results;
    }
}
