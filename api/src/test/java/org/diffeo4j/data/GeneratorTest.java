package org.diffeo4j.data;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Tests the synthetic dataset generators. */
class GeneratorTest {
    /** The errors are the kNN column of Tables 1 to 5 in Younes's "Diffeomorphic Learning", on the original data. */
    @ParameterizedTest
    @CsvSource({
        "tori, 3, 200, 0.0",
        "tori, 10, 400, 0.269",
        "tori, 10, 2000, 0.181",
        "tori, 20, 1000, 0.334",
        "rbf, 10, 400, 0.417",
        "rbf, 10, 2000, 0.346",
        "spheres, 3, 400, 0.307",
        "spheres, 3, 2000, 0.189",
        "segments, 100, 1000, 0.321",
        "segments, 100, 2000, 0.074",
        "segment-pairs, 100, 1000, 0.403",
        "segment-pairs, 100, 2000, 0.283"
    })
    void knnErrorMatchesPublishedError(String name, int dimension, int rowCount, double publishedError) {
        Generator generator = Generator.named(name);
        int repeatCount = 5;
        double error = 0;
        for (int seed = 0; seed < repeatCount; seed++) {
            error += computeKnnError(
                    generator.sample(rowCount, dimension, seed), generator.sample(600, dimension, ~seed));
        }
        assertThat(error / repeatCount).isCloseTo(publishedError, within(0.04));
    }

    @ParameterizedTest
    @EnumSource
    void sampleEqualsStreamPrefixAndHasBalancedClasses(Generator generator) {
        Sample sample = generator.sample(50, 7);
        RowStream stream = generator.stream(generator.defaultDimension(), 7);
        double[] buffer = new double[generator.defaultDimension()];
        for (int row = 0; row < 50; row++) {
            assertThat(stream.next(buffer)).isEqualTo(sample.labels()[row]);
            assertThat(buffer).isEqualTo(sample.x()[row]);
        }
        assertThat(Arrays.stream(sample.labels()).sum()).isEqualTo(25);
        assertThat(generator.sample(50, 8).x()).isNotEqualTo(sample.x());
    }

    @Test
    void rotationIsOrthogonalAndDense() {
        double[][] axes = new double[6][6];
        for (int i = 0; i < axes.length; i++) {
            axes[i][i] = 1;
            new RandomRotation(axes.length).apply(axes[i]);
            assertThat(axes[i]).doesNotContain(0);
            for (int j = 0; j <= i; j++) {
                assertThat(RandomRotation.computeDotProduct(axes[i], axes[j])).isCloseTo(i == j ? 1 : 0, within(1e-12));
            }
        }
    }

    @Test
    void toTableAppendsTargetAsTextColumn() {
        Table table = new Sample(new double[][] {{1, 2}, {3, 4}}, new int[] {1, 0}).toTable();
        assertThat(table.columns()).extracting(Column::name).containsExactly("x0", "x1", "target");
        assertThat(((Column.Text) table.column("target")).values()).containsExactly("1", "0");
    }

    @Test
    void generatorRejectsInvalidArguments() {
        assertThatThrownBy(() -> Generator.named("moons")).hasMessageContainingAll("moons", "segment-pairs");
        assertThatThrownBy(() -> Generator.RBF.sample(5, 4, 1))
                .hasMessageContaining("dimension must be 10 for rbf, but was 4");
        assertThatThrownBy(() -> Generator.TORI.stream(2, 1)).hasMessageContaining("between 3 and 4096");
        assertThatThrownBy(() -> Generator.TORI.sample(0, 1)).hasMessageContaining("at least 1");
        assertThatThrownBy(() -> Generator.TORI.stream(3, 1).next(new double[4]))
                .hasMessageContaining("but had length 4");
    }

    private static double computeKnnError(Sample train, Sample test) {
        int errorCount = 0;
        for (int row = 0; row < test.labels().length; row++) {
            double[] distances = new double[train.labels().length];
            for (int trainRow = 0; trainRow < distances.length; trainRow++) {
                for (int i = 0; i < test.x()[row].length; i++) {
                    double difference = test.x()[row][i] - train.x()[trainRow][i];
                    distances[trainRow] += difference * difference;
                }
            }
            int votes = 0;
            for (int neighbor = 0; neighbor < 5; neighbor++) {
                int nearest = 0;
                for (int trainRow = 0; trainRow < distances.length; trainRow++) {
                    nearest = distances[trainRow] < distances[nearest] ? trainRow : nearest;
                }
                votes += train.labels()[nearest];
                distances[nearest] = Double.POSITIVE_INFINITY;
            }
            errorCount += (votes >= 3 ? 1 : 0) == test.labels()[row] ? 0 : 1;
        }
        return (double) errorCount / test.labels().length;
    }
}
