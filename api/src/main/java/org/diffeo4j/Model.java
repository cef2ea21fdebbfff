package org.diffeo4j;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.diffeo4j.data.Input;
import org.diffeo4j.data.Table;
import org.diffeo4j.internal.dataset.TableColumns;
import org.diffeo4j.internal.encode.RawRowReader;
import org.diffeo4j.internal.predict.Derivatives;
import org.diffeo4j.internal.predict.Scorer;
import org.diffeo4j.internal.store.ModelFile;
import org.diffeo4j.internal.store.ModelKind;
import org.diffeo4j.internal.store.Node;
import org.diffeo4j.kernel.UserKernel;

/**
 * A fitted model. Instances are immutable and thread-safe, and hold only heap memory, so they need not be closed.
 *
 * <p>A {@link Table} argument is matched to {@link #inputs} by column name, and other columns are ignored. It may
 * contain unseen categories and missing values (NaN or null), although a landmark registration rejects missing values
 * in predictions and transforms. A {@code double[][]} argument has one finite value per input in each row, in the order
 * of {@link #inputs}, and requires all inputs to be numeric. An absent column, a column of the wrong type, a row of the
 * wrong length or a non-finite array element throws {@link IllegalArgumentException}.
 *
 * <p>Batch methods use all cores, unless limited by {@link #withThreads}. For single rows, use a {@link RowPredictor}.
 */
public abstract sealed class Model permits ClassifierModel, RegressorModel {
    final ModelState state;

    Model(ModelState state) {
        this.state = state;
    }

    /**
     * Loads a classifier or a regressor.
     *
     * @throws IOException if the file is unreadable, corrupt, in a newer format or of another model type, or if its
     *     kernel requires a {@link UserKernel}
     */
    public static Model load(Path path) throws IOException {
        return ModelFile.read(path, createDecoder(Model.class));
    }

    /** As {@link #load(Path)}, from a stream, which is read to its end and not closed. */
    public static Model load(InputStream in) throws IOException {
        return ModelFile.read(in, createDecoder(Model.class));
    }

    /** As {@link #load(Path)}, from the bytes of a model file. */
    public static Model load(byte[] bytes) throws IOException {
        return ModelFile.read(bytes, createDecoder(Model.class));
    }

    /**
     * Saves the model atomically: on failure, an existing file is unchanged.
     *
     * @throws IOException if the file cannot be written
     * @throws IllegalArgumentException if the file would exceed 1 GiB
     */
    public final void save(Path path) throws IOException {
        ModelFile.write(toNode(), path);
    }

    /** As {@link #save(Path)}, to a stream, which is flushed and not closed. */
    public final void save(OutputStream out) throws IOException {
        ModelFile.write(toNode(), out);
    }

    /** Returns the input columns. Those of a model fitted to an array are named {@code x0}, {@code x1} and so on. */
    public final List<Input> inputs() {
        return state.scorer().getEncoder().getInputs();
    }

    /** Returns the unmodifiable names of the target columns. */
    public final List<String> targets() {
        return state.targets();
    }

    /** Returns an unmodifiable map of the training settings, given or selected, keyed by command-line name. */
    public final Map<String, String> settings() {
        return Collections.unmodifiableMap(state.settings());
    }

    /** Returns the unmodifiable metadata set by {@link #withNotes}, which is empty by default. */
    public final Map<String, String> notes() {
        return Collections.unmodifiableMap(state.notes());
    }

    /**
     * Returns a copy of this model whose notes are replaced. Notes are saved with the model.
     *
     * @throws NullPointerException if a key or value is null
     */
    public abstract Model withNotes(Map<String, String> notes);

    /**
     * Returns a copy of this model with a maximum thread count per batch call. The limit is not saved.
     *
     * @param threads at least 1, including the calling thread; the default is all cores
     * @throws IllegalArgumentException if {@code threads} is less than 1
     */
    public abstract Model withThreads(int threads);

    /**
     * Returns the rows at the end of the flow, which are the input of the linear or kernel head.
     *
     * @return one point per row, with {@link #dimension} coordinates, including dummy dimensions
     */
    public final double[][] transform(Table table) {
        return transform(table, 1);
    }

    /** As {@link #transform(Table)}, for an array of rows. */
    public final double[][] transform(double[][] x) {
        return transform(x, 1);
    }

    /**
     * Returns the rows at an intermediate time of the flow.
     *
     * @param time in [0, 1]; at 0 the rows are encoded and linearly mapped, but no flow step has been applied
     * @throws IllegalArgumentException if {@code time} is NaN or out of range
     */
    public final double[][] transform(Table table, double time) {
        return state.scorer().transformRows(table.rows(), bindColumns(table), time, state.threads());
    }

    /** As {@link #transform(Table, double)}, for an array of rows. */
    public final double[][] transform(double[][] x, double time) {
        return state.scorer()
                .transformRows(x.length, state.scorer().getEncoder().createRowReader(x), time, state.threads());
    }

    /** Returns the number of coordinates of a point returned by {@link #transform}. */
    public final int dimension() {
        return state.scorer().getFlowChain().getBodyOutputDimension();
    }

    /** Returns whether {@link #transform} is provably injective on the whole space and at every time. */
    public final boolean isInvertible() {
        return state.scorer().findNonInvertibleReason().isEmpty();
    }

