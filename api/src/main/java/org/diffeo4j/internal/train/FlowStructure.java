package org.diffeo4j.internal.train;

import static org.diffeo4j.internal.settings.SettingCatalog.AFFINE;
import static org.diffeo4j.internal.settings.SettingCatalog.DUMMY_DIMENSIONS;
import static org.diffeo4j.internal.settings.SettingCatalog.EQUIVARIANT;
import static org.diffeo4j.internal.settings.SettingCatalog.GRAPH;
import static org.diffeo4j.internal.settings.SettingCatalog.INVERTIBLE;
import static org.diffeo4j.internal.settings.SettingCatalog.POOLING;

import org.diffeo4j.internal.settings.Settings;
import org.diffeo4j.options.Graph;
import org.jspecify.annotations.Nullable;

/**
 * The architectural options of a flow, beyond steps of a single radial kernel.
 *
 * @param duplicatesInput whether the dimension is doubled, so that each half has the capacity of a non-invertible flow
 * @param equivariant whether the graph's vertices share one kernel, and the head pools them
 * @param pooling the number of pooling regions along each axis
 */
public record FlowStructure(
        boolean invertible,
        boolean duplicatesInput,
        boolean affine,
        @Nullable Graph graph,
        boolean equivariant,
        int pooling) {
    private static final int DEFAULT_POOLING = 4;

    public static FlowStructure of(Settings settings) {
        Graph graph = settings.getOrNull(GRAPH);
        if (graph != null && graph.isRegular() && graph.radius().isEmpty()) {
            graph = graph.withRadius(!settings.get(EQUIVARIANT) ? 1 : graph.height() > 1 ? 2 : 3);
        }
        return new FlowStructure(
                settings.get(INVERTIBLE),
                settings.get(INVERTIBLE) && graph == null && !settings.isSet(DUMMY_DIMENSIONS),
                settings.get(AFFINE),
                graph,
                settings.get(EQUIVARIANT),
                // All positions on a ring are equivalent, so it has one pooling region.
                settings.get(POOLING, graph != null && graph.isRing() ? 1 : DEFAULT_POOLING));
    }

    public void recordSettings(Provenance provenance) {
        if (affine) {
            provenance.put(AFFINE, true);
        }
        if (graph != null) {
            provenance.put(equivariant ? "equivariant" : "graph", graph.label());
            graph.radius().ifPresent(radius -> provenance.put("radius", radius));
        }
        if (equivariant) {
            provenance.put(POOLING, pooling);
        }
    }
}
