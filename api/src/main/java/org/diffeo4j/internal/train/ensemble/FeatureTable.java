package org.diffeo4j.internal.train.ensemble;

import static org.diffeo4j.internal.settings.SettingCatalog.DATE_COLUMNS;
import static org.diffeo4j.internal.settings.SettingCatalog.THREADS;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.ObjIntConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.diffeo4j.data.Column;
import org.diffeo4j.data.Table;
import org.diffeo4j.internal.dataset.TableColumns;
import org.diffeo4j.internal.dataset.TrainingSet;
import org.diffeo4j.internal.encode.CalendarFeatures;
import org.diffeo4j.internal.encode.ColumnEncoder;
import org.diffeo4j.internal.encode.DerivedFeatures;
import org.diffeo4j.internal.encode.Encoder;
import org.diffeo4j.internal.encode.KnotEncoder;
import org.diffeo4j.internal.encode.LevelEncoder;
import org.diffeo4j.internal.encode.NestedEncoder;
import org.diffeo4j.internal.settings.Settings;
import org.diffeo4j.simd.Workspace;

/** The encoded columns of a training set, and the encoder that produces them. Later steps append derived features. */
final class FeatureTable {
    /** A category needs this many rows for an embedding of its own, or 3 in a column of few categories. */
    private static final int MIN_CATEGORY_ROWS = 10;

    /** With fewer missing cells, an indicator would give every later gap the target of those rows. */
    private static final int MIN_MISSING_ROWS = 5;

    /** A column with more categories than this also gets statistics. */
    static final int FEW_CATEGORIES = 12;

    /** Less frequent categories are told apart by their statistics alone, since every table row costs time in each step. */
    private static final int MAX_EMBEDDED_CATEGORIES = 1024;

    /** A month is told from the trend only if it recurs. */
    private static final double MIN_DAYS_FOR_MONTH = 400;

    private final Table table;
    private final List<ColumnEncoder> columnEncoders;
    private final Encoder columnsEncoder;
    private final List<DerivedFeatures> derivedFeatures = new ArrayList<>();
    private final List<Feature> features = new ArrayList<>();

    /** The raw values of each text column. */
    private final Map<Integer, double[]> categoryIndices = new HashMap<>();

    private int dimension;

    FeatureTable(TrainingSet trainingSet, Settings settings) {
        table = trainingSet.features();
        List<Column> training = trainingSet.getTrainingFeatures().columns();
        ColumnEncoder[] fitted = new ColumnEncoder[training.size()];
        Workspace.forEach(
                settings.get(THREADS),
                fitted.length,
                k -> fitted[k] = switch (training.get(k)) {
                    case Column.Numbers numbers -> KnotEncoder.fit(numbers);
                    case Column.Text text -> LevelEncoder.fit(text);
                });
        columnEncoders = new ArrayList<>(List.of(fitted));
        columnsEncoder = new Encoder(columnEncoders);
        for (int input = 0; input < fitted.length; input++) {
            addColumn(input);
        }
        for (String name : settings.get(DATE_COLUMNS, new String[0])) {
            addCalendar(name);
        }
    }

    /** Returns the features that do not depend on a target. Constant ones are left out. */
    List<Feature> getFeatures() {
        return features;
    }

    List<ColumnEncoder> getColumnEncoders() {
        return columnEncoders;
    }

    /** Returns an input's raw value in every row. */
    double[] getRawValues(int input) {
        return table.columns().get(input) instanceof Column.Numbers numbers
                ? numbers.values()
                : Objects.requireNonNull(categoryIndices.get(input));
    }

    /** Appends coordinates to the encoder, and returns the index of the first. */
    int addDerivedFeatures(DerivedFeatures added) {
        derivedFeatures.add(added);
        dimension += added.getOutputDimension();
        return dimension - added.getOutputDimension();
    }

    /** Appends the coordinates of another encoder of the same columns, and returns their indices. */
    int[] addNestedEncoder(Encoder nested) {
        List<double[]> ranges = columnEncoders.stream()
                .map(encoder -> encoder instanceof KnotEncoder number
                        ? number.knots().values()
                        : new double[] {-1, Integer.MAX_VALUE})
                .toList();
        int first = addDerivedFeatures(new NestedEncoder(
                nested,
                ranges.stream().mapToDouble(range -> range[0]).toArray(),
                ranges.stream().mapToDouble(range -> range[range.length - 1]).toArray()));
        return IntStream.range(first, dimension).toArray();
    }

