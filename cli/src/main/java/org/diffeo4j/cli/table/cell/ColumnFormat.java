package org.diffeo4j.cli.table.cell;

import org.jspecify.annotations.Nullable;

/**
 * The number or date format of one column.
 *
 * @param decimalMark null if unknown
 * @param dateOrder null if unknown
 * @param isPointAmbiguous whether {@code 1.234} is ambiguous when the decimal mark is unknown
 */
public record ColumnFormat(
        boolean hasDates,
        boolean hasPercentages,
        @Nullable DecimalMark decimalMark,
        @Nullable DateOrder dateOrder,
        boolean isPointAmbiguous) {}
