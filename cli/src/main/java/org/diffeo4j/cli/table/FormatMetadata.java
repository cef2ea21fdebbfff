package org.diffeo4j.cli.table;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.diffeo4j.cli.table.cell.ColumnFormat;
import org.diffeo4j.cli.table.cell.DateOrder;
import org.diffeo4j.cli.table.cell.DecimalMark;
import org.diffeo4j.cli.table.cell.TableLimits;
import org.diffeo4j.cli.table.format.ColumnNames;
import org.diffeo4j.cli.table.format.TableLayout;
import org.jspecify.annotations.Nullable;

/**
 * The format of the training file, stored in the model's notes because a short file may not determine its own format.
 */
record FormatMetadata(Map<String, String> entries) {
    private static final String SEPARATOR_KEY = "separator";
    private static final String UNNAMED_COLUMNS_KEY = "unnamed-columns";
    private static final String UNNAMED_TARGET_PREFIX = "unnamed-target:";
    private static final String DECIMAL_PREFIX = "decimal:";
    private static final String PERCENT_PREFIX = "percent:";
    static final String DATE_PREFIX = "date:";

    static FormatMetadata fromLayout(TableLayout layout, List<String> targets) {
        Map<String, String> entries = new TreeMap<>();
        if (layout.isDelimited()) {
            entries.put(SEPARATOR_KEY, String.valueOf(layout.separator()));
            if (!layout.hasHeader()) {
                entries.put(
                        UNNAMED_COLUMNS_KEY,
                        Integer.toString(layout.columnNames().size()));
                for (String target : targets) {
                    entries.put(UNNAMED_TARGET_PREFIX + target, "true");
                }
            }
        }
        return new FormatMetadata(entries);
    }

    void addColumnFormat(String columnName, ColumnFormat format) {
        if (format.hasDates()) {
            entries.put(
                    DATE_PREFIX + columnName,
                    format.dateOrder() == null ? "unknown" : format.dateOrder().name());
        }
        // A decimal point is the default, except in semicolon-separated files.
        if (format.decimalMark() == DecimalMark.COMMA || (format.decimalMark() != null && format.isPointAmbiguous())) {
            entries.put(DECIMAL_PREFIX + columnName, format.decimalMark().name());
        }
        if (format.hasPercentages()) {
            entries.put(PERCENT_PREFIX + columnName, "true");
        }
    }

    boolean hasDates(String columnName) {
        return entries.containsKey(DATE_PREFIX + columnName);
    }

    boolean hasPercentages(String columnName) {
        return entries.containsKey(PERCENT_PREFIX + columnName);
    }

    @Nullable
    DateOrder getDateOrder(String columnName) {
        return findEnumConstant(DateOrder.values(), DATE_PREFIX + columnName);
    }

    /**
     * Returns the stored mark, or null if {@code separator} differs from the training file's, which implies another
     * source program.
     */
    @Nullable
    DecimalMark getDecimalMark(String columnName, char separator) {
        return String.valueOf(separator).equals(entries.get(SEPARATOR_KEY))
                ? findEnumConstant(DecimalMark.values(), DECIMAL_PREFIX + columnName)
                : null;
    }

    private <T extends Enum<T>> @Nullable T findEnumConstant(T[] constants, String key) {
        for (T constant : constants) {
            if (constant.name().equals(entries.get(key))) {
                return constant;
            }
        }
        return null;
    }

    boolean isHeaderless() {
        return entries.containsKey(UNNAMED_COLUMNS_KEY);
    }

    /**
     * Returns the training file's column names, with or without its targets, or null if neither list has
     * {@code columnCount} names.
     */
    @Nullable
    List<String> getColumnNames(int columnCount) {
        int trainingColumnCount =
                Math.clamp(Long.parseLong(entries.getOrDefault(UNNAMED_COLUMNS_KEY, "0")), 0, TableLimits.MAX_COLUMNS);
        List<String> names = new ArrayList<>();
        for (int column = 0; column < trainingColumnCount; column++) {
            String name = ColumnNames.getDefaultName(column);
            if (columnCount == trainingColumnCount || !entries.containsKey(UNNAMED_TARGET_PREFIX + name)) {
                names.add(name);
            }
        }
        return names.size() == columnCount ? names : null;
    }
}
