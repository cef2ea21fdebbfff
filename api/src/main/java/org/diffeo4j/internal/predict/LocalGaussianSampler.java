package org.diffeo4j.internal.predict;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.diffeo4j.internal.util.DoubleArrays;

/**
 * Samples from a Gaussian mixture with one component per point, using the mean and covariance of its nearest neighbors.
 *
 * <p>A flow maps a class to a curved manifold, which a single Gaussian would fit poorly.
 */
public final class LocalGaussianSampler {
    private static final int NEIGHBOR_COUNT = 24;

    /** The maximum number of retained points, which bounds the memory use and the cost of the neighbor search. */
    private static final int RESERVOIR_CAPACITY = 4096;

    private final List<double[]> points = new ArrayList<>();
    private final SplittableRandom random;
    private long addedCount;

    public LocalGaussianSampler(long seed) {
        random = new SplittableRandom(seed);
    }

    /** Adds {@code point} by reservoir sampling, so that every point is retained with equal probability. */
    public void addPoint(double[] point) {
        long index = addedCount++ < RESERVOIR_CAPACITY ? points.size() : random.nextLong(addedCount);
        if (points.size() < RESERVOIR_CAPACITY) {
            points.add(point);
        } else if (index < RESERVOIR_CAPACITY) {
            points.set((int) index, point);
        }
    }

    public long getAddedCount() {
        return addedCount;
    }

    /** Requires at least 2 added points. */
    public double[][] drawSamples(int sampleCount) {
        Map<Integer, List<double[]>> neighborCache = new HashMap<>();
        double[][] samples = new double[sampleCount][];
        Arrays.setAll(
                samples,
                _ -> drawSample(
                        neighborCache.computeIfAbsent(random.nextInt(points.size()), this::findNearestNeighbors)));
        return samples;
    }

    /** Random weights that sum to 1 reproduce the covariance without factorizing it, even if it is singular. */
    private double[] drawSample(List<double[]> neighbors) {
        double[] normals = DoubleStream.generate(random::nextGaussian)
                .limit(neighbors.size())
                .toArray();
        double mean = Arrays.stream(normals).average().orElseThrow();
        double[] sample = new double[neighbors.getFirst().length];
        for (int j = 0; j < neighbors.size(); j++) {
            double weight = 1.0 / neighbors.size() + (normals[j] - mean) / Math.sqrt(neighbors.size() - 1.0);
            double[] point = neighbors.get(j);
            Arrays.setAll(sample, k -> sample[k] + weight * point[k]);
        }
        return sample;
    }

    private List<double[]> findNearestNeighbors(int centerIndex) {
        double[] distances = points.stream()
                .mapToDouble(point -> DoubleArrays.computeDistance(point, points.get(centerIndex)))
                .toArray();
        double[] sorted = distances.clone();
        Arrays.sort(sorted);
        double radius = sorted[Math.min(NEIGHBOR_COUNT, sorted.length) - 1];
        return IntStream.range(0, distances.length)
                .filter(j -> distances[j] <= radius)
                .mapToObj(points::get)
                .toList();
    }
}
