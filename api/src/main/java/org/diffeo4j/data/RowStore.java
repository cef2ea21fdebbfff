package org.diffeo4j.data;

import java.util.function.Consumer;
import java.util.stream.LongStream;

/** Rows that support random access and do not change. A fit reads them in place, on the calling thread. */
public interface RowStore extends RowSource {

    /** Returns the number of rows, which may be 0. */
    long rowCount();

    /**
     * Returns a table of the rows at {@code rowIndices}, in that order.
     *
     * @param rowIndices indices in [0, {@link #rowCount()}), which may repeat; if empty, the result has all columns and no
     *     rows
     * @throws IndexOutOfBoundsException if an index is out of range
     */
    Table select(long[] rowIndices);

    /** Returns all rows as an on-heap table. They must fit in the heap. */
    default Table toTable() {
        return select(LongStream.range(0, rowCount()).toArray());
    }

    /**
     * Passes the rows to {@code action} in order, by default in chunks of about 131,072 cells or 64 rows, whichever is
     * more.
     */
    @Override
    default void forEachChunk(Consumer<Table> action) {
        int cellsPerChunk = 1 << 17;
        int rowsPerChunk =
                Math.max(64, cellsPerChunk / select(new long[0]).columns().size());
        for (long firstRow = 0; firstRow < rowCount(); firstRow += rowsPerChunk) {
            action.accept(select(LongStream.range(firstRow, Math.min(rowCount(), firstRow + rowsPerChunk))
                    .toArray()));
        }
    }
}
