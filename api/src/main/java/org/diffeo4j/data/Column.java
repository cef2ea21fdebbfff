package org.diffeo4j.data;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A named column of a {@link Table}. It references the caller's array without copying it. */
public sealed interface Column {
    String name();

    /** Returns the number of rows, including those with a missing value. */
    int rows();

    /**
     * Returns whether the value in a row is missing: NaN in a numeric column, or null in a text column.
     *
     * @throws IndexOutOfBoundsException if {@code row} is not in [0, {@link #rows()})
     */
    boolean isMissing(int row);

    /**
     * Returns a column with a copy of the values at {@code rowIndices}, in that order. Indices may repeat.
     *
     * @throws IndexOutOfBoundsException if an index is not in [0, {@link #rows()})
     */
    Column select(int[] rowIndices);

    /**
     * A numeric column.
     *
     * @param values one finite value per row, or NaN for a missing value
     */
    record Numbers(String name, double[] values) implements Column {
        /**
         * Validates the values.
         *
         * @throws IllegalArgumentException if a value is infinite
         */
        public Numbers {
            for (int row = 0; row < values.length; row++) {
                if (Double.isInfinite(values[row])) {
                    throw new IllegalArgumentException(
                            "row " + row + ", column \"" + name + "\": " + values[row] + " is not a finite number");
                }
            }
        }

        @Override
        public int rows() {
            return values.length;
        }

        @Override
        public boolean isMissing(int row) {
            return Double.isNaN(values[row]);
        }

        @Override
        public Numbers select(int[] rowIndices) {
            return new Numbers(
                    name,
                    Arrays.stream(rowIndices).mapToDouble(row -> values[row]).toArray());
        }
    }

    /**
     * A column of categories or labels, which are compared by exact string equality.
     *
     * @param values one string per row, or null for a missing value
     */
    record Text(String name, @Nullable String[] values) implements Column {
        @Override
        public int rows() {
            return values.length;
        }

        @Override
        public boolean isMissing(int row) {
            return values[row] == null;
        }

        @Override
        public Text select(int[] rowIndices) {
            @Nullable String[] selected = new String[rowIndices.length];
            for (int i = 0; i < rowIndices.length; i++) {
                selected[i] = values[rowIndices[i]];
            }
            return new Text(name, selected);
        }
    }
}
