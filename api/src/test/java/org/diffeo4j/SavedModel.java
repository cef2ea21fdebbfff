package org.diffeo4j;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.diffeo4j.testing.ModelTestUtils.predictFlatOutputs;
import static org.diffeo4j.testing.TableFixtures.TARGET;
import static org.diffeo4j.testing.TableFixtures.TRAINING_SET;
import static org.diffeo4j.testing.TableFixtures.selectRows;
import static org.diffeo4j.testing.TableFixtures.withCell;
import static org.diffeo4j.testing.TableFixtures.withText;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import org.diffeo4j.data.Table;
import org.diffeo4j.options.Graph;
import org.diffeo4j.simd.Precision;
import org.diffeo4j.testing.KernelFixtures;
import org.diffeo4j.testing.LearnerFixture;

/** Stored model files of each type, with the predictions recorded when they were written. */
enum SavedModel {
    FLOW_CLASSIFIER,
    PAPER_CLASSIFIER,
    TWO_TARGET_REGRESSOR,
    GAUSSIAN_PROCESS,
    PROCESS_ON_CONTROLS,
    KERNEL_FLOW,
    WARPED_PROCESS,
    FORMATION,
    INVERTIBLE,
    EQUIVARIANT;

    private static final Table QUERY_ROWS = Table.builder()
            .numbers("x0", new double[] {0.1, 2.5, -1.2, Double.NaN, 40})
            .numbers("x1", new double[] {-0.3, 0.4, 0.9, 2.2, Double.NaN})
            .text("shop", new String[] {"north", "south", null, "unseen", "north"})
            .build();

    /**
     * Writes the files missing from the directory {@code arguments[0]}. Existing files are never replaced, because they
     * test backward compatibility.
     */
    public static void main(String[] arguments) throws IOException {
        for (SavedModel savedModel : values()) {
            Path file = Path.of(arguments[0], savedModel.getBaseName() + ".safetensors");
            if (!Files.exists(file)) {
                Model model = savedModel.fitModel();
                model.save(file);
                Files.write(file.resolveSibling(savedModel.getBaseName() + ".txt"), toLines(computePredictions(model)));
                if (model instanceof GaussianProcessModel process) {
                    Files.write(
                            file.resolveSibling(savedModel.getBaseName() + "-sd.txt"),
                            toLines(computeStandardDeviations(process)));
                }
            }
        }
    }

    static double[] computePredictions(Model model) {
        return predictFlatOutputs(model, QUERY_ROWS);
    }

    /** Returns a Gaussian process's standard deviations at the rows of {@link #computePredictions}. */
    static double[] computeStandardDeviations(GaussianProcessModel model) {
        return model.standardDeviation(QUERY_ROWS);
    }

    /** Like {@link #computePredictions}, but repeats the rows so that the batch code path is used. */
    static double[] computeBatchPredictions(Model model) {
        return Arrays.copyOf(
                predictFlatOutputs(model, selectRows(QUERY_ROWS, 100, row -> row % QUERY_ROWS.rows())),
                computePredictions(model).length);
    }

    byte[] readModelBytes() throws IOException {
        return readResource(".safetensors");
    }

    double[] readExpectedPredictions() throws IOException {
        return readNumbers(".txt");
    }

    double[] readExpectedStandardDeviations() throws IOException {
        return readNumbers("-sd.txt");
    }

    private static List<String> toLines(double[] values) {
        return Arrays.stream(values).mapToObj(Double::toString).toList();
    }

    private double[] readNumbers(String suffix) throws IOException {
        return new String(readResource(suffix), UTF_8)
                .lines()
                .mapToDouble(Double::parseDouble)
                .toArray();
    }

    private Model fitModel() {
        Table mixedTypeTable = withText(
                withCell(TRAINING_SET, "x0", 3, Double.NaN),
                "shop",
                row -> row % 7 == 0 ? null : row % 3 == 0 ? "north" : "south");
        return switch (this) {
            case FLOW_CLASSIFIER ->
                LearnerFixture.createFlowBuilder()
                        .warp(true)
                        .build()
                        .fit(withText(mixedTypeTable, TARGET, row -> row % 2 == 0 ? "disc" : "ring"), TARGET);
            case PAPER_CLASSIFIER -> LearnerFixture.PAPER.fit(selectRows(TRAINING_SET, 30, row -> row));
            case TWO_TARGET_REGRESSOR ->
                LearnerFixture.createRegressorBuilder()
                        .precision(Precision.FLOAT64)
                        .warp(false)
                        .build()
                        .fit(TRAINING_SET, List.of(TARGET, "x1"));
            case GAUSSIAN_PROCESS ->
                LearnerFixture.createProcessBuilder()
                        .kernel(KernelFixtures.createCompositeKernel())
                        .build()
                        .fit(selectRows(TRAINING_SET, 30, row -> row), TARGET);
            case PROCESS_ON_CONTROLS -> LearnerFixture.PROCESS_ON_CONTROLS.fit(mixedTypeTable);
            case KERNEL_FLOW -> LearnerFixture.KERNEL_FLOW.fit(TRAINING_SET, settings -> settings.iterations(2));
            case WARPED_PROCESS ->
                LearnerFixture.createWarpedProcessBuilder()
                        .steps(1)
                        .flowControls(4)
                        .shooting(true)
                        .build()
                        .fit(selectRows(TRAINING_SET, 20, row -> row), TARGET);
            case FORMATION -> LearnerFixture.FORMATION.fit(TRAINING_SET);
            case INVERTIBLE ->
                LearnerFixture.createFlowBuilder()
                        .invertible(true)
                        .affine(true)
                        .build()
                        .fit(TRAINING_SET, TARGET);
            case EQUIVARIANT ->
                LearnerFixture.createFlowBuilder()
                        .equivariant(Graph.chain())
                        .steps(1)
                        .build()
                        .fit(TRAINING_SET, TARGET);
        };
    }

    private String getBaseName() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    private byte[] readResource(String suffix) throws IOException {
        try (InputStream in = SavedModel.class.getResourceAsStream("/models/" + getBaseName() + suffix)) {
            return in.readAllBytes();
        }
    }
}
