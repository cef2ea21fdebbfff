package org.diffeo4j;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.diffeo4j.internal.settings.SettingCatalog.FORMATION;
import static org.diffeo4j.internal.settings.SettingCatalog.INVERTIBLE;
import static org.diffeo4j.testing.ModelTestUtils.predictScores;
import static org.diffeo4j.testing.ModelTestUtils.toBytes;
import static org.diffeo4j.testing.TableFixtures.TARGET;
import static org.diffeo4j.testing.TableFixtures.TEST_SET;
import static org.diffeo4j.testing.TableFixtures.TRAINING_SET;
import static org.diffeo4j.testing.TableFixtures.selectRows;
import static org.diffeo4j.testing.TableFixtures.withCell;
import static org.diffeo4j.testing.TableFixtures.withNumbers;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordingFile;
import org.diffeo4j.data.Table;
import org.diffeo4j.options.Scaling;
import org.diffeo4j.simd.Radial;
import org.diffeo4j.testing.ForEachFlowLearner;
import org.diffeo4j.testing.ForEachLearner;
import org.diffeo4j.testing.LearnerFixture;
import org.diffeo4j.testing.WithEnsembles;
import org.junit.jupiter.api.io.TempDir;

/** Tests how every learner handles weights, threads, listeners and limits. */
class TrainingContractTest {
    @ForEachLearner
    void zeroWeightExcludesRow(LearnerFixture learner) {
        Table weighted = withNumbers(withCell(TRAINING_SET, "x0", 70, 1e9), "w", row -> row < 64 ? 4 : 0);
        Model model = learner.fit(weighted, settings -> settings.weightColumn("w"));
        assertThat(toBytes(model)).isEqualTo(toBytes(learner.fit(selectRows(TRAINING_SET, 64, row -> row))));
    }

    @ForEachLearner
    @WithEnsembles
    void predictReturnsWeightedMeanForDuplicateRows(LearnerFixture learner) {
        Table duplicateRows = withNumbers(selectRows(TRAINING_SET, 32, row -> row % 4), TARGET, row -> (row >> 2) % 2);
        Table weighted = withNumbers(duplicateRows, "w", row -> (row >> 2) % 2 == 1 ? 3 : 1);
        for (double score :
                predictScores(learner.fit(weighted, settings -> settings.weightColumn("w")), duplicateRows)) {
            assertThat(score).isCloseTo(0.75, within(0.05));
        }
    }

    @ForEachLearner
    void invalidWeightsThrowWithDescriptiveMessage(LearnerFixture learner) {
        Map.of(-1.0, "negative", 0.0, "every row's weight is 0", Double.NaN, "missing")
                .forEach((weight, expectedMessage) -> assertThatIllegalArgumentException()
                        .isThrownBy(() -> learner.fit(
                                withNumbers(TRAINING_SET, "w", _ -> weight), settings -> settings.weightColumn("w")))
                        .withMessageContaining(expectedMessage));
    }

    @ForEachLearner
    void fitIsDeterministicOnSmallStackAndVirtualThreads(LearnerFixture learner) throws Exception {
        Callable<byte[]> fit = () ->
                toBytes(learner.fit(selectRows(TRAINING_SET, 20, row -> row), settings -> settings.iterations(2)));
        List<FutureTask<byte[]>> fits = new ArrayList<>();
        for (int i = 0; i < 200; i++) {
            fits.add(new FutureTask<>(fit));
            (i % 2 == 0 ? Thread.ofVirtual() : Thread.ofPlatform().stackSize(256 << 10)).start(fits.getLast());
        }
        byte[] expected = fit.call();
        for (FutureTask<byte[]> task : fits) {
            assertThat(task.get()).isEqualTo(expected);
        }
    }

    @ForEachLearner
    @WithEnsembles
    void progressIncreasesToOneOnCallingThread(LearnerFixture learner) {
        Thread caller = Thread.currentThread();
        List<Double> fractions = new ArrayList<>();
        learner.fit(
                TRAINING_SET,
                settings -> learner.setIterations(settings.search(true), 10).listener(progress -> {
                    assertThat(Thread.currentThread()).isSameAs(caller);
                    return fractions.add(progress.fraction());
                }));
        assertThat(fractions).isSorted().endsWith(1.0);
    }

    @ForEachLearner
    @WithEnsembles
    void listenerStopsFinalTrainingRun(LearnerFixture learner) {
        AtomicInteger callCount = new AtomicInteger();
        Model model = learner.fit(TRAINING_SET, settings -> settings.listener(_ -> callCount.incrementAndGet() < 6));
        assertThat(callCount).hasValue(6);
        if (learner.isEnsemble()) {
            assertThat(model.settings().get("blend")).doesNotContain("clean", "noisy", "trees");
        } else {
            assertThat(model.settings()).containsEntry("iterations", "5");
        }
    }

