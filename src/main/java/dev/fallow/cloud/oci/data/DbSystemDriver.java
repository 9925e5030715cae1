package dev.fallow.cloud.oci.data;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.fallow.cloud.Operations;
import dev.fallow.cloud.oci.LifecycleStates;
import dev.fallow.cloud.oci.OciCall;
import dev.fallow.cloud.oci.OciDraft;
import dev.fallow.cloud.oci.OciDriver;
import dev.fallow.cloud.oci.OciInventory;
import dev.fallow.cloud.oci.PlanInput;
import dev.fallow.cloud.oci.billing.PriceTable;
import dev.fallow.cloud.oci.client.Grant;
import dev.fallow.cloud.oci.client.OciClient;
import dev.fallow.cloud.oci.client.OciDocument;
import dev.fallow.cloud.oci.client.OciType;
import dev.fallow.cloud.oci.client.Service;
import dev.fallow.cloud.oci.compute.Shape;
import dev.fallow.cloud.oci.metrics.OciMetric;
import dev.fallow.model.CloudFailure;
import dev.fallow.model.resource.Action;
import dev.fallow.model.resource.Caution;
import dev.fallow.model.resource.Fact;
import dev.fallow.model.resource.Kind;
import dev.fallow.model.resource.PowerState;
import dev.fallow.model.resource.Step;
import dev.fallow.model.telemetry.Metric;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** A Base Database system has no stopped state. Its node has one, so the node is what Fallow reads, stops and starts. */
public final class DbSystemDriver implements OciDriver {
    private static final Service DATABASE = AutonomousDatabaseDriver.DATABASE;
    private static final OciType TYPE =
            new OciType(DATABASE, "dbSystems", "dbsystem", "inspect db-systems").with(OciType.Quirk.OPTIONAL);
    private static final OciType NODE =
            new OciType(DATABASE, "dbNodes", "dbnode", "inspect db-nodes").exportedWith("dbSystemId", "lifecycleState");
    private static final OciType HOME = new OciType(DATABASE, "dbHomes", "dbhome", "inspect db-homes");
    private static final OciType DATABASES = new OciType(DATABASE, "databases", "database", "inspect databases");
    private static final OciType DATA_GUARD = new OciType(
                    DATABASE, "dataGuardAssociations", "dgassociation", "inspect databases")
            .with(OciType.Quirk.LISTED_UNDER_PARENT)
            .exportedWith("databaseId");
    private static final OciCall STOP = OciCall.power("stop-node", "?action=stop", PowerState.STOPPED);
    private static final OciCall START = OciCall.power("start-node", "?action=start", PowerState.RUNNING);
    private static final String NODE_IDS = "nodeIds";

    private static final Map<String, String> PARTS = Map.of(
            "STANDARD_EDITION",
            "B90569",
            "ENTERPRISE_EDITION",
            "B90570",
            "ENTERPRISE_EDITION_HIGH_PERFORMANCE",
            "B90571",
            "ENTERPRISE_EDITION_EXTREME_PERFORMANCE",
            "B90572");

    @Override
    public Kind.Builder declare() {
        return Kind.named("oci.db-system", "DB system")
                .traits(Kind.Trait.POWERED, Kind.Trait.BILL_DIFFERS)
                .facts(
                        STATE,
                        POWER,
                        Shape.NAME_FACT,
                        Shape.CORES_FACT,
                        Fact.text("edition", "Such as `ENTERPRISE_EDITION`"))
                .sizedBy("shape", "cores", "edition");
    }

    /** Its background sessions never end, so a count of sessions would never show it idle. */
    @Override
    public List<OciMetric> metrics() {
        return List.of(new OciMetric(Metric.CPU, OciMetric.Aggregation.MEAN, "oci_database_cluster", "CpuUtilization"));
    }

    @Override
    public Operations<PlanInput, Grant> operations() {
        return new Operations<PlanInput, Grant>()
                .stops(List.of(Grant.manage("db-nodes", "DB_NODE_POWER_ACTIONS")), onNodes(STOP), onNodes(START));
    }

