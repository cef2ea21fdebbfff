package org.diffeo4j.evaluation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import org.junit.jupiter.api.Test;

/** Tests the AUC estimate on inputs that exceed the sample limit. */
class AucTest {
    @Test
    void aucApproximatesExactValueWhenSortedRowsExceedLimit() {
        AucAccumulator auc = new AucAccumulator(10_000);
        // Positive scores are uniform on [0.5, 1], and negative scores on [0, 1].
        for (int row = 0; row < 200_000; row++) {
            auc.add(false, row / 200_000.0);
            if (row % 1000 == 0) {
                auc.add(true, 0.5 + row / 400_000.0);
            }
        }
        assertThat(auc.computeArea().orElseThrow()).isCloseTo(0.75, within(0.015));
    }
}
