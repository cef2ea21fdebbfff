package org.diffeo4j.cli.table.cell;

import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Collects the categories of a text column in a training file, and detects near-duplicates. */
public final class CategoryCollector implements TextColumnConverter.CategoryMapper {
    private final String columnName;
    private final boolean lowerCase;
    private final int maxCategories;
    private final String remedy;
    private final Map<String, String> categories = new HashMap<>();
    private final Map<String, String> firstByNormalized = new HashMap<>();
    private @Nullable String nearDuplicateMessage;
    private boolean hasPaddedCell;
    private boolean hasUnpaddedCell;

    public CategoryCollector(String columnName, boolean lowerCase, int maxCategories, String remedy) {
        this.columnName = columnName;
        this.lowerCase = lowerCase;
        this.maxCategories = maxCategories;
        this.remedy = remedy;
    }

    @Override
    public @Nullable String mapCell(Row row, int column) {
        String text = row.getText(column);
        if (MissingValues.isMarker(text)) {
            return null;
        }
        hasPaddedCell |= row.wasPadded(column);
        hasUnpaddedCell |= !row.wasPadded(column);
        String value = TextUtils.normalizeNfc(lowerCase ? text.toLowerCase(Locale.ROOT) : text);
        String existing = categories.putIfAbsent(value, value);
        if (existing != null) {
            return existing;
        }
        if (categories.size() > maxCategories) {
            throw row.createCellException(
                    column,
                    columnName,
                    "exceeds the column's limit of " + maxCategories + " distinct values; " + remedy);
        }
        String nearDuplicate = firstByNormalized.putIfAbsent(TextUtils.normalizeCaseAndSpaces(value), value);
        if (nearDuplicate != null && nearDuplicateMessage == null) {
            nearDuplicateMessage = row.createCellException(
                            column,
                            columnName,
                            "and " + TextUtils.quote(nearDuplicate) + " differ only in case or spaces")
                    .getMessage();
        }
        return value;
    }

    public List<String> getCategories() {
        return List.copyOf(categories.keySet());
    }

    public int getCategoryCount() {
        return categories.size();
    }

    /** Returns a message about the first two values that differ only in case or spaces, or null if there are none. */
    public @Nullable String getNearDuplicateMessage() {
        return nearDuplicateMessage;
    }

    public boolean hasInconsistentPadding() {
        return hasPaddedCell && hasUnpaddedCell;
    }
}
