package org.diffeo4j;

import static org.diffeo4j.internal.settings.SettingCatalog.BALANCED;
import static org.diffeo4j.internal.settings.SettingCatalog.CLASS_WEIGHTS;
import static org.diffeo4j.internal.settings.SettingCatalog.METHOD;
import static org.diffeo4j.internal.settings.SettingCatalog.SMOOTHING;
import static org.diffeo4j.internal.settings.SettingCatalog.WEIGHT_COLUMN;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.diffeo4j.data.Column;
import org.diffeo4j.data.RowSource;
import org.diffeo4j.data.Table;
import org.diffeo4j.evaluation.ClassifierEvaluation;
import org.diffeo4j.internal.dataset.ClassLabels;
import org.diffeo4j.internal.dataset.Fold;
import org.diffeo4j.internal.dataset.TableColumns;
import org.diffeo4j.internal.dataset.TrainingSet;
import org.diffeo4j.internal.dataset.TrainingTable;
import org.diffeo4j.internal.loss.SoftmaxLoss;
import org.diffeo4j.internal.loss.Target;
import org.diffeo4j.internal.settings.LearnerType;
import org.diffeo4j.internal.settings.SettingRules;
import org.diffeo4j.internal.settings.Settings;
import org.diffeo4j.internal.train.Trainer;
import org.diffeo4j.internal.train.paper.PaperTrainer;
import org.diffeo4j.internal.util.ArgumentChecks;
import org.diffeo4j.options.Method;
import org.jspecify.annotations.Nullable;

/**
 * Trains a classifier that transports the data along a smooth flow until a linear head separates the classes (Younes,
 * <i>Diffeomorphic Learning</i>). Instances are immutable and thread-safe, and can fit any number of models.
 *
 * {@snippet :
 * ClassifierModel model = DiffeoClassifier.builder().seed(1).build().fit(x, labels);
 * }
 *
 * <p>The following contract applies to every learner of tables:
 *
 * <ul>
 *   <li>An array of rows must be rectangular and finite. A {@link Table} may also contain text, and missing values (NaN
 *       or null) in its input columns.
 *   <li>At least 2 rows must have a positive weight. A classifier needs 2 to 1,000 classes.
 *   <li>Invalid data or settings, or a fit that would exceed the memory limit, throw {@link IllegalArgumentException}.
 *   <li>An I/O failure on a temporary file or checkpoint throws {@link java.io.UncheckedIOException}.
 *   <li>Interrupting the calling thread throws {@link java.util.concurrent.CancellationException}.
 * </ul>
 */
public final class DiffeoClassifier {
    private static final String TARGET_COLUMN = "target";

    private final Settings settings;
    private final Trainer trainer;
    private final @Nullable ClassLabels warmStartClasses;

    DiffeoClassifier(Settings settings, Trainer trainer, @Nullable ClassLabels warmStartClasses) {
        this.settings = settings;
        this.trainer = trainer;
        this.warmStartClasses = warmStartClasses;
    }

    /** Returns a new builder with default settings. */
    public static Builder builder() {
        return new Builder();
    }

    /** Fits one label for each row of {@code x}. Labels may be any integers, and predictions use the same values. */
    public ClassifierModel fit(double[][] x, int[] labels) {
        return fit(x, toStringLabels(labels));
    }

    /** Fits one non-null label for each row of {@code x}. */
    public ClassifierModel fit(double[][] x, String[] labels) {
        return fit(TableColumns.appendColumns(x, List.of(new Column.Text(TARGET_COLUMN, labels))), TARGET_COLUMN);
    }

    /**
     * As {@link #fit(double[][], int[])}, with row weights.
     *
     * @param weights one finite, non-negative weight for each row; only ratios matter, and 0 excludes the row
     */
    public ClassifierModel fit(double[][] x, int[] labels, double[] weights) {

        List<Column> extraColumns =
                List.of(new Column.Text(TARGET_COLUMN, toStringLabels(labels)), new Column.Numbers("weight", weights));
        return fit(
                TableColumns.appendColumns(x, extraColumns),
                TARGET_COLUMN,
                null,
                settings.with(WEIGHT_COLUMN, "weight"));
    }

