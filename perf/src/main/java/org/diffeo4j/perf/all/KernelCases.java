package org.diffeo4j.perf.all;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.diffeo4j.ForecastModel;
import org.diffeo4j.Forecaster;
import org.diffeo4j.GaussianProcess;
import org.diffeo4j.GaussianProcessModel;
import org.diffeo4j.Kernel;
import org.diffeo4j.KernelBuilder;
import org.diffeo4j.KernelFlow;
import org.diffeo4j.KernelScorer;
import org.diffeo4j.LandmarkRegistration;
import org.diffeo4j.RegressorModel;
import org.diffeo4j.WarpedGaussianProcess;
import org.diffeo4j.data.Dynamics;
import org.diffeo4j.data.Table;
import org.diffeo4j.kernel.Criterion;
import org.diffeo4j.pde.EllipticOperator;
import org.diffeo4j.pde.Recovery;
import org.diffeo4j.perf.data.SineDataset;
import org.diffeo4j.perf.data.TwistDeformation;
import org.diffeo4j.simd.Precision;
import org.diffeo4j.simd.Radial;

/** The benchmark cases of the float64 learners. Each learns one Matérn kernel in a few iterations. */
final class KernelCases {
    private static final Radial PROFILE = Radial.MATERN2;
    private static final Kernel INITIAL_KERNEL = Kernel.matern(2, 1.3).times(1);
    private static final double NUGGET = 0.01;
    private static final int ITERATIONS = 3, BATCH_SIZE = 230;
    private static final String OPTIONS =
            " --kernel %s --iterations %d --batch-size %d".formatted(PROFILE.label(), ITERATIONS, BATCH_SIZE);
    private static final Complexity CHOLESKY_COMPLEXITY = new Complexity(3);

    private KernelCases() {}

    static void addExactGpCases(CaseCollector cases) throws IOException {
        int rowCount = cases.getRowCount();
        SineDataset data = SineDataset.generate(rowCount, 7);
        cases.addJavaCase("likelihood and gradient", new Complexity(3), Workload.ofFlops(Math.pow(rowCount, 3)), () -> {
            try (KernelScorer scorer = KernelScorer.open(data.x(), data.y())) {
                scorer.score(Criterion.EMPIRICAL_BAYES, INITIAL_KERNEL, NUGGET);
            }
        });
        addGpCases(
                cases,
                data,
                GaussianProcess::builder,
                rowCount,
                CHOLESKY_COMPLEXITY,
                computeCholeskyWorkload(rowCount),
                "");
        cases.addInferenceCommandCase("predict --gradient", new Complexity(3));
    }

    static void addControlPointGpCases(CaseCollector cases) throws IOException {
        int controlCount = 307;
        Workload workload = Workload.ofFlops(2.0 * cases.getRowCount() * controlCount * controlCount);
        addGpCases(
                cases,
                SineDataset.generate(cases.getRowCount(), 13),
                () -> GaussianProcess.builder().controls(controlCount),
                controlCount,
                new Complexity(1),
                workload,
                " --controls " + controlCount);
    }

    /** The command line has no option for the flow's control point count, and uses 256. */
    static void addWarpedGpCases(CaseCollector cases) throws IOException {
        int rowCount = cases.getRowCount(), columnCount = 7, warpCount = 4, stepCount = 3, controlCount = 101;
        SineDataset data = SineDataset.generate(rowCount, columnCount);
        WarpedGaussianProcess learner = configureShortFit(WarpedGaussianProcess.builder())
                .flowKernel(PROFILE)
                .steps(stepCount)
                .flowControls(controlCount)
                .build();
        GaussianProcessModel model = learner.fit(data.x(), data.y());
        Workload iterationWorkload = FieldGroup.computeWorkload(
                        List.of(new FieldGroup(stepCount, PROFILE, controlCount, columnCount, columnCount)),
                        SumOperation.GRADIENT,
                        rowCount,
                        Precision.FLOAT64)
                .plus(Workload.ofFlops((double) rowCount * BATCH_SIZE * BATCH_SIZE));
        cases.addJavaCase(
                "fit",
                CHOLESKY_COMPLEXITY,
                iterationWorkload
                        .times(CaseCollector.getIntSetting(model, "warp-iterations"))
                        .plus(computeCholeskyWorkload(rowCount)),
                () -> learner.fit(data.x(), data.y()));
        cases.addFitCommandCase(
                "train",
                CHOLESKY_COMPLEXITY,
                "--method warped-gp --steps " + stepCount + OPTIONS,
                cases.writeCsv("train", data.toTable()));
        cases.addInferenceCases(
                model,
                data.x(),
                List.of(new FieldGroup(warpCount * stepCount, PROFILE, controlCount, columnCount, columnCount)),
                List.of(new FieldGroup(warpCount, PROFILE, rowCount, columnCount, 1)));
    }

