package org.diffeo4j.compatibility;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** Reads the fixtures from the test resources. Its main method writes new ones. */
final class FixtureFiles {
    private FixtureFiles() {}

    /** Writes the fixtures that are missing from the directory {@code arguments[0]}. It overwrites none. */
    public static void main(String[] arguments) throws IOException {
        Path outputDirectory = Path.of(arguments[0]);
        for (ModelFixture fixture : ModelFixture.values()) {
            Path file = outputDirectory.resolve(getFileName(fixture, ".safetensors"));
            if (!Files.exists(file)) {
                fixture.writeModel(file);
                writeNumbers(
                        outputDirectory.resolve(getFileName(fixture, ".txt")),
                        fixture.computeOutputs(Files.readAllBytes(file)));
            }
        }
        for (CheckpointFixture fixture : CheckpointFixture.values()) {
            Path file = outputDirectory.resolve(getFileName(fixture, ".checkpoint"));
            if (!Files.exists(file)) {
                fixture.fitModel(builder -> builder.checkpoint(file)
                        .listener(progress -> progress.fraction() < CheckpointFixture.STOP_FRACTION));
                var uninterrupted = fixture.fitModel(_ -> {});
                Files.write(
                        outputDirectory.resolve(getFileName(fixture, ".settings")),
                        uninterrupted.settings().entrySet().stream()
                                .map(entry -> entry.getKey() + "=" + entry.getValue())
                                .toList());
                writeNumbers(
                        outputDirectory.resolve(getFileName(fixture, ".txt")),
                        FixtureData.predictTestRows(uninterrupted));
            }
        }
    }

    static byte[] readBytes(Enum<?> fixture, String extension) throws IOException {
        try (InputStream in = FixtureFiles.class.getResourceAsStream("/format-1/" + getFileName(fixture, extension))) {
            return in.readAllBytes();
        }
    }

    static List<String> readLines(Enum<?> fixture, String extension) throws IOException {
        return new String(readBytes(fixture, extension), UTF_8).lines().toList();
    }

    static double[] readExpectedOutputs(Enum<?> fixture) throws IOException {
        return readLines(fixture, ".txt").stream()
                .mapToDouble(Double::parseDouble)
                .toArray();
    }

    private static String getFileName(Enum<?> fixture, String extension) {
        String directory = fixture instanceof ModelFixture ? "models/" : "checkpoints/";
        return directory + fixture.name().toLowerCase(Locale.ROOT).replace('_', '-') + extension;
    }

    private static void writeNumbers(Path file, double[] values) throws IOException {
        Files.write(file, Arrays.stream(values).mapToObj(Double::toString).toList());
    }
}