    /**
     * Fits a target column. All other columns are inputs, except the weight, group and time columns.
     *
     * @param target the name of the label column, which may hold text or numbers and must have no missing value
     */
    public ClassifierModel fit(RowSource rows, String target) {
        return fit(rows, target, null, settings);
    }

    /**
     * As {@link #fit(RowSource, String)}, with a validation set.
     *
     * @param validation rows with the input and target columns, which are used for hyperparameter selection and
     *     calibration but not for training
     */
    public ClassifierModel fit(RowSource rows, String target, RowSource validation) {
        return fit(rows, target, Objects.requireNonNull(validation), settings);
    }

    /**
     * Predicts each fold with a model fitted to the other folds, and evaluates the pooled predictions. With a time
     * column, each fold is predicted from earlier rows only.
     *
     * @param foldCount the number of folds, in [2, 100]
     * @throws IllegalArgumentException if a checkpoint or control rows are set, or the rows cannot be split
     */
    public ClassifierEvaluation crossValidate(Table table, String target, int foldCount) {
        TrainingTable trainingTable = TrainingTable.createForCrossValidation(table, List.of(target), true, settings);
        String[] labels = ClassLabels.readLabels(trainingTable.getTable().column(target));
        ClassLabels allClasses = resolveClasses(trainingTable, target);
        List<String> classes = allClasses.getLabels();
        List<String> trueLabels = new ArrayList<>();
        List<double[]> probabilities = new ArrayList<>();
        for (Fold fold : trainingTable.createCrossValidationFolds(allClasses.toClassIndices(labels), foldCount)) {

            // A fold's training rows may not contain a rare class.
            Map<String, Double> classWeights = new TreeMap<>(settings.get(CLASS_WEIGHTS));
            classWeights
                    .keySet()
                    .retainAll(Arrays.stream(fold.trainingRows())
                            .mapToObj(row -> labels[row])
                            .collect(Collectors.toSet()));
            ClassifierModel model =
                    fit(table.select(fold.trainingRows()), target, null, settings.with(CLASS_WEIGHTS, classWeights));
            int[] classIndices = allClasses.toClassIndices(model.classes().toArray(String[]::new));
            for (double[] foldProbabilities : model.probabilities(table.select(fold.validationRows()))) {
                double[] allProbabilities = new double[classes.size()];
                for (int k = 0; k < foldProbabilities.length; k++) {
                    allProbabilities[classIndices[k]] = foldProbabilities[k];
                }
                probabilities.add(allProbabilities);
            }
            Arrays.stream(fold.validationRows()).forEach(row -> trueLabels.add(labels[row]));
        }
        return ClassifierEvaluation.of(
                classes, trueLabels.toArray(String[]::new), probabilities.toArray(double[][]::new));
    }

    private ClassifierModel fit(RowSource rows, String target, @Nullable RowSource validation, Settings fitOptions) {
        return TrainingTable.withRowStore(
                rows,
                fitOptions,
                store -> fit(new TrainingTable(store, validation, List.of(target), true, fitOptions), target));
    }

    private ClassifierModel fit(TrainingTable trainingTable, String target) {
        ClassLabels classes = resolveClasses(trainingTable, target);
        List<String> labels = classes.getLabels();
        double[] classTotals = labels.stream()
                .mapToDouble(trainingTable.getScanner()::getTotalWeight)
                .toArray();
        double[] weightFactors = computeClassWeightFactors(labels, classTotals);
        TrainingSet problem = trainingTable.toTrainingSet(
                new SoftmaxLoss(0),
                table -> createWeightedTarget(
                        classes.toClassIndices(ClassLabels.readLabels(table.column(target))), weightFactors),
                IntStream.range(0, classTotals.length)
                        .mapToDouble(k -> classTotals[k] * weightFactors[k])
                        .sum());
        return new ClassifierModel(
                ModelState.of(trainer.fit(problem, trainingTable.getSettings()), List.of(target)), classes);
    }

    /** Gives weight 0 to rows whose label occurs in no training row (class index -1), since it cannot be learned. */
    private static TrainingTable.EncodedTargets createWeightedTarget(int[] classIndices, double[] weightFactors) {
        Target target = new Target.Labels(
                Arrays.stream(classIndices).map(k -> Math.max(0, k)).toArray(), weightFactors.length);
        return new TrainingTable.EncodedTargets(
                target, row -> classIndices[row] < 0 ? 0 : weightFactors[classIndices[row]]);
    }

