package org.diffeo4j;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.diffeo4j.testing.ModelTestUtils.predictFlatOutputs;
import static org.diffeo4j.testing.TableFixtures.generateRing;
import static org.diffeo4j.testing.TableFixtures.withNumbers;
import static org.diffeo4j.testing.TableFixtures.withText;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.diffeo4j.data.Input;
import org.diffeo4j.data.Table;
import org.diffeo4j.internal.store.ModelFile;
import org.diffeo4j.internal.store.Node;
import org.diffeo4j.internal.store.TreeMutator;
import org.diffeo4j.pde.Recovery;
import org.diffeo4j.testing.PredictorAdapter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Tests backward compatibility and validation when loading stored model files. */
class SavedModelTest {
    @ParameterizedTest
    @EnumSource(SavedModel.class)
    void storedModelReproducesRecordedPredictions(SavedModel savedModel) throws IOException {
        Model model = Model.load(savedModel.readModelBytes());
        assertThat(SavedModel.computePredictions(model))
                .containsExactly(savedModel.readExpectedPredictions(), within(1e-4));
        assertThat(SavedModel.computeBatchPredictions(model))
                .containsExactly(savedModel.readExpectedPredictions(), within(1e-4));
    }

    @ParameterizedTest
    @EnumSource(names = {"GAUSSIAN_PROCESS", "PROCESS_ON_CONTROLS", "WARPED_PROCESS"})
    void storedModelReproducesRecordedStandardDeviations(SavedModel savedModel) throws IOException {
        assertThat(SavedModel.computeStandardDeviations(GaussianProcessModel.load(savedModel.readModelBytes())))
                .containsExactly(savedModel.readExpectedStandardDeviations(), within(1e-6));
    }

    @Test
    void loadNamesCorrectClassWhenModelTypeDiffers() {
        assertThatThrownBy(() -> RegressorModel.load(SavedModel.FLOW_CLASSIFIER.readModelBytes()))
                .isInstanceOf(IOException.class)
                .hasMessageContaining("load it with ClassifierModel");
        assertThatThrownBy(() -> ForecastModel.load(SavedModel.FLOW_CLASSIFIER.readModelBytes()))
                .hasMessageContaining("load it with ClassifierModel");
        assertThatThrownBy(() -> Recovery.load(SavedModel.FLOW_CLASSIFIER.readModelBytes()))
                .hasMessageContaining("load it with ClassifierModel");
    }

    @ParameterizedTest
    @EnumSource(SavedModel.class)
    void mutatedModelIsRejectedOrStillPredicts(SavedModel savedModel) throws IOException {
        List<Node> mutants = TreeMutator.generateMutants(ModelFile.read(savedModel.readModelBytes()));
        List<String> failures = new ArrayList<>();
        int rejectedCount = 0;
        for (Node mutant : mutants) {
            ByteArrayOutputStream file = new ByteArrayOutputStream();
            ModelFile.write(mutant, file);
            try {
                assertPredictionsAreFinite(Model.load(file.toByteArray()));
            } catch (IOException exception) {
                assertThat(exception).hasMessageMatching("(?s).*(does not hold a valid model|was altered).*");
                rejectedCount++;
            } catch (RuntimeException | AssertionError failure) {
                failures.add(failure.toString());
            }
        }
        assertThat(failures).isEmpty();
        assertThat(rejectedCount).isGreaterThan(mutants.size() / 2);
    }

    /** Predicts through the single-row and batch paths, using the inputs that the mutated model declares. */
    private static void assertPredictionsAreFinite(Model model) {
        PredictorAdapter.of(model);
        for (int rowCount : new int[] {2, 64}) {
            Table table = generateRing(rowCount, 1);
            for (Input input : model.inputs()) {
                table = input.kind() == Input.Kind.TEXT
                        ? withText(table, input.name(), row -> row == 0 ? null : "north")
                        : withNumbers(table, input.name(), row -> row == 0 ? Double.NaN : (row - 30) * 0.4);
            }
            assertThat(Arrays.stream(predictFlatOutputs(model, table)).allMatch(Double::isFinite))
                    .as("finite")
                    .isTrue();
        }
    }
}
