package dev.fallow.rules;

import static java.util.Objects.requireNonNull;

import dev.fallow.model.Span;
import dev.fallow.model.Truth;
import dev.fallow.model.booking.Booking;
import dev.fallow.model.finding.Reason;
import dev.fallow.model.finding.ReasonCode;
import dev.fallow.model.finding.Status;
import dev.fallow.model.finding.Verdict;
import dev.fallow.model.money.Money;
import dev.fallow.model.money.Waste;
import dev.fallow.model.resource.Action;
import dev.fallow.model.resource.ActionPlan;
import dev.fallow.model.resource.Caution;
import dev.fallow.model.resource.Member;
import dev.fallow.model.resource.PowerState;
import dev.fallow.model.resource.Resource;
import dev.fallow.model.sizing.Sizing;
import dev.fallow.model.telemetry.AgentState;
import dev.fallow.model.telemetry.Metric;
import dev.fallow.model.telemetry.MetricHistory;
import dev.fallow.model.telemetry.PrometheusHistory;
import dev.fallow.model.telemetry.Situation;
import dev.fallow.policy.Condition;
import dev.fallow.policy.Policy;
import dev.fallow.policy.Schedule;
import dev.fallow.rules.condition.ConditionResult;
import dev.fallow.rules.condition.Conditions;
import dev.fallow.rules.condition.Idleness;
import dev.fallow.rules.condition.LearnedHours;
import dev.fallow.rules.condition.Parking;
import dev.fallow.rules.condition.ScheduleWindow;
import dev.fallow.rules.condition.WorkHistory;
import dev.fallow.rules.guard.Guard;
import dev.fallow.rules.plan.DiskGrowth;
import dev.fallow.rules.plan.ResizePlan;
import dev.fallow.rules.plan.ScalingPlan;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Evaluates one policy on one resource: its conditions, the guard, and what the action would do and save. */
final class PolicyEvaluation {
    private static final Duration WHILE_WORKING = Duration.ofMinutes(5);

    private final Rulebook rulebook;
    private final Policy policy;
    private final Situation situation;
    private final Resource resource;
    private final Instant now;
    private final boolean projecting;
    /** A person's request for the policy's action, which takes the place of its conditions. */
    private final Optional<Booking> request;

    private final Map<Condition, ConditionResult> results = new LinkedHashMap<>();
    private final @Nullable Parking parking;
    private ResizePlan resize = ResizePlan.NONE;

    PolicyEvaluation(Rulebook rulebook, Policy policy, Situation situation, Instant now, boolean projecting) {
        this.projecting = projecting;
        this.rulebook = rulebook;
        this.policy = policy;
        this.situation = situation;
        this.resource = situation.resource();
        this.now = now;
        Conditions conditions = new Conditions(policy, situation, rulebook.exchange(), now, projecting);
        request = situation.demand().stop(now).filter(any -> Coverage.covers(rulebook, policy, resource, now));
        if (request.isEmpty()) {
            policy.when().forEach(condition -> results.put(condition, condition.accept(conditions)));
        }
        Condition.Idle idle = policy.idle().filter(Condition.Idle::learnsHours).orElse(null);
        ConditionResult quiet = idle == null ? null : results.get(idle);
        if (idle != null && quiet != null && quiet.isRipe() && resource.usage().power() == PowerState.RUNNING) {
            parking = Parking.judge(policy, idle, quiet, situation, now);
            results.put(idle, parking.result());
        } else {
            parking = null;
        }
    }

    /** Why the policy does not match. Empty when no condition is false. */
    Optional<Reason> against() {
        return ScheduleWindow.of(policy, resource, now)
                .filter(window -> request.isEmpty() && window.isWithinHeadStart(policy, situation, now))
                .map(window -> ReasonCode.HEAD_START.of(
                        window.span().until().atZone(window.schedule().zone())))
                .or(() -> evidence(Truth.FALSE).stream().findFirst());
    }

