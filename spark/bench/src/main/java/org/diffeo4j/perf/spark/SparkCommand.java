package org.diffeo4j.perf.spark;

import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.apache.spark.ml.Estimator;
import org.apache.spark.ml.Pipeline;
import org.apache.spark.ml.PipelineStage;
import org.apache.spark.ml.Transformer;
import org.apache.spark.ml.classification.GBTClassifier;
import org.apache.spark.ml.classification.MultilayerPerceptronClassifier;
import org.apache.spark.ml.feature.StandardScaler;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.diffeo4j.ClassifierModel;
import org.diffeo4j.DiffeoClassifier;
import org.diffeo4j.data.Column;
import org.diffeo4j.data.Table;
import org.diffeo4j.perf.data.CsvFiles;
import org.diffeo4j.perf.data.DataDirectory;
import org.diffeo4j.perf.data.PublicTable;
import org.diffeo4j.perf.support.Markdown;
import org.diffeo4j.perf.support.Statistics;
import org.diffeo4j.perf.support.Timing;
import org.diffeo4j.spark.FlowClassificationModel;
import org.diffeo4j.spark.FlowClassifier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The {@code perf/bench spark} command. */
@Command(
        name = "perf/bench spark",
        description =
                "Measures diffeo4j on an embedded Spark, with covertype-binary sorted by class into 8 partitions.",
        scope = ScopeType.INHERIT)
