/**
 * Reads and writes file formats: delimited text, Parquet and LIBSVM. Within {@code cli}, it may import only
 * {@code table.cell}.
 */
@NullMarked
package org.diffeo4j.cli.table.format;

import org.jspecify.annotations.NullMarked;
