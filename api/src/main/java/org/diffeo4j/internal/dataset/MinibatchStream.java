package org.diffeo4j.internal.dataset;

import java.util.SplittableRandom;
import org.diffeo4j.internal.numeric.RowShuffler;
import org.diffeo4j.internal.store.Node;
import org.jspecify.annotations.Nullable;

/**
 * An infinite minibatch stream that visits the windows in sequence and shuffles the rows of each. Its position is a
 * window index and a batch count.
 */
public final class MinibatchStream {
    private final WindowSource windows;
    private final int[] batchRows;
    private final long seed;
    private @Nullable WindowCursor cursor;
    private long windowIndex;
    private long drawnBatchCount;

    private record WindowCursor(WindowSource.Window window, RowShuffler shuffler) {}

    public MinibatchStream(WindowSource windows, int batchSize, long seed) {
        this.windows = windows;
        batchRows = new int[batchSize];
        this.seed = seed;
    }

    public int getBatchSize() {
        return batchRows.length;
    }

    /** Returns the row indices of the last batch, relative to its window. */
    public int[] getBatchRows() {
        return batchRows;
    }

    /** Draws a batch, and returns its window. */
    public WindowSource.Window drawBatch() {
        if (cursor == null) {
            cursor = openNextWindow(windowIndex);
        } else if (windows.getWindowCount() > 1
                && drawnBatchCount * batchRows.length >= cursor.window.trainingRows().length) {
            cursor = openNextWindow(windowIndex + 1);
        }
        cursor.shuffler.fillBatch(batchRows);
        drawnBatchCount++;
        return cursor.window;
    }

    public Node toNode() {
        return new Node().put("window", windowIndex).put("taken", drawnBatchCount);
    }

    /** Returns the value of {@link #toNode} at the first batch of a window. */
    public static Node createStartPosition(long windowIndex) {
        return new Node().put("window", windowIndex).put("taken", 1);
    }

    /** Seeks so that the next batch repeats the last one drawn before {@link #toNode} was called. */
    public void restorePosition(Node savedPosition) {
        cursor = openNextWindow(savedPosition.getLong("window"));
        for (long skipCount = savedPosition.getLong("taken") - 1; drawnBatchCount < skipCount; drawnBatchCount++) {
            cursor.shuffler.fillBatch(batchRows);
        }
    }

    /** Opens the first window, at or after {@code firstWindowIndex}, that has a row with positive weight. */
    private WindowCursor openNextWindow(long firstWindowIndex) {
        drawnBatchCount = 0;
        for (windowIndex = firstWindowIndex;
                windowIndex < firstWindowIndex + 2 * windows.getWindowCount();
                windowIndex++) {
            WindowSource.Window window = windows.loadWindow(windowIndex);
            if (window.trainingRows().length > 0) {
                return new WindowCursor(
                        window, new RowShuffler(window.trainingRows(), new SplittableRandom(seed + windowIndex)));
            }
        }
        throw new IllegalArgumentException(
                "the training data changed during the fit: no row has a positive weight any longer");
    }
}
