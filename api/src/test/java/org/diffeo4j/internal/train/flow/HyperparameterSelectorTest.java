package org.diffeo4j.internal.train.flow;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.diffeo4j.internal.settings.SettingCatalog.ITERATIONS;
import static org.diffeo4j.internal.settings.SettingCatalog.LEARNING_RATE;

import java.util.List;
import java.util.Set;
import org.diffeo4j.internal.loss.SoftmaxLoss;
import org.diffeo4j.internal.loss.Target;
import org.diffeo4j.internal.settings.Settings;
import org.diffeo4j.internal.train.flow.HyperparameterSelector.Fidelity;
import org.diffeo4j.options.Scaling;
import org.junit.jupiter.api.Test;

/** Tests the automatic selection of hyperparameters and search effort. */
class HyperparameterSelectorTest {
    private Settings settings = Settings.EMPTY;
    private final Target target = new Target.Labels(new int[] {0, 0, 0, 1}, 3);

    @Test
    void screeningIsShortOnlyWhenDatasetIsSmallAndIterationsAreUnset() {
        assertThat(createSelector(150, 5).getScreeningFidelity()).isEqualTo(Fidelity.LOW);
        assertThat(createSelector(300, 5).getScreeningFidelity()).isEqualTo(Fidelity.MEDIUM);
        settings = settings.with(ITERATIONS, 5000);
        assertThat(createSelector(150, 5).getScreeningFidelity()).isEqualTo(Fidelity.MEDIUM);
    }

    @Test
    void trialsRunWhenScreeningLossIsHighAndTableIsWide() {
        assertThat(createSelector(150, 30).needsHigherFidelity(0.95)).isTrue();
        assertThat(createSelector(150, 30).needsHigherFidelity(0.3)).isFalse();
        assertThat(createSelector(150, 5).needsHigherFidelity(0.95)).isFalse();
    }

    @Test
    void constantLossEqualsEntropyOfWeightedClassFrequencies() {
        assertThat(new SoftmaxLoss(0).computeConstantLoss(target, new int[] {0, 1, 3}, new double[] {1, 2, 9, 1}))
                .isCloseTo(-0.75 * Math.log(0.75) - 0.25 * Math.log(0.25), within(1e-12));
    }

    @Test
    void explicitLearningRateOverridesLongRunDefault() {
        HyperparameterSelector selector = createSelector(1_000_000, 5);
        assertThat(selector.selectHyperparameters(Set.of(), Fidelity.FULL).learningRate())
                .isLessThan(selector.selectHyperparameters(Set.of(), Fidelity.MEDIUM)
                        .learningRate());
        settings = settings.with(LEARNING_RATE, 2.0);
        assertThat(createSelector(1_000_000, 5)
                        .selectHyperparameters(Set.of(), Fidelity.FULL)
                        .learningRate())
                .isEqualTo(2);
    }

    private HyperparameterSelector createSelector(long rowCount, int columnCount) {
        return new HyperparameterSelector(settings, rowCount, columnCount, target, List.of(Scaling.PER_COLUMN));
    }
}
