package org.diffeo4j;

import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.diffeo4j.data.Column;
import org.diffeo4j.data.RowSource;
import org.diffeo4j.data.Table;
import org.diffeo4j.evaluation.ClassifierEvaluation;
import org.diffeo4j.internal.dataset.ClassLabels;
import org.diffeo4j.internal.dataset.TableColumns;
import org.diffeo4j.internal.loss.SoftmaxLoss;
import org.diffeo4j.internal.predict.Derivatives;
import org.diffeo4j.internal.predict.LocalGaussianSampler;
import org.diffeo4j.internal.store.ModelFile;
import org.diffeo4j.internal.store.ModelKind;
import org.diffeo4j.internal.store.Node;
import org.diffeo4j.internal.util.ArgumentChecks;
import org.diffeo4j.internal.util.DoubleArrays;
import org.diffeo4j.simd.Precision;
import org.jspecify.annotations.Nullable;

/**
 * A fitted classifier. Inputs follow the contract of {@link Model}.
 *
 * <p>An {@code int} label, as argument or result, is the label itself if all class labels are integers, and otherwise
 * its index in {@link #classes}. The predicted class is the first with the highest probability. Probabilities are in
 * [0, 1], sum to 1 and are in the order of {@link #classes}.
 */
public final class ClassifierModel extends Model {

    private final ClassLabels classes;

    ClassifierModel(ModelState state, ClassLabels classes) {
        super(state);
        if (classes.getLabels().size() != state.scorer().getOutputDimension()
                || state.targets().size() != 1) {
            throw new IllegalArgumentException(
                    "expected 1 target and 1 output per class, but found %d targets, %d outputs, %d classes"
                            .formatted(
                                    state.targets().size(),
                                    state.scorer().getOutputDimension(),
                                    classes.getLabels().size()));
        }
        this.classes = classes;
    }

    /** Loads a classifier as {@link Model#load(Path)} does. Any other model type is an {@link IOException}. */
    public static ClassifierModel load(Path path) throws IOException {
        return ModelFile.read(path, createDecoder(ClassifierModel.class));
    }

    /** As {@link #load(Path)}, from a stream, which is read to its end and not closed. */
    public static ClassifierModel load(InputStream in) throws IOException {
        return ModelFile.read(in, createDecoder(ClassifierModel.class));
    }

    /** As {@link #load(Path)}, from the bytes of a model file. */
    public static ClassifierModel load(byte[] bytes) throws IOException {
        return ModelFile.read(bytes, createDecoder(ClassifierModel.class));
    }

    /** Returns the unmodifiable class labels: in numeric order if all are integers, otherwise lexicographic. */
    public List<String> classes() {
        return classes.getLabels();
    }

    /** Returns the predicted {@code int} label of each row. */
    public int[] predict(double[][] x) {
        return toIntLabels(computeOutputs(x));
    }

    /** Returns the predicted {@code int} label of each row. */
    public int[] predict(Table table) {
        return toIntLabels(computeOutputs(table));
    }

    /** Returns the predicted label of each row, as an element of {@link #classes}. */
    public String[] predictLabels(double[][] x) {
        return toLabels(computeOutputs(x));
    }

    /** Returns the predicted label of each row, as an element of {@link #classes}. */
    public String[] predictLabels(Table table) {
        return toLabels(computeOutputs(table));
    }

    /** Returns the class probabilities, indexed by row and class. */
    public double[][] probabilities(double[][] x) {
        return applySoftmax(computeOutputs(x));
    }

    /** Returns the class probabilities, indexed by row and class. */
    public double[][] probabilities(Table table) {
        return applySoftmax(computeOutputs(table));
    }

    /**
     * Returns the gradient of the predicted class's probability with respect to the inputs, in their original units.
     *
     * @return the derivatives, indexed by row and input; 0 for a text input or a missing value
     */
    public double[][] gradient(Table table) {
        return createDerivatives(table)
                .computeGradient(getPredictionQuantities().getFirst());
    }

    /** As {@link #gradient(Table)}, for an array of rows. */
    public double[][] gradient(double[][] x) {
        return gradient(toTable(x));
    }

    /**
     * As {@link #gradient(Table)}, for the probability of the class {@code label}.
     *
     * @throws IllegalArgumentException if {@code label} is not in {@link #classes}
     */
    public double[][] gradient(Table table, String label) {
        int index = indexOf(label);
        return createDerivatives(table).computeGradient(logits -> seedProbabilityGradient(logits, index));
    }

    /** As {@link #gradient(Table, String)}, for an array of rows. */
    public double[][] gradient(double[][] x, String label) {
        return gradient(toTable(x), label);
    }

