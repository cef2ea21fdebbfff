package org.diffeo4j.internal.util;

import java.util.Arrays;

/** Utility methods for {@code double} arrays. */
public final class DoubleArrays {
    private DoubleArrays() {}

    public static double[] createFilled(int length, double value) {
        double[] values = new double[length];
        Arrays.fill(values, value);
        return values;
    }

    /** Returns a single-column matrix of the values. */
    public static double[][] toColumnMatrix(double[] values) {
        return Arrays.stream(values).mapToObj(value -> new double[] {value}).toArray(double[][]::new);
    }

    /** Returns a copy of one column. */
    public static double[] getColumn(double[][] rows, int columnIndex) {
        return Arrays.stream(rows).mapToDouble(row -> row[columnIndex]).toArray();
    }

    /** Returns the index of the first maximum. */
    public static int argMax(double[] values) {
        int maxIndex = 0;
        for (int k = 1; k < values.length; k++) {
            maxIndex = values[k] > values[maxIndex] ? k : maxIndex;
        }
        return maxIndex;
    }

    /** Returns the Euclidean distance. */
    public static double computeDistance(double[] a, double[] b) {
        double sumOfSquares = 0;
        for (int k = 0; k < a.length; k++) {
            sumOfSquares += (a[k] - b[k]) * (a[k] - b[k]);
        }
        return Math.sqrt(sumOfSquares);
    }

    /** Returns {@code rows[rowIndex]}, after checking that it consists of {@code columnCount} finite values. */
    public static double[] requireFiniteRow(double[][] rows, int rowIndex, int columnCount) {
        double[] values = rows[rowIndex];
        if (values.length != columnCount) {
            throw new IllegalArgumentException(
                    "row %d has %d columns, not %d".formatted(rowIndex, values.length, columnCount));
        }
        for (int column = 0; column < columnCount; column++) {
            if (!Double.isFinite(values[column])) {
                throw new IllegalArgumentException(
                        "row %d, column %d: %s is not a finite number; use a Table for missing cells"
                                .formatted(rowIndex, column, values[column]));
            }
        }
        return values;
    }
}
