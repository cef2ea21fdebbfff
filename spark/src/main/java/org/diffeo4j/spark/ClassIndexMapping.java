package org.diffeo4j.spark;

import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.diffeo4j.ClassifierModel;

/**
 * Maps a model's classes to the indices of Spark's probability vectors. Spark's evaluators use a label as an index, so
 * labels that are valid indices map to themselves, and a label absent from training has probability 0.
 *
 * @param vectorIndices the vector index of each class
 * @param predictionValues the prediction for each vector index: its label if the labels are integers, and otherwise the
 *     index
 * @param textLabels the labels if they are text, and otherwise empty
 */
record ClassIndexMapping(int[] vectorIndices, double[] predictionValues, List<String> textLabels)
        implements Serializable {
    /** The key of the model note that stores the class count declared in the label column's metadata. */
    static final String DECLARED_CLASS_COUNT_NOTE = "spark-classes";

    private static final int MAX_VECTOR_SIZE = 1000;

    static ClassIndexMapping of(ClassifierModel model) {
        List<String> classes = model.classes();
        int[] indices = IntStream.range(0, classes.size()).toArray(), labels = parseDistinctIntegers(classes);
        if (labels.length < classes.size()) {
            return new ClassIndexMapping(indices, toDoubles(indices), classes);
        }
        if (Arrays.stream(labels).anyMatch(label -> label < 0 || label >= MAX_VECTOR_SIZE)) {
            return new ClassIndexMapping(indices, toDoubles(labels), List.of());
        }
        int declaredCount =
                Math.min(MAX_VECTOR_SIZE, Integer.parseInt(model.notes().getOrDefault(DECLARED_CLASS_COUNT_NOTE, "0")));
        int vectorSize = Math.max(declaredCount, Arrays.stream(labels).max().orElseThrow() + 1);
        return new ClassIndexMapping(
                labels, toDoubles(IntStream.range(0, vectorSize).toArray()), List.of());
    }

    /** Returns the distinct 32-bit integers among {@code labels}. */
    static int[] parseDistinctIntegers(List<String> labels) {
        return labels.stream()
                .filter(label -> label.matches("[+-]?[0-9]{1,10}"))
                .mapToLong(Long::parseLong)
                .filter(number -> number == (int) number)
                .mapToInt(number -> (int) number)
                .distinct()
                .toArray();
    }

    int getVectorSize() {
        return predictionValues.length;
    }

    boolean predictsIndices() {
        return IntStream.range(0, getVectorSize()).allMatch(index -> predictionValues[index] == index);
    }

    double[] scatterProbabilities(double[] classProbabilities) {
        double[] probabilities = new double[getVectorSize()];
        for (int k = 0; k < classProbabilities.length; k++) {
            probabilities[vectorIndices[k]] = classProbabilities[k];
        }
        return probabilities;
    }

    /**
     * Returns the prediction with the highest probability, divided by its threshold if {@code thresholds} is not empty.
     */
    double predict(double[] probabilities, double[] thresholds) {
        int bestIndex = 0;
        double maxScore = -1;
        for (int index = 0; index < probabilities.length; index++) {
            double score = thresholds.length == 0 ? probabilities[index] : probabilities[index] / thresholds[index];
            if (score > maxScore) {
                bestIndex = index;
                maxScore = score;
            }
        }
        return predictionValues[bestIndex];
    }

    private static double[] toDoubles(int[] values) {
        return Arrays.stream(values).asDoubleStream().toArray();
    }
}