    /**
     * Generates synthetic rows of a class. Points are drawn from local Gaussians fitted to the transformed examples of
     * that class, and mapped back by {@link #trace}.
     *
     * @param examples rows with the input columns and the target column; at least 2 must have {@code label}
     * @param label an element of {@link #classes}
     * @param sampleCount the number of rows to generate, at least 1
     * @throws IllegalArgumentException if an argument violates these conditions
     * @throws IllegalStateException unless the model {@link #isInvertible}
     */
    public Traced sample(RowSource examples, String label, int sampleCount, long seed) {
        state.scorer().requireInvertible();
        indexOf(label);
        ArgumentChecks.requirePositive("sampleCount", sampleCount);
        LocalGaussianSampler sampler = new LocalGaussianSampler(seed);
        examples.forEachChunk(chunk -> {
            String[] labels = ClassLabels.readLabels(chunk.column(targets().getFirst()));
            int[] classRows = IntStream.range(0, labels.length)
                    .filter(row -> label.equals(labels[row]))
                    .toArray();
            Arrays.stream(transform(chunk.select(classRows))).forEach(sampler::addPoint);
        });
        if (sampler.getAddedCount() < 2) {
            throw new IllegalArgumentException("sampling needs at least 2 examples with the label \"" + label
                    + "\", but found " + sampler.getAddedCount());
        }
        return trace(sampler.drawSamples(sampleCount));
    }

    /** As {@link #sample(RowSource, String, int, long)}, with one {@code int} label for each row of {@code x}. */
    public Traced sample(double[][] x, int[] labels, int label, int sampleCount, long seed) {
        List<Column> columns = new ArrayList<>(toTable(x).columns());
        columns.add(new Column.Text(
                targets().getFirst(),
                Arrays.stream(labels).mapToObj(classes::toLabel).toArray(String[]::new)));
        return sample(Table.of(columns), classes.toLabel(label), sampleCount, seed);
    }

    /** As {@link #evaluate(double[][], String[])}, with {@code int} labels. */
    public ClassifierEvaluation evaluate(double[][] x, int[] labels) {
        return evaluate(x, Arrays.stream(labels).mapToObj(classes::toLabel).toArray(String[]::new));
    }

    /**
     * Evaluates the predictions against one true label for each row. An unknown label is misclassified.
     *
     * @throws IllegalArgumentException if there are no rows, the lengths differ or a label is null
     */
    public ClassifierEvaluation evaluate(double[][] x, String[] labels) {
        return ClassifierEvaluation.of(classes(), labels, probabilities(x));
    }

    /**
     * Evaluates the predictions against the target column, one chunk at a time.
     *
     * @throws IllegalArgumentException if there are no rows, or the target column is absent or has a missing value
     */
    public ClassifierEvaluation evaluate(RowSource rows) {
        ClassifierEvaluation.Tally accumulator = new ClassifierEvaluation.Tally(classes());
        rows.forEachChunk(chunk -> {
            Column labelColumn = chunk.column(targets().getFirst());
            TableColumns.requireNoMissingValues(labelColumn, "", accumulator.rows());
            accumulator.add(ClassLabels.readLabels(labelColumn), probabilities(chunk));
        });
        return accumulator.evaluation();
    }

    /** Returns a new predictor that takes columns in the order of {@link #inputs}. */
    public Predictor predictor() {
        return new Predictor(this, null);
    }

    /**
     * Returns a new predictor that takes columns in the given order.
     *
     * @throws IllegalArgumentException unless {@code columnNames} is a permutation of the names of {@link #inputs}
     */
    public Predictor predictor(List<String> columnNames) {
        return new Predictor(this, columnNames);
    }

    @Override
    public ClassifierModel withNotes(Map<String, String> notes) {
        return new ClassifierModel(state.withNotes(notes), classes);
    }

    @Override
    public ClassifierModel withThreads(int threads) {
        return new ClassifierModel(state.withThreads(threads), classes);
    }

    static ClassifierModel fromNode(Node node) {
        return new ClassifierModel(ModelState.fromNode(node, List.of()), new ClassLabels(node.getStrings("classes")));
    }

    @Override
    Node toNode() {
        return state.toNode(ModelKind.CLASSIFIER).putStrings("classes", classes());
    }

    @Override
    List<Derivatives.OutputFunction> getPredictionQuantities() {
        return List.of(logits -> seedProbabilityGradient(logits, DoubleArrays.argMax(logits)));
    }

    private static void seedProbabilityGradient(double[] logits, int index) {
        SoftmaxLoss.applySoftmax(logits, 0, logits.length);
        double probability = logits[index];
        Arrays.setAll(logits, k -> probability * ((k == index ? 1 : 0) - logits[k]));
    }

