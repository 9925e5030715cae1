package dev.fallow.cloud.oci;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Sets;
import com.oracle.bmc.auth.AuthenticationDetailsProvider;
import dev.fallow.cloud.CloudEvent;
import dev.fallow.cloud.CloudWatch;
import dev.fallow.cloud.Listing;
import dev.fallow.cloud.Read;
import dev.fallow.cloud.oci.client.OciClient;
import dev.fallow.cloud.oci.client.OciDocument;
import dev.fallow.cloud.oci.client.OciHttp;
import dev.fallow.cloud.oci.client.OciType;
import dev.fallow.cloud.oci.client.Regions;
import dev.fallow.cloud.oci.client.Service;
import dev.fallow.model.CloudFailure;
import dev.fallow.model.Truth;
import dev.fallow.model.resource.Kind;
import dev.fallow.model.resource.Resource;
import java.net.URI;
import java.net.http.HttpRequest;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Keeps a tenancy's lists, and lists again only the compartments in which Audit or a pushed event shows a change. */
final class OciWatch implements CloudWatch {
    private record Kept(Set<Kind> kinds, LiveInventory inventory, List<String> compartments) {}

    private final OciCloud cloud;
    private final OciClient api;
    private final AuditFeed feed;
    private final OciEvents reader = new OciEvents(this::isFallow);
    private volatile @Nullable Kept kept;

    OciWatch(OciCloud cloud, OciClient api) {
        this.cloud = cloud;
        this.api = api;
        feed = new AuditFeed(api);
    }

    /** A user's key or session can be in a person's hands too. The id of an instance's or a workload's principal is not known. */
    private Truth isFallow(String principal) {
        if (!api.account().credential().method().readsFile()) {
            return principal.startsWith("ocid1.user.") ? Truth.FALSE : Truth.UNKNOWN;
        }
        return api.signIn().provider() instanceof AuthenticationDetailsProvider user
                        && !user.getUserId().equals(principal)
                ? Truth.FALSE
                : Truth.UNKNOWN;
    }

    @Override
    public Feed feed(Set<Kind> kinds, Instant firstSince, Instant now) {
        Kept last = kept;
        if (last == null || last.compartments().isEmpty()) {
            return new Feed(List.of(), null);
        }
        int lists = last.inventory().lists().count()
                / (last.compartments().size() * api.account().regions().size());
        return feed.next(last.compartments(), Math.max(1, lists), reader, firstSince, now);
    }

    @Override
    public Listing listAll(Set<Kind> kinds) {
        return keep(kinds, new LiveInventory(api));
    }

    @Override
    public Optional<Listing> update(Set<Kind> kinds, Collection<CloudEvent> changes) {
        Kept last = kept;
        if (last == null || !last.kinds().equals(kinds) || last.compartments().isEmpty()) {
            return Optional.empty();
        }
        Set<String> changed = changes.stream().map(CloudEvent::compartment).collect(Collectors.toSet());
        Set<String> named = changes.stream().map(CloudEvent::subject).collect(Collectors.toSet());
        // Audit is not read for skipped compartments, whose lists say what uses the resources of the others.
        Set<String> unchanged = Sets.difference(Set.copyOf(last.compartments()), changed);
        // What is at work or in transition goes on changing, with no call that Audit would log.
        return Optional.of(keep(
                kinds,
                last.inventory()
                        .keeping((list, documents) -> unchanged.contains(list.compartment())
                                && documents.stream()
                                        .noneMatch(document -> named.contains(document.id())
                                                || LifecycleStates.isInMotion(document)))));
    }

    private Listing keep(Set<Kind> kinds, LiveInventory inventory) {
        Listing listing = cloud.list(kinds, inventory);
        List<String> compartments = new ArrayList<>();
        Read.of(inventory::compartments)
                .handle(
                        tree -> tree.byId().keySet().stream()
                                .filter(id -> !inventory.skips(id) && !tree.isOracles(id))
                                .forEach(compartments::add),
                        failure -> {});
        synchronized (this) {
            kept = new Kept(Set.copyOf(kinds), inventory, compartments);
        }
        return listing;
    }

