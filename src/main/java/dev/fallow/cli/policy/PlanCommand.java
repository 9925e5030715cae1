package dev.fallow.cli.policy;

import dev.fallow.cli.Cli;
import dev.fallow.cli.CommandContext;
import dev.fallow.cli.output.PlanMarkdown;
import dev.fallow.cli.output.PlanText;
import dev.fallow.cli.output.Terminal;
import dev.fallow.config.CloudAccounts;
import dev.fallow.config.Configuration;
import dev.fallow.daemon.StoredState;
import dev.fallow.engine.ActiveConfiguration;
import dev.fallow.engine.Installation;
import dev.fallow.model.BadInput;
import dev.fallow.model.Span;
import dev.fallow.model.Times;
import dev.fallow.model.TypedTime;
import dev.fallow.model.Words;
import dev.fallow.model.money.Exchange;
import dev.fallow.plan.Estate;
import dev.fallow.plan.Plan;
import dev.fallow.plan.Planner;
import dev.fallow.plan.PolicyComparison;
import dev.fallow.plan.ScannedEstate;
import dev.fallow.plan.StoredEstate;
import dev.fallow.policy.PolicySet;
import dev.fallow.policy.parse.PolicyFiles;
import dev.fallow.rules.AccountSettings;
import dev.fallow.rules.OwnerResolver;
import dev.fallow.rules.Rulebook;
import dev.fallow.scan.Scan;
import dev.fallow.store.StoredConfiguration;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "plan",
        description =
                "Lists what Fallow will do in the next 24 hours, or what an edit of the policies would change. It changes nothing.",
        footer = "%nExample: fallow plan --policies policies/ --against main/policies/ --fail-on new-deletes")
public final class PlanCommand implements Callable<Integer> {
    private static final Duration LONGEST = Duration.ofDays(31);

    /** What makes a comparison exit with 1. */
    enum FailOn {
        NEW_DELETES,
        NEW_ACTIONS,
        ANY_CHANGE;

        /** A resource that cannot be judged counts too if it is newly covered or its terms may be looser, because the action may follow once it can be. */
        long matches(Plan plan) {
            if (this == ANY_CHANGE) {
                return (long) plan.changes().size() + plan.undecided().size();
            }
            return plan.changes().stream()
                            .filter(action -> action.widens() && (this == NEW_ACTIONS || action.deletes() > 0))
                            .count()
                    + plan.undecided().stream()
                            .filter(one -> one.widened() && (this == NEW_ACTIONS || one.destroys()))
                            .count();
        }

        @Override
        public String toString() {
            return Words.of(this);
        }
    }

    @Mixin
    private CommandContext context;

    @Option(
            names = "--until",
            paramLabel = "TIME",
            description = "A period such as 3d, or a time such as 'Mon 09:00'. Default: 24h, or 8d with --against")
    private @Nullable String until;

    @Option(
            names = "--policies",
            paramLabel = "PATH",
            description =
                    "A policy file or folder to plan with. Default: the daemon's, or with --against the configuration's")
    private @Nullable Path policies;

    @Option(
            names = "--against",
            paramLabel = "PATH",
            description = "The policies before the edit. Only what differs is listed")
    private @Nullable Path against;

    @Option(
            names = "--from",
            paramLabel = "PATH",
            arity = "1..*",
            description = "Exported files or folders to read, with no network, instead of the stored resources")
    private List<Path> from = new ArrayList<>();

    @Option(names = "--live", description = "Read the accounts, even though a daemon has stored their resources")
    private boolean live;

    @Option(
            names = "--fail-on",
            paramLabel = "WHAT",
            description = "Exit with 1 if the edit brings new-deletes, new-actions or any-change")
    private @Nullable String failOn;

    @Override
    public Integer call() {
        if (live && !from.isEmpty()) {
            throw new BadInput("Give --live or --from, but not both");
        }
        Optional<FailOn> gate = Optional.ofNullable(failOn).map(this::gate);
        Plan plan = (live || !from.isEmpty() ? Optional.<Plan>empty() : ofStored()).orElseGet(this::ofScanned);
        Terminal terminal = context.terminal();
        PlanText text = new PlanText(plan, against != null, context.zone());
        if (context.wantsMarkdown()) {
            new PlanMarkdown(text).lines().forEach(terminal::print);
        } else {
            switch (context.format()) {
                case JSON -> terminal.json(plan);
                case CSV -> text.csv(terminal);
                case TABLE -> text.table(terminal);
            }
        }
        plan.notes().forEach(note -> terminal.say("Note: " + note));
        plan.problems().forEach(problem -> terminal.say("Could not read " + problem));
        long matches = gate.map(wanted -> wanted.matches(plan)).orElse(0L);
        if (matches > 0) {
            terminal.say("--fail-on " + gate.orElseThrow() + " matches " + Words.count(matches, "change") + ".");
        }
        return plan.complete() && matches == 0 ? Cli.DONE : Cli.FAILED;
    }

