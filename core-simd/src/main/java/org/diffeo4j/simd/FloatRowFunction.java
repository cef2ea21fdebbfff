package org.diffeo4j.simd;

import static jdk.incubator.vector.FloatVector.broadcast;
import static jdk.incubator.vector.FloatVector.fromArray;

import java.util.Arrays;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorSpecies;
import org.jspecify.annotations.Nullable;

/**
 * A {@link RowFunction} on packed parameters. Each parameter is read once per call, so cache bandwidth is the bottleneck:
 * they are stored in access order, in panels one vector wide, and four accumulators hide the latency.
 */
final class FloatRowFunction implements RowFunction {
    private static final VectorSpecies<Float> SPECIES = FloatVector.SPECIES_PREFERRED;
    private static final int LANES = SPECIES.length();
    private static final int ACCUMULATOR_COUNT = 4;

    /** The control points, one per column, centered on their median and divided by the kernel's scales. */
    private record PackedControls(Radial radial, double[] center, double[] inverseScales, float[] panels) {}

    private final @Nullable PackedControls controls;
    private final float[] matrix;
    private final int inputCount;
    private final int termCount;
    private final int outputCount;
    private final float[] point;
    private final float[] factors;
    private final float[] sums;

    private FloatRowFunction(
            @Nullable PackedControls controls, float[] matrix, int inputCount, int termCount, int outputCount) {
        this.controls = controls;
        this.matrix = matrix;
        this.inputCount = inputCount;
        this.termCount = termCount;
        this.outputCount = outputCount;
        point = new float[roundUp(inputCount, ACCUMULATOR_COUNT)];
        factors = new float[roundUp(termCount, ACCUMULATOR_COUNT * LANES) + LANES];
        sums = new float[roundUp(outputCount, LANES)];
    }

    static RowFunction createLinear(int inputCount, int outputCount, double[] weights) {
        return new FloatRowFunction(
                null, packPanels(weights, inputCount, outputCount), inputCount, inputCount, outputCount);
    }

    static RowFunction createKernelSum(
            Radial radial, double[] inverseScales, double[] points, int outputCount, double[] momenta) {
        int inputCount = inverseScales.length, controlCount = points.length / inputCount;
        double[] center = new double[inputCount], transposedControls = new double[points.length];
        for (int k = 0; k < inputCount; k++) {
            double[] coordinate = new double[controlCount];
            for (int j = 0; j < controlCount; j++) {
                coordinate[j] = points[j * inputCount + k];
            }
            Arrays.sort(coordinate);
            center[k] = coordinate[controlCount / 2];
            for (int j = 0; j < controlCount; j++) {
                transposedControls[k * controlCount + j] = (points[j * inputCount + k] - center[k]) * inverseScales[k];
            }
        }
        PackedControls controls = new PackedControls(
                radial, center, inverseScales, packPanels(transposedControls, inputCount, controlCount));
        return new FloatRowFunction(
                controls, packPanels(momenta, controlCount, outputCount), inputCount, controlCount, outputCount);
    }

    @Override
    public RowFunction copy() {
        return new FloatRowFunction(controls, matrix, inputCount, termCount, outputCount);
    }

    @Override
    public void apply(double[] input, double[] output) {
        if (controls == null) {
            for (int k = 0; k < inputCount; k++) {
                factors[k] = (float) input[k];
            }
        } else {
            for (int k = 0; k < inputCount; k++) {
                point[k] = (float) ((input[k] - controls.center[k]) * controls.inverseScales[k]);
            }
            computeSquaredDistances(point, controls.panels, factors);
            FloatRadial.applyProfile(controls.radial, factors, roundUp(termCount, LANES));
        }
        multiply(factors, roundUp(termCount, ACCUMULATOR_COUNT), matrix, sums);
        for (int k = 0; k < outputCount; k++) {
            output[k] = sums[k];
        }
    }

    private static void computeSquaredDistances(float[] x, float[] panels, float[] squaredDistances) {
        for (int j = 0, start = 0; start < panels.length; j += LANES, start += x.length * LANES) {
            FloatVector s0 = FloatVector.zero(SPECIES), s1 = s0, s2 = s0, s3 = s0;
            for (int k = 0; k < x.length; k += ACCUMULATOR_COUNT) {
                int index = start + k * LANES;
                FloatVector t0 = fromArray(SPECIES, panels, index).sub(x[k]);
                FloatVector t1 = fromArray(SPECIES, panels, index + LANES).sub(x[k + 1]);
                FloatVector t2 = fromArray(SPECIES, panels, index + 2 * LANES).sub(x[k + 2]);
                FloatVector t3 = fromArray(SPECIES, panels, index + 3 * LANES).sub(x[k + 3]);
                s0 = t0.fma(t0, s0);
                s1 = t1.fma(t1, s1);
                s2 = t2.fma(t2, s2);
                s3 = t3.fma(t3, s3);
            }
            s0.add(s1).add(s2.add(s3)).intoArray(squaredDistances, j);
        }
    }

    private static void multiply(float[] x, int depth, float[] panels, float[] output) {
        for (int j = 0; j < output.length; j += LANES) {
            FloatVector s0 = FloatVector.zero(SPECIES), s1 = s0, s2 = s0, s3 = s0;
            for (int k = 0; k < depth; k += ACCUMULATOR_COUNT) {
                int index = j * depth + k * LANES;
                s0 = fromArray(SPECIES, panels, index).fma(broadcast(SPECIES, x[k]), s0);
                s1 = fromArray(SPECIES, panels, index + LANES).fma(broadcast(SPECIES, x[k + 1]), s1);
                s2 = fromArray(SPECIES, panels, index + 2 * LANES).fma(broadcast(SPECIES, x[k + 2]), s2);
                s3 = fromArray(SPECIES, panels, index + 3 * LANES).fma(broadcast(SPECIES, x[k + 3]), s3);
            }
            s0.add(s1).add(s2.add(s3)).intoArray(output, j);
        }
    }

    /** Packs a row-major matrix into zero-padded panels. */
    private static float[] packPanels(double[] elements, int rowCount, int columnCount) {
        int depth = roundUp(rowCount, ACCUMULATOR_COUNT);
        float[] panels = new float[Math.multiplyExact(depth, roundUp(columnCount, LANES))];
        for (int k = 0; k < rowCount; k++) {
            for (int j = 0; j < columnCount; j++) {
                panels[(j - j % LANES) * depth + k * LANES + j % LANES] = (float) elements[k * columnCount + j];
            }
        }
        return panels;
    }

    private static int roundUp(int value, int powerOfTwo) {
        return (value + powerOfTwo - 1) & -powerOfTwo;
    }
}
