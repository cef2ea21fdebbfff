package org.diffeo4j.internal.stage;

import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.diffeo4j.internal.gp.expression.ScratchAllocator;
import org.diffeo4j.internal.layer.Field;
import org.diffeo4j.internal.layer.Flow;
import org.diffeo4j.internal.layer.ImplicitField;
import org.diffeo4j.internal.layer.RadialField;
import org.diffeo4j.internal.optim.Parameter;
import org.diffeo4j.internal.store.Tensor;
import org.diffeo4j.simd.Buffer;
import org.diffeo4j.simd.DenseAlgebra;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.NonFiniteException;
import org.diffeo4j.simd.RadialKernel;
import org.diffeo4j.simd.Workspace;

/**
 * Geodesic shooting: the flow that the initial momenta determine through Hamilton's equations. The first n rows are the
 * control points q; the other rows are advected. H is not separable, so the Störmer-Verlet steps are implicit:
 *
 * <pre>
 * m  = p - h/2 ∂H/∂q(q, m)
 * z' = z + h/2 (v(z, m) + v(z', m))        penalty = energyWeight 2H
 * p' = m - h/2 ∂H/∂q(q', m)
 * </pre>
 *
 * <p>The adjoint is that of the discrete steps, so it is exact for any h. If a step's fixed-point iteration does not
 * converge, a {@link NonFiniteException} is thrown.
 */
public final class ShootingStage implements Stage {
    private static final double FIXED_POINT_TOLERANCE = 1e-11;
    private static final int MAX_ITERATIONS = 60;

    private final DenseAlgebra dense;
    private final Hamiltonian hamiltonian;
    private final RadialKernel kernel;
    private final double halfStep;
    private final double energyWeight;
    private final Parameter initialMomenta;

    /** The momenta m at the midpoint of each step. */
    private final List<Matrix> midpointMomenta = new ArrayList<>();

    private final List<Buffer> trajectory = new ArrayList<>();
    private final Matrix finalMomenta;
    private final ScratchAllocator scratch;
    private final Buffer residualBuffer;
    private double energy;
    private int rowCount;

    public ShootingStage(
            Workspace workspace,
            RadialKernel kernel,
            int stepCount,
            int controlCount,
            int dimension,
            double energyWeight,
            double nugget) {
        dense = new DenseAlgebra(workspace);
        hamiltonian = new Hamiltonian(workspace, kernel, nugget, controlCount, dimension);
        this.kernel = kernel;
        this.energyWeight = energyWeight;
        halfStep = 0.5 / stepCount;
        initialMomenta = Parameter.createZeros(workspace, controlCount, dimension, 0);
        trajectory.add(workspace.buffer());
        for (int t = 0; t < stepCount; t++) {
            midpointMomenta.add(workspace.matrix(controlCount, dimension));
            trajectory.add(workspace.buffer());
        }
        finalMomenta = workspace.matrix(controlCount, dimension);
        scratch = new ScratchAllocator(workspace);
        residualBuffer = workspace.buffer();
    }

    @Override
    public Matrix forward(Matrix input) {
        rowCount = input.rows();
        Matrix p = dense.copy(initialMomenta.value(), finalMomenta),
                force = scratch.reset().allocateLike(p);
        Matrix v = scratch.allocateLike(input), midpoint = scratch.allocateLike(input);
        energy = hamiltonian.computeEnergy(getControlRows(dense.copy(input, getPointsAtStep(0))), p);
        for (int t = 0; t < midpointMomenta.size(); t++) {
            Matrix z = getPointsAtStep(t), m = midpointMomenta.get(t), nextPoints = getPointsAtStep(t + 1);
            solveFixedPoint(
                    dense.copy(p, m),
                    p,
                    -halfStep / 2,
                    iterate -> hamiltonian.computeTwiceForce(getControlRows(z), iterate, force));
            dense.combineLinearly(1, z, halfStep, hamiltonian.computeVelocity(z, m, v), midpoint);
            dense.combineLinearly(1, midpoint, halfStep, v, nextPoints);
            solveFixedPoint(nextPoints, midpoint, halfStep, iterate -> hamiltonian.computeVelocity(iterate, m, v));
            dense.combineLinearly(
                    1, m, -halfStep / 2, hamiltonian.computeTwiceForce(getControlRows(nextPoints), m, force), p);
        }
        return getPointsAtStep(midpointMomenta.size());
    }

