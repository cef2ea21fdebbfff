package org.diffeo4j.cli.table;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.diffeo4j.cli.table.cell.CellType;
import org.diffeo4j.cli.table.cell.ColumnProfile;
import org.diffeo4j.cli.table.cell.TextUtils;
import org.diffeo4j.cli.table.format.ColumnNames;
import org.diffeo4j.cli.table.format.TableLayout;

/** The roles and types that the user assigned to the columns of a training file, by column index. */
final class ColumnRoles {
    private static final String LAST_COLUMN_ALIAS = "last";

    private final TableLayout layout;
    private final Set<Integer> targetColumns;
    private final Set<Integer> extraColumns = new LinkedHashSet<>();
    private final Set<Integer> categoricalColumns;
    private final Set<Integer> numericColumns;
    private final Set<Integer> ignoredColumns;
    private final Set<Integer> retainedColumns;

    ColumnRoles(TableLayout layout, List<String> targetNames, List<String> extraNames, TableOptions options) {
        this.layout = layout;
        ColumnNames names = new ColumnNames(layout, List.of());
        targetColumns = findTargets(names, targetNames);
        for (String name : extraNames) {
            extraColumns.add(names.indexOf(name));
        }
        categoricalColumns = names.indicesOf(options.categoricalColumns);
        numericColumns = names.indicesOf(options.numericColumns);
        ignoredColumns = names.indicesOf(options.ignoredColumns);
        retainedColumns = names.indicesOf(options.retainedColumns);
        retainedColumns.addAll(categoricalColumns);
        retainedColumns.addAll(numericColumns);
        requireDisjoint(categoricalColumns, numericColumns, "both --categorical and --numeric");
        requireDisjoint(ignoredColumns, retainedColumns, "both ignored and kept");
        requireDisjoint(ignoredColumns, targetColumns, "both ignored and the target");
        requireDisjoint(ignoredColumns, extraColumns, "both ignored and named by another option");
        requireDisjoint(extraColumns, targetColumns, "both the target and named by another option");
    }

    private Set<Integer> findTargets(ColumnNames names, List<String> targetNames) {
        Set<Integer> lastColumn = Set.of(layout.columnNames().size() - 1);
        if (!targetNames.isEmpty()) {
            return targetNames.equals(List.of(LAST_COLUMN_ALIAS)) && !names.contains(LAST_COLUMN_ALIAS)
                    ? lastColumn
                    : names.indicesOf(targetNames);
        }
        if (!layout.hasHeader()) {
            return lastColumn;
        }
        if (!names.contains(ColumnNames.DEFAULT_TARGET)) {
            throw new IllegalArgumentException("name the column to predict with --target; " + names.describeColumns());
        }
        return Set.of(names.indexOf(ColumnNames.DEFAULT_TARGET));
    }

    private void requireDisjoint(Set<Integer> first, Set<Integer> second, String conflict) {
        for (int column : first) {
            if (second.contains(column)) {
                throw new IllegalArgumentException("column "
                        + TextUtils.quote(layout.columnNames().get(column)) + " is " + conflict + "; choose one");
            }
        }
    }

    Set<Integer> getTargetColumns() {
        return targetColumns;
    }

    Set<Integer> getExtraColumns() {
        return extraColumns;
    }

    boolean isIgnored(int column) {
        return ignoredColumns.contains(column);
    }

    boolean isRetained(ColumnProfile profile) {
        return retainedColumns.contains(profile.getColumnIndex());
    }

    boolean isDeclaredCategorical(ColumnProfile profile) {
        return categoricalColumns.contains(profile.getColumnIndex());
    }

    boolean isDeclaredNumeric(ColumnProfile profile) {
        return numericColumns.contains(profile.getColumnIndex());
    }

    CellType resolveType(ColumnProfile profile) {
        if (isDeclaredCategorical(profile)) {
            return CellType.TEXT;
        }
        return isDeclaredNumeric(profile) && profile.inferType() != CellType.DATE
                ? CellType.NUMBER
                : profile.inferType();
    }
}
