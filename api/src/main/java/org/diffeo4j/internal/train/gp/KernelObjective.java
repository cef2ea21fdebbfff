package org.diffeo4j.internal.train.gp;

import static org.diffeo4j.internal.settings.SettingCatalog.CRITERION;
import static org.diffeo4j.internal.settings.SettingCatalog.HEAD_NUGGET;
import static org.diffeo4j.internal.settings.SettingCatalog.NUGGET;
import static org.diffeo4j.internal.settings.SettingCatalog.PRIORS;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.diffeo4j.internal.gp.CriterionEvaluator;
import org.diffeo4j.internal.gp.IndefiniteKernelException;
import org.diffeo4j.internal.gp.LabeledBatch;
import org.diffeo4j.internal.gp.expression.KernelExpression;
import org.diffeo4j.internal.optim.Lbfgs;
import org.diffeo4j.internal.settings.Settings;
import org.diffeo4j.internal.util.TrainingPhase;
import org.diffeo4j.kernel.Criterion;
import org.diffeo4j.kernel.Hyperparameter;
import org.diffeo4j.kernel.Prior;
import org.diffeo4j.simd.Matrix;

/**
 * A criterion over fixed batches, as a function of the logarithms of a kernel's parameters and of the nugget. With
 * fixed batches, L-BFGS converges in tens of steps where stochastic descent needs thousands. Values are in nats per
 * row.
 */
final class KernelObjective implements Lbfgs.DifferentiableFunction {
    /** The maximum deviation of a parameter's logarithm from its initial value. */
    private static final double MAX_LOG_DEVIATION = 14;

    /** The bounds of the nugget, relative to the targets' mean square. */
    private static final double MIN_RELATIVE_NUGGET = 1e-9, MAX_RELATIVE_NUGGET = 1e3;

    /** The reciprocal of the transition width of the smooth bounds on a parameter's logarithm. */
    private static final double SOFTPLUS_BETA = 4;

    private final CriterionEvaluator criteria;
    private final Settings settings;
    private final List<LabeledBatch> batches;
    private final KernelExpression initialKernel;
    private final double initialNugget;
    private final List<Prior> priors = new ArrayList<>();
    private final double[] initialParameters;
    private final double[] lowerBounds;
    private final double[] upperBounds;
    private final double targetElementCount;

    /** @param priorStdDev the standard deviation of the default prior on each logarithm; may be infinite */
    KernelObjective(
            CriterionEvaluator criteria,
            Settings settings,
            List<LabeledBatch> batches,
            TunedKernel initial,
            double targetMeanSquare,
            double priorStdDev) {
        this.criteria = criteria;
        this.settings = settings;
        this.batches = batches;
        initialKernel = initial.kernel();
        initialNugget = initial.nugget();
        List<Hyperparameter> hyperparameters = new ArrayList<>(initialKernel.getParameters());
        int kernelParameterCount = hyperparameters.size();
        if (!settings.isSet(NUGGET)) {
            hyperparameters.add(new Hyperparameter(NUGGET.getKey(), initialNugget));
        }
        initialParameters = new double[hyperparameters.size()];
        lowerBounds = new double[hyperparameters.size()];
        upperBounds = new double[hyperparameters.size()];
        for (int k = 0; k < initialParameters.length; k++) {
            Hyperparameter parameter = hyperparameters.get(k);
            double logValue = Math.log(parameter.value());
            lowerBounds[k] = k < kernelParameterCount
                    ? logValue - MAX_LOG_DEVIATION
                    : Math.log(Math.max(MIN_RELATIVE_NUGGET * targetMeanSquare, settings.get(HEAD_NUGGET)));
            upperBounds[k] = k < kernelParameterCount
                    ? Math.min(logValue + MAX_LOG_DEVIATION, Math.log(parameter.most()))
                    : Math.log(MAX_RELATIVE_NUGGET * Math.max(targetMeanSquare, settings.get(HEAD_NUGGET)));
            initialParameters[k] = Math.clamp(logValue, lowerBounds[k], upperBounds[k]);
            Prior defaultPrior = Prior.logNormal(
                    parameter.value(), Math.min(k < kernelParameterCount ? priorStdDev : 3 * priorStdDev, 1e100));
            priors.add(settings.get(PRIORS).getOrDefault(parameter.name(), defaultPrior));
        }
        targetElementCount = batches.stream()
                .mapToDouble(batch -> (double) batch.getRowCount() * batch.y().columns())
                .sum();
    }

