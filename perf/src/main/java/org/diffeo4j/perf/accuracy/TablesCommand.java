package org.diffeo4j.perf.accuracy;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.diffeo4j.Model;
import org.diffeo4j.perf.data.CsvFiles;
import org.diffeo4j.perf.data.DataDirectory;
import org.diffeo4j.perf.data.PublicTable;
import org.diffeo4j.perf.data.Score;
import org.diffeo4j.perf.support.PositiveIntConverter;
import org.diffeo4j.perf.support.Processes;
import org.diffeo4j.perf.support.TemporaryFile;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help.Visibility;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Compares the error and time of {@code ./diffeo train} on public tables with scikit-learn's. */
@Command(
        name = "tables",
        description = "Gives the error and time of ./diffeo train on real tables, beside scikit-learn's.")
public final class TablesCommand implements Callable<Integer> {
    /** Excluded by default, because only two of the four peers finish fitting it. */
    private static final String EXCLUDED_TABLE = "covertype-binary";

    @Mixin
    DataDirectory dataDirectory = new DataDirectory();

    @Option(
            names = "--only",
            paramLabel = "TABLE",
            split = ",",
            showDefaultValue = Visibility.NEVER,
            description = "The default is every table but " + EXCLUDED_TABLE + ".")
    List<String> tableNames = new ArrayList<>();

    @Option(names = "--peers", description = "Also runs scikit-learn, for its times and the MLP's log loss.")
    boolean runPeers;

    @Option(
            names = "--splits",
            paramLabel = "N",
            converter = PositiveIntConverter.class,
            showDefaultValue = Visibility.NEVER,
            description =
                    "Gives the mean RMSE over the first N standard splits, where a table has them; and, without --peers, nothing else.")
    @Nullable
    Integer splitCount;

    @Option(names = "--seed", paramLabel = "N", description = "Of every fit of ours.")
    long seed = 1;

    @Override
    public Integer call() throws IOException, InterruptedException {
        List<PublicTable> tables = selectTables();
        if (splitCount == null || runPeers) {
            TablesReport report = new TablesReport();
            for (PublicTable table : tables) {
                report.add(new TableResult(
                        table,
                        trainAndScore(table),
                        runPeers ? table.runPeers(table.peerScores().keySet()) : Map.of()));
            }
            report.printSummary();
        }
        if (splitCount != null) {
            StandardSplitsBenchmark.printReport(tables, splitCount, seed);
        }
        return 0;
    }

    private List<PublicTable> selectTables() throws IOException {
        if (tableNames.isEmpty()) {
            return dataDirectory.listTables().stream()
                    .filter(table -> !table.getName().equals(EXCLUDED_TABLE))
                    .toList();
        }
        List<PublicTable> tables = new ArrayList<>();
        for (String name : tableNames) {
            tables.add(dataDirectory.getTable(name));
        }
        return List.copyOf(tables);
    }

    private Score trainAndScore(PublicTable table) throws IOException, InterruptedException {
        Processes.buildDiffeo();
        try (TemporaryFile modelFile = TemporaryFile.create(".safetensors")) {
            double seconds = Processes.timeDiffeo(List.of(
                    "train",
                    table.getTrainFile(),
                    "--target",
                    PublicTable.TARGET,
                    "--model",
                    modelFile.path(),
                    "--task",
                    table.task(),
                    "--seed",
                    seed));
            return Score.of(Model.load(modelFile.path()), CsvFiles.readTable(table.getTestFile()), seconds);
        }
    }
}
