package dev.fallow.engine;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import dev.fallow.cloud.Cloud;
import dev.fallow.cloud.Measurement;
import dev.fallow.cloud.Read;
import dev.fallow.model.ReadProblem;
import dev.fallow.model.Span;
import dev.fallow.model.resource.Kinds;
import dev.fallow.model.resource.Resource;
import dev.fallow.model.telemetry.Metric;
import dev.fallow.model.telemetry.MetricHistory;
import dev.fallow.model.telemetry.Signal;
import dev.fallow.policy.Condition;
import dev.fallow.policy.PolicySet;
import dev.fallow.store.Store;
import dev.fallow.store.Tables;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;

/** One round of metric requests to a cloud. Resources that need the same time span share calls. */
public final class MetricRequests {
    /** After this many real failures the cause is an outage, which further direct reads would only add to. */
    private static final int FAILURES_CHECKED = 3;

    private final Map<Span, Map<String, Resource>> wanted = new LinkedHashMap<>();
    private final Map<String, Map<String, Resource>> owners = new HashMap<>();
    private boolean forSizing;

    /** Memory and disk figures more than double a reply, so they are fetched only if a policy judges sizes. */
    public void serve(PolicySet policies) {
        forSizing = policies.judgesSizes();
    }

    /** @param measured the resource itself, or one of its members */
    public void want(Resource resource, Resource measured, Span span) {
        wanted.computeIfAbsent(span, any -> new LinkedHashMap<>()).put(measured.key(), measured);
        owners.computeIfAbsent(measured.key(), any -> new LinkedHashMap<>()).put(resource.key(), resource);
    }

    /**
     * Requests the history that the policies need and the store lacks.
     *
     * @param refresh false to request it only where there is no history yet, or the last read failed
     */
    public void wantLatest(Tables tables, PolicySet policies, Resource resource, Instant now, boolean refresh) {
        serve(policies);
        policies.window(resource)
                .ifPresent(window -> resource.measured().forEach(part -> {
                    MetricHistory held = tables.history().coverage(part.key());
                    if (refresh || held.fetched() == null || held.failure() != null) {
                        // Round down to the hour, so that resources with similar gaps share their calls.
                        want(
                                resource,
                                part,
                                new Span(
                                        MetricHistory.missing(held.fetched(), MetricHistory.reach(window, now), now)
                                                .from()
                                                .truncatedTo(ChronoUnit.HOURS),
                                        now));
                    }
                }));
    }

    /** For a stopped machine. No poll reads its metrics, so the store lacks whatever it did between the last poll and the stop. */
    public void wantSinceLastRead(Tables tables, Resource machine, Instant now) {
        want(
                machine,
                machine,
                MetricHistory.missing(
                        tables.history().coverage(machine.key()).fetched(), now.minus(Condition.Idle.PAST), now));
    }

    /** Fetches every metric, because a later policy may need one that today's policies do not use. */
    public List<Signal.Samples> fetch(Cloud cloud, Store store, Instant now, Collection<ReadProblem> problems) {
        return fetch(
                cloud,
                Kinds.metrics(forSizing),
                (key, from) -> store.read(tables -> tables.history().since(key, from)),
                now,
                problems);
    }

    /**
     * Fetches the requested metrics. A resource whose read failed gets a signal that says so.
     *
     * @param held returns a resource's stored samples from a given time
     */
    public List<Signal.Samples> fetch(
            Cloud cloud,
            Set<Metric> metrics,
            BiFunction<String, Instant, MetricHistory> held,
            Instant now,
            Collection<ReadProblem> problems) {
        List<Signal.Samples> samples = new ArrayList<>();
        Measurement leftOut =
                new Measurement.Failed(new ReadProblem(cloud.account(), "metrics", "the reply left a resource out"));
        Set<ReadProblem> failures = new LinkedHashSet<>();
        Supplier<Cloud.Reader> reader = Suppliers.memoize(cloud::reader);
        Map<String, Read<Optional<Cloud.Reading>>> readings = new HashMap<>();
        Function<Resource, Read<Optional<Cloud.Reading>>> direct = owner -> readings.computeIfAbsent(
                owner.key(), any -> Read.of(() -> reader.get().read(owner.kind(), owner.id())));
        wanted.forEach((span, some) -> {
            Map<String, Measurement> measured =
                    cloud.measure(List.copyOf(some.values()), span, metrics).byResource();
            some.forEach((key, resource) -> {
                Measurement measurement = measured.getOrDefault(key, leftOut);
                if (measurement instanceof Measurement.Read read
                        && lacksKnownSamples(read.history(), span, () -> held.apply(key, span.from()))) {
                    measurement = new Measurement.Failed(new ReadProblem(
                            cloud.account(),
                            "metrics of " + resource.name(),
                            "the reply is empty, though earlier replies had samples for the same time"));
                }
                if (measurement instanceof Measurement.Read read) {
                    samples.addAll(signals(key, read.history(), now));
                } else if (measurement instanceof Measurement.Failed failed) {
                    boolean gone = !failures.contains(failed.problem())
                            && failures.size() < FAILURES_CHECKED
                            && isGone(key, direct);
                    if (!gone) {
                        failures.add(failed.problem());
                    }
                    // One that is gone has no history either, so that nothing takes it for idle before the next
                    // listing.
                    samples.addAll(signals(
                            key,
                            MetricHistory.notRead(
                                    gone
                                            ? "it no longer exists"
                                            : failed.problem().message()),
                            now));
                }
            });
        });
        problems.addAll(failures);
        return samples;
    }

    /**
     * A cloud gives the same reply for "no samples" and for a lost series. Each read overlaps the previous one, so a
     * reply that lacks samples that are already stored is a lost series.
     */
    private static boolean lacksKnownSamples(MetricHistory reply, Span span, Supplier<MetricHistory> held) {
        return reply.series().entrySet().stream()
                .filter(metric -> !metric.getKey().silenceIsZero()
                        && !metric.getKey().isForSizing()
                        && !metric.getValue().hasSampleIn(span))
                .anyMatch(metric -> held.get().of(metric.getKey()).hasSampleIn(span));
    }

    /** Whether the cloud says that it was deleted, or has left its parent, since it was listed. */
    private boolean isGone(String measured, Function<Resource, Read<Optional<Cloud.Reading>>> direct) {
        return requireNonNull(owners.get(measured)).values().stream()
                .allMatch(owner -> direct.apply(owner) instanceof Read.Done<Optional<Cloud.Reading>> done
                        && done.value()
                                .map(Cloud.Reading::resource)
                                .filter(found -> found.key().equals(measured)
                                        || found.measured().stream()
                                                .anyMatch(part -> part.key().equals(measured)))
                                .isEmpty());
    }

    /** Drops failed reads of old history, because they do not make the recent samples unreliable. */
    public static List<Signal.Samples> withoutFailures(List<Signal.Samples> past) {
        return past.stream()
                .filter(samples -> samples.history().failure() == null)
                .toList();
    }

    private List<Signal.Samples> signals(String measured, MetricHistory history, Instant now) {
        return requireNonNull(owners.get(measured)).keySet().stream()
                .map(owner -> new Signal.Samples(owner, owner.equals(measured) ? null : measured, now, history))
                .toList();
    }
}
