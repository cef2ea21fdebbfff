package org.diffeo4j.internal.train.ensemble;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.diffeo4j.simd.Workspace;

/**
 * Weights of candidates, found by greedy selection with replacement on their out-of-fold outputs (Caruana and others,
 * 2004). The first draw is the best candidate alone, so the blend is never worse than any of them on those rows.
 *
 * @param weights the factor on each candidate's outputs, calibration included
 * @param drawCounts how often each candidate was drawn
 * @param candidateLosses each candidate's out-of-fold loss alone
 */
record Blend(double[] weights, int[] drawCounts, double loss, double[] candidateLosses) {
    private static final int DRAW_COUNT = 8;

    static Blend select(List<Candidate> candidates, OutOfFoldScorer scorer, int threadCount) {
        int count = candidates.size();
        double[] scales = new double[count], aloneLosses = new double[count], losses = new double[count];
        double[] sum = new double[candidates.getFirst().outputs().length];
        Workspace.forEach(threadCount, count, k -> {
            double[] outputs = candidates.get(k).outputs();
            double scale = scorer.computeLogitScale(outputs),
                    calibratedLoss = scorer.computeLoss(add(sum, scale, outputs, 1)),
                    loss = scorer.computeLoss(outputs);
            scales[k] = calibratedLoss < loss ? scale : 1;
            aloneLosses[k] = Math.min(loss, calibratedLoss);
        });
        int[] draws = new int[count], bestDraws = draws;
        double bestLoss = Double.POSITIVE_INFINITY;
        double[] bestOutputs = sum;
        for (int draw = 1; draw <= DRAW_COUNT; draw++) {
            int divisor = draw;
            Workspace.forEach(
                    threadCount,
                    count,
                    k -> losses[k] = divisor == 1
                            ? aloneLosses[k]
                            : scorer.computeLoss(
                                    add(sum, scales[k], candidates.get(k).outputs(), divisor)));
            int chosen = IntStream.range(0, count)
                    .boxed()
                    .min(Comparator.comparingDouble(k -> losses[k]))
                    .orElseThrow();
            draws[chosen]++;
            if (losses[chosen] < bestLoss) {
                bestLoss = losses[chosen];
                bestDraws = draws.clone();
                bestOutputs = add(sum, scales[chosen], candidates.get(chosen).outputs(), draw);
            }
            Arrays.setAll(
                    sum, i -> sum[i] + scales[chosen] * candidates.get(chosen).outputs()[i]);
        }
        // A mean of calibrated logits is underconfident.
        double scale = scorer.computeLogitScale(bestOutputs),
                calibratedLoss = scorer.computeLoss(add(new double[sum.length], scale, bestOutputs, 1));
        int[] counts = bestDraws;
        double factor =
                (calibratedLoss < bestLoss ? scale : 1) / Arrays.stream(counts).sum();
        return new Blend(
                IntStream.range(0, count)
                        .mapToDouble(k -> factor * scales[k] * counts[k])
                        .toArray(),
                counts,
                Math.min(bestLoss, calibratedLoss),
                aloneLosses);
    }

    /** Returns the candidates' draws as text, such as {@code clean 5, trees 3}. */
    String formatDraws(List<Candidate> candidates) {
        return IntStream.range(0, candidates.size())
                .filter(k -> drawCounts[k] > 0)
                .mapToObj(k -> candidates.get(k).name() + " " + drawCounts[k])
                .collect(Collectors.joining(", "));
    }

    private static double[] add(double[] sum, double scale, double[] outputs, int divisor) {
        double[] result = new double[sum.length];
        for (int i = 0; i < result.length; i++) {
            result[i] = (sum[i] + scale * outputs[i]) / divisor;
        }
        return result;
    }
}
