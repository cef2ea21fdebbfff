package org.diffeo4j.perf.data;

import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.DoubleStream;
import org.diffeo4j.data.Sample;
import org.diffeo4j.data.Table;

/** Standard normal rows, whose target is a noisy sine of their sum. */
public record SineDataset(double[][] x, double[] y) {
    public static SineDataset generate(int rowCount, int columnCount) {
        SplittableRandom random = new SplittableRandom(0);
        double[][] x = new double[rowCount][];
        Arrays.setAll(
                x,
                _ -> DoubleStream.generate(random::nextGaussian)
                        .limit(columnCount)
                        .toArray());
        double frequency = 2 / Math.sqrt(columnCount);
        return new SineDataset(
                x,
                Arrays.stream(x)
                        .mapToDouble(
                                row -> Math.sin(frequency * Arrays.stream(row).sum()) + 0.1 * random.nextGaussian())
                        .toArray());
    }

    /** Returns the rows with three class labels, by thresholding the target at -0.5 and 0.5. */
    public Sample toClassificationSample() {
        return new Sample(
                x,
                Arrays.stream(y)
                        .mapToInt(value -> value < -0.5 ? 0 : value < 0.5 ? 1 : 2)
                        .toArray());
    }

    public Table toTable() {
        return PublicTable.withTarget(x, y);
    }
}
