package dev.fallow.rules.condition;

import dev.fallow.model.Span;
import dev.fallow.model.finding.Reason;
import dev.fallow.model.finding.ReasonCode;
import dev.fallow.model.resource.Caution;
import dev.fallow.model.resource.Kind;
import dev.fallow.model.resource.Member;
import dev.fallow.model.resource.Resource;
import dev.fallow.model.telemetry.AgentReport;
import dev.fallow.model.telemetry.AgentState;
import dev.fallow.model.telemetry.Metric;
import dev.fallow.model.telemetry.MetricHistory;
import dev.fallow.model.telemetry.PrometheusHistory;
import dev.fallow.model.telemetry.Situation;
import dev.fallow.model.telemetry.TimeSeries;
import dev.fallow.policy.Condition;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A resource is idle when nothing in the period shows work: no job, no person, and nothing in its metrics. */
public final class Idleness {
    private Idleness() {}

    public static ConditionResult judge(Condition.Idle idle, Situation situation, Instant now) {
        Resource resource = situation.resource();
        if (resource.kind().is(Kind.Trait.HAS_MEMBERS)) {
            return ofMembers(idle, situation, now);
        }
        Activity activity = new Activity(idle, idle.period(), situation, now);
        Optional<Reason> work = Optional.ofNullable(resource.usage().work())
                .map(Reason::valueOf)
                .or(() -> use(idle, situation, now))
                .or(activity::latestWork);
        if (work.isPresent()) {
            return ConditionResult.fails(ReasonCode.IN_USE.of(work.get()));
        }
        Optional<Reason> doubt = blindness(situation, now)
                .or(() -> activity.undecided().map(ReasonCode.MAY_HAVE_STARTED_WORK::of))
                .or(() -> activity.windows().stream()
                        .flatMap(window -> window.flaw(now).stream())
                        .findFirst());
        if (doubt.isPresent()) {
            return ConditionResult.unknown(doubt.get());
        }
        if (activity.windows().isEmpty()) {
            return Conditions.lasting(ReasonCode.NO_JOB.of(), idle.period(), situation, now);
        }
        MetricWindow shortest = Collections.max(activity.windows(), Comparator.comparing(MetricWindow::first));
        if (!shortest.isWhole()) {
            return ConditionResult.notYet(
                    ReasonCode.IDLE_SINCE.of(TimeSeries.startOf(shortest.first()), activity.peaks(), idle.period()),
                    shortest.wholeAt(now));
        }
        return idle.rhythm() && resource.kind().is(Kind.Trait.POWERED)
                ? new RecurringWork(idle, activity, situation, now).judge()
                : ConditionResult.holds(ReasonCode.IDLE.of(idle.period(), activity.peaks()));
    }

    /** Any sign that it is at work, or may have just begun. */
    public static Optional<Reason> work(Condition.Idle idle, Situation situation, Instant now) {
        Map<Metric, Double> limits = new HashMap<>(idle.limits());
        situation
                .resource()
                .kind()
                .ignoredBySchedules()
                .forEach(metric -> limits.put(metric, Double.POSITIVE_INFINITY));
        Activity activity =
                new Activity(new Condition.Idle(idle.period(), limits, false), idle.period(), situation, now);
        return use(idle, situation, now).or(activity::latestWork).or(activity::undecided);
    }

    /** Whether the resource worked after that time, or part of the time since has no history. */
    public static boolean mayHaveWorkedSince(Instant since, Condition.Idle idle, Situation situation, Instant now) {
        if (situation.resource().kind().is(Kind.Trait.HAS_MEMBERS)) {
            return situation.resource().capacity().members().stream()
                    .anyMatch(member -> mayHaveWorkedSince(since, idle, situation.of(member), now));
        }
        Span fetched = situation.history().fetched();
        AgentState agent = situation.guest().agent();
        return (fetched != null && fetched.from().isAfter(since))
                || resumesAfterAGap(situation.history().of(Metric.CPU), since)
                || (agent != null && agent.use() != null && agent.use().at().isAfter(since))
                || new Activity(idle, idle.period(), situation, now).work(TimeSeries.slotOf(since)).length > 0;
    }

