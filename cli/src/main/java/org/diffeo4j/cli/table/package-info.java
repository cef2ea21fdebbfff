/**
 * Reads data files into tables and infers their column roles: see {@link TrainingReader} and {@link PredictionReader}.
 */
@NullMarked
package org.diffeo4j.cli.table;

import org.jspecify.annotations.NullMarked;
