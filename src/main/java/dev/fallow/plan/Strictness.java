package dev.fallow.plan;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Comparators;
import dev.fallow.model.Span;
import dev.fallow.model.resource.Resource;
import dev.fallow.policy.Condition;
import dev.fallow.policy.CostLimit;
import dev.fallow.policy.OwnHours;
import dev.fallow.policy.Policy;
import dev.fallow.policy.Schedule;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Whether an edit certainly lets a policy do no more to a resource than before. A gate relies on it, so any change that cannot be shown to be tighter counts as looser. */
record Strictness(Resource resource, Span period) {
    boolean reachesNoFurther(Policy edited, Policy old) {
        return edited.action() == old.action()
                && edited.scope().isWithin(old.scope(), resource)
                && edited.change().equals(old.change())
                && edited.mode().compareTo(old.mode()) <= 0
                && (old.force() || !edited.force())
                && (old.allowsIac() || !edited.allowsIac())
                && asksAsOften(edited.approveAbove(), old.approveAbove())
                && waitOf(edited).compareTo(waitOf(old)) >= 0
                && old.when().stream().allMatch(was -> edited.when().stream().anyMatch(is -> implies(is, was)));
    }

    /** How long a policy's conditions and its grace make a resource wait. */
    private static Duration waitOf(Policy policy) {
        return policy.when().stream()
                .map(Condition::period)
                .reduce(Duration.ZERO, Comparators::max)
                .plus(policy.grace());
    }

    private static boolean asksAsOften(@Nullable CostLimit is, @Nullable CostLimit was) {
        return was == null
                || (is != null
                        && Objects.equals(is.currency(), was.currency())
                        && is.amount().compareTo(was.amount()) <= 0);
    }

    private boolean implies(Condition is, Condition was) {
        if (is.getClass() != was.getClass() || is.period().compareTo(was.period()) < 0) {
            return false;
        }
        if (is instanceof Condition.Idle idle && was instanceof Condition.Idle old) {
            // A limit that is left out depends on the machine's size, so it cannot be compared with a number.
            return idle.limits().keySet().equals(old.limits().keySet())
                    && idle.limits().entrySet().stream()
                            .allMatch(limit -> limit.getValue()
                                    <= requireNonNull(old.limits().get(limit.getKey())))
                    && (idle.rhythm() || !old.rhythm())
                    && idle.learnsHours() == old.learnsHours();
        }
        if (is instanceof Condition.Threshold threshold && was instanceof Condition.Threshold old) {
            // A longer period can bring an average or a percentile to either side of the limit.
            boolean holdsThroughout =
                    old.statistic() == (old.below() ? Condition.Statistic.MAXIMUM : Condition.Statistic.MINIMUM);
            return threshold.metric().equals(old.metric())
                    && threshold.statistic() == old.statistic()
                    && threshold.below() == old.below()
                    && (old.below() ? threshold.limit() <= old.limit() : threshold.limit() >= old.limit())
                    && (holdsThroughout || threshold.over().equals(old.over()));
        }
        if (is instanceof Condition.Scheduled scheduled && was instanceof Condition.Scheduled old) {
            return scheduled.open() == old.open() && holdsNoMoreOften(scheduled, old);
        }
        if (is instanceof Condition.Expr expr && was instanceof Condition.Expr old) {
            return expr.expression().toString().equals(old.expression().toString())
                    && expr.inherits() == old.inherits();
        }
        if (is instanceof Condition.OverBudget over && was instanceof Condition.OverBudget old) {
            return over.budget().version().equals(old.budget().version());
        }
        return is instanceof Condition.Orphaned
                || is instanceof Condition.Stopped
                || is instanceof Condition.Running
                || is.equals(was);
    }

    private boolean holdsNoMoreOften(Condition.Scheduled is, Condition.Scheduled was) {
        Schedule edited = is.pick(resource).orElse(null);
        Schedule old = was.pick(resource).orElse(null);
        if (edited == null || old == null) {
            return choices(is).equals(choices(was));
        }
        if (edited.equals(old)) {
            return true;
        }
        for (Instant time = period.from();
                time.isBefore(period.until());
                time = edited.at(time).span().until()) {
            Schedule.Phase phase = edited.at(time);
            Schedule.Phase before = old.at(time);
            if (phase.open() == is.open()
                    && (before.open() != is.open()
                            || before.span().until().isBefore(phase.span().until()))) {
                return false;
            }
        }
        return true;
    }

    /** All that decides which schedule a resource gets. */
    private static List<Object> choices(Condition.Scheduled condition) {
        return List.of(
                Optional.ofNullable(condition.tag()),
                Optional.ofNullable(condition.otherwise()),
                condition.schedules(),
                Optional.ofNullable(condition.ownHours()).map(OwnHours::howToWrite),
                condition.inherits());
    }
}
