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

/** Vector loops for pairwise distances and their gradients, as specified in {@link Loops}. */
final class FloatDistances {
    private static final VectorSpecies<Float> SPECIES = FloatVector.SPECIES_PREFERRED;
    private static final ByteOrder ORDER = ByteOrder.nativeOrder();
    private static final int VECTOR_BYTES = SPECIES.vectorByteSize();
    private static final int ELEMENT_BYTES = Float.BYTES;
    private static final float HALF = (float) 0.5;

    private FloatDistances() {}

    static float normalizePoints(Matrix points, Matrix center, Matrix weights) {
        MemorySegment pointSegment = SEGMENTS.of(points),
                centerSegment = SEGMENTS.of(center),
                weightSegment = SEGMENTS.of(weights);
        long centerOffset = maskOffset(getRowOffset(center, 0)), weightOffset = maskOffset(getRowOffset(weights, 0));
        for (int i = 0, end = weights.columns() * ELEMENT_BYTES; i < points.rows(); i++) {
            long offset = maskOffset(getRowOffset(points, i));
            for (long k = 0; k < end; k = maskIntOffset(k + VECTOR_BYTES)) {
                fromMemorySegment(SPECIES, pointSegment, offset + k, ORDER)
                        .sub(fromMemorySegment(SPECIES, centerSegment, centerOffset + k, ORDER))
                        .mul(fromMemorySegment(SPECIES, weightSegment, weightOffset + k, ORDER))
                        .intoMemorySegment(pointSegment, offset + k, ORDER);
            }
        }
        return appendNorms(points, weights.columns() * ELEMENT_BYTES);
    }

    /** Uses scalar arithmetic, because the order of a vector's lane reduction is unspecified. */
    private static float appendNorms(Matrix points, int end) {
        MemorySegment pointSegment = SEGMENTS.of(points);
        float maxSquaredNorm = 0;
        for (int i = 0; i < points.rows(); i++) {
            long offset = maskOffset(getRowOffset(points, i));
            float s0 = 0, s1 = 0, s2 = 0, s3 = 0;
            int k = 0;
            for (; k <= end - 4 * ELEMENT_BYTES; k += 4 * ELEMENT_BYTES) {
                s0 += readSquared(pointSegment, offset + maskIntOffset(k));
                s1 += readSquared(pointSegment, offset + maskIntOffset(k) + ELEMENT_BYTES);
                s2 += readSquared(pointSegment, offset + maskIntOffset(k) + 2L * ELEMENT_BYTES);
                s3 += readSquared(pointSegment, offset + maskIntOffset(k) + 3L * ELEMENT_BYTES);
            }
            for (; k < end; k += ELEMENT_BYTES) {
                s0 += readSquared(pointSegment, offset + maskIntOffset(k));
            }
            float squaredNorm = (s0 + s1) + (s2 + s3);
            pointSegment.set(JAVA_FLOAT_UNALIGNED, offset + maskIntOffset(end), 1);
            pointSegment.set(JAVA_FLOAT_UNALIGNED, offset + maskIntOffset(end) + ELEMENT_BYTES, -HALF * squaredNorm);
            maxSquaredNorm = Math.max(maxSquaredNorm, squaredNorm);
        }
        return maxSquaredNorm;
    }

    private static float readSquared(MemorySegment segment, long offset) {
        float element = segment.get(JAVA_FLOAT_UNALIGNED, offset);
        return element * element;
    }

