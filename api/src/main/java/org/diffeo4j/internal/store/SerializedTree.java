package org.diffeo4j.internal.store;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;

/** A tree serialized in the model file format, for transfer between JVMs. Its tensors must be finite. */
public record SerializedTree(byte[] bytes) implements Serializable {
    public static SerializedTree of(Node tree) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        try {
            ModelFile.write(tree, out);
        } catch (IOException exception) {
            throw new UncheckedIOException(exception);
        }
        return new SerializedTree(out.toByteArray());
    }

    public Node toNode() {
        try {
            return ModelFile.read(bytes);
        } catch (IOException exception) {
            throw new UncheckedIOException(exception);
        }
    }
}
