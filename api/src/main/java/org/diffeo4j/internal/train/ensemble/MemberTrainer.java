package org.diffeo4j.internal.train.ensemble;

import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.diffeo4j.internal.layer.Chain;
import org.jspecify.annotations.Nullable;

/** Trains one member in stages. Successive calls may come from different threads, but never at the same time. */
interface MemberTrainer extends AutoCloseable {
    /**
     * The member at one point of its training.
     *
     * @param chain builds the map from the member's features to its outputs; valid after the trainer is closed
     * @param validationOutputs its outputs on the fold's validation rows, in row-major order
     */
    record Snapshot(Supplier<Chain> chain, double[] validationOutputs) {}

    /**
     * Trains up to a fraction of the schedule.
     *
     * @return null if {@code isRunning} turned false, or training diverged
     */
    @Nullable
    Snapshot trainUntil(double fraction, BooleanSupplier isRunning);

    @Override
    default void close() {}
}
