package org.diffeo4j.compatibility;

import static org.diffeo4j.compatibility.FixtureData.concatenate;
import static org.diffeo4j.compatibility.FixtureData.createColumn;
import static org.diffeo4j.compatibility.FixtureData.createFeatures;
import static org.diffeo4j.compatibility.FixtureData.createLabels;
import static org.diffeo4j.compatibility.FixtureData.createMixedTable;
import static org.diffeo4j.compatibility.FixtureData.createTargets;
import static org.diffeo4j.compatibility.FixtureData.createTestFeatures;
import static org.diffeo4j.compatibility.FixtureData.predictTestRows;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.diffeo4j.DiffeoClassifier;
import org.diffeo4j.DiffeoRegressor;
import org.diffeo4j.Forecast;
import org.diffeo4j.ForecastModel;
import org.diffeo4j.Forecaster;
import org.diffeo4j.GaussianProcess;
import org.diffeo4j.GaussianProcessModel;
import org.diffeo4j.Kernel;
import org.diffeo4j.KernelFlow;
import org.diffeo4j.LandmarkRegistration;
import org.diffeo4j.Model;
import org.diffeo4j.WarpedGaussianProcess;
import org.diffeo4j.kernel.UserKernel;
import org.diffeo4j.options.Graph;
import org.diffeo4j.pde.EllipticOperator;
import org.diffeo4j.pde.Recovery;
import org.diffeo4j.simd.Precision;
import org.diffeo4j.simd.Radial;

/** Model files of format 1. Each constant names its files in {@code format-1/models}. */
enum ModelFixture {
    MIXED_COLUMNS,
    FLOAT64_CLASSIFIER,
    AFFINE_CONTROL,
    GRAPH,
    EQUIVARIANT_GRID,
    INVERTIBLE_REGRESSOR,
    LINEAR_HEAD_REGRESSOR,
    KERNEL_HEAD_REGRESSOR,
    KERNEL_FLOW_REGRESSOR,
    REGISTRATION,
    SHOOTING_REGISTRATION,
    SHORTENED_STEP,
    RADIAL_PROFILES,
    USER_KERNEL,
    WARPED_PROCESS,
    WARPED_KERNEL,
    SEASONAL_FORECASTER,
    TWO_SERIES_FORECASTER,
    GAMBLET_RECOVERY,
    SPLINE_RECOVERY;

    private static final int CELL_COUNT = 16;

    private static final UserKernel CAUCHY_KERNEL = new UserKernel() {
        @Override
        public String name() {
            return "cauchy";
        }

        @Override
        public double value(double[] x, double[] y, double[] parameters) {
            double product = 1;
            for (int column = 0; column < x.length; column++) {
                double distance = (x[column] - y[column]) / parameters[0];
                product /= 1 + distance * distance;
            }
            return product;
        }
    };

    /** Loads the file and returns its predictions, followed by any standard deviations or inverse images. */
    double[] computeOutputs(byte[] file) throws IOException {
        return switch (loadModel(file)) {
            case Recovery recovery ->
                recovery.recover(recovery.measure(createColumn(CELL_COUNT, cell -> StrictMath.sin(0.3 * cell))));
            case ForecastModel forecaster -> {
                Forecast forecast = forecaster.forecast(4);
                yield concatenate(concatenate(forecast.means()), concatenate(forecast.standardDeviations()));
            }
            case GaussianProcessModel process ->
                concatenate(predictTestRows(process), process.standardDeviation(createTestFeatures(2)));
            case Model model
            when this == INVERTIBLE_REGRESSOR || this == REGISTRATION ->
                concatenate(predictTestRows(model), concatenate(model.inverse(createTestFeatures(model.dimension()))));
            case Object model -> predictTestRows((Model) model);
        };
    }

