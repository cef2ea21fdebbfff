package org.diffeo4j.perf.kernel;

import java.lang.foreign.Arena;
import java.util.Random;
import java.util.stream.DoubleStream;
import org.diffeo4j.simd.KernelSum;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.Precision;
import org.diffeo4j.simd.Radial;
import org.diffeo4j.simd.RadialKernel;
import org.diffeo4j.simd.Workspace;

/** The workload of peers/kernel_sum.py, run through the public API on caller-allocated dense matrices. */
public final class KernelWorkload implements AutoCloseable {
    public static final RadialKernel KERNEL = RadialKernel.of(Radial.MATERN3, 1);

    private final Arena arena = Arena.ofShared();
    private final Shape shape;
    private final KernelSum sum;
    private final Matrix x, c, a, p;
    private final Matrix applyResult, v, dx, dc, da;

    public KernelWorkload(Shape shape, Workspace workspace) {
        this(shape, KERNEL.radial(), shape.dimension(), workspace);
    }

    /** Creates a workload with another profile or output dimension, which {@link #verifyResults()} cannot verify. */
    public KernelWorkload(Shape shape, Radial profile, int outputDimension, Workspace workspace) {
        this.shape = shape;
        sum = new KernelSum(workspace, RadialKernel.of(profile, 1));
        Random random = new Random(0);
        int rowCount = shape.rowCount(), controlCount = shape.controlCount(), inputDimension = shape.dimension();
        x = fillGaussian(allocateMatrix(rowCount, inputDimension), random);
        c = fillGaussian(allocateMatrix(controlCount, inputDimension), random);
        a = fillGaussian(allocateMatrix(controlCount, outputDimension), random);
        p = fillGaussian(allocateMatrix(rowCount, outputDimension), random);
        applyResult = allocateMatrix(rowCount, outputDimension);
        v = allocateMatrix(rowCount, outputDimension);
        dx = allocateMatrix(rowCount, inputDimension);
        dc = allocateMatrix(controlCount, inputDimension);
        da = allocateMatrix(controlCount, outputDimension);
    }

    /** Fills each row from N(0, I / columns), and returns the matrix. */
    public static Matrix fillGaussian(Matrix matrix, Random random) {
        double standardDeviation = 1 / Math.sqrt(matrix.columns());
        return matrix.setAll(DoubleStream.generate(() -> standardDeviation * random.nextGaussian())
                .limit((long) matrix.rows() * matrix.columns())
                .toArray());
    }

    public void forward() {
        sum.apply(x, c, a, applyResult);
    }

    public void computeGradient() {
        sum.forward(x, c, a, v);
        sum.adjoint(p, dx, dc, da);
    }

    public void computeInputGradient() {
        forward();
        sum.pull(x, c, a, p, dx);
    }

    /** Requires equal row and control point counts. */
    public void computeSymmetricGradient() {
        sum.forwardAmong(c, a, v);
        sum.adjointAmong(p, dc, da);
    }

    ReferenceKernelSum computeReference() {
        return ReferenceKernelSum.compute(x.toRows(), c.toRows(), a.toRows(), p.toRows());
    }

    /** Verifies every element written by the last calls of {@link #forward} and {@link #computeGradient}. */
    void verifyResults() {
        ReferenceKernelSum expected = computeReference();
        verifyMatrix("v of apply", applyResult, expected.v());
        verifyMatrix("v of forward", v, expected.v());
        verifyMatrix("dx", dx, expected.dx());
        verifyMatrix("dc", dc, expected.dc());
        verifyMatrix("da", da, expected.da());
    }

    @Override
    public void close() {
        arena.close();
    }

    private void verifyMatrix(String name, Matrix actual, double[][] expected) {
        double error = ReferenceKernelSum.computeRelativeError(actual.toRows(), expected);
        double tolerance = shape.precision() == Precision.FLOAT32 ? 1e-4 : 1e-10;
        if (!(error <= tolerance)) {
            throw new IllegalStateException("at shape %s, %s has relative error %.1e, but the tolerance is %.0e"
                    .formatted(shape, name, error, tolerance));
        }
    }

    private Matrix allocateMatrix(int rowCount, int columnCount) {
        return Matrix.allocate(arena, shape.precision(), rowCount, columnCount);
    }
}
