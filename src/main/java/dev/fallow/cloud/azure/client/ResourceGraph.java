package dev.fallow.cloud.azure.client;

import com.azure.core.http.HttpPipeline;
import com.azure.core.http.rest.Response;
import com.azure.core.management.profile.AzureProfile;
import com.azure.core.util.Context;
import com.azure.resourcemanager.resourcegraph.ResourceGraphManager;
import com.azure.resourcemanager.resourcegraph.models.QueryRequest;
import com.azure.resourcemanager.resourcegraph.models.QueryRequestOptions;
import com.azure.resourcemanager.resourcegraph.models.QueryResponse;
import com.azure.resourcemanager.resourcegraph.models.ResultFormat;
import com.azure.resourcemanager.resourcegraph.models.ResultTruncated;
import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Strings;
import com.google.common.collect.Lists;
import dev.fallow.cloud.Paging;
import dev.fallow.model.CloudFailure;
import dev.fallow.model.Words;
import dev.fallow.wire.Json;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Lists one type from Azure's index, a thousand rows at a time. */
public final class ResourceGraph {
    private static final int SUBSCRIPTIONS_PER_QUERY = 200;
    private static final int ROWS_PER_PAGE = 1_000;

    private final ResourceGraphManager manager;

    public ResourceGraph(HttpPipeline pipeline, AzureProfile profile) {
        manager = ResourceGraphManager.authenticate(pipeline, profile);
    }

    /** @throws CloudFailure when the list is not known to be whole; the rows read so far have been passed on */
    public void list(ArmType type, List<String> subscriptions, Consumer<ArmDocument> rows) {
        query(
                "Resources | where type =~ '" + Words.lower(type.path()) + "' | order by id asc",
                subscriptions,
                row -> rows.accept(ArmDocument.of(row)));
    }

    /**
     * The types that have any row, in lower case.
     *
     * @throws CloudFailure when the list is not known to be whole
     */
    public Set<String> types(List<String> subscriptions) {
        Set<String> types = new HashSet<>();
        query(
                "Resources | summarize count() by type | project id = type | order by id asc",
                subscriptions,
                row -> types.add(Words.lower(row.path("id").asText())));
        if (!types.stream().allMatch(type -> type.indexOf('/') > 0)) {
            throw new CloudFailure("a row names no type");
        }
        return types;
    }

    /** As {@link #list}, for any query whose rows each have an id of their own. */
    public void query(String query, List<String> subscriptions, Consumer<JsonNode> rows) {
        query(query, subscriptions, Long.MAX_VALUE, rows);
    }

    /** @throws CloudFailure also, at the first page, when a group of subscriptions has more rows than that */
    public void query(String query, List<String> subscriptions, long mostRows, Consumer<JsonNode> rows) {
        for (List<String> some : Lists.partition(subscriptions, SUBSCRIPTIONS_PER_QUERY)) {
            Set<String> tokens = new HashSet<>();
            Set<String> ids = new HashSet<>();
            QueryResponse page;
            String token = null;
            AtomicInteger size = new AtomicInteger(ROWS_PER_PAGE);
            do {
                page = largestPage(query, some, token, size);
                if (page.totalRecords() > mostRows) {
                    throw new CloudFailure("it has more than " + Words.count(mostRows, "row"), new Paging.TooLong());
                }
                JsonNode data = Json.MAPPER.valueToTree(page.data());
                if (data == null || !data.isArray()) {
                    throw new CloudFailure("page " + (tokens.size() + 1) + " holds no rows");
                }
                for (JsonNode row : data) {
                    ids.add(Words.lower(row.path("id").asText()));
                    rows.accept(row);
                }
                // Use the token, not the flag, which Azure leaves false even when there are more pages.
                token = Strings.emptyToNull(page.skipToken());
                if (token != null && !tokens.add(token)) {
                    throw new CloudFailure("Resource Graph repeated a page");
                }
            } while (token != null);
            if (page.resultTruncated() == ResultTruncated.TRUE || ids.size() < page.totalRecords()) {
                throw new CloudFailure("Resource Graph cut the list short after " + Words.count(ids.size(), "row"));
            }
        }
    }

    /** A reply may hold 16 MiB. The size that fits is kept for the pages that follow. */
    private QueryResponse largestPage(
            String query, List<String> subscriptions, @Nullable String token, AtomicInteger size) {
        try {
            return page(query, subscriptions, token, size.get());
        } catch (CloudFailure e) {
            if (size.get() == 1 || !e.reason().contains("ResponsePayloadTooLarge")) {
                throw e;
            }
            size.updateAndGet(rows -> rows / 2);
            return largestPage(query, subscriptions, token, size);
        }
    }

    private QueryResponse page(String query, List<String> subscriptions, @Nullable String token, int size) {
        QueryRequest request = new QueryRequest()
                .withSubscriptions(subscriptions)
                .withQuery(query)
                .withOptions(new QueryRequestOptions()
                        .withResultFormat(ResultFormat.OBJECT_ARRAY)
                        .withTop(size)
                        .withSkipToken(token));
        return ArmClient.guarded(() -> {
            Response<QueryResponse> response = manager.resourceProviders().resourcesWithResponse(request, Context.NONE);
            if (response == null || response.getValue() == null) {
                throw new CloudFailure("Resource Graph gave an empty reply");
            }

            return response.getValue();
        });
    }
}
