package org.diffeo4j.perf.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.diffeo4j.perf.data.Score;
import org.junit.jupiter.api.Test;
import tools.jackson.core.JacksonException;

class JsonTest {
    @Test
    void readValueAcceptsAbsentReferenceAndUnknownProperties() {
        assertThat(Json.MAPPER.readValue("{\"error\": 0.5, \"seconds\": 2, \"unknown\": 1}", Score.class))
                .isEqualTo(new Score(0.5, 2, null));
    }

    @Test
    void readValueThrowsWhenPrimitivePropertyIsAbsent() {
        assertThatThrownBy(() -> Json.MAPPER.readValue("{\"error\": 0.5}", Score.class))
                .isInstanceOf(JacksonException.class)
                .hasMessageContaining("seconds");
    }
}
