package org.diffeo4j.internal.layer;

import java.util.List;
import java.util.function.UnaryOperator;
import org.diffeo4j.simd.Matrix;

/** A map on row batches of one workspace, with its adjoint; both reuse their result buffers. */
public interface DifferentiableMap {
    /** Returns the outputs for {@code rows}, which must not be modified while {@link #computeInputGradient} is in use. */
    Matrix apply(Matrix rows);

    /**
     * Computes the vector-Jacobian product at the rows last passed to {@link #apply}. It may overwrite
     * {@code gradient}, and may be called repeatedly.
     */
    Matrix computeInputGradient(Matrix gradient);

    /** Returns a map whose adjoint does not depend on the rows. */
    static DifferentiableMap ofLinear(UnaryOperator<Matrix> map, UnaryOperator<Matrix> adjoint) {
        return new DifferentiableMap() {
            @Override
            public Matrix apply(Matrix rows) {
                return map.apply(rows);
            }

            @Override
            public Matrix computeInputGradient(Matrix gradient) {
                return adjoint.apply(gradient);
            }
        };
    }

    static DifferentiableMap composeMaps(List<DifferentiableMap> maps) {
        return new DifferentiableMap() {
            @Override
            public Matrix apply(Matrix rows) {
                Matrix result = rows;
                for (DifferentiableMap map : maps) {
                    result = map.apply(result);
                }
                return result;
            }

            @Override
            public Matrix computeInputGradient(Matrix gradient) {
                Matrix inputGradient = gradient;
                for (DifferentiableMap map : maps.reversed()) {
                    inputGradient = map.computeInputGradient(inputGradient);
                }
                return inputGradient;
            }
        };
    }
}
