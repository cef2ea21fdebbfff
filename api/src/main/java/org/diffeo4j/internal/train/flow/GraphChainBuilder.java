package org.diffeo4j.internal.train.flow;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntFunction;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import org.diffeo4j.internal.dataset.EncodedRows;
import org.diffeo4j.internal.layer.Affine;
import org.diffeo4j.internal.layer.LocalField;
import org.diffeo4j.internal.layer.Padding;
import org.diffeo4j.internal.loss.Target;
import org.diffeo4j.internal.numeric.ControlPointSelector;
import org.diffeo4j.internal.stage.LinearStage;
import org.diffeo4j.internal.stage.LocalFieldStage;
import org.diffeo4j.internal.stage.NoiseStage;
import org.diffeo4j.internal.stage.PaddingStage;
import org.diffeo4j.internal.stage.PoolingStage;
import org.diffeo4j.internal.stage.Stage;
import org.diffeo4j.internal.store.Tensor;
import org.diffeo4j.internal.util.MemoryCheck;
import org.diffeo4j.options.Controls;
import org.diffeo4j.options.Graph;
import org.diffeo4j.simd.DenseAlgebra;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.PatchIndices;
import org.diffeo4j.simd.RadialKernel;
import org.diffeo4j.simd.Workspace;

/**
 * Builds the untrained chain for columns that are the vertices of a graph: padding, one {@link LocalFieldStage} per
 * step, pooling if the flow is equivariant, and a linear head. Each vertex has several channels: its value and its dummy
 * dimensions. Channel k of vertex i has the index k · vertexCount + i. Lengths are in units of the distance between
 * patches.
 */
final class GraphChainBuilder {
    /** The number of rows whose mean is subtracted from the pooled features. */
    private static final int REFERENCE_ROW_COUNT = 4;

    /** The maximum number of rows from which control patches are selected. */
    private static final int MAX_CANDIDATE_ROWS = 256;

    private static final int MAX_CANDIDATE_PATCHES = 1 << 15;

    /** In units of the kernel scale. Control points that coincide in the dummy channels would never separate. */
    private static final double JITTER = 0.3;

    private final Workspace workspace;
    private final FlowHyperparameters hyperparameters;
    private final Graph graph;
    private final boolean equivariant;
    private final int vertexCount;
    private final int channelCount;

    /** Has a fixed seed, because all replicas of a chain must have the same initial control points. */
    private final SplittableRandom controlRandom = new SplittableRandom(0);

    GraphChainBuilder(Workspace workspace, FlowHyperparameters hyperparameters, Graph graph, int vertexCount) {
        this.workspace = workspace;
        this.hyperparameters = hyperparameters;
        this.graph = graph;
        this.vertexCount = vertexCount;
        equivariant = hyperparameters.structure().equivariant();
        channelCount = 1 + hyperparameters.dummyDimensions();
        CoordinateRange.requireSplittableDimension(hyperparameters.structure(), channelCount);
    }

