package org.diffeo4j.simd;

import java.util.Arrays;
import org.diffeo4j.simd.DenseAlgebra.AdamStep;
import org.jspecify.annotations.Nullable;

/**
 * The scalar fallback for a JVM that cannot compile vector code. It copies operands to arrays, which such a JVM reads
 * much faster than segments, and computes in float64 regardless of the precision.
 */
final class ScalarLoops implements Loops {
    @Override
    public void multiply(Matrix a, Matrix b, Matrix c, boolean accumulate) {
        double[] left = a.toArray(), right = b.transpose().toArray();
        double[] out = accumulate ? c.toArray() : new double[c.rows() * c.columns()];
        int depth = a.columns(), width = c.columns();
        for (int i = 0; i < c.rows(); i++) {
            for (int j = 0; j < width; j++) {
                double sum = 0;
                for (int k = 0; k < depth; k++) {
                    sum += left[i * depth + k] * right[j * depth + k];
                }
                out[i * width + j] += sum;
            }
        }
        c.setAll(out);
    }

    @Override
    public void copy(Matrix source, Matrix target) {
        target.setAll(source.toArray());
    }

    @Override
    public void combineLinearly(double alpha, Matrix a, double beta, Matrix b, Matrix out) {
        double[] aValues = a.toArray(), bValues = b.toArray();
        for (int i = 0; i < aValues.length; i++) {
            aValues[i] = alpha * aValues[i] + beta * bValues[i];
        }
        out.setAll(aValues);
    }

    @Override
    public void multiplyElementwise(Matrix a, Matrix b, Matrix out) {
        double[] aValues = a.toArray(), bValues = b.toArray();
        for (int i = 0; i < aValues.length; i++) {
            aValues[i] *= bValues[i];
        }
        out.setAll(aValues);
    }

    @Override
    public void applyActivation(Activation activation, boolean derivative, Matrix x, Matrix out) {
        double[] elements = x.toArray();
        Arrays.setAll(
                elements,
                i -> derivative ? activation.computeDerivative(elements[i]) : activation.computeValue(elements[i]));
        out.setAll(elements);
    }

    @Override
    public void applyAdamStep(
            AdamStep step, Matrix gradient, Matrix firstMoment, Matrix secondMoment, Matrix parameters) {
        double[] g = gradient.toArray(),
                m = firstMoment.toArray(),
                s = secondMoment.toArray(),
                v = parameters.toArray();
        for (int i = 0; i < g.length; i++) {
            m[i] = step.beta1() * m[i] + (1 - step.beta1()) * g[i];
            s[i] = step.beta2() * s[i] + (1 - step.beta2()) * g[i] * g[i];
            v[i] -= step.learningRate() * m[i] / (Math.sqrt(s[i]) + step.epsilon());
        }
        firstMoment.setAll(m);
        secondMoment.setAll(s);
        parameters.setAll(v);
    }

    @Override
    public void applyPiecewiseLinear(Matrix x, Matrix knots, Matrix weights, Matrix out) {
        double[] elements = x.toArray(),
                knotValues = knots.toArray(),
                weightValues = weights.toArray(),
                sums = elements.clone();
        for (int i = 0, width = x.columns(); i < elements.length; i++) {
            for (int k = i % width; k < knotValues.length; k += width) {
                sums[i] += weightValues[k] * (Math.abs(elements[i] - knotValues[k]) - Math.abs(knotValues[k]));
            }
        }
        out.setAll(sums);
    }

    @Override
    public void computePiecewiseLinearGradient(Matrix x, Matrix knots, Matrix gradient, Matrix out) {
        double[] elements = x.toArray(),
                knotValues = knots.toArray(),
                gradientValues = gradient.toArray(),
                sums = new double[knotValues.length];
        for (int i = 0, width = x.columns(); i < elements.length; i++) {
            for (int k = i % width; k < knotValues.length; k += width) {
                sums[k] += gradientValues[i] * (Math.abs(elements[i] - knotValues[k]) - Math.abs(knotValues[k]));
            }
        }
        out.setAll(sums);
    }

    @Override
    public double normalizePoints(Matrix points, Matrix center, Matrix weights) {
        double[] elements = points.toArray(), origin = center.toArray(), weightValues = weights.toArray();
        double maxSquaredNorm = 0;
        for (int offset = 0; offset < elements.length; offset += points.columns()) {
            double squaredNorm = 0;
            for (int k = 0; k < weightValues.length; k++) {
                elements[offset + k] = (elements[offset + k] - origin[k]) * weightValues[k];
                squaredNorm += elements[offset + k] * elements[offset + k];
            }
            elements[offset + weightValues.length] = 1;
            elements[offset + weightValues.length + 1] = -squaredNorm / 2;
            maxSquaredNorm = Math.max(maxSquaredNorm, squaredNorm);
        }
        points.setAll(elements);
        return maxSquaredNorm;
    }

    @Override
    public void convertSumsToGradient(Matrix points, Matrix weights, Matrix sums) {
        double[] y = points.toArray(), weightValues = weights.toArray(), elements = sums.toArray();
        for (int i = 0; i < sums.rows(); i++) {
            int offset = i * sums.columns();
            for (int k = 0; k < weightValues.length; k++) {
                elements[offset + k] =
                        (elements[offset + k] - y[i * points.columns() + k] * elements[offset + weightValues.length])
                                * weightValues[k]
                                / 2;
            }
        }
        sums.setAll(elements);
    }

