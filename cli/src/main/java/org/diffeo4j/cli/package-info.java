/** The {@code diffeo} command. */
@NullMarked
package org.diffeo4j.cli;

import org.jspecify.annotations.NullMarked;
