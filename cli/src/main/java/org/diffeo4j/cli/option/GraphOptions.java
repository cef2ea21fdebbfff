package org.diffeo4j.cli.option;

import static org.diffeo4j.internal.settings.SettingCatalog.EQUIVARIANT;
import static org.diffeo4j.internal.settings.SettingCatalog.GRAPH;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.diffeo4j.FitBuilder;
import org.diffeo4j.cli.report.ErrorFormatter;
import org.diffeo4j.cli.table.cell.TextUtils;
import org.diffeo4j.internal.settings.SettingRules;
import org.diffeo4j.options.Graph;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

/** Command-line options of the graph and equivariant kernels, which use an adjacency structure over the columns. */
final class GraphOptions {
    private static final Pattern GRID_PATTERN = Pattern.compile("([0-9]{1,6})x([0-9]{1,6})");

    @Option(
            names = "--graph",
            paramLabel = "SHAPE",
            converter = GraphConverter.class,
            description = "Use a graph kernel: chain, ring, a grid such as 28x28, or a file of adjacency lists.")
    @Nullable
    Graph graph;

    @Option(
            names = "--equivariant",
            paramLabel = "SHAPE",
            converter = GraphConverter.class,
            description = "Share one kernel among the cells of a chain, a ring or a grid such as 28x28.")
    @Nullable
    Graph equivariant;

    @Option(names = "--radius", paramLabel = "N", description = "The neighborhood radius, in nodes.")
    @Nullable
    Integer radius;

    void applyTo(FitBuilder<?> builder) {
        if (graph != null && equivariant != null) {
            throw new IllegalArgumentException("--graph and --equivariant are mutually exclusive; pass only one");
        }
        if (radius != null && graph == null && equivariant == null) {
            throw new IllegalArgumentException("--radius requires --graph or --equivariant");
        }
        SettingOptions.setIfPresent(graph, shape -> builder.set(GRAPH, applyRadius(shape)));
        SettingOptions.setIfPresent(
                equivariant,
                shape -> builder.set(EQUIVARIANT, true).set(GRAPH, SettingRules.requireRegular(applyRadius(shape))));
    }

    private Graph applyRadius(Graph shape) {
        return radius == null ? shape : shape.withRadius(radius);
    }

    static final class GraphConverter implements ITypeConverter<Graph> {
        @Override
        public Graph convert(String text) {
            Matcher gridMatcher = GRID_PATTERN.matcher(text);
            try {
                return switch (text) {
                    case "chain" -> Graph.chain();
                    case "ring" -> Graph.ring();
                    case String _
                    when gridMatcher.matches() ->
                        Graph.grid(Integer.parseInt(gridMatcher.group(1)), Integer.parseInt(gridMatcher.group(2)));
                    default -> parseAdjacencyLists(Files.readAllLines(Path.of(text)));
                };
            } catch (IOException exception) {
                throw new TypeConversionException(
                        TextUtils.quote(text) + " is not chain, ring, a grid such as 28x28, or a readable text file");
            } catch (IllegalArgumentException exception) {
                throw new TypeConversionException(ErrorFormatter.formatError(exception));
            }
        }

        private static Graph parseAdjacencyLists(List<String> lines) {
            int[][] neighbors = new int[lines.size()][];
            for (int node = 0; node < neighbors.length; node++) {
                List<String> tokens = Pattern.compile("[,\\s]+")
                        .splitAsStream(lines.get(node))
                        .filter(token -> !token.isEmpty())
                        .toList();
                if (!tokens.stream().allMatch(token -> token.matches("[0-9]{1,9}"))) {
                    throw new IllegalArgumentException(
                            "line " + (node + 1)
                                    + " is not an adjacency list; expected 0-based input column indices, separated by commas or spaces");
                }
                neighbors[node] = tokens.stream().mapToInt(Integer::parseInt).toArray();
            }
            return Graph.of(neighbors);
        }
    }
}
