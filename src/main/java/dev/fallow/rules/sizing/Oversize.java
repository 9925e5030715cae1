package dev.fallow.rules.sizing;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.fallow.model.Times;
import dev.fallow.model.finding.Reason;
import dev.fallow.model.finding.ReasonCode;
import dev.fallow.model.resource.PowerState;
import dev.fallow.model.resource.Resource;
import dev.fallow.model.sizing.Size;
import dev.fallow.model.sizing.SizeHistory;
import dev.fallow.model.sizing.SizeHistory.Peak;
import dev.fallow.model.sizing.Sizing;
import dev.fallow.model.telemetry.Metric;
import dev.fallow.model.telemetry.PrometheusHistory;
import dev.fallow.model.telemetry.Situation;
import dev.fallow.model.telemetry.TimeSeries;
import dev.fallow.model.telemetry.WorkRecord;
import dev.fallow.policy.Condition;
import dev.fallow.policy.Policy;
import dev.fallow.rules.condition.ConditionResult;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The {@code oversized} condition: a smaller size would have carried the machine's highest demand, with room to spare.
 * The limits were tuned on half of a public trace, as {@code docs/rightsizing.md} describes.
 *
 * @param target the cheapest size that fits; null unless the condition holds
 * @param runningShare how much of the period the machine ran
 */
public record Oversize(ConditionResult result, @Nullable Size target, double runningShare) {
    /** The most of the new size, in percent, that past demand may have taken. */
    private static final double MOST_USE = 60;

    private static final double MOST_MEMORY_USE = 80;

    /** A peak counts for this many periods, so that the default of 35 days remembers a quarter's end. */
    private static final int PERIODS_REMEMBERED = 3;

    /** Whether its recent samples leave a smaller size possible, so that its past is worth loading. */
    public static boolean isCandidate(Condition.Oversized condition, Policy policy, Situation situation, Instant now) {
        Sizing sizing = situation.resource().capacity().sizing();
        return sizing != null
                && whyNot(policy, situation, sizing).isEmpty()
                && (sizing.unknown()
                        || !fitting(sizing, peaks(condition, sizing, situation, now))
                                .isEmpty());
    }

    public static Oversize judge(Condition.Oversized condition, Policy policy, Situation situation, Instant now) {
        Sizing sizing = requireNonNullElse(
                situation.resource().capacity().sizing(),
                Sizing.unread("The sizes that it can take have not been read yet"));
        Instant from = now.minus(condition.over());
        Instant sizedAt = Times.later(
                Times.later(Instant.MIN, resizedAt(situation)),
                situation.resource().usage().createdAt());
        Optional<Reason> against = whyNot(policy, situation, sizing)
                .or(() -> Optional.of(sizedAt)
                        .filter(from::isBefore)
                        .map(at -> ReasonCode.SIZE_TOO_NEW.of(at, condition.over())));
        if (against.isPresent()) {
            return without(ConditionResult.fails(against.get()));
        }
        Map<Metric, Peak> peaks = peaks(condition, sizing, situation, now);
        Size present = sizing.present();
        if (present == null) {
            // Whatever the sizes are, none would suit a machine that is this busy.
            Peak cpu = peaks.get(Metric.CPU);
            return without(
                    cpu != null && cpu.value() > MOST_USE * 0.75
                            ? ConditionResult.fails(ReasonCode.NEEDS_ITS_SIZE.of(
                                    Metric.CPU.label(), Metric.CPU.say(cpu.value()), cpu.at()))
                            : ConditionResult.unknown(Reason.valueOf(sizing.why())));
        }
        List<Size> fitting = fitting(sizing, peaks);
        if (fitting.isEmpty()) {
            return without(ConditionResult.fails(whyNoneFits(sizing, present, peaks)));
        }
        SizeHistory.Undone undone = situation.pastWork().sizes().undone();
        if (undone != null && undone.at().plus(WorkRecord.KEPT).isAfter(now)) {
            fitting = fitting.stream().filter(size -> !undone.rulesOut(size)).toList();
            if (fitting.isEmpty()) {
                return without(
                        ConditionResult.fails(Reason.phrase("A resize to a smaller size was undone on ", undone.at())));
            }
        }
        DemandCoverage coverage = new DemandCoverage(situation, sizing, from, now);
        Optional<ConditionResult> doubt = coverage.doubt();
        if (doubt.isPresent()) {
            return without(doubt.get());
        }
        // Where a size has no price, cores cost more than memory.
        boolean priced = fitting.stream().allMatch(size -> sizing.savedBy(size).isPresent());
        Size target = Collections.min(
                fitting,
                Comparator.comparingDouble(
                                (Size size) -> priced ? -sizing.savedBy(size).orElseThrow() : 0)
                        .thenComparing(Size::cores)
                        .thenComparing(Size::memoryGb));
        String demand = peaks.entrySet().stream()
                .map(peak -> peak.getKey().label() + " "
                        + Math.round(use(peak.getKey(), peak.getValue().value(), present, target)) + "%")
                .collect(Collectors.joining(", "));
        return new Oversize(
                ConditionResult.holds(ReasonCode.OVERSIZED.of(present.name(), target.name(), condition.over(), demand)),
                target,
                coverage.runningShare());
    }

