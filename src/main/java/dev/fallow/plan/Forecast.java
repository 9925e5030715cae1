package dev.fallow.plan;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import com.google.common.collect.Streams;
import dev.fallow.engine.ReaderZone;
import dev.fallow.model.Span;
import dev.fallow.model.finding.Consent;
import dev.fallow.model.finding.Finding;
import dev.fallow.model.finding.Intent;
import dev.fallow.model.finding.Mode;
import dev.fallow.model.finding.Phase;
import dev.fallow.model.finding.Status;
import dev.fallow.model.finding.Verdict;
import dev.fallow.model.money.Money;
import dev.fallow.model.resource.Action;
import dev.fallow.model.resource.OwnerHint;
import dev.fallow.model.resource.Resource;
import dev.fallow.model.resource.ResourceRef;
import dev.fallow.model.telemetry.MetricHistory;
import dev.fallow.model.telemetry.Situation;
import dev.fallow.model.telemetry.TimeSeries;
import dev.fallow.policy.Policy;
import dev.fallow.policy.PolicySet;
import dev.fallow.requests.NextStep;
import dev.fallow.rules.AccountSettings;
import dev.fallow.rules.Decision;
import dev.fallow.rules.FindingLifecycle;
import dev.fallow.rules.Rulebook;
import dev.fallow.rules.Rules;
import dev.fallow.rules.condition.Activity;
import dev.fallow.rules.plan.ResizePlan;
import dev.fallow.rules.plan.RestoreDecision;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs one resource forward through the daemon's own rules, from one timer to the next. Notices are delivered at once, and
 * an action that waits for a person or for work is taken at its earliest time, with a note of what it waits for.
 */
final class Forecast {
    private static final String APPROVAL = "approval";

    /**
     * @param actions soonest first. One of a policy that does not act is listed when it first falls due.
     * @param unknown the verdicts that are unknown now
     * @param unknownLater each other policy's first unknown verdict, as when its schedule closes, if it has no action
     */
    record Result(List<PlannedAction> actions, List<Verdict> unknown, List<Verdict> unknownLater) {}

    private final AccountSettings accounts;
    private final ResourceState start;
    private final Span period;
    private final SimulatedResource simulated;
    private final @Nullable String owner;
    private final Map<String, Finding> findings = new HashMap<>();
    private final List<PlannedAction> actions = new ArrayList<>();
    private final List<Verdict> unknown = new ArrayList<>();
    private final Map<String, Verdict> unknownLater = new TreeMap<>();
    /** The policies that have acted, and are not expected to again before a restore. */
    private final Set<String> acted = new HashSet<>();
    /** The closings or openings for which each policy that does not act has been listed. */
    private final SetMultimap<String, Optional<Span>> observed = HashMultimap.create();

    private Rulebook rulebook;
    private boolean decidedOnce;

    Forecast(Rulebook rulebook, AccountSettings accounts, ResourceState start, Span period) {
        this.rulebook = rulebook;
        this.accounts = accounts;
        this.start = start;
        this.period = period;
        simulated = new SimulatedResource(start, rulebook.policies(), period.from());
        owner = accounts.owners().of(simulated.resource()).stream()
                .findFirst()
                .map(OwnerHint::value)
                .orElse(null);
        start.findings().forEach(finding -> findings.put(finding.policy(), finding));
    }

    /** @param horizon until when to follow a resource that no schedule changes; not before the end of the period */
    Result run(Instant horizon) {
        Intent underWay = start.underWay();
        Instant time =
                underWay == null ? period.from() : take(underWay.verdict(), Mode.ENFORCE, List.of(), period.from());
        while (time.isBefore(period.until())) {
            time = review(time);
        }
        if (horizon.isAfter(period.until())
                && !time.equals(Instant.MAX)
                && actions.stream().noneMatch(action -> action.action().restores())) {
            // A schedule repeats every week, so following it any further would only take time.
            PolicySet all = rulebook.policies();
            rulebook = rulebook.with(
                    all.keeping(policy -> policy.schedule().isEmpty() || policy.action() == Action.DELETE));
            while (time.isBefore(horizon)) {
                time = review(time);
            }
        }
        unknown.forEach(verdict -> unknownLater.remove(verdict.policy()));
        actions.forEach(action -> unknownLater.remove(action.policy()));
        return new Result(actions, unknown, List.copyOf(unknownLater.values()));
    }

