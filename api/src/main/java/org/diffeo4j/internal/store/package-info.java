/** The model file format: a tree of nodes and tensors, stored as safetensors. It may import {@code util}. */
package org.diffeo4j.internal.store;
