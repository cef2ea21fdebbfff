package org.diffeo4j.cli.command;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.diffeo4j.cli.Main;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectMapper;

/** The exit status, standard output and standard error of a command line. */
public record CommandResult(int status, String out, String err) {
    /** Options that minimize the training time. */
    static final String FAST_FIT_OPTIONS = "--iterations 60 --controls 16";

    /** Runs a command in this process. Strings are split at spaces, and a path is a single argument. */
    public static CommandResult execute(Object... arguments) {
        return executeWithInput("", arguments);
    }

    static CommandResult executeWithInput(String input, Object... arguments) {
        String[] args = splitArguments(arguments);
        ByteArrayOutputStream out = new ByteArrayOutputStream(), err = new ByteArrayOutputStream();
        int status = Main.run(args, new ByteArrayInputStream(input.getBytes(UTF_8)), out, err);
        return new CommandResult(status, out.toString(UTF_8), err.toString(UTF_8));
    }

    static String[] splitArguments(Object... arguments) {
        return Arrays.stream(arguments)
                .flatMap(argument -> switch (argument) {
                    case String text -> Stream.of(text.split(" ", -1));
                    case Object[] nestedArguments -> Stream.of(splitArguments(nestedArguments));
                    default -> Stream.of(argument.toString());
                })
                .toArray(String[]::new);
    }

    CommandResult assertSuccess() {
        assertThat(status).as(err).isZero();
        return this;
    }

    CommandResult assertFailure(int expectedStatus, String... expectedFragments) {
        assertThat(status).as(err).isEqualTo(expectedStatus);
        assertThat(err).contains(expectedFragments).doesNotContain("Exception");
        return this;
    }

    public List<String> getOutputLines() {
        return assertSuccess().out.lines().toList();
    }

    JsonNode parseJson() throws IOException {
        return new ObjectMapper().readTree(assertSuccess().out);
    }
}
