package org.diffeo4j.pde;

import java.util.Arrays;

/**
 * The finite-volume stencil of -div(a∇u). The conductance between two cells is that of two half cells in series, which
 * keeps the flux continuous across a discontinuity of a. The conductance to the boundary is that of one half cell.
 *
 * @param square whether the domain is two-dimensional, so that the ends of each grid row are also boundaries
 */
record Stencil(double[][] a, boolean square) {
    Stencil {
        if (a.length == 0 || a[0].length == 0) {
            throw new IllegalArgumentException("the coefficient has no cells");
        }
        for (int i = 0; i < a.length; i++) {
            EllipticOperator.requireFinite("row " + i + " of the coefficient", a[i], a[0].length);
            for (int j = 0; j < a[i].length; j++) {
                if (a[i][j] <= 0) {
                    throw new IllegalArgumentException(
                            "row %d, column %d: the coefficient %s is not positive".formatted(i, j, a[i][j]));
                }
            }
        }
    }

    /** Returns the conductance between each cell of a grid row and the cell in the next row. */
    double[] computeVerticalConductances(int row) {
        double[] conductances = new double[a[0].length];
        Arrays.setAll(conductances, j -> computeConductance(row, j, row + 1, j));
        return conductances;
    }

    /** Returns the diagonal block of A for a grid row, in row-major order. */
    double[] computeDiagonalBlock(int row) {
        int width = a[0].length;
        double[] block = new double[width * width];
        for (int j = 0; j < width; j++) {
            double horizontalSum =
                    square ? computeConductance(row, j, row, j - 1) + computeConductance(row, j, row, j + 1) : 0;
            block[j * width + j] =
                    computeConductance(row, j, row - 1, j) + computeConductance(row, j, row + 1, j) + horizontalSum;
            if (j > 0) {
                block[j * width + j - 1] = -computeConductance(row, j, row, j - 1);
                block[(j - 1) * width + j] = block[j * width + j - 1];
            }
        }
        return block;
    }

    private double computeConductance(int i, int j, int k, int l) {
        double axisCellCount = i == k ? a[0].length : a.length;
        boolean inside = k >= 0 && k < a.length && l >= 0 && l < a[0].length;
        return 2 * axisCellCount * axisCellCount / (1 / a[i][j] + (inside ? 1 / a[k][l] : 0));
    }
}
