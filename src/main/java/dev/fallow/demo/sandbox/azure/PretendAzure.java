package dev.fallow.demo.sandbox.azure;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Lists;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The state of a pretend Azure: its documents, its lagging index and its long operations. It is its own lock. */
public final class PretendAzure {
    public static final String SUBSCRIPTION = "00000000-0000-0000-0000-000000000001";

    /** A pseudo error code that makes a metrics reply omit the resource altogether. */
    public static final String LEFT_OUT = "left out";

    private static final String SUBSCRIPTIONS = "/subscriptions/";

    private record Operation(Instant doneAt, Runnable effect) {}

    private final Roles roles = new Roles();
    private final ChangeLog changes = new ChangeLog(this);
    private final InstantSource clock;
    private final InstantSource wall;
    private final NavigableMap<String, AzureObject> things = new TreeMap<>();
    private final Map<String, Subscription> subscriptions =
            new TreeMap<>(Map.of(SUBSCRIPTION, new Subscription(this, SUBSCRIPTION)));
    private final Map<String, Operation> running = new LinkedHashMap<>();
    private final Set<String> finished = new HashSet<>();
    private final Map<String, String> people = new HashMap<>();
    private final List<Runnable> habits = new ArrayList<>();
    private final PriorityQueue<Operation> timers = new PriorityQueue<>(Comparator.comparing(Operation::doneAt));
    private final Map<String, NavigableMap<String, AzureObject>> byType = new HashMap<>();
    private @Nullable List<ObjectNode> frozenIndex;
    private Predicate<String> unindexed = id -> false;
    private Duration operationTime = Duration.ofSeconds(2);
    private int pageSize = 1_000;
    private int rowsThatFitAReply = 1_000;
    private final List<AzureObject> everything = new ArrayList<>();
    private double share = 1;
    private boolean metered;
    private long serial;
    private volatile BiFunction<AzureObject, Instant, String> metricErrors = (thing, from) -> "";

    public PretendAzure(InstantSource clock, InstantSource wall) {
        this.clock = clock;
        this.wall = wall;
    }

    public ResourceGroup group(String name) {
        return group(SUBSCRIPTION, name, "westeurope");
    }

    public synchronized ResourceGroup group(String subscription, String name, String region) {
        subscription(subscription);
        String id = "/subscriptions/" + subscription + "/resourceGroups/" + name;
        return new ResourceGroup(
                this, find(id).orElseGet(() -> add(id, "Microsoft.Resources/resourceGroups", region)), region);
    }

    /** It is made if it is not there. */
    @CanIgnoreReturnValue
    public synchronized Subscription subscription(String id) {
        return subscriptions.computeIfAbsent(id, any -> new Subscription(this, id));
    }

    /** @return their id in the directory */
    public synchronized String addPerson(String address) {
        String id = newGuid();
        people.put(id, address);
        return id;
    }

    synchronized Optional<String> person(String id) {
        return Optional.ofNullable(people.get(id));
    }

    /** From now on the index says what it says now, until it is thawed. */
    public synchronized void freezeIndex() {
        frozenIndex = Stream.concat(
                        things.values().stream().map(AzureObject::indexRow),
                        subscriptions.values().stream().map(Subscription::indexRow))
                .toList();
    }

    /** The index leaves out the resources whose ids match, and still claims to be whole. */
    public synchronized void dropFromIndex(Predicate<String> ids) {
        unindexed = ids;
    }

    /** @param errors gives the error code for a resource and the start of the span asked for; empty for none */
    public void failMetrics(BiFunction<AzureObject, Instant, String> errors) {
        metricErrors = errors;
    }

    BiFunction<AzureObject, Instant, String> metricErrors() {
        return metricErrors;
    }

    public synchronized void operationsTake(Duration time) {
        operationTime = time;
    }

    public synchronized void pageSize(int rows) {
        pageSize = rows;
    }

    /** Limits the rows in a page, as if a larger page would exceed Resource Graph's limit on a reply. */
    public synchronized void rowsThatFitAReply(int rows) {
        rowsThatFitAReply = rows;
    }

    synchronized int rowsThatFitAReply() {
        return rowsThatFitAReply;
    }

    public synchronized Optional<AzureObject> find(String id) {
        return Optional.ofNullable(things.get(lower(id)));
    }

    public synchronized List<AzureObject> all(String type) {
        return List.copyOf(ofType(type).values());
    }

