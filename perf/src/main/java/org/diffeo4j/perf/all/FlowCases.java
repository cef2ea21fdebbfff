package org.diffeo4j.perf.all;

import java.io.IOException;
import java.util.List;
import java.util.function.IntFunction;
import org.diffeo4j.ClassifierModel;
import org.diffeo4j.DiffeoClassifier;
import org.diffeo4j.DiffeoRegressor;
import org.diffeo4j.FlowBuilder;
import org.diffeo4j.RegressorModel;
import org.diffeo4j.data.Sample;
import org.diffeo4j.options.Graph;
import org.diffeo4j.options.Method;
import org.diffeo4j.perf.data.SineDataset;
import org.diffeo4j.simd.Precision;
import org.diffeo4j.simd.Radial;

/**
 * The benchmark cases of the flow learners. Each trains for a fixed number of epochs, without hyperparameter search.
 */
final class FlowCases {
    private static final Radial PROFILE = Radial.MATERN1;
    private static final Complexity FIT_COMPLEXITY = new Complexity(1);
    private static final String INVERTIBLE_OPTION = " --invertible";
    private static final int NODE_COUNT = 37;

    private FlowCases() {}

    /** The settings that determine a flow's workload, for both the Java API and the command line. */
    private record FlowSettings(int stepCount, int controlCount, int batchSize, int iterationCount) {
        <B extends FlowBuilder<B>> B applyTo(B builder) {
            return builder.search(false)
                    .kernel(PROFILE)
                    .steps(stepCount)
                    .controls(controlCount)
                    .batchSize(batchSize)
                    .iterations(iterationCount);
        }

        String toCommandOptions() {
            return "--search false --kernel %s --steps %d --controls %d --batch-size %d --iterations %d"
                    .formatted(PROFILE.label(), stepCount, controlCount, batchSize, iterationCount);
        }

        List<FieldGroup> createRadialFields(int dimension) {
            return List.of(new FieldGroup(stepCount, PROFILE, controlCount, dimension, dimension));
        }

        Workload computeWorkload(List<FieldGroup> flow) {
            return FieldGroup.computeWorkload(flow, SumOperation.GRADIENT, batchSize, Precision.FLOAT32)
                    .times(iterationCount);
        }
    }

    static void addClassifierCases(CaseCollector cases) throws IOException {
        FlowSettings settings = new FlowSettings(3, 307, 230, cases.getRowCount() / 23);
        addClassificationCases(cases, 13, settings, DiffeoClassifier.builder(), "", settings::createRadialFields);
        cases.addInferenceCommandCase("transform", new Complexity(1));
        cases.addInferenceCommandCase("predict --gradient", new Complexity(1));
    }

    static void addInvertibleCases(CaseCollector cases) throws IOException {
        FlowSettings settings = new FlowSettings(3, 307, 230, cases.getRowCount() / 23);
        addClassificationCases(
                cases,
                13,
                settings,
                DiffeoClassifier.builder().invertible(true),
                INVERTIBLE_OPTION,
                dimension -> settings.createRadialFields(dimension / 2));
    }

    /** Each node has 2 channels and reads 3 nodes. The first step reads only their input values. */
    static void addGraphCases(CaseCollector cases) throws IOException {
        FlowSettings settings = new FlowSettings(2, 61, 70, cases.getRowCount() / 23);
        List<FieldGroup> flow = List.of(
                new FieldGroup(NODE_COUNT, PROFILE, settings.controlCount, 3, 2),
                new FieldGroup(NODE_COUNT, PROFILE, settings.controlCount, 3 * 2, 2));
        addClassificationCases(
                cases,
                NODE_COUNT,
                settings,
                DiffeoClassifier.builder().graph(Graph.ring()),
                " --graph ring",
                _ -> flow);
    }

