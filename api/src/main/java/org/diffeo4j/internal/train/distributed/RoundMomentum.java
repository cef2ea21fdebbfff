package org.diffeo4j.internal.train.distributed;

import java.util.List;
import org.diffeo4j.internal.optim.Adam;
import org.diffeo4j.internal.store.Tensor;

/**
 * Nesterov momentum across rounds, as in SlowMo and DiLoCo. Averaging cancels much of each worker's update, and the
 * momentum amplifies their common component.
 */
final class RoundMomentum {
    private final RoundSchedule schedule;
    private final double[][] velocities;

    RoundMomentum(RoundSchedule schedule, WeightedAverage startState) {
        this.schedule = schedule;
        velocities = Adam.extractParameterValues(startState.getTensors()).stream()
                .map(block -> new double[block.values().length])
                .toArray(double[][]::new);
    }

    /**
     * Returns the next round's initial state, given this round's initial state and the mean of the workers' final
     * states.
     */
    WeightedAverage computeNextState(int round, WeightedAverage startState, WeightedAverage averagedState) {
        if (schedule.momentum() == 0 || averagedState.hasDiverged()) {
            return averagedState;
        }
        // The momentum decays over the last third of the rounds, so that the final state is an unmodified mean.
        double lookaheadFactor =
                schedule.momentum() * Math.min(1, 3.0 * (schedule.roundCount() - 1 - round) / schedule.roundCount());
        List<Tensor> state = averagedState.getTensors(),
                startValues = Adam.extractParameterValues(startState.getTensors()),
                endValues = Adam.extractParameterValues(state);
        for (int k = 0; k < velocities.length; k++) {
            double[] velocity = velocities[k],
                    previous = startValues.get(k).values(),
                    next = endValues.get(k).values();
            for (int i = 0; i < velocity.length; i++) {
                velocity[i] = schedule.momentum() * velocity[i] + next[i] - previous[i];
                next[i] += lookaheadFactor * velocity[i];
            }
        }
        return WeightedAverage.of(1, averagedState.loss(), state, averagedState.getMetadata());
    }
}
