package org.diffeo4j.internal.train.gp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.diffeo4j.internal.settings.SettingCatalog.CRITERION;
import static org.diffeo4j.internal.settings.SettingCatalog.FLOW_NUGGET;
import static org.diffeo4j.internal.settings.SettingCatalog.HOLD_KERNEL;
import static org.diffeo4j.internal.settings.SettingCatalog.NUGGET;
import static org.diffeo4j.internal.settings.SettingCatalog.SHOOTING;

import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.DoubleStream;
import org.diffeo4j.internal.gp.LabeledBatch;
import org.diffeo4j.internal.gp.PosteriorCovariance;
import org.diffeo4j.internal.gp.PosteriorProcess;
import org.diffeo4j.internal.gp.expression.KernelExpression;
import org.diffeo4j.internal.gp.expression.RadialExpression;
import org.diffeo4j.internal.gp.expression.ScaledExpression;
import org.diffeo4j.internal.layer.Affine;
import org.diffeo4j.internal.layer.Chain;
import org.diffeo4j.internal.layer.KernelHead;
import org.diffeo4j.internal.layer.Layer;
import org.diffeo4j.internal.numeric.PointSpacing;
import org.diffeo4j.internal.optim.ParameterVector;
import org.diffeo4j.internal.settings.Settings;
import org.diffeo4j.internal.stage.Hamiltonian;
import org.diffeo4j.internal.stage.LeastActionObjective;
import org.diffeo4j.internal.stage.LinearStage;
import org.diffeo4j.internal.stage.ShootingStage;
import org.diffeo4j.internal.stage.Stage;
import org.diffeo4j.internal.stage.WarpStage;
import org.diffeo4j.internal.train.registration.LandmarkCost;
import org.diffeo4j.kernel.Criterion;
import org.diffeo4j.simd.DenseAlgebra;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.Precision;
import org.diffeo4j.simd.Radial;
import org.diffeo4j.simd.RadialKernel;
import org.diffeo4j.simd.Workspace;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectMapper;

/** Tests mechanical regression and shooting against PyTorch, an exact integration and central differences. */
@Tag("numerics")
class MechanicalRegressionTest {
    private static final ObjectMapper JSON = new ObjectMapper();

    private final Workspace workspace = PosteriorCovariance.openWorkspace(2);
    private final SplittableRandom random = new SplittableRandom(1);

    @AfterEach
    void closeWorkspace() {
        workspace.close();
    }

    @Test
    void objectiveAndPredictionsMatchReferenceValues() throws IOException {
        for (JsonNode golden : readCases("mechanical-regression")) {
            Matrix x = readMatrix(golden, "x");
            double[] p = flatten(golden.get("p"));
            int stepCount = golden.get("p").size();
            double lambda = golden.get("lambda").asDouble(),
                    rho = golden.get("rho").asDouble();
            RadialKernel field = RadialKernel.of(
                    Radial.named(golden.get("flow_kernel").asString()),
                    golden.get("flow_scale").asDouble());
            KernelExpression kernel = new RadialExpression(
                    Radial.named(golden.get("head_kernel").asString()),
                    golden.get("head_scale").asDouble());
            Stage flow = LeastActionObjective.createFlow(
                    workspace,
                    createWarpSettings(golden.get("r").asDouble(), false),
                    field,
                    stepCount,
                    x,
                    golden.get("nu").asDouble() / 2);
            ParameterVector coordinates = new ParameterVector(workspace);
            coordinates.addRelative(flow.getParameters().getFirst(), 1.0 / stepCount, Double.POSITIVE_INFINITY, null);
            LabeledBatch rows = createBatch(x, readMatrix(golden, "y"));
            KernelHeadCost cost = new KernelHeadCost(
                    workspace,
                    createKernelSettings(lambda, Criterion.EMPIRICAL_BAYES, true),
                    new TunedKernel(kernel, lambda + rho, 0),
                    rows,
                    1,
                    1);
            LeastActionObjective objective = new LeastActionObjective(workspace, x, List.of(flow), coordinates, cost);

            double[] gradient = new double[p.length];
            assertThat(objective.evaluate(p, gradient))
                    .isCloseTo(golden.get("objective").asDouble(), within(1e-8));
            assertThat(gradient).containsExactly(flatten(golden.get("d_p")), within(1e-8));
            assertThat(objective.getOutput().toArray()).containsExactly(flatten(golden.get("q")), within(1e-8));
            KernelHead head = KernelHead.of(PosteriorProcess.fitExact(
                    workspace, kernel, lambda + rho, createBatch(objective.getOutput(), rows.y())));
            assertThat(Chain.createBatchMap(List.of(flow.toLayer(), head), workspace)
                            .apply(readMatrix(golden, "test"))
                            .toArray())
                    .containsExactly(flatten(golden.get("prediction")), within(1e-8));
        }
    }

