package org.diffeo4j.cli.table.format;

import java.io.IOException;
import java.io.PushbackReader;
import java.io.Reader;

/**
 * A text source whose first lines can be inspected without consuming them, even on a pipe.
 *
 * @param prefix the first complete lines
 * @param reader the entire text, including the prefix
 */
public record TextSource(String prefix, Reader reader) implements TableSource {
    private static final int MAX_PREFIX_LINES = 200;
    private static final int MAX_PREFIX_CHARS = 1 << 22;
    private static final char BYTE_ORDER_MARK = 0xFEFF;

    static TextSource of(Reader source) throws IOException {
        StringBuilder buffered = new StringBuilder();
        char[] block = new char[8192];
        int lineCount = 0;
        int prefixEnd = 0;
        while (lineCount < MAX_PREFIX_LINES && buffered.length() < MAX_PREFIX_CHARS) {
            int charCount = source.read(block);
            if (charCount < 0) {
                prefixEnd = buffered.length();
                break;
            }
            // The prefix ends at a fixed line, so that it does not depend on the pipe's read sizes.
            for (int i = 0; i < charCount && lineCount < MAX_PREFIX_LINES; i++) {
                if (block[i] == '\n' || block[i] == '\r') {
                    lineCount++;
                    prefixEnd = buffered.length() + i + 1;
                }
            }
            buffered.append(block, 0, charCount);
        }
        int start = !buffered.isEmpty() && buffered.charAt(0) == BYTE_ORDER_MARK ? 1 : 0;
        PushbackReader reader = new PushbackReader(source, buffered.length() + 1);
        reader.unread(buffered.substring(start).toCharArray());
        return new TextSource(buffered.substring(start, prefixEnd > 0 ? prefixEnd : buffered.length()), reader);
    }

    @Override
    public RowCursor openCursor(TableLayout layout) {
        return layout.isLibsvm()
                ? new LibsvmRowCursor(reader, layout.columnNames())
                : new DelimitedRowCursor(reader, layout);
    }

    @Override
    public void close() throws IOException {
        reader.close();
    }
}
