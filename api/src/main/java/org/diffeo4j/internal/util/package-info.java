/** Argument checks, size and memory limits, and small helpers. It imports no other package of this module. */
package org.diffeo4j.internal.util;
