package org.diffeo4j;

import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.diffeo4j.data.RowSource;
import org.diffeo4j.data.Table;
import org.diffeo4j.evaluation.RegressorEvaluation;
import org.diffeo4j.internal.dataset.TableColumns;
import org.diffeo4j.internal.dataset.TargetScaler;
import org.diffeo4j.internal.layer.KernelHead;
import org.diffeo4j.internal.predict.Derivatives;
import org.diffeo4j.internal.store.ModelFile;
import org.diffeo4j.internal.store.ModelKind;
import org.diffeo4j.internal.store.Node;
import org.diffeo4j.internal.util.ArgumentChecks;
import org.diffeo4j.internal.util.DoubleArrays;
import org.diffeo4j.kernel.UserKernel;
import org.diffeo4j.simd.Precision;
import org.jspecify.annotations.Nullable;

/**
 * A fitted regressor. Inputs follow the contract of {@link Model}, and predictions are in the targets' original units.
 *
 * <p>{@code predictAll} returns a value for each of {@link #targets}. {@code predict}, and the other methods that
 * handle a single target without taking its index, throw {@link IllegalStateException} if the model has more than one
 * target.
 */
public sealed class RegressorModel extends Model permits GaussianProcessModel {

    // Stored in float64, separately from the head: a target's mean may be far larger than its standard deviation.
    final double[] means;
    final double[] deviations;

    /** The lower bound of each target's predictions, which may be negative infinity. */
    final double[] minimums;

    RegressorModel(ModelState state, double[] means, double[] deviations) {
        this(state, means, deviations, DoubleArrays.createFilled(means.length, Double.NEGATIVE_INFINITY));
    }

    RegressorModel(ModelState state, double[] means, double[] deviations, double[] minimums) {
        super(state);
        int outputCount = state.scorer().getOutputDimension();
        if (means.length != outputCount
                || deviations.length != outputCount
                || minimums.length != outputCount
                || state.targets().size() != outputCount) {
            throw new IllegalArgumentException(
                    "the head has %d outputs, but there are %d targets, %d means and %d deviations"
                            .formatted(outputCount, state.targets().size(), means.length, deviations.length));
        }
        if (!DoubleStream.concat(Arrays.stream(means), Arrays.stream(deviations))
                .allMatch(Double::isFinite)) {
            throw new IllegalArgumentException("a target's mean or standard deviation overflows; rescale the targets");
        }
        this.means = means;
        this.deviations = deviations;
        this.minimums = minimums;
    }

    /** Loads a regressor as {@link Model#load(Path)} does. Any other model type is an {@link IOException}. */
    public static RegressorModel load(Path path) throws IOException {
        return ModelFile.read(path, createDecoder(RegressorModel.class));
    }

    /** As {@link #load(Path)}, from a stream, which is read to its end and not closed. */
    public static RegressorModel load(InputStream in) throws IOException {
        return ModelFile.read(in, createDecoder(RegressorModel.class));
    }

    /** As {@link #load(Path)}, from the bytes of a model file. */
    public static RegressorModel load(byte[] bytes) throws IOException {
        return ModelFile.read(bytes, createDecoder(RegressorModel.class));
    }

    /** Returns the prediction of the single target for each row. */
    public double[] predict(double[][] x) {
        requireOneTarget();
        return DoubleArrays.getColumn(predictAll(x), 0);
    }

    /** Returns the prediction of the single target for each row. */
    public double[] predict(Table table) {
        requireOneTarget();
        return DoubleArrays.getColumn(predictAll(table), 0);
    }

    /** Returns the predictions, indexed by row and target. */
    public double[][] predictAll(double[][] x) {
        return unstandardizeRows(computeOutputs(x));
    }

    /** Returns the predictions, indexed by row and target. */
    public double[][] predictAll(Table table) {
        return unstandardizeRows(computeOutputs(table));
    }

    /**
     * Returns the gradient of the single target's prediction with respect to the inputs, in their original units.
     *
     * @return the derivatives, indexed by row and input
     */
    public double[][] gradient(double[][] x) {
        return gradient(toTable(x));
    }

