package org.diffeo4j.cli.table.format;

import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.diffeo4j.cli.table.cell.TextUtils;

/** Finds a file's columns by name. */
public final class ColumnNames {
    /** The default target column, and the column name of a LIBSVM label. */
    public static final String DEFAULT_TARGET = "target";

    private static final int DUPLICATE = -1;

    private final TableLayout layout;
    private final Map<String, Integer> indexByName = new HashMap<>();
    private final Map<String, Integer> indexByNormalizedName = new HashMap<>();

    /**
     * A column in {@code requestedNames} matches only exactly: if {@code a} is requested, it does not also match
     * {@code A}.
     */
    public ColumnNames(TableLayout layout, List<String> requestedNames) {
        this.layout = layout;
        Set<String> reservedNames = new HashSet<>(requestedNames);
        for (int column = 0; column < layout.columnNames().size(); column++) {
            String name = layout.columnNames().get(column);
            indexByName.put(name, indexByName.containsKey(name) ? DUPLICATE : column);
            if (!reservedNames.contains(name)) {
                String key = normalizeName(name);
                indexByNormalizedName.put(key, indexByNormalizedName.containsKey(key) ? DUPLICATE : column);
            }
        }
    }

    /** Returns the name of an unnamed column, which is the same as in a table created from an array. */
    public static String getDefaultName(int column) {
        return "x" + column;
    }

    /** Removes case, spaces and underscores, so that {@code body_mass} equals {@code Body Mass}. */
    public static String normalizeName(String name) {
        return TextUtils.normalizeCaseAndSpaces(name).replace("_", "");
    }

    public boolean contains(String name) {
        return indexByName.containsKey(name) || indexByNormalizedName.containsKey(normalizeName(name));
    }

    public int indexOf(String name) {
        Integer column =
                indexByName.containsKey(name) ? indexByName.get(name) : indexByNormalizedName.get(normalizeName(name));
        if (column == null) {
            throw new IllegalArgumentException(
                    "no column is named " + TextUtils.quote(name) + "; " + describeColumns());
        }
        if (column == DUPLICATE) {
            throw new IllegalArgumentException(
                    "more than one column is named " + TextUtils.quote(name) + "; rename one");
        }
        return column;
    }

    /** Returns the indices of the columns that an option names. Each value is one name or a comma-separated list. */
    public Set<Integer> indicesOf(List<String> values) {
        Set<Integer> columns = new LinkedHashSet<>();
        for (String value : values) {
            for (String name : contains(value) ? new String[] {value} : value.split(",", -1)) {
                columns.add(indexOf(name));
            }
        }
        return columns;
    }

    public String describeColumns() {
        String reason = layout.isLibsvm() ? "the file is in LIBSVM format, so " : "the file has no header, so ";
        return (layout.hasHeader() ? "" : reason) + "the columns are " + TextUtils.formatList(layout.columnNames());
    }
}
