package org.diffeo4j.testing;

import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.function.ToDoubleFunction;
import org.diffeo4j.Kernel;
import org.diffeo4j.kernel.UserKernel;

/** Seeded rows and kernels for the tests of Gaussian processes. */
public final class KernelFixtures {
    /** A user-defined kernel that relies on the default finite-difference gradients. */
    public static final UserKernel CAUCHY = new UserKernel() {
        @Override
        public String name() {
            return "cauchy";
        }

        @Override
        public double value(double[] x, double[] y, double[] parameters) {
            double product = 1;
            for (int k = 0; k < x.length; k++) {
                product /= 1 + Math.pow((x[k] - y[k]) / parameters[0], 2);
            }
            return product;
        }
    };

    private KernelFixtures() {}

    /** Returns a kernel of two inputs that combines every kernel type except user-defined ones. */
    public static Kernel createCompositeKernel() {
        return Kernel.matern(1, 0.7, 1.3)
                .times(Kernel.periodic(1.7, 1.2).on(1))
                .times(0.8)
                .plus(Kernel.linear(2, 3))
                .plus(Kernel.rationalQuadratic(1.5, 0.9).fixed())
                .plus(Kernel.powerFamily(0.3, 1.1, 1.4, -0.8, 0.5, 1));
    }

    /** Returns rows that are uniform from -1 to 1. */
    public static double[][] generateUniformRows(int rowCount, int columnCount, long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        double[][] x = new double[rowCount][];
        Arrays.setAll(x, _ -> random.doubles(columnCount, -1, 1).toArray());
        return x;
    }

    public static double[] generateTargets(
            double[][] x, ToDoubleFunction<double[]> function, double noiseStandardDeviation) {
        SplittableRandom random = new SplittableRandom(x.length);
        return Arrays.stream(x)
                .mapToDouble(row -> function.applyAsDouble(row) + noiseStandardDeviation * random.nextGaussian())
                .toArray();
    }

    /** Returns a copy of {@code x} with {@code step} added to one element. */
    public static double[][] perturbElement(double[][] x, int row, int column, double step) {
        double[][] copy = Arrays.stream(x).map(double[]::clone).toArray(double[][]::new);
        copy[row][column] += step;
        return copy;
    }
}
