package org.diffeo4j.perf.large;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import org.diffeo4j.perf.support.Markdown;
import org.diffeo4j.perf.support.PositiveIntConverter;
import org.diffeo4j.perf.support.Processes;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Verifies that training that is repeatedly killed and resumed produces the same model as an uninterrupted run. */
@Command(
        name = "resume",
        description = "Kills ./diffeo train with SIGKILL at random moments, resumes it each time, and compares the"
                + " model's bytes with those of an uninterrupted run.")
public final class ResumeCommand implements Callable<Integer> {
    @Option(
            names = "--rows",
            paramLabel = "N",
            converter = PositiveIntConverter.class,
            description = "The rows of tori.")
    int rowCount = 300_000;

    @Option(
            names = "--kills",
            paramLabel = "N",
            converter = PositiveIntConverter.class,
            description = "The maximum number of kills.")
    int maxKills = 4;

    @Option(names = "--every", paramLabel = "TIME", description = "The time between checkpoints.")
    String checkpointInterval = "1s";

    @Option(names = "--seed", paramLabel = "N", description = "The seed of the kill times.")
    long seed;

    @Override
    public Integer call() throws IOException, InterruptedException {
        try (ToriFiles files = new ToriFiles(null)) {
            Path trainFile = files.getOrCreateTable(rowCount, 1),
                    referenceModelFile = files.resolveAndDelete("alone"),
                    modelFile = files.resolveAndDelete("model");
            Path checkpointFile = files.resolveAndDelete("model.checkpoint");
            Processes.buildDiffeo();
            double referenceSeconds = Processes.timeDiffeo(List.of("train", trainFile, "--model", referenceModelFile));
            System.out.printf("left alone: %.1f s%n", referenceSeconds);
            List<?> trainArguments = List.of(
                    "train", trainFile, "--model", modelFile, "--resume", "--checkpoint-every", checkpointInterval);
            SplittableRandom random = new SplittableRandom(seed);
            Markdown.printHeader("life", "killed after, s", "checkpoint, bytes");
            boolean resumed = false;
            for (int attempt = 1; attempt <= maxKills && !Files.exists(modelFile); attempt++) {
                double killDelaySeconds = referenceSeconds * random.nextDouble(0.05, 0.7);
                if (runAndKill(trainArguments, killDelaySeconds)) {
                    Markdown.printRow(
                            attempt,
                            killDelaySeconds,
                            Files.exists(checkpointFile) ? Files.size(checkpointFile) : "none yet");
                    resumed |= Files.exists(checkpointFile);
                }
            }
            if (!resumed) {
                throw new IllegalStateException(
                        "no killed run wrote a checkpoint, so none was resumed; use a --seed other than " + seed);
            }
            if (!Files.exists(modelFile)) {
                Processes.runDiffeo(trainArguments);
            }
            if (Files.mismatch(modelFile, referenceModelFile) >= 0) {
                throw new IllegalStateException("the resumed model differs from the model of the uninterrupted run");
            }
            System.out.printf("%nthe two models are the same %d bytes%n", Files.size(modelFile));
        }
        return 0;
    }

    /** Kills the command after {@code seconds}. Returns false if it exited before that. */
    private static boolean runAndKill(List<?> arguments, double seconds) throws IOException, InterruptedException {
        Process process = Processes.createDiffeoCommand(arguments)
                .redirectOutput(Redirect.DISCARD)
                .start();
        boolean exited = process.waitFor((long) (1e3 * seconds), TimeUnit.MILLISECONDS);
        if (process.destroyForcibly().waitFor() != 0 && exited) {
            throw new IOException("training exited with status " + process.exitValue());
        }
        return !exited;
    }
}
