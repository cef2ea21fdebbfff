package org.diffeo4j.cli.table;

/** The prediction task: classification or regression. */
public enum Task {
    CLASSIFY,
    REGRESS
}