    @Test
    void shootingConvergesAndConservesEnergyAtSecondOrder() throws IOException {
        for (JsonNode golden : readCases("shooting")) {
            double[] coarseErrors = computeShootingErrors(golden, 16), fineErrors = computeShootingErrors(golden, 32);
            for (int k = 0; k < coarseErrors.length; k++) {
                assertThat(coarseErrors[k] / fineErrors[k]).isBetween(3.9, 4.1);
                assertThat(fineErrors[k]).isLessThan(2e-3);
            }
        }
    }

    @ParameterizedTest
    @EnumSource(value = Radial.class, names = "MATERN[01]", mode = EnumSource.Mode.MATCH_NONE)
    void shootingAdjointMatchesCentralDifferences(Radial profile) {
        Matrix x = createRandomMatrix(9, 3);
        Stage flow = LeastActionObjective.createFlow(
                workspace,
                createWarpSettings(0.1, true),
                RadialKernel.of(profile, 0.9, 1.3, 1.1),
                2,
                x.rows(0, 5),
                0.3);
        Stage linear = new LinearStage(workspace, Affine.createIdentity(Precision.FLOAT64, 3, 3), 0, 0, 0);
        ParameterVector coordinates = new ParameterVector(workspace);
        coordinates.addRelative(linear.getParameters().getFirst(), 0.3, 2, null);
        coordinates.addRelative(flow.getParameters().getFirst(), 1, Double.POSITIVE_INFINITY, null);
        assertGradient(new LeastActionObjective(
                workspace,
                x,
                List.of(linear, flow),
                coordinates,
                new LandmarkCost(new DenseAlgebra(workspace), createRandomMatrix(9, 3), 0.7)));

        Matrix transformed = flow.forward(x), nonControlRows = x.rows(5, 9);
        Layer fitted = flow.toLayer();
        double[] rowOutput = new double[3];
        fitted.createRowMap().apply(nonControlRows.toRows()[0], rowOutput);
        assertThat(rowOutput).containsExactly(transformed.toRows()[5], within(1e-9));
        assertThat(fitted.createBatchMap(workspace).apply(nonControlRows).toArray())
                .containsExactly(transformed.rows(5, 9).toArray(), within(1e-9));
    }

    @Test
    void forceGradientMatchesCentralDifferencesAcrossRowBlocks() {
        Matrix q = createRandomMatrix(130, 2),
                p = createRandomMatrix(130, 2),
                g = createRandomMatrix(130, 2),
                direction = createRandomMatrix(130, 2);
        Hamiltonian system = new Hamiltonian(workspace, RadialKernel.of(Radial.MATERN3, 0.4), 0, 130, 2);
        DenseAlgebra dense = new DenseAlgebra(workspace);
        Matrix dq = createRandomMatrix(130, 2),
                dp = createRandomMatrix(130, 2),
                shifted = createRandomMatrix(130, 2),
                force = createRandomMatrix(130, 2);
        system.computeForceAdjoint(q, p, g, dq, dp);
        double derivativeInQ = 0, derivativeInP = 0;
        for (double step : new double[] {1e-5, -1e-5}) {
            dense.combineLinearly(1, q, step, direction, shifted);
            derivativeInQ += dense.computeDotProduct(g, system.computeTwiceForce(shifted, p, force)) / (4 * step);
            dense.combineLinearly(1, p, step, direction, shifted);
            derivativeInP += dense.computeDotProduct(g, system.computeTwiceForce(q, shifted, force)) / (4 * step);
        }
        assertThat(dense.computeDotProduct(dq, direction)).isCloseTo(derivativeInQ, within(1e-6));
        assertThat(dense.computeDotProduct(dp, direction)).isCloseTo(derivativeInP, within(1e-6));
    }