    /** A machine that never gives samples has no gap, or it would be announced again for ever. */
    private static boolean resumesAfterAGap(TimeSeries cpu, Instant since) {
        long last = TimeSeries.slotOf(since);
        for (long slot = last; slot < cpu.endSlot(); slot++) {
            if (!Float.isNaN(cpu.at(slot))) {
                if (TimeSeries.SLOT.multipliedBy(slot - last).compareTo(MetricHistory.STALE) > 0) {
                    return true;
                }
                last = slot;
            }
        }
        return false;
    }

    /** Why work could go undetected. A working agent covers what the cloud's metrics leave out. */
    static Optional<Reason> blindness(Situation situation, Instant now) {
        Optional<Reason> unread = PrometheusHistory.of(situation).whyNotRead();
        if (unread.isPresent()) {
            return unread;
        }
        Optional<Reason> unmeasured = unmeasured(situation).map(Reason::valueOf);
        AgentState agent = situation.guest().agent();
        if (agent == null) {
            return unmeasured.or(() -> situation
                    .membersSeenInto()
                    .flatMap(member ->
                            blindness(member, now)
                                    .map(why -> ReasonCode.OF_MEMBER.of(
                                            member.resource().name(), why))
                                    .stream())
                    .findFirst());
        }
        if (agent.at().plus(AgentState.SILENCE).isBefore(now)) {
            return Optional.of(ReasonCode.AGENT_SILENT.of(agent.at()));
        }
        AgentReport.Gpu gpu = agent.report().gpu();
        boolean gpuUnseen = situation.resource().hasGpu() && gpu != null && gpu.count() == 0;
        return agent.blindness()
                .or(() -> gpuUnseen ? Optional.of(ReasonCode.AGENT_CANNOT_READ_GPU.of()) : Optional.empty());
    }

    /** What neither the cloud nor Prometheus measures of it. */
    public static Optional<String> unmeasured(Situation situation) {
        return situation.resource().cautions(Caution.Type.UNMEASURED).stream()
                .findFirst()
                .filter(any -> !isOnlyItsGpuUnmeasured(situation.resource())
                        || !PrometheusHistory.reports(situation, Metric.GPU));
    }

    private static Optional<Reason> use(Condition.Idle idle, Situation situation, Instant now) {
        AgentState agent = situation.guest().agent();
        return Optional.ofNullable(agent == null ? null : agent.use())
                // However short the period, what the latest report showed still counts.
                .filter(use -> !use.at()
                        .plus(Collections.max(List.of(idle.period(), AgentState.SILENCE)))
                        .isBefore(now))
                .map(use -> ReasonCode.USED.of(use.sign(), use.at()))
                .or(() -> situation
                        .membersSeenInto()
                        .flatMap(member -> use(idle, member, now)
                                .map(sign -> ReasonCode.USED_ON_MEMBER.of(
                                        sign, member.resource().name()))
                                .stream())
                        .findFirst());
    }

    private static ConditionResult ofMembers(Condition.Idle idle, Situation situation, Instant now) {
        List<Member> members = situation.resource().capacity().members();
        if (members.isEmpty()) {
            return situation.resource().cautions(Caution.Type.UNMEASURED).stream()
                    .findFirst()
                    .map(Reason::valueOf)
                    .map(ConditionResult::unknown)
                    .orElse(ConditionResult.fails(ReasonCode.NO_RUNNING_MEMBER.of()));
        }
        ConditionResult weakest = members.stream()
                .map(member -> {
                    ConditionResult own = judge(idle.plain(), situation.of(member), now);
                    return new ConditionResult(
                            own.truth(), ReasonCode.OF_MEMBER.of(member.name(), own.evidence()), own.ripeAt(), false);
                })
                .min(Comparator.comparing(ConditionResult::truth)
                        .thenComparing(ConditionResult::ripeAt, Comparator.nullsLast(Comparator.reverseOrder())))
                .orElseThrow();
        return weakest.isRipe() ? ConditionResult.holds(ReasonCode.MEMBERS_IDLE.of(idle.period())) : weakest;
    }

    /** A kind with no metrics of its own hides more than its GPU, such as people and their notebooks. */
    private static boolean isOnlyItsGpuUnmeasured(Resource resource) {
        return resource.hasGpu()
                && !resource.kind().metrics().isEmpty()
                && resource.cautions(Caution.Type.UNMEASURED).size() == 1;
    }
}
