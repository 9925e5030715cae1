package dev.fallow.demo.sandbox.azure;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.fallow.demo.sandbox.Reply;
import dev.fallow.demo.sandbox.Request;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Resource Graph, for queries of one type, of the types in use, of subscriptions or of changes. It pages by token, and reads from an index that can lag. */
final class GraphApi {
    private static final Pattern QUERY = Pattern.compile("Resources \\| where type =~ '([^']+)' \\| order by id asc");

    private static final String SUBSCRIPTIONS =
            "ResourceContainers | where type =~ 'microsoft.resources/subscriptions' | order by id asc";
    private static final String TYPES = "Resources | summarize count() by type | project id = type | order by id asc";
    private static final Duration WINDOW = Duration.ofSeconds(5);
    private static final int QUERIES_IN_A_WINDOW = 15;

    private final PretendAzure azure;
    private Instant windowEnds = Instant.MIN;
    private int left;

    GraphApi(PretendAzure azure) {
        this.azure = azure;
    }

    Reply answer(Request request) {
        JsonNode body = request.json();
        Matcher query = QUERY.matcher(body.path("query").asText());
        Matcher changes = ChangeFeedApi.QUERY.matcher(body.path("query").asText());
        boolean containers = body.path("query").asText().equalsIgnoreCase(SUBSCRIPTIONS);
        boolean types = body.path("query").asText().equals(TYPES);
        if (!query.matches() && !changes.matches() && !containers && !types) {
            return Reply.error(400, "BadRequest", "The sandbox does not understand this query.");
        }

        Set<String> subscriptions =
                body.path("subscriptions").valueStream().map(JsonNode::asText).collect(Collectors.toSet());

        List<ObjectNode> rows = containers
                ? azure.indexOfSubscriptions(subscriptions)
                : changes.matches()
                        ? ChangeFeedApi.rows(azure, changes, subscriptions)
                        : types ? typesInUse(subscriptions) : rows(query.group(1), subscriptions);
        int from = Math.min(rows.size(), body.at("/options/$skipToken").asInt());
        int until = Math.min(
                rows.size(),
                from + Math.min(azure.pageSize(), body.at("/options/$top").asInt(100)));
        Map<String, Object> page = new LinkedHashMap<>(Map.of(
                "totalRecords",
                rows.size(),
                "count",
                until - from,
                "data",
                rows.subList(from, until),
                "facets",
                List.of(),
                "resultTruncated",
                "false"));
        if (until - from > azure.rowsThatFitAReply()) {
            return Reply.of(
                    400,
                    Map.of(
                            "error",
                            Map.of(
                                    "code",
                                    "BadRequest",
                                    "message",
                                    "See the details.",
                                    "details",
                                    List.of(Map.of(
                                            "code",
                                            "ResponsePayloadTooLarge",
                                            "message",
                                            "The reply is larger than 16 MiB.")))));
        }
        if (until < rows.size()) {
            page.put("$skipToken", String.valueOf(until));
        }
        return azure.isMetered() ? metered(Reply.ok(page)) : Reply.ok(page);
    }

    /** The index has no agent pools, and it omits a type that the credential may not read without any error. */
    private List<ObjectNode> rows(String type, Set<String> subscriptions) {
        return type.equalsIgnoreCase(AppServices.NODE_POOL) || !azure.roles().allow(type + "/read")
                ? List.of()
                : azure.index(type, subscriptions);
    }

    private List<ObjectNode> typesInUse(Set<String> subscriptions) {
        return azure.types().stream()
                .filter(type ->
                        type.indexOf('/') > 0 && !rows(type, subscriptions).isEmpty())
                .map(type -> Request.JSON.createObjectNode().put("id", type))
                .toList();
    }

    private Reply metered(Reply reply) {
        Instant now = azure.wallTime();
        if (!now.isBefore(windowEnds)) {
            windowEnds = now.plus(WINDOW);
            left = QUERIES_IN_A_WINDOW;
        }
        return (left-- > 0 ? reply : Reply.error(429, "RateLimiting", "Too many queries."))
                .with("x-ms-user-quota-remaining", String.valueOf(Math.max(0, left)))
                .with(
                        "x-ms-user-quota-resets-after",
                        "00:00:0"
                                + Duration.between(now, windowEnds)
                                        .plusMillis(999)
                                        .toSeconds());
    }
}
