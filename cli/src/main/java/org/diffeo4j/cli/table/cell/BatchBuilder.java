package org.diffeo4j.cli.table.cell;

import java.util.ArrayList;
import java.util.List;
import org.diffeo4j.data.Column;

/** Accumulates a batch of rows and converts it to columns. */
public final class BatchBuilder {
    private final ColumnConverter[] converters;
    private final int capacity;
    private int rowCount;

    public BatchBuilder(ColumnConverter[] converters, int capacity) {
        this.converters = converters;
        this.capacity = capacity;
        for (ColumnConverter converter : converters) {
            converter.startBatch(capacity);
        }
    }

    public void addRow(Row row) {
        for (ColumnConverter converter : converters) {
            converter.convertCell(rowCount, row);
        }
        rowCount++;
    }

    public boolean isFull() {
        return rowCount == capacity;
    }

    public List<Column> buildColumns() {
        List<Column> columns = new ArrayList<>();
        for (ColumnConverter converter : converters) {
            columns.add(converter.buildColumn(rowCount));
        }
        return columns;
    }
}
