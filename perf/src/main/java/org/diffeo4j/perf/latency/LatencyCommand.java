package org.diffeo4j.perf.latency;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.Callable;
import ml.dmlc.xgboost4j.java.XGBoostError;
import org.diffeo4j.ClassifierModel;
import org.diffeo4j.Model;
import org.diffeo4j.perf.data.CsvFiles;
import org.diffeo4j.perf.data.DataDirectory;
import org.diffeo4j.perf.data.PublicTable;
import org.diffeo4j.perf.support.Json;
import org.diffeo4j.perf.support.PositiveIntConverter;
import org.diffeo4j.perf.support.Statistics;
import org.diffeo4j.perf.support.TemporaryFile;
import org.diffeo4j.simd.SimdRuntime;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help.Visibility;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Compares single-row prediction latency on the letter table with LIBSVM and XGBoost4J. */
@Command(name = "latency", description = "Times the prediction of one row of letter, beside LIBSVM and XGBoost4J.")
public final class LatencyCommand implements Callable<Integer> {
    @Mixin
    DataDirectory dataDirectory = new DataDirectory();

    @Option(
            names = "--model",
            paramLabel = "FILE",
            showDefaultValue = Visibility.NEVER,
            description = "A model of letter. The default is to fit one with the default settings.")
    @Nullable
    Path modelFile;

    @Option(
            names = "--seconds",
            paramLabel = "N",
            converter = PositiveIntConverter.class,
            description = "Of each warm-up and each measurement.")
    int seconds = 10;

    @Override
    public Integer call() throws IOException, InterruptedException, XGBoostError {
        PublicTable letter = dataDirectory.getTable("letter");
        ServingBenchmark.Result libraryResult = measureLibrary(letter);
        LabeledRows train = LabeledRows.read(letter.getTrainFile()), test = LabeledRows.read(letter.getTestFile());
        System.err.println("fitting and timing LIBSVM");
        LatencyStatistics libsvm = LatencyStatistics.measure(new LibsvmClassifier(train, test), test.labels(), seconds);

        LatencyStatistics steadyState = libraryResult.steadyState();
        Map<String, Object> report = steadyState.toReportFields("");
        report.putAll(libraryResult.swapping().toReportFields("swapping_"));
        report.putAll(libsvm.toReportFields("libsvm_"));
        System.err.println("fitting and timing XGBoost4J");
        try (XgboostClassifier xgboost = new XgboostClassifier(train, test)) {
            report.putAll(
                    LatencyStatistics.measure(xgboost, test.labels(), seconds).toReportFields("xgboost_"));
        }
        report.put("libsvm_p50_over_p50", computeRatio(libsvm.p50(), steadyState.p50()));
        report.put("p99_over_p50", computeRatio(steadyState.p99(), steadyState.p50()));
        report.put(
                "swapping_p99_over_p99", computeRatio(libraryResult.swapping().p99(), steadyState.p99()));
        Json.print(report);
        return 0;
    }

    private ServingBenchmark.Result measureLibrary(PublicTable letter) throws IOException, InterruptedException {
        System.err.println(modelFile == null ? "fitting and timing diffeo4j" : "timing diffeo4j");
        Model servedModel = modelFile == null
                ? letter.fit(CsvFiles.readTable(letter.getTrainFile()), 1, SimdRuntime.getMaxThreadCount())
                : ClassifierModel.load(modelFile);
        try (TemporaryFile file = TemporaryFile.create(".safetensors")) {
            servedModel.save(file.path());
            return ServingBenchmark.measureInNewJvm(file.path(), letter.getTestFile(), seconds);
        }
    }

    private static double computeRatio(long nanos, long baselineNanos) {
        return Statistics.roundToFourDigits((double) nanos / baselineNanos);
    }
}
