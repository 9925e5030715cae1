package dev.fallow.cloud.azure;

import static java.util.Objects.requireNonNull;

import com.google.common.cache.CacheBuilder;
import com.google.common.collect.Streams;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.fallow.cloud.Parallel;
import dev.fallow.cloud.Read;
import dev.fallow.cloud.azure.client.ArmClient;
import dev.fallow.cloud.azure.client.ArmDocument;
import dev.fallow.cloud.azure.client.ArmId;
import dev.fallow.cloud.azure.client.ArmType;
import dev.fallow.cloud.azure.client.ResourceGraph;
import dev.fallow.cloud.azure.client.Subscriptions;
import dev.fallow.model.CloudFailure;
import dev.fallow.model.ReadProblem;
import dev.fallow.model.Words;
import dev.fallow.model.resource.Kind;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Lists everything in an account: groups and locks from each subscription, most types from the index, and the rest parent by parent. */
final class AzureLister {
    private static final int SUBSCRIPTIONS_AT_ONCE = 16;
    private static final int MOST_REMEMBERED_GONE = 100_000;
    private static final int FEW_TYPES = 4;

    private final String account;
    private final ArmClient rest;
    private final Supplier<ResourceGraph> graph;
    private final Supplier<List<String>> subscriptions;
    private final UnreadableKinds unreadableKinds;
    private final Subscriptions details;

    /** A deleted disk stays deleted, so it is not looked up again for its snapshots on every pass. */
    private final Set<String> confirmedGone = Collections.newSetFromMap(CacheBuilder.newBuilder()
            .maximumSize(MOST_REMEMBERED_GONE)
            .<String, Boolean>build()
            .asMap());

    AzureLister(
            String account,
            ArmClient rest,
            Supplier<ResourceGraph> graph,
            Supplier<List<String>> subscriptions,
            Subscriptions details) {
        this.details = details;
        this.account = account;
        this.rest = rest;
        this.graph = graph;
        this.subscriptions = subscriptions;
        unreadableKinds = new UnreadableKinds(rest);
    }

    AzureListing list(Set<Kind> kinds) {
        List<ReadProblem> problems = new ArrayList<>();
        List<ReadProblem> childProblems = new ArrayList<>();
        AzureInventory inventory = AzureInventory.indexed(this::confirmAbsence);
        List<String> readable = addGroupsAndLocks(inventory, problems);
        List<AzureDriver> drivers = AzureDrivers.SET.of(kinds);
        List<ArmType> types = new ArrayList<>();
        Consumer<ArmType> add = type -> {
            types.add(type);
            if (type.parent() == null) {
                attempt(
                        type,
                        type.plural(),
                        inventory,
                        problems,
                        () -> graph.get().list(type, readable, inventory::add));
            } else {
                addChildren(type, inventory, childProblems);
            }
        };
        List<ArmType> first = AzureDrivers.typesListedFirst(drivers);
        Set<ArmType> absent = absentFromTheIndex(first, readable);
        List<ArmType> wanted =
                first.stream().filter(type -> !absent.contains(type)).toList();
        // A type that could refer to something that exists is always listed, since its absence can make an orphan.
        do {
            wanted.forEach(add);
            wanted = AzureListing.typesLacking(AzureListing.present(drivers, inventory), types);
        } while (!wanted.isEmpty());
        first.stream().filter(type -> !types.contains(type)).forEachOrdered(types::add);

        List<String> notes = new ArrayList<>();
        Subscriptions.Survey survey = describe(readable, inventory);
        if (survey.failure() != null) {
            problems.add(new ReadProblem(account, "the tags of a subscription", survey.failure()));
        }
        if (survey.indexFailure() != null) {
            notes.add("The management groups of account " + account
                    + " cannot be read, so whatever depends on them is unknown: " + survey.indexFailure());
        }
        Map<Kind, String> unreadable = new TreeMap<>();
        List<AzureDriver> unseen = drivers.stream()
                .filter(driver -> AzureDrivers.isOptional(driver)
                        && AzureDrivers.documentsOf(driver, inventory).findAny().isEmpty()
                        && inventory.failure(driver.type()).isEmpty())
                .toList();
        Read.of(() -> unreadableKinds.among(unseen, readable, inventory))
                .handle(
                        unreadable::putAll,
                        failure -> notes.add("Azure does not say what account " + account
                                + " may read, so a kind that its role leaves out would look empty: "
                                + failure.reason()));
        return new AzureListing(
                new AzureListing.Extent(account, Set.copyOf(kinds), types, readable, problems, notes, unreadable),
                inventory,
                childProblems);
    }

