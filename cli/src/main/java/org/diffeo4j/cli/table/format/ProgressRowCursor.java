package org.diffeo4j.cli.table.format;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.diffeo4j.cli.table.cell.Row;
import org.jspecify.annotations.Nullable;

/** Decorates a cursor with periodic progress messages. */
public final class ProgressRowCursor implements RowCursor {
    private static final int MIN_INTERVAL_SECONDS = 10;
    private static final int ROWS_PER_CLOCK_CHECK = 1024;

    private final RowCursor delegate;
    private final String passName;
    private final Consumer<String> listener;
    private final long startNanos = System.nanoTime();
    private long nextReportSeconds = MIN_INTERVAL_SECONDS;
    private long rowCount;

    public ProgressRowCursor(RowCursor delegate, String passName, Consumer<String> listener) {
        this.delegate = delegate;
        this.passName = passName;
        this.listener = listener;
    }

    @Override
    public @Nullable Row readRow() throws IOException {
        if (++rowCount % ROWS_PER_CLOCK_CHECK == 0) {
            long elapsedSeconds = TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - startNanos);
            if (elapsedSeconds >= nextReportSeconds) {
                nextReportSeconds = elapsedSeconds + Math.max(MIN_INTERVAL_SECONDS, elapsedSeconds / 10);
                listener.accept(passName + ": " + rowCount + " rows after " + elapsedSeconds + " s");
            }
        }
        return delegate.readRow();
    }

    @Override
    public long getEmptyRowCount() {
        return delegate.getEmptyRowCount();
    }

    @Override
    public List<String> getMessages() {
        return delegate.getMessages();
    }
}
