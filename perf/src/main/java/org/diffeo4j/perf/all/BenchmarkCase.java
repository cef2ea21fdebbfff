package org.diffeo4j.perf.all;

import java.io.IOException;

/** One operation at one input size. */
record BenchmarkCase(String operation, Complexity complexity, Workload workload, UsageMeter meter) {
    @FunctionalInterface
    interface UsageMeter {
        ResourceUsage measureUsage() throws IOException, InterruptedException;
    }
}
