package org.diffeo4j;

import org.diffeo4j.data.Table;

/**
 * The rows reconstructed from points of a model's transformed space.
 *
 * @param rows one row per point, with the model's input columns
 * @param distances for each point, the Euclidean distance to the image of its row, in the units of
 *     {@link Model#transform}. For the image of a row, this is rounding error. Any other point has a preimage with
 *     nonzero dummy coordinates or between categories, and this is the error of discarding those components.
 */
public record Traced(Table rows, double[] distances) {}
