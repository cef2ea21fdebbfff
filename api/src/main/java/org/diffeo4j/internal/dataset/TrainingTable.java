package org.diffeo4j.internal.dataset;

import static org.diffeo4j.internal.settings.SettingCatalog.CHECKPOINT;
import static org.diffeo4j.internal.settings.SettingCatalog.CONTROL_ROWS;
import static org.diffeo4j.internal.settings.SettingCatalog.GROUP_COLUMN;
import static org.diffeo4j.internal.settings.SettingCatalog.MEMORY_LIMITS;
import static org.diffeo4j.internal.settings.SettingCatalog.METHOD;
import static org.diffeo4j.internal.settings.SettingCatalog.SEED;
import static org.diffeo4j.internal.settings.SettingCatalog.TEMPORARY_DIRECTORY;
import static org.diffeo4j.internal.settings.SettingCatalog.TIME_COLUMN;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.diffeo4j.data.MappedTable;
import org.diffeo4j.data.RowSource;
import org.diffeo4j.data.RowStore;
import org.diffeo4j.data.Table;
import org.diffeo4j.internal.loss.Loss;
import org.diffeo4j.internal.loss.Target;
import org.diffeo4j.internal.settings.MemoryLimits;
import org.diffeo4j.internal.settings.Settings;
import org.diffeo4j.internal.util.ArgumentChecks;
import org.diffeo4j.options.Method;
import org.jspecify.annotations.Nullable;

/**
 * Validated input rows, separated into features, targets, weights and splits.
 *
 * <p>{@link #table} contains the training rows, or a sample if there are too many, followed by the validation rows.
 */
public final class TrainingTable {
    /**
     * The encoded targets of a set of rows.
     *
     * @param weightFactor returns the multiplier of each row's weight
     */
    public record EncodedTargets(Target target, IntToDoubleFunction weightFactor) {}

    private final Settings settings;
    private final RowStore store;
    private final List<String> targets;
    private final boolean isClassification;
    private final TrainingSchema schema;
    private final DatasetScanner scanner;
    private final Fingerprint fingerprint = new Fingerprint();
    private final Table training;
    private final Table table;
    private final Table features;
    private final int trainingRowCount;
    private final boolean hasValidationData;
    private final double[] weights;

    /** The sorted store indices of the rows in the table, or empty if the table contains all rows. */
    private final long[] sampledRows;

    /** The sampled rows that are excluded from training and used to evaluate the final run. */
    private final long[] holdoutRows;

    /** The targets are class labels if {@code isClassification} is true, and numbers otherwise. */
    public TrainingTable(
            RowStore store,
            @Nullable RowSource validation,
            List<String> targets,
            boolean isClassification,
            Settings settings) {
        this.store = store;
        this.targets = targets;
        this.isClassification = isClassification;
        hasValidationData = validation != null;
        if (store.rowCount() < 2) {
            throw new IllegalArgumentException("training needs at least 2 rows, and there are " + store.rowCount());
        }
        Table template = store.select(new long[0]);
        schema = new TrainingSchema(template, targets, settings);
        int sampleSize =
                settings.get(MEMORY_LIMITS).computeSampleSize(template.columns().size());
        boolean isSampled =
                store.rowCount() > sampleSize && !(settings.get(METHOD) == Method.PAPER && store instanceof Table);
        if (isSampled && settings.get(METHOD) == Method.PAPER) {
            throw new IllegalArgumentException("the paper's method holds every row in memory, and there are "
                    + store.rowCount() + "; use the method flow, or fewer rows");
        }
        ReservoirSampler sampler = new ReservoirSampler(isSampled ? sampleSize : 0, settings.get(SEED));
        for (int row : settings.get(CONTROL_ROWS, new int[0])) {
            sampler.includeRow(ArgumentChecks.requireInRange("a control row", row, 0, store.rowCount() - 1));
        }
        Consumer<Table> fingerprintUpdater = !settings.isSet(CHECKPOINT) ? _ -> {} : fingerprint::addChunk;
        scanner = new DatasetScanner(
                store, schema, isClassification ? targets.getFirst() : null, sampler, fingerprintUpdater);
        sampledRows = isSampled ? sampler.getSampledRows() : new long[0];
        // A random holdout set would leak groups and time periods from the training rows, and bias the score.
        boolean usesHoldout = !hasValidationData && !settings.isSet(GROUP_COLUMN) && !settings.isSet(TIME_COLUMN);
        holdoutRows = sampler.selectHoldoutRows(
                usesHoldout
                        ? settings.get(MEMORY_LIMITS)
                                .computeHoldoutSize(
                                        scanner.getWeightedRowCount(),
                                        template.columns().size())
                        : 0);
        this.settings = isSampled && settings.isSet(CONTROL_ROWS)
                ? settings.with(
                        CONTROL_ROWS,
                        toTableIndices(Arrays.stream(settings.get(CONTROL_ROWS)).asLongStream()))
                : settings;
        training = isSampled ? store.select(sampledRows) : store.toTable();
        trainingRowCount = training.rows();
        fingerprint.addMarker(isClassification + " " + targets);
        if (validation == null) {
            table = training;
        } else {
            Table validationTable =
                    withRowStore(validation, settings, rows -> sampleValidationRows(rows, targets, sampleSize));
            fingerprintUpdater.accept(validationTable);
            table = schema.appendValidationRows(training, validationTable);
        }
        features = schema.selectFeatures(table);
        weights = schema.readWeights(table, 0);
    }

