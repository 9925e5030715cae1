package dev.fallow.cli.money;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.fallow.audit.AuditEntry;
import dev.fallow.audit.AuditEvent;
import dev.fallow.audit.AuditLog;
import dev.fallow.cli.Cli;
import dev.fallow.cli.CommandContext;
import dev.fallow.cli.GroupingOptions;
import dev.fallow.cli.RequestCommands;
import dev.fallow.cli.output.Format;
import dev.fallow.cli.output.SpendTable;
import dev.fallow.cli.output.Terminal;
import dev.fallow.config.Configuration;
import dev.fallow.config.DataFolder;
import dev.fallow.daemon.StoredState;
import dev.fallow.finance.bills.Accounting;
import dev.fallow.finance.bills.BillFile;
import dev.fallow.finance.bills.BillImport;
import dev.fallow.finance.bills.BillRun;
import dev.fallow.finance.bills.Bills;
import dev.fallow.finance.bills.CurrencyTally;
import dev.fallow.finance.bills.DateOrder;
import dev.fallow.finance.pricing.Rates;
import dev.fallow.finance.showback.BillDimensions;
import dev.fallow.finance.showback.SpendCsv;
import dev.fallow.finance.showback.SpendQuery;
import dev.fallow.finance.showback.SpendReport;
import dev.fallow.model.BadInput;
import dev.fallow.model.Times;
import dev.fallow.model.Words;
import dev.fallow.model.money.CurrencySettings;
import dev.fallow.model.money.Exchange;
import dev.fallow.model.money.Money;
import dev.fallow.policy.parse.yaml.TypedValue;
import dev.fallow.store.Store;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "costs",
        description = "Imports and reports bills, budgets and anomalies.",
        footer = "%nExample: fallow costs report",
        subcommands = {
            CostsCommand.Report.class,
            CostsCommand.Import.class,
            AlertCommands.Budgets.class,
            AlertCommands.Anomalies.class,
            AlertCommands.Week.class
        })
public final class CostsCommand {

    static final class Reading {
        @Option(
                names = "--basis",
                paramLabel = "BASIS",
                description = "billed or amortised: what an Azure export holds, where its name does not say")
        private @Nullable String basis;

        @Option(
                names = "--dates",
                paramLabel = "ORDER",
                description = "month-first or day-first, for a file whose dates could be either")
        private @Nullable String dates;

        @Option(
                names = "--currency",
                paramLabel = "CODE",
                description = "The currency of a file that names none, such as EUR")
        private @Nullable String currency;

        BillFile.Options options(boolean daysMatter) {
            if (currency != null && !currency.matches("[A-Za-z]{3}")) {
                throw new BadInput("--currency is '" + currency + "', but must be a code such as USD");
            }
            return new BillFile.Options(
                    basis == null
                            ? null
                            : new TypedValue("--basis", Words.lower(basis).replace("z", "s"), BadInput::new)
                                    .oneOf(List.of(Money.Basis.BILLED, Money.Basis.AMORTISED)),
                    dates == null
                            ? null
                            : new TypedValue("--dates", dates, BadInput::new).oneOf(List.of(DateOrder.values())),
                    currency == null ? null : currency.toUpperCase(Locale.ROOT),
                    daysMatter);
        }
    }

    @Command(
            name = "report",
            description = "Adds up the stored bills, or files that are given.",
            footer = "%nExample: fallow costs report --month 2027-01 --by tag:team")
    static final class Report implements Callable<Integer> {
        @Mixin
        private CommandContext context;

        @Mixin
        private Reading reading;

        @Option(
                names = "--from",
                paramLabel = "FILE",
                arity = "1..*",
                description = "Bills to read instead, as CSV, gzip or Parquet. Nothing is stored.")
        private List<Path> from = new ArrayList<>();

        @Option(
                names = "--by",
                paramLabel = "WHAT",
                description =
                        "service (the default), team, owner, account, subscription, group, resource, region, day, month or tag:NAME. Repeatable")
        private List<String> by = new ArrayList<>();

        @Mixin
        private GroupingOptions filter;

        @Option(
                names = "--share-untagged",
                description = "Share out what has no team, owner or tag, in proportion to spend")
        private boolean shareUntagged;

        @Option(names = "--month", paramLabel = "MONTH", description = "Only this month, such as 2027-01")
        private @Nullable String month;

