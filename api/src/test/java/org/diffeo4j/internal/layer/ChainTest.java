package org.diffeo4j.internal.layer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import org.diffeo4j.internal.gp.expression.RadialExpression;
import org.diffeo4j.internal.store.Tensor;
import org.diffeo4j.simd.DenseAlgebra;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.PatchIndices;
import org.diffeo4j.simd.Precision;
import org.diffeo4j.simd.Radial;
import org.diffeo4j.simd.RadialKernel;
import org.diffeo4j.simd.RowFunction;
import org.diffeo4j.simd.Workspace;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests adjoints against central differences, and Lipschitz bounds against a random search. */
@Tag("numerics")
class ChainTest {
    private static final double DIFFERENCE_STEP = 1e-5;

    private final Workspace workspace = Workspace.open(Precision.FLOAT64);
    private final SplittableRandom random = new SplittableRandom(1);
    private final Tensor rows = createRandomTensor(7, 2, 1);

    @AfterEach
    void closeWorkspace() {
        workspace.close();
    }

    @ParameterizedTest
    @ValueSource(doubles = {0, 0.3, 0.5, 1})
    void inverseMapInvertsBodyAtAnyTime(double time) {
        Chain chain = createChain(0.1).truncateAt(time);
        assertThat(chain.findNonInvertibleReason()).isEmpty();
        Matrix transformed = chain.createBodyMap(workspace).apply(toMatrix(rows));
        assertThat(chain.createInverseMap(workspace).apply(transformed).toArray())
                .containsExactly(rows.values(), within(1e-10));
    }

    @Test
    void rowCostSumsOverStepsAndIsInfiniteWhenAnyCostIsUnknown() {
        Field step = createRadialField(Radial.MATERN1, 1);
        Chain shallow = new Chain(List.of(new Flow(List.of(step))), createAffine(3, 1));
        Chain deep = new Chain(List.of(new Flow(List.of(step, step, step))), createAffine(3, 1));

        assertThat(step.estimateRowCost()).isPositive().isFinite();
        assertThat(deep.estimateRowCost() - shallow.estimateRowCost()).isEqualTo(2 * step.estimateRowCost());
        assertThat(new Chain(createChain(1).body(), createAffine(3, 1)).estimateRowCost())
                .isInfinite();
        assertThat(new Chain(List.of(), createChain(1).kernel(), createAffine(2, 1)).estimateRowCost())
                .isInfinite();
    }

    @Test
    void timeInterpolatesLinearlyBetweenSteps() {
        Chain chain = createChain(0.1);
        List<? extends Field> steps = ((Flow) chain.body().getLast()).steps();
        double[] start = applyBody(new Chain(chain.body().subList(0, 3), createAffine(3, 1)));
        double[] afterFirstStep = new Flow(steps.subList(0, 1))
                .createBatchMap(workspace)
                .apply(workspace.matrix(rows.rowCount(), 3).setAll(start))
                .toArray();
        assertThat(applyBody(chain.truncateAt(0))).containsExactly(start);
        assertThat(applyBody(chain.truncateAt(1))).containsExactly(applyBody(chain));
        double[] interpolated = new double[start.length];
        Arrays.setAll(interpolated, k -> 0.75 * start[k] + 0.25 * afterFirstStep[k]);
        assertThat(applyBody(chain.truncateAt(0.25 / steps.size()))).containsExactly(interpolated, within(1e-12));
        assertThatThrownBy(() -> chain.truncateAt(Double.NaN)).hasMessageContaining("from 0 to 1");
    }

    @Test
    void inputGradientMatchesCentralDifferencesThroughAllLayers() {
        Chain chain = createChain(1).truncateAt(0.9);
        DifferentiableMap map = chain.createDifferentiableMap(workspace);
        Tensor outputGradient = createRandomTensor(rows.rowCount(), 2, 1);
        map.apply(toMatrix(rows));
        double[] gradient = map.computeInputGradient(toMatrix(outputGradient)).toArray(),
                differences = new double[gradient.length];
        for (int index = 0; index < differences.length; index++) {
            for (int sign : new int[] {1, -1}) {
                double[] shifted = rows.values().clone();
                shifted[index] += sign * DIFFERENCE_STEP;
                Matrix outputs =
                        chain.createBatchMap(workspace).apply(toMatrix(rows).setAll(shifted));
                differences[index] += sign
                        * new DenseAlgebra(workspace).computeDotProduct(outputs, toMatrix(outputGradient))
                        / (2 * DIFFERENCE_STEP);
            }
        }
        assertThat(gradient).containsExactly(differences, within(1e-6));
        assertThat(map.computeInputGradient(toMatrix(outputGradient)).toArray()).containsExactly(gradient);
    }

    @Test
    void rowMapMatchesBatchMapAfterSerialization() {
        Chain chain = createChain(1).truncateAt(0.9), loaded = Chain.fromNode(chain.toNode(), List.of());
        double[][] x = toMatrix(rows).toRows(),
                batch = chain.createBatchMap(workspace).apply(toMatrix(rows)).toRows();
        for (int i = 0; i < x.length; i++) {
            double[] out = new double[2];
            loaded.createRowMap().copy().apply(x[i], out);
            assertThat(out).containsExactly(batch[i], within(1e-9));
        }
    }

