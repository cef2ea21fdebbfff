package org.diffeo4j.blas;

import org.diffeo4j.simd.Workspace.MatrixMultiplier;

/**
 * The OpenBLAS library, loaded on first use. Loading sets OpenBLAS's process-wide thread count to 1, because the
 * results of its multithreaded routines depend on the number of cores.
 */
public final class OpenBlas {
    private static final MatrixMultiplier MULTIPLIER = new BlasMatrixMultiplier();

    private OpenBlas() {}

    /** Returns a multiplier that runs on the calling thread. The library is loaded by the first multiplication. */
    public static MatrixMultiplier getMultiplier() {
        return MULTIPLIER;
    }

    /**
     * Loads the library if it is not yet loaded.
     *
     * @throws IllegalStateException with the cause and a remedy, on every call for which loading fails
     */
    public static void load() {
        NativeLibrary.load();
    }

    /** Loads the library, and returns its version, its build options and the CPU type whose kernels it selected. */
    public static String getBuildInfo() {
        NativeLibrary library = NativeLibrary.load();
        return library.callStringFunction("openblas_get_config") + "; core "
                + library.callStringFunction("openblas_get_corename");
    }
}
