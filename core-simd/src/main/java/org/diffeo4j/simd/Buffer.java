package org.diffeo4j.simd;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** Reusable workspace memory that backs one matrix at a time, of any shape. It grows on demand and never shrinks. */
public final class Buffer {
    static final int MAX_ROW_BYTES = 1 << 22;

    private final Arena arena;
    private final Precision precision;
    private MemorySegment segment = MemorySegment.NULL;

    Buffer(Arena arena, Precision precision) {
        this.arena = arena;
        this.precision = precision;
    }

    /**
     * Returns a matrix backed by this buffer, which replaces the previously returned one. The elements are preserved if
     * the shape is the same, and are undefined otherwise.
     *
     * @throws IllegalArgumentException if a dimension is negative, or {@code columnCount} exceeds 1,048,512 in float32
     *     or 524,256 in float64
     */
    public Matrix asMatrix(int rowCount, int columnCount) {
        int maxColumnCount = (MAX_ROW_BYTES - 4 * Matrix.CACHE_LINE_BYTES) / precision.bytes();
        if (rowCount < 0 || columnCount < 0 || columnCount > maxColumnCount) {
            throw new IllegalArgumentException(
                    "rowCount must be at least 0 and columnCount between 0 and %d, but the shape was %d x %d"
                            .formatted(maxColumnCount, rowCount, columnCount));
        }
        int stride = SimdRuntime.roundUpToVectors(precision, columnCount);
        if (stride * precision.bytes() % (4 * Matrix.CACHE_LINE_BYTES) == 0) {
            // Otherwise the elements of a column would map to a few cache sets and evict each other.
            stride += Matrix.CACHE_LINE_BYTES / precision.bytes();
        }
        // A view that starts within a row may read one vector past the end.
        long requiredBytes = (long) rowCount * stride * precision.bytes() + 4 * Matrix.CACHE_LINE_BYTES;
        if (requiredBytes > segment.byteSize()) {
            // The arena frees nothing until it is closed, so grow geometrically.
            segment = arena.allocate(Math.max(requiredBytes, segment.byteSize() * 3 / 2), Matrix.CACHE_LINE_BYTES);
        }
        return Matrix.wrapPadded(segment, precision, rowCount, columnCount, stride);
    }
}
