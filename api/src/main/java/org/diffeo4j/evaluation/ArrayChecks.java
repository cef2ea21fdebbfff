package org.diffeo4j.evaluation;

/** Validates the arrays passed to an evaluation. */
final class ArrayChecks {
    private ArrayChecks() {}

    static void requireNonEmpty(long rowCount, int columnCount) {
        if (rowCount == 0 || columnCount == 0) {
            throw new IllegalArgumentException("%d rows of %d columns cannot be evaluated; pass at least one of each"
                    .formatted(rowCount, columnCount));
        }
    }

    /** Requires the given shape and finite elements. Error messages number the rows from {@code firstRow}. */
    static void requireFiniteMatrix(String name, double[][] values, int rowCount, int columnCount, long firstRow) {
        if (values.length != rowCount) {
            throw new IllegalArgumentException(
                    "got %d rows of %s, but expected %d, one per true value".formatted(values.length, name, rowCount));
        }
        for (int row = 0; row < rowCount; row++) {
            if (values[row].length != columnCount) {
                throw new IllegalArgumentException("%s, row %d has %d columns, not %d"
                        .formatted(name, firstRow + row, values[row].length, columnCount));
            }
            for (int column = 0; column < columnCount; column++) {
                if (!Double.isFinite(values[row][column])) {
                    throw new IllegalArgumentException(
                            "%s, row %d, column %d: %s is not a finite number; remove the row"
                                    .formatted(name, firstRow + row, column, values[row][column]));
                }
            }
        }
    }
}
