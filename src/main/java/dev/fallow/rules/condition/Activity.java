package dev.fallow.rules.condition;

import static java.util.Objects.requireNonNullElse;

import dev.fallow.model.Words;
import dev.fallow.model.finding.Reason;
import dev.fallow.model.finding.ReasonCode;
import dev.fallow.model.resource.Resource;
import dev.fallow.model.telemetry.AgentState;
import dev.fallow.model.telemetry.Metric;
import dev.fallow.model.telemetry.Situation;
import dev.fallow.model.telemetry.TimeSeries;
import dev.fallow.policy.Condition;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/** Classifies each five-minute slot of a resource's metrics, and its agent's, as work or quiet. */
public final class Activity {

    private static final int FREQUENT = 3;

    /** One busy thread is a small share of a large machine, so half a core is work whatever the percentage. */
    private static final double HALF_A_CORE = 50;

    private static final List<Metric> FROM_INSIDE = List.of(Metric.CPU, Metric.NETWORK, Metric.GPU);

    /** @param forgiving whether a single high sample, as from a patch agent, is ignored */
    private record Gauge(MetricWindow window, double limit, boolean forgiving) {
        boolean isLoaded(long slot) {
            return window.series().at(slot) >= limit;
        }
    }

    private final List<Gauge> gauges = new ArrayList<>();
    private final long newest;

    /** The slot from which the resource is known to have existed. */
    private final long known;

    public Activity(Condition.Idle idle, Duration period, Situation situation, Instant now) {
        Resource resource = situation.resource();
        AgentState agent = situation.guest().agent();
        long cores = resource.cores()
                .orElseGet(() -> agent == null || agent.report().counters() == null
                        ? 1L
                        : (long) agent.report().counters().cores());
        List<MetricWindow> windows = new ArrayList<>();
        resource.kind().metrics().forEach(metric -> windows.add(MetricWindow.of(metric, period, situation, now)));
        if (agent != null) {
            FROM_INSIDE.stream()
                    .filter(metric -> !resource.kind().metrics().contains(metric))
                    .forEach(metric -> windows.add(MetricWindow.ofAgent(metric, period, situation, agent, now)));
        }
        FROM_INSIDE.forEach(metric ->
                MetricWindow.ofPrometheus(metric, period, situation, now).ifPresent(windows::add));
        for (MetricWindow window : windows) {
            Metric metric = window.metric();
            double usual =
                    metric.equals(Metric.CPU) ? Math.min(metric.workLevel(), HALF_A_CORE / cores) : metric.workLevel();
            gauges.add(new Gauge(window, idle.limits().getOrDefault(metric, usual), metric.ignoresLoneSpikes()));
        }
        newest = TimeSeries.slotOf(now);
        known = TimeSeries.slotOf(requireNonNullElse(
                resource.usage().createdAt(), situation.track().firstSeen()));
    }

    /** The level from which each metric's samples may be work. */
    public Map<Metric, Double> limits() {
        return gauges.stream().collect(Collectors.toMap(gauge -> gauge.window().metric(), Gauge::limit, Math::min));
    }

    List<MetricWindow> windows() {
        return gauges.stream().map(Gauge::window).toList();
    }

    /** The first slot of the period that counts. */
    long first() {
        return gauges.stream().mapToLong(gauge -> gauge.window().first()).min().orElse(newest);
    }

    /** The first slot that has any sample. Counts of events have none while nothing happens, so alone they start with the resource. */
    long firstSample(long from) {
        if (gauges.stream().allMatch(gauge -> gauge.window().metric().silenceIsZero())) {
            return Math.max(from, known);
        }
        return LongStream.rangeClosed(from, newest)
                .filter(this::isSampled)
                .findFirst()
                .orElse(newest);
    }

    public Optional<Instant> latestWorkAt() {
        for (long slot = newest, first = first(); slot >= first; slot--) {
            if (isWork(slot)) {
                return Optional.of(TimeSeries.startOf(slot));
            }
        }
        return Optional.empty();
    }

