package org.diffeo4j;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.diffeo4j.data.Sample;
import org.diffeo4j.data.Table;
import org.diffeo4j.internal.layer.Chain;
import org.diffeo4j.internal.predict.Scorer;
import org.diffeo4j.internal.store.Node;
import org.diffeo4j.internal.store.TreeMutator;
import org.diffeo4j.internal.util.DoubleArrays;
import org.diffeo4j.options.Graph;
import org.diffeo4j.testing.ModelTestUtils;
import org.diffeo4j.testing.TableFixtures;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests flows with graph-local and equivariant kernels. */
class GraphKernelTest {
    private static final int NODE_COUNT = 12;
    private static final Sample TRAINING = generatePulses(60, 1);
    private static final Sample TEST = generatePulses(100, 2);

    @Test
    void neighborsMatchGraphTopology() {
        assertThat(Graph.chain().neighbours(3)).isDeepEqualTo(new int[][] {{0, 1}, {0, 1, 2}, {1, 2}});
        assertThat(Graph.ring().withRadius(2).neighbours(6)[0]).containsExactly(4, 5, 0, 1, 2);
        assertThat(Graph.grid(3, 4).neighbours(12)[4]).containsExactly(0, 1, 4, 5, 8, 9);
        assertThat(Graph.grid(3, 4).patches(12, 1, 1)[0]).containsExactly(11, 8, 9, 3, 0, 1, 7, 4, 5);
        assertThat(Graph.of(new int[][] {{1}, {}}).neighbours(2)).isDeepEqualTo(new int[][] {{1, 0}, {1}});
        assertThatThrownBy(() -> Graph.of(new int[][] {{1}})).hasMessageContaining("cell 0 has the neighbour 1");
    }

