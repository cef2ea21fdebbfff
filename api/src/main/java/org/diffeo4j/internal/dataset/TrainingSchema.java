package org.diffeo4j.internal.dataset;

import static org.diffeo4j.internal.settings.SettingCatalog.GROUP_COLUMN;
import static org.diffeo4j.internal.settings.SettingCatalog.TIME_COLUMN;
import static org.diffeo4j.internal.settings.SettingCatalog.WEIGHT_COLUMN;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.diffeo4j.data.Column;
import org.diffeo4j.data.Table;
import org.diffeo4j.internal.settings.Settings;
import org.diffeo4j.internal.util.DoubleArrays;
import org.diffeo4j.internal.util.SizeLimits;
import org.jspecify.annotations.Nullable;

/** Classifies the training columns as features, targets, or weight, group and time metadata. */
public final class TrainingSchema {
    private final List<String> targets;
    private final List<String> metadataColumns;
    private final List<String> features;
    private final @Nullable String weightColumn;

    /** Only the columns of {@code template} are used, so it may have no rows. */
    public TrainingSchema(Table template, List<String> targets, Settings settings) {
        this.targets = targets;
        weightColumn = settings.getOrNull(WEIGHT_COLUMN);
        metadataColumns = Stream.of(weightColumn, settings.getOrNull(GROUP_COLUMN), settings.getOrNull(TIME_COLUMN))
                .filter(Objects::nonNull)
                .toList();
        List<String> nonFeatureColumns = getNonFeatureColumns();
        nonFeatureColumns.forEach(template::column);
        features = template.columns().stream()
                .map(Column::name)
                .filter(name -> !nonFeatureColumns.contains(name))
                .toList();
        if (features.isEmpty()) {
            throw new IllegalArgumentException("there is no column to learn from, besides " + nonFeatureColumns);
        }
        SizeLimits.requireAtMost("columns", features.size(), SizeLimits.MAX_COLUMNS, "");
    }

    /** Returns the names of the non-feature columns, which must have a value in every training row. */
    List<String> getNonFeatureColumns() {
        return Stream.concat(targets.stream(), metadataColumns.stream()).toList();
    }

    public Table selectFeatures(Table table) {
        return Table.of(features.stream().map(table::column).toList());
    }

    /** Returns a new array of the row weights, with 1 for a missing weight. Errors count rows from {@code firstRow}. */
    public double[] readWeights(Table table, long firstRow) {
        return readWeights(table, "", firstRow);
    }

    double[] readValidationWeights(Table table, long firstRow) {
        return readWeights(table, "validation ", firstRow);
    }

    private double[] readWeights(Table table, String messagePrefix, long firstRow) {
        double[] weights = DoubleArrays.createFilled(table.rows(), 1);
        // Only validation rows can lack the column.
        if (weightColumn != null && table.has(weightColumn)) {
            double[] rawWeights = TableColumns.getNumericValues(table, weightColumn, "weights");
            for (int row = 0; row < weights.length; row++) {
                if (rawWeights[row] < 0) {
                    throw new IllegalArgumentException(messagePrefix + "row " + (firstRow + row) + ": the weight "
                            + rawWeights[row] + " is negative");
                }
                weights[row] = Double.isNaN(rawWeights[row]) ? 1 : rawWeights[row];
            }
        }
        return weights;
    }

    /** Appends validation rows, which must have the feature and target columns. Other columns are optional. */
    Table appendValidationRows(Table training, Table validation) {
        List<Column> columns = new ArrayList<>();
        for (Column trainingColumn : training.columns()) {
            boolean absent = metadataColumns.contains(trainingColumn.name()) && !validation.has(trainingColumn.name());
            columns.add(concatColumns(
                    trainingColumn, absent ? null : validation.column(trainingColumn.name()), validation.rows()));
        }
        return Table.of(columns);
    }

    private static Column concatColumns(
            Column trainingColumn, @Nullable Column validationColumn, int validationRowCount) {
        if (validationColumn != null && !validationColumn.getClass().equals(trainingColumn.getClass())) {
            throw new IllegalArgumentException(
                    "column \"" + trainingColumn.name() + "\" holds text in one table and numbers in the other");
        }
        int trainingRowCount = trainingColumn.rows();
        return switch (trainingColumn) {
            case Column.Numbers numbers -> {
                double[] values = Arrays.copyOf(numbers.values(), trainingRowCount + validationRowCount);
                Arrays.fill(values, trainingRowCount, values.length, Double.NaN);
                if (validationColumn instanceof Column.Numbers appended) {
                    System.arraycopy(appended.values(), 0, values, trainingRowCount, validationRowCount);
                }
                yield new Column.Numbers(trainingColumn.name(), values);
            }
            case Column.Text text -> {
                @Nullable String[] values = Arrays.copyOf(text.values(), trainingRowCount + validationRowCount);
                if (validationColumn instanceof Column.Text appended) {
                    System.arraycopy(appended.values(), 0, values, trainingRowCount, validationRowCount);
                }
                yield new Column.Text(trainingColumn.name(), values);
            }
        };
    }
}
