package org.diffeo4j.data;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.diffeo4j.internal.util.DoubleArrays;
import org.jspecify.annotations.Nullable;

/** An on-heap table of uniquely named numeric and text columns of equal length. Values may be missing. */
public final class Table implements RowStore {
    private final Map<String, Column> columns = new LinkedHashMap<>();
    private final int rowCount;

    private Table(List<? extends Column> columnList) {
        if (columnList.isEmpty()) {
            throw new IllegalArgumentException("a table needs at least one column");
        }
        rowCount = columnList.getFirst().rows();
        for (Column column : columnList) {
            if (column.rows() != rowCount) {
                throw new IllegalArgumentException("column \"%s\" has %d rows, but \"%s\" has %d"
                        .formatted(
                                column.name(),
                                column.rows(),
                                columnList.getFirst().name(),
                                rowCount));
            }
            if (columns.put(column.name(), column) != null) {
                throw new IllegalArgumentException("two columns are named \"" + column.name() + "\"");
            }
        }
    }

    /**
     * Returns a table of the given columns, in order, without copying their values.
     *
     * @throws IllegalArgumentException if there are no columns, their lengths differ, or two have the same name
     */
    public static Table of(List<? extends Column> columns) {
        return new Table(columns);
    }

    /**
     * Returns a table with a copy of {@code rows}, whose numeric columns are named {@code x0}, {@code x1} and so on.
     *
     * @throws IllegalArgumentException if there are no rows or no columns, the rows differ in length, or a value is NaN
     *     or infinite. Use {@link #builder} for missing values.
     */
    public static Table of(double[][] rows) {
        if (rows.length == 0) {
            throw new IllegalArgumentException("there are no rows");
        }
        List<String> columnNames = new ArrayList<>();
        for (int column = 0; column < rows[0].length; column++) {
            columnNames.add("x" + column);
        }
        return of(columnNames, rows);
    }

    /**
     * Returns a table with a copy of {@code rows}, which may be empty, and one numeric column per name.
     *
     * @throws IllegalArgumentException if {@code columnNames} is empty or has duplicates, a row does not have one value
     *     per name, or a value is NaN or infinite. Use {@link #builder} for missing values.
     */
    public static Table of(List<String> columnNames, double[][] rows) {
        double[][] values = new double[columnNames.size()][rows.length];
        for (int row = 0; row < rows.length; row++) {
            double[] rowValues = DoubleArrays.requireFiniteRow(rows, row, values.length);
            for (int column = 0; column < values.length; column++) {
                values[column][row] = rowValues[column];
            }
        }
        Builder builder = builder();
        for (int column = 0; column < values.length; column++) {
            builder.numbers(columnNames.get(column), values[column]);
        }
        return builder.build();
    }

    public static Builder builder() {
        return new Builder();
    }

    /** Returns the number of rows, which may be 0. */
    public int rows() {
        return rowCount;
    }

    /** Returns the columns in order, as an unmodifiable list. */
    public List<Column> columns() {
        return List.copyOf(columns.values());
    }

    /** Returns whether a column has exactly this name. */
    public boolean has(String name) {
        return columns.containsKey(name);
    }

    /**
     * Returns the column with exactly this name.
     *
     * @throws IllegalArgumentException if there is no such column
     */
    public Column column(String name) {
        Column column = columns.get(name);
        if (column == null) {
            List<String> listedNames = columns.keySet().stream().limit(20).toList();
            throw new IllegalArgumentException("no column is named \"" + name + "\"; the columns are " + listedNames
                    + (listedNames.size() < columns.size() ? " and more" : ""));
        }
        return column;
    }

    /**
     * Returns a table with a copy of the rows at {@code rowIndices}, in that order. Indices may repeat.
     *
     * @throws IndexOutOfBoundsException if an index is not in [0, {@link #rows()})
     */
    public Table select(int[] rowIndices) {
        return new Table(columns.values().stream()
                .map(column -> column.select(rowIndices))
                .toList());
    }

    /**
     * {@inheritDoc}
     *
     * @throws ArithmeticException if an index is outside the {@code int} range
     */
    @Override
    public Table select(long[] rowIndices) {
        return select(Arrays.stream(rowIndices).mapToInt(Math::toIntExact).toArray());
    }

    @Override
    public long rowCount() {
        return rowCount;
    }

    /** Returns this table. */
    @Override
    public Table toTable() {
        return this;
    }

    /** Passes this table to {@code action} as a single chunk. */
    @Override
    public void forEachChunk(Consumer<Table> action) {
        action.accept(this);
    }

    /**
     * Returns a table that shares all of this table's columns except the named one.
     *
     * @throws IllegalArgumentException if there is no such column, or it is the only column
     */
    public Table without(String name) {
        String excludedName = column(name).name();
        return new Table(columns.values().stream()
                .filter(column -> !column.name().equals(excludedName))
                .toList());
    }

    /** Builds a table from columns, in the order in which they are added. */
    public static final class Builder {
        private final List<Column> columns = new ArrayList<>();

        private Builder() {}

        /**
         * Adds a numeric column, without copying {@code values}. NaN denotes a missing value.
         *
         * @throws IllegalArgumentException if a value is infinite
         */
        public Builder numbers(String name, double[] values) {
            columns.add(new Column.Numbers(name, values));
            return this;
        }

        /** Adds a text column, without copying {@code values}. Null denotes a missing value. */
        public Builder text(String name, @Nullable String[] values) {
            columns.add(new Column.Text(name, values));
            return this;
        }

        /** Adds a text column with the values {@code "true"} and {@code "false"}. */
        public Builder booleans(String name, boolean[] values) {
            String[] text = new String[values.length];
            for (int row = 0; row < text.length; row++) {
                text[row] = Boolean.toString(values[row]);
            }
            return text(name, text);
        }

        /**
         * Returns a table of the columns added so far.
         *
         * @throws IllegalArgumentException if there are no columns, their lengths differ, or two have the same name
         */
        public Table build() {
            return new Table(columns);
        }
    }
}
