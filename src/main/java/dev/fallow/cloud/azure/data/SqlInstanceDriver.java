package dev.fallow.cloud.azure.data;

import com.fasterxml.jackson.databind.JsonNode;
import dev.fallow.cloud.Operations;
import dev.fallow.cloud.azure.ArmCall;
import dev.fallow.cloud.azure.AzureDraft;
import dev.fallow.cloud.azure.AzureDriver;
import dev.fallow.cloud.azure.AzureInventory;
import dev.fallow.cloud.azure.client.ArmDocument;
import dev.fallow.cloud.azure.client.ArmType;
import dev.fallow.cloud.azure.metrics.AzureMetric;
import dev.fallow.model.Words;
import dev.fallow.model.resource.Action;
import dev.fallow.model.resource.Caution;
import dev.fallow.model.resource.Fact;
import dev.fallow.model.resource.Kind;
import dev.fallow.model.resource.PowerState;
import dev.fallow.model.telemetry.Metric;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Only a General Purpose managed instance can stop, and only while nothing replicates it and no operation is running. */
public final class SqlInstanceDriver implements AzureDriver {
    private static final ArmType TYPE = ArmType.of(
                    "Microsoft.Sql/managedInstances", "2023-08-01", "SQL managed instances")
            .withOperationsIn("*")
            .with(ArmType.Quirk.OPTIONAL);
    private static final ArmType LINKS = part("distributedAvailabilityGroups", "links");
    private static final ArmType OPERATIONS = part("operations", "operations");
    private static final ArmType SCHEDULES = part("startStopSchedules", "start and stop schedules");

    private static final ArmType FAILOVER_GROUPS = TYPE.beside(
                    "Microsoft.Sql/locations/instanceFailoverGroups",
                    "failover groups",
                    instance -> instance.id().groupId() + "/providers/Microsoft.Sql/locations/" + instance.region()
                            + "/instanceFailoverGroups")
            .onlyUnder((instance, inventory) -> isGeneralPurpose(instance));

    /** The instance's own system work counts in both, at a level that is not documented. */
    private static final Metric CPU = new Metric("cpu", "CPU", "%", 5, true, false);

    private static final Metric STORAGE_REQUESTS =
            new Metric("storage-requests", "storage requests", "", 100, true, false);

    private static ArmType part(String segment, String plural) {
        return TYPE.child(segment, plural)
                .with(ArmType.Quirk.RARELY_EXPORTED)
                .onlyUnder((instance, inventory) -> isGeneralPurpose(instance));
    }

    @Override
    public Kind.Builder declare() {
        return Kind.named("azure.sql-instance", "SQL managed instance")
                .traits(Kind.Trait.POWERED, Kind.Trait.BILL_DIFFERS, Kind.Trait.WOKEN_FOR_MAINTENANCE)
                .facts(
                        FlexibleServers.STATE,
                        FlexibleServers.POWER,
                        Fact.text("size", "Such as `GP_Gen5`"),
                        FlexibleServers.CORES)
                .sizedBy("size", "cores")
                .ignoredBySchedules(STORAGE_REQUESTS);
    }

    @Override
    public List<AzureMetric> metrics() {
        return List.of(
                AzureMetric.average(CPU, "avg_cpu_percent"), AzureMetric.average(STORAGE_REQUESTS, "io_requests"));
    }

    @Override
    public Operations<ArmDocument, String> operations() {
        return FlexibleServers.stopAndStart(TYPE);
    }

    @Override
    public List<ArmCall> calls() {
        return List.of(ArmCall.STOP, ArmCall.START);
    }

    /** The zone is a random label that Azure gives the instances of one subnet. Not every version has a creation time. */
    @Override
    public List<String> identity() {
        return List.of("/properties/dnsZone");
    }

    @Override
    public List<String> savedFields() {
        return List.of("/properties/state", "/properties/vCores", "/properties/licenseType");
    }

    @Override
    public ArmType type() {
        return TYPE;
    }

    @Override
    public List<ArmType> referringTypes() {
        return List.of(FAILOVER_GROUPS, LINKS, OPERATIONS, SCHEDULES);
    }

    @Override
    public PowerState power(ArmDocument instance) {
        return FlexibleServers.power(instance);
    }

    private static boolean isGeneralPurpose(ArmDocument instance) {
        return Words.lower(instance.text("/sku/name")).startsWith("gp_");
    }

    @Override
    public void describe(ArmDocument instance, AzureInventory inventory, AzureDraft draft) {
        PowerState power = power(instance);
        draft.power(power);
        draft.factIfGiven("state", instance.text("/properties/state"));
        draft.factIfGiven("size", instance.text("/sku/name"));
        draft.factIfGiven("cores", instance.at("/properties/vCores"));
        whyNotToStop(instance, inventory).ifPresent(why -> draft.caution(Caution.Type.FUTILE, why));
        if (inventory.under(OPERATIONS, instance).stream()
                .anyMatch(operation -> Set.of("pending", "inprogress", "cancelinprogress")
                        .contains(Words.lower(operation.text("/properties/state"))))) {
            draft.caution(Caution.Type.CHANGING, "An operation is running on it");
        }
        draft.caution(
                Caution.Type.LOSS, "Open connections, and the backups that fall due while it is stopped", Action.STOP);
        draft.caution(Caution.Type.HIDES_LIGHT_USE, "Azure does not count its connections", Action.STOP);
        draft.caution(Caution.Type.NOTE, "Starting it takes about 20 minutes", Action.STOP);
        AzureSql.noteLicence(instance, draft);
        AzureSql.vCores("SQL Managed Instance", instance)
                .ifPresent(compute -> draft.charges(power == PowerState.STOPPED ? List.of() : List.of(compute)));
    }

    private static Optional<String> whyNotToStop(ArmDocument instance, AzureInventory inventory) {
        if (!isGeneralPurpose(instance)) {
            return Optional.of("Only a General Purpose instance can be stopped");
        }
        if (instance.has("/properties/instancePoolId")) {
            return Optional.of("It is in an instance pool, which bills whether or not it runs");
        }
        if (inventory.all(FAILOVER_GROUPS).stream()
                .flatMap(group -> group.at("/properties/managedInstancePairs").valueStream())
                .flatMap(JsonNode::valueStream)
                .anyMatch(
                        member -> member.asText().equalsIgnoreCase(instance.id().key()))) {
            return Optional.of("It is in a failover group, so Azure cannot stop it");
        }
        if (!inventory.under(LINKS, instance).isEmpty()) {
            return Optional.of("It has a link to another SQL Server, so Azure cannot stop it");
        }
        return Optional.of("It has its own start and stop schedule in Azure")
                .filter(any -> !inventory.under(SCHEDULES, instance).isEmpty());
    }
}