    /** As {@link #gradient(double[][])}, for a table. The derivative is 0 for a text input or a missing value. */
    public double[][] gradient(Table table) {
        requireOneTarget();
        return gradient(table, 0);
    }

    /**
     * As {@link #gradient(Table)}, for one of several targets.
     *
     * @param targetIndex the zero-based index in {@link #targets}
     * @throws IllegalArgumentException if the index is out of range
     */
    public double[][] gradient(Table table, int targetIndex) {
        ArgumentChecks.requireInRange("targetIndex", targetIndex, 0, deviations.length - 1);
        return createDerivatives(table)
                .computeGradient(Derivatives.OutputFunction.ofScaledOutput(targetIndex, deviations[targetIndex]));
    }

    /**
     * Evaluates the predictions of the single target against one true value for each row.
     *
     * @throws IllegalArgumentException if there are no rows, the lengths differ or a true value is not finite
     */
    public RegressorEvaluation evaluate(double[][] x, double[] y) {
        requireOneTarget();
        return RegressorEvaluation.of(DoubleArrays.toColumnMatrix(y), predictAll(x));
    }

    /**
     * Evaluates the predictions against the target columns, one chunk at a time.
     *
     * @throws IllegalArgumentException if there are no rows, or a target column is absent, holds text or has a missing
     *     value
     * @throws IllegalStateException if a target has the name of an input, as in a landmark registration
     */
    public RegressorEvaluation evaluate(RowSource rows) {
        if (inputs().stream().anyMatch(input -> targets().contains(input.name()))) {
            throw new IllegalStateException("the targets " + targets() + " are also input names, as in a registration;"
                    + " evaluate the output of transform instead");
        }
        RegressorEvaluation.Tally accumulator = new RegressorEvaluation.Tally(means.length);
        rows.forEachChunk(chunk -> {
            targets().forEach(name -> TableColumns.requireNoMissingValues(chunk.column(name), "", accumulator.rows()));
            accumulator.add(TableColumns.readTargets(chunk, targets()), predictAll(chunk));
        });
        return accumulator.evaluation();
    }

    /** Returns a new predictor that takes columns in the order of {@link #inputs}. */
    public Predictor predictor() {
        return new Predictor(this, null);
    }

    /**
     * Returns a new predictor that takes columns in the given order.
     *
     * @throws IllegalArgumentException unless {@code columnNames} is a permutation of the names of {@link #inputs}
     */
    public Predictor predictor(List<String> columnNames) {
        return new Predictor(this, columnNames);
    }

    @Override
    public RegressorModel withNotes(Map<String, String> notes) {
        return new RegressorModel(state.withNotes(notes), means, deviations, minimums);
    }

    @Override
    public RegressorModel withThreads(int threads) {
        return new RegressorModel(state.withThreads(threads), means, deviations, minimums);
    }

    /** Returns a {@link GaussianProcessModel} if the chain has a posterior covariance, and otherwise a regressor. */
    static RegressorModel of(ModelState state, double[] means, double[] deviations) {
        KernelHead kernel = state.scorer().getChain().kernel();
        return kernel == null || kernel.posteriorCovariance() == null
                ? new RegressorModel(state, means, deviations)
                : new GaussianProcessModel(state, means, deviations);
    }

    static RegressorModel fromNode(Node node, List<UserKernel> userKernels) {
        ModelState state = ModelState.fromNode(node, userKernels);
        double[] means = node.getDoubles("means"), deviations = node.getDoubles("deviations");
        return node.containsKey("minimums")
                ? new RegressorModel(state, means, deviations, node.getDoubles("minimums"))
                : of(state, means, deviations);
    }

    @Override
    Node toNode() {
        Node node = state.toNode(ModelKind.REGRESSOR).put("means", means).put("deviations", deviations);
        return Arrays.stream(minimums).anyMatch(Double::isFinite) ? node.put("minimums", minimums) : node;
    }

