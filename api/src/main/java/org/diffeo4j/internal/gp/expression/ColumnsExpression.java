package org.diffeo4j.internal.gp.expression;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.ToDoubleBiFunction;
import org.diffeo4j.internal.store.Node;
import org.diffeo4j.kernel.Hyperparameter;
import org.diffeo4j.simd.Matrix;

/** A kernel applied to a subset of the input columns. */
public record ColumnsExpression(KernelExpression inner, List<Integer> columns) implements KernelExpression {
    static final String KIND = "columns";

    public ColumnsExpression {
        columns = List.copyOf(columns);
        if (columns.isEmpty() || Collections.min(columns) < 0) {
            throw new IllegalArgumentException(
                    "columns must be one or more non-negative input indices, but was " + columns);
        }
    }

    public static KernelExpression of(KernelExpression inner, int[] columns) {
        return new ColumnsExpression(inner, Arrays.stream(columns).boxed().toList());
    }

    static KernelExpression fromNode(Node node, KernelExpression inner) {
        return of(
                inner,
                Arrays.stream(node.getDoubles("inputs")).mapToInt(k -> (int) k).toArray());
    }

    @Override
    public Matrix computeBlock(ScratchAllocator scratch, Matrix x, Matrix c) {
        Matrix selection = createSelectionMatrix(scratch, x.columns());
        return inner.computeBlock(scratch, scratch.computeProduct(x, selection), scratch.computeProduct(c, selection));
    }

    @Override
    public Gradients adjoint(ScratchAllocator scratch, Matrix x, Matrix c, Matrix g) {
        Matrix selection = createSelectionMatrix(scratch, x.columns()), selectionTranspose = selection.transpose();
        Gradients gradients =
                inner.adjoint(scratch, scratch.computeProduct(x, selection), scratch.computeProduct(c, selection), g);
        return new Gradients(
                scratch.computeProduct(gradients.dx(), selectionTranspose),
                scratch.computeProduct(gradients.dc(), selectionTranspose),
                gradients.parameters());
    }

    @Override
    public ToDoubleBiFunction<double[], double[]> createPairFunction(int dimension) {
        if (Collections.max(columns) >= dimension) {
            throw new IllegalArgumentException("the kernel reads input %d, counted from 0, but the rows have %d"
                    .formatted(Collections.max(columns), dimension));
        }
        int[] columnIndices = columns.stream().mapToInt(Integer::intValue).toArray();
        double[] selectedX = new double[columnIndices.length], selectedY = new double[columnIndices.length];
        ToDoubleBiFunction<double[], double[]> innerFunction = inner.createPairFunction(columnIndices.length);
        return (x, y) -> {
            for (int k = 0; k < columnIndices.length; k++) {
                selectedX[k] = x[columnIndices[k]];
                selectedY[k] = y[columnIndices[k]];
            }
            return innerFunction.applyAsDouble(selectedX, selectedY);
        };
    }

    @Override
    public List<Term> getTerms() {
        return inner.getTerms().stream()
                .map(term -> new Term(term.factor(), new ColumnsExpression(term.expression(), columns)))
                .toList();
    }

    @Override
    public List<Hyperparameter> getParameters() {
        return inner.getParameters();
    }

    @Override
    public KernelExpression withParameters(double[] values, int offset) {
        return new ColumnsExpression(inner.withParameters(values, offset), columns);
    }

    @Override
    public Node toNode() {
        double[] inputs = columns.stream().mapToDouble(Integer::doubleValue).toArray();
        return new Node().put("kind", KIND).put("inputs", inputs).put("inner", inner.toNode());
    }

    @Override
    public String toString() {
        return (inner instanceof LeafExpression ? inner.toString() : "(" + inner + ")") + " on " + columns;
    }

    private Matrix createSelectionMatrix(ScratchAllocator scratch, int dimension) {
        Matrix selection = scratch.allocateMatrix(dimension, columns.size());
        scratch.dense.clear(selection);
        for (int k = 0; k < columns.size(); k++) {
            selection.set(columns.get(k), k, 1);
        }
        return selection;
    }
}
