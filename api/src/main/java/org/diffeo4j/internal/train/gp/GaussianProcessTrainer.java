package org.diffeo4j.internal.train.gp;

import static org.diffeo4j.internal.settings.SettingCatalog.CONTROLS;
import static org.diffeo4j.internal.settings.SettingCatalog.CRITERION;
import static org.diffeo4j.internal.settings.SettingCatalog.EXACT;
import static org.diffeo4j.internal.settings.SettingCatalog.FLOW_NUGGET;
import static org.diffeo4j.internal.settings.SettingCatalog.HEAD_NUGGET;
import static org.diffeo4j.internal.settings.SettingCatalog.HOLD_KERNEL;
import static org.diffeo4j.internal.settings.SettingCatalog.ITERATIONS;
import static org.diffeo4j.internal.settings.SettingCatalog.KERNEL_EXPRESSION;
import static org.diffeo4j.internal.settings.SettingCatalog.LEARNER;
import static org.diffeo4j.internal.settings.SettingCatalog.NUGGET;
import static org.diffeo4j.internal.settings.SettingCatalog.PRECISION;
import static org.diffeo4j.internal.settings.SettingCatalog.SEED;
import static org.diffeo4j.internal.settings.SettingCatalog.SHOOTING;

import java.lang.System.Logger.Level;
import java.lang.foreign.Arena;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.UnaryOperator;
import org.diffeo4j.blas.Triangles;
import org.diffeo4j.internal.dataset.TrainingSet;
import org.diffeo4j.internal.gp.Dataset;
import org.diffeo4j.internal.gp.PosteriorProcess;
import org.diffeo4j.internal.gp.expression.ScratchAllocator;
import org.diffeo4j.internal.layer.Affine;
import org.diffeo4j.internal.layer.Chain;
import org.diffeo4j.internal.layer.FitResult;
import org.diffeo4j.internal.layer.KernelHead;
import org.diffeo4j.internal.layer.Layer;
import org.diffeo4j.internal.numeric.ControlPointSelector;
import org.diffeo4j.internal.numeric.RowShuffler;
import org.diffeo4j.internal.settings.LearnerType;
import org.diffeo4j.internal.settings.Settings;
import org.diffeo4j.internal.train.Provenance;
import org.diffeo4j.internal.train.TrainingContext;
import org.diffeo4j.internal.train.TrainingMonitor;
import org.diffeo4j.internal.util.MemoryCheck;
import org.diffeo4j.internal.util.TrainingPhase;
import org.diffeo4j.options.Controls;
import org.diffeo4j.simd.Buffer;
import org.diffeo4j.simd.DenseAlgebra;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.Precision;
import org.diffeo4j.simd.Workspace;

/**
 * Trains Gaussian process regression: learns the kernel, then conditions on the rows, exactly or through control
 * points.
 */
public final class GaussianProcessTrainer {
    /** At this size an exact fit costs as much as one with {@link #MAX_CONTROLS} control points, and needs 0.9 GB. */
    private static final int MAX_EXACT_ROWS = 10_000;

    /** The default number n of control points keeps Nn² near this value. */
    private static final double TARGET_OPERATION_COUNT = 4e11;

    private static final int MIN_CONTROLS = 1024, MAX_CONTROLS = 4096;

    /** The fraction of the progress, and of any time limit, allocated to the kernel search. */
    private static final double SEARCH_FRACTION = 0.7;

    private static final int CHUNK_ROWS = 4096;

    private final Workspace workspace;
    private final Settings settings;

    private final TrainingMonitor monitor;
    private final int[] trainingRows;
    private final SplittableRandom random;

    /** The number of control points, or 0 for an exact fit. */
    private final int controlCount;

    /** Fails fast if the fit would exceed the available memory. */
    GaussianProcessTrainer(TrainingContext context, int[] trainingRows) {
        workspace = context.workspace();
        settings = context.settings();
        monitor = context.monitor();
        this.trainingRows = trainingRows;
        random = new SplittableRandom(settings.get(SEED));
        controlCount = selectControlCount();
        if (controlCount > 0) {
            MemoryCheck.requireAvailable(
                    "a Gaussian process on " + controlCount + " control points",
                    PosteriorProcess.estimateSparseBytes(controlCount),
                    "use fewer control points");
        } else {
            String description = "an exact Gaussian process on " + trainingRows.length + " rows";
            MemoryCheck.requireAvailable(
                    description, PosteriorProcess.estimateExactBytes(trainingRows.length), "use control points");
            if (trainingRows.length > Triangles.MAX_ORDER) {
                throw new IllegalArgumentException(
                        description + " is over the limit of " + Triangles.MAX_ORDER + "; use control points");
            }
        }
    }

