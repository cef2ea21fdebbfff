package org.diffeo4j.perf.latency;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.diffeo4j.ClassifierModel;
import org.diffeo4j.perf.support.Json;
import org.diffeo4j.perf.support.Processes;

/**
 * Measures the library's predictor in a separate JVM that has run no training and has only the flags of a typical
 * service.
 */
public final class ServingBenchmark implements RowClassifier {
    private static final List<String> FLAGS =
            List.of("--add-modules", "jdk.incubator.vector", "--illegal-native-access=deny");
    private static final long SWAP_INTERVAL_MILLIS = 100;

    /** The latency with a fixed model, and while another thread repeatedly loads and publishes new models. */
    record Result(LatencyStatistics steadyState, LatencyStatistics swapping) {}

    private final byte[] modelBytes;
    private final LabeledRows test;
    private volatile ClassifierModel.Predictor predictor;

    private ServingBenchmark(byte[] modelBytes, LabeledRows test) {
        this.modelBytes = modelBytes;
        this.test = test;
        predictor = loadPredictor();
    }

    static Result measureInNewJvm(Path modelFile, Path testFile, int seconds) throws IOException, InterruptedException {
        return Json.parseLastLine(
                Processes.runJava(FLAGS, ServingBenchmark.class, List.of(modelFile, testFile, seconds)), Result.class);
    }

    /** The arguments are the model file, the test file and the duration of each measurement in seconds. */
    public static void main(String[] args) throws IOException {
        ServingBenchmark benchmark =
                new ServingBenchmark(Files.readAllBytes(Path.of(args[0])), LabeledRows.read(Path.of(args[1])));
        Json.print(benchmark.measureLatency(Integer.parseInt(args[2])));
    }

    @Override
    public String predictLabel(int row) {
        return predictor.predictLabel(test.x()[row]);
    }

    private Result measureLatency(int seconds) {
        predictor.warmUp();
        LatencyStatistics steadyState = LatencyStatistics.measure(this, test.labels(), seconds);
        try (ScheduledExecutorService loader = Executors.newSingleThreadScheduledExecutor()) {
            Future<?> swapTask = loader.scheduleAtFixedRate(
                    () -> predictor = loadPredictor(), 0, SWAP_INTERVAL_MILLIS, TimeUnit.MILLISECONDS);
            LatencyStatistics swapping = LatencyStatistics.measure(this, test.labels(), seconds);
            if (swapTask.isDone()) {
                throw new IllegalStateException("reloading the model failed", swapTask.exceptionNow());
            }
            return new Result(steadyState, swapping);
        }
    }

    private ClassifierModel.Predictor loadPredictor() {
        try {
            return ClassifierModel.load(modelBytes).predictor(test.columnNames());
        } catch (IOException exception) {
            throw new UncheckedIOException(exception);
        }
    }
}
