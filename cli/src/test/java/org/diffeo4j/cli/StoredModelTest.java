package org.diffeo4j.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.diffeo4j.cli.command.CommandResult;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Checks model files of format 1 that the command wrote. The inputs are ambiguous without the notes in those files. */
class StoredModelTest {
    private static final Path FIXTURE_DIRECTORY = Path.of("src/test/resources/format-1");

    @ParameterizedTest
    @ValueSource(strings = {"semicolons", "no-header"})
    void predictGivesRecordedOutput(String name) throws IOException {
        List<String> expected = splitFields(Files.readAllLines(FIXTURE_DIRECTORY.resolve(name + "-expected.csv")));

        List<String> actual = splitFields(CommandResult.execute(
                        "predict",
                        FIXTURE_DIRECTORY.resolve(name + ".safetensors"),
                        FIXTURE_DIRECTORY.resolve(name + "-input.csv"))
                .getOutputLines());

        assertThat(actual).hasSameSizeAs(expected);
        for (int index = 0; index < expected.size(); index++) {
            if (expected.get(index).matches("-?[0-9].*")) {
                assertThat(Double.valueOf(actual.get(index)))
                        .isCloseTo(Double.valueOf(expected.get(index)), within(1e-4));
            } else {
                assertThat(actual.get(index)).isEqualTo(expected.get(index));
            }
        }
    }

    private static List<String> splitFields(List<String> lines) {
        return List.of(String.join(",", lines).split(",", -1));
    }
}