    Candidate candidate() {
        Guard guard = new Guard(rulebook, policy, situation, now);
        resize = policy.action() == Action.RESIZE ? ResizePlan.of(policy, situation, now) : ResizePlan.NONE;
        ScalingPlan scaling = policy.action() == Action.RESIZE
                ? resize.changes()
                : policy.action().adjusts()
                        ? ScalingPlan.of(rulebook, policy, situation, now)
                        : policy.action() == Action.GROW_DISK
                                ? DiskGrowth.of(rulebook, policy, situation, now)
                                : ScalingPlan.NONE;
        Stream<Reason> objections = Stream.concat(
                scaling.objections().stream(),
                results.values().stream().filter(ConditionResult::spared).map(ConditionResult::evidence));
        List<Guard.Hold> holds = policy.action() == Action.REPORT
                ? List.of()
                : Stream.concat(guard.holds().stream(), objections.map(objection -> new Guard.Hold(objection, null)))
                        .toList();
        List<Reason> unknowns = Stream.of(
                        Guard.doubts(situation, now).stream(),
                        policy.scope().doubt(resource).stream(),
                        guard.unknowns().stream(),
                        evidence(Truth.UNKNOWN).stream(),
                        unreadWork().stream(),
                        unlearnedHours().stream())
                .flatMap(some -> some)
                .distinct()
                .toList();
        // A projection is for the schedule's next closing, so work in progress now is irrelevant.
        Optional<Reason> work = projecting
                        && ScheduleWindow.of(policy, resource, now)
                                .filter(next -> !next.isOn(now))
                                .isPresent()
                ? Optional.empty()
                : work();
        List<Reason> supporting = Stream.of(
                        request.map(stop -> ReasonCode.STOP_REQUESTED.of(stop.by())).stream()
                                .toList(),
                        evidence(Truth.TRUE),
                        work.stream().toList(),
                        hiddenUse(),
                        scaling.evidence(),
                        AtStake.of(policy, resource)
                                .map(cost -> ReasonCode.AT_STAKE.of(
                                        requireNonNull(rulebook.exchange().forDisplay(cost, now))))
                                .stream()
                                .toList(),
                        resource.cautions(Caution.Type.NOTE, policy.action()).stream()
                                .map(Reason::valueOf)
                                .toList())
                .flatMap(List::stream)
                .toList();
        Optional<Instant> ripeAt = Stream.concat(
                        results.values().stream().flatMap(result -> Optional.ofNullable(result.ripeAt()).stream()),
                        work.map(any -> now.plus(WHILE_WORKING)).stream())
                .max(Comparator.naturalOrder());

        Status status;
        Reason reason;
        if (!unknowns.isEmpty()) {
            status = Status.UNKNOWN;
            reason = unknowns.get(0);
        } else if (!holds.isEmpty()) {
            status = Status.HELD;
            reason = holds.get(0).reason();
        } else {
            status = ripeAt.isPresent() ? Status.PENDING : Status.DUE;
            reason = Reason.all(supporting);
        }
        Instant recheckAt = Stream.concat(
                        ripeAt.stream(), holds.stream().flatMap(hold -> Optional.ofNullable(hold.until()).stream()))
                .min(Comparator.naturalOrder())
                .orElse(null);
        List<Reason> evidence = Stream.of(
                        supporting,
                        unknowns,
                        holds.stream().map(Guard.Hold::reason).toList(),
                        whyApproval().stream().toList())
                .flatMap(List::stream)
                .distinct()
                .toList();
        Optional<ScheduleWindow> window = ScheduleWindow.of(policy, resource, now);
        Money saving = status == Status.DUE || status == Status.PENDING
                ? rulebook.exchange().forDisplay(saving(scaling, window), now)
                : null;
        // A machine is too large while it works too, although its resize must wait then.
        boolean ripe = policy.action() == Action.RESIZE
                ? results.values().stream().allMatch(ConditionResult::isRipe)
                : ripeAt.isEmpty();
        boolean wasting = policy.action().saves() && unknowns.isEmpty() && ripe && holds.size() == guard.protections();
        return new Candidate(
                policy,
                new Verdict(
                        policy.name(),
                        policy.version(),
                        policy.action(),
                        status,
                        reason,
                        evidence,
                        warnings(guard),
                        saving,
                        saving == null ? null : share(window),
                        null,
                        recheckAt,
                        plan(scaling, window, status),
                        wasting ? new Waste(wholeSaving(scaling), !holds.isEmpty()) : null),
                policy.action().adjusts() && policy.action() != Action.RESIZE && scaling.isEmpty(),
                !guard.holds().isEmpty());
    }

