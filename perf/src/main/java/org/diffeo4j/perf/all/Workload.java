package org.diffeo4j.perf.all;

import java.util.List;
import java.util.stream.Stream;
import org.diffeo4j.perf.kernel.Shape;
import org.diffeo4j.simd.Radial;

/** The minimum workload of an operation: kernel sums, and the flops of float64 factorizations and solves. */
record Workload(List<RepeatedCall> calls, double flops) {
    static final Workload UNCOUNTED = ofFlops(0);

    /** One call of the kernel benchmark. */
    record KernelCall(SumOperation operation, Shape shape, int outputDimension, Radial profile, int threadCount) {}

    record RepeatedCall(KernelCall call, double count) {}

    static Workload ofFlops(double flops) {
        return new Workload(List.of(), flops);
    }

    Workload plus(Workload other) {
        return new Workload(Stream.concat(calls.stream(), other.calls.stream()).toList(), flops + other.flops);
    }

    Workload times(double factor) {
        return new Workload(
                calls.stream()
                        .map(term -> new RepeatedCall(term.call, factor * term.count))
                        .toList(),
                factor * flops);
    }

    double getPairCount() {
        return calls.stream()
                .mapToDouble(term -> term.count * term.call.shape.getPairCount())
                .sum();
    }
}
