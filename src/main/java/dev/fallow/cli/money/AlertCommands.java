package dev.fallow.cli.money;

import dev.fallow.cli.CommandContext;
import dev.fallow.cli.output.Format;
import dev.fallow.cli.output.Table;
import dev.fallow.daemon.StoredState;
import dev.fallow.finance.WeeklyDigest;
import dev.fallow.finance.bills.Accounting;
import dev.fallow.finance.bills.Bills;
import dev.fallow.finance.budgets.Anomaly;
import dev.fallow.finance.budgets.AnomalyCheck;
import dev.fallow.finance.budgets.BudgetTracker;
import dev.fallow.model.money.BudgetStatus;
import dev.fallow.policy.parse.PolicyFiles;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The subcommands of {@code costs} that show the data behind the alerts. */
final class AlertCommands {
    private AlertCommands() {}

    @Command(
            name = "budgets",
            description = "Shows where each budget stands this month.",
            footer = "%nExample: fallow costs budgets")
    static final class Budgets implements Runnable {
        @Mixin
        private CommandContext context;

        @Override
        public void run() {
            try (StoredState state = context.stateToRead()) {
                Accounting accounting = state.accounting();
                List<BudgetStatus> budgetStatuses = BudgetTracker.of(
                        accounting,
                        PolicyFiles.read(context.configuration().policies())
                                .parse()
                                .budgets()
                                .values(),
                        accounting.thisMonth());
                context.rows(
                        budgetStatuses,
                        new Table<BudgetStatus>()
                                .column("budget", BudgetStatus::budget)
                                .column("month", BudgetStatus::month)
                                .money("spent", BudgetStatus::spent)
                                .amount("limit", BudgetStatus::limit)
                                .amount("forecast", BudgetStatus::forecast)
                                .column("through", BudgetStatus::through)
                                .column("doubt", BudgetStatus::doubt)
                                .column("standing", BudgetStatus::standing),
                        "The policy files hold no budget.");
            }
        }
    }

    @Command(
            name = "anomalies",
            description = "Lists the jumps in daily spend, and what was behind each.",
            footer = "%nExample: fallow costs anomalies --since 90d")
    static final class Anomalies implements Runnable {
        @Mixin
        private CommandContext context;

        @Option(names = "--since", paramLabel = "TIME", description = "Such as 90d or 2027-01-01. Default: 30d")
        private String since = "30d";

        @Override
        public void run() {
            try (StoredState state = context.stateToRead()) {
                AnomalyCheck check = AnomalyCheck.of(
                        state.accounting(),
                        Bills.dayOf(CommandContext.since(since, state.now())),
                        Bills.dayOf(state.now()));
                context.rows(
                        check.anomalies(),
                        new Table<Anomaly>()
                                .column("day", Anomaly::day)
                                .column("lastDay", Anomaly::lastDay)
                                .column("scope", context.format() == Format.CSV ? Anomaly::scope : Anomaly::name)
                                .money("spent", Anomaly::spent)
                                .amount("expected", Anomaly::expected)
                                .column("causes", Anomaly::causesInWords),
                        check.outcome());
                if (context.format() != Format.TABLE || !check.anomalies().isEmpty()) {
                    context.terminal().say(check.outcome());
                }
                check.gaps().forEach(context.terminal()::say);
            }
        }
    }

    @Command(
            name = "digest",
            description = "Shows the last seven days' spend, savings and waste.",
            footer = "%nExample: fallow costs digest")
    static final class Week implements Runnable {
        @Mixin
        private CommandContext context;

        @Override
        public void run() {
            try (StoredState state = context.stateToRead()) {
                context.rows(
                        WeeklyDigest.before(state.accounting(), Bills.dayOf(state.now()))
                                .lines(),
                        new Table<WeeklyDigest.Line>()
                                .figures("amount", line -> line.amount().amount())
                                .column("currency", line -> line.amount().currency())
                                .column("what", WeeklyDigest.Line::what)
                                .column("source", line -> line.amount().madeOf())
                                .column("unconverted", line -> line.amount().leftOut()),
                        "There is no spend, saving or waste to report.");
            }
        }
    }
}
