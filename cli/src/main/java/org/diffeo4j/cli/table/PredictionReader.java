package org.diffeo4j.cli.table;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.diffeo4j.cli.table.cell.BatchBuilder;
import org.diffeo4j.cli.table.cell.ColumnConverter;
import org.diffeo4j.cli.table.cell.Row;
import org.diffeo4j.cli.table.cell.TableLimits;
import org.diffeo4j.cli.table.format.DataFile;
import org.diffeo4j.cli.table.format.FormatOptions;
import org.diffeo4j.cli.table.format.RowCursor;
import org.diffeo4j.cli.table.format.TableLayout;
import org.diffeo4j.cli.table.format.TableSource;
import org.diffeo4j.data.Column;
import org.diffeo4j.data.Input;
import org.diffeo4j.data.Table;
import org.jspecify.annotations.Nullable;

/** Reads a model's inputs from a file in one pass, chunk by chunk, preserving every row and the row order. */
public final class PredictionReader implements Closeable {
    private final DataFile file;
    private final Charset encoding;
    private final TableSource source;
    private final TableLayout layout;
    private final RowCursor cursor;
    private final ColumnConverter[] converters;
    private final int inputCount;
    private final int targetCount;

    /**
     * Consecutive rows of the file.
     *
     * @param inputs the model's inputs, with the model's column order and names
     * @param targets the requested targets, whose cells may be missing
     * @param ids the unmodified id column, or null if none was requested
     */
    public record Chunk(Table inputs, List<Column> targets, Column.@Nullable Text ids) {
        /** Returns the inputs, then the targets. */
        public List<Column> getColumns() {
            return Stream.concat(inputs.columns().stream(), targets.stream()).toList();
        }
    }

    /**
     * Opens a file, and checks that it has the requested columns.
     *
     * @param notes the notes from {@link TrainingData}; empty for a model that was not trained from a file
     * @param targets empty for prediction; for evaluation, each target, with the model's classes as its categories
     * @param idColumn a column to copy to the output, or null
     * @throws IllegalArgumentException if the file cannot be read, with a message for the user
     */
    public static PredictionReader open(
            DataFile file,
            List<Input> inputs,
            Map<String, String> notes,
            List<Input> targets,
            @Nullable String idColumn,
            FormatOptions options) {
        try {
            TableSource source = file.open(options.getEncoding());
            try {
                return new PredictionReader(
                        file, source, inputs, new FormatMetadata(notes), targets, idColumn, options);
            } catch (IOException | RuntimeException exception) {
                source.close();
                throw exception;
            }
        } catch (IOException | UncheckedIOException | IllegalArgumentException exception) {
            throw file.translateException(exception, options.getEncoding());
        }
    }

    private PredictionReader(
            DataFile file,
            TableSource source,
            List<Input> inputs,
            FormatMetadata metadata,
            List<Input> targets,
            @Nullable String idColumn,
            FormatOptions options)
            throws IOException {
        this.file = file;
        this.source = source;
        encoding = options.getEncoding();
        inputCount = inputs.size();
        targetCount = targets.size();
        List<Input> requestedColumns = new ArrayList<>(inputs);
        requestedColumns.addAll(targets);
        layout = PredictionPlan.detectLayout(source, inputs, metadata, options);
        converters = PredictionPlan.createConverters(layout, requestedColumns, idColumn, metadata, options);
        cursor = source.openCursor(layout);
    }

    /** Returns the next chunk, or null at the end of the file. */
    public @Nullable Chunk readChunk() {
        try {
            Row row = cursor.readRow();
            if (row == null) {
                return null;
            }
            BatchBuilder batch = new BatchBuilder(converters, TableLimits.computeChunkRowCount(converters.length));
            while (row != null) {
                batch.addRow(row);
                row = batch.isFull() ? null : cursor.readRow();
            }
            List<Column> columns = batch.buildColumns();
            int targetsEnd = inputCount + targetCount;
            return new Chunk(
                    Table.of(columns.subList(0, inputCount)),
                    columns.subList(inputCount, targetsEnd),
                    targetsEnd < columns.size() ? (Column.Text) columns.getLast() : null);
        } catch (IOException | UncheckedIOException | IllegalArgumentException exception) {
            throw file.translateException(exception, encoding);
        }
    }

    public String getFileName() {
        return file.getName();
    }

    /** Returns user messages about the content skipped so far, if any. */
    public List<String> getMessages() {
        return layout.collectMessages(cursor);
    }

    @Override
    public void close() throws IOException {
        source.close();
    }
}
