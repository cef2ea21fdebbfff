package org.diffeo4j.evaluation;

import java.util.Arrays;
import org.diffeo4j.internal.util.ArgumentChecks;

/**
 * Immutable regression metrics, per target and overall. Rows are unweighted, and errors are in the targets' units. A
 * target index is zero-based; one that is out of range throws {@link IndexOutOfBoundsException}.
 */
public final class RegressorEvaluation {
    private final long rowCount;
    private final double[] rmse;
    private final double[] mae;
    private final double[] r2;

    private RegressorEvaluation(long rowCount, TargetStatistics[] statistics) {
        this.rowCount = rowCount;
        rmse = Arrays.stream(statistics)
                .mapToDouble(target -> target.squaredErrors.computeRootMean(rowCount))
                .toArray();
        mae = Arrays.stream(statistics)
                .mapToDouble(target -> target.absoluteErrorSum / rowCount)
                .toArray();
        r2 = new double[statistics.length];
        Arrays.setAll(r2, k -> computeR2(rmse[k], statistics[k].squaredDeviations.computeRootMean(rowCount)));
    }

    /**
     * Evaluates predictions against true values. Both arrays are indexed by row and target.
     *
     * @throws IllegalArgumentException if the arrays are empty, ragged or of different shapes, or a value is NaN or
     *     infinite
     */
    public static RegressorEvaluation of(double[][] trueValues, double[][] predictions) {
        ArrayChecks.requireNonEmpty(trueValues.length, trueValues.length == 0 ? 0 : trueValues[0].length);
        Tally accumulator = new Tally(trueValues[0].length);
        accumulator.add(trueValues, predictions);
        return accumulator.evaluation();
    }

    /** Returns the number of evaluated rows, which is at least 1. */
    public long rows() {
        return rowCount;
    }

    /** Returns the number of targets, which is at least 1. */
    public int targets() {
        return rmse.length;
    }

    /** Returns the root mean squared error over all rows and targets. */
    public double rmse() {
        SumOfSquares sum = new SumOfSquares();
        Arrays.stream(rmse).forEach(sum::add);
        return sum.computeRootMean(rmse.length);
    }

    /** Returns the root mean squared error of one target. */
    public double rmse(int targetIndex) {
        return rmse[targetIndex];
    }

    /** Returns the mean absolute error over all rows and targets. */
    public double mae() {
        return computeMean(mae);
    }

    /** Returns the mean absolute error of one target. */
    public double mae(int targetIndex) {
        return mae[targetIndex];
    }

    /** Returns the unweighted mean of the targets' R². */
    public double r2() {
        return computeMean(r2);
    }

    /**
     * Returns one target's R² = 1 - MSE / variance of the true values, which is at most 1 and may be negative. If the
     * true values are constant, it is 1 for exact predictions and 0 otherwise.
     */
    public double r2(int targetIndex) {
        return r2[targetIndex];
    }

    @Override
    public String toString() {
        return rowCount + " rows: RMSE " + (float) rmse() + ", MAE " + (float) mae() + ", R2 " + (float) r2();
    }

    private static double computeR2(double rmse, double deviation) {
        if (deviation == 0) {
            return rmse == 0 ? 1 : 0;
        }
        double ratio = rmse / deviation;
        return 1 - ratio * ratio;
    }

    private static double computeMean(double[] values) {
        return Arrays.stream(values).sum() / values.length;
    }

    /** Accumulates regression metrics over batches of rows, in constant memory. Not thread-safe. */
    public static final class Tally {
        private final TargetStatistics[] statistics;
        private long rowCount;

        /**
         * Creates an empty accumulator.
         *
         * @throws IllegalArgumentException if {@code targetCount} is less than 1
         */
        public Tally(int targetCount) {
            statistics = new TargetStatistics[ArgumentChecks.requirePositive("targetCount", targetCount)];
            Arrays.setAll(statistics, _ -> new TargetStatistics());
        }

        /**
         * Adds a batch of rows, which may be empty. Both arrays are indexed by row and target.
         *
         * @throws IllegalArgumentException if the row counts differ, a row does not have one value per target, or a
         *     value is NaN or infinite; no row is then added
         */
        public void add(double[][] trueValues, double[][] predictions) {
            ArrayChecks.requireFiniteMatrix("truth", trueValues, trueValues.length, statistics.length, rowCount);
            ArrayChecks.requireFiniteMatrix("predictions", predictions, trueValues.length, statistics.length, rowCount);
            for (int row = 0; row < trueValues.length; row++, rowCount++) {
                for (int k = 0; k < statistics.length; k++) {
                    statistics[k].add(trueValues[row][k], predictions[row][k], rowCount);
                }
            }
        }

        /** Returns the number of rows added so far. */
        public long rows() {
            return rowCount;
        }

        /**
         * Returns a snapshot of the metrics of the rows added so far.
         *
         * @throws IllegalArgumentException if no row has been added
         */
        public RegressorEvaluation evaluation() {
            ArrayChecks.requireNonEmpty(rowCount, statistics.length);
            return new RegressorEvaluation(rowCount, statistics);
        }
    }

    /** One target's running sums. */
    private static final class TargetStatistics {
        private final SumOfSquares squaredErrors = new SumOfSquares();
        private final SumOfSquares squaredDeviations = new SumOfSquares();
        private double absoluteErrorSum;
        private double firstValue;
        private double mean;

        void add(double trueValue, double prediction, long previousCount) {
            squaredErrors.add(prediction - trueValue);
            absoluteErrorSum += Math.abs(prediction - trueValue);
            // Welford's update, relative to the first value so that a large offset causes no loss of precision.
            firstValue = previousCount == 0 ? trueValue : firstValue;
            double delta = trueValue - firstValue - mean;
            mean += delta / (previousCount + 1);
            squaredDeviations.add(delta * Math.sqrt(previousCount / (previousCount + 1.0)));
        }
    }
}
