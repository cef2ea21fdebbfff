package org.diffeo4j.cli.table.format;

import java.io.IOException;
import java.util.List;
import org.diffeo4j.cli.table.cell.Row;
import org.jspecify.annotations.Nullable;

/** A single-pass cursor over the data rows of a file, each with a cell for every column of the {@link TableLayout}. */
public interface RowCursor {
    /** Returns the next row, which is valid until the next call, or null at the end. */
    @Nullable
    Row readRow() throws IOException;

    /** Returns the number of empty rows skipped so far. */
    long getEmptyRowCount();

    /** Returns user messages about any other skipped content. */
    default List<String> getMessages() {
        return List.of();
    }
}
