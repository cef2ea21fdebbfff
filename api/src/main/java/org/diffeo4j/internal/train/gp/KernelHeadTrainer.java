package org.diffeo4j.internal.train.gp;

import static org.diffeo4j.internal.settings.SettingCatalog.BATCH_SIZE;
import static org.diffeo4j.internal.settings.SettingCatalog.CONTROLS;
import static org.diffeo4j.internal.settings.SettingCatalog.WARM_START;

import java.util.Arrays;
import java.util.Objects;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.diffeo4j.internal.dataset.FrozenEmbedding;
import org.diffeo4j.internal.dataset.TrainingSet;
import org.diffeo4j.internal.gp.Dataset;
import org.diffeo4j.internal.layer.Chain;
import org.diffeo4j.internal.layer.FitResult;
import org.diffeo4j.internal.layer.KernelHead;
import org.diffeo4j.internal.loss.Target;
import org.diffeo4j.internal.settings.Settings;
import org.diffeo4j.internal.train.Provenance;
import org.diffeo4j.internal.train.TrainingContext;
import org.diffeo4j.simd.DenseAlgebra;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.Precision;
import org.diffeo4j.simd.Workspace;

/** Continues a regressor that is one kernel head on all its training rows, which model format 1 can hold. */
public final class KernelHeadTrainer {
    private static final int MAX_ROWS = 3000;

    private static final int KERNEL_BATCH_SIZE = 1000;

    private KernelHeadTrainer() {}

    /**
     * Conditions a fitted kernel head on both its previous rows and new ones. The warp is unchanged, and the kernel is
     * retuned.
     */
    public static FitResult updateModel(TrainingSet trainingSet, Settings userSettings) {
        FitResult model = userSettings.get(WARM_START);
        KernelHead previousHead = Objects.requireNonNull(model.chain().kernel());

        int previousRowCount = previousHead.points().rowCount(),
                totalRowCount = previousRowCount + trainingSet.trainingRows().length;
        // Bound the size of a model that is updated repeatedly.
        Settings settings = (totalRowCount > MAX_ROWS ? userSettings.with(CONTROLS, MAX_ROWS) : userSettings)
                .with(BATCH_SIZE, KERNEL_BATCH_SIZE);
        try (TrainingContext context = TrainingContext.open(trainingSet, settings)) {
            context.requireNoValidationRows("a kernel head");
            Workspace workspace = context.workspace();
            Matrix points =
                    Matrix.allocate(context.arena(), Precision.FLOAT64, totalRowCount, previousHead.inputDimension());
            new FrozenEmbedding(workspace, model.encoder(), model.chain().body())
                    .embedRows(
                            trainingSet.features().select(trainingSet.trainingRows()),
                            points.rows(previousRowCount, totalRowCount));
            Matrix previousPoints =
                    previousHead.points().copyTo(workspace.matrix(previousRowCount, previousHead.inputDimension()));
            new DenseAlgebra(workspace).copy(previousPoints, points.rows(0, previousRowCount));
            // Reconstruct targets that reproduce the previous head: its predictions at its points, plus its residuals
            // there.
            double nugget = Double.parseDouble(model.settings().getOrDefault("nugget", "0"));
            double noise = "exact".equals(model.settings().get("inference")) ? nugget : 0;
            double[] previousTargets =
                    previousHead.createBatchMap(workspace).apply(previousPoints).toArray();
            Arrays.setAll(
                    previousTargets,
                    index -> previousTargets[index]
                            + noise * previousHead.weights().values()[index]);
            Dataset newData = new Dataset(
                            points, ((Target.Values) trainingSet.target()).values(), trainingSet.weights())
                    .selectWithPoints(points, trainingSet.trainingRows());
            Dataset data = new Dataset(
                    points,
                    DoubleStream.concat(Arrays.stream(previousTargets), Arrays.stream(newData.y()))
                            .toArray(),
                    DoubleStream.concat(
                                    DoubleStream.generate(() -> 1).limit(previousRowCount),
                                    Arrays.stream(newData.weights()))
                            .toArray());
            // Only the warp is unchanged. The other entries describe this fit.
            Provenance provenance = new Provenance(settings, totalRowCount)
                    .inherit(
                            model,
                            "method",
                            "criterion",
                            "warps",
                            "steps",
                            "flow-controls",
                            "warp-iterations",
                            "flow-nugget",
                            "head-nugget",
                            "shooting",
                            "kernel-head")
                    .put("warm-start", true);
            KernelHead head = new GaussianProcessTrainer(
                            context, IntStream.range(0, totalRowCount).toArray())
                    .retrainHead(data, new TunedKernel(previousHead.kernel(), nugget, 0), provenance);
            context.monitor().reportProgress("done", 1, 0);
            return new FitResult(
                    model.encoder(),
                    new Chain(
                            model.chain().body(),
                            head.withoutCovariance(),
                            model.chain().head()),
                    provenance.toMap());
        }
    }
}
