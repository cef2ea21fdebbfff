package org.diffeo4j.perf.all;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import org.diffeo4j.data.Table;
import org.diffeo4j.perf.data.CsvFiles;
import org.diffeo4j.perf.data.DataDirectory;
import org.diffeo4j.perf.data.PublicTable;
import org.diffeo4j.perf.data.SineDataset;
import org.diffeo4j.perf.support.Json;
import org.diffeo4j.perf.support.Markdown;
import org.diffeo4j.perf.support.PositiveIntConverter;
import org.diffeo4j.perf.support.Processes;
import org.diffeo4j.perf.support.Statistics;
import org.diffeo4j.perf.support.TemporaryFile;
import org.diffeo4j.perf.support.Timing;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Compares the cold-start time of {@code ./diffeo} on small tables with Python's. */
@Command(
        name = "cold",
        description =
                "Times ./diffeo train and predict on 150 rows, beside starting Python and running peers/learners.py;"
                        + " and the first default fit of a new JVM, beside its second.")
public final class ColdStartCommand implements Callable<Integer> {
    private static final int ROW_COUNT = 150, COLUMN_COUNT = 5;
    private static final double MAX_TRAIN_RATIO = 1, MAX_PREDICT_RATIO = 0.5;

    @Mixin
    DataDirectory dataDirectory = new DataDirectory();

    @Option(
            names = "--tables",
            paramLabel = "NAME",
            split = ",",
            description = "Public tables, beside two generated ones.")
    List<String> tableNames = List.of("vehicle", "concrete");

    @Option(
            names = "--repeats",
            paramLabel = "N",
            converter = PositiveIntConverter.class,
            description = "The runs to take the median of.")
    int repeatCount = 3;

    private record Dataset(String name, String task, Table rows) {}

    @Override
    public Integer call() throws IOException, InterruptedException {
        SineDataset generated = SineDataset.generate(ROW_COUNT, COLUMN_COUNT);
        List<Dataset> datasets = new ArrayList<>(List.of(
                new Dataset(
                        "generated",
                        "classify",
                        generated.toClassificationSample().toTable()),
                new Dataset("generated", "regress", generated.toTable())));
        for (String name : tableNames) {
            PublicTable table = dataDirectory.getTable(name);
            Table trainingTable = CsvFiles.readTable(table.getTrainFile());
            int[] sampledRows = new SplittableRandom(0)
                    .ints(0, trainingTable.rows())
                    .distinct()
                    .limit(Math.min(ROW_COUNT, trainingTable.rows()))
                    .toArray();
            datasets.add(new Dataset(name, table.task(), trainingTable.select(sampledRows)));
        }
        Processes.buildDiffeo();
        // Installs the Python environment if necessary and loads its libraries into the page cache, before timing
        // starts.
        Processes.runPython(List.of("-c", "import pandas, sklearn.ensemble"));
        Markdown.printHeader(
                "table",
                "task",
                "Python, s",
                "`train`, s",
                "over Python",
                "at most " + MAX_TRAIN_RATIO,
                "`predict`, s",
                "over Python",
                "at most " + MAX_PREDICT_RATIO,
                "first `fit`, s",
                "second");
        for (Dataset table : datasets) {
            try (TemporaryFile directory = TemporaryFile.createDirectory()) {
                measureColdStart(
                        table,
                        CsvFiles.writeTable(table.rows, directory.path().resolve("rows.csv")),
                        directory.path().resolve("model"));
            }
        }
        return 0;
    }

    private void measureColdStart(Dataset dataset, Path file, Path modelFile) throws IOException, InterruptedException {
        double[] pythonSeconds = new double[repeatCount],
                trainSeconds = new double[repeatCount],
                predictSeconds = new double[repeatCount];
        double[] firstFitSeconds = new double[repeatCount], secondFitSeconds = new double[repeatCount];
        // Interleave the measurements, so that a temporary system slowdown affects all of them.
        for (int run = 0; run < repeatCount; run++) {
            long start = System.nanoTime();
            Processes.runPeerScript("learners.py", List.of(file, file, dataset.task));
            pythonSeconds[run] = Timing.getElapsedSeconds(start);
            trainSeconds[run] = Processes.timeDiffeo(List.of(
                    "train", file, "--target", PublicTable.TARGET, "--task", dataset.task, "--model", modelFile));
            predictSeconds[run] = Processes.timeDiffeo(List.of("predict", modelFile, file));
            double[] fitSeconds = Json.parseLastLine(
                    Processes.runJava(
                            Processes.REQUIRED_JVM_FLAGS, ColdStartCommand.class, List.of(file, dataset.task)),
                    double[].class);
            firstFitSeconds[run] = fitSeconds[0];
            secondFitSeconds[run] = fitSeconds[1];
        }
        double pythonMedian = Statistics.computeMedian(pythonSeconds),
                trainMedian = Statistics.computeMedian(trainSeconds),
                predictMedian = Statistics.computeMedian(predictSeconds);
        Markdown.printRow(
                dataset.name,
                dataset.task,
                pythonMedian,
                trainMedian,
                Markdown.formatRatio(trainMedian / pythonMedian),
                trainMedian <= MAX_TRAIN_RATIO * pythonMedian,
                predictMedian,
                Markdown.formatRatio(predictMedian / pythonMedian),
                predictMedian <= MAX_PREDICT_RATIO * pythonMedian,
                Statistics.computeMedian(firstFitSeconds),
                Statistics.computeMedian(secondFitSeconds));
    }

    /** The arguments are a CSV file and its task. Prints the seconds of two consecutive fits. */
    public static void main(String[] args) throws IOException {
        Table rows = CsvFiles.readTable(Path.of(args[0]));
        Runnable fit =
                () -> PublicTable.fit(args[1], rows, 0, Runtime.getRuntime().availableProcessors());
        Json.print(new double[] {Timing.measureNanos(fit) / 1e9, Timing.measureNanos(fit) / 1e9});
    }
}
