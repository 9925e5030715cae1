package dev.fallow.cloud.azure;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.fallow.cloud.Cloud;
import dev.fallow.cloud.azure.client.ArmClient;
import dev.fallow.cloud.azure.client.ArmDocument;
import dev.fallow.cloud.azure.client.ArmId;
import dev.fallow.cloud.azure.client.ArmType;
import dev.fallow.cloud.azure.client.Subscriptions;
import dev.fallow.model.CloudFailure;
import dev.fallow.model.resource.Kind;
import dev.fallow.model.resource.Protection;
import dev.fallow.wire.Json;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Reads from Resource Manager itself. Lists are shared among the reads of one round, and never beyond it. */
public final class AzureReader implements Cloud.Reader {
    public static final String GROUPS_VERSION = "2021-04-01";
    private static final String LOCKS_VERSION = "2016-09-01";

    private final String account;
    private final ArmClient rest;
    private final Function<String, Protection.Subscription> index;
    private final Cloud.Purpose purpose;
    private final Map<String, List<ArmDocument>> referrers;
    private final Map<String, List<ArmDocument>> protections;
    private final Map<String, List<ArmDocument>> members = new ConcurrentHashMap<>();

    private AzureReader(
            String account,
            ArmClient rest,
            Function<String, Protection.Subscription> index,
            Cloud.Purpose purpose,
            Map<String, List<ArmDocument>> referrers,
            Map<String, List<ArmDocument>> protections) {
        this.protections = protections;
        this.account = account;
        this.rest = rest;
        this.index = index;
        this.purpose = purpose;
        this.referrers = referrers;
    }

    /**
     * @param index gives what Resource Graph says of a subscription
     * @param protections holds the locks, groups and subscriptions that have been read
     */
    AzureReader(
            String account,
            ArmClient rest,
            Function<String, Protection.Subscription> index,
            Cloud.Purpose purpose,
            Map<String, List<ArmDocument>> protections) {
        this(account, rest, index, purpose, new ConcurrentHashMap<>(), protections);
    }

    @Override
    public Cloud.Reader again() {
        return new AzureReader(account, rest, index, purpose, referrers, new ConcurrentHashMap<>());
    }

    static List<ArmDocument> locks(ArmClient rest, String subscription) {
        return documents(rest.list(
                "/subscriptions/" + subscription + "/providers/Microsoft.Authorization/locks", LOCKS_VERSION));
    }

    @Override
    public Optional<Cloud.Reading> read(Kind kind, String id) {
        AzureDriver driver = AzureDrivers.SET.of(kind);
        ArmId subject = ArmId.of(id);
        AzureInventory inventory = AzureInventory.direct(
                (type, other) -> purpose == Cloud.Purpose.START ? Optional.empty() : rest.find(type, other.key(), ""),
                this::group);
        AzureDrivers.parentsFirst(driver.referringTypes().stream()
                        .filter(type -> !type.is(ArmType.Quirk.INDEXED_ONLY) && !type.is(ArmType.Quirk.EXPORTED_ONLY)))
                .forEach(type -> attempt(subject, inventory, () -> addAll(type, subject, driver, inventory)));
        attempt(subject, inventory, () -> {
            cached(protections, subject.subscription(), () -> locks(rest, subject.subscription()))
                    .forEach(inventory::add);
            group(subject).ifPresent(inventory::add);
            inventory.describe(subject.subscription(), subscription(subject));
        });
        // Those lists can be slow, so the resource itself is read last, when its state is freshest.
        return rest.find(driver.typeOf(subject), id, driver.readQuery()).flatMap(document -> {
            inventory.replace(document);
            if (!driver.accepts(document, inventory)) {
                return Optional.empty();
            }
            ArmDocument source = driver.adjusted(document, inventory);
            return Optional.of(new Cloud.Reading(
                    AzureDrivers.describe(account, driver, document, inventory),
                    AzureDrivers.definition(driver, document),
                    Json.write(source.json())));
        });
    }

