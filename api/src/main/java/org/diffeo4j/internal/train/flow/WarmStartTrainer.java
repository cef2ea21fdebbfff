package org.diffeo4j.internal.train.flow;

import static org.diffeo4j.internal.settings.SettingCatalog.DECAY;
import static org.diffeo4j.internal.settings.SettingCatalog.ENERGY_WEIGHT;
import static org.diffeo4j.internal.settings.SettingCatalog.INVERTIBLE;
import static org.diffeo4j.internal.settings.SettingCatalog.LEARNING_RATE;
import static org.diffeo4j.internal.settings.SettingCatalog.LINEAR_RATE;
import static org.diffeo4j.internal.settings.SettingCatalog.METHOD;
import static org.diffeo4j.internal.settings.SettingCatalog.NOISE;
import static org.diffeo4j.internal.settings.SettingCatalog.RIDGE;
import static org.diffeo4j.internal.settings.SettingCatalog.SMOOTHING;
import static org.diffeo4j.internal.settings.SettingCatalog.WARM_START;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.diffeo4j.internal.dataset.EncodedRows;
import org.diffeo4j.internal.dataset.TrainingSet;
import org.diffeo4j.internal.layer.Affine;
import org.diffeo4j.internal.layer.AffineField;
import org.diffeo4j.internal.layer.Field;
import org.diffeo4j.internal.layer.FitResult;
import org.diffeo4j.internal.layer.Flow;
import org.diffeo4j.internal.layer.Layer;
import org.diffeo4j.internal.layer.LocalField;
import org.diffeo4j.internal.layer.RadialField;
import org.diffeo4j.internal.settings.Setting;
import org.diffeo4j.internal.settings.Settings;
import org.diffeo4j.internal.stage.AffineStage;
import org.diffeo4j.internal.stage.AnchoredFlowStage;
import org.diffeo4j.internal.stage.LinearStage;
import org.diffeo4j.internal.stage.LocalFieldStage;
import org.diffeo4j.internal.stage.NoiseStage;
import org.diffeo4j.internal.stage.Stage;
import org.diffeo4j.internal.store.Node;
import org.diffeo4j.internal.train.Provenance;
import org.diffeo4j.internal.train.Trainer;
import org.diffeo4j.internal.train.TrainingContext;
import org.diffeo4j.options.Scaling;
import org.diffeo4j.simd.Workspace;

/**
 * Fine-tunes a fitted model. The encoder and any projection or warp before the linear map are frozen. The linear map,
 * flow and head are initialized to their fitted values.
 */
public final class WarmStartTrainer {
    /**
     * Relative to a new model's learning rate. The full rate would destroy the fitted parameters before improving them.
     */
    private static final double LEARNING_RATE_FACTOR = 0.2;

    private final Workspace workspace;
    private final TrainingContext context;
    private final TrainingSet trainingSet;
    private final Settings settings;

    private final FitResult model;

    /** The divisor that calibration applied to the logits. Training resumes from the uncalibrated logits. */
    private final double temperature;

    private WarmStartTrainer(TrainingContext context) {
        this.context = context;
        workspace = context.workspace();
        trainingSet = context.trainingSet();
        settings = context.settings();
        model = settings.get(WARM_START);
        temperature = Double.parseDouble(model.settings().getOrDefault("temperature", "1"));
    }

    /** Implements {@link Trainer}, for settings that have a warm-start model with a linear head. */
    public static FitResult fit(TrainingSet trainingSet, Settings settings) {
        try (TrainingContext context = TrainingContext.open(trainingSet, settings)) {
            return new WarmStartTrainer(context).trainModel();
        }
    }

    private FitResult trainModel() {
        if (model.settings().containsKey("equivariant")) {
            throw new IllegalArgumentException("an equivariant model cannot be trained further; train from scratch");
        }
        if (settings.get(INVERTIBLE) && !hasOnlyShearSteps()) {
            throw new IllegalArgumentException("a warm start stays invertible only from an invertible model of the"
                    + " method flow; train from scratch");
        }
        List<Layer> body = model.chain().body();
        int firstFlowIndex =
                (int) body.stream().takeWhile(layer -> !(layer instanceof Flow)).count();
        int frozenLayerCount = firstFlowIndex > 0 && body.get(firstFlowIndex - 1) instanceof Affine
                ? firstFlowIndex - 1
                : firstFlowIndex;
        FinalTrainingRun run = new FinalTrainingRun(context);
        EncodedRows data = EncodedRows.fromFittedLayers(
                workspace, context.arena(), trainingSet, model.encoder(), body.subList(0, frozenLayerCount), settings);
        FlowHyperparameters hyperparameters = selectHyperparameters();
        FlowTrainingRun.ChainInitializer initializer = (batchSize, rowCount, random) -> initializeChain(
                body.subList(frozenLayerCount, body.size()),
                hyperparameters,
                data.x().columns(),
                batchSize,
                rowCount,
                random);
        FlowTrainingRun.Result result = run.trainChain(data, hyperparameters, initializer, new Node(), 0);
        Provenance provenance = new Provenance(settings, trainingSet.getTotalRowCount()).put("warm-start", true);
        hyperparameters.recordSettings(provenance);
        // The architecture comes from the fitted model, not from the hyperparameters.
        provenance.inherit(
                model,
                "scaling",
                "kernel",
                "scale",
                "steps",
                "control-choice",
                "dummy-dimensions",
                "warp",
                "dimension",
                "controls",
                "affine",
                "formation",
                "graph",
                "radius");
        return run.createFitResult(data, result, 1 / temperature, provenance);
    }

