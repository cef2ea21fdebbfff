package org.diffeo4j.cli.command;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.SplittableRandom;

/** A small test dataset with identifier, numeric and categorical columns and easily learned targets. */
final class SalesDataset {
    static final int ROW_COUNT = 120;
    static final String CLASSIFICATION_OPTIONS = "--target sold --ignore price,cost " + CommandResult.FAST_FIT_OPTIONS;
    static final String REGRESSION_OPTIONS = "--target price,cost --ignore sold " + CommandResult.FAST_FIT_OPTIONS;

    private SalesDataset() {}

    static Path writeCsv(Path file, long seed) throws IOException {
        SplittableRandom random = new SplittableRandom(seed);
        StringBuilder csv = new StringBuilder("id,size,colour,Shelf Life,branch,price,cost,sold\n");
        for (int row = 0; row < ROW_COUNT; row++) {
            double size = random.nextDouble(1, 2) * (row % 2 == 0 ? 1 : -1);
            csv.append(String.format(
                    Locale.ROOT,
                    "item%d,%.2f,%s,%d,b%d,%.2f,%.2f,%s\n",
                    row,
                    size,
                    random.nextBoolean() ? "red" : "blue",
                    random.nextInt(1, 9),
                    row % 7,
                    100 + 10 * size,
                    5 - size,
                    size > 0 ? "<=50K" : "no"));
        }
        return Files.writeString(file, csv);
    }
}
