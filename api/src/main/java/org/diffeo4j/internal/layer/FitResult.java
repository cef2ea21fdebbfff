package org.diffeo4j.internal.layer;

import java.util.Map;
import org.diffeo4j.internal.encode.Encoder;

/**
 * The result of training.
 *
 * @param settings the selected settings as text, in display order
 */
public record FitResult(Encoder encoder, Chain chain, Map<String, String> settings) {}
