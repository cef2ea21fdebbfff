package org.diffeo4j.internal.train.ensemble;

import java.util.List;
import org.diffeo4j.internal.dataset.Fold;
import org.diffeo4j.internal.dataset.TrainingSet;
import org.diffeo4j.simd.Precision;

/** What one member is trained on: some features, and the rows of one fold. */
record MemberData(
        TrainingSet trainingSet, List<Feature> features, Fold fold, int foldIndex, long seed, Precision precision) {
    float[] getPositions(int featureIndex) {
        return features.get(featureIndex).getPositions(foldIndex);
    }

    double[] computeConstantOutputs() {
        return trainingSet
                .loss()
                .computeConstantOutputs(trainingSet.target(), fold.trainingRows(), trainingSet.weights());
    }
}
