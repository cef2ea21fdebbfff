package org.diffeo4j.internal.train;

import static org.diffeo4j.internal.settings.SettingCatalog.PRECISION;
import static org.diffeo4j.internal.settings.SettingCatalog.THREADS;

import java.lang.foreign.Arena;
import org.diffeo4j.blas.OpenBlas;
import org.diffeo4j.internal.dataset.TrainingSet;
import org.diffeo4j.internal.settings.Settings;
import org.diffeo4j.simd.Workspace;

/** The inputs and resources that all parts of one fit share. Closing it frees the fit's off-heap memory. */
public record TrainingContext(
        TrainingSet trainingSet, Settings settings, TrainingMonitor monitor, Workspace workspace, Arena arena)
        implements AutoCloseable {
    @SuppressWarnings("MustBeClosedChecker") // The context owns the arena, and closes it.
    public static TrainingContext open(TrainingSet trainingSet, Settings settings) {
        TrainingMonitor monitor = new TrainingMonitor(settings);
        // A missing native library must fail before any work is done.
        OpenBlas.load();
        return new TrainingContext(
                trainingSet, settings, monitor, openWorkspace(settings, settings.get(THREADS)), Arena.ofShared());
    }

    public static Workspace openWorkspace(Settings settings, int threadCount) {
        return Workspace.open(settings.get(PRECISION), threadCount, OpenBlas.getMultiplier());
    }

    /** Throws if the caller gave validation rows to a learner that does not use them. */
    public void requireNoValidationRows(String learnerName) {
        if (trainingSet.outOfCoreDataset() == null && trainingSet.validationRows().length > 0) {
            throw new IllegalArgumentException(learnerName + " does not use validation rows; omit them");
        }
    }

    @Override
    public void close() {
        workspace.close();
        arena.close();
    }
}
