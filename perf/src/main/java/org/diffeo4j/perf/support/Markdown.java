package org.diffeo4j.perf.support;

import java.math.BigDecimal;
import java.util.Arrays;
import java.util.stream.Collectors;

/** Prints Markdown tables row by row, so that a long run shows partial results. */
public final class Markdown {
    /** The cell of a value that was not measured. */
    public static final String EMPTY_CELL = "";

    private Markdown() {}

    public static void printHeader(String... titles) {
        System.out.println();
        printRow((Object[]) titles);
        System.out.println("|---".repeat(titles.length) + "|");
    }

    /**
     * Prints a row. A {@code double} has four significant digits, and a {@code boolean} indicates whether a target is
     * met.
     */
    public static void printRow(Object... cells) {
        System.out.println(
                Arrays.stream(cells).map(Markdown::formatCell).collect(Collectors.joining(" | ", "| ", " |")));
    }

    public static String formatRatio(double ratio) {
        return "%.2fx".formatted(ratio);
    }

    public static String formatPercent(double fraction) {
        return "%.1f%%".formatted(100 * fraction);
    }

    private static String formatCell(Object value) {
        return switch (value) {
            case Double number
            when Double.isFinite(number) ->
                BigDecimal.valueOf(Statistics.roundToFourDigits(number))
                        .stripTrailingZeros()
                        .toPlainString();
            case Boolean isTargetMet -> isTargetMet ? "yes" : "**no**";
            default -> value.toString();
        };
    }
}
