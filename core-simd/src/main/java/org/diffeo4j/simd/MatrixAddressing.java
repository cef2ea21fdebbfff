package org.diffeo4j.simd;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * Segment and offset computation for the vector loops' access to workspace matrices. With native access, the loops use
 * one constant, unbounded segment, and bit masks prove to C2 that every offset is in range, which eliminates the bounds
 * checks. Without it, the same loops use each matrix's segment. Caller-allocated matrices are never accessed this way.
 *
 * <p>Before a long loop, C2 inlines only methods of up to six bytes of bytecode. The loops therefore call
 * {@link SegmentResolver#of} and the mask methods directly, and those must stay within that size.
 */
final class MatrixAddressing {
    private static final boolean USE_RAW_ADDRESSES =
            MatrixAddressing.class.getModule().isNativeAccessEnabled();

    @SuppressWarnings("restricted")
    private static final MemorySegment ADDRESS_SPACE =
            USE_RAW_ADDRESSES ? MemorySegment.NULL.reinterpret(Long.MAX_VALUE) : MemorySegment.NULL;

    static final SegmentResolver SEGMENTS = USE_RAW_ADDRESSES
            ? _ -> ADDRESS_SPACE
            : matrix -> matrix == null ? MemorySegment.NULL : matrix.getBaseSegment();

    @FunctionalInterface
    interface SegmentResolver {
        MemorySegment of(@Nullable Matrix matrix);
    }

    private MatrixAddressing() {}

    /** Returns the byte offset of a row in the segment that {@link SegmentResolver} returns for the matrix. */
    static long getRowOffset(@Nullable Matrix matrix, int row) {
        return matrix == null
                ? 0
                : (USE_RAW_ADDRESSES ? matrix.getAddress() : matrix.getOffset()) + row * matrix.getRowStep();
    }

    /** Returns the offset unchanged, masked so that C2 can prove that it is non-negative and cannot overflow. */
    static long maskOffset(long offset) {
        return offset & (Long.MAX_VALUE >>> 2);
    }

    /**
     * Returns an offset within a row or tile unchanged, masked to the int range. C2 folds such an offset into the
     * addressing mode. It also does not unroll a loop whose counter is masked, which saves compile time and loses
     * nothing on a few vectors.
     */
    static long maskIntOffset(long offset) {
        return offset & (Integer.MAX_VALUE >>> 1);
    }
}
