package org.diffeo4j;

import static org.diffeo4j.internal.settings.SettingCatalog.ALIGN;
import static org.diffeo4j.internal.settings.SettingCatalog.CONTROLS;
import static org.diffeo4j.internal.settings.SettingCatalog.ITERATIONS;
import static org.diffeo4j.internal.settings.SettingCatalog.KERNEL;
import static org.diffeo4j.internal.settings.SettingCatalog.LANDMARK_SCALE;
import static org.diffeo4j.internal.settings.SettingCatalog.SHOOTING;
import static org.diffeo4j.internal.settings.SettingCatalog.STEPS;
import static org.diffeo4j.internal.settings.SettingCatalog.TOLERANCE;

import java.util.List;
import java.util.stream.IntStream;
import org.diffeo4j.data.Column;
import org.diffeo4j.data.Table;
import org.diffeo4j.internal.dataset.TableColumns;
import org.diffeo4j.internal.dataset.TargetScaler;
import org.diffeo4j.internal.dataset.TrainingSet;
import org.diffeo4j.internal.layer.FitResult;
import org.diffeo4j.internal.loss.SquaredLoss;
import org.diffeo4j.internal.settings.LearnerType;
import org.diffeo4j.internal.settings.SettingRules;
import org.diffeo4j.internal.settings.Settings;
import org.diffeo4j.internal.stage.Hamiltonian;
import org.diffeo4j.internal.train.registration.LandmarkTrainer;
import org.diffeo4j.internal.util.DoubleArrays;
import org.diffeo4j.simd.Radial;

/**
 * Finds a smooth deformation that maps each source landmark to its target landmark (Joshi and Miller's landmark
 * matching). Instances are immutable and thread-safe.
 *
 * {@snippet :
 * RegressorModel warp = LandmarkRegistration.builder().build().fit(source, target);
 * double[][] moved = warp.transform(others), back = warp.inverse(moved);
 * }
 *
 * <p>The model's {@code transform} and {@code predictAll} both return warped points, in the target's units. Its setting
 * {@code rms-error} is the residual error, which exceeds the tolerance if no invertible warp was found that meets it.
 */
public final class LandmarkRegistration {
    private final Settings settings;

    private LandmarkRegistration(Settings settings) {
        this.settings = settings;
    }

    /** Returns a new builder with default settings. */
    public static Builder builder() {
        return new Builder();
    }

    /**
     * Maps each row of {@code source} to the row of {@code target} with the same index.
     *
     * @throws IllegalArgumentException if the arrays are empty, ragged, not finite or of different shapes; or if the
     *     tolerance is 0 and there are more than 10,000 landmarks or no exact invertible match is found
     */
    public RegressorModel fit(double[][] source, double[][] target) {
        return fit(Table.of(source), Table.of(target));
    }

    /**
     * As {@link #fit(double[][], double[][])}, for tables of numeric columns without missing values. Columns are
     * matched by name if both tables have the same names, and otherwise by position.
     */
    public RegressorModel fit(Table source, Table target) {
        List<String> sourceNames = getColumnNames(source), targetNames = getColumnNames(target);
        if (source.rows() != target.rows() || sourceNames.size() != targetNames.size() || source.rows() == 0) {
            throw new IllegalArgumentException(("source and target must have the same non-empty shape, but the source"
                            + " has %d points of %d coordinates, and the target %d of %d")
                    .formatted(source.rows(), sourceNames.size(), target.rows(), targetNames.size()));
        }
        List<String> outputNames = targetNames.containsAll(sourceNames) ? sourceNames : targetNames;
        TargetScaler targetScaling = TargetScaler.createIdentity(outputNames);
        TrainingSet landmarks = new TrainingSet(
                requireCompleteNumeric(source, "source "),
                targetScaling.standardizeTargets(requireCompleteNumeric(target, "target ")),
                new SquaredLoss(),
                DoubleArrays.createFilled(source.rows(), 1),
                IntStream.range(0, source.rows()).toArray());
        FitResult result = LandmarkTrainer.fit(landmarks, settings);
        return RegressorModel.of(
                ModelState.of(result, outputNames).asRegistration(), targetScaling.means(), targetScaling.deviations());
    }

    private static List<String> getColumnNames(Table table) {
        return table.columns().stream().map(Column::name).toList();
    }

    private static Table requireCompleteNumeric(Table points, String messagePrefix) {
        for (Column column : points.columns()) {
            TableColumns.getNumericValues(points, column.name(), "a landmark's coordinates");
            TableColumns.requireNoMissingValues(column, messagePrefix);
        }
        return points;
    }

    /** Builds a {@link LandmarkRegistration}. Setters follow the contract of {@link FitBuilder}. */
    public static final class Builder extends FitBuilder<Builder> {

        private Builder() {}

        /**
         * Sets the acceptable root mean square residual, which should equal the landmarks' noise level. The default is
         * 0.1% of their root mean square distance from their centroid.
         *
         * @param distance the residual in the target's units, in [0, 1e100]; 0 requires an exact match
         */
        public Builder tolerance(double distance) {
            return set(TOLERANCE, distance);
        }

        /** Sets the kernel profile. The default is {@link Radial#MATERN2}; {@link Radial#MATERN0} is rejected. */
        public Builder kernel(Radial profile) {
            return set(KERNEL, profile);
        }

        /**
         * Selects a single flow with the given length scale. By default, flows of decreasing scale are appended until
         * the tolerance is met.
         *
         * @param length the scale in the source's units, in [1e-100, 1e100]
         */
        public Builder scale(double length) {
            return set(LANDMARK_SCALE, length);
        }

        /**
         * Fixes the number of steps of each flow, in [1, 1000]; the warp may then not be invertible. By default steps
         * are added until each is provably invertible.
         */
        public Builder steps(int count) {
            return set(STEPS, count);
        }

        /** Sets the maximum number of landmarks with momenta, in [1, 4096]. The default is 1,024. */
        public Builder controls(int count) {
            return set(CONTROLS, count);
        }

        /** Sets the maximum number of L-BFGS iterations per stage of the fit, at least 1. The default is 60. */
        public Builder iterations(int count) {
            return set(ITERATIONS, count);
        }

        /**
         * Sets whether geodesic shooting is used: only the initial momenta are learned, and Hamilton's equations
         * determine the rest. The default is false. It requires a Matérn kernel of order 2 or higher, or the Gaussian.
         */
        public Builder shooting(boolean geodesic) {
            return set(SHOOTING, geodesic);
        }

        /**
         * Sets whether the source is first translated and scaled to match the target's centroid and spread. The default
         * is true. If false, points far from every landmark do not move.
         */
        public Builder align(boolean enabled) {
            return set(ALIGN, enabled);
        }

        /**
         * Returns a learner with a copy of the current settings.
         *
         * @throws IllegalArgumentException if {@link #shooting} is combined with {@link Radial#MATERN1}
         */
        public LandmarkRegistration build() {
            Hamiltonian.requireShootingSupport(settings, settings.get(KERNEL, Radial.MATERN2));
            return new LandmarkRegistration(SettingRules.validate(settings, LearnerType.REGISTRATION));
        }
    }
}
