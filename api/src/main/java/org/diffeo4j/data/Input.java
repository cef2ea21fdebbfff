package org.diffeo4j.data;

import java.util.List;

/**
 * An input column of a model.
 *
 * @param name the column's name
 * @param kind the column's data type
 * @param categories the values of a text column that the model distinguishes, as an unmodifiable copy; empty for a
 *     numeric column
 */
public record Input(String name, Kind kind, List<String> categories) {
    /** The data type of a column. */
    public enum Kind {
        /** The type of a {@link Column.Numbers}. */
        NUMBER,
        /** The type of a {@link Column.Text}. */
        TEXT
    }

    public Input {
        categories = List.copyOf(categories);
    }
}
