package org.diffeo4j.perf.gp;

import java.util.Arrays;
import java.util.random.RandomGenerator;
import org.diffeo4j.Kernel;
import org.diffeo4j.kernel.UserKernel;

/** The kernel (-Δ)^-θ of the unit circle, 2 Σ (2πm)^-2θ cos 2πm(x - y), on a lattice. */
final class CircleKernel implements UserKernel {
    static final int LATTICE_SIZE = 2048;

    private static final int MODE_COUNT = 8 * LATTICE_SIZE;
    private static final double[] COSINES = new double[LATTICE_SIZE];

    static {
        Arrays.setAll(COSINES, j -> Math.cos(2 * Math.PI * j / LATTICE_SIZE));
    }

    private final double[] lookupTable;

    private CircleKernel(double theta) {
        double[] aliasedAmplitudes = new double[LATTICE_SIZE];
        for (int m = MODE_COUNT; m > 0; m--) {
            aliasedAmplitudes[m % LATTICE_SIZE] += 2 * Math.pow(2 * Math.PI * m, -2 * theta);
        }
        lookupTable = sumCosineSeries(aliasedAmplitudes, 0);
    }

    static Kernel of(double theta) {
        return Kernel.of(new CircleKernel(theta));
    }

    /** Returns the lattice values of a function sampled from the Gaussian process with covariance (-Δ)^-s. */
    static double[] sampleFunction(double s, RandomGenerator random) {
        double[] cosineAmplitudes = new double[LATTICE_SIZE], sineAmplitudes = new double[LATTICE_SIZE];
        for (int m = MODE_COUNT; m > 0; m--) {
            double amplitude = Math.sqrt(2) * Math.pow(2 * Math.PI * m, -s);
            cosineAmplitudes[m % LATTICE_SIZE] += amplitude * random.nextGaussian();
            sineAmplitudes[m % LATTICE_SIZE] += amplitude * random.nextGaussian();
        }
        double[] cosines = sumCosineSeries(cosineAmplitudes, 0),
                sines = sumCosineSeries(sineAmplitudes, 3 * LATTICE_SIZE / 4);
        Arrays.setAll(cosines, j -> cosines[j] + sines[j]);
        return cosines;
    }

    @Override
    public String name() {
        return "circle";
    }

    @Override
    public double value(double[] x, double[] y, double[] parameters) {
        return lookupTable[(int) Math.round(Math.abs(x[0] - y[0]) * LATTICE_SIZE)];
    }

    /** Returns a zero gradient, because the points are fixed to the lattice. */
    @Override
    public void pointGradient(double[] x, double[] y, double[] parameters, double[] gradient) {
        gradient[0] = 0;
    }

    /** Sums the small terms first, because at θ = 2.5 the Gram matrix needs nearly full float64 precision. */
    private static double[] sumCosineSeries(double[] amplitudes, int phase) {
        double[] sums = new double[LATTICE_SIZE];
        for (int j = 0; j < LATTICE_SIZE; j++) {
            for (int m = LATTICE_SIZE; m > 0; m--) {
                sums[j] += amplitudes[m % LATTICE_SIZE] * COSINES[(m * j + phase) % LATTICE_SIZE];
            }
        }
        return sums;
    }
}
