package org.diffeo4j.internal.numeric;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Tests equality and hashing of the keys that identify duplicate rows. */
class PointEqualityTest {
    @Test
    void equalsIgnoresSignOfZero() {
        assertThat(new PointKey(new double[] {1, -0.0})).isEqualTo(new PointKey(new double[] {1, 0}));
    }

    /** Hash collisions would make duplicate-row detection take quadratic time. */
    @Test
    void hashCodesAreDistinctForPointsInUnitCube() {
        SplittableRandom random = new SplittableRandom(1);
        assertThat(Stream.generate(() -> new PointKey(random.doubles(3).toArray()).hashCode())
                        .limit(100))
                .doesNotHaveDuplicates();
    }
}