    /** Loads the file and returns the bytes that saving it again produces. */
    byte[] loadAndSave(byte[] file) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        switch (loadModel(file)) {
            case Recovery recovery -> recovery.save(out);
            case ForecastModel forecaster -> forecaster.save(out);
            case Object model -> ((Model) model).save(out);
        }
        return out.toByteArray();
    }

    private Object loadModel(byte[] file) throws IOException {
        return switch (this) {
            case GAMBLET_RECOVERY, SPLINE_RECOVERY -> Recovery.load(file);
            case SEASONAL_FORECASTER, TWO_SERIES_FORECASTER -> ForecastModel.load(file);
            case USER_KERNEL -> GaussianProcessModel.load(new ByteArrayInputStream(file), List.of(CAUCHY_KERNEL));
            default -> Model.load(file);
        };
    }

    void writeModel(Path file) throws IOException {
        switch (this) {
            case GAMBLET_RECOVERY -> {
                EllipticOperator operator = EllipticOperator.of(createColumn(CELL_COUNT, cell -> 1 + cell % 3));
                operator.gamblets(operator.averages(4)).save(file);
            }
            case SPLINE_RECOVERY -> {
                EllipticOperator operator =
                        EllipticOperator.of(new double[][] {{1, 2, 3, 4}, {2, 1, 2, 1}, {5, 1, 1, 2}, {1, 3, 1, 1}});
                operator.roughSplines(operator.points(2)).save(file);
            }
            case SEASONAL_FORECASTER ->
                Forecaster.builder()
                        .period(6)
                        .delay(2)
                        .differenced(true)
                        .build()
                        .fit(createColumn(36, time -> 0.2 * time + time % 6 + StrictMath.sin(time * time)))
                        .save(file);
            case TWO_SERIES_FORECASTER ->
                Forecaster.builder()
                        .delay(1)
                        .build()
                        .fit(createFeatures(24, 2, 1))
                        .save(file);
            default -> fitModel().save(file);
        }
    }

    private Model fitModel() {
        double[][] x = createFeatures(40, 2, 1), wideX = createFeatures(40, 9, 1), smallX = Arrays.copyOf(x, 12);
        double[] y = createTargets(x, 1), smallY = Arrays.copyOf(y, 12);
        double[][] landmarks = Arrays.stream(smallX)
                .map(row -> new double[] {row[0] + 0.2 * row[1] * row[1] + 0.1, row[1] - 0.2 * row[0]})
                .toArray(double[][]::new);
        var classifier = DiffeoClassifier.builder().search(false).controls(6).iterations(60);
        var regressor = DiffeoRegressor.builder().search(false).controls(6).iterations(60);
        var process = GaussianProcess.builder().nugget(0.05).iterations(3);
        var warpedProcess = WarpedGaussianProcess.builder()
                .steps(1)
                .flowControls(4)
                .nugget(0.05)
                .iterations(5);
        var registration =
                LandmarkRegistration.builder().steps(2).tolerance(0.02).iterations(20);
        return switch (this) {
            case MIXED_COLUMNS ->
                classifier
                        .build()
                        .fit(createMixedTable(40, 1), FixtureData.TARGET)
                        .withNotes(Map.of("source", "a/\u00e9"));
            case FLOAT64_CLASSIFIER ->
                classifier.precision(Precision.FLOAT64).build().fit(x, createLabels(x, 1));
            case AFFINE_CONTROL -> classifier.affine(true).build().fit(x, createLabels(x, 1));
            case GRAPH ->
                classifier
                        .graph(Graph.of(new int[][] {{1}, {0, 2}, {1}}))
                        .steps(1)
                        .build()
                        .fit(createFeatures(40, 3, 1), createLabels(createFeatures(40, 3, 1), 1));
            case EQUIVARIANT_GRID ->
                classifier
                        .equivariant(Graph.grid(3, 3).withRadius(1))
                        .dummyDimensions(1)
                        .steps(1)
                        .pooling(2)
                        .build()
                        .fit(wideX, createLabels(wideX, 1));
            case INVERTIBLE_REGRESSOR -> regressor.invertible(true).build().fit(x, y);
            case LINEAR_HEAD_REGRESSOR -> regressor.linearHead(true).build().fit(x, y);
            case KERNEL_HEAD_REGRESSOR -> DiffeoRegressor.builder().build().fit(x, y);
            case KERNEL_FLOW_REGRESSOR ->
                KernelFlow.builder().search(false).iterations(2).build().fit(smallX, smallY);
            case REGISTRATION -> registration.align(true).build().fit(smallX, landmarks);
            case SHOOTING_REGISTRATION ->
                registration.shooting(true).align(false).build().fit(smallX, landmarks);

            case RADIAL_PROFILES ->
                process.kernel(Arrays.stream(Radial.values())
                                .map(profile -> Kernel.radial(profile, 0.8))
                                .reduce(Kernel::plus)
                                .orElseThrow())
                        .build()
                        .fit(smallX, smallY);
            case USER_KERNEL ->
                process.kernel(Kernel.of(CAUCHY_KERNEL, 0.7)).build().fit(smallX, smallY);
            case WARPED_PROCESS -> warpedProcess.shooting(false).build().fit(smallX, smallY);
            case WARPED_KERNEL ->
                process.kernel(warpedProcess.build().fit(smallX, smallY).warpedKernel())
                        .build()
                        .fit(smallX, smallY);
            // No learner stores a step of kind shortened; the README of the fixtures describes that file.
            default -> throw new IllegalStateException("no learner of tables writes the fixture " + this);
        };
    }
}
