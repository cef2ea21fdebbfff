package org.diffeo4j.perf.all;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import org.diffeo4j.perf.support.Processes;
import org.diffeo4j.perf.support.TemporaryFile;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help.Visibility;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Times every operation of every learner at two input sizes. */
@Command(
        name = "all",
        description =
                "Times every operation of every learner, in Java and through ./diffeo, on N rows and on 10 N. Linux only.")
public final class AllCommand implements Callable<Integer> {
    /** Pre-touches a fixed-size heap, so that any increase in resident memory is off-heap. */
    private static final List<String> HEAP_FLAGS = List.of("-Xms1g", "-Xmx1g", "-XX:+AlwaysPreTouch");

    @Parameters(
            paramLabel = "LEARNER",
            showDefaultValue = Visibility.NEVER,
            completionCandidates = LearnerNames.class,
            description = "Any of ${COMPLETION-CANDIDATES}. The default is all.")
    List<String> learnerNames = new ArrayList<>();

    @Option(
            names = "--only",
            paramLabel = "REGEX",
            showDefaultValue = Visibility.NEVER,
            description = "The operations whose names hold this, such as 'fit|train'. '^[^`]' leaves out the commands.")
    Pattern operationFilter = Pattern.compile("");

    static final class LearnerNames implements Iterable<String> {
        @Override
        public Iterator<String> iterator() {
            return LearnerBenchmark.ALL.stream().map(LearnerBenchmark::name).iterator();
        }
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        List<String> validNames =
                LearnerBenchmark.ALL.stream().map(LearnerBenchmark::name).toList();
        if (!validNames.containsAll(learnerNames)) {
            throw new IllegalArgumentException("LEARNER must be one of " + validNames + ", but was " + learnerNames);
        }
        Processes.buildDiffeo();
        List<String> flags =
                new ArrayList<>(ManagementFactory.getRuntimeMXBean().getInputArguments());
        flags.addAll(HEAP_FLAGS);
        // With these flags JIT compilation finishes in seconds, so a short warm-up suffices.
        flags.add("@" + Processes.resolveRepositoryPath("config/jit.flags"));
        List<String> arguments = new ArrayList<>(List.of(operationFilter.pattern()));
        arguments.addAll(learnerNames.isEmpty() ? validNames : learnerNames);
        Processes.runJavaWithInheritedOutput(flags, AllCommand.class, arguments);
        return 0;
    }

    /** The arguments are the operation filter regex, followed by the learner names. */
    public static void main(String[] args) throws IOException, InterruptedException {
        Locale.setDefault(Locale.ROOT);
        PeakThroughput peakThroughput = new PeakThroughput();
        BenchmarkReport report = new BenchmarkReport(peakThroughput.getGigaflops());
        List<String> names = List.of(args).subList(1, args.length);
        for (LearnerBenchmark learner : LearnerBenchmark.ALL.stream()
                .filter(candidate -> names.contains(candidate.name()))
                .toList()) {
            report.printLearnerHeading(learner);
            measureLearner(learner, Pattern.compile(args[0]), peakThroughput, report);
        }
        report.printSummary();
    }

    private static void measureLearner(
            LearnerBenchmark learner, Pattern operationFilter, PeakThroughput peakThroughput, BenchmarkReport report)
            throws IOException, InterruptedException {
        try (TemporaryFile smallDirectory = TemporaryFile.createDirectory();
                TemporaryFile largeDirectory = TemporaryFile.createDirectory()) {
            List<BenchmarkCase> smallCases = learner.createCases(learner.rowCount(), smallDirectory.path());
            List<BenchmarkCase> largeCases =
                    learner.createCases(LearnerBenchmark.SIZE_FACTOR * learner.rowCount(), largeDirectory.path());
            for (BenchmarkCase largeCase : largeCases) {
                if (operationFilter.matcher(largeCase.operation()).find()) {
                    BenchmarkCase smallCase = smallCases.stream()
                            .filter(candidate -> candidate.operation().equals(largeCase.operation()))
                            .findFirst()
                            .orElseThrow(() -> new IllegalStateException(
                                    learner.name() + " has no small-size case for operation " + largeCase.operation()));
                    // Measure the large size first, because it warms up the JIT for both sizes.
                    BenchmarkResult.Measurement largeMeasurement = measureCase(largeCase, peakThroughput);
                    report.add(new BenchmarkResult(
                            learner.name(),
                            largeCase.operation(),
                            largeCase.complexity(),
                            largeCase.workload(),
                            measureCase(smallCase, peakThroughput),
                            largeMeasurement));
                }
            }
        }
    }

    private static BenchmarkResult.Measurement measureCase(BenchmarkCase benchmarkCase, PeakThroughput peakThroughput)
            throws IOException, InterruptedException {
        return new BenchmarkResult.Measurement(
                benchmarkCase.meter().measureUsage(), peakThroughput.estimateSeconds(benchmarkCase.workload()));
    }
}
