package dev.fallow.cli.policy;

import dev.fallow.cli.Cli;
import dev.fallow.cli.CommandContext;
import dev.fallow.cli.GroupingOptions;
import dev.fallow.cli.output.Format;
import dev.fallow.cli.output.OutputFile;
import dev.fallow.cli.output.SavingText;
import dev.fallow.cli.output.ScanWaste;
import dev.fallow.cli.output.Table;
import dev.fallow.cli.output.Terminal;
import dev.fallow.cloud.Cloud;
import dev.fallow.cloud.Read;
import dev.fallow.config.CloudAccounts;
import dev.fallow.config.Configuration;
import dev.fallow.daemon.StoredState;
import dev.fallow.finance.bills.ScopeNames;
import dev.fallow.finance.showback.Grouper;
import dev.fallow.finance.showback.Grouping;
import dev.fallow.finance.showback.WasteItem;
import dev.fallow.model.Words;
import dev.fallow.model.money.Exchange;
import dev.fallow.model.resource.Action;
import dev.fallow.rules.Rulebook;
import dev.fallow.scan.Scan;
import dev.fallow.web.report.ReportPage;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "scan",
        description = "Reports waste once, and changes nothing.",
        footer = "%nExample: fallow scan --from exports/ --format json")
public final class ScanCommand implements Callable<Integer> {
    /** More identical rows than this are shown as one line, so that they do not bury the findings. */
    private static final int ALIKE_SHOWN = 5;

    @Mixin
    private CommandContext context;

    @Option(
            names = "--from",
            paramLabel = "PATH",
            arity = "1..*",
            description = "Exported files or folders to read, with no network, instead of the accounts")
    private List<Path> from = new ArrayList<>();

    @Option(
            names = "--policies",
            paramLabel = "PATH",
            description = "A policy file or folder. Default: the configuration's, or the shipped ones")
    private @Nullable Path policies;

    @Option(names = "--all", description = "Give every held and unknown finding its own row in the table")
    private boolean all;

    @Option(
            names = "--by",
            paramLabel = "WHAT",
            description =
                    "Add the waste up by owner, team, account, subscription, group, kind, policy, resource or tag:NAME. Repeatable")
    private List<String> by = new ArrayList<>();

    @Mixin
    private GroupingOptions filter;

    @Option(
            names = "--html",
            paramLabel = "FILE",
            description = "Also write the result as one self-contained page, which prints well")
    private @Nullable Path html;

    @Override
    public Integer call() {
        Grouping grouping = filter.read(by, WasteItem.DIMENSIONS);
        Configuration configuration = from.isEmpty() ? context.configurationOrLocalLogins() : context.configuration();
        Terminal terminal = context.terminal();
        Rulebook rulebook = new Rulebook(
                configuration.readPolicies(policies),
                configuration.iacTags(),
                from.isEmpty()
                        ? StoredState.exchangeForAScan(configuration)
                        : Exchange.of(configuration.money(), List.of()));
        List<Cloud> clouds = from.isEmpty()
                ? configuration.connect().stream()
                        .map(CloudAccounts.Connection::cloud)
                        .toList()
                : CloudAccounts.exports(from, note -> terminal.say("Note: " + note));
        Scan scan = Scan.of(
                clouds,
                rulebook,
                configuration.owners(),
                from.isEmpty() ? StoredState.knownToAScan(configuration) : Scan.Known.NOTHING,
                Instant.now(),
                terminal.progress());
        boolean namesSubscriptions = grouping.uses("subscription") || context.format() == Format.CSV;
        Grouper grouper = new Grouper(
                grouping,
                configuration.owners().teamTag(),
                new ScopeNames(namesSubscriptions && from.isEmpty() ? subscriptionNames(clouds) : Map.of()));
        ScanWaste waste = new ScanWaste(scan, grouper, rulebook.exchange(), Instant.now());
        switch (context.format()) {
            case JSON -> waste.json(terminal);
            case CSV -> waste.csv(terminal);
            case TABLE -> table(terminal, waste);
        }
        if (html != null) {
            OutputFile.write(html, ReportPage.html(waste.document(), ReportPage.ROWS_OF_A_SCAN));
            terminal.say("Wrote " + html + ".");
        }
        if (!waste.scan().total().unconverted().isEmpty()) {
            terminal.say("Note: " + Exchange.adviceFor(waste.scan().total()));
        }
        scan.notes().forEach(note -> terminal.say("Note: " + note));
        scan.problems().forEach(problem -> terminal.say("Could not read " + problem));
        return scan.complete() ? Cli.DONE : Cli.FAILED;
    }