    @Override
    public Optional<CloudEvent> understand(JsonNode pushed) {
        return reader.read(pushed, true).filter(event -> api.account().regions().contains(Regions.of(event.subject())));
    }

    @Override
    public Optional<Reread> reread(Collection<CloudEvent> changes) {
        Kept last = kept;
        if (last == null) {
            return Optional.empty();
        }
        List<OciDriver> drivers = OciDrivers.SET.of(last.kinds());
        Predicate<OciType> isResource =
                type -> drivers.stream().anyMatch(driver -> driver.types().contains(type));
        List<OciDocument> read = new ArrayList<>();
        Set<List<String>> relinked = new LinkedHashSet<>();
        for (CloudEvent event : changes.stream()
                .filter(one -> last.compartments().contains(one.compartment()))
                .toList()) {
            OciType type = OciDrivers.knownType(event.subject());
            String region = api.account().regionOf(event.subject());
            Optional<OciDocument> document =
                    isResource.test(type) ? Optional.of(api.read(type, region, event.subject())) : Optional.empty();
            document.ifPresent(read::add);
            // An attachment, a launch or a termination changes what uses the resources around it.
            if (document.filter(one -> !one.isGone() && last.inventory().lists().hasListed(one))
                    .isEmpty()) {
                relinked.add(List.of(region, event.compartment()));
            }
        }
        LiveInventory inventory = last.inventory()
                .keeping((list, documents) ->
                        isResource.test(list.type()) || !relinked.contains(List.of(list.region(), list.compartment())));
        inventory.adoptTreeOf(last.inventory());
        read.forEach(inventory.lists()::replace);
        Set<String> direct = read.stream().map(OciDocument::id).collect(Collectors.toSet());
        List<OciDocument> around = relinked.stream()
                .flatMap(place -> drivers.stream()
                        .flatMap(driver -> driver.types().stream())
                        .distinct()
                        .flatMap(type -> inventory.in(type, place.get(0), place.get(1)).stream()))
                .filter(document -> !direct.contains(document.id()))
                .toList();
        Reread outcome = new Reread(
                described(drivers, read, inventory),
                described(drivers, around, inventory),
                read.stream().filter(OciDocument::isGone).map(OciDocument::id).collect(Collectors.toSet()));
        synchronized (this) {
            kept = last.equals(kept) ? new Kept(last.kinds(), inventory, last.compartments()) : kept;
        }
        return Optional.of(outcome);
    }

    private List<Resource> described(List<OciDriver> drivers, List<OciDocument> documents, LiveInventory inventory) {
        return documents.stream()
                .filter(document -> !document.isGone())
                .flatMap(document -> drivers.stream()
                        .filter(driver -> driver.types().contains(document.type()) && driver.accepts(document))
                        .map(driver -> OciDrivers.describe(cloud.account(), driver, document, inventory)))
                .toList();
    }

    /** The link comes from whoever holds the endpoint's token, so it is followed only to the Notifications service of a configured region. */
    @Override
    public boolean confirmSubscription(String link) {
        boolean own = api.account().regions().stream()
                .map(region -> api.account()
                        .endpoint(
                                new Service("NOTIFICATIONS", "notification", ".oci", ""),
                                region,
                                api.signIn().tenancy()))
                .anyMatch(origin ->
                        link.replaceFirst("^https://cell-?\\d*\\.", "https://").startsWith(origin + "/"));
        if (own) {
            OciHttp.Answer answer = api.http()
                    .exchange(
                            URI.create(link),
                            HttpRequest.newBuilder(),
                            api.account().transport().timeout());
            if (answer.status() != 200) {
                throw new CloudFailure("OCI answered the confirmation with HTTP " + answer.status(), answer.status());
            }
        }
        return own;
    }
}
