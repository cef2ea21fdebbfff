package org.diffeo4j;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.List;
import org.diffeo4j.kernel.Criterion;
import org.diffeo4j.kernel.KernelScore;
import org.diffeo4j.simd.Radial;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectMapper;

/** Compares the public classes with reference values from scikit-learn and PyTorch. */
@Tag("numerics")
class KernelGoldenTest {
    private static final ObjectMapper JSON = new ObjectMapper();

    @Test
    void gaussianProcessMatchesReferenceValues() throws IOException {
        List<JsonNode> cases = loadCases("gaussian-process");
        assertThat(cases).hasSize(3);
        for (JsonNode golden : cases) {
            Kernel kernel = createRadialKernel(golden, readVector(golden, "scales"))
                    .times(golden.get("variance").asDouble());
            double nugget = golden.get("nugget").asDouble();
            double[][] x = readMatrix(golden, "x"), test = readMatrix(golden, "test");
            GaussianProcessModel model = GaussianProcess.builder()
                    .kernel(kernel.fixed())
                    .nugget(nugget)
                    .standardiseTargets(false)
                    .build()
                    .fit(x, readVector(golden, "y"));
            assertClose(model.predict(test), readVector(golden, "mean"));
            assertClose(Arrays.stream(model.variance(test)).map(Math::sqrt).toArray(), readVector(golden, "latent_sd"));
            try (KernelScorer scorer = KernelScorer.open(x, readVector(golden, "y"))) {
                KernelScore score = scorer.score(Criterion.EMPIRICAL_BAYES, kernel, nugget);
                double[] logLikelihoodGradient =
                        Arrays.stream(score.parameterGradient()).map(g -> -g).toArray();
                assertClose(
                        new double[] {-score.value()},
                        golden.get("log_marginal_likelihood").asDouble());
                assertClose(
                        Arrays.copyOf(logLikelihoodGradient, 1),
                        golden.get("d_log_variance").asDouble());
                assertClose(
                        Arrays.copyOfRange(logLikelihoodGradient, 1, logLikelihoodGradient.length),
                        readVector(golden, "d_log_scales"));
            }
        }
    }

    @Test
    void kernelFlowsCriterionMatchesReferenceValues() throws IOException {
        List<JsonNode> cases = loadCases("kernel-flows");
        assertThat(cases).hasSize(2);
        for (JsonNode golden : cases) {
            Kernel kernel = createRadialKernel(
                    golden,
                    Arrays.stream(readVector(golden, "log_scales"))
                            .map(Math::exp)
                            .toArray());
            try (KernelScorer scorer = KernelScorer.open(readMatrix(golden, "x"), readMatrix(golden, "y"))) {
                KernelScore score = scorer.rho(
                        kernel, golden.get("nugget").asDouble(), JSON.convertValue(golden.get("half"), int[].class));
                assertClose(new double[] {score.value()}, golden.get("rho").asDouble());
                assertClose(score.parameterGradient(), readVector(golden, "d_log_scales"));
                double[][] expected = readMatrix(golden, "d_x");
                for (int row = 0; row < expected.length; row++) {
                    assertClose(score.pointGradient()[row], expected[row]);
                }
            }
        }
    }

    private static void assertClose(double[] actual, double... expected) {
        assertThat(actual).containsExactly(expected, within(1e-8));
    }

    private static Kernel createRadialKernel(JsonNode golden, double[] scales) {
        return Kernel.radial(Radial.named(golden.get("kernel").asString()), scales);
    }

    private static double[] readVector(JsonNode golden, String key) {
        return JSON.convertValue(golden.get(key), double[].class);
    }

    private static double[][] readMatrix(JsonNode golden, String key) {
        return JSON.convertValue(golden.get(key), double[][].class);
    }

    private static List<JsonNode> loadCases(String name) throws IOException {
        try (InputStream in = KernelGoldenTest.class.getResourceAsStream("/golden/" + name + ".json")) {
            return JSON.readTree(in).get("cases").valueStream().toList();
        }
    }
}
