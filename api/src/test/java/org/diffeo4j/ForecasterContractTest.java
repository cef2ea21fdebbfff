package org.diffeo4j;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.management.ThreadMXBean;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.diffeo4j.data.Dynamics;
import org.diffeo4j.data.Table;
import org.diffeo4j.internal.store.ModelFile;
import org.diffeo4j.internal.store.Node;
import org.diffeo4j.internal.store.TreeMutator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests the parts of the table learners' contract that apply to time series. */
class ForecasterContractTest {
    private static final Forecaster DEFAULT_FORECASTER = Forecaster.builder().build();
    private static final Forecaster FAST_FORECASTER = createFastBuilder().build();
    private static final double[] SERIES = generateNoisyHenonSeries();
    private static final double[] TRAINING_SERIES = Arrays.copyOf(SERIES, 100),
            TEST_SERIES = Arrays.copyOfRange(SERIES, 100, 130);

    /** The error bound for a successful fit. A linear model has an error of 0.6. */
    private static final double MAX_ERROR = 0.15;

    /** A model with every component: differencing, seasonality, a nonlinear recurrence and a linear fallback. */
    private static final ForecastModel MODEL =
            createFastBuilder().differenced(true).period(7.5).build().fit(TRAINING_SERIES);

    @Test
    void fitIsDeterministicAcrossThreadCounts() throws IOException {
        double[] shortSeries = Arrays.copyOf(TRAINING_SERIES, 60);
        ForecastModel model = Forecaster.builder().threads(1).build().fit(shortSeries);
        assertThat(model.settings()).containsKey("trust");
        assertThat(toBytes(Forecaster.builder().threads(2).build().fit(shortSeries)))
                .isEqualTo(toBytes(model));
    }

    @Test
    void fitIsDeterministicOnSmallStackAndVirtualThreads() throws Exception {
        Callable<byte[]> fit = () -> toBytes(FAST_FORECASTER.fit(Arrays.copyOf(TRAINING_SERIES, 16)));
        List<FutureTask<byte[]>> fits = new ArrayList<>();
        for (int i = 0; i < 20; i++) {
            fits.add(new FutureTask<>(fit));
            (i % 2 == 0 ? Thread.ofVirtual() : Thread.ofPlatform().stackSize(256 << 10)).start(fits.getLast());
        }
        byte[] expected = fit.call();
        for (FutureTask<byte[]> task : fits) {
            assertThat(task.get()).isEqualTo(expected);
        }
    }

    @Test
    void concurrentForecastsMatchSequentialForecast() throws Exception {
        Callable<double[]> forecast = () -> MODEL.forecast(3).upper(0);
        double[] expected = forecast.call();
        try (ExecutorService pool = Executors.newFixedThreadPool(16)) {
            for (Future<double[]> future : pool.invokeAll(Collections.nCopies(16, forecast))) {
                assertThat(future.get()).containsExactly(expected);
            }
        }
    }

    @Test
    void saveAndLoadPreservePredictions(@TempDir Path directory) throws IOException {
        assertThat(MODEL.settings()).containsKey("trust");
        Path file = directory.resolve("model");
        MODEL.save(file);
        for (ForecastModel loaded : List.of(ForecastModel.load(file), loadModel(toBytes(MODEL)))) {
            assertThat(loaded.forecast(5).upper(0))
                    .containsExactly(MODEL.forecast(5).upper(0));
            assertThat(loaded.predictor().predict()).isEqualTo(MODEL.predictor().predict());
            assertThat(loaded.settings()).containsExactlyEntriesOf(MODEL.settings());
            assertThat(toBytes(loaded)).isEqualTo(toBytes(MODEL));
        }
        assertThatThrownBy(() -> Model.load(file)).hasMessageContaining("load it with ForecastModel");
    }

    @Test
    void storedModelReproducesRecordedForecast() throws IOException {
        try (InputStream in = getClass().getResourceAsStream("/models/forecaster.safetensors")) {
            Forecast forecast = ForecastModel.load(in).forecast(2);
            assertThat(forecast.mean(0)).containsExactly(new double[] {5.926172620, 6.974409189}, within(1e-6));
            assertThat(forecast.standardDeviation(0))
                    .containsExactly(new double[] {0.109837215, 0.129372397}, within(1e-6));
        }
    }

