package dev.fallow.cli.money;

import dev.fallow.cli.Cli;
import dev.fallow.cli.CommandContext;
import dev.fallow.cli.GroupingOptions;
import dev.fallow.cli.output.OutputFile;
import dev.fallow.daemon.StoredState;
import dev.fallow.finance.bills.Accounting;
import dev.fallow.finance.bills.Bills;
import dev.fallow.finance.report.Document;
import dev.fallow.finance.report.MonthReport;
import dev.fallow.finance.report.ReportWorkbook;
import dev.fallow.finance.showback.Grouping;
import dev.fallow.model.BadInput;
import dev.fallow.model.Times;
import dev.fallow.policy.Budget;
import dev.fallow.policy.parse.PolicyFiles;
import dev.fallow.web.report.ReportPage;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.time.YearMonth;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "report",
        description = "Writes the month's spend, savings and waste as a page or a workbook.",
        footer = "%nExample: fallow report --month 2027-01 --html january.html")
public final class ReportCommand implements Callable<Integer> {
    @Mixin
    private CommandContext context;

    @Option(
            names = "--month",
            paramLabel = "MONTH",
            description = "Such as 2027-01. Default: the latest billed month that has ended")
    private @Nullable String month;

    @Option(
            names = "--by",
            paramLabel = "WHAT",
            description = "team (the default), owner, account, subscription, group, resource or tag:NAME. Repeatable")
    private List<String> by = new ArrayList<>();

    @Mixin
    private GroupingOptions filter;

    @Option(names = "--html", paramLabel = "FILE", description = "Write one self-contained page, which prints well")
    private @Nullable Path html;

    @Option(
            names = "--xlsx",
            paramLabel = "FILE",
            description = "Write an Excel workbook, with up to 200,000 rows a sheet")
    private @Nullable Path xlsx;

    @Override
    public Integer call() throws IOException {
        if (html == null && xlsx == null) {
            throw new BadInput("Say where the report goes, with --html FILE or --xlsx FILE");
        }
        Grouping grouping = filter.read(by.isEmpty() ? List.of("team") : by, MonthReport.DIMENSIONS);
        try (StoredState state = context.stateToRead()) {
            Accounting accounting = state.accounting();
            YearMonth wanted = month == null ? MonthReport.usualMonth(accounting) : Times.month(month);
            Collection<Budget> budgets = PolicyFiles.read(
                            context.configuration().policies())
                    .parse()
                    .budgets()
                    .values();
            Document document = new MonthReport(accounting, wanted, grouping, budgets).document();
            if (html != null) {
                OutputFile.write(html, ReportPage.html(document, ReportPage.ROWS_OF_A_MONTH));
            }
            if (xlsx != null) {
                ByteArrayOutputStream workbook = new ByteArrayOutputStream();
                ReportWorkbook.write(workbook, document);
                OutputFile.write(xlsx, workbook.toByteArray());
            }
            document.warnings().forEach(context.terminal()::say);
            context.result("Wrote the report for " + MonthReport.nameOf(wanted) + " to "
                    + Stream.of(html, xlsx)
                            .filter(Objects::nonNull)
                            .map(Path::toString)
                            .collect(Collectors.joining(" and "))
                    + ".");
            return Bills.failedReads(state.store(), wanted.atDay(1), wanted.atEndOfMonth())
                            .isEmpty()
                    ? Cli.DONE
                    : Cli.FAILED;
        }
    }
}
