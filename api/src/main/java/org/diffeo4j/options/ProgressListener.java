package org.diffeo4j.options;

/** Receives the progress reports of a fit, on the thread that called {@code fit}. */
@FunctionalInterface
public interface ProgressListener {
    /**
     * Handles a progress report.
     *
     * @return true to continue, or false to stop the fit, which then returns its best model so far
     */
    boolean onProgress(Progress progress);
}
