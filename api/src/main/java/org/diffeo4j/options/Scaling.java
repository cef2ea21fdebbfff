package org.diffeo4j.options;

/** The scaling of numeric columns relative to each other. */
public enum Scaling {
    /** Standardizes each column and compresses its heavy tails. For columns in different units. */
    PER_COLUMN,
    /** Applies one scale factor to all columns. For columns in the same unit, such as pixels or coordinates. */
    SHARED,
    /**
     * Applies one scale and one center to all columns, as a {@link Graph} requires. The center imputes missing values.
     */
    UNIFORM
}
