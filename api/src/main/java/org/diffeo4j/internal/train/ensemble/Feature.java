package org.diffeo4j.internal.train.ensemble;

/**
 * One coordinate of the encoded rows, as the members of an ensemble see it.
 *
 * @param coordinate its index in the encoder's output
 * @param knots the value at each table row of a number; empty for a category
 * @param tableRowCount the rows of its embedding table; larger positions read the last one
 * @param positionsByFold the coordinate of every row: one array for all folds or, if it depends on targets, one for each
 */
record Feature(int coordinate, Kind kind, double[] knots, int tableRowCount, float[][] positionsByFold) {
    enum Kind {
        NUMBER,
        CATEGORY,
        /** The mean target of a category or a pair of them, or a category's frequency. */
        CATEGORY_STATISTIC,
        /** The mean target of each value of a number that repeats. */
        NUMBER_STATISTIC
    }

    float[] getPositions(int foldIndex) {
        return positionsByFold[positionsByFold.length == 1 ? 0 : foldIndex];
    }

    /** Returns the mean interpolation weight of each table row, over these rows. */
    double[] computeRowFractions(int foldIndex, int[] rows) {
        float[] positions = getPositions(foldIndex);
        double[] fractions = new double[tableRowCount];
        for (int row : rows) {
            float position = positions[row] < 0 ? 0 : Math.min(positions[row], tableRowCount - 1);
            int lower = (int) position;
            fractions[lower] += (lower + 1 - (double) position) / rows.length;
            fractions[Math.min(lower + 1, tableRowCount - 1)] += ((double) position - lower) / rows.length;
        }
        return fractions;
    }
}
