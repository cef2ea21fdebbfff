/** The worker thread pool. It is not exported, and imports only the JDK. */
package org.diffeo4j.simd.concurrent;