    @Override
    public double[] getInitialPoint() {
        return initialParameters.clone();
    }

    /** Returns the number of target elements over which the objective is averaged. */
    double getTargetElementCount() {
        return targetElementCount;
    }

    TunedKernel toTunedKernel(double[] unconstrained, double loss) {
        double[] values = new double[unconstrained.length];
        // Prevent rounding error from exceeding the parameter's upper bound.
        Arrays.setAll(values, k -> Math.exp(Math.min(clampSmoothly(unconstrained, k), upperBounds[k] - 1e-12)));
        return new TunedKernel(
                initialKernel.withParameters(values, 0),
                !settings.isSet(NUGGET) ? values[values.length - 1] : initialNugget,
                loss);
    }

    @Override
    public double evaluate(double[] unconstrained, double[] gradient) {
        return evaluate(unconstrained, gradient, List.of());
    }

    /**
     * Also sets the gradients with respect to the batches' points, if {@code pointGradients} has one matrix per batch.
     */
    double evaluate(double[] unconstrained, double[] gradient, List<Matrix> pointGradients) {
        if (!Arrays.stream(unconstrained).allMatch(Double::isFinite)) {
            return Double.NaN;
        }
        TunedKernel tunedKernel = toTunedKernel(unconstrained, 0);
        Arrays.fill(gradient, 0);
        double sum = 0;
        for (int b = 0; b < batches.size(); b++) {
            CriterionEvaluator.CriterionResult result;
            try (TrainingPhase _ = TrainingPhase.beginPhase("criterion")) {
                result = criteria.evaluateCriterion(
                        settings.get(CRITERION),
                        tunedKernel.kernel(),
                        tunedKernel.nugget(),
                        batches.get(b),
                        pointGradients.isEmpty() ? null : pointGradients.get(b));
            } catch (IndefiniteKernelException exception) {
                return Double.NaN;
            }
            sum += result.value();
            for (int k = 0; k < gradient.length; k++) {
                gradient[k] +=
                        k < result.parameterGradient().length ? result.parameterGradient()[k] : result.nuggetGradient();
            }
        }
        // Half the logarithm of a squared error is on the scale of a log-likelihood, so all criteria share one
        // tolerance and prior.
        boolean isLikelihood = settings.get(CRITERION) == Criterion.EMPIRICAL_BAYES;
        double error = Math.max(sum, 1e-30);
        double value = isLikelihood ? sum / targetElementCount : Math.log(error / batches.size()) / 2;
        double divisor = isLikelihood ? targetElementCount : 2 * error;
        pointGradients.forEach(dx -> criteria.scaleGradient(1 / divisor, dx));
        for (int k = 0; k < gradient.length; k++) {
            double logValue = clampSmoothly(unconstrained, k), excess = unconstrained[k] - logValue;
            double clampDerivative = computeSigmoid(unconstrained[k] - lowerBounds[k])
                    - computeSigmoid(unconstrained[k] - upperBounds[k]);
            double logGradient = gradient[k] / divisor - priors.get(k).slope(logValue) / targetElementCount;
            // The criterion is constant beyond a bound, so a weak quadratic penalty restores a nonzero gradient.
            value += (excess * excess / 200 - priors.get(k).logDensity(logValue)) / targetElementCount;
            gradient[k] = logGradient * clampDerivative + excess * (1 - clampDerivative) / 100 / targetElementCount;
        }
        return Arrays.stream(gradient).allMatch(Double::isFinite) ? value : Double.NaN;
    }

    /** Approximates the identity between the bounds of parameter k, and saturates smoothly at each bound. */
    private double clampSmoothly(double[] unconstrained, int k) {
        return lowerBounds[k]
                + computeSoftplus(unconstrained[k] - lowerBounds[k])
                - computeSoftplus(unconstrained[k] - upperBounds[k]);
    }

    private static double computeSoftplus(double x) {
        return Math.max(x, 0) + Math.log1p(Math.exp(-SOFTPLUS_BETA * Math.abs(x))) / SOFTPLUS_BETA;
    }

    private static double computeSigmoid(double x) {
        return 1 / (1 + Math.exp(-SOFTPLUS_BETA * x));
    }
}
