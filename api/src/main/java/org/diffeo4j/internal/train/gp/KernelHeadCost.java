package org.diffeo4j.internal.train.gp;

import static org.diffeo4j.internal.settings.SettingCatalog.HOLD_KERNEL;
import static org.diffeo4j.internal.settings.SettingCatalog.NUGGET;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.diffeo4j.internal.gp.CriterionEvaluator;
import org.diffeo4j.internal.gp.LabeledBatch;
import org.diffeo4j.internal.settings.Settings;
import org.diffeo4j.internal.stage.TerminalCost;
import org.diffeo4j.simd.DenseAlgebra;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.Workspace;
import org.jspecify.annotations.Nullable;

/**
 * The cost of a kernel head, summed over batches of the transformed rows. It is the kernel learning criterion or, for a
 * fixed kernel, Owhadi's λ yᵀ(K + (λ + ρ) I)⁻¹y.
 */
final class KernelHeadCost implements TerminalCost {
    /** The prior standard deviation of the logarithms of the kernel's parameters. */
    private static final double LOG_PRIOR_STD_DEV = 2.5;

    private final DenseAlgebra dense;
    private final CriterionEvaluator criteria;
    private final TunedKernel initialKernel;
    private final double ridge;
    private final Matrix points;
    private final Matrix pointGradients;
    private final List<LabeledBatch> batches = new ArrayList<>();
    private final List<Matrix> batchGradients = new ArrayList<>();
    private final @Nullable KernelObjective kernelObjective;

    /** Splits {@code data} into {@code batchCount} contiguous batches. */
    KernelHeadCost(
            Workspace workspace,
            Settings settings,
            TunedKernel initialKernel,
            LabeledBatch data,
            int batchCount,
            double targetMeanSquare) {
        dense = new DenseAlgebra(workspace);
        criteria = new CriterionEvaluator(workspace);
        this.initialKernel = initialKernel;
        ridge = settings.get(NUGGET, initialKernel.nugget());
        points = workspace.matrix(data.getRowCount(), data.x().columns());
        pointGradients = workspace.matrix(data.getRowCount(), data.x().columns());
        for (int k = 0; k < batchCount; k++) {
            int from = (int) ((long) data.getRowCount() * k / batchCount),
                    to = (int) (data.getRowCount() * (k + 1L) / batchCount);
            batches.add(new LabeledBatch(
                    points.rows(from, to),
                    data.y().rows(from, to),
                    Arrays.copyOfRange(data.weights(), from, to),
                    Math.ceilDiv(to - from, 2)));
            batchGradients.add(pointGradients.rows(from, to));
        }
        kernelObjective = settings.get(HOLD_KERNEL)
                ? null
                : new KernelObjective(criteria, settings, batches, initialKernel, targetMeanSquare, LOG_PRIOR_STD_DEV);
    }

    @Override
    public double[] getInitialParameters() {
        return kernelObjective == null ? new double[0] : kernelObjective.getInitialPoint();
    }

    /** Returns the kernel whose parameters are the leading elements of x. */
    TunedKernel toTunedKernel(double[] x, double loss) {
        return kernelObjective == null
                ? initialKernel
                : kernelObjective.toTunedKernel(Arrays.copyOf(x, getInitialParameters().length), loss);
    }

    @Override
    public double evaluate(double[] costParameters, double[] gradient, Matrix finalPoints, Matrix pointGradient) {
        dense.copy(finalPoints, points);
        double value = 0, factor = kernelObjective == null ? ridge : kernelObjective.getTargetElementCount();
        if (kernelObjective == null) {
            for (int k = 0; k < batches.size(); k++) {
                value += criteria.computeQuadraticForm(
                        initialKernel.kernel(), initialKernel.nugget(), batches.get(k), batchGradients.get(k));
            }
        } else {
            value = kernelObjective.evaluate(costParameters, gradient, batchGradients);
        }
        Arrays.setAll(gradient, k -> factor * gradient[k]);
        dense.combineLinearly(factor, pointGradients, 0, pointGradients, pointGradient);
        return factor * value;
    }
}
