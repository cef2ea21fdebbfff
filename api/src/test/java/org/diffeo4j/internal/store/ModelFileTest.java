package org.diffeo4j.internal.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.diffeo4j.simd.Precision.FLOAT32;
import static org.diffeo4j.simd.Precision.FLOAT64;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.DoubleStream;
import org.diffeo4j.simd.Matrix;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectMapper;

/** Tests the serialization of model trees and tensors. */
class ModelFileTest {
    @Test
    void treeRoundTripsToIdenticalBytes() throws IOException {
        byte[] fileBytes = ModelFileFixtures.serializeTree(ModelFileFixtures.createModelTree());
        Node tree = ModelFile.read(fileBytes);

        assertThat(tree.getString("kind")).isEqualTo("classifier");
        assertThat(tree.getLong("seed")).isEqualTo(Long.MIN_VALUE);
        assertThat(tree.getNode("settings").getDouble("scale")).isEqualTo(2);
        assertThat(tree.getNode("settings").getBoolean("whiten")).isTrue();
        assertThat(tree.getStrings("classes")).isEqualTo(ModelFileFixtures.LABELS);
        List<Node> chain = tree.getNodes("chain");
        assertThat(chain.get(0).getTensor("weights").values()).containsExactly(0.1, 1e300);
        assertThat(chain.get(1).getTensors("momenta").getFirst().values()).containsExactly(0.1f, -2, 3);
        assertThat(tree.containsKey("absent")).isFalse();
        assertThat(ModelFileFixtures.serializeTree(tree)).isEqualTo(fileBytes);
    }

    @Test
    void doublesRoundTripExactly() throws IOException {
        double[] values = DoubleStream.concat(
                        DoubleStream.of(-0.0, 1, Double.MIN_VALUE, Double.NaN, Double.NEGATIVE_INFINITY),
                        new Random(1).longs(2000).mapToDouble(Double::longBitsToDouble))
                .toArray();
        Node tree = ModelFile.read(
                ModelFileFixtures.serializeTree(new Node().put("values", values).put("none", new double[0])));
        assertThat(tree.getDoubles("values")).isEqualTo(values);
        assertThat(tree.getDoubles("none")).isEmpty();
    }

    @Test
    void writeProducesSafetensorsLayout() throws IOException {
        byte[] fileBytes = ModelFileFixtures.serializeTree(ModelFileFixtures.createModelTree());
        String text = ModelFileFixtures.extractHeader(fileBytes);
        JsonNode header = new ObjectMapper().readTree(text);

        assertThat(text.length() % 8).isZero();
        assertThat(header.get("__metadata__")).allMatch(JsonNode::isString);
        assertThat(header.get("chain.1.momenta.0"))
                .hasToString("{\"dtype\":\"F32\",\"shape\":[1,3],\"data_offsets\":[16,28]}");
        ByteBuffer data =
                ByteBuffer.wrap(fileBytes).position(8 + text.length()).slice().order(ByteOrder.LITTLE_ENDIAN);
        assertThat(data.remaining()).isEqualTo(28);
        assertThat(data.getDouble(8)).isEqualTo(1e300);
        assertThat(data.getFloat(20)).isEqualTo(-2);
        assertThat(ModelFileFixtures.withHeader(fileBytes, text)).isEqualTo(fileBytes);
    }

    @Test
    void writeRejectsNonFiniteAndOversizedTensors() {
        Tensor overflowing = new Tensor(FLOAT32, 1, 2, new double[] {0, 1e300});
        assertThatThrownBy(() -> ModelFileFixtures.serializeTree(new Node().put("w", overflowing)))
                .hasMessageContaining("tensor \"w\", row 0, column 1");
        List<Tensor> oversizedTensors = Collections.nCopies(1024, new Tensor(FLOAT64, 1024, 128, new double[1 << 17]));
        assertThatThrownBy(() -> ModelFileFixtures.serializeTree(new Node().putTensors("w", oversizedTensors)))
                .hasMessageContaining("1 GiB");
    }

    @Test
    void nodeErrorMessagesContainKey() {
        Node tree = ModelFileFixtures.createModelTree();
        assertThatThrownBy(() -> tree.getLong("steps")).hasMessageContainingAll("\"steps\" is missing", "seed");
        assertThatThrownBy(() -> tree.getLong("kind"))
                .hasMessageContaining("\"kind\" must be a Long, but was a String");
        assertThatThrownBy(() -> tree.getStrings("chain"))
                .hasMessageContaining("\"chain\" must be a String, but was a Node");
        assertThatThrownBy(() -> tree.getInt("seed")).hasMessageContaining("32 bits");
        assertThatThrownBy(() -> tree.put("a.b", 1)).hasMessageContaining("cannot be a key");
        assertThatThrownBy(() -> tree.put("seed", 1)).hasMessageContaining("twice");
    }

    @Test
    void tensorCopyRequiresMatchingShape() {
        Matrix matrix = Matrix.copyOf(Arena.ofAuto(), FLOAT32, new double[][] {{1, 2, 3}, {4, 5, 6}});
        Tensor tensor = Tensor.of(matrix.transpose());
        assertThat(tensor.copyTo(Matrix.allocate(Arena.ofAuto(), FLOAT64, 3, 2)).toArray())
                .containsExactly(1, 4, 2, 5, 3, 6);
        assertThatThrownBy(() -> tensor.copyTo(matrix)).hasMessageContaining("3 x 2 tensor");
        assertThatThrownBy(() -> new Tensor(FLOAT32, 65_536, 65_536, new double[0]))
                .hasMessageContaining("0 values");
    }
}
