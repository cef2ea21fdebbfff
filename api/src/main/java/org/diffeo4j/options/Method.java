package org.diffeo4j.options;

/** The training algorithm of a flow, for N rows and n control points. */
public enum Method {
    /** Minibatch training with a subset of the rows as control points and a learned linear map. A step is O(nN). */
    FLOW,
    /** Younes's Algorithm 1, for classification, with every row as a control point. An iteration is O(N²). */
    PAPER
}
