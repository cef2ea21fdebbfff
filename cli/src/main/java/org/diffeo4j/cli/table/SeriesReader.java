package org.diffeo4j.cli.table;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.diffeo4j.cli.table.cell.BatchBuilder;
import org.diffeo4j.cli.table.cell.ColumnConverter;
import org.diffeo4j.cli.table.cell.ColumnFormat;
import org.diffeo4j.cli.table.cell.DateParser;
import org.diffeo4j.cli.table.cell.Row;
import org.diffeo4j.cli.table.cell.TextUtils;
import org.diffeo4j.cli.table.format.ColumnNames;
import org.diffeo4j.cli.table.format.DataFile;
import org.diffeo4j.cli.table.format.FormatOptions;
import org.diffeo4j.cli.table.format.RowCursor;
import org.diffeo4j.cli.table.format.TableLayout;
import org.diffeo4j.cli.table.format.TableSource;
import org.diffeo4j.data.Column;
import org.diffeo4j.data.Input;
import org.jspecify.annotations.Nullable;

/** Loads time series into memory, preserving gaps, because dropping a row would shift all later rows in time. */
public final class SeriesReader {
    /**
     * The allowed deviation of a time step from an integer multiple of the median step, as a fraction of it; months
     * vary in length.
     */
    private static final double STEP_TOLERANCE = 0.25;

    private static final int MAX_ROWS = 10_000_000;

    private SeriesReader() {}

    /** Returns one row per time step, with NaN for a gap. Time steps that {@code timeColumn} skips are also gaps. */
    public static double[][] read(
            DataFile file,
            List<String> names,
            @Nullable String timeColumn,
            FormatOptions options,
            Consumer<String> logger) {
        List<String> requestedNames =
                Stream.concat(names.stream(), Stream.ofNullable(timeColumn)).toList();
        List<Input> inputs = InputColumns.createNumericInputs(requestedNames);
        try (TableSource source = file.open(options.getEncoding())) {
            FormatMetadata metadata = new FormatMetadata(new HashMap<>());
            TableLayout layout = PredictionPlan.detectLayout(source, inputs, metadata, options);
            ColumnNames columns = new ColumnNames(layout, requestedNames);
            requestedNames.forEach(columns::indexOf);
            if (timeColumn != null
                    && layout.sampleRows().stream()
                            .anyMatch(row -> DateParser.parse(row.getText(columns.indexOf(timeColumn))) != null)) {
                metadata.addColumnFormat(timeColumn, new ColumnFormat(true, false, null, null, false));
            }
            RowCursor cursor = source.openCursor(layout);
            // In a single-column file, an empty line is a gap.
            boolean isSingleColumn = layout.columnNames().size() == 1;
            double[][] rows = readAllRows(
                    cursor, PredictionPlan.createConverters(layout, inputs, null, metadata, options), isSingleColumn);
            if (!isSingleColumn) {
                layout.collectMessages(cursor).forEach(logger);
            }
            double[][] series = timeColumn == null ? rows : alignToRegularGrid(rows, timeColumn);
            long gapCount = Arrays.stream(series)
                    .filter(row -> Arrays.stream(row).anyMatch(Double::isNaN))
                    .count();
            logger.accept(TextUtils.formatCount(series.length, "row")
                    + (gapCount > 0 ? ", " + gapCount + " with a gap" : ""));
            return series;
        } catch (IOException | UncheckedIOException | IllegalArgumentException exception) {
            throw file.translateException(exception, options.getEncoding());
        }
    }

    private static double[][] readAllRows(RowCursor cursor, ColumnConverter[] converters, boolean emptyIsGap)
            throws IOException {
        List<double[]> rows = new ArrayList<>();
        long emptyRowCount = 0;
        for (Row row = cursor.readRow(); row != null; row = cursor.readRow()) {
            for (; emptyIsGap && emptyRowCount < cursor.getEmptyRowCount(); emptyRowCount++) {
                rows.add(createGapRow(converters.length));
            }
            BatchBuilder batch = new BatchBuilder(converters, 1);
            batch.addRow(row);
            rows.add(batch.buildColumns().stream()
                    .mapToDouble(column -> ((Column.Numbers) column).values()[0])
                    .toArray());
        }
        return rows.toArray(double[][]::new);
    }

    /** Places rows, whose last element is their time, on a grid with the median step, and removes that element. */
    private static double[][] alignToRegularGrid(double[][] rows, String timeColumn) {
        int columnCount = rows.length == 0 ? 0 : rows[0].length - 1;
        double[] steps = new double[Math.max(0, rows.length - 1)];
        Arrays.setAll(steps, t -> rows[t + 1][columnCount] - rows[t][columnCount]);
        double medianStep = Arrays.stream(steps)
                .filter(step -> step > 0)
                .sorted()
                .skip(Math.max(0, steps.length - 1) / 2)
                .findFirst()
                .orElse(1);
        List<double[]> grid = new ArrayList<>();
        for (int t = 0; t < rows.length; t++) {
            double ratio = t == 0 ? 1 : steps[t - 1] / medianStep, stepCount = Math.rint(ratio);
            if (!(stepCount >= 1
                    && Math.abs(ratio - stepCount) <= STEP_TOLERANCE + stepCount / 50
                    && grid.size() + stepCount <= MAX_ROWS)) {
                throw new IllegalArgumentException(
                        "row " + t + ", column " + TextUtils.quote(timeColumn)
                                + ": the time is missing, out of order or irregularly spaced; sort the rows, or omit --time-column");
            }
            for (int skipped = 1; skipped < stepCount; skipped++) {
                grid.add(createGapRow(columnCount));
            }
            grid.add(Arrays.copyOf(rows[t], columnCount));
        }
        return grid.toArray(double[][]::new);
    }

    private static double[] createGapRow(int columnCount) {
        double[] row = new double[columnCount];
        Arrays.fill(row, Double.NaN);
        return row;
    }
}
