package dev.fallow.cloud.azure.network;

import com.google.common.collect.Streams;
import dev.fallow.cloud.Operations;
import dev.fallow.cloud.azure.ArmCall;
import dev.fallow.cloud.azure.AzureDraft;
import dev.fallow.cloud.azure.AzureDriver;
import dev.fallow.cloud.azure.AzureInventory;
import dev.fallow.cloud.azure.billing.Meters;
import dev.fallow.cloud.azure.client.ArmDocument;
import dev.fallow.cloud.azure.client.ArmType;
import dev.fallow.cloud.azure.compute.ScaleSetDriver;
import dev.fallow.cloud.azure.metrics.AzureMetric;
import dev.fallow.model.Words;
import dev.fallow.model.money.Charge;
import dev.fallow.model.resource.Action;
import dev.fallow.model.resource.Caution;
import dev.fallow.model.resource.Fact;
import dev.fallow.model.resource.Kind;
import dev.fallow.model.resource.PowerState;
import dev.fallow.model.telemetry.Metric;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A stopped gateway does not bill, and a deleted one cannot be brought back with its certificates, so it is only ever stopped. */
public final class ApplicationGatewayDriver implements AzureDriver {
    private static final ArmType TYPE =
            NetworkTypes.of("applicationGateways", "application gateways").with(ArmType.Quirk.OPTIONAL);
    private static final String SERVICE = "Application Gateway";
    private static final int UNITS_IN_AN_INSTANCE = 10;

    /** Requests count only successes. Responses count the rest too, among them the errors that scanners get. */
    private static final Metric RESPONSES = new Metric("responses", "responses", " a minute", Metric.ANY, false, true);

    @Override
    public Kind.Builder declare() {
        return Kind.named("azure.application-gateway", "application gateway")
                .traits(Kind.Trait.POWERED, Kind.Trait.ATTACHABLE)
                .facts(
                        Fact.text("power", "`running`, `stopped`, `starting` or `stopping`"),
                        Fact.text("sku", "Such as `WAF_v2`"),
                        Fact.integer("nodes", "Its fixed or minimum number of instances"),
                        Fact.integer("backends", "Addresses and interfaces in its pools"))
                .sizedBy("sku", "nodes")
                .ignoredBySchedules(RESPONSES);
    }

    @Override
    public List<AzureMetric> metrics() {
        return List.of(
                AzureMetric.perMinute(Metric.REQUESTS, "TotalRequests"),
                AzureMetric.perMinute(RESPONSES, "ResponseStatus"));
    }

    @Override
    public Operations<ArmDocument, String> operations() {
        return new Operations<ArmDocument, String>()
                .stops(
                        List.of(TYPE.may("stop/action"), TYPE.may("start/action")),
                        ArmCall.STOP.alone(),
                        ArmCall.START.alone());
    }

    @Override
    public List<ArmCall> calls() {
        return List.of(ArmCall.STOP, ArmCall.START);
    }

    @Override
    public List<String> identity() {
        return NetworkTypes.IDENTITY;
    }

    @Override
    public List<String> savedFields() {
        return List.of("/properties/sku", "/properties/operationalState");
    }

    @Override
    public ArmType type() {
        return TYPE;
    }

    /** A scale set with no machines is in no pool, but its next machine will be. */
    @Override
    public List<ArmType> referringTypes() {
        return List.of(ScaleSetDriver.TYPE);
    }

    /** A gateway that is still being made also reads Stopped. */
    @Override
    public PowerState power(ArmDocument gateway) {
        return switch (Words.lower(gateway.text("/properties/operationalState"))) {
            case "running" -> PowerState.RUNNING;
            case "stopped" -> gateway.provisioning().equals("updating") ? PowerState.UNKNOWN : PowerState.STOPPED;
            case "stopping" -> PowerState.STOPPING;
            case "starting" -> PowerState.STARTING;
            default -> PowerState.UNKNOWN;
        };
    }

    @Override
    public void describe(ArmDocument gateway, AzureInventory inventory, AzureDraft draft) {
        PowerState power = power(gateway);
        String sku = gateway.text("/properties/sku/name");
        long instances = gateway.at("/properties/sku/capacity")
                .asLong(gateway.at("/properties/autoscaleConfiguration/minCapacity")
                        .asLong());
        int backends = gateway.at("/properties/backendAddressPools")
                .valueStream()
                .map(pool -> pool.path("properties"))
                .mapToInt(pool -> pool.path("backendAddresses").size()
                        + pool.path("backendIPConfigurations").size())
                .sum();
        boolean ingress = gateway.tags()
                .filter(tags -> tags.containsKey("managed-by-k8s-ingress"))
                .isPresent();
        draft.power(power);
        draft.factIfGiven("sku", sku);
        draft.fact("nodes", instances);
        draft.fact("backends", backends);
        if (ingress) {
            draft.caution(
                    Caution.Type.MANAGED,
                    "It belongs to a Kubernetes ingress controller, whose next update would start it again");
        }
        if (gateway.has("/properties/routingRules")) {
            draft.caution(
                    Caution.Type.UNMEASURED, "It also routes TCP or TLS, which its counts of HTTP requests leave out");
        }
        if (!gateway.at("/properties/backendAddressPools").isArray()) {
            draft.useUnknown("Azure did not give its backend pools");
        } else {
            draft.usedBy(
                    Streams.concat(
                            Stream.of(Words.count(backends, "backend")).filter(any -> backends > 0),
                            Stream.of("its redirects").filter(any -> gateway.has("/properties/redirectConfigurations")),
                            Stream.of("a Kubernetes ingress controller").filter(any -> ingress),
                            inventory.referrers(gateway).stream()
                                    .filter(user -> user.id().isA(ScaleSetDriver.TYPE))
                                    .map(ArmDocument::name)),
                    "It has no backend");
        }
        boolean first = sku.matches("(?i)(Standard|WAF)_(Small|Medium|Large)");
        if (first) {
            draft.caution(Caution.Type.LOSS, "Its dynamic IP address, which can change at the start", Action.STOP);
        }
        draft.caution(Caution.Type.NOTE, "Any update to it, as from Terraform, starts it again", Action.STOP);
        draft.charges(
                power == PowerState.STOPPED
                        ? List.of()
                        : first ? firstGeneration(gateway, sku, instances) : secondGeneration(gateway, sku, instances));
    }

    private static List<Charge> firstGeneration(ArmDocument gateway, String sku, long instances) {
        String product = (sku.startsWith("WAF") ? "WAF " : "Basic ") + SERVICE;
        return List.of(new Charge(
                Meters.product(SERVICE, gateway.region(), product, sku.substring(sku.indexOf('_') + 1) + " Gateway"),
                instances));
    }

    /** Traffic can add capacity units beyond those of its instances. */
    private static List<Charge> secondGeneration(ArmDocument gateway, String sku, long instances) {
        String product = SERVICE + " " + Pattern.quote(sku.replaceFirst("_v2$", "")) + " v2";
        return List.of(
                new Charge(Meters.product(SERVICE, gateway.region(), product, "Fixed Cost"), 1),
                new Charge(
                        Meters.product(SERVICE, gateway.region(), product, "Capacity Units"),
                        UNITS_IN_AN_INSTANCE * instances));
    }
}
