package org.diffeo4j.internal.predict;

import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.diffeo4j.data.Table;
import org.diffeo4j.internal.encode.Encoder;
import org.diffeo4j.internal.encode.RawRowReader;
import org.diffeo4j.internal.layer.Chain;
import org.diffeo4j.internal.layer.DifferentiableMap;
import org.diffeo4j.internal.layer.LqDecomposition;
import org.diffeo4j.internal.util.DoubleArrays;
import org.diffeo4j.simd.Buffer;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.Precision;
import org.diffeo4j.simd.Workspace;

/** Computes derivatives of a model's chain with respect to its input columns, by adjoint passes in float64. */
public final class Derivatives {
    /** Limits memory use, since every flow step retains its input rows until the adjoint pass. */
    private static final int MAX_CHUNK_ROWS = 288;

    /** The number of random rows that each row is compared with to compute importance. */
    private static final int REFERENCE_ROW_COUNT = 8;

    /** Bounds the predictions that the importance of an ensemble costs. */
    private static final int MAX_REPLACEMENTS = 100_000;

    /** A scalar function of a row's outputs, defined by overwriting the outputs with its gradient. */
    @FunctionalInterface
    public interface OutputFunction {
        void computeGradientInPlace(double[] outputs);

        /** Returns the function that multiplies the output at {@code index} by {@code factor}. */
        static OutputFunction ofScaledOutput(int index, double factor) {
            return outputs -> Arrays.setAll(outputs, k -> k == index ? factor : 0);
        }
    }

    /** Receives a row's raw values and the gradient of each function with respect to the encoded point. */
    @FunctionalInterface
    private interface GradientConsumer {
        void accept(int row, double[] raw, double[][] gradients);
    }

    private final Scorer scorer;
    private final Encoder encoder;
    private final Chain chain;
    private final Table table;
    private final int threadCount;

    public Derivatives(Scorer scorer, Table table, int threadCount) {
        this.scorer = scorer;
        encoder = scorer.getEncoder();
        chain = scorer.getChain();
        this.table = table;
        this.threadCount = threadCount;
    }

    public double[][] computeGradient(OutputFunction function) {
        double[][] result = new double[table.rows()][];
        forEachGradient(
                chain::createDifferentiableMap,
                List.of(function),
                (row, raw, g) -> result[row] = encoder.computeInputGradient(raw, g[0]));
        return result;
    }

    public double[][][] computeJacobian() {
        double[][][] result = new double[table.rows()][][];
        forEachGradient(
                scorer.getFlowChain()::createDifferentiableBodyMap,
                createCoordinateFunctions(),
                (row, raw, g) -> result[row] = computeInputGradients(raw, g));
        return result;
    }

    public double[] computeLogDeterminant() {
        double[] result = new double[table.rows()];
        forEachGradient(
                scorer.getFlowChain()::createDifferentiableBodyMap, createCoordinateFunctions(), (row, raw, g) -> {
                    double[][] jacobian = computeInputGradients(raw, g);
                    double[][] tangents = IntStream.range(0, raw.length)
                            .filter(input -> encoder.isContinuous(input, raw[input]))
                            .mapToObj(input -> DoubleArrays.getColumn(jacobian, input))
                            .toArray(double[][]::new);
                    result[row] = new LqDecomposition(tangents).computeLogVolume();
                });
        return result;
    }

    /**
     * Returns each input's fraction of the first-order change in {@code functions} when its value is replaced by that
     * of a random other row.
     */
    public Map<String, Double> computeImportance(List<OutputFunction> functions) {
        if (table.rows() < 2) {
            throw new IllegalArgumentException("importance needs at least 2 rows, but the table has " + table.rows());
        }
        double[] totals =
                chain.getEnsemble() == null ? sumLinearizedChanges(functions) : sumReplacementChanges(functions);
        double totalImportance = Arrays.stream(totals).sum();
        Map<String, Double> importances = new LinkedHashMap<>();
        encoder.getInputs()
                .forEach(input -> importances.put(
                        input.name(), totalImportance > 0 ? totals[importances.size()] / totalImportance : 0));
        return Collections.unmodifiableMap(importances);
    }

    private double[] sumLinearizedChanges(List<OutputFunction> functions) {
        RawRowReader reader = encoder.createRowReader(table);
        SplittableRandom random = new SplittableRandom(0);
        double[] totals = new double[encoder.getInputs().size()], referenceRaw = new double[totals.length];
        double[] point = new double[encoder.getOutputDimension()],
                referencePoint = new double[point.length],
                contributions = new double[point.length];
        createExecutor(functions)
                .runSequentially(createTaskFactory(chain::createDifferentiableMap, functions, (row, raw, gradients) -> {
                    encoder.encodeRow(raw, point, 0);
                    for (int referenceIndex = 0; referenceIndex < REFERENCE_ROW_COUNT; referenceIndex++) {
                        reader.readRow(
                                (int) (((long) row + random.nextInt(1, table.rows())) % table.rows()), referenceRaw);
                        encoder.encodeRow(referenceRaw, referencePoint, 0);
                        for (double[] gradient : gradients) {
                            Arrays.setAll(contributions, k -> gradient[k] * (referencePoint[k] - point[k]));
                            Arrays.setAll(
                                    totals,
                                    input -> totals[input]
                                            + Math.abs(encoder.sumInputCoordinates(input, contributions)));
                        }
                    }
                }));
        return totals;
    }

