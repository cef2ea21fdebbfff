package org.diffeo4j.perf.all;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.diffeo4j.ClassifierModel;
import org.diffeo4j.GaussianProcessModel;
import org.diffeo4j.Model;
import org.diffeo4j.RegressorModel;
import org.diffeo4j.data.Table;
import org.diffeo4j.perf.data.CsvFiles;
import org.diffeo4j.simd.Precision;

/** Collects the benchmark cases of one learner at one input size, with their files in a dedicated directory. */
final class CaseCollector {
    /** With 1,000 calls, the total time in milliseconds equals the time per row in microseconds. */
    private static final int SINGLE_ROW_CALLS = 1000;

    private static final String MODEL_FILE = "model", ROWS_FILE = "rows.csv";

    @FunctionalInterface
    interface FileAction {
        void run(Path file) throws IOException;
    }

    private final List<BenchmarkCase> cases = new ArrayList<>();
    private final int rowCount;
    private final Path directory;

    CaseCollector(int rowCount, Path directory) {
        this.rowCount = rowCount;
        this.directory = directory;
    }

    static int getIntSetting(Model model, String name) {
        return Integer.parseInt(model.settings().getOrDefault(name, ""));
    }

    List<BenchmarkCase> getCases() {
        return cases;
    }

    int getRowCount() {
        return rowCount;
    }

    void addJavaCase(String operation, Complexity complexity, Workload workload, Runnable action) {
        cases.add(new BenchmarkCase(operation, complexity, workload, () -> ResourceUsage.measureAfterWarmUp(action)));
    }

    void addSingleRowCase(Complexity complexity, Workload rowWorkload, IntConsumer predict) {
        addJavaCase("1,000 single rows", complexity, rowWorkload.times(SINGLE_ROW_CALLS), () -> {
            for (int call = 0; call < SINGLE_ROW_CALLS; call++) {
                predict.accept(call % rowCount);
            }
        });
    }

    /**
     * Adds a run of {@code ./diffeo}. {@code subcommand} names the case, and is followed by {@code files} and then
     * {@code settings}.
     */
    private void addCommandCase(String subcommand, Complexity complexity, String settings, Object... files) {
        List<Object> arguments = new ArrayList<>(List.of(subcommand.split(" ")));
        arguments.addAll(List.of(files));
        arguments.addAll(settings.isEmpty() ? List.of() : List.of(settings.split(" ")));
        cases.add(new BenchmarkCase(
                "`" + subcommand + "`", complexity, Workload.UNCOUNTED, () -> ResourceUsage.measureCommand(arguments)));
    }

    /** Adds a command that fits a model to {@code files}. */
    void addFitCommandCase(String name, Complexity complexity, String settings, Path... files) {
        addCommandCase(
                name,
                complexity,
                settings,
                Stream.concat(Stream.of(files), Stream.of("--model", directory.resolve("fitted")))
                        .toArray());
    }

    void addSaveAndLoadCases(Complexity saveComplexity, FileAction save, Complexity loadComplexity, FileAction load)
            throws IOException {
        Path file = directory.resolve(MODEL_FILE);
        save.run(file);
        addJavaCase("save", saveComplexity, Workload.UNCOUNTED, toRunnable(save, file));
        addJavaCase("load", loadComplexity, Workload.UNCOUNTED, toRunnable(load, file));
    }

    Path writeCsv(String name, Table table) throws IOException {
        return CsvFiles.writeTable(table, directory.resolve(name + ".csv"));
    }

