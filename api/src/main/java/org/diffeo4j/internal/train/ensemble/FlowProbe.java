package org.diffeo4j.internal.train.ensemble;

import static org.diffeo4j.internal.settings.SettingCatalog.SEED;

import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import org.diffeo4j.data.Column;
import org.diffeo4j.internal.dataset.Fold;
import org.diffeo4j.internal.dataset.TrainingSet;
import org.diffeo4j.internal.numeric.RowShuffler;
import org.diffeo4j.internal.train.BaggedModel;
import org.diffeo4j.internal.train.TrainingContext;
import org.diffeo4j.internal.train.flow.FlowBagger;
import org.jspecify.annotations.Nullable;

/**
 * Decides from short runs on one fold whether a table needs flows on its scaled columns. They win where the columns are
 * coordinates of one space, such as pixels or rotated shapes, which a curve for each column does not help with.
 *
 * @param scaledFlowLoss the validation loss of a flow on the scaled columns
 * @param embeddingLoss that of a flow on column embeddings, after about as many rows
 */
record FlowProbe(double scaledFlowLoss, double embeddingLoss, double linearLoss, double constantLoss, int rowCount) {
    private static final int MAX_VALIDATION_ROWS = 4000;
    private static final double DRAWN_ROW_COUNT = 110_000;
    private static final double MIN_NUMBER_FRACTION = 0.8;
    private static final int MIN_SIGNAL_ROW_COUNT = 20_000;
    private static final int MIN_SIGNAL_COLUMN_COUNT = 256;
    private static final int MIN_SIGNAL_VALUE_COUNT = 16;

    static boolean isApplicable(TrainingSet trainingSet) {
        List<Column> columns = trainingSet.features().columns();
        return columns.stream()
                        .filter(column -> column instanceof Column.Numbers)
                        .count()
                >= MIN_NUMBER_FRACTION * columns.size();
    }

    /**
     * Returns whether a large table has hundreds of finely graded columns on one scale, such as pixels. A curve for each
     * does not help there, and probing it would add a fifth to the time of the fit.
     */
    static boolean isSignal(TrainingSet trainingSet, FlowBagger bagger) {
        int[] rows = trainingSet.trainingRows();
        return trainingSet.getTotalRowCount() >= MIN_SIGNAL_ROW_COUNT
                && bagger.hasSharedScale()
                && trainingSet.features().columns().stream()
                                .filter(column -> column instanceof Column.Numbers numbers
                                        && Arrays.stream(rows)
                                                .mapToDouble(row -> numbers.values()[row])
                                                .distinct()
                                                .skip(MIN_SIGNAL_VALUE_COUNT - 1)
                                                .findAny()
                                                .isPresent())
                                .limit(MIN_SIGNAL_COLUMN_COUNT)
                                .count()
                        == MIN_SIGNAL_COLUMN_COUNT;
    }

    /** Returns null if the fit was stopped first. */
    static @Nullable FlowProbe run(TrainingContext context, FlowBagger bagger, List<Feature> features, Fold wholeFold) {
        TrainingSet trainingSet = context.trainingSet();
        int[] shuffled = RowShuffler.createShuffledCopy(
                wholeFold.validationRows(),
                new SplittableRandom(context.settings().get(SEED)));
        List<Fold> folds = List.of(new Fold(
                wholeFold.trainingRows(), Arrays.copyOf(shuffled, Math.min(shuffled.length, MAX_VALIDATION_ROWS))));
        double drawFactor = DRAWN_ROW_COUNT / Math.sqrt(wholeFold.trainingRows().length);
        BaggedModel trial = bagger.trainTrials(folds);
        List<Candidate> candidates = new BaggingRun(trainingSet, context.settings(), features, new FoldPlan(folds, 0))
                .trainPresets(
                        List.of(FlowPreset.CLEAN.withSize("clean", drawFactor, 64, 2), FlowPreset.LINEAR),
                        (_, loss) -> context.monitor().reportProgress("choosing", 0, loss)
                                && context.monitor().hasTimeLeft());
        if (trial == null || candidates.size() < 2 || !context.monitor().hasTimeLeft()) {
            return null;
        }
        OutOfFoldScorer scorer = new OutOfFoldScorer(trainingSet, folds);
        return new FlowProbe(
                scorer.computeCalibratedLoss(trial.outputs()),
                scorer.computeCalibratedLoss(candidates.getFirst().outputs()),
                scorer.computeCalibratedLoss(candidates.getLast().outputs()),
                scorer.computeLoss(
                        PresetSearch.createConstant(trainingSet, folds).outputs()),
                scorer.getRows().length);
    }
}
