package org.diffeo4j.internal.stage;

import java.util.ArrayList;
import java.util.List;
import org.diffeo4j.internal.loss.Loss;
import org.diffeo4j.internal.loss.Target;
import org.diffeo4j.internal.optim.Parameter;
import org.diffeo4j.simd.Buffer;
import org.diffeo4j.simd.DenseAlgebra;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.Workspace;

/**
 * A chain's loss on a batch, plus its penalties. The body transforms all points; the head receives only the trailing
 * rows, which are the batch. Any preceding rows serve as control points.
 */
public final class Objective {
    private final Workspace workspace;
    private final DenseAlgebra dense;
    private final List<Stage> body;
    private final Stage head;
    private final Buffer outputGradient;
    private final Buffer pointGradient;
    private final Loss loss;
    private int pointCount;
    private int batchSize;
    private int outputCount;

    public Objective(Workspace workspace, List<Stage> body, Stage head, Loss loss) {
        this.workspace = workspace;
        dense = new DenseAlgebra(workspace);
        this.body = body;
        this.head = head;
        this.loss = loss;

        outputGradient = workspace.buffer();
        pointGradient = workspace.buffer();
    }

    /** Returns the body's output. */
    public Matrix transformPoints(Matrix input) {
        Matrix transformedPoints = input;
        for (Stage stage : body) {
            transformedPoints = stage.forward(transformedPoints);
        }
        return transformedPoints;
    }

    /** Runs the chain, and returns {@code factor} times the weighted loss of {@code batchRows}. */
    public double forward(Matrix input, Target target, double[] rowWeights, int[] batchRows, double factor) {
        return forwardHead(transformPoints(input), target, rowWeights, batchRows, factor);
    }

    /** As {@link #forward}, for points that the body has just transformed. */
    public double forwardHead(
            Matrix transformedPoints, Target target, double[] rowWeights, int[] batchRows, double factor) {
        pointCount = transformedPoints.rows();
        batchSize = batchRows.length;
        Matrix outputs = head.forward(transformedPoints.rows(pointCount - batchSize, pointCount));
        outputCount = target.outputCount();
        Matrix gradient = outputGradient.asMatrix(batchSize, outputCount);
        double[] rowLosses = new double[batchSize];
        workspace.forRows(batchSize, 400L * outputCount, (from, to) -> {
            double[] elements = outputs.rows(from, to).toArray();
            for (int i = from, offset = 0; i < to; i++, offset += outputCount) {
                double weight = factor * rowWeights[batchRows[i]];
                rowLosses[i] = weight * loss.evaluate(target, batchRows[i], elements, offset);
                for (int k = 0; k < outputCount; k++) {
                    elements[offset + k] *= weight;
                }
            }
            gradient.rows(from, to).setAll(elements);
        });
        double total = 0;
        for (double rowLoss : rowLosses) {
            total += rowLoss;
        }
        return total;
    }

    /** Returns the penalties of the last forward pass. */
    public double computePenalty() {
        double total = head.computePenalty();
        for (Stage stage : body) {
            total += stage.computePenalty();
        }
        return total;
    }

    /** Sets all parameter gradients and returns the input gradient. Call it once per forward pass. */
    public Matrix adjoint() {
        Matrix batchGradient = head.adjoint(outputGradient.asMatrix(batchSize, outputCount));
        Matrix gradient = pointGradient.asMatrix(pointCount, batchGradient.columns());
        dense.clear(gradient.rows(0, pointCount - batchSize));
        dense.copy(batchGradient, gradient.rows(pointCount - batchSize, pointCount));
        for (Stage stage : body.reversed()) {
            gradient = stage.adjoint(gradient);
        }
        return gradient;
    }

    public List<Parameter> getParameters() {
        List<Parameter> parameters = new ArrayList<>();
        body.forEach(stage -> parameters.addAll(stage.getParameters()));
        parameters.addAll(head.getParameters());
        return parameters;
    }
}
