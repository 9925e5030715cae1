package dev.fallow.cloud.azure;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.fallow.demo.sandbox.Workload;
import dev.fallow.demo.sandbox.azure.AppServices;
import dev.fallow.demo.sandbox.azure.AzureObject;
import dev.fallow.demo.sandbox.azure.Workspace;
import dev.fallow.finance.savings.Ledger;
import dev.fallow.finance.showback.WasteItem;
import dev.fallow.model.finding.Phase;
import dev.fallow.model.finding.PossibleSaving;
import dev.fallow.model.money.Money;
import dev.fallow.model.resource.Action;
import dev.fallow.model.resource.Caution;
import dev.fallow.model.resource.Kinds;
import dev.fallow.model.resource.Resource;
import dev.fallow.requests.OpenFinding;
import dev.fallow.store.table.FindingFilter;
import dev.fallow.testing.OciRig;
import dev.fallow.testing.Policies;
import dev.fallow.testing.Rig;
import dev.fallow.testing.Writes;
import java.time.Duration;
import java.time.YearMonth;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.assertj.core.data.Offset;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class AzureAppsTest {
    private static final String IDLE = "idle: {for: 2h}";
    private static final String EMPTY = "orphaned: {for: 0s}";
    private static final String TO_ZERO = "{scale: {to: 0, disposable: true}}, restore: false";
    private static final String TO_ONE = "{scale: {to: 1}}, restore: false";
    private static final Offset<Double> CENT = Offset.offset(0.01);
    private static final String SIZE = "Standard_D4s_v5";
    private static final String MINIMUM = "/properties/template/scale/minReplicas";
    private static final String RULES = "/properties/template/scale/rules";

    @AutoClose
    private final Rig rig = ServiceTraps.rigForAScan();

    private final AppServices apps = rig.group().apps();

    @Test
    void aClusterIsStoppedOnlyWhereAzureAllowsItAndSomethingWillStartItAgain() {
        apps.cluster("plain", SIZE, 2);
        apps.cluster("automatic", SIZE, 2).set("/sku/name", "Automatic");
        apps.cluster("provisions", SIZE, 2).set("/properties/nodeProvisioningProfile/mode", "Auto");
        apps.cluster("old", SIZE, 2)
                .set(
                        "/properties/agentPoolProfiles",
                        List.of(Map.of("type", "AvailabilitySet", "count", 2, "vmSize", SIZE)));
        apps.cluster("one-quiet-pod", SIZE, 2)
                .emitting("kube_pod_status_phase", Map.of("phase", "Running", "namespace", "shop"), 1);

        assertThat(ServiceTraps.statuses(rig, "azure.aks-cluster", IDLE, "stop, restore: office"))
                .isEqualTo(Map.of("plain", "due", "automatic", "held", "provisions", "held", "old", "held"));
        assertThat(ServiceTraps.scan(rig, "azure.aks-cluster", IDLE, "stop").get("plain"))
                .startsWith("held")
                .contains("12 months");
        assertThat(ServiceTraps.listed(rig, "azure.aks-cluster", "plain").runningCost())
                .as("two nodes and the SLA")
                .hasToString("408.80 USD");
    }

    @Test
    void aPoolGoesToZeroOnlyUnderAnAutoscalerAndKeepsItsOtherSettings() {
        AzureObject cluster = apps.cluster("aks", SIZE, 2);
        AzureObject autoscaled =
                apps.autoscaledNodePool(cluster, "auto", SIZE, 3, 6).set("/properties/count", 8);
        AzureObject fixed = apps.nodePool(cluster, "fixed", SIZE, 3);
        apps.autoscaledNodePool(cluster, "busy", SIZE, 3, 6).doing(Workload.BUSY);
        apps.autoscaledNodePool(cluster, "gpu", "Standard_NC24ads_A100_v4", 1, 2);
        apps.nodePool(apps.cluster("asleep", SIZE, 1), "stopped", SIZE, 3)
                .set("/properties/powerState/code", "Stopped");
        apps.nodePool(apps.cluster("kept", SIZE, 1).tag("fallow-keep", "true"), "inherits", SIZE, 3);
        Writes writes = new Writes(rig);

        rig.start(OciRig.policy("azure.aks-node-pool", IDLE, TO_ZERO));
        rig.run(Duration.ofMinutes(6));

        assertThat(autoscaled.at("/properties/minCount").asInt(-1)).isZero();
        assertThat(autoscaled.at("/properties/maxCount").asInt()).isEqualTo(6);
        assertThat(fixed.at("/properties/count").asInt()).isOne();
        assertThat(fixed.at("/properties/nodeLabels/pool").asText()).isEqualTo("fixed");
        assertThat(writes.all()).hasSize(2).allSatisfy(write -> {
            assertThat(write.line()).matches("PUT .*/managedClusters/aks/agentPools/(auto|fixed)");
            assertThat(write.header("If-Match")).isNotEmpty();
            assertThat(write.json().at("/properties/count").asInt()).isBetween(1, 6);
        });
    }

    @Test
    void aScanCountsThePoolsNodesOnceWhenAnotherPolicyStopsTheCluster() {
        apps.nodePool(apps.cluster("aks", SIZE, 2), "fixed", SIZE, 3);
        String stop = "  - {name: nights, kinds: [azure.aks-cluster], when: {outside: office}, action: stop}\n";
        String shrink = "  - {name: pools, kinds: [azure.aks-node-pool], when: {%s}, action: {scale: {to: 1}}%s}\n";
        String forGood = shrink.formatted(IDLE, ", restore: false");

        double alone = saving("fixed", forGood);
        double stoppedShare = saving("aks", stop)
                / requireNonNull(ServiceTraps.listed(rig, "azure.aks-cluster", "aks")
                                .runningCost())
                        .amount()
                        .doubleValue();

        assertThat(alone).isPositive();
        assertThat(stoppedShare).isBetween(0.5, 0.9);
        assertThat(saving("fixed", stop + forGood)).isCloseTo(alone * (1 - stoppedShare), Offset.offset(0.05));
        assertThat(saving("fixed", stop + shrink.formatted("outside: office", "")))
                .isCloseTo(0, Offset.offset(0.05));
    }

    @Test
    void everyTotalOfTheDaemonCountsAClusterAndItsPoolOnce() {
        AzureObject cluster = apps.cluster("aks", SIZE, 2);
        AzureObject pool = apps.nodePool(cluster, "fixed", SIZE, 3);
        String policies = "  - {name: nights, kinds: [azure.aks-cluster], scope: all, when: {" + IDLE
                + "}, action: stop, restore: office, mode: approve}\n"
                + "  - {name: pools, kinds: [azure.aks-node-pool], scope: all, when: {%s}, action: %s, grace: 0s, mode: approve}\n"
                        .formatted(IDLE, TO_ONE);

        double ofPool = saving("fixed", policies);
        double total = ofPool + saving("aks", policies);
        rig.start(policies, Policies.OFFICE);
        rig.run(Duration.ofHours(1), Duration.ofMinutes(20));

        assertThat(ofPool).isPositive();
        assertThat(rig.finding(pool).evidence()).contains(PossibleSaving.WHY_LESS);
        Map<String, List<Money>> totals = rig.store()
                .read(tables -> Map.of(
                        "console and API", tables.findings().savings(FindingFilter.ALL),
                        "policies",
                                tables.findings().savingsByPolicy().values().stream()
                                        .flatMap(List::stream)
                                        .toList(),
                        "digest",
                                tables.findings().dearest(5).stream()
                                        .map(one ->
                                                tables.findings().saving(one).orElseThrow())
                                        .toList()));
        totals.forEach(
                (where, amounts) -> assertThat(sum(amounts.stream())).as(where).isCloseTo(total, CENT));
        assertThat(sum(rig.findings().stream().map(OpenFinding::monthlySaving))).isCloseTo(total, CENT);
        assertThat(sum(WasteItem.open(rig.store()).stream().map(WasteItem::monthly)))
                .isCloseTo(total, CENT);
        JsonNode plan = rig.fallow("plan", "--format", "json").json();
        assertThat(plan.at("/total/amount").asDouble()).isCloseTo(total, CENT);
        YearMonth month = YearMonth.from(rig.now().atOffset(ZoneOffset.UTC));
        assertThat(Ledger.of(rig.store(), month.minusMonths(1), month, rig.now())
                        .lines())
                .as("the ledger, and so the metrics, while both are due")
                .isNotEmpty()
                .allMatch(line -> line.resource().equals(cluster.id()));
    }

    @Test
    void aListBySavingPlacesAPoolByTheSavingThatItShows() {
        apps.nodePool(apps.cluster("aks", SIZE, 2), "fixed", SIZE, 3);
        rig.group().vm("vm", SIZE);
        rig.start(
                "  - {name: nights, kinds: [azure.aks-cluster], scope: all, when: {" + IDLE
                        + "}, action: stop, restore: office, mode: approve}\n",
                "  - {name: vms, kinds: [azure.vm], scope: all, when: {" + IDLE + "}, action: stop, mode: approve}\n",
                "  - {name: pools, kinds: [azure.aks-node-pool], scope: all, when: {%s}, action: %s, mode: approve}\n"
                        .formatted(IDLE, TO_ONE),
                Policies.OFFICE);
        rig.run(Duration.ofHours(1), Duration.ofMinutes(20));

        List<OpenFinding> shown = rig.findings();
        assertThat(shown).extracting(OpenFinding::policy).containsExactly("nights", "vms", "pools");
        List<String> listed =
                rig.store().read(tables -> tables.findings().ids(FindingFilter.ALL, FindingFilter.Order.SAVING, 0, 10));
        assertThat(listed).isEqualTo(shown.stream().map(OpenFinding::id).toList());
    }

    private static double sum(Stream<@Nullable Money> amounts) {
        return amounts.mapToDouble(money -> requireNonNull(money).amount().doubleValue())
                .sum();
    }

    private double saving(String name, String policies) {
        return rig.scan(policies + Policies.OFFICE)
                .json()
                .path("findings")
                .valueStream()
                .filter(finding -> finding.path("name").asText().equals(name))
                .mapToDouble(finding ->
                        Double.parseDouble(finding.at("/monthlySaving/amount").asText()))
                .findFirst()
                .orElseThrow();
    }

    @Test
    void shrinkingAQuietPoolNeedsApprovalUnlessAnAutoscalerPlacesItsPods() {
        AzureObject cluster = apps.cluster("aks", SIZE, 2);
        AzureObject fixed =
                apps.nodePool(cluster, "fixed", SIZE, 4).emitting("node_memory_working_set_percentage", Map.of(), 20);
        AzureObject autoscaled = apps.autoscaledNodePool(cluster, "auto", SIZE, 3, 6);

        rig.start(OciRig.policy("azure.aks-node-pool", IDLE, TO_ONE).replace("grace: 0s", "grace: 1h"));
        rig.run(Duration.ofMinutes(75));

        assertThat(rig.finding(fixed).stage()).isEqualTo(Phase.APPROVAL);
        assertThat(rig.finding(fixed).reason()).contains("fit on fewer nodes");
        assertThat(rig.finding(autoscaled).reason()).doesNotContain("must approve");
    }

    @Test
    void openReportsAreNotCalledNothingToSave() {
        apps.vpnGateway("unused", "VpnGw1");

        rig.start("  - {name: p, kinds: [azure.vpn-gateway], when: {" + EMPTY + "}, action: report}\n");

        assertThat(rig.fallow("findings").done())
                .contains("1 report needs a person to act")
                .doesNotContain("Nothing to save");
    }

    @Test
    void aContainerAppGoesToZeroOnlyIfSomethingWouldWakeIt() {
        Map<String, Object> queue = Map.of("name", "jobs", "custom", Map.of("type", "azure-servicebus"));
        Map<String, Object> cpu = Map.of("name", "load", "custom", Map.of("type", "cpu"));
        List<AzureObject> all = List.of(
                apps.containerApp("web", 3, 5),
                apps.containerApp("queue-worker", 3, 5)
                        .set("/properties/configuration/ingress", null)
                        .set(RULES, List.of(queue)),
                apps.containerApp("no-ingress", 3, 5).set("/properties/configuration/ingress", null),
                apps.containerApp("cpu-rule", 3, 5).set(RULES, List.of(cpu)),
                apps.containerApp("working", 3, 5).emitting("UsageNanoCores", Map.of(), 3e8),
                apps.containerApp("revisions", 3, 5).set("/properties/configuration/activeRevisionsMode", "Multiple"),
                apps.containerApp("named", 3, 5).set("/properties/template/revisionSuffix", "v7"),
                apps.containerApp("dedicated", 3, 5).set("/properties/workloadProfileName", "my-d4"),
                apps.containerApp("add-on", 3, 5).set("/properties/configuration/service/type", "postgres"));
        assertThat(ServiceTraps.listed(rig, "azure.container-app", "web").runningCost())
                .as("at the idle rate")
                .hasToString("94.61 USD");

        rig.start(OciRig.policy("azure.container-app", IDLE, TO_ZERO));
        rig.run(Duration.ofMinutes(6));

        assertThat(all).extracting(app -> app.at(MINIMUM).asInt()).containsExactly(0, 0, 1, 1, 3, 3, 3, 3, 3);
    }

    @Test
    void aPlanIsEmptyOnlyIfItsListOfAppsSaysSo() {
        apps.plan("empty", "P1v3", 1);
        apps.appOn(apps.plan("stopped-app", "P1v3", 1), "site").set("/properties/state", "Stopped");
        AzureObject miscounted = apps.plan("miscounted", "P1v3", 1);
        apps.appOn(miscounted, "hidden");
        miscounted.set("/properties/numberOfSites", 0);
        Stream.of("Free", "Shared", "Dynamic", "FlexConsumption")
                .forEach(tier -> apps.plan(tier, "F1", 0).set("/sku/tier", tier));
        apps.plan("isolated", "I1v2", 1).set("/properties/hostingEnvironmentProfile/name", "ase");

        assertThat(ServiceTraps.statuses(rig, "azure.app-service-plan", EMPTY, "delete"))
                .isEqualTo(Map.of("empty", "due"));
        assertThat(ServiceTraps.listed(rig, "azure.app-service-plan", "empty").monthlyCost())
                .as("for Linux")
                .hasToString("129.94 USD");
    }

    @Test
    void aPlanIsScaledOnlyWhereNothingElseSetsItsCountAndKeepsItsTags() {
        List<AzureObject> plans = List.of(
                apps.plan("plain", "P1v3", 5).tag("team", "shop"),
                apps.plan("zones", "P1v3", 5).set("/properties/zoneRedundant", true),
                apps.plan("elastic", "EP1", 5).set("/sku/tier", "ElasticPremium"),
                apps.plan("automatic", "P1v3", 5).set("/properties/elasticScaleEnabled", true),
                apps.plan("per-site", "P1v3", 5).set("/properties/perSiteScaling", true),
                apps.plan("autoscaled", "P1v3", 5));
        rig.group().autoscale(plans.get(5), 2, 8);

        rig.start(OciRig.policy("azure.app-service-plan", IDLE, TO_ONE));
        rig.run(Duration.ofMinutes(6));

        assertThat(plans).extracting(plan -> plan.at("/sku/capacity").asInt()).containsExactly(1, 3, 5, 5, 5, 5);
        assertThat(plans.get(0).at("/tags/team").asText()).isEqualTo("shop");
        assertThat(plans.get(1).at("/properties/zoneRedundant").asBoolean()).isTrue();
    }

    @Test
    void aDeploymentThatMayBeARollbackCopyNeedsApprovalAndAMirroredOrAutoscaledOneIsLeft() {
        Workspace lab = rig.group().workspace("lab");
        List<AzureObject> deployments = Stream.of("live", "rollback", "shadow")
                .map(name -> lab.deployment("api", name, SIZE, 3))
                .toList();
        rig.azure()
                .find(lab.itself().id() + "/onlineEndpoints/api")
                .orElseThrow()
                .set("/properties/mirrorTraffic/shadow", 10);
        AzureObject autoscaled = lab.deployment("other", "autoscaled", SIZE, 3);
        rig.group().autoscale(autoscaled, 3, 6);

        rig.start(OciRig.policy("azure.ml-deployment", IDLE, TO_ONE));
        rig.run(Duration.ofMinutes(6));

        assertThat(deployments)
                .extracting(deployment -> deployment.at("/sku/capacity").asInt())
                .containsExactly(1, 3, 3);
        assertThat(rig.finding(deployments.get(1)).stage()).isEqualTo(Phase.APPROVAL);
        assertThat(rig.findings(deployments.get(2))).isEmpty();
        assertThat(rig.finding(autoscaled).reason()).contains("autoscale setting");
    }

    @Test
    void aGatewayWithEmptyPoolsIsStillInUseByRedirectsKubernetesOrAnEmptyScaleSet() {
        apps.applicationGateway("empty");
        apps.applicationGateway("serving", "10.0.0.4");
        apps.applicationGateway("redirects").set("/properties/redirectConfigurations", List.of(Map.of("name", "www")));
        apps.applicationGateway("ingress").tag("managed-by-k8s-ingress", "1.7");
        rig.group()
                .scaleSet("at-zero", SIZE, 0)
                .set(
                        "/properties/virtualMachineProfile/networkProfile/pool/id",
                        apps.applicationGateway("awaits-machines").id() + "/backendAddressPools/pool");
        apps.applicationGateway("being-made")
                .set("/properties/operationalState", "Stopped")
                .set("/properties/provisioningState", "Updating");

        assertThat(ServiceTraps.statuses(rig, "azure.application-gateway", EMPTY, "stop"))
                .isEqualTo(Map.of("empty", "due", "being-made", "unknown"));
        assertThat(ServiceTraps.statuses(rig, "azure.application-gateway", "stopped: {for: 0s}", "report"))
                .doesNotContainEntry("being-made", "due");
        assertThat(ServiceTraps.listed(rig, "azure.application-gateway", "empty")
                        .runningCost())
                .hasToString("299.30 USD");
        assertThat(Kinds.named("azure.application-gateway").actions()).doesNotContain(Action.DELETE);
    }

    @Test
    void aGatewayThatAnswersOnlyWithErrorsIsNotIdleAndAFirstGenerationOneMayLoseItsAddress() {
        AzureObject unused =
                apps.applicationGateway("unused", "10.0.0.4").set("/properties/sku/name", "Standard_Medium");
        AzureObject failing = apps.applicationGateway("failing", "10.0.0.4")
                .emitting("ResponseStatus", Map.of("HttpStatusGroup", "5xx"), 3);

        rig.start(OciRig.policy("azure.application-gateway", "idle: {for: 30m}", "stop"));
        rig.run(Duration.ofMinutes(70));

        assertThat(List.of(unused.power(), failing.power())).containsExactly("stopped", "running");
        assertThat(rig.changes()).singleElement().asString().endsWith("/unused/stop");
        assertThat(ServiceTraps.listed(rig, "azure.application-gateway", "unused")
                        .cautions(Caution.Type.LOSS))
                .singleElement()
                .asString()
                .contains("IP address");
    }

    @Test
    void aGatewayIsIdleAfterADayAndAStartBeginsItsPeriodAgain() {
        AzureObject gateway = apps.applicationGateway("unused", "10.0.0.4");
        AzureObject proxy = apps.applicationGateway("tcp", "10.0.0.4")
                .set("/properties/routingRules", List.of(Map.of("name", "database")));
        rig.start(OciRig.policy("azure.application-gateway", "idle: {for: 24h}", "stop"));
        rig.run(Duration.ofHours(23), Duration.ofMinutes(15));
        assertThat(gateway.power()).isEqualTo("running");
        rig.run(Duration.ofHours(3), Duration.ofMinutes(15));
        assertThat(List.of(gateway.power(), proxy.power())).containsExactly("stopped", "running");

        rig.policies(OciRig.policy("azure.application-gateway", "idle: {for: 2h}", "stop"));
        gateway.power("running");
        rig.run(Duration.ofMinutes(110), Duration.ofMinutes(5));
        assertThat(gateway.power()).isEqualTo("running");
        rig.run(Duration.ofHours(1), Duration.ofMinutes(5));
        assertThat(gateway.power()).isEqualTo("stopped");
    }

    @Test
    void aContainerAppIsTheSameAppWithOrWithoutAZoneInItsTime() {
        AzureObject app = apps.containerApp("web", 1, 3).set("/systemData/createdAt", "2023-11-09T14:02:07.8281793");
        Resource without = ServiceTraps.listed(rig, "azure.container-app", "web");
        app.set("/systemData/createdAt", "2023-11-09T14:02:07.8281793Z");

        assertThat(without.mayBeSameObject(ServiceTraps.listed(rig, "azure.container-app", "web")))
                .isTrue();
        assertThat(without.usage().createdAt()).isEqualTo("2023-11-09T14:02:07.8281793Z");
    }

    @Test
    void aVpnGatewayIsInUseByEitherEndOfAConnectionByClientsOrByTransit() {
        apps.vpnGateway("unused", "VpnGw1");
        apps.connection("to-site", apps.vpnGateway("standby-tunnel", "VpnGw1"), null);
        AppServices elsewhere = rig.azure()
                .group("00000000-0000-0000-0000-000000000002", "rg-hub", "westeurope")
                .apps();
        elsewhere.connection(
                "across", elsewhere.vpnGateway("near-end", "VpnGw1"), apps.vpnGateway("far-end", "VpnGw1"));
        rig.azure()
                .dropFromIndex(apps.connection("new", apps.vpnGateway("just-connected", "VpnGw1"), null)
                        .id()::equals);
        apps.vpnGateway("clients", "VpnGw1")
                .set(
                        "/properties/vpnClientConfiguration/vpnClientAddressPool/addressPrefixes",
                        List.of("172.16.0.0/24"));
        apps.vpnGateway("express", "Standard").set("/properties/gatewayType", "ExpressRoute");
        apps.vpnGateway("hub", "VpnGw1");
        rig.azure()
                .find(rig.group().itself().id() + "/providers/Microsoft.Network/virtualNetworks/hub-net")
                .orElseThrow()
                .set(
                        "/properties/virtualNetworkPeerings",
                        List.of(Map.of("properties", Map.of("allowGatewayTransit", true))));

        Map<String, String> findings = ServiceTraps.scan(rig, "azure.vpn-gateway", EMPTY, "report");

        assertThat(findings).containsOnlyKeys("unused");
        assertThat(findings.get("unused")).contains("138.70 USD a month is at stake");
        assertThat(rig.fallow("scan").done())
                .contains("Reports put 138.70 USD a month at stake")
                .doesNotContain("Nothing to save");
    }

    @Test
    void aPremiumDiskOfALongDeallocatedMachineIsReportedWithTheSavingOfACheaperType() {
        BiFunction<String, Integer, AzureObject> reserved = (name, days) -> rig.group()
                .disk(name, "Premium_LRS", 1_024)
                .attachTo(rig.group().vm(name + "-vm", SIZE))
                .set("/properties/diskState", "Reserved")
                .set(
                        "/properties/LastOwnershipUpdateTime",
                        rig.now().minus(Duration.ofDays(days)).toString());
        List<AzureObject> disks = List.of(
                reserved.apply("long", 40),
                reserved.apply("zones", 40).set("/sku/name", "Premium_ZRS"),
                reserved.apply("overnight", 1),
                reserved.apply("running", 40).set("/properties/diskState", "Attached"),
                reserved.apply("shared", 40).set("/properties/maxShares", 2),
                reserved.apply("bursting", 40).set("/properties/burstingEnabled", true),
                reserved.apply("second-generation", 40).set("/sku/name", "PremiumV2_LRS"),
                reserved.apply("ultra", 40).set("/sku/name", "UltraSSD_LRS"));

        Map<String, String> findings = ServiceTraps.scan(
                rig, "azure.disk", "expr: resource.cheaperSku != '' && resource.unchangedDays > 30", "report");

        assertThat(findings).containsOnlyKeys(disks.get(0).name(), disks.get(1).name());
        assertThat(findings.get("long")).contains("71.88 USD a month is at stake", "StandardSSD_LRS", "twice a day");
        assertThat(findings.get("zones")).contains("StandardSSD_ZRS");
    }
}
