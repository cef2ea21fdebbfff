package org.diffeo4j.cli.table;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.diffeo4j.ClassifierModel;
import org.diffeo4j.Model;
import org.diffeo4j.cli.table.cell.TextUtils;
import org.diffeo4j.cli.table.format.DataFile;
import org.diffeo4j.cli.table.format.FormatOptions;
import org.diffeo4j.data.Input;
import org.diffeo4j.data.MappedTable;
import org.diffeo4j.data.RowSource;
import org.diffeo4j.data.Table;

/** Reads rows for evaluating a model or continuing its training, using the format of its training file. */
public final class LabeledDataReader {
    private LabeledDataReader() {}

    /**
     * Returns a lazy source of the inputs and targets of every row that has all its targets. See
     * {@link PredictionReader#open}.
     *
     * @param logger receives user messages about skipped content
     */
    public static RowSource createRowSource(
            DataFile file,
            List<Input> inputs,
            Map<String, String> notes,
            List<Input> targets,
            FormatOptions options,
            Consumer<String> logger) {
        if (targets.stream().anyMatch(inputs::contains)) {
            throw new IllegalArgumentException(
                    "the model's targets are its own inputs, as a registration's are, so it has nothing to"
                            + " score or to learn from here; use transform");
        }
        return action -> {
            try (PredictionReader reader = PredictionReader.open(file, inputs, notes, targets, null, options)) {
                readChunks(reader, file, targets, logger, action);
            } catch (IOException exception) {
                throw new UncheckedIOException(exception);
            }
        };
    }

    /** Returns a lazy source of the rows of {@code file} for the inputs and targets of {@code model}. */
    public static RowSource createRowSource(
            DataFile file, Model model, FormatOptions options, Consumer<String> logger) {
        return createRowSource(file, model.inputs(), model.notes(), InputColumns.getTargets(model), options, logger);
    }

    /** Reads the columns of {@code model}, plus {@code extraColumns}, to continue its training. */
    public static TrainingData readTrainingData(
            Model model, DataFile file, List<Input> extraColumns, FormatOptions options, Consumer<String> logger)
            throws IOException {
        List<Input> inputs =
                Stream.concat(model.inputs().stream(), extraColumns.stream()).toList();
        List<Input> targets = InputColumns.getTargets(model);
        MappedTable rows = MappedTable.copyOf(
                createRowSource(file, inputs, model.notes(), targets, options, logger),
                options.getTemporaryDirectory());
        return new TrainingData(
                rows,
                Stream.concat(inputs.stream(), targets.stream())
                        .filter(input -> input.kind() == Input.Kind.TEXT)
                        .collect(Collectors.toMap(Input::name, Input::categories)),
                InputColumns.getNames(model.inputs()),
                model.targets(),
                InputColumns.getNames(extraColumns),
                model instanceof ClassifierModel ? Task.CLASSIFY : Task.REGRESS,
                List.of(TextUtils.formatCount(rows.rowCount(), "row") + ", read as the model's training file was"),
                model.notes());
    }

    private static void readChunks(
            PredictionReader reader,
            DataFile file,
            List<Input> targets,
            Consumer<String> logger,
            Consumer<Table> action) {
        long labeledRowCount = 0, skippedRowCount = 0;
        for (PredictionReader.Chunk chunk = reader.readChunk(); chunk != null; chunk = reader.readChunk()) {
            Table labeledRows = selectLabeledRows(chunk);
            action.accept(labeledRows);
            labeledRowCount += labeledRows.rows();
            skippedRowCount += chunk.inputs().rows() - labeledRows.rows();
        }
        reader.getMessages().forEach(message -> logger.accept(file.getName() + ": " + message));
        if (labeledRowCount == 0) {
            throw new IllegalArgumentException(file.getName() + ": no row has a value for "
                    + TextUtils.formatList(InputColumns.getNames(targets)) + "; give rows whose target is known");
        }
        if (skippedRowCount > 0) {
            logger.accept(
                    file.getName() + ": skipped " + TextUtils.formatCount(skippedRowCount, "row") + " with no target");
        }
    }

    private static Table selectLabeledRows(PredictionReader.Chunk chunk) {
        return Table.of(chunk.getColumns())
                .select(IntStream.range(0, chunk.inputs().rows())
                        .filter(row -> chunk.targets().stream().noneMatch(target -> target.isMissing(row)))
                        .toArray());
    }
}
