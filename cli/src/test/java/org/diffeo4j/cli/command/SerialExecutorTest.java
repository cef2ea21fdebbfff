package org.diffeo4j.cli.command;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Tests exception propagation between chained {@link SerialExecutor} stages. */
class SerialExecutorTest {
    @Test
    void submitPropagatesExceptionAndSkipsRemainingTasksWhenLastStageFails() {
        RuntimeException expected = new IllegalStateException();
        List<Integer> startedTasks = new ArrayList<>();
        assertThatThrownBy(() -> {
                    try (SerialExecutor secondStage = new SerialExecutor(true);
                            SerialExecutor firstStage = new SerialExecutor(true)) {
                        IntStream.range(0, 9)
                                .forEach(taskIndex -> firstStage.submit(() -> secondStage.submit(() -> {
                                    startedTasks.add(taskIndex);
                                    if (taskIndex == 2) {
                                        throw expected;
                                    }
                                })));
                    }
                })
                .isSameAs(expected);
        assertThat(startedTasks).containsExactly(0, 1, 2);
    }
}
