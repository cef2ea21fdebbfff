package org.diffeo4j.perf.jmh;

import org.diffeo4j.ClassifierModel;
import org.diffeo4j.DiffeoClassifier;
import org.diffeo4j.data.Generator;
import org.diffeo4j.data.Sample;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;

/** Times single-row prediction. Its cost depends only on the model size, so the model is trained for few iterations. */
@SuppressWarnings("NullAway.Init") // JMH sets the parameters and then calls setUp.
public class PredictionBenchmark extends AbstractBenchmark {
    private static final int ROW_COUNT = 4096;

    @Param("384")
    public int controls;

    @Param({"4", "40"})
    public int dimension;

    @Param("3")
    public int steps;

    private ClassifierModel.Predictor predictor;
    private double[][] rows;
    private int rowIndex;

    @Setup
    public void setUp() {
        Sample sample = Generator.TORI.sample(ROW_COUNT, dimension, 1);
        rows = sample.x();
        predictor = DiffeoClassifier.builder()
                .controls(controls)
                .steps(steps)
                .dimension(dimension)
                .iterations(20)
                .build()
                .fit(rows, sample.labels())
                .predictor();
    }

    @Benchmark
    public int oneRow() {
        rowIndex = (rowIndex + 1) % ROW_COUNT;
        return predictor.predict(rows[rowIndex]);
    }
}
