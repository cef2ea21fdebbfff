package org.diffeo4j.internal.train.ensemble;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.diffeo4j.blas.OpenBlas;
import org.diffeo4j.internal.layer.Affine;
import org.diffeo4j.internal.layer.Chain;
import org.diffeo4j.internal.layer.EmbeddingSum;
import org.diffeo4j.internal.layer.Layer;
import org.diffeo4j.internal.numeric.PointSpacing;
import org.diffeo4j.internal.numeric.RowShuffler;
import org.diffeo4j.internal.optim.Adam;
import org.diffeo4j.internal.optim.Parameter;
import org.diffeo4j.internal.stage.AnchoredFlowStage;
import org.diffeo4j.internal.stage.LinearStage;
import org.diffeo4j.internal.stage.NoiseStage;
import org.diffeo4j.internal.stage.Objective;
import org.diffeo4j.internal.stage.RadialStep;
import org.diffeo4j.internal.stage.Stage;
import org.diffeo4j.internal.store.Tensor;
import org.diffeo4j.simd.DenseAlgebra;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.NonFiniteException;
import org.diffeo4j.simd.Radial;
import org.diffeo4j.simd.RadialKernel;
import org.diffeo4j.simd.SparseRowMap;
import org.diffeo4j.simd.Workspace;
import org.jspecify.annotations.Nullable;

/** Trains column embeddings, a flow and a linear head together, by AdamW on minibatches, and averages the iterates. */
final class FlowMemberTrainer implements MemberTrainer {
    /** The adjoint of a kernel sum has one more column, which then fills whole vectors. */
    private static final int FLOW_DIMENSION = 31;

    private static final int ADDITIVE_DIMENSION = 8;
    private static final int BATCH_ROWS = 128;
    private static final int WARM_UP_STEPS = 20;
    private static final int MIN_STEPS = 100;

    /** Decay and averaging run once in this many steps, at a proportionally larger rate. */
    private static final int AVERAGING_PERIOD = 4;

    private static final int VALIDATION_CHUNK_ROWS = 192;

    private final FlowPreset preset;
    private final MemberData data;
    private final Workspace workspace;
    private final DenseAlgebra dense;
    private final SplittableRandom random;
    private final RowShuffler shuffler;
    private final EmbeddingTables embeddings;
    private final int[] anchorRows;
    private final int[] batchRows;
    private final SparseRowMap lookup;
    private final float[] positions;
    private final Matrix points;
    private final Matrix tableGradient;
    private final List<Stage> body = new ArrayList<>();
    private final LinearStage head;
    private final Objective objective;
    private final List<DecayedParameter> parameters = new ArrayList<>();
    private final Adam adam;
    private final double dropout;
    private final int totalStepCount;
    private int step;

    private record DecayedParameter(Parameter parameter, double decay, Matrix average, Matrix backup) {}

