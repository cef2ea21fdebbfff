package org.diffeo4j;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.diffeo4j.data.Input;
import org.diffeo4j.internal.encode.Encoder;
import org.diffeo4j.simd.Precision;
import org.jspecify.annotations.Nullable;

/**
 * A reusable input row of a predictor, which supports text and missing values. It is not thread-safe.
 *
 * <p>Every cell is initially missing, and retains its value until it is set again. Setters return this row and do not
 * allocate. A column index is zero-based and in the predictor's column order; one that is out of range throws
 * {@link IndexOutOfBoundsException}.
 */
public final class Row {
    private final Encoder encoder;
    private final String[] columnNames;
    private final int[] inputIndices;
    private final boolean[] isText;
    private final double[] rawValues;

    Row(Encoder encoder, List<String> columns) {
        this.encoder = encoder;
        columnNames = columns.toArray(String[]::new);
        Map<String, Integer> unboundInputs = new HashMap<>();
        encoder.getInputs().forEach(input -> unboundInputs.put(input.name(), unboundInputs.size()));
        inputIndices = new int[columnNames.length];
        isText = new boolean[columnNames.length];
        for (int column = 0; column < columnNames.length; column++) {
            Integer input = unboundInputs.remove(columnNames[column]);
            if (input == null) {
                throw new IllegalArgumentException("column \"" + columnNames[column] + "\" is "
                        + (columns.indexOf(columnNames[column]) < column
                                ? "named twice"
                                : "not one of the model's inputs"));
            }
            inputIndices[column] = input;
            isText[column] = encoder.getInputs().get(input).kind() == Input.Kind.TEXT;
        }
        if (!unboundInputs.isEmpty()) {
            throw new IllegalArgumentException("the model also needs "
                    + unboundInputs.keySet().stream().sorted().toList());
        }
        rawValues = new double[columnNames.length];
        clear();
    }

    /**
     * Sets a numeric cell. For a missing value, use {@link #setMissing}.
     *
     * @throws IllegalArgumentException if the column holds text, or {@code value} is NaN or infinite
     */
    public Row set(int column, double value) {
        if (isText[column] || !Double.isFinite(value)) {
            throw createValueException(column, value);
        }
        rawValues[inputIndices[column]] = value;
        return this;
    }

    /**
     * Sets a text cell.
     *
     * @param text a category, which need not occur in the training data, or null for a missing value
     * @throws IllegalArgumentException if the column is numeric
     */
    public Row set(int column, @Nullable String text) {
        if (!isText[column]) {
            throw new IllegalArgumentException(
                    "column " + column + " (\"" + columnNames[column] + "\") holds numbers, not text");
        }
        rawValues[inputIndices[column]] = encoder.toRawValue(inputIndices[column], text);
        return this;
    }

    /**
     * Sets a text cell to {@code "true"} or {@code "false"}, the representation of a boolean column.
     *
     * @throws IllegalArgumentException if the column is numeric
     */
    public Row set(int column, boolean value) {
        return set(column, Boolean.toString(value));
    }

    /** Marks a numeric or text cell as missing. */
    public Row setMissing(int column) {
        rawValues[inputIndices[column]] = Double.NaN;
        return this;
    }

    /** Marks every cell as missing. */
    public Row clear() {
        Arrays.fill(rawValues, Double.NaN);
        return this;
    }

    int getColumnCount() {
        return rawValues.length;
    }

    double[] getRawValues(Encoder modelEncoder) {
        if (!modelEncoder.equals(encoder)) {
            throw new IllegalArgumentException("the row belongs to another model; use this predictor's row()");
        }
        return rawValues;
    }

    Row setAll(double[] values) {
        requireElementCount(values.length, 1);
        for (int column = 0; column < rawValues.length; column++) {
            set(column, values[column]);
        }
        return this;
    }

    /** Copies row {@code rowIndex} of a row-major array of {@code rowCount} rows. */
    Row setAll(float[] values, int rowIndex, int rowCount) {
        requireElementCount(values.length, rowCount);
        for (int column = 0; column < rawValues.length; column++) {
            set(column, values[rowIndex * rawValues.length + column]);
        }
        return this;
    }

    Row setAll(MemorySegment values, Precision precision, int rowIndex, int rowCount) {
        if (values.byteSize() % precision.bytes() != 0) {
            throw new IllegalArgumentException("the segment size must be a multiple of " + precision.bytes()
                    + " bytes for " + precision + ", but was " + values.byteSize());
        }
        requireElementCount(values.byteSize() / precision.bytes(), rowCount);
        for (int column = 0; column < rawValues.length; column++) {
            long elementIndex = (long) rowIndex * rawValues.length + column;
            set(
                    column,
                    precision == Precision.FLOAT32
                            ? values.getAtIndex(JAVA_FLOAT_UNALIGNED, elementIndex)
                            : values.getAtIndex(JAVA_DOUBLE_UNALIGNED, elementIndex));
        }
        return this;
    }

    /** Fills the row with valid values that vary with {@code seed}, for JIT warm-up. */
    void setSyntheticValues(int seed) {
        for (int column = 0; column < rawValues.length; column++) {
            rawValues[inputIndices[column]] = encoder.generateRawValue(inputIndices[column], seed);
        }
    }

    private void requireElementCount(long elementCount, int rowCount) {
        if (elementCount != (long) rowCount * rawValues.length) {
            throw new IllegalArgumentException("the model takes %d values for each of %d rows, but got %d"
                    .formatted(rawValues.length, rowCount, elementCount));
        }
    }

    private IllegalArgumentException createValueException(int column, double value) {
        return new IllegalArgumentException("column " + column + " (\"" + columnNames[column] + "\")"
                + (isText[column]
                        ? " holds text; set it as a String, on the predictor's row()"
                        : ": " + value
                                + " is not finite; for a missing cell, use setMissing on the predictor's row()"));
    }
}
