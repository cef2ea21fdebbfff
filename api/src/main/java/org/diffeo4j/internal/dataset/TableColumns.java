package org.diffeo4j.internal.dataset;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.diffeo4j.data.Column;
import org.diffeo4j.data.Table;

/** Reads and validates the columns of an input table. */
public final class TableColumns {
    private TableColumns() {}

    /** Returns the values of a numeric column. {@code role} describes the column in the error message. */
    public static double[] getNumericValues(Table table, String name, String role) {
        if (table.column(name) instanceof Column.Numbers numbers) {
            return numbers.values();
        }
        throw new IllegalArgumentException("column \"" + name + "\" holds text, but " + role + " must be numbers");
    }

    /** Rejects missing cells. The error message starts with {@code messagePrefix}, such as "validation ". */
    public static void requireNoMissingValues(Column column, String messagePrefix) {
        requireNoMissingValues(column, messagePrefix, 0);
    }

    /** Rejects missing cells in a chunk of a column that starts at row {@code firstRow}. */
    public static void requireNoMissingValues(Column column, String messagePrefix, long firstRow) {
        for (int row = 0; row < column.rows(); row++) {
            if (column.isMissing(row)) {
                throw new IllegalArgumentException(
                        "%srow %d, column \"%s\": the cell is missing; fill it or drop the row"
                                .formatted(messagePrefix, firstRow + row, column.name()));
            }
        }
    }

    /** Returns {@code x} as a table with {@code extraColumns} appended. Each must have one value per row. */
    public static Table appendColumns(double[][] x, List<Column> extraColumns) {
        List<Column> columns = new ArrayList<>(Table.of(x).columns());
        for (Column column : extraColumns) {
            if (column.rows() != x.length) {
                throw new IllegalArgumentException(
                        "there are %d rows, but %d values of \"%s\"".formatted(x.length, column.rows(), column.name()));
            }
            columns.add(column);
        }
        return Table.of(columns);
    }

    /** Returns the targets of each row, none of which may be missing. */
    public static double[][] readTargets(Table table, List<String> names) {
        double[][] rows = new double[table.rows()][names.size()];
        for (int k = 0; k < names.size(); k++) {
            requireNoMissingValues(table.column(names.get(k)), "");
            double[] values = getNumericValues(table, names.get(k), "a regression's targets");
            for (int row = 0; row < rows.length; row++) {
                rows[row][k] = values[row];
            }
        }
        return rows;
    }

    /**
     * Returns the names y0, y1, ... for the columns of {@code y}. An empty array gets one name, so that validation
     * reports the missing rows rather than missing targets.
     */
    public static List<String> createTargetNames(double[][] y) {
        return IntStream.range(0, y.length == 0 ? 1 : y[0].length)
                .mapToObj(k -> "y" + k)
                .toList();
    }
}
