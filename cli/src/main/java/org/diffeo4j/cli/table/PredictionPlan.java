package org.diffeo4j.cli.table;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.diffeo4j.cli.table.cell.CategoryMatcher;
import org.diffeo4j.cli.table.cell.ColumnConverter;
import org.diffeo4j.cli.table.cell.ColumnProfile;
import org.diffeo4j.cli.table.cell.NumberColumnConverter;
import org.diffeo4j.cli.table.cell.Row;
import org.diffeo4j.cli.table.cell.TextColumnConverter;
import org.diffeo4j.cli.table.cell.TextUtils;
import org.diffeo4j.cli.table.format.ColumnNames;
import org.diffeo4j.cli.table.format.FormatOptions;
import org.diffeo4j.cli.table.format.LibsvmRowCursor;
import org.diffeo4j.cli.table.format.ParquetRowCursor;
import org.diffeo4j.cli.table.format.TableLayout;
import org.diffeo4j.cli.table.format.TableSource;
import org.diffeo4j.cli.table.format.TextSource;
import org.diffeo4j.data.Input;
import org.jspecify.annotations.Nullable;

/** Matches the columns of a file to those that a model reads. */
final class PredictionPlan {
    private PredictionPlan() {}

    static TableLayout detectLayout(
            TableSource source, List<Input> inputs, FormatMetadata metadata, FormatOptions options) throws IOException {
        return switch (source) {
            case ParquetRowCursor parquet -> parquet.readLayout();
            case TextSource text -> detectLayout(text.prefix(), inputs, metadata, options);
        };
    }

    private static TableLayout detectLayout(
            String prefix, List<Input> inputs, FormatMetadata metadata, FormatOptions options) throws IOException {
        if (TableLayout.isLibsvm(prefix, options)) {
            return TableLayout.forLibsvm(LibsvmRowCursor.createCoveringColumnNames(InputColumns.getNames(inputs)));
        }
        TableLayout layout = TableLayout.detectDelimited(prefix, options, InputColumns.getNames(inputs));
        if (!metadata.isHeaderless()) {
            return layout;
        }
        // A few all-text rows can be misdetected as a header, but the training file had none.
        if (layout.hasHeader()
                && !options.isHeaderSpecified()
                && !layout.columnNames().containsAll(InputColumns.getNames(inputs))
                && isAllText(inputs)) {
            layout = TableLayout.detectDelimited(prefix, options.withoutHeader(), List.of());
        }
        if (layout.hasHeader()) {
            return layout;
        }
        // An empty last cell is a missing value if the model has a column at that index, and otherwise a trailing
        // separator.
        int columnCount = layout.columnNames().size();
        List<String> names = metadata.getColumnNames(
                layout.sampleRows().isEmpty()
                        ? columnCount
                        : layout.sampleRows().getFirst().getCellCount());
        names = names == null ? metadata.getColumnNames(columnCount) : names;
        if (names == null) {
            throw new IllegalArgumentException(
                    "there are " + columnCount + " columns and no header to match them by; give"
                            + " the columns of the training file, with or without its target");
        }
        return layout.withColumnNames(names);
    }

    /** Returns a converter for each requested column, followed by one for {@code idColumn} if it is not null. */
    static ColumnConverter[] createConverters(
            TableLayout layout,
            List<Input> requestedColumns,
            @Nullable String idColumn,
            FormatMetadata metadata,
            FormatOptions options) {
        ColumnNames names = new ColumnNames(layout, InputColumns.getNames(requestedColumns));
        requireColumns(names, InputColumns.getNames(requestedColumns));
        List<ColumnProfile> profiles = new ArrayList<>();
        List<ColumnProfile> numericProfiles = new ArrayList<>();
        for (Input input : requestedColumns) {
            ColumnProfile profile = new ColumnProfile(input.name(), names.indexOf(input.name()), false);
            profiles.add(profile);
            if (input.kind() == Input.Kind.NUMBER) {
                numericProfiles.add(profile);
                for (Row row : layout.sampleRows()) {
                    profile.addCell(row, 0);
                }
            }
        }
        ColumnFormatResolver formatResolver = new ColumnFormatResolver(options, layout, numericProfiles, metadata);
        List<ColumnConverter> converters = new ArrayList<>();
        for (int i = 0; i < requestedColumns.size(); i++) {
            Input input = requestedColumns.get(i);
            ColumnProfile profile = profiles.get(i);
            converters.add(
                    input.kind() == Input.Kind.NUMBER
                            ? new NumberColumnConverter(
                                    input.name(),
                                    profile.getColumnIndex(),
                                    formatResolver.resolveFormat(profile, metadata.hasDates(input.name())),
                                    "")
                            : new TextColumnConverter(
                                    input.name(), profile.getColumnIndex(), new CategoryMatcher(input.categories())));
        }
        if (idColumn != null) {
            converters.add(new TextColumnConverter(idColumn, names.indexOf(idColumn), Row::getText));
        }
        return converters.toArray(new ColumnConverter[0]);
    }

    private static void requireColumns(ColumnNames names, List<String> requiredNames) {
        List<String> missingNames = new ArrayList<>();
        for (String name : requiredNames) {
            if (!names.contains(name)) {
                missingNames.add(TextUtils.quote(name));
            }
        }
        if (!missingNames.isEmpty()) {
            throw new IllegalArgumentException("no column is named " + TextUtils.formatList(missingNames)
                    + ", which the model needs; " + names.describeColumns());
        }
    }

    private static boolean isAllText(List<Input> inputs) {
        return inputs.stream().allMatch(input -> input.kind() == Input.Kind.TEXT);
    }
}
