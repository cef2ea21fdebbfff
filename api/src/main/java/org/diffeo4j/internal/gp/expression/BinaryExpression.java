package org.diffeo4j.internal.gp.expression;

import java.util.List;
import java.util.stream.Stream;
import org.diffeo4j.internal.store.Node;
import org.diffeo4j.kernel.Hyperparameter;

/** A kernel with two operands, whose parameters are those of the left operand followed by those of the right. */
public interface BinaryExpression extends KernelExpression {
    KernelExpression left();

    KernelExpression right();

    /** Returns the {@code kind} value that identifies this operator in a model file. */
    String getKind();

    /** Returns an expression that applies the same operator to other operands. */
    KernelExpression withOperands(KernelExpression newLeft, KernelExpression newRight);

    @Override
    default List<Hyperparameter> getParameters() {
        return Stream.concat(left().getParameters().stream(), right().getParameters().stream())
                .toList();
    }

    @Override
    default KernelExpression withParameters(double[] values, int offset) {
        return withOperands(
                left().withParameters(values, offset),
                right().withParameters(values, offset + left().getParameters().size()));
    }

    @Override
    default Node toNode() {
        return new Node().put("kind", getKind()).put("left", left().toNode()).put("right", right().toNode());
    }
}
