package org.diffeo4j.pde;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.within;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.diffeo4j.internal.store.ModelFile;
import org.diffeo4j.internal.store.Node;
import org.diffeo4j.internal.store.TreeMutator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests the elliptic solver and the recovery of solutions from measurements. */
class EllipticOperatorTest {
    /** With a = 1 + x + 2y and u = sin πx sin πy, on cells that are not square. */
    @Test
    void solveMatchesManufacturedSolution() {
        int rowCount = 40, columnCount = 30;
        double[][] a = new double[rowCount][columnCount];
        double[] u = new double[rowCount * columnCount], g = new double[u.length];
        for (int cell = 0; cell < u.length; cell++) {
            int i = cell / columnCount, j = cell % columnCount;
            double x = Math.PI * (i + 0.5) / rowCount, y = Math.PI * (j + 0.5) / columnCount;
            a[i][j] = 1 + (x + 2 * y) / Math.PI;
            u[cell] = Math.sin(x) * Math.sin(y);
            g[cell] = Math.PI
                    * (2 * Math.PI * a[i][j] * u[cell] - Math.cos(x) * Math.sin(y) - 2 * Math.sin(x) * Math.cos(y));
        }
        assertThat(EllipticOperator.of(a).solve(g)).containsExactly(u, within(2e-3));
    }

    /** Between point values in one dimension the flux a u' is constant, so a gamblet is linear in ∫ 1/a. */
    @Test
    void pointGambletsAreLinearInIntegratedInverseCoefficient() {
        double[] a = createRoughCoefficient(20);
        double[] basis = EllipticOperator.of(a)
                .gamblets(List.of(Measurement.at(4), Measurement.at(15)))
                .basis(1);
        double[] resistance = new double[20];
        Arrays.setAll(resistance, i -> i <= 4 ? 0 : resistance[i - 1] + 1 / a[i - 1] + 1 / a[i]);
        assertThat(Arrays.copyOf(basis, 16))
                .containsExactly(createArray(16, i -> resistance[i] / resistance[15]), within(1e-10));
    }

    @Test
    void roughSplinesConvergeAtSecondOrderUnlikeUnadaptedSplines() {
        EllipticOperator roughOperator = EllipticOperator.of(createRoughCoefficient(512)),
                laplacian = EllipticOperator.of(createArray(512, _ -> 1));
        double[] u = roughOperator.solve(createArray(512, i -> Math.cos(i / 100.0)));
        double coarseError = computeRecoveryRmse(roughOperator.roughSplines(roughOperator.points(8)), u),
                fineError = computeRecoveryRmse(roughOperator.roughSplines(roughOperator.points(32)), u);
        assertThat(fineError)
                .isLessThan(coarseError / 16)
                .isLessThan(computeRecoveryRmse(laplacian.roughSplines(laplacian.points(32)), u) / 20);
    }

    @Test
    void recoveryFromAveragesIsExactWhenSourceIsPiecewiseConstant() {
        double[][] a = new double[12][];
        Arrays.setAll(a, i -> Arrays.copyOfRange(createRoughCoefficient(144), 12 * i, 12 * i + 12));
        EllipticOperator operator = EllipticOperator.of(a);
        double[] u =
                operator.solve(createArray(144, cell -> Math.floorDiv(cell, 48) - 3.0 * Math.floorDiv(cell % 12, 4)));
        assertThat(computeRecoveryRmse(operator.gamblets(operator.averages(3)), u))
                .isLessThan(1e-12);
    }

    @Test
    void duplicateMeasurementAddsJitterAndInvalidInputThrows() {
        EllipticOperator operator = EllipticOperator.of(createRoughCoefficient(8));
        Recovery duplicated = operator.gamblets(List.of(Measurement.at(2), Measurement.at(2)));
        assertThat(duplicated.jitter()).isPositive();
        assertThat(duplicated.recover(new double[] {1, 3})[2]).isCloseTo(2, within(1e-4));
        Map<String, ThrowingCallable> invalidCalls = Map.of(
                "not positive", () -> EllipticOperator.of(new double[] {1, 0}),
                "row 1 of the coefficient needs 2", () -> EllipticOperator.of(new double[][] {{1, 1}, {1}}),
                "needs 8 values", () -> operator.solve(new double[3]),
                "from 1 to 8", () -> operator.averages(9),
                "from 0 to 7", () -> operator.gamblets(List.of(Measurement.at(8))),
                "NaN is not finite", () -> duplicated.recover(new double[] {1, Double.NaN}));
        invalidCalls.forEach((expectedMessage, invalidCall) ->
                assertThatIllegalArgumentException().isThrownBy(invalidCall).withMessageContaining(expectedMessage));
    }

    @Test
    void saveAndLoadPreserveRecovery(@TempDir Path directory) throws IOException {
        double[][] a = {createRoughCoefficient(4), {1, 2, 3, 4}, {4, 1, 1, 9}};
        EllipticOperator operator2d = EllipticOperator.of(a),
                operator1d = EllipticOperator.of(createRoughCoefficient(12));
        a[0][0] = 77;
        double[] measured = {1, -2, 3, 5};
        Path file = directory.resolve("recovery");
        for (Recovery recovery :
                List.of(operator2d.gamblets(operator2d.averages(2)), operator1d.roughSplines(operator1d.points(4)))) {
            recovery.save(file);
            Recovery loaded = Recovery.load(file).withThreads(1);
            assertThat(loaded.recover(measured)).containsExactly(recovery.recover(measured));
            assertThat(loaded.measure(createRoughCoefficient(12)))
                    .containsExactly(recovery.measure(createRoughCoefficient(12)));
        }
    }

    @Test
    void loadRejectsMutatedFileOrReturnsFiniteBasis() throws IOException {
        EllipticOperator operator = EllipticOperator.of(createRoughCoefficient(8));
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        operator.gamblets(operator.averages(2)).save(file);
        List<Node> mutants = TreeMutator.generateMutants(ModelFile.read(file.toByteArray()));
        int rejectedCount = 0;
        for (Node mutant : mutants) {
            file.reset();
            ModelFile.write(mutant, file);
            try {
                assertThat(Arrays.stream(Recovery.load(new ByteArrayInputStream(file.toByteArray()))
                                .basis(0)))
                        .allMatch(Double::isFinite);
            } catch (IOException exception) {
                rejectedCount++;
            }
        }
        assertThat(rejectedCount).isGreaterThan(mutants.size() / 2);
    }

    private static double computeRecoveryRmse(Recovery recovery, double[] u) {
        double[] f = recovery.recover(recovery.measure(u));
        return Math.sqrt(Arrays.stream(createArray(u.length, i -> Math.pow(f[i] - u[i], 2)))
                        .sum()
                / u.length);
    }

    private static double[] createRoughCoefficient(int cellCount) {
        return new SplittableRandom(1).doubles(cellCount, -3, 3).map(Math::exp).toArray();
    }

    private static double[] createArray(int count, IntToDoubleFunction value) {
        return IntStream.range(0, count).mapToDouble(value).toArray();
    }
}
