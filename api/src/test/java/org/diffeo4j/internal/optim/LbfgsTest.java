package org.diffeo4j.internal.optim;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.function.ToDoubleBiFunction;
import org.junit.jupiter.api.Test;

/** Tests the convergence of the L-BFGS optimizer. */
class LbfgsTest {
    @Test
    void minimizeConvergesOnRosenbrockFunction() {
        double[] point = minimize(
                new double[] {-1.2, 1},
                (x, gradient) -> {
                    double residual = x[1] - x[0] * x[0];
                    gradient[0] = -400 * residual * x[0] - 2 * (1 - x[0]);
                    gradient[1] = 200 * residual;
                    return 100 * residual * residual + (1 - x[0]) * (1 - x[0]);
                },
                1000);
        assertThat(point).containsExactly(new double[] {1, 1}, within(1e-6));
    }

    @Test
    void minimizeBacktracksWhenObjectiveIsNaN() {
        double[] point = minimize(
                new double[] {0.5},
                (x, gradient) -> {
                    gradient[0] = 10 - 1 / x[0];
                    return 10 * x[0] - Math.log(x[0]);
                },
                100);
        assertThat(point[0]).isCloseTo(0.1, within(1e-6));
    }

    private static double[] minimize(
            double[] start, ToDoubleBiFunction<double[], double[]> objective, int maxIterations) {
        Lbfgs.DifferentiableFunction function = new Lbfgs.DifferentiableFunction() {
            @Override
            public double evaluate(double[] x, double[] gradient) {
                return objective.applyAsDouble(x, gradient);
            }

            @Override
            public double[] getInitialPoint() {
                return start;
            }
        };
        return Lbfgs.minimize(function, maxIterations, _ -> true).point();
    }
}
