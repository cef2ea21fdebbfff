package org.diffeo4j.cli.table;

import java.util.ArrayList;
import java.util.List;
import org.diffeo4j.cli.table.format.FormatOptions;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options that override the inferred types and roles of a training file's columns: a picocli mixin. */
public final class TableOptions {
    @Option(names = "--categorical", paramLabel = "COLUMNS", description = "Read these columns as categories.")
    List<String> categoricalColumns = new ArrayList<>();

    @Option(names = "--numeric", paramLabel = "COLUMNS", description = "Read these columns as numbers.")
    List<String> numericColumns = new ArrayList<>();

    @Option(names = "--ignore", paramLabel = "COLUMNS", description = "Leave these columns out.")
    List<String> ignoredColumns = new ArrayList<>();

    @Option(
            names = "--keep",
            paramLabel = "COLUMNS",
            description = "Use these columns even if they look like ids or free text.")
    List<String> retainedColumns = new ArrayList<>();

    @Mixin
    FormatOptions format = new FormatOptions();

    public boolean hasColumnOverrides() {
        return !(categoricalColumns.isEmpty()
                && numericColumns.isEmpty()
                && ignoredColumns.isEmpty()
                && retainedColumns.isEmpty());
    }

    public FormatOptions getFormatOptions() {
        return format;
    }
}
