package org.diffeo4j.cli.table.format;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.diffeo4j.cli.table.cell.Row;
import org.diffeo4j.cli.table.cell.TextUtils;

/**
 * The position, separator and column names of the table in a file.
 *
 * @param firstLine the line number of the header, or of the first row if there is no header
 * @param sampleRows the first data rows
 */
public record TableLayout(
        char separator, long firstLine, boolean hasHeader, List<String> columnNames, List<Row> sampleRows) {
    // Values of separator that mark the non-delimited formats; neither is a valid separator.
    private static final char LIBSVM_SENTINEL = '\n';
    private static final char PARQUET_SENTINEL = '\r';

    public static boolean isLibsvm(String prefix, FormatOptions options) throws IOException {
        return options.separator == null && prefix.indexOf(':') >= 0 && LibsvmParser.isLibsvmFormat(prefix);
    }

    public static TableLayout forLibsvm(List<String> columnNames) {
        return new TableLayout(LIBSVM_SENTINEL, 1, false, columnNames, List.of());
    }

    static TableLayout forParquet(List<String> columnNames, List<Row> sampleRows) {
        return new TableLayout(PARQUET_SENTINEL, 1, true, columnNames, sampleRows);
    }

    /**
     * Detects the layout from the first lines of a delimited file.
     *
     * @param expectedNames the names that the header, if present, should contain
     */
    public static TableLayout detectDelimited(String prefix, FormatOptions options, List<String> expectedNames) {
        DelimitedSample sample = options.separator == null
                ? DelimitedSample.parseWithDetectedSeparator(prefix)
                : DelimitedSample.parse(prefix, options.separator);
        sample.requireRows();
        Row header = Boolean.FALSE.equals(options.header)
                ? null
                : new HeaderDetector(sample, expectedNames).findHeader(Boolean.TRUE.equals(options.header));
        long firstLine = (header == null ? sample.findFirstNonCommentRow() : header).getLineNumber();
        List<String> columnNames = new ArrayList<>();
        for (int column = 0; column < sample.columnCount(); column++) {
            columnNames.add(
                    header == null || header.isEmpty(column)
                            ? ColumnNames.getDefaultName(column)
                            : TextUtils.normalizeNfc(header.getText(column)));
        }
        List<Row> sampleRows = sample.getRowsAfter(header == null ? 0 : firstLine);
        return new TableLayout(sample.separator(), firstLine, header != null, columnNames, sampleRows);
    }

    public TableLayout withColumnNames(List<String> newColumnNames) {
        return new TableLayout(separator, firstLine, hasHeader, newColumnNames, sampleRows);
    }

    public boolean isLibsvm() {
        return separator == LIBSVM_SENTINEL;
    }

    public boolean isDelimited() {
        return separator != LIBSVM_SENTINEL && separator != PARQUET_SENTINEL;
    }

    /** Returns user messages about skipped content and generated column names. */
    public List<String> collectMessages(RowCursor cursor) {
        List<String> messages = new ArrayList<>(cursor.getMessages());
        long emptyRowCount = cursor.getEmptyRowCount();
        if (!hasHeader && !isLibsvm()) {
            messages.add("no header, so the columns are named " + columnNames.getFirst() + " to "
                    + columnNames.getLast() + "; --header overrides");
        }
        if (firstLine > 1) {
            messages.add("skipped " + TextUtils.formatCount(firstLine - 1, "line") + " above the table");
        }
        if (emptyRowCount > 0) {
            messages.add("skipped " + TextUtils.formatCount(emptyRowCount, "empty row"));
        }
        return messages;
    }
}
