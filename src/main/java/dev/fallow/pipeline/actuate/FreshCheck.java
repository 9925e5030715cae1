package dev.fallow.pipeline.actuate;

import dev.fallow.cloud.Changes;
import dev.fallow.cloud.Cloud;
import dev.fallow.engine.Installation;
import dev.fallow.engine.MetricRequests;
import dev.fallow.engine.SignalWriter;
import dev.fallow.engine.Transaction;
import dev.fallow.model.CloudFailure;
import dev.fallow.model.Times;
import dev.fallow.model.finding.Intent;
import dev.fallow.model.resource.Action;
import dev.fallow.model.resource.Resource;
import dev.fallow.model.resource.ResourceRef;
import dev.fallow.model.telemetry.PrometheusHistory;
import dev.fallow.model.telemetry.Signal;
import dev.fallow.model.telemetry.TrackedResource;
import dev.fallow.policy.PolicySet;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** All that an action relies on, read directly from the cloud: the resource, what refers to it, its latest activity, the
 * members of its environments that must be down first, and the effect of the action's first step.
 *
 * @param reading null where the resource is gone
 * @param firstStepIsUndone whether a step that the others depend on has lost its effect, as when the snapshot before a delete is gone
 * @param begunAt in wall time
 */
record FreshCheck(List<Signal> signals, Cloud.@Nullable Reading reading, boolean firstStepIsUndone, Instant begunAt) {
    private static final Duration GOOD_FOR = Duration.ofSeconds(30);
    private static final Duration LISTS_GOOD_FOR = Duration.ofMinutes(5);

    /**
     * Repeats a check that took too long. If the lists of referring resources are always slow, the third try reuses them.
     *
     * @throws CloudFailure when any part cannot be read, or cannot be read in time
     */
    static FreshCheck take(
            Installation installation,
            CloudTarget target,
            Map<String, CloudTarget> targets,
            Intent intent,
            Supplier<Instant> wall) {
        FreshCheck first = once(
                installation,
                target,
                reader(target, intent),
                new DependantsCheck(installation, targets),
                intent,
                wall.get());
        if (first.isFresh(intent, wall.get())) {
            return first;
        }
        Cloud.Reader reader = reader(target, intent);
        DependantsCheck dependants = new DependantsCheck(installation, targets);
        FreshCheck second = once(installation, target, reader, dependants, intent, wall.get());
        if (second.isFresh(intent, wall.get())) {
            return second;
        }
        FreshCheck third = once(installation, target, reader.again(), dependants.again(), intent, wall.get());
        if (third.isFresh(intent, wall.get()) && Times.isWithin(LISTS_GOOD_FOR, second.begunAt, wall.get())) {
            return third;
        }
        // A restore must be sent however slow the cloud is. The resource itself was read last, so it is as fresh as
        // possible.
        if (intent.action().restores()) {
            return new FreshCheck(third.signals, third.reading, third.firstStepIsUndone, wall.get());
        }
        throw new CloudFailure(
                "the fresh check takes longer than " + Times.say(GOOD_FOR) + ", so its result is out of date");
    }

    /** A start cannot interrupt work that began meanwhile, so its check never expires. */
    boolean isFresh(Intent intent, Instant wallTime) {
        return intent.action() == Action.START || Times.isWithin(GOOD_FOR, begunAt, wallTime);
    }

    private static Cloud.Reader reader(CloudTarget target, Intent intent) {
        return target.cloud()
                .reader(
                        intent.action() == Action.START
                                ? Cloud.Purpose.START
                                : intent.action() == Action.PUT_BACK ? Cloud.Purpose.PUT_BACK : Cloud.Purpose.DECISION);
    }

    private static FreshCheck once(
            Installation installation,
            CloudTarget target,
            Cloud.Reader reader,
            DependantsCheck dependants,
            Intent intent,
            Instant begunAt) {
        Intent.Work work = intent.work();
        boolean undone = work != null
                && work.done() > 0
                && target.changes().effect(work.steps().get(0), intent) != Changes.Effect.REACHED;
        List<Signal> others = dependants.read(intent);
        FreshCheck own = ofSubject(installation, target, reader, intent, begunAt);
        return new FreshCheck(
                Stream.concat(own.signals.stream(), others.stream()).toList(), own.reading, undone, begunAt);
    }

