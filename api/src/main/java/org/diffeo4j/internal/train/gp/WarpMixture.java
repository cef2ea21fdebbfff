package org.diffeo4j.internal.train.gp;

import static org.diffeo4j.internal.settings.SettingCatalog.BATCH_SIZE;
import static org.diffeo4j.internal.settings.SettingCatalog.ITERATIONS;
import static org.diffeo4j.internal.settings.SettingCatalog.SEARCH;
import static org.diffeo4j.internal.settings.SettingCatalog.THREADS;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.diffeo4j.internal.gp.Dataset;
import org.diffeo4j.internal.gp.PosteriorCovariance;
import org.diffeo4j.internal.gp.expression.ColumnsExpression;
import org.diffeo4j.internal.gp.expression.KernelExpression;
import org.diffeo4j.internal.gp.expression.ScaledExpression;
import org.diffeo4j.internal.gp.expression.ScratchAllocator;
import org.diffeo4j.internal.gp.expression.SumExpression;
import org.diffeo4j.internal.layer.Affine;
import org.diffeo4j.internal.layer.Field;
import org.diffeo4j.internal.layer.Flow;
import org.diffeo4j.internal.layer.Layer;
import org.diffeo4j.internal.layer.ParallelField;
import org.diffeo4j.internal.layer.Warp;
import org.diffeo4j.internal.numeric.PointSpacing;
import org.diffeo4j.internal.settings.Settings;
import org.diffeo4j.internal.store.Tensor;
import org.diffeo4j.internal.train.Provenance;
import org.diffeo4j.internal.train.TrainingMonitor;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.Precision;
import org.diffeo4j.simd.Workspace;

/**
 * An ensemble of warps of the same rows: each transforms a separate copy of the coordinates, and the kernel is the mean
 * of their kernels. Averaging cancels the noise that each warp overfits. There are too few validation rows for
 * selecting a single warp to be as accurate.
 */
final class WarpMixture {
    /** The fractions of the progress, and of any time limit, at which warp training starts and ends. */
    static final double START_FRACTION = 0.2, END_FRACTION = 0.65;

    /** A warp trains for this many iterations, plus 5 per warp in the mixture, since averaging reduces overfitting. */
    private static final int BASE_ITERATIONS = 10;

    private static final int SPACING_ROWS = 256;

    /**
     * Up to {@link #MAX_FULL_BATCH_ROWS} rows form one batch. Larger datasets use minibatches that total about {@link #TOTAL_MINIBATCH_ROWS} rows.
     */
    private static final int MAX_FULL_BATCH_ROWS = 1000, DEFAULT_BATCH_SIZE = 500, TOTAL_MINIBATCH_ROWS = 8000;

    private final int[] trainingRows;
    private final List<WarpSpec> specs;
    private final List<WarpTrainingRun.Result> warps;
    private final int width;

    /**
     * Trains the warps in parallel. {@code exactInference} means that the fit conditions on all rows, without control
     * points.
     */
    WarpMixture(
            Workspace workspace,
            Settings settings,
            TrainingMonitor monitor,
            Dataset data,
            KernelBatchSampler batchSampler,
            boolean exactInference,
            TunedKernel initialKernel) {
        width = data.x().columns();
        int batchSize = settings.get(
                BATCH_SIZE,
                batchSampler.getRowCount() <= MAX_FULL_BATCH_ROWS ? MAX_FULL_BATCH_ROWS : DEFAULT_BATCH_SIZE);
        int batchCount =
                Math.clamp(TOTAL_MINIBATCH_ROWS / batchSize, 1, Math.ceilDiv(batchSampler.getRowCount(), batchSize));
        trainingRows = batchSampler.sampleConcatenatedBatches(
                batchCount,
                Math.min(batchSize, batchSampler.getRowCount() / batchCount),
                exactInference ? initialKernel.kernel() : null);
        int[] sampleRows = Arrays.copyOf(trainingRows, Math.min(trainingRows.length, SPACING_ROWS));
        List<WarpSpec> candidateSpecs = WarpSpec.createCandidates(
                settings,
                PointSpacing.of(new ScratchAllocator(workspace).gatherRows(data.x(), sampleRows)),
                initialKernel.kernel(),
                width);
        specs = settings.get(SEARCH) ? candidateSpecs : candidateSpecs.subList(0, 1);
        // More rows reduce overfitting, which allows more iterations.
        double iterationFactor = Math.clamp(Math.sqrt((double) trainingRows.length / MAX_FULL_BATCH_ROWS), 1, 2);
        int maxIterations = settings.get(ITERATIONS, (int) (iterationFactor * (BASE_ITERATIONS + 5 * specs.size())));
        AtomicInteger completedIterations = new AtomicInteger();
        WarpTrainingRun.IterationListener listener = loss -> monitor.reportProgress(
                        "warping",
                        START_FRACTION
                                + (END_FRACTION - START_FRACTION)
                                        * completedIterations.incrementAndGet()
                                        / maxIterations
                                        / specs.size(),
                        loss)
                && monitor.getElapsedFraction() < END_FRACTION;
        WarpTrainingRun.Result[] results = new WarpTrainingRun.Result[specs.size()];
        workspace.forEach(results.length, k -> {
            try (Workspace runWorkspace =
                    PosteriorCovariance.openWorkspace(results.length == 1 ? settings.get(THREADS) : 1)) {
                results[k] = new WarpTrainingRun(
                                runWorkspace, settings, data, trainingRows, batchCount, initialKernel, specs.get(k))
                        .trainWarp(
                                monitor.isStopped() || monitor.getElapsedFraction() >= END_FRACTION ? 0 : maxIterations,
                                listener);
            }
        });
        warps = List.of(results);
    }

