package org.diffeo4j.cli.report;

import java.io.StringWriter;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.ObjectWriteContext;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.json.JsonWriteFeature;

/** Evaluation metrics that can be formatted as text or JSON. */
public interface EvaluationReport {
    String toText();

    void writeJsonFields(JsonGenerator json);

    /**
     * Returns a single-line JSON object. Non-ASCII characters are escaped, so a label cannot inject terminal control
     * sequences.
     */
    default String toJson() {
        StringWriter buffer = new StringWriter();
        JsonFactory factory =
                JsonFactory.builder().enable(JsonWriteFeature.ESCAPE_NON_ASCII).build();
        try (JsonGenerator json = factory.createGenerator(ObjectWriteContext.empty(), buffer)) {
            json.writeStartObject();
            writeJsonFields(json);
            json.writeEndObject();
        }
        return buffer + "\n";
    }
}
