package org.diffeo4j.internal.train.flow;

import static org.diffeo4j.internal.settings.SettingCatalog.CHECKPOINT;
import static org.diffeo4j.internal.settings.SettingCatalog.CHECKPOINT_INTERVAL;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.ClosedByInterruptException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.diffeo4j.internal.settings.Settings;
import org.diffeo4j.internal.store.ModelFile;
import org.diffeo4j.internal.store.Node;
import org.diffeo4j.internal.util.TrainingPhase;
import org.jspecify.annotations.Nullable;

/** The file that stores a run's state, in the model file's layout. It belongs to one data set and one set of settings. */
public final class Checkpoint {
    private static final String KIND = "checkpoint";
    private static final int VERSION = 1;

    private final Path file;
    private final Settings settings;
    private final long fingerprint;
    private long lastWriteNanos = System.nanoTime();
    private boolean exists;

    public Checkpoint(Settings settings, long fingerprint) {
        file = settings.get(CHECKPOINT);
        this.settings = settings;
        this.fingerprint = fingerprint;
    }

    /** Returns the last written content, or null if there is no file. A path that is not writable fails here. */
    public @Nullable Node read() {
        Node saved;
        try {
            ModelFile.deleteTemporaryFiles(file);
            exists = Files.exists(file);
            if (!exists) {
                return null;
            }
            saved = ModelFile.read(file);
        } catch (IOException exception) {
            throw createIoException("cannot use the checkpoint: " + exception.getMessage(), exception);
        }
        if (!saved.containsKey("kind") || !saved.getString("kind").equals(KIND)) {
            throw new IllegalArgumentException(file + " holds a model, and not a checkpoint; name another file");
        }
        if (saved.getInt("version") != VERSION) {
            throw createMismatchException(
                    "has format " + saved.getInt("version") + ", and this diffeo4j reads format " + VERSION);
        }
        Node savedSettings = saved.getNode("settings");
        CheckpointCodec.encode(settings).forEach((key, value) -> {
            String savedValue = savedSettings.containsKey(key) ? savedSettings.getString(key) : CheckpointCodec.UNSET;
            if (!savedValue.equals(value)) {
                throw createMismatchException(
                        "was made with other settings: " + key + " was " + savedValue + ", and is now " + value);
            }
        });
        if (saved.getLong("fingerprint") != fingerprint) {
            throw createMismatchException("was made from other data");
        }
        return saved.getNode("content");
    }

    public boolean exists() {
        return exists;
    }

    public boolean isDue() {
        return Duration.ofNanos(System.nanoTime() - lastWriteNanos).compareTo(settings.get(CHECKPOINT_INTERVAL)) >= 0;
    }

    public void write(Node content) {
        Node encodedSettings = new Node();
        CheckpointCodec.encode(settings).forEach(encodedSettings::put);
        Node tree = new Node()
                .put("kind", KIND)
                .put("version", VERSION)
                .put("fingerprint", fingerprint)
                .put("settings", encodedSettings)
                .put("content", content);
        // An interrupt closes file channels, and an interrupted run must still write its checkpoint.
        boolean interrupted = Thread.interrupted();
        try (TrainingPhase _ = TrainingPhase.beginPhase("checkpoint")) {
            ModelFile.write(tree, file);
            exists = true;
            lastWriteNanos = System.nanoTime();
        } catch (ClosedByInterruptException _) {
            write(content);
        } catch (IOException exception) {
            throw createIoException(
                    "cannot write the checkpoint " + file + ": " + exception.getMessage()
                            + (exists
                                    ? "; the previous checkpoint is intact, so free disk space and resume"
                                    : "; free disk space there"),
                    exception);
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    IllegalArgumentException createMismatchException(String reason) {
        return new IllegalArgumentException("the checkpoint " + file + " " + reason
                + "; repeat the run unchanged, or delete the file to start again");
    }

    private static UncheckedIOException createIoException(String message, IOException cause) {
        return new UncheckedIOException(message, new IOException(message, cause));
    }
}
