package dev.fallow.scenarios;

import static dev.fallow.testing.Policies.OFFICE;
import static dev.fallow.testing.Policies.STOP_IDLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.fasterxml.jackson.databind.JsonNode;
import dev.fallow.cloud.Cloud;
import dev.fallow.demo.sandbox.Reply;
import dev.fallow.demo.sandbox.Workload;
import dev.fallow.demo.sandbox.azure.AzureObject;
import dev.fallow.demo.sandbox.azure.Fleet;
import dev.fallow.finance.pricing.Prices;
import dev.fallow.model.finding.Status;
import dev.fallow.model.money.Exchange;
import dev.fallow.model.resource.Kinds;
import dev.fallow.requests.OpenFinding;
import dev.fallow.testing.Rig;
import dev.fallow.wire.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.assertj.core.data.Offset;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class ScaleSetsAndFleetsTest {
    private static final String SIZE = "Standard_D4s_v5";
    private static final String SETS =
            "  - {name: sets, kinds: [azure.scale-set], scope: all, when: {outside: office}, action: {scale: {to: 0, disposable: true}}, mode: enforce}\n";
    private static final String FLEETS =
            SETS.replace("azure.scale-set", "azure.fleet").replace("name: sets", "name: fleets");

    @AutoClose
    private final Rig rig = new Rig();

    private void startAndClose(String policy) {
        rig.skip(Duration.ofHours(6));
        rig.start(policy, OFFICE);
        rig.runUntil("19:10");
    }

    private void open() {
        rig.runUntil("07:00", Duration.ofHours(3));
        rig.runUntil("07:05");
    }

    @Test
    void aScaleSetIsScaledDirectlyOrThroughEveryProfileAndRestored() {
        AzureObject plain = rig.group().scaleSet("plain", SIZE, 3);
        AzureObject governed = rig.group().scaleSet("governed", SIZE, 2);
        AzureObject autoscale = rig.group().autoscale(governed, 2, 9);
        JsonNode before = autoscale.at("/properties");
        startAndClose(SETS);

        assertThat(rig.changes()).containsExactlyInAnyOrder("PATCH " + plain.id(), "PATCH " + autoscale.id());
        assertThat(plain.at("/sku/capacity").asInt()).isZero();
        assertThat(autoscale.at("/properties").findValuesAsText("minimum")).containsExactly("0", "0");
        assertThat(autoscale.at("/properties").findValuesAsText("maximum")).containsExactly("9", "0");
        open();
        assertThat(plain.at("/sku/capacity").asInt()).isEqualTo(3);
        assertThat(autoscale.at("/properties")).isEqualTo(before);
    }

    @Test
    void aScaleSetsDeallocatedMachinesCostNothing() {
        rig.group().scaleSet("one-machine", SIZE, 1);
        AzureObject uniform = rig.group().scaleSet("uniform", SIZE, 2);
        AzureObject flexible = rig.group().scaleSet("flexible", SIZE, 2);
        List<String> states = List.of("running", "deallocated");
        for (String state : states) {
            rig.group().machineOf(uniform, states.indexOf(state)).power(state);
            rig.group()
                    .vm(state, SIZE)
                    .set("/properties/virtualMachineScaleSet", flexible.reference())
                    .power(state);
        }
        Cloud cloud = rig.configuration().connect().get(0).cloud();
        Prices prices = new Prices(cloud.prices(), Map.of(), Exchange.DOLLARS);

        assertThat(cloud.list(Set.of(Kinds.named("azure.scale-set"))).resources())
                .hasSize(3)
                .flatMap(set -> List.of(
                        set,
                        cloud.reader().read(set.kind(), set.id()).orElseThrow().resource()))
                .map(set -> String.valueOf(prices.priced(set, rig.now()).runningCost()))
                .containsOnly("167.90 USD");
    }

    @Test
    void oneBusyMachineOrOneThatIsKeptSparesTheWholeSet() {
        rig.group().scaleSet("busy", SIZE, 50).doing(Workload.steady(90, 10));
        rig.group()
                .vm("precious", SIZE)
                .tag("fallow-keep", "")
                .set(
                        "/properties/virtualMachineScaleSet",
                        rig.group().scaleSet("flexible", SIZE, 2).reference());
        rig.group().fleet("fleet", SIZE, 1, 0);
        startAndClose(SETS);
        assertThat(rig.findings())
                .extracting(OpenFinding::name, OpenFinding::status)
                .containsOnly(tuple("busy", Status.PENDING), tuple("flexible", Status.HELD));
        assertThat(rig.changes()).isEmpty();
    }

    @Test
    void aSetIsNotIdleWithOneThreadAtWorkAGpuMemberOrAnUnknownSize() {
        rig.group().scaleSet("one-thread", "Standard_D16s_v5", 2).doing(Workload.steady(6.25, 1));
        rig.group().scaleSet("mixed", "Mix", 2);
        rig.group().scaleSet("quiet", "Standard_D16s_v5", 2);
        rig.group()
                .vm("gpu", "Standard_NC24ads_A100_v4")
                .set(
                        "/properties/virtualMachineScaleSet",
                        rig.group().scaleSet("flexible", SIZE, 2).reference());

        assertThat(rig.scan(
                                "  - {name: idle, kinds: [azure.scale-set], when: {idle: {for: 1h}}, action: {scale: {to: 0}}, restore: false}\n")
                        .statuses())
                .isEqualTo(Map.of("quiet", "due", "mixed", "unknown", "flexible", "unknown"));
    }

    @Test
    void theRegularTargetStaysWhileAMachineIsParkedOrMissingFromTheJoin() {
        rig.group().fleet("parked", SIZE, 0, 2).machines("Regular").get(0).power("deallocated");
        rig.group().fleet("unjoined", SIZE, 0, 2);
        rig.traffic()
                .always("unjoined/virtualMachineScaleSets$", (request, service) -> Reply.error(404, "NotFound", "No."));

        startAndClose(FLEETS.replace("to: 0", "to: 0, capacity: all"));

        assertThat(rig.changes()).isEmpty();
    }

    @Test
    void anOwnersEditToOneProfileKeepsNoOtherFromComingBack() {
        AzureObject autoscale = rig.group().autoscale(rig.group().scaleSet("set", SIZE, 4), 4, 9);
        startAndClose(SETS);
        autoscale.set("/properties/profiles/1/capacity/maximum", "2");
        open();
        assertThat(autoscale.at("/properties").findValuesAsText("minimum")).containsExactly("4", "2");
    }

    @Test
    void anExemptOrSnoozedMachineIsNotRemovedWithItsFleetOrSet() {
        Fleet fleet = rig.group().fleet("fleet", SIZE, 3, 0);
        List<AzureObject> spared = fleet.machines("Spot").subList(0, 2);
        rig.group()
                .vm("licensed", SIZE)
                .set(
                        "/properties/virtualMachineScaleSet",
                        rig.group().scaleSet("flexible", SIZE, 2).reference());
        rig.start(
                SETS,
                FLEETS,
                STOP_IDLE,
                OFFICE,
                "exemptions: [{scope: {names: [licensed, " + spared.get(0).name() + "]}}]");
        rig.fallow("snooze", spared.get(1).name(), "--for", "2d").done();
        rig.runUntil("18:30", Duration.ofHours(1));
        rig.runUntil("19:00");
        rig.runUntil("19:10");
        assertThat(fleet.machines("Spot")).isEqualTo(spared);
        assertThat(rig.changes()).noneMatch(line -> line.contains("flexible"));
    }

    @Test
    void undoPutsATargetBackThoughLaterActionsOnlyRemovedMachines() {
        Fleet fleet = rig.group().fleet("fleet", SIZE, 2, 0);
        fleet.machines("Spot").get(0).doing(Workload.BUSY.until(rig.now(), Workload.IDLE));
        rig.start(FLEETS.replace("outside: office}", "expr: 'resource.spotAcquired > 0'}, restore: false, grace: 0s"));
        rig.run(Duration.ofMinutes(70));
        assertThat(rig.audit("action.succeeded")).hasSize(2);
        rig.fallow("undo", "fleet").done();
        rig.run(Duration.ofMinutes(10));
        assertThat(fleet.machines("Spot")).hasSize(2);
    }

    @Test
    void shrinkingIsADeleteUnlessTheMachinesAreDisposable() {
        AzureObject set = rig.group().scaleSet("set", SIZE, 25);
        String idle =
                "  - {name: idle, kinds: [azure.scale-set], scope: all, when: {idle: {for: 1h}}, action: {scale: {to: 0}}, restore: false, mode: enforce}\n";
        rig.start(idle);
        assertThat(rig.slack().sections())
                .singleElement()
                .asString()
                .contains("scaled to 0 on ", ", if someone approves", "machines that are removed, with their disks");

        rig.policies(idle.replace("mode:", "grace: 0s, mode:"));
        rig.run(Duration.ofMinutes(20));
        assertThat(rig.finding(set).next()).contains("20 deletes a day does not allow the 25 machines");
        assertThat(rig.changes()).isEmpty();
    }

    @Test
    void aFleetLosesItsIdleSpotMachinesAfterItsTargetAndGetsItBack() {
        Fleet fleet = rig.group().fleet("fleet", SIZE, 4, 2);
        AzureObject busy = fleet.machines("Spot").get(1).doing(Workload.BUSY);
        AzureObject kept = fleet.machines("Spot").get(2).tag("fallow-keep", "");
        startAndClose(FLEETS);

        assertThat(rig.changes())
                .hasSize(3)
                .startsWith("PATCH " + fleet.itself().id());
        assertThat(fleet.machines("Spot")).containsExactly(busy, kept);
        assertThat(fleet.machines("Regular")).hasSize(2);
        assertThat(rig.audit("action.*")).noneMatch(row -> row.detail().contains("c2VjcmV0"));

        busy.doing(Workload.BUSY.until(rig.now(), Workload.IDLE));
        rig.runUntil("21:30");
        assertThat(fleet.machines("Spot")).containsExactly(kept);
        open();
        assertThat(fleet.machines("Spot")).hasSize(4);
    }

    @Test
    void aMachineThatStartsWorkWhileOthersAreRemovedIsSparedAndNotCredited() {
        Fleet fleet = rig.group().fleet("fleet", SIZE, 3, 0);
        AzureObject last = fleet.machines("Spot").get(2);
        rig.traffic().times(1, "^DELETE", (request, service) -> {
            last.doing(Workload.BUSY);
            return service.get();
        });
        rig.start(FLEETS.replace("outside: office}", "expr: 'resource.spotAcquired > 0'}, restore: false, grace: 0s"));
        rig.run(Duration.ofMinutes(5));
        assertThat(fleet.machines("Spot")).containsExactly(last);
        assertThat(Json.read(rig.audit("action.succeeded").get(0).detail(), JsonNode.class)
                        .at("/monthlySaving/amount")
                        .asDouble())
                .isCloseTo(2 * 0.23 * 0.15 * 730, Offset.offset(0.02));
    }

    @Test
    void spotGoesFirstAndTheRegularBaseOnlyWhenThePolicySaysSoAndAllOfItIsIdle() {
        Fleet idle = rig.group().fleet("idle", SIZE, 2, 3);
        Fleet working = rig.group().fleet("working", SIZE, 2, 3);
        working.machines("Regular").get(0).doing(Workload.BUSY);
        startAndClose(FLEETS.replace("to: 0", "to: 2, capacity: all"));

        assertThat(List.of(
                        idle.machines("Spot").size(), idle.machines("Regular").size()))
                .containsExactly(0, 2);
        assertThat(rig.finding(working.itself()).reason()).contains("not all of them are known to be idle");
    }

    @Test
    void aFleetThatAzureCannotResizeIsHeld() {
        rig.group().fleet("unmaintained", SIZE, 2, 0).itself().set("/properties/spotPriorityProfile/maintain", false);
        rig.group().fleet("launch", SIZE, 2, 0).itself().set("/properties/mode", "Launch");
        startAndClose(FLEETS);
        assertThat(rig.findings()).hasSize(2).allMatch(finding -> finding.status() == Status.HELD);
    }

    @Test
    void theShippedPoliciesShowAFleetsStandingItsFragilityAndALaunchsLeftovers() throws IOException {
        Fleet fleet = rig.group().fleet("fleet", SIZE, 3, 1);
        fleet.machines("Spot").get(0).power("deallocated");
        rig.group().vm("render_aef123_7", SIZE);
        rig.group().vm("web_server_1", SIZE);
        rig.write("policies/fleets.yaml", Files.readString(Path.of("policies/fleets-and-scale-sets.yaml")));
        rig.start();

        assertThat(rig.findings())
                .extracting(OpenFinding::name, OpenFinding::policy)
                .contains(
                        tuple("fleet", "fragile-fleets"),
                        tuple("fleet", "uncapped-spot-price"),
                        tuple("render_aef123_7", "launch-fleet-leftovers"))
                .doesNotContain(tuple("web_server_1", "launch-fleet-leftovers"));
        assertThat(rig.fallow("explain", "fleet").done())
                .contains("acquired 2 of 3 Spot and 1 of 1 regular machines", "cost: 218.27 USD", "quotaUsed: 0.2");
    }
}
