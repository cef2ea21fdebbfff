package org.diffeo4j.spark;

import static org.diffeo4j.internal.settings.SettingCatalog.BATCH_SIZE;
import static org.diffeo4j.internal.settings.SettingCatalog.CONTROLS;
import static org.diffeo4j.internal.settings.SettingCatalog.DECAY;
import static org.diffeo4j.internal.settings.SettingCatalog.DIMENSION;
import static org.diffeo4j.internal.settings.SettingCatalog.DUMMY_DIMENSIONS;
import static org.diffeo4j.internal.settings.SettingCatalog.ENERGY_WEIGHT;
import static org.diffeo4j.internal.settings.SettingCatalog.ITERATIONS;
import static org.diffeo4j.internal.settings.SettingCatalog.KERNEL;
import static org.diffeo4j.internal.settings.SettingCatalog.LEARNING_RATE;
import static org.diffeo4j.internal.settings.SettingCatalog.LINEAR_RATE;
import static org.diffeo4j.internal.settings.SettingCatalog.MEMBERS;
import static org.diffeo4j.internal.settings.SettingCatalog.NOISE;
import static org.diffeo4j.internal.settings.SettingCatalog.PRECISION;
import static org.diffeo4j.internal.settings.SettingCatalog.RIDGE;
import static org.diffeo4j.internal.settings.SettingCatalog.SCALE;
import static org.diffeo4j.internal.settings.SettingCatalog.SCALING;
import static org.diffeo4j.internal.settings.SettingCatalog.SEARCH;
import static org.diffeo4j.internal.settings.SettingCatalog.SEED;
import static org.diffeo4j.internal.settings.SettingCatalog.STEPS;
import static org.diffeo4j.internal.settings.SettingCatalog.WARP;

import java.io.Serializable;
import org.apache.spark.ml.param.BooleanParam;
import org.apache.spark.ml.param.DoubleParam;
import org.apache.spark.ml.param.IntParam;
import org.apache.spark.ml.param.LongParam;
import org.apache.spark.ml.param.Param;
import org.apache.spark.ml.param.ParamValidators;
import org.apache.spark.ml.param.Params;
import org.apache.spark.ml.param.StringArrayParam;
import scala.Function1;

/**
 * The params that both estimators and their models share.
 *
 * <p>All are optional: an unset hyperparameter is selected from the data and the cluster, and the model's
 * {@code settings()} reports the selected value. The getter of an unset param throws
 * {@link java.util.NoSuchElementException}. {@link FlowSetters} documents each param and its valid range.
 */
public interface FlowParams extends Params {
    // Spark compares params by parent and name, so each call can create a new instance and no fields are needed.
    default StringArrayParam inputCols() {
        return new StringArrayParam(
                this,
                "inputCols",
                "numeric, string, boolean or date columns to read instead of featuresCol",
                (Function1<String[], Object> & Serializable) names -> names.length > 0);
    }

    default String[] getInputCols() {
        return getOrDefault(inputCols());
    }

    default LongParam seed() {
        return SettingParams.createLongParam(this, SEED);
    }

    default long getSeed() {
        return (Long) getOrDefault(seed());
    }

    default BooleanParam search() {
        return SettingParams.createBooleanParam(this, SEARCH);
    }

    default boolean getSearch() {
        return (Boolean) getOrDefault(search());
    }

    default IntParam members() {
        return SettingParams.createIntParam(this, MEMBERS);
    }

    default int getMembers() {
        return (Integer) getOrDefault(members());
    }

    default IntParam maxIter() {
        return SettingParams.createIntParam(this, ITERATIONS);
    }

    default int getMaxIter() {
        return (Integer) getOrDefault(maxIter());
    }

    default IntParam batchSize() {
        return SettingParams.createIntParam(this, BATCH_SIZE);
    }

    default int getBatchSize() {
        return (Integer) getOrDefault(batchSize());
    }

    default DoubleParam learningRate() {
        return SettingParams.createDoubleParam(this, LEARNING_RATE);
    }

