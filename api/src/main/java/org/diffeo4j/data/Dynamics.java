package org.diffeo4j.data;

import java.util.SplittableRandom;

/** The chaotic systems of Hamzi and Owhadi, <i>Learning dynamical systems from data</i>. */
public enum Dynamics {
    /** z ← 2z mod 1. Floating-point doubling reaches 0 in 53 steps, so each step shifts in a random bit. */
    BERNOULLI,
    /** (x, y) ← (1 - 1.4x² + y, 0.3x). */
    HENON,
    /** Lorenz's equations with s = 10, r = 28 and b = 8/3, by Runge–Kutta steps of 0.01. */
    LORENZ;

    /** The number of discarded steps in which a random initial state converges to the attractor. */
    private static final int BURN_IN_STEPS = 2000;

    private static final double TIME_STEP = 0.01;

    /**
     * Returns an orbit that starts after 2,000 burn-in steps from a random state. The same seed gives the same orbit on
     * every platform.
     *
     * @param length the number of time steps, at least 0
     * @return one row per time step, with 1 column for {@link #BERNOULLI}, 2 for {@link #HENON} and 3 for
     *     {@link #LORENZ}
     * @throws IllegalArgumentException if {@code length} is negative
     */
    public double[][] orbit(int length, long seed) {
        if (length < 0) {
            throw new IllegalArgumentException("length must be at least 0, but was " + length);
        }
        SplittableRandom random = new SplittableRandom(seed);
        double[] state = random.doubles(3, 0, 0.1).toArray();
        double[][] orbit = new double[length][];
        for (int time = -BURN_IN_STEPS; time < length; time++) {
            state = switch (this) {
                case BERNOULLI -> new double[] {(Math.floor(state[0] * 0x1p52) * 2 + random.nextInt(2)) * 0x1p-52 % 1};
                case HENON -> new double[] {1 - 1.4 * state[0] * state[0] + state[1], 0.3 * state[0]};
                case LORENZ -> computeRungeKuttaStep(state);
            };
            if (time >= 0) {
                orbit[time] = state;
            }
        }
        return orbit;
    }

    private static double[] computeRungeKuttaStep(double[] z) {
        double[] k1 = computeLorenzDerivative(z),
                k2 = computeLorenzDerivative(addScaled(z, TIME_STEP / 2, k1)),
                k3 = computeLorenzDerivative(addScaled(z, TIME_STEP / 2, k2));
        double[] k4 = computeLorenzDerivative(addScaled(z, TIME_STEP, k3));
        return addScaled(z, TIME_STEP / 6, addScaled(addScaled(k1, 1, k4), 2, addScaled(k2, 1, k3)));
    }

    private static double[] computeLorenzDerivative(double[] z) {
        return new double[] {10 * (z[1] - z[0]), 28 * z[0] - z[1] - z[0] * z[2], z[0] * z[1] - 8 * z[2] / 3};
    }

    private static double[] addScaled(double[] z, double factor, double[] direction) {
        return new double[] {z[0] + factor * direction[0], z[1] + factor * direction[1], z[2] + factor * direction[2]};
    }
}
