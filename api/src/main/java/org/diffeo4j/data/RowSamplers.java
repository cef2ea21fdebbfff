package org.diffeo4j.data;

import static java.lang.StrictMath.cos;
import static java.lang.StrictMath.exp;
import static java.lang.StrictMath.sin;

import java.util.Arrays;
import java.util.random.RandomGenerator;

/** The sampler of each {@link Generator}. They use {@link StrictMath}, so results are identical on every platform. */
final class RowSamplers {
    private static final double TUBE_RADIUS = 0.25;
    private static final double RBF_MEDIAN = 0.25;

    private RowSamplers() {}

    static RowSampler createToriSampler(int dimension) {
        RandomRotation rotation = new RandomRotation(dimension);
        return (label, random, row) -> {
            double t = random.nextDouble(Math.TAU);
            double s = random.nextDouble(Math.TAU);
            double tubeOffset = TUBE_RADIUS * cos(s);
            // The second torus is the first with its axes cyclically permuted, translated so that the two are linked.
            row[label] = label + cos(t) + tubeOffset;
            row[label + 1] = sin(t) + tubeOffset;
            row[(label + 2) % 3] = TUBE_RADIUS * sin(s);
            for (int i = 0; i < row.length; i++) {
                row[i] = (i < 3 ? row[i] : random.nextGaussian()) + 0.05 * random.nextGaussian();
            }
            rotation.apply(row);
        };
    }

    static void sampleRbf(int label, RandomGenerator random, double[] row) {
        do {
            fillGaussian(row, 1, random);
        } while ((sin(computeRadialSum(row)) > RBF_MEDIAN) != (label == 1));
    }

    static void sampleSpheres(int label, RandomGenerator random, double[] row) {
        do {
            fillGaussian(row, 1, random);
        } while ((cos(5 * Math.sqrt(RandomRotation.computeDotProduct(row, row))) > 0) != (label == 1));
    }

    static void sampleSegments(int label, RandomGenerator random, double[] row) {
        Arrays.fill(row, 0);
        fillRun(row, random.nextInt(row.length), 10 + label, sampleAmplitude(random));
    }

    static void sampleSegmentPairs(int label, RandomGenerator random, double[] row) {
        int start = 0;
        int gap = 0;
        for (int trial = 0; trial < row.length - 1; trial++) {
            int outcome = random.nextInt(3);
            start += outcome == 0 ? 1 : 0;
            gap += outcome == 1 ? 1 : 0;
        }
        int length = label == 0 ? 5 : 4 + 2 * random.nextInt(2);
        double amplitude = sampleAmplitude(random);
        fillGaussian(row, 0.01 * amplitude, random);
        fillRun(row, start, length, amplitude);
        fillRun(row, start + gap + length + 1, 10 - length, amplitude);
    }

    private static double computeRadialSum(double[] x) {
        double squaredNorm = RandomRotation.computeDotProduct(x, x);
        double sum = 0;
        for (int k = 0; k < 20; k++) {
            double center = k / 40.0;
            double squaredDistance = squaredNorm - 2 * center * x[k % x.length] + center * center;
            sum += (2 * (k % 1.5) - 0.75) * exp(-squaredDistance / Math.sqrt(x.length));
        }
        return sum;
    }

    private static double sampleAmplitude(RandomGenerator random) {
        return 1 + 0.25 * random.nextGaussian();
    }

    private static void fillGaussian(double[] row, double scale, RandomGenerator random) {
        for (int i = 0; i < row.length; i++) {
            row[i] = scale * random.nextGaussian();
        }
    }

    private static void fillRun(double[] circularArray, int start, int length, double value) {
        for (int i = start; i < start + length; i++) {
            circularArray[i % circularArray.length] = value;
        }
    }
}
