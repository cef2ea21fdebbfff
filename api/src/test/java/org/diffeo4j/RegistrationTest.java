package org.diffeo4j;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CancellationException;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.diffeo4j.data.Table;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests landmark registration, including the parts of the learner contract that apply to point pairs. */
class RegistrationTest {
    private static final double[][] SOURCE = sampleSquare(40, 1), TARGET = applySwirl(SOURCE);
    private static final RegressorModel MODEL = createBuilder().build().fit(SOURCE, TARGET);

    @Test
    void transformMatchesLandmarksAndGeneralizesWithPositiveJacobian() {
        assertThat(computeRmsDistance(MODEL.transform(SOURCE), TARGET)).isLessThan(0.01);
        double[][] testPoints = sampleSquare(200, 2), transformed = MODEL.transform(testPoints);
        assertThat(computeRmsDistance(transformed, applySwirl(testPoints))).isLessThan(0.5);
        assertThat(computeRmsDistance(MODEL.predictAll(testPoints), transformed))
                .isLessThan(1e-9);
        assertThat(computeRmsDistance(MODEL.inverse(transformed), testPoints)).isLessThan(1e-9);
        assertThat(List.of(MODEL.jacobian(testPoints)))
                .allMatch(jacobian -> jacobian[0][0] * jacobian[1][1] - jacobian[0][1] * jacobian[1][0] > 0);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void transformIsExactWhenToleranceIsZero(boolean shooting) throws IOException {
        double[][] withDuplicate = {SOURCE[0], SOURCE[1], SOURCE[2], SOURCE[3], SOURCE[4], SOURCE[0]};
        Model model = Model.load(toBytes(
                createBuilder().tolerance(0).shooting(shooting).build().fit(withDuplicate, applySwirl(withDuplicate))));
        assertThat(computeRmsDistance(model.transform(withDuplicate), applySwirl(withDuplicate)))
                .isLessThan(1e-8);
        assertThat(computeRmsDistance(model.inverse(applySwirl(withDuplicate)), withDuplicate))
                .isLessThan(1e-8);
    }

    @Test
    void positiveToleranceSmoothsNoise() {
        double[][] source = sampleSquare(150, 3), expected = applySwirl(source);
        SplittableRandom random = new SplittableRandom(4);
        double[][] noisy = Arrays.stream(expected)
                .map(point -> Arrays.stream(point)
                        .map(x -> x + 0.5 * random.nextGaussian())
                        .toArray())
                .toArray(double[][]::new);
        assertThat(computeRmsDistance(
                        createBuilder()
                                .tolerance(0.75)
                                .build()
                                .fit(source, noisy)
                                .transform(source),
                        expected))
                .isLessThan(0.6 * computeRmsDistance(noisy, expected));
    }

    @Test
    void distantPointsAreFixedWhenAlignmentIsDisabled() {
        double[][] source = {{0, 0}, {1, 0}, {0, 1}}, target = {{0.4, 0.3}, {1, 0}, {0, 1}}, distantPoints = {{50, 50}};
        RegressorModel model = createBuilder().align(false).build().fit(source, target);
        assertThat(computeRmsDistance(model.transform(source), target)).isLessThan(1e-3);
        assertThat(computeRmsDistance(model.transform(distantPoints), distantPoints))
                .isLessThan(1e-9);
    }

    @Test
    void fitSupportsSingleLandmarkAndFewerControlPointsThanLandmarks() {
        assertThat(createBuilder()
                        .build()
                        .fit(new double[][] {{1, 2}}, new double[][] {{4, 0}})
                        .transform(new double[][] {{0, 0}})[0])
                .containsExactly(new double[] {3, -2}, within(1e-12));
        assertThat(computeRmsDistance(
                        createBuilder()
                                .controls(20)
                                .tolerance(0.2)
                                .build()
                                .fit(SOURCE, TARGET)
                                .transform(SOURCE),
                        TARGET))
                .isLessThan(0.2);
    }

    @Test
    void fitPairsColumnsByName() {
        Table source = Table.of(List.of("x", "y"), SOURCE), target = Table.of(List.of("x", "y"), TARGET);
        RegressorModel model =
                createBuilder().build().fit(source, Table.of(target.columns().reversed()));
        assertThat(model.transform(source)).isEqualTo(MODEL.transform(SOURCE));
    }

    @Test
    void modelIsIdenticalAcrossThreadCountsAndReload() throws IOException {
        assertThat(toBytes(createBuilder().threads(1).build().fit(SOURCE, TARGET)))
                .isEqualTo(toBytes(MODEL));
        assertThat(Model.load(toBytes(MODEL)).transform(SOURCE)).isEqualTo(MODEL.transform(SOURCE));
    }

    @Test
    void listenerStopsFitAndInterruptCancelsFit() {
        assertThat(createBuilder()
                        .listener(_ -> false)
                        .build()
                        .fit(SOURCE, TARGET)
                        .settings())
                .containsEntry("iterations", "1");
        Thread.currentThread().interrupt();
        assertThatThrownBy(() -> createBuilder().build().fit(SOURCE, TARGET)).isInstanceOf(CancellationException.class);
        assertThat(Thread.interrupted()).isTrue();
    }

    @Test
    void fitRejectsInvalidLandmarksWithDescriptiveMessage() {
        LandmarkRegistration exact = createBuilder().tolerance(0).build();
        double[][] collinearPoints = {{0}, {1}, {2}};
        assertThatThrownBy(() -> exact.fit(collinearPoints, new double[][] {{0}, {1}}))
                .hasMessageContaining("must have the same non-empty shape");
        assertThatThrownBy(() -> exact.fit(
                        Table.of(collinearPoints),
                        Table.builder()
                                .numbers("x", new double[] {0, Double.NaN, 2})
                                .build()))
                .hasMessageContainingAll("target row 1", "missing");
        assertThatThrownBy(() -> exact.fit(new double[][] {{0}, {1}, {1}}, collinearPoints))
                .hasMessageContaining("tolerance above 0");
        assertThatThrownBy(() -> exact.fit(collinearPoints, new double[][] {{0}, {2}, {1}}))
                .hasMessageContaining("must cross");
    }

    @Test
    void loadedRegistrationRejectsMissingCoordinatesAndWarmStart() throws IOException {
        RegressorModel loaded = RegressorModel.load(toBytes(MODEL)).withThreads(1);
        Table missingCoordinate = Table.builder()
                .numbers("x0", new double[] {1})
                .numbers("x1", new double[] {Double.NaN})
                .build();
        assertThatThrownBy(() -> loaded.transform(missingCoordinate)).hasMessageContaining("missing");
        assertThatThrownBy(() -> DiffeoRegressor.builder().warmStart(loaded))
                .hasMessageContaining("register from scratch");
    }

    private static LandmarkRegistration.Builder createBuilder() {
        return LandmarkRegistration.builder();
    }

    private static byte[] toBytes(Model model) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        model.save(out);
        return out.toByteArray();
    }

    private static double[][] sampleSquare(int pointCount, long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        return Stream.generate(() -> random.doubles(2, -1, 1).toArray())
                .limit(pointCount)
                .toArray(double[][]::new);
    }

    /** Applies a radius-dependent rotation, then a large scale factor and offset. */
    private static double[][] applySwirl(double[][] points) {
        return Arrays.stream(points)
                .map(p -> {
                    double angle = Math.exp(-p[0] * p[0] - p[1] * p[1]), cos = Math.cos(angle), sin = Math.sin(angle);
                    return new double[] {1000 + 10 * (cos * p[0] - sin * p[1]), 10 * (sin * p[0] + cos * p[1])};
                })
                .toArray(double[][]::new);
    }

    private static double computeRmsDistance(double[][] a, double[][] b) {
        return Math.sqrt(IntStream.range(0, a.length)
                .mapToDouble(i -> Math.pow(a[i][0] - b[i][0], 2) + Math.pow(a[i][1] - b[i][1], 2))
                .average()
                .orElseThrow());
    }
}