    private static FreshCheck ofSubject(
            Installation installation, CloudTarget target, Cloud.Reader reader, Intent intent, Instant begunAt) {
        ResourceRef subject = intent.subject();
        TrackedResource known = known(installation, subject);
        if (intent.action().restores() || known.goneAt() != null) {
            return ofFacts(installation, target, reader, subject, begunAt);
        }
        Instant now = installation.now();

        List<Signal.Samples> samples = new ArrayList<>(installation
                .store()
                .read(tables -> {
                    MetricRequests sampling = new MetricRequests();
                    PolicySet policies = installation.config().policies();
                    sampling.wantLatest(tables, policies, known.resource(), now, true);
                    if (intent.action() == Action.RESIZE
                            && policies.window(known.resource()).isEmpty()) {
                        sampling.wantSinceLastRead(tables, known.resource(), now);
                    }
                    return sampling;
                })
                .fetch(target.cloud(), installation.store(), now, new ArrayList<>()));
        samples.addAll(target.otherSamples().apply(known.resource()));
        // The facts are read last, so that they are the newest thing known when the call goes out.
        FreshCheck facts = ofFacts(installation, target, reader, subject, begunAt);
        // Before the first call, the rules treat a failed read as unknown. Later, that would cancel the action half
        // done, so the read must be retried instead.
        if (facts.reading != null && intent.work() != null) {
            requireRead(facts.reading.resource(), samples);
        }
        return new FreshCheck(
                Stream.concat(facts.signals.stream(), samples.stream()).toList(), facts.reading, false, begunAt);
    }

    /** A member that has just been removed has no metrics to give. */
    private static void requireRead(Resource resource, List<Signal.Samples> samples) {
        Set<String> present = resource.measured().stream()
                .flatMap(part -> Stream.of(part.key(), PrometheusHistory.keyOf(part.key())))
                .collect(Collectors.toSet());
        for (Signal.Samples one : samples) {
            if (one.history().failure() != null && present.contains(one.measured())) {
                throw new CloudFailure(
                        "its latest metrics cannot be read: " + one.history().failure());
            }
        }
    }

    /** Reads the resource after a confirmed change. If that fails, the stored resource is marked as out of date. */
    static FreshCheck afterwards(Installation installation, CloudTarget target, Intent intent, Instant begunAt) {
        ResourceRef subject = intent.subject();
        try {
            return ofFacts(installation, target, reader(target, intent), subject, begunAt);
        } catch (CloudFailure e) {
            Resource doubted =
                    known(installation, subject).resource().doubted("It has not been read since Fallow changed it");
            return new FreshCheck(List.of(observation(installation, subject, doubted)), null, false, begunAt);
        }
    }

    private static FreshCheck ofFacts(
            Installation installation, CloudTarget target, Cloud.Reader reader, ResourceRef subject, Instant begunAt) {
        Optional<Cloud.Reading> reading = reader.read(subject.kind(), subject.id());
        Signal signal = reading.<Signal>map(read ->
                        observation(installation, subject, target.prices().priced(read.resource(), installation.now())))
                .orElseGet(() -> new Signal.Gone(subject.key(), installation.now()));
        return new FreshCheck(List.of(signal), reading.orElse(null), false, begunAt);
    }

    /** The observation stays valid for as long as the ingestor's observations do. */
    private static Signal.Observation observation(Installation installation, ResourceRef subject, Resource resource) {
        Signal.Observation last = known(installation, subject).observation();
        Instant at = installation.now();
        return new Signal.Observation(resource, at, at.plus(Duration.between(last.at(), last.goodUntil())), true);
    }

    private static TrackedResource known(Installation installation, ResourceRef subject) {
        return installation
                .store()
                .read(tables -> tables.resources().get(subject.key()))
                .orElseThrow();
    }

    /** False when an observation with a later date, as from a clock that is ahead, kept this one from being stored. */
    boolean isLatest(Transaction tx, ResourceRef subject) {
        TrackedResource stored = tx.tables().resources().get(subject.key()).orElseThrow();
        return reading == null
                ? stored.goneAt() != null
                : stored.goneAt() == null
                        && stored.observation().direct()
                        && stored.observation().at().equals(signals.get(0).at());
    }

    void record(Transaction tx) {
        signals.forEach(new SignalWriter(tx)::take);
        // The caller reviews the resource itself, whose signal comes first.
        signals.stream().map(Signal::key).distinct().skip(1).forEach(tx::review);
    }
}