    /** Does what the daemon would at this time, and returns when to look again. */
    private Instant review(Instant time) {
        simulated.beginBookings(time);
        Situation before = simulated.situationAt(time, rulebook.policies());
        RestoreDecision restore = RestoreDecision.judge(rulebook, before, time);
        simulated.owe(restore.remaining());
        Situation situation = before.owing(restore.remaining());
        Decision decision = Rules.decide(rulebook, situation, time);
        decision.verdicts().stream()
                .filter(verdict -> verdict.status() == Status.UNKNOWN && verdict.action() != Action.REPORT)
                .forEach(decidedOnce ? verdict -> unknownLater.putIfAbsent(verdict.policy(), verdict) : unknown::add);
        decidedOnce = true;
        findings.values()
                .removeIf(finding -> decision.of(finding.policy()).isEmpty()
                        || (!finding.stateSince().equals(simulated.stateSince())
                                && finding.verdict().action() != Action.RESIZE));
        List<Finding> open = decision.verdicts().stream()
                .map(verdict -> advance(verdict, time))
                .toList();
        List<Finding> due = open.stream()
                .filter(finding -> isDue(finding.verdict(), time) && !acted.contains(finding.policy()))
                .toList();
        due.stream().filter(finding -> !acts(finding)).forEach(finding -> observe(finding.verdict(), time));
        List<Finding> ready = due.stream()
                .filter(finding -> acts(finding) && hasWaited(requireNonNull(finding.consent()), time))
                .toList();

        Verdict restoring = accounts.enforces(simulated.resource().place()) ? restore.due() : null;
        Optional<Finding> first = ready.stream()
                .filter(finding -> restoring == null
                        || (finding.phase() == Phase.ACTING
                                && situation.restore().givesWay(restoring, finding.verdict())))
                .findFirst();
        if (first.isPresent()) {
            List<String> waits = waits(first.get());
            return take(first.get().verdict(), waits.contains(APPROVAL) ? Mode.APPROVE : Mode.ENFORCE, waits, time);
        }
        if (restoring != null) {
            return take(restoring, Mode.ENFORCE, List.of(), time);
        }
        if (decision.verdicts().stream()
                .noneMatch(verdict -> verdict.isRequested() && verdict.status() != Status.HELD)) {
            simulated.endStopRequests(time);
        }
        return Streams.concat(
                        Stream.ofNullable(decision.wakeAt()),
                        Stream.ofNullable(restore.wakeAt()),
                        simulated.bookingTimes(),
                        open.stream().flatMap(Forecast::timers),
                        idleTimes(situation, decision, time))
                .filter(time::isBefore)
                .min(Comparator.naturalOrder())
                .orElse(Instant.MAX);
    }

    private Finding advance(Verdict verdict, Instant time) {
        Resource resource = simulated.resource();
        Policy policy = policyOf(verdict);
        Finding before = findings.getOrDefault(
                policy.name(),
                new Finding(
                        policy.name(),
                        ResourceRef.of(resource),
                        owner,
                        simulated.stateSince(),
                        time,
                        verdict,
                        Phase.WATCHING,
                        null));
        Finding finding = FindingLifecycle.advance(before, verdict, policy, resource, accounts, time);
        Consent consent = finding.consent();
        if (consent != null && finding.phase() == Phase.NOTIFYING) {
            PolicySet policies = rulebook.policies();
            Consent delivered = FindingLifecycle.delivered(
                    consent,
                    owner != null || accounts.reaches(policy.audience().channel()),
                    policies.workingHours(ReaderZone.of(policies, resource, policy.name())),
                    time);
            finding = FindingLifecycle.advance(finding.with(delivered), verdict, policy, resource, accounts, time);
        }
        findings.put(policy.name(), finding);
        return finding;
    }

    private Policy policyOf(Verdict verdict) {
        return rulebook.policies().named(verdict.policy()).orElseThrow();
    }

    /** Nobody knows when work will end, so an action that waits for nothing else counts as due. */
    private static boolean isDue(Verdict verdict, Instant time) {
        Span occasion = verdict.plan().occasion();
        return verdict.overruledBy() == null
                && verdict.action() != Action.REPORT
                && (verdict.status() == Status.DUE
                        || (waitsOnlyForWork(verdict) && (occasion == null || occasion.contains(time))));
    }

    private static boolean waitsOnlyForWork(Verdict verdict) {
        return verdict.plan().imminent() && (NextStep.waitsForWork(verdict) || ResizePlan.waitsForRestart(verdict));
    }

