package org.diffeo4j.perf.latency;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import libsvm.svm;
import libsvm.svm_model;
import libsvm.svm_node;
import libsvm.svm_parameter;
import libsvm.svm_problem;

/** LIBSVM's Java classifier, with parameters suited to the unscaled features of the letter table. */
final class LibsvmClassifier implements RowClassifier {
    private final svm_model model;
    private final svm_node[][] rows;
    private final List<String> classes;

    LibsvmClassifier(LabeledRows train, LabeledRows test) {
        svm_problem problem = new svm_problem();
        problem.l = train.x().length;
        problem.x = toNodes(train);
        problem.y = train.getClassIndices();
        svm.svm_set_print_string_function(_ -> {});
        model = svm.svm_train(problem, createParameters());
        rows = toNodes(test);
        classes = train.getClasses();
    }

    @Override
    public String predictLabel(int row) {
        return classes.get((int) svm.svm_predict(model, rows[row]));
    }

    private static svm_parameter createParameters() {
        svm_parameter parameters = new svm_parameter();
        parameters.svm_type = svm_parameter.C_SVC;
        parameters.kernel_type = svm_parameter.RBF;
        parameters.C = 10;
        parameters.gamma = 0.04;
        // The defaults of svm-train, which the class does not set.
        parameters.cache_size = 100;
        parameters.eps = 1e-3;
        parameters.shrinking = 1;
        return parameters;
    }

    private static svm_node[][] toNodes(LabeledRows rows) {
        return Arrays.stream(rows.x())
                .map(row -> IntStream.range(0, row.length)
                        .mapToObj(k -> createNode(k + 1, row[k]))
                        .toArray(svm_node[]::new))
                .toArray(svm_node[][]::new);
    }

    private static svm_node createNode(int index, double value) {
        svm_node node = new svm_node();
        node.index = index;
        node.value = value;
        return node;
    }
}
