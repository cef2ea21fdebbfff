package org.diffeo4j.internal.gp.expression;

import java.util.List;
import java.util.function.ToDoubleBiFunction;
import org.diffeo4j.internal.store.Node;
import org.diffeo4j.kernel.Hyperparameter;
import org.diffeo4j.simd.Matrix;

/**
 * A node of a kernel's expression tree.
 *
 * <p>Matrix arguments must belong to the workspace of {@code scratch}, and results are allocated from {@code scratch}.
 */
public interface KernelExpression {
    /**
     * The gradients of Σ g ∘ K(x, c). {@code dx} and {@code dc} are undefined unless {@link ScratchAllocator#pointGradientsRequired}.
     *
     * @param parameters the gradient with respect to the logarithm of each parameter
     */
    record Gradients(Matrix dx, Matrix dc, double[] parameters) {}

    /** One summand of a kernel. */
    record Term(double factor, KernelExpression expression) {}

    /** Returns the block K(x, c), which the caller may overwrite. */
    Matrix computeBlock(ScratchAllocator scratch, Matrix x, Matrix c);

    /** Returns the gradients of Σ g ∘ K(x, c), which the caller may overwrite. */
    Gradients adjoint(ScratchAllocator scratch, Matrix x, Matrix c, Matrix g);

    /**
     * Returns an allocation-free function that evaluates the kernel on one pair of points. It is not thread-safe.
     *
     * @throws IllegalArgumentException if the kernel does not support points of this {@code dimension}
     */
    ToDoubleBiFunction<double[], double[]> createPairFunction(int dimension);

    /** Returns the trainable parameters, in the order in which {@code toString} prints them. */
    List<Hyperparameter> getParameters();

    /** Returns this kernel with its parameters read from {@code values}, starting at {@code offset}. */
    KernelExpression withParameters(double[] values, int offset);

    Node toNode();

    /** Returns terms whose sum is this kernel, so that each can use its fastest evaluation method. */
    default List<Term> getTerms() {
        return List.of(new Term(1, this));
    }
}
