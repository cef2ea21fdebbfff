package org.diffeo4j.spark;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.Serializable;
import java.io.UncheckedIOException;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;
import org.diffeo4j.Model;
import org.jspecify.annotations.Nullable;

/** A model that is serialized as the bytes of its model file, and loaded lazily once per deserialized instance. */
final class SerializedModel implements Serializable {
    private static final long serialVersionUID = 1;

    private final byte[] bytes;
    private transient @Nullable Model model;

    private SerializedModel(byte[] bytes) {
        this.bytes = bytes;
    }

    /** Loads the bytes immediately, so that a model that executors could not load is rejected on the driver. */
    static SerializedModel of(Model model) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        try {
            model.save(out);
        } catch (IOException exception) {
            throw new UncheckedIOException(exception);
        }
        SerializedModel serializedModel = new SerializedModel(out.toByteArray());
        serializedModel.getModel();
        return serializedModel;
    }

    static InputStream openFile(SparkSession spark, Path path) throws IOException {
        return getFileSystem(spark, path).open(path);
    }

    synchronized Model getModel() {
        try {
            model = model == null ? Model.load(bytes) : model;
            return model;
        } catch (IOException exception) {
            throw new UncheckedIOException(exception.getMessage(), exception);
        }
    }

    void writeFile(SparkSession spark, Path path) throws IOException {
        try (OutputStream out = getFileSystem(spark, path).create(path, false)) {
            out.write(bytes);
        }
    }

    private static FileSystem getFileSystem(SparkSession spark, Path path) throws IOException {
        return path.getFileSystem(spark.sessionState().newHadoopConf());
    }
}