    private FailOn gate(String text) {
        if (against == null) {
            throw new BadInput(
                    "--fail-on judges an edit, so it needs --against with the policies from before the edit");
        }
        return Stream.of(FailOn.values())
                .filter(one -> one.toString().equalsIgnoreCase(text.strip()))
                .findFirst()
                .orElseThrow(() -> new BadInput(
                        "--fail-on is '" + text + "', but must be new-deletes, new-actions or any-change"));
    }

    /** Empty where no daemon has run. */
    private Optional<Plan> ofStored() {
        Configuration configuration = context.configuration();
        if (!StoredState.exists(configuration)
                && (against != null || context.api().isEmpty())) {
            return Optional.empty();
        }
        try (StoredState state = context.stateToRead()) {
            if (state.store()
                    .read(tables -> tables.loaded().get(StoredConfiguration.KEY))
                    .isEmpty()) {
                return Optional.empty();
            }
            Installation installation = state.installation();
            ActiveConfiguration active = installation.config();
            Span period = period(installation.now());
            if (!state.isDaemonRunning()) {
                context.terminal()
                        .say(
                                "Note: no daemon is running. This goes by what one last saw, and nothing happens until one runs.");
            }
            Rulebook rulebook = policies == null && against == null
                    ? active.rulebook()
                    : active.rulebook().with(configuration.readPolicies(policies));
            return Optional.of(
                    against == null
                            ? Planner.ofDaemon(installation, rulebook, configuration.limits(), period)
                            : PolicyComparison.of(
                                    new StoredEstate(installation),
                                    rulebook.with(old(against)),
                                    rulebook,
                                    active.accountSettings().owners(),
                                    period));
        }
    }

    private Plan ofScanned() {
        boolean exported = !from.isEmpty();
        Configuration configuration = exported ? context.configuration() : context.configurationOrLocalLogins();
        Terminal terminal = context.terminal();
        Span period = period(Instant.now().truncatedTo(ChronoUnit.SECONDS));
        Rulebook rulebook = new Rulebook(
                configuration.readPolicies(policies),
                configuration.iacTags(),
                exported ? Exchange.of(configuration.money(), List.of()) : StoredState.exchangeForAScan(configuration));
        Optional<Rulebook> before =
                Optional.ofNullable(against).map(PlanCommand::old).map(rulebook::with);
        Estate estate = exported
                ? new ScannedEstate(
                        CloudAccounts.exports(from, note -> terminal.say("Note: " + note)),
                        Scan.Known.NOTHING,
                        terminal.progress())
                : new ScannedEstate(
                        configuration.connect().stream()
                                .map(CloudAccounts.Connection::cloud)
                                .toList(),
                        StoredState.knownToAScan(configuration),
                        terminal.progress());
        terminal.say("Note: this reads the " + (exported ? "exported files" : "accounts")
                + " once, so the wait of an orphaned or stopped resource counts from now.");
        OwnerResolver owners = configuration.owners();
        if (before.isPresent()) {
            return PolicyComparison.of(estate, before.get(), rulebook, owners, period);
        }
        AccountSettings configured = exported ? null : configuration.accountSettings();
        return Planner.ofFirstRun(
                estate,
                rulebook,
                place -> configured == null ? Planner.enforcing(place, rulebook, owners) : configured,
                configuration.limits(),
                period);
    }

    /** The edit may be the one that removes an account or mends an empty file, so the old policies are not checked for those. */
    private static PolicySet old(Path path) {
        return PolicyFiles.read(path).parseAsStored();
    }

    private Span period(Instant now) {
        Instant end = until == null
                ? now.plus(against == null ? Plan.USUAL_PERIOD : PolicyComparison.USUAL_PERIOD)
                : end(until, now);
        if (!end.isAfter(now) || end.isAfter(now.plus(LONGEST))) {
            throw new BadInput("--until is '" + until + "', but must lie within the next " + Times.say(LONGEST));
        }
        return new Span(now, end);
    }

    /** A date alone includes that day, where the reader is. */
    private Instant end(String text, Instant now) {
        try {
            return Times.parseDuration(text)
                    .map(now::plus)
                    .orElseGet(() -> TypedTime.parse(
                            "--until",
                            text.matches("(?i).*(:|\\d ?[ap]m).*") ? text : text.strip() + " 24:00",
                            context.zone(),
                            now));
        } catch (BadInput e) {
            throw new BadInput("--until is '" + text
                    + "', but must be a period such as 3d, a date such as 2027-01-31, or a time such as 'Mon 09:00'");
        }
    }
}
