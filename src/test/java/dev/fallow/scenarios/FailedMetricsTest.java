package dev.fallow.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fallow.demo.sandbox.Reply;
import dev.fallow.demo.sandbox.Workload;
import dev.fallow.demo.sandbox.azure.AzureObject;
import dev.fallow.demo.sandbox.azure.PretendAzure;
import dev.fallow.demo.sandbox.oci.OciObject;
import dev.fallow.model.finding.Status;
import dev.fallow.testing.OciRig;
import dev.fallow.testing.Outcome;
import dev.fallow.testing.Policies;
import dev.fallow.testing.Rig;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Azure Monitor can fail for one resource inside a reply that succeeds. */
class FailedMetricsTest {
    private static final String STOP_AT_NIGHT =
            "  - {name: nights, kinds: azure.vm, scope: all, when: {outside: office}, action: stop, grace: 0s, mode: enforce}\n";

    @AutoClose
    private final Rig rig = new Rig();

    @ParameterizedTest
    @ValueSource(strings = {"InternalServerError", PretendAzure.LEFT_OUT})
    void aPastThatCannotBeReadIsUnknownAndIsReadAgain(String error) {
        Instant lastRun = rig.now().minus(Duration.ofDays(4));
        AzureObject weekly = rig.group()
                .vm("weekly", "Standard_B2s")
                .doing(Workload.IDLE.except(
                        slot -> Math.floorMod(Duration.between(lastRun, slot).toMinutes(), 7 * 24 * 60) < 120,
                        Workload.BUSY));
        AzureObject idle = rig.group().vm("idle", "Standard_B2s");
        rig.azure()
                .failMetrics((vm, from) ->
                        vm.equals(weekly) && from.isBefore(lastRun.plus(Duration.ofDays(2))) ? error : "");
        rig.start(Policies.withoutNotice(Policies.STOP_IDLE).replace("2h", "24h"));
        rig.run(Duration.ofMinutes(21));

        assertThat(idle.power()).isEqualTo("deallocated");
        assertThat(weekly.power()).isEqualTo("running");
        assertThat(rig.finding(weekly).status()).isEqualTo(Status.UNKNOWN);
        assertThat(problems()).contains("metrics of weekly");

        rig.azure().failMetrics((vm, from) -> "");
        rig.run(Duration.ofMinutes(20));
        assertThat(rig.finding(weekly).reason()).contains("two weeks running");
        assertThat(problems()).isEqualTo("[]");
    }

    @ParameterizedTest
    @ValueSource(strings = {"Throttled", PretendAzure.LEFT_OUT})
    void aFreshCheckThatCannotSeeTheLatestWorkStopsNothing(String error) {
        AzureObject vm = rig.group().vm("vm", "Standard_B2s");
        rig.start(Policies.STOP_IDLE);
        rig.runUntilQueued();
        vm.doing(Workload.IDLE.until(rig.now(), Workload.steady(70, 12)));
        rig.skip(Duration.ofMinutes(14));
        rig.azure().failMetrics((any, from) -> error);
        rig.act();

        assertThat(rig.changes()).isEmpty();
        assertThat(rig.finding(vm).status()).isEqualTo(Status.UNKNOWN);
        assertThat(rig.finding(vm).reason()).startsWith("Its latest metrics could not be read");

        rig.azure().failMetrics((any, from) -> "");
        rig.run(Duration.ofMinutes(5));
        assertThat(rig.findings()).isEmpty();
    }

    @Test
    void aFailedReadHoldsUpAScheduledStopUntilOneWorks() {
        AzureObject vm = rig.group().vm("vm", "Standard_B2s");
        rig.azure().failMetrics((any, from) -> "InternalServerError");
        rig.skip(Duration.ofHours(8));
        rig.start(STOP_AT_NIGHT, Policies.OFFICE);
        rig.run(Duration.ofMinutes(30));
        assertThat(rig.changes()).isEmpty();
        assertThat(rig.finding(vm).status()).isEqualTo(Status.UNKNOWN);

        rig.azure().failMetrics((any, from) -> "");
        rig.run(Duration.ofMinutes(6));
        assertThat(vm.power()).isEqualTo("deallocated");
    }

