package dev.fallow.cloud.azure;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Lists;
import dev.fallow.cloud.Read;
import dev.fallow.cloud.azure.client.ArmDocument;
import dev.fallow.cloud.azure.client.ArmId;
import dev.fallow.cloud.azure.client.ArmType;
import dev.fallow.cloud.azure.client.Subscriptions;
import dev.fallow.model.Words;
import dev.fallow.model.resource.Protection;
import dev.fallow.wire.Json;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The documents from one read of Azure, joined, and a record of what could not be read. */
public final class AzureInventory {

    /** Finds one resource that the listing does not hold. */
    interface Lookup {
        /** @throws CloudFailure when it cannot be said whether it exists */
        Optional<ArmDocument> find(ArmType type, ArmId id);
    }

    private record Lock(String scope, String description) {}

    /** @param references the keys of the other resources that it points at */
    private record Held(String key, @Nullable ArmType type, List<String> references, Supplier<ArmDocument> document)
            implements Supplier<ArmDocument> {
        @Override
        public ArmDocument get() {
            return document.get();
        }
    }

    private final Map<String, Held> documents = new LinkedHashMap<>();
    private final Map<ArmType, List<Supplier<ArmDocument>>> byType = new HashMap<>();
    private final Map<String, List<Held>> referrers = new HashMap<>();
    private final Map<String, List<Lock>> locks = new HashMap<>();
    private final Map<ArmType, String> unlisted = new HashMap<>();
    private final Map<String, String> unreadSubscriptions = new HashMap<>();
    private final Map<String, Map<String, List<Supplier<ArmDocument>>>> indexes = new HashMap<>();
    private final Map<ArmType, Map<ArmDocument, String>> unreadParents = new HashMap<>();
    private final Map<String, ArmId> firstGroups = new HashMap<>();
    private final Map<String, Protection.Subscription> subscriptions = new HashMap<>();
    private final Source source;
    private final Lookup lookup;
    private final Function<ArmId, Optional<ArmDocument>> groups;

    private enum Source {
        FILES,
        INDEX,
        DIRECT
    }

    private AzureInventory(Source source, Lookup lookup, Function<ArmId, Optional<ArmDocument>> groups) {
        this.source = source;
        this.lookup = lookup;
        this.groups = groups;
    }

    /** For exported files, a missing group has no tags. For a listing or a direct read, its tags are unreadable. */
    static AzureInventory exported() {
        return new AzureInventory(Source.FILES, (type, id) -> Optional.empty(), member -> Optional.empty());
    }

    static AzureInventory indexed(Lookup lookup) {
        return new AzureInventory(Source.INDEX, lookup, member -> Optional.empty());
    }

    /** @param groups reads the group of a resource, when that is first needed */
    static AzureInventory direct(Lookup lookup, Function<ArmId, Optional<ArmDocument>> groups) {
        return new AzureInventory(Source.DIRECT, lookup, groups);
    }

    /** Puts a newer read of a resource in the place of any that a list gave. */
    void replace(ArmDocument document) {
        Held older = documents.remove(document.id().key());
        Stream.concat(byType.values().stream(), referrers.values().stream()).forEach(held -> held.remove(older));
        indexes.clear();
        add(document);
    }

    /** Adds a resource, a group or a lock. Of two with one id, the first stays. */
    public void add(ArmDocument document) {
        add(document, document.is(ArmType.Quirk.NUMEROUS) ? asText(document) : () -> document);
    }

    /** @param again gives the document each time that it is needed */
    void add(ArmDocument document, Supplier<ArmDocument> again) {
        String key = document.id().key();
        if (document.id().isLock()) {
            locks.computeIfAbsent(document.id().subscription(), any -> new ArrayList<>())
                    .add(new Lock(document.id().lockedScope(), document.name()));
        } else if (document.id().isSubscription()) {
            subscriptions.merge(
                    document.id().subscription(), Subscriptions.described(document), Protection.Subscription::or);
        } else if (!documents.containsKey(key)) {
            Optional<ArmType> type = AzureDrivers.typeOf(document.id());
            hold(new Held(
                    key,
                    type.orElse(null),
                    List.copyOf(document.references()),
                    // Every resource looks up its group, so a group is always kept as a tree.
                    document.id().isGroup() ? () -> document : again));
            if (key.equals(document.id().groupId())) {
                firstGroups.putIfAbsent(document.id().subscription(), document.id());
            }
            // An index that was built while this type was still being listed would lack the document.
            indexes.clear();
        }
    }

    void describe(String id, Protection.Subscription subscription) {
        subscriptions.put(id, subscription);
    }

