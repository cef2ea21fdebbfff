package org.diffeo4j.cli.report;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalDouble;
import org.diffeo4j.options.Progress;
import org.junit.jupiter.api.Test;

/** Tests the line and terminal progress displays. */
class ProgressDisplayTest {
    private final StringWriter output = new StringWriter();

    @Test
    void lineDisplayAggregatesProgressAcrossFits() {
        try (ProgressDisplay display = new LineProgressDisplay(new PrintWriter(output), 2)) {
            simulateFit(display);
            simulateFit(display);
        }
        assertThat(output.toString().lines())
                .containsExactly("training: 50% after 10 s, loss 0.25", "training: 100% after 20 s, loss 0.25");
    }

    @Test
    void lineDisplayPrintsThroughputValidationErrorAndRemainingTime() {
        try (ProgressDisplay display = new LineProgressDisplay(new PrintWriter(output), 1)) {
            display.onProgress(new Progress(
                    "training",
                    0.5,
                    0.25,
                    Duration.ofSeconds(10),
                    OptionalDouble.of(123_456.7),
                    OptionalDouble.of(0.04),
                    Optional.of(Duration.ofSeconds(9))));
        }
        assertThat(output.toString().lines())
                .containsExactly("training: 50% after 10 s, loss 0.25, 123500 rows/s, validation error 0.04, 9 s left");
    }

    @Test
    void terminalDisplayErasesLineOnClose() {
        try (ProgressDisplay display = new TerminalProgressDisplay(new PrintWriter(output), 1)) {
            simulateFit(display);
        }
        assertThat(output.toString()).endsWith("\r\033[K").doesNotContain("\n");
    }

    private static void simulateFit(ProgressDisplay display) {
        for (int second = 0; second <= 10; second++) {
            display.onProgress(new Progress("training", second / 10.0, 0.25, Duration.ofSeconds(second)));
        }
    }
}
