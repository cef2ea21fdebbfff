package org.diffeo4j.perf.profile;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.IntConsumer;
import java.util.stream.Stream;
import org.diffeo4j.ClassifierModel;
import org.diffeo4j.DiffeoClassifier;
import org.diffeo4j.data.Generator;
import org.diffeo4j.data.Sample;
import org.diffeo4j.perf.support.Markdown;
import org.diffeo4j.perf.support.ProcessMetrics;
import org.diffeo4j.perf.support.Processes;
import picocli.CommandLine.Command;

/** Tracks resident memory and thread count over repeated fits and loads, to detect leaks. */
@Command(
        name = "endurance",
        description = "Follows resident memory and threads through 100,000 loads and 1,000 fits. Linux only.")
public final class EnduranceCommand implements Callable<Integer> {
    private static final int MEASUREMENT_COUNT = 5;

    /** A small pre-touched heap, so that any increase in resident memory indicates a leak. */
    private static final List<String> HEAP_FLAGS = List.of("-Xms128m", "-Xmx128m", "-XX:+AlwaysPreTouch");

    @Override
    public Integer call() throws IOException, InterruptedException {
        Processes.runJavaWithInheritedOutput(
                Stream.concat(Processes.REQUIRED_JVM_FLAGS.stream(), HEAP_FLAGS.stream())
                        .toList(),
                EnduranceCommand.class,
                List.of());
        return 0;
    }

    public static void main(String[] args) throws IOException {
        Sample data = Generator.named("tori").sample(200, 10, 1);
        DiffeoClassifier learner =
                DiffeoClassifier.builder().iterations(10).controls(32).build();
        ByteArrayOutputStream modelBytes = new ByteArrayOutputStream();
        learner.fit(data.x(), data.labels()).save(modelBytes);
        Markdown.printHeader("work", "cycles", "resident MB", "threads");
        runCycles("fit, with a search", 1000, _ -> learner.fit(data.x(), data.labels()));
        runCycles("load and predict", 100_000, cycle -> {
            try {
                ClassifierModel model = ClassifierModel.load(modelBytes.toByteArray());
                model.predictor().predict(data.x()[cycle % data.x().length]);
                model.predict(data.x());
            } catch (IOException exception) {
                throw new UncheckedIOException(exception);
            }
        });
    }

    private static void runCycles(String name, int cycleCount, IntConsumer task) throws IOException {
        for (int cycle = 1; cycle <= cycleCount; cycle++) {
            task.accept(cycle);
            if (cycle % (cycleCount / MEASUREMENT_COUNT) == 0) {
                Markdown.printRow(
                        name, cycle, ProcessMetrics.getResidentBytes() >> 20, ProcessMetrics.getThreadCount());
            }
        }
    }
}
