package org.diffeo4j.cli.table.cell;

import java.util.Arrays;
import org.diffeo4j.data.Column;
import org.jspecify.annotations.Nullable;

/** Converts a column of categories or labels, using one String instance for equal cells. */
public final class TextColumnConverter implements ColumnConverter {
    private final String columnName;
    private final int columnIndex;
    private final CategoryMapper mapper;
    private @Nullable String[] values = {};

    /** Maps a cell to its category, or to null if the cell is missing. */
    public interface CategoryMapper {
        @Nullable
        String mapCell(Row row, int columnIndex);
    }

    public TextColumnConverter(String columnName, int columnIndex, CategoryMapper mapper) {
        this.columnName = columnName;
        this.columnIndex = columnIndex;
        this.mapper = mapper;
    }

    @Override
    public void startBatch(int capacity) {
        values = new String[capacity];
    }

    @Override
    public void convertCell(int rowIndex, Row row) {
        values[rowIndex] = mapper.mapCell(row, columnIndex);
    }

    @Override
    public Column buildColumn(int rowCount) {
        return new Column.Text(columnName, rowCount == values.length ? values : Arrays.copyOf(values, rowCount));
    }
}