    /** Uses standardized outputs, so that all targets have equal weight regardless of their units. */
    @Override
    final List<Derivatives.OutputFunction> getPredictionQuantities() {
        return IntStream.range(0, means.length)
                .mapToObj(k -> Derivatives.OutputFunction.ofScaledOutput(k, Math.signum(deviations[k])))
                .toList();
    }

    TargetScaler getTargetScaling() {
        return new TargetScaler(targets(), means, deviations);
    }

    private double[] unstandardizeRow(double[] standardized, double[] values) {
        for (int k = 0; k < means.length; k++) {
            values[k] = Math.max(minimums[k], means[k] + deviations[k] * standardized[k]);
        }
        return values;
    }

    private double[][] unstandardizeRows(double[][] rows) {
        for (double[] row : rows) {
            unstandardizeRow(row, row);
        }
        return rows;
    }

    final void requireOneTarget() {
        if (means.length != 1) {
            throw new IllegalStateException("the model has the targets " + targets()
                    + "; use predictAll, or a method that takes a target index");
        }
    }

    /**
     * Predicts rows without allocation, on one thread. Arguments follow the contract of {@link RowPredictor}. The
     * {@code predict} methods throw {@link IllegalStateException} if the model has more than one target.
     */
    public static final class Predictor extends RowPredictor {
        private final RegressorModel model;

        private Predictor(RegressorModel model, @Nullable List<String> columnNames) {
            super(model.state.scorer(), columnNames);
            this.model = model;
        }

        /** Returns the prediction for a row, which may contain text and missing values. */
        public double predict(Row row) {
            model.requireOneTarget();
            double[] outputs = computeOutputs(row);
            return model.unstandardizeRow(outputs, outputs)[0];
        }

        /** Returns the prediction for a numeric row. */
        public double predict(double[] row) {
            return predict(scratchRow.setAll(row));
        }

        /** Returns the prediction for a numeric row. */
        public double predict(float[] row) {
            return predict(scratchRow.setAll(row, 0, 1));
        }

        /** Returns the prediction for a numeric row whose elements have the given precision. */
        public double predict(MemorySegment row, Precision precision) {
            return predict(scratchRow.setAll(row, precision, 0, 1));
        }

        /** Writes the prediction for each row to {@code values}, whose length must be {@code rows.length}. */
        public void predict(double[][] rows, double[] values) {
            requireLength(values.length, rows.length);
            for (int i = 0; i < values.length; i++) {
                values[i] = predict(rows[i]);
            }
        }

        /** Predicts {@code values.length} rows in row-major order, and writes the results to {@code values}. */
        public void predict(float[] rows, double[] values) {
            for (int i = 0; i < values.length; i++) {
                values[i] = predict(scratchRow.setAll(rows, i, values.length));
            }
        }

        /** Predicts {@code values.length} rows in row-major order, and writes the results to {@code values}. */
        public void predict(MemorySegment rows, Precision precision, double[] values) {
            for (int i = 0; i < values.length; i++) {
                values[i] = predict(scratchRow.setAll(rows, precision, i, values.length));
            }
        }

        /** Writes the predictions for a row to {@code targets}, which must have one element per target. */
        public void predictAll(Row row, double[] targets) {
            requireLength(targets.length, model.means.length);
            model.unstandardizeRow(computeOutputs(row), targets);
        }

        /** As {@link #predictAll(Row, double[])}, for a numeric row. */
        public void predictAll(double[] row, double[] targets) {
            predictAll(scratchRow.setAll(row), targets);
        }

        /** As {@link #predictAll(Row, double[])}, for a numeric row. */
        public void predictAll(float[] row, double[] targets) {
            predictAll(scratchRow.setAll(row, 0, 1), targets);
        }

        /** As {@link #predictAll(Row, double[])}, for a numeric row whose elements have the given precision. */
        public void predictAll(MemorySegment row, Precision precision, double[] targets) {
            predictAll(scratchRow.setAll(row, precision, 0, 1), targets);
        }

        @Override
        void runWarmupPredictions(Row sample) {
            predictAll(sample, new double[model.means.length]);
        }
    }
}
