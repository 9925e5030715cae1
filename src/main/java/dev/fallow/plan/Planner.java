package dev.fallow.plan;

import com.google.common.collect.Sets;
import dev.fallow.engine.Installation;
import dev.fallow.model.Span;
import dev.fallow.model.Words;
import dev.fallow.model.finding.Address;
import dev.fallow.model.finding.Limits;
import dev.fallow.model.finding.Mode;
import dev.fallow.model.finding.Pause;
import dev.fallow.model.finding.PendingRestore;
import dev.fallow.model.finding.ReasonCode;
import dev.fallow.model.finding.Verdict;
import dev.fallow.model.money.Money;
import dev.fallow.model.resource.Action;
import dev.fallow.model.resource.ActionPlan;
import dev.fallow.model.resource.Location;
import dev.fallow.model.resource.Resource;
import dev.fallow.policy.Policy;
import dev.fallow.policy.PolicySet;
import dev.fallow.rules.AccountSettings;
import dev.fallow.rules.OwnerResolver;
import dev.fallow.rules.Rulebook;
import dev.fallow.store.Tables;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Works out what a set of policies will do. The command, the console and the API all use it. */
public final class Planner {
    private Planner() {}

    /** What the daemon will do to its stored resources, with what its pauses and limits will hold back. */
    public static Plan ofDaemon(Installation installation, Rulebook rulebook, Limits limits, Span period) {
        AccountSettings accounts = installation.config().accountSettings();
        List<PlannedAction> recreations = new ArrayList<>();
        Set<String> awaited = installation.store().read(tables -> {
            Set<String> keys = new HashSet<>();
            for (PendingRestore restore : tables.restores().all()) {
                keys.add(restore.subject().key());
                recreation(tables, restore, period.from()).ifPresent(recreations::add);
            }
            tables.intents().open().forEach(intent -> keys.add(intent.subject().key()));
            return keys;
        });
        return of(
                new StoredEstate(installation),
                rulebook,
                place -> accounts,
                awaited,
                period,
                actions -> installation.store().read(tables -> {
                    List<PlannedAction> all = Stream.concat(recreations.stream(), actions.stream())
                            .map(action -> paused(tables, action))
                            .toList();
                    return new LimitCheck(limits, tables.intents()::startedAfter, tables.intents()::deletesAfter)
                            .mark(all);
                }));
    }

    /** What a daemon would do that started now, with nothing stored. */
    public static Plan ofFirstRun(
            Estate estate,
            Rulebook rulebook,
            Function<Location, AccountSettings> accounts,
            Limits limits,
            Span period) {
        return of(
                estate,
                rulebook,
                accounts,
                Set.of(),
                period,
                new LimitCheck(limits, (cap, since) -> 0, since -> 0)::mark);
    }

    /** Settings under which the policies alone decide: the account enforces, and every notice reaches someone. */
    public static AccountSettings enforcing(Location place, Rulebook rulebook, OwnerResolver owners) {
        Set<String> channels = rulebook.policies().policies().stream()
                .flatMap(policy -> Stream.ofNullable(policy.audience().channel()))
                .map(Address::channel)
                .collect(Collectors.toSet());
        return new AccountSettings(
                Map.of(place.account(), new AccountSettings.Account(true, Set.of(), null)),
                Sets.union(channels, Set.of(Address.MAIL)),
                null,
                List.of(),
                List.of(),
                owners);
    }

