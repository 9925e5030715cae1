package dev.fallow.prometheus;

import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Floats;
import com.google.common.primitives.Longs;
import dev.fallow.model.Span;
import dev.fallow.model.Times;
import dev.fallow.model.resource.Member;
import dev.fallow.model.telemetry.Metric;
import dev.fallow.model.telemetry.MetricHistory;
import dev.fallow.model.telemetry.Mount;
import dev.fallow.model.telemetry.Signal;
import dev.fallow.model.telemetry.TimeSeries;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Prometheus's answers for one span of time and every machine. */
final class Readings {
    private static final double BYTES_IN_A_GB = 1L << 30;

    /** Keeps a reply to some tens of megabytes, however many machines there are. */
    private static final long SAMPLES_IN_A_REPLY = 300_000;

    private static final long FEWEST_SLOTS = 24;

    /** A week, which is well within Prometheus's 11,000 points and the 32 days of Azure's service. */
    private static final long MOST_SLOTS = 2_016;

    private final Span span;
    private final Map<Query, Map<PrometheusApi.Source, TimeSeries>> answers = new EnumMap<>(Query.class);
    private final Map<String, List<PrometheusApi.Source>> mounts;

    /** @throws CloudFailure when any query fails */
    Readings(PrometheusApi api, Span span, boolean withMounts) {
        this.span = span;
        for (Query query : Query.values()) {
            answers.put(query, withMounts || query.metric().isPresent() ? api.read(query, span) : Map.of());
        }
        mounts = answer(Query.FREE_SPACE).keySet().stream()
                .filter(source -> !source.mount().isEmpty())
                .sorted(Comparator.comparing(PrometheusApi.Source::mount))
                .collect(Collectors.groupingBy(PrometheusApi.Source::machine));
    }

    /** Divides a span into those that one query can ask for, oldest first. */
    static List<Span> parts(Span whole, int machines) {
        Duration stride = TimeSeries.SLOT.multipliedBy(
                Longs.constrainToRange(SAMPLES_IN_A_REPLY / Math.max(1, machines), FEWEST_SLOTS, MOST_SLOTS));
        return Stream.iterate(
                        TimeSeries.startOf(TimeSeries.slotOf(whole.from())),
                        whole.until()::isAfter,
                        from -> from.plus(stride))
                .map(from -> new Span(from, Times.earlier(whole.until(), from.plus(stride))))
                .toList();
    }

    /** It has no series for a machine that Prometheus does not know. */
    MetricHistory of(Machine machine) {
        Map<Metric, TimeSeries> series = new TreeMap<>();
        for (Query query : Query.values()) {
            query.metric()
                    .ifPresent(metric -> machine.labels().stream()
                            .flatMap(label -> Stream.ofNullable(answer(query).get(new PrometheusApi.Source(label, ""))))
                            .reduce(Readings::busier)
                            .map(busiest -> withGapsOfMembers(busiest, machine, query, metric))
                            .filter(samples ->
                                    Floats.asList(samples.values()).stream().anyMatch(value -> !value.isNaN()))
                            .ifPresent(samples -> series.put(metric, samples)));
        }
        return new MetricHistory(series, span);
    }

    /** One silent member could be at work, so a pool has a sample only where every member has one, or where one shows work. */
    private TimeSeries withGapsOfMembers(TimeSeries busiest, Machine pool, Query query, Metric metric) {
        float[] values = busiest.values().clone();
        for (Member member : pool.members()) {
            TimeSeries own = answer(query).getOrDefault(new PrometheusApi.Source(member.key(), ""), TimeSeries.EMPTY);
            long since = member.createdAt() == null ? Long.MIN_VALUE : TimeSeries.slotOf(member.createdAt());
            for (int i = 0; i < values.length; i++) {
                long slot = busiest.firstSlot() + i;
                if (slot > since && Float.isNaN(own.at(slot)) && values[i] < metric.workLevel()) {
                    values[i] = Float.NaN;
                }
            }
        }
        return new TimeSeries(busiest.firstSlot(), values);
    }

    Optional<Signal.Disks> disks(Machine machine, Instant now) {
        return machine.labels().stream()
                .map(label -> mounts.getOrDefault(label, List.of()).stream()
                        .flatMap(source -> mount(source).stream())
                        .toList())
                .filter(entries -> !entries.isEmpty())
                .findFirst()
                .map(entries -> new Signal.Disks(machine.key(), now, entries));
    }

    /** The values of the joining label that the answers hold. */
    Set<String> labels() {
        return answers.values().stream()
                .flatMap(answer -> answer.keySet().stream())
                .map(PrometheusApi.Source::machine)
                .collect(Collectors.toCollection(TreeSet::new));
    }

    private Optional<Signal.Disks.Entry> mount(PrometheusApi.Source source) {
        TimeSeries bytes = requireNonNull(answer(Query.FREE_SPACE).get(source));
        long newest = LongStream.range(bytes.firstSlot(), bytes.endSlot())
                .filter(slot -> !Float.isNaN(bytes.at(slot)))
                .max()
                .orElseThrow();
        float size =
                answer(Query.DISK_SIZE).getOrDefault(source, TimeSeries.EMPTY).at(newest);
        float inodes =
                answer(Query.FREE_INODES).getOrDefault(source, TimeSeries.EMPTY).at(newest);
        float[] free = new float[bytes.values().length];
        for (int i = 0; i < free.length; i++) {
            free[i] = (float) (bytes.values()[i] / BYTES_IN_A_GB);
        }
        Instant at = TimeSeries.startOf(newest);
        // The exporter's device name does not say which of the cloud's disks it is.
        return Optional.of(new Signal.Disks.Entry(
                        new Mount(
                                source.mount(),
                                "",
                                size / BYTES_IN_A_GB,
                                bytes.at(newest) / BYTES_IN_A_GB,
                                Float.isNaN(inodes) ? 1 : inodes,
                                at,
                                at),
                        new TimeSeries(bytes.firstSlot(), free)))
                .filter(any -> size > 0);
    }

    private Map<PrometheusApi.Source, TimeSeries> answer(Query query) {
        return requireNonNull(answers.get(query));
    }

    /** Both cover this span. */
    private static TimeSeries busier(TimeSeries one, TimeSeries other) {
        float[] values = one.overlaid(other).values();
        for (int i = 0; i < values.length; i++) {
            values[i] = one.values()[i] > values[i] ? one.values()[i] : values[i];
        }
        return new TimeSeries(one.firstSlot(), values);
    }
}
