package dev.fallow.pipeline.actuate;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import dev.fallow.cloud.Cloud;
import dev.fallow.cloud.Parallel;
import dev.fallow.engine.Installation;
import dev.fallow.engine.wake.MemberNames;
import dev.fallow.engine.wake.Sequence;
import dev.fallow.model.CloudFailure;
import dev.fallow.model.finding.Intent;
import dev.fallow.model.resource.Resource;
import dev.fallow.model.telemetry.Signal;
import dev.fallow.model.telemetry.TrackedResource;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One round of reads of the members of an environment that must be down before another one stops, since someone may just have started one.
 *
 * @param readers by account. A reader keeps the lists that it has fetched, so an account's members share one.
 */
record DependantsCheck(Installation installation, Map<String, CloudTarget> targets, Map<String, Cloud.Reader> readers) {

    DependantsCheck(Installation installation, Map<String, CloudTarget> targets) {
        this(installation, targets, new ConcurrentHashMap<>());
    }

    /** A round that reads each member anew, but keeps this one's lists of what refers to them. */
    DependantsCheck again() {
        return new DependantsCheck(
                installation, targets, new ConcurrentHashMap<>(Maps.transformValues(readers, Cloud.Reader::again)));
    }
    /** @throws CloudFailure when one of them cannot be read */
    List<Signal> read(Intent intent) {
        List<TrackedResource> dependants = installation
                .store()
                .read(tables -> Sequence.stoppedBefore(tables, installation.config(), intent, installation.now()));

        if (dependants.isEmpty()) {
            return List.of();
        }
        MemberNames names = MemberNames.forOwnersOf(
                installation
                        .store()
                        .read(tables -> tables.resources().get(intent.subject().key()))
                        .orElseThrow()
                        .resource(),
                installation.config());
        // One after another, the reads of a large environment would outlast the fresh check.
        int atOnce = dependants.stream()
                .flatMap(known ->
                        Stream.ofNullable(targets.get(known.resource().place().account())))
                .mapToInt(target -> target.cloud().readsAtOnce())
                .min()
                .orElse(1);
        // The first of each sort fetches the lists that the rest then share.
        Set<List<Object>> sorts = new HashSet<>();
        Map<Boolean, List<TrackedResource>> byBeingFirst =
                dependants.stream().collect(Collectors.partitioningBy(known -> sorts.add(sortOf(known.resource()))));
        return Stream.of(true, false)
                .flatMap(first ->
                        Parallel.map(requireNonNull(byBeingFirst.get(first)), atOnce, known -> read(known, names))
                                .stream())
                .toList();
    }

    private static List<Object> sortOf(Resource member) {
        return List.of(
                member.kind(), member.place().subscription(), member.place().region());
    }

    private Signal read(TrackedResource known, MemberNames names) {
        Resource member = known.resource();
        String account = member.place().account();
        CloudTarget target = targets.get(account);
        if (target == null) {
            throw new CloudFailure(names.of(member) + " must be down first, and this daemon does not have its account");
        }

        Instant at = installation.now();
        Duration goodFor =
                Duration.between(known.observation().at(), known.observation().goodUntil());
        try {
            return readers.computeIfAbsent(account, any -> target.cloud().reader(Cloud.Purpose.DECISION))
                    .observe(member, read -> target.prices().priced(read, at), at, goodFor);
        } catch (CloudFailure e) {
            throw new CloudFailure(names.of(member) + " must be down first, and reading it failed"
                    + names.because(member, e.reason()));
        }
    }
}
