package org.diffeo4j.internal.train.distributed;

import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import org.diffeo4j.internal.store.Node;
import org.diffeo4j.internal.store.SerializedTree;
import org.diffeo4j.internal.store.Tensor;

/**
 * A weighted mean of task results: a loss, and either parameter values or gradients.
 *
 * @param loss NaN if any task diverged, in which case the payload is empty
 */
record WeightedAverage(double weight, double loss, SerializedTree payload) implements Serializable {
    static final WeightedAverage EMPTY = new WeightedAverage(0, 0, SerializedTree.of(new Node()));
    static final WeightedAverage DIVERGED = new WeightedAverage(1, Double.NaN, EMPTY.payload);

    /** The {@code metadata} is not averaged: {@link #merge} retains that of the first operand. */
    static WeightedAverage of(double weight, double loss, List<Tensor> tensors, Node metadata) {
        boolean finite = Double.isFinite(loss)
                && tensors.stream()
                        .allMatch(tensor -> Arrays.stream(tensor.values()).allMatch(Double::isFinite));
        return finite
                ? new WeightedAverage(
                        weight,
                        loss,
                        SerializedTree.of(
                                new Node().putTensors("tensors", tensors).put("remark", metadata)))
                : DIVERGED;
    }

    static WeightedAverage merge(List<WeightedAverage> averages) {
        List<WeightedAverage> nonEmptyAverages =
                averages.stream().filter(average -> average.weight > 0).toList();
        if (nonEmptyAverages.stream().anyMatch(WeightedAverage::hasDiverged)) {
            return DIVERGED;
        }
        if (nonEmptyAverages.size() < 2) {
            return nonEmptyAverages.isEmpty() ? EMPTY : nonEmptyAverages.getFirst();
        }
        Node firstPayload = nonEmptyAverages.getFirst().payload.toNode();
        List<Tensor> mean = firstPayload.getTensors("tensors");
        double weight = nonEmptyAverages.getFirst().weight, loss = nonEmptyAverages.getFirst().loss;
        for (WeightedAverage average : nonEmptyAverages.subList(1, nonEmptyAverages.size())) {
            weight += average.weight;
            loss += (average.loss - loss) * average.weight / weight;
            interpolateInPlace(mean, average.getTensors(), average.weight / weight);
        }
        return of(weight, loss, mean, firstPayload.getNode("remark"));
    }

    /** Sets {@code accumulators += fraction * (targets - accumulators)}, element-wise. */
    static void interpolateInPlace(List<Tensor> accumulators, List<Tensor> targets, double fraction) {
        for (int k = 0; k < accumulators.size(); k++) {
            double[] elements = accumulators.get(k).values(),
                    targetElements = targets.get(k).values();
            for (int i = 0; i < elements.length; i++) {
                elements[i] += fraction * (targetElements[i] - elements[i]);
            }
        }
    }

    boolean hasDiverged() {
        return Double.isNaN(loss);
    }

    List<Tensor> getTensors() {
        return payload.toNode().getTensors("tensors");
    }

    Node getMetadata() {
        return payload.toNode().getNode("remark");
    }
}
