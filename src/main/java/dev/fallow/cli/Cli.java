package dev.fallow.cli;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Throwables;
import com.google.common.collect.Iterables;
import dev.fallow.cli.money.CostsCommand;
import dev.fallow.cli.money.ReportCommand;
import dev.fallow.cli.money.SavingsCommand;
import dev.fallow.cli.output.Format;
import dev.fallow.cli.output.Terminal;
import dev.fallow.cli.policy.BacktestCommand;
import dev.fallow.cli.policy.PlanCommand;
import dev.fallow.cli.policy.PolicyCommand;
import dev.fallow.cli.policy.ScanCommand;
import dev.fallow.config.BuildInfo;
import dev.fallow.config.Configuration;
import dev.fallow.error.Causes;
import dev.fallow.model.BadInput;
import dev.fallow.model.Words;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The command line. Only the commands that serve start Quarkus or Kafka. */
@Command(
        name = "fallow",
        description =
                "Finds cloud resources that cost money and do nothing, tells their owners, then stops or deletes them.",
        footer = "%nExample: fallow scan",
        mixinStandardHelpOptions = true,
        versionProvider = Cli.Version.class,
        scope = CommandLine.ScopeType.INHERIT,
        usageHelpAutoWidth = true,
        subcommands = {
            DemoCommand.class,
            ScanCommand.class,
            InitCommand.class,
            DoctorCommand.class,
            RunCommand.class,
            PlanCommand.class,
            PolicyCommand.class,
            BacktestCommand.class,
            StatusCommand.class,
            FindingsCommand.class,
            ExplainCommand.class,
            BookingCommands.Start.class,
            BookingCommands.Stop.class,
            BookingCommands.ListBookings.class,
            BookingCommands.Environments.class,
            RequestCommands.SnoozeCommand.class,
            RequestCommands.ApproveCommand.class,
            RequestCommands.UndoCommand.class,
            RequestCommands.PauseCommand.class,
            RequestCommands.ResumeCommand.class,
            AuditCommand.class,
            CostsCommand.class,
            SavingsCommand.class,
            ReportCommand.class,
            AgentCommand.class,
            TokenCommand.class,
            DatabaseCommand.class,
            SandboxCommand.class,
            CompletionCommand.class
        })
public final class Cli {
    public static final int DONE = 0;
    public static final int FAILED = 1;
    static final int BAD_INPUT = 2;

    private final Terminal terminal;

    // Picocli hands an inherited option to the command that declares it, wherever on the line it stands.
    @Option(
            names = "--config",
            paramLabel = "FILE",
            scope = CommandLine.ScopeType.INHERIT,
            converter = ConfigurationFile.class,
            description = "The configuration, or its folder. Default: fallow.yaml")
    private @Nullable Path config;

    @Option(
            names = "--format",
            paramLabel = "FORMAT",
            scope = CommandLine.ScopeType.INHERIT,
            description = "table (the default), json or csv, and for plan also markdown")
    private @Nullable FormatOption format;

    /** What {@code --format} takes. Only {@code plan} has Markdown, so the other commands need no case for it. */
    private enum FormatOption {
        TABLE(Format.TABLE),
        JSON(Format.JSON),
        CSV(Format.CSV),
        MARKDOWN(null);

        private final @Nullable Format shared;

        FormatOption(@Nullable Format shared) {
            this.shared = shared;
        }

        @Override
        public String toString() {
            return Words.of(this);
        }
    }

    private Cli(Terminal terminal) {
        this.terminal = terminal;
    }

    public static int run(Terminal terminal, String... arguments) {
        Cli cli = new Cli(terminal);
        return new CommandLine(cli)
                .setExecutionStrategy(cli::execute)
                .setOut(terminal.out())
                .setErr(terminal.err())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExpandAtFiles(false)
                .setParameterExceptionHandler((e, given) -> {
                    terminal.say("fallow: " + e.getMessage());
                    CommandLine.UnmatchedArgumentException.printSuggestions(e, terminal.err());
                    terminal.say("See '" + e.getCommandLine().getCommandSpec().qualifiedName() + " --help'.");
                    return BAD_INPUT;
                })
                .setExecutionExceptionHandler((e, command, parsed) -> {
                    // A worker's error arrives wrapped. Main has the message that says what to do.
                    if (Throwables.getRootCause(e) instanceof OutOfMemoryError error) {
                        throw error;
                    }
                    terminal.say("fallow: " + (e instanceof BadInput ? e.getMessage() : Causes.ofUnexpected(e)));
                    if (terminal.environment().containsKey("FALLOW_DEBUG")) {
                        e.printStackTrace(terminal.err());
                    }
                    return e instanceof BadInput ? BAD_INPUT : FAILED;
                })
                .execute(arguments);
    }

    /** Refuses a format before the command does anything. */
    private int execute(CommandLine.ParseResult parsed) {
        CommandLine command = requireNonNull(Iterables.getLast(parsed.asCommandLineList()));
        if (wantsMarkdown() && !(command.getCommand() instanceof PlanCommand)) {
            throw new CommandLine.ParameterException(
                    command, "Only 'fallow plan' prints Markdown. Use table, json or csv.");
        }
        return new CommandLine.RunLast().execute(parsed);
    }

    boolean wantsMarkdown() {
        return format == FormatOption.MARKDOWN;
    }

    Terminal terminal() {
        return terminal;
    }

    Optional<Format> format() {
        return Optional.ofNullable(format).map(option -> option.shared);
    }

    Path configurationFile() {
        return requireNonNullElse(config, Configuration.USUAL_FILE);
    }

    Configuration configuration() {
        return Configuration.read(config, terminal.environment());
    }

    /** A path forgets its last slash, which alone shows that a folder that does not exist yet is meant. */
    static final class ConfigurationFile implements CommandLine.ITypeConverter<Path> {
        @Override
        public Path convert(String typed) {
            Path path = Path.of(typed);
            return typed.endsWith("/") || Files.isDirectory(path) ? path.resolve(Configuration.USUAL_FILE) : path;
        }
    }

    static final class Version implements CommandLine.IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {"fallow " + BuildInfo.version()};
        }
    }
}
