package org.diffeo4j;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.diffeo4j.testing.ModelTestUtils.computeErrorRate;
import static org.diffeo4j.testing.ModelTestUtils.toBytes;
import static org.diffeo4j.testing.TableFixtures.MAX_ERROR_RATE;
import static org.diffeo4j.testing.TableFixtures.TEST_SET;
import static org.diffeo4j.testing.TableFixtures.TRAINING_SET;
import static org.diffeo4j.testing.TableFixtures.generateRing;

import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.diffeo4j.data.Table;
import org.diffeo4j.testing.LearnerFixture;

/** Runs checks in a child JVM with different flags or class path. */
final class ForkedJvm {
    private ForkedJvm() {}

    public static void main(String[] checks) throws IOException {
        for (String check : checks) {
            switch (check) {
                case "serve" -> checkServing();
                case "train" -> checkTraining();
                default -> checkDeterminism();
            }
        }
    }

    /** Asserts that the child JVM exits with status 0, and returns its standard output and error. */
    static String runChecks(String flags, Predicate<String> classPathFilter, String... checks)
            throws IOException, InterruptedException {
        String classPath = Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator, -1))
                .filter(classPathFilter)
                .collect(Collectors.joining(File.pathSeparator));
        List<String> command = new ArrayList<>(
                List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString()));
        Collections.addAll(command, flags.split(" ", -1));
        Collections.addAll(command, "-cp", classPath, ForkedJvm.class.getName());
        Collections.addAll(command, checks);
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).as(output).isZero();
        return output;
    }

    private static void checkServing() throws IOException {
        for (SavedModel savedModel : SavedModel.values()) {
            new SavedModelTest().storedModelReproducesRecordedPredictions(savedModel);
        }
    }

    private static void checkTraining() {
        try {
            assertThat(computeErrorRate(LearnerFixture.FLOW.fit(TRAINING_SET), TEST_SET))
                    .isLessThan(MAX_ERROR_RATE);
            System.out.println("trained");
        } catch (IllegalStateException exception) {
            System.out.println(exception.getMessage());
        }
    }

    /**
     * The first fit is interpreted, and later ones are JIT-compiled. The large-batch fits are big enough to run in
     * parallel.
     */
    private static void checkDeterminism() {
        Consumer<FlowBuilder<?>> searchSettings =
                settings -> settings.search(true).iterations(8);
        Consumer<FlowBuilder<?>> largeBatchSettings =
                settings -> settings.controls(200).batchSize(1000).iterations(20);
        for (Consumer<FlowBuilder<?>> configurer : List.of(searchSettings, largeBatchSettings)) {
            Table table = generateRing(1000, 1);
            byte[] expected =
                    toBytes(LearnerFixture.FLOW.fitFlow(table, configurer.andThen(settings -> settings.threads(1))));
            for (int threadCount : new int[] {2, 1, 2}) {
                assertThat(Arrays.mismatch(
                                expected,
                                toBytes(LearnerFixture.FLOW.fitFlow(
                                        table, configurer.andThen(settings -> settings.threads(threadCount))))))
                        .isEqualTo(-1);
            }
        }
    }
}
