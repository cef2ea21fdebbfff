package org.diffeo4j.internal.train.ensemble;

import java.util.Arrays;
import org.diffeo4j.internal.layer.TreeSum;

/** The features of a fold's training and then validation rows, quantized to one byte each, for growing trees. */
final class BinnedFeatures {
    static final int MAX_BINS = 256;

    private static final int MIN_ROWS_PER_BIN = 10;

    private static final int QUANTILE_SAMPLE_SIZE = 8192;

    final int featureCount;

    /** The bins of each row, row after row, for histograms. */
    final byte[] byRow;

    /** The same bins by feature, for partitioning. */
    final byte[][] byFeature;

    /** A number's bin b holds the values above threshold b - 1, up to threshold b. A category has none: its bin is its level. */
    final float[][] thresholds;

    final int[] binCounts;

    BinnedFeatures(MemberData data, int[] rows, int trainingRowCount) {
        featureCount = data.features().size();
        byRow = new byte[Math.multiplyExact(rows.length, featureCount)];
        byFeature = new byte[featureCount][rows.length];
        thresholds = new float[featureCount][0];
        binCounts = new int[featureCount];
        for (int j = 0; j < featureCount; j++) {
            Feature feature = data.features().get(j);
            float[] positions = data.getPositions(j);
            // A category with more levels is split on its rank by frequency, and on its statistics.
            boolean isCategory =
                    feature.kind() == Feature.Kind.CATEGORY && feature.tableRowCount() <= TreeSum.MAX_CATEGORY_COUNT;
            if (!isCategory) {
                thresholds[j] = computeThresholds(positions, rows, trainingRowCount);
            }
            binCounts[j] = isCategory ? TreeSum.MAX_CATEGORY_COUNT : thresholds[j].length + 1;
            for (int i = 0; i < rows.length; i++) {
                int bin = isCategory
                        ? Math.min((int) positions[rows[i]], TreeSum.MAX_CATEGORY_COUNT - 1)
                        : Arrays.binarySearch(thresholds[j], positions[rows[i]] + 0f);
                byFeature[j][i] = (byte) (bin < 0 ? -bin - 1 : bin);
                byRow[i * featureCount + j] = byFeature[j][i];
            }
        }
    }

    boolean isCategory(int feature) {
        return binCounts[feature] != thresholds[feature].length + 1;
    }

    /** Returns midpoints between values, such that each bin has about the same number of rows unless one value fills it. */
    private static float[] computeThresholds(float[] positions, int[] rows, int rowCount) {
        float[] sorted = new float[Math.min(rowCount, QUANTILE_SAMPLE_SIZE)];
        for (int i = 0; i < sorted.length; i++) {
            sorted[i] = positions[rows[(int) ((long) i * rowCount / sorted.length)]];
        }
        Arrays.sort(sorted);
        int binCount = Math.clamp(rowCount / MIN_ROWS_PER_BIN, 32, MAX_BINS), count = 0, distinctCount = 0;
        for (int i = 1; i < sorted.length; i++) {
            distinctCount += sorted[i] > sorted[i - 1] ? 1 : 0;
        }
        float[] found = new float[MAX_BINS];
        for (int i = 1, start = 0; i < sorted.length && count < binCount - 1; i++) {
            float middle = (sorted[i - 1] + sorted[i]) / 2;
            if (middle < sorted[i]
                    && (distinctCount < binCount || (i - start) * (binCount - count) >= sorted.length - start)) {
                found[count++] = middle + 0f;
                start = i;
            }
        }
        return Arrays.copyOf(found, count);
    }
}
