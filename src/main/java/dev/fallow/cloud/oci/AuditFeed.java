package dev.fallow.cloud.oci;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import dev.fallow.cloud.CloudEvent;
import dev.fallow.cloud.CloudWatch;
import dev.fallow.cloud.Paging;
import dev.fallow.cloud.Parallel;
import dev.fallow.cloud.Read;
import dev.fallow.cloud.oci.client.OciClient;
import dev.fallow.cloud.oci.client.OciHttp;
import dev.fallow.cloud.oci.client.Service;
import dev.fallow.model.CloudFailure;
import dev.fallow.model.ReadProblem;
import dev.fallow.model.Times;
import dev.fallow.wire.Urls;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Stream;

/** Follows OCI's Audit service, which is asked compartment by compartment, and logs reads as well as changes. */
final class AuditFeed {
    static final String READ = "read audit-events";

    private static final Service AUDIT = new Service("AUDIT", "audit", "", "/20190901");

    /** An entry usually arrives within this long. */
    private static final Duration OVERLAP = Duration.ofMinutes(15);

    /** A compartment whose entries took more calls than its lists is listed instead, for this long. */
    private static final Duration TOO_BUSY_FOR = Duration.ofHours(1);

    private static final Duration LONGEST_GAP = Duration.ofDays(1);
    private static final int COMPARTMENTS_AT_ONCE = 8;

    private record Place(String region, String compartment) {}

    private record Position(Instant readAt, Set<String> given, boolean tooBusy) {}

    private final OciClient api;
    private final Map<Place, Position> positions = new ConcurrentHashMap<>();

    AuditFeed(OciClient api) {
        this.api = api;
    }

    /** @param mostPages how many calls a compartment's lists take */
    CloudWatch.Feed next(List<String> compartments, int mostPages, OciEvents reader, Instant firstSince, Instant now) {
        List<Place> places = api.account().regions().stream()
                .flatMap(region -> compartments.stream().map(compartment -> new Place(region, compartment)))
                .toList();
        positions.keySet().retainAll(Set.copyOf(places));
        List<CloudEvent> events = new ArrayList<>();
        // One refusal is enough to make the pass list everything, so no further compartment is asked.
        for (List<Place> some : Lists.partition(places, COMPARTMENTS_AT_ONCE)) {
            List<CloudFailure> failures = new ArrayList<>();
            Parallel.map(
                            some,
                            COMPARTMENTS_AT_ONCE,
                            place -> Read.of(() -> read(place, mostPages, reader, firstSince, now)))
                    .forEach(read -> read.handle(events::addAll, failures::add));
            if (!failures.isEmpty()) {
                return new CloudWatch.Feed(
                        events,
                        new ReadProblem(
                                api.account().name(),
                                "the Audit service",
                                failures.get(0).reason()));
            }
        }
        return new CloudWatch.Feed(events, null);
    }

    private List<CloudEvent> read(Place place, int mostPages, OciEvents reader, Instant firstSince, Instant now) {
        Position before = positions.getOrDefault(place, new Position(firstSince, Set.of(), false));
        List<CloudEvent> listInstead = List.of(new CloudEvent(place.compartment(), place.compartment(), null));
        if (before.tooBusy() && Times.isWithin(TOO_BUSY_FOR, before.readAt(), now)) {
            return listInstead;
        }
        Instant from = before.tooBusy()
                ? now.minus(OVERLAP)
                : Times.later(now.minus(LONGEST_GAP), Times.earlier(now, before.readAt()))
                        .minus(OVERLAP);
        String path = "/auditEvents?compartmentId=" + Urls.escaped(place.compartment()) + "&startTime="
                + Urls.escaped(from.truncatedTo(ChronoUnit.MINUTES).toString()) + "&endTime="
                + Urls.escaped(
                        now.plusSeconds(60).truncatedTo(ChronoUnit.MINUTES).toString());
        AtomicInteger pages = new AtomicInteger();
        Function<String, Paging.Page> page = query -> {
            if (pages.incrementAndGet() > mostPages) {
                throw new Paging.TooLong();
            }
            OciHttp.Answer answer = api.get(AUDIT, place.region(), query);
            return new Paging.Page(
                    api.content(answer, place.region()),
                    answer.header("opc-next-page").orElse(""));
        };
        try {
            Map<String, CloudEvent> changes = new LinkedHashMap<>();
            Paging.all(page.apply(path), token -> page.apply(path + "&page=" + Urls.escaped(token)))
                    .forEach(entry -> reader.read(entry, false)
                            .ifPresent(
                                    event -> changes.put(entry.path("eventId").asText() + event, event)));
            positions.put(place, new Position(now, changes.keySet(), false));
            return Stream.concat(
                            Maps.filterKeys(changes, id -> !before.given().contains(id)).values().stream(),
                            before.tooBusy() ? listInstead.stream() : Stream.empty())
                    .toList();
        } catch (Paging.TooLong e) {
            positions.put(place, new Position(now, before.given(), true));
            return listInstead;
        }
    }
}
