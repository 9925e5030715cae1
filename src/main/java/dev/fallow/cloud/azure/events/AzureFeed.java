package dev.fallow.cloud.azure.events;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.hash.Hashing;
import com.google.common.math.IntMath;
import dev.fallow.cloud.CloudEvent;
import dev.fallow.cloud.CloudWatch;
import dev.fallow.cloud.Paging;
import dev.fallow.cloud.Parallel;
import dev.fallow.cloud.azure.client.ArmId;
import dev.fallow.cloud.azure.client.ResourceGraph;
import dev.fallow.model.CloudFailure;
import dev.fallow.model.ReadProblem;
import dev.fallow.model.Span;
import dev.fallow.model.Times;
import dev.fallow.model.telemetry.ResourceChange;
import java.math.RoundingMode;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Follows an account's changes. Resource Graph is quick and covers every subscription in one call. The Activity Log is slower, and adds
 * the callers, and the groups and locks.
 */
public final class AzureFeed {
    public static final String READ_CHANGES = "Microsoft.Resources/changes/read";

    /** Whether the first has a machine's power is not documented. The second does. */
    private static final List<String> TABLES = List.of("resourcechanges", "healthresourcechanges");

    /** Rows should arrive within five minutes, and log entries within twenty. */
    private static final Duration GRAPH_OVERLAP = Duration.ofMinutes(10);

    private static final Duration LOG_OVERLAP = Duration.ofMinutes(25);

    /** Each round reads the logs of this share of the subscriptions. */
    private static final int ROUNDS_FOR_ALL_LOGS = 3;

    private static final int LOGS_AT_ONCE = 8;

    /** A log that has too many new pages is not asked for this long, since finding that out takes all of those pages. */
    private static final Duration LOG_RESTS_FOR = Duration.ofHours(1);

    private static final Duration UNTIL_LOGGED = Duration.ofMinutes(40);
    private static final Duration LONGEST_GAP = Duration.ofDays(1);

    /**
     * How far one source has been read.
     *
     * @param given hashes of the ids that it gave last time, which the overlap gives again
     * @param skipped whether it had too much to give at that time
     */
    private record Position(Instant readAt, Set<Long> given, boolean skipped) {}

    /** @param rows hands over each row of a span of time */
    private record Source(
            String key,
            String name,
            Duration overlap,
            Duration rest,
            String idField,
            BiConsumer<Span, Consumer<JsonNode>> rows,
            Function<JsonNode, Optional<CloudEvent>> event) {}

    private final String account;
    private final Supplier<ResourceGraph> graph;
    private final ActivityLog log;
    private final Map<String, Position> positions = new ConcurrentHashMap<>();

    /** A log that fails stays a problem until its next turn. */
    private final Map<String, ReadProblem> failing = new ConcurrentSkipListMap<>();

    /** Resource Graph can name the platform for a start that a person asked for. Such a claim waits for the log to name the person. */
    private final List<CloudEvent> byThePlatform = new ArrayList<>();

    private int nextLog;

    public AzureFeed(String account, Supplier<ResourceGraph> graph, ActivityLog log) {
        this.account = account;
        this.graph = graph;
        this.log = log;
    }

