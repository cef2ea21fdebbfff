package org.diffeo4j.internal.encode;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class CalendarFeaturesTest {
    @Test
    void featuresMatchJavaTime() {
        double[] features = new double[4];
        new SplittableRandom(1).longs(5000, -3_000_000, 3_000_000).forEach(hour -> {
            LocalDateTime time = LocalDateTime.ofEpochSecond(3600 * hour, 0, ZoneOffset.UTC);
            new CalendarFeatures(0).encode(new double[] {hour / 24.0}, features, 0);
            assertThat(features)
                    .containsExactly(
                            time.getDayOfWeek().getValue(),
                            time.getHour() + 1,
                            time.getMonthValue(),
                            time.getDayOfMonth());
        });
    }
}