    /**
     * Most accounts lack most types, and a query for each would use up the index's quota twice over. If the index names no type
     * at all, or does not answer, every type is listed.
     */
    private Set<ArmType> absentFromTheIndex(List<ArmType> types, List<String> subscriptions) {
        Set<String> indexed = new HashSet<>();
        if (types.size() > FEW_TYPES) {
            Read.of(() -> graph.get().types(subscriptions)).handle(indexed::addAll, failure -> {});
        }
        return types.stream()
                .filter(type ->
                        type.parent() == null && !indexed.isEmpty() && !indexed.contains(Words.lower(type.path())))
                .collect(Collectors.toSet());
    }

    @CanIgnoreReturnValue
    private Subscriptions.Survey describe(List<String> readable, AzureInventory inventory) {
        Subscriptions.Survey survey = details.survey(readable);
        survey.byId().forEach(inventory::describe);
        return survey;
    }

    /**
     * No feed covers the types that the index lacks, or a move of the management group above a subscription, so each pass
     * reads those anew.
     *
     * @return empty where a subscription's tags cannot be read, which a full listing reports
     */
    Optional<AzureListing> withTheUnfollowedRead(AzureListing listing) {
        AzureInventory inventory = listing.inventory().withoutChildren();
        List<ReadProblem> problems = new ArrayList<>();
        listing.extent().types().stream()
                .filter(type -> type.parent() != null)
                .forEach(type -> addChildren(type, inventory, problems));
        return describe(listing.extent().readable(), inventory).failure() != null
                ? Optional.empty()
                : Optional.of(new AzureListing(listing.extent(), inventory, problems));
    }

    private void addChildren(ArmType type, AzureInventory inventory, List<ReadProblem> problems) {
        ArmType parent = requireNonNull(type.parent());
        inventory.failure(parent).ifPresent(why -> inventory.failed(type, "that of " + parent.plural() + " is"));
        Children.addTo(
                inventory,
                type,
                inventory.all(parent),
                one -> Children.of(rest, type, one),
                (one, failure) ->
                        problems.add(new ReadProblem(account, type.plural() + " of " + one.name(), failure.reason())));
    }

    List<ArmDocument> groups(String subscription) {
        return rest.list("/subscriptions/" + subscription + "/resourcegroups", AzureReader.GROUPS_VERSION).stream()
                .map(ArmDocument::of)
                .toList();
    }

    /**
     * The index silently omits a subscription that may not be read. These calls report it.
     *
     * @return the subscriptions whose groups could be listed
     */
    private List<String> addGroupsAndLocks(AzureInventory inventory, List<ReadProblem> problems) {
        List<String> all = subscriptions(problems);
        List<String> withGroups = addFromEach(
                all,
                "resource groups",
                inventory,
                problems,
                subscription ->
                        rest
                                .list("/subscriptions/" + subscription + "/resourcegroups", AzureReader.GROUPS_VERSION)
                                .stream()
                                .map(ArmDocument::of)
                                .toList());
        addFromEach(withGroups, "locks", inventory, problems, subscription -> AzureReader.locks(rest, subscription));
        return withGroups;
    }

    @CanIgnoreReturnValue
    private List<String> addFromEach(
            List<String> subscriptions,
            String what,
            AzureInventory inventory,
            List<ReadProblem> problems,
            Function<String, List<ArmDocument>> list) {
        List<String> listed = new ArrayList<>();
        Streams.forEachPair(
                subscriptions.stream(),
                Parallel.map(subscriptions, SUBSCRIPTIONS_AT_ONCE, one -> Read.of(() -> list.apply(one))).stream(),
                (subscription, read) -> read.handle(
                        documents -> {
                            documents.forEach(inventory::add);
                            listed.add(subscription);
                        },
                        failure -> {
                            String part = what + " of subscription " + subscription;
                            problems.add(new ReadProblem(account, part, failure.reason()));
                            inventory.failed(subscription, "The " + part + " cannot be read: " + failure.reason());
                        }));
        return listed;
    }

    private void attempt(
            ArmType type, String part, AzureInventory inventory, List<ReadProblem> problems, Runnable listing) {
        try {
            listing.run();
        } catch (CloudFailure e) {
            problems.add(new ReadProblem(account, part, e.reason()));
            inventory.failed(type, e.reason());
        }
    }

    private List<String> subscriptions(List<ReadProblem> problems) {
        try {
            return subscriptions.get();
        } catch (CloudFailure e) {
            problems.add(new ReadProblem(account, "subscriptions", e.reason()));
            return List.of();
        }
    }

    private Optional<ArmDocument> confirmAbsence(ArmType type, ArmId id) {
        if (confirmedGone.contains(id.key())) {
            return Optional.empty();
        }
        Optional<ArmDocument> found = rest.find(type, id.key(), "");
        if (found.isEmpty()) {
            confirmedGone.add(id.key());
        }
        return found;
    }
}
