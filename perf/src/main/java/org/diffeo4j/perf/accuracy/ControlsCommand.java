package org.diffeo4j.perf.accuracy;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import org.diffeo4j.ClassifierModel;
import org.diffeo4j.DiffeoClassifier;
import org.diffeo4j.data.Table;
import org.diffeo4j.options.Controls;
import org.diffeo4j.options.Method;
import org.diffeo4j.perf.data.CsvFiles;
import org.diffeo4j.perf.data.DataDirectory;
import org.diffeo4j.perf.data.PublicTable;
import org.diffeo4j.perf.support.Figure;
import org.diffeo4j.perf.support.Markdown;
import org.diffeo4j.perf.support.PositiveIntConverter;
import org.diffeo4j.perf.support.Timing;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Plots test error and fit time against the control point count, the selection method and the batch size. */
@Command(
        name = "controls",
        description = "Charts test error and fitting time against the number of controls, the way that they are"
                + " chosen and the batch size, beside the paper's method, in which every row is a control.")
public final class ControlsCommand implements Callable<Integer> {
    private static final int CHART_WIDTH = 560;
    /** The number of times that a fit samples each row, for every batch size. */
    private static final int EPOCHS = 80;

    private static final int DEFAULT_BATCH_SIZE = 128;
    private static final int DEFAULT_CONTROL_COUNT = 256;

    @Mixin
    DataDirectory dataDirectory = new DataDirectory();

    @Option(names = "--table", paramLabel = "NAME", description = "A table to classify.")
    String tableName = "pendigits";

    @Option(
            names = "--rows",
            paramLabel = "N",
            converter = PositiveIntConverter.class,
            description = "How many of its first rows to train on.")
    int maxRows = 2000;

    @Option(
            names = "--controls",
            paramLabel = "N",
            split = ",",
            converter = PositiveIntConverter.class,
            description = "The numbers of controls.")
    List<Integer> controlCounts = List.of(8, 16, 32, 64, 128, 256, 512, 1024);

    @Option(
            names = "--batch-sizes",
            paramLabel = "N",
            split = ",",
            converter = PositiveIntConverter.class,
            description = "The batch sizes.")
    List<Integer> batchSizes = List.of(16, 32, 64, 128, 256, 512, 1024);

    @Option(
            names = "--seeds",
            paramLabel = "N",
            converter = PositiveIntConverter.class,
            description = "The fits for each point.")
    int seedCount = 3;

    @Option(names = "--out", paramLabel = "PNG", description = "The chart.")
    Path outputFile = Path.of("controls.png");

    @Override
    public Integer call() throws IOException {
        PublicTable table = dataDirectory.getTable(tableName);
        if (!table.isClassification()) {
            throw new IllegalArgumentException(
                    "--table must name a classification table, but " + tableName + " is a regression table");
        }
        Table trainingTable = CsvFiles.readTable(table.getTrainFile());
        Experiment experiment = new Experiment(
                trainingTable.select(IntStream.range(0, Math.min(maxRows, trainingTable.rows()))
                        .toArray()),
                CsvFiles.readTable(table.getTestFile()));
        // JIT warm-up; the result is discarded.
        experiment.measureFits(0, experiment.createBuilder(DEFAULT_CONTROL_COUNT, DEFAULT_BATCH_SIZE), seedCount);
        Markdown.printHeader(
                "method", "controls", "chosen by", "batch size", "test error", "its spread over seeds", "seconds");
        Map<String, List<Measurement>> seriesByMethod = new LinkedHashMap<>();
        for (Controls selectionMethod : Controls.values()) {
            List<Measurement> series = new ArrayList<>();
            for (int controlCount : controlCounts.stream().sorted().toList()) {
                series.add(experiment.measureFits(
                        controlCount,
                        experiment
                                .createBuilder(controlCount, DEFAULT_BATCH_SIZE)
                                .controlChoice(selectionMethod),
                        seedCount));
                printRow("flow", controlCount, formatLabel(selectionMethod), DEFAULT_BATCH_SIZE, series.getLast());
            }
            seriesByMethod.put(formatLabel(selectionMethod), series);
        }
        List<Measurement> batchSizeSeries = new ArrayList<>();
        for (int batchSize : batchSizes.stream().sorted().toList()) {
            batchSizeSeries.add(experiment.measureFits(
                    batchSize,
                    experiment.createBuilder(DEFAULT_CONTROL_COUNT, batchSize).controlChoice(Controls.KMEANS_PLUS_PLUS),
                    seedCount));
            printRow(
                    "flow",
                    DEFAULT_CONTROL_COUNT,
                    formatLabel(Controls.KMEANS_PLUS_PLUS),
                    batchSize,
                    batchSizeSeries.getLast());
        }
        int rowCount = experiment.training.rows();
        Measurement paperBaseline =
                experiment.measureFits(rowCount, DiffeoClassifier.builder().method(Method.PAPER), 1);
        printRow("paper", rowCount, "every row", rowCount, paperBaseline);
        Figure chart = new Figure(2, CHART_WIDTH);
        addPanelRow(chart, rowCount, "controls n, in batches of " + DEFAULT_BATCH_SIZE, seriesByMethod, paperBaseline);
        addPanelRow(
                chart,
                rowCount,
                "batch size, with " + DEFAULT_CONTROL_COUNT + " controls",
                Map.of(formatLabel(Controls.KMEANS_PLUS_PLUS), batchSizeSeries),
                paperBaseline);
        chart.write(outputFile);
        System.err.println("wrote " + outputFile);
        return 0;
    }

