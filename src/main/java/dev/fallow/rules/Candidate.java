package dev.fallow.rules;

import static java.util.Objects.requireNonNullElse;

import dev.fallow.model.finding.Mode;
import dev.fallow.model.finding.Reason;
import dev.fallow.model.finding.ReasonCode;
import dev.fallow.model.finding.Status;
import dev.fallow.model.finding.Verdict;
import dev.fallow.model.money.Money;
import dev.fallow.model.resource.Action;
import dev.fallow.policy.Policy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A policy whose conditions are true or unknown for a resource.
 *
 * @param satisfied whether the resource is already as the policy wants it. The policy then has no finding, but still
 *     overrules a lower-ranked policy that would change the same setting, or the two would alternate for ever.
 * @param guarded whether the guard holds the resource
 */
record Candidate(Policy policy, Verdict verdict, boolean satisfied, boolean guarded) {
    /** Highest priority first, then a policy that may act before one that only observes, then the gentler action. */
    private static final Comparator<Candidate> PRECEDENCE = Comparator.comparingInt(
                    (Candidate candidate) -> -candidate.policy().priority())
            .thenComparing(candidate -> !candidate.policy().mode().acts())
            .thenComparingInt(candidate -> harshness(candidate.policy().action()))
            .thenComparing(
                    candidate -> -requireNonNullElse(candidate.policy().change().to(), Long.MAX_VALUE))
            .thenComparing(
                    candidate -> -requireNonNullElse(candidate.policy().change().max(), Long.MAX_VALUE))
            .thenComparing(candidate -> requireNonNullElse(
                            candidate.policy().change().idleTime(),
                            requireNonNullElse(candidate.policy().change().idleShutdown(), Duration.ZERO))
                    .negated())
            // Compared before the status, so that a cautious policy that is unknown or not yet due still overrules a
            // bolder one.
            .thenComparing(candidate -> candidate.policy().mode() == Mode.ENFORCE
                    || candidate.policy().mode() == Mode.OBSERVE)
            .thenComparing(candidate -> candidate.verdict().plan().deletes() > 0
                    ? candidate.policy().grace().negated()
                    : Duration.ZERO)
            // Snoozing one policy must not let the next policy act on the resource.
            .thenComparing(candidate -> !candidate.guarded())
            .thenComparingInt(candidate -> distanceFromActing(candidate.verdict()))
            .thenComparing(candidate -> !candidate.comesBack())
            .thenComparing(candidate -> candidate.policy().grace().negated())
            .thenComparing(candidate -> candidate.policy().name());

    private static int harshness(Action action) {
        return switch (action) {
            case REPORT -> 0;
            case GROW_DISK -> 1;
            case SET_IDLE_SHUTDOWN -> 2;
            case SCALE -> 3;
            case STOP -> 4;
            case RESIZE -> 5;
            case CANCEL -> 6;
            case DELETE -> 7;
            case START, PUT_BACK, RECREATE -> throw new IllegalArgumentException("No policy can " + action);
        };
    }

    private static int distanceFromActing(Verdict verdict) {
        return switch (verdict.isAnnounceable() ? Status.DUE : verdict.status()) {
            case DUE -> 0;
            case PENDING -> 1;
            case HELD -> 2;
            case UNKNOWN -> 3;
        };
    }

    /** Picks one policy for each change, so that two never conflict or count the same saving twice. */
    static List<Verdict> settle(List<Candidate> candidates) {
        List<Candidate> winners = new ArrayList<>();
        List<Verdict> verdicts = new ArrayList<>();
        for (Candidate candidate : candidates.stream().sorted(PRECEDENCE).toList()) {
            Optional<Candidate> winner =
                    winners.stream().filter(above -> above.overrules(candidate)).findFirst();
            if (winner.isEmpty()) {
                winners.add(candidate);
            }
            if (!candidate.satisfied) {
                verdicts.add(winner.map(candidate::overruledBy).orElseGet(() -> candidate.besides(winners)));
            }
        }
        return verdicts;
    }

    /** A machine that is stopped for part of the time can be resized too. One that is stopped for good need not be. */
    private boolean makesPointless(Candidate resize) {
        Status mine = verdict.status();
        if (resize.policy.acts()) {
            return mine == Status.DUE && !policy.restores();
        }
        return (mine == Status.DUE || mine == Status.PENDING) ? !policy.restores() : mine == resize.verdict.status();
    }

    /** A resize saves only while the machine runs. Its history shows no stops that a policy has only proposed. */
    private Verdict besides(List<Candidate> winners) {
        Money saving = verdict.monthlySaving();
        double running = winners.stream()
                .filter(stop -> stop.policy.action() == Action.STOP && !stop.policy.acts())
                .mapToDouble(stop -> 1 - requireNonNullElse(stop.verdict.share(), 0.0))
                .min()
                .orElse(1);
        return policy.action() != Action.RESIZE || saving == null || running == 1
                ? verdict
                : verdict.saving(saving.times(running));
    }

    private boolean comesBack() {
        return policy.startsBeforeWork() ? policy.acts() && verdict.plan().restoreAt() != null : policy.restores();
    }

    private boolean overrules(Candidate lesser) {
        Action mine = policy.action();
        Action theirs = lesser.policy.action();
        if (theirs == Action.REPORT) {
            return false;
        }
        if (mine == Action.REPORT) {
            // A report in observe or notify mode overrules nothing, unless it has a higher priority.
            return policy.mode().acts() || policy.priority() > lesser.policy.priority();
        }
        if ((mine == Action.RESIZE) != (theirs == Action.RESIZE)) {
            return mine == Action.STOP && makesPointless(lesser);
        }
        if (mine.adjusts() && mine == theirs) {
            return satisfied
                    ? policy.change().contradicts(lesser.policy.change())
                    : policy.change().overlaps(lesser.policy.change());
        }
        // An idle timer or a disk's size does not conflict with stopping, scaling or deleting.
        return !satisfied && (mine == theirs || (mine.saves() && theirs.saves()));
    }

    private Verdict overruledBy(Candidate winner) {
        Reason why = ReasonCode.OVERRULED.of(winner.policy.name());
        boolean held =
                (policy.action() != winner.policy.action() || !policy.change().equals(winner.policy.change()))
                        && verdict.status() != Status.UNKNOWN;
        return new Verdict(
                verdict.policy(),
                verdict.policyVersion(),
                verdict.action(),
                held ? Status.HELD : verdict.status(),
                held ? why : verdict.summary(),
                Stream.concat(verdict.reasons().stream(), Stream.of(why)).toList(),
                List.of(),
                held ? null : verdict.monthlySaving(),
                held ? null : verdict.share(),
                winner.policy.name(),
                verdict.recheckAt(),
                verdict.plan(),
                null);
    }
}
