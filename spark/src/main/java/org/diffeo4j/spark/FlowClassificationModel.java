package org.diffeo4j.spark;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.apache.spark.ml.attribute.Attribute;
import org.apache.spark.ml.attribute.NominalAttribute;
import org.apache.spark.ml.classification.ProbabilisticClassificationModel;
import org.apache.spark.ml.linalg.DenseVector;
import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.ml.param.ParamMap;
import org.apache.spark.ml.util.Identifiable;
import org.apache.spark.ml.util.MLReader;
import org.apache.spark.ml.util.MLWritable;
import org.apache.spark.ml.util.MLWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.diffeo4j.ClassifierModel;
import org.diffeo4j.Model;
import org.diffeo4j.data.Table;
import scala.Tuple3;

/**
 * A Spark ML model that scores a batch or streaming DataFrame with a {@link ClassifierModel}.
 *
 * <p>For integer labels, the prediction is the label. For other labels, it is an index that {@code IndexToString}
 * converts to the label. The raw prediction contains the log-probabilities.
 */
public final class FlowClassificationModel extends ProbabilisticClassificationModel<Vector, FlowClassificationModel>
        implements FlowParams, MLWritable {
    private static final long serialVersionUID = 1;

    private final String uid;
    private final SerializedModel serializedModel;
    private final ClassIndexMapping classMapping;

    FlowClassificationModel(String uid, SerializedModel serializedModel) {
        // Assigned before super(), because Spark's constructors call uid().
        this.uid = uid;
        super();
        this.serializedModel = serializedModel;
        classMapping = ClassIndexMapping.of(model());
    }

    /**
     * Wraps a model, which need not have been trained on Spark. By default, the stage reads the columns named after the
     * model's inputs; {@code inputCols} or {@code featuresCol} overrides that.
     */
    public static FlowClassificationModel of(ClassifierModel model) {
        return new FlowClassificationModel(Identifiable.randomUID("flowClassifier"), SerializedModel.of(model));
    }

    /** Returns the reader that Spark uses to load a saved stage. */
    public static MLReader<FlowClassificationModel> read() {
        return ModelPersistence.createReader(
                FlowClassificationModel.class,
                (uid, in) -> new FlowClassificationModel(uid, SerializedModel.of(ClassifierModel.load(in))));
    }

    /**
     * Loads a stage that {@link #write} saved.
     *
     * @throws java.io.UncheckedIOException if the model file is unreadable or invalid
     */
    public static FlowClassificationModel load(String directory) {
        return read().load(directory);
    }

    /** Returns the underlying model, which does not depend on Spark. */
    public ClassifierModel model() {
        return (ClassifierModel) serializedModel.getModel();
    }

    /**
     * Sets the input columns: exactly one per model input, in the model's input order. The count is checked by
     * {@link #transformSchema}.
     *
     * @throws IllegalArgumentException if {@code value} is empty
     */
    public FlowClassificationModel setInputCols(String... value) {
        set(inputCols(), value.clone());
        return this;
    }

    @Override
    public String uid() {
        return uid;
    }

    @Override
    public int numClasses() {
        return classMapping.getVectorSize();
    }

    @Override
    public int numFeatures() {
        return model().inputs().size();
    }

    /**
     * Returns the predicted label or label index of one row.
     *
     * @throws IllegalArgumentException if {@code features} does not have {@link #numFeatures} elements or has an
     *     infinite one, the model has a text input, or the number of thresholds is not {@link #numClasses}
     */
    @Override
    public double predict(Vector features) {
        return classMapping.predict(predictProbability(features).toArray(), getValidatedThresholds());
    }

    /**
     * Returns the {@link #numClasses} class probabilities of one row.
     *
     * @throws IllegalArgumentException if {@code features} does not have {@link #numFeatures} elements or has an
     *     infinite one, or the model has a text input
     */
    @Override
    public Vector predictProbability(Vector features) {
        return new DenseVector(classMapping.scatterProbabilities(
                model().probabilities(createScorer().toTable(features))[0]));
    }

    @Override
    public Vector predictRaw(Vector features) {
        return toLogProbabilities(predictProbability(features).toArray());
    }

    @Override
    public Vector raw2probabilityInPlace(Vector rawPrediction) {
        double[] values = ((DenseVector) rawPrediction).values();
        Arrays.setAll(values, index -> Math.exp(values[index]));
        return rawPrediction;
    }

    /**
     * Returns {@code schema} with the output columns appended. An output with an empty name is omitted.
     *
     * @throws IllegalArgumentException if an input column is missing, ambiguous or of an unsupported type, or an output
     *     column already exists
     */
    @Override
    public StructType transformSchema(StructType schema) {
        Attribute labelAttribute = classMapping.textLabels().isEmpty()
                ? NominalAttribute.defaultAttr().withNumValues(classMapping.getVectorSize())
                : NominalAttribute.defaultAttr()
                        .withValues(classMapping.textLabels().toArray(String[]::new));
        Metadata predictionMetadata = classMapping.predictsIndices() ? labelAttribute.toMetadata() : Metadata.empty();
        return createScorer()
                .transformSchema(
                        schema,
                        List.of(
                                Schemas.createVectorField(getRawPredictionCol(), classMapping.getVectorSize()),
                                Schemas.createVectorField(getProbabilityCol(), classMapping.getVectorSize()),
                                new StructField(getPredictionCol(), DataTypes.DoubleType, false, predictionMetadata)));
    }

    /**
     * Appends the output columns to {@code dataset}.
     *
     * @throws IllegalArgumentException if {@link #transformSchema} rejects the schema, or the number of thresholds is
     *     not {@link #numClasses}
     */
    @Override
    public Dataset<Row> transform(Dataset<?> dataset) {
        return createScorer()
                .transform(
                        dataset,
                        new ClassifierOutputs(
                                classMapping,
                                getValidatedThresholds(),
                                !getRawPredictionCol().isEmpty(),
                                !getProbabilityCol().isEmpty(),
                                !getPredictionCol().isEmpty()));
    }

    @Override
    public FlowClassificationModel copy(ParamMap extra) {
        return copyValues(new FlowClassificationModel(uid, serializedModel), extra)
                .setParent(parent());
    }

    @Override
    public MLWriter write() {
        return ModelPersistence.createWriter(this, serializedModel);
    }

    /** Spark declares this method twice, with return types that Java can reconcile only as a raw type. */
    @Override
    @SuppressWarnings({"rawtypes", "unchecked"})
    public Tuple3 findSummaryModel() {
        return super.findSummaryModel();
    }

    private DatasetScorer<FlowClassificationModel> createScorer() {
        return new DatasetScorer<>(this, serializedModel);
    }

    private double[] getValidatedThresholds() {
        double[] thresholdValues = isDefined(thresholds()) ? getThresholds() : new double[0];
        if (thresholdValues.length > 0 && thresholdValues.length != classMapping.getVectorSize()) {
            throw new IllegalArgumentException("thresholds must have " + classMapping.getVectorSize()
                    + " elements, one per class, but had " + thresholdValues.length);
        }
        return thresholdValues;
    }

    private static Vector toLogProbabilities(double[] probabilities) {
        double[] rawPrediction = new double[probabilities.length];
        Arrays.setAll(rawPrediction, index -> Math.log(probabilities[index]));
        return new DenseVector(rawPrediction);
    }

    private record ClassifierOutputs(
            ClassIndexMapping classMapping,
            double[] thresholds,
            boolean includeRaw,
            boolean includeProbability,
            boolean includePrediction)
            implements DatasetScorer.OutputFunction {
        @Override
        public List<Object[]> computeColumns(Model model, Table table) {
            double[][] rows = ((ClassifierModel) model).probabilities(table);
            Arrays.setAll(rows, row -> classMapping.scatterProbabilities(rows[row]));
            List<Function<double[], Object>> outputFunctions = new ArrayList<>();
            if (includeRaw) {
                outputFunctions.add(FlowClassificationModel::toLogProbabilities);
            }
            if (includeProbability) {
                outputFunctions.add(DenseVector::new);
            }
            if (includePrediction) {
                outputFunctions.add(row -> classMapping.predict(row, thresholds));
            }
            return outputFunctions.stream()
                    .map(outputFunction ->
                            Arrays.stream(rows).map(outputFunction).toArray())
                    .toList();
        }
    }
}
