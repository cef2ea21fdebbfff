package org.diffeo4j.internal.train.paper;

import java.util.Arrays;
import java.util.List;
import org.diffeo4j.internal.dataset.TrainingSet;
import org.diffeo4j.internal.layer.Affine;
import org.diffeo4j.internal.optim.Lbfgs;
import org.diffeo4j.internal.optim.Parameter;
import org.diffeo4j.internal.optim.ParameterVector;
import org.diffeo4j.internal.stage.LinearStage;
import org.diffeo4j.internal.stage.Objective;
import org.diffeo4j.internal.stage.Stage;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.Workspace;

/**
 * The paper's logistic head (section 8). The first class's logit is 0, and the penalty is ridge Σ θ(i, j)² var(z(j)),
 * which is invariant to rescaling a coordinate. The variance couples the rows.
 */
final class PaperLogisticHead implements Stage {
    private final Workspace workspace;
    private final LinearStage linear;
    private final double ridge;
    private final int classCount;
    private final double[] variances;
    private double[] centeredInput = {};

    PaperLogisticHead(Workspace workspace, int dimension, int classCount, double ridge) {
        linear = new LinearStage(
                workspace, Affine.createIdentity(workspace.precision(), dimension, classCount), 0, 0, 0);
        getWeights().value().setAll(new double[dimension * classCount]);
        this.workspace = workspace;
        this.ridge = ridge;
        this.classCount = classCount;
        variances = new double[dimension];
    }

    @Override
    public Matrix forward(Matrix z) {
        centeredInput = z.toArray();
        double[] means = new double[variances.length];
        Arrays.fill(variances, 0);
        for (int offset = 0; offset < centeredInput.length; offset += means.length) {
            for (int j = 0; j < means.length; j++) {
                means[j] += centeredInput[offset + j];
            }
        }
        double inverseRowCount = 1.0 / z.rows();
        for (int offset = 0; offset < centeredInput.length; offset += means.length) {
            for (int j = 0; j < means.length; j++) {
                centeredInput[offset + j] -= means[j] * inverseRowCount;
                variances[j] += centeredInput[offset + j] * centeredInput[offset + j] * inverseRowCount;
            }
        }
        return linear.forward(z);
    }

    @Override
    public Matrix adjoint(Matrix gradient) {
        gradient.columns(0, 1).setAll(new double[gradient.rows()]);
        Matrix inputGradient = linear.adjoint(gradient);
        double[] theta = getWeights().value().toArray(),
                dTheta = getWeights().gradient().toArray();
        double[] varianceFactors = new double[variances.length], dz = inputGradient.toArray();
        for (int i = 0; i < theta.length; i++) {
            dTheta[i] += 2 * ridge * variances[i / classCount] * theta[i];
            varianceFactors[i / classCount] += 2 * ridge * theta[i] * theta[i] / inputGradient.rows();
        }
        getWeights().gradient().setAll(dTheta);
        for (int offset = 0; offset < dz.length; offset += varianceFactors.length) {
            for (int j = 0; j < varianceFactors.length; j++) {
                dz[offset + j] += varianceFactors[j] * centeredInput[offset + j];
            }
        }
        return inputGradient.setAll(dz);
    }

    @Override
    public double computePenalty() {
        double[] theta = getWeights().value().toArray();
        double sum = 0;
        for (int i = 0; i < theta.length; i++) {
            sum += theta[i] * theta[i] * variances[i / classCount];
        }
        return ridge * sum;
    }

    /**
     * Minimizes an objective whose only stage is this head. It optimizes θ σ, so that all coordinates have the same
     * scale.
     */
    void optimizeWeights(Objective objective, Matrix z, TrainingSet trainingSet, double dataWeight, int maxIterations) {
        forward(z);
        ParameterVector vector = new ParameterVector(workspace);
        vector.addAbsolute(
                getWeights(), i -> variances[i / classCount] > 0 ? 1 / Math.sqrt(variances[i / classCount]) : 1);
        vector.addAbsolute(getBias(), _ -> 1);
        Lbfgs.minimize(
                vector.toFunction(() -> {
                    double value = objective.forward(
                                    z,
                                    trainingSet.target(),
                                    trainingSet.weights(),
                                    trainingSet.trainingRows(),
                                    dataWeight)
                            + objective.computePenalty();
                    objective.adjoint();
                    return value;
                }),
                maxIterations,
                values -> values.get(values.size() - 2) - values.getLast() > 1e-6 * Math.abs(values.getLast()));
    }

    @Override
    public List<Parameter> getParameters() {
        return linear.getParameters();
    }

    @Override
    public Affine toLayer() {
        return linear.toLayer();
    }

    private Parameter getWeights() {
        return linear.getParameters().getFirst();
    }

    private Parameter getBias() {
        return linear.getParameters().getLast();
    }
}