    @Test
    void aScanNamesTheMachineThatFailedAndJudgesTheOthers() {
        AzureObject failing = rig.group().vm("failing", "Standard_B2s");
        rig.group().vm("idle", "Standard_B2s");
        rig.skip(Duration.between(rig.now(), Instant.now()));
        rig.azure().failMetrics((vm, from) -> vm.equals(failing) ? "InternalServerError" : "");

        Outcome scan = rig.scan(Policies.STOP_IDLE);

        assertThat(scan.exit()).isEqualTo(1);
        assertThat(scan.statuses()).isEqualTo(Map.of("failing", "unknown", "idle", "due"));
        assertThat(scan.err()).contains("metrics of failing: Azure Monitor answered InternalServerError");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aMachineThatIsDeletedDuringTheReadIsNeitherAFailedReadNorIdle(boolean inAFleet) {
        AzureObject doomed = inAFleet
                ? rig.group()
                        .fleet("fleet", "Standard_D4s_v5", 2, 0)
                        .machines("Spot")
                        .get(0)
                : rig.group().vm("vm", "Standard_B2s");
        rig.traffic().times(1, "metrics:getBatch", (request, service) -> {
            doomed.delete();
            return service.get();
        });
        rig.start(
                "  - {name: idle, kinds: [azure.vm, azure.fleet], scope: all, when: {idle: {for: 2h}}, action: report}\n");

        assertThat(problems()).isEqualTo("[]");
        assertThat(rig.findings())
                .filteredOn(finding -> finding.name().equals(inAFleet ? "fleet" : "vm"))
                .singleElement()
                .satisfies(finding -> {
                    assertThat(finding.status()).isEqualTo(Status.UNKNOWN);
                    assertThat(finding.reason()).contains("it no longer exists");
                });
    }

    @ParameterizedTest
    @ValueSource(strings = {"STOPPING", "TERMINATED"})
    void onOciAnInstanceThatStopsDuringTheReadIsNoFailedRead(String state) {
        try (OciRig tenancy = new OciRig()) {
            Rig oci = tenancy.rig;
            OciObject instance = tenancy.lab.instance("instance", OciRig.FLEX);
            oci.start(Policies.STOP_IDLE.replace("azure.vm", "oci.instance"));
            oci.traffic().times(1, "summarizeMetricsData", (request, service) -> {
                instance.becomes(state);
                return service.get();
            });
            oci.skip(Duration.ofMinutes(20));
            oci.observe();

            assertThat(instance.state()).isEqualTo(state);
            assertThat(oci.store().read(tables -> tables.passes().all()).get(0).problems())
                    .isEmpty();
        }
    }

    private String problems() {
        return rig.store()
                .read(tables -> tables.passes().all())
                .get(0)
                .problems()
                .toString();
    }

    @Test
    void anEmptySeriesWhereSamplesWereGivenBeforeIsAFailedRead() {
        AzureObject vm = rig.group().vm("vm", "Standard_B2s");
        rig.start(Policies.STOP_IDLE);
        rig.runUntilQueued();
        vm.doing(Workload.SILENT);
        rig.skip(Duration.ofMinutes(14));

        rig.act();

        assertThat(rig.changes()).isEmpty();
        assertThat(rig.finding(vm).reason()).contains("earlier replies had samples");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void onOciAReplyWithoutTheInstanceStopsNothing(boolean inTheBackFill) {
        try (OciRig tenancy = new OciRig()) {
            Rig oci = tenancy.rig;
            OciObject instance = tenancy.lab.instance("instance", OciRig.FLEX);
            if (inTheBackFill) {
                // The first read is of the recent samples: CPU, and the network in each direction.
                oci.traffic().times(3, "summarizeMetricsData", (request, service) -> service.get());
                oci.traffic()
                        .always(
                                "summarizeMetricsData",
                                (request, service) -> request.body()
                                                .contains("\"endTime\":\""
                                                        + oci.now().toString().substring(0, 13))
                                        ? service.get()
                                        : Reply.ok(List.of()));
                oci.start(OciRig.policy("oci.instance", "idle: {for: 24h}", "stop"));
            } else {
                oci.start(Policies.STOP_IDLE.replace("azure.vm", "oci.instance"));
                oci.runUntilQueued();
                oci.skip(Duration.ofMinutes(14));
                oci.traffic().always("summarizeMetricsData", (request, service) -> Reply.ok(List.of()));
            }

            oci.run(Duration.ofMinutes(5));

            assertThat(tenancy.changes()).isEmpty();
            assertThat(tenancy.finding(instance).status()).isEqualTo(Status.UNKNOWN);
        }
    }
}
