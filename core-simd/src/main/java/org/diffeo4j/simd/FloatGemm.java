package org.diffeo4j.simd;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;
import static jdk.incubator.vector.FloatVector.broadcast;
import static jdk.incubator.vector.FloatVector.fromMemorySegment;
import static org.diffeo4j.simd.MatrixAddressing.SEGMENTS;
import static org.diffeo4j.simd.MatrixAddressing.maskOffset;

import java.lang.foreign.MemorySegment;
import java.nio.ByteOrder;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorSpecies;

/**
 * The matrix multiplication underlying every kernel sum. Elements of {@code a} are broadcast, so it may have any
 * layout; rows of {@code b} and {@code c} fill the lanes, so no packing or masking is needed.
 *
 * <p>The micro-kernels call the Vector API directly, because a vector passed to a method that is not inlined is boxed.
 */
final class FloatGemm {
    private static final VectorSpecies<Float> SPECIES = FloatVector.SPECIES_PREFERRED;
    private static final ByteOrder ORDER = ByteOrder.nativeOrder();
    private static final int VECTOR_BYTES = SPECIES.vectorByteSize();

    /** Six rows of two accumulators, two vectors of {@code b} and a broadcast fit in AVX2's 16 registers. */
    private static final int KERNEL_ROWS = 6;

    /** The number of rows of a two-vector-wide panel of {@code b} that stay in L1 while {@code a} is streamed. */
    private static final int MAX_PANEL_DEPTH = 288;

    // The masks change no value. They prove to C2 that index * step fits an int, which eliminates the range check.
    private static final int DEPTH_MASK = 511;
    private static final int STEP_MASK = Buffer.MAX_ROW_BYTES - 1;
    private static final long INT_OFFSET_MASK = Integer.MAX_VALUE;

    private FloatGemm() {}

    static void multiply(Matrix a, Matrix b, Matrix c, boolean accumulate) {
        int vectorCount = Math.ceilDiv(c.columns(), SPECIES.length());
        int depth = Math.ceilDiv(a.columns(), Math.ceilDiv(a.columns(), MAX_PANEL_DEPTH));
        int vectorsPerBlock = 2 * (MAX_PANEL_DEPTH / depth);
        for (int from = 0; from < a.columns(); from += depth) {
            int to = Math.min(from + depth, a.columns());
            for (int vectorIndex = 0; vectorIndex < vectorCount; vectorIndex += vectorsPerBlock) {
                multiplyColumnBlock(
                        a,
                        b,
                        c,
                        from,
                        to,
                        vectorIndex,
                        Math.min(vectorsPerBlock, vectorCount - vectorIndex),
                        accumulate || from > 0);
            }
        }
    }

    /** Computes {@code vectorCount} vectors of each row of {@code c}, from rows [from, to) of {@code b}. */
    private static void multiplyColumnBlock(
            Matrix a, Matrix b, Matrix c, int from, int to, int firstVector, int vectorCount, boolean accumulate) {
        long aOffset = MatrixAddressing.getRowOffset(a, 0) + from * a.getColumnStep();
        long bOffset = MatrixAddressing.getRowOffset(b, from) + (long) firstVector * VECTOR_BYTES;
        long cOffset = MatrixAddressing.getRowOffset(c, 0) + (long) firstVector * VECTOR_BYTES;
        long lastVectorOffset = (vectorCount - 1L) * VECTOR_BYTES;
        for (int remainingRows = c.rows(); remainingRows > 0; remainingRows -= KERNEL_ROWS) {
            // Indices past the end are clamped to the last row, which stores the same values at the same address.
            int lastRow = Math.min(KERNEL_ROWS, remainingRows) - 1;
            if (vectorCount > 1) {
                multiplyVectorPairs(
                        a, aOffset, b, bOffset, c, cOffset, lastRow, to - from, vectorCount / 2, accumulate);
            }
            if (vectorCount % 2 == 1) {
                multiplySingleVector(
                        a,
                        aOffset,
                        b,
                        bOffset + lastVectorOffset,
                        c,
                        cOffset + lastVectorOffset,
                        lastRow,
                        to - from,
                        accumulate);
            }
            aOffset += KERNEL_ROWS * a.getRowStep();
            cOffset += KERNEL_ROWS * c.getRowStep();
        }
    }

