package org.diffeo4j.spark;

import org.apache.spark.sql.SparkSession;

/** Provides the embedded Spark session, which the tests share because startup takes seconds. */
final class TestSessions {
    private TestSessions() {}

    static SparkSession getSharedSession() {
        return createBuilder().master("local[2]").getOrCreate();
    }

    static SparkSession.Builder createBuilder() {
        return SparkSession.builder()
                .config("spark.sql.shuffle.partitions", 2)
                .config("spark.sql.warehouse.dir", "target/warehouse");
    }
}
