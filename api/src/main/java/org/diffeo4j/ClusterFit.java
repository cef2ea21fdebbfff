package org.diffeo4j;

import static org.diffeo4j.internal.settings.SettingCatalog.MEMBERS;
import static org.diffeo4j.internal.settings.SettingCatalog.MEMORY_LIMITS;
import static org.diffeo4j.internal.settings.SettingCatalog.SEED;

import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.diffeo4j.data.Table;
import org.diffeo4j.internal.dataset.ClassLabels;
import org.diffeo4j.internal.dataset.ClusterSample;
import org.diffeo4j.internal.dataset.ColumnStatistics;
import org.diffeo4j.internal.dataset.DatasetScanner;
import org.diffeo4j.internal.dataset.HashSampler;
import org.diffeo4j.internal.dataset.TargetRange;
import org.diffeo4j.internal.dataset.TargetScaler;
import org.diffeo4j.internal.dataset.TrainingSchema;
import org.diffeo4j.internal.dataset.TrainingSet;
import org.diffeo4j.internal.dataset.TrainingTable;
import org.diffeo4j.internal.loss.Loss;
import org.diffeo4j.internal.loss.SoftmaxLoss;
import org.diffeo4j.internal.loss.SquaredLoss;
import org.diffeo4j.internal.loss.Target;
import org.diffeo4j.internal.settings.MemoryLimits;
import org.diffeo4j.internal.settings.SettingRules;
import org.diffeo4j.internal.settings.Settings;
import org.diffeo4j.internal.train.distributed.DistributedTrainer;
import org.diffeo4j.internal.train.distributed.DistributedTrainingConfig;
import org.diffeo4j.internal.train.distributed.LazyTransient;
import org.diffeo4j.internal.train.distributed.Partitions;
import org.diffeo4j.internal.train.distributed.TargetEncoder;
import org.diffeo4j.internal.train.ensemble.EnsembleTrainer;

/**
 * Fits a model to partitioned rows on a cluster. It is internal to diffeo4j's Spark module: its parameter types are not
 * exported.
 *
 * @hidden
 */
@SuppressWarnings("InvalidBlockTag") // Error Prone does not know this standard tag.
public final class ClusterFit {
    /**
     * The serializable description of a distributed fit.
     *
     * @param builder the builder of a classifier or a regressor, whose method is {@code FLOW}
     * @param schema an empty table with the schema of every chunk
     * @param target the name of the target column
     */
    public record TrainingSpec(LazyTransient<FlowBuilder<?>> builder, LazyTransient<Table> schema, String target)
            implements Serializable {}

    private final Partitions<Table> partitions;
    private final TrainingSpec spec;
    private final DistributedTrainingConfig parallelism;
    private final Settings settings;
    private final DatasetScanner scan;
    private final HashSampler sampler;
    private final long[] sampleRowIds;
    private final Table sample;

    /**
     * Makes two passes over the rows: one to validate and count them, and one to draw the sample.
     *
     * @throws IllegalArgumentException if a row is invalid, or fewer than 2 rows have a positive weight
     */
    public ClusterFit(Partitions<Table> partitions, TrainingSpec spec, DistributedTrainingConfig parallelism) {
        this.partitions = partitions;
        this.spec = spec;
        this.parallelism = parallelism;
        settings = buildSettings(spec);
        Table schema = spec.schema().get();
        String labelColumn = spec.builder().get() instanceof DiffeoClassifier.Builder ? spec.target() : null;
        ColumnStatistics statistics = partitions.reduce(
                (partition, _, chunks) ->
                        ColumnStatistics.of(partition, chunks, createTrainingSchema(spec), labelColumn),
                ColumnStatistics::mergeStatistics);
        scan = statistics.scanner();
        scan.requireWeightedRows();
        if (scan.getWeightedRowCount() < 2) {
            throw new IllegalArgumentException(
                    "training needs at least 2 rows with a weight above 0, but found " + scan.getWeightedRowCount());
        }
        HashSampler hashSampler =
                HashSampler.of(statistics, getMemoryLimits(), schema.columns().size(), settings.get(SEED));
        sampler = hashSampler;
        ClusterSample clusterSample = partitions.reduce(
                (partition, _, chunks) -> ClusterSample.samplePartition(
                        partition, chunks, spec.schema().get(), createTrainingSchema(spec), hashSampler),
                ClusterSample::mergeSamples);
        sampleRowIds = clusterSample.rowIndices();
        sample = clusterSample.toTable(schema);
    }

    /** Returns the class labels, in the order of {@link ClassifierModel#classes}. */
    public List<String> getClasses() {
        return ClassLabels.of(scan.getLabels(), spec.target()).getLabels();
    }

