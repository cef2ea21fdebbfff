package org.diffeo4j.cli.table;

import java.io.ByteArrayInputStream;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.function.IntFunction;
import org.diffeo4j.cli.table.format.DataFile;
import org.diffeo4j.data.Column;
import org.diffeo4j.data.Table;
import picocli.CommandLine;

/** Reads small in-memory files as the commands do, with options given as command-line arguments. */
public final class DataFileFixtures {
    private DataFileFixtures() {}

    public static DataFile createDataFile(byte[] bytes) {
        return DataFile.of("-", new ByteArrayInputStream(bytes));
    }

    public static DataFile createDataFile(String text) {
        return createDataFile(text.getBytes(StandardCharsets.UTF_8));
    }

    public static TableOptions parseOptions(String... flags) {
        TableOptions options = new TableOptions();
        if (flags.length > 0) {
            new CommandLine(options).setCaseInsensitiveEnumValuesAllowed(true).parseArgs(flags);
        }
        return options;
    }

    public static TrainingData readTrainingData(DataFile file, String... flags) {
        return TrainingReader.read(file, List.of(), null, List.of(), parseOptions(flags), _ -> {});
    }

    public static TrainingData readTrainingData(String text, String... flags) {
        return readTrainingData(createDataFile(text), flags);
    }

    public static String generateCsv(String header, int rowCount, IntFunction<String> rowGenerator) {
        StringBuilder text = new StringBuilder(header).append('\n');
        for (int i = 0; i < rowCount; i++) {
            text.append(rowGenerator.apply(i)).append('\n');
        }
        return text.toString();
    }

    public static double[] getNumbers(Table table, String name) {
        return ((Column.Numbers) table.column(name)).values();
    }

    public static String[] getTexts(Table table, String name) {
        return ((Column.Text) table.column(name)).values();
    }
}
