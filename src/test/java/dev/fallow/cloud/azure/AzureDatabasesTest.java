package dev.fallow.cloud.azure;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Splitter;
import dev.fallow.demo.sandbox.Reply;
import dev.fallow.demo.sandbox.Request;
import dev.fallow.demo.sandbox.Workload;
import dev.fallow.demo.sandbox.azure.AzureObject;
import dev.fallow.demo.sandbox.azure.DataServices;
import dev.fallow.model.finding.Phase;
import dev.fallow.model.resource.Action;
import dev.fallow.model.resource.Kinds;
import dev.fallow.model.resource.Resource;
import dev.fallow.testing.OciRig;
import dev.fallow.testing.Rig;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AzureDatabasesTest {
    private static final String IDLE = "idle: {for: 2h}";
    private static final String SIZE = "Standard_D4ds_v5";

    @AutoClose
    private final Rig rig = ServiceTraps.rigForAScan();

    private final DataServices data = rig.group().data();

    @Test
    void aPostgresServerIsIdleDespiteAzuresOwnConnectionsButNotWithAnySignOfAUser() {
        data.postgres("only-azure", SIZE);
        data.postgres("highly-available", SIZE).set("/properties/highAvailability/mode", "ZoneRedundant");
        data.postgres("pooled-clients", SIZE).emitting("active_connections", Map.of(), 5);
        data.postgres("short-connections", SIZE).emitting("connections_succeeded", Map.of(), 60);
        data.postgres("one-writer", SIZE).emitting("tup_inserted", Map.of("DatabaseName", "app"), 1);
        data.postgres("one-reader", SIZE).emitting("xact_total", Map.of("DatabaseName", "app"), 400);
        data.postgres("silent", SIZE).doing(Workload.SILENT);

        assertThat(statuses("azure.postgres-server", IDLE, "stop"))
                .isEqualTo(Map.of("only-azure", "due", "highly-available", "due", "silent", "unknown"));
    }

    @Test
    void aDatabaseWhoseLightClientLooksIdleIsNotStoppedWithoutApproval() {
        List<AzureObject> used = List.of(
                data.postgres("one-pooled-reader", SIZE)
                        .emitting("active_connections", Map.of(), 1)
                        .emitting("xact_total", Map.of("DatabaseName", "app"), 100),
                data.managedInstance("light-reader", "GP_Gen5", 4).emitting("io_requests", Map.of(), 10));
        AzureObject unused = data.mysql("unused", SIZE);

        rig.start(OciRig.policy("azure.postgres-server, azure.mysql-server, azure.sql-instance", IDLE, "stop"));
        rig.run(Duration.ofMinutes(6));

        assertThat(unused.power()).isEqualTo("stopped");
        assertThat(used).allSatisfy(database -> {
            assertThat(database.power()).isEqualTo("running");
            assertThat(rig.finding(database).stage()).isEqualTo(Phase.APPROVAL);
            assertThat(rig.finding(database).reason()).contains("light use can look idle");
        });
    }

    @Test
    void aPostgresPrimaryIsToldFromALoneServerByItsListOfReplicas() {
        data.postgres("lone", SIZE);
        AzureObject replica = data.replicaOf(data.postgres("primary", SIZE), "replica");
        assertThat(statuses("azure.postgres-server", IDLE, "stop"))
                .isEqualTo(Map.of("lone", "due", "primary", "held", "replica", "held"));

        rig.azure().dropFromIndex(replica.id()::equals);
        assertThat(statuses("azure.postgres-server", IDLE, "stop")).containsEntry("primary", "held");

        rig.traffic()
                .always(
                        "^GET .*/primary/replicas",
                        (request, service) -> Reply.error(403, "AuthorizationFailed", "No."));
        assertThat(rig.fallow("scan", "--format", "json").statuses())
                .isEqualTo(Map.of("lone", "due", "primary", "unknown"));
    }

    @Test
    void aMysqlServerThatReplicatesIsHeldAndAnyLoginOrQueryIsUse() {
        data.mysql("unused", SIZE).set("/properties/highAvailability/mode", "SameZone");
        data.replicaOf(data.mysql("source", SIZE), "replica");
        data.mysql("one-login", SIZE).emitting("total_connections", Map.of(), 1);
        data.mysql("one-query", SIZE).emitting("Com_select", Map.of(), 1);
        data.mysql("one-delete", SIZE).emitting("Com_delete", Map.of(), 1);

        assertThat(statuses("azure.mysql-server", IDLE, "stop"))
                .isEqualTo(Map.of("unused", "due", "source", "held", "replica", "held"));
    }

    @Test
    void writesCountThoughOneKindOfWriteHasNoSamples() {
        data.mysql("unused", SIZE);
        data.mysql("only-inserts", SIZE).emitting("Com_insert", Map.of(), 1);
        editMetric("Com_delete", (request, metric) -> metric.putArray("timeseries"));

        assertThat(statuses("azure.mysql-server", IDLE, "stop")).isEqualTo(Map.of("unused", "due"));
    }

    @ParameterizedTest
    @CsvSource({"12, due", "31, ''", "1000, unknown"})
    void theTransactionsOfAllDatabasesAddUp(int databases, String status) {
        data.postgres("shared", SIZE);
        // Each database has two transactions a minute, and the limit is 60.
        editMetric("xact_total", (request, metric) -> {
            JsonNode series = metric.path("timeseries").get(0);
            int given = Math.min(databases, Integer.parseInt(request.query().getOrDefault("top", "10")));
            metric.putArray("timeseries").addAll(Collections.nCopies(given, series));
        });

        assertThat(String.join(
                        "",
                        rig.scan(OciRig.policy("azure.postgres-server", IDLE, "report"))
                                .statuses()
                                .values()))
                .isEqualTo(status);
    }

    private void editMetric(String name, BiConsumer<Request, ObjectNode> edit) {
        rig.traffic()
                .always(
                        "getBatch",
                        (request, service) -> service.get()
                                .edited(json -> json.findParents("timeseries").stream()
                                        .filter(metric ->
                                                metric.path("id").asText().endsWith("/" + name))
                                        .forEach(metric -> edit.accept(request, (ObjectNode) metric))));
    }

    @Test
    void aMissingListOfReplicasProvesNothingWhileItsServerExists() {
        data.replicaOf(data.postgres("primary", SIZE), "replica");
        rig.traffic().always("^GET .*/replicas", (request, service) -> Reply.error(404, "NotFound", "No."));

        assertThat(rig.scan(OciRig.policy("azure.postgres-server", IDLE, "stop"))
                        .statuses())
                .containsEntry("primary", "unknown");
    }

    @Test
    void aManagedInstanceIsHeldWhereAzureWouldRefuseOrHasItsOwnSchedule() {
        data.managedInstance("plain", "GP_Gen5", 4);
        data.managedInstance("critical", "BC_Gen5", 4);
        data.failoverGroup(data.managedInstance("first", "GP_Gen5", 4), data.managedInstance("second", "GP_Gen5", 4));
        data.managedInstance("linked", "GP_Gen5", 4).part("distributedAvailabilityGroups", "on-premises");
        data.managedInstance("scheduled", "GP_Gen5", 4).part("startStopSchedules", "default");
        data.managedInstance("scaling", "GP_Gen5", 4).part("operations", "1").set("/properties/state", "InProgress");
        data.managedInstance("scaled", "GP_Gen5", 4).part("operations", "1").set("/properties/state", "Succeeded");
        data.managedInstance("reading", "GP_Gen5", 4).emitting("io_requests", Map.of(), 500);

        Map<String, String> findings = ServiceTraps.scan(rig, "azure.sql-instance", IDLE, "stop");

        assertThat(findings).hasSize(8).doesNotContainKey("reading");
        assertThat(findings.get("plain")).startsWith("due").contains("does not count its connections");
        assertThat(findings.get("scaled")).startsWith("due");
        Map.of(
                        "critical",
                        "General Purpose",
                        "first",
                        "failover group",
                        "second",
                        "failover group",
                        "linked",
                        "link",
                        "scheduled",
                        "own start and stop",
                        "scaling",
                        "operation")
                .forEach((name, why) ->
                        assertThat(findings.get(name)).startsWith("held").contains(why));
    }

    @Test
    void onlyASqlDatabaseThatPaysForItselfAndHasNoStandbyOrSessionIsReported() {
        data.sqlDatabase("sql", "unused", "S3");
        data.sqlDatabase("sql", "master", "System2").set("/kind", "v12.0,system");
        data.databaseIn(data.elasticPool("sql", "pool", 100), "pooled");
        data.warehouse("sql", "warehouse", "DW100c");
        data.sqlDatabase("sql", "secondary", "S3").set("/properties/secondaryType", "Geo");
        data.sqlDatabase("sql", "fails-over", "S3").set("/properties/failoverGroupId", "group");
        data.sqlDatabase("sql", "linked", "S3").part("replicationLinks", "link");
        data.sqlDatabase("sql", "open-session", "S3").emitting("sessions_count", Map.of(), 1);

        Map<String, String> findings = ServiceTraps.scan(rig, "azure.sql-database", IDLE, "report");

        assertThat(findings).containsOnlyKeys("unused");
        assertThat(findings.get("unused")).contains("152.08 USD a month is at stake");
    }

    @Test
    void aPausedServerlessDatabaseIsNeverAskedAnythingThatCouldWakeIt() {
        data.sqlDatabase("sql", "asleep", "GP_S_Gen5_2")
                .set("/kind", "v12.0,user,vcore,serverless")
                .set("/properties/status", "Paused");

        assertThat(statuses("azure.sql-database", IDLE + ", expr: resource.state != 'Paused'", "report"))
                .isEmpty();
        assertThat(rig.traffic().matching("/databases/asleep")).isEmpty();
    }

    @Test
    void anElasticPoolIsEmptyOnlyIfItsOwnListAgreesWithTheIndex() {
        data.elasticPool("sql", "empty", 100);
        data.databaseIn(data.elasticPool("sql", "full", 100), "orders");
        rig.azure()
                .dropFromIndex(data.databaseIn(data.elasticPool("sql", "just-filled", 100), "new")
                        .id()::equals);
        data.elasticPool("kept", "on-a-kept-server", 100);
        data.sqlServer("kept").tag("fallow-keep", "true");

        assertThat(statuses("azure.sql-elastic-pool", "orphaned: {for: 0s}", "delete"))
                .isEqualTo(Map.of("empty", "due", "on-a-kept-server", "held"));
    }

    @Test
    void aPoolIsNotActedOnWhileItsServerAndSoItsServersTagsCannotBeSeen() {
        data.elasticPool("kept", "pool", 100);
        rig.azure()
                .dropFromIndex(data.sqlServer("kept").tag("fallow-keep", "true").id()::equals);

        assertThat(statuses("azure.sql-elastic-pool", "orphaned: {for: 0s}", "delete"))
                .isEqualTo(Map.of("pool", "unknown"));
    }

    @Test
    void aSynapsePoolIsJudgedByUsersQueriesAndAStandaloneOnePausesToo() {
        AzureObject inWorkspace = data.synapsePool("analytics", "system-queries", "DW100c");
        AzureObject standalone = data.warehouse("sql", "standalone", "DW100c");
        AzureObject used = data.synapsePool("analytics", "used", "DW100c")
                .emitting("ActiveQueries", Map.of("IsUserDefined", "true"), 1);
        AzureObject usedAlone = data.warehouse("sql", "used-alone", "DW100c").emitting("active_queries", Map.of(), 1);

        rig.start(OciRig.policy("azure.synapse-pool", IDLE, "stop"));
        rig.run(Duration.ofMinutes(6));

        assertThat(Stream.of(inWorkspace, standalone, used, usedAlone).map(AzureObject::power))
                .containsExactly("stopped", "stopped", "running", "running");
        assertThat(rig.actions(standalone)).containsExactly("action.started", "action.succeeded");
    }

    @Test
    void aFabricCapacityIsPausedOnlyByAPolicyThatResumesIt() {
        data.fabricCapacity("reports", "F4");

        assertThat(ServiceTraps.scan(rig, "azure.fabric-capacity", "running: {for: 0s}", "stop")
                        .get("reports"))
                .startsWith("held")
                .contains("only a schedule");
        assertThat(ServiceTraps.scan(rig, "azure.fabric-capacity", "outside: office", "stop")
                        .get("reports"))
                .doesNotStartWith("held")
                .contains("smoothed usage");
        assertThat(rig.scan(OciRig.policy("azure.fabric-capacity", IDLE, "stop"))
                        .refusal())
                .contains("cannot be idle");
    }

    @Test
    void noPolicyCanDeleteOrResizeADatabase() {
        assertThat(Stream.of(
                        "azure.postgres-server",
                        "azure.mysql-server",
                        "azure.sql-instance",
                        "azure.sql-database",
                        "azure.synapse-pool",
                        "azure.fabric-capacity",
                        "oci.autonomous-database",
                        "oci.db-system",
                        "oci.mysql-system"))
                .allSatisfy(kind -> assertThat(Kinds.named(kind).actions()).isSubsetOf(Action.REPORT, Action.STOP));
    }

    @Test
    void aStopSavesTheComputeAndNotTheStorage() {
        data.postgres("by-the-core", SIZE).set("/properties/highAvailability/mode", "ZoneRedundant");
        data.postgres("by-the-size", "Standard_D16ds_v5");
        data.mysql("burstable", "Standard_B2s");
        data.managedInstance("instance", "GP_Gen5", 8);
        data.synapsePool("analytics", "warehouse", "DW200c");
        data.fabricCapacity("capacity", "F4");
        data.elasticPool("sql", "pool", 100);

        Resource twoCopies = ServiceTraps.listed(rig, "azure.postgres-server", "by-the-core");
        assertThat(twoCopies.runningCost()).hasToString("584.00 USD");
        assertThat(twoCopies.monthlyCost()).hasToString("619.07 USD");
        assertThat(Stream.of(
                                "azure.postgres-server by-the-size",
                                "azure.mysql-server burstable",
                                "azure.sql-instance instance",
                                "azure.synapse-pool warehouse",
                                "azure.fabric-capacity capacity",
                                "azure.sql-elastic-pool pool")
                        .map(Splitter.on(' ')::splitToList)
                        .map(one -> String.valueOf(
                                ServiceTraps.listed(rig, one.get(0), one.get(1)).runningCost())))
                .containsExactly("1,168.00 USD", "58.40 USD", "981.12 USD", "2,190.00 USD", "642.40 USD", "228.13 USD");
    }

    private Map<String, String> statuses(String kinds, String when, String action) {
        return ServiceTraps.statuses(rig, kinds, when, action);
    }
}
