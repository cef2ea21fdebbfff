package org.diffeo4j.internal.train.registration;

import org.diffeo4j.internal.stage.TerminalCost;
import org.diffeo4j.simd.DenseAlgebra;
import org.diffeo4j.simd.Matrix;

/** The terminal cost of landmark matching: Σ |z - target|² / 2σ². */
public record LandmarkCost(DenseAlgebra dense, Matrix targets, double sigma) implements TerminalCost {
    @Override
    public double evaluate(double[] costParameters, double[] gradient, Matrix finalPoints, Matrix pointGradient) {
        double weight = 1 / (sigma * sigma);
        dense.combineLinearly(weight, finalPoints, -weight, targets, pointGradient);
        return dense.computeDotProduct(pointGradient, pointGradient) / weight / 2;
    }
}
