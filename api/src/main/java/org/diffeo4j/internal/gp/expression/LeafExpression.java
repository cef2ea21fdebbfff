package org.diffeo4j.internal.gp.expression;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.diffeo4j.internal.store.Node;
import org.diffeo4j.kernel.Hyperparameter;
import org.jspecify.annotations.Nullable;

/** A kernel expression without operands, defined by a name and positive parameter values. */
abstract class LeafExpression implements KernelExpression {
    /** Creates the hyperparameter at an index, and rejects a value outside its valid range. */
    @FunctionalInterface
    interface ParameterFactory {
        Hyperparameter createParameter(int index, double value);
    }

    static final ParameterFactory SCALE_FACTORY = (_, value) -> new Hyperparameter("scale", value);

    final double[] values;
    private final String name;
    private final List<Hyperparameter> parameters;

    LeafExpression(String name, double[] values, ParameterFactory parameterFactory) {
        this.name = name;
        this.values = values.clone();
        parameters = IntStream.range(0, values.length)
                .mapToObj(k -> parameterFactory.createParameter(k, values[k]))
                .toList();
    }

    /** Returns the same kernel with other parameter values. */
    abstract KernelExpression withValues(double[] newValues);

    @Override
    public final List<Hyperparameter> getParameters() {
        return parameters;
    }

    @Override
    public final KernelExpression withParameters(double[] allValues, int offset) {
        return withValues(Arrays.copyOfRange(allValues, offset, offset + values.length));
    }

    @Override
    public Node toNode() {
        return toNode(name);
    }

    @Override
    public final boolean equals(@Nullable Object other) {
        return other instanceof LeafExpression leaf && name.equals(leaf.name) && Arrays.equals(values, leaf.values);
    }

    @Override
    public final int hashCode() {
        return 31 * name.hashCode() + Arrays.hashCode(values);
    }

    @Override
    public final String toString() {
        return Arrays.stream(values)
                .mapToObj(LeafExpression::formatValue)
                .collect(Collectors.joining(", ", name + "(", ")"));
    }

    final Node toNode(String kind) {
        return new Node().put("kind", kind).put("values", values);
    }

    final void requireParameterCount(int minCount, int maxCount, String expected) {
        if (values.length < minCount || values.length > maxCount) {
            throw new IllegalArgumentException(
                    "the kernel " + name + " needs " + expected + ", but the parameter count was " + values.length);
        }
    }

    /** Returns the reciprocal of each input's scale. The scales are the values from {@code firstScaleIndex} onward. */
    final double[] computeInverseScales(int firstScaleIndex, int dimension) {
        int scaleCount = values.length - firstScaleIndex;
        if (scaleCount > 1 && scaleCount != dimension) {
            throw new IllegalArgumentException(
                    "the kernel %s has %d scales, but the rows have %d inputs".formatted(name, scaleCount, dimension));
        }
        double[] inverseScales = new double[dimension];
        Arrays.setAll(inverseScales, k -> scaleCount == 0 ? 1 : 1 / values[firstScaleIndex + k % scaleCount]);
        return inverseScales;
    }

    static double[] readValues(Node node) {
        return node.getDoubles("values");
    }

    static String formatValue(double value) {
        BigDecimal rounded = BigDecimal.valueOf(value).round(new MathContext(4)).stripTrailingZeros();
        return Math.abs(rounded.scale()) < 7 ? rounded.toPlainString() : rounded.toString();
    }
}
