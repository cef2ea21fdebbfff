package org.diffeo4j.internal.gp.expression;

import org.diffeo4j.kernel.Hyperparameter;

/** The rational quadratic kernel (1 + u²/(2 shape))^-shape. */
public final class RationalQuadraticKernel extends DistanceKernel {
    static final DistanceKernel INSTANCE = new RationalQuadraticKernel();

    private RationalQuadraticKernel() {}

    public static KernelExpression of(double shape, double[] scales) {
        return new PairExpression(INSTANCE, ScratchAllocator.concatArrays(new double[] {shape}, scales));
    }

    @Override
    public String name() {
        return "rational-quadratic";
    }

    @Override
    public Hyperparameter describe(int index, double value) {
        return new Hyperparameter(index == 0 ? "shape" : "scale", value);
    }

    @Override
    int getShapeParameterCount() {
        return 1;
    }

    @Override
    double evaluateProfile(double squaredDistance, double[] parameters) {
        return Math.exp(-parameters[0] * Math.log1p(squaredDistance / (2 * parameters[0])));
    }

    @Override
    double computeDerivative(double squaredDistance, double[] parameters, double value) {
        return -value / (2 + squaredDistance / parameters[0]);
    }

    @Override
    void computeShapeGradient(double squaredDistance, double[] parameters, double value, double[] gradient) {
        double ratio = squaredDistance / (2 * parameters[0]);
        gradient[0] = value * parameters[0] * (ratio / (1 + ratio) - Math.log1p(ratio));
    }
}
