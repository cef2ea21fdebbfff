package org.diffeo4j.data;

/** An unbounded source of labeled rows. It is not thread-safe. */
@FunctionalInterface
public interface RowStream {
    /**
     * Overwrites {@code row} with the next row.
     *
     * @return the row's label, which is 0 or 1 for a {@link Generator}
     * @throws IllegalArgumentException if the length of {@code row} is not the stream's dimension
     */
    int next(double[] row);
}
