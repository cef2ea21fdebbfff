package org.diffeo4j.cli.table.format;

import java.io.Closeable;

/** A data file that is open for one pass. */
public sealed interface TableSource extends Closeable permits TextSource, ParquetRowCursor {
    RowCursor openCursor(TableLayout layout);
}
