package org.diffeo4j.internal.train.ensemble;

import static org.diffeo4j.internal.settings.SettingCatalog.CHECKPOINT;
import static org.diffeo4j.internal.settings.SettingCatalog.LISTENER;
import static org.diffeo4j.internal.settings.SettingCatalog.THREADS;
import static org.diffeo4j.internal.settings.SettingCatalog.TIME_LIMIT;
import static org.diffeo4j.internal.settings.SettingCatalog.WARM_START;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.diffeo4j.data.Column;
import org.diffeo4j.data.Table;
import org.diffeo4j.internal.dataset.Fold;
import org.diffeo4j.internal.dataset.TrainingSet;
import org.diffeo4j.internal.encode.Encoder;
import org.diffeo4j.internal.encode.NestedEncoder;
import org.diffeo4j.internal.layer.Chain;
import org.diffeo4j.internal.layer.Ensemble;
import org.diffeo4j.internal.layer.FitResult;
import org.diffeo4j.internal.loss.Target;
import org.diffeo4j.internal.predict.Scorer;
import org.diffeo4j.internal.settings.Settings;
import org.diffeo4j.internal.train.BaggedModel;
import org.diffeo4j.internal.train.Provenance;
import org.diffeo4j.internal.train.TrainingContext;
import org.diffeo4j.internal.train.TrainingMonitor;
import org.diffeo4j.internal.train.flow.WarmStartTrainer;
import org.diffeo4j.internal.train.gp.KernelBagger;
import org.diffeo4j.internal.util.DoubleArrays;

/**
 * The warm start of an ensemble. Its leading flows continue on folds of the new rows, with their embeddings frozen. They
 * are then blended with the previous ensemble, which keeps as much weight as the new rows support.
 */
public final class EnsembleUpdater {
    private static final int FOLD_COUNT = 5;

    /** A previous ensemble with more members is replaced or kept, but not extended, so that updates do not grow without end. */
    private static final int MAX_EXTENDED_MEMBER_COUNT = 40;

    private final Settings settings;
    private final TrainingMonitor monitor;
    private final TrainingSet trainingSet;
    private final FitResult model;
    private final Ensemble ensemble;

    private EnsembleUpdater(TrainingContext context) {
        settings = context.settings();
        monitor = context.monitor();
        trainingSet = context.trainingSet();
        model = settings.get(WARM_START);
        ensemble = Objects.requireNonNull(model.chain().getEnsemble());
    }

    /** Implements {@link Trainer}, for settings whose warm-start model is an ensemble. */
    public static FitResult fit(TrainingSet trainingSet, Settings settings) {
        try (TrainingContext context = TrainingContext.open(trainingSet, settings)) {
            return new EnsembleUpdater(context).update();
        }
    }

    private FitResult update() {
        List<Fold> folds = trainingSet.foldFactory().apply(FOLD_COUNT);
        if (folds.isEmpty()) {
            throw new IllegalArgumentException(
                    "the warm start of an ensemble validates on the new rows, but they cannot be split: they are all equal, or of one group or time");
        }
        List<Ensemble.Member> trends =
                ensemble.members().stream().filter(TrendFitter::isTrend).toList();
        List<Ensemble.Member> previous = ensemble.members().stream()
                .filter(member -> !TrendFitter.isTrend(member))
                .toList();
        Table features = selectInputs();
        TrainingSet residuals =
                trends.isEmpty() ? trainingSet : trainingSet.withTarget(subtractMembers(trends, features));
        OutOfFoldScorer scorer = new OutOfFoldScorer(residuals, folds);
        List<Candidate> candidates = new ArrayList<>(List.of(
                new Candidate("previous", previous, predict(previous, features.select(scorer.getRows())), null)));
        List<Ensemble.Member> flows = previous.stream()
                .filter(Ensemble.Member::hasFlow)
                .sorted(Comparator.comparingDouble(member -> -member.weight()))
                .toList();
        if (!flows.isEmpty()) {
            candidates.add(updateFlows(flows, residuals, features, folds));
        }
        Encoder encoder = model.encoder();
        boolean isExtensible = previous.size() <= MAX_EXTENDED_MEMBER_COUNT;
        // A nested encoder cannot renumber categories, and reads every input.
        if (isExtensible
                && PresetSearch.acceptsKernel(trainingSet)
                && trainingSet.features().columns().equals(features.columns())
                && features.columns().stream().allMatch(column -> column instanceof Column.Numbers)
                && monitor.hasTimeLeft()) {
            BaggedModel correction = KernelBagger.train(
                    trainingSet.withTarget(subtractMembers(ensemble.members(), features)),
                    settings.without(WARM_START),
                    monitor,
                    folds);
            int inputCount = features.columns().size();
            encoder = encoder.withDerivedFeatures(List.of(new NestedEncoder(
                    correction.encoder(),
                    DoubleArrays.createFilled(inputCount, -Double.MAX_VALUE),
                    DoubleArrays.createFilled(inputCount, Double.MAX_VALUE))));
            candidates.add(addCorrection(candidates.getFirst(), correction));
        }
        Blend blend = Blend.select(candidates, scorer, settings.get(THREADS));
        if (!isExtensible && candidates.size() > 1) {
            candidates.remove(blend.candidateLosses()[0] < blend.candidateLosses()[1] ? 1 : 0);
            blend = Blend.select(candidates, scorer, settings.get(THREADS));
        }
        // Two candidates may share the previous members.
        Map<Chain, Ensemble.Member> membersByChain = new LinkedHashMap<>();
        for (int k = 0; k < candidates.size(); k++) {
            double weight = blend.weights()[k];
            candidates.get(k).members().stream()
                    .filter(_ -> weight > 0)
                    .forEach(member -> membersByChain.merge(
                            member.chain(),
                            member.withWeight(weight * member.weight()),
                            (first, second) -> first.withWeight(first.weight() + second.weight())));
        }
        List<Ensemble.Member> members =
                Stream.concat(trends.stream(), membersByChain.values().stream()).toList();
        Provenance provenance = new Provenance(settings, trainingSet.trainingRows().length)
                .put("warm-start", true)
                .put("blend", blend.formatDraws(candidates));
        EnsembleTrainer.recordSampling(provenance, trainingSet);
        provenance
                .put("out-of-fold-rows", (int)
                        Arrays.stream(scorer.getRows()).distinct().count())
                .put("out-of-fold-loss", EnsembleTrainer.toReportedLoss(blend.loss(), trainingSet, settings));
        monitor.reportProgress("training", 1, blend.loss());
        return new FitResult(encoder, EnsembleTrainer.toChain(encoder, members), provenance.toMap());
    }