    @ForEachLearner
    @WithEnsembles
    void interruptCancelsFitAndPreservesInterruptFlag(LearnerFixture learner) {
        try {
            assertThatThrownBy(() -> learner.fit(
                            TRAINING_SET,
                            settings -> settings.search(true).listener(_ -> {
                                Thread.currentThread().interrupt();
                                return true;
                            })))
                    .isInstanceOf(CancellationException.class);
        } finally {
            assertThat(Thread.interrupted()).isTrue();
        }
    }

    @ForEachLearner
    @WithEnsembles
    void timeLimitStopsUnboundedFit(LearnerFixture learner) {
        for (Duration timeLimit : List.of(Duration.ofNanos(1), Duration.ofMillis(200))) {
            Model model;
            try {
                model = learner.fit(
                        TRAINING_SET,
                        settings -> learner.setIterations(settings.search(true), Integer.MAX_VALUE)
                                .timeLimit(timeLimit));
            } catch (IllegalArgumentException exception) {
                // An ensemble always has its linear member, and a single flow refuses to be untrained.
                assertThat(learner.isEnsemble()).isFalse();
                assertThat(exception).hasMessageContaining("passed before the first training step");
                continue;
            }
            assertThat(model.settings().get("iterations")).isNotEqualTo(String.valueOf(Integer.MAX_VALUE));
            assertThat(Arrays.stream(predictScores(model, TEST_SET))).allMatch(Double::isFinite);
        }
    }

    @ForEachFlowLearner
    void settingsReportExplicitOverrides(LearnerFixture learner) {
        Model model = learner.fitFlow(
                TRAINING_SET,
                settings -> settings.seed(9)
                        .kernel(Radial.MATERN3)
                        .scale(0.75)
                        .steps(5)
                        .dummyDimensions(3)
                        .energyWeight(0.25)
                        .ridge(0.5)
                        .scaling(Scaling.SHARED)
                        .iterations(4)
                        .search(true));
        assertThat(model.settings())
                .containsAllEntriesOf(Map.of(
                        "seed",
                        "9",
                        "kernel",
                        "matern3",
                        "scale",
                        "0.75",
                        "steps",
                        "5",
                        "dummy-dimensions",
                        "3",
                        "energy-weight",
                        "0.25",
                        "ridge",
                        "0.5",
                        "scaling",
                        "shared",
                        "iterations",
                        "4"));
        assertThat(model.transform(TEST_SET)[0]).hasSize(2 + 3);
    }

    @ForEachLearner
    void invalidSettingsThrowWithDescriptiveMessage(LearnerFixture learner) {
        Map<String, Consumer<LearnerBuilder<?>>> invalidSettings = Map.of(
                "threads", settings -> settings.threads(0),
                "timeLimit", settings -> settings.timeLimit(Duration.ZERO),
                "groups or time", settings -> settings.groupColumn("x0").timeColumn("x1"),
                "\"absent\"", settings -> settings.groupColumn("absent"));
        invalidSettings.forEach((expectedMessage, configurer) -> assertThatIllegalArgumentException()
                .isThrownBy(() -> learner.fit(TRAINING_SET, configurer))
                .withMessageContaining(expectedMessage));
    }

    @ForEachFlowLearner
    void invalidFlowSettingsThrowWithDescriptiveMessage(LearnerFixture learner) {
        Map<String, Consumer<FlowBuilder<?>>> invalidSettings = Map.of(
                "scale must be", settings -> settings.scale(Double.NaN),
                "steps", settings -> settings.steps(0),
                "matern0", settings -> settings.kernel(Radial.MATERN0));
        invalidSettings.forEach((expectedMessage, configurer) -> assertThatIllegalArgumentException()
                .isThrownBy(() -> learner.fitFlow(TRAINING_SET, configurer))
                .withMessageContaining(expectedMessage));
    }

    @ForEachLearner
    void fitEmitsFlightRecorderPhaseEvents(LearnerFixture learner, @TempDir Path directory) throws IOException {
        Path file = directory.resolve("fit.jfr");
        try (Recording recording = new Recording()) {
            recording.enable("org.diffeo4j.Phase");
            recording.start();
            learner.fit(TRAINING_SET, settings -> settings.iterations(3));
            recording.dump(file);
        }
        assertThat(RecordingFile.readAllEvents(file))
                .filteredOn(event -> event.hasField("phase"))
                .extracting(event -> event.getString("phase"))
                .containsAll(
                        switch (learner) {
                            case FLOW, PAPER, INVERTIBLE, FORMATION, REGRESSOR -> List.of("forward", "adjoint");
                            case ENSEMBLE, ENSEMBLE_REGRESSOR -> List.of("member");
                            case PROCESS, PROCESS_ON_CONTROLS -> List.of("criterion", "conditioning");
                            case WARPED_PROCESS -> List.of("criterion", "forward", "adjoint", "conditioning");
                            case KERNEL_FLOW -> List.of("criterion", "flow step", "conditioning");
                        });
    }
}
