package org.diffeo4j;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.within;
import static org.diffeo4j.testing.ModelTestUtils.predictFlatOutputs;
import static org.diffeo4j.testing.ModelTestUtils.predictOutputs;
import static org.diffeo4j.testing.ModelTestUtils.toBytes;
import static org.diffeo4j.testing.TableFixtures.TEST_SET;
import static org.diffeo4j.testing.TableFixtures.TRAINING_SET;
import static org.diffeo4j.testing.TableFixtures.toFeatureRows;
import static org.diffeo4j.testing.TableFixtures.withText;

import com.sun.management.ThreadMXBean;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.BiConsumer;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.diffeo4j.simd.Precision;
import org.diffeo4j.testing.ForEachLearner;
import org.diffeo4j.testing.LearnerFixture;
import org.diffeo4j.testing.PredictorAdapter;
import org.diffeo4j.testing.WithEnsembles;
import org.junit.jupiter.api.io.TempDir;

/** Checks that all prediction APIs of a model return the same results. */
class ServingContractTest {
    private static final double[][] X = toFeatureRows(TEST_SET);

    @ForEachLearner
    @WithEnsembles
    void saveAndLoadPreservePredictions(LearnerFixture learner, @TempDir Path directory) throws IOException {
        for (Precision precision : Precision.values()) {
            Model model = learner.fit(TRAINING_SET, settings -> {
                        if (learner.setIterations(settings.search(true), 10) instanceof FlowBuilder<?> flow) {
                            flow.precision(precision);
                        }
                    })
                    .withNotes(Map.of("owner", "Zoë"));
            Path file = directory.resolve("model");
            model.save(file);
            byte[] bytes = toBytes(model);
            for (Model loaded :
                    List.of(Model.load(file), Model.load(bytes), Model.load(new ByteArrayInputStream(bytes)))) {
                assertThat(predictFlatOutputs(loaded, TEST_SET)).containsExactly(predictFlatOutputs(model, TEST_SET));
                assertThat(predictRowByRow(loaded)).isDeepEqualTo(predictRowByRow(model));
                assertThat(loaded.settings()).containsExactlyEntriesOf(model.settings());
                assertThat(toBytes(loaded)).isEqualTo(bytes);
            }
        }
    }

    @ForEachLearner
    @WithEnsembles
    void predictorMatchesBatchPrediction(LearnerFixture learner) {
        Model model = learner.fit(TRAINING_SET);
        double[][] expected = predictOutputs(model, TEST_SET);
        PredictorAdapter adapter = PredictorAdapter.of(model),
                swappedAdapter = PredictorAdapter.of(model, List.of("x1", "x0"));
        List<BiConsumer<double[], double[]>> overloads = List.of(
                adapter.doubleArrayInput(),
                (x, out) -> adapter.floatArrayInput().accept(new float[] {(float) x[0], (float) x[1]}, out),
                (x, out) -> adapter.segmentInput().accept(MemorySegment.ofArray(x), out),
                (x, out) -> adapter.rowInput()
                        .accept(adapter.predictor().row().set(0, x[0]).set(1, x[1]), out),
                (x, out) -> swappedAdapter.doubleArrayInput().accept(new double[] {x[1], x[0]}, out));
        for (BiConsumer<double[], double[]> overload : overloads) {
            for (int row = 0; row < X.length; row++) {
                double[] out = new double[expected[row].length];
                overload.accept(X[row], out);
                assertThat(out).containsExactly(expected[row], within(1e-3));
            }
        }
    }

    @ForEachLearner
    @WithEnsembles
    void predictorBatchMatchesModelBatchPrediction(LearnerFixture learner) {
        MemorySegment segment = MemorySegment.ofArray(
                Arrays.stream(X).flatMapToDouble(Arrays::stream).toArray());
        switch (learner.fit(TRAINING_SET)) {
            case ClassifierModel model -> {
                int[] fromArrays = new int[X.length], fromSegment = new int[X.length];
                model.predictor().predict(X, fromArrays);
                model.predictor().predict(segment, Precision.FLOAT64, fromSegment);
                assertThat(fromArrays).isEqualTo(fromSegment).isEqualTo(model.predict(X));
            }
            case RegressorModel model -> {
                double[] fromArrays = new double[X.length], fromSegment = new double[X.length];
                model.predictor().predict(X, fromArrays);
                model.predictor().predict(segment, Precision.FLOAT64, fromSegment);
                assertThat(fromArrays).isEqualTo(fromSegment).containsExactly(model.predict(X), within(1e-3));
            }
        }
    }