    @Test
    void loadRejectsCorruptFileAndRejectsOrRunsMutatedFile() throws IOException {
        byte[] file = toBytes(MODEL), flipped = file.clone();
        flipped[file.length - 9] ^= 1;
        for (byte[] corrupt : List.of(flipped, Arrays.copyOf(file, file.length - 1))) {
            assertThatThrownBy(() -> loadModel(corrupt)).isInstanceOf(IOException.class);
        }
        List<Node> mutants = TreeMutator.generateMutants(ModelFile.read(file));
        int rejectedCount = 0;
        for (Node mutant : mutants) {
            ByteArrayOutputStream out = new ByteArrayOutputStream();
            ModelFile.write(mutant, out);
            try {
                assertThat(loadModel(out.toByteArray()).predictor().predict()).isFinite();
            } catch (IOException exception) {
                rejectedCount++;
            }
        }
        assertThat(rejectedCount).isGreaterThan(mutants.size() / 2);
    }

    @Test
    void predictorMatchesBatchPrediction() {
        double[] testSeries = TEST_SERIES.clone();
        testSeries[9] = 6;
        ForecastModel.Predictor predictor = MODEL.predictor();
        double[] expected = MODEL.oneStep(testSeries).mean(0);
        for (int t = 0; t < testSeries.length; t++) {
            assertThat(predictor.predict()).isCloseTo(expected[t], within(1e-7));
            predictor.observe(testSeries[t]);
        }
    }

    @Test
    void predictorDoesNotAllocateAfterWarmUp() {
        ForecastModel.Predictor predictor = MODEL.predictor();
        ThreadMXBean threadBean = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        long allocatedBytes = -1;
        // Vector objects are allocated until the JIT compiler eliminates them, so wait for an allocation-free round.
        for (int round = 0; round < 100_000 && allocatedBytes != 0; round++) {
            long allocatedBefore = threadBean.getCurrentThreadAllocatedBytes();
            for (double value : TEST_SERIES) {
                predictor.observe(Double.NaN);
                predictor.observe(value);
            }
            allocatedBytes = threadBean.getCurrentThreadAllocatedBytes() - allocatedBefore;
        }
        assertThat(allocatedBytes).isZero();
    }

    @Test
    void accuracyIsInvariantToScaleAndOffset() {
        for (double scale : new double[] {1e-200, 1e200}) {
            assertThat(computeMeanAbsoluteError(value -> value * scale, TRAINING_SERIES) / scale)
                    .isLessThan(MAX_ERROR);
        }
        assertThat(computeMeanAbsoluteError(value -> value + 1.7e9, TRAINING_SERIES))
                .isLessThan(MAX_ERROR);
        assertThat(computeMeanAbsoluteError(value -> 1e4 + 1e-4 * value, TRAINING_SERIES))
                .isLessThan(1e-4 * MAX_ERROR);
    }

    @Test
    void fitIsRobustToSingleOutlier() {
        double[] trainingSeries = TRAINING_SERIES.clone();
        trainingSeries[7] = 3e6;
        assertThat(computeMeanAbsoluteError(value -> value, trainingSeries)).isLessThan(MAX_ERROR);
        assertThat(FAST_FORECASTER.fit(trainingSeries).settings()).containsEntry("outliers", "1");
        assertThat(trainingSeries[7]).isEqualTo(3e6);
    }

    @Test
    void predictionsAreFiniteForExtremeValues() {
        for (double value : new double[] {1e300, -1e300, Double.MIN_VALUE}) {
            ForecastModel updatedModel = MODEL.after(new double[] {value});
            assertThat(updatedModel.predictor().predict()).isFinite();
            assertThat(updatedModel.forecast(1).upper(0)[0]).isFinite();
        }
    }

    @Test
    void forecastExtrapolatesConstantAndLinearSeries() {
        assertThat(DEFAULT_FORECASTER
                        .fit(new double[] {3, 3, 3, 3, 3})
                        .forecast(2)
                        .mean(0))
                .containsOnly(3);
        assertThat(DEFAULT_FORECASTER
                        .fit(IntStream.range(0, 20).asDoubleStream().toArray())
                        .forecast(9)
                        .mean(0)[8])
                .isCloseTo(28, within(1e-6));
        double[][] withConstantColumn = Arrays.stream(TRAINING_SERIES)
                .mapToObj(value -> new double[] {0.3, value})
                .toArray(double[][]::new);
        assertThat(FAST_FORECASTER.fit(withConstantColumn).forecast(1).means()[0])
                .containsExactly(new double[] {0.3, TEST_SERIES[0]}, within(MAX_ERROR));
    }

    @Test
    void progressIncreasesToOneOnCallingThread() {
        Thread caller = Thread.currentThread();
        List<Double> fractions = new ArrayList<>();
        Forecaster.builder()
                .listener(progress -> {
                    assertThat(Thread.currentThread()).isSameAs(caller);
                    return fractions.add(progress.fraction());
                })
                .build()
                .fit(Arrays.copyOf(TRAINING_SERIES, 20));
        assertThat(fractions).isSorted().endsWith(1.0);
    }

