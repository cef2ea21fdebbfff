package org.diffeo4j.perf.accuracy;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.ToDoubleFunction;
import org.diffeo4j.ClassifierModel;
import org.diffeo4j.DiffeoClassifier;
import org.diffeo4j.Traced;
import org.diffeo4j.data.Column;
import org.diffeo4j.data.Generator;
import org.diffeo4j.data.Table;
import org.diffeo4j.perf.data.CsvFiles;
import org.diffeo4j.perf.data.DataDirectory;
import org.diffeo4j.perf.data.PublicTable;
import org.diffeo4j.perf.support.Markdown;
import org.diffeo4j.perf.support.PositiveIntConverter;
import org.diffeo4j.perf.support.Statistics;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Measures the cost of invertible training and the round-trip error of the inverse. */
@Command(name = "invertible", description = "Gives what invertible training costs, and how exact the inverse is.")
public final class InvertibleCommand implements Callable<Integer> {
    private static final int TORI_TEST_ROWS = 20_000;
    private static final int SAMPLES_PER_CLASS = 500;

    @Mixin
    DataDirectory dataDirectory = new DataDirectory();

    @Option(names = "--only", paramLabel = "DATA", split = ",", description = "Public tables of numbers, or tori-D.")
    List<String> datasetNames = List.of("tori-3", "tori-20", "pendigits", "letter");

    @Option(
            names = "--seeds",
            paramLabel = "N",
            converter = PositiveIntConverter.class,
            description = "The fits of each kind.")
    int seedCount = 3;

    @Override
    public Integer call() throws IOException {
        Markdown.printHeader(
                "data",
                "default error",
                "invertible error",
                "default seconds",
                "invertible seconds",
                "round trip",
                "samples in their class",
                "their distance",
                "holds");
        for (String name : datasetNames) {
            if (name.matches("tori-[0-9]{1,4}")) {
                int dimension = Integer.parseInt(name.substring("tori-".length()));
                reportDataset(
                        name,
                        Generator.TORI.sample(1000, dimension, 1).toTable(),
                        Generator.TORI.sample(TORI_TEST_ROWS, dimension, -1).toTable());
            } else {
                reportDataset(
                        name,
                        CsvFiles.readTable(dataDirectory.getTable(name).getTrainFile()),
                        CsvFiles.readTable(dataDirectory.getTable(name).getTestFile()));
            }
        }
        return 0;
    }

    private void reportDataset(String name, Table train, Table test) {
        // JIT warm-up, so that neither timing includes compilation.
        for (boolean invertible : new boolean[] {false, true}) {
            DiffeoClassifier.builder()
                    .invertible(invertible)
                    .search(false)
                    .threads(1)
                    .build()
                    .fit(train, PublicTable.TARGET);
        }
        List<TimedFit> defaultFits = new ArrayList<>(), invertible = new ArrayList<>();
        for (int seed = 1; seed <= seedCount; seed++) {
            defaultFits.add(TimedFit.of(DiffeoClassifier.builder().seed(seed), train, test));
            invertible.add(TimedFit.of(DiffeoClassifier.builder().seed(seed).invertible(true), train, test));
        }
        double roundTripError = invertible.stream()
                .mapToDouble(fit -> computeRoundTripError(fit.model(), test))
                .max()
                .orElseThrow();
        ClassifierModel model = invertible.getFirst().model();
        double agreementCount = 0, distanceSum = 0, classCount = model.classes().size();
        for (String label : model.classes()) {
            Traced samples = model.sample(train, label, SAMPLES_PER_CLASS, 1);
            // The default model classifies the samples, because it is independent of the sampler.
            agreementCount += Arrays.stream(defaultFits.getFirst().model().predictLabels(samples.rows()))
                    .filter(label::equals)
                    .count();
            distanceSum += Statistics.computeMean(samples.distances());
        }
        Markdown.printRow(
                name,
                computeMean(defaultFits, TimedFit::error),
                computeMean(invertible, TimedFit::error),
                computeMean(defaultFits, TimedFit::seconds),
                computeMean(invertible, TimedFit::seconds),
                "%.1e".formatted(roundTripError),
                Markdown.formatPercent(agreementCount / SAMPLES_PER_CLASS / classCount),
                distanceSum / classCount,
                roundTripError <= 1e-4
                        && computeMean(invertible, TimedFit::error)
                                <= 1.25 * computeMean(defaultFits, TimedFit::error) + 0.002
                        && computeMean(invertible, TimedFit::seconds)
                                <= 4 * computeMean(defaultFits, TimedFit::seconds));
    }

    /** Returns the maximum round-trip error of any cell, in standard deviations of its column. */
    private static double computeRoundTripError(ClassifierModel model, Table test) {
        double maxError = 0;
        for (Column column : model.trace(model.transform(test)).rows().columns()) {
            if (!(column instanceof Column.Numbers reconstructed
                    && test.column(column.name()) instanceof Column.Numbers original)) {
                throw new IllegalArgumentException("column \"" + column.name()
                        + "\" is a text column; --only must name tables with only numeric columns");
            }
            double[] values = original.values();
            double standardDeviation = Statistics.computeStandardError(values) * Math.sqrt(values.length);
            for (int row = 0; row < values.length && standardDeviation > 0; row++) {
                maxError = Math.max(maxError, Math.abs(reconstructed.values()[row] - values[row]) / standardDeviation);
            }
        }
        return maxError;
    }

    private static double computeMean(List<TimedFit> fits, ToDoubleFunction<TimedFit> metric) {
        return Statistics.computeMean(fits.stream().mapToDouble(metric).toArray());
    }
}