    /**
     * The work that a schedule waits for. Missing metrics do not count as work, and no policy can override a running
     * job.
     */
    private Optional<Reason> work() {
        if (policy.action() == Action.RESIZE) {
            return Optional.ofNullable(resize.waitsFor());
        }
        Optional<Reason> job = Optional.ofNullable(resource.usage().work())
                .map(Reason::valueOf)
                .filter(any ->
                        policy.action() == Action.STOP && policy.schedule().isPresent());
        return job.or(() -> request.isEmpty() && policy.waitsForWork(resource.kind())
                        ? Idleness.work(Condition.Idle.usual(Policy.LATELY), situation, now)
                        : Optional.empty())
                .map(ReasonCode.WAITS_FOR_WORK::of);
    }

    /**
     * A schedule that waits for work cannot act when the metrics could not be read. Its notice can still go out early.
     */
    private Optional<Reason> unreadWork() {
        return request.isEmpty()
                        && policy.waitsForWork(resource.kind())
                        && results.values().stream().allMatch(ConditionResult::isRipe)
                ? situation.history().whyNotRead().or(PrometheusHistory.of(situation)::whyNotRead)
                : Optional.empty();
    }

    /**
     * Why quiet metrics are too little to act on without a person. A schedule and a request do not rely on them, and a
     * policy that calls machines disposable accepts their loss. Repeating a stop that the cloud ended needs no second approval.
     */
    private List<Reason> hiddenUse() {
        boolean reliesOnMetrics = policy.schedule().isEmpty()
                && results.keySet().stream()
                        .anyMatch(condition ->
                                condition instanceof Condition.Idle || condition instanceof Condition.Threshold);
        boolean repeats =
                results.values().stream().anyMatch(result -> result.evidence().code() == ReasonCode.RESTARTED_BY_CLOUD);
        return reliesOnMetrics && !repeats && (policy.action() == Action.STOP || policy.destroys(resource.kind()))
                ? resource.cautions(Caution.Type.HIDES_LIGHT_USE, policy.action()).stream()
                        .map(ReasonCode.LIGHT_USE_HIDDEN::of)
                        .toList()
                : List.of();
    }

    /** A requested stop waits for the history from which its start is planned. */
    private Optional<Reason> unlearnedHours() {
        if (request.isEmpty()
                || !policy.startsBeforeWork()
                || resource.usage().power() != PowerState.RUNNING
                || resource.kind().metrics().isEmpty()) {
            return Optional.empty();
        }
        MetricHistory history = situation.history();
        return history.fetched() == null
                ? history.whyNotRead().or(() -> Optional.of(ReasonCode.NO_DATA_READ.of(Metric.CPU.label())))
                : WorkHistory.stillLoading(situation, now);
    }

    private Optional<Reason> whyApproval() {
        // A machine is often resized while it is stopped, and costs nothing.
        Sizing sizing = policy.action() == Action.RESIZE ? resource.capacity().sizing() : null;
        Money cost = sizing == null ? resource.monthlyCost() : sizing.costWhileRunning(resource);
        return Optional.ofNullable(policy.approveAbove())
                .flatMap(limit -> limit.whyApproval(cost, rulebook.exchange(), now));
    }

    private List<Reason> warnings(Guard guard) {
        Optional<Reason> badTag = policy.schedule()
                .filter(condition -> condition.pick(resource).isEmpty())
                .flatMap(condition ->
                        condition.tagged(resource).map(value -> ScheduleWindow.unknownSchedule(condition, value)));
        return Stream.concat(guard.warnings().stream(), badTag.stream()).toList();
    }

