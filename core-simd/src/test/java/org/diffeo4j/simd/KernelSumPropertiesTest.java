package org.diffeo4j.simd;

import static org.assertj.core.api.Assertions.assertThat;
import static org.diffeo4j.simd.ReferenceKernelSum.assertClose;

import java.lang.foreign.Arena;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("numerics")
class KernelSumPropertiesTest {
    /** If {@code hasOutlier}, one control is distant enough to force computing distances from differences. */
    record TestCase(
            Precision precision,
            Radial radial,
            int rowCount,
            int controlCount,
            int dimension,
            int outputCount,
            boolean hasOutlier,
            long seed) {}

    private static final List<Integer> COUNTS = List.of(1, 2, 5, 6, 7, 8, 17, 47, 48, 49, 95, 96, 97, 131, 200, 301);
    private static final List<Integer> WIDTHS = List.of(1, 2, 3, 4, 6, 7, 8, 9, 15, 16, 17, 23, 33, 62, 64, 300);

    private static TestCase generateProblem(RandomCases cases) {
        return new TestCase(
                cases.nextConstant(Precision.class),
                cases.nextConstant(Radial.class),
                cases.nextElement(COUNTS),
                cases.nextElement(COUNTS),
                cases.nextElement(WIDTHS),
                cases.nextElement(WIDTHS),
                cases.nextElement(List.of(false, false, true)),
                cases.nextSeed());
    }

    @Test
    void sumAndGradientsMatchReference() {
        RandomCases.checkProperty(150, 1, cases -> {
            TestCase testCase = generateProblem(cases);
            Fixture fixture = new Fixture(testCase, false);
            try (Arena arena = Arena.ofShared();
                    Workspace workspace = Workspace.open(testCase.precision)) {
                Matrix x = fixture.toMatrix(arena, fixture.x),
                        c = fixture.toMatrix(arena, fixture.c),
                        a = fixture.toMatrix(arena, fixture.a);
                Matrix v = fixture.createNanMatrix(arena, fixture.p), dx = fixture.createNanMatrix(arena, fixture.x);
                Matrix dc = fixture.createNanMatrix(arena, fixture.c), da = fixture.createNanMatrix(arena, fixture.a);
                KernelSum sum = new KernelSum(workspace, fixture.kernel);
                sum.apply(x, c, a, v);
                assertClose("apply", v, fixture.reference.v);
                sum.pull(x, c, a, fixture.toMatrix(arena, fixture.p), dx);
                assertClose("dx from pull", dx, fixture.reference.dx);
                dx = fixture.createNanMatrix(arena, fixture.x);
                v = fixture.createNanMatrix(arena, fixture.p);
                sum.forward(x, c, a, v);
                sum.adjoint(fixture.toMatrix(arena, fixture.p), dx, dc, da);
                assertClose("v", v, fixture.reference.v);
                assertClose("dx", dx, fixture.reference.dx);
                assertClose("dc", dc, fixture.reference.dc);
                assertClose("da", da, fixture.reference.da);
                fixture.assertScaleGradient(sum.scaleGradient());
            }
        });
    }

    @Test
    void symmetricSumMatchesReference() {
        RandomCases.checkProperty(150, 2, cases -> {
            TestCase testCase = generateProblem(cases);
            Fixture fixture = new Fixture(testCase, true);
            try (Workspace workspace = Workspace.open(testCase.precision)) {
                int rowCount = fixture.x.length;
                Matrix x = workspace.matrix(rowCount, testCase.dimension).setAll(fixture.x),
                        dx = workspace.matrix(rowCount, testCase.dimension);
                Matrix p = workspace.matrix(rowCount, testCase.outputCount).setAll(fixture.p),
                        v = workspace.matrix(rowCount, testCase.outputCount);
                Matrix a = workspace
                        .matrix(testCase.controlCount, testCase.outputCount)
                        .setAll(fixture.a);
                Matrix da = workspace.matrix(testCase.controlCount, testCase.outputCount);
                KernelSum sum = new KernelSum(workspace, fixture.kernel);
                sum.forwardAmong(x, a, v);
                sum.adjointAmong(p, dx, da);
                for (int j = 0; j < testCase.controlCount; j++) {
                    for (int k = 0; k < testCase.dimension; k++) {
                        fixture.reference.dx[j][k] += fixture.reference.dc[j][k];
                    }
                }
                assertClose("v", v, fixture.reference.v);
                assertClose("dx", dx, fixture.reference.dx);
                assertClose("da", da, fixture.reference.da);
                fixture.assertScaleGradient(sum.scaleGradient());
            }
        });
    }

