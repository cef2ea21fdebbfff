package org.diffeo4j.testing;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.DoubleUnaryOperator;
import java.util.function.IntFunction;
import java.util.function.IntToDoubleFunction;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.diffeo4j.data.Column;
import org.diffeo4j.data.Table;

/** Small seeded tables with a binary target, usable by both classifiers and regressors. */
public final class TableFixtures {
    public static final String TARGET = "target";
    public static final Table TRAINING_SET = generateRing(80, 1);
    public static final Table TEST_SET = generateRing(200, 2);

    /** The error rate bound for a fit of the ring with fast settings. A linear model's error rate is at least 0.3. */
    public static final double MAX_ERROR_RATE = 0.08;

    private TableFixtures() {}

    /** Returns even rows in a disc, with target 0, and odd rows in a ring around it. */
    public static Table generateRing(int rowCount, long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        double[][] values = new double[rowCount][];
        for (int row = 0; row < rowCount; row++) {
            double radius = 2 * (row % 2) + random.nextDouble(), angle = random.nextDouble(2 * Math.PI);
            values[row] = new double[] {radius * StrictMath.cos(angle), radius * StrictMath.sin(angle), row % 2};
        }
        return Table.of(List.of("x0", "x1", TARGET), values);
    }

    public static double[] getNumbers(Table table, String name) {
        return ((Column.Numbers) table.column(name)).values();
    }

    /** Returns the ring's features. */
    public static double[][] toFeatureRows(Table table) {
        double[] x0 = getNumbers(table, "x0"), x1 = getNumbers(table, "x1");
        return IntStream.range(0, x0.length)
                .mapToObj(row -> new double[] {x0[row], x1[row]})
                .toArray(double[][]::new);
    }

    /** Adds a numeric column, or replaces the column of that name. */
    public static Table withNumbers(Table table, String name, IntToDoubleFunction valueAtRow) {
        return withColumn(
                table,
                new Column.Numbers(
                        name,
                        IntStream.range(0, table.rows()).mapToDouble(valueAtRow).toArray()));
    }

    public static Table withText(Table table, String name, IntFunction<String> valueAtRow) {
        return withColumn(
                table,
                new Column.Text(
                        name,
                        IntStream.range(0, table.rows()).mapToObj(valueAtRow).toArray(String[]::new)));
    }

    public static Table mapColumn(Table table, String name, DoubleUnaryOperator function) {
        return withNumbers(table, name, row -> function.applyAsDouble(getNumbers(table, name)[row]));
    }

    public static Table withCell(Table table, String name, int rowIndex, double value) {
        return withNumbers(table, name, row -> row == rowIndex ? value : getNumbers(table, name)[row]);
    }

    public static Table selectRows(Table table, int rowCount, IntUnaryOperator sourceIndex) {
        return table.select(IntStream.range(0, rowCount).map(sourceIndex).toArray());
    }

    private static Table withColumn(Table table, Column column) {
        Map<String, Column> columns = new LinkedHashMap<>();
        table.columns().forEach(existing -> columns.put(existing.name(), existing));
        columns.put(column.name(), column);
        return Table.of(List.copyOf(columns.values()));
    }
}