    /** The arguments are those of {@link TrainableChain#of}. */
    TrainableChain buildChain(
            EncodedRows data, Target target, Matrix anchors, int batchSize, long rowCount, RandomGenerator random) {
        int referenceCount = equivariant ? Math.min(REFERENCE_ROW_COUNT, anchors.rows()) : 0;
        MemoryCheck.requireAvailable(
                "the flow",
                4.0
                        * hyperparameters.stepCount()
                        * (batchSize + referenceCount)
                        * vertexCount
                        * workspace.precision().bytes()
                        * ((double) channelCount * getNeighbors(0)[0].length + hyperparameters.controlCount()),
                "use a smaller batch or radius, or fewer steps, controls or dummy dimensions");
        int sampleSize = Math.min(
                data.sampleRows().length, Math.clamp(MAX_CANDIDATE_PATCHES / vertexCount, 8, MAX_CANDIDATE_ROWS));
        Matrix sample = equivariant ? data.copyRows(workspace, Arrays.copyOf(data.sampleRows(), sampleSize)) : anchors;
        Padding padding = new Padding(vertexCount, vertexCount * channelCount, 1 / estimatePatchDistance(sample));
        Matrix padded = padding.createBatchMap(workspace).apply(sample);
        Stage paddingStage = new PaddingStage(workspace, padding, anchors.rows() - referenceCount);
        List<Stage> body = new ArrayList<>();
        body.add(
                hyperparameters.noise() == 0
                        ? paddingStage
                        : new NoiseStage(
                                workspace, paddingStage, batchSize, vertexCount, hyperparameters.noise(), random));
        for (int t = 0; t < hyperparameters.stepCount(); t++) {
            body.add(new LocalFieldStage(
                    workspace,
                    createField(t, padded),
                    0,
                    hyperparameters.stepCount(),
                    hyperparameters.energyWeight() / rowCount));
        }
        int positionCount = vertexCount;
        if (equivariant) {
            int[] regions = assignRegions();
            int regionCount = Arrays.stream(regions).max().orElseThrow() + 1;
            int[] featureIndices = IntStream.range(0, vertexCount * channelCount)
                    .map(k -> k / vertexCount * regionCount + regions[k % vertexCount])
                    .toArray();
            body.add(new PoolingStage(
                    workspace,
                    new PatchIndices(regionCount * channelCount, featureIndices.length, featureIndices),
                    Math.sqrt((double) regionCount / vertexCount),
                    referenceCount));
            positionCount = regionCount;
        }
        return new TrainableChain(body, createHead(positionCount, target.outputCount(), rowCount, random));
    }

    /** Initializes the weights of the dummy channels only, as for the default head, scaled by 1 / √positionCount. */
    private LinearStage createHead(int positionCount, int outputCount, long rowCount, RandomGenerator random) {
        Matrix weights = workspace.matrix(positionCount * channelCount, outputCount);
        double weightScale = 1 / Math.sqrt(positionCount);
        for (int k = positionCount; k < weights.rows(); k++) {
            for (int output = 0; output < outputCount; output++) {
                weights.set(k, output, weightScale * random.nextGaussian());
            }
        }
        double learningRate = TrainableChain.HEAD_LEARNING_RATE;
        return new LinearStage(
                workspace,
                Affine.ofWeights(weights),
                learningRate * weightScale,
                learningRate,
                hyperparameters.ridge() / rowCount);
    }

    private LocalField createField(int t, Matrix sample) {
        // The dummy channels are zero before the first step, so it reads channel 0 only.
        CoordinateRange readRange = t == 0
                ? new CoordinateRange(0, 1)
                : CoordinateRange.getReadRange(hyperparameters.structure(), t - 1, channelCount);
        CoordinateRange updateRange = t == 0 && hyperparameters.structure().invertible()
                ? new CoordinateRange(1, channelCount)
                : CoordinateRange.getUpdateRange(hyperparameters.structure(), Math.max(0, t - 1), channelCount);
        int[][] neighbors = getNeighbors(t);
        List<int[]> groups = equivariant
                ? List.of(IntStream.range(0, vertexCount).toArray())
                : IntStream.range(0, vertexCount)
                        .mapToObj(vertex -> new int[] {vertex})
                        .toList();
        List<LocalField.Component> components = new ArrayList<>();
        for (int[] group : groups) {
            PatchIndices readPatches = createPatches(group, vertex -> neighbors[vertex], readRange);
            Tensor controls = selectControls(readPatches, sample);
            int[] coordinates = readPatches.getCoordinates();
            for (int index = 0; index < controls.values().length; index++) {
                if (coordinates[index % readPatches.getWidth()] >= vertexCount) {
                    controls.values()[index] += JITTER
                            * hyperparameters.scale()
                            * controlRandom.nextGaussian()
                            / Math.sqrt(readPatches.getWidth());
                }
            }
            RadialKernel kernel = RadialKernel.of(hyperparameters.kernel(), hyperparameters.scale());
            components.add(LocalFieldStage.createZeroComponent(
                    readPatches, createPatches(group, vertex -> new int[] {vertex}, updateRange), kernel, controls));
        }
        return new LocalField(components);
    }

