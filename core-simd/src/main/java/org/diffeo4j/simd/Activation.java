package org.diffeo4j.simd;

/** An elementwise activation function whose derivative lies in [-1, 1]. */
public enum Activation {
    RELU,
    COSINE;

    /** Returns max(x, 0) for {@link #RELU} and cos(x), with x in radians, for {@link #COSINE}. NaN gives NaN. */
    public double computeValue(double x) {
        return this == RELU ? Math.max(x, 0) : Math.cos(x);
    }

    /** Returns the derivative at {@code x}, which for {@link #RELU} is defined as 0 at 0. NaN gives NaN. */
    public double computeDerivative(double x) {
        return this == RELU ? Math.max(Math.signum(x), 0) : -Math.sin(x);
    }
}
