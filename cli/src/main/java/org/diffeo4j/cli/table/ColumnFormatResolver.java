package org.diffeo4j.cli.table;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.diffeo4j.cli.table.cell.ColumnFormat;
import org.diffeo4j.cli.table.cell.ColumnProfile;
import org.diffeo4j.cli.table.cell.DateOrder;
import org.diffeo4j.cli.table.cell.DecimalMark;
import org.diffeo4j.cli.table.format.FormatOptions;
import org.diffeo4j.cli.table.format.TableLayout;
import org.jspecify.annotations.Nullable;

/**
 * Resolves each column's format from, in order of precedence: an option, the column's cells, the file's other columns,
 * and the training file's metadata. An unresolved setting is an error only when a cell is ambiguous.
 */
final class ColumnFormatResolver {
    private final FormatOptions options;
    private final char separator;
    private final FormatMetadata metadata;
    private final Set<DecimalMark> detectedMarks = new HashSet<>();
    private final Set<DateOrder> detectedOrders = new HashSet<>();

    ColumnFormatResolver(
            FormatOptions options, TableLayout layout, List<ColumnProfile> profiles, FormatMetadata metadata) {
        this.options = options;
        this.separator = layout.separator();
        this.metadata = metadata;
        for (ColumnProfile profile : profiles) {
            DecimalMark mark = profile.inferDecimalMark();
            if (mark != null) {
                detectedMarks.add(mark);
            }
            DateOrder order = profile.inferDateOrder();
            if (order != null) {
                detectedOrders.add(order);
            }
        }
    }

    ColumnFormat resolveFormat(ColumnProfile profile, boolean hasDates) {
        String name = profile.getName();
        return new ColumnFormat(
                hasDates,
                profile.hasPercentages() || metadata.hasPercentages(name),
                hasDates
                        ? null
                        : resolveSetting(
                                options.getDecimalMark(),
                                profile.inferDecimalMark(),
                                detectedMarks,
                                metadata.getDecimalMark(name, separator)),
                hasDates
                        ? resolveSetting(
                                options.getDateOrder(),
                                profile.inferDateOrder(),
                                detectedOrders,
                                metadata.getDateOrder(name))
                        : null,
                // Semicolon separators indicate a locale with decimal commas.
                separator == ';');
    }

    private static <T> @Nullable T resolveSetting(
            @Nullable T fromOption, @Nullable T fromColumn, Set<T> fromFile, @Nullable T fromMetadata) {
        if (fromOption != null) {
            return fromOption;
        }
        if (fromColumn != null) {
            return fromColumn;
        }
        return fromFile.size() == 1 ? fromFile.iterator().next() : fromMetadata;
    }
}
