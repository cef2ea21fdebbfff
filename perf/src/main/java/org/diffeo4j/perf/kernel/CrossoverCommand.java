package org.diffeo4j.perf.kernel;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import org.diffeo4j.blas.OpenBlas;
import org.diffeo4j.perf.support.Markdown;
import org.diffeo4j.perf.support.PositiveIntConverter;
import org.diffeo4j.simd.DenseAlgebra;
import org.diffeo4j.simd.Precision;
import org.diffeo4j.simd.Workspace;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Compares Java and OpenBLAS matrix products by size, in isolation and inside a kernel sum. */
@Command(
        name = "crossover",
        description = "Times Java's products against OpenBLAS's by size, in float32 on one thread:"
                + " alone, and inside a kernel sum.")
public final class CrossoverCommand implements Callable<Integer> {
    private static final int ALWAYS_BLAS = 1;
    private static final int NEVER_BLAS = 999_999_999;

    @Option(
            names = "--sides",
            paramLabel = "N",
            split = ",",
            converter = PositiveIntConverter.class,
            description = "Of the square products.")
    List<Integer> matrixSizes = List.of(16, 32, 64, 96, 128, 192, 256, 384, 512, 1024);

    @Option(
            names = "--dims",
            paramLabel = "D",
            split = ",",
            converter = PositiveIntConverter.class,
            description = "Of the kernel sums.")
    List<Integer> dimensions = List.of(16, 64, 128, 192, 256, 784);

    @Override
    public Integer call() throws IOException, InterruptedException {
        System.err.println(OpenBlas.getBuildInfo());
        // Dense partitions a product into row ranges for the threads, which slows OpenBLAS more than it slows Java.
        Markdown.printHeader(
                "side", "Dense in Java, GFLOP/s", "Dense on OpenBLAS", "one OpenBLAS call", "one call over Java");
        for (int matrixSize : matrixSizes) {
            double java = measureDenseGigaflops(matrixSize, NEVER_BLAS),
                    directGigaflops = measureDirectBlasGigaflops(matrixSize);
            Markdown.printRow(
                    matrixSize,
                    java,
                    measureDenseGigaflops(matrixSize, ALWAYS_BLAS),
                    directGigaflops,
                    Markdown.formatRatio(directGigaflops / java));
        }
        Markdown.printHeader("kernel sum", "pass", "Java, ns a pair", "OpenBLAS", "OpenBLAS's speed over Java's");
        for (int dimension : dimensions) {
            Shape shape = new Shape(2000, 1024, dimension, Precision.FLOAT32);
            KernelTimes java = KernelTimes.measureInNewJvm(shape, "--threads", 1, "--crossover", NEVER_BLAS);
            KernelTimes blasTimes = KernelTimes.measureInNewJvm(shape, "--threads", 1, "--crossover", ALWAYS_BLAS);
            for (Pass pass : Pass.values()) {
                Markdown.printRow(
                        shape,
                        pass,
                        pass.getNanos(java),
                        pass.getNanos(blasTimes),
                        Markdown.formatRatio(pass.getNanos(java) / pass.getNanos(blasTimes)));
            }
        }
        return 0;
    }

    private static double measureDenseGigaflops(int matrixSize, int crossover) {
        try (Workspace workspace = Workspace.open(Precision.FLOAT32, 1, OpenBlas.getMultiplier(), crossover)) {
            return MatrixProductBenchmark.of(workspace, matrixSize)
                    .measureGigaflops(new DenseAlgebra(workspace)::multiply);
        }
    }

    private static double measureDirectBlasGigaflops(int matrixSize) {
        try (Workspace workspace = Workspace.open(Precision.FLOAT32, 1)) {
            return MatrixProductBenchmark.of(workspace, matrixSize).measureGigaflops(OpenBlas.getMultiplier());
        }
    }
}
