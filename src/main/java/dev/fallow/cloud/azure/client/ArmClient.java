package dev.fallow.cloud.azure.client;

import static java.util.Objects.requireNonNull;

import com.azure.core.exception.HttpResponseException;
import com.azure.core.http.HttpHeaderName;
import com.azure.core.http.HttpHeaders;
import com.azure.core.http.HttpMethod;
import com.azure.core.http.HttpPipeline;
import com.azure.core.http.HttpRequest;
import com.azure.core.http.HttpResponse;
import com.azure.core.util.Context;
import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Splitter;
import com.google.common.net.UrlEscapers;
import dev.fallow.cloud.ErrorText;
import dev.fallow.cloud.Paging;
import dev.fallow.model.CloudFailure;
import dev.fallow.model.Words;
import dev.fallow.wire.JsonBody;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** JSON calls to one endpoint through the SDK's pipeline. Replies stay JSON, so that one mapper reads every source. */
public final class ArmClient {

    private static final Set<String> NOT_FOUND =
            Set.of("ResourceNotFound", "NotFound", "ResourceGroupNotFound", "ParentResourceNotFound");
    private static final Set<String> NO_PROVIDER =
            Set.of("MissingSubscriptionRegistration", "InvalidResourceNamespace");

    private static final Set<String> NO_SUCH_VERSION =
            Set.of("InvalidApiVersionParameter", "NoRegisteredProviderFound", "InvalidResourceType");

    public record Answer(int status, HttpHeaders headers, JsonBody content) {
        public JsonNode body() {
            return content.json();
        }

        public String code() {
            return error().path("code").asText();
        }

        /** Azure ML reports a missing resource as a user error, with the cause in an inner error. */
        boolean saysAbsent() {
            return status == 404
                    && (NOT_FOUND.contains(code())
                            || error().findValuesAsText("code").stream()
                                    .anyMatch(code -> code.matches("NotFound(Error)?|ComputeNotFound")));
        }

        public String complaint() {
            return ("HTTP " + status + " " + ErrorText.of(error(), content)).strip();
        }

        CloudFailure failure() {
            return new CloudFailure(complaint(), status);
        }

        public Optional<String> header(String name) {
            return Optional.ofNullable(headers.getValue(HttpHeaderName.fromString(name)));
        }

        private JsonNode error() {
            return body().has("error") ? body().path("error") : body();
        }
    }

    private final HttpPipeline pipeline;
    private final String endpoint;

    public ArmClient(HttpPipeline pipeline, String endpoint) {
        this.pipeline = pipeline;
        this.endpoint = endpoint;
    }

    public String url(String path, String apiVersion) {
        String escaped = Splitter.on('/')
                .splitToStream(path)
                .map(UrlEscapers.urlPathSegmentEscaper()::escape)
                .collect(Collectors.joining("/"));
        return endpoint + escaped + "?api-version=" + apiVersion;
    }

    /** Empty only when Azure says that this very resource, or its group, does not exist. */
    public Optional<JsonNode> find(String path, String apiVersion) {
        Answer answer = get(url(path, apiVersion));
        return answer.saysAbsent() ? Optional.empty() : Optional.of(content(answer));
    }

    /** Azure ML can answer 404 with no code for what is gone, which only its parent's list can confirm. */
    public Optional<ArmDocument> find(ArmType type, String id, String query) {
        Answer answer = atFirstKnown(type.versions(), version -> get(url(id, version) + query));
        boolean absent = answer.saysAbsent()
                || (answer.status() == 404
                        && !ArmId.of(id).root().equalsIgnoreCase(id)
                        && children(type, id.substring(0, id.lastIndexOf('/'))).orElse(List.of()).stream()
                                .noneMatch(
                                        sibling -> sibling.path("id").asText().equalsIgnoreCase(id)));
        return absent ? Optional.empty() : Optional.of(ArmDocument.of(content(answer)));
    }

    /** Empty where Azure says that there is no such list, as it does for a parent that has been deleted. */
    public Optional<List<JsonNode>> children(ArmType type, String path) {
        String query = type.is(ArmType.Quirk.LISTS_STATUS_IF_ASKED) ? "&$expand=instanceView" : "";
        Answer first = atFirstKnown(type.versions(), version -> get(url(path, version) + query));
        return first.saysAbsent() ? Optional.empty() : Optional.of(pages(first, "value", "nextLink"));
    }

