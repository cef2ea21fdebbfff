package org.diffeo4j.cli;

import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;

/** Adds "standard output" to the message of a write error, which would otherwise be only "Broken pipe". */
final class StandardOutputStream extends FilterOutputStream {
    StandardOutputStream(OutputStream destination) {
        super(destination);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
        try {
            out.write(bytes, offset, length);
        } catch (IOException e) {
            throw new IOException("cannot write to standard output: " + e.getMessage(), e);
        }
    }
}
