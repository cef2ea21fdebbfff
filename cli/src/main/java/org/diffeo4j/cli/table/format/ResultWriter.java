package org.diffeo4j.cli.table.format;

import de.siegmar.fastcsv.writer.CsvWriter;
import de.siegmar.fastcsv.writer.LineDelimiter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import org.diffeo4j.cli.table.cell.NumberParser;
import org.jspecify.annotations.Nullable;

/**
 * Writes results as CSV, escaping text that a spreadsheet would evaluate as a formula. Write failures throw
 * UncheckedIOException.
 */
public final class ResultWriter {
    private static final String FORMULA_PREFIXES = "=+-@\t\r\n";

    private final CsvWriter csvWriter;
    private final List<String> cells = new ArrayList<>();

    /** Writes the header. The caller owns {@code destination}, and must call {@link #flush} after the last row. */
    public ResultWriter(Writer destination, List<String> columnNames) {
        csvWriter = CsvWriter.builder().lineDelimiter(LineDelimiter.LF).build(destination);
        for (String name : columnNames) {
            addText(name);
        }
        endRow();
    }

    /** Adds a label or an id. Null gives an empty cell. */
    public ResultWriter addText(@Nullable String text) {
        return addCell(text == null ? "" : isSpreadsheetFormula(text) ? "'" + text : text);
    }

    /** Adds the shortest decimal that parses to the same double. NaN gives an empty cell. */
    public ResultWriter addNumber(double value) {
        return addCell(Double.isNaN(value) ? "" : stripZeroFraction(Double.toString(value)));
    }

    /** Adds the shortest decimal that parses to the same float, about half as long as for a double. */
    public ResultWriter addNumber(float value) {
        return addCell(Float.isNaN(value) ? "" : stripZeroFraction(Float.toString(value)));
    }

    /** Adds a fraction as a percentage: 0.25 as 25%. */
    public ResultWriter addPercentage(double fraction) {
        return addCell(BigDecimal.valueOf(fraction)
                        .movePointRight(2)
                        .stripTrailingZeros()
                        .toPlainString() + "%");
    }

    public void endRow() {
        csvWriter.writeRecord(cells);
        cells.clear();
    }

    public void flush() {
        try {
            csvWriter.flush();
        } catch (IOException exception) {
            throw new UncheckedIOException(exception);
        }
    }

    private ResultWriter addCell(String cell) {
        cells.add(cell);
        return this;
    }

    private static String stripZeroFraction(String number) {
        return number.endsWith(".0") ? number.substring(0, number.length() - 2) : number;
    }

    /** Labels such as -1, +1 or a single sign are not formulas, and other programs must read them unchanged. */
    private static boolean isSpreadsheetFormula(String text) {
        return text.length() > 1
                && FORMULA_PREFIXES.indexOf(text.charAt(0)) >= 0
                && Double.isNaN(NumberParser.parse(text));
    }
}