    private NavigableMap<String, AzureObject> ofType(String type) {
        return byType.computeIfAbsent(lower(type), any -> new TreeMap<>());
    }

    public ChangeLog changes() {
        return changes;
    }

    public Roles roles() {
        return roles;
    }

    public Instant now() {
        return clock.instant();
    }

    /** From now on Resource Graph counts queries against its quota, in real time. */
    public synchronized void meterQueries() {
        metered = true;
    }

    synchronized boolean isMetered() {
        return metered;
    }

    /** The bill is this share of the list price. */
    public synchronized void discountTo(double shareOfList) {
        share = shareOfList;
    }

    synchronized double share() {
        return share;
    }

    /** Includes deleted objects. */
    synchronized List<AzureObject> everything() {
        return List.copyOf(everything);
    }

    Instant wallTime() {
        return wall.instant();
    }

    synchronized int pageSize() {
        return pageSize;
    }

    synchronized Set<String> subscriptions() {
        return new TreeSet<>(subscriptions.keySet());
    }

    synchronized List<ObjectNode> indexOfSubscriptions(Set<String> asked) {
        return (frozenIndex != null
                        ? frozenIndex.stream()
                        : subscriptions.values().stream().map(Subscription::indexRow))
                .filter(row -> row.path("type").asText().equals("microsoft.resources/subscriptions")
                        && asked.contains(row.path("subscriptionId").asText())
                        && !unindexed.test(row.path("id").asText()))
                .toList();
    }

    synchronized AzureObject add(String id, String type, String region) {
        AzureObject thing = new AzureObject(this, id, type, region);
        things.put(lower(id), thing);
        everything.add(thing);
        changes.note(thing, "write", true);
        ofType(type).put(lower(id), thing);
        return thing;
    }

    synchronized void remove(AzureObject thing) {
        things.remove(lower(thing.id()), thing);
        thing.endBilling();
        changes.note(thing, "delete", false);
        ofType(thing.type()).remove(lower(thing.id()), thing);
    }

    synchronized String newGuid() {
        return new UUID(0x5a4db0c5_0000_4000L, 0x8000_0000_0000_0000L + ++serial).toString();
    }

    /** Every type that the index has or had, in lower case. */
    synchronized SortedSet<String> types() {
        return new TreeSet<>(byType.keySet());
    }

    /** Each row is made only when it is asked for. */
    synchronized List<ObjectNode> index(String type, Set<String> subscriptions) {
        Predicate<String> listed = id -> !unindexed.test(id)
                && subscriptions.contains(
                        id.substring(SUBSCRIPTIONS.length(), id.indexOf('/', SUBSCRIPTIONS.length())));
        return frozenIndex != null
                ? frozenIndex.stream()
                        .filter(row -> row.path("type").asText().equalsIgnoreCase(type)
                                && listed.test(row.path("id").asText()))
                        .toList()
                : Lists.transform(
                        ofType(type).values().stream()
                                .filter(thing -> listed.test(thing.id()))
                                .toList(),
                        AzureObject::indexRow);
    }

    @CanIgnoreReturnValue
    synchronized String begin(Runnable effect) {
        String id = newGuid();
        running.put(id, new Operation(wall.instant().plus(operationTime), changes.later(effect)));
        return id;
    }

    /** Registers something that the cloud does by itself after each operation ends. */
    synchronized void always(Runnable habit) {
        habits.add(habit);
    }

    /** For what the cloud does by itself at a time of the estate's clock. */
    synchronized void at(Instant time, Runnable effect) {
        timers.add(new Operation(time, () -> changes.as(ChangeLog.PLATFORM, effect)));
    }

    /** Empty for an operation that was never begun. */
    synchronized Optional<String> status(String operation) {
        return running.containsKey(operation)
                ? Optional.of("InProgress")
                : finished.contains(operation) ? Optional.of("Succeeded") : Optional.empty();
    }

    /** Finishes the operations whose time has come. */
    public synchronized void settle() {
        while (!timers.isEmpty() && !timers.element().doneAt().isAfter(now())) {
            timers.remove().effect().run();
        }
        for (Map.Entry<String, Operation> entry : running.entrySet().stream()
                .filter(due -> !due.getValue().doneAt().isAfter(wall.instant()))
                .toList()) {
            running.remove(entry.getKey());
            finished.add(entry.getKey());
            entry.getValue().effect().run();
            habits.forEach(Runnable::run);
        }
    }

    static String lower(String text) {
        return text.toLowerCase(Locale.ROOT);
    }
}