    /** Returns an instance for cross-validation, which uses all of {@code table} without sampling. */
    public static TrainingTable createForCrossValidation(
            Table table, List<String> targets, boolean isClassification, Settings settings) {
        if (settings.isSet(CHECKPOINT)) {
            throw new IllegalArgumentException("a checkpoint holds one fit, so cross-validation cannot have one");
        }

        return new TrainingTable(
                table, null, targets, isClassification, settings.with(MEMORY_LIMITS, MemoryLimits.UNSAMPLED));
    }

    /** Applies {@code action} to the rows of {@code source}, copied to a temporary file if it lacks random access. */
    public static <T> T withRowStore(RowSource source, Settings settings, Function<RowStore, T> action) {
        if (source instanceof RowStore store) {
            return action.apply(store);
        }
        try (MappedTable copy = MappedTable.copyOf(
                source, settings.get(TEMPORARY_DIRECTORY, Path.of(System.getProperty("java.io.tmpdir"))))) {
            return action.apply(copy);
        } catch (IOException exception) {
            throw new UncheckedIOException(exception.getMessage(), exception);
        }
    }

    public Table getTable() {
        return table;
    }

    /** Returns the settings, in which control rows are indices into {@link #table}. */
    public Settings getSettings() {
        return settings;
    }

    public DatasetScanner getScanner() {
        return scanner;
    }

    /** Returns the table indices of the training rows with a positive weight. */
    public int[] getWeightedRowIndices() {
        return IntStream.range(0, trainingRowCount)
                .filter(row -> weights[row] > 0)
                .toArray();
    }

    /**
     * Returns the training set of all rows.
     *
     * @param totalWeight the weight of the training rows, in the scan's weight unit and after the per-row factors
     */
    public TrainingSet toTrainingSet(Loss loss, Function<Table, EncodedTargets> targetEncoder, double totalWeight) {
        if (scanner.getWeightedRowCount() < 2) {
            throw new IllegalArgumentException("training needs at least 2 rows with a weight above 0, but there are "
                    + scanner.getWeightedRowCount());
        }
        double meanWeight = totalWeight / scanner.getWeightedRowCount();
        EncodedTargets encodedTargets = targetEncoder.apply(table);
        long totalRowCount = scanner.getWeightedRowCount() - holdoutRows.length;
        OutOfCoreDataset population = sampledRows.length == 0
                ? null
                : new OutOfCoreDataset(
                        store.rowCount(),
                        totalRowCount,
                        schema.selectFeatures(training),
                        rows -> readRows(rows, targetEncoder, meanWeight));
        return toTrainingSet(
                        loss,
                        encodedTargets.target(),
                        normalizeWeights(weights, encodedTargets, meanWeight),
                        toTableIndices(Arrays.stream(holdoutRows)),
                        totalRowCount,
                        population)
                .withSource(new TrainingSet.Source(
                        table, limits -> resample(limits).toTrainingSet(loss, targetEncoder, totalWeight)));
    }

    private TrainingTable resample(MemoryLimits limits) {
        Table validation = hasValidationData
                ? table.select(IntStream.range(trainingRowCount, table.rows()).toArray())
                : null;
        return new TrainingTable(store, validation, targets, isClassification, settings.with(MEMORY_LIMITS, limits));
    }

