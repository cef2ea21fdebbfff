package org.diffeo4j.blas;

import static org.diffeo4j.blas.BlasOperands.getLeadingDimension;
import static org.diffeo4j.blas.BlasOperands.isFloat32;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import org.diffeo4j.simd.Matrix;

/**
 * The LAPACK downcalls for {@link Factorizations}. All but small ones run on {@link LargeStackExecutor}. LAPACKE would copy
 * a row-major matrix, so matrices are passed as column-major: it then operates on the transpose, whose upper triangle
 * is the original's lower triangle.
 */
final class Lapack {
    private static final byte UPPER = 'U';
    private static final byte COMPUTE_EIGENVECTORS = 'V';

    /** A Cholesky factorization up to this order needs little stack, and less time than a thread handoff under load. */
    private static final int MAX_CALLER_THREAD_ORDER = 384;

    /** A segment that is accessible by this thread, which is never started, is not confined. */
    private static final Thread UNSTARTED_THREAD = Thread.ofVirtual().unstarted(() -> {});

    // Linking takes tens of milliseconds, so each routine is linked on first use.
    private static final class Potrf {
        static final MethodHandle HANDLE = RoutineLinker.link("LAPACKE_?potrf_work", "icipi:i");
    }

    private static final class Syevd {
        static final MethodHandle HANDLE = RoutineLinker.link("LAPACKE_?syevd", "iccipip:i");
    }

    private interface Downcall {
        int invoke() throws Throwable;
    }

    private Lapack() {}

    /** Returns 0, or the order of the first leading minor that is not positive. */
    static int potrf(Matrix a) {
        MemorySegment segment = toCrossThreadSegment(BlasOperands.getOutputSegment(a));
        Downcall downcall = () -> (int) Potrf.HANDLE.invokeExact(
                isFloat32(a), RoutineLinker.COLUMN_MAJOR, UPPER, a.rows(), segment, getLeadingDimension(a));
        NativeLibrary.load();
        return a.rows() <= MAX_CALLER_THREAD_ORDER ? invokeOnCurrentThread(downcall) : invokeOnLargeStack(downcall);
    }

    /** Returns 0 on success, a positive value if the iteration did not converge, or a negative one if out of memory. */
    static int syevd(Matrix a, Matrix eigenvalues) {
        MemorySegment segment = toCrossThreadSegment(BlasOperands.getOutputSegment(a));
        MemorySegment eigenvalueSegment = toCrossThreadSegment(BlasOperands.getOutputSegment(eigenvalues));
        return invokeOnLargeStack(() -> (int) Syevd.HANDLE.invokeExact(
                isFloat32(a),
                RoutineLinker.COLUMN_MAJOR,
                COMPUTE_EIGENVECTORS,
                UPPER,
                a.rows(),
                segment,
                getLeadingDimension(a),
                eigenvalueSegment));
    }

    /**
     * Returns a segment for the same memory that an executor thread may access. A downcall keeps a shared arena alive.
     * Confined memory is passed as a raw address, which is safe because only the owner thread can close its arena, and
     * that thread is blocked.
     */
    private static MemorySegment toCrossThreadSegment(MemorySegment segment) {
        if (segment.isAccessibleBy(UNSTARTED_THREAD)) {
            return segment;
        }
        if (!segment.isAccessibleBy(Thread.currentThread())) {
            throw new WrongThreadException("the matrix is confined to another thread; use a shared arena");
        }
        if (!segment.scope().isAlive()) {
            throw new IllegalStateException("the matrix's arena is closed; close it after this call");
        }
        return MemorySegment.ofAddress(segment.address());
    }

    private static int invokeOnLargeStack(Downcall downcall) {
        NativeLibrary.load();
        return LargeStackExecutor.call(() -> invokeOnCurrentThread(downcall));
    }

    private static int invokeOnCurrentThread(Downcall downcall) {
        NativeLibrary.CALL_PERMITS.acquireUninterruptibly();
        try {
            return downcall.invoke();
        } catch (Throwable throwable) {
            throw NativeLibrary.toUnchecked(throwable);
        } finally {
            NativeLibrary.CALL_PERMITS.release();
        }
    }
}