    @ParameterizedTest
    @EnumSource(value = Radial.class, names = "MATERN0", mode = EnumSource.Mode.EXCLUDE)
    void lipschitzBoundExceedsSampledDifferenceQuotients(Radial radial) {
        Field field =
                new RadialField(RadialKernel.of(radial, 0.4), createRandomTensor(4, 2, 1), createRandomTensor(4, 2, 1));
        RowFunction velocity = field.createRowMap();
        double maxSlope = 0;
        for (int trial = 0; trial < 2000; trial++) {
            double[] x = createRandomTensor(1, 2, 2).values(), u = new double[2], v = new double[2];
            double angle = random.nextDouble(Math.PI);
            velocity.apply(x, u);
            velocity.apply(
                    new double[] {x[0] + DIFFERENCE_STEP * Math.cos(angle), x[1] + DIFFERENCE_STEP * Math.sin(angle)},
                    v);
            maxSlope = Math.max(maxSlope, Math.hypot(u[0] - v[0], u[1] - v[1]) / DIFFERENCE_STEP);
        }
        assertThat(field.computeLipschitzBound(workspace)).isBetween(maxSlope, 3 * maxSlope);
    }

    @Test
    void lipschitzBoundIsZeroForShearAndAccumulatesForOverlappingPatches() {
        PatchIndices first = new PatchIndices(3, 1, new int[] {0}),
                remaining = new PatchIndices(3, 2, new int[] {1, 2});
        assertThat(createLocalField(first, remaining, 1e3).computeLipschitzBound(workspace))
                .isZero();
        LocalField.Component singlePatch =
                ((LocalField) createLocalField(first, first, 1)).components().getFirst();
        LocalField.Component overlappingPatches = new LocalField.Component(
                new PatchIndices(3, 1, new int[2]), new PatchIndices(3, 1, new int[] {0, 1}), singlePatch.expansion());
        assertThat(new LocalField(List.of(overlappingPatches)).computeLipschitzBound(workspace))
                .isCloseTo(Math.sqrt(2) * singlePatch.expansion().computeLipschitzBound(workspace), within(1e-12));
    }

    @Test
    void nonInjectiveLayersAreReportedAsNotInvertible() {
        assertThat(createChain(30).findNonInvertibleReason()).contains("its flow may not be injective");
        Tensor rankDeficient = new Tensor(Precision.FLOAT64, 2, 3, new double[] {1, 2, 3, 2, 4, 6});
        assertThat(new Affine(rankDeficient, createRandomTensor(1, 3, 1)).findNonInvertibleReason())
                .contains("its linear map drops dimensions");
        assertThat(createAffine(3, 2).findNonInvertibleReason()).isPresent();
        assertThat(new Warp(List.of(new Warp.Curve(new double[] {0, 1}, new double[] {2, 2})))
                        .findNonInvertibleReason())
                .isPresent();
    }

    private Chain createChain(double momentumScale) {
        Warp.Curve curve = new Warp.Curve(new double[] {-0.5, 0.1, 0.6}, new double[] {-1, 0, 0.2});
        List<Field> steps = List.of(
                createRadialField(Radial.MATERN1, momentumScale),
                createLocalField(
                        new PatchIndices(3, 2, new int[] {0, 1, 1, 2}),
                        new PatchIndices(3, 1, new int[] {0, 2}),
                        momentumScale),
                createLocalField(new PatchIndices(3, 1, new int[] {1}), new PatchIndices(3, 2, new int[] {2, 0}), 2),
                new AffineField(new Affine(createRandomTensor(3, 3, 0.3), createRandomTensor(1, 3, 1))),
                createRadialField(Radial.GAUSSIAN, momentumScale));
        KernelHead kernel = new KernelHead(
                new RadialExpression(Radial.MATERN2, 0.7),
                createRandomTensor(5, 3, 1),
                createRandomTensor(5, 2, 1),
                null);
        return new Chain(
                List.of(new Warp(List.of(curve, curve)), createAffine(2, 2), new Padding(2, 3, 1.5), new Flow(steps)),
                kernel,
                createAffine(2, 2));
    }

    private Field createRadialField(Radial radial, double momentumScale) {
        return new RadialField(
                RadialKernel.of(radial, 0.6), createRandomTensor(6, 3, 1), createRandomTensor(6, 3, momentumScale));
    }

    private Field createLocalField(PatchIndices inputPatches, PatchIndices outputPatches, double momentumScale) {
        KernelExpansion sum = new KernelExpansion(
                RadialKernel.of(Radial.MATERN2, 0.6),
                createRandomTensor(4, inputPatches.getWidth(), 1),
                createRandomTensor(4, outputPatches.getWidth(), momentumScale));
        return new LocalField(List.of(new LocalField.Component(inputPatches, outputPatches, sum)));
    }

    private Affine createAffine(int inputDimension, int outputDimension) {
        return new Affine(
                createRandomTensor(inputDimension, outputDimension, 1), createRandomTensor(1, outputDimension, 1));
    }

    private double[] applyBody(Chain chain) {
        return chain.createBodyMap(workspace).apply(toMatrix(rows)).toArray();
    }

    private Matrix toMatrix(Tensor tensor) {
        return tensor.toMatrix(workspace);
    }

    private Tensor createRandomTensor(int rowCount, int columnCount, double maxMagnitude) {
        return new Tensor(
                Precision.FLOAT64,
                rowCount,
                columnCount,
                random.doubles((long) rowCount * columnCount, -maxMagnitude, maxMagnitude)
                        .toArray());
    }
}
