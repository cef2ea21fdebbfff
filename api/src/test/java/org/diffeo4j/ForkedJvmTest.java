package org.diffeo4j;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests training and serving under different JVM flags and class paths. */
class ForkedJvmTest {
    private static final String VECTOR_MODULE_FLAG = "--add-modules=jdk.incubator.vector";
    private static final String NATIVE_ACCESS_FLAG = "--enable-native-access=ALL-UNNAMED ";
    private static final String SCALAR_FALLBACK_WARNING = "slow scalar loops";

    @Test
    void warnsOnceWithRemedyWhenVectorModuleIsAbsent() throws Exception {
        assertThat(ForkedJvm.runChecks(NATIVE_ACCESS_FLAG.strip(), _ -> true, "serve", "train"))
                .containsOnlyOnce(SCALAR_FALLBACK_WARNING)
                .contains("--add-modules", "trained");
    }

    @ParameterizedTest
    @ValueSource(strings = {"UseAVX=0", "-UseFMA", "TieredStopAtLevel=1"})
    @EnabledIfSystemProperty(named = "os.arch", matches = "amd64|x86_64")
    void usesScalarPathWhenFlagsDisableVectorIntrinsics(String flag) throws Exception {
        assertThat(ForkedJvm.runChecks(
                        NATIVE_ACCESS_FLAG + VECTOR_MODULE_FLAG + " -XX:" + flag, _ -> true, "serve", "train"))
                .containsOnlyOnce(SCALAR_FALLBACK_WARNING)
                .contains("trained");
    }

    @Test
    void servingWorksAndTrainingReportsCauseWhenOpenBlasIsMissing() throws Exception {
        assertThat(ForkedJvm.runChecks(
                        NATIVE_ACCESS_FLAG + VECTOR_MODULE_FLAG, jar -> !jar.contains("bytedeco"), "serve", "train"))
                .contains("OpenBLAS's jars are missing");
    }

    @Test
    void servingWorksAndTrainingReportsCauseWhenNativeAccessIsDenied() throws Exception {
        assertThat(ForkedJvm.runChecks(
                        "--illegal-native-access=deny " + VECTOR_MODULE_FLAG, _ -> true, "serve", "train"))
                .contains("--enable-native-access")
                .doesNotContain("trained");
    }

    @Test
    void fitIsDeterministicAcrossJitTiersAndThreadCounts() throws Exception {
        ForkedJvm.runChecks(NATIVE_ACCESS_FLAG + VECTOR_MODULE_FLAG, _ -> true, "repeat");
    }
}
