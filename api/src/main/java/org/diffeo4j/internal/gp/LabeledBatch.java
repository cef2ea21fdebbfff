package org.diffeo4j.internal.gp;

import java.util.Arrays;
import org.diffeo4j.simd.Matrix;

/**
 * The rows on which a criterion is evaluated, in matrices owned by a workspace.
 *
 * @param y one column per target
 * @param weights the row weights; a row's noise variance is the nugget divided by its weight
 * @param subsetSize the number of leading rows that form the half-batch of Kernel Flows
 */
public record LabeledBatch(Matrix x, Matrix y, double[] weights, int subsetSize) {
    public int getRowCount() {
        return x.rows();
    }

    public double[] computeNoiseVariances(double nugget) {
        return Arrays.stream(weights).map(weight -> nugget / weight).toArray();
    }
}
