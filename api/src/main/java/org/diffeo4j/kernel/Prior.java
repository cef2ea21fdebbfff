package org.diffeo4j.kernel;

/** A prior distribution of a {@link Hyperparameter}, as an unnormalized density of its natural logarithm. */
public interface Prior {
    /**
     * Returns a log-normal prior.
     *
     * @param median the median of the parameter
     * @param deviation the standard deviation of the parameter's natural logarithm
     * @throws IllegalArgumentException unless both arguments are positive and finite
     */
    static Prior logNormal(double median, double deviation) {
        double logMedian = Math.log(requirePositive("median", median)),
                variance = Math.pow(requirePositive("deviation", deviation), 2);
        return new Prior() {
            @Override
            public double logDensity(double logValue) {
                return -(logValue - logMedian) * (logValue - logMedian) / (2 * variance);
            }

            @Override
            public double slope(double logValue) {
                return -(logValue - logMedian) / variance;
            }
        };
    }

    /**
     * Returns a gamma prior, whose mean is shape / rate.
     *
     * @throws IllegalArgumentException unless both arguments are positive and finite
     */
    static Prior gamma(double shape, double rate) {
        double validShape = requirePositive("shape", shape), validRate = requirePositive("rate", rate);
        return new Prior() {
            @Override
            public double logDensity(double logValue) {
                return validShape * logValue - validRate * Math.exp(logValue);
            }

            @Override
            public double slope(double logValue) {
                return validShape - validRate * Math.exp(logValue);
            }
        };
    }

    /** Returns the log density of the parameter's natural logarithm at {@code logValue}, up to an additive constant. */
    double logDensity(double logValue);

    /** Returns the derivative of {@link #logDensity} with respect to {@code logValue}. */
    double slope(double logValue);

    private static double requirePositive(String name, double value) {
        if (!(value > 0 && Double.isFinite(value))) {
            throw new IllegalArgumentException("a prior's " + name + " must be positive and finite, not " + value);
        }
        return value;
    }
}