    /** @param mostRows beyond this, a table is too busy to be a cheaper way to learn of changes than a listing */
    public CloudWatch.Feed next(
            List<String> subscriptions, long mostRows, AzureEvents reader, Instant firstSince, Instant now) {
        List<CloudEvent> events = new ArrayList<>();
        failing.keySet().removeIf(source -> !subscriptions.contains(source));
        for (String table : TABLES) {
            positions.putIfAbsent(table, new Position(firstSince, Set.of(), false));
            Source source = new Source(
                    table,
                    "Resource Graph's " + table,
                    GRAPH_OVERLAP,
                    Duration.ZERO,
                    "id",
                    (span, rows) -> query(table, subscriptions, span, mostRows, rows),
                    reader::indexed);
            for (CloudEvent event : read(source, now)) {
                ResourceChange change = event.change();
                boolean held = change != null && change.caller().type() == ResourceChange.Caller.Type.PLATFORM;
                events.add(held ? CloudEvent.about(event.subject()) : event);
                if (held) {
                    byThePlatform.add(event);
                }
            }
        }
        subscriptions.forEach(
                subscription -> positions.putIfAbsent(subscription, new Position(firstSince, Set.of(), false)));
        List<String> due = Stream.generate(() -> subscriptions.get(Math.floorMod(nextLog++, subscriptions.size())))
                .limit(IntMath.divide(subscriptions.size(), ROUNDS_FOR_ALL_LOGS, RoundingMode.UP))
                .toList();
        Function<String, Source> logOf = one -> new Source(
                one,
                "the Activity Log of subscription " + one,
                LOG_OVERLAP,
                LOG_RESTS_FOR,
                "eventDataId",
                (span, rows) -> log.entries(one, span).forEach(rows),
                reader::logged);
        Parallel.map(due, LOGS_AT_ONCE, one -> read(logOf.apply(one), now)).forEach(events::addAll);
        byThePlatform.removeIf(
                event -> failing.containsKey(ArmId.of(event.subject()).subscription()));
        List<CloudEvent> ripe = byThePlatform.stream()
                .filter(event -> hasWaitedForTheLog(event, now))
                .toList();
        events.addAll(ripe);
        byThePlatform.removeAll(Set.copyOf(ripe));
        return new CloudWatch.Feed(events, failing.values().stream().findFirst().orElse(null));
    }

    /** With a long interval between passes, a subscription's turn can come later than the usual wait. */
    private boolean hasWaitedForTheLog(CloudEvent event, Instant now) {
        Instant at = requireNonNull(event.change()).at();
        Position read = positions.get(ArmId.of(event.subject()).subscription());
        return !Times.isWithin(UNTIL_LOGGED, at, now)
                && (read == null || !read.readAt().isBefore(at.plus(LOG_OVERLAP)));
    }

    /** A storm can bring tens of thousands of rows, so only their distinct events are kept. */
    private Set<CloudEvent> read(Source source, Instant now) {
        Position before = requireNonNull(positions.get(source.key()));
        if (before.skipped()
                && now.isAfter(before.readAt())
                && now.isBefore(before.readAt().plus(source.rest()))) {
            return Set.of();
        }
        Instant since = before.skipped() ? before.readAt().plus(source.rest()) : before.readAt();
        Instant from =
                Times.later(now.minus(LONGEST_GAP), Times.earlier(now, since)).minus(source.overlap());
        Set<Long> given = new HashSet<>();
        Set<CloudEvent> events = new LinkedHashSet<>();
        try {
            source.rows().accept(new Span(from, now), row -> {
                long id = Hashing.farmHashFingerprint64()
                        .hashString(row.path(source.idField()).asText(), UTF_8)
                        .asLong();
                given.add(id);
                if (!row.hasNonNull(source.idField()) || !before.given().contains(id)) {
                    source.event().apply(row).ifPresent(events::add);
                }
            });
            positions.put(source.key(), new Position(now, given, false));
            failing.remove(source.key());
            return events;
        } catch (CloudFailure e) {
            // What is too long is skipped. The listing that follows sees what changed, so only the callers are lost.
            if (e.getCause() instanceof Paging.TooLong) {
                positions.put(source.key(), new Position(now, before.given(), true));
            }
            failing.put(source.key(), new ReadProblem(account, source.name(), e.reason()));
            return Set.of();
        }
    }

    private void query(String table, List<String> subscriptions, Span span, long mostRows, Consumer<JsonNode> rows) {
        graph.get()
                .query(
                        table + " | where todatetime(properties.changeAttributes.timestamp) >= datetime("
                                + span.from().truncatedTo(ChronoUnit.SECONDS) + ") | order by id asc",
                        subscriptions,
                        mostRows,
                        row -> {
                            if (!row.at("/properties/targetResourceId").isTextual()) {
                                throw new CloudFailure("a row does not say what changed");
                            }
                            rows.accept(row);
                        });
    }
}
