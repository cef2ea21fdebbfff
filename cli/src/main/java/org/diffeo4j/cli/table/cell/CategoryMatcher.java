package org.diffeo4j.cli.table.cell;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Matches cells to a model's categories or classes, and returns an unknown value unchanged. */
public final class CategoryMatcher implements TextColumnConverter.CategoryMapper {
    private final Map<String, String> exactMatches = new HashMap<>();
    private final Map<String, @Nullable String> normalizedMatches = new HashMap<>();

    public CategoryMatcher(List<String> categories) {
        for (String category : categories) {
            exactMatches.put(category, category);
            // If two categories normalize to the same key, that key matches neither.
            String key = normalizeCategory(category);
            normalizedMatches.put(key, normalizedMatches.containsKey(key) ? null : category);
        }
    }

    @Override
    public @Nullable String mapCell(Row row, int column) {
        String text = TextUtils.normalizeNfc(row.getText(column));
        String exactMatch = exactMatches.get(text);
        if (exactMatch != null || MissingValues.isMarker(text)) {
            return exactMatch;
        }
        String normalizedMatch = normalizedMatches.get(normalizeCategory(text));
        return normalizedMatch == null ? text : normalizedMatch;
    }

    /** Spreadsheets write {@code true} as TRUE and {@code +1} as 1; pandas writes 1 as 1.0 once a cell is missing. */
    private static String normalizeCategory(String text) {
        String normalized = TextUtils.normalizeCaseAndSpaces(text);
        if (Double.isNaN(NumberParser.parse(normalized))) {
            return normalized;
        }
        return normalized.substring(
                normalized.startsWith("+") ? 1 : 0, normalized.length() - (normalized.endsWith(".0") ? 2 : 0));
    }
}
