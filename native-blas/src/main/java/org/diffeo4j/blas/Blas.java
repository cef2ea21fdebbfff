package org.diffeo4j.blas;

import static org.diffeo4j.blas.BlasOperands.getInputSegment;
import static org.diffeo4j.blas.BlasOperands.getLeadingDimension;
import static org.diffeo4j.blas.BlasOperands.getOutputSegment;
import static org.diffeo4j.blas.BlasOperands.isFloat32;

import java.lang.invoke.MethodHandle;
import org.diffeo4j.simd.Matrix;

/** Level 3 BLAS downcalls. They need little stack, so they run on the calling thread. Shapes are not validated. */
final class Blas {
    // Each handle is linked on first use, and is then a constant for the JIT compiler.
    private static final class Gemm {
        static final MethodHandle HANDLE = RoutineLinker.link("cblas_?gemm", "iiiiiirpipirpi:");
    }

    private static final class Trsm {
        static final MethodHandle HANDLE = RoutineLinker.link("cblas_?trsm", "iiiiiiirpipi:");
    }

    private Blas() {}

    /** Sets the row-major c to alpha a b + beta c. */
    static void gemm(double alpha, Matrix a, Matrix b, double beta, Matrix c) {
        acquirePermit();
        try {
            Gemm.HANDLE.invokeExact(
                    isFloat32(c),
                    RoutineLinker.ROW_MAJOR,
                    RoutineLinker.getTransposeFlag(a.isTransposed()),
                    RoutineLinker.getTransposeFlag(b.isTransposed()),
                    c.rows(),
                    c.columns(),
                    a.columns(),
                    alpha,
                    getInputSegment(a),
                    getLeadingDimension(a),
                    getInputSegment(b),
                    getLeadingDimension(b),
                    beta,
                    getOutputSegment(c),
                    getLeadingDimension(c));
        } catch (Throwable throwable) {
            throw NativeLibrary.toUnchecked(throwable);
        } finally {
            NativeLibrary.CALL_PERMITS.release();
        }
    }

    /** The unblocked, single-threaded base case of {@link Triangles#solveTriangular}. */
    static void trsm(Matrix lower, Matrix b) {
        // If b is stored transposed, L x = b is xᵀ Lᵀ = bᵀ.
        boolean transposed = b.isTransposed();
        Matrix rowMajorB = transposed ? b.transpose() : b;
        acquirePermit();
        try {
            Trsm.HANDLE.invokeExact(
                    isFloat32(b),
                    RoutineLinker.ROW_MAJOR,
                    transposed ? RoutineLinker.RIGHT : RoutineLinker.LEFT,
                    RoutineLinker.LOWER,
                    RoutineLinker.getTransposeFlag(lower.isTransposed() != transposed),
                    RoutineLinker.NON_UNIT,
                    rowMajorB.rows(),
                    rowMajorB.columns(),
                    1.0,
                    getInputSegment(lower),
                    getLeadingDimension(lower),
                    getOutputSegment(b),
                    getLeadingDimension(b));
        } catch (Throwable throwable) {
            throw NativeLibrary.toUnchecked(throwable);
        } finally {
            NativeLibrary.CALL_PERMITS.release();
        }
    }

    private static void acquirePermit() {
        // Load first, so that a failure is not thrown from a class initializer.
        NativeLibrary.load();
        NativeLibrary.CALL_PERMITS.acquireUninterruptibly();
    }
}
