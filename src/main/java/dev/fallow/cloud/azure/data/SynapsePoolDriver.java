package dev.fallow.cloud.azure.data;

import dev.fallow.cloud.Operations;
import dev.fallow.cloud.azure.ArmCall;
import dev.fallow.cloud.azure.AzureDraft;
import dev.fallow.cloud.azure.AzureDriver;
import dev.fallow.cloud.azure.AzureInventory;
import dev.fallow.cloud.azure.billing.Meters;
import dev.fallow.cloud.azure.client.ArmDocument;
import dev.fallow.cloud.azure.client.ArmType;
import dev.fallow.cloud.azure.metrics.AzureMetric;
import dev.fallow.model.Words;
import dev.fallow.model.money.Charge;
import dev.fallow.model.resource.Action;
import dev.fallow.model.resource.Caution;
import dev.fallow.model.resource.Fact;
import dev.fallow.model.resource.Kind;
import dev.fallow.model.resource.PowerState;
import dev.fallow.model.telemetry.Metric;
import dev.fallow.model.telemetry.ServiceMetrics;
import java.util.List;

/** A dedicated SQL pool is in a Synapse workspace, or stands alone as a database of a SQL server. Both pause and resume alike. */
public final class SynapsePoolDriver implements AzureDriver {
    private static final ArmType WORKSPACE = ArmType.of(
                    "Microsoft.Synapse/workspaces", "2021-06-01", "Synapse workspaces")
            .with(ArmType.Quirk.WORKSPACE, ArmType.Quirk.RARELY_EXPORTED);
    private static final ArmType TYPE = ArmType.of(WORKSPACE.path() + "/sqlPools", "2021-06-01", "Synapse pools")
            .with(ArmType.Quirk.OPTIONAL);
    private static final ArmCall PAUSE = ArmCall.stopping("pause");
    private static final ArmCall RESUME = ArmCall.starting("resume");
    private static final Metric LOAD = new Metric("load", "load", "%", 10, true, false);

    @Override
    public Kind.Builder declare() {
        return Kind.named("azure.synapse-pool", "Synapse pool")
                .traits(Kind.Trait.POWERED, Kind.Trait.BILL_DIFFERS)
                .facts(
                        Fact.text("state", "Such as `Online` or `Paused`"),
                        FlexibleServers.POWER,
                        Fact.text("size", "Such as `DW400c`"))
                .sizedBy("size");
    }

    /** Azure's own queries run all the time, so only users' queries count. */
    @Override
    public List<AzureMetric> metrics() {
        return List.of(
                AzureMetric.maximum(LOAD, "DWUUsedPercent"),
                AzureMetric.perMinute(ServiceMetrics.QUERIES, "ActiveQueries").where("IsUserDefined eq 'true'"));
    }

    @Override
    public List<AzureMetric> metricsIn(String namespace) {
        return namespace.equals(TYPE.path())
                ? metrics()
                : List.of(
                        AzureMetric.maximum(LOAD, "dwu_consumption_percent"),
                        AzureMetric.perMinute(ServiceMetrics.QUERIES, "active_queries"));
    }

    @Override
    public Operations<ArmDocument, String> operations() {
        return new Operations<ArmDocument, String>()
                .stops(
                        List.of(
                                TYPE.may("pause/action"),
                                TYPE.may("resume/action"),
                                TYPE.may("operationStatuses/read"),
                                AzureSql.DATABASE.may("pause/action"),
                                AzureSql.DATABASE.may("resume/action")),
                        PAUSE.alone(),
                        RESUME.alone());
    }

    @Override
    public List<ArmCall> calls() {
        return List.of(PAUSE, RESUME);
    }

    @Override
    public List<String> identity() {
        return List.of("/properties/creationDate");
    }

    @Override
    public List<String> savedFields() {
        return List.of("/properties/status");
    }

    @Override
    public ArmType type() {
        return TYPE;
    }

    @Override
    public List<ArmType> types() {
        return List.of(TYPE, AzureSql.DATABASE);
    }

    @Override
    public List<ArmType> referringTypes() {
        return List.of(WORKSPACE, AzureSql.SERVER);
    }

    /** Azure also shows a workspace's pool as a database, which would count it twice. */
    @Override
    public boolean accepts(ArmDocument pool, AzureInventory inventory) {
        return pool.id().isA(TYPE)
                || (AzureSql.is(pool, "datawarehouse")
                        && !AzureSql.is(pool, "analytics")
                        && !pool.id().group().startsWith("synapseworkspace-managedrg-"));
    }

    @Override
    public PowerState power(ArmDocument pool) {
        return switch (Words.lower(pool.text("/properties/status"))) {
            case "online" -> PowerState.RUNNING;
            case "paused" -> PowerState.STOPPED;
            case "pausing" -> PowerState.STOPPING;
            case "resuming", "scaling", "creating", "restoring" -> PowerState.STARTING;
            default -> PowerState.UNKNOWN;
        };
    }

    @Override
    public void describe(ArmDocument pool, AzureInventory inventory, AzureDraft draft) {
        PowerState power = power(pool);
        String size = pool.has("/properties/currentServiceObjectiveName")
                ? pool.text("/properties/currentServiceObjectiveName")
                : pool.text("/sku/name");
        draft.power(power);
        draft.factIfGiven("state", pool.text("/properties/status"));
        draft.factIfGiven("size", size);
        draft.caution(
                Caution.Type.LOSS,
                "Queries that are running, whose rollback can take longer than they did",
                Action.STOP);
        draft.caution(Caution.Type.NOTE, "A client that connects does not resume it", Action.STOP);
        draft.charges(new Charge(
                Meters.product("Azure Synapse Analytics", pool.region(), ".*Dedicated SQL Pool", size),
                power == PowerState.STOPPED ? 0 : 1));
    }
}
