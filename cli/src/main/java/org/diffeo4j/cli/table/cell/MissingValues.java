package org.diffeo4j.cli.table.cell;

import java.util.Locale;
import java.util.Set;

/** The tokens that mark a missing value in a cell. */
public final class MissingValues {
    /** Case-sensitive, because {@code Na} is sodium. */
    private static final Set<String> MARKERS = Set.of(
            "", "?", "NA", "N/A", "n/a", "<NA>", "NaN", "nan", "NaT", "NULL", "null", "\\N", "#N/A", "#DIV/0!",
            "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!");

    /** Markers only in numeric columns, because they can be valid categories. */
    private static final Set<String> NUMERIC_COLUMN_MARKERS =
            Set.of("-", "--", ".", "none", "na", "n/a", "n.a.", "nan", "null");

    private MissingValues() {}

    public static boolean isMarker(String text) {
        return MARKERS.contains(text);
    }

    public static boolean isNumericColumnMarker(String text) {
        return isMarker(text) || NUMERIC_COLUMN_MARKERS.contains(text.toLowerCase(Locale.ROOT));
    }
}