    @Test
    void gramBlocksAndGradientsMatchReference() {
        RandomCases.checkProperty(80, 3, cases -> {
            TestCase testCase = generateProblem(cases);
            Fixture fixture = new Fixture(testCase, false);
            double[][] g = new double[testCase.rowCount][testCase.controlCount];
            for (int i = 0; i < testCase.rowCount; i++) {
                double[] p = fixture.p[i];
                Arrays.setAll(
                        g[i],
                        j -> IntStream.range(0, p.length)
                                .mapToDouble(k -> p[k] * fixture.a[j][k])
                                .sum());
            }
            try (Arena arena = Arena.ofShared();
                    Workspace workspace = Workspace.open(testCase.precision)) {
                Matrix x = fixture.toMatrix(arena, fixture.x),
                        c = fixture.toMatrix(arena, fixture.c),
                        block = fixture.createNanMatrix(arena, g);
                Matrix dx = fixture.createNanMatrix(arena, fixture.x), dc = fixture.createNanMatrix(arena, fixture.c);
                Matrix symmetricGram = workspace.matrix(testCase.controlCount, testCase.controlCount);
                Gram gram = new Gram(workspace, fixture.kernel);
                gram.fill(x, c, block);
                gram.fill(c, symmetricGram);
                fixture.assertScaleGradient(gram.adjoint(x, c, fixture.toMatrix(arena, g), dx, dc));
                assertClose("block", block, fixture.reference.gram);
                assertClose(
                        "square",
                        symmetricGram,
                        new ReferenceKernelSum(fixture.kernel, fixture.c, fixture.c, fixture.a, fixture.a).gram);
                assertClose("dx", dx, fixture.reference.dx);
                assertClose("dc", dc, fixture.reference.dc);
            }
        });
    }

    @Test
    void rowFunctionMatchesReference() {
        RandomCases.checkProperty(80, 4, cases -> {
            TestCase testCase = generateProblem(cases);
            Fixture fixture = new Fixture(testCase, false);
            double[] c =
                    Arrays.stream(fixture.c).flatMapToDouble(Arrays::stream).toArray();
            double[] a =
                    Arrays.stream(fixture.a).flatMapToDouble(Arrays::stream).toArray();
            RowFunction function = RowFunction.createKernelSum(
                    testCase.precision, fixture.kernel, testCase.dimension, c, testCase.outputCount, a);
            double[] v = new double[testCase.outputCount];
            for (int i = 0; i < Math.min(3, testCase.rowCount); i++) {
                function.copy().apply(fixture.x[i], v);
                assertClose("v", v, fixture.reference.v[i], testCase.precision == Precision.FLOAT32 ? 2e-5 : 1e-12);
            }
        });
    }

    @Test
    void resultsAreBitIdenticalAcrossThreadCounts() {
        RandomCases.checkProperty(40, 5, cases -> {
            TestCase testCase = generateProblem(cases);
            Fixture fixture = new Fixture(testCase, true);
            assertThat(computeSumAndGradients(testCase, fixture, 2))
                    .isEqualTo(computeSumAndGradients(testCase, fixture, 1));
        });
    }

    private static double[][] computeSumAndGradients(TestCase testCase, Fixture fixture, int threadCount) {
        try (Arena arena = Arena.ofShared();
                Workspace workspace = Workspace.open(testCase.precision, threadCount)) {
            Matrix v = fixture.createNanMatrix(arena, fixture.p),
                    dx = fixture.createNanMatrix(arena, fixture.x),
                    da = fixture.createNanMatrix(arena, fixture.a);
            KernelSum sum = new KernelSum(workspace, fixture.kernel);
            sum.forwardAmong(fixture.toMatrix(arena, fixture.x), fixture.toMatrix(arena, fixture.a), v);
            sum.adjointAmong(fixture.toMatrix(arena, fixture.p), dx, da);
            return new double[][] {v.toArray(), dx.toArray(), da.toArray()};
        }
    }

    private static final class Fixture {
        final TestCase testCase;
        final RadialKernel kernel;
        final double[][] x, c, a, p;
        final ReferenceKernelSum reference;

        Fixture(TestCase testCase, boolean symmetric) {
            this.testCase = testCase;
            Random random = new Random(testCase.seed);
            int scaleCount = random.nextBoolean() ? 1 : testCase.dimension;
            kernel = RadialKernel.of(
                    testCase.radial, random.doubles(scaleCount, 0.6, 2).toArray());
            c = ReferenceKernelSum.createRandomPoints(random, testCase.controlCount, testCase.dimension);
            if (testCase.hasOutlier) {
                c[random.nextInt(c.length)][0] = 4096;
            }
            x = ReferenceKernelSum.createRandomPoints(
                    random,
                    symmetric ? testCase.controlCount + testCase.rowCount - 1 : testCase.rowCount,
                    testCase.dimension);
            System.arraycopy(c, 0, x, 0, symmetric ? c.length : 1);
            a = ReferenceKernelSum.createRandomPoints(random, testCase.controlCount, testCase.outputCount);
            p = ReferenceKernelSum.createRandomPoints(random, x.length, testCase.outputCount);
            reference = new ReferenceKernelSum(kernel, x, c, a, p);
        }

        Matrix toMatrix(Arena arena, double[][] values) {
            return Matrix.copyOf(arena, testCase.precision, values);
        }

        Matrix createNanMatrix(Arena arena, double[][] shape) {
            Matrix matrix = toMatrix(arena, shape);
            matrix.segment().fill((byte) -1);
            return matrix;
        }

        void assertScaleGradient(double[] actual) {
            assertClose("scales", actual, reference.dScales, testCase.precision == Precision.FLOAT32 ? 1e-3 : 1e-9);
        }
    }
}
