package org.diffeo4j.data;

import java.util.Arrays;
import java.util.SplittableRandom;

/** A uniformly random rotation that is determined by the dimension, stored as a product of Householder reflections. */
final class RandomRotation {
    private final double[][] normals;

    RandomRotation(int dimension) {
        // Split the generator, so that it is independent of a sample whose seed equals the dimension.
        SplittableRandom random = new SplittableRandom(dimension).split();
        normals = new double[dimension][];
        for (int axis = 1; axis < dimension; axis++) {
            // This reflection maps the axis to a uniformly random direction in the span of axes 0 to axis.
            double[] normal = new double[axis + 1];
            Arrays.setAll(normal, _ -> random.nextGaussian());
            normalize(normal)[axis] -= 1;
            normals[axis] = normalize(normal);
        }
        // A rotation needs an even number of reflections.
        normals[0] = dimension % 2 == 0 ? new double[] {1} : new double[0];
    }

    void apply(double[] row) {
        for (double[] normal : normals) {
            double coefficient = 2 * computeDotProduct(normal, row);
            for (int i = 0; i < normal.length; i++) {
                row[i] -= coefficient * normal[i];
            }
        }
    }

    /** Sums over the indices of {@code a}; {@code b} may be longer. */
    static double computeDotProduct(double[] a, double[] b) {
        double sum = 0;
        for (int i = 0; i < a.length; i++) {
            sum += a[i] * b[i];
        }
        return sum;
    }

    private static double[] normalize(double[] vector) {
        double norm = Math.sqrt(computeDotProduct(vector, vector));
        Arrays.setAll(vector, i -> vector[i] / norm);
        return vector;
    }
}