public final class SparkCommand {
    private static final int TRAINING_ROW_COUNT = 120_000;
    private static final int HOLDOUT_ROW_COUNT = 30_000;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            description = "Shows this help.")
    boolean help;

    private SparkCommand() {}

    public static void main(String[] args) {
        Locale.setDefault(Locale.ROOT);
        System.exit(new CommandLine(new SparkCommand())
                .setExecutionExceptionHandler((exception, _, _) -> {
                    System.err.println("bench: " + exception);
                    return 1;
                })
                .execute(args));
    }

    @Command(description = "Fits with the default settings on Spark and then without it, and times scoring both ways.")
    void fit(
            @Mixin DataDirectory dataDirectory,
            @Option(names = "--workers", description = "Fits only on Spark, with so many workers.") @Nullable
                    Integer workers)
            throws IOException, TimeoutException {
        try (CovertypeDataset covertype = new CovertypeDataset(dataDirectory)) {
            Dataset<Row> rows = covertype.readSortedByLabel(covertype.source.getTrainFile());
            FlowClassifier classifier = new FlowClassifier().setSeed(1);
            JobMetricsListener listener = new JobMetricsListener();
            rows.sparkSession().sparkContext().addSparkListener(listener);
            // The Spark fit runs first, so its time includes JIT warm-up.
            long start = System.nanoTime();
            ClassifierModel model = (workers == null ? classifier : classifier.setNumWorkers(workers))
                    .fit(rows)
                    .model();
            double seconds = Timing.getElapsedSeconds(start);
            rows.sparkSession().sparkContext().listenerBus().waitUntilEmpty();
            rows.sparkSession().sparkContext().removeSparkListener(listener);
            System.err.println(model.settings());
            listener.printReport(Integer.parseInt(model.settings().getOrDefault("rounds", "")));
            Markdown.printHeader("learner", "test error", "seconds to fit");
            Markdown.printRow("on Spark", computeErrorRate(model, covertype.testTable), seconds);
            if (workers == null) {
                Table table = CsvFiles.readTable(covertype.source.getTrainFile());
                start = System.nanoTime();
                ClassifierModel localModel =
                        DiffeoClassifier.builder().seed(1).build().fit(table, PublicTable.TARGET);
                seconds = Timing.getElapsedSeconds(start);
                System.err.println(localModel.settings());
                Markdown.printRow("local", computeErrorRate(localModel, covertype.testTable), seconds);
                measureScoringThroughput(model, table, rows);
            }
        }
    }

    @Command(
            name = "peers",
            description = "Fits Spark's own network and boosted trees, as they come and with more capacity.")
    void runPeers(@Mixin DataDirectory dataDirectory) throws IOException {
        try (CovertypeDataset covertype = new CovertypeDataset(dataDirectory)) {
            Dataset<Row> rows = covertype.readSortedByLabel(covertype.source.getTrainFile());
            Dataset<Row> test = covertype.readSortedByLabel(covertype.source.getTestFile());
            MultilayerPerceptronClassifier network = new MultilayerPerceptronClassifier()
                    .setFeaturesCol("scaled")
                    .setLayers(new int[] {covertype.testTable.columns().size() - 1, 64, 2})
                    .setSeed(1);
            StandardScaler scaler = new StandardScaler()
                    .setWithMean(true)
                    .setInputCol("features")
                    .setOutputCol("scaled");
            Markdown.printHeader("learner", "test error", "seconds to fit");
            evaluatePeer("GBTClassifier", new GBTClassifier().setSeed(1), rows, test);
            evaluatePeer(
                    "MultilayerPerceptronClassifier, 64 hidden units",
                    new Pipeline().setStages(new PipelineStage[] {scaler, network}),
                    rows,
                    test);
            evaluatePeer(
                    "GBTClassifier, depth 12", new GBTClassifier().setSeed(1).setMaxDepth(12), rows, test);
        }
    }

    @Command(
            name = "designs",
            description = "Compares ways to distribute a small model's training, on part of the training rows.")
    void compareDesigns(@Mixin DataDirectory dataDirectory) throws IOException {
        try (CovertypeDataset covertype = new CovertypeDataset(dataDirectory)) {
            Dataset<Row> rows = covertype.readSortedByLabel(covertype.source.getTrainFile(), TRAINING_ROW_COUNT);
            Table holdoutRows = CovertypeDataset.sliceRows(
                    CsvFiles.readTable(covertype.source.getTrainFile()),
                    TRAINING_ROW_COUNT,
                    TRAINING_ROW_COUNT + HOLDOUT_ROW_COUNT);
            Supplier<FlowClassifier> classifierFactory = () -> new FlowClassifier()
                    .setSeed(1)
                    .setSearch(false)
                    .setControls(384)
                    .setSteps(3)
                    .setScale(0.108)
                    .setNoise(0)
                    .setDimension(13)
                    .setSampleRows(8192);
            Markdown.printHeader("design", "error on held rows", "rounds", "steps of a worker", "batch");
            for (int workerCount : List.of(1, 2, 8, 32)) {
                evaluateDesign(
                        workerCount + " workers",
                        classifierFactory.get().setNumWorkers(workerCount),
                        rows,
                        holdoutRows);
            }
            evaluateDesign(
                    "8 workers, averaged once",
                    classifierFactory.get().setNumWorkers(8).setRounds(1),
                    rows,
                    holdoutRows);
            evaluateDesign(
                    "a third of 1 worker's steps",
                    classifierFactory.get().setNumWorkers(1).setMaxIter(1280),
                    rows,
                    holdoutRows);
            evaluateDesign(
                    "that, then 32 steps of L-BFGS",
                    classifierFactory.get().setNumWorkers(1).setMaxIter(1280).setFullBatchSteps(32),
                    rows,
                    holdoutRows);
        }
    }

    private static void evaluateDesign(String name, FlowClassifier classifier, Dataset<Row> rows, Table holdoutRows) {
        ClassifierModel model = classifier.fit(rows).model();
        Markdown.printRow(
                name,
                computeErrorRate(model, holdoutRows),
                model.settings().getOrDefault("rounds", ""),
                model.settings().getOrDefault("iterations", ""),
                model.settings().getOrDefault("batch-size", ""));
    }

    private static void evaluatePeer(String name, Estimator<?> learner, Dataset<Row> rows, Dataset<Row> test) {
        long start = System.nanoTime();
        Transformer model = learner.fit(rows);
        double seconds = Timing.getElapsedSeconds(start);
        Markdown.printRow(name, CovertypeDataset.computeErrorRate(model, test), seconds);
    }

    /** The small model exposes Spark's per-row overhead, which is negligible for the large model. */
    private static void measureScoringThroughput(ClassifierModel largeModel, Table table, Dataset<Row> rows) {
        ClassifierModel smallModel = DiffeoClassifier.builder()
                .search(false)
                .controls(96)
                .steps(2)
                .iterations(100)
                .build()
                .fit(CovertypeDataset.sliceRows(table, 0, HOLDOUT_ROW_COUNT), PublicTable.TARGET);
        Markdown.printHeader("controls of a step", "rows a second, local", "on Spark", "ratio");
        for (ClassifierModel model : List.of(largeModel, smallModel)) {
            Dataset<Row> scored = FlowClassificationModel.of(model).transform(rows);
            double localThroughput = table.rows() / measureMedianSeconds(() -> model.probabilities(table));
            double sparkThroughput = table.rows()
                    / measureMedianSeconds(() ->
                            scored.write().format("noop").mode("overwrite").save());
            Markdown.printRow(
                    model.settings().getOrDefault("controls", ""),
                    Math.round(localThroughput),
                    Math.round(sparkThroughput),
                    sparkThroughput / localThroughput);
        }
    }

    private static double measureMedianSeconds(Runnable task) {
        return Statistics.computeMedian(DoubleStream.generate(() -> Timing.measureNanos(task) / 1e9)
                .limit(7)
                .toArray());
    }

    private static double computeErrorRate(ClassifierModel model, Table rows) {
        double[] expected = ((Column.Numbers) rows.column(PublicTable.TARGET)).values();
        int[] predicted = model.predict(rows);
        return IntStream.range(0, expected.length)
                        .filter(row -> predicted[row] != expected[row])
                        .count()
                / (double) expected.length;
    }
}
