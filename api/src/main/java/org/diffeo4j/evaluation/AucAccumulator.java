package org.diffeo4j.evaluation;

import java.util.Arrays;
import java.util.OptionalDouble;
import java.util.SplittableRandom;

/**
 * Computes one class's area under the ROC curve: the probability that a positive row scores higher than a negative row.
 * It is exact until the positives or negatives exceed the capacity, after which they are sampled uniformly.
 */
final class AucAccumulator {
    private final ScoreReservoir positiveScores;
    private final ScoreReservoir negativeScores;

    AucAccumulator(int capacity) {
        positiveScores = new ScoreReservoir(capacity, 1);
        negativeScores = new ScoreReservoir(capacity, 2);
    }

    void add(boolean isPositive, double score) {
        (isPositive ? positiveScores : negativeScores).add(score);
    }

    /** Returns the area, or an empty value if there are no positives or no negatives. */
    OptionalDouble computeArea() {
        double[] positives = positiveScores.toSortedArray(), negatives = negativeScores.toSortedArray();
        if (positives.length == 0 || negatives.length == 0) {
            return OptionalDouble.empty();
        }
        long twiceUStatistic = 0;
        int lessCount = 0;
        int lessOrEqualCount = 0;
        for (double score : positives) {
            while (lessCount < negatives.length && negatives[lessCount] < score) {
                lessCount++;
            }
            while (lessOrEqualCount < negatives.length && negatives[lessOrEqualCount] <= score) {
                lessOrEqualCount++;
            }
            twiceUStatistic += (long) lessCount + lessOrEqualCount;
        }
        return OptionalDouble.of(twiceUStatistic / (2.0 * positives.length * negatives.length));
    }

    /** A reservoir sample. */
    private static final class ScoreReservoir {
        private final int capacity;
        private final SplittableRandom random;
        private double[] scores = new double[16];
        private long totalCount;

        ScoreReservoir(int capacity, long seed) {
            this.capacity = capacity;
            random = new SplittableRandom(seed);
        }

        void add(double score) {
            long index = totalCount < capacity ? totalCount : random.nextLong(totalCount + 1);
            if (index < capacity) {
                scores = index == scores.length ? Arrays.copyOf(scores, Math.min(capacity, 2 * scores.length)) : scores;
                scores[(int) index] = score;
            }
            totalCount++;
        }

        double[] toSortedArray() {
            double[] sorted = Arrays.copyOf(scores, (int) Math.min(totalCount, capacity));
            Arrays.sort(sorted);
            return sorted;
        }
    }
}
