package org.diffeo4j.perf.support;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;

/**
 * One run of {@code ./diffeo}, with its memory and disk usage sampled from Linux's /proc. Its standard output is
 * discarded.
 */
public final class MonitoredProcess {
    private static final int POLL_INTERVAL_MILLIS = 50;
    private static final Pattern ANONYMOUS_RSS_PATTERN = Pattern.compile("RssAnon:\\s+([0-9]+) kB");
    private static final Pattern SPILL_MAPPING_PATTERN =
            Pattern.compile("(?m)^(\\p{XDigit}+)-(\\p{XDigit}+) .*diffeo4j-[0-9]+\\.rows");
    private static final Pattern THROUGHPUT_PATTERN = Pattern.compile("([0-9]+) rows/s");

    private final long start = System.nanoTime();
    private double seconds;
    private double readingSeconds = Double.NaN;
    private double rowsPerSecond = Double.NaN;
    private long peakMemoryBytes;
    private long peakDiskBytes;

    private MonitoredProcess() {}

    public static MonitoredProcess run(String javaOptions, List<?> arguments) throws IOException, InterruptedException {
        ProcessBuilder builder = Processes.createDiffeoCommand(arguments)
                .redirectOutput(Redirect.DISCARD)
                .redirectError(Redirect.PIPE);
        builder.environment().put("DIFFEO_JAVA_OPTS", javaOptions);
        MonitoredProcess monitored = new MonitoredProcess();
        Process process = builder.start();
        Thread stderrReader =
                Thread.ofPlatform().start(() -> process.errorReader().lines().forEach(monitored::parseLogLine));
        // The launcher execs the JVM, so the PID does not change.
        Path procDirectory = Path.of("/proc", Long.toString(process.pid()));
        while (!process.waitFor(POLL_INTERVAL_MILLIS, TimeUnit.MILLISECONDS)) {
            try {
                monitored.sampleUsage(procDirectory);
            } catch (IOException exception) {
                if (!process.waitFor(1, TimeUnit.SECONDS)) {
                    process.destroy();
                    throw new IOException("this benchmark needs Linux's /proc", exception);
                }
            }
        }
        monitored.seconds = Timing.getElapsedSeconds(monitored.start);
        stderrReader.join();
        if (process.exitValue() != 0) {
            throw new IOException(String.join(" ", builder.command()) + " exited with status " + process.exitValue());
        }
        return monitored;
    }

    public double getSeconds() {
        return seconds;
    }

    /** Returns the elapsed seconds at which the process logged its row and feature counts. */
    public double getReadingSeconds() {
        return readingSeconds;
    }

    /** Returns the last logged throughput, which is the running mean of the final training run. */
    public double getRowsPerSecond() {
        return rowsPerSecond;
    }

    /** Returns the peak resident memory, excluding mapped files. */
    public long getPeakMemoryBytes() {
        return peakMemoryBytes;
    }

    public long getPeakDiskBytes() {
        return peakDiskBytes;
    }

    private void parseLogLine(String line) {
        System.err.println(line);
        if (line.matches("[0-9]+ rows, [0-9]+ features")) {
            readingSeconds = Timing.getElapsedSeconds(start);
        }
        THROUGHPUT_PATTERN.matcher(line).results().forEach(match -> rowsPerSecond = Double.parseDouble(match.group(1)));
    }

    private void sampleUsage(Path procDirectory) throws IOException {
        ANONYMOUS_RSS_PATTERN
                .matcher(Files.readString(procDirectory.resolve("status")))
                .results()
                .forEach(match -> peakMemoryBytes = Math.max(peakMemoryBytes, Long.parseLong(match.group(1)) << 10));
        long mappedBytes = SPILL_MAPPING_PATTERN
                .matcher(Files.readString(procDirectory.resolve("maps")))
                .results()
                .mapToLong(range -> Long.parseLong(range.group(2), 16) - Long.parseLong(range.group(1), 16))
                .sum();
        peakDiskBytes = Math.max(peakDiskBytes, mappedBytes);
    }
}
