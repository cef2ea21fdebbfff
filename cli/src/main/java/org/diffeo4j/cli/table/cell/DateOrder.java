package org.diffeo4j.cli.table.cell;

/** The order of day and month in a date such as 01/02/2024. */
public enum DateOrder {
    DMY,
    MDY
}
