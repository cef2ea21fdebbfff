package org.diffeo4j.perf.jmh;

import java.util.Random;
import org.diffeo4j.blas.OpenBlas;
import org.diffeo4j.perf.kernel.KernelWorkload;
import org.diffeo4j.perf.kernel.Shape;
import org.diffeo4j.simd.Gram;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.Precision;
import org.diffeo4j.simd.Workspace;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;

/** The kernel operations, by default at the size of a training step. */
@SuppressWarnings("NullAway.Init") // JMH sets the parameters and then calls setUp.
public class KernelBenchmarks extends AbstractBenchmark {
    @Param("256")
    public int rows;

    @Param("384")
    public int controls;

    @Param({"4", "16", "100"})
    public int dimension;

    @Param("FLOAT32")
    public Precision precision;

    @Param("1")
    public int threads;

    private Workspace workspace;
    private KernelWorkload workload;
    private Gram gram;
    private Matrix x, c, block;

    @Setup
    public void setUp() {
        workspace = Workspace.open(precision, threads, OpenBlas.getMultiplier());
        workload = new KernelWorkload(new Shape(rows, controls, dimension, precision), workspace);
        gram = new Gram(workspace, KernelWorkload.KERNEL);
        Random random = new Random(0);
        x = KernelWorkload.fillGaussian(workspace.matrix(rows, dimension), random);
        c = KernelWorkload.fillGaussian(workspace.matrix(controls, dimension), random);
        block = workspace.matrix(rows, controls);
    }

    @TearDown
    public void tearDown() {
        workload.close();
        workspace.close();
    }

    @Benchmark
    public void kernelSum() {
        workload.forward();
    }

    @Benchmark
    public void gradient() {
        workload.computeGradient();
    }

    @Benchmark
    public void gramBlock() {
        gram.fill(x, c, block);
    }
}