    /**
     * Returns the rows that {@link #transform} maps to the given points. For text inputs, or for points that may not be
     * the image of any row, use {@link #trace}.
     *
     * @param points points with {@link #dimension} coordinates, each less than 1e100 in magnitude
     * @return the rows in the order of {@link #inputs} and in their original units, with NaN for a missing value
     * @throws IllegalArgumentException if a point has the wrong length, or a coordinate is NaN or out of range
     * @throws IllegalStateException if the model has a text input, or {@link #isInvertible} is false
     */
    public final double[][] inverse(double[][] points) {
        return inverse(points, 1);
    }

    /** As {@link #inverse(double[][])}, for points at a flow time in [0, 1]. */
    public final double[][] inverse(double[][] points, double time) {
        if (inputs().stream().anyMatch(input -> input.kind() == Input.Kind.TEXT)) {
            throw new IllegalStateException("inverse requires numeric inputs, but the model has text; use trace");
        }
        return state.scorer().invertPoints(points, time, state.threads());
    }

    /**
     * As {@link #inverse(double[][])}, but supports text inputs. It returns named columns, and the distance from each
     * point to the image of its reconstructed row.
     *
     * @throws IllegalStateException unless the model {@link #isInvertible}
     */
    public final Traced trace(double[][] points) {
        return trace(points, 1);
    }

    /** As {@link #trace(double[][])}, for points at a flow time in [0, 1]. */
    public final Traced trace(double[][] points, double time) {
        Scorer scorer = state.scorer();
        double[][] rawRows = scorer.invertPoints(points, time, state.threads());
        return new Traced(
                scorer.getEncoder().toTable(rawRows),
                scorer.computeReconstructionErrors(rawRows, points, time, state.threads()));
    }

    /**
     * Returns the Jacobian of {@link #transform} with respect to the inputs, in their original units.
     *
     * @return the derivatives, indexed by row, coordinate and input; 0 for a text input or a missing value
     */
    public final double[][][] jacobian(Table table) {
        return createDerivatives(table).computeJacobian();
    }

    /** As {@link #jacobian(Table)}, for an array of rows. */
    public final double[][][] jacobian(double[][] x) {
        return jacobian(toTable(x));
    }

    /**
     * Returns the natural logarithm of the volume change of {@link #transform} at each row: log |det J|, or ½ log det
     * JᵀJ with dummy dimensions. Text inputs, missing values and constant columns are excluded from J.
     */
    public final double[] logDeterminant(Table table) {
        return createDerivatives(table).computeLogDeterminant();
    }

    /** As {@link #logDeterminant(Table)}, for an array of rows. */
    public final double[] logDeterminant(double[][] x) {
        return logDeterminant(toTable(x));
    }

    /**
     * Returns each input's fraction of the model's sensitivity on the given rows. Sensitivity is the mean absolute
     * first-order change in the prediction when the input's value is replaced by that of another row. It is computed
     * after encoding, so it includes text and missing values.
     *
     * @return an unmodifiable map in the order of {@link #inputs}, whose values sum to 1, or are all 0 if no input has
     *     an effect
     * @throws IllegalArgumentException if there are fewer than 2 rows
     */
    public final Map<String, Double> importance(Table table) {
        return createDerivatives(table).computeImportance(getPredictionQuantities());
    }

    /** As {@link #importance(Table)}, for an array of rows. */
    public final Map<String, Double> importance(double[][] x) {
        return importance(toTable(x));
    }

    /** Returns the quantities that {@link #importance} differentiates. */
    abstract List<Derivatives.OutputFunction> getPredictionQuantities();

    final Derivatives createDerivatives(Table table) {
        return new Derivatives(state.scorer(), table, state.threads());
    }

    abstract Node toNode();

    final double[][] computeOutputs(Table table) {
        return state.scorer().computeOutputs(table.rows(), bindColumns(table), state.threads());
    }

    final double[][] computeOutputs(double[][] x) {
        return state.scorer()
                .computeOutputs(x.length, state.scorer().getEncoder().createRowReader(x), state.threads());
    }

    /** Rejects missing values for a registration, where imputation would produce an arbitrary point. */
    private RawRowReader bindColumns(Table table) {
        if (state.registration()) {
            table.columns().stream()
                    .filter(column ->
                            inputs().stream().anyMatch(input -> input.name().equals(column.name())))
                    .forEach(column -> TableColumns.requireNoMissingValues(column, ""));
        }
        return state.scorer().getEncoder().createRowReader(table);
    }

    final Table toTable(double[][] x) {
        return Table.of(inputs().stream().map(Input::name).toList(), x);
    }

    static <M extends Model> Function<Node, M> createDecoder(Class<M> expectedType) {
        return createDecoder(expectedType, List.of());
    }

    static <M extends Model> Function<Node, M> createDecoder(Class<M> expectedType, List<UserKernel> userKernels) {
        return node -> {
            ModelKind kind = ModelKind.of(node);
            Model model = switch (kind) {
                case CLASSIFIER -> ClassifierModel.fromNode(node);
                case REGRESSOR -> RegressorModel.fromNode(node, userKernels);
                case FORECASTER, RECOVERY -> throw kind.createMismatchException();
            };
            if (!expectedType.isInstance(model)) {
                throw kind.createMismatchException();
            }
            return expectedType.cast(model);
        };
    }
}
