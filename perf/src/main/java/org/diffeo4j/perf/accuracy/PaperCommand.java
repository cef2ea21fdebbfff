package org.diffeo4j.perf.accuracy;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.diffeo4j.DiffeoClassifier;
import org.diffeo4j.data.Generator;
import org.diffeo4j.data.Sample;
import org.diffeo4j.options.Method;
import org.diffeo4j.perf.data.DataDirectory;
import org.diffeo4j.perf.data.Mnist;
import org.diffeo4j.perf.support.Markdown;
import org.diffeo4j.perf.support.PositiveIntConverter;
import org.diffeo4j.perf.support.Statistics;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help.Visibility;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Measures the test error of the default settings for each row of the tables in Younes's paper. */
@Command(name = "paper", description = "Gives the test error of the default settings for each row of Younes's tables.")
public final class PaperCommand implements Callable<Integer> {
    private static final String MNIST = "mnist-358";
    private static final int MNIST_TEST_ROWS = 2000;

    /** Estimates an error rate of 0.1 with a standard error of 0.002. */
    private static final int TEST_ROWS = 20_000;

    /** Added to each error, so that an error of 0 does not dominate the geometric mean. */
    private static final double ERROR_OFFSET = 0.001;

    @Mixin
    DataDirectory dataDirectory = new DataDirectory();

    @Option(names = "--method", paramLabel = "flow|paper")
    Method method = Method.FLOW;

    @Option(
            names = "--seeds",
            paramLabel = "N",
            converter = PositiveIntConverter.class,
            showDefaultValue = Visibility.NEVER,
            description =
                    "The fits for each row. The default is 3, or 1 for the method paper in 100 or more dimensions.")
    @Nullable
    Integer seedCount;

    @Option(
            names = "--only",
            paramLabel = "DATA",
            split = ",",
            showDefaultValue = Visibility.NEVER,
            description = "Such as tori,rbf.")
    List<String> datasetNames = new ArrayList<>();

    @Override
    public Integer call() throws IOException, InterruptedException {
        List<PublishedResult> rows = selectRows();
        double[] errors = new double[rows.size()];
        try (FitExecutor executor = new FitExecutor()) {
            List<FitExecutor.PendingFits> pending = new ArrayList<>();
            for (PublishedResult row : rows) {
                pending.add(submitFits(row, executor));
            }
            Markdown.printHeader(
                    "data",
                    "d",
                    "rows",
                    "seeds",
                    "our `" + method.name().toLowerCase(Locale.ROOT) + "`",
                    "the paper's method",
                    "best in its row",
                    "bound",
                    "holds");
            for (int i = 0; i < errors.length; i++) {
                PublishedResult row = rows.get(i);
                double[] errorsBySeed = pending.get(i).awaitErrors();
                errors[i] = Statistics.computeMean(errorsBySeed);
                Markdown.printRow(
                        row.dataset(),
                        row.dimension(),
                        row.rowCount(),
                        errorsBySeed.length,
                        errors[i],
                        row.paperMethodError(),
                        row.minError(),
                        row.getMaxAllowedError(method),
                        errors[i] <= row.getMaxAllowedError(method));
            }
        }
        printSummary(rows, errors);
        return 0;
    }

    private List<PublishedResult> selectRows() throws IOException {
        List<PublishedResult> allRows = PublishedResult.readAll(dataDirectory.resolve("younes-tables.csv"));
        List<String> names =
                allRows.stream().map(PublishedResult::dataset).distinct().toList();
        if (!names.containsAll(datasetNames)) {
            throw new IllegalArgumentException("--only must be a subset of " + names + ", but was " + datasetNames);
        }
        return allRows.stream()
                .filter(row -> datasetNames.isEmpty() || datasetNames.contains(row.dataset()))
                .toList();
    }

    private FitExecutor.PendingFits submitFits(PublishedResult row, FitExecutor executor) throws IOException {
        int fitCount = Objects.requireNonNullElse(seedCount, row.getDefaultSeedCount(method));
        if (row.dataset().equals(MNIST)) {
            Sample train = Mnist.readPaperSubset(dataDirectory.resolve("mnist"), "train", row.rowCount());
            Sample test = Mnist.readPaperSubset(dataDirectory.resolve("mnist"), "t10k", MNIST_TEST_ROWS);
            return executor.submitFits(fitCount, i -> computeTestError(train, test, i + 1));
        }
        Generator generator = Generator.named(row.dataset());
        return executor.submitFits(fitCount, i -> {
            int seed = i + 1;
            return computeTestError(
                    generator.sample(row.rowCount(), row.dimension(), seed),
                    generator.sample(TEST_ROWS, row.dimension(), -seed),
                    seed);
        });
    }

    private double computeTestError(Sample train, Sample test, long seed) {
        return DiffeoClassifier.builder()
                .method(method)
                .seed(seed)
                .threads(1)
                .build()
                .fit(train.x(), train.labels())
                .withThreads(1)
                .evaluate(test.x(), test.labels())
                .error();
    }

    private void printSummary(List<PublishedResult> rows, double[] errors) {
        double libraryMean = computeShiftedGeometricMean(errors);
        double paperMean = computeShiftedGeometricMean(
                rows.stream().mapToDouble(PublishedResult::paperMethodError).toArray());
        double bestMean = computeShiftedGeometricMean(
                rows.stream().mapToDouble(PublishedResult::minError).toArray());
        boolean hasTarget = method == Method.FLOW;
        Markdown.printHeader("geometric mean of error + " + ERROR_OFFSET, "value", "target", "met");
        Markdown.printRow("ours", libraryMean, Markdown.EMPTY_CELL, Markdown.EMPTY_CELL);
        Markdown.printRow("the paper's method", paperMean, Markdown.EMPTY_CELL, Markdown.EMPTY_CELL);
        Markdown.printRow("best in each row", bestMean, Markdown.EMPTY_CELL, Markdown.EMPTY_CELL);
        Markdown.printRow(
                "ours over the paper's method",
                libraryMean / paperMean,
                hasTarget ? "at most 0.5" : Markdown.EMPTY_CELL,
                hasTarget ? libraryMean <= 0.5 * paperMean : Markdown.EMPTY_CELL);
    }

    private static double computeShiftedGeometricMean(double[] errors) {
        return Statistics.computeGeometricMean(
                Arrays.stream(errors).map(error -> error + ERROR_OFFSET).toArray());
    }
}
