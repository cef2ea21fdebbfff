package org.diffeo4j.cli.table.cell;

/** The inferred or declared data type of a column's cells. */
public enum CellType {
    NUMBER("numbers"),
    DATE("dates, as days"),
    BOOLEAN("true or false"),
    TEXT("categories");

    private final String description;

    CellType(String description) {
        this.description = description;
    }

    public String getDescription() {
        return description;
    }
}
