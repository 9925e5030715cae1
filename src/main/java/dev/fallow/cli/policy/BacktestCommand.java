package dev.fallow.cli.policy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Streams;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.fallow.backtest.Backtest;
import dev.fallow.backtest.MetricsFile;
import dev.fallow.backtest.Recording;
import dev.fallow.backtest.Recordings;
import dev.fallow.cli.Cli;
import dev.fallow.cli.CommandContext;
import dev.fallow.cli.output.BacktestTables;
import dev.fallow.cli.output.OutputFile;
import dev.fallow.cli.output.Terminal;
import dev.fallow.cloud.Cloud;
import dev.fallow.cloud.Listing;
import dev.fallow.config.CloudAccounts;
import dev.fallow.config.Configuration;
import dev.fallow.daemon.StoredState;
import dev.fallow.model.BadInput;
import dev.fallow.model.Progress;
import dev.fallow.model.ReadProblem;
import dev.fallow.model.Span;
import dev.fallow.model.Words;
import dev.fallow.model.money.Exchange;
import dev.fallow.model.resource.Kind;
import dev.fallow.model.resource.Kinds;
import dev.fallow.model.resource.Resource;
import dev.fallow.policy.parse.yaml.TypedValue;
import dev.fallow.prometheus.OneOffReader;
import dev.fallow.requests.ResourceLookup;
import dev.fallow.rules.Rulebook;
import dev.fallow.web.report.BacktestPage;
import dev.fallow.wire.Json;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "backtest",
        description = "Replays history through policies as if they had enforced.",
        footer = "%nExample: fallow backtest --policies policies/ --html report.html")
public final class BacktestCommand implements Callable<Integer> {
    private enum Source {
        STORE,
        CLOUD
    }

    @Mixin
    private CommandContext context;

    @Option(names = "--policies", paramLabel = "PATH", description = "Default: the configuration's")
    private @Nullable Path policies;

    @Option(names = "--against", paramLabel = "PATH", description = "Other policies, to show beside them")
    private @Nullable Path against;

    @Option(
            names = "--policy",
            paramLabel = "NAME",
            description = "Only this policy, over the same period as all of them")
    private @Nullable String policy;

    @Option(
            names = "--metrics",
            paramLabel = "FILE",
            description =
                    "A CSV of resource, timestamp, and any of cores, cpu_percent, network_kbps, gpu_percent, memory_gb, memory_percent. Or the .json of az monitor metrics list.")
    private @Nullable Path metrics;

    @Option(
            names = "--source",
            paramLabel = "SOURCE",
            description = "Without --metrics: store or cloud. Default: the store, if a daemon has filled one")
    private @Nullable Source source;

    @Option(
            names = "--since",
            paramLabel = "TIME",
            description =
                    "When the policies start to act, such as 30d or 2027-01-01. Earlier samples are only history.")
    private @Nullable String since;

    @Option(
            names = "--kind",
            paramLabel = "KIND",
            description = "What the CSV's rows stand for. Default: ${DEFAULT-VALUE}")
    private String kind = Kinds.typicalMachine().toString();

    @Option(
            names = "--floor",
            paramLabel = "NODES",
            description = "For a kind that scales, the floor that each had. Default: 1")
    private int floor = 1;

    @Option(
            names = "--core-hour",
            paramLabel = "USD",
            description = "What a core costs for an hour, to price a CSV's rows")
    private @Nullable Double coreHour;

    @Option(names = "--html", paramLabel = "FILE", description = "Also write a report with a timeline for each machine")
    private @Nullable Path html;

