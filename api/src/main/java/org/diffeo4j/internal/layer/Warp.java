package org.diffeo4j.internal.layer;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.diffeo4j.internal.store.Node;
import org.diffeo4j.simd.Buffer;
import org.diffeo4j.simd.DenseAlgebra;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.RowFunction;
import org.diffeo4j.simd.Workspace;

/** A layer that applies an increasing piecewise linear function to each coordinate independently. */
public record Warp(List<Curve> curves) implements Layer, RowFunction {
    static final String KIND = "warp";

    /** The linear interpolant of the points (knot, value), extrapolated with slope 1 at both ends. */
    public record Curve(double[] knots, double[] values) {
        public Curve {
            if (knots.length == 0 || knots.length != values.length) {
                throw new IllegalArgumentException(
                        "knots and values must have the same non-zero length, but had %d and %d"
                                .formatted(knots.length, values.length));
            }
            if (!Double.isFinite(
                    Arrays.stream(knots).sum() + Arrays.stream(values).sum())) {
                throw new IllegalArgumentException("a warp's knots and values must be finite");
            }
            for (int k = 1; k < knots.length; k++) {
                if (!(knots[k] > knots[k - 1])) {
                    throw new IllegalArgumentException("knots must be strictly increasing, but knot %d was %s after %s"
                            .formatted(k, knots[k], knots[k - 1]));
                }
            }
        }

        double evaluateAt(double x) {
            int upperIndex = findUpperKnotIndex(x), lowerIndex = Math.max(0, upperIndex - 1);
            return values[lowerIndex] + (x - knots[lowerIndex]) * computeSlopeBefore(upperIndex);
        }

        /** Counts sign bits. For few knots this is faster than a binary search, whose branches are unpredictable. */
        private int findUpperKnotIndex(double x) {
            long greaterKnotCount = 0;
            for (double knot : knots) {
                greaterKnotCount += Double.doubleToRawLongBits(x - knot) >>> 63;
            }
            return knots.length - (int) greaterKnotCount;
        }

        private double computeSlopeBefore(int knotIndex) {
            return knotIndex == 0 || knotIndex == knots.length
                    ? 1
                    : (values[knotIndex] - values[knotIndex - 1]) / (knots[knotIndex] - knots[knotIndex - 1]);
        }

        private boolean isStrictlyIncreasing() {
            return IntStream.range(1, knots.length).allMatch(k -> values[k] > values[k - 1]);
        }
    }

    public Warp {
        curves = List.copyOf(curves);
    }

    static Warp fromNode(Node node) {
        return new Warp(node.getNodes("curves").stream()
                .map(curve -> new Curve(curve.getDoubles("knots"), curve.getDoubles("heights")))
                .toList());
    }

    @Override
    public Node toNode() {
        List<Node> nodes = curves.stream()
                .map(curve -> new Node().put("knots", curve.knots).put("heights", curve.values))
                .toList();
        return new Node().put("kind", KIND).putNodes("curves", nodes);
    }

    @Override
    public int inputDimension() {
        return curves.size();
    }

    @Override
    public int outputDimension() {
        return inputDimension();
    }

    @Override
    public void apply(double[] in, double[] out) {
        for (int k = 0; k < curves.size(); k++) {
            out[k] = curves.get(k).evaluateAt(in[k]);
        }
    }

    @Override
    public RowFunction copy() {
        return this;
    }

    @Override
    public RowFunction createRowMap() {
        return this;
    }

    /** Evaluates each curve as its value at 0 plus one hinge term per knot, which avoids a search. */
    @Override
    public UnaryOperator<Matrix> createBatchMap(Workspace workspace) {
        int maxKnotCount =
                curves.stream().mapToInt(curve -> curve.knots.length).max().orElse(0);
        Matrix knots = workspace.matrix(maxKnotCount, inputDimension()),
                halfSlopeChanges = workspace.matrix(maxKnotCount, inputDimension());
        Matrix intercepts = workspace.matrix(1, inputDimension());
        for (int j = 0; j < inputDimension(); j++) {
            Curve curve = curves.get(j);
            intercepts.set(0, j, curve.evaluateAt(0));
            for (int k = 0; k < curve.knots.length; k++) {
                knots.set(k, j, curve.knots[k]);
                halfSlopeChanges.set(k, j, (curve.computeSlopeBefore(k + 1) - curve.computeSlopeBefore(k)) / 2);
            }
        }
        DenseAlgebra dense = new DenseAlgebra(workspace);
        Buffer result = workspace.buffer();
        return x -> dense.addToEachRow(
                dense.applyPiecewiseLinear(x, knots, halfSlopeChanges, result.asMatrix(x.rows(), inputDimension())),
                intercepts);
    }

    @Override
    public DifferentiableMap createDifferentiableMap(Workspace workspace) {
        UnaryOperator<Matrix> map = createBatchMap(workspace);
        DenseAlgebra dense = new DenseAlgebra(workspace);
        Buffer slopes = workspace.buffer();
        return new DifferentiableMap() {
            @Override
            public Matrix apply(Matrix rows) {
                double[] elements = rows.toArray();
                Arrays.setAll(elements, index -> {
                    Curve curve = curves.get(index % inputDimension());
                    return curve.computeSlopeBefore(curve.findUpperKnotIndex(elements[index]));
                });
                slopes.asMatrix(rows.rows(), inputDimension()).setAll(elements);
                return map.apply(rows);
            }

            @Override
            public Matrix computeInputGradient(Matrix gradient) {
                return dense.multiplyElementwise(
                        gradient, slopes.asMatrix(gradient.rows(), inputDimension()), gradient);
            }
        };
    }

    @Override
    public Optional<String> findNonInvertibleReason() {
        return curves.stream().allMatch(Curve::isStrictlyIncreasing)
                ? Optional.empty()
                : Optional.of("its warp is not strictly increasing in every column");
    }

    @Override
    public UnaryOperator<Matrix> createInverseMap(Workspace workspace) {
        return new Warp(curves.stream()
                        .map(curve -> new Curve(curve.values, curve.knots))
                        .toList())
                .createBatchMap(workspace);
    }
}