    private ActionPlan plan(ScalingPlan scaling, Optional<ScheduleWindow> window, Status status) {
        List<String> losses = new ArrayList<>(resource.cautions(Caution.Type.LOSS, policy.action()));
        if (policy.shrinks(resource.kind())) {
            losses.add("The machines that are removed, with their disks");
        }
        AgentState agent = situation.guest().agent();
        if (policy.action() == Action.STOP
                && agent != null
                && agent.report().jupyter() != null
                && agent.report().jupyter().kernels() > 0
                // The driver of a machine that is made for notebooks has already said so.
                && losses.stream().noneMatch(loss -> loss.contains("kernel"))) {
            losses.add("The memory of its open notebook kernels");
        }
        if (policy.action() == Action.RESIZE) {
            losses.add(ResizePlan.LOSS);
        }
        if (policy.action() == Action.GROW_DISK) {
            losses.add("The disk's present size, since a disk cannot shrink");
        }
        long deletes = policy.action() == Action.DELETE
                ? 1
                : policy.destroys(resource.kind()) ? scaling.mostRemoved(resource) : 0;
        boolean imminent = status == Status.PENDING
                && (window.isPresent() || policy.action() == Action.RESIZE)
                && results.entrySet().stream()
                        .allMatch(entry -> entry.getKey() instanceof Condition.Scheduled
                                || entry.getValue().isRipe());
        return new ActionPlan(
                scaling.adjustments(),
                scaling.removals(),
                deletes,
                losses,
                window.map(ScheduleWindow::span).orElse(null),
                restoreAt(window),
                restoresEarly() ? true : null,
                imminent,
                null);
    }

    private boolean restoresEarly() {
        return policy.restores()
                && !policy.raises(resource.kind())
                && !rulebook.policies().environmentsOf(resource).isEmpty();
    }

    /** A machine that its owner had already shut down is not started again. */
    private @Nullable Instant restoreAt(Optional<ScheduleWindow> window) {
        if (!policy.restores()
                || (policy.action() == Action.STOP && resource.usage().power() != PowerState.RUNNING)) {
            return null;
        }
        if (parking != null) {
            return parking.startAt();
        }
        if (request.isPresent() && policy.startsBeforeWork()) {
            return new LearnedHours(policy.idle().orElseThrow(), situation, now)
                    .nextStart(now)
                    .orElse(null);
        }
        Schedule named = policy.restoreAt();
        return named != null
                ? named.nextOpening(now)
                : window.map(ScheduleWindow::span).map(Span::until).orElse(null);
    }

    /** The monthly cost that the action would end. */
    private @Nullable Money wholeSaving(ScalingPlan scaling) {
        Money running = resource.runningCost();
        return switch (policy.action()) {
            case DELETE -> resource.monthlyCost();
            case STOP, CANCEL -> running;
            case RESIZE -> resize.saving();
            case SCALE -> running == null ? null : running.times(scaledShare(scaling, running));
            case REPORT, GROW_DISK, SET_IDLE_SHUTDOWN, START, PUT_BACK, RECREATE -> null;
        };
    }

    private @Nullable Money saving(ScalingPlan scaling, Optional<ScheduleWindow> window) {
        Money whole = wholeSaving(scaling);
        Double share = share(window);
        return whole == null || share == null ? null : whole.times(share);
    }

    /** How much of the time the action would be in force. A schedule saves only for its share of the month. */
    private @Nullable Double share(Optional<ScheduleWindow> window) {
        if (policy.action() == Action.RESIZE || policy.action() == Action.DELETE || policy.action() == Action.CANCEL) {
            return 1.0;
        }
        if (policy.startsBeforeWork() && resource.usage().power() == PowerState.RUNNING) {
            // Its hours are worked out only once it has been quiet for the whole period.
            return parking == null ? null : parking.stoppedShare();
        }
        return ScheduleWindow.shareInForce(policy, window, now);
    }

    private double scaledShare(ScalingPlan scaling, Money running) {
        if (scaling.removals().isEmpty() || running.amount().signum() == 0) {
            return (double) scaling.shed() / Math.max(1, resource.capacity().nodes());
        }
        return Member.cost(scaling.removals()) / Member.cost(resource.capacity().members());
    }

    private List<Reason> evidence(Truth truth) {
        return results.values().stream()
                .filter(result -> result.truth() == truth)
                .map(ConditionResult::evidence)
                .toList();
    }
}
