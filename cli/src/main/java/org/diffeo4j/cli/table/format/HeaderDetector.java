package org.diffeo4j.cli.table.format;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.diffeo4j.cli.table.cell.DateParser;
import org.diffeo4j.cli.table.cell.DecimalMark;
import org.diffeo4j.cli.table.cell.MissingValues;
import org.diffeo4j.cli.table.cell.Row;
import org.jspecify.annotations.Nullable;

/** Finds the header row among titles, export metadata and data rows. */
final class HeaderDetector {
    private static final int MAX_HEADER_SEARCH_ROWS = 30;
    private static final int LOOKAHEAD_ROWS = 20;

    private final List<Row> rows;
    private final int columnCount;
    private final Set<String> normalizedExpectedNames = new HashSet<>();

    HeaderDetector(DelimitedSample sample, List<String> expectedNames) {
        rows = sample.getRowsAfter(0);
        columnCount = sample.columnCount();
        for (String name : expectedNames) {
            normalizedExpectedNames.add(ColumnNames.normalizeName(name));
        }
    }

    /**
     * Returns the header candidate above the data with the most non-empty cells, or null if there is none and
     * {@code required} is false.
     */
    @Nullable
    Row findHeader(boolean required) {
        Row best = null;
        for (int i = 0; i < Math.min(rows.size(), MAX_HEADER_SEARCH_ROWS); i++) {
            Row row = rows.get(i);
            boolean isMostlyNonEmpty = 2 * row.countNonEmptyCells() > columnCount;
            if (isMostlyNonEmpty && containsExpectedNames(row)) {
                return row;
            }
            if (isHeaderCandidate(row, rows.subList(i + 1, Math.min(rows.size(), i + 1 + LOOKAHEAD_ROWS)))) {
                best = best == null || row.countNonEmptyCells() > best.countNonEmptyCells() ? row : best;
            } else if (isMostlyNonEmpty || (best != null && 2 * best.countNonEmptyCells() > columnCount)) {
                return best == null && required ? row : best;
            }
        }
        return best == null && required && !rows.isEmpty() ? rows.getFirst() : best;
    }

    private boolean containsExpectedNames(Row row) {
        Set<String> matchedNames = new HashSet<>();
        for (int column = 0; column < columnCount; column++) {
            matchedNames.add(ColumnNames.normalizeName(row.getText(column)));
        }
        matchedNames.retainAll(normalizedExpectedNames);
        return 2 * matchedNames.size() > normalizedExpectedNames.size();
    }

    /** A header has text above numbers or dates or, in an all-text table, text that does not recur in its column. */
    private boolean isHeaderCandidate(Row row, List<Row> followingRows) {
        int textCount = 0;
        int valueCount = 0;
        int textAboveValuesCount = 0;
        boolean hasRepeatedText = false;
        for (int column = 0; column < columnCount; column++) {
            if (isNumberOrDate(row, column)) {
                valueCount++;
            } else if (!MissingValues.isNumericColumnMarker(row.getText(column))) {
                textCount++;
                textAboveValuesCount += isMostlyNumbersOrDates(followingRows, column) ? 1 : 0;
                hasRepeatedText |= containsText(followingRows, column, row.getText(column));
            }
        }
        if (textAboveValuesCount > 0 && textAboveValuesCount >= valueCount) {
            return true;
        }
        return !hasRepeatedText && ((textCount > 0 && valueCount == 0) || isZeroBasedSequence(row));
    }

    /** pandas names columns 0, 1, 2 and so on, and a named label often follows. */
    private boolean isZeroBasedSequence(Row row) {
        int start = row.isEmpty(0) ? 1 : 0;
        int end = isNumberOrDate(row, columnCount - 1) ? columnCount : columnCount - 1;
        for (int column = start; column < end; column++) {
            if (!row.getText(column).equals(Integer.toString(column - start))) {
                return false;
            }
        }
        return end - start >= 3;
    }

    private static boolean isMostlyNumbersOrDates(List<Row> rows, int column) {
        int valueCountMinusTextCount = 0;
        for (Row row : rows) {
            if (isNumberOrDate(row, column)) {
                valueCountMinusTextCount++;
            } else if (!MissingValues.isNumericColumnMarker(row.getText(column))) {
                valueCountMinusTextCount--;
            }
        }
        return valueCountMinusTextCount > 0;
    }

    private static boolean containsText(List<Row> rows, int column, String text) {
        for (Row row : rows) {
            if (row.getText(column).equals(text)) {
                return true;
            }
        }
        return false;
    }

    private static boolean isNumberOrDate(Row row, int column) {
        return DecimalMark.isNumberWithEitherMark(row, column) || DateParser.parse(row.getText(column)) != null;
    }
}