    static void addKernelFlowCases(CaseCollector cases) throws IOException {
        int rowCount = cases.getRowCount(), columnCount = 13, stepCount = 23, batchSize = 115;
        SineDataset data = SineDataset.generate(rowCount, columnCount);
        KernelFlow learner = KernelFlow.builder()
                .kernel(PROFILE)
                .search(false)
                .iterations(stepCount)
                .batchSize(batchSize)
                .build();
        Complexity complexity = new Complexity(3);
        // The scale search dominates the fit time, and its evaluation count is not reported.
        cases.addJavaCase("fit", complexity, Workload.UNCOUNTED, () -> learner.fit(data.x(), data.y()));
        cases.addFitCommandCase(
                "train",
                complexity,
                "--method kernel-flow --search false --iterations " + stepCount + " --batch-size " + batchSize,
                cases.writeCsv("train", data.toTable()));
        cases.addInferenceCases(
                learner.fit(data.x(), data.y()),
                data.x(),
                List.of(new FieldGroup(stepCount, PROFILE, batchSize, columnCount, columnCount)),
                List.of(new FieldGroup(1, PROFILE, rowCount, columnCount, 1)));
    }

    /** The command line has no kernel option, so its time includes kernel selection. */
    static void addForecasterCases(CaseCollector cases) throws IOException {
        int rowCount = cases.getRowCount(), delay = 7, horizon = 37, pathCount = 256, pointCount = rowCount - delay;
        double[] series = Arrays.stream(Dynamics.HENON.orbit(2 * rowCount, 1))
                .mapToDouble(state -> state[0])
                .toArray();
        double[] trainingValues = Arrays.copyOf(series, rowCount),
                testValues = Arrays.copyOfRange(series, rowCount, series.length);
        Forecaster learner = Forecaster.builder()
                .delay(delay)
                .differenced(false)
                .period(0)
                .kernel(INITIAL_KERNEL.fixed())
                .nugget(NUGGET)
                .build();
        ForecastModel model = learner.fit(trainingValues);
        List<FieldGroup> head = List.of(new FieldGroup(1, PROFILE, pointCount, delay, 1));
        IntFunction<Workload> varianceWorkload =
                count -> FieldGroup.computeWorkload(head, SumOperation.FORWARD, count, Precision.FLOAT64)
                        .plus(Workload.ofFlops((double) count * pointCount * pointCount));
        ForecastModel.Predictor predictor = model.predictor();
        cases.addJavaCase(
                "fit, kernel given",
                new Complexity(3),
                computeCholeskyWorkload(pointCount),
                () -> learner.fit(trainingValues));
        cases.addSingleRowCase(
                new Complexity(1),
                FieldGroup.computeWorkload(head, SumOperation.FORWARD, 1, Precision.FLOAT64),
                row -> {
                    predictor.predict();
                    predictor.observe(testValues[row]);
                });
        cases.addJavaCase(
                "one step, N times",
                new Complexity(3),
                varianceWorkload.apply(rowCount),
                () -> model.oneStep(testValues));
        cases.addJavaCase(
                "forecast",
                new Complexity(2),
                varianceWorkload.apply(pathCount).times(horizon - 1),
                () -> model.forecast(horizon));
        cases.addSaveAndLoadCases(new Complexity(1), model::save, new Complexity(1), ForecastModel::load);
        cases.addFitCommandCase(
                "forecast",
                new Complexity(3),
                "--column y --differenced false --delay " + delay + " --horizon " + horizon,
                cases.writeCsv(
                        "series", Table.builder().numbers("y", trainingValues).build()));
    }

