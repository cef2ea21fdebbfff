package org.diffeo4j.cli.table.format;

import java.io.IOException;
import java.io.Reader;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.diffeo4j.cli.table.cell.Row;
import org.jspecify.annotations.Nullable;

/** Presents a LIBSVM file as a table: a column {@code fN} for index N, zero for absent entries, and the label last. */
public final class LibsvmRowCursor implements RowCursor {
    private static final String FEATURE_PREFIX = "f";
    private static final char[] ZERO = {'0'};

    private final LibsvmParser parser;
    private final Row row = new Row();
    private final int firstIndex;
    private final int featureCount;

    LibsvmRowCursor(Reader reader, List<String> columnNames) {
        parser = new LibsvmParser(reader);
        firstIndex = columnNames.getFirst().equals(FEATURE_PREFIX + 0) ? 0 : 1;
        featureCount = columnNames.size() - 1;
    }

    /** Scans the entire file for its columns, because a line need not contain every index. */
    public static List<String> scanColumnNames(Reader reader) throws IOException {
        LibsvmParser parser = new LibsvmParser(reader);
        int minIndex = 1;
        int maxIndex = 0;
        while (parser.readLine()) {
            while (parser.readPair()) {
                minIndex = Math.min(minIndex, parser.getFeatureIndex());
                maxIndex = Math.max(maxIndex, parser.getFeatureIndex());
            }
        }
        return createColumnNames(minIndex, maxIndex);
    }

    /** Returns the column names up to the highest feature index in {@code requestedNames}. */
    public static List<String> createCoveringColumnNames(List<String> requestedNames) {
        Pattern featurePattern = Pattern.compile(FEATURE_PREFIX + "[0-9]{1,5}");
        int maxIndex = 0;
        for (String name : requestedNames) {
            if (featurePattern.matcher(name).matches()) {
                maxIndex = Math.max(maxIndex, Integer.parseInt(name.substring(FEATURE_PREFIX.length())));
            }
        }
        return createColumnNames(0, maxIndex);
    }

    private static List<String> createColumnNames(int firstIndex, int lastIndex) {
        List<String> columnNames = new ArrayList<>();
        for (int index = firstIndex; index <= lastIndex; index++) {
            columnNames.add(FEATURE_PREFIX + index);
        }
        columnNames.add(ColumnNames.DEFAULT_TARGET);
        return columnNames;
    }

    @Override
    public @Nullable Row readRow() throws IOException {
        if (!parser.readLine()) {
            return null;
        }
        row.reset(parser.getLineNumber());
        while (parser.readPair()) {
            int column = parser.getFeatureIndex() - firstIndex;
            if (column < featureCount) {
                addZerosUpTo(column);
                parser.addValueTo(row);
            }
        }
        addZerosUpTo(featureCount);
        parser.addLabelTo(row);
        return row;
    }

    private void addZerosUpTo(int column) {
        while (row.getCellCount() < column) {
            row.addCell(ZERO, 0, 1);
        }
    }

    @Override
    public long getEmptyRowCount() {
        return parser.getEmptyLineCount();
    }
}
