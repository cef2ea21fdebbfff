package org.diffeo4j.cli.table.format;

import java.io.StringReader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.diffeo4j.cli.table.cell.MissingValues;
import org.diffeo4j.cli.table.cell.Row;
import org.jspecify.annotations.Nullable;

/**
 * The first lines of a file, split at one separator.
 *
 * @param rows the non-empty records
 * @param columnCount the most frequent cell count, excluding trailing columns that are empty in every row
 * @param consistentRowCount the number of rows with the most frequent cell count, or 0 if that count is 1
 * @param parseException the exception that ended parsing early, or null
 */
record DelimitedSample(
        char separator,
        List<Row> rows,
        int columnCount,
        int consistentRowCount,
        @Nullable IllegalArgumentException parseException) {
    /**
     * On a tie, each takes precedence over the comma and the preceding ones: in {@code 1,5;2,5} the commas are decimal
     * marks.
     */
    private static final String ALTERNATIVE_SEPARATORS = "|;\t";

    static DelimitedSample parseWithDetectedSeparator(String prefix) {
        DelimitedSample best = parse(prefix, ',');
        for (int i = 0; i < ALTERNATIVE_SEPARATORS.length(); i++) {
            if (prefix.indexOf(ALTERNATIVE_SEPARATORS.charAt(i)) >= 0) {
                DelimitedSample candidate = parse(prefix, ALTERNATIVE_SEPARATORS.charAt(i));
                best = candidate.consistentRowCount > 0 && candidate.consistentRowCount >= best.consistentRowCount
                        ? candidate
                        : best;
            }
        }
        if (best.columnCount == 1 && prefix.indexOf(' ') >= 0) {
            // Spaces also occur inside cells, so they are a separator only for numeric data.
            DelimitedSample spaceSeparated = parse(prefix, ' ');
            if (spaceSeparated.columnCount > 1 && isAtLeastHalfNumeric(spaceSeparated.rows.getLast())) {
                return spaceSeparated;
            }
        }
        return best;
    }

    static DelimitedSample parse(String prefix, char separator) {
        List<Row> rows = new ArrayList<>();
        IllegalArgumentException parseException = null;
        try {
            CsvRecordReader recordReader = new CsvRecordReader(new StringReader(prefix), separator);
            for (Row row = recordReader.readRecord(); row != null; row = recordReader.readRecord()) {
                if (!row.isEmpty()) {
                    rows.add(row.copy());
                }
            }
        } catch (IllegalArgumentException exception) {
            // The separator may be wrong, or the prefix may end inside a quoted cell.
            parseException = exception;
        }
        Map<Integer, Integer> rowCountByCellCount = new HashMap<>();
        int columnCount = 1;
        int consistentRowCount = 0;
        for (Row row : rows) {
            int rowCount = rowCountByCellCount.getOrDefault(row.getCellCount(), 0) + 1;
            rowCountByCellCount.put(row.getCellCount(), rowCount);
            if (row.getCellCount() > 1 && rowCount > consistentRowCount) {
                columnCount = row.getCellCount();
                consistentRowCount = rowCount;
            }
        }
        if (rowCountByCellCount.getOrDefault(1, 0) > consistentRowCount
                && rows.getLast().getCellCount() == 1) {
            return new DelimitedSample(separator, rows, 1, 0, parseException);
        }
        while (columnCount > 1 && isColumnEmpty(rows, columnCount - 1)) {
            columnCount--;
        }
        return new DelimitedSample(separator, rows, columnCount, consistentRowCount, parseException);
    }

    private static boolean isColumnEmpty(List<Row> rows, int column) {
        for (Row row : rows) {
            if (column < row.getCellCount() && !row.isEmpty(column)) {
                return false;
            }
        }
        return true;
    }

    private static boolean isAtLeastHalfNumeric(Row row) {
        int numberCount = 0;
        for (int column = 0; column < row.getCellCount(); column++) {
            numberCount += Double.isNaN(row.parseNumberLiteral(column, '.')) ? 0 : 1;
        }
        return 2 * numberCount >= row.getCellCount();
    }

    void requireRows() {
        if (rows.isEmpty()) {
            throw parseException != null
                    ? parseException
                    : new IllegalArgumentException("the file is empty; export it again");
        }
    }

    /** Returns the rows after line {@code lineNumber} that have {@code columnCount} cells. */
    List<Row> getRowsAfter(long lineNumber) {
        List<Row> result = new ArrayList<>();
        for (Row row : rows) {
            if (row.getLineNumber() > lineNumber && row.matchesColumnCount(columnCount)) {
                result.add(row);
            }
        }
        return result;
    }

    Row findFirstNonCommentRow() {
        for (Row row : rows) {
            String firstCell = row.getText(0);
            if (!(firstCell.startsWith("#") && !MissingValues.isMarker(firstCell)) && !firstCell.startsWith("sep=")) {
                return row;
            }
        }
        return rows.getFirst();
    }
}
