package org.diffeo4j.internal.train.gp;

import static org.diffeo4j.internal.settings.SettingCatalog.FLOW_ENERGY_WEIGHT;
import static org.diffeo4j.internal.settings.SettingCatalog.FLOW_KERNEL;
import static org.diffeo4j.internal.settings.SettingCatalog.FLOW_SCALE;
import static org.diffeo4j.internal.settings.SettingCatalog.STEPS;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.diffeo4j.internal.gp.expression.KernelExpression;
import org.diffeo4j.internal.gp.expression.RadialExpression;
import org.diffeo4j.internal.numeric.PointSpacing;
import org.diffeo4j.internal.settings.Settings;
import org.diffeo4j.simd.RadialKernel;

/**
 * The architecture and hyperparameters of one warp of a Gaussian process.
 *
 * @param hasCurves whether each coordinate is first transformed by an increasing curve
 * @param hasLinearMap whether the rows are first transformed by a linear map; never combined with {@code hasCurves}
 * @param energyWeight Owhadi's ν
 * @param stepScale the approximate displacement of a point in one optimizer step
 */
record WarpSpec(
        boolean hasCurves,
        boolean hasLinearMap,
        RadialKernel kernel,
        int stepCount,
        double energyWeight,
        double stepScale) {
    private static final int DEFAULT_STEP_COUNT = 4;

    /** In more dimensions, a linear map has more parameters than the rows can determine. */
    private static final int MAX_LINEAR_DIMENSION = 64;

    /**
     * Returns the warps of the mixture, the most robust first. A flow's kernel scale is either the neighbor distance of
     * the rows, which can sharpen a discontinuity, or the Gaussian process's learned scales, so that it ignores the
     * same inputs.
     */
    static List<WarpSpec> createCandidates(
            Settings settings, PointSpacing spacing, KernelExpression learnedKernel, int dimension) {
        double scale = settings.get(FLOW_SCALE, spacing.neighborDistance()),
                pairwiseDistance = spacing.pairwiseDistance();
        int stepCount = settings.get(STEPS, DEFAULT_STEP_COUNT);
        WarpSpec localSpec = new WarpSpec(
                false,
                false,
                RadialKernel.of(settings.get(FLOW_KERNEL), scale),
                stepCount,
                settings.get(FLOW_ENERGY_WEIGHT, 150 * Math.pow(scale / pairwiseDistance / pairwiseDistance, 2)),
                0.025 * pairwiseDistance);
        if (settings.isSet(FLOW_SCALE)) {
            return List.of(localSpec);
        }
        List<WarpSpec> specs = new ArrayList<>(List.of(localSpec));
        if (dimension > 1 && dimension <= MAX_LINEAR_DIMENSION) {
            specs.add(localSpec.withInputStages(false, true));
        }
        if (learnedKernel.getTerms().getFirst().expression() instanceof RadialExpression radial) {
            double[] scales = radial.getKernel().scales();
            double effectiveScale = 1
                    / Math.sqrt(Arrays.stream(scales)
                            .map(s -> 1 / (s * s))
                            .average()
                            .orElseThrow());
            WarpSpec learnedScaleSpec = new WarpSpec(
                    false,
                    false,
                    RadialKernel.of(settings.get(FLOW_KERNEL), scales),
                    stepCount,
                    settings.get(FLOW_ENERGY_WEIGHT, 10 / (effectiveScale * effectiveScale)),
                    0.06 * effectiveScale);
            specs.addFirst(learnedScaleSpec);
            specs.add(learnedScaleSpec.withInputStages(true, false));
        } else {
            specs.add(localSpec.withInputStages(true, false));
        }
        return List.copyOf(specs);
    }

    /** Returns the text of the model's {@code warps} setting. */
    String getLabel() {
        return (hasCurves ? "curves, " : hasLinearMap ? "linear, " : "")
                + new RadialExpression(kernel.radial(), kernel.scales());
    }

    private WarpSpec withInputStages(boolean withCurves, boolean withLinear) {
        return new WarpSpec(withCurves, withLinear, kernel, stepCount, energyWeight, stepScale);
    }
}
