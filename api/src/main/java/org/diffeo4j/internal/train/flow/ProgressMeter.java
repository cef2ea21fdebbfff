package org.diffeo4j.internal.train.flow;

import java.time.Duration;
import java.util.Optional;
import java.util.OptionalDouble;
import org.diffeo4j.internal.train.ValidationScorer;
import org.diffeo4j.options.Progress;

/**
 * Measures throughput and validation error of one attempt of the final run for the listener. It does not affect the
 * model.
 */
final class ProgressMeter {
    /** Throughput measured over a shorter interval is dominated by JIT compilation. */
    private static final double MIN_ELAPSED_SECONDS = 0.5;

    /** The rows trained on between two validations, per validation row. This keeps the validation overhead under 1%. */
    private static final int TRAINING_ROWS_PER_VALIDATION_ROW = 40;

    private static final double MIN_FRACTION_BETWEEN_VALIDATIONS = 0.005;

    private final FlowTrainingRun run;
    private final ValidationScorer scorer;
    private final long startNanos = System.nanoTime();
    private final long startRowCount;
    private double startFraction = Double.NaN;
    private long lastValidationRowCount;
    private double lastValidationFraction = -1;
    private OptionalDouble validationError = OptionalDouble.empty();

    ProgressMeter(FlowTrainingRun run, ValidationScorer scorer) {
        this.run = run;
        this.scorer = scorer;
        startRowCount = run.getProcessedRowCount();
    }

    /** Returns the progress, given the completed fractions of the run's schedule and of the entire fit. */
    Progress measureProgress(double scheduleFraction, double fitFraction, double loss) {
        startFraction = Double.isNaN(startFraction) ? scheduleFraction : startFraction;
        boolean isValidationDue = run.getProcessedRowCount() - lastValidationRowCount
                        >= TRAINING_ROWS_PER_VALIDATION_ROW * (long) Math.max(100, scorer.getRowCount())
                && scheduleFraction - lastValidationFraction >= MIN_FRACTION_BETWEEN_VALIDATIONS;
        if (scorer.getRowCount() > 0 && (isValidationDue || scheduleFraction >= 1) && run.isFinite()) {
            validationError = OptionalDouble.of(scorer.computeError(run.toChain()));
            lastValidationRowCount = run.getProcessedRowCount();
            lastValidationFraction = scheduleFraction;
        }
        double elapsedSeconds = (System.nanoTime() - startNanos) * 1e-9;
        OptionalDouble rowsPerSecond = OptionalDouble.empty();
        Optional<Duration> remaining = Optional.empty();
        if (scheduleFraction > startFraction && (elapsedSeconds >= MIN_ELAPSED_SECONDS || scheduleFraction >= 1)) {
            rowsPerSecond = OptionalDouble.of((run.getProcessedRowCount() - startRowCount) / elapsedSeconds);
            remaining = Optional.of(Duration.ofMillis((long)
                    (1e3 * elapsedSeconds * Math.max(0, 1 - scheduleFraction) / (scheduleFraction - startFraction))));
        }
        return new Progress("training", fitFraction, loss, Duration.ZERO, rowsPerSecond, validationError, remaining);
    }
}