    private int[] toIntLabels(double[][] logitRows) {
        return Arrays.stream(logitRows)
                .mapToInt(logits -> classes.toNumericLabel(DoubleArrays.argMax(logits)))
                .toArray();
    }

    private String[] toLabels(double[][] logitRows) {
        return Arrays.stream(logitRows)
                .map(logits -> classes().get(DoubleArrays.argMax(logits)))
                .toArray(String[]::new);
    }

    private static double[][] applySoftmax(double[][] logitRows) {
        for (double[] logits : logitRows) {
            SoftmaxLoss.applySoftmax(logits, 0, logits.length);
        }
        return logitRows;
    }

    private int indexOf(String label) {
        int index = classes().indexOf(label);
        if (index < 0) {
            throw new IllegalArgumentException(
                    "\"" + label + "\" is not a class of the model; its classes are " + classes());
        }
        return index;
    }

    /** Classifies rows without allocation, on one thread. Arguments follow the contract of {@link RowPredictor}. */
    public static final class Predictor extends RowPredictor {
        private final ClassLabels classes;

        private Predictor(ClassifierModel model, @Nullable List<String> columnNames) {
            super(model.state.scorer(), columnNames);
            classes = model.classes;
        }

        /** Returns the predicted {@code int} label. The row may contain text and missing values. */
        public int predict(Row row) {
            return classes.toNumericLabel(DoubleArrays.argMax(computeOutputs(row)));
        }

        /** Returns the predicted {@code int} label. */
        public int predict(double[] row) {
            return predict(scratchRow.setAll(row));
        }

        /** Returns the predicted {@code int} label. */
        public int predict(float[] row) {
            return predict(scratchRow.setAll(row, 0, 1));
        }

        /** Returns the predicted {@code int} label of a row whose elements have the given precision. */
        public int predict(MemorySegment row, Precision precision) {
            return predict(scratchRow.setAll(row, precision, 0, 1));
        }

        /** Writes the prediction for each row to {@code labels}, whose length must be {@code rows.length}. */
        public void predict(double[][] rows, int[] labels) {
            requireLength(labels.length, rows.length);
            for (int i = 0; i < labels.length; i++) {
                labels[i] = predict(rows[i]);
            }
        }

        /** Classifies {@code labels.length} rows in row-major order, and writes the results to {@code labels}. */
        public void predict(float[] rows, int[] labels) {
            for (int i = 0; i < labels.length; i++) {
                labels[i] = predict(scratchRow.setAll(rows, i, labels.length));
            }
        }

        /** Classifies {@code labels.length} rows in row-major order, and writes the results to {@code labels}. */
        public void predict(MemorySegment rows, Precision precision, int[] labels) {
            for (int i = 0; i < labels.length; i++) {
                labels[i] = predict(scratchRow.setAll(rows, precision, i, labels.length));
            }
        }

        /** Returns the predicted label, as an element of {@link ClassifierModel#classes}. */
        public String predictLabel(Row row) {
            return classes.getLabels().get(DoubleArrays.argMax(computeOutputs(row)));
        }

        /** Returns the predicted label, as an element of {@link ClassifierModel#classes}. */
        public String predictLabel(double[] row) {
            return predictLabel(scratchRow.setAll(row));
        }

        /**
         * Computes the class probabilities of a row.
         *
         * @param probabilities the output array, with one element for each class
         * @return the predicted {@code int} label
         */
        public int probabilities(Row row, double[] probabilities) {
            requireLength(probabilities.length, classes.getLabels().size());
            System.arraycopy(computeOutputs(row), 0, probabilities, 0, probabilities.length);
            int predictedIndex = DoubleArrays.argMax(probabilities);
            SoftmaxLoss.applySoftmax(probabilities, 0, probabilities.length);
            return classes.toNumericLabel(predictedIndex);
        }

        /** As {@link #probabilities(Row, double[])}, for a numeric row. */
        public int probabilities(double[] row, double[] probabilities) {
            return probabilities(scratchRow.setAll(row), probabilities);
        }

        /** As {@link #probabilities(Row, double[])}, for a numeric row. */
        public int probabilities(float[] row, double[] probabilities) {
            return probabilities(scratchRow.setAll(row, 0, 1), probabilities);
        }

        /** As {@link #probabilities(Row, double[])}, for a numeric row whose elements have the given precision. */
        public int probabilities(MemorySegment row, Precision precision, double[] probabilities) {
            return probabilities(scratchRow.setAll(row, precision, 0, 1), probabilities);
        }

        @Override
        void runWarmupPredictions(Row sample) {
            predict(sample);
            probabilities(sample, new double[classes.getLabels().size()]);
        }
    }
}
