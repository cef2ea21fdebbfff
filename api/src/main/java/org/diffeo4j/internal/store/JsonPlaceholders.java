package org.diffeo4j.internal.store;

import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.stream.IntStream;

/** Converts tensors and non-finite numbers, which JSON cannot represent, to and from placeholder objects. */
final class JsonPlaceholders {
    private static final String TENSOR_KEY = "$tensor";
    private static final String DOUBLE_KEY = "$double";

    private JsonPlaceholders() {}

    /** Returns a tree that contains only JSON values, and adds its tensors to {@code tensors}, keyed by path. */
    static Node insertPlaceholders(Node tree, Map<String, Tensor> tensors) {
        return transformNode(tree, "", (path, value) -> switch (value) {
            case Tensor tensor -> {
                tensors.put(path, tensor);
                yield new Node().putUnchecked(TENSOR_KEY, path);
            }
            case Double number when !Double.isFinite(number) -> new Node().putUnchecked(DOUBLE_KEY, number.toString());
            default -> value;
        });
    }

    /** Reverses {@link #insertPlaceholders}, removing each tensor from {@code tensors} so that none is referenced twice. */
    static Node resolvePlaceholders(Node tree, Map<String, Tensor> tensors) {
        return transformNode(tree, "", (_, value) -> switch (value) {
            case Node placeholder
            when placeholder.containsKey(TENSOR_KEY) -> removeTensor(placeholder.getString(TENSOR_KEY), tensors);
            case Node placeholder
            when placeholder.containsKey(DOUBLE_KEY) -> Double.valueOf(placeholder.getString(DOUBLE_KEY));
            default -> value;
        });
    }

    private static Tensor removeTensor(String name, Map<String, Tensor> tensors) {
        Tensor tensor = tensors.remove(name);
        if (tensor == null) {
            throw new IllegalArgumentException("tensor \"" + name + "\" is missing");
        }
        return tensor;
    }

    /** Copies the tree, applying {@code transformer} to each path and value in post-order. */
    private static Node transformNode(Node node, String prefix, BiFunction<String, Object, Object> transformer) {
        Node copy = new Node();
        node.getEntries()
                .forEach((key, value) -> copy.putUnchecked(key, transformValue(value, prefix + key, transformer)));
        return copy;
    }

    private static Object transformValue(Object value, String path, BiFunction<String, Object, Object> transformer) {
        Object copy = switch (value) {
            case Node node -> transformNode(node, path + ".", transformer);
            case List<?> list ->
                IntStream.range(0, list.size())
                        .mapToObj(i -> transformValue(list.get(i), path + "." + i, transformer))
                        .toList();
            default -> value;
        };
        return transformer.apply(path, copy);
    }
}
