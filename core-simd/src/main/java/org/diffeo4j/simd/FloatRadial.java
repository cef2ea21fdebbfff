package org.diffeo4j.simd;

import static jdk.incubator.vector.FloatVector.broadcast;
import static jdk.incubator.vector.FloatVector.fromMemorySegment;
import static jdk.incubator.vector.VectorOperators.EQ;
import static jdk.incubator.vector.VectorOperators.LSHL;
import static org.diffeo4j.simd.MatrixAddressing.SEGMENTS;
import static org.diffeo4j.simd.MatrixAddressing.getRowOffset;
import static org.diffeo4j.simd.MatrixAddressing.maskIntOffset;
import static org.diffeo4j.simd.MatrixAddressing.maskOffset;

import java.lang.foreign.MemorySegment;
import java.nio.ByteOrder;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.IntVector;
import jdk.incubator.vector.VectorSpecies;
import org.jspecify.annotations.Nullable;

/**
 * Vector loops that map squared distances to kernel values and slopes. The exponential is implemented here: it is
 * faster than the JDK's and returns the same bits before and after JIT compilation.
 *
 * <p>Slopes are computed in a second pass over a chunk that is still in L1, because a fused loop would run out of
 * registers. No vector is passed to a helper method, because it would be boxed if C2 did not inline the call.
 */
final class FloatRadial {
    private static final VectorSpecies<Float> SPECIES = FloatVector.SPECIES_PREFERRED;
    private static final ByteOrder ORDER = ByteOrder.nativeOrder();
    private static final int VECTOR_BYTES = SPECIES.vectorByteSize();
    private static final boolean SINGLE_PRECISION = Float.BYTES == 4;
    private static final int ELEMENT_SHIFT = SINGLE_PRECISION ? 2 : 3;

    /** The kernel is exactly 0 at and beyond this exponent, which avoids slow subnormal products. */
    private static final float CUTOFF_EXPONENT = SINGLE_PRECISION ? 44 : 300;

    private static final float MINUS_LOG2_E = (float) (-1 / Math.log(2));

    /** Adding this constant rounds to the nearest integer and leaves that integer in the low mantissa bits. */
    private static final float ROUNDING_BIAS = (float) Math.scalb(1.5, Float.PRECISION - 1);

    /**
     * The degree-5 minimax polynomial for 2^f, with relative error within 1e-7. The 64-bit loops use the degree-12
     * Taylor polynomial.
     */
    private static final double[] MINIMAX_COEFFICIENTS = {
        1, 0.693146978, 0.240222421, 0.0555073375, 0.00967151292, 0.00132647274
    };

    private static final float E1 = computeExp2Coefficient(1),
            E2 = computeExp2Coefficient(2),
            E3 = computeExp2Coefficient(3),
            E4 = computeExp2Coefficient(4),
            E5 = computeExp2Coefficient(5),
            E6 = computeExp2Coefficient(6);
    private static final float E7 = computeExp2Coefficient(7),
            E8 = computeExp2Coefficient(8),
            E9 = computeExp2Coefficient(9),
            E10 = computeExp2Coefficient(10),
            E11 = computeExp2Coefficient(11),
            E12 = computeExp2Coefficient(12);

    /** Subtracted from the exponential to make it 0 at {@link #CUTOFF_EXPONENT}, which is cheaper than a comparison. */
    private static final float CUTOFF_VALUE = computeCutoffValue();

    private static final long CHUNK_BYTES = (long) Loops.SCRATCH_ROW_LENGTH / 2 * Float.BYTES;

    private FloatRadial() {}

    static void applyProfile(
            Radial radial, Matrix squaredDistances, Matrix values, @Nullable Matrix factors, Matrix scratchRow) {
        long end = (long) values.rows() * values.stride() * Float.BYTES;
        for (long offset = 0; offset < end; offset += CHUNK_BYTES) {
            int byteCount = (int) Math.min(CHUNK_BYTES, end - offset);
            computeValues(radial, null, squaredDistances, values, offset, scratchRow, byteCount);
            if (factors != null) {
                multiplyBySlopes(radial, scratchRow, factors, offset, byteCount);
            }
        }
    }

    /** Maps the first {@code count} elements, a whole number of vectors, in place. The array needs one more vector. */
    static void applyProfile(Radial radial, float[] elements, int count) {
        computeValues(radial, elements, null, null, 0, null, count * Float.BYTES);
    }

