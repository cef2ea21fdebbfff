package org.diffeo4j.cli.table;

import java.util.List;
import org.diffeo4j.cli.table.cell.CellType;
import org.diffeo4j.cli.table.cell.ColumnProfile;
import org.diffeo4j.cli.table.cell.TextUtils;
import org.jspecify.annotations.Nullable;

/** The selected task, and the reason for it as a user message. */
record TaskSelection(Task task, String reason) {
    private static final int MAX_INFERRED_CLASSES = 20;
    /** A higher limit for classes numbered consecutively from 0 or 1, such as the letters of an alphabet. */
    private static final int MAX_CONSECUTIVE_CLASS_CODES = 30;

    static TaskSelection selectTask(@Nullable Task requestedTask, List<ColumnProfile> targets, ColumnRoles roles) {
        ColumnProfile target = targets.getFirst();
        if (targets.size() > 1) {
            if (requestedTask == Task.CLASSIFY) {
                throw new IllegalArgumentException("a classifier has one target, not " + targets.size() + "; name one");
            }
            return new TaskSelection(Task.REGRESS, "there are several targets");
        }
        if (requestedTask != null) {
            return new TaskSelection(requestedTask, "you asked");
        }
        CellType type = roles.resolveType(target);
        if (type == CellType.TEXT || type == CellType.BOOLEAN) {
            return new TaskSelection(Task.CLASSIFY, "the target holds labels");
        }
        if (type == CellType.DATE || roles.isDeclaredNumeric(target)) {
            return new TaskSelection(Task.REGRESS, "the target holds " + type.getDescription());
        }
        int distinctCount = target.getDistinctCounter().getDistinctCount();
        boolean hasConsecutiveCodes = distinctCount <= MAX_CONSECUTIVE_CLASS_CODES
                && (target.getMin() == 0 || target.getMin() == 1)
                && target.getMax() - target.getMin() + 1 == distinctCount;
        boolean isLowCardinality = distinctCount <= 2
                || (target.isIntegral()
                        && (distinctCount <= MAX_INFERRED_CLASSES || hasConsecutiveCodes)
                        && target.getDistinctCounter().getDistinctFraction() <= 0.5);
        // An isolated text cell must not become a class. In a regression target, it causes an error that names its
        // line.
        if (isLowCardinality && target.isNumeric()) {
            return new TaskSelection(
                    Task.CLASSIFY,
                    "the target has only " + TextUtils.formatCount(distinctCount, "value")
                            + "; --task regress overrides");
        }
        return new TaskSelection(Task.REGRESS, "the target holds numbers that vary; --task classify overrides");
    }
}
