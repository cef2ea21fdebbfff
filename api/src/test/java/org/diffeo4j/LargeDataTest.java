package org.diffeo4j;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.within;
import static org.diffeo4j.internal.settings.SettingCatalog.MEMORY_LIMITS;
import static org.diffeo4j.testing.ModelTestUtils.computeErrorRate;
import static org.diffeo4j.testing.ModelTestUtils.predictScores;
import static org.diffeo4j.testing.ModelTestUtils.toBytes;
import static org.diffeo4j.testing.TableFixtures.MAX_ERROR_RATE;
import static org.diffeo4j.testing.TableFixtures.TARGET;
import static org.diffeo4j.testing.TableFixtures.TEST_SET;
import static org.diffeo4j.testing.TableFixtures.generateRing;
import static org.diffeo4j.testing.TableFixtures.getNumbers;
import static org.diffeo4j.testing.TableFixtures.selectRows;
import static org.diffeo4j.testing.TableFixtures.withCell;
import static org.diffeo4j.testing.TableFixtures.withNumbers;
import static org.diffeo4j.testing.TableFixtures.withText;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.diffeo4j.data.MappedTable;
import org.diffeo4j.data.RowSource;
import org.diffeo4j.data.Table;
import org.diffeo4j.internal.settings.MemoryLimits;
import org.diffeo4j.options.Progress;
import org.diffeo4j.simd.Precision;
import org.diffeo4j.testing.LearnerFixture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Tests fits with more rows than the sample and the window hold, using small memory limits so that a few thousand rows
 * suffice.
 */
class LargeDataTest {
    static final MemoryLimits SMALL_MEMORY_LIMITS = new MemoryLimits(400, Long.MAX_VALUE, 0, 40_000, 1000);
    private static final int ROW_COUNT = 6000;
    private static final Table RING_TABLE = generateRing(ROW_COUNT, 1);

    @TempDir
    Path directory;

    static <B extends FlowBuilder<B>> B withSmallMemoryLimits(B builder) {
        builder.set(MEMORY_LIMITS, SMALL_MEMORY_LIMITS);
        return builder;
    }

    @Test
    void fitUsesAllRowsWhenSourceIsSortedByClassAndDate() {
        Table sorted = selectRows(RING_TABLE, ROW_COUNT, row -> 2 * row % ROW_COUNT + 2 * row / ROW_COUNT);
        // The two halves have disjoint towns and date ranges.
        Table table = withNumbers(withText(sorted, "town", row -> "t" + row * 6 / ROW_COUNT), "day", row -> row);
        List<Progress> progressEvents = new ArrayList<>();
        ClassifierModel model = withSmallMemoryLimits(LearnerFixture.createFlowBuilder())
                .listener(progressEvents::add)
                .build()
                .fit(toChunkedSource(table, 500), TARGET);
        assertThat(model.inputs().get(2).categories()).hasSize(6);
        assertThat(model.evaluate(table).error()).isLessThan(0.01);
        assertThat(model.settings()).containsEntry("rows", Integer.toString(ROW_COUNT - 50));
        assertThat(progressEvents.getLast().validationError().orElseThrow()).isLessThan(MAX_ERROR_RATE);
        assertThat(progressEvents.getLast().rowsPerSecond().orElseThrow()).isPositive();
        assertThat(progressEvents.getLast().remaining()).contains(Duration.ZERO);

        assertThat(computeErrorRate(
                        withSmallMemoryLimits(LearnerFixture.createFlowBuilder())
                                .build()
                                .fit(sorted, TARGET),
                        TEST_SET))
                .isLessThan(MAX_ERROR_RATE);
        assertThat(computeErrorRate(
                        withSmallMemoryLimits(LearnerFixture.createRegressorBuilder())
                                .build()
                                .fit(sorted, TARGET),
                        TEST_SET))
                .isLessThan(MAX_ERROR_RATE);
    }

