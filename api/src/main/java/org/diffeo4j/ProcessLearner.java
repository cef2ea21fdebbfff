package org.diffeo4j;

import java.util.List;
import org.diffeo4j.data.RowSource;
import org.diffeo4j.internal.settings.Settings;
import org.diffeo4j.internal.train.gp.GaussianProcessTrainer;

/**
 * The fit methods of standard and warped Gaussian processes. The contracts of {@link DiffeoClassifier} and
 * {@link DiffeoRegressor} apply.
 */
public abstract sealed class ProcessLearner permits GaussianProcess, WarpedGaussianProcess {
    private final DiffeoRegressor regressor;

    ProcessLearner(Settings settings) {
        regressor = new DiffeoRegressor(settings, GaussianProcessTrainer::fit, null);
    }

    /** Fits one finite target value for each row of {@code x}. */
    public GaussianProcessModel fit(double[][] x, double[] y) {
        return (GaussianProcessModel) regressor.fit(x, y);
    }

    /**
     * As {@link #fit(double[][], double[])}, with row weights. A row's noise variance is the nugget times the mean
     * weight, divided by the row's weight.
     *
     * @param weights one finite, non-negative weight for each row; 0 excludes the row
     */
    public GaussianProcessModel fit(double[][] x, double[] y, double[] weights) {
        return (GaussianProcessModel) regressor.fit(x, y, weights);
    }

    /** Fits several targets, indexed by row and target. They are named {@code y0}, {@code y1} and so on. */
    public GaussianProcessModel fit(double[][] x, double[][] y) {
        return (GaussianProcessModel) regressor.fit(x, y);
    }

    /** Fits a numeric target column. All other columns are inputs, except the weight, group and time columns. */
    public GaussianProcessModel fit(RowSource rows, String target) {
        return fit(rows, List.of(target));
    }

    /** As {@link #fit(RowSource, String)}, for 1 to 1,000 distinct target columns. */
    public GaussianProcessModel fit(RowSource rows, List<String> targets) {
        return (GaussianProcessModel) regressor.fit(rows, targets);
    }

    /**
     * Returns a regressor view of this learner, which supports cross-validation. Its models are instances of
     * {@link GaussianProcessModel}. Its {@code fit} rejects validation rows, which a Gaussian process does not use.
     */
    public DiffeoRegressor regressor() {
        return regressor;
    }
}