    boolean hasSubscriptions() {
        return !subscriptions.isEmpty();
    }

    private void hold(Held held) {
        documents.put(held.key(), held);
        if (held.type() != null) {
            byType.computeIfAbsent(held.type(), any -> new ArrayList<>()).add(held);
        }
        held.references()
                .forEach(target -> referrers
                        .computeIfAbsent(target, any -> new ArrayList<>(1))
                        .add(held));
    }

    /**
     * A copy with newer reads in the place of older ones.
     *
     * @param relocked the subscriptions whose locks are all among the newer documents
     * @param outdated tests the key of each other document
     */
    AzureInventory edited(Set<String> relocked, Predicate<String> outdated, List<ArmDocument> newer) {
        Set<String> replaced =
                newer.stream().map(document -> document.id().key()).collect(Collectors.toSet());
        AzureInventory copy = copy(held -> !replaced.contains(held.key()) && !outdated.test(held.key()));
        copy.locks.keySet().removeAll(relocked);
        newer.forEach(copy::add);
        return copy;
    }

    /** A copy without the types that are listed parent by parent, or their failures. */
    AzureInventory withoutChildren() {
        AzureInventory copy = copy(held -> held.type() == null || held.type().parent() == null);
        copy.unlisted.keySet().removeIf(type -> type.parent() != null);
        copy.unreadParents.clear();
        return copy;
    }

    private AzureInventory copy(Predicate<Held> kept) {
        AzureInventory copy = new AzureInventory(source, lookup, groups);
        documents.values().stream().filter(kept).forEach(copy::hold);
        copy.locks.putAll(locks);
        copy.subscriptions.putAll(subscriptions);
        copy.unlisted.putAll(unlisted);
        copy.unreadSubscriptions.putAll(unreadSubscriptions);
        copy.unreadParents.putAll(unreadParents);
        copy.firstGroups.putAll(firstGroups);
        return copy;
    }

    int size() {
        return documents.size();
    }

    boolean holds(String key) {
        return documents.containsKey(key);
    }

    Set<String> unreadSubscriptions() {
        return unreadSubscriptions.keySet();
    }

    List<String> keysWithin(String scope) {
        String within = scope + "/";
        return documents.keySet().stream()
                .filter(key -> key.equals(scope) || key.startsWith(within))
                .toList();
    }

    List<String> keysReferringTo(String key) {
        return referrers.getOrDefault(key, List.of()).stream().map(Held::key).toList();
    }

    private static Supplier<ArmDocument> asText(ArmDocument document) {
        String text = Json.write(document.json());
        ArmId id = document.id();
        return () -> new ArmDocument(id, Json.read(text, JsonNode.class));
    }

    Optional<ArmDocument> held(String key) {
        return Optional.ofNullable(documents.get(key)).map(Supplier::get);
    }

    public void failed(ArmType type, String why) {
        unlisted.putIfAbsent(type, "The list of " + type.plural() + " is incomplete: " + why);
    }

    public void failed(String subscription, String why) {
        unreadSubscriptions.putIfAbsent(subscription, why);
    }

    public void failed(ArmType type, ArmDocument parent, String why) {
        unreadParents
                .computeIfAbsent(type, any -> new LinkedHashMap<>())
                .put(parent, "The " + type.plural() + " of " + parent.name() + " cannot be listed: " + why);
    }

    /** Why the children of such a parent are not known. */
    Optional<String> failure(ArmType type, Predicate<ArmDocument> parent) {
        return unreadParents.getOrDefault(type, Map.of()).entrySet().stream()
                .filter(unread -> parent.test(unread.getKey()))
                .map(Map.Entry::getValue)
                .findFirst();
    }

    /** Why the read may have missed resources of this type. */
    Optional<String> failure(ArmType type) {
        return Optional.ofNullable(unlisted.get(type));
    }

    Optional<String> failure(String subscription) {
        return Optional.ofNullable(unreadSubscriptions.get(subscription));
    }

    public List<ArmDocument> all(ArmType type) {
        return Lists.transform(byType.getOrDefault(type, List.of()), Supplier::get);
    }

    /** What points at a resource or at any part of it. */
    public List<ArmDocument> referrers(ArmDocument target) {
        return referrers.getOrDefault(target.id().key(), List.of()).stream()
                .map(Supplier::get)
                .sorted(Comparator.comparing(document -> document.id().key()))
                .toList();
    }

    /** Absence from a list proves nothing, so a resource that is not listed is looked up. */
    public Optional<ArmDocument> find(ArmType type, ArmId id) {
        return held(id.key()).or(() -> lookup.find(type, id));
    }

