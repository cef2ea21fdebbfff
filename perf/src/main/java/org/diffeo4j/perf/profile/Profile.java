package org.diffeo4j.perf.profile;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.DoubleSummaryStatistics;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordingFile;
import one.profiler.AsyncProfiler;
import org.diffeo4j.perf.support.TemporaryFile;
import org.diffeo4j.perf.support.Timing;

/**
 * The result of running a task under async-profiler and Flight Recorder.
 *
 * @param sampleCounts the CPU-time sample counts over all threads
 * @param phaseDurations the event durations of each training phase, in seconds
 */
record Profile(
        double seconds,
        Map<StackCategory, Long> sampleCounts,
        Map<String, DoubleSummaryStatistics> phaseDurations,
        String flameGraph) {
    private static final String PHASE_EVENT = "org.diffeo4j.Phase";

    /**
     * Neither timer needs perf_events, which containers often deny. ctimer is less biased, but is available only on
     * Linux.
     */
    private static final String TIMER = System.getProperty("os.name").equals("Linux") ? "ctimer" : "itimer";

    static Profile capture(Runnable task) throws IOException {
        AsyncProfiler profiler = AsyncProfiler.getInstance();
        try (Recording recording = new Recording();
                TemporaryFile eventsFile = TemporaryFile.create(".jfr");
                TemporaryFile graphFile = TemporaryFile.create(".html")) {
            recording.enable(PHASE_EVENT);
            recording.start();
            profiler.start(TIMER, 1_000_000);
            double seconds = Timing.measureNanos(task) / 1e9;
            profiler.stop();
            recording.dump(eventsFile.path());
            profiler.execute("flamegraph,title=diffeo4j fit,file=" + graphFile.path());
            return new Profile(
                    seconds,
                    StackCategory.countSamples(profiler.execute("collapsed")),
                    readPhaseDurations(eventsFile.path()),
                    Files.readString(graphFile.path()));
        }
    }

    long getSampleCount(StackCategory category) {
        return sampleCounts.getOrDefault(category, 0L);
    }

    private static Map<String, DoubleSummaryStatistics> readPhaseDurations(Path recording) throws IOException {
        return RecordingFile.readAllEvents(recording).stream()
                .filter(event -> event.getEventType().getName().equals(PHASE_EVENT))
                .collect(Collectors.groupingBy(
                        event -> event.getString("phase"),
                        TreeMap::new,
                        Collectors.summarizingDouble(
                                event -> event.getDuration().toNanos() / 1e9)));
    }
}
