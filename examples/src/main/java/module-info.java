/** Trains, saves, loads and serves a model. */
module org.diffeo4j.examples {
    requires org.diffeo4j;
}
