package org.diffeo4j.perf.gp;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.diffeo4j.GaussianProcess;
import org.diffeo4j.GaussianProcessModel;
import org.diffeo4j.ProcessLearner;
import org.diffeo4j.WarpedGaussianProcess;
import org.diffeo4j.data.Column;
import org.diffeo4j.data.Table;
import org.diffeo4j.perf.data.CsvFiles;
import org.diffeo4j.perf.data.DataDirectory;
import org.diffeo4j.perf.data.PublicTable;
import org.diffeo4j.perf.data.Split;
import org.diffeo4j.perf.support.Markdown;
import org.diffeo4j.perf.support.PositiveIntConverter;
import org.diffeo4j.perf.support.Statistics;
import org.diffeo4j.perf.support.Timing;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help.Visibility;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Compares the warped Gaussian process with the unwarped one. */
@Command(name = "warped", description = "Compares the warped Gaussian process with the plain one.")
public final class WarpCommand implements Callable<Integer> {
    private static final String STEP_DATASET = "step";

    @Mixin
    DataDirectory dataDirectory = new DataDirectory();

    @Parameters(
            paramLabel = "TABLE",
            arity = "1..*",
            showDefaultValue = Visibility.NEVER,
            description = "A table with standard splits, or step.")
    List<String> tableNames = new ArrayList<>();

    @Option(
            names = "--splits",
            paramLabel = "N",
            converter = PositiveIntConverter.class,
            description = "The splits, or the step's seeds.")
    int splitCount = 5;

    /** Accumulates one learner's mean metrics over the splits. */
    private final class MetricAccumulator {
        double rmse;
        double coverage;
        double seconds;

        void addSplit(ProcessLearner learner, Table training, Table test) {
            long start = System.nanoTime();
            GaussianProcessModel model = learner.fit(training, PublicTable.TARGET);
            seconds += Timing.getElapsedSeconds(start) / splitCount;
            double[] y = ((Column.Numbers) test.column(PublicTable.TARGET)).values(), mean = model.predict(test);
            rmse += ErrorMetrics.computeRmse(y, mean) / splitCount;
            coverage += ErrorMetrics.computeCoverage(y, mean, model.standardDeviation(test)) / splitCount;
        }
    }

    @Override
    public Integer call() throws IOException {
        Markdown.printHeader(
                "data",
                "plain RMSE",
                "warped RMSE",
                "ratio",
                "plain coverage",
                "warped coverage",
                "plain, s",
                "warped, s");
        List<Double> ratios = new ArrayList<>();
        for (String name : tableNames) {
            MetricAccumulator unwarped = new MetricAccumulator(), warped = new MetricAccumulator();
            for (int k = 0; k < splitCount; k++) {
                List<Table> trainAndTest = name.equals(STEP_DATASET)
                        ? List.of(
                                StepFunctionDataset.generateTrainingSet(k + 1).toTable(),
                                StepFunctionDataset.generateTestSet(k + 1).toTable())
                        : readSplit(dataDirectory.getTable(name), k);
                unwarped.addSplit(GaussianProcess.builder().build(), trainAndTest.getFirst(), trainAndTest.getLast());
                warped.addSplit(
                        WarpedGaussianProcess.builder().build(), trainAndTest.getFirst(), trainAndTest.getLast());
            }
            Markdown.printRow(
                    name,
                    unwarped.rmse,
                    warped.rmse,
                    warped.rmse / unwarped.rmse,
                    Markdown.formatPercent(unwarped.coverage),
                    Markdown.formatPercent(warped.coverage),
                    unwarped.seconds,
                    warped.seconds);
            if (!name.equals(STEP_DATASET)) {
                ratios.add(warped.rmse / unwarped.rmse);
            }
        }
        if (!ratios.isEmpty()) {
            System.out.printf(
                    "%nThe geometric mean of the tables' ratios is %.3f.%n",
                    Statistics.computeGeometricMean(
                            ratios.stream().mapToDouble(Double::doubleValue).toArray()));
        }
        return 0;
    }

    private static List<Table> readSplit(PublicTable table, int index) throws IOException {
        Table rows = CsvFiles.readTable(table.getTrainFile(), table.getTestFile());
        List<Split> standardSplits = table.hasSplits() ? table.readSplits(rows.rows()) : List.of();
        if (index >= standardSplits.size()) {
            throw new IllegalArgumentException(
                    table.getName() + " has only " + standardSplits.size() + " standard splits");
        }
        return List.of(
                rows.select(standardSplits.get(index).train()),
                rows.select(standardSplits.get(index).test()));
    }
}