    private static Operations.Planner<PlanInput> onNodes(OciCall call) {
        return (intent, source, now) -> {
            List<Step> steps = source.document()
                    .json()
                    .path(NODE_IDS)
                    .valueStream()
                    .map(node -> call.on(node.asText(), null, null))
                    .toList();
            if (steps.isEmpty()) {
                throw new CloudFailure("OCI lists no node for it");
            }
            return steps;
        };
    }

    @Override
    public List<OciCall> calls() {
        return List.of(STOP, START);
    }

    @Override
    public List<String> savedFields() {
        return List.of("/shape", "/cpuCoreCount", "/databaseEdition", "/" + NODE_IDS);
    }

    @Override
    public List<OciType> types() {
        return List.of(TYPE);
    }

    @Override
    public List<OciType> referringTypes() {
        return List.of(NODE, HOME, DATABASES, DATA_GUARD);
    }

    @Override
    public OciDocument withDetails(OciDocument system, OciClient api) {
        ObjectNode json = system.json().deepCopy();
        ArrayNode ids = json.putArray(NODE_IDS);
        api.listFor(system, NODE, "dbSystemId").forEach(node -> ids.add(node.id()));
        return new OciDocument(system.type(), system.region(), json, system.etag());
    }

    @Override
    public void describe(OciDocument system, OciInventory inventory, OciDraft draft) {
        String shape = system.text("/shape");
        long ocpus = system.at("/cpuCoreCount").asLong();
        boolean virtual = shape.startsWith("VM.");
        boolean arm = shape.contains(".A1.");
        draft.factIfGiven("shape", shape);
        draft.factIfGiven("edition", system.text("/databaseEdition"));
        if (ocpus > 0) {
            draft.fact("cores", arm ? ocpus : 2 * ocpus);
        }
        // This stands if its nodes cannot be listed.
        draft.powerNotYetKnown();
        List<OciDocument> nodes = inventory.listedFor(system, NODE, "dbSystemId");
        Set<PowerState> states = nodes.stream().map(LifecycleStates::power).collect(Collectors.toSet());
        PowerState power = states.size() == 1
                ? states.iterator().next()
                : states.contains(PowerState.RUNNING) ? PowerState.RUNNING : PowerState.UNKNOWN;
        draft.power(power == PowerState.STOPPED && !virtual ? PowerState.POWERED_OFF : power);
        nodes.stream()
                .filter(LifecycleStates::isChanging)
                .findFirst()
                .ifPresent(node -> draft.caution(Caution.Type.CHANGING, "Its node is " + node.state()));
        if (!virtual) {
            draft.caution(Caution.Type.FUTILE, "It has shape " + shape + ", which bills while stopped");
        } else if (nodes.size() > 1 || system.at("/nodeCount").asInt() > 1) {
            draft.caution(Caution.Type.FUTILE, "It is a cluster of several nodes");
        } else if (hasDataGuard(system, inventory)) {
            draft.caution(Caution.Type.FUTILE, "It is a part of a Data Guard pair");
        }
        draft.caution(
                Caution.Type.LOSS, "Open sessions, and the backups that fall due while it is stopped", Action.STOP);
        draft.caution(Caution.Type.HIDES_LIGHT_USE, "Only its CPU is measured", Action.STOP);
        if (virtual && !arm && !system.text("/computeModel").equals("ECPU")) {
            Optional.ofNullable(
                            system.text("/licenseModel").equals("BRING_YOUR_OWN_LICENSE")
                                    ? "B90573"
                                    : PARTS.get(system.text("/databaseEdition")))
                    .filter(any -> ocpus > 0)
                    .ifPresent(part ->
                            draft.charges(PriceTable.hourly(part, power == PowerState.STOPPED ? 0 : (double) ocpus)));
        }
    }

    /** OCI records Data Guard on each database, as a group or, in older systems, as an association. */
    private static boolean hasDataGuard(OciDocument system, OciInventory inventory) {
        return inventory.listedFor(system, HOME, "dbSystemId").stream()
                .flatMap(home -> inventory.listedFor(home, DATABASES, "dbHomeId").stream())
                .anyMatch(database -> database.has("/dataGuardGroup/members")
                        || !inventory
                                .listedFor(database, DATA_GUARD, "databaseId")
                                .isEmpty());
    }
}
