package org.diffeo4j.perf.kernel;

import java.util.Locale;

/** The timed passes of a kernel sum. */
public enum Pass {
    /** Two products: distances, and values times momenta. */
    FORWARD(4),
    /** The forward pass, then five products: distances again, p aᵀ, da, dx and dc. */
    GRADIENT(14);

    private final int flopsPerCoordinate;

    Pass(int flopsPerCoordinate) {
        this.flopsPerCoordinate = flopsPerCoordinate;
    }

    public double getNanos(KernelTimes times) {
        return this == FORWARD ? times.forward() : times.gradient();
    }

    /**
     * Counts only the flops of the matrix products, including the product that the library avoids by caching distances.
     */
    public double computeGigaflops(KernelTimes times, int dimension) {
        return flopsPerCoordinate * dimension / getNanos(times);
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
