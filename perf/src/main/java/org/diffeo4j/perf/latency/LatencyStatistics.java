package org.diffeo4j.perf.latency;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.diffeo4j.perf.support.Statistics;

/**
 * The latencies of sequential calls on one thread. A pause therefore delays only one call, and affects the maximum but
 * not the percentiles.
 *
 * @param bytesPerCall the Java heap allocation of the calling thread
 * @param error the fraction of misclassified test rows
 */
record LatencyStatistics(long p50, long p99, long p999, long max, int callCount, double bytesPerCall, double error) {
    private static final int MAX_CALLS = 4_000_000;
    private static final ThreadMXBean THREAD_BEAN = ManagementFactory.getPlatformMXBean(ThreadMXBean.class);

    /** Prevents the JIT from eliminating calls whose results are unused. */
    @SuppressWarnings("UnusedVariable")
    private static volatile int sink;

    /** Warms up for {@code seconds}, and then measures for the same duration. */
    static LatencyStatistics measure(RowClassifier classifier, List<String> expectedLabels, int seconds) {
        long errorCount = IntStream.range(0, expectedLabels.size())
                .filter(row -> !classifier.predictLabel(row).equals(expectedLabels.get(row)))
                .count();
        long[] nanos = new long[MAX_CALLS];
        timeCalls(classifier, expectedLabels.size(), seconds, nanos);
        long allocatedBefore = THREAD_BEAN.getCurrentThreadAllocatedBytes();
        int callCount = timeCalls(classifier, expectedLabels.size(), seconds, nanos);
        long bytes = THREAD_BEAN.getCurrentThreadAllocatedBytes() - allocatedBefore;
        long[] sorted = Arrays.stream(nanos, 0, callCount).sorted().toArray();
        return new LatencyStatistics(
                Statistics.computeQuantile(sorted, 500),
                Statistics.computeQuantile(sorted, 990),
                Statistics.computeQuantile(sorted, 999),
                sorted[callCount - 1],
                callCount,
                (double) bytes / callCount,
                (double) errorCount / expectedLabels.size());
    }

    /** Returns the statistics by report key, each starting with {@code prefix}. */
    Map<String, Object> toReportFields(String prefix) {
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put(prefix + "p50_ns", p50);
        fields.put(prefix + "p99_ns", p99);
        fields.put(prefix + "p999_ns", p999);
        fields.put(prefix + "max_ns", max);
        fields.put(prefix + "calls", callCount);
        fields.put(prefix + "bytes_per_call", Statistics.roundToFourDigits(bytesPerCall));
        fields.put(prefix + "error", Statistics.roundToFourDigits(error));
        return fields;
    }

    private static int timeCalls(RowClassifier classifier, int rowCount, int seconds, long[] nanos) {
        int callCount = 0, totalLength = 0;
        long start = System.nanoTime(), now = start;
        while (callCount < nanos.length && now - start < seconds * 1_000_000_000L) {
            long callStart = now;
            totalLength += classifier.predictLabel(callCount % rowCount).length();
            now = System.nanoTime();
            nanos[callCount++] = now - callStart;
        }
        sink = totalLength;
        return callCount;
    }
}
