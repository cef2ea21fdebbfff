/** Optimizers, the line search and the parameter vector. It may import {@code numeric} and the packages before it. */
package org.diffeo4j.internal.optim;
