package dev.fallow.cloud.azure.events;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Streams;
import dev.fallow.cloud.Paging;
import dev.fallow.cloud.azure.client.ArmClient;
import dev.fallow.cloud.azure.client.ArmId;
import dev.fallow.model.CloudFailure;
import dev.fallow.model.Span;
import dev.fallow.model.Words;
import dev.fallow.model.resource.Resource;
import dev.fallow.model.telemetry.ResourceChange;
import dev.fallow.wire.Urls;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;

/** Reads a subscription's Activity Log, which says who did what. */
public record ActivityLog(ArmClient rest) {
    public static final String READ = "Microsoft.Insights/eventtypes/values/read";

    private static final String VERSION = "2015-04-01";
    private static final Duration KEPT = Duration.ofDays(89);

    /** How far from a resource's own record of its creation the write that made it can be logged. */
    private static final Duration CREATING = Duration.ofMinutes(30);

    /** Beyond this, the log is too busy to be a cheaper way to learn of changes than a listing. */
    private static final int MOST_PAGES = 25;

    List<JsonNode> entries(String subscription, Span span) {
        return entries(subscription, span, "");
    }

    /**
     * The earliest write to an old resource is only an edit, so a write counts only if Azure answered "Created", or if it was made when
     * the resource was.
     */
    public Optional<ResourceChange> creation(Resource resource, AzureEvents events, Instant now) {
        Instant createdAt = resource.usage().createdAt();
        if (createdAt != null && createdAt.minus(CREATING).isBefore(now.minus(KEPT))) {
            return Optional.empty();
        }
        Span span = createdAt == null
                ? new Span(now.minus(KEPT), now)
                : new Span(createdAt.minus(CREATING), createdAt.plus(CREATING));
        List<JsonNode> writes = entries(
                        resource.place().subscription(),
                        span,
                        " and resourceUri eq '" + resource.id().replace("'", "''") + "'")
                .stream()
                .filter(entry -> Words.lower(entry.at("/operationName/value").asText())
                        .equals(ArmId.of(resource.id()).type() + "/write"))
                .sorted(Comparator.comparing(
                        entry -> entry.path("eventTimestamp").asText()))
                .toList();
        // A name can be used again, so of several creations the last one counts.
        Optional<JsonNode> making = createdAt != null
                ? writes.stream().findFirst()
                : Streams.findLast(writes.stream()
                        .filter(entry -> entry.at("/subStatus/value").asText().equals("Created")));
        return making.flatMap(first -> writes.stream()
                .filter(entry -> entry.path("correlationId").equals(first.path("correlationId")))
                .flatMap(entry -> events.creation(entry).stream())
                .findFirst());
    }

    private List<JsonNode> entries(String subscription, Span span, String more) {
        String filter =
                "eventTimestamp ge '" + span.from().truncatedTo(ChronoUnit.SECONDS) + "' and eventTimestamp le '"
                        + span.until().plusSeconds(1).truncatedTo(ChronoUnit.SECONDS) + "'" + more;
        AtomicInteger pages = new AtomicInteger();
        Function<String, Paging.Page> page = link -> {
            if (pages.incrementAndGet() > MOST_PAGES) {
                throw new CloudFailure("it has more than " + MOST_PAGES + " new pages", new Paging.TooLong());
            }
            JsonNode reply = ArmClient.content(rest.get(link));
            return new Paging.Page(reply.path("value"), reply.path("nextLink").asText(""));
        };
        return Paging.all(
                page.apply(rest.url(
                                "/subscriptions/" + subscription
                                        + "/providers/Microsoft.Insights/eventtypes/management/values",
                                VERSION)
                        + "&$filter=" + Urls.escaped(filter)),
                page);
    }
}
