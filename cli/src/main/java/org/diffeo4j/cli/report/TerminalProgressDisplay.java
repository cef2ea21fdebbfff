package org.diffeo4j.cli.report;

import java.io.PrintWriter;
import java.util.List;
import me.tongfei.progressbar.DelegatingProgressBarConsumer;
import me.tongfei.progressbar.ProgressBar;
import me.tongfei.progressbar.ProgressBarStyle;
import org.diffeo4j.options.Progress;

/** A terminal progress bar that is redrawn in place and erased on close. */
final class TerminalProgressDisplay extends ProgressDisplay {
    private static final int LINE_WIDTH = 79;
    private static final int REDRAW_INTERVAL_MILLIS = 200;
    private static final String ERASE_LINE = "\r\033[K";

    private final PrintWriter err;
    private final ProgressBar progressBar;
    private long nextRedrawMillis;
    private boolean closed;

    TerminalProgressDisplay(PrintWriter err, int fitCount) {
        super(fitCount);
        this.err = err;
        progressBar = ProgressBar.builder()
                .setInitialMax(100)
                .setStyle(ProgressBarStyle.ASCII)
                .setUpdateIntervalMillis(REDRAW_INTERVAL_MILLIS)
                .continuousUpdate()
                .hideEta()
                .setConsumer(new DelegatingProgressBarConsumer(this::redrawLine, LINE_WIDTH))
                .build();
    }

    @Override
    void renderProgress(Progress progress) {
        if (progress.elapsed().toMillis() >= nextRedrawMillis) {
            nextRedrawMillis = progress.elapsed().toMillis() + REDRAW_INTERVAL_MILLIS;
            // The line is too short for both the loss and the validation error.
            List<String> fields = formatMetrics(progress, "error");
            if (progress.validationError().isEmpty()) {
                fields.addFirst("loss " + TextTable.formatNumber(progress.loss()));
            }
            if (progress.remaining().isEmpty()) {
                fields.addFirst(progress.phase());
            }
            progressBar.stepTo(Math.round(100 * progress.fraction())).setExtraMessage(String.join(", ", fields));
        }
    }

    @Override
    public void close() {
        // The progress bar draws from its own thread, which must not overwrite subsequent output.
        synchronized (this) {
            redrawLine("");
            closed = true;
        }
        progressBar.close();
    }

    private synchronized void redrawLine(String line) {
        if (!closed) {
            err.print(ERASE_LINE + line);
            err.flush();
        }
    }
}
