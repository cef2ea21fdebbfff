package org.diffeo4j.simd;

import java.util.Arrays;
import java.util.Locale;

/**
 * A kernel's radial profile, as a function of u = |x - y| / scale. Matérn of order k is P(u) exp(-u), where P is the
 * reverse Bessel polynomial of degree k normalized to P(0) = 1, with no factor of √3 or √5. Gaussian is exp(-u²/2).
 *
 * <p>The gradient with respect to x is -{@link #slope}(u) (x - y) / scale². For k ≥ 1, the slope of order k is the
 * value of order k - 1 divided by 2k - 1, so there is no division by u, and a point may coincide with a control.
 */
public enum Radial {
    /** exp(-u). It is not differentiable at u = 0, where its slope is defined as 0. */
    MATERN0(1),
    /** (1 + u) exp(-u). */
    MATERN1(1, 1),
    /** (1 + u + u²/3) exp(-u). */
    MATERN2(1, 1, 1 / 3.0),
    /** (1 + u + 2u²/5 + u³/15) exp(-u). */
    MATERN3(1, 1, 2 / 5.0, 1 / 15.0),
    /** (1 + u + 3u²/7 + 2u³/21 + u⁴/105) exp(-u). */
    MATERN4(1, 1, 3 / 7.0, 2 / 21.0, 1 / 105.0),
    /** exp(-u²/2). */
    GAUSSIAN(1);

    @SuppressWarnings("ImmutableEnumChecker") // The array is never modified.
    private final double[] coefficients;

    Radial(double... coefficients) {
        this.coefficients = coefficients;
    }

    /**
     * Returns the profile with the given {@link #label}, ignoring case.
     *
     * @throws IllegalArgumentException if no profile has that label
     */
    public static Radial named(String label) {
        for (Radial radial : values()) {
            if (radial.label().equalsIgnoreCase(label)) {
                return radial;
            }
        }
        throw new IllegalArgumentException("no kernel is named \"" + label + "\"; use one of "
                + Arrays.stream(values()).map(Radial::label).toList());
    }

    /** Returns the name used in files and on the command line, such as {@code matern1}. */
    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }

    /**
     * Evaluates the profile.
     *
     * @param u the distance divided by the scale, at least 0
     * @return a value that decreases from 1 at u = 0 to 0 at infinity, or NaN if {@code u} is NaN
     */
    public double value(double u) {
        double sum = 0;
        for (int power = getDegree(); power >= 0; power--) {
            sum = sum * u + coefficients[power];
        }
        double exponential = Math.exp(this == GAUSSIAN ? -u * u / 2 : -u);
        return exponential == 0 ? 0 : sum * exponential;
    }

    /**
     * Returns the negated derivative of {@link #value}, divided by {@code u}.
     *
     * @param u the distance divided by the scale, at least 0
     * @return a non-negative value, or NaN if {@code u} is NaN
     */
    public double slope(double u) {
        return switch (this) {
            case GAUSSIAN -> value(u);
            case MATERN0 -> u == 0 ? 0 : value(u) / u;
            default -> getLowerOrder().value(u) / (2 * getDegree() - 1);
        };
    }

    int getDegree() {
        return coefficients.length - 1;
    }

    double getValueCoefficient(int power) {
        return power < coefficients.length ? coefficients[power] : 0;
    }

    /** Returns a coefficient of the slope's polynomial. For Matérn order 0, the caller must also divide by u. */
    double getSlopeCoefficient(int power) {
        return getDegree() == 0
                ? getValueCoefficient(power)
                : getLowerOrder().getValueCoefficient(power) / (2 * getDegree() - 1);
    }

    private Radial getLowerOrder() {
        return switch (getDegree()) {
            case 4 -> MATERN3;
            case 3 -> MATERN2;
            case 2 -> MATERN1;
            default -> MATERN0;
        };
    }
}
