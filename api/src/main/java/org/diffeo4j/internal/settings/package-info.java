/**
 * The declaration of each setting, immutable setting values, and the rules for combining them. It may import
 * {@code predict} and the packages before it.
 */
package org.diffeo4j.internal.settings;