    private double[] computeClassWeightFactors(List<String> classes, double[] classTotals) {
        double[] weightFactors = new double[classes.size()];
        Arrays.setAll(
                weightFactors,
                k -> classTotals[k] == 0
                        ? 0
                        : settings.get(CLASS_WEIGHTS).getOrDefault(classes.get(k), 1.0)
                                / (settings.get(BALANCED) ? classTotals[k] : 1));
        return weightFactors;
    }

    private ClassLabels resolveClasses(TrainingTable trainingTable, String target) {
        Set<String> distinctLabels = trainingTable.getScanner().getLabels();
        for (String label : trainingTable.getSettings().get(CLASS_WEIGHTS).keySet()) {
            if (!(warmStartClasses == null ? distinctLabels : warmStartClasses.getLabels()).contains(label)) {
                throw new IllegalArgumentException("\"" + label + "\" has a class weight, but no row has that label");
            }
        }
        if (warmStartClasses != null) {
            for (String label : distinctLabels) {
                if (!warmStartClasses.getLabels().contains(label)) {
                    throw new IllegalArgumentException(
                            "the label \"" + label + "\" is not a class of the model passed to warmStart;"
                                    + " remove its rows, or train from scratch");
                }
            }
            return warmStartClasses;
        }
        return ClassLabels.of(distinctLabels, target);
    }

    private static String[] toStringLabels(int[] labels) {
        Map<Integer, String> labelCache = new HashMap<>();
        return Arrays.stream(labels)
                .mapToObj(label -> labelCache.computeIfAbsent(label, String::valueOf))
                .toArray(String[]::new);
    }

    /** Builds a {@link DiffeoClassifier}. Setters follow the contract of {@link FitBuilder}. */
    public static final class Builder extends FlowBuilder<Builder> {
        private @Nullable ClassLabels warmStartClasses;

        private Builder() {}

        /** Sets the training algorithm. The default is {@link Method#FLOW}. */
        public Builder method(Method method) {
            return set(METHOD, method);
        }

        /**
         * Multiplies the weight of one class's rows. Predicted probabilities then refer to the weighted data.
         *
         * @param label a label that occurs in the training data; otherwise the fit throws
         *     {@link IllegalArgumentException}
         * @param weight the factor, in [1e-9, 1e9]; the default is 1
         */
        public Builder classWeight(String label, double weight) {
            return set(
                    CLASS_WEIGHTS,
                    settings.getWithEntry(
                            CLASS_WEIGHTS, label, ArgumentChecks.requireInRange("classWeight", weight, 1e-9, 1e9)));
        }

        /** As {@link #classWeight(String, double)}, for an integer label. */
        public Builder classWeight(int label, double weight) {
            return classWeight(Integer.toString(label), weight);
        }

        /** Sets whether all classes get equal total weight, before any {@link #classWeight}. The default is false. */
        public Builder balanced(boolean balanced) {
            return set(BALANCED, balanced);
        }

        /**
         * Sets label smoothing.
         *
         * @param fraction the fraction of each training label that is distributed over all classes, in [0, 0.9]; the
         *     default is 0.03
         */
        public Builder smoothing(double fraction) {
            return set(SMOOTHING, fraction);
        }

        /**
         * Continues training a fitted model on new rows, at a reduced learning rate and without hyperparameter search.
         * The inputs, classes, scaling and architecture are retained, so the new rows must not contain new labels.
         *
         * @throws IllegalArgumentException if the model was fitted by {@link KernelFlow}
         */
        public Builder warmStart(ClassifierModel model) {
            warmStartClasses = new ClassLabels(model.classes());
            return startFrom(model.state);
        }

        /**
         * Returns a learner with a copy of the current settings.
         *
         * @throws IllegalArgumentException if settings conflict, or {@link Method#PAPER} does not support one of them
         */
        public DiffeoClassifier build() {
            Trainer trainer = settings.get(METHOD) == Method.PAPER ? PaperTrainer::fit : selectTrainer();
            return new DiffeoClassifier(buildSettings(), trainer, warmStartClasses);
        }

        @Override
        Settings buildSettings() {
            return SettingRules.validate(
                    settings, settings.get(METHOD) == Method.PAPER ? LearnerType.PAPER : LearnerType.FLOW_CLASSIFIER);
        }
    }
}
