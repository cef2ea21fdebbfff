package org.diffeo4j.cli.table;

import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.diffeo4j.cli.table.cell.CellType;
import org.diffeo4j.cli.table.cell.ColumnProfile;
import org.diffeo4j.cli.table.cell.DistinctCounter;
import org.diffeo4j.cli.table.cell.TextUtils;
import org.diffeo4j.cli.table.format.ColumnNames;
import org.jspecify.annotations.Nullable;

/** Detects columns that identify rows instead of describing them; being sorted or all distinct is never sufficient. */
final class IdColumnDetector {
    private static final Set<String> ID_NAMES = Set.of(
            "id",
            "uuid",
            "guid",
            "rowid",
            "rownames",
            "rownumber",
            "unnamed:0",
            "samplenumber",
            "serialnumber",
            "recordnumber");
    /** These may also name a measurement. */
    private static final Set<String> COUNTER_NAMES = Set.of("index", "idx", "row", "no", "no.", "nr", "#");
    /** These are measurements even when their values are 1, 2, 3 and so on. */
    private static final Set<String> AXIS_NAMES =
            Set.of("x", "t", "time", "step", "hour", "day", "week", "month", "year", "age", "dose");

    private static final Set<String> FREE_TEXT_NAMES =
            Set.of("comment", "comments", "note", "notes", "remarks", "description");
    private static final int MIN_ROWS = 5;
    private static final int HIGH_CARDINALITY_THRESHOLD = 20;

    private IdColumnDetector() {}

    /** Returns whether {@link #findExclusionReason} needs the column's count of distinct numbers. */
    static boolean isIdCandidate(String name, int column) {
        return isIdName(name) || isCounterName(name, column);
    }

    /** Returns the reason to exclude the column from the features, or null if there is none. */
    static @Nullable String findExclusionReason(
            ColumnProfile profile, List<ColumnProfile> profiles, boolean hasHeader) {
        String name = TextUtils.normalizeCaseAndSpaces(profile.getName());
        DistinctCounter distinctCounter = profile.getDistinctCounter();
        boolean isText = profile.inferType() == CellType.TEXT;
        boolean hasCounterName = hasHeader && isCounterName(profile.getName(), profile.getColumnIndex());
        if (profile.isRowNumberSequence()
                && profile.getNumberCount() >= MIN_ROWS
                && (hasCounterName || (profile.getColumnIndex() == 0 && !AXIS_NAMES.contains(name)))) {
            return "row numbers";
        }
        // A frequently repeated id, such as a shop id, identifies a group and may be predictive.
        boolean isHighCardinality = distinctCounter.getDistinctFraction() == 1
                || (distinctCounter.getDistinctCount() > HIGH_CARDINALITY_THRESHOLD
                        && distinctCounter.getDistinctFraction() > 0.25);
        if (isIdName(profile.getName()) && isHighCardinality && (profile.isIntegral() || !profile.isNumeric())) {
            return "ids";
        }
        if (profile.isIntegral()
                && (hasCounterName
                        ? distinctCounter.getDistinctFraction() == 1
                        : !hasHeader && isUnnamedId(profile, profiles))) {
            return "ids";
        }
        boolean isMostlyDistinct = distinctCounter.getDistinctFraction() == 1
                ? distinctCounter.getDistinctCount() >= MIN_ROWS
                : distinctCounter.getDistinctCount() > HIGH_CARDINALITY_THRESHOLD
                        && distinctCounter.getDistinctFraction() > 0.5;
        return isText && (isMostlyDistinct || FREE_TEXT_NAMES.contains(name)) ? "ids or free text" : null;
    }

    /** Matches {@code id}, {@code user_id}, {@code Individual ID} and {@code PassengerId}, but not {@code acid}. */
    private static boolean isIdName(String name) {
        String lowerCaseName = name.toLowerCase(Locale.ROOT);
        if (ID_NAMES.contains(ColumnNames.normalizeName(name)) || lowerCaseName.startsWith("id_")) {
            return true;
        }
        int suffixIndex = name.length() - 2;
        if (!lowerCaseName.endsWith("id") || suffixIndex < 1) {
            return false;
        }
        char precedingChar = name.charAt(suffixIndex - 1);
        return !Character.isLetter(precedingChar)
                || (Character.isLowerCase(precedingChar) && name.charAt(suffixIndex) == 'I');
    }

    /** R and pandas write the row names as an unnamed first column. */
    private static boolean isCounterName(String name, int column) {
        return COUNTER_NAMES.contains(TextUtils.normalizeCaseAndSpaces(name))
                || (column == 0 && name.equals(ColumnNames.getDefaultName(0)));
    }

    /**
     * Matches a first column of mostly distinct codes in the millions that exceed every other number, but are too small
     * for Unix timestamps.
     */
    private static boolean isUnnamedId(ColumnProfile profile, List<ColumnProfile> profiles) {
        if (profile.getColumnIndex() != 0
                || profile.getMax() < 1e6
                || profile.getMax() >= 1e9
                || profile.getDistinctCounter().getDistinctCount() <= HIGH_CARDINALITY_THRESHOLD
                || profile.getDistinctCounter().getDistinctFraction() < 0.9) {
            return false;
        }
        for (ColumnProfile other : profiles) {
            if (other.getColumnIndex() != 0 && other.getMax() >= profile.getMin()) {
                return false;
            }
        }
        return true;
    }
}
