/**
 * Options that several subcommands share, and their converters. Within {@code cli}, it may import {@code report},
 * {@code table} and its subpackages.
 */
@NullMarked
package org.diffeo4j.cli.option;

import org.jspecify.annotations.NullMarked;
