package dev.fallow.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.fallow.demo.sandbox.azure.AzureObject;
import dev.fallow.model.finding.Status;
import dev.fallow.testing.Agents;
import dev.fallow.testing.Policies;
import dev.fallow.testing.Rig;
import java.time.Duration;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class AgentSignalsTest {
    private static final String IDLE =
            "  - {name: idle, kinds: [azure.vm, azure.ml-instance], scope: all, when: {idle: {for: 1h}}, action: stop, grace: 10m, mode: enforce}\n";
    private static final String GPU = "Standard_NC24ads_A100_v4";
    private static final Duration COURSE = Duration.ofMinutes(110);

    @AutoClose
    private final Rig rig = new Rig().set("poll.inventory", "30m");

    private final Agents agents = new Agents(rig);
    private final AzureObject instance = rig.group().workspace("lab").instance("box", GPU);

    @Test
    void aForgottenNotebookIsStoppedAndTheNoticeSaysThatItsMemoryGoes() {
        agents.in(instance).kernel(time -> false);
        rig.start(IDLE);
        assertThat(rig.finding(instance).status()).isEqualTo(Status.UNKNOWN);
        agents.run(COURSE);
        assertThat(rig.changes()).containsExactly("POST " + instance.id() + "/stop");
        assertThat(rig.slack().sections().get(0))
                .contains("what is in its kernels' memory")
                .containsOnlyOnce("memory");
    }

    @Test
    void aDetachedJobOnTheGpuOrTheCpuKeepsItUp() {
        AzureObject other = rig.group().workspace("lab").instance("crunching", GPU);
        agents.in(instance).load(time -> 1, time -> 95);
        agents.in(other).load(time -> 30, time -> 0);
        rig.start(IDLE);
        agents.run(COURSE);
        assertThat(rig.changes()).isEmpty();
        assertThat(rig.fallow("explain", "box").done()).contains("In use: GPU was 95%");
        assertThat(rig.fallow("explain", "crunching").done()).contains("In use: CPU was 30%");
    }

    @ParameterizedTest
    @CsvSource({
        "ssh, logged in over SSH",
        "editors, VS Code was connected",
        "apps, connected to an app",
        "lastUse, a terminal was used"
    })
    void aLoginOrATerminalKeepsItUp(String sign, String evidence) {
        agents.in(instance);
        rig.start(IDLE);
        agents.run(
                COURSE,
                report -> report.withObjectProperty("sessions")
                        .put(sign, sign.equals("lastUse") ? rig.now().getEpochSecond() - 60 : 1));
        assertThat(rig.changes()).isEmpty();
        assertThat(rig.fallow("explain", "box").done()).contains(evidence);
    }

    @Test
    void aBusyKernelKeepsItUpWithNoCpuNoConnectionAndNoOutputForHours() {
        agents.in(instance).kernel(time -> true);
        rig.start(
                IDLE,
                "  - {name: nights, kinds: [azure.ml-instance], scope: all, when: {outside: late}, action: stop, mode: enforce}\n",
                Policies.OFFICE.replace("10:00-22:00", "10:00-12:30"));
        agents.run(COURSE);
        assertThat(rig.changes()).isEmpty();
        assertThat(rig.fallow("explain", "box").done())
                .contains("In use: a Jupyter kernel was busy", "Jupyter has 1 busy kernel", "waits for work to end");
    }

    @Test
    void aGpuUserAtLowCpuIsKeptAndBackgroundSpikesAreNot() {
        AzureObject training = rig.group().vm("training", GPU);
        AzureObject spiky = rig.group().workspace("lab").instance("spiky", "Standard_D8s_v5");
        agents.in(training).load(time -> 6, time -> 90);
        agents.in(spiky).load(time -> time.getEpochSecond() / 60 % 14 == 0 ? 35 : 2, time -> 0);
        rig.start(IDLE);
        agents.run(COURSE.plusMinutes(20));
        assertThat(rig.changes()).containsExactly("POST " + spiky.id() + "/stop");
        assertThat(rig.audit("action.started").get(0).reason()).contains("lone spikes");
    }

    @Test
    void aGpuMachineThatTheAgentShowsIdleIsStopped() {
        AzureObject vm = rig.group().vm("gpu", GPU);
        agents.in(vm);
        rig.start(IDLE);
        agents.run(COURSE);
        assertThat(vm.power()).isEqualTo("deallocated");
    }

    static Stream<Arguments> blindSpots() {
        BiFunction<String, Consumer<ObjectNode>, Arguments> of = Arguments::of;
        return Stream.of(
                of.apply("probe of Jupyter failed", report -> report.putNull("jupyter")),
                of.apply("probe of the GPU failed", report -> report.putNull("gpu")),
                of.apply(
                        "GPU that its agent cannot read",
                        report -> report.withObjectProperty("gpu").put("count", 0)),
                of.apply(
                        "kernels that the agent cannot ask",
                        report -> report.withObjectProperty("jupyter").put("kernelProcesses", 2)));
    }

    @ParameterizedTest
    @MethodSource("blindSpots")
    void aProbeThatFailsMeansUnknown(String reason, Consumer<ObjectNode> fault) {
        agents.in(instance);
        rig.start(IDLE);
        agents.run(COURSE, fault);
        assertThat(rig.finding(instance).reason()).contains(reason);
        assertThat(rig.changes()).isEmpty();
    }

    @Test
    void aSilentAgentMeansUnknownUntilItsTokenIsRevoked() {
        AzureObject vm = rig.group().vm("vm", "Standard_B2s");
        agents.in(vm);
        rig.start(IDLE);
        agents.run(Duration.ofMinutes(10));
        rig.run(COURSE);
        assertThat(rig.finding(vm).reason()).contains("silent since");
        rig.fallow("agent", "revoke", "vm").done();
        rig.run(Duration.ofMinutes(20));
        assertThat(vm.power()).isEqualTo("deallocated");
    }

    @Test
    void aScanListsTheDearMachinesThatItCannotSeeInto() {
        rig.group().vm("plain", "Standard_B2s");
        rig.policies(IDLE);
        assertThat(rig.fallow("scan").done())
                .contains("cannot see into 1 running machine", "fallow agent token", "box (3,521.12 USD a month)");
    }

    @Test
    void aKernelThatTheAgentCannotAskOrADiskThatItCannotReadKeepsItUp() {
        AzureObject box = rig.group().workspace("lab").instance("box", "Standard_D4s_v5");
        agents.in(box).kernel(time -> false).mount("/", "", 120, time -> 6);
        rig.start(
                "  - {name: idle, kinds: [azure.ml-instance], scope: {names: box}, when: {idle: {for: 1h}}, action: stop, grace: 10m, mode: enforce}\n");
        agents.run(
                Duration.ofMinutes(100),
                report -> report.withObjectProperty("jupyter").put("kernelProcesses", 3));
        assertThat(rig.finding(box).status()).isEqualTo(Status.UNKNOWN);
        agents.run(Duration.ofMinutes(100), report -> report.putArray("mounts"));
        assertThat(rig.finding(box).reason()).contains("can no longer read the free space");
    }
}
