package org.diffeo4j.perf.all;

import com.sun.management.ThreadMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.List;
import org.diffeo4j.perf.support.MonitoredProcess;
import org.diffeo4j.perf.support.ProcessMetrics;
import org.diffeo4j.perf.support.Timing;

/**
 * The time and memory that one run of an operation uses.
 *
 * @param heapBytes the bytes allocated by all threads, or NaN for a command
 * @param peakBytes the peak resident memory: off-heap only for a Java call, and total for a command
 */
record ResourceUsage(double seconds, double heapBytes, double peakBytes) {
    private static final ThreadMXBean THREAD_BEAN = ManagementFactory.getPlatformMXBean(ThreadMXBean.class);

    /** Requires a pre-touched heap, so that only off-heap memory adds to the peak. */
    static ResourceUsage measureAfterWarmUp(Runnable task) throws IOException {
        double seconds = Timing.measureMinNanosWithShortWarmUp(task) / 1e9;
        ProcessMetrics.resetPeakResidentBytes();
        long residentBefore = ProcessMetrics.getResidentBytes(),
                allocatedBefore = THREAD_BEAN.getTotalThreadAllocatedBytes();
        task.run();
        long allocatedBytes = THREAD_BEAN.getTotalThreadAllocatedBytes() - allocatedBefore;
        return new ResourceUsage(
                seconds, allocatedBytes, Math.max(0, ProcessMetrics.getPeakResidentBytes() - residentBefore));
    }

    static ResourceUsage measureCommand(List<?> arguments) throws IOException, InterruptedException {
        MonitoredProcess run = MonitoredProcess.run("", arguments);
        return new ResourceUsage(run.getSeconds(), Double.NaN, run.getPeakMemoryBytes());
    }
}
