package org.diffeo4j;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.diffeo4j.testing.ModelTestUtils.toBytes;
import static org.diffeo4j.testing.TableFixtures.TARGET;
import static org.diffeo4j.testing.TableFixtures.TRAINING_SET;
import static org.diffeo4j.testing.TableFixtures.generateRing;
import static org.diffeo4j.testing.TableFixtures.withCell;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Supplier;
import org.diffeo4j.data.Table;
import org.diffeo4j.internal.store.ModelFile;
import org.diffeo4j.internal.store.Node;
import org.diffeo4j.options.Progress;
import org.diffeo4j.options.ProgressListener;
import org.diffeo4j.testing.LearnerFixture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests writing training checkpoints and resuming from them. */
class CheckpointTest {
    private Path file;

    @BeforeEach
    void resolveCheckpointPath(@TempDir Path directory) {
        file = directory.resolve("checkpoint");
    }

    @Test
    void resumeAfterRepeatedCrashesMatchesUninterruptedFit() {
        ClassifierModel initialModel =
                LearnerFixture.createFlowBuilder().iterations(10).build().fit(TRAINING_SET, TARGET);
        assertResumes(
                () -> LearnerFixture.createFlowBuilder().noise(0.1),
                builder -> builder.build().fit(TRAINING_SET, TARGET));
        assertResumes(
                () -> LearnerFixture.createFlowBuilder().search(true),
                builder -> builder.build().fit(TRAINING_SET, TARGET));
        assertResumes(
                () -> LearnerFixture.createFlowBuilder().learningRate(1e4),
                builder -> builder.build().fit(TRAINING_SET, TARGET));
        assertResumes(
                () -> DiffeoClassifier.builder().warmStart(initialModel),
                builder -> builder.build().fit(TRAINING_SET, TARGET));
        assertResumes(
                () -> LargeDataTest.withSmallMemoryLimits(LearnerFixture.createRegressorBuilder())
                        .batchSize(200),
                builder -> builder.build().fit(generateRing(3000, 1), TARGET));
    }

    @Test
    void checkpointIsWrittenOnInterruptOrStopButNotForShortFit() {
        byte[] expected = toBytes(
                LearnerFixture.createFlowBuilder().checkpoint(file).build().fit(TRAINING_SET, TARGET));
        assertThat(file).doesNotExist();
        try {
            assertThatThrownBy(() -> fitUntil(0.3, () -> Thread.currentThread().interrupt()))
                    .isInstanceOf(CancellationException.class);
        } finally {
            assertThat(Thread.interrupted()).isTrue();
        }
        LearnerFixture.createFlowBuilder()
                .checkpoint(file)
                .listener(progress -> progress.fraction() < 0.6)
                .build()
                .fit(TRAINING_SET, TARGET);
        List<Progress> progressEvents = new ArrayList<>();
        assertThat(toBytes(LearnerFixture.createFlowBuilder()
                        .checkpoint(file)
                        .listener(progressEvents::add)
                        .build()
                        .fit(TRAINING_SET, TARGET)))
                .isEqualTo(expected);
        assertThat(progressEvents.getFirst().fraction()).isEqualTo(0.6);
    }

    @Test
    void resumeRejectsDifferentDataOrSettingsAndPreservesFile() throws IOException {
        LearnerFixture.createFlowBuilder()
                .checkpoint(file)
                .listener(_ -> false)
                .build()
                .fit(TRAINING_SET, TARGET);
        byte[] savedBytes = Files.readAllBytes(file);
        assertRejected(
                LearnerFixture.createFlowBuilder(), withCell(TRAINING_SET, "x1", 79, 0.5), "was made from other data");
        assertRejected(LearnerFixture.createFlowBuilder().seed(3), TRAINING_SET, "seed was 0, and is now 3");
        assertRejected(
                LearnerFixture.createFlowBuilder().classWeight(1, 2),
                TRAINING_SET,
                "class-weights was {}, and is now {1=2.0}");
        assertThat(file).hasBinaryContent(savedBytes);

        ModelFile.write(new Node().put("kind", "checkpoint").put("version", 2), file);
        assertRejected(LearnerFixture.createFlowBuilder(), TRAINING_SET, "has format 2");
        LearnerFixture.FLOW
                .fit(TRAINING_SET, settings -> settings.iterations(1))
                .save(file);
        assertRejected(LearnerFixture.createFlowBuilder(), TRAINING_SET, "holds a model, and not a checkpoint");
        Files.write(file, Arrays.copyOf(savedBytes, savedBytes.length - 1));
        assertThatThrownBy(() -> LearnerFixture.createFlowBuilder()
                        .checkpoint(file)
                        .build()
                        .fit(TRAINING_SET, TARGET))
                .isInstanceOf(UncheckedIOException.class)
                .hasMessageContaining("is cut short");
    }

    private void assertRejected(DiffeoClassifier.Builder builder, Table table, String expectedMessage) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> builder.checkpoint(file).build().fit(table, TARGET))
                .withMessageContaining(expectedMessage);
    }

    private void fitUntil(double fraction, Runnable action) {
        ProgressListener listener = progress -> {
            if (progress.fraction() >= fraction) {
                action.run();
            }
            return true;
        };
        LearnerFixture.createFlowBuilder()
                .checkpoint(file)
                .listener(listener)
                .build()
                .fit(TRAINING_SET, TARGET);
    }

    /** Each attempt writes a checkpoint at every step, and throws after a few steps to simulate a crash. */
    private <B extends FlowBuilder<B>> void assertResumes(Supplier<B> builderFactory, Function<B, Model> fit) {
        byte[] expected = toBytes(fit.apply(builderFactory.get().iterations(30)));
        for (int attempt = 1; attempt < 100; attempt++) {
            AtomicInteger stepCount = new AtomicInteger();
            B builder = builderFactory
                    .get()
                    .iterations(30)
                    .threads(1 + attempt % 2)
                    .listener(progress -> {
                        if (progress.phase().equals("training") && stepCount.incrementAndGet() > 8) {
                            throw new UnsupportedOperationException();
                        }
                        return true;
                    });
            try {
                Model model = fit.apply(builder.checkpoint(file).checkpointEvery(Duration.ofNanos(1)));
                assertThat(toBytes(model)).isEqualTo(expected);
                assertThat(attempt).isGreaterThan(3);
                assertThat(file.toFile().delete()).isTrue();
                return;
            } catch (UnsupportedOperationException simulatedCrash) {
                assertThat(file).exists();
            }
        }
        throw new AssertionError("the fit did not finish within 99 resumed attempts");
    }
}
