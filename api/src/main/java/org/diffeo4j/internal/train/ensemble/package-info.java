/** The default learner: bagged members of several presets, blended on their out-of-fold outputs. */
package org.diffeo4j.internal.train.ensemble;
