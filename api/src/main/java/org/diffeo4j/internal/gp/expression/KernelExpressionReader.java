package org.diffeo4j.internal.gp.expression;

import java.util.List;
import java.util.function.Function;
import org.diffeo4j.internal.store.Node;
import org.diffeo4j.kernel.UserKernel;
import org.diffeo4j.simd.Radial;

/**
 * Deserializes kernel expressions from a model file.
 *
 * @param userKernels the user-defined kernels that the file may reference by name
 * @param pointMapReader deserializes the point map of a warped kernel
 */
public record KernelExpressionReader(List<UserKernel> userKernels, Function<Node, PointMap> pointMapReader) {
    public KernelExpression readExpression(Node node) {
        String kind = node.getString("kind");
        return switch (kind) {
            case SumExpression.KIND -> new SumExpression(readOperand(node, "left"), readOperand(node, "right"));
            case ProductExpression.KIND -> new ProductExpression(readOperand(node, "left"), readOperand(node, "right"));
            case ScaledExpression.KIND -> new ScaledExpression(node.getDouble("variance"), readOperand(node, "inner"));
            case FixedExpression.KIND -> new FixedExpression(readOperand(node, "inner"));
            case ColumnsExpression.KIND -> ColumnsExpression.fromNode(node, readOperand(node, "inner"));
            case WarpedExpression.KIND -> new WarpedExpression(pointMapReader.apply(node), readOperand(node, "inner"));
            case ConstantExpression.KIND -> new ConstantExpression(LeafExpression.readValues(node));
            case LinearExpression.KIND -> new LinearExpression(LeafExpression.readValues(node));
            case PeriodicExpression.KIND -> new PeriodicExpression(LeafExpression.readValues(node));
            case PairExpression.KIND -> PairExpression.fromNode(node, userKernels);
            default -> new RadialExpression(Radial.named(kind), LeafExpression.readValues(node));
        };
    }

    private KernelExpression readOperand(Node node, String key) {
        return readExpression(node.getNode(key));
    }
}
