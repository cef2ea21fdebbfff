package org.diffeo4j.internal.encode;

import java.util.List;
import java.util.Map;
import org.diffeo4j.data.Column;
import org.diffeo4j.data.Input;
import org.diffeo4j.internal.store.Node;

/**
 * Encodes text for an embedding table, as one coordinate: 0 for a missing cell, then the categories from the most
 * frequent down, then any other text. A table with fewer rows therefore merges the rare categories with unseen ones.
 */
public record LevelEncoder(String name, List<String> categories) implements ColumnEncoder {
    static final String KIND = "levels";

    /** A value that occurs once is not stored, because it may identify its row. */
    public static LevelEncoder fit(Column.Text column) {
        return new LevelEncoder(
                column.name(),
                CategoricalEncoder.countCategories(column).stream()
                        .filter(entry -> entry.getValue() > 1)
                        .map(Map.Entry::getKey)
                        .toList());
    }

    static LevelEncoder fromNode(Node node) {
        return new LevelEncoder(node.getString("name"), node.getStrings("categories"));
    }

    @Override
    public Node toNode() {
        return new Node().put("kind", KIND).put("name", name).putStrings("categories", categories);
    }

    @Override
    public Input toInput() {
        return new Input(name, Input.Kind.TEXT, categories);
    }

    @Override
    public int getOutputDimension() {
        return 1;
    }

    @Override
    public void encode(double raw, double[] out, int offset) {
        out[offset] =
                Double.isNaN(raw) ? 0 : 1 + (raw == CategoricalEncoder.UNKNOWN_CATEGORY ? categories.size() : raw);
    }

    @Override
    public double generateRawValue(double u) {
        return u < 0.01 ? Double.NaN : Math.floor(u * (categories.size() + 1)) + CategoricalEncoder.UNKNOWN_CATEGORY;
    }
}
