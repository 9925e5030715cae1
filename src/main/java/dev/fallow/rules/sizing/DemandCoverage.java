package dev.fallow.rules.sizing;

import dev.fallow.model.Span;
import dev.fallow.model.finding.Reason;
import dev.fallow.model.finding.ReasonCode;
import dev.fallow.model.resource.PowerState;
import dev.fallow.model.sizing.Sizing;
import dev.fallow.model.telemetry.Metric;
import dev.fallow.model.telemetry.MetricHistory;
import dev.fallow.model.telemetry.PrometheusHistory;
import dev.fallow.model.telemetry.Situation;
import dev.fallow.model.telemetry.TimeSeries;
import dev.fallow.rules.condition.ConditionResult;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** Whether a machine's samples are enough to say what it needs. */
final class DemandCoverage {
    private static final double LEAST_COVERAGE = 0.9;

    /** For a machine that is known to be stopped at times. Office hours are a quarter of the week. */
    private static final double LEAST_RUNNING = 0.2;

    /** A long weekend. It is less than the four days around a month's end, so that turn cannot pass unseen. */
    private static final Duration LONGEST_GAP = Duration.ofHours(90);

    /** The metrics of a policy that only observes are read every six hours. */
    private static final Duration STALE = Duration.ofHours(8);

    private final Situation situation;
    private final Sizing sizing;
    private final Instant from;
    private final Instant now;
    private final long first;
    private final long end;
    private final boolean running;

    DemandCoverage(Situation situation, Sizing sizing, Instant from, Instant now) {
        this.situation = situation;
        this.sizing = sizing;
        this.from = from;
        this.now = now;
        running = situation.resource().usage().power() == PowerState.RUNNING;
        first = TimeSeries.slotOf(from);
        end = TimeSeries.slotOf(now);
    }

    /** How much of the period it ran. Gaps in the samples of a machine that never stopped do not count. It is rounded, so that a new sample does not change the saving. */
    double runningShare() {
        double sampled = (double) samples(Metric.CPU) / (end - first);
        return sampled >= LEAST_COVERAGE ? 1 : Math.round(100 * sampled) / 100.0;
    }

    Optional<ConditionResult> doubt() {
        MetricHistory history = situation.history();
        Span fetched = history.fetched();
        long longestGap = longestGap();
        if (!running
                && (fetched == null || TimeSeries.SLOT.multipliedBy(longestGap).compareTo(LONGEST_GAP) > 0)) {
            return Optional.of(ConditionResult.fails(ReasonCode.POWER.of("Not running")));
        }
        if (history.failure() != null || fetched == null) {
            return unknown(history.whyNotRead().orElse(ReasonCode.NO_DATA_READ.of(Metric.CPU.label())));
        }
        Optional<Reason> unread = PrometheusHistory.of(situation).whyNotRead();
        if (unread.isPresent()) {
            return unknown(unread.get());
        }
        if (TimeSeries.slotOf(fetched.from()) > first) {
            return unknown(ReasonCode.LOADING_HISTORY.of(
                    Duration.between(fetched.from(), now).toDays(),
                    Duration.between(from, now).toDays()));
        }
        if (running && fetched.until().plus(STALE).isBefore(now)) {
            return unknown(ReasonCode.DATA_STALE.of(Metric.CPU.label(), fetched.until()));
        }
        Instant startedAt = situation.track().startedAt();
        boolean stopsAtTimes = !running || (startedAt != null && startedAt.isAfter(from));
        long sampled = samples(Metric.CPU);
        if (sampled < (stopsAtTimes ? LEAST_RUNNING : LEAST_COVERAGE) * (end - first)) {
            return unknown(ReasonCode.DATA_THIN.of(Metric.CPU.label(), 100 * sampled / (end - first)));
        }
        if (TimeSeries.SLOT.multipliedBy(longestGap).compareTo(LONGEST_GAP) > 0) {
            return unknown(ReasonCode.DATA_GAP.of(Metric.CPU.label(), TimeSeries.SLOT.multipliedBy(longestGap)));
        }
        for (Metric metric : sizing.measuresDisk() ? List.of(Metric.MEMORY, Metric.DISK) : List.of(Metric.MEMORY)) {
            if (samples(metric) < LEAST_COVERAGE * sampled) {
                return unknown(ReasonCode.DEMAND_UNMEASURED.of(metric.label(), 100 * samples(metric) / sampled));
            }
        }
        // A cloud may keep network figures for only 30 of the 35 days.

        return samples(Metric.NETWORK) < LEAST_COVERAGE * LEAST_COVERAGE * sampled
                ? unknown(ReasonCode.DEMAND_UNMEASURED.of(
                        Metric.NETWORK.label(), 100 * samples(Metric.NETWORK) / sampled))
                : Optional.empty();
    }

    private static Optional<ConditionResult> unknown(Reason why) {
        return Optional.of(ConditionResult.unknown(why));
    }

    private long samples(Metric metric) {
        TimeSeries series = situation.history().of(metric);
        long count = 0;
        for (long slot = first; slot < end; slot++) {
            count += Float.isNaN(series.at(slot)) ? 0 : 1;
        }
        return count;
    }

    private long longestGap() {
        TimeSeries series = situation.history().of(Metric.CPU);
        long longest = 0;
        for (long slot = first, gap = 0; slot < end; slot++) {
            gap = Float.isNaN(series.at(slot)) ? gap + 1 : 0;
            longest = Math.max(longest, gap);
        }
        return longest;
    }
}
