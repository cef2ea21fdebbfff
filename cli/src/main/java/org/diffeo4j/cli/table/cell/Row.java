package org.diffeo4j.cli.table.cell;

import java.util.Arrays;

/**
 * The trimmed cells of one record, stored as ranges of a reusable buffer so that parsing a number allocates no String.
 */
public final class Row {
    private char[] chars = new char[256];
    private int[] startOffsets = new int[16];
    private int[] endOffsets = new int[16];
    private boolean[] padded = new boolean[16];
    /** The values of cells added as doubles, which have no characters; NaN for the other cells. */
    private double[] numbers = new double[16];

    private final String recordLabel;
    private int charCount;
    private int cellCount;
    private long lineNumber;

    public Row() {
        this("line");
    }

    /** {@code recordLabel} is the term for a record in error messages. */
    public Row(String recordLabel) {
        this.recordLabel = recordLabel;
    }

    public void reset(long newLineNumber) {
        lineNumber = newLineNumber;
        charCount = 0;
        cellCount = 0;
    }

    public void addCell(String text) {
        addCell(text.toCharArray(), 0, text.length());
    }

    /** NaN gives an empty cell. */
    public void addCell(double number) {
        if (Double.isInfinite(number)) {
            addCell(Double.toString(number));
        } else {
            addCell(chars, 0, 0);
            numbers[cellCount - 1] = number;
        }
    }

    public void addCell(char[] source, int from, int to) {
        if (cellCount == startOffsets.length) {
            startOffsets = Arrays.copyOf(startOffsets, 2 * cellCount);
            endOffsets = Arrays.copyOf(endOffsets, 2 * cellCount);
            padded = Arrays.copyOf(padded, 2 * cellCount);
            numbers = Arrays.copyOf(numbers, 2 * cellCount);
        }
        int start = from;
        int end = to;
        while (start < end && isSpace(source[start])) {
            start++;
        }
        while (start < end && isSpace(source[end - 1])) {
            end--;
        }
        if (charCount + end - start > chars.length) {
            growBuffer(charCount + end - start);
        }
        padded[cellCount] = end - start < to - from;
        numbers[cellCount] = Double.NaN;
        startOffsets[cellCount] = charCount;
        // Cells are a few characters long, too short for arraycopy to pay off.
        for (int i = start; i < end; i++) {
            chars[charCount++] = source[i];
        }
        endOffsets[cellCount++] = charCount;
    }

    private void growBuffer(int minCapacity) {
        if (minCapacity > TableLimits.MAX_ROW_CHARS) {
            throw new IllegalArgumentException(
                    "the row has over " + TableLimits.MAX_ROW_CHARS + " characters, the limit");
        }
        chars = Arrays.copyOf(chars, Math.min(2 * minCapacity, TableLimits.MAX_ROW_CHARS));
    }

    public static boolean isSpace(char c) {
        return c <= ' ' || c == 0xA0;
    }

    public Row copy() {
        Row copy = new Row(recordLabel);
        copy.reset(lineNumber);
        for (int column = 0; column < cellCount; column++) {
            copy.addCell(chars, startOffsets[column], endOffsets[column]);
            copy.numbers[column] = numbers[column];
        }
        return copy;
    }

    /** Returns the one-based number of the line on which this record starts. */
    public long getLineNumber() {
        return lineNumber;
    }

    boolean isFirstLine() {
        return lineNumber == 1 && recordLabel.equals("line");
    }

    public int getCellCount() {
        return cellCount;
    }

    public boolean isEmpty() {
        return charCount == 0;
    }

    public boolean isEmpty(int column) {
        return startOffsets[column] == endOffsets[column] && Double.isNaN(numbers[column]);
    }

    boolean wasPadded(int column) {
        return padded[column];
    }

    /** Returns whether the record has {@code columnCount} cells, ignoring extra empty cells. */
    public boolean matchesColumnCount(int columnCount) {
        return cellCount >= columnCount && endOffsets[columnCount - 1] == charCount;
    }

    public int countNonEmptyCells() {
        int nonEmptyCount = 0;
        for (int column = 0; column < cellCount; column++) {
            nonEmptyCount += isEmpty(column) ? 0 : 1;
        }
        return nonEmptyCount;
    }

    public String getText(int column) {
        double number = numbers[column];
        if (Double.isNaN(number)) {
            return new String(chars, startOffsets[column], endOffsets[column] - startOffsets[column]);
        }
        if (number == Math.rint(number) && Math.abs(number) < 1e18) {
            return Long.toString((long) number);
        }
        return number == (float) number ? Float.toString((float) number) : Double.toString(number);
    }

    /**
     * Parses the cell as a number without grouping separators, currency or percent signs. Returns NaN if it is not one.
     */
    public double parseNumberLiteral(int column, char decimalMark) {
        return startOffsets[column] == endOffsets[column]
                ? numbers[column]
                : NumberParser.parse(chars, startOffsets[column], endOffsets[column], decimalMark);
    }

    /** Cheaply rejects most text, dates and times, because parsing a formatted number is slow. */
    boolean isNumberCandidate(int column) {
        for (int i = startOffsets[column]; i < endOffsets[column]; i++) {
            char c = chars[i];
            boolean isLetter = c <= 'z' && Character.isLetter(c) && c != 'e' && c != 'E';
            if (isLetter || c == '/' || (c == '-' && i > startOffsets[column] && NumberParser.isDigit(chars[i - 1]))) {
                return false;
            }
        }
        return !isEmpty(column);
    }

    IllegalArgumentException createCellException(int column, String columnName, String message) {
        return new IllegalArgumentException(recordLabel + " " + lineNumber + ", column " + TextUtils.quote(columnName)
                + ": " + TextUtils.quote(getText(column)) + " " + message);
    }
}
