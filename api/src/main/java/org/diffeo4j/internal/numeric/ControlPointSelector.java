package org.diffeo4j.internal.numeric;

import java.util.Arrays;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import org.diffeo4j.options.Controls;
import org.diffeo4j.simd.DenseAlgebra;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.Workspace;

/** Selects control points from the training rows. */
public final class ControlPointSelector {
    /** The number of k-means++ candidates per control point, which makes the cost independent of the row count. */
    private static final int CANDIDATES_PER_CONTROL = 6;

    private ControlPointSelector() {}

    /** Returns at most {@code maxCount} of {@code rows}. {@code strata} maps each row index to its stratum. */
    public static int[] selectRows(
            Workspace workspace,
            Controls strategy,
            int maxCount,
            Matrix x,
            int[] rows,
            int[] strata,
            RandomGenerator random) {
        int[] shuffled = RowShuffler.createShuffledCopy(rows, random);
        int selectedCount = Math.min(maxCount, rows.length);
        return switch (strategy) {
            case RANDOM -> Arrays.copyOf(shuffled, selectedCount);
            case BY_CLASS -> Arrays.copyOf(RowShuffler.interleaveStrata(shuffled, strata), selectedCount);
            case KMEANS_PLUS_PLUS -> {
                int[] candidates = Arrays.copyOf(
                        shuffled, (int) Math.min(rows.length, (long) CANDIDATES_PER_CONTROL * selectedCount));
                yield selectByKMeansPlusPlus(workspace, selectedCount, x, candidates, random);
            }
        };
    }

    private static int[] selectByKMeansPlusPlus(
            Workspace workspace, int maxCount, Matrix x, int[] candidates, RandomGenerator random) {
        DenseAlgebra dense = new DenseAlgebra(workspace);
        int candidateCount = candidates.length;
        Matrix points = workspace.matrix(candidateCount, x.columns()), products = workspace.matrix(1, candidateCount);
        dense.gatherRows(x, candidates, points);
        Matrix transposedPoints = dense.copy(points.transpose(), workspace.matrix(x.columns(), candidateCount));
        double[] squaredNorms = new double[candidateCount], minSquaredDistances = new double[candidateCount];
        Arrays.setAll(squaredNorms, i -> dense.computeDotProduct(points.rows(i, i + 1), points.rows(i, i + 1)));
        Arrays.fill(minSquaredDistances, Double.POSITIVE_INFINITY);
        IntStream.Builder selectedRows = IntStream.builder();
        for (int nextIndex = 0, selectedCount = 0; selectedCount < maxCount && nextIndex >= 0; selectedCount++) {
            selectedRows.add(candidates[nextIndex]);
            dense.multiply(points.rows(nextIndex, nextIndex + 1), transposedPoints, products);
            double[] dotProducts = products.toArray();
            minSquaredDistances[nextIndex] = 0;
            for (int i = 0; i < candidateCount; i++) {
                double squaredDistance = squaredNorms[i] + squaredNorms[nextIndex] - 2 * dotProducts[i];
                // Exclude rows that equal a selected control point up to rounding error.
                minSquaredDistances[i] = squaredDistance < 1e-5 * squaredNorms[i]
                        ? 0
                        : squaredDistance < minSquaredDistances[i] ? squaredDistance : minSquaredDistances[i];
            }
            nextIndex = sampleWeightedIndex(minSquaredDistances, random);
        }
        return selectedRows.build().toArray();
    }

    /** Returns an index with probability proportional to its weight, or -1 if all weights are 0. */
    private static int sampleWeightedIndex(double[] weights, RandomGenerator random) {
        double totalWeight = 0;
        for (double weight : weights) {
            totalWeight += weight;
        }
        double remainingWeight = totalWeight * random.nextDouble();
        for (int i = 0; i < weights.length; i++) {
            remainingWeight -= weights[i];
            if (remainingWeight < 0) {
                return i;
            }
        }
        return -1;
    }
}