    /** Returns the encoder so far. Each extra input follows the columns, and has no coordinate of its own. */
    Encoder toEncoder(List<ColumnEncoder> extraInputs) {
        return new Encoder(Stream.concat(columnEncoders.stream(), extraInputs.stream())
                        .toList())
                .withDerivedFeatures(derivedFeatures);
    }

    private void addColumn(int input) {
        ColumnEncoder encoder = columnEncoders.get(input);
        if (table.columns().get(input) instanceof Column.Text text) {
            categoryIndices.put(
                    input,
                    Arrays.stream(text.values())
                            .mapToDouble(value -> columnsEncoder.toRawValue(input, value))
                            .toArray());
        }
        double[] raw = getRawValues(input);
        float[][] columns =
                encodeRows(encoder.getOutputDimension(), (point, row) -> encoder.encode(raw[row], point, 0));
        if (encoder instanceof KnotEncoder number) {
            double[] knots = number.knots().values();
            addIfNotConstant(
                    new Feature(dimension, Feature.Kind.NUMBER, knots, knots.length, new float[][] {columns[0]}));
            if (IntStream.range(0, raw.length)
                            .filter(row -> columns[1][row] > 0)
                            .count()
                    >= MIN_MISSING_ROWS) {
                addCategory(dimension + 1, 3, columns[1]);
            }
        } else {
            int[] counts = new int[encoder.toInput().categories().size() + 2];
            for (float level : columns[0]) {
                counts[(int) level]++;
            }
            int minCount = counts.length - 2 > FEW_CATEGORIES ? MIN_CATEGORY_ROWS : 3;
            long embeddedCount = Arrays.stream(counts, 1, counts.length - 1)
                    .takeWhile(count -> count >= minCount)
                    .limit(MAX_EMBEDDED_CATEGORIES)
                    .count();
            addCategory(dimension, (int) embeddedCount + 2, columns[0]);
        }
        dimension += encoder.getOutputDimension();
    }

    private void addCalendar(String name) {
        double[] days = TableColumns.getNumericValues(table, name, "dates");
        int input = table.columns().indexOf(table.column(name));
        CalendarFeatures calendar = new CalendarFeatures(input);
        double[] raw = new double[input + 1],
                knots = ((KnotEncoder) columnEncoders.get(input)).knots().values();
        float[][] columns = encodeRows(calendar.getOutputDimension(), (point, row) -> {
            raw[input] = days[row];
            calendar.encode(raw, point, 0);
        });
        int first = addDerivedFeatures(calendar);
        addCategory(first + CalendarFeatures.DAY_OF_WEEK, 8, columns[CalendarFeatures.DAY_OF_WEEK]);
        addCategory(first + CalendarFeatures.HOUR, 25, columns[CalendarFeatures.HOUR]);
        if (knots[knots.length - 1] - knots[0] > MIN_DAYS_FOR_MONTH) {
            addCategory(first + CalendarFeatures.MONTH, 13, columns[CalendarFeatures.MONTH]);
        }
        addIfNotConstant(new Feature(
                first + CalendarFeatures.DAY_OF_MONTH,
                Feature.Kind.NUMBER,
                IntStream.range(0, 32).asDoubleStream().toArray(),
                32,
                new float[][] {columns[CalendarFeatures.DAY_OF_MONTH]}));
    }

    private float[][] encodeRows(int width, ObjIntConsumer<double[]> encoder) {
        float[][] columns = new float[width][table.rows()];
        double[] point = new double[width];
        for (int row = 0; row < table.rows(); row++) {
            encoder.accept(point, row);
            for (int k = 0; k < width; k++) {
                columns[k][row] = (float) point[k];
            }
        }
        return columns;
    }

    private void addCategory(int coordinate, int tableRowCount, float[] levels) {
        addIfNotConstant(
                new Feature(coordinate, Feature.Kind.CATEGORY, new double[0], tableRowCount, new float[][] {levels}));
    }

    private void addIfNotConstant(Feature feature) {
        float[] positions = feature.getPositions(0);
        float lastRow = feature.tableRowCount() - 1, first = Math.min(positions[0], lastRow);
        if (IntStream.range(1, positions.length).anyMatch(row -> Math.min(positions[row], lastRow) != first)) {
            features.add(feature);
        }
    }
}
