package org.diffeo4j.internal.train.distributed;

import static org.diffeo4j.internal.settings.SettingCatalog.CONTROL_ROWS;

import java.io.Serializable;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.diffeo4j.data.Table;
import org.diffeo4j.internal.dataset.EncodedRows;
import org.diffeo4j.internal.dataset.FrozenEmbedding;
import org.diffeo4j.internal.dataset.TrainingSet;
import org.diffeo4j.internal.encode.Encoder;
import org.diffeo4j.internal.layer.Layer;
import org.diffeo4j.internal.loss.Loss;
import org.diffeo4j.internal.optim.Parameter;
import org.diffeo4j.internal.settings.Settings;
import org.diffeo4j.internal.store.Node;
import org.diffeo4j.internal.store.SerializedTree;
import org.diffeo4j.internal.store.Tensor;
import org.diffeo4j.internal.train.TrainingContext;
import org.diffeo4j.internal.train.flow.FlowHyperparameters;
import org.diffeo4j.internal.train.flow.FlowTrainingRun;
import org.diffeo4j.internal.train.flow.HyperparameterSelector;
import org.diffeo4j.internal.train.flow.SearchSelection;
import org.diffeo4j.options.Scaling;
import org.diffeo4j.simd.DenseAlgebra;
import org.diffeo4j.simd.Matrix;
import org.diffeo4j.simd.Workspace;

/**
 * Everything that a task needs to reconstruct the driver's chain, except the trainable parameter values.
 *
 * @param rowCount the number of training rows across all partitions
 */
record ModelSpec(
        LazyTransient<Settings> settings,
        Loss loss,
        long rowCount,
        int columnCount,
        List<Scaling> scalings,
        ShardLayout layout,
        SerializedTree payload)
        implements Serializable {
    /** A task's local copy of the chain's configuration. */
    record Replica(
            Settings settings, FlowHyperparameters hyperparameters, FlowTrainingRun.ChainInitializer initializer) {}

    static ModelSpec of(
            Workspace workspace,
            LazyTransient<Settings> settings,
            Loss loss,
            HyperparameterSelector selector,
            SearchSelection selection,
            EncodedRows data,
            FlowTrainingRun.InitializedChain initializedChain) {
        Matrix referencePoints = workspace.matrix(
                initializedChain.controlCount() + data.sampleRows().length,
                data.x().columns());
        DenseAlgebra dense = new DenseAlgebra(workspace);
        dense.copy(
                initializedChain.points().rows(0, initializedChain.controlCount()),
                referencePoints.rows(0, initializedChain.controlCount()));
        dense.gatherRows(
                data.x(),
                data.sampleRows(),
                referencePoints.rows(initializedChain.controlCount(), referencePoints.rows()));
        Node payload = new Node()
                .put("choice", selection.toNode())
                .put("encoder", data.encoder().toNode())
                .putNodes(
                        "projection",
                        data.projection().stream().map(Layer::toNode).toList())
                .put("directions", data.directions())
                .put("controls", initializedChain.controlCount())
                .put("landmarks", Tensor.of(referencePoints))
                .putTensors(
                        "frozen",
                        streamFrozenValues(initializedChain).map(Tensor::of).toList());
        ShardLayout layout = ShardLayout.of(workspace.precision(), data.x().columns(), selector.target());
        return new ModelSpec(
                settings,
                loss,
                selector.rowCount(),
                selector.columnCount(),
                selector.scalings(),
                layout,
                SerializedTree.of(payload));
    }

    Workspace openWorkspace(int threadCount) {
        return TrainingContext.openWorkspace(settings.get(), threadCount);
    }

    FrozenEmbedding createEmbedding(Workspace workspace) {
        Node node = payload.toNode();
        return new FrozenEmbedding(workspace, Encoder.fromNode(node.getNode("encoder")), readProjection(node));
    }

    /** Creates a replica. The {@code overrides} must not change the chain's architecture. */
    Replica createReplica(Workspace workspace, UnaryOperator<Settings> overrides) {
        Node node = payload.toNode();
        Tensor referencePoints = node.getTensor("landmarks");
        int controlCount = node.getInt("controls");
        EncodedRows data = new EncodedRows(
                Encoder.fromNode(node.getNode("encoder")),
                readProjection(node),
                referencePoints.copyTo(workspace.matrix(referencePoints.rowCount(), referencePoints.columnCount())),
                IntStream.range(controlCount, referencePoints.rowCount()).toArray(),
                node.getTensor("directions"));
        Settings replicaSettings = overrides
                .apply(settings.get())
                .with(CONTROL_ROWS, IntStream.range(0, controlCount).toArray());
        SearchSelection selection = SearchSelection.fromNode(node.getNode("choice"));
        FlowHyperparameters hyperparameters = new HyperparameterSelector(
                        replicaSettings, rowCount, columnCount, layout.createEmptyTarget(), scalings)
                .selectHyperparameters(selection.candidates(), selection.fidelity());

        Table emptyTable = Table.builder().numbers("", new double[0]).build();
        TrainingSet emptyTrainingSet =
                new TrainingSet(emptyTable, layout.createEmptyTarget(), loss, new double[0], new int[0]);
        FlowTrainingRun.ChainInitializer untrainedInitializer = FlowTrainingRun.createUntrainedInitializer(
                workspace, emptyTrainingSet, data, hyperparameters, new int[0], replicaSettings);
        return new Replica(replicaSettings, hyperparameters, (batchSize, _, random) -> {
            FlowTrainingRun.InitializedChain initializedChain =
                    untrainedInitializer.initializeChain(batchSize, rowCount, random);
            // The sign of a principal component can differ between CPU types, so use the driver's values.
            List<Matrix> frozenValues = streamFrozenValues(initializedChain).toList();
            List<Tensor> driverValues = node.getTensors("frozen");
            IntStream.range(0, frozenValues.size())
                    .forEach(k -> driverValues.get(k).copyTo(frozenValues.get(k)));
            return initializedChain;
        });
    }

    private static List<Layer> readProjection(Node node) {
        return node.getNodes("projection").stream().map(Layer::fromNode).toList();
    }

    private static Stream<Matrix> streamFrozenValues(FlowTrainingRun.InitializedChain initializedChain) {
        return initializedChain.chain().body().stream()
                .flatMap(stage -> stage.getParameters().stream())
                .filter(parameter -> parameter.learningRate() == 0)
                .map(Parameter::value);
    }
}
