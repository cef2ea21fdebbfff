package org.diffeo4j.internal.train.ensemble;

import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The weighted sums of a response by level, over some rows. Level {@code levelCount} stands for every unstored value. */
final class LevelMeans {
    private final double[] sums;
    private final double[] weights;
    private final double priorMean;
    private final double sumOfSquares;

    LevelMeans(int[] levels, int levelCount, double[] response, double[] rowWeights, int[] rows) {
        sums = new double[levelCount + 1];
        weights = new double[levelCount + 1];
        double squares = 0;
        for (int row : rows) {
            sums[levels[row]] += rowWeights[row] * response[row];
            weights[levels[row]] += rowWeights[row];
            squares += rowWeights[row] * response[row] * response[row];
        }
        sumOfSquares = squares;
        priorMean = rows.length == 0
                ? 0
                : Arrays.stream(sums).sum() / Arrays.stream(weights).sum();
    }

    /** Returns a level's mean without the rows of {@code excluded}, shrunk by {@code priorWeight} rows of the overall mean. */
    double computeMean(int level, @Nullable LevelMeans excluded, double priorWeight) {
        if (level == sums.length - 1) {
            return priorMean;
        }
        double sum = sums[level] - (excluded == null ? 0 : excluded.sums[level]);
        double weight = weights[level] - (excluded == null ? 0 : excluded.weights[level]);
        return (sum + priorWeight * priorMean) / (weight + priorWeight);
    }

    /** Returns the variance within levels over that between them, which is the prior's weight in a random-effects model. */
    double estimatePriorWeight() {
        double totalWeight = Arrays.stream(weights).sum();
        double explained = IntStream.range(0, sums.length)
                .filter(level -> weights[level] > 0)
                .mapToDouble(level -> sums[level] * sums[level] / weights[level])
                .sum();
        double within = (sumOfSquares - explained) / Math.max(1, totalWeight - sums.length);
        double between = sumOfSquares / totalWeight - priorMean * priorMean - within;
        return between > 0 ? within / between : Double.POSITIVE_INFINITY;
    }
}
