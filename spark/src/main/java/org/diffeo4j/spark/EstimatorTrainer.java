package org.diffeo4j.spark;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.ml.PredictionModel;
import org.apache.spark.ml.attribute.Attribute;
import org.apache.spark.ml.attribute.AttributeGroup;
import org.apache.spark.ml.attribute.NominalAttribute;
import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.ml.param.IntParam;
import org.apache.spark.ml.param.shared.HasFeaturesCol;
import org.apache.spark.ml.param.shared.HasLabelCol;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.storage.StorageLevel;
import org.diffeo4j.ClassifierModel;
import org.diffeo4j.ClusterFit;
import org.diffeo4j.ClusterFit.TrainingSpec;
import org.diffeo4j.FlowBuilder;
import org.diffeo4j.Model;
import org.diffeo4j.data.Table;
import org.diffeo4j.internal.train.distributed.DistributedTrainingConfig;
import org.diffeo4j.internal.train.distributed.LazyTransient;
import org.diffeo4j.internal.train.distributed.Partitions;
import org.diffeo4j.options.Progress;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Passes an estimator's dataset and params to the library's distributed trainer. */
record EstimatorTrainer<E extends HasFeaturesCol & HasLabelCol & FlowParams>(E stage) {
    private static final Logger LOG = LoggerFactory.getLogger(EstimatorTrainer.class);
    private static final int MAX_CHUNK_SIZE = 16_384;

    /** Validates the feature, label and weight columns. */
    void validateSchema(StructType schema) {
        if (stage.isSet(stage.inputCols()) && stage.isSet(stage.featuresCol())) {
            throw new IllegalArgumentException("both inputCols and featuresCol are set; set only one");
        }
        List<String> columnNames = getColumnNames();
        if (columnNames.stream().distinct().count() < columnNames.size()) {
            throw new IllegalArgumentException(
                    "the features, the label and the weight must be different columns, but were " + columnNames);
        }
        createRowConverter(schema, 1);
    }

    <M> M fit(Dataset<?> dataset, LazyTransient<FlowBuilder<?>> builderFactory, Function<ClusterFit, M> fitFunction) {
        if (dataset.isStreaming()) {
            throw new IllegalArgumentException("fit does not support a streaming dataset; train on a batch dataset");
        }
        Dataset<Row> rows = dataset.select(getColumnNames().stream()
                .map(EstimatorTrainer::createQuotedColumn)
                .toArray(Column[]::new));
        // The rows are read three times and must be identical in each pass.
        boolean needsCaching = dataset.storageLevel().equals(StorageLevel.NONE())
                && rows.storageLevel().equals(StorageLevel.NONE());
        if (needsCaching) {
            rows.persist(StorageLevel.MEMORY_AND_DISK());
        }
        Runnable releaseAction = needsCaching ? rows::unpersist : () -> {};
        try {
            RowConverter converter =
                    createRowConverter(rows.schema(), stage.isSet(stage.inputCols()) ? 0 : inferVectorSize(rows));
            Partitions<Table> tables = new RddPartitions<>(toTableRdd(rows, converter), () -> {});
            int threadCount = rows.sparkSession()
                    .sparkContext()
                    .getConf()
                    .getInt("spark.driver.cores", Runtime.getRuntime().availableProcessors());
            TrainingSpec trainingSpec = new TrainingSpec(
                    configureBuilderFactory(builderFactory, threadCount, dataset.schema()),
                    () -> converter.toTable(List.of()),
                    stage.getLabelCol());
            return fitFunction.apply(new ClusterFit(tables, trainingSpec, createTrainingConfig()));
        } finally {
            releaseAction.run();
        }
    }

    /** Returns a stage that reads the columns that the model was trained on. */
    <M extends PredictionModel<Vector, M>> M createModelStage(
            Model model, StructType schema, BiFunction<String, SerializedModel, M> stageFactory) {
        M modelStage = stageFactory.apply(stage.uid(), SerializedModel.of(model.withNotes(createNotes(model, schema))));
        return stage.isSet(stage.inputCols()) ? modelStage : modelStage.setFeaturesCol(stage.getFeaturesCol());
    }

    /** Returns model notes for the information that is in the schema but not in the row values. */
    private Map<String, String> createNotes(Model model, StructType schema) {
        Map<String, String> notes = new HashMap<>();
        for (String name : getColumnNames()) {
            if (Schemas.isDateOrTimestamp(schema.apply(name).dataType())) {
                // The command-line tool parses a column as dates only if it has this note, whose value is the day and
                // month order.
                notes.put("date:" + name, "unknown");
            }
        }
        if (model instanceof ClassifierModel
                && Attribute.fromStructField(schema.apply(stage.getLabelCol()))
                        instanceof NominalAttribute labelAttribute
                && labelAttribute.getNumValues().isDefined()) {
            notes.put(
                    ClassIndexMapping.DECLARED_CLASS_COUNT_NOTE,
                    labelAttribute.getNumValues().get().toString());
        }
        return notes;
    }

