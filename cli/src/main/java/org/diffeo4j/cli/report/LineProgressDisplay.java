package org.diffeo4j.cli.report;

import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import org.diffeo4j.options.Progress;

/** Prints periodic progress lines to a file or pipe, and nothing for a fit shorter than the first interval. */
final class LineProgressDisplay extends ProgressDisplay {
    private static final int INTERVAL_SECONDS = 10;

    private final PrintWriter err;
    private long nextLogSeconds = INTERVAL_SECONDS;

    LineProgressDisplay(PrintWriter err, int fitCount) {
        super(fitCount);
        this.err = err;
    }

    @Override
    void renderProgress(Progress progress) {
        long elapsedSeconds = progress.elapsed().toSeconds();
        if (elapsedSeconds >= nextLogSeconds) {
            // The interval grows with the elapsed time, which limits the log size of a long fit.
            nextLogSeconds = elapsedSeconds + Math.max(INTERVAL_SECONDS, elapsedSeconds / 10);
            List<String> fields = new ArrayList<>(List.of(
                    progress.phase() + ": " + Math.round(100 * progress.fraction()) + "% after " + elapsedSeconds
                            + " s",
                    "loss " + TextTable.formatNumber(progress.loss())));
            fields.addAll(formatMetrics(progress, "validation error"));
            err.println(String.join(", ", fields));
        }
    }
}