    /** Adds every operation of a fitted model, on as many rows as it was trained on. */
    void addInferenceCases(Model model, double[][] x, List<FieldGroup> body, List<FieldGroup> head) throws IOException {
        List<FieldGroup> allFields = Stream.concat(body.stream(), head.stream()).toList();
        Precision precision =
                Precision.valueOf(model.settings().getOrDefault("precision", "").toUpperCase(Locale.ROOT));
        Complexity rowComplexity = new Complexity(getSizeExponent(allFields)),
                batchComplexity = new Complexity(getSizeExponent(allFields) + 1);
        Workload rowWorkload = FieldGroup.computeWorkload(allFields, SumOperation.FORWARD, 1, precision),
                batchWorkload = FieldGroup.computeWorkload(allFields, SumOperation.FORWARD, rowCount, precision);
        Workload adjointWorkload =
                FieldGroup.computeWorkload(allFields, SumOperation.INPUT_GRADIENT, rowCount, Precision.FLOAT64);
        switch (model) {
            case ClassifierModel classifier -> {
                ClassifierModel.Predictor predictor = classifier.predictor();
                addSingleRowCase(rowComplexity, rowWorkload, row -> predictor.predict(x[row]));
                addJavaCase("batch", batchComplexity, batchWorkload, () -> classifier.probabilities(x));
                addJavaCase("gradient", batchComplexity, adjointWorkload, () -> classifier.gradient(x));
            }
            case RegressorModel regressor -> {
                RegressorModel.Predictor predictor = regressor.predictor();
                double[] outputs = new double[model.targets().size()];
                addSingleRowCase(rowComplexity, rowWorkload, row -> predictor.predictAll(x[row], outputs));
                addJavaCase("batch", batchComplexity, batchWorkload, () -> regressor.predictAll(x));
                addJavaCase("gradient", batchComplexity, adjointWorkload, () -> regressor.gradient(Table.of(x), 0));
            }
        }
        Complexity predictComplexity = model instanceof GaussianProcessModel process
                ? addVarianceCase(process, x, head.getFirst().controlCount(), batchWorkload)
                : batchComplexity;
        Complexity storageComplexity = new Complexity(getSizeExponent(allFields));
        addSaveAndLoadCases(storageComplexity, model::save, storageComplexity, Model::load);
        CsvFiles.writeTable(Table.of(x), directory.resolve(ROWS_FILE));
        addInferenceCommandCase("predict", predictComplexity);
        if (!body.isEmpty()) {
            Complexity transformComplexity = new Complexity(getSizeExponent(body) + 1);
            Workload workload = FieldGroup.computeWorkload(
                    body, SumOperation.FORWARD, rowCount, model.isInvertible() ? Precision.FLOAT64 : precision);
            addJavaCase("transform", transformComplexity, workload, () -> model.transform(x));
        }
    }

    /**
     * Adds a command on the model and rows that {@link #addInferenceCases} saved. Each command starts a JVM, so most learners add
     * only a subset.
     */
    void addInferenceCommandCase(String subcommand, Complexity complexity) {
        addCommandCase(subcommand, complexity, "", directory.resolve(MODEL_FILE), directory.resolve(ROWS_FILE));
    }

    /** Adds the inverse of the model that {@link #addInferenceCases} saved, and the forward and inverse transform commands. */
    void addInverseCases(Model model, double[][] x, Workload workload) throws IOException {
        double[][] transformed = model.transform(x);
        addJavaCase("inverse", new Complexity(1), workload, () -> model.inverse(transformed));
        List<String> names =
                IntStream.range(0, model.dimension()).mapToObj(k -> "z" + k).toList();
        addInferenceCommandCase("transform", new Complexity(1));
        addCommandCase(
                "transform --inverse",
                new Complexity(1),
                "",
                directory.resolve(MODEL_FILE),
                writeCsv("moved", Table.of(names, transformed)));
    }

    private Complexity addVarianceCase(
            GaussianProcessModel process, double[][] x, int pointCount, Workload kernelWorkload) {
        Complexity complexity = new Complexity(process.isExact() ? 3 : 1);
        Workload solveWorkload = Workload.ofFlops((process.isExact() ? 1.0 : 2.0) * pointCount * pointCount * rowCount);
        addJavaCase("variance", complexity, kernelWorkload.plus(solveWorkload), () -> process.variance(x));
        return complexity;
    }

    /**
     * Returns the exponent of the fields' size in N: 1 if any field uses every row as a control point, and 0 otherwise.
     */
    private int getSizeExponent(List<FieldGroup> fields) {
        return fields.stream().anyMatch(group -> group.controlCount() == rowCount) ? 1 : 0;
    }

    private static Runnable toRunnable(FileAction action, Path file) {
        return () -> {
            try {
                action.run(file);
            } catch (IOException exception) {
                throw new UncheckedIOException(exception);
            }
        };
    }
}
