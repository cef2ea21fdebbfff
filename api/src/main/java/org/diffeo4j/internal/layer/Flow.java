package org.diffeo4j.internal.layer;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.diffeo4j.internal.store.Node;
import org.diffeo4j.simd.Buffer;
import org.diffeo4j.simd.DenseAlgebra;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.Precision;
import org.diffeo4j.simd.RowFunction;
import org.diffeo4j.simd.Workspace;
import org.jspecify.annotations.Nullable;

/** A sequence of Euler steps z ← z + v(z), each with a separate vector field. */
public record Flow(List<? extends Field> steps) implements Layer {
    static final String KIND = "flow";

    /** The inversion of a step has converged when the relative change in its velocities is at most this value. */
    private static final double RELATIVE_TOLERANCE = 1e-13;

    public Flow {
        steps = List.copyOf(steps);
        if (steps.stream().map(Field::getDimension).distinct().count() != 1) {
            throw new IllegalArgumentException(
                    "steps must be non-empty and of equal dimension, but their dimensions were "
                            + steps.stream().map(Field::getDimension).distinct().toList());
        }
    }

    static Flow fromNode(Node node) {
        return new Flow(node.getNodes("steps").stream().map(Field::fromNode).toList());
    }

    /** Returns {@code layers} with consecutive flows merged into one. */
    public static List<Layer> mergeAdjacentFlows(List<Layer> layers) {
        List<Layer> merged = new ArrayList<>();
        for (Layer layer : layers) {
            if (layer instanceof Flow next && !merged.isEmpty() && merged.getLast() instanceof Flow last) {
                merged.set(
                        merged.size() - 1,
                        new Flow(Stream.<Field>concat(last.steps.stream(), next.steps.stream())
                                .toList()));
            } else {
                merged.add(layer);
            }
        }
        return merged;
    }

    @Override
    public Node toNode() {
        return new Node()
                .put("kind", KIND)
                .putNodes("steps", steps.stream().map(Field::toNode).toList());
    }

    @Override
    public int inputDimension() {
        return steps.getFirst().getDimension();
    }

    @Override
    public int outputDimension() {
        return inputDimension();
    }

    @Override
    public double estimateRowCost() {
        return steps.stream().mapToDouble(Field::estimateRowCost).sum();
    }

    /**
     * Returns the maximum {@link Field#computeLipschitzBound} of the steps. Below 1, the flow is a diffeomorphism at every time.
     */
    public double computeLipschitzBound() {
        return steps.stream().mapToDouble(Flow::computeLipschitzBound).max().orElseThrow();
    }

    /**
     * Returns the first {@code stepCount} steps. The count must be positive; a fractional part gives a partial last
     * step.
     */
    Flow truncateSteps(double stepCount) {
        int fullStepCount = (int) Math.min(stepCount, steps.size());
        List<Field> retainedSteps = new ArrayList<>(steps.subList(0, fullStepCount));
        if (fullStepCount < steps.size() && stepCount > fullStepCount) {
            retainedSteps.add(new PartialStepField(steps.get(fullStepCount), stepCount - fullStepCount));
        }
        return new Flow(retainedSteps);
    }

    @Override
    public RowFunction createRowMap() {
        return new CompositeRowMap(
                steps.stream()
                        .<RowFunction>map(step -> new EulerStepRowMap(step.createRowMap(), inputDimension()))
                        .toList(),
                inputDimension());
    }

    @Override
    public UnaryOperator<Matrix> createBatchMap(Workspace workspace) {
        List<Field.BatchEvaluator> fields = createBatchEvaluators(workspace);
        Buffer velocity = workspace.buffer();
        DenseAlgebra dense = new DenseAlgebra(workspace);
        return z -> {
            Matrix v = velocity.asMatrix(z.rows(), z.columns());
            for (Field.BatchEvaluator field : fields) {
                field.apply(z, v);
                dense.add(1, v, z);
            }
            return z;
        };
    }

