package org.diffeo4j.spark;

import java.io.Serializable;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.api.java.function.MapPartitionsFunction;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.ml.PredictionModel;
import org.apache.spark.ml.attribute.AttributeGroup;
import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.diffeo4j.Model;
import org.diffeo4j.data.Input;
import org.diffeo4j.data.Table;
import scala.jdk.javaapi.CollectionConverters;

/** Appends the output columns of a model stage to a dataset, scoring each partition in batches. */
record DatasetScorer<M extends PredictionModel<Vector, ?> & FlowParams>(M stage, SerializedModel serializedModel) {
    private static final int MAX_BATCH_SIZE = 2048;

    /** Computes the values of each enabled output column. */
    @FunctionalInterface
    interface OutputFunction extends Serializable {
        List<Object[]> computeColumns(Model model, Table rows);
    }

    /** Validates the model's input columns, and returns the schema with the named outputs appended. */
    StructType transformSchema(StructType inputSchema, List<StructField> outputFields) {
        createRowConverter(inputSchema);
        return Schemas.appendFields(inputSchema, outputFields);
    }

    Dataset<Row> transform(Dataset<?> dataset, OutputFunction outputFunction) {
        StructField[] fields = stage.transformSchema(dataset.schema()).fields();
        int inputFieldCount = dataset.schema().size();
        if (fields.length == inputFieldCount) {
            return dataset.toDF();
        }
        Broadcast<SerializedModel> broadcastModel = JavaSparkContext.fromSparkContext(
                        dataset.sparkSession().sparkContext())
                .broadcast(serializedModel);
        // Columns get positional names, because an encoder resolves columns by name and a join can produce duplicates.
        String[] positionalNames =
                IntStream.range(0, fields.length).mapToObj(k -> "c" + k).toArray(String[]::new);
        StructField[] positionalFields = new StructField[fields.length];
        Arrays.setAll(
                positionalFields,
                k -> new StructField(
                        positionalNames[k], fields[k].dataType(), fields[k].nullable(), fields[k].metadata()));
        return dataset.toDF(Arrays.copyOf(positionalNames, inputFieldCount))
                .mapPartitions(
                        new PartitionScorer(createRowConverter(dataset.schema()), broadcastModel, outputFunction),
                        Encoders.row(new StructType(positionalFields)))
                .select(IntStream.range(0, fields.length)
                        .mapToObj(k -> functions.col(positionalNames[k]).as(fields[k].name(), fields[k].metadata()))
                        .toArray(Column[]::new));
    }

    /** Converts one feature vector to a single-row table of the model's inputs. */
    Table toTable(Vector features) {
        return new RowConverter(List.of(createVectorReader(new AttributeGroup(stage.getFeaturesCol()), 0)))
                .toTable(List.of(RowFactory.create(features)));
    }

    private RowConverter createRowConverter(StructType schema) {
        List<Input> inputs = serializedModel.getModel().inputs();
        List<String> columns = List.of(schema.fieldNames());
        List<String> names = stage.isSet(stage.inputCols()) ? List.of(stage.getInputCols()) : getInputNames();
        String featuresColumn = stage.getFeaturesCol();
        boolean useVectorColumn = stage.isSet(stage.featuresCol())
                || (columns.contains(featuresColumn) && !Set.copyOf(columns).containsAll(names));
        if (useVectorColumn && !stage.isSet(stage.inputCols())) {
            return new RowConverter(List.of(createVectorReader(
                    Schemas.getAttributeGroup(schema, featuresColumn), schema.fieldIndex(featuresColumn))));
        }
        if (names.size() != inputs.size()) {
            throw new IllegalArgumentException(
                    "inputCols names %d columns, but the model has %d inputs".formatted(names.size(), inputs.size()));
        }
        return new RowConverter(IntStream.range(0, names.size())
                .mapToObj(k -> Schemas.createFeatureReader(schema, names.get(k), inputs.get(k)))
                .toList());
    }

    private RowConverter.FieldReader createVectorReader(AttributeGroup attributeGroup, int fieldIndex) {
        for (Input input : serializedModel.getModel().inputs()) {
            if (input.kind() == Input.Kind.TEXT) {
                throw new IllegalArgumentException("the model's input \"" + input.name()
                        + "\" is text, which a vector cannot contain; set inputCols to one column per input");
            }
        }
        List<String> names = getInputNames();
        if (attributeGroup.size() >= 0 && attributeGroup.size() != names.size()) {
            throw new IllegalArgumentException(
                    "column \"%s\" contains vectors of %d elements, but the model has %d inputs"
                            .formatted(attributeGroup.name(), attributeGroup.size(), names.size()));
        }
        // The vector may contain the same columns in a different order.
        List<String> elementNames = Schemas.getElementNames(attributeGroup, names.size());
        boolean matchByName = attributeGroup.attributes().isDefined()
                && Set.copyOf(elementNames).containsAll(names);
        return new RowConverter.VectorFieldReader(
                attributeGroup.name(), fieldIndex, matchByName ? elementNames : names);
    }

    private List<String> getInputNames() {
        return serializedModel.getModel().inputs().stream().map(Input::name).toList();
    }

    private record PartitionScorer(
            RowConverter converter, Broadcast<SerializedModel> broadcastModel, OutputFunction outputFunction)
            implements MapPartitionsFunction<Row, Row> {
        @Override
        @SuppressWarnings("deprecation") // Spark 4.2 has cpus(), but not its replacement.
        public Iterator<Row> call(Iterator<Row> rows) {
            Model model = broadcastModel
                    .value()
                    .getModel()
                    .withThreads(TaskContext.get().cpus());
            return CollectionConverters.asJava(
                    CollectionConverters.asScala(converter.splitIntoBatches(rows, MAX_BATCH_SIZE))
                            .flatMap(batch -> CollectionConverters.asScala(scoreBatch(model, batch))));
        }

        private List<Row> scoreBatch(Model model, List<Row> batch) {
            List<Object[]> outputColumns = outputFunction.computeColumns(model, converter.toTable(batch));
            int inputFieldCount = batch.getFirst().size();
            Row[] scoredRows = new Row[batch.size()];
            for (int row = 0; row < scoredRows.length; row++) {
                Object[] cells = new Object[inputFieldCount + outputColumns.size()];
                for (int k = 0; k < cells.length; k++) {
                    cells[k] = k < inputFieldCount
                            ? batch.get(row).get(k)
                            : outputColumns.get(k - inputFieldCount)[row];
                }
                scoredRows[row] = RowFactory.create(cells);
            }
            return Arrays.asList(scoredRows);
        }
    }
}