        @Override
        public Integer call() throws IOException {
            SpendQuery query = new SpendQuery(
                    month == null ? LocalDate.MIN : Times.month(month).atDay(1),
                    month == null ? LocalDate.MAX : Times.month(month).atEndOfMonth(),
                    filter.read(by.isEmpty() ? List.of("service") : by, BillDimensions.NAMES),
                    from.isEmpty() ? reading.options(true).basis() : null,
                    shareUntagged);
            if (from.isEmpty()) {
                try (StoredState state = context.stateToRead()) {
                    report(state.accounting(), query);
                    List<String> failed = Bills.failedReads(state.store(), query.first(), query.last());
                    failed.forEach(context.terminal()::say);
                    return failed.isEmpty() ? Cli.DONE : Cli.FAILED;
                }
            }
            Configuration configuration = context.configuration();
            CurrencySettings money = configuration.money();
            Path scratch = Files.createTempDirectory("fallow-costs");
            try (Store store = Store.sqlite(scratch.resolve("bills.db"))) {
                boolean daysMatter = month != null
                        || from.size() > 1
                        || Files.isDirectory(from.get(0))
                        || Stream.of("day", "month").anyMatch(query.grouping()::uses);
                BillImport.run(
                                store,
                                from,
                                reading.options(daysMatter),
                                false,
                                Instant.now(),
                                context.terminal()::say,
                                context.terminal().progress(),
                                (tables, outcome) -> {})
                        .stream()
                        .filter(outcome -> outcome.repeated() || outcome.replaced() + outcome.passedOver() > 0)
                        .forEach(outcome -> context.terminal().say("Note: " + say(outcome)));
                report(
                        new Accounting(
                                store,
                                Exchange.of(money, CurrencyTally.all(store)),
                                configuration.owners(),
                                Instant.now()),
                        query);
                return Cli.DONE;
            } finally {
                MoreFiles.deleteRecursively(scratch, RecursiveDeleteOption.ALLOW_INSECURE);
            }
        }

        private void report(Accounting accounting, SpendQuery query) {
            SpendReport report = SpendReport.of(accounting, query);
            Terminal terminal = context.terminal();
            switch (context.format()) {
                case JSON -> terminal.json(report);
                case CSV -> SpendCsv.write(terminal.out(), report);
                case TABLE -> SpendTable.print(terminal, report, query);
            }
            report.notes().forEach(note -> terminal.say("Note: " + note));
        }
    }

    @Command(
            name = "import",
            description = "Stores bills: FOCUS files, Azure cost exports and OCI cost reports.",
            footer = "%nExample: fallow costs import exports/2027-01.csv.gz")
    static final class Import implements Runnable {
        @Mixin
        private CommandContext context;

        @Mixin
        private Reading reading;

        @Mixin
        private RequestCommands.Person person;

        @Parameters(paramLabel = "FILE", arity = "1..*", description = "CSV, gzip or Parquet files, or folders of them")
        private List<Path> files;

        @Option(names = "--replace", description = "Replace its days even where a newer export gave them")
        private boolean replace;

        @Override
        public void run() {
            Configuration configuration = context.configuration();
            String name = person.name();

            new DataFolder(configuration).prepare();
            try (StoredState state = new StoredState(configuration)) {
                AuditLog audit = state.auditLog();
                Instant now = state.now();
                List<BillRun.Outcome> outcomes = BillImport.run(
                        state.store(),
                        files,
                        reading.options(true),
                        replace,
                        now,
                        context.terminal()::say,
                        context.terminal().progress(),
                        (tables, outcome) -> {
                            if (outcome.days() > 0) {
                                audit.append(
                                        tables,
                                        AuditEntry.of(AuditEvent.BILL_IMPORTED, say(outcome))
                                                .by(name)
                                                .with("outcome", outcome),
                                        now);
                            }
                        });
                CurrencyTally.catchUp(state.store());
                Rates.refresh(state.store(), now);
                if (context.format() == Format.JSON) {
                    context.terminal().json(outcomes);
                } else {
                    context.result(outcomes.stream().map(CostsCommand::say).collect(Collectors.joining("\n")));
                }
            }
        }
    }

    private static String say(BillRun.Outcome outcome) {
        if (outcome.repeated()) {
            return outcome.source() + " holds nothing new.";
        }
        return outcome.source() + " has " + Words.count(outcome.rows(), "row") + "."
                + (outcome.replaced() == 0
                        ? ""
                        : " It restates " + Words.count(outcome.replaced(), "day")
                                + " of a subscription, which it replaces.")
                + (outcome.passedOver() == 0
                        ? ""
                        : " For " + Words.count(outcome.passedOver(), "day")
                                + " of a subscription, a newer or fuller bill stands.");
    }
}
