package org.diffeo4j.cli.command;

import java.time.Duration;
import java.util.SplittableRandom;
import org.diffeo4j.blas.OpenBlas;
import org.diffeo4j.simd.DenseAlgebra;
import org.diffeo4j.simd.KernelSum;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.Precision;
import org.diffeo4j.simd.Radial;
import org.diffeo4j.simd.RadialKernel;
import org.diffeo4j.simd.SimdRuntime;
import org.diffeo4j.simd.Workspace;

/**
 * Short float32 throughput measurements on all cores, in GFLOP/s.
 *
 * @param measurementTime how long each measurement repeats its operation
 */
record ThroughputBenchmark(Duration measurementTime) {
    private static final int PRODUCT_ROW_COUNT = 4096;
    private static final int PRODUCT_COLUMN_COUNT = 256;
    private static final int SUM_ROW_COUNT = 4096;
    private static final int SUM_CONTROL_COUNT = 1024;
    private static final int SUM_DIMENSION = 16;

    double measureJavaProduct() {
        try (Workspace workspace = Workspace.open(Precision.FLOAT32)) {
            return measureProduct(workspace);
        }
    }

    double measureBlasProduct() {
        try (Workspace workspace =
                Workspace.open(Precision.FLOAT32, SimdRuntime.getMaxThreadCount(), OpenBlas.getMultiplier(), 1)) {
            return measureProduct(workspace);
        }
    }

    /** The operation count includes the distances and sums, but not the kernel's square root and exponential. */
    double measureKernelSum() {
        try (Workspace workspace = Workspace.open(Precision.FLOAT32)) {
            KernelSum sum = new KernelSum(workspace, RadialKernel.of(Radial.MATERN1, 1));
            Matrix x = createRandomMatrix(workspace, SUM_ROW_COUNT, SUM_DIMENSION),
                    v = workspace.matrix(SUM_ROW_COUNT, SUM_DIMENSION);
            Matrix controls = createRandomMatrix(workspace, SUM_CONTROL_COUNT, SUM_DIMENSION);
            return measurePeakGflops(
                    4.0 * SUM_ROW_COUNT * SUM_CONTROL_COUNT * SUM_DIMENSION, () -> sum.apply(x, controls, controls, v));
        }
    }

    private double measureProduct(Workspace workspace) {
        DenseAlgebra dense = new DenseAlgebra(workspace);
        Matrix a = createRandomMatrix(workspace, PRODUCT_ROW_COUNT, PRODUCT_COLUMN_COUNT),
                b = createRandomMatrix(workspace, PRODUCT_COLUMN_COUNT, PRODUCT_COLUMN_COUNT);
        Matrix c = workspace.matrix(PRODUCT_ROW_COUNT, PRODUCT_COLUMN_COUNT);
        return measurePeakGflops(
                2.0 * PRODUCT_ROW_COUNT * PRODUCT_COLUMN_COUNT * PRODUCT_COLUMN_COUNT, () -> dense.multiply(a, b, c));
    }

    /** Uses the fastest run, which is the least affected by JIT compilation and other processes. */
    private double measurePeakGflops(double flopCount, Runnable task) {
        long startNanos = System.nanoTime(), nowNanos = startNanos, minNanos = Long.MAX_VALUE;
        do {
            long runStartNanos = nowNanos;
            task.run();
            nowNanos = System.nanoTime();
            minNanos = Math.min(minNanos, nowNanos - runStartNanos);
        } while (nowNanos - startNanos < measurementTime.toNanos());
        return flopCount / (double) minNanos;
    }

    private static Matrix createRandomMatrix(Workspace workspace, int rowCount, int columnCount) {
        return workspace
                .matrix(rowCount, columnCount)
                .setAll(new SplittableRandom(rowCount)
                        .doubles((long) rowCount * columnCount)
                        .toArray());
    }
}