    @Test
    void fitProducesSameModelForEverySourceType() throws IOException {
        ByteBuffer buffer = ByteBuffer.allocate(ROW_COUNT * 3 * Double.BYTES).order(ByteOrder.nativeOrder());
        List<String> names = List.of("x0", "x1", TARGET);
        for (int row = 0; row < ROW_COUNT; row++) {
            for (String name : names) {
                buffer.putDouble(getNumbers(RING_TABLE, name)[row]);
            }
        }
        Path file = Files.write(directory.resolve("rows"), buffer.array());
        DiffeoClassifier learner = withSmallMemoryLimits(LearnerFixture.createFlowBuilder())
                .iterations(60)
                .temporaryFolder(directory)
                .build();
        byte[] expected = toBytes(withSmallMemoryLimits(LearnerFixture.createFlowBuilder())
                .iterations(60)
                .threads(1)
                .build()
                .fit(RING_TABLE, TARGET));
        try (MappedTable mapped = MappedTable.map(file, Precision.FLOAT64, names)) {
            RowSource segment = MappedTable.wrap(MemorySegment.ofArray(buffer.array()), Precision.FLOAT64, names);
            for (RowSource source : List.of(
                    RING_TABLE, mapped, segment, toChunkedSource(RING_TABLE, 7), toChunkedSource(RING_TABLE, 5000))) {
                assertThat(toBytes(learner.fit(source, TARGET))).isEqualTo(expected);
            }
        }
        assertThat(directory.toFile().list()).containsExactly("rows");
    }

    @Test
    void scanDetectsRareClassesValuesAndMissingCells() {
        Table table = withCell(RING_TABLE, TARGET, ROW_COUNT - 2, 7);
        table = withNumbers(
                withNumbers(table, "flag", row -> row == 4001 ? 1 : 0), "gap", row -> row == 5003 ? Double.NaN : 1);
        ClassifierModel model = withSmallMemoryLimits(LearnerFixture.createFlowBuilder())
                .iterations(5)
                .dummyDimensions(0)
                .build()
                .fit(table, TARGET);
        assertThat(model.classes()).containsExactly("0", "1", "7");
        assertThat(model.transform(table)[0]).hasSize(4);
    }

    @Test
    void encoderRetainsOnlyFrequentCategoriesWhenCardinalityIsHigh() {
        Table table = withText(generateRing(20_000, 1), "word", row -> row % 100 == 0 ? "common" : "w" + row / 2);
        Model model = LearnerFixture.createFlowBuilder().iterations(1).build().fit(table, TARGET);
        assertThat(model.inputs().getLast().categories()).containsExactly("common");
    }

    @Test
    void weightsApplyAcrossWindows() {
        Table duplicateRows = withNumbers(
                selectRows(RING_TABLE, ROW_COUNT, row -> row % 4), TARGET, row -> row < 1500 || row >= 3000 ? 0 : 1);
        Table weighted = withNumbers(duplicateRows, "w", row -> row < 1500 ? 1 : row < 3000 ? 3 : 0);
        Table distinctRows = selectRows(RING_TABLE, 4, row -> row);
        assertThat(predictScores(
                        withSmallMemoryLimits(LearnerFixture.createFlowBuilder())
                                .weightColumn("w")
                                .build()
                                .fit(weighted, TARGET),
                        distinctRows))
                .containsExactly(new double[] {0.75, 0.75, 0.75, 0.75}, within(0.06));
        assertThat(predictScores(
                        withSmallMemoryLimits(LearnerFixture.createFlowBuilder())
                                .balanced(true)
                                .build()
                                .fit(duplicateRows, TARGET),
                        distinctRows))
                .containsExactly(new double[] {0.5, 0.5, 0.5, 0.5}, within(0.06));
    }

    @Test
    void fitAcceptsControlAndValidationRowsOutsideSample() {
        DiffeoClassifier learner = withSmallMemoryLimits(DiffeoClassifier.builder())
                .search(false)
                .iterations(250)
                .controlRows(5994, 5995, 5996, 5997, 5998, 5999)
                .build();
        ClassifierModel model = learner.fit(RING_TABLE, TARGET, toChunkedSource(generateRing(1000, 3), 300));
        assertThat(model.settings()).containsEntry("controls", "6").containsEntry("rows", Integer.toString(ROW_COUNT));
        assertThat(Double.parseDouble(model.settings().get("validation-error"))).isLessThan(MAX_ERROR_RATE);
    }

    @Test
    void fitAcceptsSubnormalWeights() {
        Table table = withNumbers(RING_TABLE, "w", row -> Math.exp((row - ROW_COUNT) * 0.123));
        ClassifierModel model = LearnerFixture.createFlowBuilder()
                .weightColumn("w")
                .iterations(5)
                .build()
                .fit(table, TARGET);
        assertThat(model.evaluate(TEST_SET).logLoss()).isFinite();
        Table subnormalFirstWeight = withNumbers(RING_TABLE, "w", row -> row == 0 ? Double.MIN_VALUE : 1);
        assertThat(computeErrorRate(
                        withSmallMemoryLimits(LearnerFixture.createFlowBuilder())
                                .weightColumn("w")
                                .build()
                                .fit(subnormalFirstWeight, TARGET),
                        TEST_SET))
                .isLessThan(MAX_ERROR_RATE);
    }

