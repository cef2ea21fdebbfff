package org.diffeo4j.perf.gp;

import java.util.Arrays;
import java.util.SplittableRandom;
import org.diffeo4j.data.Table;
import org.diffeo4j.perf.data.PublicTable;

/** Rows uniform on [-1, 1]², whose target is 1 within a radius of 0.6 and else 0. */
record StepFunctionDataset(double[][] x, double[] y) {
    static StepFunctionDataset generateTrainingSet(long seed) {
        return generate(300, 0.05, seed);
    }

    /** Returns independent, noise-free rows. */
    static StepFunctionDataset generateTestSet(long seed) {
        return generate(5000, 0, -seed);
    }

    Table toTable() {
        return PublicTable.withTarget(x, y);
    }

    private static StepFunctionDataset generate(int rowCount, double noise, long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        double[][] x = new double[rowCount][];
        Arrays.setAll(x, _ -> random.doubles(2, -1, 1).toArray());
        return new StepFunctionDataset(
                x,
                Arrays.stream(x)
                        .mapToDouble(row -> (Math.hypot(row[0], row[1]) < 0.6 ? 1 : 0) + noise * random.nextGaussian())
                        .toArray());
    }
}
