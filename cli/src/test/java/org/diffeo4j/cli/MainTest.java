package org.diffeo4j.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.NoSuchFileException;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;

/** Tests the exit statuses and output streams of {@link Main}. */
class MainTest {
    private final ByteArrayOutputStream out = new ByteArrayOutputStream();
    private final ByteArrayOutputStream err = new ByteArrayOutputStream();

    private int run(String... args) {
        return Main.run(args, InputStream.nullInputStream(), out, err);
    }

    private int runCommand(Callable<Integer> command) {
        Main main = new Main(InputStream.nullInputStream(), out, err);
        return main.execute(
                new CommandLine(main).addSubcommand("try", CommandSpec.wrapWithoutInspection(command)), "try");
    }

    private String getErrorOutput() {
        return err.toString(StandardCharsets.UTF_8);
    }

    @Test
    void runWritesHelpAndVersionToStandardOutput() {
        assertThat(run("--help")).isZero();
        assertThat(run("--version")).isZero();
        assertThat(out.toString(StandardCharsets.UTF_8)).contains("Usage: diffeo", "\ndiffeo ");
        assertThat(getErrorOutput()).isEmpty();
    }

    @Test
    void runReturnsStatusTwoOnUsageError() {
        assertThat(run()).isEqualTo(2);
        assertThat(run("--nonsense")).isEqualTo(2);
        assertThat(getErrorOutput()).contains("missing subcommand", "--nonsense", "diffeo --help");
        assertThat(out.size()).isZero();
    }

    @Test
    void executePrintsOneLineAndReturnsStatusOneOnException() {
        assertThat(runCommand(() -> {
                    throw new IllegalArgumentException("é is bad");
                }))
                .isOne();
        assertThat(runCommand(() -> {
                    throw new NoSuchFileException("m.bin");
                }))
                .isOne();
        assertThat(runCommand(() -> {
                    throw new OutOfMemoryError();
                }))
                .isOne();
        assertThat(getErrorOutput().lines())
                .hasSize(3)
                .startsWith("diffeo: é is bad", "diffeo: m.bin: no such file or directory");
        assertThat(getErrorOutput()).contains("-Xmx");
    }

    @Test
    void runReportsErrorWhenOutputWriteFails() {
        OutputStream failingStream = new OutputStream() {
            @Override
            public void write(int b) throws IOException {
                throw new IOException("No space left on device");
            }
        };
        assertThat(Main.run(new String[] {"--help"}, InputStream.nullInputStream(), failingStream, err))
                .isOne();
        assertThat(getErrorOutput()).contains("standard output: No space left");
    }
}
