package org.diffeo4j.simd;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;
import static jdk.incubator.vector.FloatVector.broadcast;
import static jdk.incubator.vector.FloatVector.fromMemorySegment;
import static jdk.incubator.vector.VectorOperators.GT;
import static org.diffeo4j.simd.MatrixAddressing.SEGMENTS;
import static org.diffeo4j.simd.MatrixAddressing.getRowOffset;
import static org.diffeo4j.simd.MatrixAddressing.maskIntOffset;
import static org.diffeo4j.simd.MatrixAddressing.maskOffset;

import java.lang.foreign.MemorySegment;
import java.nio.ByteOrder;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorSpecies;
import org.diffeo4j.simd.DenseAlgebra.AdamStep;
import org.diffeo4j.simd.Matrix.Storage;

/** Elementwise vector loops, as specified in {@link Loops}. */
final class FloatElementwise {
    private static final VectorSpecies<Float> SPECIES = FloatVector.SPECIES_PREFERRED;
    private static final ByteOrder ORDER = ByteOrder.nativeOrder();
    private static final int VECTOR_BYTES = SPECIES.vectorByteSize();

    /** The minimum row length, in elements, at which a bulk copy amortizes its checks. */
    private static final int MIN_BULK_COPY_LENGTH = 12;

    private static final boolean SINGLE_PRECISION = Float.BYTES == 4;

    /** Adding and then subtracting this constant rounds to the nearest integer. */
    private static final float ROUNDING_BIAS = (float) (1.5 * Math.pow(2, SINGLE_PRECISION ? 23 : 52));

    /** Taylor coefficients of sin(2πt) / t in t², highest degree first. Accurate to rounding error for |t| ≤ ¼. */
    private static final float[] SINE_COEFFICIENTS = computeSineCoefficients(SINGLE_PRECISION ? 7 : 11);

    private FloatElementwise() {}

    static void copy(Matrix source, Matrix target) {
        boolean rowMajor = !source.isTransposed() && !target.isTransposed();
        boolean inWorkspace = source.getStorage() != Storage.CALLER && target.getStorage() != Storage.CALLER;
        boolean useBulkCopy = rowMajor && source.columns() >= MIN_BULK_COPY_LENGTH;
        if (inWorkspace
                && rowMajor
                && (target.getStorage() == Storage.PADDED || target.columns() % SPECIES.length() == 0)) {
            copyVectors(source, target);
        } else if (useBulkCopy || !inWorkspace) {
            copyChecked(source, target, useBulkCopy);
        } else {
            copyElements(source, target);
        }
    }

    private static void copyChecked(Matrix source, Matrix target, boolean useBulkCopy) {
        MemorySegment sourceSegment = source.getBaseSegment(), targetSegment = target.getBaseSegment();
        long sourceColumnStep = source.getColumnStep(),
                targetColumnStep = target.getColumnStep(),
                sourceRowStep = source.getRowStep(),
                targetRowStep = target.getRowStep();
        long sourceOffset = source.getOffset(), targetOffset = target.getOffset();
        for (int i = 0; i < source.rows(); i++, sourceOffset += sourceRowStep, targetOffset += targetRowStep) {
            if (useBulkCopy) {
                MemorySegment.copy(
                        sourceSegment,
                        sourceOffset,
                        targetSegment,
                        targetOffset,
                        (long) source.columns() * Float.BYTES);
            } else {
                for (int j = 0; j < source.columns(); j++) {
                    float element = sourceSegment.get(JAVA_FLOAT_UNALIGNED, sourceOffset + j * sourceColumnStep);
                    targetSegment.set(JAVA_FLOAT_UNALIGNED, targetOffset + j * targetColumnStep, element);
                }
            }
        }
    }

    private static void copyVectors(Matrix source, Matrix target) {
        MemorySegment sourceSegment = SEGMENTS.of(source), targetSegment = SEGMENTS.of(target);
        int rowsPerPass = countContiguousRows(target, source, source, source), end = getSpanBytes(target, rowsPerPass);
        for (int i = 0; i < target.rows(); i += rowsPerPass) {
            long sourceOffset = maskOffset(getRowOffset(source, i)), targetOffset = maskOffset(getRowOffset(target, i));
            for (long j = 0; j < end; j = maskIntOffset(j + VECTOR_BYTES)) {
                fromMemorySegment(SPECIES, sourceSegment, sourceOffset + j, ORDER)
                        .intoMemorySegment(targetSegment, targetOffset + j, ORDER);
            }
        }
    }

