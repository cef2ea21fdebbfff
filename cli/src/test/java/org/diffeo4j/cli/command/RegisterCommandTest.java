package org.diffeo4j.cli.command;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests the {@code register} command. */
class RegisterCommandTest {
    private static final String SOURCE_CSV = "id,x,y\n1,0,0\n2,1,0\n3,0,1\n4,1,1\n5,0.5,0.5\n";
    private static final String TARGET_CSV = "id,x,y\n1,0,0\n2,1,0\n3,0,1\n4,1,1\n5,0.7,0.6\n";

    @TempDir
    Path directory;

    @Test
    void transformMapsSourceLandmarkToTarget() throws IOException {
        String[] cells = registerAndTransform(TARGET_CSV).get(5).split(",", -1);
        assertThat(Arrays.stream(cells).mapToDouble(Double::parseDouble).toArray())
                .containsExactly(new double[] {0.7, 0.6}, within(1e-8));
    }

    @Test
    void registerMatchesRowsByIdAndColumnsByName() throws IOException {
        assertThat(registerAndTransform("Landmarks\n\nid;y;x\n5;0,6;0,7\n1;0;0\n2;0;1\n\n3;1;0\n4;1;1\n"))
                .isEqualTo(registerAndTransform(TARGET_CSV));
    }

    @Test
    void registerRejectsInvalidFilesAndOptions() throws IOException {
        runRegister(TARGET_CSV.replace("5,0.7,0.6\n", ""), "--seed 1").assertFailure(1, "\"5\" is only in the source");
        runRegister("x,y\n0,0\n1,1\n", "--seed 1").assertFailure(1, "5 points", "2 of 2");
        runRegister(TARGET_CSV.replace("0.7", "far"), "--seed 1").assertFailure(1, "\"far\"");
        runRegister(TARGET_CSV.replace("0.7", ""), "--seed 1").assertFailure(1, "target row 4", "missing");
        runRegister(TARGET_CSV, "--tolerance -1").assertFailure(2, "tolerance must be");
        runRegister(TARGET_CSV, "--shooting --kernel matern1").assertFailure(2, "matern2");
        assertThat(directory.resolve("model")).doesNotExist();
    }

    @Test
    void registrationModelRejectsMissingCoordinatesAndEvaluation() throws IOException {
        registerAndTransform(TARGET_CSV);
        CommandResult.executeWithInput("x,y\n1,2\n,3\n", "transform", directory.resolve("model"), "-")
                .assertFailure(1, "\"x\"", "missing");
        CommandResult.executeWithInput(SOURCE_CSV, "evaluate", directory.resolve("model"), "-")
                .assertFailure(1, "registration");
    }

    private List<String> registerAndTransform(String targetCsv) throws IOException {
        runRegister(targetCsv, "--tolerance 0").assertSuccess();
        return CommandResult.executeWithInput(SOURCE_CSV, "transform", directory.resolve("model"), "-")
                .getOutputLines();
    }

    private CommandResult runRegister(String targetCsv, String options) throws IOException {
        Path file = Files.writeString(directory.resolve("target.csv"), targetCsv);
        return CommandResult.executeWithInput(
                SOURCE_CSV, "register -", file, "--model", directory.resolve("model"), options);
    }
}
