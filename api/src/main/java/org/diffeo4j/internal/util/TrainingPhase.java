package org.diffeo4j.internal.util;

import jdk.jfr.Category;
import jdk.jfr.Description;
import jdk.jfr.Event;
import jdk.jfr.FlightRecorder;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.StackTrace;

/** A section of training that Flight Recorder records as one event. */
@FunctionalInterface
public interface TrainingPhase extends AutoCloseable {
    static TrainingPhase beginPhase(String name) {
        // Loading an event class is slow, so it is skipped unless Flight Recorder is initialized.
        return FlightRecorder.isInitialized() ? PhaseEvent.beginPhase(name) : () -> {};
    }

    @Override
    void close();

    @Name("org.diffeo4j.Phase")
    @Label("Training phase")
    @Description("Part of a fit: a step's forward pass, say, or the choice of control points")
    @Category("diffeo4j")
    @StackTrace(false)
    final class PhaseEvent extends Event {
        @Label("Phase")
        String phase = "";

        static TrainingPhase beginPhase(String name) {
            PhaseEvent event = new PhaseEvent();
            event.phase = name;
            event.begin();
            return event::commit;
        }
    }
}
