package org.diffeo4j.cli.table.format;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.ByteArrayInputStream;
import java.io.Closeable;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Buffers the entire content of a pipe: a prefix on the heap, and the remainder in a temporary file. */
final class PipeBuffer implements Closeable {
    private static final int MAX_HEAP_BYTES = 1 << 22;

    private final byte[] prefix;
    private @Nullable FileChannel spillFile;

    private PipeBuffer(byte[] prefix) {
        this.prefix = prefix;
    }

    static PipeBuffer readFully(InputStream in, Path directory) throws IOException {
        PipeBuffer buffer = new PipeBuffer(in.readNBytes(MAX_HEAP_BYTES));
        if (buffer.prefix.length == MAX_HEAP_BYTES) {
            try {
                // On Unix this unlinks the file immediately, so it is removed even if the process is killed.
                buffer.spillFile = FileChannel.open(
                        Files.createTempFile(directory, "diffeo4j-", ".pipe"), READ, WRITE, DELETE_ON_CLOSE);
                in.transferTo(Channels.newOutputStream(buffer.spillFile));
            } catch (IOException exception) {
                buffer.close();
                throw new IOException(
                        "cannot buffer the input in a temporary file in " + directory + ": " + exception.getMessage()
                                + "; free disk space, or pass --temporary-folder",
                        exception);
            }
        }
        return buffer;
    }

    /** Returns a stream over all the bytes, and invalidates the stream that the previous call returned. */
    InputStream openStream() throws IOException {
        InputStream prefixStream = new ByteArrayInputStream(prefix);
        if (spillFile == null) {
            return prefixStream;
        }
        return new SequenceInputStream(
                prefixStream, new FilterInputStream(Channels.newInputStream(spillFile.position(0))) {
                    @Override
                    public void close() {}
                });
    }

    @Override
    public void close() throws IOException {
        if (spillFile != null) {
            spillFile.close();
        }
    }
}