    /** Fits a Gaussian process, warped or not, or a Kernel Flow. */
    public static FitResult fit(TrainingSet trainingSet, Settings userSettings) {
        Settings settings = userSettings.with(PRECISION, Precision.FLOAT64);
        LearnerType learner = settings.get(LEARNER);
        try (TrainingContext context = TrainingContext.open(trainingSet, settings)) {
            if (learner != LearnerType.KERNEL_FLOW) {
                context.requireNoValidationRows("a Gaussian process");
            }
            GaussianProcessTrainer trainer = new GaussianProcessTrainer(context, trainingSet.trainingRows());
            KernelTrainingData encoded =
                    KernelTrainingData.of(context.workspace(), context.arena(), trainingSet, settings);
            Provenance provenance = new Provenance(settings, trainingSet.trainingRows().length)
                    .put(
                            "method",
                            switch (learner) {
                                case KERNEL_FLOW -> "kernel-flow";
                                case GAUSSIAN_PROCESS -> "gp";
                                default -> "warped-gp";
                            });
            if (trainingSet.getTotalRowCount() > trainingSet.trainingRows().length) {
                provenance.put("sampled-from", trainingSet.getTotalRowCount());
            }
            Chain chain = learner == LearnerType.KERNEL_FLOW
                    ? new KernelFlowTrainer(context, encoded).trainChain(context.arena(), trainer, provenance)
                    : trainer.trainChain(context.arena(), encoded.data(), provenance);
            context.monitor().reportProgress("done", 1, 0);
            return new FitResult(encoded.encoder(), chain, provenance.toMap());
        }
    }

    static double computeTargetMeanSquare(Dataset data, int[] trainingRows) {
        double sum = 0;
        for (int row : trainingRows) {
            for (int index = row * data.getTargetCount(); index < (row + 1) * data.getTargetCount(); index++) {
                sum += data.y()[index] * data.y()[index];
            }
        }
        return sum / trainingRows.length / data.getTargetCount();
    }

    /** Retunes {@code initialKernel}, and conditions on the rows. */
    KernelHead retrainHead(Dataset data, TunedKernel initialKernel, Provenance provenance) {
        KernelSearch search = createKernelSearch(
                data, new KernelBatchSampler(workspace, data, trainingRows, random), SEARCH_FRACTION);
        TunedKernel tunedKernel = search.retuneKernel(initialKernel, controlCount == 0);
        return conditionHead(data, tunedKernel, provenance.put(ITERATIONS, search.getIterationCount()));
    }

    KernelHead conditionHead(Dataset data, TunedKernel tunedKernel, Provenance provenance) {
        PosteriorProcess posterior;
        provenance.put("kernel", tunedKernel.kernel()).put(NUGGET, tunedKernel.nugget());
        try (TrainingPhase _ = TrainingPhase.beginPhase("conditioning")) {
            if (controlCount == 0) {
                monitor.reportProgress("conditioning", SEARCH_FRACTION, tunedKernel.loss());
                posterior = PosteriorProcess.fitExact(
                        workspace,
                        tunedKernel.kernel(),
                        tunedKernel.nugget(),
                        data.createBatch(new ScratchAllocator(workspace), trainingRows));
                provenance.put("inference", "exact");
            } else {
                posterior = conditionOnControls(data, tunedKernel, provenance);
            }
        }
        if (posterior.jitter() > 0) {
            provenance.put("jitter", posterior.jitter());
        }
        return KernelHead.of(posterior);
    }

    private Chain trainChain(Arena arena, Dataset data, Provenance provenance) {
        int dimension = data.x().columns();
        if (settings.isSet(KERNEL_EXPRESSION)) {
            // Throws if the kernel is incompatible with the input dimension.
            settings.get(KERNEL_EXPRESSION).createPairFunction(dimension);
        }
        KernelBatchSampler batchSampler = new KernelBatchSampler(workspace, data, trainingRows, random);
        boolean warped = settings.get(LEARNER) != LearnerType.GAUSSIAN_PROCESS;
        KernelSearch search =
                createKernelSearch(data, batchSampler, warped ? WarpMixture.START_FRACTION : SEARCH_FRACTION);
        TunedKernel tunedKernel = search.findBestKernel(dimension, controlCount == 0);
        provenance.put(CRITERION, settings.get(CRITERION)).put(ITERATIONS, search.getIterationCount());
        if (!warped || computeTargetMeanSquare(data, trainingRows) == 0) {
            return createChain(List.of(), conditionHead(data, tunedKernel, provenance));
        }
        WarpMixture warps =
                new WarpMixture(workspace, settings, monitor, data, batchSampler, controlCount == 0, tunedKernel);
        warps.recordSettings(provenance)
                .put(FLOW_NUGGET, settings.get(FLOW_NUGGET))
                .put(HEAD_NUGGET, settings.get(HEAD_NUGGET))
                .put(SHOOTING, settings.get(SHOOTING));
        List<Layer> layers = warps.toLayers();
        Dataset transformedData = transformDataset(arena, layers, data);
        warps.writeFinalControls(transformedData.x());
        TunedKernel finalKernel = settings.get(HOLD_KERNEL)
                ? warps.toTunedKernel()
                : createKernelSearch(
                                transformedData,
                                new KernelBatchSampler(workspace, transformedData, trainingRows, random),
                                SEARCH_FRACTION)
                        .calibrateAmplitude(warps.toTunedKernel());
        return createChain(layers, conditionHead(transformedData, finalKernel, provenance));
    }

