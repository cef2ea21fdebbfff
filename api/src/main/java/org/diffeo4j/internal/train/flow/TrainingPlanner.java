package org.diffeo4j.internal.train.flow;

import static org.diffeo4j.internal.settings.SettingCatalog.CONTROLS;
import static org.diffeo4j.internal.settings.SettingCatalog.DIMENSION;
import static org.diffeo4j.internal.settings.SettingCatalog.DUMMY_DIMENSIONS;
import static org.diffeo4j.internal.settings.SettingCatalog.FORMATION;
import static org.diffeo4j.internal.settings.SettingCatalog.SEARCH;
import static org.diffeo4j.internal.settings.SettingCatalog.SEED;

import java.util.EnumMap;
import java.util.Map;
import java.util.Set;
import org.diffeo4j.internal.dataset.EncodedRows;
import org.diffeo4j.internal.dataset.TrainingSet;
import org.diffeo4j.internal.encode.EncoderFitter;
import org.diffeo4j.internal.settings.Settings;
import org.diffeo4j.internal.train.Provenance;
import org.diffeo4j.internal.train.TrainingContext;
import org.diffeo4j.internal.train.TrainingMonitor;
import org.diffeo4j.internal.train.flow.HyperparameterSelector.Fidelity;
import org.diffeo4j.internal.util.TrainingPhase;
import org.diffeo4j.options.Scaling;
import org.jspecify.annotations.Nullable;

/** Prepares a flow's final run, local or distributed: encodes the rows and searches for hyperparameters. */
public final class TrainingPlanner {
    /** A selection, and the best search result if a search produced one. */
    public record Plan(SearchSelection selection, HyperparameterSearch.@Nullable CandidateResult bestResult) {}

    private final TrainingContext context;
    private final TrainingMonitor monitor;
    private final TrainingSet trainingSet;
    private final Settings settings;
    private final EncoderFitter fitter;
    private final HyperparameterSelector selector;
    private final Map<Scaling, EncodedRows> encodedRowsByScaling = new EnumMap<>(Scaling.class);

    /** @param rowCount the total number of training rows, of which the training set's table may be a sample */
    public TrainingPlanner(TrainingContext context, long rowCount) {
        this.context = context;
        monitor = context.monitor();
        trainingSet = context.trainingSet();
        settings = context.settings();
        fitter = new EncoderFitter(trainingSet.getTrainingFeatures(), settings.get(SEED));
        selector = new HyperparameterSelector(
                settings,
                rowCount,
                trainingSet.features().columns().size(),
                trainingSet.target(),
                fitter.getCandidateScalings());
    }

    public HyperparameterSelector getSelector() {
        return selector;
    }

    public Plan createPlan() {
        if (!settings.get(SEARCH)) {
            return new Plan(SearchSelection.DEFAULT, null);
        }
        Plan screeningPlan = runSearch(selector.getScreeningFidelity());
        HyperparameterSearch.CandidateResult bestResult = screeningPlan.bestResult;
        if (selector.getScreeningFidelity() == Fidelity.LOW
                && bestResult != null
                && selector.needsHigherFidelity(bestResult.score().loss()
                        / trainingSet
                                .loss()
                                .computeConstantLoss(
                                        trainingSet.target(), trainingSet.trainingRows(), trainingSet.weights()))) {
            Plan refinedPlan = runSearch(Fidelity.MEDIUM);
            boolean stoppedEarly =
                    monitor.isStopped() || monitor.getElapsedFraction() >= HyperparameterSearch.TIME_FRACTION;
            return refinedPlan.bestResult == null
                            || (stoppedEarly
                                    && bestResult.getPenalizedLoss() < refinedPlan.bestResult.getPenalizedLoss())
                    ? screeningPlan
                    : refinedPlan;
        }
        return screeningPlan;
    }

    private Plan runSearch(Fidelity screeningFidelity) {
        HyperparameterSearch search = new HyperparameterSearch(
                context.workspace(), trainingSet, selector, this::getEncodedRows, monitor, screeningFidelity);
        HyperparameterSearch.CandidateResult bestResult = search.findBestResult();
        return new Plan(
                bestResult == null
                        ? SearchSelection.DEFAULT
                        : SearchSelection.of(bestResult, selector, search.getValidationRowCount()),
                bestResult);
    }

    public EncodedRows getEncodedRows(Scaling scaling) {
        return encodedRowsByScaling.computeIfAbsent(scaling, _ -> {
            try (TrainingPhase _ = TrainingPhase.beginPhase("encoding")) {
                return EncodedRows.of(context.workspace(), context.arena(), trainingSet, fitter.fit(scaling), settings);
            }
        });
    }

    public Provenance describeSelection(
            SearchSelection selection, FlowHyperparameters hyperparameters, int controlCount) {
        EncodedRows data = getEncodedRows(hyperparameters.scaling());
        Provenance provenance = selection.recordSettings(
                new Provenance(settings, selector.rowCount()).put(SEARCH, settings.get(SEARCH)));
        hyperparameters
                .recordSettings(provenance)
                .put(DIMENSION, hyperparameters.getProjectedDimension(data))
                .put(CONTROLS, controlCount);
        provenance.put(DUMMY_DIMENSIONS, hyperparameters.getAddedDimensionCount(data));
        if (settings.isSet(FORMATION)) {
            provenance
                    .toMap()
                    .keySet()
                    .removeAll(Set.of("kernel", "scale", "steps", "dummy-dimensions", "dimension", "warp"));
            provenance.put(FORMATION, settings.get(FORMATION));
        }
        return provenance;
    }
}
