package org.diffeo4j.cli.option;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.ParameterException;

/**
 * Checks, before a command starts its work, that each output file is writable and would not overwrite another file
 * argument.
 */
public final class FileArgumentValidator {
    private final CommandLine commandLine;
    private final Map<Path, String> rolesByPath = new LinkedHashMap<>();
    private boolean readsStandardInput;

    public FileArgumentValidator(CommandLine commandLine) {
        this.commandLine = commandLine;
    }

    /**
     * Registers an input table: a path, or {@code -} for standard input. In all methods, null denotes an omitted
     * option.
     */
    public FileArgumentValidator addInputTable(@Nullable String argument) {
        if (!"-".equals(argument)) {
            return addInput(argument == null ? null : Path.of(argument), "a data file");
        }
        if (readsStandardInput) {
            throw new ParameterException(
                    commandLine, "only one table can be read from standard input; pass the other as a file");
        }
        readsStandardInput = true;
        return this;
    }

    public FileArgumentValidator addInput(@Nullable Path file, String role) {
        if (file != null) {
            rolesByPath.putIfAbsent(file, role);
        }
        return this;
    }

    /** Registers an output file, and rejects it if it is already registered or is not writable. */
    public FileArgumentValidator addOutput(@Nullable Path file, String role) throws IOException {
        if (file == null) {
            return this;
        }
        for (Map.Entry<Path, String> registered : rolesByPath.entrySet()) {
            if (toCanonicalPath(file).equals(toCanonicalPath(registered.getKey()))
                    || isHardLink(file, registered.getKey())) {
                throw new ParameterException(
                        commandLine,
                        file + " is " + registered.getValue() + ", which the " + role
                                + " would overwrite; specify another file");
            }
        }
        requireWritable(file, role);
        return addInput(file, "the " + role);
    }

    public static IOException createWriteException(String role, Path file, String reason) {
        return new IOException("cannot write the " + role + " to " + file + ": " + reason);
    }

    /** Saving renames a temporary file over the target, so the parent directory must be writable. */
    private static void requireWritable(Path file, String role) throws IOException {
        if (Files.exists(file) && !Files.isRegularFile(file)) {
            throw createWriteException(role, file, "it is a directory or a device; specify a regular file");
        }
        Path directory = Objects.requireNonNull(toCanonicalPath(file).getParent());
        if (!Files.isDirectory(directory)) {
            throw createWriteException(role, file, "the directory " + directory + " does not exist; create it first");
        }
        try {
            // A permission check alone would not detect a file system that cannot create files.
            Files.delete(Files.createTempFile(directory, ".diffeo4j-", ".tmp"));
        } catch (IOException e) {
            throw createWriteException(
                    role, file, "no file can be created in " + directory + "; specify a writable directory");
        }
    }

    /** Unlike {@link Path#toRealPath}, this also works for a file that does not exist yet and for a pipe. */
    private static Path toCanonicalPath(Path file) throws IOException {
        return file.toFile().getCanonicalFile().toPath();
    }

    private static boolean isHardLink(Path file, Path otherFile) throws IOException {
        return Files.exists(file) && Files.exists(otherFile) && Files.isSameFile(file, otherFile);
    }
}