    static void convertSumsToGradient(Matrix points, Matrix weights, Matrix sums) {
        MemorySegment pointSegment = SEGMENTS.of(points),
                weightSegment = SEGMENTS.of(weights),
                sumSegment = SEGMENTS.of(sums);
        long weightOffset = maskOffset(getRowOffset(weights, 0));
        for (int i = 0, end = weights.columns() * ELEMENT_BYTES; i < sums.rows(); i++) {
            long pointOffset = maskOffset(getRowOffset(points, i)), sumOffset = maskOffset(getRowOffset(sums, i));
            float total = sumSegment.get(JAVA_FLOAT_UNALIGNED, sumOffset + maskIntOffset(end));
            for (long k = 0; k < end; k = maskIntOffset(k + VECTOR_BYTES)) {
                fromMemorySegment(SPECIES, pointSegment, pointOffset + k, ORDER)
                        .fma(broadcast(SPECIES, -total), fromMemorySegment(SPECIES, sumSegment, sumOffset + k, ORDER))
                        .mul(fromMemorySegment(SPECIES, weightSegment, weightOffset + k, ORDER)
                                .mul(HALF))
                        .intoMemorySegment(sumSegment, sumOffset + k, ORDER);
            }
        }
    }

    static void computeSquaredDistances(Matrix x, Matrix controls, Matrix weights, Matrix out) {
        // Four rows at a time hide the latency of the accumulation. Indices past the end are clamped to the last row.
        for (int i = 0, lastRow = out.rows() - 1; i <= lastRow; i += 4) {
            computeSquaredDistances(
                    x,
                    controls,
                    weights,
                    out,
                    i,
                    Math.min(i + 1, lastRow),
                    Math.min(i + 2, lastRow),
                    Math.min(i + 3, lastRow));
        }
    }

    private static void computeSquaredDistances(
            Matrix x, Matrix controls, Matrix weights, Matrix out, int row0, int row1, int row2, int row3) {
        MemorySegment xSegment = SEGMENTS.of(x),
                controlSegment = SEGMENTS.of(controls),
                weightSegment = SEGMENTS.of(weights),
                outSegment = SEGMENTS.of(out);
        long x0 = maskOffset(getRowOffset(x, row0)),
                x1 = maskOffset(getRowOffset(x, row1)),
                x2 = maskOffset(getRowOffset(x, row2)),
                x3 = maskOffset(getRowOffset(x, row3)),
                weightOffset = maskOffset(getRowOffset(weights, 0));
        long controlRowStep = controls.getRowStep();
        for (int j = 0; j < out.columns() * ELEMENT_BYTES; j += VECTOR_BYTES) {
            FloatVector s0 = FloatVector.zero(SPECIES), s1 = s0, s2 = s0, s3 = s0;
            long offset = getRowOffset(controls, 0) + j;
            for (int k = 0; k < weights.columns() * ELEMENT_BYTES; k += ELEMENT_BYTES, offset += controlRowStep) {
                FloatVector control = fromMemorySegment(SPECIES, controlSegment, maskOffset(offset), ORDER);
                float weight = weightSegment.get(JAVA_FLOAT_UNALIGNED, weightOffset + maskIntOffset(k));
                FloatVector t0 = control.sub(xSegment.get(JAVA_FLOAT_UNALIGNED, x0 + maskIntOffset(k)))
                        .mul(weight);
                FloatVector t1 = control.sub(xSegment.get(JAVA_FLOAT_UNALIGNED, x1 + maskIntOffset(k)))
                        .mul(weight);
                FloatVector t2 = control.sub(xSegment.get(JAVA_FLOAT_UNALIGNED, x2 + maskIntOffset(k)))
                        .mul(weight);
                FloatVector t3 = control.sub(xSegment.get(JAVA_FLOAT_UNALIGNED, x3 + maskIntOffset(k)))
                        .mul(weight);
                s0 = t0.fma(t0, s0);
                s1 = t1.fma(t1, s1);
                s2 = t2.fma(t2, s2);
                s3 = t3.fma(t3, s3);
            }
            s0.mul(HALF).intoMemorySegment(outSegment, maskOffset(getRowOffset(out, row0)) + maskIntOffset(j), ORDER);
            s1.mul(HALF).intoMemorySegment(outSegment, maskOffset(getRowOffset(out, row1)) + maskIntOffset(j), ORDER);
            s2.mul(HALF).intoMemorySegment(outSegment, maskOffset(getRowOffset(out, row2)) + maskIntOffset(j), ORDER);
            s3.mul(HALF).intoMemorySegment(outSegment, maskOffset(getRowOffset(out, row3)) + maskIntOffset(j), ORDER);
        }
    }