    private static boolean acts(Finding finding) {
        Consent consent = finding.consent();
        return consent != null && consent.terms().acts();
    }

    private static boolean hasWaited(Consent consent, Instant time) {
        return Stream.concat(consent.graceEnds().stream(), Stream.ofNullable(consent.retryAt()))
                .noneMatch(time::isBefore);
    }

    /** Work does not end in a forecast, so there is no need to look for its end every few minutes. */
    private static Stream<Instant> timers(Finding finding) {
        Verdict verdict = finding.verdict();
        return FindingLifecycle.wakeAt(finding)
                .filter(at -> !waitsOnlyForWork(verdict) || !at.equals(verdict.recheckAt()));
    }

    /** When the latest work will have left each idle period. No timer marks that, because the daemon learns it from new samples. */
    private Stream<Instant> idleTimes(Situation situation, Decision decision, Instant time) {
        Resource resource = situation.resource();
        if (rulebook.policies().lookBack(resource).isEmpty()) {
            return Stream.empty();
        }
        List<Situation> parts = Stream.concat(
                        Stream.of(situation),
                        resource.capacity().members().stream().map(situation::of))
                .toList();
        return rulebook.policies().policies().stream()
                .filter(policy ->
                        policy.mayCover(resource) && decision.of(policy.name()).isEmpty())
                .flatMap(policy -> policy.idle().stream())
                .flatMap(idle -> parts.stream()
                        .flatMap(part -> Stream.concat(
                                new Activity(idle, idle.period(), part, time)
                                        .latestWorkAt().stream().map(slot -> slot.plus(TimeSeries.SLOT)),
                                Stream.ofNullable(part.guest().agent())
                                        .flatMap(agent -> Stream.ofNullable(agent.use())
                                                .map(use -> use.at().equals(agent.at()) ? Instant.MAX : use.at()))))
                        .max(Comparator.naturalOrder())
                        .filter(end -> !end.isAfter(time))
                        .map(end -> end.plus(idle.period()).plus(MetricHistory.SETTLING))
                        .stream());
    }

    private List<String> waits(Finding finding) {
        Consent consent = requireNonNull(finding.consent());
        Verdict verdict = finding.verdict();
        List<String> waits = new ArrayList<>();
        if (consent.needsApproval()) {
            waits.add(APPROVAL);
        }
        if (verdict.status() != Status.DUE) {
            waits.add(verdict.action() == Action.RESIZE ? "a time when it can be restarted" : "its work to end");
        }
        if (start.findings().stream()
                .anyMatch(stored -> stored.id().equals(finding.id()) && stored.phase() == Phase.NOTIFYING)) {
            waits.add("its notice to be delivered");
        }
        Optional.ofNullable(policyOf(verdict).audience().before())
                .ifPresent(before -> waits.add("webhook " + before.webhook() + " to agree"));
        if (simulated.isStale()) {
            waits.add("Fallow to see it again");
        }
        return waits;
    }

    private void observe(Verdict verdict, Instant time) {
        if (observed.put(verdict.policy(), Optional.ofNullable(verdict.plan().occasion()))) {
            Mode mode = policyOf(verdict).mode();
            actions.add(PlannedAction.of(
                    simulated.resource(),
                    verdict,
                    time,
                    mode.acts() ? Mode.NOTIFY : mode,
                    List.of(),
                    verdict.monthlySaving()));
        }
    }

    private Instant take(Verdict verdict, Mode mode, List<String> waits, Instant time) {
        Action action = verdict.action();
        Money saving = verdict.monthlySaving();
        if (action == Action.SCALE
                && start.situation().restore().owed().stream()
                        .anyMatch(owed -> owed.policy().equals(verdict.policy()))) {
            // It is scaled down now, so its present cost says nothing of what the next night saves.
            saving = simulated.lastTaken(action).map(Verdict::monthlySaving).orElse(null);
        }
        actions.add(PlannedAction.of(simulated.resource(), verdict, time, mode, waits, saving));
        if (action == Action.DELETE || action == Action.CANCEL) {
            return Instant.MAX;
        }
        simulated.apply(verdict, time);
        if (action.restores()) {
            acted.removeIf(name -> rulebook.policies()
                    .named(name)
                    .filter(policy -> policy.action() == Action.STOP || policy.action() == Action.SCALE)
                    .isPresent());
        } else {
            acted.add(verdict.policy());
        }
        findings.remove(verdict.policy());

        return time;
    }
}
