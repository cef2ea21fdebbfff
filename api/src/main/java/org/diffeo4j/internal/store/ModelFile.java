package org.diffeo4j.internal.store;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Function;

/**
 * Writes and reads a {@link Node} tree as a safetensors file of at most 1 GiB. The output is deterministic.
 *
 * <p>Writing throws {@link IllegalArgumentException} if the tree is too large or a tensor is not finite. Reading throws
 * {@link InvalidModelException} if the file is truncated, corrupt, of a newer version or not a model, or if the decoder
 * throws {@code IllegalArgumentException}. Streams are read to the end and are not closed.
 */
public final class ModelFile {
    private ModelFile() {}

    /** Replaces the file atomically, preserving its permissions. On failure the file is unchanged. */
    public static void write(Node tree, Path path) throws IOException {
        AtomicFile.write(path, out -> write(tree, out));
    }

    /** Deletes the temporary files left by killed writers of {@code path}. No writer may be active. */
    public static void deleteTemporaryFiles(Path path) throws IOException {
        AtomicFile.deleteTemporaryFiles(path);
    }

    public static void write(Node tree, OutputStream out) throws IOException {
        for (byte[] chunk : ModelWriter.encode(tree)) {
            out.write(chunk);
        }
        out.flush();
    }

    public static Node read(Path path) throws IOException {
        return read(path, Function.identity());
    }

    public static Node read(InputStream in) throws IOException {
        return read(in, Function.identity());
    }

    public static Node read(byte[] bytes) throws IOException {
        return read(bytes, Function.identity());
    }

    public static <T> T read(Path path, Function<Node, T> decoder) throws IOException {
        if (Files.isDirectory(path)) {
            throw new FileSystemException(path.toString(), null, "the path is a directory; specify a model file");
        }
        try (InputStream in = Files.newInputStream(path)) {
            return new ModelReader(in, path.toString()).read(decoder);
        }
    }

    public static <T> T read(InputStream in, Function<Node, T> decoder) throws IOException {
        return new ModelReader(in, "the input").read(decoder);
    }

    public static <T> T read(byte[] bytes, Function<Node, T> decoder) throws IOException {
        return read(new ByteArrayInputStream(bytes), decoder);
    }
}