    /** Empty too where the subscription has never used the type's provider, or the cloud does not offer the type. */
    public List<JsonNode> inSubscription(ArmType type, String subscriptionId, List<String> versions) {
        Answer first =
                atFirstKnown(versions, version -> get(url(subscriptionId + "/providers/" + type.path(), version)));
        return NO_PROVIDER.contains(first.code())
                        || (type.is(ArmType.Quirk.MAY_BE_MISSING) && NO_SUCH_VERSION.contains(first.code()))
                ? List.of()
                : pages(first, "value", "nextLink");
    }

    /**
     * Tries each API version in turn. Azure refuses an unknown version before it does anything, so this is safe for
     * writes too.
     */
    public static Answer atFirstKnown(List<String> versions, Function<String, Answer> call) {
        Answer answer = call.apply(versions.get(0));
        return versions.size() > 1 && NO_SUCH_VERSION.contains(answer.code())
                ? atFirstKnown(versions.subList(1, versions.size()), call)
                : answer;
    }

    public Answer get(String url) {
        return call(HttpMethod.GET, url, null, Map.of());
    }

    public List<JsonNode> list(String path, String apiVersion) {
        return pages(url(path, apiVersion), "value", "nextLink");
    }

    /** Every item of every page, or a failure: never a part of the list. */
    public List<JsonNode> pages(String firstUrl, String itemsField, String nextField) {
        return pages(get(firstUrl), itemsField, nextField);
    }

    private List<JsonNode> pages(Answer first, String itemsField, String nextField) {
        Function<Answer, Paging.Page> page = answer -> new Paging.Page(
                content(answer).path(itemsField), answer.body().path(nextField).asText(""));
        return Paging.all(page.apply(first), link -> page.apply(get(link)));
    }

    /** Whether a link that a reply gave leads to this endpoint. A token must never follow one that does not. */
    public boolean owns(String url) {
        return origin(url).equals(origin(endpoint));
    }

    private static String origin(String url) {
        Matcher origin =
                Pattern.compile("(?i)(https?://[^/?#]+?)(?::443)?(?:[/?#].*)?").matcher(url);
        return origin.matches() ? Words.lower(origin.group(1)) : "";
    }

    /** @throws CloudFailure when no answer comes */
    public Answer call(HttpMethod method, String url, @Nullable String body, Map<String, String> headers) {
        if (!owns(url)) {
            throw new CloudFailure("a reply links to another host than " + endpoint);
        }
        return guarded(() -> {
            HttpRequest request = new HttpRequest(method, url.replace(" ", "%20"))
                    .setHeader(HttpHeaderName.ACCEPT, "application/json");
            headers.forEach((name, value) -> request.setHeader(HttpHeaderName.fromString(name), value));
            if (body != null) {
                request.setHeader(HttpHeaderName.CONTENT_TYPE, "application/json")
                        .setBody(body);
            }
            try (HttpResponse response = pipeline.sendSync(request, Context.NONE)) {
                return answer(response);
            }
        });
    }

    /**
     * For a reply that is too large to hold whole.
     *
     * @param reader is called again if the call is tried again
     */
    public <T> T post(String url, String body, Function<InputStream, T> reader) {
        AtomicReference<T> result = new AtomicReference<>();
        DeadlineClient.BodyReader keep = stream -> result.set(reader.apply(stream));
        return guarded(() -> {
            try (HttpResponse response = pipeline.sendSync(
                    new HttpRequest(HttpMethod.POST, url)
                            .setHeader(HttpHeaderName.CONTENT_TYPE, "application/json")
                            .setBody(body),
                    new Context(DeadlineClient.BodyReader.class, keep))) {
                if (response.getStatusCode() != 200) {
                    throw answer(response).failure();
                }
                return requireNonNull(result.get());
            }
        });
    }

    private static Answer answer(HttpResponse response) {
        byte[] bytes = response.getBodyAsByteArray().block();
        return new Answer(
                response.getStatusCode(), response.getHeaders(), JsonBody.of(bytes == null ? new byte[0] : bytes));
    }

    public static JsonNode content(Answer answer) {
        if (answer.status() != 200) {
            throw answer.failure();
        }
        if (!answer.body().isObject()) {
            throw new CloudFailure(answer.content().fault());
        }
        return answer.body();
    }

    /** Runs an SDK call, and turns whatever it throws into one line. */
    public static <T> T guarded(Supplier<T> call) {
        try {
            return call.get();
        } catch (CloudFailure e) {
            throw e;
        } catch (HttpResponseException e) {
            boolean refused = e.getResponse() != null && e.getResponse().getStatusCode() >= 400;
            throw refused ? answer(e.getResponse()).failure() : new CloudFailure(ErrorText.of(e), e);
        } catch (RuntimeException e) {
            throw new CloudFailure(ErrorText.of(e), e);
        }
    }
}