    private List<String> getColumnNames() {
        List<String> names = new ArrayList<>(
                stage.isSet(stage.inputCols()) ? List.of(stage.getInputCols()) : List.of(stage.getFeaturesCol()));
        names.add(stage.getLabelCol());
        if (isWeighted()) {
            names.add(stage.getWeightCol());
        }
        return names;
    }

    private boolean isWeighted() {
        return stage.isSet(stage.weightCol()) && !stage.getWeightCol().isEmpty();
    }

    private RowConverter createRowConverter(StructType schema, int vectorSize) {
        RowConverter converter;
        if (stage.isSet(stage.inputCols())) {
            converter = new RowConverter(Arrays.stream(stage.getInputCols())
                    .map(name -> Schemas.createFeatureReader(schema, name))
                    .toList());
        } else {
            String name = stage.getFeaturesCol();
            List<String> elementNames = Schemas.getElementNames(Schemas.getAttributeGroup(schema, name), vectorSize);
            for (String labelOrWeight :
                    getColumnNames().subList(1, getColumnNames().size())) {
                if (elementNames.contains(labelOrWeight)) {
                    throw new IllegalArgumentException(
                            "\"%s\" names the label or the weight, and also an element of \"%s\"; remove it from the vector, or rename the column"
                                    .formatted(labelOrWeight, name));
                }
            }
            converter = new RowConverter(
                    List.of(new RowConverter.VectorFieldReader(name, schema.fieldIndex(name), elementNames)));
        }
        converter = converter.withFieldReader(Schemas.createNumericReader(schema, stage.getLabelCol()));
        return isWeighted()
                ? converter.withFieldReader(Schemas.createNumericReader(schema, stage.getWeightCol()))
                : converter;
    }

    private int inferVectorSize(Dataset<Row> rows) {
        AttributeGroup attributeGroup = Schemas.getAttributeGroup(rows.schema(), stage.getFeaturesCol());
        if (attributeGroup.size() >= 0) {
            return attributeGroup.size();
        }
        List<Row> firstRows = rows.where(
                        createQuotedColumn(attributeGroup.name()).isNotNull())
                .takeAsList(1);
        if (firstRows.isEmpty()) {
            throw new IllegalArgumentException("there are no rows with a vector in \"" + attributeGroup.name() + "\"");
        }
        return firstRows.getFirst().<Vector>getAs(0).size();
    }

    private LazyTransient<FlowBuilder<?>> configureBuilderFactory(
            LazyTransient<FlowBuilder<?>> builderFactory, int threadCount, StructType schema) {
        String[] dateColumns = Arrays.stream(stage.isSet(stage.inputCols()) ? stage.getInputCols() : new String[0])
                .filter(name -> Schemas.isDateOrTimestamp(schema.apply(name).dataType()))
                .toArray(String[]::new);
        Map<String, Object> values = SettingParams.getValues(stage);
        String weightColumn = isWeighted() ? stage.getWeightCol() : "", uid = stage.uid();
        return () -> {
            FlowBuilder<?> builder = builderFactory
                    .get()
                    .threads(threadCount)
                    .dateColumns(dateColumns)
                    .listener(progress -> logProgress(uid, progress));
            values.forEach((key, value) -> builder.set(SettingParams.getSetting(key), value));
            return weightColumn.isEmpty() ? builder : builder.weightColumn(weightColumn);
        };
    }

    private DistributedTrainingConfig createTrainingConfig() {
        return new DistributedTrainingConfig(
                getOrZero(stage.numWorkers()),
                getOrZero(stage.rounds()),
                getOrZero(stage.sampleRows()),
                getOrZero(stage.fullBatchSteps()));
    }

    private int getOrZero(IntParam param) {
        return stage.isDefined(param) ? (Integer) stage.getOrDefault(param) : 0;
    }

    private static JavaRDD<Table> toTableRdd(Dataset<Row> rows, RowConverter converter) {
        JavaRDD<Row> rowRdd = rows.javaRDD();
        if (rowRdd.getNumPartitions() == 0) {
            throw new IllegalArgumentException("there are no rows");
        }
        return rowRdd.mapPartitions(partition -> converter.splitIntoBatches(partition, MAX_CHUNK_SIZE))
                .map(converter::toTable);
    }

    /** Quotes the name, so that a dot is not interpreted as struct field access. */
    private static Column createQuotedColumn(String name) {
        return functions.col("`" + name.replace("`", "``") + "`");
    }

    private static boolean logProgress(String uid, Progress progress) {
        // Other phases are skipped, because the hyperparameter search reports every minibatch.
        if (progress.phase().equals("training")) {
            LOG.info("{}: {}% trained, loss {}", uid, Math.round(100 * progress.fraction()), (float) progress.loss());
        }
        return true;
    }
}
