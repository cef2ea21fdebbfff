package org.diffeo4j.internal.train;

import java.util.List;
import org.diffeo4j.internal.encode.Encoder;
import org.diffeo4j.internal.layer.Chain;

/**
 * The chains that another learner contributes to an ensemble.
 *
 * @param outputs the out-of-fold outputs on the validation rows of each fold in turn, in row-major order
 */
public record BaggedModel(Encoder encoder, List<Chain> chains, double[] outputs) {}
