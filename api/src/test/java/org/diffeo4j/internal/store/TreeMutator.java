package org.diffeo4j.internal.store;

import java.util.ArrayList;
import java.util.List;

/** Generates the trees that differ from a model tree by a single mutation. */
public final class TreeMutator {
    private TreeMutator() {}

    public static List<Node> generateMutants(Node node) {
        List<Node> mutants = new ArrayList<>();
        node.getEntries().forEach((key, value) -> {
            mutants.add(replaceEntry(node, key, List.of()));
            mutants.add(replaceEntry(node, key, List.of(true)));
            // The settings node contains only informational strings.
            if (!key.equals("settings")) {
                generateVariants(value).forEach(variant -> mutants.add(replaceEntry(node, key, List.of(variant))));
            }
        });
        return mutants;
    }

    private static List<?> generateVariants(Object value) {
        return switch (value) {
            case Node node -> generateMutants(node);
            case List<?> list -> generateListVariants(list);
            case Tensor tensor ->
                List.of(
                        createZeroTensor(tensor, 0, 0),
                        createZeroTensor(tensor, tensor.rowCount() + 1, tensor.columnCount()),
                        createZeroTensor(tensor, tensor.rowCount(), tensor.columnCount() + 1),
                        createZeroTensor(tensor, Integer.MAX_VALUE, 0));
            case Double _ -> List.of(0.0, -1.0, Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY);
            default -> List.of("", "x0", "flow");
        };
    }

    private static List<?> generateListVariants(List<?> list) {
        List<List<?>> variants = new ArrayList<>();
        variants.add(List.of());
        for (int i = 0; i < Math.min(3, list.size()); i++) {
            variants.add(replaceElement(list, i, List.of()));
            variants.add(replaceElement(list, i, List.of(list.get(i), list.get(i))));
            for (Object variant : generateVariants(list.get(i))) {
                variants.add(replaceElement(list, i, List.of(variant)));
            }
        }
        return variants;
    }

    private static List<?> replaceElement(List<?> list, int index, List<?> items) {
        List<Object> copy = new ArrayList<>(list);
        copy.remove(index);
        copy.addAll(index, items);
        return copy;
    }

    /**
     * Returns a copy in which {@code key} maps to the single element of {@code value}, or is absent if {@code value} is
     * empty.
     */
    private static Node replaceEntry(Node node, String key, List<?> value) {
        Node copy = new Node();
        copy.getEntries().putAll(node.getEntries());
        copy.getEntries().remove(key);
        value.forEach(item -> copy.putUnchecked(key, item));
        return copy;
    }

    private static Tensor createZeroTensor(Tensor template, int rowCount, int columnCount) {
        return new Tensor(template.precision(), rowCount, columnCount, new double[rowCount * columnCount]);
    }
}
