package org.diffeo4j.spark;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.ml.linalg.DenseVector;
import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.ml.param.Param;
import org.apache.spark.ml.param.ParamMap;
import org.apache.spark.ml.regression.RegressionModel;
import org.apache.spark.ml.util.Identifiable;
import org.apache.spark.ml.util.MLReader;
import org.apache.spark.ml.util.MLWritable;
import org.apache.spark.ml.util.MLWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.diffeo4j.GaussianProcessModel;
import org.diffeo4j.Model;
import org.diffeo4j.RegressorModel;
import org.diffeo4j.data.Table;

/**
 * A Spark ML model that scores a batch or streaming DataFrame with a {@link RegressorModel}.
 *
 * <p>For a model with several targets, the output columns contain vectors.
 */
public final class FlowRegressionModel extends RegressionModel<Vector, FlowRegressionModel>
        implements FlowParams, MLWritable {
    private static final long serialVersionUID = 1;

    private final String uid;
    private final SerializedModel serializedModel;

    FlowRegressionModel(String uid, SerializedModel serializedModel) {
        // Assigned before super(), because Spark's constructors call uid().
        this.uid = uid;
        super();
        this.serializedModel = serializedModel;
        setDefault(sdCol(), "");
    }

    /**
     * Wraps a model, which need not have been trained on Spark. By default, the stage reads the columns named after the
     * model's inputs; {@code inputCols} or {@code featuresCol} overrides that.
     */
    public static FlowRegressionModel of(RegressorModel model) {
        return new FlowRegressionModel(Identifiable.randomUID("flowRegressor"), SerializedModel.of(model));
    }

    /** Returns the reader that Spark uses to load a saved stage. */
    public static MLReader<FlowRegressionModel> read() {
        return ModelPersistence.createReader(
                FlowRegressionModel.class,
                (uid, in) -> new FlowRegressionModel(uid, SerializedModel.of(RegressorModel.load(in))));
    }

    /**
     * Loads a stage that {@link #write} saved.
     *
     * @throws java.io.UncheckedIOException if the model file is unreadable or invalid
     */
    public static FlowRegressionModel load(String directory) {
        return read().load(directory);
    }

    /** Returns the underlying model, which does not depend on Spark. */
    public RegressorModel model() {
        return (RegressorModel) serializedModel.getModel();
    }

    /**
     * Sets the input columns: exactly one per model input, in the model's input order. The count is checked by
     * {@link #transformSchema}.
     *
     * @throws IllegalArgumentException if {@code value} is empty
     */
    public FlowRegressionModel setInputCols(String... value) {
        set(inputCols(), value.clone());
        return this;
    }

    public Param<String> sdCol() {
        return new Param<>(this, "sdCol", "the column for a Gaussian process's standard deviation");
    }

    public String getSdCol() {
        return getOrDefault(sdCol());
    }

    /**
     * Sets the output column of a Gaussian process's standard deviation. The default, an empty name, omits the column.
     */
    public FlowRegressionModel setSdCol(String value) {
        set(sdCol(), value);
        return this;
    }

    @Override
    public String uid() {
        return uid;
    }

    @Override
    public int numFeatures() {
        return model().inputs().size();
    }

    /**
     * Returns the prediction of the first target for one row.
     *
     * @throws IllegalArgumentException if {@code features} does not have {@link #numFeatures} elements or has an
     *     infinite one, or the model has a text input
     */
    @Override
    public double predict(Vector features) {
        return model().predict(createScorer().toTable(features))[0];
    }

    /**
     * Returns {@code schema} with the output columns appended. An output with an empty name is omitted.
     *
     * @throws IllegalArgumentException if an input column is missing, ambiguous or of an unsupported type; an output
     *     column already exists; or {@code sdCol} is set and the model is not a Gaussian process
     */
    @Override
    public StructType transformSchema(StructType schema) {
        if (!getSdCol().isEmpty() && !(model() instanceof GaussianProcessModel)) {
            throw new IllegalArgumentException(
                    "sdCol must be empty unless the model is a Gaussian process, but was \"" + getSdCol() + "\"");
        }
        return createScorer()
                .transformSchema(schema, List.of(createOutputField(getPredictionCol()), createOutputField(getSdCol())));
    }

    /**
     * Appends the output columns to {@code dataset}.
     *
     * @throws IllegalArgumentException if {@link #transformSchema} rejects the schema
     */
    @Override
    public Dataset<Row> transform(Dataset<?> dataset) {
        return createScorer()
                .transform(
                        dataset,
                        new RegressorOutputs(
                                !getPredictionCol().isEmpty(), !getSdCol().isEmpty()));
    }

    @Override
    public FlowRegressionModel copy(ParamMap extra) {
        return copyValues(new FlowRegressionModel(uid, serializedModel), extra).setParent(parent());
    }

    @Override
    public MLWriter write() {
        return ModelPersistence.createWriter(this, serializedModel);
    }

    private DatasetScorer<FlowRegressionModel> createScorer() {
        return new DatasetScorer<>(this, serializedModel);
    }

    private StructField createOutputField(String name) {
        int targetCount = model().targets().size();
        return targetCount == 1 ? Schemas.createDoubleField(name) : Schemas.createVectorField(name, targetCount);
    }

    private record RegressorOutputs(boolean includePrediction, boolean includeSd)
            implements DatasetScorer.OutputFunction {
        @Override
        public List<Object[]> computeColumns(Model model, Table table) {
            List<Object[]> columns = new ArrayList<>();
            if (includePrediction) {
                columns.add(toColumnValues(((RegressorModel) model).predictAll(table)));
            }
            if (includeSd) {
                columns.add(toColumnValues(((GaussianProcessModel) model).standardDeviations(table)));
            }
            return columns;
        }

        private static Object[] toColumnValues(double[][] rows) {
            return Arrays.stream(rows)
                    .map(row -> row.length == 1 ? (Object) row[0] : new DenseVector(row))
                    .toArray();
        }
    }
}
