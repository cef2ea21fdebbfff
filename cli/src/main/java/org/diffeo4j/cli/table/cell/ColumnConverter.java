package org.diffeo4j.cli.table.cell;

import org.diffeo4j.data.Column;

/** Converts the cells of one column, row by row, to a {@link Column}. */
public interface ColumnConverter {
    /** Allocates storage for a batch of {@code capacity} rows. */
    void startBatch(int capacity);

    /** Converts this column's cell of {@code row} and stores it at {@code rowIndex}. */
    void convertCell(int rowIndex, Row row);

    /** Returns the first {@code rowCount} values stored since {@link #startBatch}. */
    Column buildColumn(int rowCount);
}