    @Override
    public DifferentiableMap createDifferentiableMap(Workspace workspace) {
        DenseAlgebra dense = new DenseAlgebra(workspace);
        Buffer scratch = workspace.buffer();
        return DifferentiableMap.composeMaps(createBatchEvaluators(workspace).stream()
                .<DifferentiableMap>map(field -> new DifferentiableStep(dense, field, workspace.buffer(), scratch))
                .toList());
    }

    @Override
    public Optional<String> findNonInvertibleReason() {
        return steps.stream().allMatch(step -> computeLipschitzBound(step) < 1)
                ? Optional.empty()
                : Optional.of("its flow may not be injective");
    }

    @Override
    public UnaryOperator<Matrix> createInverseMap(Workspace workspace) {
        List<Field.BatchEvaluator> fields = createBatchEvaluators(workspace);
        List<Boolean> shearFlags = steps.stream().map(Field::isShear).toList();
        DenseAlgebra dense = new DenseAlgebra(workspace);
        Buffer iterateBuffer = workspace.buffer(),
                velocityBuffer = workspace.buffer(),
                deltaBuffer = workspace.buffer();
        return y -> {
            Matrix z = iterateBuffer.asMatrix(y.rows(), inputDimension());
            Matrix v = velocityBuffer.asMatrix(y.rows(), inputDimension()),
                    delta = deltaBuffer.asMatrix(y.rows(), inputDimension());
            for (int t = fields.size() - 1; t >= 0; t--) {
                Field.BatchEvaluator field = fields.get(t);
                field.apply(y, v);
                // The iteration is a contraction, so a residual that does not decrease is rounding error.
                double squaredResidual = shearFlags.get(t) ? 0 : dense.computeDotProduct(v, v),
                        squaredTolerance = RELATIVE_TOLERANCE * RELATIVE_TOLERANCE * squaredResidual;
                for (double previousSquaredResidual = Double.POSITIVE_INFINITY;
                        squaredResidual < previousSquaredResidual && squaredResidual > squaredTolerance; ) {
                    dense.combineLinearly(1, y, -1, v, z);
                    dense.copy(v, delta);
                    field.apply(z, v);
                    dense.add(-1, v, delta);
                    previousSquaredResidual = squaredResidual;
                    squaredResidual = dense.computeDotProduct(delta, delta);
                }
                dense.add(-1, v, y);
            }
            return y;
        };
    }

    private List<Field.BatchEvaluator> createBatchEvaluators(Workspace workspace) {
        return steps.stream().map(step -> step.createBatchEvaluator(workspace)).toList();
    }

    private static double computeLipschitzBound(Field step) {
        try (Workspace workspace = Workspace.open(Precision.FLOAT64, 1)) {
            return step.computeLipschitzBound(workspace);
        }
    }

    private static final class DifferentiableStep implements DifferentiableMap {
        private final DenseAlgebra dense;
        private final Field.BatchEvaluator field;
        private final Buffer outputBuffer;
        private final Buffer scratch;
        private @Nullable Matrix input;

        DifferentiableStep(DenseAlgebra dense, Field.BatchEvaluator field, Buffer outputBuffer, Buffer scratch) {
            this.dense = dense;
            this.field = field;
            this.outputBuffer = outputBuffer;
            this.scratch = scratch;
        }

        @Override
        public Matrix apply(Matrix z) {
            input = z;
            Matrix output = outputBuffer.asMatrix(z.rows(), z.columns());
            field.apply(z, output);
            dense.add(1, z, output);
            return output;
        }

        @Override
        public Matrix computeInputGradient(Matrix p) {
            Matrix dz = scratch.asMatrix(p.rows(), p.columns());
            field.computeInputGradient(Objects.requireNonNull(input), p, dz);
            dense.add(1, dz, p);
            return p;
        }
    }

    private record EulerStepRowMap(RowFunction velocity, int dimension) implements RowFunction {
        @Override
        public void apply(double[] in, double[] out) {
            velocity.apply(in, out);
            for (int k = 0; k < dimension; k++) {
                out[k] += in[k];
            }
        }

        @Override
        public RowFunction copy() {
            return new EulerStepRowMap(velocity.copy(), dimension);
        }
    }
}