    @Override
    public void computeSquaredDistances(Matrix x, Matrix controls, Matrix weights, Matrix out) {
        double[] rows = x.toArray(), columns = controls.transpose().toArray(), weightValues = weights.toArray();
        double[] squaredDistances = new double[out.rows() * out.columns()];
        for (int i = 0; i < out.rows(); i++) {
            for (int j = 0; j < out.columns(); j++) {
                squaredDistances[i * out.columns() + j] =
                        computeSquaredDistance(rows, i * x.columns(), columns, j * controls.rows(), weightValues) / 2;
            }
        }
        out.setAll(squaredDistances);
    }

    @Override
    public void accumulateDifferences(Matrix x, Matrix c, Matrix weights, Matrix w, Matrix dx, Matrix dc) {
        double[] rows = x.toArray(),
                controls = c.toArray(),
                weightValues = weights.toArray(),
                pairWeights = w.toArray();
        double[] rowSums = dx.toArray(), controlSums = dc.toArray();
        for (int i = 0; i < w.rows(); i++) {
            for (int j = 0; j < w.columns(); j++) {
                for (int k = 0; k < weightValues.length; k++) {
                    double difference = rows[i * x.columns() + k] - controls[j * c.columns() + k];
                    double term = pairWeights[i * w.columns() + j] * difference * weightValues[k];
                    rowSums[i * dx.columns() + k] -= term;
                    controlSums[j * dc.columns() + k] += term;
                }
            }
        }
        dx.setAll(rowSums);
        dc.setAll(controlSums);
    }

    @Override
    public void applyRadialProfile(
            Radial radial, Matrix squaredDistances, Matrix values, @Nullable Matrix factors, Matrix scratchRow) {
        double[] elements = squaredDistances.toArray(),
                scaledFactors = factors == null ? new double[0] : factors.toArray();
        for (int i = 0; i < scaledFactors.length; i++) {
            scaledFactors[i] *= radial.slope(toDistance(elements[i]));
        }
        for (int i = 0; i < elements.length; i++) {
            elements[i] = radial.value(toDistance(elements[i]));
        }
        values.setAll(elements);
        if (factors != null) {
            factors.setAll(scaledFactors);
        }
    }

    @Override
    public RowFunction createLinearRowFunction(int inputCount, int outputCount, double[] matrix) {
        double[] matrixCopy = matrix.clone();
        return (StatelessRowFunction) (input, output) -> {
            Arrays.fill(output, 0, outputCount, 0);
            for (int k = 0; k < inputCount; k++) {
                addScaledRow(input[k], matrixCopy, k, outputCount, output);
            }
        };
    }

    @Override
    public RowFunction createKernelSumRowFunction(
            Radial radial, double[] inverseScales, double[] controls, int outputCount, double[] momenta) {
        double[] c = controls.clone(), a = momenta.clone();
        return (StatelessRowFunction) (input, output) -> {
            Arrays.fill(output, 0, outputCount, 0);
            for (int j = 0; j < a.length / outputCount; j++) {
                double u = toDistance(computeSquaredDistance(input, 0, c, j * inverseScales.length, inverseScales));
                addScaledRow(radial.value(u), a, j, outputCount, output);
            }
        };
    }

    private static void addScaledRow(double factor, double[] matrix, int row, int columnCount, double[] sum) {
        for (int k = 0; k < columnCount; k++) {
            sum[k] += factor * matrix[row * columnCount + k];
        }
    }

    private static double computeSquaredDistance(double[] x, int xOffset, double[] y, int yOffset, double[] weights) {
        double sum = 0;
        for (int k = 0; k < weights.length; k++) {
            double difference = (x[xOffset + k] - y[yOffset + k]) * weights[k];
            sum += difference * difference;
        }
        return sum;
    }

    /** A squared distance is NaN only after overflow, so NaN is treated as an infinite distance. */
    private static double toDistance(double signedSquare) {
        return Double.isNaN(signedSquare) ? Double.POSITIVE_INFINITY : Math.sqrt(Math.abs(signedSquare));
    }

    private interface StatelessRowFunction extends RowFunction {
        @Override
        default RowFunction copy() {
            return this;
        }
    }

    @Override
    public void accumulateRows(
            Matrix source,
            int[] sourceRows,
            Matrix target,
            int[] targetRows,
            double[] weights,
            int first,
            int end,
            int step) {
        int width = target.columns();
        double[] sums = target.toArray(), terms = source.equals(target) ? sums : source.toArray();
        for (int term = first; term != end; term += step) {
            for (int j = 0, from = sourceRows[term] * width, to = targetRows[term] * width; j < width; j++) {
                sums[to + j] += weights[term] * terms[from + j];
            }
        }
        target.setAll(sums);
    }

    @Override
    public void computeRowDotProducts(Matrix a, int[] aRows, Matrix b, int[] bRows, int count, double[] out) {
        double[] left = a.toArray(), right = b.toArray();
        for (int term = 0, width = a.columns(); term < count; term++) {
            out[term] = 0;
            for (int j = 0; j < width; j++) {
                out[term] += left[aRows[term] * width + j] * right[bRows[term] * width + j];
            }
        }
    }
}