    @Test
    void validationExcludesDuplicatesOfTrainingRows() {
        DiffeoClassifier learner = withSmallMemoryLimits(LearnerFixture.createFlowBuilder())
                .iterations(1)
                .build();
        assertThat(learner.fit(RING_TABLE, TARGET).settings()).containsKey("validation-error");
        for (int distinctCount : new int[] {20, 300}) {
            assertThat(learner.fit(selectRows(RING_TABLE, ROW_COUNT, row -> row % distinctCount), TARGET)
                            .settings())
                    .doesNotContainKey("validation-error");
        }
        Table withFrequentRow = selectRows(RING_TABLE, ROW_COUNT, row -> row % 20 == 0 ? 0 : row);
        assertThat(learner.fit(withFrequentRow, TARGET).settings()).containsKey("validation-error");
    }

    @Test
    void fitRejectsInvalidValidationRows() {
        DiffeoClassifier learner = withSmallMemoryLimits(LearnerFixture.createFlowBuilder())
                .weightColumn("w")
                .iterations(1)
                .build();
        Table table = withNumbers(RING_TABLE, "w", _ -> 1);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> learner.fit(table, TARGET, withNumbers(RING_TABLE, "w", _ -> 0)))
                .withMessageContaining("no validation row can be used");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> learner.fit(table, TARGET, withCell(table, "w", 4321, -1)))
                .withMessageContaining("validation row 4321");
    }

    @Test
    void chunkedEvaluationMatchesInMemoryEvaluation() {
        ClassifierModel classifier =
                LearnerFixture.createFlowBuilder().iterations(20).build().fit(RING_TABLE, TARGET);
        RegressorModel regressor =
                LearnerFixture.createRegressorBuilder().iterations(20).build().fit(RING_TABLE, TARGET);
        assertThat(classifier.evaluate(toChunkedSource(RING_TABLE, 1000)).confusion())
                .isDeepEqualTo(classifier.evaluate(RING_TABLE).confusion());
        assertThat(regressor.evaluate(toChunkedSource(RING_TABLE, 1000)).r2())
                .isCloseTo(regressor.evaluate(RING_TABLE).r2(), within(1e-6));
    }

    @Test
    void errorMessagesReportGlobalRowIndex() {
        DiffeoClassifier learner =
                withSmallMemoryLimits(LearnerFixture.createFlowBuilder()).build();
        Table wideTable = IntStream.range(0, 40)
                .boxed()
                .reduce(RING_TABLE, (table, k) -> withNumbers(table, "c" + k, _ -> 0), (a, _) -> a);
        Map.<String, RowSource>of(
                        "row 5555, column \"target\": the cell is missing",
                        toChunkedSource(withCell(wideTable, TARGET, 5555, Double.NaN), 100),
                        "holds text in one chunk and numbers in another, at row 6000",
                        action -> List.of(RING_TABLE, withText(RING_TABLE, "x1", _ -> "a"))
                                .forEach(action),
                        "the chunk at row 6000 has 2 columns",
                        action -> List.of(RING_TABLE, RING_TABLE.without("x1")).forEach(action),
                        "there are no rows",
                        _ -> {},
                        "row 1, column \"x\": Infinity",
                        MappedTable.wrap(
                                MemorySegment.ofArray(new float[] {0, 0, Float.POSITIVE_INFINITY, 1}),
                                Precision.FLOAT32,
                                List.of("x", TARGET)))
                .forEach((expectedMessage, source) -> assertThatIllegalArgumentException()
                        .isThrownBy(() -> learner.fit(source, TARGET))
                        .withMessageContaining(expectedMessage));
        assertThatIllegalArgumentException()
                .isThrownBy(() ->
                        MappedTable.wrap(MemorySegment.ofArray(new float[3]), Precision.FLOAT32, List.of("a", "b")))
                .withMessageContaining("multiple of the row size, but was 12 bytes");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> withSmallMemoryLimits(LearnerFixture.createPaperBuilder())
                        .build()
                        .fit(toChunkedSource(RING_TABLE, 1000), TARGET))
                .withMessageContaining("there are 6000; use the method flow");
    }

    private static RowSource toChunkedSource(Table table, int chunkSize) {
        return action -> {
            for (int start = 0; start < table.rows(); start += chunkSize) {
                action.accept(table.select(IntStream.range(start, Math.min(table.rows(), start + chunkSize))
                        .toArray()));
            }
        };
    }
}
