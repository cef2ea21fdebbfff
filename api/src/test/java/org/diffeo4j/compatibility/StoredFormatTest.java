package org.diffeo4j.compatibility;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.diffeo4j.DiffeoRegressor;
import org.diffeo4j.Model;
import org.diffeo4j.RegressorModel;
import org.diffeo4j.options.Progress;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Checks, through the public API only, that files of model format 1 and checkpoint format 1 remain usable. */
class StoredFormatTest {
    private static final double TOLERANCE = 1e-4;

    @ParameterizedTest
    @EnumSource
    void storedModelGivesRecordedOutputs(ModelFixture fixture) throws IOException {
        assertThat(fixture.computeOutputs(FixtureFiles.readBytes(fixture, ".safetensors")))
                .containsExactly(FixtureFiles.readExpectedOutputs(fixture), within(TOLERANCE));
    }

    @ParameterizedTest
    @EnumSource
    void storedModelSavesToIdenticalBytes(ModelFixture fixture) throws IOException {
        byte[] file = FixtureFiles.readBytes(fixture, ".safetensors");
        assertThat(fixture.loadAndSave(file)).isEqualTo(file);
    }

    @ParameterizedTest
    @EnumSource
    void storedCheckpointResumesToUninterruptedModel(CheckpointFixture fixture, @TempDir Path directory)
            throws IOException {
        Path file = Files.write(directory.resolve("checkpoint"), FixtureFiles.readBytes(fixture, ".checkpoint"));
        List<Progress> reports = new ArrayList<>();

        Model model = fixture.fitModel(builder -> builder.checkpoint(file).listener(reports::add));

        // A run that started again would first report a fraction near 0.
        assertThat(reports).extracting(Progress::phase).containsOnly("training");
        assertThat(reports.getFirst().fraction()).isBetween(CheckpointFixture.STOP_FRACTION, 0.95);
        assertThat(FixtureData.predictTestRows(model))
                .containsExactly(FixtureFiles.readExpectedOutputs(fixture), within(TOLERANCE));
        for (String line : FixtureFiles.readLines(fixture, ".settings")) {
            String[] entry = line.split("=", 2);
            String key = entry[0],
                    expected = entry[1],
                    actual = model.settings().get(key);
            if (key.equals("temperature") || key.equals("validation-error")) {
                assertThat(Double.valueOf(actual)).as(key).isCloseTo(Double.valueOf(expected), within(10 * TOLERANCE));
            } else {
                assertThat(actual).as(key).isEqualTo(expected);
            }
        }
    }

    @Test
    void storedKernelHeadIsConditionedOnNewRows() throws IOException {
        RegressorModel model =
                (RegressorModel) Model.load(FixtureFiles.readBytes(ModelFixture.KERNEL_HEAD_REGRESSOR, ".safetensors"));
        SplittableRandom random = new SplittableRandom(1);
        double[][] x = Stream.generate(
                        () -> random.doubles(model.inputs().size(), -1, 1).toArray())
                .limit(200)
                .toArray(double[][]::new);
        double[] y = Arrays.stream(model.predict(x)).map(value -> value + 1).toArray();
        RegressorModel updated =
                DiffeoRegressor.builder().seed(2).warmStart(model).build().fit(x, y);
        assertThat(updated.evaluate(x, y).rmse()).isLessThan(0.5);
        assertThat(updated.settings())
                .containsEntry("seed", "2")
                .containsEntry("kernel-head", "true")
                .containsEntry(
                        "rows",
                        String.valueOf(200 + Integer.parseInt(model.settings().get("rows"))));
        assertThatThrownBy(() ->
                        DiffeoRegressor.builder().warmStart(model).iterations(5).build())
                .hasMessageContaining("iterations must not be set: the warm-start model has a kernel head");
    }
}
