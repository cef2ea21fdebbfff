package org.diffeo4j.internal.stage;

import org.diffeo4j.internal.layer.Field;
import org.diffeo4j.internal.layer.RadialField;
import org.diffeo4j.internal.store.Tensor;
import org.diffeo4j.simd.DenseAlgebra;
import org.diffeo4j.simd.KernelSum;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.RadialKernel;
import org.diffeo4j.simd.Workspace;

/** Computes the velocity at one time step of a {@link FlowStage}, whose control points are the leading input rows. */
public interface VelocityOperator {
    /** As {@link KernelSum#forwardAmong}. */
    void forward(Matrix points, Matrix momenta, Matrix v);

    /** As {@link KernelSum#adjointAmong}. */
    void adjoint(Matrix p, Matrix dPoints, Matrix dMomenta);

    Field toField(Matrix controls, Matrix momenta);

    /** Returns the operator of one scalar kernel (Younes's equation 11). */
    static VelocityOperator createRadial(Workspace workspace, RadialKernel kernel) {
        return createRadial(workspace, kernel, 0);
    }

    /** Adds Owhadi's nugget r to the diagonal of K(q, q), which lets the control points deviate from the field. */
    static VelocityOperator createRadial(Workspace workspace, RadialKernel kernel, double nugget) {
        KernelSum kernelSum = new KernelSum(workspace, kernel);
        DenseAlgebra dense = new DenseAlgebra(workspace);
        return new VelocityOperator() {
            @Override
            public void forward(Matrix points, Matrix momenta, Matrix v) {
                kernelSum.forwardAmong(points, momenta, v);
                dense.add(nugget, momenta, v.rows(0, momenta.rows()));
            }

            @Override
            public void adjoint(Matrix p, Matrix dPoints, Matrix dMomenta) {
                kernelSum.adjointAmong(p, dPoints, dMomenta);
                dense.add(nugget, p.rows(0, dMomenta.rows()), dMomenta);
            }

            @Override
            public Field toField(Matrix controls, Matrix momenta) {
                return new RadialField(kernel, Tensor.of(controls), Tensor.of(momenta));
            }
        };
    }
}
