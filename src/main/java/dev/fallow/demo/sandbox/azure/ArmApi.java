package dev.fallow.demo.sandbox.azure;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.fallow.demo.sandbox.Reply;
import dev.fallow.demo.sandbox.Request;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Resource Manager: its lists and reads. */
final class ArmApi {
    static final String LOCKS = "Microsoft.Authorization/locks";
    private static final Pattern LIST =
            Pattern.compile("(?i)/subscriptions/([^/]+)/(?:resourcegroups|providers/([^/]+/[^/]+))");
    private static final Pattern CHILDREN =
            Pattern.compile("(?i)(/subscriptions/[^/]+/resourcegroups/[^/]+/providers/([^/]+/[^/]+)/[^/]+)(/[^/]+)");
    private static final Pattern OPERATION =
            Pattern.compile("(?i)/subscriptions/[^/]+/providers/[^/]+/locations/[^/]+/\\w*operation\\w*/([^/]+)");

    private final PretendAzure azure;

    ArmApi(PretendAzure azure) {
        this.azure = azure;
    }

    Reply answer(Request request) {
        String path = request.path();
        if (path.equals("/subscriptions")) {
            return page(
                    request,
                    azure.subscriptions().stream()
                            .map(id -> azure.subscription(id).model(request.parameter("api-version")))
                            .toList());
        }
        String last = PretendAzure.lower(path).replaceFirst("^/subscriptions/", "");
        if (request.method().equals("GET") && azure.subscriptions().contains(last)) {
            return Reply.ok(azure.subscription(last).model(request.parameter("api-version")));
        }
        Matcher operation = OPERATION.matcher(path);
        if (operation.matches()) {
            return azure.status(operation.group(1))
                    .map(status -> Reply.ok(Map.of("status", status)).with("Retry-After", "1"))
                    .orElseGet(() -> notFound(path));
        }
        if (azure.subscriptions().stream()
                .noneMatch(id -> PretendAzure.lower(path).startsWith("/subscriptions/" + id + "/"))) {
            return Reply.error(404, "SubscriptionNotFound", "The subscription could not be found.");
        }
        return request.method().equals("GET") ? read(request) : new ArmChanges(azure, request).answer();
    }

    private Reply read(Request request) {
        if (request.path().matches("/subscriptions/[^/]+/resources")) {
            return page(
                    request,
                    azure.everything().stream()
                            .filter(thing ->
                                    thing.id().startsWith(request.path().replaceFirst("resources$", ""))
                                            && thing.id().contains("/providers/")
                                            && thing.exists())
                            .map(thing -> thing.model().retain("id", "name", "type", "location", "tags"))
                            .toList());
        }
        if (request.path().endsWith("/providers/Microsoft.Compute/skus")) {
            return Reply.ok(Map.of("value", VmSizes.skus(request)));
        }
        Matcher list = LIST.matcher(request.path());
        if (list.matches()
                && Set.of(AppServices.VPN_GATEWAY, AppServices.CONNECTION).contains(String.valueOf(list.group(2)))) {
            return Reply.error(404, "NoHttpResourceFound", "This type is listed only by resource group.");
        }
        if (list.matches()) {
            return page(
                    request,
                    azure.all(requireNonNullElse(list.group(2), "Microsoft.Resources/resourceGroups")).stream()
                            .filter(thing -> thing.id().contains(list.group(1)))
                            .map(thing ->
                                    request.parameter("statusOnly").equals("true") ? thing.status() : thing.model())
                            .toList());
        }
        Optional<List<AzureObject>> parts = new ManagedServices(azure).list(request.path());
        if (parts.isPresent()) {
            return page(request, parts.get().stream().map(AzureObject::model).toList());
        }
        Matcher children = CHILDREN.matcher(request.path());
        if (children.matches()) {
            if (children.group(3).equals("/jobs")
                    && azure.find(children.group(1))
                            .filter(workspace ->
                                    workspace.at("/properties/v1LegacyMode").asBoolean())
                            .isPresent()) {
                return Reply.error(400, "UserError", "A workspace in v1 legacy mode does not serve this API.");
            }
            return azure.find(children.group(1))
                    .map(parent -> page(
                            request,
                            azure.all(children.group(2) + children.group(3)).stream()
                                    .filter(child -> child.id().startsWith(parent.id() + "/"))
                                    .map(child -> asked(request, child))
                                    .toList()))
                    .orElseGet(() -> Reply.error(404, "ParentResourceNotFound", children.group(1) + " was not found."));
        }
        return azure.find(request.path())
                .map(thing -> Reply.ok(asked(request, thing)))
                .orElseGet(() -> PretendAzure.lower(request.path()).contains("/computes/")
                        ? Reply.empty(404)
                        : notFound(request.path()));
    }

    private static JsonNode asked(Request request, AzureObject thing) {
        return request.parameter("$expand").equals("instanceView") ? thing.document() : thing.model();
    }

    private Reply page(Request request, List<?> items) {
        int from = Integer.parseInt(request.query().getOrDefault("$skiptoken", "0"));
        int until = Math.min(items.size(), from + azure.pageSize());
        Map<String, Object> page = new LinkedHashMap<>(Map.of("value", items.subList(Math.min(from, until), until)));
        if (until < items.size()) {
            page.put(
                    "nextLink",
                    request.origin() + request.path() + "?api-version=" + request.parameter("api-version")
                            + "&%24skiptoken=" + until);
        }
        return Reply.ok(page);
    }

    static Reply notFound(String path) {
        return Reply.error(404, "ResourceNotFound", path + " was not found.");
    }
}
