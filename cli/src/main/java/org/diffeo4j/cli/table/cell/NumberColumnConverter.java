package org.diffeo4j.cli.table.cell;

import java.util.Arrays;
import org.diffeo4j.data.Column;

/** Converts a column of numbers or dates, and rejects invalid or ambiguous cells. */
public final class NumberColumnConverter implements ColumnConverter {
    private final String columnName;
    private final int columnIndex;
    private final ColumnFormat format;
    private final String suggestedOption;
    private double[] values = {};

    /**
     * {@code suggestedOption} is the option that makes the column accept text, for error messages; empty if there is
     * none.
     */
    public NumberColumnConverter(String columnName, int columnIndex, ColumnFormat format, String suggestedOption) {
        this.columnName = columnName;
        this.columnIndex = columnIndex;
        this.format = format;
        this.suggestedOption = suggestedOption;
    }

    @Override
    public void startBatch(int capacity) {
        values = new double[capacity];
    }

    @Override
    public void convertCell(int rowIndex, Row row) {
        double value = format.hasDates() ? parseDate(row) : parseNumber(row);
        if (Double.isNaN(value) && !MissingValues.isNumericColumnMarker(row.getText(columnIndex))) {
            throw row.createCellException(columnIndex, columnName, describeParseError(row));
        }
        values[rowIndex] = value;
    }

    @Override
    public Column buildColumn(int rowCount) {
        // Releasing the longer array limits the peak overhead to one column.
        values = rowCount == values.length ? values : Arrays.copyOf(values, rowCount);
        return new Column.Numbers(columnName, values);
    }

    private double parseNumber(Row row) {
        DecimalMark mark = format.decimalMark();
        double value = mark == null ? parseNumberWithEitherMark(row) : mark.parseNumber(row, columnIndex);
        if (format.hasPercentages()
                && Math.abs(value) > 1
                && !row.getText(columnIndex).endsWith("%")) {
            throw row.createCellException(
                    columnIndex, columnName, "has no % sign, but the column holds percentages; add the sign");
        }
        return value;
    }

    private double parseNumberWithEitherMark(Row row) {
        double literalValue = row.parseNumberLiteral(columnIndex, '.');
        if (!Double.isNaN(literalValue) && !format.isPointAmbiguous()) {
            return literalValue;
        }
        return requireUnambiguous(
                row,
                DecimalMark.POINT.parseNumber(row, columnIndex),
                DecimalMark.COMMA.parseNumber(row, columnIndex),
                "is ambiguous, as its mark may be a decimal mark or a thousands separator; pass --decimal point or"
                        + " --decimal comma");
    }

    private double parseDate(Row row) {
        ParsedDate date = DateParser.parse(row.getText(columnIndex));
        if (date == null) {
            return Double.NaN;
        }
        DateOrder order = format.dateOrder();
        return order != null
                ? date.getEpochDays(order)
                : requireUnambiguous(
                        row,
                        date.dayFirst(),
                        date.monthFirst(),
                        "is ambiguous, as the day or the month may come first; pass --date-order dmy or --date-order mdy");
    }

    private double requireUnambiguous(Row row, double first, double second, String ambiguityMessage) {
        if (Double.isNaN(first) || Double.isNaN(second) || first == second) {
            return Double.isNaN(first) ? second : first;
        }
        throw row.createCellException(columnIndex, columnName, ambiguityMessage);
    }

    private String describeParseError(Row row) {
        if (format.hasDates() && DateParser.parse(row.getText(columnIndex)) != null) {
            return "is not a date in the column's order, " + format.dateOrder()
                    + "; fix the cell, or pass --date-order";
        }
        if (!format.hasDates() && DecimalMark.isNumberWithEitherMark(row, columnIndex)) {
            return "is not a number with the column's decimal "
                    + (format.decimalMark() == DecimalMark.COMMA ? "comma" : "point")
                    + "; fix the cell, or pass --decimal";
        }
        String message = format.hasDates() ? "is not a date such as 2024-01-31" : "is not a number";
        return message + "; fix the cell"
                + (suggestedOption.isEmpty() ? "" : ", or pass " + TextUtils.formatOption(suggestedOption, columnName))
                + (row.isFirstLine() ? "; if this line names the columns, pass --header" : "");
    }
}
