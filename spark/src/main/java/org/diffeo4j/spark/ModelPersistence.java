package org.diffeo4j.spark;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import org.apache.hadoop.fs.Path;
import org.apache.spark.ml.param.Params;
import org.apache.spark.ml.util.DefaultParamsReader;
import org.apache.spark.ml.util.DefaultParamsWriter;
import org.apache.spark.ml.util.MLReader;
import org.apache.spark.ml.util.MLWriter;
import scala.Option;

/** Saves and loads a model stage as a directory with Spark's param metadata and a standard model file. */
final class ModelPersistence {
    private static final String MODEL_FILE = "data/model.safetensors";

    /** Creates a stage from a model file. */
    @FunctionalInterface
    interface StageFactory<M> {
        M createStage(String uid, InputStream in) throws IOException;
    }

    private ModelPersistence() {}

    static MLWriter createWriter(Params stage, SerializedModel model) {
        return new MLWriter() {
            @Override
            public void saveImpl(String directory) {
                DefaultParamsWriter.saveMetadata(stage, directory, sparkSession());
                try {
                    model.writeFile(sparkSession(), new Path(directory, MODEL_FILE));
                } catch (IOException exception) {
                    throw new UncheckedIOException(exception);
                }
            }
        };
    }

    static <M extends Params> MLReader<M> createReader(Class<M> type, StageFactory<M> factory) {
        return new MLReader<>() {
            @Override
            public M load(String directory) {
                DefaultParamsReader.Metadata metadata =
                        DefaultParamsReader.loadMetadata(directory, sparkSession(), type.getName());
                Path path = new Path(directory, MODEL_FILE);
                try (InputStream in = SerializedModel.openFile(sparkSession(), path)) {
                    M stage = factory.createStage(metadata.uid(), in);
                    metadata.getAndSetParams(stage, Option.empty());
                    return stage;
                } catch (IOException exception) {
                    throw new UncheckedIOException(path + ": " + exception.getMessage(), exception);
                }
            }
        };
    }
}
