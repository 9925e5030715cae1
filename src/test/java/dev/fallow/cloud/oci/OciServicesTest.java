package dev.fallow.cloud.oci;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fallow.demo.sandbox.Workload;
import dev.fallow.demo.sandbox.oci.OciObject;
import dev.fallow.demo.sandbox.oci.OciServices;
import dev.fallow.finance.pricing.Prices;
import dev.fallow.model.finding.Status;
import dev.fallow.model.money.Exchange;
import dev.fallow.model.resource.Caution;
import dev.fallow.model.resource.Kinds;
import dev.fallow.model.resource.PowerState;
import dev.fallow.model.resource.Resource;
import dev.fallow.testing.OciRig;
import dev.fallow.testing.Rig;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OciServicesTest {
    private static final String IDLE = "idle: {for: 2h}";

    @AutoClose
    private final OciRig tenancy = new OciRig();

    private final Rig rig = tenancy.rig;
    private final OciServices services = tenancy.lab.services();

    @Test
    void anAutonomousDatabaseIsHeldWhereAStopWouldHarmItOrSaveNothing() {
        OciObject plain = services.autonomousDatabase("plain", 4)
                .set("/scheduledOperations", List.of(Map.of("dayOfWeek", Map.of("name", "MONDAY"))));
        Map<OciObject, String> held = Map.of(
                services.autonomousDatabase("free", 2).set("/isFreeTier", true), "Oracle deletes",
                services.autonomousDatabase("member", 2).set("/resourcePoolLeaderId", plain.id()), "elastic pool",
                services.autonomousDatabase("leader", 2).set("/resourcePoolSummary/poolSize", 128), "elastic pool",
                services.autonomousDatabase("primary", 2).set("/role", "PRIMARY"), "Data Guard",
                services.autonomousDatabase("dedicated", 2).set("/isDedicated", true), "dedicated",
                services.autonomousDatabase("scheduled", 2)
                                .set("/scheduledOperations", List.of(Map.of("scheduledStopTime", "19:00"))),
                        "own start and stop");
        services.autonomousDatabase("standby", 2).becomes("STANDBY");
        services.autonomousDatabase("used", 2).doing(Workload.steady(6, 0));
        assertThat(priced("oci.autonomous-database", plain).runningCost()).hasToString("981.12 USD");

        rig.start(OciRig.policy("oci.autonomous-database", IDLE, "stop"));
        tenancy.finish();

        assertThat(tenancy.changes()).containsExactly("POST /autonomousDatabases/" + plain.id() + "/actions/stop");
        held.forEach((database, why) ->
                assertThat(tenancy.finding(database).reason()).contains(why));
        assertThat(rig.findings()).hasSameSizeAs(held.keySet());
    }

    @Test
    void aDbSystemIsStoppedThroughItsNodeAndOnlyIfItIsOneVirtualMachine() {
        OciObject guarded = services.dbSystem("guarded", OciRig.FLEX, 1);
        services.dataGuard(tenancy.oci.all("databases").get(0));
        OciObject plain = services.dbSystem("plain", OciRig.FLEX, 1);
        Map<OciObject, String> held = Map.of(
                guarded,
                "Data Guard",
                services.dbSystem("metal", "BM.DenseIO2.52", 1),
                "bills while stopped",
                services.dbSystem("exadata", "Exadata.Quarter3.100", 2),
                "bills while stopped",
                services.dbSystem("cluster", OciRig.FLEX, 2),
                "several nodes");
        assertThat(priced("oci.db-system", plain).runningCost()).hasToString("627.95 USD");

        rig.start(OciRig.policy("oci.db-system", IDLE, "stop"));
        approveBecauseLightUseCanHide(plain);

        assertThat(tenancy.changes())
                .singleElement()
                .asString()
                .startsWith("POST /dbNodes/" + plain.members().get(0).id());
        assertThat(plain.state()).isEqualTo("AVAILABLE");
        assertThat(priced("oci.db-system", plain).usage().power()).isEqualTo(PowerState.STOPPED);
        held.forEach(
                (system, why) -> assertThat(tenancy.finding(system).reason()).contains(why));
    }

    @Test
    void aDbSystemWhoseNodesCannotBeListedIsUnknown() {
        OciObject system = services.dbSystem("plain", OciRig.FLEX, 1);
        rig.traffic().always("^GET .*/dbNodes", (request, service) -> OciRig.FORBIDDEN);

        rig.start(OciRig.policy("oci.db-system", IDLE, "stop"));

        assertThat(tenancy.finding(system).status()).isEqualTo(Status.UNKNOWN);
    }

    @Test
    void aMysqlSystemIsHeldWithAChannelHeatWaveOrNoCrashRecovery() {
        OciObject plain = services.mysqlSystem("plain");
        Map<OciObject, String> held = Map.of(
                services.mysqlSystem("replicating").set("/channels", List.of(Map.of("lifecycleState", "ACTIVE"))),
                        "channel",
                services.mysqlSystem("analytics").set("/isHeatWaveClusterAttached", true), "HeatWave",
                services.mysqlSystem("bulk-load").set("/crashRecovery", "DISABLED"), "crash recovery");

        rig.start(OciRig.policy("oci.mysql-system", IDLE, "stop"));
        approveBecauseLightUseCanHide(plain);

        assertThat(plain.state()).isEqualTo("INACTIVE");
        assertThat(tenancy.changes()).hasSize(1);
        assertThat(priced("oci.mysql-system", plain).monthlyCost())
                .as("its storage")
                .hasToString("4.00 USD");
        held.forEach(
                (system, why) -> assertThat(tenancy.finding(system).reason()).contains(why));
    }

    @Test
    void aNodePoolKeepsOneOfItsOwnNodesBecauseOnlyItsSizeIsSent() {
        OciObject pool = services.nodePool("plain", OciRig.FLEX, 3)
                .set("/nodeEvictionNodePoolSettings/isForceDeleteAfterGraceDuration", true);
        OciObject oldest = pool.members().get(0);
        services.nodePool("one-busy", OciRig.FLEX, 3).members().get(2).doing(Workload.BUSY);
        OciObject kept = services.nodePool("one-kept", OciRig.FLEX, 3);
        kept.members().get(1).tag("fallow-keep", "true");
        OciObject old = services.nodePool("old", OciRig.FLEX, 2)
                .set("/nodeConfigDetails", Map.of())
                .set("/quantityPerSubnet", 2)
                .set("/subnetIds", List.of("subnet"));
        assertThat(priced("oci.node-pool", pool).cautions(Caution.Type.LOSS))
                .singleElement()
                .asString()
                .contains("not drained");

        rig.start(OciRig.policy("oci.node-pool", IDLE, "{scale: {to: 0, disposable: true}}, restore: false"));
        tenancy.finish();

        assertThat(pool.members()).containsExactly(oldest);
        assertThat(tenancy.changes()).containsExactly("PUT /nodePools/" + pool.id());
        assertThat(tenancy.finding(kept).reason()).contains("keep tag");
        assertThat(tenancy.finding(old).reason()).contains("by the subnet");
    }

    @ParameterizedTest
    @ValueSource(strings = {"NEEDS_ATTENTION", "FAILED"})
    void anUnhealthyNodePoolIsNotShrunk(String state) {
        OciObject pool = services.nodePool("plain", OciRig.FLEX, 3).becomes(state);
        rig.start(OciRig.policy("oci.node-pool", IDLE, "{scale: {to: 1, disposable: true}}, restore: false"));
        tenancy.finish();
        assertThat(tenancy.changes()).isEmpty();
        assertThat(tenancy.finding(pool).reason()).contains("Its state is " + state);
    }

    @Test
    void shrinkingAPoolThatIsNotDisposableCountsAsDeletingItsNodes() {
        OciObject pool = services.nodePool("plain", OciRig.FLEX, 3);

        rig.start(OciRig.policy("oci.node-pool", IDLE, "{scale: {to: 1}}, restore: false")
                .replace("grace: 0s, ", ""));
        tenancy.finish();

        assertThat(rig.store()
                        .read(tables -> tables.findings().of(pool.id()))
                        .get(0)
                        .verdict()
                        .plan()
                        .deletes())
                .isEqualTo(2);
        assertThat(tenancy.changes()).isEmpty();
    }

    private void approveBecauseLightUseCanHide(OciObject database) {
        tenancy.finish();
        assertThat(tenancy.changes()).isEmpty();
        assertThat(tenancy.finding(database).reason()).contains("light use can look idle");
        rig.fallow("approve", tenancy.finding(database).id()).done();
        tenancy.finish();
    }

    @Test
    void doctorNamesTheOptInStatementsForAPolicyThatScalesNodePools() {
        services.nodePool("plain", OciRig.FLEX, 3);
        rig.policies(OciRig.policy("oci.node-pool", IDLE, "{scale: {to: 1, disposable: true}}, restore: false"));

        assertThat(rig.fallow("doctor").out()).contains("deploy/oci/node-pools-user-policy.json");
    }

    private Resource priced(String kind, OciObject thing) {
        return new Prices(tenancy.connect().cloud().prices(), Map.of(), Exchange.DOLLARS)
                .priced(tenancy.read(Kinds.named(kind), thing), rig.now());
    }
}
