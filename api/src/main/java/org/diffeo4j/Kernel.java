package org.diffeo4j;

import java.util.List;
import org.diffeo4j.internal.gp.expression.ColumnsExpression;
import org.diffeo4j.internal.gp.expression.ConstantExpression;
import org.diffeo4j.internal.gp.expression.FixedExpression;
import org.diffeo4j.internal.gp.expression.KernelExpression;
import org.diffeo4j.internal.gp.expression.LinearExpression;
import org.diffeo4j.internal.gp.expression.PairExpression;
import org.diffeo4j.internal.gp.expression.PeriodicExpression;
import org.diffeo4j.internal.gp.expression.PowerKernel;
import org.diffeo4j.internal.gp.expression.ProductExpression;
import org.diffeo4j.internal.gp.expression.RadialExpression;
import org.diffeo4j.internal.gp.expression.RationalQuadraticKernel;
import org.diffeo4j.internal.gp.expression.ScaledExpression;
import org.diffeo4j.internal.gp.expression.SumExpression;
import org.diffeo4j.kernel.Hyperparameter;
import org.diffeo4j.kernel.UserKernel;
import org.diffeo4j.simd.Radial;
import org.jspecify.annotations.Nullable;

/**
 * A positive definite function of two rows. Kernels are immutable values, created by the factory methods of this class.
 * For a custom kernel, implement {@link UserKernel} and pass it to {@link #of}.
 *
 * {@snippet :
 * Kernel seasons = Kernel.periodic(12, 1).times(Kernel.gaussian(120)).times(0.5);
 * Kernel kernel = seasons.plus(Kernel.matern(1, 6));
 * }
 *
 * <p>A {@code scales} argument is one length scale for all inputs, or one per input, and u is the Euclidean norm of
 * (x - y) / scales. The number of scales is checked against the number of inputs when the kernel is evaluated.
 *
 * <p>Unless documented otherwise, every {@code double} parameter of a kernel must be positive and finite. NaN or a
 * value out of range throws {@link IllegalArgumentException}.
 */
public final class Kernel {
    final KernelExpression expression;

    Kernel(KernelExpression expression) {
        this.expression = expression;
    }

    /**
     * Returns the Matérn kernel of smoothness order + ½. {@link Radial} defines its formula.
     *
     * @param order the order, in [0, 4]
     */
    public static Kernel matern(int order, double... scales) {
        if (order < 0 || order > 4) {
            throw new IllegalArgumentException("the Matérn order must be from 0 to 4, but was " + order);
        }
        return radial(Radial.named("matern" + order), scales);
    }

    /** Returns the Gaussian kernel exp(-u²/2). */
    public static Kernel gaussian(double... scales) {
        return radial(Radial.GAUSSIAN, scales);
    }

    /** Returns the radial kernel with the given profile as a function of u. */
    public static Kernel radial(Radial profile, double... scales) {
        return new Kernel(new RadialExpression(profile, scales));
    }

    /** Returns (1 + u²/(2 shape))^-shape, a scale mixture of Gaussians that tends to one Gaussian as shape grows. */
    public static Kernel rationalQuadratic(double shape, double... scales) {
        return new Kernel(RationalQuadraticKernel.of(shape, scales));
    }

    /** Returns exp(-2 Σ sin²(π (x - y) / period) / scale²), where the sum is over the inputs. */
    public static Kernel periodic(double period, double scale) {
        return new Kernel(new PeriodicExpression(period, scale));
    }

    /** Returns Σ x y / scale², where the sum is over the inputs. */
    public static Kernel linear(double... scales) {
        return new Kernel(new LinearExpression(scales));
    }

    /** Returns the kernel whose value is {@code variance} for every pair of rows. */
    public static Kernel constant(double variance) {
        return new Kernel(new ConstantExpression(variance));
    }

    /**
     * Returns the kernel (β + u^κ)^σ. Learning keeps the parameters within their ranges.
     *
     * @param beta β, positive
     * @param kappa κ, in (0, 2]
     * @param sigma σ, negative; {@link #parameters} reports -σ under the name {@code decay}
     * @param scales the length scales; if empty, u is the unscaled distance
     */
    public static Kernel power(double beta, double kappa, double sigma, double... scales) {
        return new Kernel(PowerKernel.of(beta, kappa, sigma, scales));
    }

    /**
     * Returns Hamzi and Owhadi's family α + (β + |x - y|^κ)^σ + δ exp(-|x - y|²/μ²). The ranges of β, κ and σ are those
     * of {@link #power}. α and δ may be 0, which omits the term.
     */
    public static Kernel powerFamily(double alpha, double beta, double kappa, double sigma, double delta, double mu) {
        Kernel sum = power(beta, kappa, sigma);
        sum = alpha == 0 ? sum : constant(alpha).plus(sum);
        return delta == 0 ? sum : sum.plus(gaussian(mu / Math.sqrt(2)).times(delta));
    }

    /**
     * Returns a user-defined kernel with the given parameter values.
     *
     * @throws IllegalArgumentException if its name is reserved by a built-in kernel, or a parameter is out of range
     */
    public static Kernel of(UserKernel userKernel, double... parameters) {
        return new Kernel(PairExpression.fromUserKernel(userKernel, parameters));
    }

    /**
     * Evaluates the kernel at two rows. The values are not checked for NaN.
     *
     * @throws IllegalArgumentException if the rows differ in length, or the kernel does not accept that length
     */
    public double value(double[] x, double[] y) {
        if (x.length != y.length) {
            throw new IllegalArgumentException(
                    "x and y must have equal lengths, but had " + x.length + " and " + y.length);
        }
        return expression.createPairFunction(x.length).applyAsDouble(x, y);
    }

    /** Returns the learnable parameters, in the order in which {@link #toString} prints them. */
    public List<Hyperparameter> parameters() {
        return expression.getParameters();
    }

    /**
     * Returns a copy of this kernel with new values of its {@link #parameters}.
     *
     * @throws IllegalArgumentException if the number of values differs, or a value is out of range
     */
    public Kernel withParameters(double... values) {
        if (values.length != parameters().size()) {
            throw new IllegalArgumentException(
                    "the kernel has " + parameters().size() + " parameters, not " + values.length);
        }
        return new Kernel(expression.withParameters(values, 0));
    }

    /** Returns the sum of this kernel and another. */
    public Kernel plus(Kernel other) {
        return new Kernel(new SumExpression(expression, other.expression));
    }

    /** Returns the pointwise product of this kernel and another. */
    public Kernel times(Kernel other) {
        return new Kernel(new ProductExpression(expression, other.expression));
    }

    /** Returns this kernel multiplied by a variance, which becomes a learnable parameter. */
    public Kernel times(double variance) {
        return new Kernel(ScaledExpression.of(variance, expression));
    }

    /**
     * Returns this kernel applied to a subset of the inputs.
     *
     * @param inputIndices one or more zero-based input indices; the upper bound is checked when the kernel is evaluated
     * @throws IllegalArgumentException if there is no index, or an index is negative
     */
    public Kernel on(int... inputIndices) {
        return new Kernel(ColumnsExpression.of(expression, inputIndices));
    }

    /** Returns a kernel with the same values and no learnable parameters. */
    public Kernel fixed() {
        return new Kernel(new FixedExpression(expression));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Kernel kernel && expression.equals(kernel.expression);
    }

    @Override
    public int hashCode() {
        return expression.hashCode();
    }

    @Override
    public String toString() {
        return expression.toString();
    }
}
