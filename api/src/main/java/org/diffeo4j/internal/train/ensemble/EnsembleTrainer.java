package org.diffeo4j.internal.train.ensemble;

import static org.diffeo4j.internal.settings.SettingCatalog.MEMBERS;
import static org.diffeo4j.internal.settings.SettingCatalog.TARGET_UNIT;
import static org.diffeo4j.internal.settings.SettingCatalog.THREADS;
import static org.diffeo4j.internal.settings.SettingCatalog.TIME_COLUMN;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.diffeo4j.internal.dataset.TableColumns;
import org.diffeo4j.internal.dataset.TrainingSet;
import org.diffeo4j.internal.encode.Encoder;
import org.diffeo4j.internal.encode.IdentityEncoding;
import org.diffeo4j.internal.layer.Affine;
import org.diffeo4j.internal.layer.Chain;
import org.diffeo4j.internal.layer.Ensemble;
import org.diffeo4j.internal.layer.FitResult;
import org.diffeo4j.internal.loss.Target;
import org.diffeo4j.internal.predict.Scorer;
import org.diffeo4j.internal.settings.MemoryLimits;
import org.diffeo4j.internal.settings.Settings;
import org.diffeo4j.internal.store.Tensor;
import org.diffeo4j.internal.train.Provenance;
import org.diffeo4j.internal.train.TrainingContext;
import org.diffeo4j.internal.train.flow.FlowBagger;
import org.diffeo4j.simd.Precision;
import org.jspecify.annotations.Nullable;

/** The default learner: bagged members of several presets, blended and calibrated on their out-of-fold outputs. */
public final class EnsembleTrainer {
    private static final int MIN_ROW_COUNT = 10;

    /** Up to this many regression targets each get their own members, so that a noisy one cannot stop the others early. */
    private static final int MAX_SEPARATE_TARGETS = 4;

    /** With so few rows one fold says too little, and flows on scaled columns are cheap enough to train in any case. */
    private static final int MAX_UNPROBED_ROW_COUNT = 1000;

    /** On a large table, flows on scaled columns are blended only if their probe wins by this factor, as they are costly. */
    private static final double MAX_BLENDED_PROBE_RATIO = 0.97;

    /** On a large table, a single such flow replaces the ensemble if its probe wins by this factor. */
    private static final double MAX_SINGLE_FLOW_PROBE_RATIO = 0.8;

    private final TrainingContext context;
    private final Settings settings;
    private final CandidateStore store;
    private final List<Ensemble.Member> members = new ArrayList<>();
    private final List<String> blends = new ArrayList<>();
    private double loss;
    private double linearLoss;
    private int scoredRowCount;

    private EnsembleTrainer(TrainingContext context) {
        this.context = context;
        settings = context.settings();
        store = new CandidateStore(context);
    }

    /** Implements {@link Trainer}. */
    public static FitResult fit(TrainingSet trainingSet, Settings settings) {
        try (TrainingContext context = TrainingContext.open(trainingSet, settings)) {
            return new EnsembleTrainer(context).selectAndTrain(trainingSet);
        }
    }

