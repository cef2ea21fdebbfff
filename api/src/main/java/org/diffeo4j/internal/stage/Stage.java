package org.diffeo4j.internal.stage;

import java.util.List;
import org.diffeo4j.internal.layer.Layer;
import org.diffeo4j.internal.optim.Parameter;
import org.diffeo4j.simd.Matrix;

/** A trainable layer of a chain. It owns the matrices that it returns, and reuses them in its next pass. */
public interface Stage {
    Matrix forward(Matrix input);

    /**
     * Takes the objective's gradient with respect to the last forward pass's output, which it may overwrite, and
     * returns the gradient with respect to that pass's input. It also sets the parameter gradients. All gradients
     * include this stage's penalty.
     */
    Matrix adjoint(Matrix gradient);

    /** Returns this stage's term of the objective, as of the last forward pass. */
    default double computePenalty() {
        return 0;
    }

    default List<Parameter> getParameters() {
        return List.of();
    }

    /** Returns a heap copy of the map that the last forward pass applied. */
    Layer toLayer();
}
