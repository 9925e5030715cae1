package dev.fallow.rules.plan;

import static java.util.Objects.requireNonNull;

import dev.fallow.model.finding.Reason;
import dev.fallow.model.finding.ReasonCode;
import dev.fallow.model.finding.Verdict;
import dev.fallow.model.money.Money;
import dev.fallow.model.resource.Adjustment;
import dev.fallow.model.resource.PowerState;
import dev.fallow.model.resource.Resource;
import dev.fallow.model.sizing.Size;
import dev.fallow.model.sizing.Sizing;
import dev.fallow.model.telemetry.Metric;
import dev.fallow.model.telemetry.Situation;
import dev.fallow.model.telemetry.TimeSeries;
import dev.fallow.policy.Condition;
import dev.fallow.policy.Policy;
import dev.fallow.rules.condition.Activity;
import dev.fallow.rules.condition.Idleness;
import dev.fallow.rules.sizing.Oversize;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * What {@code resize} would do to one machine.
 *
 * @param saving in a month in which it runs as much as it has lately
 * @param waitsFor why it cannot be restarted now
 */
public record ResizePlan(
        ScalingPlan changes,
        @Nullable Money saving,
        @Nullable Reason waitsFor) {
    public static final ResizePlan NONE = new ResizePlan(ScalingPlan.NONE, null, null);

    public static final String LOSS = "What is in memory or on its temporary disk, if it is running";

    private static final double BACKGROUND_MARGIN = 1.25;

    public static ResizePlan of(Policy policy, Situation situation, Instant now) {
        Resource machine = situation.resource();
        Oversize oversize =
                Oversize.judge(Condition.Oversized.among(policy.when()).orElseThrow(), policy, situation, now);
        Size target = oversize.target();
        Sizing sizing = machine.capacity().sizing();
        if (target == null || sizing == null) {
            return NONE;
        }
        List<Adjustment> adjustments = new TreeMap<>(
                        requireNonNull(sizing.present()).settings())
                .entrySet().stream()
                        .map(present -> new Adjustment(
                                present.getKey(),
                                present.getValue(),
                                requireNonNull(target.settings().get(present.getKey()))))
                        .filter(adjustment -> adjustment.from() != adjustment.to())
                        .toList();
        Money cost = sizing.costWhileRunning(machine);
        OptionalDouble saved = sizing.savedBy(target);
        OptionalDouble background = background(situation, now);
        List<Reason> evidence = new ArrayList<>();
        if (cost != null && cost.basis() == Money.Basis.COMMITMENT) {
            evidence.add(ReasonCode.RESIZE_SAVES_NO_CASH.of());
        }
        if (background.isPresent() && !sizing.onlyWhileStopped() && !policy.force()) {
            evidence.add(ReasonCode.RESIZE_INTERRUPTS_BACKGROUND.of());
        }
        return new ResizePlan(
                new ScalingPlan(adjustments, List.of(), List.of(), evidence, 0),
                cost == null || saved.isEmpty() ? null : cost.times(saved.getAsDouble() * oversize.runningShare()),
                policy.acts() ? whyNotNow(policy, sizing, background, situation, now) : null);
    }

    /**
     * The usual CPU of a large machine that never falls below half a core, and yet stays under 10%. By the usual limits
     * it is never idle, so its quiet times are those at which it does no more than this.
     */
    private static OptionalDouble background(Situation situation, Instant now) {
        TimeSeries cpu = situation.history().of(Metric.CPU);
        double[] week = LongStream.range(TimeSeries.slotOf(now.minus(Duration.ofDays(7))), TimeSeries.slotOf(now))
                .mapToDouble(cpu::at)
                .filter(sample -> !Double.isNaN(sample))
                .sorted()
                .toArray();
        double workLevel = new Activity(Condition.Idle.usual(Policy.LATELY), Policy.LATELY, situation, now)
                .limits()
                .getOrDefault(Metric.CPU, Metric.CPU.workLevel());
        return week.length > 0 && week[week.length / 100] >= workLevel && week[week.length / 2] < Metric.CPU.workLevel()
                ? OptionalDouble.of(week[week.length / 2])
                : OptionalDouble.empty();
    }

    /** Whether a resize is put off until the machine is stopped or quiet. */
    public static boolean waitsForRestart(Verdict verdict) {
        return verdict.reasons().stream()
                .map(Reason::code)
                .anyMatch(
                        code -> code == ReasonCode.RESIZE_WAITS_FOR_STOP || code == ReasonCode.RESIZE_WAITS_FOR_QUIET);
    }

    private static @Nullable Reason whyNotNow(
            Policy policy, Sizing sizing, OptionalDouble background, Situation situation, Instant now) {
        PowerState power = situation.resource().usage().power();
        if (power == PowerState.STOPPED || power == PowerState.POWERED_OFF) {
            return null;
        }
        if (sizing.onlyWhileStopped()) {
            return ReasonCode.RESIZE_WAITS_FOR_STOP.of();
        }
        Map<Metric, Double> limits = background.isEmpty()
                ? Map.of()
                : Map.of(Metric.CPU, Math.min(Metric.CPU.workLevel(), background.getAsDouble() * BACKGROUND_MARGIN));
        boolean mayRestart = power == PowerState.RUNNING
                && (policy.force()
                        || Idleness.judge(new Condition.Idle(Policy.LATELY, limits, false), situation, now)
                                .isRipe());
        return mayRestart ? null : ReasonCode.RESIZE_WAITS_FOR_QUIET.of(Policy.LATELY);
    }
}
