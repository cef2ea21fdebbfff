package org.diffeo4j.cli.table.format;

import de.siegmar.fastcsv.reader.CsvCallbackHandler;
import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.FieldMismatchStrategy;
import de.siegmar.fastcsv.reader.RecordType;
import java.io.Reader;
import java.util.Iterator;
import org.diffeo4j.cli.table.cell.Row;
import org.diffeo4j.cli.table.cell.TableLimits;
import org.jspecify.annotations.Nullable;

/** Splits text into records with FastCSV, allowing any field count per record. */
final class CsvRecordReader extends CsvCallbackHandler<Row> {
    private final Row row = new Row();
    private final boolean spaceSeparated;
    private final Iterator<Row> records;

    CsvRecordReader(Reader reader, char separator) {
        spaceSeparated = separator == ' ';
        records = CsvReader.builder()
                .fieldSeparator(separator)
                .trimWhitespacesAroundQuotes(true)
                .allowUnclosedQuote(false)
                .extraFieldStrategy(FieldMismatchStrategy.IGNORE)
                .missingFieldStrategy(FieldMismatchStrategy.IGNORE)
                .maxBufferSize(TableLimits.MAX_ROW_CHARS)
                .build(this, reader)
                .iterator();
    }

    @Nullable
    Row readRecord() {
        try {
            return records.hasNext() ? records.next() : null;
        } catch (CsvParseException exception) {
            // FastCSV wraps every throwable that occurs during reading.
            if (exception.getCause() instanceof Error error) {
                throw error;
            }
            String message = exception.getCause() instanceof IllegalArgumentException limitException
                    ? limitException.getMessage()
                    : "a cell is too long, or its quotes are unbalanced; close the quote, and write a quote inside a"
                            + " quoted cell as \"\"";
            throw new IllegalArgumentException("line " + row.getLineNumber() + ": " + message, exception);
        }
    }

    @Override
    protected void beginRecord(long lineNumber) {
        row.reset(lineNumber);
    }

    @Override
    protected void addField(char[] buffer, int offset, int length, boolean quoted) {
        if (row.getCellCount() == TableLimits.MAX_COLUMNS) {
            throw new IllegalArgumentException(
                    "there are over " + TableLimits.MAX_COLUMNS + " columns, the limit; use fewer");
        }
        // Consecutive spaces are one separator.
        if (length > 0 || quoted || !spaceSeparated) {
            row.addCell(buffer, offset, offset + length);
        }
    }

    @Override
    protected Row buildRecord() {
        return row;
    }

    /** Classifies every record as data, so that empty records reach the caller and are counted. */
    @Override
    protected RecordType getRecordType() {
        return RecordType.DATA;
    }

    @Override
    protected int getFieldCount() {
        return row.getCellCount();
    }

    @Override
    protected void setComment(char[] buffer, int offset, int length) {}

    @Override
    protected void setEmpty() {}
}
