/** Column encoders, which map table cells to coordinates. It may import {@code gp} and the packages before it. */
package org.diffeo4j.internal.encode;