    /**
     * Each node has 8 channels. The first step reads the input values of 7 nodes, and the second all channels of 3
     * nodes.
     */
    static void addEquivariantCases(CaseCollector cases) throws IOException {
        FlowSettings settings = new FlowSettings(2, 29, 23, cases.getRowCount() / 5);
        List<FieldGroup> flow = List.of(
                new FieldGroup(1, PROFILE, settings.controlCount, 7, 8, NODE_COUNT),
                new FieldGroup(1, PROFILE, settings.controlCount, 3 * 8, 8, NODE_COUNT));
        addClassificationCases(
                cases,
                NODE_COUNT,
                settings,
                DiffeoClassifier.builder().equivariant(Graph.ring()),
                " --equivariant ring",
                _ -> flow);
    }

    static void addRegressorCases(CaseCollector cases) throws IOException {
        FlowSettings settings = new FlowSettings(2, 149, 70, cases.getRowCount() / 10);
        SineDataset data = SineDataset.generate(cases.getRowCount(), 37);
        DiffeoRegressor learner = settings.applyTo(DiffeoRegressor.builder()).build();
        RegressorModel model = learner.fit(data.x(), data.y());
        List<FieldGroup> flow = settings.createRadialFields(model.dimension());
        cases.addJavaCase("fit", FIT_COMPLEXITY, settings.computeWorkload(flow), () -> learner.fit(data.x(), data.y()));
        cases.addFitCommandCase(
                "train", FIT_COMPLEXITY, settings.toCommandOptions(), cases.writeCsv("train", data.toTable()));
        cases.addInferenceCases(model, data.x(), flow, List.of());
    }

    static void addPaperMethodCases(CaseCollector cases) throws IOException {
        int stepCount = 5, iterationCount = 7, rowCount = cases.getRowCount();
        Sample data = SineDataset.generate(rowCount, 7).toClassificationSample();
        DiffeoClassifier learner = DiffeoClassifier.builder()
                .method(Method.PAPER)
                .kernel(PROFILE)
                .steps(stepCount)
                .iterations(iterationCount)
                .build();
        ClassifierModel model = learner.fit(data.x(), data.labels());
        List<FieldGroup> flow =
                List.of(new FieldGroup(stepCount, PROFILE, rowCount, model.dimension(), model.dimension()));
        Complexity complexity = new Complexity(2);
        Workload workload = FieldGroup.computeWorkload(
                        flow, SumOperation.SYMMETRIC_GRADIENT, rowCount, Precision.FLOAT32)
                .times(CaseCollector.getIntSetting(model, "iterations"));
        cases.addJavaCase("fit", complexity, workload, () -> learner.fit(data.x(), data.labels()));
        cases.addFitCommandCase(
                "train",
                complexity,
                "--method paper --steps " + stepCount + " --iterations " + iterationCount,
                cases.writeCsv("train", data.toTable()));
        cases.addInferenceCases(model, data.x(), flow, List.of());
    }

    /** @param fieldFactory returns the flow's fields for a given dimension */
    private static void addClassificationCases(
            CaseCollector cases,
            int columnCount,
            FlowSettings settings,
            DiffeoClassifier.Builder builder,
            String options,
            IntFunction<List<FieldGroup>> fieldFactory)
            throws IOException {
        Sample data = SineDataset.generate(cases.getRowCount(), columnCount).toClassificationSample();
        DiffeoClassifier learner = settings.applyTo(builder).build();
        ClassifierModel model = learner.fit(data.x(), data.labels());
        List<FieldGroup> flow = fieldFactory.apply(model.dimension());
        cases.addJavaCase(
                "fit", FIT_COMPLEXITY, settings.computeWorkload(flow), () -> learner.fit(data.x(), data.labels()));
        cases.addFitCommandCase(
                "train",
                FIT_COMPLEXITY,
                settings.toCommandOptions() + options,
                cases.writeCsv("train", data.toTable()));
        cases.addInferenceCases(model, data.x(), flow, List.of());
        if (options.equals(INVERTIBLE_OPTION)) {
            // Inverting a shear takes one kernel sum.
            cases.addInverseCases(
                    model,
                    data.x(),
                    FieldGroup.computeWorkload(flow, SumOperation.FORWARD, cases.getRowCount(), Precision.FLOAT64));
        }
    }
}