    @ForEachLearner
    @WithEnsembles
    void predictorDoesNotAllocateAfterWarmUp(LearnerFixture learner) {
        Model model = learner.fit(TRAINING_SET);
        PredictorAdapter adapter = PredictorAdapter.of(model);
        double[] out = predictOutputs(model, TEST_SET)[0];
        float[] floats = {1, 2};
        MemorySegment segment = MemorySegment.ofArray(X[1]);
        ThreadMXBean threadBean = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        adapter.predictor().warmUp();
        // On a loaded machine JIT compilation may still be in progress, so wait for an allocation-free round.
        long allocatedBytes = -1;
        for (int round = 0; round < 5000 && allocatedBytes != 0; round++) {
            long allocatedBefore = threadBean.getCurrentThreadAllocatedBytes();
            for (double[] x : X) {
                adapter.doubleArrayInput().accept(x, out);
                adapter.floatArrayInput().accept(floats, out);
                adapter.segmentInput().accept(segment, out);
                adapter.rowInput().accept(adapter.predictor().row().set(0, x[0]).setMissing(1), out);
            }
            allocatedBytes = threadBean.getCurrentThreadAllocatedBytes() - allocatedBefore;
        }
        assertThat(allocatedBytes).isZero();
    }

    @ForEachLearner
    @WithEnsembles
    void concurrentPredictionsMatchSequentialPredictions(LearnerFixture learner) throws Exception {
        Model model = learner.fit(TRAINING_SET);
        Callable<double[][][]> task = () -> new double[][][] {predictRowByRow(model), predictOutputs(model, TEST_SET)};
        double[][][] expected = task.call();
        try (ExecutorService pool = Executors.newFixedThreadPool(64)) {
            for (Future<double[][][]> future : pool.invokeAll(Collections.nCopies(64, task))) {
                assertThat(Arrays.deepEquals(future.get(), expected)).isTrue();
            }
        }
    }

    @ForEachLearner
    void invalidRowsThrowWithDescriptiveMessage(LearnerFixture learner) {
        Model model = learner.fit(TRAINING_SET);
        PredictorAdapter adapter = PredictorAdapter.of(model);
        double[] out = predictOutputs(model, TEST_SET)[0];
        assertRejected(() -> adapter.doubleArrayInput().accept(new double[3], out), "takes 2 values");
        assertRejected(() -> adapter.doubleArrayInput().accept(new double[] {0, Double.NaN}, out), "column 1 (\"x1\")");
        assertRejected(() -> adapter.doubleArrayInput().accept(X[0], new double[7]), "not 7");
        assertRejected(() -> adapter.predictor().row().set(0, "text"), "holds numbers");
        assertRejected(
                () -> adapter.rowInput()
                        .accept(
                                PredictorAdapter.of(learner.fit(TEST_SET))
                                        .predictor()
                                        .row(),
                                out),
                "another model");
        assertRejected(() -> PredictorAdapter.of(model, List.of("x0")), "also needs [x1]");
        assertRejected(() -> PredictorAdapter.of(model, List.of("x0", "x0")), "named twice");
        assertRejected(() -> predictOutputs(model, TEST_SET.without("x1")), "\"x1\"");
        assertRejected(() -> predictOutputs(model, withText(TEST_SET, "x1", _ -> "1")), "must hold numbers");
        assertRejected(() -> model.transform(new double[][] {{0, 0}, {0}}), "row 1 has 1 columns");
        assertRejected(() -> model.transform(new double[][] {{0, Double.POSITIVE_INFINITY}}), "row 0, column 1");
        assertThat(model.transform(new double[0][]).length).isZero();
    }

    private static double[][] predictRowByRow(Model model) {
        PredictorAdapter adapter = PredictorAdapter.of(model);
        double[][] results = predictOutputs(model, TEST_SET);
        for (int row = 0; row < X.length; row++) {
            adapter.doubleArrayInput().accept(X[row], results[row]);
        }
        return results;
    }

    private static void assertRejected(ThrowingCallable call, String expectedMessage) {
        assertThatIllegalArgumentException().isThrownBy(call).withMessageContaining(expectedMessage);
    }
}
