package org.diffeo4j.internal.layer;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.diffeo4j.internal.gp.PosteriorCovariance;
import org.diffeo4j.internal.gp.PosteriorProcess;
import org.diffeo4j.internal.gp.expression.KernelExpression;
import org.diffeo4j.internal.gp.expression.KernelExpressionReader;
import org.diffeo4j.internal.store.Node;
import org.diffeo4j.internal.store.Tensor;
import org.diffeo4j.kernel.UserKernel;
import org.diffeo4j.simd.DenseAlgebra;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.Precision;
import org.diffeo4j.simd.RowFunction;
import org.diffeo4j.simd.Workspace;
import org.jspecify.annotations.Nullable;

/**
 * The layer {@code K(x, points) * weights}, a Gaussian process's posterior mean, evaluated without OpenBLAS.
 *
 * @param posteriorCovariance the posterior covariance, or null if the model provides only the mean
 */
public record KernelHead(
        KernelExpression kernel,
        Tensor points,
        Tensor weights,
        @Nullable PosteriorCovariance posteriorCovariance) implements Layer {
    public KernelHead {
        if (points.values().length == 0
                || weights.values().length == 0
                || points.rowCount() != weights.rowCount()
                || points.precision() != Precision.FLOAT64
                || weights.precision() != Precision.FLOAT64) {
            throw new IllegalArgumentException(
                    "points and weights must be non-empty FLOAT64 with equal row counts, but were "
                            + "%d x %d %s and %d x %d %s"
                                    .formatted(
                                            points.rowCount(),
                                            points.columnCount(),
                                            points.precision(),
                                            weights.rowCount(),
                                            weights.columnCount(),
                                            weights.precision()));
        }
        double[] firstPoint = Arrays.copyOf(points.values(), points.columnCount());
        if (!Double.isFinite(kernel.createPairFunction(firstPoint.length).applyAsDouble(firstPoint, firstPoint))) {
            throw new IllegalArgumentException("the kernel " + kernel + " is not finite");
        }
    }

    public static KernelHead of(PosteriorProcess posterior) {
        return new KernelHead(
                posterior.kernel(), posterior.points(), posterior.weights(), posterior.posteriorCovariance());
    }

    static KernelHead fromNode(Node node, List<UserKernel> userKernels) {
        KernelExpression kernel = new KernelExpressionReader(userKernels, FittedPointMap::fromNode)
                .readExpression(node.getNode("kernel"));
        Tensor points = node.getTensor("points");
        PosteriorCovariance posteriorCovariance = node.containsKey("uncertainty")
                ? PosteriorCovariance.fromNode(node.getNode("uncertainty"), kernel, points)
                : null;
        return new KernelHead(kernel, points, node.getTensor("weights"), posteriorCovariance);
    }

    /** The cost is unknown, because a kernel expression may contain a flow or user code. */
    @Override
    public double estimateRowCost() {
        return Double.POSITIVE_INFINITY;
    }

    @Override
    public Node toNode() {
        Node node =
                new Node().put("kernel", kernel.toNode()).put("points", points).put("weights", weights);
        return posteriorCovariance == null ? node : node.put("uncertainty", posteriorCovariance.toNode());
    }

    public KernelHead withoutCovariance() {
        return new KernelHead(kernel, points, weights, null);
    }

    @Override
    public int inputDimension() {
        return points.columnCount();
    }

    @Override
    public int outputDimension() {
        return weights.columnCount();
    }

    @Override
    public RowFunction createRowMap() {
        return new SumRowMap(
                createTerms().stream().map(KernelTerm::createRowMap).toList(), outputDimension());
    }

    @Override
    public UnaryOperator<Matrix> createBatchMap(Workspace workspace) {
        return createDifferentiableMap(workspace)::apply;
    }

    @Override
    public DifferentiableMap createDifferentiableMap(Workspace workspace) {
        List<DifferentiableMap> maps = createTerms().stream()
                .map(term -> term.createDifferentiableMap(workspace))
                .toList();
        DenseAlgebra dense = new DenseAlgebra(workspace);
        return new DifferentiableMap() {
            @Override
            public Matrix apply(Matrix x) {
                return sumTerms(map -> map.apply(x));
            }

            @Override
            public Matrix computeInputGradient(Matrix gradient) {
                return sumTerms(map -> map.computeInputGradient(gradient));
            }

            private Matrix sumTerms(Function<DifferentiableMap, Matrix> term) {
                Matrix sum = term.apply(maps.getFirst());
                maps.subList(1, maps.size()).forEach(map -> dense.add(1, term.apply(map), sum));
                return sum;
            }
        };
    }

    private List<KernelTerm> createTerms() {
        List<KernelTerm> terms = new ArrayList<>();
        for (KernelExpression.Term term : kernel.getTerms()) {
            double[] scaledWeights =
                    Arrays.stream(weights.values()).map(a -> a * term.factor()).toArray();
            terms.add(new KernelTerm(
                    term.expression(),
                    points,
                    new Tensor(weights.precision(), weights.rowCount(), outputDimension(), scaledWeights)));
        }
        return terms;
    }

    private static final class SumRowMap implements RowFunction {
        private final RowFunction[] maps;
        private final double[] term;

        SumRowMap(List<RowFunction> maps, int outputDimension) {
            this.maps = maps.toArray(RowFunction[]::new);
            term = new double[outputDimension];
        }

        @Override
        public void apply(double[] in, double[] out) {
            Arrays.fill(out, 0, term.length, 0);
            for (RowFunction map : maps) {
                map.apply(in, term);
                for (int k = 0; k < term.length; k++) {
                    out[k] += term[k];
                }
            }
        }

        @Override
        public RowFunction copy() {
            return new SumRowMap(Arrays.stream(maps).map(RowFunction::copy).toList(), term.length);
        }
    }
}
