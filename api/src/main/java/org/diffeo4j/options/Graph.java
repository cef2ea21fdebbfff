package org.diffeo4j.options;

import java.util.Arrays;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import org.diffeo4j.internal.util.ArgumentChecks;

/** An immutable neighborhood structure on a table's input columns. Cell i of the graph is input column i. */
public final class Graph {
    private static final int MAX_RADIUS = 100;

    private enum Topology {
        CHAIN,
        RING,
        GRID,
        LIST
    }

    private final Topology topology;
    private final int height;
    private final int width;
    private final int[][] adjacencyLists;

    /** 0 if the learner selects the radius. */
    private final int radius;

    private Graph(Topology topology, int height, int width, int[][] adjacencyLists, int radius) {
        this.topology = topology;
        this.height = height;
        this.width = width;
        this.adjacencyLists = adjacencyLists;
        this.radius = radius;
    }

    /** Returns a path graph of any length, such as the samples of a signal. */
    public static Graph chain() {
        return new Graph(Topology.CHAIN, 1, 0, new int[0][], 0);
    }

    /** Returns a cycle graph of any length. */
    public static Graph ring() {
        return new Graph(Topology.RING, 1, 0, new int[0][], 0);
    }

    /**
     * Returns a grid whose cells are in row-major order, such as the pixels of an image.
     *
     * @throws IllegalArgumentException if a size is less than 1, or their product exceeds {@link Integer#MAX_VALUE}
     */
    public static Graph grid(int height, int width) {
        if (height < 1 || width < 1 || (long) height * width > Integer.MAX_VALUE) {
            throw new IllegalArgumentException(
                    "height and width must be at least 1, with a product that fits an int, but were " + height + " x "
                            + width);
        }
        return new Graph(Topology.GRID, height, width, new int[0][], 0);
    }

    /**
     * Returns a graph with the given adjacency lists, which are copied. Every cell is also its own neighbor.
     *
     * @param neighbors for each cell, the zero-based indices of its neighbors
     * @throws IllegalArgumentException if an index is negative or not less than the number of cells
     */
    public static Graph of(int[][] neighbors) {
        int[][] adjacencyLists = new int[neighbors.length][];
        for (int cell = 0; cell < adjacencyLists.length; cell++) {
            for (int neighbor : neighbors[cell]) {
                if (neighbor < 0 || neighbor >= adjacencyLists.length) {
                    throw new IllegalArgumentException("cell %d has the neighbour %d, but the cells are 0 to %d"
                            .formatted(cell, neighbor, adjacencyLists.length - 1));
                }
            }
            adjacencyLists[cell] = IntStream.concat(Arrays.stream(neighbors[cell]), IntStream.of(cell))
                    .distinct()
                    .toArray();
        }
        return new Graph(Topology.LIST, 1, adjacencyLists.length, adjacencyLists, 0);
    }

    /**
     * Returns a copy of this chain, ring or grid with the given neighborhood radius.
     *
     * @param newRadius the maximum distance of a neighbor along each axis, in cells, in [1, 100]
     * @throws IllegalArgumentException if the radius is out of range, or the graph is not {@link #isRegular regular}
     */
    public Graph withRadius(int newRadius) {
        if (!isRegular()) {
            throw new IllegalArgumentException(
                    "a radius requires a chain, ring or grid; extend the adjacency lists instead");
        }
        return new Graph(
                topology,
                height,
                width,
                adjacencyLists,
                ArgumentChecks.requireInRange("the radius", newRadius, 1, MAX_RADIUS));
    }

    /** Returns the radius set by {@link #withRadius}, or an empty value if the learner selects it. */
    public OptionalInt radius() {
        return radius == 0 ? OptionalInt.empty() : OptionalInt.of(radius);
    }

    /** Returns whether this is a chain, ring or grid, on which translations are defined. */
    public boolean isRegular() {
        return topology != Topology.LIST;
    }

    /** Returns whether this graph was created by {@link #ring}. */
    public boolean isRing() {
        return topology == Topology.RING;
    }

    /** Returns the number of rows of a grid, or 1 for any other graph. */
    public int height() {
        return height;
    }

    /**
     * Returns the distinct neighbors of each cell, including the cell itself. The default radius is 1, and only a ring
     * wraps around.
     *
     * @param cellCount the number of cells
     * @throws IllegalArgumentException if this is a grid or adjacency list with a different number of cells
     */
    public int[][] neighbours(int cellCount) {
        return Arrays.stream(
                        isRegular()
                                ? createPatches(cellCount, Math.max(1, radius), 1, isRing())
                                : getAdjacencyLists(cellCount))
                .map(list -> Arrays.stream(list).distinct().toArray())
                .toArray(int[][]::new);
    }

    /**
     * Returns the cell indices of an equally shaped patch centered on each cell. A ring or grid wraps around, and a
     * chain repeats its end cells.
     *
     * @param cellCount the number of cells
     * @param patchRadius the number of patch elements on each side of the center
     * @param stride the distance between patch elements, in cells
     * @throws IllegalArgumentException if this is a grid with a different number of cells
     * @throws IllegalStateException if the graph is not {@link #isRegular regular}
     */
    public int[][] patches(int cellCount, int patchRadius, int stride) {
        if (!isRegular()) {
            throw new IllegalStateException("only a chain, ring or grid has patches");
        }
        return createPatches(cellCount, patchRadius, stride, topology != Topology.CHAIN);
    }

    private int[][] getAdjacencyLists(int cellCount) {
        requireCellCount(cellCount);
        return adjacencyLists;
    }

    private int[][] createPatches(int cellCount, int patchRadius, int stride, boolean wrap) {
        requireCellCount(cellCount);
        int columnCount = cellCount / height, verticalRadius = height > 1 ? patchRadius : 0;
        int[][] patches = new int[cellCount][];
        Arrays.setAll(
                patches,
                cell -> IntStream.rangeClosed(-verticalRadius, verticalRadius)
                        .map(dy -> columnCount * resolveIndex(cell / columnCount + dy * stride, height, wrap))
                        .flatMap(rowOffset -> IntStream.rangeClosed(-patchRadius, patchRadius)
                                .map(dx ->
                                        rowOffset + resolveIndex(cell % columnCount + dx * stride, columnCount, wrap)))
                        .toArray());
        return patches;
    }

    private static int resolveIndex(int index, int size, boolean wrap) {
        return wrap ? Math.floorMod(index, size) : Math.clamp(index, 0, size - 1);
    }

    private void requireCellCount(int cellCount) {
        if ((topology == Topology.GRID || topology == Topology.LIST) && height * width != cellCount) {
            throw new IllegalArgumentException("the graph has " + height * width + " cells, but the rows have "
                    + cellCount + " input columns; the counts must be equal");
        }
    }

    /**
     * Returns the topology in command-line format, such as {@code 28x28}. An adjacency list is identified by a hash.
     */
    public String label() {
        return switch (topology) {
            case CHAIN -> "chain";
            case RING -> "ring";
            case GRID -> height + "x" + width;
            case LIST -> "list %08x".formatted(Arrays.deepHashCode(adjacencyLists));
        };
    }

    @Override
    public String toString() {
        return radius == 0 ? label() : label() + " of radius " + radius;
    }
}
