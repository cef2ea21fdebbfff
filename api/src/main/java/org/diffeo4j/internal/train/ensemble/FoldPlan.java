package org.diffeo4j.internal.train.ensemble;

import static org.diffeo4j.internal.settings.SettingCatalog.MEMBERS;
import static org.diffeo4j.internal.settings.SettingCatalog.TIME_COLUMN;

import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.diffeo4j.internal.dataset.Fold;
import org.diffeo4j.internal.dataset.TrainingSet;
import org.diffeo4j.internal.settings.Settings;

/**
 * The rows of each member of a preset.
 *
 * @param firstServedIndex members before this index only evaluate, and the others become the model
 */
record FoldPlan(List<Fold> folds, int firstServedIndex) {
    private static final int DEFAULT_MEMBER_COUNT = 5;

    /** Below this row count more folds give each member more rows, at little cost. */
    private static final int FEW_ROWS = 2000;

    /** From this row count on, two tenths of the rows are enough to evaluate on. */
    private static final int MANY_ROWS = 100_000;

    private static final int MANY_ROWS_FOR_COSTLY_MEMBERS = 5000;

    /** Returns a plan with no folds if the rows cannot be split. */
    static FoldPlan of(TrainingSet trainingSet, Settings settings) {
        return of(trainingSet, settings, MANY_ROWS);
    }

    /** Returns a plan that changes to two members at a lower row count. */
    static FoldPlan ofCostlyMembers(TrainingSet trainingSet, Settings settings) {
        return of(trainingSet, settings, MANY_ROWS_FOR_COSTLY_MEMBERS);
    }

    private static FoldPlan of(TrainingSet trainingSet, Settings settings, int manyRows) {
        int rowCount = trainingSet.trainingRows().length;
        int memberCount =
                settings.get(MEMBERS, rowCount < FEW_ROWS ? 8 : rowCount < manyRows ? DEFAULT_MEMBER_COUNT : 2);
        List<Fold> folds =
                trainingSet.foldFactory().apply(rowCount < manyRows ? memberCount : Math.max(10, memberCount)).stream()
                        .filter(fold -> fold.trainingRows().length > 1)
                        .limit(memberCount)
                        .toList();
        if (folds.size() == 1 && folds.getFirst().trainingRows().length == rowCount) {
            // The caller's validation rows: the members differ only in their seeds.
            return new FoldPlan(Collections.nCopies(memberCount, folds.getFirst()), 0);
        }
        if (!settings.isSet(TIME_COLUMN) || folds.isEmpty()) {
            return new FoldPlan(folds, 0);
        }
        // A fold by time lacks the latest rows. The latest folds select when to stop members that have all rows.
        List<Fold> latest = folds.subList(0, Math.min(2, folds.size()));
        return new FoldPlan(
                Stream.concat(
                                latest.stream(),
                                Collections.nCopies(
                                        Math.ceilDiv(memberCount, 2), new Fold(trainingSet.trainingRows(), new int[0]))
                                        .stream())
                        .toList(),
                latest.size());
    }

    <T> List<T> selectServed(List<T> members) {
        return members.subList(firstServedIndex, members.size());
    }
}
