package org.diffeo4j.perf.large;

import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.diffeo4j.data.Generator;
import org.diffeo4j.data.RowStream;
import org.diffeo4j.perf.support.TemporaryFile;
import org.jspecify.annotations.Nullable;

/** CSV files of 20-dimensional tori, with a text column of 100,000 distinct tokens that is independent of the class. */
final class ToriFiles implements AutoCloseable {
    private static final int DIMENSION = 20;
    private static final int VOCABULARY_SIZE = 100_000;

    private final Path directory;
    private final @Nullable TemporaryFile temporaryDirectory;

    /** If {@code persistentDirectory} is not null, its tables are retained for later runs. */
    ToriFiles(@Nullable Path persistentDirectory) throws IOException {
        temporaryDirectory = persistentDirectory == null ? TemporaryFile.createDirectory() : null;
        directory = temporaryDirectory == null
                ? Files.createDirectories(Objects.requireNonNull(persistentDirectory))
                : temporaryDirectory.path();
    }

    Path resolve(String name) {
        return directory.resolve(name);
    }

    /** Returns the path of {@code name} in the directory, after deleting any existing file. */
    Path resolveAndDelete(String name) throws IOException {
        Files.deleteIfExists(directory.resolve(name));
        return directory.resolve(name);
    }

    Path getOrCreateTable(int rowCount, long seed) throws IOException {
        Path file = directory.resolve("tori-" + rowCount + "-" + seed + ".csv");
        if (!Files.exists(file)) {
            Path partialFile = resolveAndDelete("unfinished.csv");
            try (Writer out = Files.newBufferedWriter(partialFile)) {
                writeRows(rowCount, seed, out);
            }
            Files.move(partialFile, file);
        }
        return file;
    }

    @Override
    public void close() throws IOException {
        if (temporaryDirectory != null) {
            temporaryDirectory.close();
        }
    }

    private static void writeRows(int rowCount, long seed, Writer out) throws IOException {
        RowStream tori = Generator.TORI.stream(DIMENSION, seed);
        SplittableRandom tokenRandom = new SplittableRandom(seed).split();
        StringBuilder line = new StringBuilder();
        IntStream.range(0, DIMENSION).forEach(k -> line.append('x').append(k).append(','));
        out.append(line).append("word,target\n");
        double[] values = new double[DIMENSION];
        for (int row = 0; row < rowCount; row++) {
            int label = tori.next(values);
            line.setLength(0);
            for (double value : values) {
                line.append(value).append(',');
            }
            out.append(line.append('w')
                    .append(tokenRandom.nextInt(VOCABULARY_SIZE))
                    .append(',')
                    .append(label)
                    .append('\n'));
        }
    }
}
