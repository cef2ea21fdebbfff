package org.diffeo4j.internal.train.gp;

import static org.diffeo4j.internal.settings.SettingCatalog.BATCH_SIZE;
import static org.diffeo4j.internal.settings.SettingCatalog.ITERATIONS;
import static org.diffeo4j.internal.settings.SettingCatalog.KERNEL;
import static org.diffeo4j.internal.settings.SettingCatalog.KERNEL_PROFILE;
import static org.diffeo4j.internal.settings.SettingCatalog.SEARCH;
import static org.diffeo4j.internal.settings.SettingCatalog.SEED;
import static org.diffeo4j.internal.settings.SettingCatalog.TIME_COLUMN;

import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.diffeo4j.internal.dataset.Fold;
import org.diffeo4j.internal.dataset.TrainingSet;
import org.diffeo4j.internal.gp.Dataset;
import org.diffeo4j.internal.gp.expression.KernelExpression;
import org.diffeo4j.internal.gp.expression.RadialExpression;
import org.diffeo4j.internal.gp.expression.ScratchAllocator;
import org.diffeo4j.internal.layer.Affine;
import org.diffeo4j.internal.layer.Chain;
import org.diffeo4j.internal.layer.Flow;
import org.diffeo4j.internal.layer.KernelHead;
import org.diffeo4j.internal.layer.Layer;
import org.diffeo4j.internal.layer.RadialField;
import org.diffeo4j.internal.loss.Target;
import org.diffeo4j.internal.numeric.RowShuffler;
import org.diffeo4j.internal.settings.Settings;
import org.diffeo4j.internal.store.Tensor;
import org.diffeo4j.internal.train.Provenance;
import org.diffeo4j.internal.train.TrainingContext;
import org.diffeo4j.internal.train.TrainingMonitor;
import org.diffeo4j.internal.train.ValidationScore;
import org.diffeo4j.internal.util.MemoryCheck;
import org.diffeo4j.internal.util.TrainingPhase;
import org.diffeo4j.simd.DenseAlgebra;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.Precision;
import org.diffeo4j.simd.Radial;
import org.diffeo4j.simd.Workspace;

/**
 * Trains non-parametric Kernel Flows: learns per-input scales, adds flow steps while the validation error decreases,
 * then fits a kernel head on the transformed rows.
 */
final class KernelFlowTrainer {
    private static final int DEFAULT_STEP_COUNT = 300;
    private static final int DEFAULT_BATCH_SIZE = 256;

    /** The maximum numbers of rows on which the flow is trained and validated. */
    private static final int MAX_TRAINING_ROWS = 20_000, MAX_VALIDATION_ROWS = 2000;

    /** The flow refines the metric, so the scales need not be exact. */
    private static final int SCALE_ROWS = 500, SCALE_ITERATIONS = 30;

    private static final int VALIDATION_INTERVAL = 10;

    /** Training stops after this many steps without a lower validation error. */
    private static final int EARLY_STOPPING_STEPS = 60;

    /** The progress fractions at which scale learning and flow training end. */
    private static final double SCALES_END_FRACTION = 0.2, FLOW_END_FRACTION = 0.7;

    /** Converts regressed class indicators to logits, before calibration. */
    private static final double BASE_LOGIT_SCALE = 6;

    private final Workspace workspace;
    private final TrainingSet trainingSet;
    private final Settings settings;
    private final TrainingMonitor monitor;
    private final KernelTrainingData encoded;
    private final SplittableRandom random;
    private final int[] trainingRows;
    private final int[] validationRows;
    private int iterationCount;

    KernelFlowTrainer(TrainingContext context, KernelTrainingData encoded) {
        workspace = context.workspace();
        trainingSet = context.trainingSet();
        settings = context.settings();
        monitor = context.monitor();
        this.encoded = encoded;
        random = new SplittableRandom(settings.get(SEED));
        List<Fold> folds = settings.get(SEARCH) ? trainingSet.foldFactory().apply(5) : List.of();
        // Time folds are ordered latest first, so the first one has the most training rows.
        Fold fold = folds.isEmpty()
                ? new Fold(trainingSet.trainingRows(), new int[0])
                : settings.isSet(TIME_COLUMN) ? folds.getFirst() : folds.getLast();
        trainingRows = sampleRows(fold.trainingRows(), MAX_TRAINING_ROWS);
        validationRows = sampleRows(fold.validationRows(), MAX_VALIDATION_ROWS);
    }

