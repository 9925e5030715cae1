package dev.fallow.scenarios;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.fallow.demo.sandbox.Reply;
import dev.fallow.demo.sandbox.azure.AzureObject;
import dev.fallow.model.finding.Status;
import dev.fallow.pipeline.actuate.ActuatorThreads;
import dev.fallow.testing.OciRig;
import dev.fallow.testing.Outcome;
import dev.fallow.testing.Policies;
import dev.fallow.testing.Rig;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A subscription that throttles, hangs or trickles delays only itself. */
@Timeout(value = 180, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class SickCloudTest {
    private static final String SICK = "00000000-0000-0000-0000-000000000000";
    private static final Reply THROTTLED =
            Reply.error(429, "TooManyRequests", "Later.").with("Retry-After", "1800");

    @AutoClose
    private final Rig rig = new Rig();

    static Stream<Named<Reply>> sicknesses() {
        return Stream.of(
                Named.of("throttles", THROTTLED), Named.of("hangs", Reply.HANG), Named.of("trickles", Reply.TRICKLE));
    }

    @ParameterizedTest
    @MethodSource("sicknesses")
    void aScanEndsAndJudgesTheHealthySubscription(Reply sickness) {
        rig.group().vm("healthy", "Standard_B2s");
        rig.azure().group(SICK, "rg-sick", "westeurope").vm("sick", "Standard_B2s");
        rig.traffic().always(SICK, (request, service) -> sickness);

        Outcome scan = rig.set("azure.sandbox.timeout", "8s").scan(Policies.STOP_IDLE);

        assertThat(scan.exit()).isEqualTo(1);
        assertThat(scan.statuses()).containsOnly(Map.entry("healthy", "due"));
        assertThat(scan.err()).contains("resource groups of subscription " + SICK);
    }

    @ParameterizedTest
    @ValueSource(strings = {"summarizeMetricsData", "/instances$"})
    void anOciReplyThatTricklesEndsAtItsDeadline(String call) {
        try (OciRig tenancy = new OciRig()) {
            tenancy.lab.instance("instance", OciRig.FLEX);
            tenancy.rig.traffic().always(call, (request, service) -> Reply.TRICKLE);

            Outcome scan = tenancy.rig
                    .set("oci.sandbox-oci.timeout", "8s")
                    .scan(OciRig.policy("oci.instance", "idle: {for: 2h}", "stop"));

            assertThat(scan.err()).contains("no complete reply came from 127.0.0.1 within 8 seconds");
            assertThat(scan.statuses()).doesNotContainValue("due");
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {200, 403})
    void aReplyOfMetricsThatTricklesEndsAtItsDeadline(int status) {
        rig.group().vm("vm", "Standard_B2s");
        rig.traffic().always("getBatch", (request, service) -> new Reply(status, Reply.TRICKLE.headers(), ""));

        Outcome scan = rig.set("azure.sandbox.timeout", "5s").scan(Policies.STOP_IDLE);

        assertThat(scan.err()).contains("no complete reply came within 5 seconds");
        assertThat(scan.statuses()).containsOnly(Map.entry("vm", "unknown"));
        assertThat(rig.traffic().matching("getBatch")).hasSize(1);
    }

    @ParameterizedTest
    @CsvSource({"1, due", "99, unknown"})
    void aReplyOfMetricsThatBreaksOffIsAskedForAgainAndNeverUsedInPart(int times, String status) {
        rig.group().vm("vm", "Standard_B2s");
        rig.traffic().times(times, "getBatch", (request, service) -> {
            String whole = service.get().body();
            return new Reply(200, Map.of(), whole.substring(0, whole.length() - 2));
        });

        assertThat(rig.scan(Policies.STOP_IDLE).statuses()).containsOnly(Map.entry("vm", status));
    }

    @Test
    void aSubscriptionThatAsksForHalfAnHourIsLeftAloneForThatLong() {
        AzureObject vm = rig.azure().group(SICK, "rg-sick", "westeurope").vm("sick", "Standard_B2s");
        rig.traffic().times(1, SICK, (request, service) -> THROTTLED);
        rig.start(Policies.STOP_IDLE);

        rig.run(Duration.ofMinutes(25));
        assertThat(rig.traffic().matching(SICK)).hasSize(1);

        rig.run(Duration.ofMinutes(10));
        assertThat(rig.finding(vm).status()).isEqualTo(Status.DUE);
    }

    @ParameterizedTest
    @MethodSource("sicknesses")
    void healthyStartsGoOutWhileASickSubscriptionsAreStillWaiting(Reply sickness) {
        IntStream.range(0, 8)
                .forEach(i -> rig.azure().group(SICK, "rg-sick", "westeurope").vm("sick-" + i, "Standard_B2s"));
        List<AzureObject> healthy = IntStream.range(0, 8)
                .mapToObj(i -> rig.group().vm("healthy-" + i, "Standard_B2s"))
                .toList();
        // Longer than the test may take, so no healthy start can have waited for a sick one to time out.
        rig.set("azure.sandbox.timeout", "5m");
        rig.skip(Duration.ofHours(7));
        rig.start(
                "  - {name: nights, kinds: azure.vm, scope: all, when: {outside: office}, action: stop, grace: 0s, mode: enforce}\n",
                Policies.OFFICE);
        rig.run(Duration.ofMinutes(10));
        assertThat(rig.audit("action.succeeded")).hasSize(16);

        rig.traffic().always(SICK, (request, service) -> sickness);
        rig.skip(Duration.ofHours(12));
        rig.stages().evaluator().step();
        new ActuatorThreads(
                        rig.stages().actuator(),
                        (name, job) -> {
                            Thread worker = new Thread(job, name);
                            worker.setDaemon(true);
                            worker.setUncaughtExceptionHandler((thread, closedUnderIt) -> {});
                            worker.start();
                        },
                        () -> false)
                .wake();

        await().atMost(Duration.ofMinutes(2))
                .until(() -> healthy.stream().allMatch(vm -> vm.power().equals("starting")));
    }

    @Test
    void oneThrottledMachineHoldsUpNoOtherStartInItsSubscription() {
        AzureObject throttled = rig.group().vm("a", "Standard_B2s");
        AzureObject healthy = rig.group().vm("b", "Standard_B2s");
        rig.skip(Duration.ofHours(7));
        rig.start(
                "  - {name: nights, kinds: azure.vm, scope: all, when: {outside: office}, action: stop, grace: 0s, mode: enforce}\n",
                Policies.OFFICE);
        rig.run(Duration.ofMinutes(10));
        rig.runUntil("06:59", Duration.ofHours(3));
        rig.traffic().always("^GET .*/virtualMachines/a$", (request, service) -> THROTTLED);

        rig.run(Duration.ofMinutes(2), Duration.ofMinutes(1));

        assertThat(List.of(throttled.power(), healthy.power())).containsExactly("deallocated", "running");
    }
}