    /**
     * Returns the training set of a table that may be a sample of {@code totalRowCount} rows.
     *
     * @param holdoutRows the ascending indices of the table's rows that evaluate the final model, and are not trained on
     */
    public TrainingSet toTrainingSet(
            Loss loss,
            Target target,
            double[] normalizedWeights,
            int[] holdoutRows,
            long totalRowCount,
            @Nullable OutOfCoreDataset population) {
        int[] rows = IntStream.range(0, trainingRowCount)
                .filter(row -> normalizedWeights[row] > 0 && Arrays.binarySearch(holdoutRows, row) < 0)
                .toArray();
        int[] validationRows = IntStream.range(trainingRowCount, table.rows())
                .filter(row -> normalizedWeights[row] > 0)
                .toArray();
        if (hasValidationData && validationRows.length == 0) {
            throw new IllegalArgumentException(
                    "no validation row can be used: each needs a weight above 0, and any label must be among the training rows'");
        }
        return new TrainingSet(
                features,
                target,
                loss,
                normalizedWeights,
                rows,
                foldCount -> hasValidationData
                        ? List.of(new Fold(rows, validationRows))
                        : createFolds(rows, target.strata(), foldCount),
                hasValidationData
                        ? validationRows
                        : FoldSplitter.removeDuplicateRows(features.columns(), holdoutRows, rows, totalRowCount),
                population,
                fingerprint.computeHash(),
                null);
    }

    double getWeight(int row) {
        return weights[row];
    }

    private OutOfCoreDataset.Chunk readRows(
            long[] rows, Function<Table, EncodedTargets> targetEncoder, double meanWeight) {
        Table chunk = store.select(rows);
        EncodedTargets encodedTargets = targetEncoder.apply(chunk);
        double[] normalizedWeights = normalizeWeights(schema.readWeights(chunk, 0), encodedTargets, meanWeight);
        Arrays.setAll(normalizedWeights, i -> isHoldout(rows[i]) ? 0 : normalizedWeights[i]);
        return new OutOfCoreDataset.Chunk(chunk, encodedTargets.target(), normalizedWeights);
    }

    private double[] normalizeWeights(double[] rawWeights, EncodedTargets encodedTargets, double meanWeight) {
        double[] normalizedWeights = new double[rawWeights.length];
        Arrays.setAll(
                normalizedWeights,
                row -> rawWeights[row]
                        / scanner.getWeightScale()
                        * encodedTargets.weightFactor.applyAsDouble(row)
                        / meanWeight);
        return normalizedWeights;
    }

    private boolean isHoldout(long row) {
        return Arrays.binarySearch(holdoutRows, row) >= 0;
    }

    /** Converts store indices of sampled rows to table indices. */
    private int[] toTableIndices(LongStream rows) {
        return rows.mapToInt(row -> Arrays.binarySearch(sampledRows, row)).toArray();
    }

    private Table sampleValidationRows(RowStore validationStore, List<String> targets, int sampleSize) {
        long[] scannedRowCount = {0};
        ReservoirSampler sampler =
                new ReservoirSampler(validationStore.rowCount() > sampleSize ? sampleSize : 0, settings.get(SEED));
        validationStore.forEachChunk(chunk -> {
            targets.forEach(
                    name -> TableColumns.requireNoMissingValues(chunk.column(name), "validation ", scannedRowCount[0]));
            sampler.addChunk(chunk, schema.readValidationWeights(chunk, scannedRowCount[0]), scannedRowCount[0]);
            scannedRowCount[0] += chunk.rows();
        });
        return validationStore.rowCount() > sampleSize
                ? validationStore.select(sampler.getSampledRows())
                : validationStore.toTable();
    }

    public List<Fold> createCrossValidationFolds(int[] strata, int foldCount) {
        ArgumentChecks.requireInRange("the number of folds", foldCount, 2, 100);
        if (settings.isSet(CONTROL_ROWS)) {
            throw new IllegalArgumentException(
                    "control rows cannot be given for cross-validation: each fold has other rows");
        }
        List<Fold> folds = createFolds(getWeightedRowIndices(), strata, foldCount);
        if (folds.isEmpty()) {
            throw new IllegalArgumentException("the rows cannot be split: they are all equal, or of one group or time");
        }
        return folds;
    }

    private List<Fold> createFolds(int[] rows, int[] strata, int foldCount) {
        if (settings.isSet(TIME_COLUMN)) {
            return FoldSplitter.splitByTime(
                    TableColumns.getNumericValues(table, settings.get(TIME_COLUMN), "times"), rows, foldCount);
        }
        return settings.isSet(GROUP_COLUMN)
                ? FoldSplitter.splitByGroup(
                        List.of(table.column(settings.get(GROUP_COLUMN))), rows, strata, foldCount, settings.get(SEED))
                : FoldSplitter.splitByFeatures(features.columns(), rows, strata, foldCount, settings.get(SEED));
    }
}
