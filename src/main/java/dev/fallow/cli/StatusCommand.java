package dev.fallow.cli;

import dev.fallow.cli.output.Table;
import dev.fallow.cli.output.Terminal;
import dev.fallow.daemon.StoredState;
import dev.fallow.health.HealthReport;
import dev.fallow.health.Problem;
import dev.fallow.model.Times;
import java.time.Instant;
import java.util.concurrent.Callable;
import java.util.function.BiConsumer;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "status",
        description =
                "Shows whether the daemon is alive, each account can be read, and anything is late. It exits with 1 if not.",
        footer = "%nExample: fallow status")
final class StatusCommand implements Callable<Integer> {
    @Mixin
    private CommandContext context;

    @Override
    public Integer call() {
        HealthReport report =
                context.api().map(api -> api.get("status", HealthReport.class)).orElseGet(this::stored);
        Terminal terminal = context.terminal();
        switch (context.format()) {
            case JSON -> terminal.json(report);
            case CSV ->
                new Table<Problem>()
                        .column("result", StatusCommand::result)
                        .column("type", Problem::type)
                        .column("summary", Problem::summary)
                        .column("details", problem -> String.join("; ", problem.details()))
                        .column("fix", Problem::fix)
                        .csv(terminal, report.problems().stream());
            case TABLE -> print(terminal, report);
        }
        return report.healthy() ? Cli.DONE : Cli.FAILED;
    }

    private HealthReport stored() {
        try (StoredState state = context.stateToRead()) {
            return HealthReport.of(state.installation());
        }
    }

    private static void print(Terminal terminal, HealthReport report) {
        BiConsumer<String, String> line = (result, text) -> terminal.print("%-8s %s".formatted(result, text));
        terminal.print(report.healthy() ? "Fallow is working.\n" : "Fallow needs attention.\n");
        for (Problem problem : report.problems()) {
            line.accept(result(problem), problem.summary() + ".");
            problem.details().forEach(detail -> line.accept("", "  " + detail));
            line.accept("      ->", problem.fix());
        }
        if (report.daemons() > 0) {
            line.accept(
                    "ok",
                    report.daemons() == 1 ? "The daemon is running." : report.daemons() + " daemons are running.");
            for (HealthReport.Account account : report.accounts()) {
                Instant readAt = account.readAt();
                if (readAt == null) {
                    line.accept("waiting", "Account " + account.name() + " has not finished its first pass.");
                } else if (account.readable()) {
                    line.accept("ok", "Account " + account.name() + " was read at " + Times.say(readAt) + ".");
                }
            }
        }
        if (report.lateStarts() == 0) {
            line.accept("ok", "No start is late.");
        }
    }

    private static String result(Problem problem) {
        return problem.type().isFailure() ? "failed" : "warning";
    }
}
