package dev.fallow.pipeline.ingest;

import com.google.common.collect.EvictingQueue;
import dev.fallow.cloud.CloudEvent;
import dev.fallow.cloud.CloudWatch;
import dev.fallow.cloud.Listing;
import dev.fallow.model.ReadProblem;
import dev.fallow.model.Times;
import dev.fallow.model.resource.Kind;
import dev.fallow.model.telemetry.Signal;
import dev.fallow.model.telemetry.TrackedResource;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Gives each pass its listing of an account. Between full listings, it follows the cloud's change feed and reads only what has changed.
 * Whenever the feed cannot be read, it lists everything.
 */
final class Listings {
    private static final Logger LOG = System.getLogger(Listings.class.getName());

    /** A storm of pushed events brings on one pass in this time. */
    private static final Duration BETWEEN_EARLY_PASSES = Duration.ofMinutes(1);

    /** So many changes are sure to need a full listing, so no more are kept. */
    private static final int MOST_WAITING = 20_000;

    private static final int MOST_UNPUBLISHED = 200_000;

    private final String account;
    private final CloudWatch watch;
    private final PollIntervals polling;
    private final Queue<CloudEvent> waiting = new LinkedBlockingQueue<>(MOST_WAITING);

    /** An index can lag behind an event, so what was named before a full listing is read after it too. */
    private List<CloudEvent> carriedOver = List.of();

    /** The feed gives each caller once, so they are kept over a pass that fails before it has published them. */
    private final Queue<CloudEvent> unpublished = EvictingQueue.create(MOST_UNPUBLISHED);

    private @Nullable ReadProblem feedProblem;
    private @Nullable Instant firstListedAt;
    private Instant listedAt = Instant.MIN;
    private Instant fullyListedAt = Instant.MIN;

    Listings(String account, CloudWatch watch, PollIntervals polling) {
        this.account = account;
        this.watch = watch;
        this.polling = polling;
    }

    String account() {
        return account;
    }

    CloudWatch watch() {
        return watch;
    }

    /** Any thread may call this. */
    void readSoon(List<CloudEvent> events) {
        events.forEach(waiting::offer);
    }

    boolean wantsEarlyPass(Instant now) {
        return !waiting.isEmpty() && !Times.isWithin(BETWEEN_EARLY_PASSES, listedAt, now);
    }

    /** @param known what is stored of the account */
    Listing next(Set<Kind> kinds, Collection<TrackedResource> known, Instant now) {
        if (firstListedAt == null) {
            // After an outage, the feed still says who changed what meanwhile.
            firstListedAt = known.stream()
                    .map(tracked -> tracked.observation().at())
                    .max(Comparator.naturalOrder())
                    .orElse(now);
        }
        CloudWatch.Feed feed = watch.feed(kinds, firstListedAt, now);
        report(feed.problem());
        List<CloudEvent> events = new ArrayList<>(feed.events());
        Stream.generate(waiting::poll).takeWhile(Objects::nonNull).forEach(events::add);
        events.stream().filter(event -> event.change() != null).forEach(unpublished::add);
        // The kept listing knows nothing of what an actuator has read, and may be older.
        Instant since = listedAt;
        Stream<CloudEvent> readDirectly = known.stream()
                .filter(tracked -> tracked.goneAt() == null
                        ? tracked.observation().direct()
                                && !tracked.observation().at().isBefore(since)
                        : !tracked.goneAt().isBefore(since))
                .map(tracked -> new CloudEvent(
                        tracked.resource().key(), tracked.resource().place().groupId(), null));
        List<CloudEvent> changes = Stream.concat(events.stream(), readDirectly).toList();
        boolean follows = feed.problem() == null
                && polling.fullInventory().compareTo(polling.inventory()) > 0
                && Times.isWithin(polling.fullInventory(), fullyListedAt, now);
        // If this fails, the events that it has taken are lost, and only a full listing makes up for them.
        Instant fullBefore = fullyListedAt;
        fullyListedAt = Instant.MIN;
        Optional<Listing> updated = follows
                ? watch.update(
                        kinds,
                        Stream.concat(changes.stream(), carriedOver.stream()).toList())
                : Optional.empty();
        Listing listing = updated.orElseGet(() -> watch.listAll(kinds));
        carriedOver = updated.isPresent() ? List.of() : changes;
        fullyListedAt = updated.isPresent() ? fullBefore : now;
        listedAt = now;
        return listing;
    }

    /** Hands over who made the changes that the listings took in. If that throws, they are handed over again next time. */
    void publishChanges(Instant now, Consumer<Stream<Signal.Changed>> publisher) {
        publisher.accept(changes(List.copyOf(unpublished), now));
        unpublished.clear();
    }

    static Stream<Signal.Changed> changes(List<CloudEvent> events, Instant now) {
        return events.stream()
                .flatMap(event -> Stream.ofNullable(event.change())
                        .filter(change -> !Times.isAhead(change.at(), now))
                        .map(change -> new Signal.Changed(event.subject(), now, change)))
                .sorted(Comparator.comparing(signal -> signal.change().at()));
    }

    private void report(@Nullable ReadProblem problem) {
        if (problem != null && feedProblem == null) {
            LOG.log(Level.INFO, () -> "Each pass lists everything, since Fallow could not read " + problem);
        }
        feedProblem = problem;
    }
}
