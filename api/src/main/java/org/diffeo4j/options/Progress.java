package org.diffeo4j.options;

import java.time.Duration;
import java.util.Optional;
import java.util.OptionalDouble;

/**
 * A progress report of a fit. The optional components are present only in the final run of {@link Method#FLOW}.
 *
 * @param phase a short description of the current phase
 * @param fraction the estimated fraction of the work completed, in [0, 1] and non-decreasing
 * @param loss the recent training loss of the current model
 * @param elapsed the time since the fit started, including the time before a resumed checkpoint
 * @param rowsPerSecond the training throughput
 * @param validationError the error on validation rows, if there are any: the weighted misclassification rate, or the
 *     RMSE in standard deviations of the targets
 * @param remaining the estimated remaining time
 */
public record Progress(
        String phase,
        double fraction,
        double loss,
        Duration elapsed,
        OptionalDouble rowsPerSecond,
        OptionalDouble validationError,
        Optional<Duration> remaining) {
    /** Creates a report whose optional components are empty. */
    public Progress(String phase, double fraction, double loss, Duration elapsed) {
        this(phase, fraction, loss, elapsed, OptionalDouble.empty(), OptionalDouble.empty(), Optional.empty());
    }
}
