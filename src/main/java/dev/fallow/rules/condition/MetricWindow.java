package dev.fallow.rules.condition;

import dev.fallow.model.Span;
import dev.fallow.model.Times;
import dev.fallow.model.finding.Reason;
import dev.fallow.model.finding.ReasonCode;
import dev.fallow.model.resource.Resource;
import dev.fallow.model.telemetry.AgentState;
import dev.fallow.model.telemetry.Metric;
import dev.fallow.model.telemetry.MetricHistory;
import dev.fallow.model.telemetry.PrometheusHistory;
import dev.fallow.model.telemetry.Situation;
import dev.fallow.model.telemetry.TimeSeries;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.stream.DoubleStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * The samples of one metric that a condition may rely on: those within its period, since the resource last started,
 * that the cloud will no longer revise.
 *
 * @param wanted the first slot of the whole period
 * @param first the first slot that counts, which is later if the resource started or was first seen during the period
 * @param end the slot after the last one that the cloud will no longer revise
 */
record MetricWindow(Metric metric, TimeSeries series, long wanted, long first, long end, MetricHistory history) {
    private static final double LEAST_COVERAGE = 0.9;

    /** In slots. A longer gap could hide a stop and a start, or a whole job. */
    static final int LONGEST_GAP = 6;

    static MetricWindow of(Metric metric, Duration period, Situation situation, Instant now) {
        return of(metric, period, situation, situation.history(), null, now);
    }

    /** For a metric that is judged without the others, which could otherwise show since when the resource exists. */
    static MetricWindow alone(Metric metric, Duration period, Situation situation, Instant now) {
        boolean undated = metric.silenceIsZero() && situation.resource().usage().createdAt() == null;
        return of(
                metric,
                period,
                situation,
                situation.history(),
                undated ? situation.track().firstSeen() : null,
                now);
    }

    /** An agent's first report gives no rates, so its samples begin a slot later. */
    static MetricWindow ofAgent(Metric metric, Duration period, Situation situation, AgentState agent, Instant now) {
        Instant since =
                Times.later(agent.since(), situation.track().startedAt()).plus(TimeSeries.SLOT);
        return of(
                metric,
                period,
                situation,
                situation.history(AgentState.keyOf(situation.resource().key())),
                since,
                now);
    }

    /** Empty where Prometheus has no such samples of the resource. */
    static Optional<MetricWindow> ofPrometheus(Metric metric, Duration period, Situation situation, Instant now) {
        return PrometheusHistory.reports(situation, metric)
                ? Optional.of(
                        of(metric.from("Prometheus"), period, situation, PrometheusHistory.of(situation), null, now))
                : Optional.empty();
    }

    private static MetricWindow of(
            Metric metric,
            Duration period,
            Situation situation,
            MetricHistory history,
            @Nullable Instant since,
            Instant now) {
        Span fetched = history.fetched();
        Instant asked = Times.earlier(now, fetched == null ? null : fetched.until());
        long end = TimeSeries.slotOf(asked.minus(MetricHistory.SETTLING));
        long slot = TimeSeries.SLOT.toSeconds();
        long wanted = end - Math.max(1, (period.toSeconds() + slot - 1) / slot);
        Instant begun = Times.later(
                Times.later(TimeSeries.startOf(wanted), since),
                situation.resource().usage().createdAt());
        begun = Times.later(begun, situation.track().startedAt());
        if (metric.silenceIsZero() && !showsSinceWhenItExists(situation.resource())) {
            // A missing sample means zero only from the time that the resource is known to have existed.
            begun = Times.later(begun, situation.track().firstSeen());
        }
        return new MetricWindow(
                metric,
                history.of(metric),
                wanted,
                TimeSeries.slotOf(begun.plus(TimeSeries.SLOT).minusNanos(1)),
                end,
                history);
    }

    /** Whether the resource has been running, or observed, for the whole period. */
    boolean isWhole() {
        return first <= wanted;
    }

    Instant wholeAt(Instant now) {
        return now.plus(TimeSeries.SLOT.multipliedBy(first - wanted));
    }

    DoubleStream samples() {
        return LongStream.range(first, end).mapToDouble(this::at).filter(value -> !Double.isNaN(value));
    }

    private float at(long slot) {
        float value = series.at(slot);
        return Float.isNaN(value) && metric.silenceIsZero() ? 0 : value;
    }

    /** Why these samples cannot prove that nothing happened. Empty when they can. */
    Optional<Reason> flaw(Instant now) {
        Span fetched = history.fetched();
        if (history.failure() != null) {
            return history.whyNotRead();
        }
        if (fetched == null) {
            return Optional.of(ReasonCode.NO_DATA_READ.of(metric.label()));
        }
        if (TimeSeries.slotOf(fetched.from()) > first) {
            return Optional.of(ReasonCode.DATA_STARTS_LATE.of(metric.label(), fetched.from()));
        }
        int present = 0;
        int gap = 0;
        int longestGap = 0;
        for (long slot = first; slot < end; slot++) {
            gap = Float.isNaN(at(slot)) ? gap + 1 : 0;
            present += gap == 0 ? 1 : 0;
            longestGap = Math.max(longestGap, gap);
        }
        if (present == 0) {
            return Optional.of(ReasonCode.NO_SETTLED_DATA.of(metric.label()));
        }
        Instant newest = TimeSeries.startOf(end - gap);
        if (newest.plus(MetricHistory.STALE).isBefore(now)) {
            return Optional.of(ReasonCode.DATA_STALE.of(metric.label(), newest));
        }
        if (present < LEAST_COVERAGE * (end - first)) {
            return Optional.of(ReasonCode.DATA_THIN.of(metric.label(), 100L * present / (end - first)));
        }
        return longestGap > LONGEST_GAP
                ? Optional.of(ReasonCode.DATA_GAP.of(metric.label(), TimeSeries.SLOT.multipliedBy(longestGap)))
                : Optional.empty();
    }

    /** A metric that is never silent shows it too, because a gap in that one makes the result unknown. */
    private static boolean showsSinceWhenItExists(Resource resource) {
        return resource.usage().createdAt() != null
                || resource.kind().metrics().stream().anyMatch(metric -> !metric.silenceIsZero());
    }
}
