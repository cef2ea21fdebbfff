package org.diffeo4j.perf.kernel;

import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.diffeo4j.blas.OpenBlas;
import org.diffeo4j.perf.support.Timing;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.Precision;
import org.diffeo4j.simd.Workspace;
import org.diffeo4j.simd.Workspace.MatrixMultiplier;

/** Times the product of two random square matrices. */
public record MatrixProductBenchmark(Matrix a, Matrix b, Matrix c) {
    /** Small products are repeated up to this flop count, so that timer overhead is negligible. */
    private static final double MIN_FLOPS = 1e7;

    /** Large enough that OpenBLAS's packing overhead is negligible. */
    private static final int PEAK_MATRIX_SIZE = 1536;

    /** Runs one product per thread concurrently, because cores that share a clock or a cache scale sublinearly. */
    public static double measurePeakGigaflops(Precision precision, int threadCount) {
        try (Workspace workspace = Workspace.open(precision)) {
            List<MatrixProductBenchmark> products = Stream.generate(
                            () -> MatrixProductBenchmark.of(workspace, PEAK_MATRIX_SIZE))
                    .limit(threadCount)
                    .toList();
            long nanos = Timing.measureMinNanos(
                    () -> products.parallelStream().forEach(product -> product.multiplyWith(OpenBlas.getMultiplier())));
            return threadCount * products.getFirst().getFlopCount() / nanos;
        }
    }

    static MatrixProductBenchmark of(Workspace workspace, int matrixSize) {
        Random random = new Random(0);
        return new MatrixProductBenchmark(
                KernelWorkload.fillGaussian(workspace.matrix(matrixSize, matrixSize), random),
                KernelWorkload.fillGaussian(workspace.matrix(matrixSize, matrixSize), random),
                workspace.matrix(matrixSize, matrixSize));
    }

    private double getFlopCount() {
        return 2.0 * c.rows() * c.columns() * a.columns();
    }

    private void multiplyWith(MatrixMultiplier backend) {
        backend.multiply(a, b, c, false);
    }

    double measureGigaflops(MatrixMultiplier backend) {
        int repeatCount = (int) Math.ceil(MIN_FLOPS / getFlopCount());
        long nanos = Timing.measureMinNanos(() -> {
            for (int i = 0; i < repeatCount; i++) {
                multiplyWith(backend);
            }
        });
        return repeatCount * getFlopCount() / nanos;
    }
}
