package org.diffeo4j.internal.dataset;

import java.math.BigDecimal;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import org.diffeo4j.data.Column;

/** The class labels of a classifier, in their original text form. */
public final class ClassLabels {
    private static final Pattern INTEGER_PATTERN = Pattern.compile("[+-]?[0-9]{1,10}");

    private final List<String> labels;
    private final int[] numericLabels;

    public ClassLabels(List<String> labels) {
        this.labels = List.copyOf(labels);
        if (labels.stream().distinct().count() < labels.size()) {
            throw new IllegalArgumentException("class labels must be distinct, but were " + labels);
        }
        numericLabels = new int[labels.size()];
        boolean allIntegers = areIntegers(labels);
        Arrays.setAll(numericLabels, k -> allIntegers ? Integer.parseInt(labels.get(k)) : k);
    }

    /** Sorts the distinct {@code labels}, numerically if all are integers and lexicographically otherwise. */
    public static ClassLabels of(Collection<String> labels, String column) {
        if (labels.size() < 2) {
            throw new IllegalArgumentException("classification needs at least 2 classes, but column \"" + column
                    + "\" has only " + labels + " among the rows with a positive weight");
        }
        Comparator<String> order =
                areIntegers(labels) ? Comparator.comparingInt(Integer::parseInt) : Comparator.naturalOrder();
        return new ClassLabels(labels.stream().sorted(order).toList());
    }

    /** Returns the label of each row. Numeric labels are formatted without trailing zeros. */
    public static String[] readLabels(Column column) {
        TableColumns.requireNoMissingValues(column, "");
        return switch (column) {
            case Column.Text text ->
                Arrays.stream(text.values()).map(Objects::requireNonNull).toArray(String[]::new);
            case Column.Numbers numbers -> {
                Map<Double, String> formatCache = new HashMap<>();
                yield Arrays.stream(numbers.values())
                        .mapToObj(label -> formatCache.computeIfAbsent(
                                label,
                                x -> BigDecimal.valueOf(x).stripTrailingZeros().toPlainString()))
                        .toArray(String[]::new);
            }
        };
    }

    public List<String> getLabels() {
        return labels;
    }

    /** Returns the index of each label's class, or -1. */
    public int[] toClassIndices(String[] rowLabels) {
        Map<String, Integer> indexByLabel = new HashMap<>();
        labels.forEach(label -> indexByLabel.put(label, indexByLabel.size()));
        return Arrays.stream(rowLabels)
                .mapToInt(label -> indexByLabel.getOrDefault(label, -1))
                .toArray();
    }

    /** Returns the label of the class at {@code index} if all labels are integers, and otherwise {@code index}. */
    public int toNumericLabel(int index) {
        return numericLabels[index];
    }

    /** Returns the label that corresponds to a result of {@link #toNumericLabel}. */
    public String toLabel(int numericLabel) {
        for (int k = 0; k < numericLabels.length; k++) {
            if (numericLabels[k] == numericLabel) {
                return labels.get(k);
            }
        }
        return Integer.toString(numericLabel);
    }

    private static boolean areIntegers(Collection<String> labels) {
        return labels.stream()
                        .filter(label -> INTEGER_PATTERN.matcher(label).matches())
                        .mapToLong(Long::parseLong)
                        .filter(number -> number == (int) number)
                        .distinct()
                        .count()
                == labels.size();
    }
}
