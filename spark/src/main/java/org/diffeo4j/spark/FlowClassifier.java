package org.diffeo4j.spark;

import static org.diffeo4j.internal.settings.SettingCatalog.SMOOTHING;

import java.util.List;
import org.apache.spark.ml.classification.ProbabilisticClassifier;
import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.ml.param.DoubleParam;
import org.apache.spark.ml.param.ParamMap;
import org.apache.spark.ml.util.DefaultParamsReader;
import org.apache.spark.ml.util.DefaultParamsWritable;
import org.apache.spark.ml.util.Identifiable;
import org.apache.spark.ml.util.MLReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.types.StructType;
import org.diffeo4j.ClassifierModel;
import org.diffeo4j.ClusterFit;
import org.diffeo4j.DiffeoClassifier;

/**
 * A Spark ML estimator that trains a {@link DiffeoClassifier} on a cluster.
 *
 * <p>Labels must be 32-bit integers. Invalid data or params cause an {@link IllegalArgumentException}.
 */
public final class FlowClassifier extends ProbabilisticClassifier<Vector, FlowClassifier, FlowClassificationModel>
        implements FlowSetters<FlowClassifier>, DefaultParamsWritable {
    private static final long serialVersionUID = 1;

    private final String uid;

    public FlowClassifier() {
        this(Identifiable.randomUID("flowClassifier"));
    }

    public FlowClassifier(String uid) {
        // Assigned before super(), because Spark's constructors call uid().
        this.uid = uid;
        super();
    }

    /** Returns the reader that Spark uses to load a saved estimator. */
    public static MLReader<FlowClassifier> read() {
        return new DefaultParamsReader<>();
    }

    public static FlowClassifier load(String directory) {
        return read().load(directory);
    }

    public DoubleParam smoothing() {
        return SettingParams.createDoubleParam(this, SMOOTHING);
    }

    /**
     * Returns the label smoothing fraction.
     *
     * @throws java.util.NoSuchElementException if the param is not set
     */
    public double getSmoothing() {
        return (Double) getOrDefault(smoothing());
    }

    /**
     * Sets the fraction of each label that is distributed over all classes.
     *
     * @throws IllegalArgumentException if {@code value} is not from 0 to 0.9
     */
    public FlowClassifier setSmoothing(double value) {
        set(smoothing(), value);
        return this;
    }

    @Override
    public String uid() {
        return uid;
    }

    /**
     * Returns {@code schema} with the output columns appended.
     *
     * @throws IllegalArgumentException if both {@code inputCols} and {@code featuresCol} are set; a feature, label or
     *     weight column is missing, ambiguous, repeated or of an unsupported type; or an output column already exists
     */
    @Override
    public StructType transformSchema(StructType schema) {
        new EstimatorTrainer<>(this).validateSchema(schema);
        return Schemas.appendFields(
                schema,
                List.of(
                        Schemas.createVectorField(getRawPredictionCol(), 0),
                        Schemas.createVectorField(getProbabilityCol(), 0),
                        Schemas.createDoubleField(getPredictionCol())));
    }

    /**
     * Trains a model. Applications call {@code fit}, which also validates the schema and copies the params.
     *
     * @throws IllegalArgumentException if {@code dataset} is streaming or empty, has fewer than 2 classes, or has an
     *     invalid feature, label or weight
     */
    @Override
    public FlowClassificationModel train(Dataset<?> dataset) {
        EstimatorTrainer<FlowClassifier> trainer = new EstimatorTrainer<>(this);
        ClassifierModel model = trainer.fit(dataset, DiffeoClassifier::builder, this::fitClassifier);
        return trainer.createModelStage(model, dataset.schema(), FlowClassificationModel::new);
    }

    @Override
    public FlowClassifier copy(ParamMap extra) {
        return defaultCopy(extra);
    }

    private ClassifierModel fitClassifier(ClusterFit fit) {
        for (String label : fit.getClasses()) {
            if (ClassIndexMapping.parseDistinctIntegers(List.of(label)).length == 0) {
                throw new IllegalArgumentException(
                        "column \"%s\" contains %s, but labels must be 32-bit integers; index them with StringIndexer, or use FlowRegressor"
                                .formatted(getLabelCol(), label));
            }
        }
        return fit.fitClassifier();
    }
}
