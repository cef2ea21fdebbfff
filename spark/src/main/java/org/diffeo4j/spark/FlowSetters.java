package org.diffeo4j.spark;

import org.apache.spark.ml.param.Param;

/**
 * Fluent setters for the {@link FlowParams} of an estimator.
 *
 * <p>Lengths are in units of the median distance between encoded rows.
 *
 * @param <E> the estimator type, which each setter returns
 */
public interface FlowSetters<E extends FlowSetters<E>> extends FlowParams {
    /**
     * Sets the numeric, string, boolean or date columns to read instead of {@code featuresCol}.
     *
     * @throws IllegalArgumentException if {@code value} is empty
     */
    default E setInputCols(String... value) {
        return setParam(inputCols(), value.clone());
    }

    /** Sets the random seed. Any value is valid. */
    default E setSeed(long value) {
        return setParam(seed(), value);
    }

    /** Sets whether short runs on the driver's sample select the unset hyperparameters. The default is true. */
    default E setSearch(boolean value) {
        return setParam(search(), value);
    }

    /**
     * Sets the number of minibatches per worker.
     *
     * @throws IllegalArgumentException if {@code value} is less than 1
     */
    default E setMaxIter(int value) {
        return setParam(maxIter(), value);
    }

    /**
     * Sets the number of rows in a worker's minibatch.
     *
     * @throws IllegalArgumentException if {@code value} is not from 1 to 1,048,576
     */
    default E setBatchSize(int value) {
        return setParam(batchSize(), value);
    }

    /**
     * Sets the multiplier of the optimizer's learning rates, typically about 1.
     *
     * @throws IllegalArgumentException if {@code value} is not from 1e-6 to 1e6
     */
    default E setLearningRate(double value) {
        return setParam(learningRate(), value);
    }

    /**
     * Sets the maximum number of control points per step.
     *
     * @throws IllegalArgumentException if {@code value} is not from 1 to 4096
     */
    default E setControls(int value) {
        return setParam(controls(), value);
    }

    /**
     * Sets the number of Euler steps of the flow.
     *
     * @throws IllegalArgumentException if {@code value} is not from 1 to 1000
     */
    default E setSteps(int value) {
        return setParam(steps(), value);
    }

    /**
     * Sets the kernel.
     *
     * @throws IllegalArgumentException if {@code value} is not {@code gaussian} or one of {@code matern1} to
     *     {@code matern4}
     */
    default E setKernel(String value) {
        return setParam(kernel(), value);
    }

    /**
     * Sets the length scale of the kernel.
     *
     * @throws IllegalArgumentException if {@code value} is not from 1e-6 to 1e6
     */
    default E setScale(double value) {
        return setParam(scale(), value);
    }

    /**
     * Sets the maximum output dimension of the linear map.
     *
     * @throws IllegalArgumentException if {@code value} is not from 1 to 4096
     */
    default E setDimension(int value) {
        return setParam(dimension(), value);
    }

    /**
     * Sets the number of added coordinates.
     *
     * @throws IllegalArgumentException if {@code value} is not from 0 to 4096
     */
    default E setDummyDimensions(int value) {
        return setParam(dummyDimensions(), value);
    }

    /**
     * Sets the learning rate of the linear map, which 0 freezes.
     *
     * @throws IllegalArgumentException if {@code value} is not from 0 to 100
     */
    default E setLinearRate(double value) {
        return setParam(linearRate(), value);
    }

    /** Sets whether a learned monotonic function is applied to each column. */
    default E setWarp(boolean value) {
        return setParam(warp(), value);
    }

    /**
     * Sets the weight of the deformation energy. A larger weight gives a smoother model.
     *
     * @throws IllegalArgumentException if {@code value} is not from 0 to 1e9
     */
    default E setEnergyWeight(double value) {
        return setParam(energyWeight(), value);
    }

    /**
     * Sets the weight of the L2 penalty on the head.
     *
     * @throws IllegalArgumentException if {@code value} is not from 0 to 1e9
     */
    default E setRidge(double value) {
        return setParam(ridge(), value);
    }

    /**
     * Sets the weight of the L2 penalty on the linear map.
     *
     * @throws IllegalArgumentException if {@code value} is not from 0 to 1e9
     */
    default E setDecay(double value) {
        return setParam(decay(), value);
    }

    /**
     * Sets the length of the random perturbation of each training row.
     *
     * @throws IllegalArgumentException if {@code value} is not from 0 to 100
     */
    default E setNoise(double value) {
        return setParam(noise(), value);
    }

    /**
     * Sets how the input columns are scaled.
     *
     * @throws IllegalArgumentException if {@code value} is not {@code per-column}, {@code shared} or {@code uniform}
     */
    default E setScaling(String value) {
        return setParam(scaling(), value);
    }

    /**
     * Sets the floating-point precision. The default is {@code float32}.
     *
     * @throws IllegalArgumentException if {@code value} is not {@code float32} or {@code float64}
     */
    default E setPrecision(String value) {
        return setParam(precision(), value);
    }

    /**
     * Sets the number of model replicas trained in parallel.
     *
     * @throws IllegalArgumentException if {@code value} is not from 1 to 10,000
     */
    default E setNumWorkers(int value) {
        return setParam(numWorkers(), value);
    }

    /**
     * Sets the number of parameter averaging rounds.
     *
     * @throws IllegalArgumentException if {@code value} is not from 1 to 1,000,000
     */
    default E setRounds(int value) {
        return setParam(rounds(), value);
    }

    /**
     * Sets the approximate maximum number of rows sampled to the driver.
     *
     * @throws IllegalArgumentException if {@code value} is not from 64 to 65,536
     */
    default E setSampleRows(int value) {
        return setParam(sampleRows(), value);
    }

    /**
     * Sets the number of full-batch L-BFGS steps after the last round. The default is 0.
     *
     * @throws IllegalArgumentException if {@code value} is not from 0 to 10,000
     */
    default E setFullBatchSteps(int value) {
        return setParam(fullBatchSteps(), value);
    }

    /**
     * Sets the column of row weights, which must be finite and non-negative. A weight of 0 excludes the row, and an
     * empty name disables weighting.
     */
    default E setWeightCol(String value) {
        return setParam(weightCol(), value);
    }

    /**
     * Sets the number of members of each preset of the ensemble. With 1 the model is a single flow.
     *
     * @throws IllegalArgumentException if {@code value} is not from 1 to 32
     */
    default E setMembers(int value) {
        return setParam(members(), value);
    }

    @SuppressWarnings("unchecked")
    private <T> E setParam(Param<T> param, T value) {
        return (E) set(param, value);
    }
}
