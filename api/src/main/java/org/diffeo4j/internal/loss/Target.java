package org.diffeo4j.internal.loss;

import java.util.Arrays;
import java.util.List;

/** The training targets of a set of rows. */
public sealed interface Target {
    int outputCount();

    /** Returns each row's class index or, for regression, the bin of its first target. */
    int[] strata();

    /** Returns a copy of one row of a row-major array of outputs. */
    default double[] copyOutputs(double[] outputs, int index) {
        return Arrays.copyOfRange(outputs, index * outputCount(), (index + 1) * outputCount());
    }

    /** Concatenates the rows of targets of the same type. */
    static Target concatenateTargets(List<Target> targets) {
        return switch (targets.getFirst()) {
            case Labels first ->
                new Labels(
                        targets.stream()
                                .flatMapToInt(target -> Arrays.stream(target.strata()))
                                .toArray(),
                        first.outputCount);
            case Values first ->
                new Values(
                        targets.stream()
                                .flatMapToDouble(target -> Arrays.stream(((Values) target).values))
                                .toArray(),
                        first.outputCount);
        };
    }

    /** Each row's class, as an index. */
    record Labels(int[] strata, int outputCount) implements Target {}

    /** Standardized regression targets in row-major order. */
    record Values(double[] values, int outputCount) implements Target {
        @Override
        public int[] strata() {
            int[] strata = new int[values.length / outputCount];
            for (int row = 0; row < strata.length; row++) {
                strata[row] = (int) Math.clamp(2 * values[row * outputCount] + 5, 0, 9);
            }
            return strata;
        }
    }
}
