package dev.fallow.plan;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Iterables;
import com.google.common.collect.Multiset;
import com.google.common.collect.Sets;
import dev.fallow.model.Span;
import dev.fallow.model.Truth;
import dev.fallow.model.finding.Verdict;
import dev.fallow.model.money.Money;
import dev.fallow.model.resource.Action;
import dev.fallow.model.resource.Resource;
import dev.fallow.policy.Exemption;
import dev.fallow.policy.Policy;
import dev.fallow.policy.PolicySet;
import dev.fallow.rules.OwnerResolver;
import dev.fallow.rules.Rulebook;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Forecasts each resource under the old policies and under the new ones, and keeps what differs. */
public final class PolicyComparison {
    /** A whole week of every schedule, and a day more so that a start or stop that moves by hours is seen in both plans. */
    public static final Duration USUAL_PERIOD = Duration.ofDays(8);

    /** Long enough for a waiting period of a year and its grace. */
    private static final Duration HORIZON = Duration.ofDays(400);

    /** Actions are the same whichever policy takes them, so that renaming a policy changes nothing. */
    private record Effect(Action action, Map<String, Long> values, boolean destroys) {
        static Effect of(PlannedAction planned) {
            return new Effect(
                    planned.action(),
                    planned.adjustments().stream()
                            .collect(Collectors.toMap(
                                    PlannedAction.SettingChange::setting, PlannedAction.SettingChange::to)),
                    planned.deletes() > 0);
        }
    }

    private final Rulebook old;
    private final Rulebook edited;
    private final OwnerResolver owners;
    private final Span period;
    private final List<PlannedAction> changes = new ArrayList<>();
    private final List<Undecided> undecided = new ArrayList<>();
    private final List<PlannedAction> allBefore = new ArrayList<>();
    private final List<PlannedAction> allAfter = new ArrayList<>();
    private final Multiset<String> covered = HashMultiset.create();
    private final Multiset<String> entering = HashMultiset.create();
    private final Multiset<String> leaving = HashMultiset.create();
    private int resources;

    private PolicyComparison(Rulebook old, Rulebook edited, OwnerResolver owners, Span period) {
        this.old = old;
        this.edited = edited;
        this.owners = owners;
        this.period = period;
    }

    /** Every account is taken to enforce, so that a pipeline with a read-only configuration gets the same answer as the daemon's. */
    public static Plan of(Estate estate, Rulebook old, Rulebook edited, OwnerResolver owners, Span period) {
        return new PolicyComparison(old, edited, owners, period).on(estate);
    }

    private Plan on(Estate estate) {
        // The resources are read once, with all that either set of policies needs.
        PolicySet both = new PolicySet(
                Stream.of(edited, old)
                        .flatMap(rulebook -> rulebook.policies().policies().stream())
                        .toList(),
                List.of(),
                edited.policies().schedules(),
                edited.policies().budgets(),
                edited.policies().version());
        Estate.Reading reading = estate.read(edited.with(both), period.from(), this::compare);
        changes.sort(PlannedAction.SOONEST_FIRST);
        List<String> notes = new ArrayList<>(reading.notes());
        edited.policies().policies().stream()
                .filter(policy -> !covered.contains(policy.name())
                        && old.policies().policies().stream()
                                .noneMatch(before -> before.version().equals(policy.version())))
                .forEach(policy -> notes.add(
                        "Policy " + policy.name() + " is new or edited, but covers none of these resources."));
        List<Plan.ScopeChange> scopes = Sets.union(entering.elementSet(), leaving.elementSet()).stream()
                .sorted()
                .map(policy -> new Plan.ScopeChange(policy, entering.count(policy), leaving.count(policy)))
                .toList();
        List<Money> difference = Stream.concat(
                        Planner.savings(allAfter).stream(),
                        Planner.savings(allBefore).stream().map(saving -> saving.times(-1)))
                .toList();
        return new Plan(
                period.from(),
                period.until(),
                reading.problems().isEmpty(),
                resources,
                changes,
                undecided,
                scopes,
                edited.exchange().total(difference, period.from()),
                reading.problems(),
                notes);
    }

    private void compare(Estate.Entry entry) {
        resources++;
        Resource resource = entry.resource();
        if (Stream.of(old, edited)
                .flatMap(rulebook -> rulebook.policies().policies().stream())
                .noneMatch(policy -> policy.mayCover(resource))) {
            return;
        }
        Set<String> coveredBefore = covering(old, resource).map(Policy::name).collect(Collectors.toSet());
        Set<String> coveredAfter = covering(edited, resource).map(Policy::name).collect(Collectors.toSet());
        covered.addAll(coveredAfter);
        entering.addAll(Sets.difference(coveredAfter, coveredBefore));
        leaving.addAll(Sets.difference(coveredBefore, coveredAfter));
        Forecast.Result before = forecast(old, entry);
        Forecast.Result after = forecast(edited, entry);
        Map<Effect, List<PlannedAction>> earlier = byEffect(before.actions());
        Map<Effect, List<PlannedAction>> later = byEffect(after.actions());
        earlier.values().forEach(actions -> allBefore.add(actions.get(0)));
        later.values().forEach(actions -> allAfter.add(actions.get(0)));
        for (Effect effect : Sets.union(later.keySet(), earlier.keySet())) {
            difference(earlier.getOrDefault(effect, List.of()), later.getOrDefault(effect, List.of()))
                    .ifPresent(changes::add);
        }
        noteUnknown(resource, before, after);
    }

