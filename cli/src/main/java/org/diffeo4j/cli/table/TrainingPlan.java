package org.diffeo4j.cli.table;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.diffeo4j.cli.table.cell.CategoryCollector;
import org.diffeo4j.cli.table.cell.CellType;
import org.diffeo4j.cli.table.cell.ColumnConverter;
import org.diffeo4j.cli.table.cell.ColumnFormat;
import org.diffeo4j.cli.table.cell.ColumnProfile;
import org.diffeo4j.cli.table.cell.MissingValues;
import org.diffeo4j.cli.table.cell.NumberColumnConverter;
import org.diffeo4j.cli.table.cell.Row;
import org.diffeo4j.cli.table.cell.TableLimits;
import org.diffeo4j.cli.table.cell.TextColumnConverter;
import org.diffeo4j.cli.table.cell.TextUtils;
import org.diffeo4j.cli.table.format.ColumnNames;
import org.diffeo4j.cli.table.format.FormatOptions;
import org.diffeo4j.cli.table.format.TableLayout;
import org.diffeo4j.data.RowStore;
import org.jspecify.annotations.Nullable;

/**
 * The role, type and converter of each column of a training file, determined between the profiling and conversion
 * passes.
 */
final class TrainingPlan {
    private final ColumnRoles roles;
    private final ColumnFormatResolver formatResolver;
    private final TaskSelection taskSelection;
    /** Whether a target such as "none" or "-" is a class instead of a missing number. */
    private final boolean isTargetCategorical;

    private final FormatMetadata metadata;
    private final List<ColumnProfile> targets;
    private final List<ColumnProfile> features = new ArrayList<>();
    private final List<ColumnProfile> extraColumns;
    private final Map<String, List<String>> excludedNamesByReason = new LinkedHashMap<>();
    private final Map<ColumnProfile, CategoryCollector> collectors = new LinkedHashMap<>();
    private final List<ColumnConverter> converters = new ArrayList<>();

    TrainingPlan(
            TableLayout layout,
            TableProfile tableProfile,
            ColumnRoles roles,
            @Nullable Task requestedTask,
            FormatOptions format) {
        this.roles = roles;
        targets = tableProfile.selectProfiles(roles.getTargetColumns());
        extraColumns = tableProfile.selectProfiles(roles.getExtraColumns());
        taskSelection = TaskSelection.selectTask(requestedTask, targets, roles);
        isTargetCategorical = requestedTask == Task.CLASSIFY
                || (taskSelection.task() == Task.CLASSIFY && roles.resolveType(targets.getFirst()) == CellType.TEXT);
        formatResolver =
                new ColumnFormatResolver(format, layout, tableProfile.profiles(), new FormatMetadata(Map.of()));
        metadata = FormatMetadata.fromLayout(layout, getNames(targets));
        selectFeatures(layout, tableProfile);
        ColumnNames names = new ColumnNames(layout, List.of());
        for (ColumnProfile feature : features) {
            // The lookup rejects duplicate column names.
            converters.add(createFeatureConverter(tableProfile.profiles().get(names.indexOf(feature.getName()))));
        }
        for (ColumnProfile target : targets) {
            converters.add(createTargetConverter(target, requestedTask == null));
        }
        for (ColumnProfile extra : extraColumns) {
            converters.add(createFeatureConverter(extra));
        }
    }

    private void selectFeatures(TableLayout layout, TableProfile tableProfile) {
        List<ColumnProfile> candidates = new ArrayList<>(tableProfile.profiles());
        candidates.removeAll(targets);
        candidates.removeAll(extraColumns);
        for (ColumnProfile profile : candidates) {
            String reason = null;
            if (roles.isIgnored(profile.getColumnIndex())) {
                reason = "as asked";
            } else if (profile.isEmpty()) {
                reason = "empty";
            } else if (!roles.isRetained(profile) && !layout.isLibsvm() && candidates.size() > 1) {
                reason = IdColumnDetector.findExclusionReason(profile, tableProfile.profiles(), layout.hasHeader());
                reason = reason == null ? null : reason + "; --keep overrides";
            }
            if (reason == null) {
                features.add(profile);
            } else {
                excludedNamesByReason
                        .computeIfAbsent(reason, _ -> new ArrayList<>())
                        .add(profile.getName());
            }
        }
    }

    private ColumnConverter createFeatureConverter(ColumnProfile profile) {
        CellType type = roles.resolveType(profile);
        return type == CellType.TEXT || type == CellType.BOOLEAN
                ? createTextConverter(
                        profile,
                        type == CellType.BOOLEAN,
                        TableLimits.MAX_CATEGORIES,
                        "group them, or --ignore the column")
                : createNumberConverter(profile, "--categorical");
    }

