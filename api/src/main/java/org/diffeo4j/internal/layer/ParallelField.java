package org.diffeo4j.internal.layer;

import java.util.Arrays;
import java.util.List;
import org.diffeo4j.internal.gp.expression.ScratchAllocator;
import org.diffeo4j.internal.store.Node;
import org.diffeo4j.simd.DenseAlgebra;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.RowFunction;
import org.diffeo4j.simd.Workspace;

/** The direct product of fields of equal dimension, each acting on a separate contiguous range of coordinates. */
public record ParallelField(List<Field> components) implements Field {
    static final String KIND = "parallel";

    public ParallelField {
        components = List.copyOf(components);
        if (components.stream().map(Field::getDimension).distinct().count() != 1) {
            throw new IllegalArgumentException(
                    "components must be non-empty and of equal dimension, but their dimensions were "
                            + components.stream()
                                    .map(Field::getDimension)
                                    .distinct()
                                    .toList());
        }
    }

    static ParallelField fromNode(Node node) {
        return new ParallelField(
                node.getNodes("parts").stream().map(Field::fromNode).toList());
    }

    @Override
    public Node toNode() {
        return new Node()
                .put("kind", KIND)
                .putNodes("parts", components.stream().map(Field::toNode).toList());
    }

    @Override
    public int getDimension() {
        return components.size() * getComponentDimension();
    }

    @Override
    public RowFunction createRowMap() {
        return new ParallelRowMap(
                components.stream().map(Field::createRowMap).toArray(RowFunction[]::new),
                new double[getComponentDimension()],
                new double[getComponentDimension()]);
    }

    @Override
    public BatchEvaluator createBatchEvaluator(Workspace workspace) {
        List<BatchEvaluator> evaluators = components.stream()
                .map(component -> component.createBatchEvaluator(workspace))
                .toList();
        DenseAlgebra dense = new DenseAlgebra(workspace);
        ScratchAllocator scratch = new ScratchAllocator(workspace);
        return new BatchEvaluator() {
            @Override
            public void apply(Matrix z, Matrix v) {
                for (int k = 0; k < evaluators.size(); k++) {
                    Matrix out = scratch.reset().allocateMatrix(z.rows(), getComponentDimension());
                    evaluators.get(k).apply(copyComponentColumns(z, k), out);
                    dense.copy(out, sliceComponentColumns(v, k));
                }
            }

            @Override
            public void computeInputGradient(Matrix z, Matrix p, Matrix dz) {
                for (int k = 0; k < evaluators.size(); k++) {
                    Matrix out = scratch.reset().allocateMatrix(z.rows(), getComponentDimension());
                    evaluators.get(k).computeInputGradient(copyComponentColumns(z, k), copyComponentColumns(p, k), out);
                    dense.copy(out, sliceComponentColumns(dz, k));
                }
            }

            private Matrix copyComponentColumns(Matrix matrix, int componentIndex) {
                return dense.copy(
                        sliceComponentColumns(matrix, componentIndex),
                        scratch.allocateMatrix(matrix.rows(), getComponentDimension()));
            }
        };
    }

    @Override
    public double computeLipschitzBound(Workspace workspace) {
        return components.stream()
                .mapToDouble(component -> component.computeLipschitzBound(workspace))
                .max()
                .orElseThrow();
    }

    private int getComponentDimension() {
        return components.getFirst().getDimension();
    }

    private Matrix sliceComponentColumns(Matrix matrix, int componentIndex) {
        return matrix.columns(componentIndex * getComponentDimension(), (componentIndex + 1) * getComponentDimension());
    }

    private record ParallelRowMap(RowFunction[] components, double[] point, double[] velocity) implements RowFunction {
        @Override
        public void apply(double[] in, double[] out) {
            for (int k = 0, componentDimension = point.length; k < components.length; k++) {
                System.arraycopy(in, k * componentDimension, point, 0, componentDimension);
                components[k].apply(point, velocity);
                System.arraycopy(velocity, 0, out, k * componentDimension, componentDimension);
            }
        }

        @Override
        public RowFunction copy() {
            return new ParallelRowMap(
                    Arrays.stream(components).map(RowFunction::copy).toArray(RowFunction[]::new),
                    point.clone(),
                    velocity.clone());
        }
    }
}