    /** Returns all rows transformed by {@code layers}, allocated in {@code arena}. */
    Dataset transformDataset(Arena arena, List<Layer> layers, Dataset data) {
        Matrix x = data.x();
        int width = layers.getLast().outputDimension();
        MemoryCheck.requireAvailable(
                "the transformed table", (double) Double.BYTES * x.rows() * (x.columns() + width), "use fewer rows");
        Matrix transformedPoints = Matrix.allocate(arena, Precision.FLOAT64, x.rows(), width);
        UnaryOperator<Matrix> layerFunction = Chain.createBatchMap(layers, workspace);
        DenseAlgebra dense = new DenseAlgebra(workspace);
        Buffer buffer = workspace.buffer();
        for (int from = 0, to; from < x.rows(); from = to) {
            to = from + Math.min(CHUNK_ROWS, x.rows() - from);
            dense.copy(
                    layerFunction.apply(dense.copy(x.rows(from, to), buffer.asMatrix(to - from, x.columns()))),
                    transformedPoints.rows(from, to));
        }
        return new Dataset(transformedPoints, data.y(), data.weights());
    }

    private KernelSearch createKernelSearch(Dataset data, KernelBatchSampler batchSampler, double searchFraction) {
        return new KernelSearch(
                workspace,
                settings,
                monitor,
                batchSampler,
                computeTargetMeanSquare(data, trainingRows),
                searchFraction);
    }

    private static Chain createChain(List<Layer> body, KernelHead head) {
        return new Chain(
                body, head, Affine.createIdentity(Precision.FLOAT64, head.outputDimension(), head.outputDimension()));
    }

    private PosteriorProcess conditionOnControls(Dataset data, TunedKernel tunedKernel, Provenance provenance) {
        int[] controlRows = ControlPointSelector.selectRows(
                workspace, Controls.KMEANS_PLUS_PLUS, controlCount, data.x(), trainingRows, new int[0], random);
        if (!settings.isSet(CONTROLS) && !settings.isSet(EXACT)) {
            System.getLogger("org.diffeo4j.gp")
                    .log(
                            Level.INFO,
                            trainingRows.length + " rows are too many for an exact Gaussian process; using "
                                    + controlRows.length + " control points");
        }
        Matrix controlPoints = new ScratchAllocator(workspace).gatherRows(data.x(), controlRows);
        // Shuffle, so that the rows read before an early stop are a uniform sample.
        int[] shuffledRows = RowShuffler.createShuffledCopy(trainingRows, random);
        PosteriorProcess posterior = PosteriorProcess.fitSparse(
                workspace,
                tunedKernel.kernel(),
                tunedKernel.nugget(),
                controlPoints,
                data,
                shuffledRows,
                readRowCount -> {
                    double completedFraction =
                            SEARCH_FRACTION + (1 - SEARCH_FRACTION) * readRowCount / shuffledRows.length;
                    return (monitor.reportProgress("control points", completedFraction, tunedKernel.loss())
                                    && monitor.getElapsedFraction() < 1)
                            || readRowCount < controlRows.length;
                });
        provenance
                .put("inference", "control-points")
                .put(CONTROLS, controlRows.length)
                .put("rows", posterior.rowCount());
        return posterior;
    }

    private int selectControlCount() {
        if (settings.isSet(CONTROLS)) {
            return settings.get(CONTROLS) < trainingRows.length ? settings.get(CONTROLS) : 0;
        }
        long maxHeapBytes = Runtime.getRuntime().maxMemory();
        // The factor 1.5 accounts for the heap copy of the Cholesky factor, which variances need.
        boolean isExactFeasible = trainingRows.length <= MIN_CONTROLS
                || (trainingRows.length <= MAX_EXACT_ROWS
                        && 1.5 * PosteriorProcess.estimateExactBytes(trainingRows.length) <= maxHeapBytes);
        if (settings.get(EXACT, isExactFeasible)) {
            return 0;
        }
        int count = Math.clamp(
                (long) Math.sqrt(TARGET_OPERATION_COUNT / trainingRows.length) & -256, MIN_CONTROLS, MAX_CONTROLS);
        while (count > 256 && 1.5 * PosteriorProcess.estimateSparseBytes(count) > maxHeapBytes) {
            count -= 256;
        }
        return Math.min(count, trainingRows.length);
    }
}