    private FitResult selectAndTrain(TrainingSet trainingSet) {
        FlowBagger bagger =
                FlowProbe.isApplicable(trainingSet) || store.holdsSingleFlow() ? new FlowBagger(context) : null;
        if (bagger != null && FlowProbe.isSignal(trainingSet, bagger)) {
            return bagger.trainSingleFlow();
        }
        FoldPlan plan = FoldPlan.of(trainingSet, settings);
        FeatureTable table = new FeatureTable(trainingSet, settings);
        if (trainingSet.trainingRows().length < MIN_ROW_COUNT
                || plan.folds().isEmpty()
                || table.getFeatures().isEmpty()) {
            return new FlowBagger(context).trainSingleFlow();
        }

        boolean isSmall = trainingSet.getTotalRowCount() <= PresetSearch.MAX_SMALL_ROW_COUNT;
        boolean isTiny = trainingSet.getTotalRowCount() <= MAX_UNPROBED_ROW_COUNT;
        FlowProbe probe = bagger == null || isTiny || (isSmall && store.holdsSingleFlow())
                ? null
                : FlowProbe.run(
                        context, bagger, table.getFeatures(), plan.folds().getFirst());
        double probeRatio = probe == null ? Double.POSITIVE_INFINITY : probe.scaledFlowLoss() / probe.embeddingLoss();
        boolean scaledFlowWins = isTiny || probeRatio < (isSmall ? 1 : MAX_BLENDED_PROBE_RATIO);
        // A single flow reads all rows of a file larger than memory, and an ensemble only a sample.
        boolean singleFlowWins = !isSmall
                && probeRatio
                        < (trainingSet.outOfCoreDataset() == null
                                ? MAX_SINGLE_FLOW_PROBE_RATIO
                                : MAX_BLENDED_PROBE_RATIO);
        if (bagger != null && (store.holdsSingleFlow() || singleFlowWins)) {
            FitResult result = bagger.trainSingleFlow();
            if (probe != null) {
                Provenance scores = new Provenance(settings, 0);
                recordScores(scores, probe.rowCount(), probe.scaledFlowLoss(), probe.linearLoss(), probe.constantLoss())
                        .toMap()
                        .forEach(result.settings()::putIfAbsent);
            }
            return result;
        }
        if (trainingSet.outOfCoreDataset() != null && trainingSet.source() != null) {
            TrainingSet larger = trainingSet.source().resampler().apply(MemoryLimits.ENSEMBLE);
            return train(larger, new FeatureTable(larger, settings), FoldPlan.of(larger, settings), null);
        }
        return scaledFlowWins
                ? train(trainingSet, table, FoldPlan.ofCostlyMembers(trainingSet, settings), bagger)
                : train(trainingSet, table, plan, null);
    }

    private FitResult train(TrainingSet original, FeatureTable table, FoldPlan plan, @Nullable FlowBagger bagger) {
        double[] times = settings.isSet(TIME_COLUMN) && original.source() != null
                ? TableColumns.getNumericValues(original.source().table(), settings.get(TIME_COLUMN), "times")
                : new double[0];
        TrendFitter.Trend timeTrend = TrendFitter.fitTimeTrend(
                original, times, table.getColumnEncoders().size(), plan.folds());
        TrainingSet trainingSet = timeTrend == null
                ? original
                : original.withTarget(timeTrend.subtractFrom((Target.Values) original.target(), times));
        int outputCount = trainingSet.target().outputCount();
        if (trainingSet.target() instanceof Target.Values target
                && outputCount > 1
                && outputCount <= MAX_SEPARATE_TARGETS) {
            for (int output = 0; output < outputCount; output++) {
                int k = output;
                double[] values = IntStream.range(0, target.values().length / outputCount)
                        .mapToDouble(row -> target.values()[row * outputCount + k])
                        .toArray();
                trainOutputs(trainingSet.withTarget(new Target.Values(values, 1)), table, plan, null, k, outputCount);
            }
        } else {
            trainOutputs(trainingSet, table, plan, timeTrend == null ? bagger : null, 0, outputCount);
        }
        if (!trainingSet.loss().hasLogits()) {
            Encoder encoder = table.toEncoder(List.of());
            TrendFitter.fitOuterTrends(
                            new Scorer(encoder, toChain(encoder, members)),
                            table,
                            trainingSet.trainingRows(),
                            settings.get(THREADS))
                    .forEach(trend -> members.add(trend.toMember(table)));
        }
        if (timeTrend != null) {
            members.add(timeTrend.toMember(table));
        }
        Encoder encoder = table.toEncoder(
                timeTrend == null
                        ? List.of()
                        : List.of(IdentityEncoding.createEmptyEncoder(settings.get(TIME_COLUMN))));
        Provenance provenance = new Provenance(settings, trainingSet.trainingRows().length)
                .put(MEMBERS, plan.selectServed(plan.folds()).size())
                .put("blend", String.join("; ", blends));
        recordSampling(provenance, trainingSet);
        recordScores(
                provenance,
                scoredRowCount,
                loss,
                linearLoss,
                new OutOfFoldScorer(original, plan.folds())
                        .computeLoss(PresetSearch.createConstant(original, plan.folds())
                                .outputs()));
        context.monitor().reportProgress("training", 1, loss);
        return new FitResult(encoder, toChain(encoder, members), provenance.toMap());
    }

