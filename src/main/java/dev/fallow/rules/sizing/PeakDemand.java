package dev.fallow.rules.sizing;

import dev.fallow.model.Times;
import dev.fallow.model.sizing.SizeHistory;
import dev.fallow.model.sizing.SizeHistory.Peak;
import dev.fallow.model.telemetry.Metric;
import dev.fallow.model.telemetry.MetricHistory;
import dev.fallow.model.telemetry.PrometheusHistory;
import dev.fallow.model.telemetry.Situation;
import dev.fallow.model.telemetry.TimeSeries;
import dev.fallow.model.telemetry.WorkRecord;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.function.ToDoubleFunction;

/** The most that a machine has asked of its size. */
public final class PeakDemand {
    /** Those that a size must suit. */
    public static final List<Metric> METRICS = List.of(Metric.CPU, Metric.MEMORY, Metric.DISK, Metric.NETWORK);

    private static final long WEEK = Duration.ofDays(7).dividedBy(TimeSeries.SLOT);
    private static final int SLOTS_IN_A_QUARTER_HOUR = 3;

    /** Demand of this share of a size, for this many samples in a row, means that the size is too small. */
    private static final double SQUEEZED_AT = 90;

    private static final int SQUEEZED_SLOTS = 6;

    private PeakDemand() {}

    /**
     * Memory counts by its highest sample, since a machine that runs out of it fails. The others count by their highest
     * quarter of an hour, since a shortage only slows the machine down.
     *
     * @param enough a level at which the search can end, which starts from the newest sample
     */
    static Optional<Peak> highest(Metric metric, TimeSeries series, long from, long end, double enough) {
        int width = metric.equals(Metric.MEMORY) ? 1 : SLOTS_IN_A_QUARTER_HOUR;
        float[] values = series.values();
        int first = (int) Math.min(Math.max(from - series.firstSlot(), 0), values.length);
        double highest = -1;
        int at = -1;
        for (int i = (int) Math.max(Math.min(end - series.firstSlot(), values.length), 0) - 1;
                i >= first && highest <= enough;
                i--) {
            // An average cannot be a new peak unless one of its samples is.
            if (values[i] > highest) {
                for (int start = Math.max(first, i - width + 1); start <= i; start++) {
                    double level = level(metric, values, start, width, end - series.firstSlot());
                    if (level > highest) {
                        highest = level;
                        at = start;
                    }
                }
            }
        }
        return at < 0
                ? Optional.empty()
                : Optional.of(new Peak(metric.name(), TimeSeries.startOf(series.firstSlot() + at), highest));
    }

    /** The samples from the cloud and from Prometheus. A size must suit the higher demand of the two. */
    static List<TimeSeries> sources(Metric metric, Situation situation) {
        return List.of(
                situation.history().of(metric), PrometheusHistory.of(situation).of(metric));
    }

    /**
     * The average of the samples that there are, so that a gap hides no demand. Network traffic must last throughout,
     * because a counter gives all the traffic of a gap in the one sample that ends it.
     */
    private static double level(Metric metric, float[] values, int start, int width, long end) {
        if (start + width > Math.min(end, values.length)) {
            return Double.NaN;
        }
        double sum = 0;
        int count = 0;
        double lowest = Double.MAX_VALUE;
        for (int i = start; i < start + width; i++) {
            lowest = Math.min(lowest, values[i]);
            if (!Float.isNaN(values[i])) {
                sum += values[i];
                count++;
            }
        }
        return metric.equals(Metric.NETWORK) ? lowest : sum / count;
    }

    /** The remembered peaks, brought up to date from the metrics. */
    public static SizeHistory recorded(Situation situation, Instant until) {
        SizeHistory before = situation.pastWork().sizes();
        long first = TimeSeries.slotOf(Times.later(until.minus(MetricHistory.KEPT), Oversize.resizedAt(situation)));
        long end = TimeSeries.slotOf(until);
        List<Peak> peaks = new ArrayList<>(before.peaks());
        for (Metric metric : METRICS) {
            for (long week = first / WEEK; week * WEEK < end; week++) {
                for (TimeSeries series : sources(metric, situation)) {
                    highest(
                                    metric,
                                    series,
                                    Math.max(first, week * WEEK),
                                    Math.min(end, (week + 1) * WEEK + SLOTS_IN_A_QUARTER_HOUR - 1),
                                    Double.MAX_VALUE)
                            .ifPresent(peaks::add);
                }
            }
        }
        Instant oldest = Times.later(until.minus(WorkRecord.KEPT), Oversize.resizedAt(situation));
        Map<String, Peak> byWeek = new TreeMap<>();
        peaks.stream()
                .filter(peak -> !peak.at().isBefore(oldest))
                .forEach(peak -> byWeek.merge(
                        TimeSeries.slotOf(peak.at()) / WEEK + peak.metric(),
                        peak,
                        BinaryOperator.maxBy(Comparator.comparing(Peak::value))));
        return new SizeHistory(List.copyOf(byWeek.values()), until, before.resizedAt(), before.undone());
    }

    /**
     * The first half hour since that time in which the machine used nearly all of a size.
     *
     * @param share what part of the measured size that size has, for each metric that is a percentage
     */
    public static Optional<Peak> squeeze(
            Map<Metric, TimeSeries> series, Instant since, ToDoubleFunction<Metric> share) {
        return METRICS.stream()
                .filter(Metric::isPercentage)
                .flatMap(
                        metric -> squeeze(
                                metric,
                                series.getOrDefault(metric, TimeSeries.EMPTY),
                                since,
                                share.applyAsDouble(metric))
                                .stream())
                .min(Comparator.comparing(Peak::at));
    }

    private static Optional<Peak> squeeze(Metric metric, TimeSeries series, Instant since, double share) {
        int run = 0;
        for (long slot = Math.max(series.firstSlot(), TimeSeries.slotOf(since)); slot < series.endSlot(); slot++) {
            run = series.at(slot) > SQUEEZED_AT * share ? run + 1 : 0;
            if (run == SQUEEZED_SLOTS) {
                return Optional.of(
                        new Peak(metric.name(), TimeSeries.startOf(slot + 1 - run), series.at(slot) / share));
            }
        }
        return Optional.empty();
    }
}