    /** Adds an error panel and a time panel for the varied setting. */
    private void addPanelRow(
            Figure chart,
            int rowCount,
            String settingName,
            Map<String, List<Measurement>> seriesByName,
            Measurement paperBaseline) {
        String title = tableName + ", " + rowCount + " rows";
        addSeries(
                chart.addPanel(title, settingName, "test error", Figure.Axes.LOG_X),
                seriesByName,
                paperBaseline,
                Measurement::error);
        addSeries(
                chart.addPanel(title, settingName, "seconds to fit", Figure.Axes.LOG_LOG),
                seriesByName,
                paperBaseline,
                Measurement::seconds);
    }

    private static void addSeries(
            Figure chart,
            Map<String, List<Measurement>> seriesByName,
            Measurement paperBaseline,
            ToDoubleFunction<Measurement> metric) {
        seriesByName.forEach((title, measurements) -> chart.addLine(
                title,
                measurements.stream().mapToDouble(Measurement::setting).toArray(),
                measurements.stream().mapToDouble(metric).toArray()));
        chart.addHorizontalLine("paper: every row a control", metric.applyAsDouble(paperBaseline));
    }

    private static String formatLabel(Controls selectionMethod) {
        return selectionMethod.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    private static void printRow(
            String method, int controlCount, String selectionMethod, int batchSize, Measurement measurement) {
        Markdown.printRow(
                method,
                controlCount,
                selectionMethod,
                batchSize,
                measurement.error(),
                measurement.errorRange(),
                measurement.seconds());
    }

    private record Measurement(int setting, double error, double errorRange, double seconds) {}

    private record Experiment(Table training, Table test) {
        /** Disables the search, so that measurements differ only in the varied setting. */
        DiffeoClassifier.Builder createBuilder(int controlCount, int batchSize) {
            return DiffeoClassifier.builder()
                    .search(false)
                    .controls(controlCount)
                    .batchSize(batchSize)
                    .iterations(Math.ceilDiv(EPOCHS * training.rows(), Math.min(batchSize, training.rows())));
        }

        /** Returns the mean error, the error range and the minimum time over {@code fitCount} seeds. */
        Measurement measureFits(int setting, DiffeoClassifier.Builder builder, int fitCount) {
            double seconds = Double.POSITIVE_INFINITY;
            double[] errors = new double[fitCount];
            for (int seed = 0; seed < fitCount; seed++) {
                long start = System.nanoTime();
                ClassifierModel model = builder.seed(seed).build().fit(training, PublicTable.TARGET);
                seconds = Math.min(seconds, Timing.getElapsedSeconds(start));
                errors[seed] = model.evaluate(test).error();
            }
            DoubleSummaryStatistics errorStatistics = Arrays.stream(errors).summaryStatistics();
            return new Measurement(
                    setting,
                    errorStatistics.getAverage(),
                    errorStatistics.getMax() - errorStatistics.getMin(),
                    seconds);
        }
    }
}
