package org.diffeo4j.cli.table.cell;

/** Size limits that reject a file before it exhausts time or memory. */
public final class TableLimits {
    public static final int MAX_COLUMNS = 20_000;
    public static final int MAX_CATEGORIES = 200_000;
    public static final int MAX_CLASSES = 1_000;
    public static final int MAX_ROW_CHARS = 1 << 22;
    private static final int MAX_CHUNK_CELLS = 1 << 19;
    private static final int MAX_CHUNK_ROWS = 1 << 14;
    private static final long MAX_IN_MEMORY_BYTES = 128 << 20;
    private static final int MAX_ROWS = Integer.MAX_VALUE - 8;
    private static final long MAX_HEAP_BYTES = Runtime.getRuntime().maxMemory();

    private TableLimits() {}

    /** Returns whether a table is too small to benefit from a temporary file. The storage does not affect the model. */
    public static boolean shouldStoreInMemory(long rowCount, int columnCount) {
        return rowCount * columnCount * Double.BYTES <= Math.min(MAX_IN_MEMORY_BYTES, MAX_HEAP_BYTES / 8);
    }

    /** Returns the number of rows to convert per chunk. */
    public static int computeChunkRowCount(int columnCount) {
        return Math.clamp(MAX_CHUNK_CELLS / columnCount, 1, MAX_CHUNK_ROWS);
    }

    public static void requireHeapCapacity(long rowCount, int columnCount) {
        if (rowCount > MAX_ROWS || rowCount * columnCount * Double.BYTES > MAX_HEAP_BYTES) {
            throw new IllegalArgumentException("this needs all " + rowCount + " rows of " + columnCount
                    + " columns in memory, which exceed the " + (MAX_HEAP_BYTES >> 20)
                    + " MB maximum heap size; raise it, as in DIFFEO_JAVA_OPTS=-Xmx16g, or use a sample");
        }
    }
}
