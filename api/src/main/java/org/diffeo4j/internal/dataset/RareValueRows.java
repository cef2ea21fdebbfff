package org.diffeo4j.internal.dataset;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.LongStream;
import org.diffeo4j.data.Column;
import org.diffeo4j.data.Table;
import org.jspecify.annotations.Nullable;

/** Tracks the rows that a sample must include so that rare values and rare missing cells are represented in it. */
public final class RareValueRows implements Serializable {
    private static final long serialVersionUID = 1;

    private final ArrayList<ColumnTracker> trackers = new ArrayList<>();

    void scanChunk(Table chunk, double[] weights, long firstRow) {
        List<Column> columns = chunk.columns();
        for (int k = 0; k < columns.size(); k++) {
            getOrCreateTracker(k).scanChunk(columns.get(k), weights, firstRow);
        }
    }

    /** Merges the rows of {@code other}, whose rows follow those of this instance. */
    void mergeFrom(RareValueRows other) {
        for (int k = 0; k < other.trackers.size(); k++) {
            getOrCreateTracker(k).mergeFrom(other.trackers.get(k));
        }
    }

    /** Returns at most a quarter of {@code sampleSize} rows, since thousands of sparse columns could each add one. */
    LongStream getRowIndices(int sampleSize) {
        return trackers.stream()
                .flatMapToLong(ColumnTracker::getRowIndices)
                .distinct()
                .limit(sampleSize / 4);
    }

    private ColumnTracker getOrCreateTracker(int index) {
        if (index == trackers.size()) {
            trackers.add(new ColumnTracker());
        }
        return trackers.get(index);
    }

    /** Tracks a column's first non-missing row, first row with a different value, and first missing row. */
    private static final class ColumnTracker implements Serializable {
        private static final long serialVersionUID = 1;

        private long firstValueRow = -1;
        private long firstDifferentRow = -1;
        private long firstMissingRow = -1;
        private double firstNumber;
        private @Nullable String firstText;

        void scanChunk(Column column, double[] weights, long firstRow) {
            for (int row = 0; row < weights.length && (firstDifferentRow < 0 || firstMissingRow < 0); row++) {
                if (weights[row] == 0) {
                    continue;
                }
                if (column.isMissing(row)) {
                    firstMissingRow = firstMissingRow < 0 ? firstRow + row : firstMissingRow;
                } else if (firstValueRow < 0) {
                    firstValueRow = firstRow + row;
                    storeFirstValue(column, row);
                } else if (firstDifferentRow < 0 && !equalsFirstValue(column, row)) {
                    firstDifferentRow = firstRow + row;
                }
            }
        }

        void mergeFrom(ColumnTracker other) {
            firstMissingRow = firstMissingRow < 0 ? other.firstMissingRow : firstMissingRow;
            if (firstValueRow < 0) {
                firstValueRow = other.firstValueRow;
                firstNumber = other.firstNumber;
                firstText = other.firstText;
            }
            if (firstDifferentRow < 0) {
                firstDifferentRow = firstNumber == other.firstNumber && Objects.equals(firstText, other.firstText)
                        ? other.firstDifferentRow
                        : other.firstValueRow;
            }
        }

        LongStream getRowIndices() {
            return LongStream.of(firstValueRow, firstDifferentRow, firstMissingRow)
                    .filter(row -> row >= 0);
        }

        private void storeFirstValue(Column column, int row) {
            switch (column) {
                case Column.Numbers numbers -> firstNumber = numbers.values()[row];
                case Column.Text textColumn -> firstText = textColumn.values()[row];
            }
        }

        private boolean equalsFirstValue(Column column, int row) {
            return switch (column) {
                case Column.Numbers numbers -> numbers.values()[row] == firstNumber;
                case Column.Text textColumn -> Objects.equals(textColumn.values()[row], firstText);
            };
        }
    }
}
