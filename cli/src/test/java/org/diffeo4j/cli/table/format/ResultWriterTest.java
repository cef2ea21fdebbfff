package org.diffeo4j.cli.table.format;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.StringWriter;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Tests the escaping and number formatting of CSV output. */
class ResultWriterTest {
    @Test
    void writerEscapesFormulasAndPreservesNumbers() throws IOException {
        StringWriter out = new StringWriter();
        ResultWriter writer = new ResultWriter(out, List.of("=name", "a,b", "c", "d"));
        writer.addText("-1").addText("+1").addText("-1+A1").addText("@x").endRow();
        writer.addNumber(2.0)
                .addNumber(0.1f)
                .addNumber(Double.NaN)
                .addText("say \"hi\"")
                .endRow();
        writer.flush();
        assertThat(out).hasToString("'=name,\"a,b\",c,d\n-1,+1,'-1+A1,'@x\n2,0.1,,\"say \"\"hi\"\"\"\n");
    }
}
