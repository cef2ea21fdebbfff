package org.diffeo4j.internal.encode;

import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.diffeo4j.data.Column;
import org.diffeo4j.data.Input;
import org.diffeo4j.data.Table;
import org.diffeo4j.internal.store.Node;
import org.diffeo4j.internal.util.ArgumentChecks;
import org.diffeo4j.internal.util.DoubleArrays;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.Workspace;
import org.jspecify.annotations.Nullable;

/**
 * The immutable map from a model's inputs to points.
 *
 * <p>Rows are first converted to one raw value per input: a number, the {@link #toRawValue} result for text, or NaN for a
 * missing cell.
 */
public final class Encoder {
    private final ColumnEncoder[] columnEncoders;
    private final DerivedFeatures[] derivedFeatures;

    /** The first coordinate of each column, then of each group of derived features, then the total. */
    private final int[] offsets;

    private final List<Input> inputs;
    private final List<Map<String, Integer>> categoryIndices;

    public Encoder(List<? extends ColumnEncoder> columnEncoders) {
        this(columnEncoders, List.of());
    }

    private Encoder(List<? extends ColumnEncoder> columnEncoders, List<DerivedFeatures> derivedFeatures) {
        this.derivedFeatures = derivedFeatures.toArray(DerivedFeatures[]::new);
        derivedFeatures.forEach(features -> Arrays.stream(features.getInputIndices())
                .forEach(index -> ArgumentChecks.requireInRange(
                        "the input of a derived feature", index, 0, columnEncoders.size() - 1)));
        this.columnEncoders = columnEncoders.toArray(ColumnEncoder[]::new);
        inputs = columnEncoders.stream().map(ColumnEncoder::toInput).toList();
        if (inputs.stream().map(Input::name).distinct().count() < inputs.size()) {
            throw new IllegalArgumentException("input names must be distinct, but were "
                    + inputs.stream().map(Input::name).toList());
        }
        categoryIndices =
                inputs.stream().map(input -> buildIndexMap(input.categories())).toList();
        offsets = IntStream.concat(
                        IntStream.of(0),
                        IntStream.concat(
                                columnEncoders.stream().mapToInt(ColumnEncoder::getOutputDimension),
                                derivedFeatures.stream().mapToInt(DerivedFeatures::getOutputDimension)))
                .toArray();
        for (int k = 1; k < offsets.length; k++) {
            offsets[k] += offsets[k - 1];
        }
    }

    public static Encoder fromNode(Node node) {
        return new Encoder(
                node.getNodes("columns").stream().map(ColumnEncoder::fromNode).toList(),
                node.containsKey("derived")
                        ? node.getNodes("derived").stream()
                                .map(DerivedFeatures::fromNode)
                                .toList()
                        : List.of());
    }

    public Node toNode() {
        Node node = new Node()
                .putNodes(
                        "columns",
                        Arrays.stream(columnEncoders).map(ColumnEncoder::toNode).toList());
        return derivedFeatures.length == 0
                ? node
                : node.putNodes(
                        "derived",
                        Arrays.stream(derivedFeatures)
                                .map(DerivedFeatures::toNode)
                                .toList());
    }

    /** Returns this encoder with more coordinates after its own. */
    public Encoder withDerivedFeatures(List<DerivedFeatures> added) {
        return new Encoder(
                List.of(columnEncoders),
                Stream.concat(Arrays.stream(derivedFeatures), added.stream()).toList());
    }

    public List<Input> getInputs() {
        return inputs;
    }

    /** Returns the number of coordinates of a point. */
    public int getOutputDimension() {
        return offsets[offsets.length - 1];
    }

    /** Returns the approximate cost of encoding one row, in multiply-add operations. */
    public long estimateRowCost() {
        return 200L * getOutputDimension();
    }

    /** Returns the raw value of a cell of a text input. */
    public double toRawValue(int inputIndex, @Nullable String text) {
        if (text == null) {
            return Double.NaN;
        }
        Integer index = categoryIndices.get(inputIndex).get(text);
        return index == null ? CategoricalEncoder.UNKNOWN_CATEGORY : index;
    }

    /** Returns a synthetic raw value for the input at {@code inputIndex}. */
    public double generateRawValue(int inputIndex, int seed) {
        return columnEncoders[inputIndex].generateRawValue((seed * 0.6180339887 + inputIndex * 0.4142135624) % 1);
    }

    /** Writes the coordinates of one row to {@code out}, starting at {@code offset}. */
    public void encodeRow(double[] raw, double[] out, int offset) {
        for (int k = 0; k < columnEncoders.length; k++) {
            encodeColumn(k, raw[k], out, offset);
        }
        for (int k = 0; k < derivedFeatures.length; k++) {
            derivedFeatures[k].encode(raw, out, offset + offsets[columnEncoders.length + k]);
        }
    }

    /**
     * Converts a gradient with respect to a point to one with respect to its raw values. Text and missing cells get 0.
     */
    public double[] computeInputGradient(double[] raw, double[] gradient) {
        double[] inputGradient = new double[columnEncoders.length];
        Arrays.setAll(inputGradient, k -> columnEncoders[k].computeInputGradient(raw[k], gradient, offsets[k]));
        for (int k = 0; k < derivedFeatures.length; k++) {
            derivedFeatures[k].addInputGradient(raw, gradient, offsets[columnEncoders.length + k], inputGradient);
        }
        return inputGradient;
    }

