package org.diffeo4j.cli.command;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.diffeo4j.LandmarkRegistration;
import org.diffeo4j.RegressorModel;
import org.diffeo4j.cli.option.FileArgumentValidator;
import org.diffeo4j.cli.option.SettingOptions;
import org.diffeo4j.cli.report.ProgressDisplay;
import org.diffeo4j.cli.table.LandmarkFile;
import org.diffeo4j.cli.table.format.FormatOptions;
import org.diffeo4j.data.Table;
import org.diffeo4j.internal.settings.LearnerType;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The {@code register} subcommand, which fits a diffeomorphism that maps source landmarks to target landmarks. */
@Command(
        name = "register",
        description = {
            "Fit a smooth warp from source landmarks to target landmarks.",
            "Use transform to apply it to other points."
        })
public final class RegisterCommand extends Subcommand {
    @Parameters(index = "0", paramLabel = "SOURCE", description = "A table with one row per source landmark.")
    String sourceArgument;

    @Parameters(
            index = "1",
            paramLabel = "TARGET",
            description = "The target landmarks, matched by row order or by identifier.")
    String targetArgument;

    @Option(names = "--model", required = true, paramLabel = "FILE", description = "The output model file.")
    Path modelFile;

    @Option(
            names = "--columns",
            split = ",",
            paramLabel = "COLUMNS",
            description = "The coordinate columns. Default: all numeric columns except identifiers.")
    List<String> columnNames = new ArrayList<>();

    @Mixin
    FormatOptions formatOptions;

    @Override
    public List<LearnerType> getLearners() {
        return List.of(LearnerType.REGISTRATION);
    }

    @Override
    public void run() throws IOException {
        LandmarkRegistration.Builder builder = callWithUsageErrors(
                () -> SettingOptions.applyOptions(spec, LearnerType.REGISTRATION, LandmarkRegistration.builder()));
        callWithUsageErrors(builder::build);
        new FileArgumentValidator(spec.commandLine())
                .addInputTable(sourceArgument)
                .addInputTable(targetArgument)
                .addOutput(modelFile, "model");
        LandmarkFile sourceFile = LandmarkFile.read(
                resolveDataFile(sourceArgument), columnNames, List.of(), formatOptions, context::printMessage);
        LandmarkFile targetFile = LandmarkFile.read(
                resolveDataFile(targetArgument),
                columnNames,
                sourceFile.getCoordinateNames(),
                formatOptions,
                context::printMessage);
        Table targetPoints = targetFile.pairWith(sourceFile, context::printMessage);
        RegressorModel model;
        try (ProgressDisplay progress = ProgressDisplay.open(context.getErrorOutput(), 1)) {
            model = builder.listener(progress).build().fit(sourceFile.points(), targetPoints);
        }
        model.save(modelFile);
        Map<String, String> settings = model.settings();
        context.printMessage("saved " + modelFile + "; the root mean square error is " + settings.get("rms-error")
                + ", and the tolerance is " + settings.get("tolerance"));
    }
}
