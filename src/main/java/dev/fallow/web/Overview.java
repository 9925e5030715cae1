package dev.fallow.web;

import dev.fallow.engine.ActiveConfiguration;
import dev.fallow.finance.FinanceSummary;
import dev.fallow.finance.savings.SavedThisMonth;
import dev.fallow.finance.showback.SpendReport;
import dev.fallow.model.Times;
import dev.fallow.model.Words;
import dev.fallow.model.money.BillCoverage;
import dev.fallow.model.money.BudgetStatus;
import dev.fallow.model.money.Money;
import dev.fallow.model.money.Total;
import dev.fallow.plan.Plan;
import dev.fallow.plan.PlannedAction;
import dev.fallow.plan.Undecided;
import dev.fallow.requests.OpenFinding;
import dev.fallow.store.BillRead;
import dev.fallow.store.Pass;
import dev.fallow.store.Tables;
import dev.fallow.store.table.FindingFilter;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The figures on the console's home page.
 *
 * @param waste what the due and pending findings would save in a month
 * @param saved the savings realised this month
 * @param savedAt the time up to which those savings are counted
 * @param spend this month's spend
 * @param wasteTotal the waste as one figure in the reporting currency, as the next two are for the savings and the billed spend
 * @param savedByDayAt the time up to which {@code savedByDay} is counted; null before the first count
 * @param coming the first actions of the plan for the next 24 hours
 * @param plan null while the plan is still being made
 */
public record Overview(
        List<Money> waste,
        long findings,
        List<Money> saved,
        Instant savedAt,
        List<Money> spend,
        Total wasteTotal,
        Total savedTotal,
        Total spendTotal,
        List<SpendReport.Part> savedByDay,
        @Nullable Instant savedByDayAt,
        List<BudgetStatus> budgets,
        List<Coming> coming,
        @Nullable PlanSize plan,
        Page<OpenFinding> waiting,
        List<Account> accounts,
        List<BillCoverage> coverage) {
    static final int ROWS = 8;
    /** Longer than the slowest metrics poll plus the time that a pass takes. */
    private static final Duration FRESH = Duration.ofHours(1);

    /**
     * @param at the earliest time
     * @param resource null when the line stands for several resources
     * @param waitsFor null where nothing but the time has to come
     */
    public record Coming(
            Instant at,
            String what,
            @Nullable String resource,
            String policy,
            @Nullable String waitsFor,
            List<Money> monthlySaving) {}

    /**
     * @param unlisted how many of its actions come after those in {@code coming}
     * @param undecided how many resources Fallow cannot judge now
     */
    public record PlanSize(int actions, int unlisted, long undecided, boolean complete) {}

    public record Account(
            String name, boolean enforces, @Nullable Instant readAt, boolean fresh, List<String> problems) {}

    static Overview of(
            Tables tables,
            ActiveConfiguration config,
            Page<OpenFinding> waiting,
            @Nullable Plan plan,
            SavedThisMonth.Figure saved,
            Instant now) {
        List<List<PlannedAction>> lines = plan == null ? List.of() : lines(plan);
        Optional<FinanceSummary> statement = FinanceSummary.stored(tables);

        List<Money> waste = tables.findings().savings(FindingFilter.ALL);

        Total nothing = Total.of(config.exchange().currency(), List.of());
        return new Overview(
                waste,
                tables.findings().count(FindingFilter.ALL),
                saved.amounts(),
                saved.at(),
                Money.totals(statement.map(FinanceSummary::spend).orElse(List.of()).stream()
                        .map(SpendReport.Part::money)
                        .toList()),
                config.exchange().total(waste, now),
                saved.total(),
                statement.map(FinanceSummary::spent).orElse(nothing),
                statement.map(FinanceSummary::savedByDay).orElse(List.of()),
                statement.map(FinanceSummary::at).orElse(null),
                tables.budgetStatuses().all(),
                lines.stream().map(alike -> coming(alike, now)).toList(),
                plan == null
                        ? null
                        : new PlanSize(
                                plan.changes().size(),
                                plan.changes().size()
                                        - lines.stream().mapToInt(List::size).sum(),
                                plan.undecided().stream()
                                        .map(Undecided::resource)
                                        .distinct()
                                        .count(),
                                plan.complete()),
                waiting,
                accounts(tables, config, now),
                statement.map(FinanceSummary::coverage).orElse(List.of()));
    }

    /** Where the actions do not all fit, those that differ only in their resource share a line. */
    private static List<List<PlannedAction>> lines(Plan plan) {
        boolean fits = plan.changes().size() <= ROWS;
        return plan.changes().stream()
                .collect(Collectors.groupingBy(
                        one -> List.of(
                                one.at().truncatedTo(ChronoUnit.MINUTES),
                                one.action(),
                                one.policy(),
                                one.waitsFor(),
                                fits ? one.resource() : ""),
                        LinkedHashMap::new,
                        Collectors.toList()))
                .values()
                .stream()
                .limit(ROWS)
                .toList();
    }

    /** The plan is kept for a while, and an action that it has as due is still to come. */
    private static Coming coming(List<PlannedAction> alike, Instant now) {
        PlannedAction first = alike.get(0);
        return new Coming(
                Times.later(now, first.at()),
                (alike.size() == 1 ? first.name() : Words.count(alike.size(), "resource")) + " will be "
                        + first.action().done(),
                alike.size() == 1 ? first.resource() : null,
                first.policy(),
                first.waitsFor().isEmpty() ? null : String.join(" and ", first.waitsFor()),
                Money.totals(alike.stream()
                        .flatMap(one -> Stream.ofNullable(one.monthlySaving()))
                        .toList()));
    }

    private static List<Account> accounts(Tables tables, ActiveConfiguration config, Instant now) {
        List<BillRead> bills = tables.billReads().all();
        return new TreeMap<>(config.accountSettings().accounts())
                .entrySet().stream()
                        .map(account -> {
                            Optional<Pass> pass = tables.passes().get(account.getKey());
                            Instant readAt = pass.map(Pass::finishedAt).orElse(null);
                            return new Account(
                                    account.getKey(),
                                    account.getValue().enforce(),
                                    readAt,
                                    readAt != null
                                            && readAt.plus(FRESH).isAfter(now)
                                            && pass.orElseThrow().problems().isEmpty(),
                                    Stream.concat(
                                                    pass.map(Pass::problems).orElse(List.of()).stream()
                                                            .map(problem -> problem.part() + ": " + problem.message()),
                                                    bills.stream()
                                                            .filter(read -> read.account()
                                                                            .equals(account.getKey())
                                                                    && read.problem() != null)
                                                            .map(read -> "its bill: " + read.problem()))
                                            .distinct()
                                            .limit(ROWS)
                                            .toList());
                        })
                        .toList();
    }
}
