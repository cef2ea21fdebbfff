package org.diffeo4j.internal.train.gp;

import static org.diffeo4j.internal.settings.SettingCatalog.BATCH_SIZE;
import static org.diffeo4j.internal.settings.SettingCatalog.PRECISION;
import static org.diffeo4j.internal.settings.SettingCatalog.SEED;
import static org.diffeo4j.internal.settings.SettingCatalog.THREADS;

import java.lang.foreign.Arena;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Function;
import org.diffeo4j.internal.dataset.Fold;
import org.diffeo4j.internal.dataset.TrainingSet;
import org.diffeo4j.internal.gp.Dataset;
import org.diffeo4j.internal.gp.PosteriorProcess;
import org.diffeo4j.internal.gp.expression.KernelExpression;
import org.diffeo4j.internal.gp.expression.ScratchAllocator;
import org.diffeo4j.internal.layer.Affine;
import org.diffeo4j.internal.layer.Chain;
import org.diffeo4j.internal.layer.KernelHead;
import org.diffeo4j.internal.numeric.ControlPointSelector;
import org.diffeo4j.internal.settings.Settings;
import org.diffeo4j.internal.train.BaggedModel;
import org.diffeo4j.internal.train.TrainingContext;
import org.diffeo4j.internal.train.TrainingMonitor;
import org.diffeo4j.internal.util.DoubleArrays;
import org.diffeo4j.options.Controls;
import org.diffeo4j.simd.DenseAlgebra;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.Precision;
import org.diffeo4j.simd.Workspace;

/**
 * Trains the mean of a Gaussian process for an ensemble to blend. On a few smooth rows it is more accurate than a flow.
 * Its control points are means of neighboring rows, and at most half as many, so that the model holds no training row.
 */
public final class KernelBagger {
    private static final int MAX_CONTROLS = 512;
    private static final int KERNEL_BATCH_ROWS = 1000;

    /** A control point is the mean of this many rows. */
    private static final int NEIGHBOR_COUNT = 3;

    private KernelBagger() {}

    /** Learns one kernel and one set of control points, and conditions on each fold and finally on all rows. */
    public static BaggedModel train(
            TrainingSet trainingSet, Settings userSettings, TrainingMonitor monitor, List<Fold> folds) {
        Settings settings = userSettings.with(PRECISION, Precision.FLOAT64).with(BATCH_SIZE, KERNEL_BATCH_ROWS);
        int[] rows = trainingSet.trainingRows();
        SplittableRandom random = new SplittableRandom(settings.get(SEED));
        try (Workspace workspace = TrainingContext.openWorkspace(settings, settings.get(THREADS));
                Arena arena = Arena.ofShared()) {
            KernelTrainingData encoded = KernelTrainingData.of(workspace, arena, trainingSet, settings);
            Dataset data = encoded.data();
            TunedKernel tuned = new KernelSearch(
                            workspace,
                            settings,
                            monitor,
                            new KernelBatchSampler(workspace, data, rows, random),
                            GaussianProcessTrainer.computeTargetMeanSquare(data, rows),
                            1)
                    .findBestKernel(data.x().columns(), false);
            Matrix controls = createControls(workspace, data, rows, tuned.kernel(), random);
            ScratchAllocator scratch = new ScratchAllocator(workspace);
            Function<int[], KernelHead> conditioner = conditionedRows -> KernelHead.of(PosteriorProcess.fitSparse(
                            workspace, tuned.kernel(), tuned.nugget(), controls, data, conditionedRows, _ -> true))
                    .withoutCovariance();
            double[] outputs = folds.stream()
                    .filter(fold -> fold.validationRows().length > 0)
                    .flatMapToDouble(fold -> Arrays.stream(conditioner
                            .apply(fold.trainingRows())
                            .createBatchMap(workspace)
                            .apply(scratch.gatherRows(data.x(), fold.validationRows()))
                            .toArray()))
                    .toArray();
            int outputCount = data.getTargetCount();
            return new BaggedModel(
                    encoded.encoder(),
                    List.of(new Chain(
                            List.of(),
                            conditioner.apply(rows),
                            Affine.createIdentity(Precision.FLOAT64, outputCount, outputCount))),
                    outputs);
        }
    }

    private static Matrix createControls(
            Workspace workspace, Dataset data, int[] rows, KernelExpression kernel, SplittableRandom random) {
        int[] seeds = ControlPointSelector.selectRows(
                workspace,
                Controls.KMEANS_PLUS_PLUS,
                Math.min(MAX_CONTROLS, rows.length / 2),
                data.x(),
                rows,
                new int[0],
                random);
        ScratchAllocator scratch = new ScratchAllocator(workspace);
        Matrix points = scratch.gatherRows(data.x(), rows);
        double[][] similarities = kernel.computeBlock(scratch, scratch.gatherRows(data.x(), seeds), points)
                .toRows();
        for (double[] row : similarities) {
            double[] weights = new double[row.length];
            for (int neighbor = 0; neighbor < NEIGHBOR_COUNT; neighbor++) {
                int nearest = DoubleArrays.argMax(row);
                row[nearest] = Double.NEGATIVE_INFINITY;
                // Unequal weights keep the control points of mutual neighbors apart.
                weights[nearest] = neighbor == 0 ? 0.5 : 0.5 / (NEIGHBOR_COUNT - 1);
            }
            System.arraycopy(weights, 0, row, 0, row.length);
        }
        Matrix controls = workspace.matrix(seeds.length, points.columns());
        new DenseAlgebra(workspace)
                .multiply(workspace.matrix(seeds.length, rows.length).setAll(similarities), points, controls);
        return controls;
    }
}
