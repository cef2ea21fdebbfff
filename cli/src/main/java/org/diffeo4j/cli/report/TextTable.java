package org.diffeo4j.cli.report;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.diffeo4j.cli.table.cell.TextUtils;

/**
 * Human-readable text in aligned columns, with control characters replaced by spaces because cells may come from an
 * input file.
 */
public final class TextTable {
    private static final MathContext SIGNIFICANT_DIGITS = new MathContext(4);

    private final List<List<String>> rows = new ArrayList<>();

    /** Formats a value with four significant digits, independently of the locale. */
    public static String formatNumber(double value) {
        if (!Double.isFinite(value)) {
            return Double.toString(value);
        }
        BigDecimal rounded = BigDecimal.valueOf(value).round(SIGNIFICANT_DIGITS).stripTrailingZeros();
        return Math.abs(rounded.scale()) < 10 ? rounded.toPlainString() : rounded.toString();
    }

    public static String formatElapsedSeconds(long startNanos) {
        return Math.round((System.nanoTime() - startNanos) / 1e8) / 10.0 + " s";
    }

    public TextTable addRow(Object... cells) {
        rows.add(Arrays.stream(cells)
                .map(cell -> cell instanceof Double number
                        ? formatNumber(number)
                        : TextUtils.replaceControlCharacters(cell.toString()))
                .toList());
        return this;
    }

    @Override
    public String toString() {
        int[] columnWidths = new int[rows.stream().mapToInt(List::size).max().orElse(0)];
        for (List<String> row : rows) {
            for (int column = 0; column < row.size(); column++) {
                columnWidths[column] =
                        Math.max(columnWidths[column], row.get(column).length());
            }
        }
        StringBuilder text = new StringBuilder();
        for (List<String> row : rows) {
            for (int column = 0; column < row.size() - 1; column++) {
                text.append(row.get(column))
                        .repeat(' ', columnWidths[column] + 2 - row.get(column).length());
            }
            text.append(row.getLast()).append('\n');
        }
        return text.toString();
    }
}