    @Test
    void singleStepDependsOnlyOnNeighboringNodes() {
        Model model = createFastBuilder()
                .graph(Graph.chain())
                .steps(1)
                .iterations(10)
                .build()
                .fit(TRAINING.x(), TRAINING.labels());
        double[][] jacobian = model.jacobian(TEST.x())[0];
        for (int k = 0; k < jacobian.length; k++) {
            for (int node = 0; node < NODE_COUNT; node++) {
                assertThat(jacobian[k][node] != 0).isEqualTo(Math.abs(k % NODE_COUNT - node) <= 1);
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"1,false", "1,true", "3,false"})
    void transformIsShiftEquivariant(int height, boolean invertible) {
        ClassifierModel model = createFastBuilder()
                .equivariant((height == 1 ? Graph.ring() : Graph.grid(3, 4)).withRadius(1))
                .invertible(invertible)
                .pooling(1)
                .steps(3)
                .iterations(20)
                .build()
                .fit(TRAINING.x(), TRAINING.labels());
        double[][] rows = {TEST.x()[0], shiftCyclically(TEST.x()[0], height)}, transformed = model.transform(rows);
        assertThat(transformed[1]).containsExactly(shiftCyclically(transformed[0], height), within(1e-5));
        assertThat(DoubleArrays.computeDistance(transformed[0], model.transform(rows, 0)[0]))
                .isGreaterThan(0.01);
        assertThat(model.probabilities(rows)[1]).containsExactly(model.probabilities(rows)[0], within(1e-5));
        if (invertible) {
            assertThat(model.inverse(transformed)[0]).containsExactly(rows[0], within(1e-8));
        }
    }

    @Test
    void equivariantFlowLearnsPatternAtAnyPosition() throws IOException {
        ClassifierModel model =
                createFastBuilder().equivariant(Graph.ring()).build().fit(TRAINING.x(), TRAINING.labels());
        assertThat(model.evaluate(TEST.x(), TEST.labels()).error()).isLessThan(0.03);
        double[] rowProbabilities = new double[2];
        ClassifierModel.load(ModelTestUtils.toBytes(model)).predictor().probabilities(TEST.x()[0], rowProbabilities);
        assertThat(rowProbabilities).containsExactly(model.probabilities(TEST.x())[0], within(1e-4));
        assertThatThrownBy(() ->
                        DiffeoClassifier.builder().warmStart(model).build().fit(TEST.x(), TEST.labels()))
                .hasMessageContaining("train from scratch");
    }

    @Test
    void fitIsDeterministicAcrossThreadCountsAndResume(@TempDir Path directory) {
        Supplier<DiffeoClassifier.Builder> builderFactory =
                () -> createFastBuilder().equivariant(Graph.chain()).noise(0.1).iterations(12);
        Model uninterrupted = builderFactory.get().threads(1).build().fit(TRAINING.x(), TRAINING.labels());
        Path file = directory.resolve("checkpoint");
        builderFactory.get().checkpoint(file).listener(_ -> false).build().fit(TRAINING.x(), TRAINING.labels());
        assertThat(file).exists();
        Model resumed = builderFactory.get().checkpoint(file).build().fit(TRAINING.x(), TRAINING.labels());
        assertThat(ModelTestUtils.toBytes(resumed)).isEqualTo(ModelTestUtils.toBytes(uninterrupted));
    }

    @Test
    void mutatedChainIsRejectedOrStillPredicts() throws IOException {
        Model model = createFastBuilder()
                .equivariant(Graph.ring())
                .steps(1)
                .iterations(1)
                .build()
                .fit(generatePulses(8, 1).toTable(), "target");
        List<Node> mutants = TreeMutator.generateMutants(model.toNode().getNode("chain"));
        int rejectedCount = 0;
        for (Node mutant : mutants) {
            Scorer scorer;
            try {
                scorer = new Scorer(model.state.scorer().getEncoder(), Chain.fromNode(mutant, List.of()));
            } catch (IllegalArgumentException exception) {
                rejectedCount++;
                continue;
            }
            assertThat(scorer.computeOutputs(60, scorer.getEncoder().createRowReader(TRAINING.toTable()), 1))
                    .hasDimensions(60, 2);
        }
        assertThat(rejectedCount).isGreaterThan(mutants.size() / 2);
    }

    @Test
    void fitRejectsDataAndSettingsIncompatibleWithGraph() {
        assertThatThrownBy(() ->
                        createFastBuilder().graph(Graph.grid(5, 5)).build().fit(TRAINING.x(), TRAINING.labels()))
                .hasMessageContaining("25 cells, but the rows have 12");
        Table textTable = TableFixtures.withText(TRAINING.toTable(), "shop", _ -> "north");
        assertThatThrownBy(() -> createFastBuilder().graph(Graph.ring()).build().fit(textTable, "target"))
                .hasMessageContaining("\"shop\" holds text");
        assertThatThrownBy(
                        () -> createFastBuilder().graph(Graph.ring()).warp(true).build())
                .hasMessageContaining("never mixed");
        assertThatThrownBy(() -> createFastBuilder()
                        .graph(Graph.ring())
                        .invertible(true)
                        .dummyDimensions(0)
                        .build()
                        .fit(TEST.x(), TEST.labels()))
                .hasMessageContaining("add a dummy dimension");
        assertThatThrownBy(() -> createFastBuilder().pooling(2).build()).hasMessageContaining("equivariant");
        assertThatThrownBy(() -> createFastBuilder().equivariant(Graph.of(new int[1][0])))
                .hasMessageContaining("cannot be shifted");
    }

    private static DiffeoClassifier.Builder createFastBuilder() {
        return DiffeoClassifier.builder()
                .search(false)
                .controls(12)
                .dummyDimensions(3)
                .batchSize(12)
                .iterations(150);
    }

    /** Shifts each channel cyclically by one column and, for an image, by one row. */
    private static double[] shiftCyclically(double[] row, int height) {
        int width = NODE_COUNT / height;
        double[] result = new double[row.length];
        Arrays.setAll(
                result, k -> row[k - k % NODE_COUNT + (k % NODE_COUNT / width + 1) % height * width + (k + 1) % width]);
        return result;
    }

    /** Generates two pulses on a ring, adjacent in one class and separated by one node in the other. */
    private static Sample generatePulses(int rowCount, long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        double[][] x = new double[rowCount][];
        for (int row = 0; row < rowCount; row++) {
            int firstPulseIndex = random.nextInt(NODE_COUNT);
            x[row] = random.doubles(NODE_COUNT, 0, 0.1).toArray();
            x[row][firstPulseIndex] = 1;
            x[row][(firstPulseIndex + 1 + row % 2) % NODE_COUNT] = 1;
        }
        return new Sample(x, IntStream.range(0, rowCount).map(row -> row % 2).toArray());
    }
}