    @Override
    public Integer call() {
        Configuration configuration = context.configuration();
        Map<String, Rulebook> sets = new LinkedHashMap<>();
        Stream.of(policies == null ? configuration.policies() : policies, against)
                .filter(Objects::nonNull)
                .forEach(path -> sets.put(
                        path.toString(),
                        new Rulebook(
                                configuration.readPolicies(path),
                                configuration.iacTags(),
                                Exchange.of(configuration.money(), List.of()))));
        // Before any history is read.
        sets.values().forEach(this::chosen);
        Predicate<Resource> wanted =
                resource -> sets.values().stream().anyMatch(set -> Backtest.concerns(set.policies(), resource));
        boolean forSizing =
                sets.values().stream().anyMatch(set -> set.policies().judgesSizes());
        Terminal terminal = context.terminal();
        if (metrics != null) {
            Kind rows = new TypedValue("--kind", kind, BadInput::new).oneOf(Kinds.all());
            if (floor < 0 || (coreHour != null && !(coreHour >= 0))) {
                throw new BadInput("--floor and --core-hour cannot be negative");
            }
            MetricsFile file = MetricsFile.read(metrics, terminal::say, terminal.progress());
            file.missing()
                    .forEach(column ->
                            terminal.say("Note: the file has no " + column + ", which is taken to have been quiet."));
            if (forSizing && !file.missingForSizing().isEmpty()) {
                terminal.say("Note: the file has no " + String.join(" or ", file.missingForSizing())
                        + ", so no size can be judged.");
            }
            if (file.coarse() > 0) {
                terminal.say("Note: the samples of " + Words.count(file.coarse(), "resource")
                        + " are more than 5 minutes apart. Work could hide between them, so those are never idle.");
            }
            return report(sets, file.recordings(rows, floor, coreHour), Instant.now(), List.of());
        }
        if (source == Source.STORE || (source == null && StoredState.exists(configuration))) {
            try (StoredState state = context.stateToRead()) {
                return report(
                        sets, Recordings.fromStore(state.installation(), wanted).toList(), state.now(), List.of());
            }
        }
        Set<Kind> kinds = sets.values().stream()
                .flatMap(set -> set.policies().policies().stream())
                .filter(Backtest::replays)
                .flatMap(policy -> policy.kinds().stream())
                .collect(Collectors.toSet());
        List<ReadProblem> problems = new ArrayList<>();
        List<Supplier<Recording>> recordings = new ArrayList<>();
        List<Cloud> clouds = configuration.connect().stream()
                .map(CloudAccounts.Connection::cloud)
                .toList();
        // Matching Prometheus's series by name needs the names in every account.
        List<Listing> listings = new ArrayList<>();
        for (Cloud cloud : clouds) {
            terminal.progress().at("Listing " + cloud.account(), 0, Progress.UNKNOWN);
            listings.add(cloud.list(kinds));
        }
        Optional<OneOffReader> prometheus = configuration
                .prometheus()
                .map(settings -> new OneOffReader(
                        settings,
                        listings.stream()
                                .flatMap(listing -> listing.resources().stream())
                                .toList()));
        Streams.forEachPair(clouds.stream(), listings.stream(), (cloud, listing) -> {
            terminal.progress().at("Reading the history of " + cloud.account(), 0, Progress.UNKNOWN);
            recordings.addAll(
                    Recordings.fromCloud(cloud, listing, prometheus, wanted, forSizing, Instant.now(), problems));
        });
        return report(sets, recordings, Instant.now(), problems);
    }

    @CanIgnoreReturnValue
    private Rulebook chosen(Rulebook all) {
        return policy == null ? all : Backtest.only(all, ResourceLookup.policy(all.policies(), policy));
    }

    private int report(
            Map<String, Rulebook> sets, List<Supplier<Recording>> recordings, Instant now, List<ReadProblem> problems) {
        Terminal terminal = context.terminal();
        Span span = Backtest.spanOf(recordings, since == null ? null : CommandContext.since(since, now), now);
        List<Backtest> runs = sets.entrySet().stream()
                .map(set -> Backtest.run(set.getKey(), chosen(set.getValue()), recordings, span, terminal.progress()))
                .toList();
        List<Backtest.Summary> summaries = runs.stream().map(Backtest::summary).toList();
        switch (context.format()) {
            case JSON ->
                terminal.json(Json.MAPPER
                        .<ObjectNode>valueToTree(summaries.get(0))
                        .put("complete", problems.isEmpty())
                        .putPOJO("against", summaries.size() > 1 ? summaries.get(1) : null));
            case CSV -> BacktestTables.csv(terminal, summaries);
            case TABLE -> BacktestTables.print(terminal, summaries);
        }
        if (html != null) {
            OutputFile.write(html, BacktestPage.file(runs));
        }
        summaries.stream()
                .filter(summary -> summary.machines() == 0)
                .forEach(summary -> terminal.say("Note: no policy in " + summary.policies()
                        + " stops, scales or resizes any of these resources."
                        + (metrics == null ? "" : " A CSV's rows have a name and a kind, but no tags or group.")));
        problems.forEach(problem -> terminal.say("Could not read " + problem));
        return problems.isEmpty() ? Cli.DONE : Cli.FAILED;
    }
}