    @ParameterizedTest
    @EnumSource(Criterion.class)
    void jointKernelAndWarpGradientMatchesCentralDifferences(Criterion criterion) {
        Matrix x = createRandomMatrix(14, 2);
        RadialKernel field = RadialKernel.of(Radial.MATERN2, 0.6);
        Stage warpStage = new WarpStage(workspace, x, 3, 0, 0);
        Stage flow =
                LeastActionObjective.createFlow(workspace, createWarpSettings(0.2, false), field, 2, x.rows(0, 4), 0.5);
        ParameterVector coordinates = new ParameterVector(workspace);
        coordinates.addRelative(warpStage.getParameters().getFirst(), 0.3, 0.7, null);
        LeastActionObjective.addMomenta(
                workspace, coordinates, flow.getParameters().getFirst(), 0.4, field, x.rows(0, 4), 1);
        TunedKernel initialKernel =
                new TunedKernel(new ScaledExpression(1.5, new RadialExpression(Radial.MATERN1, 0.5, 0.9)), 0.1, 0);
        KernelHeadCost cost = new KernelHeadCost(
                workspace,
                createKernelSettings(null, criterion, false),
                initialKernel,
                createBatch(x, createRandomMatrix(14, 2)),
                2,
                1);
        assertGradient(new LeastActionObjective(workspace, x, List.of(warpStage, flow), coordinates, cost));
    }

    private void assertGradient(LeastActionObjective objective) {
        double[] x = objective.getInitialPoint(), gradient = new double[x.length], differences = new double[x.length];
        Arrays.setAll(x, i -> x[i] + random.nextDouble(-0.4, 0.4));
        objective.evaluate(x, gradient);
        for (int i = 0; i < x.length; i++) {
            for (double step : new double[] {1e-4, -1e-4}) {
                double[] shifted = x.clone();
                shifted[i] += step;
                differences[i] += objective.evaluate(shifted, new double[x.length]) / (2 * step);
            }
        }
        assertThat(gradient).doesNotContain(0.0).containsExactly(differences, within(2e-6));
    }

    /** Returns the errors in the points, the momenta and the energy. */
    private double[] computeShootingErrors(JsonNode golden, int stepCount) {
        Matrix q = readMatrix(golden, "q0");
        RadialKernel kernel = RadialKernel.of(
                Radial.named(golden.get("kernel").asString()),
                golden.get("scale").asDouble());
        double r = golden.get("r").asDouble(),
                energy = golden.get("hamiltonian").asDouble();
        ShootingStage stage = new ShootingStage(workspace, kernel, stepCount, q.rows(), 2, 0.5, r);
        stage.getParameters().getFirst().value().setAll(flatten(golden.get("p0")));
        Matrix finalPoints = stage.forward(q);
        assertThat(stage.computePenalty()).isCloseTo(energy, within(1e-10));
        return new double[] {
            PointSpacing.computeDistance(finalPoints.toArray(), flatten(golden.get("q1"))),
            PointSpacing.computeDistance(stage.getFinalMomenta().toArray(), flatten(golden.get("p1"))),
            Math.abs(new Hamiltonian(workspace, kernel, r, q.rows(), 2)
                                    .computeEnergy(finalPoints, stage.getFinalMomenta())
                            / 2
                    - energy)
        };
    }

    private static Settings createWarpSettings(double nugget, boolean shooting) {
        return Settings.EMPTY.with(FLOW_NUGGET, nugget).with(SHOOTING, shooting);
    }

    private static Settings createKernelSettings(Double nugget, Criterion criterion, boolean isKernelFixed) {
        Settings settings = Settings.EMPTY.with(CRITERION, criterion).with(HOLD_KERNEL, isKernelFixed);
        return nugget == null ? settings : settings.with(NUGGET, nugget);
    }

    private static LabeledBatch createBatch(Matrix x, Matrix y) {
        return new LabeledBatch(
                x, y, DoubleStream.generate(() -> 1).limit(x.rows()).toArray(), 0);
    }

    private Matrix createRandomMatrix(int rowCount, int columnCount) {
        return workspace
                .matrix(rowCount, columnCount)
                .setAll(random.doubles((long) rowCount * columnCount, -1, 1).toArray());
    }

    private Matrix readMatrix(JsonNode golden, String key) {
        return workspace
                .matrix(golden.get(key).size(), golden.get(key).get(0).size())
                .setAll(flatten(golden.get(key)));
    }

    private static double[] flatten(JsonNode node) {
        return node.isArray()
                ? node.valueStream()
                        .flatMapToDouble(child -> Arrays.stream(flatten(child)))
                        .toArray()
                : new double[] {node.asDouble()};
    }

    private static List<JsonNode> readCases(String name) throws IOException {
        try (InputStream in = MechanicalRegressionTest.class.getResourceAsStream("/golden/" + name + ".json")) {
            List<JsonNode> cases = JSON.readTree(in).get("cases").valueStream().toList();
            assertThat(cases).hasSize(2);
            return cases;
        }
    }
}
