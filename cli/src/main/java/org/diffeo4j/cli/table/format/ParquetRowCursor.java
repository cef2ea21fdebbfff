package org.diffeo4j.cli.table.format;

import dev.hardwood.InputFile;
import dev.hardwood.metadata.LogicalType;
import dev.hardwood.metadata.PhysicalType;
import dev.hardwood.metadata.RepetitionType;
import dev.hardwood.reader.ParquetFileReader;
import dev.hardwood.reader.RowReader;
import dev.hardwood.schema.ColumnProjection;
import dev.hardwood.schema.SchemaNode;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.LocalTime;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.diffeo4j.cli.table.cell.Row;
import org.diffeo4j.cli.table.cell.TableLimits;
import org.diffeo4j.cli.table.cell.TextUtils;
import org.jspecify.annotations.Nullable;

/** Presents a Parquet file as the rows of its CSV export, except that numbers are not converted to text. */
public final class ParquetRowCursor implements RowCursor, TableSource {
    private static final int SAMPLE_ROWS = 200;

    /** Every integer up to this magnitude is exactly representable as a double. */
    private static final long MAX_EXACT_INTEGER = 1L << 53;

    /**
     * Hardwood logs its decoders to standard error. The configured level persists only while the logger is strongly
     * referenced.
     */
    private static final Logger HARDWOOD_LOGGER = Logger.getLogger("dev.hardwood");

    static {
        HARDWOOD_LOGGER.setLevel(Level.WARNING);
    }

    private final ParquetFileReader file;
    private final RowReader reader;
    private final List<SchemaNode.PrimitiveNode> columns = new ArrayList<>();
    private final List<String> nestedColumnNames = new ArrayList<>();
    private final Queue<Row> bufferedRows = new ArrayDeque<>();
    private final Row row = new Row("row");
    private long rowCount;

    private ParquetRowCursor(ParquetFileReader file) {
        this.file = file;
        for (SchemaNode field : file.getFileSchema().getRootNode().children()) {
            if (field instanceof SchemaNode.PrimitiveNode column && field.repetitionType() != RepetitionType.REPEATED) {
                columns.add(column);
            } else {
                nestedColumnNames.add(field.name());
            }
        }
        if (columns.isEmpty() || columns.size() > TableLimits.MAX_COLUMNS) {
            throw new IllegalArgumentException("there are " + columns.size() + " primitive columns, and 1 to "
                    + TableLimits.MAX_COLUMNS + " can be read; give each value a column of its own");
        }
        ColumnProjection projection = nestedColumnNames.isEmpty()
                ? ColumnProjection.all()
                : ColumnProjection.columns(
                        columns.stream().map(SchemaNode::name).toArray(String[]::new));
        reader = file.buildRowReader().projection(projection).build();
    }

    static ParquetRowCursor open(Path path) throws IOException {
        ParquetFileReader file;
        try {
            file = ParquetFileReader.open(InputFile.of(path));
        } catch (IOException | RuntimeException exception) {
            throw createReadException(exception);
        }
        try {
            return new ParquetRowCursor(file);
        } catch (RuntimeException exception) {
            file.close();
            throw exception instanceof IllegalArgumentException ? exception : createReadException(exception);
        }
    }

    /** Buffers the sample rows, so it must be called before the first row is read. */
    public TableLayout readLayout() {
        for (Row nextRow; bufferedRows.size() < SAMPLE_ROWS && (nextRow = decodeRow()) != null; ) {
            bufferedRows.add(nextRow.copy());
        }
        return TableLayout.forParquet(
                columns.stream()
                        .map(column -> TextUtils.normalizeNfc(column.name()))
                        .toList(),
                List.copyOf(bufferedRows));
    }

    @Override
    public RowCursor openCursor(TableLayout layout) {
        return this;
    }

    @Override
    public @Nullable Row readRow() {
        return bufferedRows.isEmpty() ? decodeRow() : bufferedRows.remove();
    }

    @Override
    public long getEmptyRowCount() {
        return 0;
    }

    @Override
    public List<String> getMessages() {
        return nestedColumnNames.isEmpty()
                ? List.of()
                : List.of("left out: " + TextUtils.formatList(nestedColumnNames) + " (lists, maps or structs)");
    }

    @Override
    public void close() throws IOException {
        try (file) {
            reader.close();
        }
    }

    private @Nullable Row decodeRow() {
        try {
            if (!reader.hasNext()) {
                return null;
            }
            reader.next();
            row.reset(++rowCount);
            for (int column = 0; column < columns.size(); column++) {
                addCell(column);
            }
            return row;
        } catch (RuntimeException exception) {
            throw createReadException(exception);
        }
    }

    private void addCell(int index) {
        SchemaNode.PrimitiveNode column = columns.get(index);
        if (reader.isNull(index)) {
            row.addCell("");
        } else if (column.type() == PhysicalType.DOUBLE) {
            row.addCell(reader.getDouble(index));
        } else if (column.type() == PhysicalType.INT96) {
            row.addCell(reader.getTimestamp(index).toString());
        } else if (column.logicalType() instanceof LogicalType.IntType type && !type.isSigned()) {
            row.addCell(
                    column.type() == PhysicalType.INT32
                            ? Integer.toUnsignedString(reader.getInt(index))
                            : Long.toUnsignedString(reader.getLong(index)));
        } else {
            addValue(reader.getValue(index));
        }
    }

    private void addValue(Object value) {
        switch (value) {
            case BigDecimal decimal -> row.addCell(decimal.toPlainString());
            // An id must keep all its digits.
            case Long integer
            when integer > MAX_EXACT_INTEGER || integer < -MAX_EXACT_INTEGER -> row.addCell(integer.toString());
            case Number number -> row.addCell(number.doubleValue());
            case LocalTime time -> row.addCell(time.toNanoOfDay() / 1e9);
            case byte[] bytes -> row.addCell(new String(bytes, StandardCharsets.UTF_8));
            default -> row.addCell(value.toString());
        }
    }

    private static IllegalArgumentException createReadException(Exception exception) {
        Throwable rootCause = exception;
        while (rootCause.getCause() != null) {
            rootCause = rootCause.getCause();
        }
        if (rootCause instanceof OutOfMemoryError error) {
            throw error;
        }
        return new IllegalArgumentException(
                "the Parquet data cannot be read (" + rootCause.getMessage()
                        + "); copy it again, or write it with Snappy, Zstandard, LZ4, gzip or no compression",
                exception);
    }
}
