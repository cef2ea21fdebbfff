package org.diffeo4j.internal.store;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.DirectoryStream;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import java.util.zip.CRC32C;

/** Replaces a file atomically, so that after a concurrent read or a crash the content is either the old or the new. */
final class AtomicFile {
    interface ContentWriter {
        void writeTo(OutputStream out) throws IOException;
    }

    private AtomicFile() {}

    static void write(Path path, ContentWriter content) throws IOException {
        Path target = resolveTarget(path);
        // Files.createTempFile would ignore the umask, and create a file that only its owner can read.
        Path temporaryFile = target.resolveSibling(getTemporaryPrefix(target)
                + Long.toHexString(ThreadLocalRandom.current().nextLong()) + ".tmp");
        FileChannel channel = FileChannel.open(temporaryFile, CREATE_NEW, WRITE);
        try {
            try (channel) {
                copyPermissions(target, temporaryFile);
                content.writeTo(Channels.newOutputStream(channel));
                channel.force(true);
            }
            Files.move(temporaryFile, target, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(temporaryFile);
        }
    }

    /** Deletes the temporary files left by killed writers of {@code path}. No writer may be active. */
    static void deleteTemporaryFiles(Path path) throws IOException {
        Path target = resolveTarget(path).toAbsolutePath();
        try (DirectoryStream<Path> temporaryFiles = Files.newDirectoryStream(
                Objects.requireNonNull(target.getParent()), getTemporaryPrefix(target) + "*.tmp")) {
            for (Path temporaryFile : temporaryFiles) {
                Files.deleteIfExists(temporaryFile);
            }
        }
    }

    /** Uses a hash of the file name, because extending the name itself could exceed the length limit. */
    private static String getTemporaryPrefix(Path target) {
        byte[] name = String.valueOf(target.getFileName()).getBytes(StandardCharsets.UTF_8);
        CRC32C hash = new CRC32C();
        hash.update(name);
        return ".diffeo4j-" + Long.toHexString(hash.getValue()) + "-";
    }

    /** Follows symbolic links, so that the target is replaced rather than the link. */
    private static Path resolveTarget(Path path) throws IOException {
        if (Files.isRegularFile(path)) {
            return path.toRealPath();
        }
        if (Files.exists(path)) {
            throw new FileSystemException(
                    path.toString(), null, "the path is a directory or a device; specify a regular file");
        }
        Path directory = path.toAbsolutePath().getParent();
        if (directory == null || !Files.isDirectory(directory)) {
            throw new NoSuchFileException(
                    path.toString(), null, "the parent directory does not exist; create it first");
        }
        return path;
    }

    private static void copyPermissions(Path source, Path target) throws IOException {
        PosixFileAttributeView view = Files.getFileAttributeView(source, PosixFileAttributeView.class);
        if (view != null && Files.exists(source)) {
            Files.setPosixFilePermissions(target, view.readAttributes().permissions());
        }
    }
}
