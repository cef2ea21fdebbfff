package org.diffeo4j.internal.train;

import static org.diffeo4j.internal.settings.SettingCatalog.LISTENER;
import static org.diffeo4j.internal.settings.SettingCatalog.TIME_LIMIT;

import java.time.Duration;
import java.util.concurrent.CancellationException;
import org.diffeo4j.internal.settings.Settings;
import org.diffeo4j.options.Progress;
import org.diffeo4j.options.ProgressListener;

/** Reports a fit's progress, and tracks its time limit and cancellation. */
public final class TrainingMonitor {
    private final ProgressListener listener;
    private final double limitSeconds;
    private final Thread callerThread = Thread.currentThread();
    private volatile boolean stopped;
    private long startNanos = System.nanoTime();
    private double reportedFraction;

    TrainingMonitor(Settings settings) {
        listener = settings.get(LISTENER);
        Duration timeLimit = settings.getOrNull(TIME_LIMIT);
        limitSeconds =
                timeLimit == null ? Double.POSITIVE_INFINITY : timeLimit.toSeconds() + timeLimit.toNanosPart() * 1e-9;
    }

    /**
     * Returns whether to continue. Any thread may call it, but only the thread that started the fit notifies the
     * listener. An interrupt throws, because a partially trained model would be mistaken for a complete one.
     */
    public boolean reportProgress(String phase, double completedFraction, double loss) {
        return reportProgress(new Progress(phase, completedFraction, loss, Duration.ZERO));
    }

    /** As the other overload. The elapsed time of {@code progress} is replaced by the measured one. */
    public boolean reportProgress(Progress progress) {
        if (Thread.currentThread().equals(callerThread) && !stopped) {
            boolean shouldContinue = false;
            try {
                if (callerThread.isInterrupted()) {
                    throw new CancellationException("training was interrupted");
                }
                reportedFraction = Math.clamp(Math.max(progress.fraction(), getElapsedFraction()), reportedFraction, 1);
                shouldContinue = listener.onProgress(new Progress(
                        progress.phase(),
                        reportedFraction,
                        progress.loss(),
                        getElapsedTime(),
                        progress.rowsPerSecond(),
                        progress.validationError(),
                        progress.remaining()));
            } finally {
                stopped = !shouldContinue;
            }
        }
        return !stopped;
    }

    public Duration getElapsedTime() {
        return Duration.ofNanos(System.nanoTime() - startNanos);
    }

    /** Restores the elapsed time recorded by an earlier process. */
    public void setElapsedTime(Duration elapsed) {
        startNanos = System.nanoTime() - elapsed.toNanos();
    }

    public boolean isStopped() {
        return stopped;
    }

    /** Returns the elapsed fraction of the time limit, or 0 if there is no limit. */
    public double getElapsedFraction() {
        return (System.nanoTime() - startNanos) * 1e-9 / limitSeconds;
    }

    /** Returns whether neither the listener nor the time limit has ended the fit. */
    public boolean hasTimeLeft() {
        return !stopped && getElapsedFraction() < 1;
    }
}
