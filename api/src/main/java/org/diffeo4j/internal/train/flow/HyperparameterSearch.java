package org.diffeo4j.internal.train.flow;

import static org.diffeo4j.internal.settings.SettingCatalog.THREADS;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.diffeo4j.internal.dataset.EncodedRows;
import org.diffeo4j.internal.dataset.Fold;
import org.diffeo4j.internal.dataset.TrainingSet;
import org.diffeo4j.internal.train.TrainingContext;
import org.diffeo4j.internal.train.TrainingMonitor;
import org.diffeo4j.internal.train.ValidationScore;
import org.diffeo4j.internal.train.flow.HyperparameterSelector.Fidelity;
import org.diffeo4j.internal.util.TrainingPhase;
import org.diffeo4j.options.Scaling;
import org.diffeo4j.simd.Workspace;
import org.jspecify.annotations.Nullable;

/**
 * Selects hyperparameters by greedy forward selection, with short runs scored on validation rows: each candidate
 * individually, then the best set so far with each of the next best candidates, and on small datasets the best set at a
 * higher fidelity. The trials of a round run in parallel, with one thread each.
 */
public final class HyperparameterSearch {
    /** The maximum fraction of a time limit that the search uses, and the fraction of the progress that it reports. */
    public static final double TIME_FRACTION = 0.4;

    /** The relative loss reduction required of each candidate, so that noise alone rarely selects one. */
    private static final double MIN_RELATIVE_IMPROVEMENT = 0.005;

    private static final int MAX_EXTENSIONS_PER_ROUND = 3;

    /** The score of a candidate set, aggregated over the folds, and the run on the first fold. */
    record CandidateResult(
            Set<SearchCandidate> candidates,
            Fidelity fidelity,
            FlowHyperparameters hyperparameters,
            ValidationScore score,
            FlowTrainingRun.Result firstFoldResult,
            boolean complete) {
        double getPenalizedLoss() {
            return complete
                    ? score.loss() * (1 + MIN_RELATIVE_IMPROVEMENT * candidates.size())
                    : Double.POSITIVE_INFINITY;
        }
    }

    private record TrialResult(FlowTrainingRun.Result result, double[] outputs) {}

    private final Workspace workspace;
    private final TrainingSet trainingSet;
    private final HyperparameterSelector selector;
    private final Function<Scaling, EncodedRows> rowEncoder;
    private final TrainingMonitor monitor;
    private final Fidelity screeningFidelity;
    private final List<Fold> folds;
    private final List<CandidateResult> results = new ArrayList<>();
    private final Set<FlowHyperparameters> evaluatedHyperparameters = new HashSet<>();
    private final AtomicInteger finishedTrialCount = new AtomicInteger();

    HyperparameterSearch(
            Workspace workspace,
            TrainingSet trainingSet,
            HyperparameterSelector selector,
            Function<Scaling, EncodedRows> rowEncoder,
            TrainingMonitor monitor,
            Fidelity screeningFidelity) {
        this.workspace = workspace;
        this.trainingSet = trainingSet;
        this.selector = selector;
        this.rowEncoder = rowEncoder;
        this.monitor = monitor;
        this.screeningFidelity = screeningFidelity;
        folds =
                trainingSet
                        .foldFactory()
                        .apply(selector.getSplitCount(trainingSet.trainingRows().length, screeningFidelity))
                        .stream()
                        .filter(fold -> fold.trainingRows().length > 1)
                        .limit(selector.getFoldCount())
                        .toList();
    }

    /** Returns the best result, or null if the rows cannot be split or the time limit expired before any trial. */
    @Nullable
    CandidateResult findBestResult() {
        List<Set<SearchCandidate>> initialSets = new ArrayList<>(List.of(Set.of()));
        selector.getSearchCandidates().forEach(candidate -> initialSets.add(EnumSet.of(candidate)));
        evaluateCandidateSets(initialSets, screeningFidelity);
        if (results.isEmpty()) {
            return null;
        }
        List<CandidateResult> singleCandidateResults = getRankedResults().stream()
                .filter(result -> !result.candidates.isEmpty())
                .toList();
        for (int round = 0, previousResultCount = -1;
                round < selector.getMaxRoundCount(screeningFidelity) && previousResultCount < results.size();
                round++) {
            previousResultCount = results.size();
            evaluateCandidateSets(createExtendedSets(singleCandidateResults), screeningFidelity);
        }
        if (selector.isSmall()) {
            evaluateCandidateSets(
                    getRankedResults().stream()
                            .limit(folds.size() == 1 ? 2 : 1)
                            .map(CandidateResult::candidates)
                            .toList(),
                    screeningFidelity.getNextLevel());
        }
        return getRankedResults().getFirst();
    }

    int getValidationRowCount() {
        return folds.stream().mapToInt(fold -> fold.validationRows().length).sum();
    }

    private List<CandidateResult> getRankedResults() {
        return results.stream()
                .sorted(Comparator.comparingDouble(CandidateResult::getPenalizedLoss))
                .toList();
    }

