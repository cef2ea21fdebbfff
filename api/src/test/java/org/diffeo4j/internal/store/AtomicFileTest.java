package org.diffeo4j.internal.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Tests atomic file replacement and its error messages. */
class AtomicFileTest {
    @TempDir
    Path directory;

    @Test
    void writePreservesOnlyExistingFileWhenWriterThrows() throws IOException {
        Path file = Files.writeString(directory.resolve("model"), "old");
        assertThatThrownBy(() -> AtomicFile.write(file, out -> {
                    out.write(1);
                    throw new IOException("disk full");
                }))
                .hasMessage("disk full");
        assertThat(file).hasContent("old");
        assertThat(directory.toFile().list()).containsExactly("model");
    }

    @Test
    @DisabledOnOs(OS.WINDOWS)
    void writeAppliesUmaskToNewFile() throws IOException {
        ModelFile.write(ModelFileFixtures.createModelTree(), directory.resolve("model"));
        assertThat(Files.getPosixFilePermissions(directory.resolve("model")))
                .isEqualTo(Files.getPosixFilePermissions(Files.createFile(directory.resolve("plain"))));
    }

    @Test
    @DisabledOnOs(OS.WINDOWS)
    void writePreservesPermissionsAndSymbolicLinks() throws IOException {
        Path file = Files.writeString(directory.resolve("model"), "old");
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("r--r-----"));
        Path link = Files.createSymbolicLink(directory.resolve("latest"), file);

        ModelFile.write(ModelFileFixtures.createModelTree(), link);

        assertThat(link).isSymbolicLink();
        assertThat(ModelFile.read(file).getString("kind")).isEqualTo("classifier");
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                .isEqualTo("r--r-----");
        assertThat(directory.toFile().list()).containsExactlyInAnyOrder("model", "latest");
    }

    @Test
    void errorMessagesContainPath() throws IOException {
        Path pathWithoutParent = directory.resolve("absent/model");
        Path table = Files.writeString(directory.resolve("table.csv"), "x0,x1,target\n");
        assertThatThrownBy(() -> ModelFile.write(new Node(), pathWithoutParent))
                .hasMessageContaining(pathWithoutParent + ": the parent directory");
        assertThatThrownBy(() -> ModelFile.write(new Node(), directory)).hasMessageContaining("specify a regular file");
        assertThatThrownBy(() -> ModelFile.read(directory)).hasMessageContaining("specify a model file");
        assertThatThrownBy(() -> ModelFile.read(table)).hasMessageContaining(table + " is not");
    }
}
