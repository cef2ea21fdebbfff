package org.diffeo4j.internal.numeric;

import java.util.Arrays;
import java.util.List;
import java.util.function.ToDoubleFunction;
import org.diffeo4j.simd.Matrix;

/**
 * Typical distances within a point set. Zero distances are ignored; if all points are equal, both values are 1.
 *
 * @param neighborDistance the median distance to a point's tenth nearest neighbor, or to its farthest if it has fewer
 * @param pairwiseDistance the median distance between two points
 */
public record PointSpacing(double neighborDistance, double pairwiseDistance) {
    private static final int NEIGHBOR_RANK = 10;

    /** Computes all pairwise distances, so {@code sample} should have at most a few hundred rows. */
    public static PointSpacing of(Matrix sample) {
        double[][] points = sample.toRows();
        List<double[]> distances = Arrays.stream(points)
                .map(a -> Arrays.stream(points)
                        .mapToDouble(b -> computeDistance(a, b))
                        .filter(distance -> distance > 0)
                        .sorted()
                        .toArray())
                .filter(sorted -> sorted.length > 0)
                .toList();
        return new PointSpacing(
                computeMedian(distances, sorted -> sorted[Math.min(NEIGHBOR_RANK, sorted.length) - 1]),
                computeMedian(distances, sorted -> sorted[sorted.length / 2]));
    }

    private static double computeMedian(List<double[]> distances, ToDoubleFunction<double[]> statistic) {
        return distances.stream()
                .mapToDouble(statistic)
                .sorted()
                .skip(distances.size() / 2)
                .findFirst()
                .orElse(1);
    }

    public static double computeDistance(double[] a, double[] b) {
        double squaredDistance = 0;
        for (int k = 0; k < a.length; k++) {
            squaredDistance += (a[k] - b[k]) * (a[k] - b[k]);
        }
        return Math.sqrt(squaredDistance);
    }
}
