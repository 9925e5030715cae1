package dev.fallow.cli;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.fallow.cli.output.Terminal;
import dev.fallow.config.BuildInfo;
import dev.fallow.config.Configuration;
import dev.fallow.daemon.Daemon;
import dev.fallow.demo.DemoAgents;
import dev.fallow.demo.DemoPlayground;
import dev.fallow.demo.DemoShop;
import dev.fallow.demo.DemoStory;
import dev.fallow.demo.FastClock;
import dev.fallow.demo.sandbox.Sandbox;
import dev.fallow.engine.Installation;
import dev.fallow.model.BadInput;
import dev.fallow.policy.parse.yaml.TypedValue;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.InstantSource;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.TemporalAdjusters;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "demo",
        description = "Runs the whole daemon on a pretend Azure, OCI and Slack, with a fast clock.",
        footer = "%nExample: fallow demo --for 12h")
final class DemoCommand implements Callable<Integer> {

    /** Late on a weekday, so that the first minutes show an evening and a morning. */
    private static final LocalTime OPENING_TIME = LocalTime.of(17, 0);

    @Mixin
    private CommandContext context;

    @Option(
            names = "--for",
            paramLabel = "TIME",
            description = "Stop after this long on the demo's clock, such as 12h. Default: run until Ctrl-C")
    private @Nullable String length;

    @Option(names = "--port", paramLabel = "PORT", description = "Default: a free one")
    private int port;

    @Option(
            names = "--dir",
            paramLabel = "FOLDER",
            description = "A new folder in which to keep its state. Default: a temporary one, removed at the end")
    private @Nullable Path kept;

    @Override
    public Integer call() throws Exception {
        Optional<Duration> period =
                Optional.ofNullable(length).map(text -> new TypedValue("--for", text, BadInput::new).duration());
        FastClock clock = new FastClock(LocalDate.now(ZoneOffset.UTC)
                .with(TemporalAdjusters.next(DayOfWeek.MONDAY))
                .atTime(OPENING_TIME)
                .toInstant(ZoneOffset.UTC));
        Sandbox sandbox = new Sandbox(clock, InstantSource.system());
        sandbox.fillWithSamples();
        sandbox.slack().addUser(DemoPlayground.OPERATOR, "UTC");
        if (kept != null && Files.exists(kept.resolve(Configuration.USUAL_FILE))) {
            throw new BadInput(kept + ": already holds a configuration. Name a new folder.");
        }
        Path folder = kept == null ? Files.createTempDirectory("fallow-demo") : kept;
        Path file = sandbox.writeConfiguration(folder, true);
        try (InputStream policies = DemoCommand.class.getResourceAsStream("/demo-policies.yaml")) {
            Files.copy(
                    policies, Files.createDirectory(folder.resolve("policies")).resolve("demo.yaml"));
        }
        DemoShop shop = new DemoShop(sandbox, folder.resolve("policies"));
        Terminal terminal = context.terminal();
        terminal.say("Starting Kafka, the daemon and the pretend clouds...");
        // None of the real environment, so that no FALLOW_ variable can lead the demo to a real account.
        Daemon.run(
                Configuration.read(
                        file, Map.of("FALLOW_PORT", String.valueOf(port), "FALLOW_OPERATORS", DemoPlayground.OPERATOR)),
                clock,
                InstantSource.system(),
                new DemoPlayground(sandbox.slack(), clock),
                ready -> {
                    Installation installation = ready.installation();
                    String address = ready.address();
                    terminal.print("Fallow is running at " + address
                            + ". Ten minutes pass in each second.\nOpen the console: " + ready.link());
                    terminal.print("The link works once. For another: " + BuildInfo.launcher() + " token link --config "
                            + file);
                    terminal.print("In another terminal, try: " + BuildInfo.launcher() + " findings --config " + file);
                    terminal.print("Also start, stop, explain, snooze, approve, undo, pause and audit, or edit "
                            + folder.resolve("policies/demo.yaml") + "\n");
                    ready.daemon().closeLast(shop);
                    if (kept == null) {
                        ready.daemon()
                                .closeLast(() ->
                                        MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE));
                    }
                    for (Runnable part : List.<Runnable>of(
                            () -> shop.play(installation, address, terminal::print),
                            new DemoStory(installation, sandbox, terminal::print, clock, period),
                            new DemoAgents(installation, address, sandbox))) {
                        Thread thread = new Thread(part, "demo");
                        thread.setDaemon(true);
                        // Ctrl-C closes the store while this thread is using it.
                        thread.setUncaughtExceptionHandler((ended, failure) -> {
                            if (!ready.daemon().isClosing()) {
                                failure.printStackTrace(terminal.err());
                            }
                        });
                        thread.start();
                    }
                });
        return Cli.DONE;
    }
}
