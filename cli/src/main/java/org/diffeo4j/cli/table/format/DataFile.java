package org.diffeo4j.cli.table.format;

import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Objects;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;
import org.jspecify.annotations.Nullable;

/** A user-specified file, or standard input, that contains Parquet data or optionally gzipped text. */
public final class DataFile {
    private static final int BUFFER_BYTES = 1 << 16;

    private final String name;
    private final StreamSupplier streamSupplier;
    private final @Nullable Path path;

    private interface StreamSupplier {
        InputStream open() throws IOException;
    }

    public interface ReadAction<T> {
        T read(DataFile file) throws IOException;
    }

    private DataFile(String name, StreamSupplier streamSupplier, @Nullable Path path) {
        this.name = name;
        this.streamSupplier = streamSupplier;
        this.path = path;
    }

    /** Returns the file at the given path, or standard input for {@code -}. */
    public static DataFile of(String argument, InputStream standardInput) {
        return argument.equals("-")
                ? new DataFile("standard input", () -> standardInput, null)
                : new DataFile(
                        argument,
                        () -> new FileInputStream(argument),
                        new File(argument).isFile() ? Path.of(argument) : null);
    }

    public String getName() {
        return name;
    }

    /** Runs {@code action} on a file that can be opened repeatedly. A pipe is buffered for the duration of the call. */
    public <T> T withReopenableFile(Path temporaryDirectory, ReadAction<T> action) throws IOException {
        if (path != null) {
            return action.read(this);
        }
        try (InputStream in = streamSupplier.open();
                PipeBuffer buffer = PipeBuffer.readFully(in, temporaryDirectory)) {
            return action.read(new DataFile(name, buffer::openStream, null));
        }
    }

    public TableSource open(Charset encoding) throws IOException {
        InputStream in = new BufferedInputStream(streamSupplier.open(), BUFFER_BYTES);
        try {
            in.mark(5);
            String signature = new String(in.readNBytes(5), StandardCharsets.ISO_8859_1);
            in.reset();
            // Text can also start with PAR1, as a column name, but not with the next byte, which starts a page or
            // footer.
            if (signature.equals("PAR1\25")) {
                if (path == null) {
                    throw new IllegalArgumentException(
                            "Parquet stores its metadata at the end of the file, so it cannot come through a pipe; pass the file's path");
                }
                in.close();
                return ParquetRowCursor.open(path);
            }
            if (signature.startsWith("PK\3\4") || signature.startsWith("\320\317\21\340")) {
                throw new IllegalArgumentException(
                        "this is a workbook (.xlsx, .xls, .ods) or a zip archive, not text; save the sheet as CSV");
            }
            if (signature.startsWith("\37\213")) {
                in = new GZIPInputStream(in, BUFFER_BYTES);
            }
            // A decoder reports malformed input, whereas a Charset argument would replace it.
            return TextSource.of(new InputStreamReader(in, encoding.newDecoder()));
        } catch (IOException | RuntimeException exception) {
            in.close();
            throw exception;
        }
    }

    /** Converts a read failure to an exception whose message names this file. */
    public IllegalArgumentException translateException(Exception exception, Charset encoding) {
        Throwable cause = exception instanceof UncheckedIOException ? exception.getCause() : exception;
        String message;
        if (cause instanceof CharacterCodingException) {
            message = "this is not " + encoding + " text; name its encoding, as in --encoding windows-1252 or"
                    + " --encoding UTF-16";
        } else if (cause instanceof EOFException || cause instanceof ZipException) {
            message = "the gzip data is truncated or corrupt; copy or compress the file again";
        } else {
            message =
                    String.valueOf(Objects.requireNonNullElse(cause, exception).getMessage());
        }
        return new IllegalArgumentException(
                message.startsWith(name + " (") ? message : name + ": " + message, exception);
    }
}