    /** Returns the layers: a linear map that copies the coordinates, any curves, and the parallel flows. */
    List<Layer> toLayers() {
        if (warps.size() == 1) {
            return warps.getFirst().layers();
        }
        double[] weights = new double[Math.multiplyExact(width, width * warps.size())];
        List<Warp.Curve> curves = new ArrayList<>();
        List<Flow> flows = new ArrayList<>();
        for (int k = 0; k < warps.size(); k++) {
            List<Layer> warpLayers = warps.get(k).layers();
            Affine linear = warpLayers.getFirst() instanceof Affine map
                    ? map
                    : Affine.createIdentity(Precision.FLOAT64, width, width);
            for (int row = 0; row < width; row++) {
                System.arraycopy(
                        linear.weights().values(), row * width, weights, (row * warps.size() + k) * width, width);
            }
            curves.addAll(
                    warpLayers.getFirst() instanceof Warp warp
                            ? warp.curves()
                            : Collections.nCopies(width, new Warp.Curve(new double[1], new double[1])));
            flows.add((Flow) warpLayers.getLast());
        }
        return List.of(
                new Affine(
                        new Tensor(Precision.FLOAT64, width, curves.size(), weights),
                        new Tensor(Precision.FLOAT64, 1, curves.size(), new double[curves.size()])),
                new Warp(curves),
                new Flow(IntStream.range(0, flows.getFirst().steps().size())
                        .mapToObj(t -> new ParallelField(flows.stream()
                                .<Field>map(flow -> flow.steps().get(t))
                                .toList()))
                        .toList()));
    }

    TunedKernel toTunedKernel() {
        if (warps.size() == 1) {
            return warps.getFirst().tunedKernel();
        }
        KernelExpression meanKernel = IntStream.range(0, warps.size())
                .mapToObj(k -> ScaledExpression.of(
                        1.0 / warps.size(),
                        ColumnsExpression.of(
                                warps.get(k).tunedKernel().kernel(),
                                IntStream.range(k * width, (k + 1) * width).toArray())))
                .reduce(SumExpression::new)
                .orElseThrow();
        return new TunedKernel(meanKernel, computeMean(TunedKernel::nugget), computeMean(TunedKernel::loss));
    }

    /**
     * Overwrites the control point rows with their final positions, which differ from the layers' output if the nugget
     * r is positive.
     */
    void writeFinalControls(Matrix transformedPoints) {
        for (int k = 0; k < warps.size(); k++) {
            double[][] finalControls = warps.get(k).finalControls();
            for (int i = 0; i < finalControls.length; i++) {
                transformedPoints
                        .rows(trainingRows[i], trainingRows[i] + 1)
                        .columns(k * width, (k + 1) * width)
                        .setAll(finalControls[i]);
            }
        }
    }

    Provenance recordSettings(Provenance provenance) {
        return provenance
                .put("warps", specs.stream().map(WarpSpec::getLabel).collect(Collectors.joining("; ")))
                .put("steps", specs.getFirst().stepCount())
                .put("flow-controls", warps.getFirst().finalControls().length)
                .put(
                        "warp-iterations",
                        warps.stream()
                                .mapToInt(WarpTrainingRun.Result::iterationCount)
                                .sum());
    }

    private double computeMean(ToDoubleFunction<TunedKernel> property) {
        return warps.stream()
                .map(WarpTrainingRun.Result::tunedKernel)
                .mapToDouble(property)
                .average()
                .orElseThrow();
    }
}
