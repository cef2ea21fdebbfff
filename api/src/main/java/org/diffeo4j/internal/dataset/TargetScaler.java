package org.diffeo4j.internal.dataset;

import java.util.Arrays;
import java.util.List;
import java.util.function.IntToDoubleFunction;
import org.diffeo4j.data.Table;
import org.diffeo4j.internal.loss.Target;
import org.diffeo4j.internal.util.DoubleArrays;

/** Standardizes regression targets to weighted mean 0 and variance 1; a constant target has deviation 0. */
public record TargetScaler(List<String> names, double[] means, double[] deviations) {
    private static final String ROLE = "a regression's targets";

    /** Fits the scaler to the training rows of {@code data}, which may be a sample. */
    public static TargetScaler of(TrainingTable data, List<String> names) {
        return of(data, names, data.getWeightedRowIndices());
    }

    /** Fits the scaler to some rows of {@code data}. */
    public static TargetScaler of(TrainingTable data, List<String> names, int[] rowIndices) {
        double[] means = new double[names.size()], deviations = new double[names.size()];

        double maxWeight =
                Arrays.stream(rowIndices).mapToDouble(data::getWeight).max().orElseThrow();
        double totalWeight = Arrays.stream(rowIndices)
                .mapToDouble(row -> data.getWeight(row) / maxWeight)
                .sum();
        IntToDoubleFunction normalizedWeight = row -> data.getWeight(row) / maxWeight / totalWeight;
        for (int k = 0; k < means.length; k++) {
            double[] y = TableColumns.getNumericValues(data.getTable(), names.get(k), ROLE);
            double firstValue = y[rowIndices[0]];
            double mean = firstValue
                    + Arrays.stream(rowIndices)
                            .mapToDouble(row -> (y[row] - firstValue) * normalizedWeight.applyAsDouble(row))
                            .sum();
            double maxDeviation = Arrays.stream(rowIndices)
                    .mapToDouble(row -> Math.abs(y[row] - mean))
                    .max()
                    .orElseThrow();
            double scaledVariance = Arrays.stream(rowIndices)
                    .mapToDouble(
                            row -> Math.pow((y[row] - mean) / maxDeviation, 2) * normalizedWeight.applyAsDouble(row))
                    .sum();
            means[k] = mean;
            deviations[k] = maxDeviation == 0 ? 0 : maxDeviation * Math.sqrt(scaledVariance);
        }
        return new TargetScaler(names, means, deviations);
    }

    /** Returns a scaler that leaves the targets unchanged. */
    public static TargetScaler createIdentity(List<String> names) {
        double[] ones = DoubleArrays.createFilled(names.size(), 1);
        return new TargetScaler(names, new double[names.size()], ones);
    }

    public Target standardizeTargets(Table table) {
        double[] values = new double[Math.multiplyExact(table.rows(), names.size())];
        for (int k = 0; k < means.length; k++) {
            double[] y = TableColumns.getNumericValues(table, names.get(k), ROLE);
            for (int row = 0; row < y.length && deviations[k] > 0; row++) {
                values[row * means.length + k] = (y[row] - means[k]) / deviations[k];
            }
        }
        return new Target.Values(values, means.length);
    }
}
