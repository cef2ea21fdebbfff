package org.diffeo4j;

import static org.diffeo4j.internal.settings.SettingCatalog.EXCLUDED_ROW_COUNT;
import static org.diffeo4j.internal.settings.SettingCatalog.LEARNER;
import static org.diffeo4j.internal.settings.SettingCatalog.LINEAR_HEAD;
import static org.diffeo4j.internal.settings.SettingCatalog.STANDARDIZE_TARGETS;
import static org.diffeo4j.internal.settings.SettingCatalog.TARGET_UNIT;
import static org.diffeo4j.internal.settings.SettingCatalog.WEIGHT_COLUMN;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.IntPredicate;
import org.diffeo4j.data.Column;
import org.diffeo4j.data.RowSource;
import org.diffeo4j.data.Table;
import org.diffeo4j.evaluation.RegressorEvaluation;
import org.diffeo4j.internal.dataset.Fold;
import org.diffeo4j.internal.dataset.TableColumns;
import org.diffeo4j.internal.dataset.TargetRange;
import org.diffeo4j.internal.dataset.TargetScaler;
import org.diffeo4j.internal.dataset.TrainingSet;
import org.diffeo4j.internal.dataset.TrainingTable;
import org.diffeo4j.internal.layer.FitResult;
import org.diffeo4j.internal.loss.SquaredLoss;
import org.diffeo4j.internal.settings.LearnerType;
import org.diffeo4j.internal.settings.SettingRules;
import org.diffeo4j.internal.settings.Settings;
import org.diffeo4j.internal.train.Trainer;
import org.diffeo4j.internal.util.SizeLimits;
import org.jspecify.annotations.Nullable;

/**
 * Trains a regressor that transports the data along a smooth flow until the targets are linear in it. The contract of
 * {@link DiffeoClassifier} applies. Targets must be finite; NaN is rejected. Up to 1,000 targets share one flow, and
 * each is standardized, so all have equal weight in the loss.
 */
public final class DiffeoRegressor {
    private static final String TARGET_COLUMN = "target";

    private final Settings settings;
    private final Trainer trainer;

    private final @Nullable RegressorModel warmStartModel;

    DiffeoRegressor(Settings settings, Trainer trainer, @Nullable RegressorModel warmStartModel) {
        this.settings = settings;
        this.trainer = trainer;
        this.warmStartModel = warmStartModel;
    }

    /** Returns a new builder with default settings. */
    public static Builder builder() {
        return new Builder();
    }

    /** Fits one target value for each row of {@code x}. The target is named {@code target}. */
    public RegressorModel fit(double[][] x, double[] y) {
        return fit(TableColumns.appendColumns(x, List.of(new Column.Numbers(TARGET_COLUMN, y))), TARGET_COLUMN);
    }

    /**
     * As {@link #fit(double[][], double[])}, with row weights.
     *
     * @param weights one finite, non-negative weight for each row; only ratios matter, and 0 excludes the row
     */
    public RegressorModel fit(double[][] x, double[] y, double[] weights) {

        List<Column> extraColumns =
                List.of(new Column.Numbers(TARGET_COLUMN, y), new Column.Numbers("weight", weights));
        return fit(
                TableColumns.appendColumns(x, extraColumns),
                List.of(TARGET_COLUMN),
                null,
                settings.with(WEIGHT_COLUMN, "weight"));
    }

    /** Fits several targets, indexed by row and target. They are named {@code y0}, {@code y1} and so on. */
    public RegressorModel fit(double[][] x, double[][] y) {
        List<String> targetNames = TableColumns.createTargetNames(y);
        return fit(TableColumns.appendColumns(x, Table.of(targetNames, y).columns()), targetNames);
    }

    /** Fits a numeric target column. All other columns are inputs, except the weight, group and time columns. */
    public RegressorModel fit(RowSource rows, String target) {
        return fit(rows, List.of(target));
    }

    /** As {@link #fit(RowSource, String)}, for 1 to 1,000 distinct target columns. */
    public RegressorModel fit(RowSource rows, List<String> targets) {
        return fit(rows, targets, null, settings);
    }

    /**
     * As {@link #fit(RowSource, List)}, with a validation set.
     *
     * @param validation rows with the input and target columns, which are used for hyperparameter selection but not for
     *     training
     */
    public RegressorModel fit(RowSource rows, List<String> targets, RowSource validation) {
        return fit(rows, targets, Objects.requireNonNull(validation), settings);
    }

    /**
     * Predicts each fold with a model fitted to the other folds, and evaluates the pooled predictions. With a time
     * column, each fold is predicted from earlier rows only.
     *
     * @param foldCount the number of folds, in [2, 100]
     * @throws IllegalArgumentException if a checkpoint or control rows are set, or the rows cannot be split
     */
    public RegressorEvaluation crossValidate(Table table, List<String> targets, int foldCount) {
        TrainingTable trainingTable =
                TrainingTable.createForCrossValidation(table, validateTargets(targets), false, settings);

        List<double[]> trueValues = new ArrayList<>(), predictions = new ArrayList<>();
        for (Fold fold : trainingTable.createCrossValidationFolds(
                TargetScaler.of(trainingTable, targets)
                        .standardizeTargets(table)
                        .strata(),
                foldCount)) {
            Table validationRows = table.select(fold.validationRows());
            Collections.addAll(
                    predictions,
                    fit(table.select(fold.trainingRows()), targets, null, settings)
                            .predictAll(validationRows));
            Collections.addAll(trueValues, TableColumns.readTargets(validationRows, targets));
        }
        return RegressorEvaluation.of(trueValues.toArray(double[][]::new), predictions.toArray(double[][]::new));
    }

