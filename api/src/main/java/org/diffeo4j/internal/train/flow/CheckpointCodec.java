package org.diffeo4j.internal.train.flow;

import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;
import java.util.zip.CRC32C;
import org.diffeo4j.internal.layer.FitResult;
import org.diffeo4j.internal.settings.LearnerType;
import org.diffeo4j.internal.settings.MemoryLimits;
import org.diffeo4j.internal.settings.Setting;
import org.diffeo4j.internal.settings.SettingCatalog;
import org.diffeo4j.internal.settings.Settings;
import org.diffeo4j.internal.store.Node;
import org.diffeo4j.internal.store.SerializedTree;
import org.diffeo4j.internal.train.FlowStructure;
import org.diffeo4j.options.Formation;
import org.diffeo4j.options.Graph;
import org.jspecify.annotations.Nullable;

/**
 * The text that identifies a run in checkpoint format 1. A run resumes only if its text is equal, so the keys and
 * layouts here never change. Constants of the exported enums are stored under their released names.
 */
final class CheckpointCodec {
    static final String UNSET = "unset";

    private CheckpointCodec() {}

    /** Returns the value of every setting that affects a flow model, by key. */
    static Map<String, String> encode(Settings settings) {
        Map<String, String> encoded = new TreeMap<>();
        SettingCatalog.getDeclarations(LearnerType.FLOW_CLASSIFIER, LearnerType.FLOW_REGRESSOR).stream()
                .filter(Setting::affectsModel)
                .forEach(setting -> encoded.put(setting.getKey(), encodeValue(settings.getOrNull(setting))));
        return encoded;
    }

    static String encode(FlowHyperparameters hyperparameters) {
        FlowStructure structure = hyperparameters.structure();
        return ("Recipe[scaling=%s, kernel=%s, scale=%s, steps=%s, controls=%s, controlChoice=%s, dummyDimensions=%s,"
                        + " narrow=%s, linearRate=%s, warp=%s, batchSize=%s, iterations=%s, learningRate=%s, energyWeight=%s,"
                        + " ridge=%s, decay=%s, noise=%s, smoothing=%s, structure=Structure[invertible=%s, twinned=%s,"
                        + " affine=%s, graph=%s, equivariant=%s, pooling=%s]]")
                .formatted(
                        hyperparameters.scaling().name(),
                        hyperparameters.kernel().name(),
                        hyperparameters.scale(),
                        hyperparameters.stepCount(),
                        hyperparameters.controlCount(),
                        hyperparameters.controlSelection().name(),
                        hyperparameters.dummyDimensions(),
                        hyperparameters.reducesDimension(),
                        hyperparameters.linearLearningRate(),
                        hyperparameters.warp(),
                        hyperparameters.batchSize(),
                        hyperparameters.iterations(),
                        hyperparameters.learningRate(),
                        hyperparameters.energyWeight(),
                        hyperparameters.ridge(),
                        hyperparameters.decay(),
                        hyperparameters.noise(),
                        hyperparameters.smoothing(),
                        structure.invertible(),
                        structure.duplicatesInput(),
                        structure.affine(),
                        structure.graph() == null ? "null" : encodeValue(structure.graph()),
                        structure.equivariant(),
                        structure.pooling());
    }

    private static String encodeValue(@Nullable Object value) {
        return switch (value) {
            case null -> UNSET;
            case int[] rows -> Arrays.toString(rows);
            case Enum<?> constant -> constant.name();
            case FitResult model -> "model " + computeChecksum(model);
            case Graph graph ->
                graph.label()
                        + (graph.radius().isPresent()
                                ? " of radius " + graph.radius().getAsInt()
                                : "");
            case MemoryLimits limits ->
                "Budget[sampleRows=%s, sampleCells=%s, keptBytes=%s, windowBytes=%s, withholdFrom=%s]"
                        .formatted(
                                limits.maxSampleRows(),
                                limits.maxSampleCells(),
                                limits.maxCachedBytes(),
                                limits.windowBytes(),
                                limits.minRowsForHoldout());
            // The text of these is specified: by the JDK, or as the syntax that Formation.parse reads.
            case Number _, Boolean _, String _, Duration _, Map<?, ?> _, Formation _ -> value.toString();
            default -> throw new IllegalStateException("no checkpoint encoding for " + value.getClass());
        };
    }

    private static String computeChecksum(FitResult model) {
        CRC32C checksum = new CRC32C();
        checksum.update(SerializedTree.of(new Node()
                        .put("encoder", model.encoder().toNode())
                        .put("chain", model.chain().toNode()))
                .bytes());
        return Long.toHexString(checksum.getValue());
    }
}
