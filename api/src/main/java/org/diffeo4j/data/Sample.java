package org.diffeo4j.data;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Labeled rows. It references the arrays without copying them.
 *
 * @param x one array of feature values per row
 * @param labels one class label per row
 */
public record Sample(double[][] x, int[] labels) {
    /**
     * Validates the lengths.
     *
     * @throws IllegalArgumentException if {@code x} and {@code labels} differ in length
     */
    public Sample {
        if (x.length != labels.length) {
            throw new IllegalArgumentException("labels must have length %d, one per row of x, but had length %d"
                    .formatted(x.length, labels.length));
        }
    }

    /**
     * Returns a table with numeric columns {@code x0}, {@code x1} and so on, followed by the labels as the text column
     * {@code target}.
     *
     * @throws IllegalArgumentException if {@link Table#of(double[][])} rejects {@code x}
     */
    public Table toTable() {
        List<Column> columns = new ArrayList<>(Table.of(x).columns());
        columns.add(new Column.Text(
                "target", Arrays.stream(labels).mapToObj(Integer::toString).toArray(String[]::new)));
        return Table.of(columns);
    }
}
