package org.diffeo4j.internal.train.paper;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.diffeo4j.blas.OpenBlas;
import org.diffeo4j.internal.loss.SoftmaxLoss;
import org.diffeo4j.internal.loss.Target;
import org.diffeo4j.internal.optim.Parameter;
import org.diffeo4j.internal.stage.FlowStage;
import org.diffeo4j.internal.stage.GraphVelocityOperator;
import org.diffeo4j.internal.stage.Objective;
import org.diffeo4j.internal.stage.VelocityOperator;
import org.diffeo4j.internal.util.DoubleArrays;
import org.diffeo4j.simd.DenseAlgebra;
import org.diffeo4j.simd.Gram;
import org.diffeo4j.simd.KernelSum;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.Precision;
import org.diffeo4j.simd.Radial;
import org.diffeo4j.simd.RadialKernel;
import org.diffeo4j.simd.Workspace;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectMapper;

/**
 * Compares the Java and BLAS paths with reference values from PyTorch. The build reruns this test on the scalar path.
 */
@Tag("numerics")
class GoldenTest {
    private static final ObjectMapper JSON = new ObjectMapper();

    private double tolerance;

    @ParameterizedTest
    @CsvSource({"FLOAT64,false", "FLOAT64,true", "FLOAT32,false", "FLOAT32,true"})
    void kernelSumsMatchReferenceValues(Precision precision, boolean useBlas) throws IOException {
        List<JsonNode> cases = readCases("kernel-sums");
        assertThat(cases).hasSize(15);
        for (JsonNode golden : cases) {
            try (Workspace workspace = openWorkspace(precision, useBlas)) {
                Matrix x = toMatrix(workspace, golden.get("x")), c = toMatrix(workspace, golden.get("c"));
                Matrix v = allocateLike(workspace, x),
                        dx = allocateLike(workspace, x),
                        dc = allocateLike(workspace, c),
                        da = allocateLike(workspace, c);
                Matrix gram = workspace.matrix(x.rows(), c.rows());
                KernelSum sum = new KernelSum(workspace, parseKernel(golden));
                sum.forward(x, c, toMatrix(workspace, golden.get("a")), v);
                sum.adjoint(toMatrix(workspace, golden.get("p")), dx, dc, da);
                new Gram(workspace, parseKernel(golden)).fill(x, c, gram);
                assertMatchesGolden(golden, "gram", gram.toArray());
                assertMatchesGolden(golden, "v", v.toArray());
                assertMatchesGolden(golden, "d_x", dx.toArray());
                assertMatchesGolden(golden, "d_c", dc.toArray());
                assertMatchesGolden(golden, "d_a", da.toArray());
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"FLOAT64,false", "FLOAT64,true", "FLOAT32,false", "FLOAT32,true"})
    void classifierObjectiveMatchesReferenceValues(Precision precision, boolean useBlas) throws IOException {
        List<JsonNode> cases = readCases("classifier");
        assertThat(cases).hasSize(4);
        for (JsonNode golden : cases) {
            try (Workspace workspace = openWorkspace(precision, useBlas)) {
                assertObjectiveMatches(workspace, golden);
            }
        }
    }

    private void assertObjectiveMatches(Workspace workspace, JsonNode golden) {
        DenseAlgebra dense = new DenseAlgebra(workspace);
        Matrix x = toMatrix(workspace, golden.get("x"));
        int[] controls = JSON.convertValue(golden.get("controls"), int[].class),
                rows = IntStream.range(0, x.rows()).toArray();
        int stepCount = golden.get("a").size(), classCount = golden.get("bias").size() + 1;
        // Unless every row is a control point, copies of the control points precede the rows.
        int[] order = Arrays.equals(controls, rows)
                ? rows
                : IntStream.concat(IntStream.of(controls), IntStream.of(rows)).toArray();
        Matrix points = workspace.matrix(order.length, x.columns());
        dense.gatherRows(x, order, points);

        Supplier<VelocityOperator> sumFactory = () -> golden.get("neighbours").isNull()
                ? VelocityOperator.createRadial(workspace, parseKernel(golden))
                : new GraphVelocityOperator(
                        workspace, parseKernel(golden), JSON.convertValue(golden.get("neighbours"), int[][].class));
        FlowStage flow = new FlowStage(workspace, sumFactory, stepCount, controls.length, x.columns(), 1);
        flow.getMomenta()
                .value()
                .setAll(flatten(golden.get("a")).map(a -> a / stepCount).toArray());
        double weight = golden.get("weight").asDouble();
        PaperLogisticHead head = new PaperLogisticHead(
                workspace, x.columns(), classCount, weight * golden.get("ridge").asDouble());
        Parameter theta = head.getParameters().getFirst(),
                bias = head.getParameters().getLast();
        theta.value()
                .columns(1, classCount)
                .transpose()
                .setAll(flatten(golden.get("theta")).toArray());
        bias.value().columns(1, classCount).setAll(flatten(golden.get("bias")).toArray());
        Target target = new Target.Labels(JSON.convertValue(golden.get("y"), int[].class), classCount);
        Objective objective = new Objective(workspace, List.of(flow), head, new SoftmaxLoss(0));

        assertMatchesGolden(
                golden,
                "objective",
                objective.forward(points, target, DoubleArrays.createFilled(rows.length, 1), rows, weight)
                        + objective.computePenalty());
        assertMatchesGolden(golden, "energy", flow.computePenalty());
        assertMatchesGolden(
                golden,
                "z",
                flow.getOutput().rows(order.length - rows.length, order.length).toArray());
        assertMatchesGolden(
                golden,
                "z",
                flow.toLayer()
                        .createBatchMap(workspace)
                        .apply(dense.copy(x, allocateLike(workspace, x)))
                        .toArray());
        Matrix pointGradient = objective.adjoint(), dx = allocateLike(workspace, x);
        for (int i = 0; i < order.length; i++) {
            dense.add(1, pointGradient.rows(i, i + 1), dx.rows(order[i], order[i] + 1));
        }
        assertMatchesGolden(golden, "d_x", dx.toArray());
        assertMatchesGolden(
                golden,
                "d_a",
                Arrays.stream(flow.getMomenta().gradient().toArray())
                        .map(db -> db / stepCount)
                        .toArray());
        assertMatchesGolden(
                golden,
                "d_theta",
                theta.gradient().columns(1, classCount).transpose().toArray());
        assertMatchesGolden(
                golden, "d_bias", bias.gradient().columns(1, classCount).toArray());
        if (order.length == rows.length) {
            // The Gram matrix times the natural gradient equals the Euclidean gradient.
            Matrix product = allocateLike(workspace, x);
            new KernelSum(workspace, parseKernel(golden))
                    .apply(x, x, flow.getNaturalGradient().rows(0, x.rows()), product);
            assertThat(product.toArray())
                    .containsExactly(
                            flow.getMomenta().gradient().rows(0, x.rows()).toArray(), within(10 * tolerance));
        }
    }

    private Workspace openWorkspace(Precision precision, boolean useBlas) {
        tolerance = precision == Precision.FLOAT64 ? 1e-10 : 1e-4;
        return useBlas ? Workspace.open(precision, 2, OpenBlas.getMultiplier(), 1) : Workspace.open(precision);
    }

    private void assertMatchesGolden(JsonNode golden, String name, double... actual) {
        assertThat(actual)
                .as("%s of %s", name, golden.get("kernel"))
                .containsExactly(flatten(golden.get(name)).toArray(), within(tolerance));
    }

    private static List<JsonNode> readCases(String name) throws IOException {
        try (InputStream in = GoldenTest.class.getResourceAsStream("/golden/" + name + ".json")) {
            return JSON.readTree(in).get("cases").valueStream().toList();
        }
    }

    private static RadialKernel parseKernel(JsonNode golden) {
        return RadialKernel.of(
                Radial.named(golden.get("kernel").asString()),
                golden.get("scale").asDouble());
    }

    private static DoubleStream flatten(JsonNode node) {
        return node.isArray()
                ? node.valueStream().flatMapToDouble(GoldenTest::flatten)
                : DoubleStream.of(node.asDouble());
    }

    private static Matrix toMatrix(Workspace workspace, JsonNode rows) {
        return workspace
                .matrix(rows.size(), rows.get(0).size())
                .setAll(flatten(rows).toArray());
    }

    private static Matrix allocateLike(Workspace workspace, Matrix template) {
        return workspace.matrix(template.rows(), template.columns());
    }
}
