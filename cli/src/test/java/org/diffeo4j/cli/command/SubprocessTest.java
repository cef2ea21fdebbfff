package org.diffeo4j.cli.command;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.Writer;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;
import org.diffeo4j.cli.Main;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Tests the command in a child process that is killed or has limited disk space or heap. */
@DisabledOnOs(OS.WINDOWS)
class SubprocessTest {
    private static final String TRAINING_OPTIONS = "--target sold --ignore price,cost --search false --controls 16";

    /** The run has only a few steps, so it is faster on the scalar path, which needs no optimizing compiler. */
    private static final String FILE_SIZE_LIMIT_SCRIPT =
            "ulimit -f 2; export JAVA_TOOL_OPTIONS=-XX:TieredStopAtLevel=1;";

    @TempDir
    Path directory;

    @TempDir
    Path logDirectory;

    private Path data;
    private Path model;
    private Path checkpoint;

    @BeforeEach
    void writeData() throws IOException {
        data = SalesDataset.writeCsv(directory.resolve("shop.csv"), 1);
        model = directory.resolve("model");
        checkpoint = directory.resolve("model.checkpoint");
    }

    @Test
    void resumeProducesIdenticalModelAfterSigkillAndSigterm() throws Exception {
        String options = TRAINING_OPTIONS + " --iterations 3000";
        Path referenceModel = logDirectory.resolve("alone");
        CommandResult.execute("train", data, "--model", referenceModel, options).assertSuccess();

        Process killedProcess = startProcess("", "train", data, "--model", model, options, "--checkpoint-every 1ms");
        waitUntil(killedProcess, () -> Files.exists(checkpoint));
        killedProcess.destroyForcibly().waitFor();
        CommandResult.execute("train", data, "--model", model, options).assertFailure(2, "pass --resume");
        CommandResult.execute("train", data, "--model", model, options, "--resume --seed 1")
                .assertFailure(1, "seed was 0, and is now 1");

        byte[] firstCheckpoint = Files.readAllBytes(checkpoint);
        // A fit first deletes the temporary files of a killed writer, so the deletion of this file shows that it has
        // started.
        Path staleTempFile = createStaleTempFile();
        Process terminatedProcess =
                startProcess("", "train", data, "--model", model, options, "--resume --checkpoint-every 1h");
        waitUntil(terminatedProcess, () -> !Files.exists(staleTempFile));
        terminatedProcess.toHandle().destroy();
        awaitResult(terminatedProcess).assertFailure(143, "interrupted", "--resume to continue from " + checkpoint);
        assertThat(Files.readAllBytes(checkpoint)).isNotEqualTo(firstCheckpoint);

        CommandResult.execute("train", data, "--model", model, options, "--resume")
                .assertSuccess();
        assertThat(model).hasSameBinaryContentAs(referenceModel);
        assertThat(directory.toFile().list()).containsExactlyInAnyOrder("shop.csv", "model");
    }

    /** A file size limit makes a write fail partway, which simulates a full disk. */
    @Test
    void trainReportsErrorAndPreservesFilesWhenDiskIsFull() throws Exception {
        // This run also extracts OpenBLAS, which would fail under the file size limit.
        CommandResult.execute("train", data, "--model", model, TRAINING_OPTIONS, "--iterations 5")
                .assertSuccess();
        byte[] originalBytes = Files.readAllBytes(model);
        Object[] trainArguments = {"train", data, "--model", model, TRAINING_OPTIONS, "--iterations 6"};
        awaitResult(startProcess(FILE_SIZE_LIMIT_SCRIPT, trainArguments))
                .assertFailure(1, "cannot write the model to " + model, "is unchanged");
        awaitResult(startProcess(FILE_SIZE_LIMIT_SCRIPT, trainArguments, "--checkpoint-every 0.001ms"))
                .assertFailure(1, "cannot write the checkpoint " + checkpoint);
        awaitResult(startProcess(
                        FILE_SIZE_LIMIT_SCRIPT,
                        "train",
                        data,
                        "--model",
                        model,
                        "--warm-start",
                        model,
                        "--temporary-folder",
                        directory))
                .assertFailure(1, "cannot write the rows to a temporary file in " + directory);
        assertThat(model).hasBinaryContent(originalBytes);
        assertThat(directory.toFile().list()).containsExactlyInAnyOrder("shop.csv", "model");
    }

    @Test
    void trainStreamsSortedStandardInputLargerThanHeap() throws Exception {
        int rowCount = 300_000;
        try (Writer out = Files.newBufferedWriter(data)) {
            out.write(
                    "a,b," + IntStream.range(0, 26).mapToObj(k -> "c" + k + ",").collect(Collectors.joining())
                            + "town,target\n");
            for (int row = 0; row < rowCount; row++) {
                int label = 2 * row / rowCount;
                out.write(row % 5 + 5 * label + "," + row % 3 + ",7".repeat(26) + ",t" + 4 * row / rowCount + ",k"
                        + label + "\n");
            }
        }
        Object[] trainArguments = {
            "train - --model", model, "--temporary-folder", directory, "--search false", CommandResult.FAST_FIT_OPTIONS
        };
        String stdinRedirect = "exec <'" + data + "';";
        assertThat(awaitResult(startProcess(stdinRedirect, trainArguments))
                        .assertSuccess()
                        .err())
                .contains(rowCount + " rows", "town (4)");
        CommandResult evaluation = awaitResult(startProcess(stdinRedirect, "evaluate", model, "- --json"));
        assertThat(evaluation.parseJson().get("rows").asInt()).isEqualTo(rowCount);
        assertThat(evaluation.parseJson().get("error").asDouble()).isZero();
        assertThat(directory.toFile().list()).containsExactlyInAnyOrder("shop.csv", "model");
    }

    private Path createStaleTempFile() throws IOException {
        CRC32C hash = new CRC32C();
        hash.update("model.checkpoint".getBytes(StandardCharsets.UTF_8));
        return Files.createFile(directory.resolve(".diffeo4j-" + Long.toHexString(hash.getValue()) + "-0.tmp"));
    }

    /** Runs {@code shellPrefix} in bash, and then starts the command with a 64 MB heap. */
    private Process startProcess(String shellPrefix, Object... arguments) throws IOException {
        List<String> command = new ArrayList<>(List.of("bash", "-c", shellPrefix + " exec \"$@\"", "bash"));
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
        Collections.addAll(
                command,
                "@../config/jit.flags",
                "-Xmx64m",
                "-XX:+UseSerialGC",
                "-XX:MaxNewSize=8m",
                "-XX:-UsePerfData");
        Collections.addAll(command, "-cp", System.getProperty("java.class.path"), Main.class.getName());
        Collections.addAll(command, CommandResult.splitArguments(arguments));
        return new ProcessBuilder(command)
                .redirectOutput(logDirectory.resolve("out").toFile())
                .redirectError(logDirectory.resolve("err").toFile())
                .start();
    }

    private CommandResult awaitResult(Process process) throws IOException, InterruptedException {
        return new CommandResult(
                process.waitFor(),
                Files.readString(logDirectory.resolve("out")),
                Files.readString(logDirectory.resolve("err")));
    }

    private static void waitUntil(Process process, BooleanSupplier condition) throws InterruptedException {
        while (!condition.getAsBoolean()) {
            assertThat(process.waitFor(2, TimeUnit.MILLISECONDS))
                    .as("the process exited before the condition was met")
                    .isFalse();
        }
    }
}