    /**
     * Maps {@code elements} in place if it is not null. Otherwise maps one chunk of a tile, and stores each u and its
     * exponential in {@code scratchRow}.
     */
    private static void computeValues(
            Radial radial,
            float @Nullable [] elements,
            @Nullable Matrix squaredDistances,
            @Nullable Matrix values,
            long offset,
            @Nullable Matrix scratchRow,
            int byteCount) {
        MemorySegment source = SEGMENTS.of(squaredDistances),
                target = SEGMENTS.of(values),
                scratchSegment = SEGMENTS.of(scratchRow);
        long sourceOffset = maskOffset(getRowOffset(squaredDistances, 0) + offset),
                targetOffset = maskOffset(getRowOffset(values, 0) + offset),
                scratchOffset = maskOffset(getRowOffset(scratchRow, 0));
        boolean gaussian = radial == Radial.GAUSSIAN;
        float p1 = getValueCoefficient(radial, 1),
                p2 = getValueCoefficient(radial, 2),
                p3 = getValueCoefficient(radial, 3),
                p4 = getValueCoefficient(radial, 4);
        IntVector limit = broadcast(SPECIES, gaussian ? 2 * CUTOFF_EXPONENT : CUTOFF_EXPONENT * CUTOFF_EXPONENT)
                .reinterpretAsInts();
        FloatVector u = FloatVector.zero(SPECIES);
        // Software pipelining: the square root of the next vector overlaps the polynomial of the current one.
        for (long nextOffset = 0, i = 0;
                nextOffset <= byteCount;
                i = nextOffset, nextOffset = maskIntOffset(nextOffset + VECTOR_BYTES)) {
            FloatVector nextU = elements == null
                    ? fromMemorySegment(SPECIES, source, sourceOffset + nextOffset, ORDER)
                    : FloatVector.fromArray(SPECIES, elements, (int) nextOffset >> ELEMENT_SHIFT);
            // The integer minimum is one instruction, and clamps infinity and NaN to the cutoff.
            nextU = nextU.abs().reinterpretAsInts().min(limit).reinterpretAsFloats();
            nextU = gaussian ? nextU.mul((float) 0.5) : nextU.sqrt();
            // exp(-u) = 2^n 2^f, with integer n and |f| ≤ ½. Pairing the terms halves the dependency chain.
            FloatVector rounded = u.fma(MINUS_LOG2_E, ROUNDING_BIAS);
            FloatVector f = u.fma(
                    broadcast(SPECIES, MINUS_LOG2_E),
                    broadcast(SPECIES, ROUNDING_BIAS).sub(rounded));
            FloatVector square = f.mul(f), sum = f.fma(E5, E4);
            if (!SINGLE_PRECISION) {
                FloatVector highOrderTerms =
                        square.fma(broadcast(SPECIES, E12), f.fma(E11, E10)).fma(square, f.fma(E9, E8));
                sum = highOrderTerms.fma(square, f.fma(E7, E6)).fma(square, sum);
            }
            sum = sum.fma(square, f.fma(E3, E2)).fma(square, f.fma(E1, 1));
            IntVector n = rounded.reinterpretAsInts().lanewise(LSHL, Float.PRECISION - 1);
            FloatVector exponential =
                    sum.reinterpretAsInts().add(n).reinterpretAsFloats().sub(CUTOFF_VALUE);
            FloatVector value = exponential;
            if (!gaussian) {
                FloatVector p = u.fma(p4, p3).fma(u, broadcast(SPECIES, p2)).fma(u, broadcast(SPECIES, p1));
                value = p.fma(u, broadcast(SPECIES, 1)).mul(exponential);
            }
            if (elements == null) {
                u.intoMemorySegment(scratchSegment, scratchOffset + i, ORDER);
                exponential.intoMemorySegment(scratchSegment, scratchOffset + i + CHUNK_BYTES, ORDER);
                value.intoMemorySegment(target, targetOffset + i, ORDER);
            } else {
                value.intoArray(elements, (int) i >> ELEMENT_SHIFT);
            }
            u = nextU;
        }
    }

    private static void multiplyBySlopes(Radial radial, Matrix scratchRow, Matrix factors, long offset, int byteCount) {
        MemorySegment scratchSegment = SEGMENTS.of(scratchRow), factorSegment = SEGMENTS.of(factors);
        long scratchOffset = maskOffset(getRowOffset(scratchRow, 0)),
                factorOffset = maskOffset(getRowOffset(factors, 0) + offset);
        float q0 = getSlopeCoefficient(radial, 0),
                q1 = getSlopeCoefficient(radial, 1),
                q2 = getSlopeCoefficient(radial, 2),
                q3 = getSlopeCoefficient(radial, 3);
        boolean singularAtZero = radial == Radial.MATERN0;
        for (long i = 0; i < byteCount; i = maskIntOffset(i + VECTOR_BYTES)) {
            FloatVector u = fromMemorySegment(SPECIES, scratchSegment, scratchOffset + i, ORDER);
            FloatVector q = singularAtZero
                    ? broadcast(SPECIES, 1).div(u).blend(0, u.compare(EQ, 0))
                    : u.fma(q3, q2).fma(u.mul(u), u.fma(q1, q0));
            FloatVector exponential =
                    fromMemorySegment(SPECIES, scratchSegment, scratchOffset + i + CHUNK_BYTES, ORDER);
            exponential
                    .mul(fromMemorySegment(SPECIES, factorSegment, factorOffset + i, ORDER))
                    .mul(q)
                    .intoMemorySegment(factorSegment, factorOffset + i, ORDER);
        }
    }

    /** Runs during class initialization, while {@link #CUTOFF_VALUE} is still 0. */
    private static float computeCutoffValue() {
        float[] elements = new float[2 * SPECIES.length()];
        elements[0] = 2 * CUTOFF_EXPONENT;
        applyProfile(Radial.GAUSSIAN, elements, SPECIES.length());
        return elements[0];
    }

    private static float computeExp2Coefficient(int power) {
        double taylorCoefficient = 1;
        for (int k = 1; k <= power; k++) {
            taylorCoefficient *= Math.log(2) / k;
        }
        boolean isMinimax = SINGLE_PRECISION && power < MINIMAX_COEFFICIENTS.length;
        return (float) (isMinimax ? MINIMAX_COEFFICIENTS[power] : taylorCoefficient);
    }

    private static float getValueCoefficient(Radial radial, int power) {
        return (float) radial.getValueCoefficient(power);
    }

    private static float getSlopeCoefficient(Radial radial, int power) {
        return (float) radial.getSlopeCoefficient(power);
    }
}