    @Override
    public Matrix adjoint(Matrix gradient) {
        Matrix momentaGradient = initialMomenta.gradient(),
                midpointMomentaGradient = scratch.reset().allocateLike(momentaGradient);
        Matrix dq = scratch.allocateLike(momentaGradient), dp = scratch.allocateLike(momentaGradient);
        Matrix stepGradient = scratch.allocateLike(gradient),
                dz = scratch.allocateLike(gradient),
                v = scratch.allocateLike(gradient);
        dense.clear(momentaGradient);
        for (int t = midpointMomenta.size() - 1; t >= 0; t--) {
            Matrix z = getPointsAtStep(t), m = midpointMomenta.get(t), nextPoints = getPointsAtStep(t + 1);
            dense.combineLinearly(
                    1,
                    momentaGradient,
                    -halfStep,
                    hamiltonian.computeForceAdjoint(getControlRows(nextPoints), m, momentaGradient, dq, dp),
                    midpointMomentaGradient);
            dense.add(-halfStep, dq, getControlRows(gradient));

            hamiltonian.computeVelocity(nextPoints, m, v);
            solveFixedPoint(
                    dense.copy(gradient, stepGradient),
                    gradient,
                    halfStep,
                    iterate -> hamiltonian.computeVelocityAdjoint(iterate, dz, dp));
            dense.add(halfStep, dp, midpointMomentaGradient);
            hamiltonian.computeVelocity(z, m, v);
            dense.combineLinearly(
                    1, stepGradient, halfStep, hamiltonian.computeVelocityAdjoint(stepGradient, dz, dp), gradient);
            dense.add(halfStep, dp, midpointMomentaGradient);

            solveFixedPoint(
                    dense.copy(midpointMomentaGradient, momentaGradient),
                    midpointMomentaGradient,
                    -halfStep,
                    iterate -> hamiltonian.computeForceAdjoint(getControlRows(z), m, iterate, null, dp));
            hamiltonian.computeForceAdjoint(getControlRows(z), m, momentaGradient, dq, dp);
            dense.add(-halfStep, dq, getControlRows(gradient));
        }
        dense.add(
                2 * energyWeight,
                hamiltonian.computeVelocity(getControlRows(getPointsAtStep(0)), initialMomenta.value(), dp),
                momentaGradient);
        dense.add(
                energyWeight,
                hamiltonian.computeTwiceForce(getControlRows(getPointsAtStep(0)), initialMomenta.value(), dq),
                getControlRows(gradient));
        return gradient;
    }

    @Override
    public double computePenalty() {
        return energyWeight * energy;
    }

    @Override
    public List<Parameter> getParameters() {
        return List.of(initialMomenta);
    }

    /**
     * Each step becomes an explicit and an implicit Euler half step, so the layer reproduces the training trajectories
     * exactly.
     */
    @Override
    public Flow toLayer() {
        List<Field> halfSteps = new ArrayList<>();
        Matrix scaledMomenta = scratch.reset().allocateLike(finalMomenta);
        for (int t = 0; t < midpointMomenta.size(); t++) {
            dense.combineLinearly(halfStep, midpointMomenta.get(t), 0, midpointMomenta.get(t), scaledMomenta);
            Tensor momenta = Tensor.of(scaledMomenta);
            halfSteps.add(new RadialField(kernel, Tensor.of(getControlRows(getPointsAtStep(t))), momenta));
            halfSteps.add(new ImplicitField(
                    new RadialField(kernel, Tensor.of(getControlRows(getPointsAtStep(t + 1))), momenta)));
        }
        return new Flow(halfSteps);
    }

    /** Returns the momenta at the end of the last forward pass. */
    public Matrix getFinalMomenta() {
        return finalMomenta;
    }

    /** Iterates x ← base + factor f(x) in place until convergence. */
    private void solveFixedPoint(Matrix x, Matrix base, double factor, UnaryOperator<Matrix> f) {
        Matrix residual = residualBuffer.asMatrix(x.rows(), x.columns());
        for (int iteration = 0; iteration < MAX_ITERATIONS; iteration++) {
            dense.copy(x, residual);
            dense.combineLinearly(1, base, factor, f.apply(x), x);
            dense.add(-1, x, residual);
            if (dense.computeDotProduct(residual, residual)
                    <= FIXED_POINT_TOLERANCE * FIXED_POINT_TOLERANCE * dense.computeDotProduct(x, x)) {
                return;
            }
        }
        throw new NonFiniteException("the implicit shooting step did not converge in " + MAX_ITERATIONS
                + " iterations: the momenta are too large for " + midpointMomenta.size() + " steps; use more steps");
    }

    private Matrix getPointsAtStep(int t) {
        return trajectory.get(t).asMatrix(rowCount, finalMomenta.columns());
    }

    private Matrix getControlRows(Matrix points) {
        return points.rows(0, finalMomenta.rows());
    }
}
