package org.diffeo4j.data;

import java.util.function.Consumer;

/**
 * A sequence of rows that need not fit in memory, such as a file or a query result. A fit reads it once into a
 * temporary file, unless it is a {@link RowStore}. The model depends on the rows and their order, but not on the chunk
 * boundaries.
 *
 * {@snippet :
 * RowSource rows = action -> files.forEach(file -> action.accept(read(file)));
 * }
 */
@FunctionalInterface
public interface RowSource {
    /**
     * Passes all rows to {@code action}, in order, in tables that have the same column names and types. The action must
     * not retain a table after it returns.
     */
    void forEachChunk(Consumer<Table> action);
}
