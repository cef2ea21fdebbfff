package org.diffeo4j.perf.profile;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;

/** Tests the classification of profiler stack samples. */
class StackCategoryTest {
    @Test
    void countSamplesExcludesWaitingFromKernelTime() {
        String stacks = """
                org/diffeo4j/simd/KernelSumPass.forward;org/diffeo4j/simd/WorkerPool$Job.awaitCompletion;os::javaTimeNanos 1
                org/diffeo4j/simd/WorkerPool$Worker.run;org/diffeo4j/simd/KernelSumPass.lambda$forward$1;sgemm_kernel 2
                org/diffeo4j/simd/Gram.fill;org/diffeo4j/simd/WorkerPool.run;org/diffeo4j/simd/FloatLoops.copy 4
                org/diffeo4j/train/Adam.step;org/diffeo4j/simd/DenseAlgebra.applyAdamStep;org/diffeo4j/simd/FloatLoops.applyAdamStep 8
                org/diffeo4j/train/SoftmaxLoss.softmax;java/lang/Math.exp 16
                start_thread;non-virtual thunk to WorkerThread::run 32
                start_thread;CompileBroker::compiler_thread_loop;Compile::Optimize 64
                """;
        assertThat(StackCategory.countSamples(stacks))
                .isEqualTo(Map.of(
                        StackCategory.WAITING,
                        1L,
                        StackCategory.KERNELS,
                        6L,
                        StackCategory.DENSE,
                        8L,
                        StackCategory.OTHER_LIBRARY_CODE,
                        16L,
                        StackCategory.JVM_RUNTIME,
                        32L,
                        StackCategory.COMPILING,
                        64L));
    }
}
