/**
 * Evaluation reports, progress displays, training logs and error messages. Within {@code cli}, it may import
 * {@code table} and its subpackages.
 */
@NullMarked
package org.diffeo4j.cli.report;

import org.jspecify.annotations.NullMarked;
