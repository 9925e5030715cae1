package dev.fallow.model.resource;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.fallow.model.Words;
import dev.fallow.model.telemetry.Metric;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What policies and rules may know of one kind of resource. Its driver declares it, and {@link Kinds} lists them all. */
public final class Kind implements Comparable<Kind> {
    public enum Trait {
        /** It can be running or stopped. */
        POWERED,
        /** It serves something else, and is an orphan without it. */
        ATTACHABLE,
        /** The cloud says whether it has a job. */
        RUNS_JOBS,
        /** The cloud says when its present state began, so a wait need not count from when Fallow first saw it. */
        DATED,
        /** The cloud says when it was attached but not when it was detached, so its last change may be later than it seems. */
        DETACHES_UNDATED,
        /** Scaling it down destroys machines. For other kinds, scaling lowers a minimum and lets work finish. */
        SHRINKS,
        /** Its machines are measured, and removed, one by one. */
        HAS_MEMBERS,
        /** It has a maximum. */
        CAPPED,
        /** Its spare nodes leave after a time that can be set. */
        HAS_IDLE_TIME,
        /** The agent can run in it, and see what its metrics cannot. */
        HOSTS_AGENT,
        /** Its CPU is judged by the percentage alone, because its driver cannot give {@link Fact#CORES}. */
        CORES_UNKNOWN,
        /** It cannot be scaled to zero. */
        KEEPS_A_NODE,
        /** Its saved definition, or a snapshot, can undo a delete. This follows from the driver's operations. */
        RECREATABLE,
        /** The cloud never gives its id to another resource, so it needs no incarnation. */
        UNIQUE_IDS,
        /**
         * The bill under its id is not what an action on it would end, so it is always priced from the list. A database's bill includes
         * its storage, and a cluster's leaves out its nodes.
         */
        BILL_DIFFERS,
        /** The cloud can start it for maintenance while it is stopped, and then stops it again. */
        WOKEN_FOR_MAINTENANCE
    }

    /**
     * A field in which the cloud records a resource's owner.
     *
     * @param description for a sentence, such as "its creator"
     */
    public record OwnerSource(String description, Function<Resource, Optional<String>> value) {}

    private final String name;
    private final String noun;
    private final Set<Trait> traits;
    private final List<Fact> facts;
    private final List<String> sizeFacts;
    private final List<Metric> metrics;
    private final List<Action> actions;
    private final List<FreeSpaceNeed> freeSpaceNeeds;
    private final List<OwnerSource> ownerSources;
    private final Map<Action, String> companions;
    private final Predicate<Resource> idleShutdownBlocked;
    private final Set<Metric> ignoredBySchedules;
    private final @Nullable Duration longestStop;
    private final Duration rest;
    private final @Nullable UnaryOperator<String> pricedWithin;

    private Kind(Builder builder, List<Metric> metrics, Set<Action> actions) {
        name = builder.name;
        noun = builder.noun;
        traits = Set.copyOf(builder.traits);
        facts = List.copyOf(builder.facts);
        sizeFacts = builder.sizeFacts;
        this.metrics = metrics;
        this.actions = Stream.concat(Stream.of(Action.REPORT), actions.stream())
                .sorted()
                .toList();
        freeSpaceNeeds = builder.freeSpaceNeeds;
        ownerSources = List.copyOf(builder.ownerSources);
        companions = Map.copyOf(builder.companions);
        idleShutdownBlocked = builder.idleShutdownBlocked;
        ignoredBySchedules = builder.ignoredBySchedules;
        longestStop = builder.longestStop;
        rest = builder.rest;
        pricedWithin = builder.pricedWithin;
    }

    /**
     * @param name as policies write it: the cloud, a dot and the kind
     * @param noun for sentences
     */
    public static Builder named(String name, String noun) {
        return new Builder(name, noun);
    }

    public String noun() {
        return noun;
    }

    public boolean is(Trait trait) {
        return traits.contains(trait);
    }

    /** The actions that a policy may ask for. */
    public List<Action> actions() {
        return actions;
    }

    public List<Metric> metrics() {
        return metrics;
    }

    /** The facts that it has beyond {@link Fact#COMMON}. */
    public List<Fact> facts() {
        return facts;
    }

    /** The names of the facts that set the price of one unit. A billed rate no longer applies once one of them changes. */
    public List<String> sizeFacts() {
        return sizeFacts;
    }

    public List<FreeSpaceNeed> freeSpaceNeeds() {
        return freeSpaceNeeds;
    }

    public List<OwnerSource> ownerSources() {
        return ownerSources;
    }

    /** The other kind that must be listed before this action can be judged, if there is one. */
    public Optional<Kind> companionFor(Action action) {
        return Optional.ofNullable(companions.get(action)).map(Kinds::named);
    }

