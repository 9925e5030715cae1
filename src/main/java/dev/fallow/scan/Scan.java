package dev.fallow.scan;

import com.google.common.collect.Streams;
import dev.fallow.cloud.Cloud;
import dev.fallow.model.Progress;
import dev.fallow.model.Words;
import dev.fallow.model.finding.Status;
import dev.fallow.model.finding.Verdict;
import dev.fallow.model.money.BillCoverage;
import dev.fallow.model.money.BilledRate;
import dev.fallow.model.money.BudgetStatus;
import dev.fallow.model.money.Exchange;
import dev.fallow.model.money.Money;
import dev.fallow.model.money.Total;
import dev.fallow.model.resource.Action;
import dev.fallow.model.resource.Kind;
import dev.fallow.model.resource.OwnerHint;
import dev.fallow.model.resource.PowerState;
import dev.fallow.model.resource.Resource;
import dev.fallow.model.telemetry.Situation;
import dev.fallow.policy.UnmatchedProtections;
import dev.fallow.prometheus.PrometheusSettings;
import dev.fallow.rules.AtStake;
import dev.fallow.rules.OwnerResolver;
import dev.fallow.rules.Rulebook;
import dev.fallow.rules.Rules;
import dev.fallow.rules.condition.Idleness;
import dev.fallow.rules.condition.ScheduleWindow;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One read of some accounts, through the same rules as the daemon. It stores nothing and changes nothing.
 *
 * @param notes what a reader should know, though it does not make the scan incomplete
 * @param findings largest saving first
 * @param unseen the running machines that cannot be judged without the agent, most expensive first
 * @param total the same as the totals, as one figure in the reporting currency
 * @param totals what the due, pending and projected findings would save, with each resource counted once
 * @param coverage how much of the stored bills the kinds cover; empty where no bill is loaded
 */
