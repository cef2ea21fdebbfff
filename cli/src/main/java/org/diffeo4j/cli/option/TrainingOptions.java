package org.diffeo4j.cli.option;

import static org.diffeo4j.internal.settings.SettingCatalog.CLASS_WEIGHTS;

import java.util.ArrayList;
import java.util.EnumSet;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.diffeo4j.ClassifierModel;
import org.diffeo4j.DiffeoClassifier;
import org.diffeo4j.DiffeoRegressor;
import org.diffeo4j.GaussianProcess;
import org.diffeo4j.KernelFlow;
import org.diffeo4j.LearnerBuilder;
import org.diffeo4j.Model;
import org.diffeo4j.WarpedGaussianProcess;
import org.diffeo4j.cli.table.TableOptions;
import org.diffeo4j.cli.table.Task;
import org.diffeo4j.cli.table.cell.TextUtils;
import org.diffeo4j.data.Input;
import org.diffeo4j.internal.settings.LearnerType;
import org.diffeo4j.internal.util.EnumLabels;
import org.diffeo4j.options.Method;
import org.diffeo4j.options.ProgressListener;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** Command-line options shared by training and cross-validation. */
public final class TrainingOptions {
    public static final List<LearnerType> LEARNERS =
            List.copyOf(EnumSet.range(LearnerType.FLOW_CLASSIFIER, LearnerType.KERNEL_FLOW));

    @Spec(Spec.Target.MIXEE)
    public CommandSpec spec;

    @Option(
            names = "--target",
            paramLabel = "COLUMNS",
            description = "The column to predict, or last; several for regression. Default: target.")
    public List<String> targets = new ArrayList<>();

    @Option(names = "--task", paramLabel = "NAME", description = "classify or regress. Default: from the target.")
    public @Nullable Task task;

    @Option(
            names = "--method",
            paramLabel = "NAME",
            description = "flow (the default), paper for Younes's Algorithm 1, gp for a Gaussian process,"
                    + " warped-gp for one on a learned warp, or kernel-flow.")
    public MethodName method = MethodName.FLOW;

    @Option(names = "--weight-column", paramLabel = "COLUMN", description = "The rows' weights.")
    public @Nullable String weightColumn;

    @Option(
            names = "--group-column",
            paramLabel = "COLUMN",
            description = "Keep rows with equal values on one side of every split.")
    @Nullable
    String groupColumn;

    @Option(names = "--time-column", paramLabel = "COLUMN", description = "Validate on later rows than are trained on.")
    @Nullable
    String timeColumn;

    @Mixin
    ClassifierOptions classifierOptions = new ClassifierOptions();

    @Mixin
    GraphOptions graphOptions = new GraphOptions();

    @Mixin
    public TableOptions tableOptions = new TableOptions();

    /** Returns the names of the weight, group and time columns that are set, in that order. */
    public List<String> getAuxiliaryColumns() {
        return Stream.of(weightColumn, groupColumn, timeColumn)
                .filter(Objects::nonNull)
                .toList();
    }

    /**
     * Returns the auxiliary columns as inputs for a warm start, which makes no splits and so does not need numeric
     * times.
     */
    public List<Input> getAuxiliaryInputs() {
        return getAuxiliaryColumns().stream()
                .map(name ->
                        new Input(name, name.equals(weightColumn) ? Input.Kind.NUMBER : Input.Kind.TEXT, List.of()))
                .toList();
    }

    /** Rejects options that conflict with the warm-start model, which determines the task and all columns. */
    public void validateWarmStart(Model warmStartModel, CommandLine commandLine) {
        Task modelTask = warmStartModel instanceof ClassifierModel ? Task.CLASSIFY : Task.REGRESS;
        boolean sameTargets = targets.isEmpty()
                || targets.equals(List.of("last"))
                || String.join(",", targets).equals(String.join(",", warmStartModel.targets()));
        if (!sameTargets || (task != null && task != modelTask) || tableOptions.hasColumnOverrides()) {
            throw new ParameterException(
                    commandLine,
                    "a warm start keeps its model's task, target (" + TextUtils.formatList(warmStartModel.targets())
                            + ") and columns; omit --task, --target, --categorical, --numeric, --ignore and --keep");
        }
    }