    /** For a detail that is worth a call only just before an action. Empty where it is not known. */
    public Optional<ArmDocument> ifAtHand(ArmType type, ArmId id) {
        return source == Source.DIRECT ? unlessUnreadable(() -> find(type, id)) : held(id.key());
    }

    private static Optional<ArmDocument> unlessUnreadable(Supplier<Optional<ArmDocument>> read) {
        return Read.of(read) instanceof Read.Done<Optional<ArmDocument>> done ? done.value() : Optional.empty();
    }

    /** Those of a type that have the same text at a JSON pointer. */
    public List<ArmDocument> sharing(ArmType type, String pointer, String value) {
        return indexed(type, pointer, document -> Words.lower(document.text(pointer)), Words.lower(value));
    }

    public List<ArmDocument> partsOf(ArmType type, ArmDocument whole) {
        return indexed(
                type, "root", document -> document.id().root(), whole.id().key());
    }

    /** The children that were listed under one parent. */
    public List<ArmDocument> under(ArmType type, ArmDocument parent) {
        return indexed(
                type,
                "list",
                child -> child.id().key().substring(0, child.id().key().lastIndexOf('/')),
                Words.lower(type.listUnder(parent)));
    }

    /** Whether the source is exported files that hold none of this type, which does not prove that there is none. */
    public boolean isMissingFromFiles(ArmType type) {
        return !isLive() && all(type).isEmpty();
    }

    Optional<ArmId> anyGroup(String subscription) {
        return Optional.ofNullable(firstGroups.get(subscription));
    }

    public List<ArmDocument> inGroupOf(ArmType type, ArmId neighbour) {
        return indexed(type, "group", document -> document.id().groupId(), neighbour.groupId());
    }

    private List<ArmDocument> indexed(ArmType type, String index, Function<ArmDocument, String> keyOf, String key) {
        return indexes
                .computeIfAbsent(
                        type + index,
                        any -> byType.getOrDefault(type, List.of()).stream()
                                .collect(Collectors.groupingBy(held -> keyOf.apply(held.get()))))
                .getOrDefault(key, List.of())
                .stream()
                .map(Supplier::get)
                .toList();
    }

    Optional<ArmDocument> group(ArmId member) {
        return held(member.groupId())
                .or(() -> unreadSubscriptions.containsKey(member.subscription())
                        ? Optional.empty()
                        : unlessUnreadable(() -> groups.apply(member)));
    }

    /** The workspace that it is a part of. */
    public Optional<ArmDocument> workspace(ArmId part) {
        return Optional.of(part.root())
                .filter(root -> !root.equals(part.key()))
                .flatMap(this::held)
                .filter(root -> root.is(ArmType.Quirk.WORKSPACE));
    }

    /** A list can leave out a workspace whose parts it shows, as under a narrow role. The workspace's tags may still protect them. */
    private boolean lacksWorkspace(ArmId part) {
        return isLive()
                && !part.root().equals(part.key())
                && workspace(part).isEmpty()
                && AzureDrivers.typeOf(ArmId.of(part.root()))
                        .filter(root -> root.is(ArmType.Quirk.WORKSPACE))
                        .isPresent();
    }

    public boolean isLive() {
        return source != Source.FILES;
    }

    boolean hasGroups() {
        return documents.keySet().stream()
                .anyMatch(key -> key.equals(ArmId.of(key).groupId()));
    }

    boolean hasLocks() {
        return !locks.isEmpty();
    }

    public Protection protection(ArmDocument document) {
        ArmId id = document.id();
        Optional<Map<String, String>> groupTags =
                group(id).map(ArmDocument::tags).orElse(isLive() ? Optional.empty() : Optional.of(Map.of()));
        for (ArmDocument workspace : workspace(id).stream().toList()) {
            groupTags = groupTags.flatMap(outer -> workspace.tags().map(inner -> Protection.nested(outer, inner)));
        }
        if (lacksWorkspace(id)) {
            groupTags = Optional.empty();
        }
        // Locks are inherited downward, and a lock on a child keeps its parent from being deleted.
        List<String> bearing = locks.getOrDefault(id.subscription(), List.of()).stream()
                .filter(lock -> (id.key() + "/").startsWith(lock.scope() + "/")
                        || lock.scope().startsWith(id.key() + "/"))
                .map(Lock::description)
                .distinct()
                .sorted()
                .toList();
        return new Protection(
                document.tags().orElse(null),
                groupTags.orElse(null),
                failure(id.subscription()).isPresent() ? null : bearing,
                subscriptions.getOrDefault(
                        id.subscription(),
                        isLive() ? Protection.Subscription.UNREADABLE : Protection.Subscription.NOT_GIVEN));
    }
}
