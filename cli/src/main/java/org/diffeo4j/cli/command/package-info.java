/** The subcommands. It may import every other subpackage of {@code cli}. */
@NullMarked
package org.diffeo4j.cli.command;

import org.jspecify.annotations.NullMarked;
