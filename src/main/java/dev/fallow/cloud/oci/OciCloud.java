package dev.fallow.cloud.oci;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.fallow.cloud.AccessChecks;
import dev.fallow.cloud.Billing;
import dev.fallow.cloud.Changes;
import dev.fallow.cloud.Cloud;
import dev.fallow.cloud.CloudWatch;
import dev.fallow.cloud.Listing;
import dev.fallow.cloud.Read;
import dev.fallow.cloud.oci.billing.OraclePrices;
import dev.fallow.cloud.oci.billing.UsageApi;
import dev.fallow.cloud.oci.client.OciAccount;
import dev.fallow.cloud.oci.client.OciClient;
import dev.fallow.cloud.oci.client.OciDocument;
import dev.fallow.cloud.oci.client.OciType;
import dev.fallow.cloud.oci.compute.FlexibleShapes;
import dev.fallow.cloud.oci.metrics.Monitoring;
import dev.fallow.cloud.oci.metrics.OciMetrics;
import dev.fallow.model.CloudFailure;
import dev.fallow.model.Span;
import dev.fallow.model.finding.Intent;
import dev.fallow.model.money.PriceList;
import dev.fallow.model.resource.Kind;
import dev.fallow.model.resource.Kinds;
import dev.fallow.model.resource.Location;
import dev.fallow.model.resource.Resource;
import dev.fallow.model.sizing.SizeCatalogue;
import dev.fallow.model.telemetry.Metric;
import dev.fallow.wire.Json;
import java.io.Reader;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** One OCI tenancy. */
public final class OciCloud implements Cloud {
    private final OciAccount account;
    private final OciClient api;
    private final Monitoring monitoring;
    private final Billing billing;
    private final SizeCatalogue sizes;

    public OciCloud(OciAccount account) {
        this.account = account;
        api = new OciClient(account);
        monitoring = new Monitoring(api);
        sizes = new FlexibleShapes(api, InstantSource.system());
        billing = new UsageApi(api);
    }

    public Changes changes() {
        return new OciChanges(api);
    }

    public AccessChecks access() {
        return new OciAccess(api);
    }

    @Override
    public String account() {
        return account.name();
    }

    @Override
    public Listing list(Set<Kind> kinds) {
        return list(kinds, new LiveInventory(api));
    }

    @Override
    public CloudWatch watch() {
        return new OciWatch(this, api);
    }

    /** It calls OCI only for the lists that the inventory lacks. */
    Listing list(Set<Kind> kinds, LiveInventory inventory) {
        List<Resource> resources = new ArrayList<>();
        Map<String, String> unseen = new HashMap<>();
        Map<Kind, String> unreadable = new TreeMap<>();
        for (OciDriver driver : OciDrivers.SET.of(kinds)) {
            for (String region : account.regions()) {
                for (OciType type : driver.types()) {
                    Consumer<CloudFailure> failed =
                            failure -> unseen.put(type + " " + region, "It was not seen, since " + failure.reason());
                    listed(inventory, type, region, failed).stream()
                            .filter(driver::accepts)
                            .forEach(document ->
                                    resources.add(OciDrivers.describe(account(), driver, document, inventory)));
                    inventory.whyRefused(type).ifPresent(why -> unreadable.put(OciDrivers.SET.kindOf(driver), why));
                }
            }
        }
        return new Listing(
                resources,
                inventory.problems(),
                inventory.notes(),
                absent -> isSkipped(absent.place())
                        ? Optional.of("Its compartment is among the account's skip-compartments")
                        : account.regions().contains(absent.place().region())
                                ? OciDrivers.typeOf(absent.id())
                                        .map(type -> unseen.get(
                                                type + " " + absent.place().region()))
                                : Optional.of("Its region is no longer among the account's"),
                unreadable);
    }

    private boolean isSkipped(Location place) {
        return Stream.concat(Stream.of(place.group(), place.groupId()), place.outerGroups().stream())
                .anyMatch(account.skippedCompartments()::contains);
    }

    /** One compartment that cannot be listed does not hide the resources of another. */
    private static List<OciDocument> listed(
            LiveInventory inventory, OciType type, String region, Consumer<CloudFailure> failed) {
        List<OciDocument> documents = new ArrayList<>();
        Read.of(inventory::compartments)
                .handle(
                        tree -> inventory
                                .inEach(
                                        type,
                                        region,
                                        tree.byId().keySet().stream()
                                                .filter(id -> !inventory.skips(id))
                                                .toList())
                                .forEach(read -> read.handle(documents::addAll, failed)),
                        failed);
        return documents;
    }

    @Override
    public int readsAtOnce() {
        return 8;
    }

    @Override
    public Reader reader(Purpose purpose) {
        return new OciReader(api, new LiveInventory(api, purpose), purpose == Purpose.START);
    }

    @Override
    public Measurements measure(List<Resource> resources, Span span) {
        return measure(resources, span, Kinds.metrics(false));
    }

    @Override
    public Measurements measure(List<Resource> resources, Span span, Set<Metric> wanted) {
        return new OciMetrics(account(), monitoring, span, wanted).of(resources);
    }

    @Override
    public SizeCatalogue sizes() {
        return sizes;
    }

    @Override
    public PriceList prices() {
        return new OraclePrices(api);
    }

    @Override
    public Billing billing() {
        return billing;
    }

    @Override
    public Aftermath aftermath(Intent intent, Instant now) {
        return intent.action().restores()
                ? Aftermath.NONE
                : OciDrivers.SET
                        .of(intent.subject().kind())
                        .aftermath(
                                intent, Json.read(requireNonNull(intent.work()).before(), JsonNode.class));
    }
}
