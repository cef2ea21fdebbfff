package org.diffeo4j.cli.report;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.util.Objects;
import org.diffeo4j.cli.table.cell.TextUtils;
import picocli.CommandLine.ExecutionException;

/** Formats an exception as a one-line error message for the user. */
public final class ErrorFormatter {
    public static final String TRACE_PROPERTY = "diffeo.trace";

    private ErrorFormatter() {}

    public static String formatError(Throwable throwable) {
        Throwable cause = throwable.getCause();
        if (cause != null && (throwable instanceof ExecutionException || throwable instanceof UncheckedIOException)) {
            return formatError(cause);
        }
        String message = Objects.requireNonNullElse(throwable.getMessage(), throwable.toString());
        String line = switch (throwable) {
            case OutOfMemoryError _ ->
                "out of memory with a heap of " + (Runtime.getRuntime().maxMemory() >> 20)
                        + " MB; increase it, for example with DIFFEO_JAVA_OPTS=-Xmx16g, or use fewer rows";
            // The message of these two exceptions contains only the path.
            case NoSuchFileException _ -> message + ": no such file or directory";
            case AccessDeniedException _ -> message + ": permission denied";
            // The library reports a missing OpenBLAS, with the remedy, as an IllegalStateException.
            case IllegalArgumentException _, IllegalStateException _, IOException _ -> message;
            default ->
                "internal error: " + throwable + "; DIFFEO_JAVA_OPTS=-D" + TRACE_PROPERTY
                        + "=true prints the stack trace";
        };
        return TextUtils.replaceControlCharacters(line);
    }
}
