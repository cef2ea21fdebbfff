package org.diffeo4j.cli.command;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.diffeo4j.Model;
import org.diffeo4j.cli.report.OutputSpec;
import org.diffeo4j.cli.table.InputColumns;
import org.diffeo4j.cli.table.PredictionReader;
import org.diffeo4j.cli.table.format.FormatOptions;
import org.diffeo4j.cli.table.format.ResultWriter;
import org.diffeo4j.data.Column;
import org.diffeo4j.data.Input;
import org.diffeo4j.data.Table;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Base class of the commands that stream a table through a model and write one output line per row. */
abstract class StreamingCommand extends Subcommand {
    @Parameters(index = "0", paramLabel = "FILE", description = MODEL_HELP)
    Path modelFile;

    @Parameters(index = "1", paramLabel = "DATA", description = DATA_HELP)
    String dataArgument;

    @Option(names = "--id", paramLabel = "COLUMN", description = "Copy this column to the first output column.")
    @Nullable
    String idColumn;

    @Option(
            names = "--threads",
            paramLabel = "N",
            description = "The maximum number of scoring threads. Default: all cores.")
    @Nullable
    Integer threadCount;

    @Mixin
    FormatOptions formatOptions;

    abstract OutputSpec createOutputSpec(Model model);

    @Override
    public void run() throws IOException {
        Model model = loadModel(modelFile, threadCount);
        OutputSpec outputSpec = createOutputSpec(model);
        streamRows(model.inputs(), model.notes(), outputSpec.columnNames(), chunk -> {
            double[][] rows = outputSpec.evaluator().apply(chunk);
            return (row, writer) -> outputSpec.rowWriter().accept(rows[row], writer);
        });
    }

    /** Writes the cells of one row of a chunk. */
    interface RowWriter {
        void writeRow(int row, ResultWriter writer);
    }

    /**
     * Reads {@code inputs} in the formats recorded in {@code notes}, and writes {@code outputColumns}. Reading, scoring
     * and writing are pipelined, so up to three chunks are in flight.
     */
    final void streamRows(
            List<Input> inputs,
            Map<String, String> notes,
            List<String> outputColumns,
            Function<Table, RowWriter> chunkProcessor)
            throws IOException {
        List<String> header = new ArrayList<>(outputColumns);
        if (idColumn != null) {
            header.addFirst(idColumn);
        }
        try (PredictionReader reader = PredictionReader.open(
                resolveDataFile(dataArgument), inputs, notes, List.of(), idColumn, formatOptions)) {
            // The first chunk is read before the header is written, so an error in a short file produces no output.
            PredictionReader.Chunk chunk = reader.readChunk();
            ResultWriter writer = new ResultWriter(context.getOutput(), header);
            boolean async = threadCount == null || threadCount > 1;
            try (SerialExecutor writeExecutor = new SerialExecutor(async);
                    SerialExecutor scoreExecutor = new SerialExecutor(async)) {
                for (; chunk != null; chunk = reader.readChunk()) {
                    PredictionReader.Chunk currentChunk = chunk;
                    scoreExecutor.submit(() -> {
                        RowWriter rowWriter = chunkProcessor.apply(currentChunk.inputs());
                        writeExecutor.submit(() -> writeChunk(currentChunk, rowWriter, writer));
                    });
                }
            }
            writer.flush();
            reader.getMessages().forEach(context::printMessage);
        }
    }

    static List<String> getInputNames(Model model) {
        return InputColumns.getNames(model.inputs());
    }

    private static void writeChunk(PredictionReader.Chunk chunk, RowWriter rowWriter, ResultWriter writer) {
        Column.Text ids = chunk.ids();
        for (int row = 0; row < chunk.inputs().rows(); row++) {
            if (ids != null) {
                writer.addText(ids.values()[row]);
            }
            rowWriter.writeRow(row, writer);
            writer.endRow();
        }
        // Flush, so that an error in the next chunk cannot leave a partial line.
        writer.flush();
    }
}
