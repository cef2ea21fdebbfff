package org.diffeo4j.internal.stage;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.diffeo4j.internal.layer.Field;
import org.diffeo4j.internal.layer.KernelExpansion;
import org.diffeo4j.internal.layer.LocalField;
import org.diffeo4j.internal.store.Tensor;
import org.diffeo4j.simd.Buffer;
import org.diffeo4j.simd.DenseAlgebra;
import org.diffeo4j.simd.KernelSum;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.PatchIndices;
import org.diffeo4j.simd.RadialKernel;
import org.diffeo4j.simd.Workspace;

/** Younes's equation 12: the velocity of coordinate i is a kernel sum over its neighbors' coordinates only. */
public final class GraphVelocityOperator implements VelocityOperator {
    private record VertexState(PatchIndices neighbors, KernelSum kernelSum, Buffer points) {}

    private final Workspace workspace;
    private final DenseAlgebra dense;
    private final RadialKernel kernel;
    private final List<VertexState> vertices;
    private final Buffer scratch;

    public GraphVelocityOperator(Workspace workspace, RadialKernel kernel, int[][] neighbors) {
        this.workspace = workspace;
        this.kernel = kernel;
        dense = new DenseAlgebra(workspace);
        vertices = Arrays.stream(neighbors)
                .map(neighborIndices -> new VertexState(
                        new PatchIndices(neighbors.length, neighborIndices.length, neighborIndices),
                        new KernelSum(workspace, kernel),
                        workspace.buffer()))
                .toList();
        scratch = workspace.buffer();
    }

    @Override
    public void forward(Matrix points, Matrix momenta, Matrix v) {
        for (int i = 0; i < vertices.size(); i++) {
            VertexState vertex = vertices.get(i);
            Matrix neighborCoordinates = vertex.neighbors.gather(workspace, points, vertex.points);
            vertex.kernelSum.forwardAmong(neighborCoordinates, momenta.columns(i, i + 1), v.columns(i, i + 1));
        }
    }

    @Override
    public void adjoint(Matrix p, Matrix dPoints, Matrix dMomenta) {
        dense.clear(dPoints);
        for (int i = 0; i < vertices.size(); i++) {
            VertexState vertex = vertices.get(i);
            Matrix neighborGradient = scratch.asMatrix(p.rows(), vertex.neighbors.getWidth());
            vertex.kernelSum.adjointAmong(p.columns(i, i + 1), neighborGradient, dMomenta.columns(i, i + 1));
            vertex.neighbors.scatter(workspace, neighborGradient, dPoints);
        }
    }

    @Override
    public Field toField(Matrix controls, Matrix momenta) {
        return new LocalField(IntStream.range(0, vertices.size())
                .mapToObj(i -> {
                    PatchIndices readPatches = vertices.get(i).neighbors;
                    Tensor neighborCoordinates = Tensor.of(readPatches.gather(workspace, controls, scratch));
                    return new LocalField.Component(
                            readPatches,
                            new PatchIndices(vertices.size(), 1, new int[] {i}),
                            new KernelExpansion(kernel, neighborCoordinates, Tensor.of(momenta.columns(i, i + 1))));
                })
                .toList());
    }
}
