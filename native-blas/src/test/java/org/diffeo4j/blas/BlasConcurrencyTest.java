package org.diffeo4j.blas;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.diffeo4j.simd.Precision.FLOAT64;

import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.FutureTask;
import org.diffeo4j.simd.Matrix;
import org.junit.jupiter.api.Test;

class BlasConcurrencyTest {
    @Test
    void resultsAreBitIdenticalOnSmallStackAndVirtualThreads() throws Exception {
        double[] expected = runAllRoutines();
        CyclicBarrier startBarrier = new CyclicBarrier(200);
        List<FutureTask<double[]>> results = new ArrayList<>();
        for (int i = 0; i < startBarrier.getParties(); i++) {
            FutureTask<double[]> result = new FutureTask<>(() -> {
                startBarrier.await();
                return runAllRoutines();
            });
            (i % 2 == 0 ? Thread.ofVirtual() : Thread.ofPlatform().stackSize(256 << 10)).start(result);
            results.add(result);
        }
        for (FutureTask<double[]> result : results) {
            assertThat(result.get()).isEqualTo(expected);
        }
        assertThat(Thread.getAllStackTraces().keySet())
                .filteredOn(thread -> thread.getName().startsWith("diffeo4j-blas"))
                .hasSizeLessThanOrEqualTo(16)
                .allMatch(Thread::isDaemon);
    }

    @Test
    void callCompletesAndPreservesInterruptStatus() {
        double[] expected = runAllRoutines();
        Thread.currentThread().interrupt();
        double[] actual = runAllRoutines();
        assertThat(Thread.interrupted()).isTrue();
        assertThat(actual).isEqualTo(expected);
    }

    @Test
    @SuppressWarnings("MustBeClosedChecker") // The loop closes each arena.
    void choleskyThrowsWhenArenaIsClosed() {
        for (Arena arena : List.of(Arena.ofConfined(), Arena.ofShared())) {
            Matrix a = Matrix.allocate(arena, FLOAT64, 2, 2);
            arena.close();
            assertThatIllegalStateException().isThrownBy(() -> Factorizations.tryFactorizeCholesky(a));
        }
    }

    @Test
    void choleskyThrowsWhenArenaIsConfinedToOtherThread() {
        try (Arena arena = Arena.ofConfined()) {
            Matrix a = Matrix.allocate(arena, FLOAT64, 2, 2);
            CompletableFuture<Void> result = CompletableFuture.runAsync(
                    () -> Factorizations.tryFactorizeCholesky(a), Thread::startVirtualThread);
            assertThatThrownBy(result::join).hasCauseInstanceOf(WrongThreadException.class);
        }
    }

    private static double[] runAllRoutines() {
        try (Arena arena = Arena.ofConfined()) {
            Matrix a = TestMatrices.createPositiveDefinite(arena, FLOAT64, 110, new Random(3));
            Matrix square = Matrix.allocate(arena, FLOAT64, a.rows(), a.rows());
            OpenBlas.getMultiplier().multiply(a, a, square, false);
            assertThat(Factorizations.tryFactorizeCholesky(a)).isEqualTo(-1);
            Blas.trsm(a, square);
            Blas.trsm(a.transpose(), square);
            return Factorizations.computeEigendecomposition(square);
        }
    }
}
