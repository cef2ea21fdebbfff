package org.diffeo4j.perf.all;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/**
 * A learner with settings that determine its workload, at a problem shape that the library was not tuned for.
 *
 * @param rowCount the row count N at the small size
 */
record LearnerBenchmark(String name, String description, int rowCount, CaseProvider caseProvider) {
    static final int SIZE_FACTOR = 10;

    static final List<LearnerBenchmark> ALL = List.of(
            new LearnerBenchmark(
                    "classifier", "13 columns, T = 3, n = 307, batches of 230", 2300, FlowCases::addClassifierCases),
            new LearnerBenchmark(
                    "regressor", "37 columns, T = 2, n = 149, batches of 70", 2300, FlowCases::addRegressorCases),
            new LearnerBenchmark("paper", "7 columns, T = 5", 230, FlowCases::addPaperMethodCases),
            new LearnerBenchmark(
                    "invertible", "13 columns, T = 3, n = 307, batches of 230", 2300, FlowCases::addInvertibleCases),
            new LearnerBenchmark("graph", "a ring of 37, T = 2, n = 61, batches of 70", 230, FlowCases::addGraphCases),
            new LearnerBenchmark(
                    "equivariant", "a ring of 37, T = 2, n = 29, batches of 23", 230, FlowCases::addEquivariantCases),
            new LearnerBenchmark("gp", "exact, 7 columns", 230, KernelCases::addExactGpCases),
            new LearnerBenchmark("gp-controls", "13 columns, n = 307", 2300, KernelCases::addControlPointGpCases),
            new LearnerBenchmark("warped-gp", "7 columns, 4 warps, T = 3, n = 101", 230, KernelCases::addWarpedGpCases),
            new LearnerBenchmark(
                    "kernel-flow", "13 columns, 23 steps of 115 rows", 230, KernelCases::addKernelFlowCases),
            new LearnerBenchmark(
                    "forecaster", "Hénon's map, a delay of 7, 37 steps ahead", 130, KernelCases::addForecasterCases),
            new LearnerBenchmark("landmarks", "3 columns, T = 13, n = 101", 230, KernelCases::addLandmarkCases),
            new LearnerBenchmark("recovery", "a square of N cells, 49 sensors", 1369, KernelCases::addRecoveryCases));

    @FunctionalInterface
    interface CaseProvider {
        void addCases(CaseCollector collector) throws IOException;
    }

    List<BenchmarkCase> createCases(int inputSize, Path directory) throws IOException {
        CaseCollector collector = new CaseCollector(inputSize, directory);
        caseProvider.addCases(collector);
        return collector.getCases();
    }
}
