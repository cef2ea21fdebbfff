/**
 * Parses cells as numbers, dates and categories, and converts them to columns. It imports no other package of
 * {@code cli}.
 */
@NullMarked
package org.diffeo4j.cli.table.cell;

import org.jspecify.annotations.NullMarked;