    default double getLearningRate() {
        return (Double) getOrDefault(learningRate());
    }

    default IntParam controls() {
        return SettingParams.createIntParam(this, CONTROLS);
    }

    default int getControls() {
        return (Integer) getOrDefault(controls());
    }

    default IntParam steps() {
        return SettingParams.createIntParam(this, STEPS);
    }

    default int getSteps() {
        return (Integer) getOrDefault(steps());
    }

    default Param<String> kernel() {
        return SettingParams.createEnumParam(this, KERNEL);
    }

    default String getKernel() {
        return getOrDefault(kernel());
    }

    default DoubleParam scale() {
        return SettingParams.createDoubleParam(this, SCALE);
    }

    default double getScale() {
        return (Double) getOrDefault(scale());
    }

    default IntParam dimension() {
        return SettingParams.createIntParam(this, DIMENSION);
    }

    default int getDimension() {
        return (Integer) getOrDefault(dimension());
    }

    default IntParam dummyDimensions() {
        return SettingParams.createIntParam(this, DUMMY_DIMENSIONS);
    }

    default int getDummyDimensions() {
        return (Integer) getOrDefault(dummyDimensions());
    }

    default DoubleParam linearRate() {
        return SettingParams.createDoubleParam(this, LINEAR_RATE);
    }

    default double getLinearRate() {
        return (Double) getOrDefault(linearRate());
    }

    default BooleanParam warp() {
        return SettingParams.createBooleanParam(this, WARP);
    }

    default boolean getWarp() {
        return (Boolean) getOrDefault(warp());
    }

    default DoubleParam energyWeight() {
        return SettingParams.createDoubleParam(this, ENERGY_WEIGHT);
    }

    default double getEnergyWeight() {
        return (Double) getOrDefault(energyWeight());
    }

    default DoubleParam ridge() {
        return SettingParams.createDoubleParam(this, RIDGE);
    }

    default double getRidge() {
        return (Double) getOrDefault(ridge());
    }

    default DoubleParam decay() {
        return SettingParams.createDoubleParam(this, DECAY);
    }

    default double getDecay() {
        return (Double) getOrDefault(decay());
    }

    default DoubleParam noise() {
        return SettingParams.createDoubleParam(this, NOISE);
    }

    default double getNoise() {
        return (Double) getOrDefault(noise());
    }

    default Param<String> scaling() {
        return SettingParams.createEnumParam(this, SCALING);
    }

    default String getScaling() {
        return getOrDefault(scaling());
    }

    default Param<String> precision() {
        return SettingParams.createEnumParam(this, PRECISION);
    }

    default String getPrecision() {
        return getOrDefault(precision());
    }

    default IntParam numWorkers() {
        return new IntParam(
                this,
                "numWorkers",
                "the number of model replicas trained in parallel",
                ParamValidators.inRange(1, 10_000));
    }

    default int getNumWorkers() {
        return (Integer) getOrDefault(numWorkers());
    }

    default IntParam rounds() {
        return new IntParam(
                this, "rounds", "the number of parameter averaging rounds", ParamValidators.inRange(1, 1_000_000));
    }

    default int getRounds() {
        return (Integer) getOrDefault(rounds());
    }

    default IntParam sampleRows() {
        return new IntParam(
                this,
                "sampleRows",
                "the approximate maximum number of rows sampled to the driver",
                ParamValidators.inRange(64, 65_536));
    }

    default int getSampleRows() {
        return (Integer) getOrDefault(sampleRows());
    }

    default IntParam fullBatchSteps() {
        return new IntParam(
                this,
                "fullBatchSteps",
                "the number of full-batch L-BFGS steps after the last round",
                ParamValidators.inRange(0, 10_000));
    }

    default int getFullBatchSteps() {
        return (Integer) getOrDefault(fullBatchSteps());
    }

    default Param<String> weightCol() {
        return new Param<>(this, "weightCol", "the column of row weights");
    }

    default String getWeightCol() {
        return getOrDefault(weightCol());
    }
}