    Chain trainChain(Arena arena, GaussianProcessTrainer processTrainer, Provenance provenance) {
        Dataset data = encoded.data();
        MemoryCheck.requireAvailable(
                "a Kernel Flow in " + data.x().columns() + " dimensions",
                2.0
                        * Double.BYTES
                        * data.x().columns()
                        * (data.x().columns() + (double) DEFAULT_STEP_COUNT * DEFAULT_BATCH_SIZE),
                "use fewer columns");
        TunedKernel learnedKernel = learnScales(data);
        KernelExpression.Term term = learnedKernel.kernel().getTerms().getFirst();
        RadialExpression radial = (RadialExpression) term.expression();
        RadialExpression unitScaleKernel =
                new RadialExpression(radial.getKernel().radial(), 1);
        TunedKernel tunedKernel = new TunedKernel(
                unitScaleKernel, Math.max(1e-6, learnedKernel.nugget() / term.factor()), learnedKernel.loss());
        List<Layer> body = new ArrayList<>(
                List.of(createScalingMap(radial.getKernel().scales(), data.x().columns())));

        int[] usedRows = IntStream.concat(Arrays.stream(trainingRows), Arrays.stream(validationRows))
                .toArray();
        Matrix z = workspace.matrix(usedRows.length, data.x().columns());
        new DenseAlgebra(workspace).gatherRows(data.x(), usedRows, z);
        z = body.getFirst().createBatchMap(workspace).apply(z);
        RhoDescent descent = new RhoDescent(
                workspace,
                unitScaleKernel,
                tunedKernel.nugget(),
                data.selectWithPoints(z, usedRows),
                trainingRows.length,
                random);
        DescentResult best = runDescent(descent);
        if (!best.steps.isEmpty()) {
            body.add(new Flow(best.steps));
        }
        provenance.put("iterations", iterationCount).put("steps", best.steps.size());

        Dataset transformedData = processTrainer.transformDataset(arena, body, data);
        KernelHead head = processTrainer
                .conditionHead(transformedData, tunedKernel, provenance)
                .withoutCovariance();
        Affine outputMap = new Affine(
                Affine.createIdentity(Precision.FLOAT64, head.outputDimension(), head.outputDimension())
                        .weights(),
                new Tensor(Precision.FLOAT64, 1, head.outputDimension(), encoded.targetMeans()));
        if (trainingSet.target() instanceof Target.Labels) {
            double logitScale = BASE_LOGIT_SCALE
                    * (validationRows.length > 0
                            ? computeLogitScale(validationRows, best.validationOutputs)
                            : computeLogitScaleOnTrainingRows(head, transformedData));
            provenance.put("temperature", 1 / logitScale);
            outputMap = outputMap.scale(logitScale);
        }
        return new Chain(body, head, outputMap);
    }

    private record DescentResult(List<RadialField> steps, double[] validationOutputs) {}

    private DescentResult runDescent(RhoDescent descent) {
        int maxSteps = settings.get(ITERATIONS, DEFAULT_STEP_COUNT), bestStepCount = 0;
        int batchSize = Math.min(trainingRows.length, settings.get(BATCH_SIZE, DEFAULT_BATCH_SIZE));
        List<RadialField> steps = new ArrayList<>();
        double[] bestOutputs = descent.predictValidationRows();
        double bestError = descent.computeValidationError(bestOutputs);
        while (steps.size() < maxSteps
                && batchSize > 1
                && (validationRows.length == 0 || steps.size() - bestStepCount < EARLY_STOPPING_STEPS)) {
            double completedFraction =
                    SCALES_END_FRACTION + (FLOW_END_FRACTION - SCALES_END_FRACTION) * steps.size() / maxSteps;
            if (!monitor.reportProgress("flowing", completedFraction, descent.getRho())
                    || monitor.getElapsedFraction() >= FLOW_END_FRACTION) {
                break;
            }
            try (TrainingPhase _ = TrainingPhase.beginPhase("flow step")) {
                steps.add(descent.applyStep(batchSize));
            }
            if (validationRows.length > 0 && (steps.size() % VALIDATION_INTERVAL == 0 || steps.size() == maxSteps)) {
                double[] outputs = descent.predictValidationRows();
                double error = descent.computeValidationError(outputs);
                if (error < bestError) {
                    bestError = error;
                    bestOutputs = outputs;
                    bestStepCount = steps.size();
                }
            }
        }
        iterationCount += steps.size();
        return new DescentResult(validationRows.length == 0 ? steps : steps.subList(0, bestStepCount), bestOutputs);
    }

    private TunedKernel learnScales(Dataset data) {
        Settings scaleSearchSettings = settings.with(KERNEL_PROFILE, settings.get(KERNEL, Radial.MATERN2))
                .with(ITERATIONS, Math.min(settings.get(ITERATIONS, DEFAULT_STEP_COUNT), SCALE_ITERATIONS))
                .without(BATCH_SIZE);
        KernelBatchSampler batchSampler =
                new KernelBatchSampler(workspace, data, sampleRows(trainingRows, SCALE_ROWS), random);
        double targetMeanSquare = GaussianProcessTrainer.computeTargetMeanSquare(data, trainingRows);
        KernelSearch search = new KernelSearch(
                workspace, scaleSearchSettings, monitor, batchSampler, targetMeanSquare, SCALES_END_FRACTION);
        TunedKernel best = search.findBestKernel(data.x().columns(), true);
        iterationCount += search.getIterationCount();
        return best;
    }

    private double computeLogitScale(int[] rows, double[] outputs) {
        double[] means = encoded.targetMeans(), logits = new double[outputs.length];
        Arrays.setAll(logits, index -> BASE_LOGIT_SCALE * (outputs[index] + means[index % means.length]));
        return ValidationScore.of(trainingSet, rows, logits).logitScale();
    }

    /** Training rows can reveal overconfidence but not underconfidence, so the result is capped at 1. */
    private double computeLogitScaleOnTrainingRows(KernelHead head, Dataset transformedData) {
        int[] rows = sampleRows(trainingRows, MAX_VALIDATION_ROWS);
        Matrix outputs = head.createBatchMap(workspace)
                .apply(new ScratchAllocator(workspace).gatherRows(transformedData.x(), rows));
        return Math.min(1, computeLogitScale(rows, outputs.toArray()));
    }

    private static Affine createScalingMap(double[] scales, int dimension) {
        double[] weights = new double[Math.multiplyExact(dimension, dimension)];
        for (int k = 0; k < dimension; k++) {
            weights[k * dimension + k] = 1 / scales[k % scales.length];
        }
        return new Affine(
                new Tensor(Precision.FLOAT64, dimension, dimension, weights),
                new Tensor(Precision.FLOAT64, 1, dimension, new double[dimension]));
    }

    private int[] sampleRows(int[] rows, int maxCount) {
        return Arrays.copyOf(RowShuffler.createShuffledCopy(rows, random), Math.min(rows.length, maxCount));
    }
}