    /** Categories and trees have no gradient, so an ensemble is evaluated again with each input replaced in turn. */
    private double[] sumReplacementChanges(List<OutputFunction> functions) {
        RawRowReader reader = encoder.createRowReader(table);
        int inputCount = encoder.getInputs().size();
        int sampleSize = Math.clamp(MAX_REPLACEMENTS / inputCount, 2, Math.max(table.rows(), 256));
        SplittableRandom random = new SplittableRandom(0);
        double[][] rows = new double[sampleSize][inputCount], references = new double[sampleSize][inputCount];
        for (int i = 0; i < sampleSize; i++) {
            int row = (int) ((long) i * table.rows() / sampleSize);
            reader.readRow(row, rows[i]);
            reader.readRow((int) (((long) row + random.nextInt(1, table.rows())) % table.rows()), references[i]);
        }
        double[][] outputs = scorer.computeOutputs(
                sampleSize * (inputCount + 1),
                (index, raw) -> {
                    int i = index / (inputCount + 1), input = index % (inputCount + 1) - 1;
                    Arrays.setAll(raw, k -> k == input ? references[i][k] : rows[i][k]);
                },
                threadCount);
        double[] totals = new double[inputCount];
        for (int first = 0; first < outputs.length; first += inputCount + 1) {
            for (OutputFunction function : functions) {
                double[] original = outputs[first], gradient = original.clone();
                function.computeGradientInPlace(gradient);
                for (int input = 0; input < inputCount; input++) {
                    double[] replaced = outputs[first + 1 + input];
                    totals[input] += Math.abs(IntStream.range(0, gradient.length)
                            .mapToDouble(k -> gradient[k] * (replaced[k] - original[k]))
                            .sum());
                }
            }
        }
        return totals;
    }

    private List<OutputFunction> createCoordinateFunctions() {
        return IntStream.range(0, scorer.getFlowChain().getBodyOutputDimension())
                .mapToObj(k -> OutputFunction.ofScaledOutput(k, 1))
                .toList();
    }

    private double[][] computeInputGradients(double[] raw, double[][] gradients) {
        return Arrays.stream(gradients)
                .map(gradient -> encoder.computeInputGradient(raw, gradient))
                .toArray(double[][]::new);
    }

    /** {@code consumer} may be called concurrently from several threads. */
    private void forEachGradient(
            Function<Workspace, DifferentiableMap> mapFactory,
            List<OutputFunction> functions,
            GradientConsumer consumer) {
        createExecutor(functions).run(createTaskFactory(mapFactory, functions, consumer));
    }

    private ChunkExecutor createExecutor(List<OutputFunction> functions) {
        int chunkSize = Math.clamp((1L << 22) / functions.size() / encoder.getOutputDimension(), 1, MAX_CHUNK_ROWS);
        return new ChunkExecutor(table.rows(), chunkSize, Precision.FLOAT64, threadCount);
    }

    private Function<Workspace, Workspace.RowTask> createTaskFactory(
            Function<Workspace, DifferentiableMap> mapFactory,
            List<OutputFunction> functions,
            GradientConsumer consumer) {
        RawRowReader reader = encoder.createRowReader(table);
        return workspace -> {
            DifferentiableMap map = mapFactory.apply(workspace);
            Buffer points = workspace.buffer(), outputGradients = workspace.buffer();
            double[] raw = new double[encoder.getInputs().size()];
            return (firstRow, endRow) -> {
                int rowCount = endRow - firstRow;
                Matrix outputMatrix = map.apply(encoder.encodeBatch(
                        workspace, reader, firstRow, points.asMatrix(rowCount, encoder.getOutputDimension())));
                double[][][] gradients = new double[rowCount][functions.size()][];
                for (int q = 0; q < functions.size(); q++) {
                    double[][] outputs = outputMatrix.toRows();
                    Arrays.stream(outputs).forEach(functions.get(q)::computeGradientInPlace);
                    double[][] pointGradients = map.computeInputGradient(outputGradients
                                    .asMatrix(rowCount, outputMatrix.columns())
                                    .setAll(outputs))
                            .toRows();
                    for (int i = 0; i < rowCount; i++) {
                        gradients[i][q] = pointGradients[i];
                    }
                }
                for (int i = 0; i < rowCount; i++) {
                    reader.readRow(firstRow + i, raw);
                    consumer.accept(firstRow + i, raw, gradients[i]);
                }
            };
        };
    }
}