    FlowMemberTrainer(FlowPreset preset, MemberData data) {
        this.preset = preset;
        this.data = data;
        workspace = Workspace.openUnconfined(data.precision(), OpenBlas.getMultiplier());
        dense = new DenseAlgebra(workspace);
        random = new SplittableRandom(data.seed());
        int[] rows = data.fold().trainingRows();
        shuffler = new RowShuffler(rows, random);
        int outputCount = data.trainingSet().target().outputCount();
        int dimension = preset.stepCount() > 0
                ? FLOW_DIMENSION
                : Math.max(ADDITIVE_DIMENSION, Math.min(outputCount, FLOW_DIMENSION));
        int[] sample = Arrays.copyOf(RowShuffler.createShuffledCopy(rows, random), Math.min(rows.length, 20_000));
        embeddings = new EmbeddingTables(
                workspace,
                data.features(),
                data.features().stream()
                        .map(feature -> feature.computeRowFractions(data.foldIndex(), sample))
                        .toList(),
                preset,
                dimension,
                random);
        anchorRows = Arrays.copyOf(sample, Math.min(preset.controlCount(), sample.length));
        batchRows = new int[Math.min(BATCH_ROWS, rows.length)];
        positions = new float[Math.max(VALIDATION_CHUNK_ROWS, anchorRows.length + batchRows.length)];
        points = workspace.matrix(positions.length, dimension);
        tableGradient = workspace.matrix(embeddings.getOffsets()[data.features().size()], dimension);
        lookup = new SparseRowMap(workspace, tableGradient.rows(), positions.length);
        totalStepCount = (int) Math.max(MIN_STEPS, preset.drawFactor() * Math.sqrt(rows.length) / BATCH_ROWS);
        boolean hasLogits = data.trainingSet().loss().hasLogits();
        dropout = preset.dropout() * (hasLogits ? 1 : 0.25);
        Matrix initial = embed(embeddings.forward(), Arrays.copyOf(sample, Math.min(sample.length, 48)), new int[0], 0);
        embeddings.setScale(preset.controlDistance() / PointSpacing.of(initial).pairwiseDistance());
        if (preset.stepCount() > 0) {
            Stage flow = AnchoredFlowStage.createAnchored(
                    workspace,
                    RadialKernel.of(Radial.MATERN1, 1),
                    preset.stepCount(),
                    embed(embeddings.forward(), anchorRows, new int[0], 0),
                    new RadialStep.Rates(
                            preset.momenta().rate(), preset.offsets().rate(), 0));
            body.add(flow);
            for (int k = 0; k < flow.getParameters().size(); k++) {
                addParameter(flow.getParameters().get(k), (k % 2 == 0 ? preset.momenta() : preset.offsets()).decay());
            }
        }
        Matrix weights = workspace
                .matrix(dimension, outputCount)
                .setAll(DoubleStream.generate(random::nextGaussian)
                        .limit((long) dimension * outputCount)
                        .map(x -> x * Math.sqrt(2.0 / dimension) * (hasLogits ? 1 : 0.54))
                        .toArray());
        double headRate = preset.head().rate() * (hasLogits ? 1 : 0.25);
        head = new LinearStage(
                workspace,
                new Affine(
                        Tensor.of(weights),
                        new Tensor(data.precision(), 1, outputCount, data.computeConstantOutputs())),
                headRate,
                headRate,
                0);
        // Evaluation calls the flow directly, so only training has noise.
        objective = new Objective(
                workspace,
                body.stream()
                        .<Stage>map(flow -> new NoiseStage(
                                workspace,
                                flow,
                                batchRows.length,
                                dimension,
                                preset.noise() * (hasLogits ? 1 : 0.7),
                                random))
                        .toList(),
                head,
                data.trainingSet().loss());
        addParameter(head.getParameters().getFirst(), preset.head().decay());
        addParameter(head.getParameters().getLast(), 0);
        addParameter(embeddings.directions, preset.directions().decay());
        addParameter(embeddings.scalarIncrements, preset.scalarIncrements().decay());
        addParameter(embeddings.vectorIncrements, preset.vectorIncrements().decay());
        addParameter(embeddings.categoryRows, preset.categoryRows().decay());
        addParameter(embeddings.gates, 0);
        adam = new Adam(
                workspace, parameters.stream().map(DecayedParameter::parameter).toList(), preset.beta2());
    }

    @Override
    public @Nullable Snapshot trainUntil(double fraction, BooleanSupplier isRunning) {
        try {
            while (step < fraction * totalStepCount) {
                for (int k = 0; k < AVERAGING_PERIOD; k++) {
                    if (!isRunning.getAsBoolean() || !Double.isFinite(runStep())) {
                        return null;
                    }
                }
                decayAndAverage();
            }
            return createSnapshot();
        } catch (NonFiniteException _) {
            return null;
        }
    }

    @Override
    public void close() {
        workspace.close();
    }

    private void addParameter(Parameter parameter, double decay) {
        Matrix value = parameter.value();
        parameters.add(new DecayedParameter(
                parameter,
                decay,
                workspace.matrix(value.rows(), value.columns()),
                workspace.matrix(value.rows(), value.columns())));
    }

    private double runStep() {
        shuffler.fillBatch(batchRows);
        Matrix embedded = embed(embeddings.forward(), anchorRows, batchRows, dropout);
        double loss = objective.forward(
                embedded, data.trainingSet().target(), data.trainingSet().weights(), batchRows, 1.0 / batchRows.length);
        dense.copy(objective.adjoint(), embedded);
        dense.clear(tableGradient);
        lookup.applyTranspose(points, tableGradient);
        embeddings.adjoint(tableGradient);
        adam.applyStep(computeRateFactor());
        step++;
        return loss;
    }

