package org.diffeo4j.perf.gp;

import java.io.IOException;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.diffeo4j.Forecast;
import org.diffeo4j.ForecastModel;
import org.diffeo4j.Forecaster;
import org.diffeo4j.data.Column;
import org.diffeo4j.internal.train.forecast.Autoregression;
import org.diffeo4j.internal.train.forecast.DelayEmbedding;
import org.diffeo4j.perf.data.CsvFiles;
import org.diffeo4j.perf.data.DataDirectory;
import org.diffeo4j.perf.support.Markdown;
import org.diffeo4j.perf.support.Statistics;
import org.diffeo4j.perf.support.Timing;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Compares one-step forecasts under the default settings with those of a linear autoregression. */
@Command(
        name = "series",
        description = "Measures one-step forecasts with the default settings, beside an autoregression's.")
public final class SeriesCommand implements Callable<Integer> {
    private static final int MAX_TEST_LENGTH = 1000, MAX_LAGS = 48;

    /** The defaults were tuned on smaller seeds. */
    private static final int FIRST_SEED = 11;

    private static final int[] GENERATED_LENGTHS = {40, 150, 500};

    /** @param targetRmse the target upper bound on the RMSE, or NaN if there is none */
    private record SeriesSpec(String name, int startIndex, int trainingLength, double targetRmse) {}

    private static final List<SeriesSpec> PUBLIC_SERIES = List.of(
            new SeriesSpec("santafe-laser", 0, 1000, 3.1),
            new SeriesSpec("sunspots-monthly", 0, 1000, 15.2),
            new SeriesSpec("sunspots-monthly", 1000, 1000, Double.NaN),
            new SeriesSpec("elnino-sst", 0, 580, 0.49),
            new SeriesSpec("melbourne-min-temp", 0, 2650, Double.NaN));

    @Mixin
    DataDirectory dataDirectory = new DataDirectory();

    @Option(
            names = "--generated",
            paramLabel = "SEEDS",
            description = "Also try generated series of many kinds and lengths, so many of each.")
    int seedCount;

    @Override
    public Integer call() throws IOException {
        evaluatePublicSeries();
        if (seedCount > 0) {
            evaluateSyntheticSeries();
        }
        return 0;
    }

    private void evaluatePublicSeries() throws IOException {
        Markdown.printHeader(
                "series",
                "from row",
                "trained on",
                "tested on",
                "chosen",
                "RMSE",
                "target",
                "met",
                "autoregression's RMSE",
                "coverage",
                "fit, s");
        for (SeriesSpec series : PUBLIC_SERIES) {
            Column lastColumn = CsvFiles.readTable(dataDirectory.resolve("series/" + series.name + ".csv"))
                    .columns()
                    .getLast();
            int splitIndex = series.startIndex + series.trainingLength;
            if (!(lastColumn instanceof Column.Numbers numbers) || lastColumn.rows() <= splitIndex) {
                throw new IllegalArgumentException(
                        series.name + " must have a numeric last column with more than " + splitIndex + " rows");
            }
            double[] values = Arrays.copyOfRange(
                    numbers.values(), series.startIndex, Math.min(lastColumn.rows(), splitIndex + MAX_TEST_LENGTH));
            double[] testValues = Arrays.copyOfRange(values, series.trainingLength, values.length);
            long start = System.nanoTime();
            ForecastModel model = Forecaster.builder().build().fit(Arrays.copyOf(values, series.trainingLength));
            double seconds = Timing.getElapsedSeconds(start);
            Forecast forecast = model.oneStep(testValues);
            double error = ErrorMetrics.computeRmse(testValues, forecast.mean(0));
            boolean hasTarget = !Double.isNaN(series.targetRmse);
            Markdown.printRow(
                    series.name,
                    series.startIndex,
                    series.trainingLength,
                    testValues.length,
                    model.settings(),
                    error,
                    hasTarget ? series.targetRmse : Markdown.EMPTY_CELL,
                    hasTarget ? error <= series.targetRmse : Markdown.EMPTY_CELL,
                    computeAutoregressionRmse(values, series.trainingLength),
                    Markdown.formatPercent(
                            ErrorMetrics.computeCoverage(testValues, forecast.mean(0), forecast.standardDeviation(0))),
                    seconds);
        }
    }

    /** Each series has as many test rows as training rows, and at least 200. */
    private void evaluateSyntheticSeries() {
        Markdown.printHeader(
                "series", "fits", "RMSE over the autoregression's, geometric mean", "worst", "fits over 1.1");
        double[] allRatios = {};
        for (SyntheticSeries kind : SyntheticSeries.values()) {
            double[] ratios = IntStream.range(0, seedCount * GENERATED_LENGTHS.length)
                    .mapToDouble(k ->
                            computeErrorRatio(kind, GENERATED_LENGTHS[k % GENERATED_LENGTHS.length], FIRST_SEED + k))
                    .toArray();
            printSummary(kind.getLabel(), ratios);
            allRatios = DoubleStream.concat(Arrays.stream(allRatios), Arrays.stream(ratios))
                    .toArray();
        }
        printSummary("all", allRatios);
    }

    private static double computeErrorRatio(SyntheticSeries kind, int trainingLength, long seed) {
        double[] values = kind.generate(trainingLength + Math.max(200, trainingLength), seed);
        double[] testValues = Arrays.copyOfRange(values, trainingLength, values.length);
        ForecastModel model = Forecaster.builder().build().fit(Arrays.copyOf(values, trainingLength));
        return ErrorMetrics.computeRmse(testValues, model.oneStep(testValues).mean(0))
                / computeAutoregressionRmse(values, trainingLength);
    }

    private static void printSummary(String name, double[] ratios) {
        Markdown.printRow(
                name,
                ratios.length,
                Statistics.computeGeometricMean(ratios),
                Arrays.stream(ratios).max().orElseThrow(),
                Arrays.stream(ratios).filter(ratio -> ratio > 1.1).count());
    }

    /**
     * Returns the RMSE of least squares on the undifferenced values, with the lag count that minimizes the corrected
     * AIC.
     */
    private static double computeAutoregressionRmse(double[] values, int trainingLength) {
        double[][] rows =
                Arrays.stream(values).mapToObj(value -> new double[] {value}).toArray(double[][]::new);
        int maxLags = Math.min(MAX_LAGS, trainingLength / 5);
        int[] commonRows = IntStream.range(maxLags, trainingLength).toArray();
        DelayEmbedding bestEmbedding = IntStream.rangeClosed(1, maxLags)
                .mapToObj(lags -> DelayEmbedding.createUnscaled(1, lags, false, 0))
                .min(Comparator.comparingDouble(embedding ->
                        Autoregression.fit(embedding, rows, commonRows, 1).estimateExpectedLogError(rows, commonRows)))
                .orElseThrow();
        Autoregression autoregression = Autoregression.fit(
                bestEmbedding,
                rows,
                IntStream.range(bestEmbedding.delay(), trainingLength).toArray(),
                1);
        return Math.exp(autoregression
                .computeLogErrors(
                        rows, IntStream.range(trainingLength, rows.length).toArray())[0]);
    }
}