    private void attempt(ArmId subject, AzureInventory inventory, Runnable read) {
        try {
            read.run();
        } catch (CloudFailure e) {
            if (purpose == Cloud.Purpose.DECISION) {
                throw e;
            }
            inventory.failed(subject.subscription(), "The resources and locks around it cannot be read: " + e.reason());
        }
    }

    private void addAll(ArmType type, ArmId subject, AzureDriver driver, AzureInventory inventory) {
        ArmType parent = type.parent();
        if (parent == null) {
            list(type, subject, driver).forEach(inventory::add);
        } else if (purpose != Cloud.Purpose.START) {
            List<ArmDocument> parents = (subject.isA(parent)
                            ? Stream.concat(
                                    rest.find(parent, subject.key(), "").stream(),
                                    inventory.all(parent).stream()
                                            .filter(one -> !one.id().equals(subject)))
                            : inventory.all(parent).stream())
                    .toList();
            Children.addTo(
                    inventory,
                    type,
                    parents.stream()
                            .filter(one -> driver.dependsOn(subject, one, inventory))
                            .toList(),
                    one -> cached(cacheOf(type, driver), type + one.id().key(), () -> Children.of(rest, type, one)),
                    (one, failure) -> {});
        }
    }

    private Map<String, List<ArmDocument>> cacheOf(ArmType type, AzureDriver driver) {
        return driver.memberTypes().contains(type) ? members : referrers;
    }

    private Protection.Subscription subscription(ArmId member) {
        // The index can be slow, so the tags are read after it.
        Protection.Subscription indexed = index.apply(member.subscription());
        return Subscriptions.described(
                        cached(protections, member.subscriptionId(), () -> List.of(Subscriptions.read(rest, member)))
                                .get(0))
                .or(indexed);
    }

    private Optional<ArmDocument> group(ArmId member) {
        return cached(
                        protections,
                        member.groupId(),
                        () -> documents(rest.find(member.groupId(), GROUPS_VERSION).stream()
                                .toList()))
                .stream()
                .findFirst();
    }

    private List<ArmDocument> list(ArmType type, ArmId subject, AzureDriver driver) {
        String path = subject.subscriptionId() + "/providers/" + type.path();
        // Another kind needs only to know that they exist, which the stable version says.
        List<String> versions = type.equals(driver.type()) ? type.versions() : List.of(type.apiVersion());
        List<ArmDocument> models = cached(
                cacheOf(type, driver),
                path + versions,
                () -> documents(rest.inSubscription(type, subject.subscriptionId(), versions)));
        return type.is(ArmType.Quirk.LISTS_STATUS_APART) && driver.memberTypes().contains(type)
                ? cached(cacheOf(type, driver), path + " with power", () -> withPower(type, models, path))
                : models;
    }

    /** One list gives the machines' models, and another their power. */
    private List<ArmDocument> withPower(ArmType type, List<ArmDocument> models, String path) {
        Map<String, JsonNode> views = new HashMap<>();
        documents(rest.pages(rest.url(path, type.apiVersion()) + "&statusOnly=true", "value", "nextLink"))
                .forEach(vm -> views.put(vm.id().key(), vm.properties().path("instanceView")));
        return models.stream()
                .map(vm -> {
                    ObjectNode whole = vm.json().deepCopy();
                    whole.withObjectProperty("properties")
                            .set("instanceView", views.get(vm.id().key()));
                    return ArmDocument.of(whole);
                })
                .toList();
    }

    private static List<ArmDocument> cached(
            Map<String, List<ArmDocument>> cache, String key, Supplier<List<ArmDocument>> list) {
        List<ArmDocument> documents = Optional.ofNullable(cache.get(key)).orElseGet(list);
        cache.put(key, documents);
        return documents;
    }

    private static List<ArmDocument> documents(List<JsonNode> items) {
        return items.stream().map(ArmDocument::of).toList();
    }
}