    private RegressorModel fit(
            RowSource rows, List<String> targets, @Nullable RowSource validation, Settings fitOptions) {
        List<String> targetNames = validateTargets(targets);
        return TrainingTable.withRowStore(
                rows,
                fitOptions,
                store -> fit(new TrainingTable(store, validation, targetNames, false, fitOptions), targetNames));
    }

    private RegressorModel fit(TrainingTable trainingTable, List<String> targets) {
        TargetRange range = TargetRange.of(trainingTable, targets);
        boolean isEnsemble =
                settings.get(LEARNER) == LearnerType.FLOW_REGRESSOR && SettingRules.selectsEnsemble(settings);
        Function<Table, IntPredicate> rowFilter = table -> isEnsemble ? range.createRowFilter(table) : _ -> true;
        int[] weightedRows = trainingTable.getWeightedRowIndices();
        int[] rows = Arrays.stream(weightedRows)
                .filter(rowFilter.apply(trainingTable.getTable()))
                .toArray();
        TargetScaler scaler = warmStartModel != null
                ? warmStartModel.getTargetScaling()
                : settings.get(STANDARDIZE_TARGETS)
                        ? TargetScaler.of(trainingTable, targets, rows)
                        : TargetScaler.createIdentity(targets);
        TrainingSet trainingSet = trainingTable.toTrainingSet(
                new SquaredLoss(),
                table -> {
                    IntPredicate isPlausible = rowFilter.apply(table);
                    return new TrainingTable.EncodedTargets(
                            scaler.standardizeTargets(table), row -> isPlausible.test(row) ? 1 : 0);
                },
                trainingTable.getScanner().getTotalWeight(""));
        long excludedCount = (long) weightedRows.length - rows.length;
        Settings fitSettings = trainingTable
                .getSettings()
                .with(
                        TARGET_UNIT,
                        targets.size() == 1 && Double.isFinite(scaler.deviations()[0]) ? scaler.deviations()[0] : 1);
        FitResult result = trainer.fit(
                trainingSet, excludedCount == 0 ? fitSettings : fitSettings.with(EXCLUDED_ROW_COUNT, excludedCount));
        if (excludedCount > 0) {
            result.settings().put(EXCLUDED_ROW_COUNT.getKey(), Long.toString(excludedCount));
        }
        ModelState state = ModelState.of(result, targets);
        if (settings.get(LEARNER) != LearnerType.FLOW_REGRESSOR) {
            return RegressorModel.of(state, scaler.means(), scaler.deviations());
        }
        double[] minimums = range.minPredictions();
        Arrays.setAll(
                minimums,
                k -> warmStartModel == null ? minimums[k] : Math.min(minimums[k], warmStartModel.minimums[k]));
        return new RegressorModel(state, scaler.means(), scaler.deviations(), minimums);
    }

    private List<String> validateTargets(List<String> targetNames) {
        if (targetNames.isEmpty() || targetNames.stream().distinct().count() < targetNames.size()) {
            throw new IllegalArgumentException("targets must be one or more distinct names, but was " + targetNames);
        }
        SizeLimits.requireAtMost("targets", targetNames.size(), SizeLimits.MAX_TARGETS, "");
        if (warmStartModel != null && !warmStartModel.targets().equals(targetNames)) {
            throw new IllegalArgumentException("targets must be " + warmStartModel.targets()
                    + ", as in the warmStart model, but was " + targetNames);
        }
        return targetNames;
    }

    /** Builds a {@link DiffeoRegressor}. Setters follow the contract of {@link FitBuilder}. */
    public static final class Builder extends FlowBuilder<Builder> {
        private @Nullable RegressorModel warmStartModel;

        private Builder() {}

        /**
         * Sets whether to train a single flow with a linear head. By default a small table gets an ensemble with a kernel member,
         * which is more accurate and slower per prediction.
         */
        public Builder linearHead(boolean linear) {
            return set(LINEAR_HEAD, linear);
        }

        /**
         * Continues training a fitted model on new rows, at a reduced learning rate and without hyperparameter search.
         * The inputs, targets, scaling and architecture are retained. An ensemble is blended with new members.
         * A stored kernel head is conditioned on both the new and the original rows.
         *
         * @throws IllegalArgumentException if a target of the model was constant, or the model was fitted by a Gaussian
         *     process learner, {@link KernelFlow} or {@link LandmarkRegistration}
         */
        public Builder warmStart(RegressorModel model) {
            if (Arrays.stream(model.getTargetScaling().deviations()).anyMatch(deviation -> deviation == 0)) {
                throw new IllegalArgumentException("a target of the model to start from was constant; train afresh");
            }
            warmStartModel = model;
            return startFrom(model.state);
        }

        /**
         * Returns a learner with a copy of the current settings.
         *
         * @throws IllegalArgumentException if settings conflict
         */
        public DiffeoRegressor build() {
            return new DiffeoRegressor(buildSettings(), selectTrainer(), warmStartModel);
        }

        @Override
        Settings buildSettings() {
            return SettingRules.validate(settings, LearnerType.FLOW_REGRESSOR);
        }
    }
}