    private static void copyElements(Matrix source, Matrix target) {
        MemorySegment sourceSegment = SEGMENTS.of(source), targetSegment = SEGMENTS.of(target);
        long sourceColumnStep = source.getColumnStep(), targetColumnStep = target.getColumnStep();
        for (int i = 0; i < target.rows(); i++) {
            long sourceOffset = maskOffset(getRowOffset(source, i)), targetOffset = maskOffset(getRowOffset(target, i));
            for (int j = target.columns();
                    j > 0;
                    j--, sourceOffset += sourceColumnStep, targetOffset += targetColumnStep) {
                targetSegment.set(
                        JAVA_FLOAT_UNALIGNED,
                        maskOffset(targetOffset),
                        sourceSegment.get(JAVA_FLOAT_UNALIGNED, maskOffset(sourceOffset)));
            }
        }
    }

    static void combineLinearly(float alpha, Matrix a, float beta, Matrix b, Matrix out) {
        MemorySegment aSegment = SEGMENTS.of(a), bSegment = SEGMENTS.of(b), outSegment = SEGMENTS.of(out);
        int rowsPerPass = countContiguousRows(out, a, b, b), end = getSpanBytes(out, rowsPerPass);
        for (int i = 0; i < out.rows(); i += rowsPerPass) {
            long aOffset = maskOffset(getRowOffset(a, i)),
                    bOffset = maskOffset(getRowOffset(b, i)),
                    outOffset = maskOffset(getRowOffset(out, i));
            for (long j = 0; j < end; j = maskIntOffset(j + VECTOR_BYTES)) {
                FloatVector scaledB =
                        fromMemorySegment(SPECIES, bSegment, bOffset + j, ORDER).mul(beta);
                FloatVector sum = fromMemorySegment(SPECIES, aSegment, aOffset + j, ORDER)
                        .fma(broadcast(SPECIES, alpha), scaledB);
                sum.intoMemorySegment(outSegment, outOffset + j, ORDER);
            }
        }
    }

    static void multiplyElementwise(Matrix a, Matrix b, Matrix out) {
        MemorySegment aSegment = SEGMENTS.of(a), bSegment = SEGMENTS.of(b), outSegment = SEGMENTS.of(out);
        int rowsPerPass = countContiguousRows(out, a, b, b), end = getSpanBytes(out, rowsPerPass);
        for (int i = 0; i < out.rows(); i += rowsPerPass) {
            long aOffset = maskOffset(getRowOffset(a, i)),
                    bOffset = maskOffset(getRowOffset(b, i)),
                    outOffset = maskOffset(getRowOffset(out, i));
            for (long j = 0; j < end; j = maskIntOffset(j + VECTOR_BYTES)) {
                fromMemorySegment(SPECIES, aSegment, aOffset + j, ORDER)
                        .mul(fromMemorySegment(SPECIES, bSegment, bOffset + j, ORDER))
                        .intoMemorySegment(outSegment, outOffset + j, ORDER);
            }
        }
    }

    static void applyAdamStep(
            AdamStep step, Matrix gradient, Matrix firstMoment, Matrix secondMoment, Matrix parameters) {
        MemorySegment gSegment = SEGMENTS.of(gradient),
                mSegment = SEGMENTS.of(firstMoment),
                sSegment = SEGMENTS.of(secondMoment),
                vSegment = SEGMENTS.of(parameters);
        float beta1 = (float) step.beta1(), beta2 = (float) step.beta2();
        float learningRate = (float) step.learningRate(), epsilon = (float) step.epsilon();
        int rowsPerPass = countContiguousRows(parameters, gradient, firstMoment, secondMoment),
                end = getSpanBytes(parameters, rowsPerPass);
        for (int i = 0; i < parameters.rows(); i += rowsPerPass) {
            long gOffset = maskOffset(getRowOffset(gradient, i)),
                    mOffset = maskOffset(getRowOffset(firstMoment, i)),
                    sOffset = maskOffset(getRowOffset(secondMoment, i)),
                    vOffset = maskOffset(getRowOffset(parameters, i));
            for (long j = 0; j < end; j = maskIntOffset(j + VECTOR_BYTES)) {
                FloatVector g = fromMemorySegment(SPECIES, gSegment, gOffset + j, ORDER);
                FloatVector m = fromMemorySegment(SPECIES, mSegment, mOffset + j, ORDER)
                        .mul(beta1)
                        .add(g.mul(1 - beta1));
                FloatVector s = fromMemorySegment(SPECIES, sSegment, sOffset + j, ORDER)
                        .mul(beta2)
                        .add(g.mul(g).mul(1 - beta2));
                FloatVector v = fromMemorySegment(SPECIES, vSegment, vOffset + j, ORDER);
                m.intoMemorySegment(mSegment, mOffset + j, ORDER);
                s.intoMemorySegment(sSegment, sOffset + j, ORDER);
                v.sub(m.mul(learningRate).div(s.sqrt().add(epsilon))).intoMemorySegment(vSegment, vOffset + j, ORDER);
            }
        }
    }

