package org.diffeo4j.internal.dataset;

/** The training and validation row indices of one split. */
public record Fold(int[] trainingRows, int[] validationRows) {}
