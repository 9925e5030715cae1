package dev.fallow.cli.money;

import dev.fallow.audit.AuditEntry;
import dev.fallow.audit.AuditEvent;
import dev.fallow.cli.CommandContext;
import dev.fallow.cli.GroupingOptions;
import dev.fallow.cli.RequestCommands;
import dev.fallow.cli.output.SavingsTable;
import dev.fallow.cli.output.Terminal;
import dev.fallow.daemon.StoredState;
import dev.fallow.finance.bills.Accounting;
import dev.fallow.finance.bills.Bills;
import dev.fallow.finance.savings.Ledger;
import dev.fallow.finance.savings.SavingsCsv;
import dev.fallow.finance.savings.SavingsReport;
import dev.fallow.finance.showback.Grouping;
import dev.fallow.model.BadInput;
import dev.fallow.model.Times;
import dev.fallow.model.money.Accrual;
import dev.fallow.model.money.Money;
import dev.fallow.model.money.Total;
import java.time.YearMonth;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "savings",
        description = "Reports realised, potential and forgone savings.",
        subcommands = SavingsCommand.Close.class,
        footer = "%nExample: fallow savings --month 2027-01 --by tag:team")
public final class SavingsCommand implements Runnable {

    private static final int USUAL_MONTHS = 12;

    @Mixin
    private CommandContext context;

    @Option(
            names = "--by",
            paramLabel = "WHAT",
            description =
                    "month (the default), policy, team, owner, account, subscription, group, resource or tag:NAME. Repeatable")
    private List<String> by = new ArrayList<>();

    @Mixin
    private GroupingOptions filter;

    @Option(
            names = "--month",
            paramLabel = "MONTH",
            description = "Only this month, such as 2027-01. Default: the last twelve")
    private @Nullable String month;

    @Override
    public void run() {
        Grouping grouping = filter.read(by, SavingsReport.DIMENSIONS);
        Terminal terminal = context.terminal();
        try (StoredState state = context.stateToRead()) {
            Accounting accounting = state.accounting();
            YearMonth last = month == null ? accounting.thisMonth() : Times.month(month);
            SavingsReport report = SavingsReport.of(
                    accounting, month == null ? last.minusMonths(USUAL_MONTHS - 1) : last, last, grouping);
            switch (context.format()) {
                case JSON -> terminal.json(report);
                case CSV -> SavingsCsv.write(terminal.out(), report);
                case TABLE -> SavingsTable.print(terminal, report);
            }
        }
    }

    @Command(
            name = "close",
            description = "Freezes a month that has ended. Later changes are listed as corrections.",
            footer = "%nExample: fallow savings close 2027-01")
    static final class Close implements Runnable {
        @Mixin
        private CommandContext context;

        @Mixin
        private RequestCommands.Person person;

        @Parameters(paramLabel = "MONTH", description = "Such as 2027-01")
        private String month;

        @Override
        public void run() {
            YearMonth closing = Times.month(month);
            try (StoredState state = context.state()) {
                if (!closing.isBefore(YearMonth.from(Bills.dayOf(state.now())))) {
                    throw new BadInput(closing + " has not ended yet");
                }
                Accounting accounting = state.accounting();
                Ledger ledger =
                        Ledger.of(state.store(), closing, closing, state.now()).withOwners(accounting);
                Total total = SavingsReport.of(accounting, ledger, closing, closing, Grouping.of())
                        .total();
                List<Money> realised = Ledger.totals(ledger.lines(), Accrual.Type.REALISED);
                String done = "Closed " + closing + ". Realised: " + total.explained();
                state.installation().update(tx -> {
                    ledger.close(tx.tables(), closing, accounting);
                    tx.log(AuditEntry.of(AuditEvent.MONTH_CLOSED, done)
                            .by(person.name())
                            .with("month", closing)
                            .with("realised", realised));
                });
                context.result(done + ".");
            }
        }
    }
}
