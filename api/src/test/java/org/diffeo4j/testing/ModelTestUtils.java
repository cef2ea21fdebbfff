package org.diffeo4j.testing;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.diffeo4j.ClassifierModel;
import org.diffeo4j.Model;
import org.diffeo4j.RegressorModel;
import org.diffeo4j.data.Table;

/** Prediction and serialization helpers for any model type. */
public final class ModelTestUtils {
    private ModelTestUtils() {}

    /** Returns each row's probabilities or targets. */
    public static double[][] predictOutputs(Model model, Table table) {
        return switch (model) {
            case ClassifierModel classifier -> classifier.probabilities(table);
            case RegressorModel regressor -> regressor.predictAll(table);
        };
    }

    public static double[] predictFlatOutputs(Model model, Table table) {
        return Arrays.stream(predictOutputs(model, table))
                .flatMapToDouble(Arrays::stream)
                .toArray();
    }

    /** Returns each row's last output, which estimates a target that is 0 or 1. */
    public static double[] predictScores(Model model, Table table) {
        return Arrays.stream(predictOutputs(model, table))
                .mapToDouble(row -> row[row.length - 1])
                .toArray();
    }

    /** Returns the fraction of rows whose score does not round to their target. NaN counts as an error. */
    public static double computeErrorRate(Model model, Table table) {
        double[] scores = predictScores(model, table), targets = TableFixtures.getNumbers(table, TableFixtures.TARGET);
        return IntStream.range(0, targets.length)
                        .filter(row -> !(targets[row] == 1 ? scores[row] > 0.5 : scores[row] < 0.5))
                        .count()
                / (double) targets.length;
    }

    public static byte[] toBytes(Model model) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        try {
            model.save(out);
        } catch (IOException exception) {
            throw new UncheckedIOException(exception);
        }
        return out.toByteArray();
    }
}