    static void addLandmarkCases(CaseCollector cases) throws IOException {
        int rowCount = cases.getRowCount(), stepCount = 13, controlCount = 101;
        double[][] source = TwistDeformation.sampleCube(rowCount, 1), target = TwistDeformation.apply(source);
        LandmarkRegistration learner = LandmarkRegistration.builder()
                .kernel(PROFILE)
                .scale(0.5)
                .tolerance(0.03)
                .steps(stepCount)
                .controls(controlCount)
                .iterations(13)
                .build();
        RegressorModel model = learner.fit(source, target);
        List<FieldGroup> flow = List.of(new FieldGroup(stepCount, PROFILE, controlCount, 3, 3));
        Workload workload = FieldGroup.computeWorkload(flow, SumOperation.GRADIENT, rowCount, Precision.FLOAT64)
                .times(CaseCollector.getIntSetting(model, "iterations"));
        cases.addJavaCase("fit", new Complexity(1), workload, () -> learner.fit(source, target));
        cases.addFitCommandCase(
                "register",
                new Complexity(1),
                "--scale 0.5 --tolerance 0.03 --steps " + stepCount + " --controls " + controlCount,
                cases.writeCsv("source", Table.of(source)),
                cases.writeCsv("target", Table.of(target)));
        cases.addInferenceCases(model, source, flow, List.of());
        // The number of kernel sums that invert a step depends on the convergence of the iteration.
        cases.addInverseCases(model, source, Workload.UNCOUNTED);
    }

    /** Each grid line has a dense block, which is inverted once and multiplied 3 times in each of 2 solves. */
    static void addRecoveryCases(CaseCollector cases) throws IOException {
        int gridSize = (int) Math.sqrt(cases.getRowCount()), sensorsPerAxis = 7;
        SplittableRandom random = new SplittableRandom(1);
        double[][] conductivity = Stream.generate(
                        () -> random.doubles(gridSize, 1, 20).toArray())
                .limit(gridSize)
                .toArray(double[][]::new);
        EllipticOperator operator = EllipticOperator.of(conductivity);
        Recovery recovery = operator.roughSplines(operator.points(sensorsPerAxis));
        double[] measurements =
                random.doubles((long) sensorsPerAxis * sensorsPerAxis).toArray();
        Complexity factorComplexity = new Complexity(2), solveComplexity = new Complexity(1.5);
        cases.addJavaCase(
                "factor the operator",
                factorComplexity,
                Workload.ofFlops(Math.pow(gridSize, 4)),
                () -> EllipticOperator.of(conductivity));
        cases.addJavaCase(
                "fit",
                solveComplexity,
                Workload.ofFlops(12 * Math.pow(gridSize, 3) * measurements.length),
                () -> operator.roughSplines(operator.points(sensorsPerAxis)));
        cases.addJavaCase("recover", solveComplexity, Workload.UNCOUNTED, () -> recovery.recover(measurements));
        cases.addSaveAndLoadCases(new Complexity(1), recovery::save, factorComplexity, Recovery::load);
    }

    private static void addGpCases(
            CaseCollector cases,
            SineDataset data,
            Supplier<GaussianProcess.Builder> builderFactory,
            int pointCount,
            Complexity complexity,
            Workload conditioningWorkload,
            String options)
            throws IOException {
        GaussianProcess learner = configureShortFit(builderFactory.get()).build(),
                fixedKernelLearner =
                        builderFactory
                                .get()
                                .kernel(INITIAL_KERNEL.fixed())
                                .nugget(NUGGET)
                                .build();
        List<FieldGroup> head = List.of(new FieldGroup(1, PROFILE, pointCount, data.x()[0].length, 1));
        cases.addJavaCase("fit", complexity, Workload.UNCOUNTED, () -> learner.fit(data.x(), data.y()));
        cases.addJavaCase(
                "fit, kernel given",
                complexity,
                conditioningWorkload,
                () -> fixedKernelLearner.fit(data.x(), data.y()));
        cases.addFitCommandCase(
                "train", complexity, "--method gp" + OPTIONS + options, cases.writeCsv("train", data.toTable()));
        cases.addInferenceCases(learner.fit(data.x(), data.y()), data.x(), List.of(), head);
    }

    private static <B extends KernelBuilder<B>> B configureShortFit(B builder) {
        return builder.kernel(PROFILE).iterations(ITERATIONS).batchSize(BATCH_SIZE);
    }

    private static Workload computeCholeskyWorkload(int order) {
        return Workload.ofFlops(Math.pow(order, 3) / 3);
    }
}
