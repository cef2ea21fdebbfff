package org.diffeo4j.simd;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** An immutable radial profile with either one shared length scale or one per input coordinate. */
public final class RadialKernel {
    private final Radial radial;
    private final double[] scales;

    private RadialKernel(Radial radial, double[] scales) {
        if (scales.length == 0) {
            throw new IllegalArgumentException("a kernel needs one scale, or one for each input");
        }
        for (double scale : scales) {
            if (!(scale > 0) || Double.isInfinite(scale)) {
                throw new IllegalArgumentException("scale must be positive and finite, but was " + scale);
            }
        }
        this.radial = radial;
        this.scales = scales;
    }

    /**
     * Returns a kernel with a copy of the given scales.
     *
     * @param scales one length scale, or one per input coordinate, in the units of the coordinates
     * @throws IllegalArgumentException if {@code scales} is empty, or a scale is not positive and finite
     */
    public static RadialKernel of(Radial radial, double... scales) {
        return new RadialKernel(radial, scales.clone());
    }

    public Radial radial() {
        return radial;
    }

    /** Returns a copy of the length scales. */
    public double[] scales() {
        return scales.clone();
    }

    /** Returns the reciprocal of the scale of each of {@code dimension} coordinates. */
    double[] computeInverseScales(int dimension) {
        if (scales.length != 1 && scales.length != dimension) {
            throw new IllegalArgumentException(
                    "the kernel has %d scales, but the points have %d coordinates".formatted(scales.length, dimension));
        }
        double[] inverseScales = new double[dimension];
        for (int k = 0; k < dimension; k++) {
            inverseScales[k] = 1 / scales[scales.length == 1 ? 0 : k];
        }
        return inverseScales;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof RadialKernel kernel && radial == kernel.radial && Arrays.equals(scales, kernel.scales);
    }

    @Override
    public int hashCode() {
        return 31 * radial.hashCode() + Arrays.hashCode(scales);
    }

    @Override
    public String toString() {
        return radial.label() + Arrays.toString(scales);
    }
}
