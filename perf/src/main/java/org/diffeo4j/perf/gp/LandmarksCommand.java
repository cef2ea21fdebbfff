package org.diffeo4j.perf.gp;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import org.diffeo4j.LandmarkRegistration;
import org.diffeo4j.RegressorModel;
import org.diffeo4j.perf.data.TwistDeformation;
import org.diffeo4j.perf.support.Markdown;
import org.diffeo4j.perf.support.PositiveIntConverter;
import org.diffeo4j.perf.support.Timing;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help.Visibility;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Measures landmark registration of points in a cube to their images under a 90-degree twist. */
@Command(name = "landmarks", description = "Registers points in a cube to their images under a twist of 90 degrees.")
public final class LandmarksCommand implements Callable<Integer> {
    private static final int GRID_SIZE = 25;

    /** The grid extends beyond the cube, into the region where the warp decays. */
    private static final double GRID_HALF_WIDTH = 2;

    @Parameters(
            paramLabel = "LANDMARKS",
            arity = "1..*",
            converter = PositiveIntConverter.class,
            showDefaultValue = Visibility.NEVER)
    List<Integer> landmarkCounts = new ArrayList<>();

    @Option(names = "--shooting", description = "Learns the initial momenta alone.")
    boolean shooting;

    @Option(names = "--exact", description = "Asks for a tolerance of 0.")
    boolean exact;

    @Override
    public Integer call() {
        Markdown.printHeader(
                "landmarks", "seconds", "steps", "RMS distance", "largest", "RMS at other points", "least determinant");
        for (int landmarkCount : landmarkCounts) {
            double[][] source = TwistDeformation.sampleCube(landmarkCount, 1),
                    testPoints = TwistDeformation.sampleCube(2000, 2);
            LandmarkRegistration.Builder builder =
                    LandmarkRegistration.builder().shooting(shooting);
            long start = System.nanoTime();
            RegressorModel model =
                    (exact ? builder.tolerance(0) : builder).build().fit(source, TwistDeformation.apply(source));
            double seconds = Timing.getElapsedSeconds(start);
            double[] landmarkErrors = computeDistances(model, source), testErrors = computeDistances(model, testPoints);
            Markdown.printRow(
                    landmarkCount,
                    seconds,
                    model.settings().getOrDefault("steps", Markdown.EMPTY_CELL),
                    ErrorMetrics.computeRmse(new double[landmarkCount], landmarkErrors),
                    Arrays.stream(landmarkErrors).max().orElseThrow(),
                    ErrorMetrics.computeRmse(new double[testPoints.length], testErrors),
                    Arrays.stream(model.jacobian(createGrid()))
                            .mapToDouble(LandmarksCommand::computeDeterminant)
                            .min()
                            .orElseThrow());
        }
        return 0;
    }

    private static double[] computeDistances(RegressorModel model, double[][] points) {
        double[][] expected = TwistDeformation.apply(points), transformed = model.transform(points);
        return IntStream.range(0, points.length)
                .mapToDouble(i -> Math.sqrt(3) * ErrorMetrics.computeRmse(expected[i], transformed[i]))
                .toArray();
    }

    private static double[][] createGrid() {
        return IntStream.range(0, GRID_SIZE * GRID_SIZE * GRID_SIZE)
                .mapToObj(i -> IntStream.of(i % GRID_SIZE, i / GRID_SIZE % GRID_SIZE, i / GRID_SIZE / GRID_SIZE)
                        .mapToDouble(k -> GRID_HALF_WIDTH * (2.0 * k / (GRID_SIZE - 1) - 1))
                        .toArray())
                .toArray(double[][]::new);
    }

    private static double computeDeterminant(double[][] m) {
        return IntStream.range(0, 3)
                .mapToDouble(
                        k -> m[0][k] * (m[1][(k + 1) % 3] * m[2][(k + 2) % 3] - m[1][(k + 2) % 3] * m[2][(k + 1) % 3]))
                .sum();
    }
}