    private double computeRateFactor() {
        double decayed =
                ((double) step / totalStepCount - preset.constantRateFraction()) / (1 - preset.constantRateFraction());
        return Math.min(1, (step + 1.0) / WARM_UP_STEPS)
                * (1 + StrictMath.cos(Math.PI * Math.clamp(decayed, 0, 1)))
                / 2;
    }

    private void decayAndAverage() {
        double rateFactor = AVERAGING_PERIOD * computeRateFactor();
        double[] gates = embeddings.gates.value().toArray();
        Arrays.setAll(
                gates,
                j -> Math.max(
                        0,
                        gates[j]
                                - rateFactor
                                        * preset.gates().rate()
                                        * preset.gates().decay()));
        embeddings.gates.value().setAll(gates);
        // Early in the schedule the window is shorter, so that the initial parameters leave the average.
        double weight = Math.min(1, AVERAGING_PERIOD / Math.min(preset.averagingWindow() * totalStepCount, step / 3.0));
        for (DecayedParameter entry : parameters) {
            Matrix value = entry.parameter.value();
            dense.combineLinearly(
                    1 - rateFactor * entry.parameter.learningRate() * entry.decay, value, 0, value, value);
            dense.combineLinearly(1 - weight, entry.average, weight, value, entry.average);
        }
    }

    /** Returns the embeddings of some anchor rows, followed by those of a batch, whose features may be dropped. */
    private Matrix embed(Matrix tables, int[] anchors, int[] batch, double dropoutRate) {
        int count = anchors.length + batch.length;
        lookup.clear();
        for (int j = 0; j < data.features().size(); j++) {
            gatherPositions(data.getPositions(j), anchors, 0);
            gatherPositions(data.getPositions(j), batch, anchors.length);
            for (int dropped = (int) (dropoutRate * batch.length + random.nextDouble()); dropped > 0; dropped--) {
                positions[random.nextInt(anchors.length, count)] = -1;
            }
            lookup.addInterpolation(
                    embeddings.getOffsets()[j], data.features().get(j).tableRowCount(), positions, count);
        }
        dense.clear(points);
        lookup.apply(tables, points);
        return points.rows(0, count);
    }

    private void gatherPositions(float[] column, int[] rows, int offset) {
        for (int i = 0; i < rows.length; i++) {
            float position = column[rows[i]];
            // The positive part, without a branch.
            positions[offset + i] = (position + Math.abs(position)) / 2;
        }
    }

    private Snapshot createSnapshot() {
        for (DecayedParameter entry : parameters) {
            dense.copy(entry.parameter.value(), entry.backup);
            dense.copy(entry.average, entry.parameter.value());
        }
        Matrix tables = embeddings.forward();
        // A forward pass places the control points.
        body.forEach(flow -> flow.forward(embed(tables, anchorRows, batchRows, 0)));
        List<Layer> flows = body.stream().map(Stage::toLayer).toList();
        Chain chain = new Chain(
                Stream.concat(Stream.of(new EmbeddingSum(embeddings.getOffsets(), Tensor.of(tables))), flows.stream())
                        .toList(),
                head.toLayer());
        int[] rows = data.fold().validationRows();
        int outputCount = chain.head().outputDimension();
        double[] outputs = new double[rows.length * outputCount];
        try (Workspace evaluation = Workspace.open(data.precision(), 1)) {
            UnaryOperator<Matrix> map = new Chain(flows, chain.head()).createBatchMap(evaluation);
            Matrix chunk = evaluation.matrix(VALIDATION_CHUNK_ROWS, points.columns());
            for (int from = 0; from < rows.length; from += VALIDATION_CHUNK_ROWS) {
                Matrix embedded = embed(
                        tables,
                        Arrays.copyOfRange(rows, from, Math.min(rows.length, from + VALIDATION_CHUNK_ROWS)),
                        new int[0],
                        0);
                double[] chunkOutputs = map.apply(chunk.rows(0, embedded.rows()).setAll(embedded.toArray()))
                        .toArray();
                System.arraycopy(chunkOutputs, 0, outputs, from * outputCount, chunkOutputs.length);
            }
        }
        parameters.forEach(entry -> dense.copy(entry.backup, entry.parameter.value()));
        return new Snapshot(() -> chain, outputs);
    }
}
