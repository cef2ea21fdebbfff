package org.diffeo4j.internal.optim;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** Limited-memory BFGS with a backtracking line search (Nocedal and Wright, algorithm 7.5). */
public final class Lbfgs {
    private static final int HISTORY_SIZE = 10;

    /** A differentiable function to minimize. */
    public interface DifferentiableFunction {
        /** Returns the value at x, and writes the gradient. */
        double evaluate(double[] x, double[] gradient);

        /** Returns a new array with the point at which minimization starts. */
        double[] getInitialPoint();

        /** Sets any state to that of the solution, because the line search may have rejected the last evaluated point. */
        default void moveTo(double[] x) {}
    }

    /** Is called after each iteration. */
    @FunctionalInterface
    public interface StoppingRule {
        /** {@code values} has the initial value, and then the value after each iteration. */
        boolean shouldContinue(List<Double> values);
    }

    /** The last accepted point, and its value. */
    public record Solution(double[] point, double value, int iterationCount) {}

    private record CorrectionPair(double[] step, double[] gradientChange, double curvature) {}

    private Lbfgs() {}

    /** Iterates until the limit, the stopping rule, or a line search that finds no decrease. */
    public static Solution minimize(DifferentiableFunction function, int maxIterations, StoppingRule rule) {
        Deque<CorrectionPair> pairs = new ArrayDeque<>();
        double[] x = function.getInitialPoint(), gradient = new double[x.length];
        List<Double> values = new ArrayList<>(List.of(function.evaluate(x, gradient)));
        while (values.size() <= maxIterations) {
            double value = values.getLast();
            double[] direction = computeDirection(pairs, gradient),
                    next = new double[x.length],
                    nextGradient = new double[x.length];
            double slope = dot(direction, gradient);
            LineSearch.Result searchResult = LineSearch.findStepLength(value, slope, 1, stepLength -> {
                System.arraycopy(x, 0, next, 0, x.length);
                addScaled(stepLength, direction, next);
                return function.evaluate(next, nextGradient);
            });
            if (searchResult == null) {
                break;
            }
            double[] step = next.clone(), gradientChange = nextGradient.clone();
            addScaled(-1, x, step);
            addScaled(-1, gradient, gradientChange);
            if (dot(step, gradientChange) > 0) {
                pairs.addFirst(new CorrectionPair(step, gradientChange, dot(step, gradientChange)));
            }
            if (pairs.size() > HISTORY_SIZE) {
                pairs.removeLast();
            }
            System.arraycopy(next, 0, x, 0, x.length);
            gradient = nextGradient;
            values.add(searchResult.value());
            if (!rule.shouldContinue(values) || searchResult.value() >= value) {
                break;
            }
        }
        function.moveTo(x);
        return new Solution(x, values.getLast(), values.size() - 1);
    }

    private static double[] computeDirection(Deque<CorrectionPair> pairsNewestFirst, double[] gradient) {
        double[] residual = gradient.clone(),
                alphas = new double[pairsNewestFirst.size()],
                direction = new double[residual.length];
        int k = 0;
        for (CorrectionPair pair : pairsNewestFirst) {
            alphas[k] = dot(pair.step, residual) / pair.curvature;
            addScaled(-alphas[k++], pair.gradientChange, residual);
        }
        CorrectionPair newest = pairsNewestFirst.peekFirst();
        double scale = newest == null
                ? 1 / Math.max(Double.MIN_NORMAL, Math.sqrt(dot(residual, residual)))
                : newest.curvature / dot(newest.gradientChange, newest.gradientChange);
        addScaled(-scale, residual, direction);
        for (CorrectionPair pair : pairsNewestFirst.reversed()) {
            addScaled(-alphas[--k] - dot(pair.gradientChange, direction) / pair.curvature, pair.step, direction);
        }
        return direction;
    }

    private static double dot(double[] a, double[] b) {
        double sum = 0;
        for (int i = 0; i < a.length; i++) {
            sum += a[i] * b[i];
        }
        return sum;
    }

    private static void addScaled(double factor, double[] term, double[] sum) {
        for (int i = 0; i < sum.length; i++) {
            sum[i] += factor * term[i];
        }
    }
}
