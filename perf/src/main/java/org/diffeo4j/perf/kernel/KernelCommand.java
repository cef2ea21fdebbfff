package org.diffeo4j.perf.kernel;

import java.util.Map;
import org.diffeo4j.blas.OpenBlas;
import org.diffeo4j.perf.support.Json;
import org.diffeo4j.perf.support.PositiveIntConverter;
import org.diffeo4j.simd.Precision;
import org.diffeo4j.simd.SimdRuntime;
import org.diffeo4j.simd.Workspace;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help.Visibility;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Times a kernel sum and its gradient, and verifies their results. */
@Command(name = "kernel", description = "Times a kernel sum and its gradient, in ns a pair, and checks their results.")
public final class KernelCommand implements Runnable {
    @Parameters(
            index = "0",
            paramLabel = "ROWS",
            converter = PositiveIntConverter.class,
            showDefaultValue = Visibility.NEVER)
    int rowCount;

    @Parameters(
            index = "1",
            paramLabel = "CONTROLS",
            converter = PositiveIntConverter.class,
            showDefaultValue = Visibility.NEVER)
    int controlCount;

    @Parameters(
            index = "2",
            paramLabel = "DIM",
            converter = PositiveIntConverter.class,
            showDefaultValue = Visibility.NEVER)
    int dimension;

    @Parameters(index = "3", arity = "0..1", paramLabel = "float32|float64")
    Precision precision = Precision.FLOAT32;

    @Option(
            names = "--threads",
            paramLabel = "N",
            converter = PositiveIntConverter.class,
            description = "The maximum number of threads.")
    int maxThreads = SimdRuntime.getMaxThreadCount();

    @Option(
            names = "--crossover",
            paramLabel = "N",
            converter = PositiveIntConverter.class,
            description = "Leaves to OpenBLAS each product whose sides are all at least this.")
    @Nullable
    Integer crossover;

    @Option(
            names = "--plain",
            description = "Times a plain loop instead, which gives the sum and its gradient at once.")
    boolean useReference;

    @Override
    public void run() {
        try (Workspace workspace = crossover == null
                ? Workspace.open(precision, maxThreads, OpenBlas.getMultiplier())
                : Workspace.open(precision, maxThreads, OpenBlas.getMultiplier(), crossover)) {
            Shape shape = new Shape(rowCount, controlCount, dimension, precision);
            Json.print(
                    useReference
                            ? Map.of("gradient", KernelTimes.measureReference(shape, workspace))
                            : KernelTimes.measure(shape, workspace));
        }
    }
}
