package org.diffeo4j.cli.report;

import java.io.PrintWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.diffeo4j.options.Progress;
import org.diffeo4j.options.ProgressListener;

/** Displays the progress of one fit, or of several consecutive fits, on standard error. */
public abstract class ProgressDisplay implements ProgressListener, AutoCloseable {
    /** The launcher sets this when standard error is a terminal. */
    private static final String TERMINAL_PROPERTY = "diffeo.terminal";

    private final int fitCount;
    private int completedFitCount;
    private Duration completedFitsDuration = Duration.ZERO;
    private Duration lastElapsed = Duration.ZERO;

    ProgressDisplay(int fitCount) {
        this.fitCount = fitCount;
    }

    public static ProgressDisplay open(PrintWriter err, int fitCount) {
        return Boolean.getBoolean(TERMINAL_PROPERTY)
                ? new TerminalProgressDisplay(err, fitCount)
                : new LineProgressDisplay(err, fitCount);
    }

    @Override
    public final boolean onProgress(Progress progress) {
        // The elapsed time restarts with each fit, so a decrease marks the start of the next fit.
        if (progress.elapsed().compareTo(lastElapsed) < 0) {
            completedFitCount++;
            completedFitsDuration = completedFitsDuration.plus(lastElapsed);
        }
        lastElapsed = progress.elapsed();
        double fraction = Math.min(1, (completedFitCount + progress.fraction()) / fitCount);
        // Each remaining fit is assumed to take as long as the current one.
        int remainingFitCount = Math.max(0, fitCount - completedFitCount - 1);
        renderProgress(new Progress(
                progress.phase(),
                fraction,
                progress.loss(),
                completedFitsDuration.plus(lastElapsed),
                progress.rowsPerSecond(),
                progress.validationError(),
                progress.remaining()
                        .map(remaining ->
                                remaining.plus(remaining.plus(lastElapsed).multipliedBy(remainingFitCount)))));
        return true;
    }

    /** Formats the throughput, validation error and remaining time, omitting those that are unavailable. */
    static List<String> formatMetrics(Progress progress, String errorLabel) {
        List<String> metrics = new ArrayList<>();
        progress.rowsPerSecond()
                .ifPresent(rowsPerSecond -> metrics.add(TextTable.formatNumber(Math.rint(rowsPerSecond)) + " rows/s"));
        progress.validationError().ifPresent(error -> metrics.add(errorLabel + " " + TextTable.formatNumber(error)));
        progress.remaining()
                .ifPresent(remaining -> metrics.add(
                        remaining.toMinutes() < 5
                                ? remaining.toSeconds() + " s left"
                                : remaining.toMinutes() + " min left"));
        return metrics;
    }

    /** Renders the combined progress of all fits. This is called for every minibatch, so it must be fast. */
    abstract void renderProgress(Progress progress);

    @Override
    public void close() {}
}
