package org.diffeo4j.cli.table;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import org.diffeo4j.cli.table.cell.BatchBuilder;
import org.diffeo4j.cli.table.cell.Row;
import org.diffeo4j.cli.table.cell.TableLimits;
import org.diffeo4j.cli.table.format.ColumnNames;
import org.diffeo4j.cli.table.format.DataFile;
import org.diffeo4j.cli.table.format.FormatOptions;
import org.diffeo4j.cli.table.format.LibsvmRowCursor;
import org.diffeo4j.cli.table.format.ParquetRowCursor;
import org.diffeo4j.cli.table.format.ProgressRowCursor;
import org.diffeo4j.cli.table.format.RowCursor;
import org.diffeo4j.cli.table.format.TableLayout;
import org.diffeo4j.cli.table.format.TableSource;
import org.diffeo4j.cli.table.format.TextSource;
import org.diffeo4j.data.MappedTable;
import org.diffeo4j.data.RowStore;
import org.diffeo4j.data.Table;
import org.jspecify.annotations.Nullable;

/** Reads a training file in two passes: one to profile its columns, and one to convert them. */
public final class TrainingReader {
    private final RowCursor cursor;
    private final TrainingPlan plan;
    private final long profiledRowCount;
    private long skippedRowCount;

    private TrainingReader(RowCursor cursor, TrainingPlan plan, long profiledRowCount) {
        this.cursor = cursor;
        this.plan = plan;
        this.profiledRowCount = profiledRowCount;
    }

    /**
     * Reads an entire file, onto the heap if it is small, and otherwise into a temporary file.
     *
     * @param targets column names, or {@code last}. If empty: the column "target", or the last column if there is no
     *     header.
     * @param task null to infer it from the target
     * @param extraColumns columns to return that are neither features nor targets, such as weights, groups or times
     * @param progressLogger receives periodic progress messages for a large file
     * @throws IllegalArgumentException if the file cannot be read, with a message for the user
     */
    public static TrainingData read(
            DataFile file,
            List<String> targets,
            @Nullable Task task,
            List<String> extraColumns,
            TableOptions options,
            Consumer<String> progressLogger) {
        FormatOptions format = options.format;
        try {
            return file.withReopenableFile(format.getTemporaryDirectory(), reopenableFile -> {
                TableLayout layout = detectLayout(reopenableFile, targets, format);
                ColumnRoles roles = new ColumnRoles(layout, targets, extraColumns, options);
                TableProfile tableProfile;
                try (TableSource source = reopenableFile.open(format.getEncoding())) {
                    tableProfile = TableProfile.scanRows(
                            new ProgressRowCursor(source.openCursor(layout), "scanning", progressLogger),
                            layout,
                            roles);
                }
                TrainingPlan plan = new TrainingPlan(layout, tableProfile, roles, task, format);
                try (TableSource source = reopenableFile.open(format.getEncoding())) {
                    RowCursor cursor = new ProgressRowCursor(source.openCursor(layout), "reading", progressLogger);
                    return new TrainingReader(cursor, plan, tableProfile.rowCount())
                            .convertRows(layout, format.getTemporaryDirectory());
                }
            });
        } catch (IOException | UncheckedIOException | IllegalArgumentException exception) {
            throw file.translateException(exception, format.getEncoding());
        }
    }

    private static TableLayout detectLayout(DataFile file, List<String> targets, FormatOptions format)
            throws IOException {
        try (TableSource source = file.open(format.getEncoding())) {
            return switch (source) {
                case ParquetRowCursor parquet -> parquet.readLayout();
                case TextSource text
                when TableLayout.isLibsvm(text.prefix(), format) ->
                    TableLayout.forLibsvm(LibsvmRowCursor.scanColumnNames(text.reader()));
                case TextSource text ->
                    TableLayout.detectDelimited(
                            text.prefix(), format, targets.isEmpty() ? List.of(ColumnNames.DEFAULT_TARGET) : targets);
            };
        }
    }

    private TrainingData convertRows(TableLayout layout, Path temporaryDirectory) throws IOException {
        int columnCount = plan.getConverters().length;
        RowStore rows = TableLimits.shouldStoreInMemory(profiledRowCount, columnCount)
                ? readChunk((int) profiledRowCount)
                : MappedTable.copyOf(
                        action -> forEachChunk(TableLimits.computeChunkRowCount(columnCount), action),
                        temporaryDirectory);
        if (readChunk(1).rows() > 0 || rows.rowCount() > profiledRowCount) {
            throw new IllegalArgumentException("the file grew while it was read; wait until it is complete");
        }
        return plan.buildTrainingData(rows, skippedRowCount, layout.collectMessages(cursor));
    }

    private void forEachChunk(int chunkSize, Consumer<Table> action) {
        Table chunk;
        do {
            chunk = readChunk(chunkSize);
            action.accept(chunk);
        } while (chunk.rows() == chunkSize);
    }

    /** Reads the next {@code maxRows} rows, or fewer at the end of the file. */
    private Table readChunk(int maxRows) {
        BatchBuilder batch = new BatchBuilder(plan.getConverters(), maxRows);
        try {
            for (Row row; !batch.isFull() && (row = cursor.readRow()) != null; ) {
                if (plan.isTargetMissing(row)) {
                    skippedRowCount++;
                } else {
                    batch.addRow(row);
                }
            }
        } catch (IOException exception) {
            throw new UncheckedIOException(exception);
        }
        return Table.of(batch.buildColumns());
    }
}