    /**
     * Returns the best set extended by each of the next best candidates, and the union of all that improved
     * individually.
     */
    private List<Set<SearchCandidate>> createExtendedSets(List<CandidateResult> singleCandidateResults) {
        List<Set<SearchCandidate>> extendedSets = new ArrayList<>();
        Set<SearchCandidate> bestSet = getRankedResults().getFirst().candidates,
                improvingCandidates = EnumSet.noneOf(SearchCandidate.class);
        for (CandidateResult singleResult : singleCandidateResults) {
            SearchCandidate candidate = singleResult.candidates.iterator().next();
            if (bestSet.stream().noneMatch(candidate::conflictsWith)
                    && extendedSets.size() < MAX_EXTENSIONS_PER_ROUND) {
                Set<SearchCandidate> candidates = EnumSet.of(candidate);
                candidates.addAll(bestSet);
                extendedSets.add(candidates);
            }
            if (singleResult.getPenalizedLoss() < results.getFirst().getPenalizedLoss()
                    && improvingCandidates.stream().noneMatch(candidate::conflictsWith)) {
                improvingCandidates.add(candidate);
            }
        }
        extendedSets.add(improvingCandidates);
        return extendedSets;
    }

    private void evaluateCandidateSets(List<Set<SearchCandidate>> candidateSets, Fidelity fidelity) {
        // Values set by the caller can make several candidate sets yield identical hyperparameters.
        List<Set<SearchCandidate>> distinctSets = candidateSets.stream()
                .filter(candidates ->
                        evaluatedHyperparameters.add(selector.selectHyperparameters(candidates, fidelity)))
                .toList();
        List<FlowHyperparameters> hyperparameterList = distinctSets.stream()
                .map(candidates -> selector.selectHyperparameters(candidates, fidelity))
                .toList();
        List<EncodedRows> data = hyperparameterList.stream()
                .map(hyperparameters -> rowEncoder.apply(hyperparameters.scaling()))
                .toList();
        @Nullable TrialResult[] trials = new TrialResult[distinctSets.size() * folds.size()];
        int threadCount = trials.length == 1 ? selector.settings().get(THREADS) : 1;
        workspace.forEach(trials.length, i -> {
            if (!monitor.isStopped() && monitor.getElapsedFraction() < TIME_FRACTION) {
                trials[i] = runTrial(
                        hyperparameterList.get(i / folds.size()),
                        data.get(i / folds.size()),
                        folds.get(i % folds.size()),
                        threadCount);
            }
        });
        for (int i = 0; i < distinctSets.size(); i++) {
            aggregateTrials(
                    distinctSets.get(i),
                    fidelity,
                    Arrays.copyOfRange(trials, i * folds.size(), (i + 1) * folds.size()));
        }
    }

    private TrialResult runTrial(FlowHyperparameters hyperparameters, EncodedRows data, Fold fold, int threadCount) {
        double plannedTrialCount = folds.size()
                * (selector.getSearchCandidates().size()
                        + MAX_EXTENSIONS_PER_ROUND * selector.getMaxRoundCount(screeningFidelity)
                        + 3.0);
        try (Workspace trialWorkspace = TrainingContext.openWorkspace(selector.settings(), threadCount)) {
            FlowTrainingRun.Result result = FlowTrainingRun.trainChain(
                    trialWorkspace,
                    trainingSet,
                    data,
                    hyperparameters,
                    fold.trainingRows(),
                    selector.settings(),
                    (completedFraction, loss) -> monitor.reportProgress(
                                            "choosing",
                                            TIME_FRACTION
                                                    * Math.min(
                                                            1,
                                                            (finishedTrialCount.get() + completedFraction)
                                                                    / plannedTrialCount),
                                            loss)
                                    && monitor.getElapsedFraction() < TIME_FRACTION
                            ? completedFraction
                            : -1);
            finishedTrialCount.incrementAndGet();
            try (TrainingPhase _ = TrainingPhase.beginPhase("validation")) {
                return new TrialResult(
                        result,
                        result.chain()
                                .createBatchMap(trialWorkspace)
                                .apply(data.copyRows(trialWorkspace, fold.validationRows()))
                                .toArray());
            }
        }
    }

    private void aggregateTrials(Set<SearchCandidate> candidates, Fidelity fidelity, @Nullable TrialResult[] trials) {
        List<TrialResult> executedTrials = Arrays.stream(trials)
                .takeWhile(Objects::nonNull)
                .map(Objects::requireNonNull)
                .toList();
        if (!executedTrials.isEmpty()) {
            int[] rows = folds.stream()
                    .limit(executedTrials.size())
                    .flatMapToInt(fold -> Arrays.stream(fold.validationRows()))
                    .toArray();
            double[] outputs = executedTrials.stream()
                    .flatMapToDouble(trial -> Arrays.stream(trial.outputs))
                    .toArray();
            boolean complete = executedTrials.size() == trials.length
                    && executedTrials.stream().allMatch(trial -> trial.result.completedFraction() == 1);
            results.add(new CandidateResult(
                    candidates,
                    fidelity,
                    selector.selectHyperparameters(candidates, fidelity),
                    ValidationScore.of(trainingSet, rows, outputs),
                    executedTrials.getFirst().result,
                    complete));
        }
    }
}