    /** The latest evidence of work. Samples that the cloud may still revise can prove work, but not idleness. */
    Optional<Reason> latestWork() {
        Optional<Instant> latest = latestWorkAt();
        if (latest.isPresent()) {
            return Optional.of(say(TimeSeries.slotOf(latest.get())));
        }
        // Spikes that come so often that they lift the average are a job, not a patch agent.
        return gauges.stream()
                .filter(gauge -> gauge.forgiving()
                        && gauge.window()
                                        .samples()
                                        .filter(sample -> sample >= gauge.limit())
                                        .count()
                                >= FREQUENT
                        && gauge.window().samples().average().orElse(0) >= gauge.limit())
                .findFirst()
                .map(gauge -> ReasonCode.FREQUENT_SPIKES.of(
                        gauge.window().metric().label(),
                        gauge.window()
                                .metric()
                                .say(gauge.window().samples().average().orElseThrow())));
    }

    /** A recent high sample with no later sample yet. A later zero does not count, because the cloud may revise it. */
    Optional<Reason> undecided() {
        for (long slot = newest; slot >= Math.max(first(), newest - MetricWindow.LONGEST_GAP); slot--) {
            if (isLoaded(slot)) {
                return Optional.of(say(slot));
            }
            long at = slot;
            if (gauges.stream()
                    .anyMatch(gauge -> gauge.window().series().at(at) > 0
                            || (at < gauge.window().end()
                                    && gauge.window().series().at(at) == 0))) {
                break;
            }
        }
        return Optional.empty();
    }

    /** The slots with work, oldest first. */
    public long[] work(long from) {
        long start = Math.max(
                from,
                gauges.stream()
                        .mapToLong(gauge -> gauge.window().series().firstSlot())
                        .min()
                        .orElse(newest));
        // Five weeks are 10,000 slots, and in a quiet machine few of them are above the limit.
        BitSet loaded = new BitSet();
        for (Gauge gauge : gauges) {
            TimeSeries series = gauge.window().series();
            float[] values = series.values();
            long end = Math.min(newest + 1, series.endSlot()) - series.firstSlot();
            for (int i = (int) Math.max(0, Math.min(end, start - series.firstSlot())); i < end; i++) {
                if (values[i] >= gauge.limit()) {
                    loaded.set((int) (series.firstSlot() + i - start));
                }
            }
        }
        return loaded.stream().mapToLong(i -> start + i).filter(this::isWork).toArray();
    }

    String peaks() {
        long spikes =
                LongStream.rangeClosed(first(), newest).filter(this::isLoaded).count();
        return gauges.stream()
                        .map(gauge -> gauge.window().metric().label() + " at most "
                                + gauge.window()
                                        .metric()
                                        .say(gauge.window()
                                                .samples()
                                                .filter(sample -> sample < gauge.limit())
                                                .max()
                                                .orElse(0)))
                        .collect(Collectors.joining(", "))
                + (spikes == 0 ? "" : ", but for " + Words.count(spikes, "lone spike"));
    }

    private boolean isWork(long slot) {
        boolean loaded = false;
        for (Gauge gauge : gauges) {
            if (gauge.isLoaded(slot)) {
                if (!gauge.forgiving()) {
                    return true;
                }
                loaded = true;
            }
        }
        return loaded && (isNeighbourLoaded(slot, 1) || isNeighbourLoaded(slot, -1));
    }

    /** Two samples count as consecutive across a short gap. */
    private boolean isNeighbourLoaded(long slot, int direction) {
        for (int distance = 1; distance <= MetricWindow.LONGEST_GAP + 1; distance++) {
            long other = slot + (long) direction * distance;
            if (isSampled(other)) {
                return isLoaded(other);
            }
        }
        return false;
    }

    private boolean isLoaded(long slot) {
        for (Gauge gauge : gauges) {
            if (gauge.isLoaded(slot)) {
                return true;
            }
        }
        return false;
    }

    private boolean isSampled(long slot) {
        for (Gauge gauge : gauges) {
            if (gauge.forgiving() && !Float.isNaN(gauge.window().series().at(slot))) {
                return true;
            }
        }
        return false;
    }

    private Reason say(long slot) {
        MetricWindow window = gauges.stream()
                .filter(gauge -> gauge.isLoaded(slot))
                .findFirst()
                .orElseThrow()
                .window();
        return ReasonCode.SAMPLE.of(
                window.metric().label(), window.metric().say(window.series().at(slot)), TimeSeries.startOf(slot));
    }
}
