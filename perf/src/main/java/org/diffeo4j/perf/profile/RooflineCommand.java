package org.diffeo4j.perf.profile;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import org.diffeo4j.blas.OpenBlas;
import org.diffeo4j.perf.kernel.KernelTimes;
import org.diffeo4j.perf.kernel.MatrixProductBenchmark;
import org.diffeo4j.perf.kernel.Pass;
import org.diffeo4j.perf.kernel.Shape;
import org.diffeo4j.perf.support.Figure;
import org.diffeo4j.perf.support.Markdown;
import org.diffeo4j.perf.support.PositiveIntConverter;
import org.diffeo4j.simd.Precision;
import org.diffeo4j.simd.SimdRuntime;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Plots the GFLOP/s of kernel sums by dimension against the peak of OpenBLAS's sgemm. */
@Command(
        name = "roofline",
        description = "Gives the GFLOP/s of kernel sums by dimension, against the peak of OpenBLAS's sgemm."
                + " A pair counts 4d flops forward and 14d for the gradient; the radial function counts nothing.")
public final class RooflineCommand implements Callable<Integer> {
    private static final int CHART_WIDTH = 700;

    @Option(names = "--out", paramLabel = "PNG", description = "The chart.")
    Path outputFile = Path.of("roofline.png");

    @Option(
            names = "--dims",
            paramLabel = "D",
            split = ",",
            converter = PositiveIntConverter.class,
            description = "The dimensions.")
    List<Integer> dimensions = List.of(2, 4, 8, 16, 32, 64, 100, 256, 784);

    @Option(
            names = "--threads",
            paramLabel = "N",
            converter = PositiveIntConverter.class,
            description = "The maximum number of threads.")
    int maxThreads = SimdRuntime.getMaxThreadCount();

    @Override
    public Integer call() throws IOException, InterruptedException {
        int threadCount = Math.min(maxThreads, SimdRuntime.getMaxThreadCount());
        double peakGigaflops = MatrixProductBenchmark.measurePeakGigaflops(Precision.FLOAT32, threadCount);
        System.out.printf(
                "sgemm peak: %.1f GFLOP/s, threads: %d (%s)%n", peakGigaflops, threadCount, OpenBlas.getBuildInfo());
        Markdown.printHeader("d", "forward, GFLOP/s", "of the peak", "gradient, GFLOP/s", "of the peak");
        double[] sortedDimensions =
                dimensions.stream().mapToDouble(Integer::doubleValue).sorted().toArray();
        double[] forwardGigaflops = new double[sortedDimensions.length],
                gradientGigaflops = new double[sortedDimensions.length];
        for (int k = 0; k < sortedDimensions.length; k++) {
            int dimension = (int) sortedDimensions[k];
            KernelTimes times = KernelTimes.measureInNewJvm(Shape.forDimension(dimension), "--threads", threadCount);
            double forward = Pass.FORWARD.computeGigaflops(times, dimension),
                    gradient = Pass.GRADIENT.computeGigaflops(times, dimension);
            Markdown.printRow(
                    dimension,
                    forward,
                    Markdown.formatPercent(forward / peakGigaflops),
                    gradient,
                    Markdown.formatPercent(gradient / peakGigaflops));
            forwardGigaflops[k] = forward;
            gradientGigaflops[k] = gradient;
        }
        new Figure(1, CHART_WIDTH)
                .addPanel(
                        "Kernel sums against the peak (float32, " + threadCount
                                + (threadCount == 1 ? " thread)" : " threads)"),
                        "dimension d",
                        "GFLOP/s",
                        Figure.Axes.LOG_X)
                .addLine("forward, 4d flops a pair", sortedDimensions, forwardGigaflops)
                .addLine("gradient, 14d flops a pair", sortedDimensions, gradientGigaflops)
                .addHorizontalLine("OpenBLAS sgemm", peakGigaflops)
                .write(outputFile);
        System.err.println("wrote " + outputFile);
        return 0;
    }
}