    /** Rejects options that contradict a Gaussian process, which sets the task to regression. */
    public void resolveTask(CommandLine commandLine) {
        if (method.isGaussianProcess() && task == Task.CLASSIFY) {
            throw new ParameterException(
                    commandLine,
                    "a Gaussian process is for regression; to classify, pass --method flow or kernel-flow");
        }
        if ((method.isGaussianProcess() || method == MethodName.PAPER)
                && spec.commandLine().getParseResult().hasMatchedOption("--validation")) {
            throw new ParameterException(
                    commandLine,
                    "--method " + EnumLabels.format(method)
                            + " learns from the training rows alone; omit --validation");
        }
        task = method.isGaussianProcess() ? Task.REGRESS : task;
    }

    /** Returns a classifier. {@code auxiliaryColumns} are the weight, group and time columns, as named in the file. */
    public DiffeoClassifier createClassifier(
            ResumeOptions resumeOptions,
            List<String> auxiliaryColumns,
            List<String> dateColumns,
            ProgressListener listener) {
        if (method == MethodName.KERNEL_FLOW) {
            return configureBuilder(KernelFlow.builder(), LearnerType.KERNEL_FLOW, auxiliaryColumns, listener)
                    .build()
                    .classifier();
        }
        boolean paper = method == MethodName.PAPER;
        DiffeoClassifier.Builder builder = paper
                ? DiffeoClassifier.builder().method(Method.PAPER)
                : DiffeoClassifier.builder().dateColumns(dateColumns.toArray(String[]::new));
        return resumeOptions
                .applyTo(classifierOptions.applyTo(configureBuilder(
                        builder, paper ? LearnerType.PAPER : LearnerType.FLOW_CLASSIFIER, auxiliaryColumns, listener)))
                .build();
    }

    /** Returns a regressor. {@code auxiliaryColumns} are as for {@link #createClassifier}. */
    public DiffeoRegressor createRegressor(
            ResumeOptions resumeOptions,
            List<String> auxiliaryColumns,
            List<String> dateColumns,
            ProgressListener listener) {
        return switch (method) {
            case PAPER ->
                throw new IllegalArgumentException(
                        "--method paper is for classification, but the task is regression; omit it, or pass --task classify");
            case FLOW ->
                resumeOptions
                        .applyTo(configureBuilder(
                                DiffeoRegressor.builder().dateColumns(dateColumns.toArray(String[]::new)),
                                LearnerType.FLOW_REGRESSOR,
                                auxiliaryColumns,
                                listener))
                        .build();
            case GP ->
                configureBuilder(GaussianProcess.builder(), LearnerType.GAUSSIAN_PROCESS, auxiliaryColumns, listener)
                        .build()
                        .regressor();
            case WARPED_GP ->
                configureBuilder(
                                WarpedGaussianProcess.builder(),
                                LearnerType.WARPED_GAUSSIAN_PROCESS,
                                auxiliaryColumns,
                                listener)
                        .build()
                        .regressor();
            case KERNEL_FLOW ->
                configureBuilder(KernelFlow.builder(), LearnerType.KERNEL_FLOW, auxiliaryColumns, listener)
                        .build()
                        .regressor();
        };
    }

    private <B extends LearnerBuilder<B>> B configureBuilder(
            B builder, LearnerType learner, List<String> auxiliaryColumns, ProgressListener listener) {
        if (!classifierOptions.classWeights.isEmpty() && !CLASS_WEIGHTS.appliesTo(learner)) {
            throw SettingOptions.createNotApplicableException("--class-weight", CLASS_WEIGHTS, learner);
        }
        if (auxiliaryColumns.size() < getAuxiliaryColumns().size()) {
            throw new IllegalArgumentException(
                    "--weight-column must differ from --group-column and --time-column, but they were "
                            + getAuxiliaryColumns());
        }
        Iterator<String> names = auxiliaryColumns.iterator();
        SettingOptions.setIfPresent(weightColumn, _ -> builder.weightColumn(names.next()));
        SettingOptions.setIfPresent(groupColumn, _ -> builder.groupColumn(names.next()));
        SettingOptions.setIfPresent(timeColumn, _ -> builder.timeColumn(names.next()));
        graphOptions.applyTo(builder);
        return SettingOptions.applyOptions(spec, learner, builder)
                .listener(listener)
                .temporaryFolder(tableOptions.getFormatOptions().getTemporaryDirectory());
    }
}
