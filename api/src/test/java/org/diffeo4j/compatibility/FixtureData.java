package org.diffeo4j.compatibility;

import java.util.Arrays;
import java.util.Random;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import org.diffeo4j.ClassifierModel;
import org.diffeo4j.Model;
import org.diffeo4j.RegressorModel;
import org.diffeo4j.data.Table;

/**
 * The training and test data of the fixtures. Checkpoints store a hash of it, so it must never change. {@link Random} and
 * {@link StrictMath} give the same bits on every JVM.
 */
final class FixtureData {
    static final String TARGET = "y";

    private static final int TEST_ROW_COUNT = 5;
    private static final long TEST_SEED = 999;

    private FixtureData() {}

    /** Returns rows that are uniform in [-1, 1). */
    static double[][] createFeatures(int rowCount, int columnCount, long seed) {
        Random random = new Random(seed);
        double[][] features = new double[rowCount][columnCount];
        for (double[] row : features) {
            Arrays.setAll(row, _ -> 2 * random.nextDouble() - 1);
        }
        return features;
    }

    /** Returns a noisy function of the first two columns. The seed also selects its frequency and noise level. */
    static double[] createTargets(double[][] features, long seed) {
        Random random = new Random(~seed);
        double frequency = 1 + seed % 4, noise = 0.2 * (seed % 3);
        return Arrays.stream(features)
                .mapToDouble(
                        row -> StrictMath.sin(frequency * row[0]) + row[0] * row[1] + noise * random.nextGaussian())
                .toArray();
    }

    /** Returns the sign of {@link #createTargets} as 0 or 1. */
    static int[] createLabels(double[][] features, long seed) {
        return Arrays.stream(createTargets(features, seed))
                .mapToInt(target -> target > 0 ? 1 : 0)
                .toArray();
    }

    /** Returns numeric, boolean and text columns with missing values and an outlier, and a text target. */
    static Table createMixedTable(int rowCount, long seed) {
        double[][] features = createFeatures(rowCount, 2, seed);
        int[] labels = createLabels(features, seed);
        String[] cities = {"Z\u00fcrich", "a/b \"c\"\t\\\u001f", null, "\ud83d\ude00"};
        boolean[] flags = new boolean[rowCount];
        for (int row = 0; row < rowCount; row++) {
            flags[row] = row % 3 == 0;
        }
        return Table.builder()
                .numbers("x0", createColumn(rowCount, row -> row % 9 == 2 ? Double.NaN : features[row][0]))
                .numbers("x1", createColumn(rowCount, row -> row == 1 ? 1e9 : features[row][1]))
                .booleans("flag", flags)
                .text(
                        "city",
                        IntStream.range(0, rowCount)
                                .mapToObj(row -> cities[row % 4])
                                .toArray(String[]::new))
                .numbers("weight", createColumn(rowCount, row -> 1 + row % 3))
                .numbers("group", createColumn(rowCount, row -> row % 10))
                .numbers("time", createColumn(rowCount, row -> row))
                .text(
                        TARGET,
                        Arrays.stream(labels)
                                .mapToObj(label -> label == 0 ? "no" : "yes")
                                .toArray(String[]::new))
                .build();
    }

    static double[][] createTestFeatures(int columnCount) {
        return createFeatures(TEST_ROW_COUNT, columnCount, TEST_SEED);
    }

    /** Returns the probabilities or targets of the test rows, in row-major order. */
    static double[] predictTestRows(Model model) {
        Table rows = model.inputs().stream().anyMatch(input -> input.name().equals("city"))
                ? createMixedTable(TEST_ROW_COUNT, TEST_SEED)
                : Table.of(createTestFeatures(model.inputs().size()));
        return concatenate(
                switch (model) {
                    case ClassifierModel classifier -> classifier.probabilities(rows);
                    case RegressorModel regressor -> regressor.predictAll(rows);
                });
    }

    static double[] concatenate(double[]... arrays) {
        return Arrays.stream(arrays).flatMapToDouble(Arrays::stream).toArray();
    }

    static double[] createColumn(int rowCount, IntToDoubleFunction valueAtRow) {
        return IntStream.range(0, rowCount).mapToDouble(valueAtRow).toArray();
    }
}