public record Scan(
        boolean complete,
        int resources,
        List<String> problems,
        List<String> notes,
        List<Item> findings,
        List<Unseen> unseen,
        Total total,
        List<Money> totals,
        List<BillCoverage> coverage) {
    public record Unseen(
            String resource,
            String name,
            Kind kind,
            @Nullable Money monthlyCost,
            String reason) {}

    /** A finding's {@link Status}, or else that a schedule covers the resource and does not apply at this hour. */
    public enum State {
        DUE,
        PENDING,
        PROJECTED,
        HELD,
        UNKNOWN;

        static State of(Status status) {
            return switch (status) {
                case DUE -> DUE;
                case PENDING -> PENDING;
                case HELD -> HELD;
                case UNKNOWN -> UNKNOWN;
            };
        }

        public boolean counts() {
            return this != HELD && this != UNKNOWN;
        }

        @Override
        public String toString() {
            return Words.of(this);
        }
    }

    /** @param atStake for a report, the monthly cost that it is about. It is in no total. */
    public record Item(
            String resource,
            String name,
            Kind kind,
            String account,
            String subscription,
            String group,
            @Nullable String owner,
            Map<String, String> tags,
            String policy,
            State status,
            Action action,
            String reason,
            List<String> evidence,
            List<String> warnings,
            @Nullable Money monthlySaving,
            @Nullable Money atStake,
            @Nullable String overruledBy) {
        Item saving(Money less, String why) {
            return new Item(
                    resource,
                    name,
                    kind,
                    account,
                    subscription,
                    group,
                    owner,
                    tags,
                    policy,
                    status,
                    action,
                    reason + ". " + why,
                    Stream.concat(evidence.stream(), Stream.of(why)).toList(),
                    warnings,
                    less,
                    atStake,
                    overruledBy);
        }
    }

    /**
     * What a scan uses besides the clouds: what a daemon or an import has left in the data folder, and Prometheus.
     *
     * @param withAgent the keys of the machines whose agents report
     */
    public record Known(
            Set<String> withAgent,
            Map<String, BilledRate> rates,
            List<BudgetStatus> budgetStatuses,
            List<BillCoverage> coverage,
            Optional<PrometheusSettings> prometheus) {
        public static final Known NOTHING = only(Optional.empty());

        public static Known only(Optional<PrometheusSettings> prometheus) {
            return new Known(Set.of(), Map.of(), List.of(), List.of(), prometheus);
        }
    }

    /** What the reports are about, with each resource counted once, and only where no saving already counts it. */
    public List<Money> atStake() {
        Set<String> counted = findings.stream()
                .filter(item -> item.monthlySaving() != null && item.overruledBy() == null)
                .map(Item::resource)
                .collect(Collectors.toCollection(HashSet::new));
        Set<String> reported = findings.stream()
                .filter(item -> item.atStake() != null && item.overruledBy() == null)
                .map(item -> Words.lower(item.resource()))
                .collect(Collectors.toSet());
        return Money.totals(findings.stream()
                .filter(item -> item.atStake() != null && item.overruledBy() == null && counted.add(item.resource()))
                .filter(item -> item.kind()
                        .pricedWithin(item.resource())
                        .filter(reported::contains)
                        .isEmpty())
                .map(Item::atStake)
                .filter(Objects::nonNull)
                .toList());
    }

    public static Scan of(
            List<Cloud> clouds, Rulebook rulebook, OwnerResolver owners, Known known, Instant now, Progress progress) {
        Set<String> withAgent = known.withAgent();
        List<Unseen> unseen = new ArrayList<>();
        AccountReader reader = new AccountReader(rulebook, known, now, progress);
        List<Item> items = new ArrayList<>();
        SharedCosts shared = new SharedCosts();
        UnmatchedProtections unmatched = new UnmatchedProtections(rulebook.policies(), now);
        reader.read(clouds, seen -> {
            Resource resource = seen.resource();
            unmatched.see(resource);
            items.addAll(judge(rulebook, owners, seen, shared, now));
            if (resource.kind().is(Kind.Trait.HOSTS_AGENT)
                    && resource.usage().power() == PowerState.RUNNING
                    && !withAgent.contains(resource.key())) {
                Idleness.unmeasured(seen.situation())
                        .ifPresent(why -> unseen.add(new Unseen(
                                resource.id(),
                                resource.name(),
                                resource.kind(),
                                rulebook.exchange()
                                        .forDisplay(
                                                seen.pricedSituation()
                                                        .resource()
                                                        .monthlyCost(),
                                                now),
                                why)));
            }
        });
        List<String> problems = reader.problems();
        Set<String> notes = new LinkedHashSet<>(reader.notes());
        notes.addAll(unmatched.sentences(problems.isEmpty()).values());
        items.replaceAll(shared::countedOnce);
        items.sort(Money.dearestFirst(Item::monthlySaving)
                .thenComparing(Money.dearestFirst(Item::atStake))
                .thenComparing(Item::status)
                .thenComparing(Item::name)
                .thenComparing(Item::resource));
        unseen.sort(Money.dearestFirst(Unseen::monthlyCost));
        if (!withAgent.isEmpty()) {
            notes.add("A scan does not use what agents report. For the " + Words.count(withAgent.size(), "machine")
                    + " with one, see 'fallow findings'.");
        }
        List<Money> savings = savings(items);
        return new Scan(
                problems.isEmpty(),
                reader.resources(),
                problems,
                List.copyOf(notes),
                items,
                unseen,
                rulebook.exchange().total(savings, now),
                Money.totals(savings),
                known.coverage());
    }

    private static List<Item> judge(
            Rulebook rulebook, OwnerResolver owners, AccountReader.Seen seen, SharedCosts shared, Instant now) {
        // A missing price can make a verdict unknown but never removes it, so a resource with no verdict needs no
        // price.
        if (Rules.project(rulebook, seen.situation(), now).isEmpty()) {
            return List.of();
        }
        Situation situation = seen.pricedSituation();
        Resource resource = situation.resource();
        Map<String, String> tags =
                Map.copyOf(resource.protection().effectiveTags().orElse(Map.of()));
        List<Verdict> verdicts = Rules.project(rulebook, situation, now);
        List<Item> items = verdicts.stream()
                .map(verdict -> new Item(
                        resource.id(),
                        resource.name(),
                        resource.kind(),
                        resource.place().account(),
                        resource.place().subscription(),
                        resource.place().group(),
                        owners.of(resource).stream()
                                .findFirst()
                                .map(OwnerHint::value)
                                .orElse(null),
                        tags,
                        verdict.policy(),
                        verdict.status() == Status.PENDING && isAhead(rulebook, verdict, resource, now)
                                ? State.PROJECTED
                                : State.of(verdict.status()),
                        verdict.action(),
                        verdict.reason(),
                        verdict.evidence(),
                        verdict.warnings(),
                        verdict.monthlySaving(),
                        rulebook.policies()
                                .named(verdict.policy())
                                .filter(any -> verdict.status() != Status.UNKNOWN)
                                .flatMap(policy -> AtStake.of(policy, resource))
                                .map(cost -> rulebook.exchange().forDisplay(cost, now))
                                .orElse(null),
                        verdict.overruledBy()))
                .toList();
        Streams.forEachPair(items.stream(), verdicts.stream(), shared::see);
        return items;
    }

    private static boolean isAhead(Rulebook rulebook, Verdict verdict, Resource resource, Instant now) {
        return rulebook.policies()
                .named(verdict.policy())
                .flatMap(policy -> ScheduleWindow.of(policy, resource, now))
                .filter(occasion -> !occasion.isOn(now))
                .isPresent();
    }

    private static List<Money> savings(List<Item> items) {
        return items.stream()
                .filter(item -> item.overruledBy() == null)
                .flatMap(item -> Optional.ofNullable(item.monthlySaving()).stream())
                .toList();
    }

    /** With only some of its findings, and their totals. */
    public Scan only(Predicate<Item> wanted, Exchange exchange, Instant now) {
        List<Item> items = findings.stream().filter(wanted).toList();
        return new Scan(
                complete,
                resources,
                problems,
                notes,
                items,
                unseen,
                exchange.total(savings(items), now),
                Money.totals(savings(items)),
                coverage);
    }
}
