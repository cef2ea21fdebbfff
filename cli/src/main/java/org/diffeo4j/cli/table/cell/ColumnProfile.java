package org.diffeo4j.cli.table.cell;

import org.jspecify.annotations.Nullable;

/** Collects type and format statistics of one column in bounded memory, without deciding the column's role. */
public final class ColumnProfile {
    private final String name;
    private final int columnIndex;
    private final boolean countsDistinctNumbers;
    private final DistinctCounter distinctCounter = new DistinctCounter();
    private long numberCount;
    private long dateCount;
    private long textCount;
    private long booleanCount;
    private long numericMissingMarkerCount;
    private long pointOnlyCount;
    private long commaOnlyCount;
    private long dayFirstOnlyCount;
    private long monthFirstOnlyCount;
    private boolean hasPercentSign;
    private boolean allIntegers = true;
    private boolean isZeroBasedSequence = true;
    private boolean isOneBasedSequence = true;
    private double min = Double.POSITIVE_INFINITY;
    private double max = Double.NEGATIVE_INFINITY;

    /**
     * Distinct text values are always counted. Counting distinct numbers allocates a String per cell, so it is
     * optional.
     */
    public ColumnProfile(String name, int columnIndex, boolean countsDistinctNumbers) {
        this.name = name;
        this.columnIndex = columnIndex;
        this.countsDistinctNumbers = countsDistinctNumbers;
    }

    /** Adds this column's cell of {@code row}, whose zero-based index among the data rows is {@code rowIndex}. */
    public void addCell(Row row, long rowIndex) {
        double value = row.parseNumberLiteral(columnIndex, '.');
        if (Double.isNaN(value)) {
            addNonLiteralCell(row, rowIndex);
            return;
        }
        // One number that requires a decimal point determines the mark, unless other numbers require a comma.
        if ((pointOnlyCount == 0 || commaOnlyCount > 0)
                && Double.isNaN(DecimalMark.COMMA.parseNumber(row, columnIndex))) {
            pointOnlyCount++;
        }
        addNumber(row, rowIndex, value);
    }

    private void addNumber(Row row, long rowIndex, double value) {
        numberCount++;
        allIntegers &= value == Math.rint(value);
        isZeroBasedSequence &= value == (double) rowIndex;
        isOneBasedSequence &= value == (double) (rowIndex + 1);
        min = Math.min(min, value);
        max = Math.max(max, value);
        if (countsDistinctNumbers) {
            distinctCounter.add(row.getText(columnIndex));
        }
    }

    private void addNonLiteralCell(Row row, long rowIndex) {
        String text = row.getText(columnIndex);
        if (MissingValues.isNumericColumnMarker(text)) {
            numericMissingMarkerCount += MissingValues.isMarker(text) ? 0 : 1;
            return;
        }
        double pointValue = DecimalMark.POINT.parseNumber(row, columnIndex);
        double commaValue = DecimalMark.COMMA.parseNumber(row, columnIndex);
        if (!Double.isNaN(pointValue) || !Double.isNaN(commaValue)) {
            pointOnlyCount += Double.isNaN(commaValue) ? 1 : 0;
            commaOnlyCount += Double.isNaN(pointValue) ? 1 : 0;
            hasPercentSign |= text.endsWith("%");
            addNumber(row, rowIndex, Double.isNaN(pointValue) ? commaValue : pointValue);
            return;
        }
        ParsedDate date = DateParser.parse(text);
        if (date != null) {
            dateCount++;
            dayFirstOnlyCount += Double.isNaN(date.monthFirst()) ? 1 : 0;
            monthFirstOnlyCount += Double.isNaN(date.dayFirst()) ? 1 : 0;
        } else {
            textCount++;
            booleanCount += text.equalsIgnoreCase("true") || text.equalsIgnoreCase("false") ? 1 : 0;
            distinctCounter.add(text);
        }
    }

    public String getName() {
        return name;
    }

    public int getColumnIndex() {
        return columnIndex;
    }

    /**
     * Returns the majority type. Text requires a strict majority, so an isolated text cell is an error instead of
     * changing the type.
     */
    public CellType inferType() {
        if (textCount > numberCount + dateCount || (numberCount + dateCount == 0 && numericMissingMarkerCount > 0)) {
            return booleanCount == textCount && textCount > 0 ? CellType.BOOLEAN : CellType.TEXT;
        }
        return dateCount > numberCount ? CellType.DATE : CellType.NUMBER;
    }

    public boolean isEmpty() {
        return numberCount + dateCount + textCount + numericMissingMarkerCount == 0;
    }

    public boolean isNumeric() {
        return numberCount > 0 && dateCount + textCount == 0;
    }

    public boolean isIntegral() {
        return isNumeric() && allIntegers;
    }

    public boolean isRowNumberSequence() {
        return isNumeric() && (isZeroBasedSequence || isOneBasedSequence);
    }

    public boolean hasPercentages() {
        return hasPercentSign;
    }

    public long getNumberCount() {
        return numberCount;
    }

    public double getMin() {
        return min;
    }

    public double getMax() {
        return max;
    }

    public DistinctCounter getDistinctCounter() {
        return distinctCounter;
    }

    /** Returns the decimal mark that the cells require, or null if every cell parses with both marks. */
    public @Nullable DecimalMark inferDecimalMark() {
        if (pointOnlyCount + commaOnlyCount == 0 || inferType() != CellType.NUMBER) {
            return null;
        }
        return commaOnlyCount > pointOnlyCount ? DecimalMark.COMMA : DecimalMark.POINT;
    }

    /** Returns the date order that the cells require, or null if every cell parses in both orders. */
    public @Nullable DateOrder inferDateOrder() {
        if (dayFirstOnlyCount + monthFirstOnlyCount == 0 || inferType() != CellType.DATE) {
            return null;
        }
        return monthFirstOnlyCount > dayFirstOnlyCount ? DateOrder.MDY : DateOrder.DMY;
    }
}
