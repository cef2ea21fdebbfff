package org.diffeo4j.internal.store;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.diffeo4j.internal.util.ArgumentChecks;

/**
 * An object node in the tree that describes a model. Keys are in insertion order, and consist of ASCII letters, digits,
 * {@code _} and {@code -}, starting with a letter. A getter throws {@link IllegalArgumentException} if its key is
 * missing or its value has another type.
 */
public final class Node {
    private final Map<String, Object> entries = new LinkedHashMap<>();

    public Node put(String key, String value) {
        return putChecked(key, value);
    }

    public Node put(String key, long value) {
        return putChecked(key, value);
    }

    public Node put(String key, double value) {
        return putChecked(key, value);
    }

    public Node put(String key, boolean value) {
        return putChecked(key, value);
    }

    /** Adds numbers that are serialized losslessly as text. Use a {@link Tensor} for large arrays. */
    public Node put(String key, double[] values) {
        return putChecked(key, Arrays.stream(values).boxed().toList());
    }

    public Node put(String key, int[] values) {
        return putChecked(key, Arrays.stream(values).asLongStream().boxed().toList());
    }

    /** Returns 32-bit integers, or throws {@link IllegalArgumentException}. */
    public int[] getInts(String key) {
        return getList(key, Long.class).stream()
                .mapToInt(
                        value -> (int) ArgumentChecks.requireInRange(key, value, Integer.MIN_VALUE, Integer.MAX_VALUE))
                .toArray();
    }

    public Node put(String key, Node child) {
        return putChecked(key, child);
    }

    public Node put(String key, Tensor tensor) {
        return putChecked(key, tensor);
    }

    public Node putStrings(String key, List<String> values) {
        return putChecked(key, List.copyOf(values));
    }

    public Node putNodes(String key, List<Node> children) {
        return putChecked(key, List.copyOf(children));
    }

    public Node putTensors(String key, List<Tensor> tensors) {
        return putChecked(key, List.copyOf(tensors));
    }

    /** Adds an ordered list of name-value pairs, whose names need not be valid keys. */
    public Node putPairs(String key, Map<String, String> pairs) {
        return putNodes(
                key,
                pairs.entrySet().stream()
                        .map(pair -> new Node().put("name", pair.getKey()).put("value", pair.getValue()))
                        .toList());
    }

    public boolean containsKey(String key) {
        return entries.containsKey(key);
    }

    public String getString(String key) {
        return get(key, String.class);
    }

    public long getLong(String key) {
        return get(key, Long.class);
    }

    public int getInt(String key) {
        long value = getLong(key);
        if (value != (int) value) {
            throw new IllegalArgumentException("\"%s\" is %d, which does not fit 32 bits".formatted(key, value));
        }
        return (int) value;
    }

    public double getDouble(String key) {
        return get(key, Double.class);
    }

    public boolean getBoolean(String key) {
        return get(key, Boolean.class);
    }

    public double[] getDoubles(String key) {
        return getList(key, Double.class).stream()
                .mapToDouble(Double::doubleValue)
                .toArray();
    }

    public Node getNode(String key) {
        return get(key, Node.class);
    }

    public Tensor getTensor(String key) {
        return get(key, Tensor.class);
    }

    public List<String> getStrings(String key) {
        return getList(key, String.class);
    }

    public List<Node> getNodes(String key) {
        return getList(key, Node.class);
    }

    public List<Tensor> getTensors(String key) {
        return getList(key, Tensor.class);
    }

    public Map<String, String> getPairs(String key) {
        Map<String, String> pairs = new LinkedHashMap<>();
        getNodes(key).forEach(pair -> pairs.put(pair.getString("name"), pair.getString("value")));
        return pairs;
    }

    /** Adds a value without validating its type or the key's syntax, as parsed JSON requires. */
    Node putUnchecked(String key, Object value) {
        if (entries.putIfAbsent(key, value) != null) {
            throw new IllegalArgumentException("the key \"" + key + "\" is used twice");
        }
        return this;
    }

    Map<String, Object> getEntries() {
        return entries;
    }

    <T> List<T> getList(String key, Class<T> type) {
        List<?> list = get(key, List.class);
        return list.stream().map(item -> castValue(key, item, type)).toList();
    }

    private Node putChecked(String key, Object value) {
        // Keys are joined with dots to form tensor names, and must not collide with the placeholder keys.
        if (!key.matches("[A-Za-z][\\w-]*")) {
            throw new IllegalArgumentException(
                    "\"" + key + "\" cannot be a key; use a letter, then letters, digits, _ and -");
        }
        return putUnchecked(key, value);
    }

    private <T> T get(String key, Class<T> type) {
        Object value = entries.get(key);
        if (value == null) {
            throw new IllegalArgumentException("\"%s\" is missing; the keys are %s"
                    .formatted(key, entries.keySet().stream().limit(20).toList()));
        }
        return castValue(key, value, type);
    }

    private static <T> T castValue(String key, Object value, Class<T> type) {
        if (!type.isInstance(value)) {
            Class<?> actualType = value instanceof List ? List.class : value.getClass();
            throw new IllegalArgumentException("\"%s\" must be a %s, but was a %s"
                    .formatted(key, type.getSimpleName(), actualType.getSimpleName()));
        }
        return type.cast(value);
    }
}
