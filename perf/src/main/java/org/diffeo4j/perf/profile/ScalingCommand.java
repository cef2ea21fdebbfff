package org.diffeo4j.perf.profile;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import org.diffeo4j.Model;
import org.diffeo4j.data.Table;
import org.diffeo4j.perf.data.CsvFiles;
import org.diffeo4j.perf.data.DataDirectory;
import org.diffeo4j.perf.data.PublicTable;
import org.diffeo4j.perf.kernel.KernelTimes;
import org.diffeo4j.perf.kernel.Pass;
import org.diffeo4j.perf.kernel.Shape;
import org.diffeo4j.perf.support.Markdown;
import org.diffeo4j.perf.support.PositiveIntConverter;
import org.diffeo4j.perf.support.Statistics;
import org.diffeo4j.perf.support.Timing;
import org.diffeo4j.simd.SimdRuntime;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Measures the speedup of two threads over one, for kernel sums and for a default fit. */
@Command(name = "scaling", description = "Times two threads against one, for kernel sums and for a whole default fit.")
public final class ScalingCommand implements Callable<Integer> {
    private static final double TARGET_SPEEDUP = 1.8;

    @Mixin
    DataDirectory dataDirectory = new DataDirectory();

    @Option(names = "--table", paramLabel = "NAME", description = "The table to fit.")
    String tableName = "letter";

    @Option(names = "--shapes", paramLabel = "SHAPE", split = ",", description = "Of the kernel sums.")
    List<Shape> shapes =
            List.of(Shape.forDimension(4), Shape.forDimension(16), Shape.forDimension(100), Shape.forDimension(784));

    @Option(
            names = "--repeats",
            paramLabel = "N",
            converter = PositiveIntConverter.class,
            description = "The fits to take the best of.")
    int repeatCount = 3;

    @Override
    public Integer call() throws IOException, InterruptedException {
        if (SimdRuntime.getMaxThreadCount() < 2) {
            throw new IllegalStateException("scaling requires at least 2 processors, but this JVM has 1");
        }
        PublicTable table = dataDirectory.getTable(tableName);
        Markdown.printHeader(
                "work",
                "unit",
                "one thread",
                "two threads",
                "speed-up",
                "serial fraction",
                "at least " + Markdown.formatRatio(TARGET_SPEEDUP));
        for (Shape shape : shapes) {
            KernelTimes serialTimes = KernelTimes.measureInNewJvm(shape, "--threads", 1),
                    parallelTimes = KernelTimes.measureInNewJvm(shape, "--threads", 2);
            for (Pass pass : Pass.values()) {
                printRow(shape + " " + pass, "ns a pair", pass.getNanos(serialTimes), pass.getNanos(parallelTimes));
            }
        }
        compareFits(table, CsvFiles.readTable(table.getTrainFile()));
        return 0;
    }

    private void compareFits(PublicTable table, Table rows) throws IOException {
        System.err.println("warming up on " + table.getName());
        byte[] expected = serializeModel(table.fit(rows, 1, 2));
        double[] minSeconds = {Double.MAX_VALUE, Double.MAX_VALUE};
        // Alternate the thread counts, so that a temporary system slowdown affects both.
        for (int run = 0; run < 2 * repeatCount; run++) {
            int threadCount = 1 + run % 2;
            long start = System.nanoTime();
            Model model = table.fit(rows, 1, threadCount);
            minSeconds[threadCount - 1] = Math.min(minSeconds[threadCount - 1], Timing.getElapsedSeconds(start));
            if (!Arrays.equals(serializeModel(model), expected)) {
                throw new IllegalStateException("one seed gave two different models of " + table.getName()
                        + ", on 2 threads and then on " + threadCount);
            }
        }
        printRow("a fit of " + table.getName(), "seconds", minSeconds[0], minSeconds[1]);
        System.out.println(
                "\nEvery fit gave the same " + expected.length + " bytes of model, on one thread and on two.");
    }

    private static void printRow(String workloadName, String unit, double serialTime, double parallelTime) {
        double speedup = serialTime / parallelTime;
        Markdown.printRow(
                workloadName,
                unit,
                serialTime,
                parallelTime,
                Markdown.formatRatio(speedup),
                Markdown.formatPercent(Statistics.computeSerialFraction(speedup, 2)),
                speedup >= TARGET_SPEEDUP);
    }

    private static byte[] serializeModel(Model model) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        model.save(bytes);
        return bytes.toByteArray();
    }
}