    /** Adds the blended members of the outputs from {@code firstOutput} on, which are the targets of {@code trainingSet}. */
    private void trainOutputs(
            TrainingSet trainingSet,
            FeatureTable table,
            FoldPlan plan,
            @Nullable FlowBagger bagger,
            int firstOutput,
            int outputCount) {
        List<Feature> features = Stream.concat(
                        table.getFeatures().stream(),
                        StatisticsFitter.addStatistics(table, trainingSet, plan.folds(), settings).stream())
                .toList();
        int count = trainingSet.target().outputCount();
        List<Candidate> candidates = new PresetSearch(
                        trainingSet,
                        context,
                        features,
                        plan,
                        store,
                        fraction -> (firstOutput + fraction * count) / outputCount)
                .trainCandidates(bagger);
        OutOfFoldScorer scorer = new OutOfFoldScorer(trainingSet, plan.folds());
        Blend blend = Blend.select(candidates, scorer, settings.get(THREADS));
        int bestFlow = IntStream.range(0, candidates.size())
                .filter(k -> candidates.get(k).members().getFirst().hasFlow())
                .boxed()
                .min(Comparator.comparingDouble(k -> blend.candidateLosses()[k]))
                .orElse(-1);
        for (int k = 0; k < candidates.size(); k++) {
            Candidate candidate = candidates.get(k);
            // Transforms and pictures need a flow even if the blend has none.
            List<Ensemble.Member> kept = blend.drawCounts()[k] > 0
                    ? candidate.members()
                    : candidate.members().subList(0, k == bestFlow ? 1 : 0);
            int[] coordinates =
                    kept.isEmpty() || candidate.encoder() == null ? null : table.addNestedEncoder(candidate.encoder());
            for (Ensemble.Member member : kept) {
                members.add(new Ensemble.Member(
                        member.preset(),
                        member.weight() * blend.weights()[k],
                        coordinates == null ? member.coordinates() : coordinates,
                        padOutputs(member.chain(), firstOutput, outputCount)));
            }
        }

        blends.add(blend.formatDraws(candidates));
        loss += blend.loss();
        linearLoss += blend.candidateLosses()[Math.min(1, candidates.size() - 1)];
        scoredRowCount = (int) Arrays.stream(scorer.getRows()).distinct().count();
    }

    /** Returns the chain with its outputs placed from {@code firstOutput} on, among zeros. */
    private static Chain padOutputs(Chain chain, int firstOutput, int outputCount) {
        UnaryOperator<Tensor> pad = tensor -> {
            double[] values = new double[tensor.rowCount() * outputCount];
            for (int row = 0; row < tensor.rowCount(); row++) {
                System.arraycopy(
                        tensor.values(),
                        row * tensor.columnCount(),
                        values,
                        row * outputCount + firstOutput,
                        tensor.columnCount());
            }
            return new Tensor(tensor.precision(), tensor.rowCount(), outputCount, values);
        };
        return new Chain(
                chain.body(),
                chain.kernel(),
                new Affine(
                        pad.apply(chain.head().weights()),
                        pad.apply(chain.head().bias())));
    }

    /** Batches are scored in the precision of the head, which is the widest that a member needs. */
    static Chain toChain(Encoder encoder, List<Ensemble.Member> members) {
        Ensemble ensemble = new Ensemble(encoder.getOutputDimension(), members);
        Precision precision = members.stream()
                        .anyMatch(member -> member.chain().head().weights().precision() == Precision.FLOAT64)
                ? Precision.FLOAT64
                : Precision.FLOAT32;
        return new Chain(
                List.of(ensemble),
                Affine.createIdentity(precision, ensemble.outputDimension(), ensemble.outputDimension()));
    }

    static void recordSampling(Provenance provenance, TrainingSet trainingSet) {
        if (trainingSet.getTotalRowCount() > trainingSet.trainingRows().length) {
            provenance.put("sampled-from", trainingSet.getTotalRowCount());
        }
    }

    /** Returns a log loss as it is, and a squared error as a root mean square error. */
    static double toReportedLoss(double meanLoss, TrainingSet trainingSet, Settings settings) {
        return trainingSet.loss().hasLogits()
                ? meanLoss
                : settings.get(TARGET_UNIT)
                        * Math.sqrt(meanLoss / trainingSet.target().outputCount());
    }

    private Provenance recordScores(
            Provenance provenance, int rowCount, double modelLoss, double linearModelLoss, double constantLoss) {
        return provenance
                .put("out-of-fold-rows", rowCount)
                .put("out-of-fold-loss", toReportedLoss(modelLoss, context.trainingSet(), settings))
                .put("linear-loss", toReportedLoss(linearModelLoss, context.trainingSet(), settings))
                .put("constant-loss", toReportedLoss(constantLoss, context.trainingSet(), settings));
    }
}
