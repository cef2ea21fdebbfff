package org.diffeo4j.cli.table.format;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.Reader;
import java.io.StringReader;
import java.util.regex.Pattern;
import org.diffeo4j.cli.table.cell.NumberParser;
import org.diffeo4j.cli.table.cell.Row;
import org.diffeo4j.cli.table.cell.TableLimits;
import org.diffeo4j.cli.table.cell.TextUtils;

/** Parses lines of {@code label index:value index:value ... # comment}. */
final class LibsvmParser {
    private static final String QUERY_ID_PREFIX = "qid:";
    private static final Pattern DATE_AND_TIME =
            Pattern.compile("\\s*\"?\\w+([-/.])\\w+\\1\\w+\\s+\\d\\d?:\\d\\d\\S*\\s*");

    private final BufferedReader reader;
    private String line = "";
    private char[] chars = {};
    private long lineNumber;
    private long emptyLineCount;
    private int labelStart;
    private int labelEnd;
    private int valueStart;
    private int position;
    private int featureIndex;

    LibsvmParser(Reader reader) {
        this.reader = new BufferedReader(reader);
    }

    /** Returns whether the first line with more than a label consists of pairs. Invalid pairs are reported later. */
    static boolean isLibsvmFormat(String prefix) throws IOException {
        LibsvmParser parser = new LibsvmParser(new StringReader(prefix));
        while (parser.readLine()) {
            if (parser.line.indexOf(',') >= 0 || parser.line.indexOf(';') >= 0) {
                return false;
            }
            int pairCount = 0;
            for (int start = parser.readToken(); start < parser.position; start = parser.readToken(), pairCount++) {
                if (!parser.line.startsWith(QUERY_ID_PREFIX, start) && Double.isNaN(parser.parseFeatureIndex(start))) {
                    return false;
                }
            }
            // Without a label, or after a date, a single 12:30 is more likely a time of day.
            if (pairCount > (parser.labelEnd > parser.labelStart ? 0 : 1)
                    && !DATE_AND_TIME.matcher(parser.line).matches()) {
                return true;
            }
        }
        return false;
    }

    boolean readLine() throws IOException {
        for (String rawLine = reader.readLine(); rawLine != null; rawLine = reader.readLine()) {
            lineNumber++;
            int commentStart = rawLine.indexOf('#');
            line = commentStart < 0 ? rawLine : rawLine.substring(0, commentStart);
            chars = line.toCharArray();
            position = 0;
            featureIndex = -1;
            labelStart = readToken();
            if (labelStart < position) {
                // Files for prediction may have no labels.
                position = line.indexOf(':', labelStart, position) < 0 ? position : labelStart;
                labelEnd = position;
                return true;
            }
            emptyLineCount++;
        }
        return false;
    }

    boolean readPair() {
        int start = readToken();
        if (line.startsWith(QUERY_ID_PREFIX, start)) {
            start = readToken();
        }
        if (start == position) {
            return false;
        }
        double nextIndex = parseFeatureIndex(start);
        if (nextIndex < 0 || nextIndex != Math.rint(nextIndex)) {
            throw createParseException(start, "is not a LIBSVM pair such as 3:0.5; fix the line");
        }
        if (nextIndex >= TableLimits.MAX_COLUMNS) {
            throw createParseException(
                    start, "exceeds the limit of " + TableLimits.MAX_COLUMNS + " columns; use fewer features");
        }
        if (nextIndex <= featureIndex) {
            throw createParseException(
                    start,
                    "comes after index " + featureIndex
                            + ", but LIBSVM indices must be strictly increasing; sort the pairs");
        }
        featureIndex = (int) nextIndex;
        valueStart = line.indexOf(':', start) + 1;
        return true;
    }

    /** Returns the number before the colon of the current token, or NaN if the token is not a pair. */
    private double parseFeatureIndex(int start) {
        int colonIndex = line.indexOf(':', start, position - 1);
        return colonIndex < 0 ? Double.NaN : NumberParser.parse(chars, start, colonIndex, '.');
    }

    /** Moves to the end of the next token, and returns its start. */
    private int readToken() {
        while (position < chars.length && Row.isSpace(chars[position])) {
            position++;
        }
        int start = position;
        while (position < chars.length && !Row.isSpace(chars[position])) {
            position++;
        }
        return start;
    }

    private IllegalArgumentException createParseException(int start, String message) {
        return new IllegalArgumentException(
                "line " + lineNumber + ": " + TextUtils.quote(line.substring(start, position)) + " " + message);
    }

    int getFeatureIndex() {
        return featureIndex;
    }

    void addValueTo(Row row) {
        row.addCell(chars, valueStart, position);
    }

    void addLabelTo(Row row) {
        row.addCell(chars, labelStart, labelEnd);
    }

    long getLineNumber() {
        return lineNumber;
    }

    long getEmptyLineCount() {
        return emptyLineCount;
    }
}
