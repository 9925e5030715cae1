package dev.fallow.cli.policy;

import com.google.common.base.Joiner;
import dev.fallow.backtest.PolicyTests;
import dev.fallow.cli.Cli;
import dev.fallow.cli.CommandContext;
import dev.fallow.cli.output.JunitReport;
import dev.fallow.cli.output.OutputFile;
import dev.fallow.cli.output.Table;
import dev.fallow.cli.output.Terminal;
import dev.fallow.config.Configuration;
import dev.fallow.model.Times;
import dev.fallow.model.Words;
import dev.fallow.model.finding.Mode;
import dev.fallow.model.money.Exchange;
import dev.fallow.model.resource.Action;
import dev.fallow.model.resource.Kind;
import dev.fallow.policy.PolicySet;
import dev.fallow.policy.Schedule;
import dev.fallow.policy.parse.PolicySchema;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "policy",
        description = "Checks and tests policies, and prints their schema.",
        footer = "%nExample: fallow policy check policies/",
        subcommands = {PolicyCommand.Check.class, PolicyCommand.Try.class, PolicyCommand.Schema.class})
public final class PolicyCommand {
    @Command(
            name = "check",
            description = "Validates a policy file or folder.",
            footer = "%nExample: fallow policy check policies/")
    static final class Check implements Runnable {
        private record Row(String name, Mode mode, Action action, Set<Kind> kinds, String grace, String source) {}

        @Mixin
        private CommandContext context;

        @Parameters(paramLabel = "PATH", arity = "0..1", description = "Default: the configuration's policies")
        private @Nullable Path path;

        @Override
        public void run() {
            PolicySet set = context.configuration().readPolicies(path);
            context.configuration()
                    .notifications()
                    .check(set, context.configuration().hasAccounts());
            if (!context.configuration().hasAccounts()) {
                context.terminal()
                        .say(
                                "Note: the configuration has no account, so account names in scopes and exemptions were not checked.");
            }
            List<Row> rows = set.policies().stream()
                    .map(policy -> new Row(
                            policy.name(),
                            policy.mode(),
                            policy.action(),
                            policy.kinds(),
                            Times.spell(policy.grace()),
                            policy.source()))
                    .toList();
            Table<Row> table = new Table<Row>()
                    .column("policy", Row::name)
                    .column("mode", Row::mode)
                    .column("action", Row::action)
                    .column("grace", Row::grace)
                    .column(
                            "kinds",
                            row -> row.kinds().stream().map(Kind::toString).collect(Collectors.joining(" ")));
            switch (context.format()) {
                case JSON ->
                    context.terminal()
                            .json(Map.of(
                                    "valid",
                                    true,
                                    "policies",
                                    rows,
                                    "exemptions",
                                    set.exemptions().size()));
                case CSV -> table.csv(context.terminal(), rows.stream());
                case TABLE -> {
                    table.print(context.terminal(), rows);
                    set.schedules().values().forEach(this::printHolidays);
                    context.terminal()
                            .print("\nValid: " + rows.size() + (rows.size() == 1 ? " policy" : " policies") + " and "
                                    + Words.count(set.exemptions().size(), "exemption") + ".");
                }
            }
        }

        /** A code hides its dates, and a wrong one would leave machines stopped on a working day. */
        private void printHolidays(Schedule schedule) {
            List<LocalDate> days = schedule.comingHolidays(Instant.now());
            if (!days.isEmpty()) {
                context.terminal()
                        .print("\nHolidays of schedule " + schedule.name() + " in the next 12 months: "
                                + Joiner.on(", ").join(days));
            }
        }
    }

    @Command(
            name = "test",
            description = "Runs the cases in the .test.yaml files beside the policies.",
            footer = "%nExample: fallow policy test policies/")
    static final class Try implements Callable<Integer> {
        @Mixin
        private CommandContext context;

        @Parameters(paramLabel = "PATH", arity = "0..1", description = "Default: the configuration's policies")
        private @Nullable Path path;

        @Option(
                names = "--junit",
                paramLabel = "FILE",
                description = "Also write the results as JUnit XML, for a CI system")
        private @Nullable Path junit;

        @Override
        public Integer call() {
            Configuration configuration = context.configuration();
            List<PolicyTests.Result> results = PolicyTests.run(
                    path == null ? configuration.policies() : path,
                    configuration.iacTags(),
                    Exchange.of(configuration.money(), List.of()));
            List<PolicyTests.Result> failed =
                    results.stream().filter(result -> !result.passed()).toList();
            Terminal terminal = context.terminal();
            switch (context.format()) {
                case JSON -> terminal.json(results);
                case CSV ->
                    new Table<PolicyTests.Result>()
                            .column("source", PolicyTests.Result::source)
                            .column("name", PolicyTests.Result::name)
                            .column("policy", PolicyTests.Result::policy)
                            .column("passed", PolicyTests.Result::passed)
                            .column("expected", PolicyTests.Result::expected)
                            .column("actual", PolicyTests.Result::actual)
                            .csv(terminal, results.stream());
                case TABLE -> {
                    failed.forEach(result -> terminal.print(
                            result.source() + ": FAILED: " + result.name() + "\n  Policy " + result.policy()
                                    + " should give " + result.expected() + ", but gives " + result.actual() + ":"
                                    + result.evidence().stream()
                                            .map(line -> "\n    " + line + ".")
                                            .collect(Collectors.joining())));
                    terminal.print(
                            results.size() - failed.size() + " of " + Words.count(results.size(), "case") + " passed.");
                }
            }
            if (junit != null) {
                OutputFile.write(junit, JunitReport.of(results));
            }
            return failed.isEmpty() ? Cli.DONE : Cli.FAILED;
        }
    }

    @Command(
            name = "schema",
            description = "Prints the JSON Schema of a policy file, for editors.",
            footer = "%nExample: fallow policy schema > fallow.schema.json")
    static final class Schema implements Runnable {
        @Mixin
        private CommandContext context;

        @Override
        public void run() {
            context.terminal().json(PolicySchema.schema());
        }
    }
}
