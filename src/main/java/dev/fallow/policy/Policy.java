package dev.fallow.policy;

import dev.fallow.model.Truth;
import dev.fallow.model.finding.Address;
import dev.fallow.model.finding.Mode;
import dev.fallow.model.finding.Reason;
import dev.fallow.model.finding.ReasonCode;
import dev.fallow.model.money.Exchange;
import dev.fallow.model.resource.Action;
import dev.fallow.model.resource.Kind;
import dev.fallow.model.resource.Resource;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * @param version a digest of its definition, which layout and comments do not change
 * @param source the file and line
 * @param restores whether its action is taken back
 * @param restoreAt the schedule at whose opening that happens; null for the end of its own condition's schedule
 * @param force whether a schedule stops a machine whose metrics show work
 * @param allowsIac whether it may delete or resize what infrastructure code manages
 * @param approveAbove the monthly cost above which its action needs approval
 */
public record Policy(
        String name,
        String version,
        String source,
        Set<Kind> kinds,
        Scope scope,
        List<Condition> when,
        Action action,
        Change change,
        Mode mode,
        Duration grace,
        boolean restores,
        @Nullable Schedule restoreAt,
        boolean force,
        int priority,
        boolean allowsIac,
        Audience audience,
        @Nullable Duration maxSnooze,
        @Nullable CostLimit approveAbove) {

    /** How far back a machine's metrics are searched for work in progress. */
    public static final Duration LATELY = Duration.ofMinutes(30);

    /** @param approvers who may approve; empty means anyone who can run Fallow's commands */
    public record Audience(
            @Nullable Address channel,
            @Nullable String message,
            List<String> approvers,
            @Nullable Before before) {
        public static final Audience DEFAULT = new Audience(null, null, List.of(), null);

        public Audience asking(@Nullable Before webhook) {
            return new Audience(channel, message, approvers, webhook);
        }
    }

    /** The webhook that must agree to each action, and how long it has to answer. */
    public record Before(String webhook, Duration timeout) {}

    /** Also true when the answer depends on something that cannot be read. */
    public boolean mayCover(Resource resource) {
        return kinds.contains(resource.kind()) && scope.contains(resource) != Truth.FALSE;
    }

    /** As {@link #mayCover}, but also true where only a subscription's tag leaves the resource out. The policy can then still overrule others. */
    public boolean isJudgedOn(Resource resource) {
        return kinds.contains(resource.kind()) && scope.membership(resource) != Truth.FALSE;
    }

    /** Why its subscription's tags take a resource out of a policy that {@link #isJudgedOn} it. */
    public Optional<Reason> whySpared(Resource resource, Exchange exchange, Instant now) {
        Map<String, String> inherited = resource.protection().above().tags();
        if (inherited == null || inherited.isEmpty()) {
            return Optional.empty();
        }
        return scope.whyNot(resource)
                .or(() -> when.stream()
                        .filter(Condition.Expr.class::isInstance)
                        .map(Condition.Expr.class::cast)
                        .filter(expr -> expr.isEndedByInheritance(resource, exchange, now))
                        .findFirst()
                        .map(expr -> ReasonCode.EXPRESSION_FALSE.of(expr.expression())));
    }

    public Optional<Condition.Scheduled> schedule() {
        return Condition.Scheduled.among(when);
    }

    public Optional<Condition.DiskFull> diskFull() {
        return when.stream()
                .filter(Condition.DiskFull.class::isInstance)
                .map(Condition.DiskFull.class::cast)
                .findFirst();
    }

    public Optional<Condition.Idle> idle() {
        return when.stream()
                .filter(Condition.Idle.class::isInstance)
                .map(Condition.Idle.class::cast)
                .findFirst();
    }

    /** The same policy in enforce mode. */
    public Policy enforcing() {
        return new Policy(
                name,
                version,
                source,
                kinds,
                scope,
                when,
                action,
                change,
                Mode.ENFORCE,
                grace,
                restores,
                restoreAt,
                force,
                priority,
                allowsIac,
                audience,
                maxSnooze,
                approveAbove);
    }

    /** Whether what it stops is started again ahead of predicted work. */
    public boolean startsBeforeWork() {
        return idle().filter(Condition.Idle::learnsHours).isPresent();
    }

    public boolean acts() {
        return mode.acts() && action != Action.REPORT;
    }

    public boolean shrinks(Kind kind) {
        return action == Action.SCALE && kind.is(Kind.Trait.SHRINKS);
    }

    /** Whether its action on this kind is a delete, or counts as one. */
    public boolean destroys(Kind kind) {
        return action == Action.DELETE || (shrinks(kind) && !change.disposable());
    }

    /** Whether it raises a minimum, as a pre-warm does. All other scaling only lowers values. */
    public boolean raises(Kind kind) {
        return action == Action.SCALE
                && !kind.is(Kind.Trait.SHRINKS)
                && change.to() != null
                && change.to() > 0
                && schedule().filter(Condition.Scheduled::open).isPresent();
    }

    /** Whether a schedule's action waits until the whole resource is quiet. */
    public boolean waitsForWork(Kind kind) {
        return schedule().isPresent()
                && !force
                && (action == Action.STOP || (shrinks(kind) && !kind.is(Kind.Trait.HAS_MEMBERS)));
    }

    /** How much history it needs of this kind. */
    public Optional<Duration> window(Kind kind) {
        boolean looksForWork = waitsForWork(kind) || (shrinks(kind) && kind.is(Kind.Trait.HAS_MEMBERS));
        return Stream.concat(
                        when.stream().flatMap(condition -> condition.window().stream()),
                        looksForWork ? Stream.of(LATELY) : Stream.empty())
                .max(Comparator.naturalOrder());
    }
}
