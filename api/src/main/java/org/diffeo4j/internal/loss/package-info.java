/** Training targets and losses, one file for each loss. It may import {@code settings} and the packages before it. */
package org.diffeo4j.internal.loss;
