package org.diffeo4j.perf.support;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.management.JMException;
import javax.management.ObjectName;

/** This JVM's resident memory and thread count, read from Linux's /proc. */
public final class ProcessMetrics {
    private static final Path PROC = Path.of("/proc/self");

    private ProcessMetrics() {}

    public static long getResidentBytes() throws IOException {
        return readStatusField("VmRSS:") << 10;
    }

    public static long getPeakResidentBytes() throws IOException {
        return readStatusField("VmHWM:") << 10;
    }

    public static long getThreadCount() throws IOException {
        return readStatusField("Threads:");
    }

    /** Trims the native heap first, because a task that reused malloc's free memory would not raise the peak. */
    public static void resetPeakResidentBytes() throws IOException {
        try {
            ManagementFactory.getPlatformMBeanServer()
                    .invoke(
                            new ObjectName("com.sun.management:type=DiagnosticCommand"),
                            "systemTrimNativeHeap",
                            null,
                            null);
        } catch (JMException exception) {
            throw new IOException("this JVM cannot trim its native heap", exception);
        }
        Files.writeString(PROC.resolve("clear_refs"), "5");
    }

    private static long readStatusField(String field) throws IOException {
        return Files.readAllLines(PROC.resolve("status")).stream()
                .filter(line -> line.startsWith(field))
                .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
                .findFirst()
                .orElseThrow();
    }
}
