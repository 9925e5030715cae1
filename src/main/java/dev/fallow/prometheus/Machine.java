package dev.fallow.prometheus;

import dev.fallow.model.Words;
import dev.fallow.model.resource.Kind;
import dev.fallow.model.resource.Member;
import dev.fallow.model.resource.PowerState;
import dev.fallow.model.resource.Resource;
import dev.fallow.model.telemetry.MetricHistory;
import dev.fallow.model.telemetry.PrometheusHistory;
import dev.fallow.model.telemetry.Signal;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A machine that Prometheus may know: a resource, or a member of a fleet. A scale set or a pool is judged as a whole, so it is one machine here.
 *
 * @param owner the key of the resource that it is, or belongs to
 * @param labels the values of the joining label that mean this machine
 * @param members those of a scale set or a pool
 */
record Machine(String owner, String key, List<String> labels, List<Member> members, boolean running) {
    /**
     * A name joins only while no other machine has it, because one machine's quiet must never be taken for another's.
     *
     * @param isUniqueName is given a name in lower case
     */
    static List<Machine> in(Resource resource, Predicate<String> isUniqueName) {
        String key = resource.key();
        List<Member> members = resource.capacity().members();
        if (resource.kind().is(Kind.Trait.HAS_MEMBERS)) {
            return members.stream()
                    .map(member -> new Machine(key, member.key(), List.of(member.key()), List.of(), true))
                    .toList();
        }
        if (isOne(resource)) {
            String name = Words.lower(resource.name());
            List<String> labels = isUniqueName.test(name) ? List.of(key, name) : List.of(key);
            return List.of(
                    new Machine(key, key, labels, List.of(), resource.usage().power() == PowerState.RUNNING));
        }
        return members.isEmpty()
                ? List.of()
                : List.of(
                        new Machine(key, key, members.stream().map(Member::key).toList(), members, true));
    }

    static boolean isOne(Resource resource) {
        return resource.kind().is(Kind.Trait.HOSTS_AGENT);
    }

    /** All the machines among these resources. */
    static List<Machine> among(Supplier<Stream<Resource>> resources) {
        Map<String, Long> names = resources
                .get()
                .filter(Machine::isOne)
                .collect(Collectors.groupingBy(resource -> Words.lower(resource.name()), Collectors.counting()));
        return resources
                .get()
                .flatMap(resource -> in(resource, name -> names.getOrDefault(name, 0L) == 1).stream())
                .toList();
    }

    /** How many series one query gives for these. */
    static int count(List<Machine> machines) {
        return machines.stream()
                .mapToInt(machine -> Math.max(1, machine.members.size()))
                .sum();
    }

    String historyKey() {
        return PrometheusHistory.keyOf(key);
    }

    Signal.Samples signal(MetricHistory history, Instant now) {
        return new Signal.Samples(owner, historyKey(), now, history);
    }
}
