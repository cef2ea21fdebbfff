package org.diffeo4j.internal.encode;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.diffeo4j.data.Column;
import org.diffeo4j.data.Input;
import org.diffeo4j.internal.store.Node;

/**
 * Encodes text as centered one-hot indicators: one per category, one for all rare categories, and one for missing
 * cells.
 *
 * <p>The last two exist only if such cells occurred in training. Otherwise such a cell is encoded as the training mean.
 *
 * @param frequencies the training frequency of each indicator, including the last two
 */
record CategoricalEncoder(String name, List<String> categories, double[] frequencies, double weight)
        implements ColumnEncoder {
    /** The maximum number of categories per column. The most frequent are retained. */
    static final int MAX_CATEGORIES = 256;

    /**
     * The minimum frequency of a category when there are more than {@link #MAX_CATEGORIES}: each coordinate costs time
     * for all rows but informs only the rows of its category.
     */
    private static final double MIN_FREQUENCY = 2e-4;

    /** A point decodes as the mean if its squared distance to it, relative to the nearest category, is below this. */
    private static final double SQUARED_DISTANCE_TOLERANCE = 1e-6;

    /** The raw value of text that is not a retained category. */
    static final int UNKNOWN_CATEGORY = -1;

    CategoricalEncoder {
        if (frequencies.length != categories.size() + 2
                || !Double.isFinite(weight + Arrays.stream(frequencies).sum())) {
            throw new IllegalArgumentException(
                    "column \"%s\" must have a finite weight and %d finite frequencies, but had weight %s and %d"
                            .formatted(name, categories.size() + 2, weight, frequencies.length));
        }
    }

    /** Returns each category with its row count, the most frequent first. */
    static List<Map.Entry<String, Integer>> countCategories(Column.Text column) {
        Map<String, Integer> counts = new HashMap<>();
        Arrays.stream(column.values()).filter(Objects::nonNull).forEach(text -> counts.merge(text, 1, Integer::sum));
        return counts.entrySet().stream()
                .sorted(Map.Entry.<String, Integer>comparingByValue()
                        .reversed()
                        .thenComparing(Map.Entry.comparingByKey()))
                .toList();
    }

    static CategoricalEncoder fit(Column.Text column, double weight) {
        List<Map.Entry<String, Integer>> counts = countCategories(column);
        boolean exceedsCategoryLimit =
                counts.stream().filter(entry -> entry.getValue() > 1).count() > MAX_CATEGORIES;
        double minCount = Math.max(2, exceedsCategoryLimit ? MIN_FREQUENCY * column.rows() : 0);
        List<Map.Entry<String, Integer>> retained = counts.stream()
                .filter(entry -> entry.getValue() >= minCount)
                .limit(MAX_CATEGORIES)
                .toList();
        double[] frequencies = new double[retained.size() + 2];
        int nonMissingCount = counts.stream().mapToInt(Map.Entry::getValue).sum();
        int rareCount = nonMissingCount;
        for (int k = 0; k < retained.size(); k++) {
            frequencies[k] = retained.get(k).getValue() / (double) column.rows();
            rareCount -= retained.get(k).getValue();
        }
        frequencies[retained.size()] = rareCount / (double) column.rows();
        frequencies[retained.size() + 1] = (column.rows() - nonMissingCount) / (double) column.rows();
        return new CategoricalEncoder(
                column.name(), retained.stream().map(Map.Entry::getKey).toList(), frequencies, weight);
    }

    static CategoricalEncoder fromNode(Node node) {
        return new CategoricalEncoder(
                node.getString("name"),
                node.getStrings("categories"),
                node.getDoubles("shares"),
                node.getDouble("weight"));
    }

    @Override
    public Node toNode() {
        return new Node()
                .put("name", name)
                .putStrings("categories", categories)
                .put("shares", frequencies)
                .put("weight", weight);
    }

    @Override
    public Input toInput() {
        return new Input(name, Input.Kind.TEXT, categories);
    }

    @Override
    public int getOutputDimension() {
        int dimension = 0;
        for (double frequency : frequencies) {
            dimension += isNonConstant(frequency) ? 1 : 0;
        }
        return dimension;
    }

    @Override
    public void encode(double raw, double[] out, int offset) {
        int activeIndex = Double.isNaN(raw)
                ? frequencies.length - 1
                : raw == UNKNOWN_CATEGORY ? frequencies.length - 2 : Math.min((int) raw, frequencies.length - 2);
        for (int k = 0, position = offset; k < frequencies.length; k++) {
            if (isNonConstant(frequencies[k])) {
                out[position++] =
                        frequencies[activeIndex] == 0 ? 0 : ((k == activeIndex ? 1 : 0) - frequencies[k]) * weight;
            }
        }
    }

    @Override
    public double decode(double[] point, int offset) {
        // The mean of the indicators represents text that did not occur in training.
        int bestIndex = frequencies.length - 2;
        double maxIndicator = Double.NEGATIVE_INFINITY, squaredDistanceToMean = 0, squaredNorm = 0;
        for (int k = 0, position = offset; k < frequencies.length; k++) {
            double indicator = frequencies[k] + (isNonConstant(frequencies[k]) ? point[position++] / weight : 0);
            squaredDistanceToMean += (indicator - frequencies[k]) * (indicator - frequencies[k]);
            squaredNorm += indicator * indicator;
            if (frequencies[k] > 0 && indicator > maxIndicator) {
                bestIndex = k;
                maxIndicator = indicator;
            }
        }
        if (getOutputDimension() > 0
                && squaredDistanceToMean < SQUARED_DISTANCE_TOLERANCE * (squaredNorm - 2 * maxIndicator + 1)) {
            return UNKNOWN_CATEGORY;
        }
        return bestIndex < categories.size()
                ? bestIndex
                : bestIndex == categories.size() ? UNKNOWN_CATEGORY : Double.NaN;
    }

    @Override
    public double generateRawValue(double u) {
        return u < 0.01 ? Double.NaN : Math.floor(u * (categories.size() + 1)) + UNKNOWN_CATEGORY;
    }

    @Override
    public CategoricalEncoder scale(double factor) {
        return new CategoricalEncoder(name, categories, frequencies, weight * factor);
    }

    private static boolean isNonConstant(double frequency) {
        return frequency > 0 && frequency < 1;
    }
}
