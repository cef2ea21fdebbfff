package org.diffeo4j.spark;

import java.util.List;
import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.ml.param.ParamMap;
import org.apache.spark.ml.regression.Regressor;
import org.apache.spark.ml.util.DefaultParamsReader;
import org.apache.spark.ml.util.DefaultParamsWritable;
import org.apache.spark.ml.util.Identifiable;
import org.apache.spark.ml.util.MLReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.types.StructType;
import org.diffeo4j.ClusterFit;
import org.diffeo4j.DiffeoRegressor;
import org.diffeo4j.RegressorModel;

/**
 * A Spark ML estimator that trains a {@link DiffeoRegressor} on a cluster.
 *
 * <p>Invalid data or params cause an {@link IllegalArgumentException}.
 */
public final class FlowRegressor extends Regressor<Vector, FlowRegressor, FlowRegressionModel>
        implements FlowSetters<FlowRegressor>, DefaultParamsWritable {
    private static final long serialVersionUID = 1;

    private final String uid;

    public FlowRegressor() {
        this(Identifiable.randomUID("flowRegressor"));
    }

    public FlowRegressor(String uid) {
        // Assigned before super(), because Spark's constructors call uid().
        this.uid = uid;
        super();
    }

    /** Returns the reader that Spark uses to load a saved estimator. */
    public static MLReader<FlowRegressor> read() {
        return new DefaultParamsReader<>();
    }

    public static FlowRegressor load(String directory) {
        return read().load(directory);
    }

    @Override
    public String uid() {
        return uid;
    }

    /**
     * Returns {@code schema} with the prediction column appended.
     *
     * @throws IllegalArgumentException if both {@code inputCols} and {@code featuresCol} are set; a feature, label or
     *     weight column is missing, ambiguous, repeated or of an unsupported type; or the prediction column already
     *     exists
     */
    @Override
    public StructType transformSchema(StructType schema) {
        new EstimatorTrainer<>(this).validateSchema(schema);
        return Schemas.appendFields(schema, List.of(Schemas.createDoubleField(getPredictionCol())));
    }

    /**
     * Trains a model. Applications call {@code fit}, which also validates the schema and copies the params.
     *
     * @throws IllegalArgumentException if {@code dataset} is streaming or empty, or has an invalid feature, label or
     *     weight
     */
    @Override
    public FlowRegressionModel train(Dataset<?> dataset) {
        EstimatorTrainer<FlowRegressor> trainer = new EstimatorTrainer<>(this);
        RegressorModel model = trainer.fit(dataset, DiffeoRegressor::builder, ClusterFit::fitRegressor);
        return trainer.createModelStage(model, dataset.schema(), FlowRegressionModel::new);
    }

    @Override
    public FlowRegressor copy(ParamMap extra) {
        return defaultCopy(extra);
    }
}
