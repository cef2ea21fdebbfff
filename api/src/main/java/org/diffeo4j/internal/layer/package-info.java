/**
 * Fitted, immutable layers and fields, and the chain that composes them. It may import {@code optim} and the packages
 * before it.
 */
package org.diffeo4j.internal.layer;
