package org.diffeo4j.perf.support;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** A temporary file, or a directory of files, that is deleted on close. */
public record TemporaryFile(Path path) implements AutoCloseable {
    public static TemporaryFile create(String suffix) throws IOException {
        return new TemporaryFile(Files.createTempFile("diffeo4j-", suffix));
    }

    public static TemporaryFile createDirectory() throws IOException {
        return new TemporaryFile(Files.createTempDirectory("diffeo4j-"));
    }

    @Override
    public void close() throws IOException {
        if (Files.isDirectory(path)) {
            try (DirectoryStream<Path> files = Files.newDirectoryStream(path)) {
                for (Path file : files) {
                    Files.delete(file);
                }
            }
        }
        Files.deleteIfExists(path);
    }
}