    /** Later steps of an equivariant flow read fewer vertices, with several channels each, at increasing dilation. */
    private int[][] getNeighbors(int t) {
        if (!equivariant) {
            return graph.neighbours(vertexCount);
        }
        int radius = graph.radius().orElseThrow();
        return t == 0 ? graph.patches(vertexCount, radius, 1) : graph.patches(vertexCount, 1, radius << ((t - 1) % 3));
    }

    private PatchIndices createPatches(int[] group, IntFunction<int[]> neighborFunction, CoordinateRange channelRange) {
        int[] coordinates = Arrays.stream(group)
                .flatMap(vertex -> channelRange
                        .streamIndices()
                        .flatMap(k ->
                                Arrays.stream(neighborFunction.apply(vertex)).map(c -> k * vertexCount + c)))
                .toArray();
        return new PatchIndices(vertexCount * channelCount, coordinates.length / group.length, coordinates);
    }

    /** A per-vertex kernel uses that vertex's patch of each control row; a shared kernel uses k-means++ patches. */
    private Tensor selectControls(PatchIndices readPatches, Matrix sample) {
        Matrix candidates = readPatches.gather(workspace, sample, workspace.buffer());
        if (!equivariant) {
            return Tensor.of(candidates);
        }
        int[] candidateIndices = IntStream.range(0, candidates.rows()).toArray();
        int[] distinctIndices = ControlPointSelector.selectRows(
                workspace,
                Controls.KMEANS_PLUS_PLUS,
                hyperparameters.controlCount(),
                candidates,
                candidateIndices,
                candidateIndices,
                controlRandom);
        int[] selectedIndices = IntStream.range(0, hyperparameters.controlCount())
                .map(k -> k < distinctIndices.length ? distinctIndices[k] : controlRandom.nextInt(candidates.rows()))
                .toArray();
        Matrix controls = workspace.matrix(selectedIndices.length, candidates.columns());
        new DenseAlgebra(workspace).gatherRows(candidates, selectedIndices, controls);
        return Tensor.of(controls);
    }

    /** Returns a weighted RMS distance between two patches, in which larger distances have more weight. */
    private double estimatePatchDistance(Matrix sample) {
        double[][] sampleRows = sample.toRows();
        int[][] neighbors = getNeighbors(0);
        double sumOfSquares = 0, sumOfFourthPowers = 0;
        for (int i = 0; i < sampleRows.length; i++) {
            double[] row = sampleRows[i], nextRow = sampleRows[(i + 1) % sampleRows.length];
            for (int[] patch : neighbors) {
                double squaredDistance = Arrays.stream(patch)
                        .mapToDouble(k -> (row[k] - nextRow[k]) * (row[k] - nextRow[k]))
                        .sum();
                sumOfSquares += squaredDistance;
                sumOfFourthPowers += squaredDistance * squaredDistance;
            }
        }
        // Weighting each squared distance by itself suppresses the background, which dominates a sparse signal.
        return sumOfFourthPowers > 0 ? Math.sqrt(sumOfFourthPowers / sumOfSquares) : 1;
    }

    /** Returns the index of each vertex's pooling region. */
    private int[] assignRegions() {
        int height = graph.height(), width = vertexCount / height;
        int regionRowCount = Math.min(height, hyperparameters.structure().pooling()),
                regionColumnCount = Math.min(width, hyperparameters.structure().pooling());
        return IntStream.range(0, vertexCount)
                .map(vertex -> vertex / width * regionRowCount / height * regionColumnCount
                        + (int) ((long) (vertex % width) * regionColumnCount / width))
                .toArray();
    }
}
