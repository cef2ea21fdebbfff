package org.diffeo4j.simd;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;
import static jdk.incubator.vector.FloatVector.broadcast;
import static jdk.incubator.vector.FloatVector.fromMemorySegment;
import static org.diffeo4j.simd.MatrixAddressing.SEGMENTS;
import static org.diffeo4j.simd.MatrixAddressing.getRowOffset;
import static org.diffeo4j.simd.MatrixAddressing.maskIntOffset;
import static org.diffeo4j.simd.MatrixAddressing.maskOffset;

import java.lang.foreign.MemorySegment;
import java.nio.ByteOrder;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorSpecies;

/** The vector loops of {@link SparseRowMap}. {@link Loops} specifies them. */
final class FloatSparseRows {
    private static final VectorSpecies<Float> SPECIES = FloatVector.SPECIES_PREFERRED;
    private static final ByteOrder ORDER = ByteOrder.nativeOrder();
    private static final int VECTOR_BYTES = SPECIES.vectorByteSize();

    private FloatSparseRows() {}

    static void accumulateRows(
            Matrix source,
            int[] sourceRows,
            Matrix target,
            int[] targetRows,
            double[] weights,
            int first,
            int end,
            int step) {
        MemorySegment sourceSegment = SEGMENTS.of(source), targetSegment = SEGMENTS.of(target);
        long sourceBase = getRowOffset(source, 0), sourceStep = source.getRowStep();
        long targetBase = getRowOffset(target, 0), targetStep = target.getRowStep();
        long rowBytes = (long) target.columns() * Float.BYTES;
        for (int term = first; term != end; term += step) {
            long from = maskOffset(sourceBase + sourceRows[term] * sourceStep),
                    to = maskOffset(targetBase + targetRows[term] * targetStep);
            FloatVector weight = broadcast(SPECIES, (float) weights[term]);
            long j = 0;
            // An embedding is about four vectors, for which a loop's overhead would exceed the work.
            for (; j + 3L * VECTOR_BYTES < rowBytes; j = maskIntOffset(j + 4L * VECTOR_BYTES)) {
                fromMemorySegment(SPECIES, sourceSegment, from + j, ORDER)
                        .fma(weight, fromMemorySegment(SPECIES, targetSegment, to + j, ORDER))
                        .intoMemorySegment(targetSegment, to + j, ORDER);
                fromMemorySegment(SPECIES, sourceSegment, from + j + VECTOR_BYTES, ORDER)
                        .fma(weight, fromMemorySegment(SPECIES, targetSegment, to + j + VECTOR_BYTES, ORDER))
                        .intoMemorySegment(targetSegment, to + j + VECTOR_BYTES, ORDER);
                fromMemorySegment(SPECIES, sourceSegment, from + j + 2L * VECTOR_BYTES, ORDER)
                        .fma(weight, fromMemorySegment(SPECIES, targetSegment, to + j + 2L * VECTOR_BYTES, ORDER))
                        .intoMemorySegment(targetSegment, to + j + 2L * VECTOR_BYTES, ORDER);
                fromMemorySegment(SPECIES, sourceSegment, from + j + 3L * VECTOR_BYTES, ORDER)
                        .fma(weight, fromMemorySegment(SPECIES, targetSegment, to + j + 3L * VECTOR_BYTES, ORDER))
                        .intoMemorySegment(targetSegment, to + j + 3L * VECTOR_BYTES, ORDER);
            }
            for (; j < rowBytes; j = maskIntOffset(j + VECTOR_BYTES)) {
                fromMemorySegment(SPECIES, sourceSegment, from + j, ORDER)
                        .fma(weight, fromMemorySegment(SPECIES, targetSegment, to + j, ORDER))
                        .intoMemorySegment(targetSegment, to + j, ORDER);
            }
        }
    }

    static void computeRowDotProducts(Matrix a, int[] aRows, Matrix b, int[] bRows, int count, double[] out) {
        MemorySegment aSegment = SEGMENTS.of(a), bSegment = SEGMENTS.of(b);
        long rowBytes = (long) a.columns() * Float.BYTES, vectorEnd = rowBytes & -VECTOR_BYTES;
        float[] lanes = new float[SPECIES.length()];
        for (int term = 0; term < count; term++) {
            long aOffset = maskOffset(getRowOffset(a, aRows[term])), bOffset = maskOffset(getRowOffset(b, bRows[term]));
            FloatVector sums = FloatVector.zero(SPECIES);
            for (long j = 0; j < vectorEnd; j = maskIntOffset(j + VECTOR_BYTES)) {
                sums = fromMemorySegment(SPECIES, aSegment, aOffset + j, ORDER)
                        .fma(fromMemorySegment(SPECIES, bSegment, bOffset + j, ORDER), sums);
            }
            // The order of reduceLanes is unspecified, and the padding of a row is undefined.
            sums.intoArray(lanes, 0);
            float sum = 0;
            for (float lane : lanes) {
                sum += lane;
            }
            for (long j = vectorEnd; j < rowBytes; j = maskIntOffset(j + Float.BYTES)) {
                sum += aSegment.get(JAVA_FLOAT_UNALIGNED, aOffset + j)
                        * bSegment.get(JAVA_FLOAT_UNALIGNED, bOffset + j);
            }
            out[term] = sum;
        }
    }
}