    /** Trains a classifier. The spec's builder must be a {@link DiffeoClassifier.Builder}. */
    public ClassifierModel fitClassifier() {
        List<String> classes = getClasses();
        String target = spec.target();
        if (trainsOnDriver()) {
            return new DiffeoClassifier(settings, EnsembleTrainer::fit, null).fit(sample, target);
        }
        // Only a row with weight 0 can have a label that is not a class.
        TargetEncoder.TargetReader targets = table -> new Target.Labels(
                Arrays.stream(new ClassLabels(classes).toClassIndices(ClassLabels.readLabels(table.column(target))))
                        .map(k -> Math.max(0, k))
                        .toArray(),
                classes.size());
        return new ClassifierModel(trainModel(new SoftmaxLoss(0), targets), new ClassLabels(classes));
    }

    /** Trains a regressor. The spec's builder must be a {@link DiffeoRegressor.Builder}. */
    public RegressorModel fitRegressor() {
        List<String> targetNames = List.of(spec.target());
        if (trainsOnDriver()) {
            return new DiffeoRegressor(settings, EnsembleTrainer::fit, null).fit(sample, targetNames);
        }
        TrainingTable sampleTable = TrainingTable.createForCrossValidation(sample, targetNames, false, settings);
        TargetScaler targetScaling = TargetScaler.of(sampleTable, targetNames);
        double[] means = targetScaling.means(), deviations = targetScaling.deviations();
        return new RegressorModel(
                trainModel(
                        new SquaredLoss(),
                        table -> new TargetScaler(targetNames, means, deviations).standardizeTargets(table)),
                means,
                deviations,
                TargetRange.of(sampleTable, targetNames).minPredictions());
    }

    /** An ensemble needs its rows in one place, so it is trained only if the sample has them all. */
    private boolean trainsOnDriver() {
        boolean isDistributed = sample.rows() < scan.getWeightedRowCount()
                || !parallelism.equals(new DistributedTrainingConfig(0, 0, parallelism.sampleRowCount(), 0));
        if (isDistributed) {
            settings.requireUnsetOrEqual("training on workers gives a single flow", MEMBERS, 1);
        }
        return !isDistributed && SettingRules.selectsEnsemble(settings);
    }

    private ModelState trainModel(Loss loss, TargetEncoder.TargetReader targets) {
        double meanWeight =
                scan.getLabels().stream().mapToDouble(scan::getTotalWeight).sum() / scan.getWeightedRowCount();
        TargetEncoder targetEncoder =
                new ClusterTargetEncoder(spec, targets, sampler, scan.getWeightScale(), meanWeight);
        int[] holdoutRows = IntStream.range(0, sampleRowIds.length)
                .filter(row -> sampler.isHoldout(sampleRowIds[row]))
                .toArray();
        long trainingRowCount = scan.getWeightedRowCount() - holdoutRows.length;
        double[] weights = Arrays.stream(createTrainingSchema(spec).readWeights(sample, 0))
                .map(weight -> weight / scan.getWeightScale() / meanWeight)
                .toArray();
        TrainingSet trainingSet = TrainingTable.createForCrossValidation(
                        sample, List.of(spec.target()), false, settings)
                .toTrainingSet(loss, targets.readTargets(sample), weights, holdoutRows, trainingRowCount, null);
        TrainingSpec capturedSpec = spec;
        DistributedTrainer trainer = new DistributedTrainer(
                partitions, trainingRowCount, targetEncoder, () -> buildSettings(capturedSpec), parallelism);
        return ModelState.of(trainer.fit(trainingSet, settings), List.of(spec.target()));
    }

    private MemoryLimits getMemoryLimits() {
        MemoryLimits defaults = settings.get(MEMORY_LIMITS);
        return parallelism.sampleRowCount() == 0
                ? defaults
                : new MemoryLimits(
                        parallelism.sampleRowCount(),
                        defaults.maxSampleCells(),
                        defaults.maxCachedBytes(),
                        defaults.windowBytes(),
                        defaults.minRowsForHoldout());
    }

    private static Settings buildSettings(TrainingSpec spec) {
        return spec.builder().get().buildSettings();
    }

    private static TrainingSchema createTrainingSchema(TrainingSpec spec) {
        return new TrainingSchema(spec.schema().get(), List.of(spec.target()), buildSettings(spec));
    }

    private record ClusterTargetEncoder(
            TrainingSpec spec, TargetReader targetReader, HashSampler sampler, double weightUnit, double meanWeight)
            implements TargetEncoder {
        @Override
        public double[] computeWeights(Table chunk, int partition, long firstRow) {
            double[] weights = createTrainingSchema(spec).readWeights(chunk, firstRow);
            long firstRowId = ColumnStatistics.getBaseRowIndex(partition) + firstRow;
            Arrays.setAll(
                    weights, row -> sampler.isHoldout(firstRowId + row) ? 0 : weights[row] / weightUnit / meanWeight);
            return weights;
        }
    }
}
