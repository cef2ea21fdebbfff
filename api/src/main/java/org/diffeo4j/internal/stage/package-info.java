/** Trainable stages and the objectives that compose them. It may import {@code loss} and the packages before it. */
package org.diffeo4j.internal.stage;
