/** Kernel expressions and their adjoints. It may import {@code util}, {@code store} and the exported value packages. */
package org.diffeo4j.internal.gp.expression;
