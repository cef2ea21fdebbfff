package org.diffeo4j.internal.train.gp;

import org.diffeo4j.internal.gp.expression.KernelExpression;

/**
 * A kernel and a nugget.
 *
 * @param loss the value of the {@link KernelObjective} that last evaluated them
 */
record TunedKernel(KernelExpression kernel, double nugget, double loss) {
    TunedKernel withKernel(KernelExpression newKernel) {
        return new TunedKernel(newKernel, nugget, loss);
    }
}
