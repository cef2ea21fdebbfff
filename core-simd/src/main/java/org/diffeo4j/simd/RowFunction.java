package org.diffeo4j.simd;

/**
 * A function of a single row, for low-latency inference. Its parameters are packed on the heap, so it needs no
 * workspace or native access, and {@link #apply} does not allocate. An instance holds scratch memory and is not
 * thread-safe: each thread needs a {@link #copy}.
 */
public interface RowFunction {
    /**
     * Returns the function that multiplies a row by a copy of {@code matrix}.
     *
     * @param matrix {@code inputCount} x {@code outputCount} elements in row-major order
     * @throws IllegalArgumentException if a count is less than 1, or {@code matrix} has the wrong length
     */
    static RowFunction createLinear(Precision precision, int inputCount, int outputCount, double[] matrix) {
        requireShape("matrix", matrix, inputCount, outputCount);
        return SimdRuntime.getLoops(precision).createLinearRowFunction(inputCount, outputCount, matrix);
    }

    /**
     * Returns the function that maps a row x to K(x, controls) momenta. The arrays are copied.
     *
     * @param controls n x {@code inputCount} elements in row-major order, with n at least 1
     * @param momenta n x {@code outputCount} elements in row-major order
     * @throws IllegalArgumentException if a count is less than 1, an array has the wrong length, or the kernel has
     *     neither 1 nor {@code inputCount} scales
     */
    static RowFunction createKernelSum(
            Precision precision,
            RadialKernel kernel,
            int inputCount,
            double[] controls,
            int outputCount,
            double[] momenta) {
        int controlCount = controls.length / Math.max(1, inputCount);
        requireShape("controls", controls, controlCount, inputCount);
        requireShape("momenta", momenta, controlCount, outputCount);
        return SimdRuntime.getLoops(precision)
                .createKernelSumRowFunction(
                        kernel.radial(), kernel.computeInverseScales(inputCount), controls, outputCount, momenta);
    }

    /**
     * Reads the inputs from the start of {@code input}, and writes the outputs to the start of {@code output}, which
     * must be a different array. The inputs are not checked for NaN or infinity.
     */
    void apply(double[] input, double[] output);

    /** Returns a function that shares this one's parameters and can be used concurrently with it. */
    RowFunction copy();

    private static void requireShape(String name, double[] elements, int rowCount, int columnCount) {
        if (rowCount < 1 || columnCount < 1 || elements.length != (long) rowCount * columnCount) {
            throw new IllegalArgumentException(
                    "%s must have %d x %d elements, with both dimensions at least 1, but had %d"
                            .formatted(name, rowCount, columnCount, elements.length));
        }
    }
}
