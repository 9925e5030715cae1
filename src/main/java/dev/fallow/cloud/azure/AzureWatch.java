package dev.fallow.cloud.azure;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.fallow.cloud.CloudEvent;
import dev.fallow.cloud.CloudWatch;
import dev.fallow.cloud.Listing;
import dev.fallow.cloud.Read;
import dev.fallow.cloud.azure.client.ArmClient;
import dev.fallow.cloud.azure.client.ArmId;
import dev.fallow.cloud.azure.client.AzureAccount;
import dev.fallow.cloud.azure.client.ResourceGraph;
import dev.fallow.cloud.azure.events.ActivityLog;
import dev.fallow.cloud.azure.events.AzureEvents;
import dev.fallow.cloud.azure.events.AzureFeed;
import dev.fallow.cloud.azure.events.EventSubjects;
import dev.fallow.model.CloudFailure;
import dev.fallow.model.resource.Kind;
import dev.fallow.model.resource.Resource;
import dev.fallow.model.telemetry.ResourceChange;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Keeps an Azure account's listing current from its change feed and from pushed events. */
final class AzureWatch implements CloudWatch {
    /** With the resource itself and a list of its parts, an event stays within ten calls. */
    private static final int MOST_REFERENCES = 8;

    private static final int ROWS_IN_A_PAGE = 1_000;

    private final AzureLister lister;
    private final AzureAccount account;
    private final ArmClient rest;
    private final AzureFeed feed;
    private final ActivityLog log;
    private final Supplier<Set<String>> identity;
    private volatile @Nullable AzureListing kept;
    private volatile AzureEvents reader;

    AzureWatch(
            AzureLister lister,
            AzureAccount account,
            ArmClient rest,
            Supplier<ResourceGraph> graph,
            Supplier<Set<String>> identity) {
        this.lister = lister;
        this.account = account;
        this.rest = rest;
        this.identity = identity;
        reader = new AzureEvents(Set.of(), account.credential().method() == AzureAccount.Method.CLI);
        log = new ActivityLog(rest);
        feed = new AzureFeed(account.name(), graph, log);
    }

    @Override
    public Feed feed(Set<Kind> kinds, Instant firstSince, Instant now) {
        AzureListing listing = kept;
        if (listing == null || listing.extent().readable().isEmpty()) {
            return new Feed(List.of(), null);
        }
        if (reader.own().isEmpty()) {
            reader = new AzureEvents(identity.get(), reader.asPerson());
        }
        return feed.next(
                listing.extent().readable(), (long) ROWS_IN_A_PAGE * callsOfAListing(listing), reader, firstSince, now);
    }

    @Override
    public Listing listAll(Set<Kind> kinds) {
        return keep(lister.list(kinds));
    }

    @Override
    public Optional<Listing> update(Set<Kind> kinds, Collection<CloudEvent> changes) {
        AzureListing listing = kept;
        if (listing == null || !listing.extent().kinds().equals(kinds) || !lacksOnlyRefusedSubscriptions(listing)) {
            return Optional.empty();
        }
        List<ArmId> subjects = AzureRereads.subjects(listing, changes);
        if (subjects.size() > callsOfAListing(listing)) {
            return Optional.empty();
        }
        AzureRereads reads = new AzureRereads(rest, listing);
        try {
            reads.read(subjects, 0);
        } catch (CloudFailure e) {
            return Optional.empty();
        }
        return lister.withTheUnfollowedRead(edit(reads))
                .filter(AzureListing::isWhole)
                .map(this::keep);
    }

    /** At most, since types that the account lacks take none. */
    private static int callsOfAListing(AzureListing listing) {
        return 2 * listing.extent().readable().size()
                + listing.extent().types().size()
                + listing.inventory().size() / ROWS_IN_A_PAGE;
    }

    /** A part that failed is tried again by listing everything, unless it is a subscription that still may not be read. */
    private boolean lacksOnlyRefusedSubscriptions(AzureListing listing) {
        List<String> unread = listing.inventory().unreadSubscriptions().stream()
                .filter(one -> !listing.extent().readable().contains(one))
                .toList();
        return !listing.extent().readable().isEmpty()
                && listing.extent().problems().size() == unread.size()
                && unread.stream().allMatch(one -> Read.of(() -> lister.groups(one)) instanceof Read.Failed<?>);
    }

    @Override
    public Optional<CloudEvent> understand(JsonNode pushed) {
        return reader.pushed(pushed)
                .filter(event -> account.subscriptions().isEmpty()
                        || account.subscriptions()
                                .contains(ArmId.of(event.subject()).subscription()));
    }

    @Override
    public Optional<Reread> reread(Collection<CloudEvent> changes) {
        AzureListing listing = kept;
        // A change to a subscription bears on everything in it, so it is left to an early pass.
        if (listing == null
                || changes.stream()
                        .flatMap(event -> EventSubjects.of(event.subject()).stream())
                        .anyMatch(ArmId::isSubscription)) {
            return Optional.empty();
        }
        List<ArmId> subjects = AzureRereads.subjects(listing, changes);
        AzureRereads reads = new AzureRereads(rest, listing);
        reads.read(subjects, MOST_REFERENCES);
        reads.readChildren(subjects);
        return Optional.of(edit(reads)).filter(AzureListing::isWhole).map(reads::outcome);
    }

    @Override
    public Optional<ResourceChange> creation(Resource resource, Instant now) {
        return log.creation(resource, reader, now);
    }

    /** The caller describes the result, which fills its indexes. Another thread only ever copies it. */
    private synchronized AzureListing edit(AzureRereads reads) {
        AzureListing latest = requireNonNull(kept);
        AzureListing edited = latest.with(reads.applyTo(latest.inventory()));
        kept = edited;
        return edited;
    }

    /** This can drop what was read for a pushed event meanwhile. The next pass reads those again, as it does all direct reads. */
    private Listing keep(AzureListing listing) {
        synchronized (this) {
            kept = listing;
        }
        return listing.described();
    }
}
