package org.diffeo4j.internal.store;

import java.io.StringWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.ObjectWriteContext;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.StreamWriteConstraints;
import tools.jackson.core.StreamWriteFeature;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.json.JsonWriteFeature;

/** Converts between JSON text and nodes without tensors. Output is escaped to ASCII, so that any string round-trips. */
final class JsonCodec {
    /** Parsing is recursive, and must not overflow a small stack. */
    private static final int MAX_DEPTH = 64;

    private static final JsonFactory FACTORY = JsonFactory.builder()
            .enable(JsonWriteFeature.ESCAPE_NON_ASCII)
            // The bytes of a model must not depend on Jackson's defaults, so numbers use Double.toString.
            .disable(StreamWriteFeature.USE_FAST_DOUBLE_WRITER)
            .disable(JsonWriteFeature.ESCAPE_FORWARD_SLASHES)
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNestingDepth(MAX_DEPTH)
                    .maxStringLength(SafetensorsFormat.MAX_HEADER_BYTES)
                    .build())
            .streamWriteConstraints(
                    StreamWriteConstraints.builder().maxNestingDepth(MAX_DEPTH).build())
            .build();

    private JsonCodec() {}

    static String format(Node node) {
        StringWriter text = new StringWriter();
        try (JsonGenerator generator = FACTORY.createGenerator(ObjectWriteContext.empty(), text)) {
            writeValue(node, generator);
        } catch (JacksonException exception) {
            throw new IllegalArgumentException(
                    "the model exceeds the maximum nesting depth of " + MAX_DEPTH, exception);
        }
        return text.toString();
    }

    static Node parse(String text) {
        try (JsonParser parser = FACTORY.createParser(ObjectReadContext.empty(), text)) {
            if (parser.nextToken() != JsonToken.START_OBJECT) {
                throw new IllegalArgumentException("its JSON is not an object");
            }
            Node node = readObject(parser);
            if (parser.nextToken() != null) {
                throw new IllegalArgumentException("its JSON has trailing content");
            }
            return node;
        } catch (JacksonException exception) {
            throw new IllegalArgumentException("its JSON is malformed", exception);
        }
    }

    private static void writeValue(Object value, JsonGenerator generator) {
        switch (value) {
            case Node node -> {
                generator.writeStartObject();
                for (Map.Entry<String, Object> entry : node.getEntries().entrySet()) {
                    generator.writeName(entry.getKey());
                    writeValue(entry.getValue(), generator);
                }
                generator.writeEndObject();
            }
            case List<?> list -> {
                generator.writeStartArray();
                for (Object item : list) {
                    writeValue(item, generator);
                }
                generator.writeEndArray();
            }
            case Long number -> generator.writeNumber(number);
            case Double number -> generator.writeNumber(number);
            case Boolean flag -> generator.writeBoolean(flag);
            default -> generator.writeString((String) value);
        }
    }

    private static Object readValue(JsonParser parser) {
        return switch (parser.currentToken()) {
            case START_OBJECT -> readObject(parser);
            case START_ARRAY -> readArray(parser);
            case VALUE_STRING -> parser.getString();
            case VALUE_NUMBER_INT -> parser.getLongValue();
            case VALUE_NUMBER_FLOAT -> parser.getDoubleValue();
            case VALUE_TRUE, VALUE_FALSE -> parser.getBooleanValue();
            default ->
                throw new IllegalArgumentException("its JSON contains the unsupported value " + parser.getString());
        };
    }

    private static Node readObject(JsonParser parser) {
        Node node = new Node();
        for (String key = parser.nextName(); key != null; key = parser.nextName()) {
            parser.nextToken();
            node.putUnchecked(key, readValue(parser));
        }
        return node;
    }

    private static List<Object> readArray(JsonParser parser) {
        List<Object> list = new ArrayList<>();
        while (parser.nextToken() != JsonToken.END_ARRAY) {
            list.add(readValue(parser));
        }
        return list;
    }
}
