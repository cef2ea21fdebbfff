package org.diffeo4j.perf.data;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.diffeo4j.perf.support.Json;
import picocli.CommandLine.Help.Visibility;
import picocli.CommandLine.Option;
import tools.jackson.core.type.TypeReference;

/** The public data directory, set by the option {@code --data}. perf/README.md describes its layout. */
public final class DataDirectory {
    @Option(
            names = "--data",
            paramLabel = "DIR",
            required = true,
            showDefaultValue = Visibility.NEVER,
            description = "The directory of public data; see perf/README.md.")
    Path root = Path.of("");

    public Path resolve(String name) {
        return root.resolve(name);
    }

    /** Returns the tables in the order of peers.json. */
    public List<PublicTable> listTables() throws IOException {
        Map<String, Entry> entries = Json.MAPPER.readValue(
                Files.readString(resolve("peers.json")), new TypeReference<LinkedHashMap<String, Entry>>() {});
        return entries.entrySet().stream()
                .map(entry -> entry.getValue().toTable(resolve("tables").resolve(entry.getKey())))
                .toList();
    }

    public PublicTable getTable(String name) throws IOException {
        List<PublicTable> tables = listTables();
        return tables.stream()
                .filter(table -> table.getName().equals(name))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("no table is named \"" + name + "\"; use one of "
                        + tables.stream().map(PublicTable::getName).toList()));
    }

    private record Entry(String task, int testRows, Map<String, Score> peers) {
        PublicTable toTable(Path directory) {
            return new PublicTable(directory, task, testRows, peers);
        }
    }
}