    /** Whether something on the resource keeps the cloud's own idle timer from firing. */
    public boolean isIdleShutdownBlocked(Resource resource) {
        return idleShutdownBlocked.test(resource);
    }

    /** The metrics that show that it is needed, but not that work is in progress. A schedule does not wait for them to fall. */
    public Set<Metric> ignoredBySchedules() {
        return ignoredBySchedules;
    }

    /** How long it can stay stopped before the cloud starts it again, if the cloud does that. */
    public Optional<Duration> longestStop() {
        return Optional.ofNullable(longestStop);
    }

    /** The least time that must pass between a stop and a start, in either order. */
    public Duration rest() {
        return rest;
    }

    public boolean isPricedWithinAnother() {
        return pricedWithin != null;
    }

    /** The id, in lower case, of another resource whose price includes the price of the one with this id. */
    public Optional<String> pricedWithin(String id) {
        return Optional.ofNullable(pricedWithin).map(parent -> parent.apply(id)).map(Words::lower);
    }

    /** In the order of registration. */
    @Override
    public int compareTo(Kind other) {
        return this == other
                ? 0
                : Integer.compare(Kinds.all().indexOf(this), Kinds.all().indexOf(other));
    }

    @Override
    public String toString() {
        return name;
    }

    /** A kind has only what its driver declares here. */
    public static final class Builder {
        private final String name;
        private final String noun;
        private final Set<Trait> traits = EnumSet.noneOf(Trait.class);
        private final List<Fact> facts = new ArrayList<>();
        private final List<OwnerSource> ownerSources = new ArrayList<>();
        private final Map<Action, String> companions = new EnumMap<>(Action.class);
        private List<String> sizeFacts = List.of();
        private List<FreeSpaceNeed> freeSpaceNeeds = List.of();
        private Predicate<Resource> idleShutdownBlocked = resource -> false;
        private Set<Metric> ignoredBySchedules = Set.of();
        private @Nullable Duration longestStop;
        private Duration rest = Duration.ZERO;
        private @Nullable UnaryOperator<String> pricedWithin;

        private Builder(String name, String noun) {
            this.name = name;
            this.noun = noun;
        }

        @CanIgnoreReturnValue
        public Builder traits(Trait... more) {
            traits.addAll(List.of(more));
            return this;
        }

        public Builder facts(Fact... more) {
            facts.addAll(List.of(more));
            return this;
        }

        public Builder sizedBy(String... factNames) {
            sizeFacts = List.of(factNames);
            return this;
        }

        public Builder needsFreeSpace(FreeSpaceNeed... needs) {
            freeSpaceNeeds = List.of(needs);
            return this;
        }

        public Builder ownerFrom(String description, Function<Resource, Optional<String>> value) {
            ownerSources.add(new OwnerSource(description, value));
            return this;
        }

        public Builder alsoListsFor(Action action, String kind) {
            companions.put(action, kind);
            return this;
        }

        public Builder idleShutdownBlockedWhen(Predicate<Resource> blocked) {
            idleShutdownBlocked = blocked;
            return this;
        }

        public Builder ignoredBySchedules(Metric... metrics) {
            ignoredBySchedules = Set.of(metrics);
            return this;
        }

        public Builder startedByCloudAfter(Duration stopped) {
            longestStop = stopped;
            return traits(Trait.WOKEN_FOR_MAINTENANCE);
        }

        public Builder restsBetweenStopAndStart(Duration time) {
            rest = time;
            return this;
        }

        /** @param parentId from a resource's id, the id of the resource whose price includes it */
        public Builder pricedWithin(UnaryOperator<String> parentId) {
            pricedWithin = parentId;
            return this;
        }

        private void requireFact(String factName, Fact.Type type, String why) {
            if (facts.stream().noneMatch(fact -> fact.name().equals(factName) && fact.type() == type)) {
                throw new IllegalStateException(
                        name + " must declare the " + type + " fact '" + factName + "', " + why);
            }
        }

        public Kind build(List<Metric> metrics, Set<Action> actions) {
            if (metrics.contains(Metric.CPU)
                    && !traits.contains(Trait.HAS_MEMBERS)
                    && !traits.contains(Trait.CORES_UNKNOWN)) {
                requireFact(Fact.CORES, Fact.Type.INTEGER, "or one busy thread on many cores would look idle");
            }
            if (traits.contains(Trait.HOSTS_AGENT)) {
                requireFact(Fact.CORES, Fact.Type.INTEGER, "by which the agent's CPU is judged");
                requireFact(Fact.GPU, Fact.Type.BOOLEAN, "or a GPU that the agent cannot read would look idle");
            }
            if (!facts.stream().map(Fact::name).toList().containsAll(sizeFacts)) {
                throw new IllegalStateException(name + " is sized by a fact that it does not declare");
            }
            return new Kind(this, metrics, actions);
        }
    }
}