    /** Returns the number of rows that one loop can traverse, including padding: all if the layouts match, else 1. */
    private static int countContiguousRows(Matrix result, Matrix a, Matrix b, Matrix c) {
        int stride = result.stride();
        boolean sameStride = a.stride() == stride && b.stride() == stride && c.stride() == stride;
        return sameStride
                        && result.getStorage() == Storage.PADDED
                        && result.rows() * result.getRowStep() < Integer.MAX_VALUE / 4
                ? result.rows()
                : 1;
    }

    private static int getSpanBytes(Matrix matrix, int rowCount) {
        return ((rowCount - 1) * matrix.stride() + matrix.columns()) * Float.BYTES;
    }

    /**
     * Vector loops for each {@link Activation}. The cosine is implemented here because the JDK's returns different bits
     * after JIT compilation.
     */
    static void applyActivation(Activation activation, boolean derivative, Matrix x, Matrix out) {
        for (int i = 0; i < out.rows(); i++) {
            if (activation == Activation.RELU) {
                applyRelu(derivative, x, out, i);
            } else {
                applyCosine(derivative ? 0.25f : 0, x, out, i);
            }
        }
    }

    private static void applyRelu(boolean derivative, Matrix x, Matrix out, int i) {
        MemorySegment xSegment = SEGMENTS.of(x), outSegment = SEGMENTS.of(out);
        long xOffset = maskOffset(getRowOffset(x, i)), outOffset = maskOffset(getRowOffset(out, i));
        for (long j = 0, end = (long) out.columns() * Float.BYTES; j < end; j = maskIntOffset(j + VECTOR_BYTES)) {
            FloatVector input = fromMemorySegment(SPECIES, xSegment, xOffset + j, ORDER);
            if (derivative) {
                broadcast(SPECIES, 0)
                        .blend(1, input.compare(GT, 0))
                        .intoMemorySegment(outSegment, outOffset + j, ORDER);
            } else {
                input.max(0).intoMemorySegment(outSegment, outOffset + j, ORDER);
            }
        }
    }

    /** The phase is in revolutions. For |t| ≤ ½, cos(2πt) = sin(2π(¼ - |t|)). */
    private static void applyCosine(float phase, Matrix x, Matrix out, int i) {
        MemorySegment xSegment = SEGMENTS.of(x), outSegment = SEGMENTS.of(out);
        long xOffset = maskOffset(getRowOffset(x, i)), outOffset = maskOffset(getRowOffset(out, i));
        for (long j = 0, end = (long) out.columns() * Float.BYTES; j < end; j = maskIntOffset(j + VECTOR_BYTES)) {
            FloatVector revolutions =
                    fromMemorySegment(SPECIES, xSegment, xOffset + j, ORDER).fma((float) (0.5 / Math.PI), phase);
            FloatVector t = revolutions
                    .sub(revolutions.add(ROUNDING_BIAS).sub(ROUNDING_BIAS))
                    .abs()
                    .neg()
                    .add(0.25f);
            FloatVector square = t.mul(t), sum = broadcast(SPECIES, 0);
            for (float coefficient : SINE_COEFFICIENTS) {
                sum = sum.fma(square, broadcast(SPECIES, coefficient));
            }
            sum.mul(t).intoMemorySegment(outSegment, outOffset + j, ORDER);
        }
    }

    private static float[] computeSineCoefficients(int termCount) {
        float[] coefficients = new float[termCount];
        double term = 2 * Math.PI;
        for (int k = 0; k < termCount; k++) {
            coefficients[termCount - 1 - k] = (float) term;
            term *= -4 * Math.PI * Math.PI / ((2 * k + 2) * (2 * k + 3));
        }
        return coefficients;
    }

    /**
     * Vector loops for the per-column piecewise linear functions specified in {@link Loops}. Writing them as sums of |x -
     * knot| avoids searches and gathers. Two result rows are computed at a time to hide the latency of the accumulation; a
     * trailing odd row is computed twice.
     */
    static void applyPiecewiseLinear(Matrix x, Matrix knots, Matrix weights, Matrix out) {
        for (int i = 0; i < out.rows(); i += 2) {
            applyPiecewiseLinear(x, knots, weights, out, i, Math.min(i + 1, out.rows() - 1));
        }
    }

