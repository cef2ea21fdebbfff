package org.diffeo4j.perf.accuracy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.nio.file.Path;
import java.util.Map;
import org.diffeo4j.options.Method;
import org.diffeo4j.perf.data.PublicTable;
import org.diffeo4j.perf.data.Score;
import org.junit.jupiter.api.Test;

/** Tests the comparison of errors with peer and published results. */
class AccuracyTargetsTest {
    @Test
    void errorRatioSmoothsErrorRatesButNotRmse() {
        Map<String, Score> peers = Map.of("svm", createScore(0.05), "forest", createScore(0.01));
        assertThat(createResult("classify", 0.02, peers).computeErrorRatio()).isCloseTo(1.5, within(1e-12));
        assertThat(createResult("regress", 0.02, peers).computeErrorRatio()).isCloseTo(2, within(1e-12));
    }

    @Test
    void matchesSvmAndMlpReturnsTrueWhenRoundedErrorsAreEqual() {
        Map<String, Score> peers =
                Map.of("svm", createScore(0.1529), "mlp", createScore(0.1706), "forest", createScore(0.1));
        assertThat(createResult("classify", 26 / 170.0, peers).matchesSvmAndMlp())
                .isTrue();
        assertThat(createResult("classify", 27 / 170.0, peers).matchesSvmAndMlp())
                .isFalse();
    }

    @Test
    void maxAllowedErrorDependsOnMethod() {
        PublishedResult lowErrorResult = new PublishedResult("tori", 10, 400, 0.146, 0.093),
                highErrorResult = new PublishedResult("segments", 100, 200, 0.4, 0.312);
        assertThat(lowErrorResult.getMaxAllowedError(Method.PAPER)).isCloseTo(0.186, within(1e-12));
        assertThat(lowErrorResult.getMaxAllowedError(Method.FLOW)).isCloseTo(0.098, within(1e-12));
        assertThat(highErrorResult.getMaxAllowedError(Method.FLOW)).isCloseTo(0.337, within(1e-12));
    }

    private static TableResult createResult(String task, double error, Map<String, Score> peers) {
        return new TableResult(new PublicTable(Path.of("table"), task, 100, peers), createScore(error), Map.of());
    }

    private static Score createScore(double error) {
        return new Score(error, 1, null);
    }
}