    /**
     * The micro-kernel. The form of its inner loop determines whether C2 loads {@code b} before the broadcasts; if it
     * does not, it spills registers and runs at half speed. Benchmark after any change.
     */
    private static void multiplyVectorPairs(
            Matrix a,
            long aOffset,
            Matrix b,
            long bOffset,
            Matrix c,
            long cOffset,
            int lastRow,
            int depth,
            int panelCount,
            boolean accumulate) {
        MemorySegment aSegment = SEGMENTS.of(a), bSegment = SEGMENTS.of(b), cSegment = SEGMENTS.of(c);
        long aRowStep = a.getRowStep(), cRowStep = c.getRowStep();
        long a0 = maskOffset(getClampedOffset(aOffset, aRowStep, 0, lastRow)),
                a1 = maskOffset(getClampedOffset(aOffset, aRowStep, 1, lastRow)),
                a2 = maskOffset(getClampedOffset(aOffset, aRowStep, 2, lastRow));
        long a3 = maskOffset(getClampedOffset(aOffset, aRowStep, 3, lastRow)),
                a4 = maskOffset(getClampedOffset(aOffset, aRowStep, 4, lastRow)),
                a5 = maskOffset(getClampedOffset(aOffset, aRowStep, 5, lastRow));
        long c0 = maskOffset(getClampedOffset(cOffset, cRowStep, 0, lastRow)),
                c1 = maskOffset(getClampedOffset(cOffset, cRowStep, 1, lastRow)),
                c2 = maskOffset(getClampedOffset(cOffset, cRowStep, 2, lastRow));
        long c3 = maskOffset(getClampedOffset(cOffset, cRowStep, 3, lastRow)),
                c4 = maskOffset(getClampedOffset(cOffset, cRowStep, 4, lastRow)),
                c5 = maskOffset(getClampedOffset(cOffset, cRowStep, 5, lastRow));
        int aStep = (int) a.getColumnStep() & STEP_MASK, bStep = (int) b.getRowStep() & STEP_MASK;
        for (int panel = 0; panel < panelCount; panel++) {
            int j = (panel * 2 * VECTOR_BYTES) & STEP_MASK;
            long b0 = maskOffset(bOffset + j);
            FloatVector l0 = FloatVector.zero(SPECIES), l1 = l0, l2 = l0, l3 = l0, l4 = l0, l5 = l0;
            FloatVector r0 = l0, r1 = l0, r2 = l0, r3 = l0, r4 = l0, r5 = l0;
            for (int k = 0; k < (depth & DEPTH_MASK); k++) {
                int ak = k * aStep, bk = k * bStep;
                FloatVector left = fromMemorySegment(SPECIES, bSegment, b0 + bk, ORDER);
                FloatVector right = fromMemorySegment(SPECIES, bSegment, b0 + bk + VECTOR_BYTES, ORDER);
                FloatVector element = broadcast(SPECIES, aSegment.get(JAVA_FLOAT_UNALIGNED, a0 + ak));
                l0 = element.fma(left, l0);
                r0 = element.fma(right, r0);
                element = broadcast(SPECIES, aSegment.get(JAVA_FLOAT_UNALIGNED, a1 + ak));
                l1 = element.fma(left, l1);
                r1 = element.fma(right, r1);
                element = broadcast(SPECIES, aSegment.get(JAVA_FLOAT_UNALIGNED, a2 + ak));
                l2 = element.fma(left, l2);
                r2 = element.fma(right, r2);
                element = broadcast(SPECIES, aSegment.get(JAVA_FLOAT_UNALIGNED, a3 + ak));
                l3 = element.fma(left, l3);
                r3 = element.fma(right, r3);
                element = broadcast(SPECIES, aSegment.get(JAVA_FLOAT_UNALIGNED, a4 + ak));
                l4 = element.fma(left, l4);
                r4 = element.fma(right, r4);
                element = broadcast(SPECIES, aSegment.get(JAVA_FLOAT_UNALIGNED, a5 + ak));
                l5 = element.fma(left, l5);
                r5 = element.fma(right, r5);
            }
            if (accumulate) {
                l0 = l0.add(fromMemorySegment(SPECIES, cSegment, c0 + j, ORDER));
                r0 = r0.add(fromMemorySegment(SPECIES, cSegment, c0 + j + VECTOR_BYTES, ORDER));
                l1 = l1.add(fromMemorySegment(SPECIES, cSegment, c1 + j, ORDER));
                r1 = r1.add(fromMemorySegment(SPECIES, cSegment, c1 + j + VECTOR_BYTES, ORDER));
                l2 = l2.add(fromMemorySegment(SPECIES, cSegment, c2 + j, ORDER));
                r2 = r2.add(fromMemorySegment(SPECIES, cSegment, c2 + j + VECTOR_BYTES, ORDER));
                l3 = l3.add(fromMemorySegment(SPECIES, cSegment, c3 + j, ORDER));
                r3 = r3.add(fromMemorySegment(SPECIES, cSegment, c3 + j + VECTOR_BYTES, ORDER));
                l4 = l4.add(fromMemorySegment(SPECIES, cSegment, c4 + j, ORDER));
                r4 = r4.add(fromMemorySegment(SPECIES, cSegment, c4 + j + VECTOR_BYTES, ORDER));
                l5 = l5.add(fromMemorySegment(SPECIES, cSegment, c5 + j, ORDER));
                r5 = r5.add(fromMemorySegment(SPECIES, cSegment, c5 + j + VECTOR_BYTES, ORDER));
            }
            l0.intoMemorySegment(cSegment, c0 + j, ORDER);
            r0.intoMemorySegment(cSegment, c0 + j + VECTOR_BYTES, ORDER);
            l1.intoMemorySegment(cSegment, c1 + j, ORDER);
            r1.intoMemorySegment(cSegment, c1 + j + VECTOR_BYTES, ORDER);
            l2.intoMemorySegment(cSegment, c2 + j, ORDER);
            r2.intoMemorySegment(cSegment, c2 + j + VECTOR_BYTES, ORDER);
            l3.intoMemorySegment(cSegment, c3 + j, ORDER);
            r3.intoMemorySegment(cSegment, c3 + j + VECTOR_BYTES, ORDER);
            l4.intoMemorySegment(cSegment, c4 + j, ORDER);
            r4.intoMemorySegment(cSegment, c4 + j + VECTOR_BYTES, ORDER);
            l5.intoMemorySegment(cSegment, c5 + j, ORDER);
            r5.intoMemorySegment(cSegment, c5 + j + VECTOR_BYTES, ORDER);
        }
    }