    @Test
    void fitReturnsModelWhenStoppedByListenerOrTimeLimit() {
        List<Double> fractions = new ArrayList<>();
        ForecastModel stoppedModel = Forecaster.builder()
                .listener(progress -> !fractions.add(progress.fraction()))
                .build()
                .fit(TRAINING_SERIES);
        assertThat(fractions).hasSize(1);
        assertThat(stoppedModel.forecast(1).mean(0)[0]).isFinite();
        assertThat(Forecaster.builder()
                        .timeLimit(Duration.ofNanos(1))
                        .build()
                        .fit(TRAINING_SERIES)
                        .settings())
                .containsEntry("delay", "1");
    }

    @Test
    void interruptCancelsFitAndForecastAndPreservesInterruptFlag() {
        Forecaster interruptingForecaster = Forecaster.builder()
                .listener(_ -> {
                    Thread.currentThread().interrupt();
                    return true;
                })
                .build();
        try {
            assertThatThrownBy(() -> interruptingForecaster.fit(TRAINING_SERIES))
                    .isInstanceOf(CancellationException.class);
            assertThatThrownBy(() -> MODEL.forecast(9)).isInstanceOf(CancellationException.class);
        } finally {
            assertThat(Thread.interrupted()).isTrue();
        }
    }

    @Test
    void invalidInputThrowsWithDescriptiveMessage() {
        Table textTable = Table.builder().text("y", new String[] {"a", "b"}).build();
        Map<String, ThrowingCallable> invalidCalls = Map.of(
                "longer series", () -> DEFAULT_FORECASTER.fit(new double[] {1, 2, Double.NaN, 4, 5}),
                "row 1, column 0", () -> DEFAULT_FORECASTER.fit(new double[] {1, Double.POSITIVE_INFINITY}),
                "row 1 has 1 columns", () -> DEFAULT_FORECASTER.fit(new double[][] {{1, 2}, {3}}),
                "\"y\"", () -> DEFAULT_FORECASTER.fit(textTable, "y"),
                "horizon must be", () -> MODEL.forecast(0),
                "has 2 columns, not 1", () -> MODEL.oneStep(new double[1][2]),
                "NaN for a missing value", () -> MODEL.predictor().observe(Double.NEGATIVE_INFINITY),
                "period", () -> Forecaster.builder().period(1),
                "threads", () -> Forecaster.builder().threads(0),
                "timeLimit", () -> Forecaster.builder().timeLimit(Duration.ZERO));
        invalidCalls.forEach((expectedMessage, invalidCall) ->
                assertThatIllegalArgumentException().isThrownBy(invalidCall).withMessageContaining(expectedMessage));
    }

    @Test
    void fitRejectsAutoregressionThatExceedsMemory() {
        assumeTrue(Runtime.getRuntime().maxMemory() < 32e9);
        Forecaster maxDelayForecaster = createFastBuilder().delay(1000).build();
        assertThatIllegalArgumentException()
                .isThrownBy(() -> maxDelayForecaster.fit(new double[1012][64]))
                .withMessageContaining("shorter delay");
    }

    private static Forecaster.Builder createFastBuilder() {
        return Forecaster.builder().delay(2).differenced(false).period(0);
    }

    /**
     * Returns the mean absolute error, which avoids squaring extreme values, after applying {@code transform} to every
     * value.
     */
    private static double computeMeanAbsoluteError(DoubleUnaryOperator transform, double[] trainingSeries) {
        double[] testSeries = Arrays.stream(TEST_SERIES).map(transform).toArray();
        double[] mean = FAST_FORECASTER
                .fit(Arrays.stream(trainingSeries).map(transform).toArray())
                .oneStep(testSeries)
                .mean(0);
        return IntStream.range(0, testSeries.length)
                .mapToDouble(t -> Math.abs(mean[t] - testSeries[t]))
                .average()
                .orElseThrow();
    }

    private static double[] generateNoisyHenonSeries() {
        SplittableRandom random = new SplittableRandom(1);
        return Arrays.stream(Dynamics.HENON.orbit(130, 1))
                .mapToDouble(z -> z[0] + 0.02 * random.nextGaussian())
                .toArray();
    }

    private static ForecastModel loadModel(byte[] file) throws IOException {
        return ForecastModel.load(file);
    }

    private static byte[] toBytes(ForecastModel model) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        model.save(out);
        return out.toByteArray();
    }
}
