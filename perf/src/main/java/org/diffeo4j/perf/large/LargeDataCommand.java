package org.diffeo4j.perf.large;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import org.diffeo4j.perf.support.Json;
import org.diffeo4j.perf.support.Markdown;
import org.diffeo4j.perf.support.MonitoredProcess;
import org.diffeo4j.perf.support.PositiveIntConverter;
import org.diffeo4j.perf.support.Processes;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Measures training and prediction through {@code ./diffeo} on large files with a small heap. */
@Command(
        name = "large",
        description = "Trains and predicts through ./diffeo in a small heap, on tori with a text column."
                + " It needs Linux, and 7 GB of disk for the usual sizes.")
public final class LargeDataCommand implements Callable<Integer> {
    private static final int TEST_ROWS = 2_000_000;

    @Option(
            names = "--rows",
            paramLabel = "N",
            split = ",",
            converter = PositiveIntConverter.class,
            description = "The sizes.")
    List<Integer> rowCounts = List.of(1_000_000, 10_000_000);

    @Option(names = "--heap", paramLabel = "SIZE", description = "The command's -Xmx.")
    String maxHeapSize = "512m";

    @Option(names = "--folder", paramLabel = "DIR", description = "Keep the tables here, for the next run.")
    @Nullable
    Path directory;

    @Option(
            names = "--part",
            paramLabel = "NAME",
            description = "train, predict (after train, in one --folder) or both.")
    Phase phase = Phase.BOTH;

    enum Phase {
        TRAIN,
        PREDICT,
        BOTH
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        try (ToriFiles files = new ToriFiles(directory)) {
            Path testFile = files.getOrCreateTable(TEST_ROWS, 2);
            Processes.buildDiffeo();
            if (phase != Phase.PREDICT) {
                Markdown.printHeader(
                        "rows",
                        "CSV, MB",
                        "train, s",
                        "of which reading, s",
                        "a training pass, s",
                        "memory, MB",
                        "temporary disk, MB",
                        "test error");
                for (int rowCount : rowCounts) {
                    measureTraining(rowCount, testFile, files);
                }
            }
            if (phase != Phase.TRAIN) {
                Markdown.printHeader("rows", "predict, s", "memory, MB");
                for (int rowCount : rowCounts) {
                    MonitoredProcess run = MonitoredProcess.run(
                            "-Xmx" + maxHeapSize,
                            List.of(
                                    "predict",
                                    files.resolve(rowCount + ".model"),
                                    files.getOrCreateTable(rowCount, 1)));
                    Markdown.printRow(rowCount, run.getSeconds(), run.getPeakMemoryBytes() / 1e6);
                }
            }
        }
        return 0;
    }

    private void measureTraining(int rowCount, Path testFile, ToriFiles files)
            throws IOException, InterruptedException {
        Path trainFile = files.getOrCreateTable(rowCount, 1), modelFile = files.resolveAndDelete(rowCount + ".model");
        MonitoredProcess run = MonitoredProcess.run(
                "-Xmx" + maxHeapSize,
                List.of(
                        "train",
                        trainFile,
                        "--model",
                        modelFile,
                        "--checkpoint",
                        files.resolveAndDelete("checkpoint")));
        String scores = Processes.runDiffeo(List.of("evaluate", modelFile, testFile, "--json"));
        Markdown.printRow(
                rowCount,
                Files.size(trainFile) / 1e6,
                run.getSeconds(),
                run.getReadingSeconds(),
                rowCount / run.getRowsPerSecond(),
                run.getPeakMemoryBytes() / 1e6,
                run.getPeakDiskBytes() / 1e6,
                Json.MAPPER.readTree(scores).get("error").asDouble());
    }
}
