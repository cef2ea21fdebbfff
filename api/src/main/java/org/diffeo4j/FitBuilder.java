package org.diffeo4j;

import static org.diffeo4j.internal.settings.SettingCatalog.LISTENER;
import static org.diffeo4j.internal.settings.SettingCatalog.SEED;
import static org.diffeo4j.internal.settings.SettingCatalog.THREADS;
import static org.diffeo4j.internal.settings.SettingCatalog.TIME_LIMIT;

import java.time.Duration;
import org.diffeo4j.internal.settings.Setting;
import org.diffeo4j.internal.settings.Settings;
import org.diffeo4j.options.ProgressListener;

/**
 * The settings common to all learners.
 *
 * <p>Builders are not thread-safe. Each setter returns this builder. It throws {@link IllegalArgumentException} for NaN
 * or a value outside the documented range, and {@link NullPointerException} for null. If settings conflict, or the
 * learner would ignore one, {@code build} throws an {@link IllegalArgumentException} that names the setting. Later
 * changes to a builder do not affect a learner that it has built.
 *
 * @param <B> the concrete builder type
 */
public abstract sealed class FitBuilder<B extends FitBuilder<B>>
        permits LearnerBuilder, Forecaster.Builder, LandmarkRegistration.Builder {
    Settings settings = Settings.EMPTY;

    FitBuilder() {}

    /**
     * Sets the random seed. The default is 0. Equal seeds give bitwise identical models on one CPU type, for any thread
     * count, unless a {@link #timeLimit} is set.
     */
    public B seed(long seed) {
        return set(SEED, seed);
    }

    /** Sets the maximum thread count of a fit, including the calling thread: at least 1, by default all cores. */
    public B threads(int threads) {
        return set(THREADS, threads);
    }

    /** Sets the listener that receives progress reports and can stop the fit. By default there is none. */
    public B listener(ProgressListener listener) {
        return set(LISTENER, listener);
    }

    /**
     * Sets an approximate limit on the duration of a fit, which then returns the best model found. The result depends
     * on the speed of the machine. If no training step completes, the model keeps its initial parameters and its
     * settings report 0 {@code iterations}.
     *
     * @param limit a positive duration; by default there is no limit
     */
    public B timeLimit(Duration limit) {
        return set(TIME_LIMIT, limit);
    }

    /**
     * Sets any declared setting. It is for diffeo4j's command and Spark modules alone: this module does not export its
     * parameter type.
     *
     * @hidden
     */
    @SuppressWarnings({"unchecked", "InvalidBlockTag"
    }) // B is this builder's class. Error Prone lacks the standard tag.
    public <T> B set(Setting<T> setting, Object value) {
        settings = settings.with(setting, setting.validate(value));
        return (B) this;
    }
}
