package org.diffeo4j.cli;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.diffeo4j.cli.command.Subcommand;
import picocli.CommandLine.Command;

/**
 * A hidden subcommand that runs the common commands on a small table, so that the launcher can build a class data
 * sharing archive.
 */
@Command(name = "cds-warmup", hidden = true)
final class CdsWarmupCommand extends Subcommand {
    @Override
    public void run() throws IOException {
        Path directory = Files.createTempDirectory("diffeo-");
        Path dataPath = directory.resolve("data.csv"), modelPath = directory.resolve("model");
        String dataArgument = dataPath.toString(), modelArgument = modelPath.toString();
        try {
            Files.write(dataPath, runCommand("generate", "tori", "--rows=100"));
            for (String target : new String[] {"x0", "target"}) {
                runCommand(
                        "train",
                        dataArgument,
                        "--model",
                        modelArgument,
                        "--target",
                        target,
                        "--iterations=10",
                        "--controls=8",
                        "--time-limit=2s");
                runCommand("predict", modelArgument, dataArgument);
                runCommand("evaluate", modelArgument, dataArgument, "--json");
            }
            runCommand("--help");
        } finally {
            Files.deleteIfExists(dataPath);
            Files.deleteIfExists(modelPath);
            Files.delete(directory);
        }
    }

    private static byte[] runCommand(String... args) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        if (Main.run(args, InputStream.nullInputStream(), out, OutputStream.nullOutputStream()) != 0) {
            throw new IllegalStateException("the warm-up run of " + args[0] + " failed; run diffeo doctor");
        }
        return out.toByteArray();
    }
}
