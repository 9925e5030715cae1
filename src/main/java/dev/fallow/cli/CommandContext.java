package dev.fallow.cli;

import dev.fallow.cli.output.Format;
import dev.fallow.cli.output.Table;
import dev.fallow.cli.output.Terminal;
import dev.fallow.cli.remote.ApiClient;
import dev.fallow.config.Configuration;
import dev.fallow.config.LocalLogins;
import dev.fallow.daemon.StoredState;
import dev.fallow.model.BadInput;
import dev.fallow.model.Times;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** What every command is given: the terminal, and the options that they all share. */
@Command
public final class CommandContext {
    @CommandLine.Spec(CommandLine.Spec.Target.MIXEE)
    private CommandLine.Model.CommandSpec command;

    public Terminal terminal() {
        return cli().terminal();
    }

    public Format format() {
        return format(Format.TABLE);
    }

    public Format format(Format usual) {
        return cli().format().orElse(usual);
    }

    public boolean wantsMarkdown() {
        return cli().wantsMarkdown();
    }

    public Configuration configuration() {
        return cli().configuration();
    }

    public Path configurationFile() {
        return cli().configurationFile();
    }

    /** For read-only commands. A command that can act needs its accounts named in the configuration. */
    public Configuration configurationOrLocalLogins() {
        Configuration named = configuration();
        if (named.namesAnAccount()) {
            return named;
        }
        LocalLogins logins = LocalLogins.find(terminal().environment());
        if (!logins.isEmpty()) {
            terminal().say("No account is configured, so this uses " + logins + ".");
        }
        return named.with(logins);
    }

    /** Empty unless {@code FALLOW_URL} is set. */
    public Optional<ApiClient> api() {
        return ApiClient.of(terminal().environment());
    }

    /** The zone in which this person types and reads times. */
    public ZoneId zone() {
        String named = terminal().environment().getOrDefault("TZ", "");
        return ZoneId.getAvailableZoneIds().contains(named) ? ZoneId.of(named) : ZoneId.systemDefault();
    }

    /** For a command that changes nothing. */
    public StoredState stateToRead() {
        return StoredState.toRead(localConfiguration());
    }

    public StoredState state() {
        return new StoredState(localConfiguration());
    }

    private Configuration localConfiguration() {
        Configuration configuration = configuration();
        if (!StoredState.exists(configuration) && api().isPresent()) {
            throw new BadInput(
                    "This command needs Fallow's own database, so run it where the daemon runs. Through "
                            + ApiClient.URL
                            + " you can use start, stop, bookings, environments, snooze, approve, undo, explain, findings and status.");
        }
        return configuration;
    }

    /** Reads {@code --since}, which is a time or how long ago. */
    public static Instant since(String text, Instant now) {
        return Times.parseSince(text)
                .or(() -> Times.parseDuration(text).map(now::minus))
                .orElseThrow(() -> new BadInput(
                        "--since is '" + text + "', but must be a time such as 24h, or a date such as 2027-01-31"));
    }

    /** A result that is a list, in whichever format was asked for. */
    public <T> void rows(List<T> rows, Table<T> table, String whenEmpty) {
        switch (format()) {
            case JSON -> terminal().json(rows);
            case CSV -> table.csv(terminal(), rows.stream());
            case TABLE -> {
                if (rows.isEmpty()) {
                    terminal().print(whenEmpty);
                } else {
                    table.print(terminal(), rows);
                }
            }
        }
    }

    /** A command's one-sentence result. */
    public void result(String message) {
        switch (format()) {
            case JSON -> terminal().json(Map.of("result", message));
            case CSV -> new Table<String>().column("result", text -> text).csv(terminal(), Stream.of(message));
            case TABLE -> terminal().print(message);
        }
    }

    private Cli cli() {
        return (Cli) command.root().userObject();
    }
}
