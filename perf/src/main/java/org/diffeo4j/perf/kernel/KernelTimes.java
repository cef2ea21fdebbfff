package org.diffeo4j.perf.kernel;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.diffeo4j.perf.support.Json;
import org.diffeo4j.perf.support.Processes;
import org.diffeo4j.perf.support.Statistics;
import org.diffeo4j.perf.support.Timing;
import org.diffeo4j.simd.Workspace;

/**
 * Nanoseconds per pair of a row and a control point. The gradient includes its forward pass. The component names are
 * JSON keys.
 */
public record KernelTimes(double forward, double gradient) {
    /**
     * Measures in a new JVM, as each peer runs in a new process, so that JIT profiles from other shapes do not affect
     * the result.
     */
    public static KernelTimes measureInNewJvm(Shape shape, Object... options) throws IOException, InterruptedException {
        List<Object> arguments = new ArrayList<>(List.of("kernel"));
        arguments.addAll(shape.toArguments());
        arguments.addAll(List.of(options));
        return Json.MAPPER.readValue(Processes.runBenchCommand(arguments), KernelTimes.class);
    }

    static KernelTimes measure(Shape shape, Workspace workspace) {
        try (KernelWorkload workload = new KernelWorkload(shape, workspace)) {
            KernelTimes times = new KernelTimes(
                    measureNanosPerPair(shape, workload::forward),
                    measureNanosPerPair(shape, workload::computeGradient));
            workload.verifyResults();
            return times;
        }
    }

    static double measureReference(Shape shape, Workspace workspace) {
        try (KernelWorkload workload = new KernelWorkload(shape, workspace)) {
            return measureNanosPerPair(shape, workload::computeReference);
        }
    }

    private static double measureNanosPerPair(Shape shape, Runnable task) {
        return Statistics.roundToFourDigits((double) Timing.measureMinNanos(task) / shape.getPairCount());
    }
}
