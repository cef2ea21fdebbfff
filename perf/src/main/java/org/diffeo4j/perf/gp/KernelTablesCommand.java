package org.diffeo4j.perf.gp;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import org.diffeo4j.GaussianProcess;
import org.diffeo4j.GaussianProcessModel;
import org.diffeo4j.KernelFlow;
import org.diffeo4j.Model;
import org.diffeo4j.data.Column;
import org.diffeo4j.data.Table;
import org.diffeo4j.kernel.Criterion;
import org.diffeo4j.perf.data.CsvFiles;
import org.diffeo4j.perf.data.DataDirectory;
import org.diffeo4j.perf.data.PublicTable;
import org.diffeo4j.perf.data.Score;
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

/** Measures the error and the 95% interval coverage of a Gaussian process on public tables. */
@Command(
        name = "gp-tables",
        description = "Measures a Gaussian process's error and the coverage of its 95%% intervals.")
public final class KernelTablesCommand implements Callable<Integer> {
    @Mixin
    DataDirectory dataDirectory = new DataDirectory();

    @Parameters(paramLabel = "TABLE", arity = "1..*", showDefaultValue = Visibility.NEVER)
    List<String> tableNames = new ArrayList<>();

    @Option(
            names = "--splits",
            paramLabel = "N",
            converter = PositiveIntConverter.class,
            description = "The maximum number of standard splits.")
    int maxSplits = 20;

    @Option(names = "--skip", paramLabel = "N", description = "Skips the first N splits.")
    int skipCount;

    @Option(names = "--criterion", paramLabel = "NAME", description = "How the kernel is learned.")
    Criterion criterion = Criterion.EMPIRICAL_BAYES;

    @Option(names = "--kernel-flow", description = "Measures Kernel Flows instead, on each table's first split.")
    boolean kernelFlow;

    @Override
    public Integer call() throws IOException {
        if (kernelFlow) {
            Markdown.printHeader("table", "error", "steps kept", "fit, s", "SVM", "MLP");
        } else {
            Markdown.printHeader(
                    "table",
                    "splits",
                    "inference",
                    "mean RMSE",
                    "coverage",
                    "90% to 98%",
                    "fit, s",
                    "first split's RMSE",
                    "the MLP's");
        }
        for (String name : tableNames) {
            if (kernelFlow) {
                evaluateKernelFlow(dataDirectory.getTable(name));
            } else {
                evaluateGaussianProcess(dataDirectory.getTable(name));
            }
        }
        return 0;
    }

    private void evaluateGaussianProcess(PublicTable table) throws IOException {
        if (table.isClassification()) {
            throw new IllegalArgumentException(
                    "TABLE must be a regression table, but " + table.getName() + " is a classification table");
        }
        Table rows = CsvFiles.readTable(table.getTrainFile(), table.getTestFile());
        int trainingRowCount = rows.rows() - table.testRowCount();
        List<Split> splits = table.hasSplits()
                ? table.readSplits(rows.rows())
                : List.of(new Split(
                        IntStream.range(0, trainingRowCount).toArray(),
                        IntStream.range(trainingRowCount, rows.rows()).toArray()));
        splits = splits.subList(Math.clamp(skipCount, 0, splits.size() - 1), splits.size());
        double[] errors = new double[Math.min(maxSplits, splits.size())];
        double coverage = 0, seconds = 0;
        boolean exact = true;
        for (int k = 0; k < errors.length; k++) {
            long start = System.nanoTime();
            GaussianProcessModel model = GaussianProcess.builder()
                    .criterion(criterion)
                    .build()
                    .fit(rows.select(splits.get(k).train()), PublicTable.TARGET);
            seconds += Timing.getElapsedSeconds(start) / errors.length;
            Table test = rows.select(splits.get(k).test());
            double[] y = ((Column.Numbers) test.column(PublicTable.TARGET)).values();
            double[] mean = model.predict(test), standardDeviation = model.standardDeviation(test);
            errors[k] = model.evaluate(test).rmse();
            coverage += ErrorMetrics.computeCoverage(y, mean, standardDeviation) / errors.length;
            exact = model.isExact();
        }
        Markdown.printRow(
                table.getName(),
                errors.length,
                exact ? "exact" : "control points",
                Statistics.computeMean(errors),
                Markdown.formatPercent(coverage),
                coverage >= 0.9 && coverage <= 0.98,
                seconds,
                errors[0],
                table.getPeerErrorCell("mlp"));
    }

    private static void evaluateKernelFlow(PublicTable table) throws IOException {
        Table training = CsvFiles.readTable(table.getTrainFile()), test = CsvFiles.readTable(table.getTestFile());
        KernelFlow learner = KernelFlow.builder().build();
        long start = System.nanoTime();
        Model model = table.isClassification()
                ? learner.fitClassifier(training, PublicTable.TARGET)
                : learner.fitRegressor(training, PublicTable.TARGET);
        double seconds = Timing.getElapsedSeconds(start);
        double error = Score.of(model, test, seconds).error();
        Markdown.printRow(
                table.getName(),
                error,
                model.settings().getOrDefault("steps", Markdown.EMPTY_CELL),
                seconds,
                table.getPeerErrorCell("svm"),
                table.getPeerErrorCell("mlp"));
    }
}
