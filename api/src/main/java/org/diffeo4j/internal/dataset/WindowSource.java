package org.diffeo4j.internal.dataset;

import org.diffeo4j.internal.loss.Target;
import org.diffeo4j.simd.Matrix;

/** The rows of a run, split into windows that fit in memory. One epoch consists of {@link #getWindowCount} windows. */
public interface WindowSource {
    /** Encoded rows, and the indices of those to train on. */
    record Window(Matrix x, Target target, double[] weights, int[] trainingRows) {}

    /** Returns the number of training rows per epoch. */
    long getRowCount();

    long getWindowCount();

    /**
     * Returns the window that {@code windowIndex} determines, and invalidates the previous one. Indices continue across
     * epochs.
     */
    Window loadWindow(long windowIndex);

    /** Returns the given rows of a training set as a single window. */
    static WindowSource of(TrainingSet trainingSet, EncodedRows data, int[] trainingRows) {
        return new InMemorySource(new Window(data.x(), trainingSet.target(), trainingSet.weights(), trainingRows));
    }

    /** A single window that contains all rows. */
    record InMemorySource(Window window) implements WindowSource {
        @Override
        public long getRowCount() {
            return window.trainingRows.length;
        }

        @Override
        public long getWindowCount() {
            return 1;
        }

        @Override
        public Window loadWindow(long windowIndex) {
            return window;
        }
    }
}
