package org.diffeo4j.cli.command;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.diffeo4j.ClassifierModel;
import org.diffeo4j.DiffeoClassifier;
import org.diffeo4j.cli.option.FileArgumentValidator;
import org.diffeo4j.cli.plot.ClassColorMapping;
import org.diffeo4j.cli.plot.FlowScene;
import org.diffeo4j.cli.plot.PlotFormat;
import org.diffeo4j.cli.report.ErrorFormatter;
import org.diffeo4j.cli.report.ProgressDisplay;
import org.diffeo4j.cli.report.TextTable;
import org.diffeo4j.cli.report.TrainingLog;
import org.diffeo4j.data.Generator;
import org.diffeo4j.data.Sample;
import org.diffeo4j.data.Table;
import org.diffeo4j.options.Scaling;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The {@code demo} subcommand, which compares a flow classifier with logistic regression on two linked tori. */
@Command(name = "demo", description = "Classify two linked tori, which are not linearly separable.")
public final class DemoCommand extends Subcommand {
    private static final int TRAINING_ROW_COUNT = 400;
    private static final int TEST_ROW_COUNT = 2000;
    private static final Path DEFAULT_PLOT_FILE = Path.of("diffeo-demo.svg");

    /** The tori separate early in the flow, so most snapshots are near t = 0. */
    private static final List<Double> SNAPSHOT_TIMES = List.of(0.0, 0.15, 0.3, 1.0);

    @Option(
            names = "--out",
            paramLabel = "IMAGE",
            description = "An .svg or .png file, or a .gif for an animation. Default: diffeo-demo.svg.")
    Path plotFile = DEFAULT_PLOT_FILE;

    @Option(names = "--log", paramLabel = "FILE", description = TrainingLog.OPTION_HELP)
    @Nullable
    Path logFile;

    @Override
    public void run() throws IOException {
        PlotFormat format = callWithUsageErrors(() -> PlotFormat.fromFileName(plotFile, PlotFormat.values()));
        boolean plotEnabled = canWritePlot(new FileArgumentValidator(spec.commandLine()).addOutput(logFile, "log"));
        Sample trainingSet = Generator.TORI.sample(TRAINING_ROW_COUNT, 1),
                testSet = Generator.TORI.sample(TEST_ROW_COUNT, 2);
        context.printMessage("two linked tori: training on " + TRAINING_ROW_COUNT + " points, testing on "
                + TEST_ROW_COUNT + " others");
        ClassifierModel flowModel;
        try (TrainingLog log = new TrainingLog(logFile);
                ProgressDisplay progress = ProgressDisplay.open(context.getErrorOutput(), 1)) {
            flowModel = DiffeoClassifier.builder()
                    .listener(log.wrapListener(progress))
                    .build()
                    .fit(trainingSet.x(), trainingSet.labels());
        }
        ClassifierModel linearModel = createLogisticRegression().fit(trainingSet.x(), trainingSet.labels());
        TextTable table = new TextTable()
                .addRow("classifier", "test error")
                .addRow(
                        "linear (logistic regression)",
                        linearModel.evaluate(testSet.x(), testSet.labels()).error())
                .addRow(
                        "diffeomorphic",
                        flowModel.evaluate(testSet.x(), testSet.labels()).error());
        context.getOutput().write(table.toString());
        if (plotEnabled) {
            context.getOutput().flush();
            FlowScene scene = new FlowScene(
                    flowModel,
                    Table.of(testSet.x()),
                    new ClassColorMapping(List.of("one torus", "the other"), testSet.labels()),
                    "two linked tori: the test points, as the flow moves them");
            format.write(scene.createPlots(format, SNAPSHOT_TIMES), plotFile);
            context.printMessage("saved the flow plot to " + plotFile);
        }
    }

    /** An unwritable default plot file only disables the plot. An unwritable {@code --out} file is an error. */
    private boolean canWritePlot(FileArgumentValidator fileValidator) throws IOException {
        try {
            fileValidator.addOutput(plotFile, "plot");
            return true;
        } catch (IOException exception) {
            if (!plotFile.equals(DEFAULT_PLOT_FILE)) {
                throw exception;
            }
            context.printMessage(ErrorFormatter.formatError(exception) + ", with --out");
            return false;
        }
    }

    /** A very large energy weight and no column warp make the flow the identity, which leaves only the softmax head. */
    static DiffeoClassifier createLogisticRegression() {
        return DiffeoClassifier.builder()
                .energyWeight(1e9)
                .controls(1)
                .steps(1)
                .scaling(Scaling.SHARED)
                .warp(false)
                .search(false)
                .linearRate(0)
                .dummyDimensions(0)
                .noise(0)
                .smoothing(0)
                .ridge(0)
                .batchSize(TRAINING_ROW_COUNT)
                .iterations(500)
                .build();
    }
}