    /** What percentage of a size this sample of the present size would be. */
    public static double use(Metric metric, double sample, Size present, Size size) {
        return metric.equals(Metric.NETWORK)
                ? 100 * sample / size.networkKbps()
                : sample / share(metric, present, size);
    }

    /** How much of the present size another has. */
    public static double share(Metric metric, Size present, Size size) {
        if (metric.equals(Metric.CPU)) {
            return (double) size.cores() / present.cores();
        }
        return metric.equals(Metric.MEMORY)
                ? size.memoryGb() / present.memoryGb()
                : metric.equals(Metric.DISK) ? size.diskShare() : size.networkKbps() / present.networkKbps();
    }

    /** The latest known change of size, by Fallow or by anyone. Percentages from before it are of another size. */
    static @Nullable Instant resizedAt(Situation situation) {
        Instant byFallow = situation.pastWork().sizes().resizedAt();
        return byFallow == null
                ? situation.track().adjustedAt()
                : Times.later(byFallow, situation.track().adjustedAt());
    }

    private static Oversize without(ConditionResult result) {
        return new Oversize(result, null, 0);
    }

    /** A stopped machine wastes nothing, so only a policy that could resize it now takes an interest. */
    private static Optional<Reason> whyNot(Policy policy, Situation situation, Sizing sizing) {
        Resource machine = situation.resource();
        if (machine.usage().power() != PowerState.RUNNING && !policy.acts()) {
            return Optional.of(ReasonCode.POWER.of("Not running"));
        }
        if (machine.hasGpu() || PrometheusHistory.reports(situation, Metric.GPU)) {
            return Optional.of(Reason.valueOf("A machine with a GPU is not resized"));
        }
        return sizing.smaller().isEmpty() && !sizing.unknown()
                ? Optional.of(Reason.valueOf(sizing.why()))
                : Optional.empty();
    }

    /** It ends at the first metric that rules out every size, since most machines need theirs. */
    private static Map<Metric, Peak> peaks(
            Condition.Oversized condition, Sizing sizing, Situation situation, Instant now) {
        Instant oldest = Times.later(
                Times.later(now.minus(condition.over().multipliedBy(PERIODS_REMEMBERED)), now.minus(WorkRecord.KEPT)),
                resizedAt(situation));
        Size present = sizing.present();
        Map<Metric, Peak> peaks = new LinkedHashMap<>();
        for (Metric metric : PeakDemand.METRICS) {
            double bearable = present == null
                    ? MOST_USE
                    : sizing.smaller().stream()
                            .mapToDouble(size -> bearable(metric, present, size))
                            .max()
                            .orElse(0);
            Optional<Peak> peak = Stream.concat(
                            PeakDemand.sources(metric, situation).stream()
                                    .flatMap(series -> PeakDemand.highest(
                                            metric, series, TimeSeries.slotOf(oldest), TimeSeries.slotOf(now), bearable)
                                            .stream()),
                            situation.pastWork().sizes().peaks().stream()
                                    .filter(old -> old.metric().equals(metric.name())
                                            && !old.at().isBefore(oldest)))
                    .max(Comparator.comparing(Peak::value));
            peak.ifPresent(found -> peaks.put(metric, found));
            if (peak.isPresent() && peak.get().value() > bearable) {
                break;
            }
        }
        return peaks;
    }

    /** The highest sample that a size can carry. What a size does not reduce sets no limit. */
    private static double bearable(Metric metric, Size present, Size size) {
        if (share(metric, present, size) >= 1) {
            return Double.MAX_VALUE;
        }
        return (metric.equals(Metric.MEMORY) ? MOST_MEMORY_USE : MOST_USE) / use(metric, 1, present, size);
    }

    private static List<Size> fitting(Sizing sizing, Map<Metric, Peak> peaks) {
        Size present = requireNonNull(sizing.present());
        return sizing.smaller().stream()
                .filter(size -> sizing.savedBy(size).orElse(1) > 0)
                .filter(size -> peaks.entrySet().stream()
                        .allMatch(peak -> peak.getValue().value() <= bearable(peak.getKey(), present, size)))
                .toList();
    }

    private static Reason whyNoneFits(Sizing sizing, Size present, Map<Metric, Peak> peaks) {
        Size largest = Collections.max(
                sizing.smaller(), Comparator.comparing(Size::cores).thenComparing(Size::memoryGb));
        return peaks.entrySet().stream()
                .filter(peak -> peak.getValue().value() > bearable(peak.getKey(), present, largest))
                .findFirst()
                .map(peak -> ReasonCode.NEEDS_ITS_SIZE.of(
                        peak.getKey().label(),
                        peak.getKey().say(peak.getValue().value()),
                        peak.getValue().at()))
                .orElse(Reason.valueOf("No smaller size that would fit it costs less"));
    }
}