    private Map<String, String> subscriptionNames(List<Cloud> clouds) {
        Map<String, String> names = new HashMap<>();
        clouds.forEach(cloud -> Read.of(() -> cloud.billing().names(cloud.account()))
                .handle(
                        names::putAll,
                        failure -> context.terminal()
                                .say("Note: subscriptions of account " + cloud.account()
                                        + " are shown by id, because their names cannot be read: "
                                        + failure.reason())));
        return names;
    }

    private static String saying(Scan.Item item) {
        return item.status() + ": " + item.reason();
    }

    private void table(Terminal terminal, ScanWaste waste) {
        Scan scan = waste.scan();
        List<Scan.Item> deciding = scan.findings().stream()
                .filter(item -> item.overruledBy() == null)
                .toList();
        Map<String, List<Scan.Item>> crowds = deciding.stream()
                .filter(item -> !item.status().counts())
                .collect(Collectors.groupingBy(ScanCommand::saying, TreeMap::new, Collectors.toList()));
        crowds.values().removeIf(items -> all || items.size() <= ALIKE_SHOWN);
        List<Scan.Item> rows = deciding.stream()
                .filter(item -> !crowds.containsKey(saying(item)))
                .toList();
        if (waste.isGrouped()) {
            waste.printGroups(terminal);
            crowds.clear();
        } else if (!rows.isEmpty()) {
            new Table<Scan.Item>()
                    .figures(
                            "saving/month",
                            item -> item.atStake() != null
                                    ? "(" + item.atStake() + ")"
                                    : SavingText.cell(
                                            item.monthlySaving(), item.status().counts(), item.action()))
                    .column("status", Scan.Item::status)
                    .column("action", Scan.Item::action)
                    .column("kind", Scan.Item::kind)
                    .column("resource", item -> item.group() + "/" + item.name())
                    .column("reason", Scan.Item::reason)
                    .print(terminal, rows);
            terminal.print("");
        }
        crowds.forEach((saying, items) -> terminal.print(items.size() + " " + saying + ". --all lists them."));
        if (!scan.unseen().isEmpty()) {
            terminal.print("Fallow cannot see into " + Words.count(scan.unseen().size(), "running machine")
                    + ". Install its agent there: 'fallow agent token NAME', and docs/agent.md.");
            scan.unseen().stream()
                    .limit(all ? Long.MAX_VALUE : ALIKE_SHOWN)
                    .forEach(machine -> terminal.print("  " + machine.name() + " ("
                            + (machine.monthlyCost() == null ? "unpriced" : machine.monthlyCost() + " a month") + "): "
                            + machine.reason()));
            terminal.print("");
        }
        terminal.print("Scanned " + Words.count(scan.resources(), "resource") + ": "
                + Stream.of(Scan.State.values())
                        .filter(status -> status != Scan.State.PROJECTED
                                || deciding.stream().anyMatch(item -> item.status() == status))
                        .map(status -> deciding.stream()
                                        .filter(item -> item.status() == status)
                                        .count() + " " + status)
                        .collect(Collectors.joining(", "))
                + ".");
        long unpriced = deciding.stream()
                .filter(item -> SavingText.isUnpriced(
                        item.monthlySaving(), item.status().counts(), item.action()))
                .count();
        long reports = deciding.stream()
                .filter(item -> item.action() == Action.REPORT && item.status().counts())
                .count();
        if (!scan.totals().isEmpty() || (scan.complete() && (reports == 0 || unpriced > 0))) {
            terminal.print(scan.total().asSaving(unpriced));
        }
        if (reports > 0) {
            terminal.print(SavingText.reports(reports, scan.atStake()));
        }
        scan.coverage().forEach(coverage -> terminal.print(coverage.sentence()));
        if (!scan.complete()) {
            terminal.print("The scan is INCOMPLETE: "
                    + Words.count(scan.problems().size(), "part") + " could not be read, so there may be more.");
        }
    }
}
