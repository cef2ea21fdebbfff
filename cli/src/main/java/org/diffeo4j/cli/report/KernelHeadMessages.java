package org.diffeo4j.cli.report;

import java.util.Map;
import java.util.function.Consumer;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.diffeo4j.Model;

/** What the command reports about models with a kernel head. */
public final class KernelHeadMessages {

    /**
     * Holds a strong reference, because a garbage-collected logger loses its level. The CLI prints its own messages
     * instead.
     */
    private static final class LoggerHolder {
        static final Logger LOGGER = Logger.getLogger("org.diffeo4j.gp");
    }

    private KernelHeadMessages() {}

    public static void suppressInfoLogging() {
        LoggerHolder.LOGGER.setLevel(Level.WARNING);
    }

    /** Reports any subsampling, control-point approximation or jitter that a kernel-head model used. */
    public static void reportApproximations(Model model, Consumer<String> logger) {
        Map<String, String> settings = model.settings();
        if (settings.containsKey("sampled-from")) {
            logger.accept("trained on a sample of " + settings.get("rows") + " of the " + settings.get("sampled-from")
                    + " rows");
        }
        if ("control-points".equals(settings.get("inference"))) {
            logger.accept("approximate inference: " + settings.get("rows") + " rows were fitted through "
                    + settings.get("controls") + " control points; --controls sets their number");
        }
        if (settings.containsKey("jitter")) {
            logger.accept("the kernel matrix was singular, so a jitter of " + settings.get("jitter")
                    + " was added to its diagonal");
        }
    }
}