    static void accumulateDifferences(Matrix x, Matrix c, Matrix weights, Matrix w, Matrix dx, Matrix dc) {
        for (int k = 0; k < weights.columns() * ELEMENT_BYTES; k += VECTOR_BYTES) {
            for (int i = 0; i < w.rows(); i += 2) {
                accumulateDifferences(x, c, weights, w, dx, dc, i, k);
            }
        }
    }

    /** Processes one vector of coordinates, at byte offset {@code k}, of row {@code i} and of the next row if any. */
    private static void accumulateDifferences(
            Matrix x, Matrix c, Matrix weights, Matrix w, Matrix dx, Matrix dc, int i, int k) {
        MemorySegment controlSegment = SEGMENTS.of(c),
                wSegment = SEGMENTS.of(w),
                dxSegment = SEGMENTS.of(dx),
                dcSegment = SEGMENTS.of(dc);
        int nextRow = Math.min(i + 1, w.rows() - 1);
        FloatVector weight = fromMemorySegment(
                SPECIES, SEGMENTS.of(weights), maskOffset(getRowOffset(weights, 0)) + maskIntOffset(k), ORDER);
        FloatVector nextWeight = weight.mul((float) (nextRow - i));
        FloatVector x0 =
                fromMemorySegment(SPECIES, SEGMENTS.of(x), maskOffset(getRowOffset(x, i)) + maskIntOffset(k), ORDER);
        FloatVector x1 = fromMemorySegment(
                SPECIES, SEGMENTS.of(x), maskOffset(getRowOffset(x, nextRow)) + maskIntOffset(k), ORDER);
        FloatVector s0 =
                fromMemorySegment(SPECIES, dxSegment, maskOffset(getRowOffset(dx, i)) + maskIntOffset(k), ORDER);
        FloatVector s1 =
                fromMemorySegment(SPECIES, dxSegment, maskOffset(getRowOffset(dx, nextRow)) + maskIntOffset(k), ORDER);
        long w0 = maskOffset(getRowOffset(w, i)),
                w1 = maskOffset(getRowOffset(w, nextRow)),
                cOffset = getRowOffset(c, 0) + k,
                dcOffset = getRowOffset(dc, 0) + k;
        long cRowStep = c.getRowStep(), dcRowStep = dc.getRowStep();
        for (int j = 0, end = w.columns() * ELEMENT_BYTES;
                j < end;
                j += ELEMENT_BYTES, cOffset += cRowStep, dcOffset += dcRowStep) {
            FloatVector control = fromMemorySegment(SPECIES, controlSegment, maskOffset(cOffset), ORDER);
            FloatVector t0 = x0.sub(control).mul(weight).mul(wSegment.get(JAVA_FLOAT_UNALIGNED, w0 + maskIntOffset(j)));
            FloatVector t1 =
                    x1.sub(control).mul(nextWeight).mul(wSegment.get(JAVA_FLOAT_UNALIGNED, w1 + maskIntOffset(j)));
            s0 = s0.sub(t0);
            s1 = s1.sub(t1);
            fromMemorySegment(SPECIES, dcSegment, maskOffset(dcOffset), ORDER)
                    .add(t0.add(t1))
                    .intoMemorySegment(dcSegment, maskOffset(dcOffset), ORDER);
        }
        s1.intoMemorySegment(dxSegment, maskOffset(getRowOffset(dx, nextRow)) + maskIntOffset(k), ORDER);
        s0.intoMemorySegment(dxSegment, maskOffset(getRowOffset(dx, i)) + maskIntOffset(k), ORDER);
    }
}
