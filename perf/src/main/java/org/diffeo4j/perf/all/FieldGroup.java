package org.diffeo4j.perf.all;

import java.util.List;
import org.diffeo4j.perf.kernel.Shape;
import org.diffeo4j.simd.Precision;
import org.diffeo4j.simd.Radial;
import org.diffeo4j.simd.SimdRuntime;

/**
 * Kernel fields of equal size in a model, such as the steps of a flow or a kernel head.
 *
 * @param patchCount the number of points at which each field is evaluated per row
 */
record FieldGroup(
        int fieldCount, Radial profile, int controlCount, int inputDimension, int outputDimension, int patchCount) {
    FieldGroup(int fieldCount, Radial profile, int controlCount, int inputDimension, int outputDimension) {
        this(fieldCount, profile, controlCount, inputDimension, outputDimension, 1);
    }

    /** Returns the workload of one pass over {@code rowCount} rows. A single row uses one thread. */
    static Workload computeWorkload(
            List<FieldGroup> groups, SumOperation operation, int rowCount, Precision precision) {
        int threadCount = rowCount == 1 ? 1 : SimdRuntime.getMaxThreadCount();
        return new Workload(
                groups.stream()
                        .map(group -> {
                            Shape shape = new Shape(
                                    rowCount * group.patchCount, group.controlCount, group.inputDimension, precision);
                            return new Workload.RepeatedCall(
                                    new Workload.KernelCall(
                                            operation, shape, group.outputDimension, group.profile, threadCount),
                                    group.fieldCount);
                        })
                        .toList(),
                0);
    }
}