    /** Derives the schedule from the new rows. Penalties are inherited from the model, unless set by the caller. */
    private FlowHyperparameters selectHyperparameters() {
        Settings inheritedSettings = settings;
        for (Setting<Double> setting : List.of(LINEAR_RATE, ENERGY_WEIGHT, RIDGE, DECAY, NOISE, SMOOTHING)) {
            String stored = model.settings().get(setting.getKey());
            if (stored != null && "flow".equals(model.settings().get(METHOD.getKey()))) {
                inheritedSettings = inheritedSettings.withIfUnset(setting, Double.valueOf(stored));
            }
        }
        return selectHyperparameters(inheritedSettings.withIfUnset(
                LEARNING_RATE,
                LEARNING_RATE_FACTOR * selectHyperparameters(inheritedSettings).learningRate()));
    }

    private FlowHyperparameters selectHyperparameters(Settings inheritedSettings) {
        return new HyperparameterSelector(
                        inheritedSettings,
                        trainingSet.getTotalRowCount(),
                        model.encoder().getInputs().size(),
                        trainingSet.target(),
                        List.of(Scaling.SHARED))
                .selectHyperparameters(Set.of(), HyperparameterSelector.Fidelity.FULL);
    }

    private Stage createStage(Field field, int stepCount, double energyWeight) {
        return switch (field) {
            case RadialField radial -> AnchoredFlowStage.createWarmStart(workspace, radial, stepCount, energyWeight);
            case LocalField local -> new LocalFieldStage(workspace, local, 0, stepCount, energyWeight);
            case AffineField affine -> new AffineStage(workspace, affine.velocity(), energyWeight, hasOnlyShearSteps());
            default ->
                throw new IllegalArgumentException(
                        "a ResNet block, or a flow of random features, cannot be trained further; train from scratch");
        };
    }

    /** Returns whether every kernel step is a shear, which is invertible for any parameter values. */
    private boolean hasOnlyShearSteps() {
        return model.chain().body().stream()
                .flatMap(layer -> layer instanceof Flow flow ? flow.steps().stream() : Stream.<Field>empty())
                .allMatch(
                        field -> field instanceof AffineField || new Flow(List.of(field)).computeLipschitzBound() == 0);
    }

    private FlowTrainingRun.InitializedChain initializeChain(
            List<Layer> layers,
            FlowHyperparameters hyperparameters,
            int width,
            int batchSize,
            long rowCount,
            RandomGenerator random) {
        List<Stage> body = new ArrayList<>();
        int controlCount = 0;
        for (Layer layer : layers) {
            switch (layer) {
                case Affine map ->
                    body.add(new LinearStage(
                            workspace,
                            map,
                            hyperparameters.linearLearningRate() / Math.sqrt(map.outputDimension()),
                            0,
                            hyperparameters.decay() / rowCount));
                case Flow flow -> {
                    for (Field field : flow.steps()) {
                        body.add(createStage(field, flow.steps().size(), hyperparameters.energyWeight() / rowCount));
                        controlCount = Math.max(
                                controlCount,
                                field instanceof RadialField radial
                                        ? radial.controls().rowCount()
                                        : 0);
                    }
                }
                default ->
                    throw new IllegalArgumentException(
                            "the warm-start model has a " + layer.getClass().getSimpleName()
                                    + " layer, which cannot be trained further; train from scratch");
            }
        }
        if (hyperparameters.noise() > 0 && !body.isEmpty()) {
            body.set(0, new NoiseStage(workspace, body.getFirst(), batchSize, width, hyperparameters.noise(), random));
        }
        LinearStage head = new LinearStage(
                workspace,
                model.chain().head().scale(temperature),
                TrainableChain.HEAD_LEARNING_RATE,
                TrainableChain.HEAD_LEARNING_RATE,
                hyperparameters.ridge() / rowCount);
        return new FlowTrainingRun.InitializedChain(
                new TrainableChain(body, head), workspace.matrix(batchSize, width), controlCount, false);
    }
}
