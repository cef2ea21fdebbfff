package org.diffeo4j.cli.command;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.diffeo4j.ClassifierModel;
import org.diffeo4j.GaussianProcessModel;
import org.diffeo4j.Model;
import org.diffeo4j.RegressorModel;
import org.diffeo4j.cli.report.OutputSpec;
import org.diffeo4j.cli.table.format.ResultWriter;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The {@code predict} subcommand, which writes the prediction of each row as CSV. */
@Command(name = "predict", description = "Write a prediction for each row of a table, as CSV.")
public final class PredictCommand extends StreamingCommand {
    @Option(names = "--gradient", description = "Add the derivative of the prediction with respect to each input.")
    boolean includeGradient;

    @Override
    OutputSpec createOutputSpec(Model model) {
        return includeGradient
                ? appendGradientColumns(createPredictionSpec(model), model)
                : createPredictionSpec(model);
    }

    private static OutputSpec appendGradientColumns(OutputSpec baseSpec, Model model) {
        List<String> gradientColumns = OutputSpec.createTargetColumnNames("d", model.targets()).stream()
                .flatMap(prefix -> getInputNames(model).stream().map(name -> prefix + "_" + name))
                .toList();
        return new OutputSpec(
                Stream.concat(baseSpec.columnNames().stream(), gradientColumns.stream())
                        .toList(),
                table -> switch (model) {
                    case ClassifierModel classifier ->
                        concatenateColumns(baseSpec.evaluator().apply(table), classifier.gradient(table));
                    case RegressorModel regressor ->
                        IntStream.range(0, model.targets().size())
                                .mapToObj(target -> regressor.gradient(table, target))
                                .reduce(baseSpec.evaluator().apply(table), PredictCommand::concatenateColumns);
                },
                (row, writer) -> {
                    baseSpec.rowWriter().accept(Arrays.copyOf(row, row.length - gradientColumns.size()), writer);
                    OutputSpec.writeDoubles(
                            Arrays.copyOfRange(row, row.length - gradientColumns.size(), row.length), writer);
                });
    }

    private static double[][] concatenateColumns(double[][] left, double[][] right) {
        return IntStream.range(0, left.length)
                .mapToObj(i -> DoubleStream.concat(Arrays.stream(left[i]), Arrays.stream(right[i]))
                        .toArray())
                .toArray(double[][]::new);
    }

    private static OutputSpec createPredictionSpec(Model model) {
        return switch (model) {
            case ClassifierModel classifier -> createClassifierSpec(classifier);
            case GaussianProcessModel gaussianProcess -> createGaussianProcessSpec(gaussianProcess);
            case RegressorModel regressor -> createRegressorSpec(regressor);
        };
    }

    private static OutputSpec createClassifierSpec(ClassifierModel model) {
        List<String> columns = new ArrayList<>(List.of(OutputSpec.PREDICTION_COLUMN));
        model.classes().forEach(label -> columns.add("p_" + label));
        BiConsumer<double[], ResultWriter> numberWriter = OutputSpec.selectNumberWriter(model);
        // The label is derived from the probabilities, because predictLabels would run the flow a second time.
        return new OutputSpec(columns, model::probabilities, (probabilities, writer) -> {
            writer.addText(model.classes().get(argMax(probabilities)));
            numberWriter.accept(probabilities, writer);
        });
    }

    private static OutputSpec createRegressorSpec(RegressorModel model) {
        // Written as doubles for every model precision, because a target's mean may be much larger than its standard
        // deviation.
        return new OutputSpec(
                OutputSpec.createTargetColumnNames(OutputSpec.PREDICTION_COLUMN, model.targets()),
                model::predictAll,
                OutputSpec::writeDoubles);
    }

    private static OutputSpec createGaussianProcessSpec(GaussianProcessModel model) {
        return new OutputSpec(
                OutputSpec.createMeanAndSdColumnNames(model.targets()),
                table -> concatenateColumns(model.predictAll(table), model.standardDeviations(table)),
                OutputSpec::writeDoubles);
    }

    private static int argMax(double[] probabilities) {
        int maxIndex = 0;
        for (int k = 1; k < probabilities.length; k++) {
            maxIndex = probabilities[k] > probabilities[maxIndex] ? k : maxIndex;
        }
        return maxIndex;
    }
}
