package org.diffeo4j.internal.gp.expression;

import org.diffeo4j.kernel.Hyperparameter;

/** The kernel (β + u^κ)^σ, whose third parameter is the decay -σ because parameters must be positive. */
public final class PowerKernel extends DistanceKernel {
    static final DistanceKernel INSTANCE = new PowerKernel();

    private PowerKernel() {}

    public static KernelExpression of(double beta, double kappa, double sigma, double[] scales) {
        if (!(sigma < 0)) {
            throw new IllegalArgumentException("a power kernel's sigma must be below 0, not " + sigma);
        }
        return new PairExpression(INSTANCE, ScratchAllocator.concatArrays(new double[] {beta, kappa, -sigma}, scales));
    }

    @Override
    public String name() {
        return "power";
    }

    @Override
    public Hyperparameter describe(int index, double value) {
        return switch (index) {
            case 0 -> new Hyperparameter("beta", value);
            case 1 -> new Hyperparameter("kappa", value, 2);
            case 2 -> new Hyperparameter("decay", value);
            default -> new Hyperparameter("scale", value);
        };
    }

    @Override
    int getShapeParameterCount() {
        return 3;
    }

    @Override
    double evaluateProfile(double squaredDistance, double[] parameters) {
        return Math.pow(parameters[0] + Math.pow(squaredDistance, parameters[1] / 2), -parameters[2]);
    }

    @Override
    double computeDerivative(double squaredDistance, double[] parameters, double value) {
        double power = Math.pow(squaredDistance, parameters[1] / 2);
        return -parameters[2] * value / (parameters[0] + power) * parameters[1] / 2 * power / squaredDistance;
    }

    @Override
    void computeShapeGradient(double squaredDistance, double[] parameters, double value, double[] gradient) {
        double power = Math.pow(squaredDistance, parameters[1] / 2),
                baseDerivative = -parameters[2] * value / (parameters[0] + power);
        gradient[0] = baseDerivative * parameters[0];
        gradient[1] = power > 0 ? baseDerivative * power * Math.log(power) : 0;
        gradient[2] = -parameters[2] * value * Math.log(parameters[0] + power);
    }
}
