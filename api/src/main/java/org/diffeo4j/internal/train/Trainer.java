package org.diffeo4j.internal.train;

import org.diffeo4j.internal.dataset.TrainingSet;
import org.diffeo4j.internal.layer.FitResult;
import org.diffeo4j.internal.settings.Settings;

/** Fits a model to a training set. A trainer keeps no state between fits, so one trainer can call others. */
@FunctionalInterface
public interface Trainer {
    /** Returns the fitted encoder and chain. The settings have passed {@code SettingRules} for this trainer's learner. */
    FitResult fit(TrainingSet trainingSet, Settings settings);
}
