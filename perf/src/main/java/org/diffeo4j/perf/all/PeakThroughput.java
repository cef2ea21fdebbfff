package org.diffeo4j.perf.all;

import java.util.HashMap;
import java.util.Map;
import org.diffeo4j.blas.OpenBlas;
import org.diffeo4j.perf.kernel.KernelWorkload;
import org.diffeo4j.perf.kernel.MatrixProductBenchmark;
import org.diffeo4j.perf.support.Timing;
import org.diffeo4j.simd.Precision;
import org.diffeo4j.simd.SimdRuntime;
import org.diffeo4j.simd.Workspace;

/** The throughput of the kernel benchmark and of OpenBLAS's dgemm in this JVM. */
final class PeakThroughput {
    private final Map<Workload.KernelCall, Long> nanosByCall = new HashMap<>();
    private final double gigaflops =
            MatrixProductBenchmark.measurePeakGigaflops(Precision.FLOAT64, SimdRuntime.getMaxThreadCount());

    double getGigaflops() {
        return gigaflops;
    }

    /** Returns the time that {@code workload} would take at peak throughput. */
    double estimateSeconds(Workload workload) {
        double sumNanos = workload.calls().stream()
                .mapToDouble(
                        term -> term.count() * nanosByCall.computeIfAbsent(term.call(), PeakThroughput::measureNanos))
                .sum();
        return (sumNanos + workload.flops() / gigaflops) / 1e9;
    }

    private static long measureNanos(Workload.KernelCall call) {
        try (Workspace workspace =
                        Workspace.open(call.shape().precision(), call.threadCount(), OpenBlas.getMultiplier());
                KernelWorkload workload =
                        new KernelWorkload(call.shape(), call.profile(), call.outputDimension(), workspace)) {
            return Timing.measureMinNanosWithShortWarmUp(call.operation().toRunnable(workload));
        }
    }
}
