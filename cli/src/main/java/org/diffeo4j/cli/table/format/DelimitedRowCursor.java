package org.diffeo4j.cli.table.format;

import java.io.Reader;
import org.diffeo4j.cli.table.cell.Row;
import org.diffeo4j.cli.table.cell.TextUtils;
import org.jspecify.annotations.Nullable;

/** Iterates over the data rows of a delimited text file, such as CSV or TSV. */
final class DelimitedRowCursor implements RowCursor {
    private final CsvRecordReader recordReader;
    private final long firstDataLine;
    private final int columnCount;
    private long emptyRowCount;

    DelimitedRowCursor(Reader reader, TableLayout layout) {
        recordReader = new CsvRecordReader(reader, layout.separator());
        firstDataLine = layout.firstLine() + (layout.hasHeader() ? 1 : 0);
        columnCount = layout.columnNames().size();
    }

    @Override
    public @Nullable Row readRow() {
        for (Row row = recordReader.readRecord(); row != null; row = recordReader.readRecord()) {
            if (row.getLineNumber() < firstDataLine) {
                continue;
            }
            if (row.isEmpty()) {
                emptyRowCount++;
            } else if (row.matchesColumnCount(columnCount)) {
                return row;
            } else {
                throw new IllegalArgumentException("line " + row.getLineNumber() + " has "
                        + TextUtils.formatCount(row.getCellCount(), "field")
                        + ", starting with " + TextUtils.quote(row.getText(0)) + ", but the table has " + columnCount
                        + "; fix the line, quote cells that hold the separator, or pass --separator");
            }
        }
        return null;
    }

    @Override
    public long getEmptyRowCount() {
        return emptyRowCount;
    }
}
