package org.diffeo4j.cli.table;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.diffeo4j.cli.table.cell.BatchBuilder;
import org.diffeo4j.cli.table.cell.ColumnConverter;
import org.diffeo4j.cli.table.cell.ColumnProfile;
import org.diffeo4j.cli.table.cell.Row;
import org.diffeo4j.cli.table.cell.TextUtils;
import org.diffeo4j.cli.table.format.ColumnNames;
import org.diffeo4j.cli.table.format.DataFile;
import org.diffeo4j.cli.table.format.FormatOptions;
import org.diffeo4j.cli.table.format.RowCursor;
import org.diffeo4j.cli.table.format.TableLayout;
import org.diffeo4j.cli.table.format.TableSource;
import org.diffeo4j.data.Column;
import org.diffeo4j.data.Table;

/**
 * A landmark file, loaded into memory.
 *
 * @param labels each row's value in the first non-coordinate column; empty if there is no such column
 */
public record LandmarkFile(Table points, List<String> labels) {
    private static final int MAX_ROWS = 10_000_000;

    /**
     * Reads the coordinate columns {@code requestedNames}. If that is empty, reads {@code preferredNames} if the file
     * has them all, and otherwise every numeric column that is not an id column.
     */
    public static LandmarkFile read(
            DataFile file,
            List<String> requestedNames,
            List<String> preferredNames,
            FormatOptions options,
            Consumer<String> logger) {
        try (TableSource source = file.open(options.getEncoding())) {
            FormatMetadata metadata = new FormatMetadata(new HashMap<>());
            TableLayout layout = PredictionPlan.detectLayout(
                    source, InputColumns.createNumericInputs(requestedNames), metadata, options);
            List<String> coordinateNames = !requestedNames.isEmpty()
                    ? requestedNames
                    : !preferredNames.isEmpty()
                                    && layout.hasHeader()
                                    && layout.columnNames().containsAll(preferredNames)
                            ? preferredNames
                            : detectCoordinateNames(layout);
            if (coordinateNames.isEmpty()) {
                throw new IllegalArgumentException(
                        "no column holds coordinates; check the --separator, or pass --columns");
            }
            ColumnNames columns = new ColumnNames(layout, coordinateNames);
            List<Integer> coordinateIndices =
                    coordinateNames.stream().map(columns::indexOf).toList();
            List<String> otherColumnNames = IntStream.range(
                            0, layout.columnNames().size())
                    .filter(column -> !coordinateIndices.contains(column))
                    .mapToObj(layout.columnNames()::get)
                    .toList();
            ColumnConverter[] converters = PredictionPlan.createConverters(
                    layout,
                    InputColumns.createNumericInputs(coordinateNames),
                    otherColumnNames.isEmpty() ? null : otherColumnNames.getFirst(),
                    metadata,
                    options);
            RowCursor cursor = source.openCursor(layout);
            List<double[]> points = new ArrayList<>();
            List<String> labels = new ArrayList<>();
            for (Row row = cursor.readRow(); row != null; row = cursor.readRow()) {
                if (points.size() == MAX_ROWS) {
                    throw new IllegalArgumentException("there are over " + MAX_ROWS + " landmarks; use a sample");
                }
                BatchBuilder batch = new BatchBuilder(converters, 1);
                batch.addRow(row);
                List<Column> rowColumns = batch.buildColumns();
                points.add(rowColumns.stream()
                        .limit(coordinateNames.size())
                        .mapToDouble(column -> ((Column.Numbers) column).values()[0])
                        .toArray());
                if (rowColumns.getLast() instanceof Column.Text label) {
                    labels.add(String.valueOf(label.values()[0]));
                }
            }
            layout.collectMessages(cursor).forEach(logger);
            logger.accept(TextUtils.formatCount(points.size(), "landmark") + " in "
                    + TextUtils.formatList(coordinateNames)
                    + (otherColumnNames.isEmpty() ? "" : "; left out " + TextUtils.formatList(otherColumnNames)));
            List<Column> coordinates = IntStream.range(0, coordinateNames.size())
                    .<Column>mapToObj(k -> new Column.Numbers(
                            coordinateNames.get(k),
                            points.stream().mapToDouble(point -> point[k]).toArray()))
                    .toList();
            return new LandmarkFile(Table.of(coordinates), labels);
        } catch (IOException | UncheckedIOException | IllegalArgumentException exception) {
            throw file.translateException(exception, options.getEncoding());
        }
    }

    public List<String> getCoordinateNames() {
        return points.columns().stream().map(Column::name).toList();
    }

    /**
     * Returns the points in the order of {@code source}. Points are paired by label if the labels are unique and the
     * files share some, and otherwise by position.
     */
    public Table pairWith(LandmarkFile source, Consumer<String> logger) {
        Map<String, Integer> targetIndexByLabel = indexLabels(), sourceIndexByLabel = source.indexLabels();
        if (targetIndexByLabel.size() < labels.size()
                || sourceIndexByLabel.size() < source.labels.size()
                || Collections.disjoint(targetIndexByLabel.keySet(), sourceIndexByLabel.keySet())) {
            logger.accept("paired the landmarks by their order");
            return points;
        }
        Stream.concat(source.labels.stream(), labels.stream())
                .filter(label -> !targetIndexByLabel.containsKey(label) || !sourceIndexByLabel.containsKey(label))
                .findFirst()
                .ifPresent(label -> {
                    throw new IllegalArgumentException("the landmark " + TextUtils.quote(label) + " is only in the "
                            + (targetIndexByLabel.containsKey(label) ? "target" : "source")
                            + "; give both files the same names");
                });
        logger.accept("paired the landmarks by their names");
        return points.select(source.labels.stream()
                .mapToInt(label -> targetIndexByLabel.getOrDefault(label, 0))
                .toArray());
    }

    private Map<String, Integer> indexLabels() {
        Map<String, Integer> indexByLabel = new HashMap<>();
        labels.forEach(label -> indexByLabel.put(label, indexByLabel.size()));
        return indexByLabel;
    }

    private static List<String> detectCoordinateNames(TableLayout layout) {
        List<ColumnProfile> profiles = new ArrayList<>();
        for (String name : layout.columnNames()) {
            ColumnProfile profile = new ColumnProfile(name, profiles.size(), true);
            IntStream.range(0, layout.sampleRows().size())
                    .forEach(rowIndex -> profile.addCell(layout.sampleRows().get(rowIndex), rowIndex));
            profiles.add(profile);
        }
        // Without a header, a coordinate with values 1, 2, 3 is indistinguishable from an id. Invalid cells are
        // rejected later.
        return profiles.stream()
                .filter(profile ->
                        2 * profile.getNumberCount() > layout.sampleRows().size())
                .filter(profile -> !(layout.hasHeader()
                        && profile.isNumeric()
                        && IdColumnDetector.findExclusionReason(profile, profiles, true) != null))
                .map(ColumnProfile::getName)
                .toList();
    }
}
