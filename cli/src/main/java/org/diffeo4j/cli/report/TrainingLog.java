package org.diffeo4j.cli.report;

import java.io.Closeable;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.diffeo4j.cli.table.format.ResultWriter;
import org.diffeo4j.options.Progress;
import org.diffeo4j.options.ProgressListener;
import org.jspecify.annotations.Nullable;

/** Writes the training curve as CSV and flushes each line, so that it can be plotted during the fit. */
public final class TrainingLog implements Closeable {
    public static final String SECONDS_COLUMN = "seconds",
            LOSS_COLUMN = "loss",
            VALIDATION_ERROR_COLUMN = "validation_error";
    public static final String OPTION_HELP = "Write the loss over time as CSV, for plot --curve.";

    /** The other phases report either no loss or the losses of many short runs. */
    private static final List<String> LOGGED_PHASES = List.of("training", "learning the kernel", "flowing", "warping");

    /** The minimum increase of the progress fraction between two lines. */
    private static final double MIN_FRACTION_STEP = 0.002;

    private final Writer fileWriter;
    private final ResultWriter csvWriter;
    private double lastFraction = Double.NEGATIVE_INFINITY;

    /** If {@code path} is null, the output is discarded. */
    public TrainingLog(@Nullable Path path) throws IOException {
        fileWriter = path == null ? Writer.nullWriter() : Files.newBufferedWriter(path);
        csvWriter = new ResultWriter(
                fileWriter, List.of("phase", SECONDS_COLUMN, "fraction", LOSS_COLUMN, VALIDATION_ERROR_COLUMN));
    }

    /** Returns a listener that logs each progress event and then forwards it to {@code delegate}. */
    public ProgressListener wrapListener(ProgressListener delegate) {
        return progress -> {
            writeProgress(progress);
            return delegate.onProgress(progress);
        };
    }

    @Override
    public void close() throws IOException {
        try (fileWriter) {
            csvWriter.flush();
        }
    }

    private void writeProgress(Progress progress) {
        if (!LOGGED_PHASES.contains(progress.phase())
                || (progress.fraction() < Math.min(1, lastFraction + MIN_FRACTION_STEP))) {
            return;
        }
        lastFraction = progress.fraction();
        csvWriter
                .addText(progress.phase())
                .addNumber(progress.elapsed().toNanos() / 1e9)
                .addNumber((float) lastFraction);
        for (double value :
                new double[] {progress.loss(), progress.validationError().orElse(Double.NaN)}) {
            if (Double.isFinite(value)) {
                csvWriter.addNumber((float) value);
            } else {
                csvWriter.addText(null);
            }
        }
        csvWriter.endRow();
        csvWriter.flush();
    }
}