    /** Adds a kernel fitted to the residuals, which can learn rows outside the range of the frozen embeddings. */
    private Candidate addCorrection(Candidate previous, BaggedModel correction) {
        int firstCoordinate = model.encoder().getOutputDimension();
        double[] outputs = correction.outputs().clone();
        Arrays.setAll(outputs, i -> outputs[i] + previous.outputs()[i]);
        Ensemble.Member kernel = new Ensemble.Member(
                "kernel",
                1,
                IntStream.range(
                                firstCoordinate,
                                firstCoordinate + correction.encoder().getOutputDimension())
                        .toArray(),
                correction.chains().getFirst());
        return new Candidate(
                "corrected",
                Stream.concat(previous.members().stream(), Stream.of(kernel)).toList(),
                outputs,
                null);
    }

    /** A time column is an input of a model that has a trend, although it is not a feature. */
    private Table selectInputs() {
        Table table = trainingSet.source() == null
                ? trainingSet.features()
                : trainingSet.source().table();
        return Table.of(model.encoder().getInputs().stream()
                .map(input -> table.column(input.name()))
                .toList());
    }

    private Target subtractMembers(List<Ensemble.Member> members, Table features) {
        double[] targets = ((Target.Values) trainingSet.target()).values(), residuals = predict(members, features);
        Arrays.setAll(residuals, i -> targets[i] - residuals[i]);
        return new Target.Values(residuals, trainingSet.target().outputCount());
    }

    private Candidate updateFlows(
            List<Ensemble.Member> flows, TrainingSet residuals, Table features, List<Fold> folds) {
        List<Ensemble.Member> members = new ArrayList<>();
        DoubleStream.Builder outputs = DoubleStream.builder();
        for (Fold fold : folds) {
            int index = members.size();
            Ensemble.Member flow = flows.get(index % flows.size());
            Settings memberSettings = settings.without(CHECKPOINT)
                    .without(TIME_LIMIT)
                    .with(WARM_START, new FitResult(model.encoder(), ensemble.toChain(flow), Map.of()))
                    .with(
                            LISTENER,
                            progress -> monitor.reportProgress(
                                            "training", (index + progress.fraction()) / folds.size(), progress.loss())
                                    && monitor.hasTimeLeft());
            Chain chain = WarmStartTrainer.fit(
                            new TrainingSet(
                                    features,
                                    residuals.target(),
                                    residuals.loss(),
                                    residuals.weights(),
                                    fold.trainingRows()),
                            memberSettings)
                    .chain();
            Ensemble.Member updated = new Ensemble.Member(
                    flow.preset(),
                    1,
                    flow.coordinates(),
                    new Chain(chain.body().subList(1, chain.body().size()), chain.head()));
            Arrays.stream(predict(List.of(updated), features.select(fold.validationRows())))
                    .forEach(outputs);
            members.add(updated.withWeight(1.0 / folds.size()));
        }
        return new Candidate("updated", members, outputs.build().toArray(), null);
    }

    private double[] predict(List<Ensemble.Member> members, Table rows) {
        Scorer scorer = new Scorer(model.encoder(), EnsembleTrainer.toChain(model.encoder(), members));
        return Arrays.stream(scorer.computeOutputs(
                        rows.rows(), model.encoder().createRowReader(rows), settings.get(THREADS)))
                .flatMapToDouble(Arrays::stream)
                .toArray();
    }
}