    /**
     * Returns whether the encoding varies continuously with {@code raw}: a non-missing value of a non-constant numeric
     * column.
     */
    public boolean isContinuous(int inputIndex, double raw) {
        return columnEncoders[inputIndex].isContinuous(raw);
    }

    /** Returns the sum of one input's coordinates. */
    public double sumInputCoordinates(int inputIndex, double[] point) {
        double sum = 0;
        for (int k = offsets[inputIndex]; k < offsets[inputIndex + 1]; k++) {
            sum += point[k];
        }
        return sum;
    }

    /** Returns the raw values whose encoding is nearest to {@code point}. */
    public double[] decodePoint(double[] point) {
        double[] raw = new double[columnEncoders.length];
        Arrays.setAll(raw, k -> columnEncoders[k].decode(point, offsets[k]));
        return raw;
    }

    /** Converts rows of raw values to a table. An unknown category becomes a missing cell. */
    public Table toTable(double[][] raw) {
        Table.Builder table = Table.builder();
        for (int k = 0; k < columnEncoders.length; k++) {
            int columnIndex = k;
            Input input = inputs.get(k);
            DoubleStream values = Arrays.stream(raw).mapToDouble(row -> row[columnIndex]);
            switch (input.kind()) {
                case NUMBER -> table.numbers(input.name(), values.toArray());
                case TEXT ->
                    table.text(
                            input.name(),
                            values.mapToObj(index ->
                                            index >= 0 ? input.categories().get((int) index) : null)
                                    .toArray(String[]::new));
            }
        }
        return table.build();
    }

    /** Matches a table's columns to the inputs, by name. */
    public RawRowReader createRowReader(Table table) {
        Column[] columns =
                inputs.stream().map(input -> resolveColumn(input, table)).toArray(Column[]::new);
        return (row, raw) -> {
            for (int k = 0; k < columns.length; k++) {
                // A type switch would be slower than reading the cell.
                raw[k] = columns[k] instanceof Column.Numbers numbers
                        ? numbers.values()[row]
                        : toRawValue(k, ((Column.Text) columns[k]).values()[row]);
            }
        };
    }

    /**
     * Returns a reader of {@code rows}, whose columns are in input order. Rows are not copied in advance, and each is
     * validated when it is read.
     */
    public RawRowReader createRowReader(double[][] rows) {
        inputs.forEach(input -> requireKind(input, false));
        return (row, raw) -> System.arraycopy(
                DoubleArrays.requireFiniteRow(rows, row, columnEncoders.length), 0, raw, 0, columnEncoders.length);
    }

    /** Fills {@code points} with the encoded rows starting at {@code firstRow}, and returns it. */
    public Matrix encodeBatch(Workspace workspace, RawRowReader reader, int firstRow, Matrix points) {
        workspace.forRows(points.rows(), estimateRowCost(), (from, to) -> {
            double[] raw = new double[columnEncoders.length], point = new double[getOutputDimension()];
            for (int i = from; i < to; i++) {
                reader.readRow(firstRow + i, raw);
                encodeRow(raw, point, 0);
                points.rows(i, i + 1).setAll(point);
            }
        });
        return points;
    }

    /**
     * Returns this encoder with linear extrapolation beyond the column ranges of {@code table}, so that a row far
     * outside those ranges is encoded far from all of the table's points.
     */
    public Encoder withLinearExtrapolation(Table table) {
        return new Encoder(Arrays.stream(columnEncoders)
                .map(encoder -> {
                    if (encoder instanceof NumericEncoder numericEncoder
                            && table.column(numericEncoder.name()) instanceof Column.Numbers column) {
                        DoubleSummaryStatistics range = Arrays.stream(column.values())
                                .filter(x -> !Double.isNaN(x))
                                .summaryStatistics();
                        return numericEncoder.withLinearExtrapolation(range.getMin(), range.getMax());
                    }
                    return encoder;
                })
                .toList());
    }

    void encodeColumn(int inputIndex, double raw, double[] out, int offset) {
        columnEncoders[inputIndex].encode(raw, out, offset + offsets[inputIndex]);
    }

    Encoder scale(double factor) {
        return new Encoder(Arrays.stream(columnEncoders)
                .map(encoder -> encoder.scale(factor))
                .toList());
    }

    private static Column resolveColumn(Input input, Table table) {
        Column column = table.column(input.name());
        requireKind(input, column instanceof Column.Text);
        return column;
    }

    private static void requireKind(Input input, boolean isText) {
        if (isText != (input.kind() == Input.Kind.TEXT)) {
            throw new IllegalArgumentException("column \"%s\" must hold %s, as it did in training"
                    .formatted(input.name(), input.kind() == Input.Kind.TEXT ? "text" : "numbers"));
        }
    }

    private static Map<String, Integer> buildIndexMap(List<String> values) {
        Map<String, Integer> index = new HashMap<>();
        for (int k = 0; k < values.size(); k++) {
            index.put(values.get(k), k);
        }
        return index;
    }
}