    /** An exempt resource is not covered, so that removing an exemption shows even while nothing under it is due. */
    private Stream<Policy> covering(Rulebook rulebook, Resource resource) {
        boolean exempt =
                exemptions(rulebook).anyMatch(exemption -> exemption.scope().reaches(resource) == Truth.TRUE);
        return rulebook.policies().policies().stream()
                .filter(policy -> policy.mayCover(resource) && (!exempt || policy.action() == Action.REPORT));
    }

    private Stream<Exemption> exemptions(Rulebook rulebook) {
        return rulebook.policies().exemptions().stream()
                .filter(exemption ->
                        exemption.until() == null || exemption.until().isAfter(period.from()));
    }

    private boolean mayLoseAnExemption(Resource resource) {
        return exemptions(old)
                .filter(was -> was.scope().reaches(resource) != Truth.FALSE)
                .anyMatch(was -> exemptions(edited).noneMatch(is -> is.replaces(was, resource)));
    }

    private Forecast.Result forecast(Rulebook rulebook, Estate.Entry entry) {
        return new Forecast(
                        rulebook,
                        Planner.enforcing(entry.resource().place(), rulebook, owners),
                        entry.state().apply(rulebook.policies()),
                        period)
                .run(period.from().plus(HORIZON));
    }

    /** Where one policy takes an action, it does not matter that another only watches for the same. */
    private static Map<Effect, List<PlannedAction>> byEffect(List<PlannedAction> actions) {
        Map<Effect, List<PlannedAction>> groups =
                actions.stream().collect(Collectors.groupingBy(Effect::of, LinkedHashMap::new, Collectors.toList()));
        groups.replaceAll(
                (effect, same) -> same.stream().anyMatch(action -> action.mode().acts())
                        ? same.stream().filter(action -> action.mode().acts()).toList()
                        : same);
        return groups;
    }

    /** The first occurrence that is added or sooner, so that a harmless change earlier in the week cannot hide it. Otherwise the first that differs. */
    private static Optional<PlannedAction> difference(List<PlannedAction> before, List<PlannedAction> after) {
        List<PlannedAction> all = differences(new ArrayDeque<>(before), new ArrayDeque<>(after));
        return all.stream()
                .filter(PlannedAction::widens)
                .findFirst()
                .or(() -> all.stream().findFirst());
    }

    /** Pairs each occurrence with the nearest one of the other plan. */
    private static List<PlannedAction> differences(Deque<PlannedAction> before, Deque<PlannedAction> after) {
        List<PlannedAction> found = new ArrayList<>();
        while (!before.isEmpty() && !after.isEmpty()) {
            PlannedAction was = before.pop();
            PlannedAction is = after.pop();
            if (isNearer(after.peek(), is, was)) {
                found.add(is.as(PlannedAction.Change.ADDED, null));
                before.push(was);
            } else if (isNearer(before.peek(), was, is)) {
                found.add(was.as(PlannedAction.Change.REMOVED, null));
                after.push(is);
            } else {
                change(was, is).ifPresent(found::add);
            }
        }
        after.forEach(action -> found.add(action.as(PlannedAction.Change.ADDED, null)));
        before.forEach(action -> found.add(action.as(PlannedAction.Change.REMOVED, null)));
        return found;
    }

    private static boolean isNearer(@Nullable PlannedAction next, PlannedAction first, PlannedAction to) {
        return next != null
                && Duration.between(next.at(), to.at())
                                .abs()
                                .compareTo(Duration.between(first.at(), to.at()).abs())
                        < 0;
    }

    private static Optional<PlannedAction> change(PlannedAction was, PlannedAction is) {
        int bolder = is.mode().compareTo(was.mode());
        if (bolder > 0) {
            return Optional.of(is.as(PlannedAction.Change.ADDED, null));
        }
        if (bolder < 0 && !is.mode().acts()) {
            return Optional.of(was.as(PlannedAction.Change.REMOVED, null));
        }
        int order = is.at().compareTo(was.at());
        if (order == 0 && !is.waitsFor().equals(was.waitsFor())) {
            // At the same earliest time, the one that no longer waits for something comes first.
            order = is.waitsFor().containsAll(was.waitsFor()) ? 1 : -1;
        }
        return order == 0
                ? Optional.empty()
                : Optional.of(is.as(order < 0 ? PlannedAction.Change.SOONER : PlannedAction.Change.LATER, was.at()));
    }

    /** An unknown verdict hides what the edit does, unless it is the same under both sets of policies. */
    private void noteUnknown(Resource resource, Forecast.Result before, Forecast.Result after) {
        Strictness strictness =
                new Strictness(resource, new Span(period.from(), period.from().plus(HORIZON)));
        for (Verdict verdict : Iterables.concat(after.unknown(), after.unknownLater())) {
            Policy policy = edited.policies().named(verdict.policy()).orElseThrow();
            // A schedule or a budget can change while the policy that names it does not.
            boolean widened = policy.acts()
                    && (mayLoseAnExemption(resource)
                            || (covering(edited, resource).anyMatch(policy::equals)
                                    && covering(old, resource)
                                            .noneMatch(other -> strictness.reachesNoFurther(policy, other))));
            boolean differsNow = after.unknown().contains(verdict)
                    && before.unknown().stream()
                            .noneMatch(same -> same.policyVersion().equals(verdict.policyVersion())
                                    && same.evidence().equals(verdict.evidence()));
            if (widened || differsNow) {
                undecided.add(Undecided.of(resource, policy, verdict, widened));
            }
        }
    }
}
