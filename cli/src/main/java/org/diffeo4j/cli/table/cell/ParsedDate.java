package org.diffeo4j.cli.table.cell;

/**
 * A date in days since 1970-01-01, with the time of day as a fraction, parsed in both day-month orders.
 *
 * @param dayFirst NaN if the date is invalid in day-first order
 * @param monthFirst NaN if the date is invalid in month-first order
 */
record ParsedDate(double dayFirst, double monthFirst) {
    double getEpochDays(DateOrder order) {
        return order == DateOrder.DMY ? dayFirst : monthFirst;
    }
}
