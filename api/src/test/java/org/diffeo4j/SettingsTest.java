package org.diffeo4j;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.lang.reflect.Executable;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.diffeo4j.data.Table;
import org.diffeo4j.internal.settings.LearnerType;
import org.diffeo4j.internal.settings.Setting;
import org.diffeo4j.internal.settings.SettingCatalog;
import org.diffeo4j.internal.util.DoubleArrays;
import org.diffeo4j.options.Formation;
import org.diffeo4j.options.Graph;
import org.diffeo4j.options.Method;
import org.diffeo4j.simd.Precision;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Every setting takes effect, or is rejected by name. */
class SettingsTest {
    private static final int ROW_COUNT = 120;

    private final double[] x = new SplittableRandom(1).doubles(ROW_COUNT, -1, 1).toArray();
    private final double[][] rows = DoubleArrays.toColumnMatrix(x);
    private final double[] y =
            Arrays.stream(x).map(value -> Math.sin(3 * value)).toArray();
    private final int[] labels =
            Arrays.stream(x).mapToInt(value -> value > 0 ? 1 : 0).toArray();

    @ParameterizedTest
    @EnumSource(LearnerType.class)
    void eachOptionHasABuilderMethodOfTheSameName(LearnerType learner) {
        FitBuilder<?> builder = switch (learner) {
            case FLOW_CLASSIFIER, PAPER -> DiffeoClassifier.builder();
            case FLOW_REGRESSOR -> DiffeoRegressor.builder();
            case GAUSSIAN_PROCESS -> GaussianProcess.builder();
            case WARPED_GAUSSIAN_PROCESS -> WarpedGaussianProcess.builder();
            case KERNEL_FLOW -> KernelFlow.builder();
            case REGISTRATION -> LandmarkRegistration.builder();
            case FORECASTER -> Forecaster.builder();
        };
        assertThat(Arrays.stream(builder.getClass().getMethods()).map(Executable::getName))
                .containsAll(SettingCatalog.getDeclarations(learner).stream()
                        .filter(setting -> setting.getDescription() != null)
                        .map(Setting::getName)
                        .toList());
    }

    @Test
    void rangeErrorNamesSettingAndValue() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> DiffeoClassifier.builder().batchSize(0))
                .withMessageContainingAll("batchSize", "1048576", " 0");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> DiffeoClassifier.builder().decay(Double.NaN))
                .withMessageContainingAll("decay", "NaN");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Forecaster.builder().period(1))
                .withMessageContaining("period");
    }

    @Test
    void negativeZeroIsAcceptedAsZero() {
        assertThat(DiffeoClassifier.builder()
                        .graph(Graph.chain())
                        .decay(-0.0)
                        .buildSettings()
                        .get(SettingCatalog.DECAY)
                        .toString())
                .isEqualTo("0.0");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> DiffeoClassifier.builder().decay(-Double.MIN_VALUE))
                .withMessageContaining("decay");
    }

    @Test
    void buildRejectsIgnoredSettingByName() {
        Map<String, DiffeoClassifier.Builder> builders = Map.of(
                "learningRate", DiffeoClassifier.builder().method(Method.PAPER).learningRate(1),
                "search", DiffeoClassifier.builder().method(Method.PAPER).search(true),
                "decay", DiffeoClassifier.builder().graph(Graph.chain()).decay(1),
                "linearRate",
                        DiffeoClassifier.builder()
                                .formation(Formation.of().resNet(1))
                                .linearRate(1),
                "controls",
                        DiffeoClassifier.builder()
                                .formation(Formation.of().resNet(1))
                                .controls(9),
                "pooling", DiffeoClassifier.builder().pooling(2));
        builders.forEach((name, builder) -> assertThatIllegalArgumentException()
                .isThrownBy(builder::build)
                .withMessageStartingWith(name + " must"));
    }

    @Test
    void fitRejectsValidationRowsWhenLearnerIgnoresThem() {
        Table table = Table.builder().numbers("x", x).numbers("y", y).build();
        assertThatIllegalArgumentException()
                .isThrownBy(() -> GaussianProcess.builder().build().regressor().fit(table, List.of("y"), table))
                .withMessageContaining("does not use validation rows");
    }

    @Test
    void builtLearnerIsUnaffectedByLaterBuilderCalls() {
        DiffeoClassifier.Builder builder =
                DiffeoClassifier.builder().search(false).iterations(2).seed(5);
        DiffeoClassifier learner = builder.build();
        builder.seed(6).classWeight("absent", 2);
        assertThat(learner.fit(rows, labels).settings()).containsEntry("seed", "5");
    }

    @Test
    void warmStartUsesGivenPrecisionInEitherOrder() {
        ClassifierModel model =
                DiffeoClassifier.builder().search(false).iterations(2).build().fit(rows, labels);
        for (DiffeoClassifier.Builder builder : List.of(
                DiffeoClassifier.builder().precision(Precision.FLOAT64).warmStart(model),
                DiffeoClassifier.builder().warmStart(model).precision(Precision.FLOAT64))) {
            ClassifierModel doubleModel = builder.iterations(2).build().fit(rows, labels);
            assertThat(doubleModel.settings()).containsEntry("precision", "float64");
            assertThat(DiffeoClassifier.builder()
                            .warmStart(doubleModel)
                            .iterations(1)
                            .build()
                            .fit(rows, labels)
                            .settings())
                    .containsEntry("precision", "float64");
        }
    }

    @Test
    void crossValidateAcceptsClassWeightWhenFoldLacksThatClass() {
        String[] text = Arrays.stream(labels).mapToObj(Integer::toString).toArray(String[]::new);
        text[0] = "rare";
        Table table = Table.builder().numbers("x", x).text("label", text).build();
        DiffeoClassifier.Builder builder =
                DiffeoClassifier.builder().search(false).iterations(200).classWeight("rare", 3);
        assertThat(builder.build().crossValidate(table, "label", 3).error()).isLessThan(0.15);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> builder.classWeight("absent", 2).build().crossValidate(table, "label", 3))
                .withMessageContaining("\"absent\" has a class weight");
    }

    @Test
    void kernelFlowWithTimeColumnTrainsOnLargestFold() {
        // Only rows after the first sixth, which is the smallest fold, show that the second column is irrelevant.
        double[] noise = new SplittableRandom(2).doubles(ROW_COUNT, -1, 1).toArray();
        double[] targets = IntStream.range(0, ROW_COUNT)
                .mapToDouble(row -> row < ROW_COUNT / 6 ? Math.sin(3 * noise[row]) : y[row])
                .toArray();
        Table table = Table.builder()
                .numbers("x", x)
                .numbers("noise", noise)
                .numbers("y", targets)
                .numbers("time", IntStream.range(0, ROW_COUNT).asDoubleStream().toArray())
                .build();
        RegressorModel model =
                KernelFlow.builder().timeColumn("time").iterations(20).build().fitRegressor(table, "y");
        assertThat(model.evaluate(
                                Arrays.stream(x)
                                        .mapToObj(value -> new double[] {value, 0.5})
                                        .toArray(double[][]::new),
                                y)
                        .rmse())
                .isLessThan(0.3);
    }
}
