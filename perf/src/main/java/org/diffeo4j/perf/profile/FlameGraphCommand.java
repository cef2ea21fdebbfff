package org.diffeo4j.perf.profile;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.Set;
import java.util.concurrent.Callable;
import org.diffeo4j.data.Table;
import org.diffeo4j.perf.data.CsvFiles;
import org.diffeo4j.perf.data.DataDirectory;
import org.diffeo4j.perf.data.PublicTable;
import org.diffeo4j.perf.support.Markdown;
import org.diffeo4j.perf.support.PositiveIntConverter;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Profiles a default fit in a warm JVM and writes its flame graph. */
@Command(
        name = "flame",
        description = "Draws a flame graph of a default fit in a warm JVM, and says where its time goes.")
public final class FlameGraphCommand implements Callable<Integer> {
    @Mixin
    DataDirectory dataDirectory = new DataDirectory();

    @Option(names = "--table", paramLabel = "NAME", description = "The table to fit.")
    String tableName = "letter";

    @Option(names = "--out", paramLabel = "HTML", description = "The flame graph.")
    Path outputFile = Path.of("flame.html");

    @Option(
            names = "--threads",
            paramLabel = "N",
            converter = PositiveIntConverter.class,
            description = "The maximum number of threads.")
    int maxThreads = 1;

    @Option(names = "--warm-ups", paramLabel = "N", description = "The fits before the one that is reported.")
    int warmUpCount = 2;

    @Override
    public Integer call() throws IOException {
        PublicTable table = dataDirectory.getTable(tableName);
        Table rows = CsvFiles.readTable(table.getTrainFile());
        Runnable fit = () -> table.fit(rows, 1, maxThreads);
        // Profile the warm-up too: inlined methods are visible only in code compiled while the profiler is attached.
        for (int run = 0; run < warmUpCount; run++) {
            System.err.printf(
                    "a warm-up fit took %.1f s%n", Profile.capture(fit).seconds());
        }
        Profile profile = Profile.capture(fit);
        System.out.printf("A fit of %s with --threads %d: %.2f s%n", table.getName(), maxThreads, profile.seconds());
        printProfile(profile);
        Files.writeString(outputFile, profile.flameGraph());
        System.err.println("wrote " + outputFile);
        return 0;
    }

    private static void printProfile(Profile profile) {
        Set<StackCategory> fitCategories = EnumSet.complementOf(EnumSet.of(StackCategory.COMPILING));
        double totalSamples =
                fitCategories.stream().mapToLong(profile::getSampleCount).sum();
        Markdown.printHeader("category", "samples", "share of the fit's CPU time");
        for (StackCategory category : fitCategories) {
            long sampleCount = profile.getSampleCount(category);
            Markdown.printRow(category.getTitle(), sampleCount, Markdown.formatPercent(sampleCount / totalSamples));
        }
        System.out.printf(
                "%nThe JIT's threads took %d more samples.%n", profile.getSampleCount(StackCategory.COMPILING));
        Markdown.printHeader("phase", "events", "seconds", "share of the fit");
        profile.phaseDurations()
                .forEach((phase, seconds) -> Markdown.printRow(
                        phase,
                        seconds.getCount(),
                        seconds.getSum(),
                        Markdown.formatPercent(seconds.getSum() / profile.seconds())));
    }
}
