package org.diffeo4j.evaluation;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import org.diffeo4j.internal.util.DoubleArrays;

/**
 * Immutable classification metrics. A row's prediction is the first class with the highest probability. A true label
 * that is not among the classes has probability 0, so it always counts as a misclassification. Rows are unweighted.
 */
public final class ClassifierEvaluation {
    /** Bounds the log loss of a row by 34.6; probability 0 would make it infinite. */
    private static final double MIN_PROBABILITY = 1e-15;

    /** Allows for float32 rounding error. */
    private static final double MAX_PROBABILITY = 1 + 1e-6;

    /** The maximum number of scores retained for the AUC, over all classes. */
    private static final int MAX_SCORES = 1 << 23;

    private final List<String> classes;
    private final List<String> labels;
    private final long rowCount;
    private final long[][] confusion;
    private final double error;
    private final double logLoss;
    private final OptionalDouble auc;

    private ClassifierEvaluation(Tally accumulator) {
        classes = accumulator.classes;
        labels = List.copyOf(accumulator.labelIndices.keySet());
        rowCount = accumulator.rowCount;
        confusion = accumulator.confusion.stream().map(long[]::clone).toArray(long[][]::new);
        error = (double) accumulator.errorCount / rowCount;
        logLoss = accumulator.totalLogLoss / rowCount;
        // For two classes, use only the second: its small probabilities remain distinct where the first's round to 1.
        int firstClass = labels.size() == 2 && classes.size() == 2 ? 1 : 0;
        auc = Arrays.stream(accumulator.aucAccumulators)
                .skip(firstClass)
                .flatMapToDouble(classAuc -> classAuc.computeArea().stream())
                .average();
    }

    /**
     * Evaluates predicted probabilities.
     *
     * @param classes one or more distinct class labels
     * @param trueLabels the non-null true label of each of one or more rows
     * @param probabilities values in [0, 1], indexed by row and class; their sums are not checked
     * @throws IllegalArgumentException if an argument violates these conditions, or a probability is NaN
     */
    public static ClassifierEvaluation of(List<String> classes, String[] trueLabels, double[][] probabilities) {
        Tally accumulator = new Tally(classes);
        accumulator.add(trueLabels, probabilities);
        return accumulator.evaluation();
    }

    /** Returns the number of evaluated rows, which is at least 1. */
    public long rows() {
        return rowCount;
    }

    /** Returns the fraction of misclassified rows, in [0, 1]. */
    public double error() {
        return error;
    }

    /** Returns the mean of -ln p in nats, where p is the true label's probability, clamped to [1e-15, 1]. */
    public double logLoss() {
        return logLoss;
    }

    /**
     * Returns the area under the ROC curve, in [0, 1], with ties counted as ½. For two classes it is that of the second
     * class; otherwise it is the unweighted mean of the one-vs-rest areas of the classes that occur. If a class has
     * more than 2²² / (number of classes) positives or negatives, a uniform sample of that size is used.
     *
     * @return the area, or an empty value if all true labels are equal or none is a class
     */
    public OptionalDouble auc() {
        return auc;
    }

    /** Returns the unmodifiable class labels, which index the columns of the confusion matrix. */
    public List<String> classes() {
        return classes;
    }

    /** Returns the row labels of the confusion matrix: the classes, then other true labels by first occurrence. */
    public List<String> labels() {
        return labels;
    }

    /** Returns a copy of the confusion matrix, indexed by true label and predicted class. */
    public long[][] confusion() {
        return Arrays.stream(confusion).map(long[]::clone).toArray(long[][]::new);
    }

    @Override
    public String toString() {
        return rowCount + " rows: error " + (float) error + ", log loss " + (float) logLoss;
    }

    private static void requireProbabilities(long row, double[] probabilities) {
        for (int column = 0; column < probabilities.length; column++) {
            if (probabilities[column] < 0 || probabilities[column] > MAX_PROBABILITY) {
                throw new IllegalArgumentException(
                        "row %d, column %d: %s is not between 0 and 1; pass probabilities, not scores"
                                .formatted(row, column, probabilities[column]));
            }
        }
    }

    /** Accumulates classification metrics over batches of rows, in bounded memory. Not thread-safe. */
    public static final class Tally {
        private final List<String> classes;
        private final Map<String, Integer> labelIndices = new LinkedHashMap<>();
        private final List<long[]> confusion = new ArrayList<>();
        private final AucAccumulator[] aucAccumulators;
        private long rowCount;
        private long errorCount;
        private double totalLogLoss;

        /**
         * Creates an empty accumulator.
         *
         * @throws IllegalArgumentException if {@code classes} is empty or contains a duplicate
         */
        public Tally(List<String> classes) {
            this.classes = List.copyOf(classes);
            ArrayChecks.requireNonEmpty(1, classes.size());
            for (String label : classes) {
                if (labelIndices.containsKey(label)) {
                    throw new IllegalArgumentException(
                            "the class \"" + label + "\" is listed twice; classes must be distinct");
                }
                getOrAddLabelIndex(label);
            }
            aucAccumulators = new AucAccumulator[classes.size()];
            Arrays.setAll(aucAccumulators, _ -> new AucAccumulator(MAX_SCORES / (2 * classes.size())));
        }

        /**
         * Adds a batch of rows, which may be empty.
         *
         * @param trueLabels the non-null true label of each row
         * @param probabilities values in [0, 1], indexed by row and class
         * @throws IllegalArgumentException if an argument violates these conditions, or a probability is NaN; the rows
         *     before the invalid one may have been added
         */
        public void add(String[] trueLabels, double[][] probabilities) {
            ArrayChecks.requireFiniteMatrix(
                    "probabilities", probabilities, trueLabels.length, classes.size(), rowCount);
            for (int row = 0; row < trueLabels.length; row++) {
                if (trueLabels[row] == null) {
                    throw new IllegalArgumentException("row " + rowCount + " has no true label; remove the row");
                }
                requireProbabilities(rowCount, probabilities[row]);
                addRow(getOrAddLabelIndex(trueLabels[row]), probabilities[row]);
            }
        }

        /** Returns the number of rows added so far. */
        public long rows() {
            return rowCount;
        }

        /**
         * Returns a snapshot of the metrics of the rows added so far.
         *
         * @throws IllegalArgumentException if no row has been added
         */
        public ClassifierEvaluation evaluation() {
            ArrayChecks.requireNonEmpty(rowCount, classes.size());
            return new ClassifierEvaluation(this);
        }

        private void addRow(int trueIndex, double[] probabilities) {
            int predicted = DoubleArrays.argMax(probabilities);
            confusion.get(trueIndex)[predicted]++;
            errorCount += predicted == trueIndex ? 0 : 1;
            totalLogLoss -= Math.log(
                    Math.clamp(trueIndex < aucAccumulators.length ? probabilities[trueIndex] : 0, MIN_PROBABILITY, 1));
            for (int k = 0; k < aucAccumulators.length; k++) {
                aucAccumulators[k].add(k == trueIndex, probabilities[k]);
            }
            rowCount++;
        }

        private int getOrAddLabelIndex(String label) {
            return labelIndices.computeIfAbsent(label, _ -> {
                confusion.add(new long[classes.size()]);
                return labelIndices.size();
            });
        }
    }
}
