package dev.fallow.cloud.azure.data;

import dev.fallow.cloud.Operations;
import dev.fallow.cloud.azure.ArmCall;
import dev.fallow.cloud.azure.AzureDraft;
import dev.fallow.cloud.azure.billing.Meters;
import dev.fallow.cloud.azure.client.ArmDocument;
import dev.fallow.cloud.azure.client.ArmType;
import dev.fallow.cloud.azure.compute.VmSize;
import dev.fallow.cloud.azure.metrics.AzureMetric;
import dev.fallow.model.Times;
import dev.fallow.model.Words;
import dev.fallow.model.money.Charge;
import dev.fallow.model.resource.Action;
import dev.fallow.model.resource.Caution;
import dev.fallow.model.resource.Fact;
import dev.fallow.model.resource.Kind;
import dev.fallow.model.resource.PowerState;
import dev.fallow.model.telemetry.ServiceMetrics;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** What PostgreSQL's and MySQL's flexible servers have in common. */
final class FlexibleServers {
    static final Fact STATE = Fact.text("state", "Azure's own word, such as `Ready`");
    static final Fact POWER = Fact.text("power", "`running`, `stopped`, `starting` or `stopping`");
    static final Fact CORES = Fact.integer("cores", "Its vCores");
    static final String LOST_BY_A_STOP = "Open connections, and transactions that have not been committed";

    static final AzureMetric CPU = AzureMetric.maximum(ServiceMetrics.PEAK_CPU, "cpu_percent");
    static final AzureMetric CONNECTIONS = AzureMetric.maximum(ServiceMetrics.CONNECTIONS, "active_connections");

    private static final Set<String> CHANGING = Set.of("updating", "restarting", "provisioning", "creating");

    private FlexibleServers() {}

    static ArmType type(String provider, String version, String plural) {
        return ArmType.of(provider + "/flexibleServers", version, plural)
                .withOperationsIn("azureAsyncOperation", "operationResults")
                .with(ArmType.Quirk.OPTIONAL);
    }

    /** @param longestStop after which Azure starts the server by itself */
    static Kind.Builder kind(String name, String noun, Duration longestStop) {
        return Kind.named(name, noun)
                .traits(Kind.Trait.POWERED, Kind.Trait.BILL_DIFFERS)
                .facts(
                        STATE,
                        POWER,
                        Fact.text("size", "Such as `Standard_D4ds_v5`"),
                        Fact.text("tier", "`Burstable`, `GeneralPurpose` or `MemoryOptimized`"),
                        CORES,
                        Fact.flag("highlyAvailable", "Whether it has a standby, which doubles its price"),
                        Fact.flag("replicated", "Whether it is a read replica, or has one"))
                .sizedBy("size", "highlyAvailable")
                .startedByCloudAfter(longestStop);
    }

    static Operations<ArmDocument, String> stopAndStart(ArmType type) {
        return new Operations<ArmDocument, String>()
                .stops(
                        List.of(type.may("stop/action"), type.may("start/action")),
                        ArmCall.STOP.alone(),
                        ArmCall.START.alone());
    }

    /** A state such as Updating counts as a start, so that an idle period begins anew after it. */
    static PowerState power(ArmDocument server) {
        String state = Words.lower(server.text("/properties/state"));
        return switch (state) {
            case "ready" -> PowerState.RUNNING;
            case "stopped" -> PowerState.STOPPED;
            case "stopping", "dropping" -> PowerState.STOPPING;
            case "starting" -> PowerState.STARTING;
            default -> CHANGING.contains(state) ? PowerState.STARTING : PowerState.UNKNOWN;
        };
    }

    /** @param service its name in the price list */
    static void describe(ArmDocument server, String service, Duration longestStop, AzureDraft draft) {
        VmSize size = VmSize.spelt(server.text("/sku/name"));
        boolean standby =
                !Set.of("", "disabled").contains(Words.lower(server.text("/properties/highAvailability/mode")))
                        || server.text("/properties/haEnabled").equalsIgnoreCase("Enabled");
        PowerState power = power(server);
        draft.power(power);
        draft.factIfGiven("state", server.text("/properties/state"));
        draft.factIfGiven("size", size.name());
        draft.factIfGiven("tier", server.text("/sku/tier"));
        size.cores().ifPresent(cores -> draft.fact("cores", cores));
        draft.fact("highlyAvailable", standby);
        draft.caution(Caution.Type.LOSS, LOST_BY_A_STOP, Action.STOP);
        draft.caution(
                Caution.Type.NOTE, "Azure starts it again after " + Times.say(longestStop) + " stopped", Action.STOP);

        long copies = standby ? 2 : 1;
        long storageGb = server.at("/properties/storage/storageSizeGB")
                .asLong(server.at("/properties/storageProfile/storageMB").asLong() / 1_024);
        Charge storage = new Charge(
                        Meters.product(service, server.region(), ".*Flex(ible)? Server Storage", "Storage"),
                        storageGb * copies)
                .evenWhenStopped();
        compute(server, service, size)
                .ifPresent(meter ->
                        draft.charges(new Charge(meter, power == PowerState.STOPPED ? 0 : copies), storage));
    }

    /** Burstable sizes are priced by name. The others are priced by their series and cores: D4ds_v5 is in the Ddsv5 series. */
    private static Optional<Charge.Meter> compute(ArmDocument server, String service, VmSize size) {
        if (server.text("/sku/tier").equalsIgnoreCase("Burstable")) {
            return Optional.of(Meters.product(service, server.region(), ".*Flexible Server Burstable.*", size.name()));
        }
        String series = size.name().replaceFirst("^Standard_([A-Z]+)\\d+", "$1").replace("_", "");
        return size.cores()
                .map(cores -> Meters.product(
                        service,
                        server.region(),
                        ".*Flexible Server.* " + Pattern.quote(series) + " ?Series.*",
                        cores + " vCore"));
    }
}
