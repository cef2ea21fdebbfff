package org.diffeo4j.simd;

import org.jspecify.annotations.Nullable;

/**
 * Computes the kernel sum v = K(x, c) a over n controls c with momenta a, at each of N rows x, and its gradients.
 * The N x n matrix K is never materialized: it is computed and consumed one tile at a time.
 *
 * {@snippet :
 * try (Workspace workspace = Workspace.open(Precision.FLOAT32)) {
 *     KernelSum sum = new KernelSum(workspace, RadialKernel.of(Radial.MATERN3, 0.5));
 *     sum.forward(x, c, a, v);
 *     sum.adjoint(p, dx, dc, da);
 * }
 * }
 *
 * <p>The shapes are N x d for x, n x d for c, n x m for a, and N x m for v and p, with n, d and m at least 1. A
 * gradient has the shape of its variable. Matrices may be allocated by the caller or by the workspace, and no result
 * may overlap an argument. A matrix in a confined arena restricts the call to the calling thread.
 *
 * <p>NaN or infinity in x or c causes a {@link NonFiniteException}; in a or p it propagates to the results. Methods
 * throw {@link IllegalArgumentException} if a matrix has the wrong shape or precision or belongs to another workspace,
 * or if the kernel has neither 1 nor d scales. They throw {@link IllegalStateException} if the workspace is closed, and
 * {@link WrongThreadException} if another thread opened it.
 */
public final class KernelSum {
    /** The maximum number of bytes of distances that a forward pass caches for its adjoint: 48 MiB. */
    public static final long KEPT_BYTES = 48 << 20;

    /** Below this dimension, recomputing a distance is faster than loading it. */
    private static final int MIN_CACHED_DIMENSION = 12;

    private final Workspace workspace;
    private final RadialKernel kernel;
    private final KernelSumPass.ReusableState state;
    private @Nullable KernelSumPass lastPass;
    private @Nullable PointGradients pointGradients;

    /** Creates a kernel sum with the {@link #defaultTolerance} of the workspace's precision. */
    public KernelSum(Workspace workspace, RadialKernel kernel) {
        this(workspace, kernel, defaultTolerance(workspace.precision()));
    }

    /**
     * Creates a kernel sum with the given tolerance.
     *
     * @param tolerance the approximate maximum absolute error in a kernel value. A larger value allows the faster
     *     distance formula for more widely spread controls; a negative value or NaN disables that formula.
     */
    public KernelSum(Workspace workspace, RadialKernel kernel, double tolerance) {
        this.workspace = workspace;
        this.kernel = kernel;
        state = new KernelSumPass.ReusableState(workspace, kernel, tolerance);
    }

    /** Returns the default tolerance for the absolute error in a kernel value: 2e-5 in float32, 1e-11 in float64. */
    public static double defaultTolerance(Precision precision) {
        return precision == Precision.FLOAT32 ? 2e-5 : 1e-11;
    }

    /** Sets v = K(x, c) a, and discards the state of any earlier forward pass. */
    public void apply(Matrix x, Matrix c, Matrix a, Matrix v) {
        runForward(x, c, a, v, false, false);
        lastPass = null;
    }

    /** Sets v = K(x, c) a, and retains the state that {@link #adjoint} needs. {@code x} must not change until then. */
    public void forward(Matrix x, Matrix c, Matrix a, Matrix v) {
        runForward(x, c, a, v, false, true);
    }

    /**
     * Like {@link #forward}, with the first {@code a.rows()} rows of {@code points} as the controls. Each pair of
     * controls is evaluated once. Use {@link #adjointAmong} for the gradients.
     *
     * @throws IllegalArgumentException if {@code a} has more rows than {@code points}
     */
    public void forwardAmong(Matrix points, Matrix a, Matrix v) {
        if (a.rows() > points.rows()) {
            throw new IllegalArgumentException(
                    "a must have at most " + points.rows() + " rows, one per point, but had " + a.rows());
        }
        runForward(points, points.rows(0, a.rows()), a, v, true, true);
    }