    /** The single-vector variant of {@link #multiplyVectorPairs}, for a trailing odd vector. */
    private static void multiplySingleVector(
            Matrix a,
            long aOffset,
            Matrix b,
            long bOffset,
            Matrix c,
            long cOffset,
            int lastRow,
            int depth,
            boolean accumulate) {
        MemorySegment aSegment = SEGMENTS.of(a), bSegment = SEGMENTS.of(b), cSegment = SEGMENTS.of(c);
        long aRowStep = a.getRowStep(), cRowStep = c.getRowStep();
        long a0 = maskOffset(getClampedOffset(aOffset, aRowStep, 0, lastRow)),
                a1 = maskOffset(getClampedOffset(aOffset, aRowStep, 1, lastRow)),
                a2 = maskOffset(getClampedOffset(aOffset, aRowStep, 2, lastRow));
        long a3 = maskOffset(getClampedOffset(aOffset, aRowStep, 3, lastRow)),
                a4 = maskOffset(getClampedOffset(aOffset, aRowStep, 4, lastRow)),
                a5 = maskOffset(getClampedOffset(aOffset, aRowStep, 5, lastRow));
        long c0 = maskOffset(getClampedOffset(cOffset, cRowStep, 0, lastRow)),
                c1 = maskOffset(getClampedOffset(cOffset, cRowStep, 1, lastRow)),
                c2 = maskOffset(getClampedOffset(cOffset, cRowStep, 2, lastRow));
        long c3 = maskOffset(getClampedOffset(cOffset, cRowStep, 3, lastRow)),
                c4 = maskOffset(getClampedOffset(cOffset, cRowStep, 4, lastRow)),
                c5 = maskOffset(getClampedOffset(cOffset, cRowStep, 5, lastRow));
        long aStep = a.getColumnStep(), bStep = b.getRowStep(), b0 = maskOffset(bOffset), ak = 0, bk = 0;
        FloatVector l0 = FloatVector.zero(SPECIES), l1 = l0, l2 = l0, l3 = l0, l4 = l0, l5 = l0;
        do {
            ak &= INT_OFFSET_MASK;
            bk &= INT_OFFSET_MASK;
            FloatVector left = fromMemorySegment(SPECIES, bSegment, b0 + bk, ORDER);
            l0 = broadcast(SPECIES, aSegment.get(JAVA_FLOAT_UNALIGNED, a0 + ak)).fma(left, l0);
            l1 = broadcast(SPECIES, aSegment.get(JAVA_FLOAT_UNALIGNED, a1 + ak)).fma(left, l1);
            l2 = broadcast(SPECIES, aSegment.get(JAVA_FLOAT_UNALIGNED, a2 + ak)).fma(left, l2);
            l3 = broadcast(SPECIES, aSegment.get(JAVA_FLOAT_UNALIGNED, a3 + ak)).fma(left, l3);
            l4 = broadcast(SPECIES, aSegment.get(JAVA_FLOAT_UNALIGNED, a4 + ak)).fma(left, l4);
            l5 = broadcast(SPECIES, aSegment.get(JAVA_FLOAT_UNALIGNED, a5 + ak)).fma(left, l5);
            ak += aStep;
            bk += bStep;
        } while (--depth > 0);
        if (accumulate) {
            l0 = l0.add(fromMemorySegment(SPECIES, cSegment, c0, ORDER));
            l1 = l1.add(fromMemorySegment(SPECIES, cSegment, c1, ORDER));
            l2 = l2.add(fromMemorySegment(SPECIES, cSegment, c2, ORDER));
            l3 = l3.add(fromMemorySegment(SPECIES, cSegment, c3, ORDER));
            l4 = l4.add(fromMemorySegment(SPECIES, cSegment, c4, ORDER));
            l5 = l5.add(fromMemorySegment(SPECIES, cSegment, c5, ORDER));
        }
        l0.intoMemorySegment(cSegment, c0, ORDER);
        l1.intoMemorySegment(cSegment, c1, ORDER);
        l2.intoMemorySegment(cSegment, c2, ORDER);
        l3.intoMemorySegment(cSegment, c3, ORDER);
        l4.intoMemorySegment(cSegment, c4, ORDER);
        l5.intoMemorySegment(cSegment, c5, ORDER);
    }

    private static long getClampedOffset(long start, long rowStep, int row, int lastRow) {
        return start + Math.min(row, lastRow) * rowStep;
    }
}