    /** @param awaited the keys of resources with a restore or an action to come, whether or not a policy still covers them */
    private static Plan of(
            Estate estate,
            Rulebook rulebook,
            Function<Location, AccountSettings> accounts,
            Set<String> awaited,
            Span period,
            UnaryOperator<List<PlannedAction>> finish) {
        List<PlannedAction> actions = new ArrayList<>();
        List<Undecided> undecided = new ArrayList<>();
        Set<String> notEnforcing = new TreeSet<>();
        AtomicInteger resources = new AtomicInteger();
        PolicySet policies = rulebook.policies();
        Estate.Reading reading = estate.read(rulebook, period.from(), entry -> {
            resources.incrementAndGet();
            Resource resource = entry.resource();
            AccountSettings settings = accounts.apply(resource.place());
            if (!awaited.contains(resource.key())
                    && policies.policies().stream().noneMatch(policy -> policy.acts() && policy.mayCover(resource))) {
                return;
            }
            if (!settings.enforces(resource.place())) {
                notEnforcing.add("Account " + resource.place().account()
                        + " does not say enforce: true, so Fallow changes nothing in it.");
                return;
            }
            Forecast.Result result =
                    new Forecast(rulebook, settings, entry.state().apply(policies), period).run(period.until());
            result.actions().stream().filter(action -> action.mode().acts()).forEach(actions::add);
            result.unknown()
                    .forEach(verdict -> policies.named(verdict.policy())
                            .filter(Policy::acts)
                            .ifPresent(policy -> undecided.add(Undecided.of(resource, policy, verdict, false))));
        });
        actions.sort(PlannedAction.SOONEST_FIRST);
        List<String> notes = new ArrayList<>(reading.notes());
        notes.addAll(notEnforcing);
        if (policies.policies().stream().noneMatch(Policy::acts)) {
            notes.add(
                    "No policy is in mode approve or enforce. 'fallow findings' and 'fallow scan' list what the others find.");
        }
        return new Plan(
                period.from(),
                period.until(),
                reading.problems().isEmpty(),
                resources.get(),
                withDependentRestores(finish.apply(actions)),
                undecided,
                List.of(),
                rulebook.exchange().total(savings(actions), period.from()),
                reading.problems(),
                notes);
    }

    /** A start or a put-back follows only if the stop or the scaling before it happens. */
    private static List<PlannedAction> withDependentRestores(List<PlannedAction> soonestFirst) {
        Set<String> uncertain = new HashSet<>();
        List<PlannedAction> marked = new ArrayList<>();
        for (PlannedAction planned : soonestFirst) {
            if ((planned.action() == Action.STOP || planned.action() == Action.SCALE)
                    && !planned.waitsFor().isEmpty()) {
                uncertain.add(planned.resource());
            }
            marked.add(
                    planned.action().restores() && uncertain.remove(planned.resource())
                            ? planned.alsoWaitingFor(List.of("the action before it"))
                            : planned);
        }
        return marked;
    }

    /** The largest saving of each resource, or a resize's together with the largest after it, which is priced at the new size. A pool counts only for the hours in which its cluster would run. */
    static List<Money> savings(List<PlannedAction> actions) {
        List<PlannedAction> priced = actions.stream()
                .filter(action -> action.mode().acts() && action.monthlySaving() != null)
                .toList();
        Map<String, PlannedAction> resizes = priced.stream()
                .filter(action -> action.action() == Action.RESIZE)
                .collect(Collectors.toMap(
                        PlannedAction::resource, action -> action, BinaryOperator.minBy(PlannedAction.SOONEST_FIRST)));
        Map<String, PlannedAction> largest = priced.stream()
                .map(action -> action.countedWith(resizes.get(action.resource())))
                .collect(Collectors.toMap(
                        action -> Words.lower(action.resource()),
                        action -> action,
                        BinaryOperator.minBy(Money.dearestFirst(PlannedAction::monthlySaving))));
        return largest.values().stream()
                .map(action -> action.possibleSaving()
                        .orElseThrow()
                        .besides(action
                                .kind()
                                .pricedWithin(action.resource())
                                .map(largest::get)
                                .flatMap(PlannedAction::possibleSaving)
                                .stream()))
                .toList();
    }

    private static Optional<PlannedAction> recreation(Tables tables, PendingRestore restore, Instant now) {
        return Optional.ofNullable(restore.undoes())
                .flatMap(tables.intents()::get)
                .flatMap(delete -> tables.resources()
                        .get(restore.subject().key())
                        .map(gone -> PlannedAction.of(
                                gone.resource(),
                                Verdict.restoring(
                                        delete.policy(),
                                        "",
                                        Action.RECREATE,
                                        List.of(ReasonCode.DELETE_UNDONE.of()),
                                        ActionPlan.restoring(List.of(), delete.id())),
                                now,
                                Mode.ENFORCE,
                                List.of(),
                                null)));
    }

    private static PlannedAction paused(Tables tables, PlannedAction action) {
        return action.action().restores()
                ? action
                : action.alsoWaitingFor(tables.pauseOf(action.policy()).stream()
                        .map(pause ->
                                (pause.policy().equals(Pause.EVERYTHING) ? "Fallow" : "the policy") + " to be resumed")
                        .toList());
    }
}