    private ColumnConverter createTargetConverter(ColumnProfile target, boolean isTaskInferred) {
        return taskSelection.task() == Task.CLASSIFY
                ? createTextConverter(
                        target, false, TableLimits.MAX_CLASSES, "name another --target, or pass --task regress")
                : createNumberConverter(target, isTaskInferred && targets.size() == 1 ? "--categorical" : "");
    }

    private ColumnConverter createTextConverter(
            ColumnProfile profile, boolean lowerCase, int maxCategories, String remedy) {
        CategoryCollector collector = new CategoryCollector(profile.getName(), lowerCase, maxCategories, remedy);
        collectors.put(profile, collector);
        return new TextColumnConverter(profile.getName(), profile.getColumnIndex(), collector);
    }

    private ColumnConverter createNumberConverter(ColumnProfile profile, String suggestedOption) {
        ColumnFormat columnFormat = formatResolver.resolveFormat(profile, profile.inferType() == CellType.DATE);
        metadata.addColumnFormat(profile.getName(), columnFormat);
        return new NumberColumnConverter(profile.getName(), profile.getColumnIndex(), columnFormat, suggestedOption);
    }

    /** Returns the converters of the features, the targets and the extra columns, in that order. */
    ColumnConverter[] getConverters() {
        return converters.toArray(new ColumnConverter[0]);
    }

    boolean isTargetMissing(Row row) {
        for (ColumnProfile target : targets) {
            String text = row.getText(target.getColumnIndex());
            if (isTargetCategorical ? MissingValues.isMarker(text) : MissingValues.isNumericColumnMarker(text)) {
                return true;
            }
        }
        return false;
    }

    /** Builds the result. Call it after the converters have processed every row. */
    TrainingData buildTrainingData(RowStore rows, long skippedRowCount, List<String> messages) {
        List<String> summary = new ArrayList<>();
        summary.add(TextUtils.formatCount(rows.rowCount(), "row") + ", "
                + TextUtils.formatCount(features.size(), "feature"));
        CategoryCollector classCollector = collectors.get(targets.getFirst());
        summary.add((classCollector == null ? "regress " : "classify ") + TextUtils.formatList(getNames(targets))
                + (classCollector == null
                        ? ""
                        : " (" + classCollector.getCategoryCount()
                                + (classCollector.getCategoryCount() == 1 ? " class)" : " classes)"))
                + ", as " + taskSelection.reason());
        describeFeatures(summary);
        summary.addAll(messages);
        if (skippedRowCount > 0) {
            summary.add("skipped " + TextUtils.formatCount(skippedRowCount, "row") + " with no target");
        }
        checkNearDuplicates(summary);
        return new TrainingData(
                rows,
                collectCategories(),
                getNames(features),
                getNames(targets),
                getNames(extraColumns),
                taskSelection.task(),
                summary,
                metadata.entries());
    }

    private Map<String, List<String>> collectCategories() {
        Map<String, List<String>> categories = new HashMap<>();
        collectors.forEach((profile, collector) -> categories.put(profile.getName(), collector.getCategories()));
        return categories;
    }

    private void describeFeatures(List<String> summary) {
        for (CellType type : CellType.values()) {
            List<String> names = new ArrayList<>();
            for (ColumnProfile feature : features) {
                if (roles.resolveType(feature) == type) {
                    CategoryCollector collector = type == CellType.TEXT ? collectors.get(feature) : null;
                    names.add(feature.getName() + (collector == null ? "" : " (" + collector.getCategoryCount() + ")"));
                }
            }
            if (!names.isEmpty()) {
                summary.add(type.getDescription() + ": " + TextUtils.formatList(names));
            }
        }
        for (Map.Entry<String, List<String>> group : excludedNamesByReason.entrySet()) {
            summary.add("left out: " + TextUtils.formatList(group.getValue()) + " (" + group.getKey() + ")");
        }
    }

    /** A misspelled label creates a spurious class, so it is an error. A misspelled category affects only one cell. */
    private void checkNearDuplicates(List<String> summary) {
        for (Map.Entry<ColumnProfile, CategoryCollector> entry : collectors.entrySet()) {
            ColumnProfile profile = entry.getKey();
            boolean isTarget = targets.contains(profile);
            String nearDuplicateMessage = entry.getValue().getNearDuplicateMessage();
            if (nearDuplicateMessage != null && !roles.isDeclaredCategorical(profile)) {
                if (isTarget) {
                    throw new IllegalArgumentException(nearDuplicateMessage + "; make them the same, or pass "
                            + TextUtils.formatOption("--categorical", profile.getName()) + " to keep them apart");
                }
                summary.add(nearDuplicateMessage + "; they are kept apart");
            }
            if (isTarget && entry.getValue().hasInconsistentPadding()) {
                summary.add("some labels have spaces around them, which were dropped");
            }
        }
    }

    private static List<String> getNames(List<ColumnProfile> profiles) {
        List<String> names = new ArrayList<>();
        for (ColumnProfile profile : profiles) {
            names.add(profile.getName());
        }
        return List.copyOf(names);
    }
}
