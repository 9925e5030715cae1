package dev.fallow.engine.wake;

import dev.fallow.engine.ActiveConfiguration;
import dev.fallow.model.Words;
import dev.fallow.model.resource.Resource;
import dev.fallow.model.telemetry.TrackedResource;
import dev.fallow.policy.Environment;
import dev.fallow.policy.PolicySet;
import dev.fallow.store.Tables;
import dev.fallow.store.table.KeyValueTable;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An environment's members as they stand. The order of starts and stops is worked out from these each time that an action is about to go
 * out, so no record of a sequence exists that a crash could lose.
 *
 * @param members in the order in which they start
 * @param orderTags of each member, by its key
 * @param unconfirmed the keys of those that are here only because their tags or subscription cannot be read. They count in
 *     the order, but a request for the environment neither starts nor stops them.
 */
public record EnvironmentMembers(
        Environment environment,
        List<Sleeper> members,
        Map<String, Map<String, String>> orderTags,
        Set<String> unconfirmed) {
    /**
     * @param orderTags as they were last read, so that a failed read of its tags does not move a member to the end
     * @param unconfirmed true if no read has shown that it is a member, and otherwise null
     */
    record Enrolment(
            String key,
            Map<String, String> orderTags,
            @Nullable Boolean unconfirmed) {}

    public static EnvironmentMembers of(
            Tables tables, ActiveConfiguration config, Environment environment, Instant now) {
        List<Sleeper> members = new ArrayList<>();
        Map<String, Map<String, String>> orderTags = new HashMap<>();
        Set<String> unconfirmed = new HashSet<>();
        for (Enrolment enrolled : index(tables, environment).all()) {
            Sleeper.of(tables, config, enrolled.key(), now)
                    .filter(member -> environment.mayContain(member.resource())
                            && config.accountSettings()
                                    .watches(member.resource().place()))
                    .ifPresent(member -> {
                        members.add(member);
                        if (enrolled.unconfirmed() != null
                                && environment.doubt(member.resource()).isPresent()) {
                            unconfirmed.add(enrolled.key());
                        }
                        orderTags.put(
                                enrolled.key(),
                                environment.orderTags(member.resource()).orElse(enrolled.orderTags()));
                    });
        }
        EnvironmentMembers all = new EnvironmentMembers(environment, members, orderTags, unconfirmed);
        members.sort(Comparator.comparingDouble(member -> all.startRank(member.resource())));
        return all;
    }

    /** Called at each review, so that finding the members never takes a search of all resources. */
    public static void enrol(Tables tables, PolicySet policies, TrackedResource tracked) {
        String key = tracked.resource().key();
        for (Environment environment : policies.environmentsOf(tracked.resource())) {
            KeyValueTable<Enrolment> index = index(tables, environment);
            if (tracked.goneAt() != null) {
                index.remove(key);
            } else {
                Optional<Enrolment> before = index.get(key);
                boolean confirmed = environment.doubt(tracked.resource()).isEmpty()
                        || before.filter(known -> known.unconfirmed() == null).isPresent();
                Enrolment now = new Enrolment(
                        key,
                        environment
                                .orderTags(tracked.resource())
                                .or(() -> before.map(Enrolment::orderTags))
                                .orElse(Map.of()),
                        confirmed ? null : Boolean.TRUE);
                if (!before.equals(Optional.of(now))) {
                    index.put(key, now);
                }
            }
        }
    }

    /** The keys of its members, and perhaps of some that have left it. */
    public static List<String> keys(Tables tables, Environment environment) {
        return index(tables, environment).all().stream().map(Enrolment::key).toList();
    }

    private static KeyValueTable<Enrolment> index(Tables tables, Environment environment) {
        return tables.register("members of " + Words.lower(environment.name()), Enrolment.class);
    }

    /** The members of each step, in the order in which they start. */
    public List<List<Sleeper>> steps() {
        return List.copyOf(members.stream()
                .collect(Collectors.groupingBy(
                        member -> startRank(member.resource()), TreeMap::new, Collectors.toList()))
                .values());
    }

    /** Those that a read has shown to be members. */
    public List<Sleeper> confirmed() {
        return members.stream()
                .filter(member -> !unconfirmed.contains(member.resource().key()))
                .toList();
    }

    /** Those that Fallow may start. The others never keep it from being ready. */
    public List<Sleeper> managed() {
        return confirmed().stream()
                .filter(member -> member.whyUnmanaged().isEmpty())
                .toList();
    }

    /** The members that must be up before this one starts. One that nobody is going to start holds nothing up. */
    public List<Sleeper> awaitedByStartOf(Resource resource) {
        return members.stream()
                .filter(other -> !other.resource().key().equals(resource.key())
                        && startRank(other.resource()) < startRank(resource)
                        && other.isStartWanted())
                .toList();
    }

    public double startRank(Resource member) {
        return environment.startRank(orderTagsOf(member));
    }

    ToDoubleFunction<Resource> stopRank() {
        ToDoubleFunction<Map<String, String>> rank = environment.stopRank(orderTags.values());
        return member -> rank.applyAsDouble(orderTagsOf(member));
    }

    private Map<String, String> orderTagsOf(Resource member) {
        return Optional.ofNullable(orderTags.get(member.key()))
                .or(() -> environment.orderTags(member))
                .orElse(Map.of());
    }

    /** The members that must be down before this one stops. */
    public List<Sleeper> awaitedByStopOf(Resource resource) {
        return stoppedBefore(resource).filter(Sleeper::mayBeRunning).toList();
    }

    Stream<Sleeper> stoppedBefore(Resource resource) {
        ToDoubleFunction<Resource> rank = stopRank();
        return members.stream()
                .filter(other -> !other.resource().key().equals(resource.key())
                        && rank.applyAsDouble(other.resource()) < rank.applyAsDouble(resource));
    }

    /** The step that is starting, counted from 1, or 0 if none is. */
    public int startingStep() {
        List<List<Sleeper>> steps = steps();
        return IntStream.range(0, steps.size())
                        .filter(step -> steps.get(step).stream().anyMatch(Sleeper::isStartWanted))
                        .findFirst()
                        .orElse(-1)
                + 1;
    }

    public Optional<String> startProblem() {
        return startProblem(new MemberNames(any -> true));
    }

    public Optional<String> startProblem(MemberNames names) {
        return members.stream()
                .flatMap(member -> member
                        .startProblem()
                        .map(why -> names.of(member.resource()) + " could not be started"
                                + names.because(member.resource(), why))
                        .stream())
                .findFirst();
    }

    /** @param known what the last look found, which alone says whether the application has answered */
    public EnvironmentState.Status status(Optional<EnvironmentState> known) {
        List<Sleeper> managed = managed();
        if (startingStep() > 0) {
            return startProblem().isPresent() ? EnvironmentState.Status.HELD : EnvironmentState.Status.STARTING;
        }
        if (managed.stream().allMatch(Sleeper::isUp)) {
            return environment.ready() == null
                    ? EnvironmentState.Status.READY
                    : known.map(EnvironmentState::status)
                            .filter(status -> status == EnvironmentState.Status.READY
                                    || status == EnvironmentState.Status.NOT_ANSWERING)
                            .orElse(EnvironmentState.Status.WARMING_UP);
        }
        if (managed.stream()
                .anyMatch(member -> member.isStopping()
                        && (member.isChanging()
                                || awaitedByStopOf(member.resource()).isEmpty()))) {
            return EnvironmentState.Status.STOPPING;
        }
        return managed.stream().anyMatch(Sleeper::mayBeRunning)
                ? EnvironmentState.Status.PARTLY_UP
                : EnvironmentState.Status.ASLEEP;
    }
}