    /**
     * Sets {@code dx}, {@code dc} and {@code da} to the gradients of Σ p · v with respect to the x, c and a of the last
     * {@link #forward}.
     *
     * @throws IllegalStateException unless the last sum was computed by {@code forward}
     */
    public void adjoint(Matrix p, Matrix dx, Matrix dc, Matrix da) {
        requireLastPass(false, "forward").adjoint(p, dx, dc, da);
        pointGradients = new PointGradients(dx, dc);
    }

    /**
     * Sets {@code dPoints} and {@code da} to the gradients of Σ p · v with respect to the points and momenta of the
     * last {@link #forwardAmong}. A control's gradient includes its contributions as a row and as a control.
     *
     * @throws IllegalStateException unless the last sum was computed by {@code forwardAmong}
     */
    public void adjointAmong(Matrix p, Matrix dPoints, Matrix da) {
        KernelSumPass pass = requireLastPass(true, "forwardAmong");
        dPoints.requireShape(
                "dPoints", pass.getPoints().rows(), pass.getPoints().columns());
        pass.adjoint(p, dPoints, dPoints.rows(0, pass.getControls().rows()), da);
        pointGradients = new PointGradients(dPoints, null);
    }

    /**
     * Sets {@code dx} to the gradient of Σ p · v with respect to {@code x} only: the vector-Jacobian product. It needs
     * no forward pass, and discards the state of any earlier one.
     */
    public void pull(Matrix x, Matrix c, Matrix a, Matrix p, Matrix dx) {
        KernelSumPass pass = createPass(x, c, a, false, false);
        p.requireShape("p", x.rows(), a.columns());
        pass.computeInputGradient(a, p, dx);
    }

    /**
     * Returns the gradient of the last adjoint's Σ p · v with respect to each of the kernel's scales. The points and
     * the gradients of that call must not have changed.
     *
     * @throws IllegalStateException if no adjoint has been computed for the last sum
     */
    public double[] scaleGradient() {
        if (lastPass == null || pointGradients == null) {
            throw new IllegalStateException("scaleGradient requires a preceding call to adjoint or adjointAmong");
        }
        double[] gradient = new double[kernel.scales().length];
        state.distances.addScaleGradient(lastPass.getPoints(), pointGradients.dx, gradient);
        if (pointGradients.dc != null) {
            state.distances.addScaleGradient(lastPass.getControls(), pointGradients.dc, gradient);
        }
        return gradient;
    }

    private void runForward(Matrix x, Matrix c, Matrix a, Matrix v, boolean symmetric, boolean cacheDistances) {
        KernelSumPass pass = createPass(x, c, a, symmetric, cacheDistances);
        v.requireShape("v", x.rows(), a.columns());
        pass.forward(a, v);
        lastPass = pass;
    }

    private KernelSumPass createPass(Matrix x, Matrix c, Matrix a, boolean symmetric, boolean cacheDistances) {
        lastPass = null;
        pointGradients = null;
        workspace.requireOpen();
        if (c.rows() == 0 || c.columns() == 0 || a.columns() == 0) {
            throw new IllegalArgumentException("c and a must not be empty, but c was " + c + " and a was " + a);
        }
        x.requireShape("x", x.rows(), c.columns());
        a.requireShape("a", c.rows(), a.columns());
        Tiling tiling = Tiling.of(workspace, x.rows(), c.rows(), symmetric, c.columns() + a.columns());
        long rowBytes = (long) tiling.getControlBlockCount()
                * tiling.tileWidth()
                * workspace.precision().bytes();
        int cachedRowCount = cacheDistances && c.columns() >= MIN_CACHED_DIMENSION
                ? (int) Math.min(x.rows(), KEPT_BYTES / rowBytes)
                : 0;
        return new KernelSumPass(state, tiling, x, c, a.columns(), cachedRowCount);
    }

    private KernelSumPass requireLastPass(boolean symmetric, String forwardMethodName) {
        workspace.requireOpen();
        if (lastPass == null || lastPass.isSymmetric() != symmetric) {
            throw new IllegalStateException("this adjoint requires a preceding call to " + forwardMethodName);
        }
        return lastPass;
    }

    private record PointGradients(Matrix dx, @Nullable Matrix dc) {}
}