    static void computePiecewiseLinearGradient(Matrix x, Matrix knots, Matrix gradient, Matrix out) {
        for (int k = 0; k < out.rows(); k += 2) {
            computePiecewiseLinearGradient(x, knots, gradient, out, k, Math.min(k + 1, out.rows() - 1));
        }
    }

    private static void applyPiecewiseLinear(
            Matrix x, Matrix knots, Matrix weights, Matrix out, int firstRow, int secondRow) {
        MemorySegment xSegment = SEGMENTS.of(x),
                knotSegment = SEGMENTS.of(knots),
                weightSegment = SEGMENTS.of(weights),
                outSegment = SEGMENTS.of(out);
        long knotRowStep = knots.getRowStep(), weightRowStep = weights.getRowStep();
        for (long j = 0, end = (long) out.columns() * Float.BYTES; j < end; j = maskIntOffset(j + VECTOR_BYTES)) {
            FloatVector x0 = fromMemorySegment(SPECIES, xSegment, maskOffset(getRowOffset(x, firstRow)) + j, ORDER),
                    s0 = x0;
            FloatVector x1 = fromMemorySegment(SPECIES, xSegment, maskOffset(getRowOffset(x, secondRow)) + j, ORDER),
                    s1 = x1;
            long knotOffset = maskOffset(getRowOffset(knots, 0)) + j, weightOffset = getRowOffset(weights, 0) + j;
            for (long k = knots.rows();
                    k > 0;
                    k = maskIntOffset(k - 1), knotOffset += knotRowStep, weightOffset += weightRowStep) {
                FloatVector knot = fromMemorySegment(SPECIES, knotSegment, maskOffset(knotOffset), ORDER),
                        absKnot = knot.abs();
                FloatVector weight = fromMemorySegment(SPECIES, weightSegment, maskOffset(weightOffset), ORDER);
                s0 = x0.sub(knot).abs().sub(absKnot).fma(weight, s0);
                s1 = x1.sub(knot).abs().sub(absKnot).fma(weight, s1);
            }
            s0.intoMemorySegment(outSegment, maskOffset(getRowOffset(out, firstRow)) + j, ORDER);
            s1.intoMemorySegment(outSegment, maskOffset(getRowOffset(out, secondRow)) + j, ORDER);
        }
    }

    private static void computePiecewiseLinearGradient(
            Matrix x, Matrix knots, Matrix gradient, Matrix out, int firstRow, int secondRow) {
        MemorySegment xSegment = SEGMENTS.of(x),
                knotSegment = SEGMENTS.of(knots),
                gradientSegment = SEGMENTS.of(gradient),
                outSegment = SEGMENTS.of(out);
        long xRowStep = x.getRowStep(), gradientRowStep = gradient.getRowStep();
        for (long j = 0, end = (long) out.columns() * Float.BYTES; j < end; j = maskIntOffset(j + VECTOR_BYTES)) {
            FloatVector
                    k0 = fromMemorySegment(SPECIES, knotSegment, maskOffset(getRowOffset(knots, firstRow)) + j, ORDER),
                    s0 = FloatVector.zero(SPECIES);
            FloatVector
                    k1 = fromMemorySegment(SPECIES, knotSegment, maskOffset(getRowOffset(knots, secondRow)) + j, ORDER),
                    s1 = s0;
            long xOffset = maskOffset(getRowOffset(x, 0)) + j, gradientOffset = getRowOffset(gradient, 0) + j;
            for (long i = x.rows();
                    i > 0;
                    i = maskIntOffset(i - 1), xOffset += xRowStep, gradientOffset += gradientRowStep) {
                FloatVector input = fromMemorySegment(SPECIES, xSegment, maskOffset(xOffset), ORDER);
                FloatVector outputGradient =
                        fromMemorySegment(SPECIES, gradientSegment, maskOffset(gradientOffset), ORDER);
                s0 = input.sub(k0).abs().sub(k0.abs()).fma(outputGradient, s0);
                s1 = input.sub(k1).abs().sub(k1.abs()).fma(outputGradient, s1);
            }
            s0.intoMemorySegment(outSegment, maskOffset(getRowOffset(out, firstRow)) + j, ORDER);
            s1.intoMemorySegment(outSegment, maskOffset(getRowOffset(out, secondRow)) + j, ORDER);
        }
    }
}
