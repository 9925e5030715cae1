package dev.fallow.cli;

import com.google.common.base.Strings;
import dev.fallow.cli.output.SavingText;
import dev.fallow.cli.output.Table;
import dev.fallow.cli.output.Terminal;
import dev.fallow.daemon.StoredState;
import dev.fallow.model.finding.Status;
import dev.fallow.model.money.Money;
import dev.fallow.model.money.Total;
import dev.fallow.model.resource.Action;
import dev.fallow.requests.Actor;
import dev.fallow.requests.FindingsReport;
import dev.fallow.requests.OpenFinding;
import dev.fallow.wire.Urls;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "findings",
        description = "Lists what is open, dearest first, and what happens next.",
        footer = "%nExample: fallow findings --status due")
final class FindingsCommand implements Runnable {
    @Mixin
    private CommandContext context;

    @Option(
            names = "--status",
            paramLabel = "STATUS",
            split = ",",
            description = "Only these: due, pending, held, unknown")
    private List<Status> statuses = new ArrayList<>();

    @Option(names = "--policy", paramLabel = "NAME", description = "Only this policy's")
    private @Nullable String policy;

    @Override
    public void run() {
        Terminal terminal = context.terminal();
        FindingsReport report = context.api()
                .map(api -> api.get(
                        "findings/report?policy=" + Urls.escaped(Strings.nullToEmpty(policy)), FindingsReport.class))
                .orElseGet(this::stored);
        List<OpenFinding> findings = report.findings().stream()
                .filter(finding -> statuses.isEmpty() || statuses.contains(finding.status()))
                .toList();
        switch (context.format()) {
            case JSON -> terminal.json(findings);
            case CSV -> OpenFinding.csv(terminal.out(), findings.stream());
            case TABLE -> table(terminal, findings, report.currency());
        }
        report.caveats().forEach(terminal::say);
    }

    private FindingsReport stored() {
        try (StoredState state = context.stateToRead()) {
            FindingsReport report =
                    FindingsReport.of(state.installation(), Actor.operator(System.getProperty("user.name")), policy);
            return state.isDaemonRunning()
                    ? report
                    : new FindingsReport(
                            report.findings(),
                            report.currency(),
                            Stream.concat(
                                            report.caveats().stream(),
                                            Stream.of("No daemon is running, so this is as it last stood."))
                                    .toList());
        }
    }

    private static void table(Terminal terminal, List<OpenFinding> findings, String currency) {
        if (findings.isEmpty()) {
            terminal.print("No findings are open.");
            return;
        }
        new Table<OpenFinding>()
                .column("id", OpenFinding::id)
                .figures(
                        "saving/month",
                        finding -> SavingText.cell(
                                finding.monthlySaving(), finding.status().counts(), finding.action()))
                .column("status", OpenFinding::status)
                .column("resource", OpenFinding::name)
                .column("policy", OpenFinding::policy)
                .column(
                        "why, and what next",
                        finding -> finding.reason() + (finding.status() == Status.DUE ? ". " + finding.next() : ""))
                .print(terminal, findings);
        List<OpenFinding> deciding = findings.stream()
                .filter(finding -> finding.overruledBy() == null)
                .toList();
        List<Money> savings = deciding.stream()
                .flatMap(finding -> Optional.ofNullable(finding.monthlySaving()).stream())
                .toList();
        long unpriced = deciding.stream()
                .filter(finding -> SavingText.isUnpriced(
                        finding.monthlySaving(), finding.status().counts(), finding.action()))
                .count();
        long reports = deciding.stream()
                .filter(finding ->
                        finding.action() == Action.REPORT && finding.status().counts())
                .count();
        terminal.print("");
        if (!savings.isEmpty() || unpriced > 0 || reports == 0) {
            terminal.print(Total.of(currency, savings).asSaving(unpriced));
        }
        if (reports > 0) {
            terminal.print(SavingText.reports(reports, List.of()));
        }
    }
}
