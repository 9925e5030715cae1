package dev.fallow;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fallow.config.BuildInfo;
import dev.fallow.demo.sandbox.Sandbox;
import dev.fallow.testing.Needs;
import dev.fallow.testing.Outcome;
import dev.fallow.testing.Program;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Uses the release archive as a new user would: unpacked anywhere, run through a link, following only the README. */
class ReleaseIT {
    /** A fake az command. It prints what the real one does, with the sandbox's token. */
    private static final String AZ = """
            #!/bin/sh
            case $1 in
              login) mkdir -p "$HOME/.azure" && echo '{"subscriptions": [{"isDefault": true}]}' >"$HOME/.azure/azureProfile.json" ;;
              account) echo '{"accessToken": "sandbox-access-token", "expiresOn": "2100-01-01 00:00:00.000000", "expires_on": 4102444800}' ;;
            esac
            """;

    @TempDir
    Path folder;

    @AutoClose
    private final Sandbox sandbox = new Sandbox(InstantSource.system(), InstantSource.system());

    @Test
    void theReadmesCommandsRun() throws Exception {
        Path unpacked = Files.createDirectory(folder.resolve("any where"));
        String name = "fallow-" + BuildInfo.version();
        shell(
                        unpacked,
                        Map.of(),
                        "tar -xzf '" + Path.of("target", name + ".tar.gz").toAbsolutePath() + "'")
                .done();
        assertThat(unpacked.toFile().list()).containsExactly(name);
        assertThat(unpacked.resolve(name + "/deploy/agent/fallow-agent")).isExecutable();
        Path work = Files.createDirectory(folder.resolve("work"));
        Files.createSymbolicLink(work.resolve("fallow"), unpacked.resolve(name + "/bin/fallow"));
        Map<String, String> environment = pretendAzure();

        Map<String, String> printed = new HashMap<>();
        for (String command : readmeCommands()) {
            if (command.matches(".*fallow (demo|run)")) {
                try (Program daemon = Program.ofShell(work, environment, command)) {
                    daemon.ready();
                    printed.put(command, daemon.output());
                }
            } else {
                printed.put(command, shell(work, environment, command).done());
            }
        }

        assertThat(printed.get("./fallow demo")).contains(name + "/bin/fallow findings");
        assertThat(printed.get("./fallow scan")).contains("old-gateway-ip");
        assertThat(printed.get("./fallow doctor")).contains("Signed in with cli, for ");
        assertThat(printed.get("./fallow run")).contains("will change nothing");
        assertThat(shell(work, environment, "./fallow completion | bash -n").done())
                .isEmpty();
    }

    @Test
    void runningOutOfMemoryGivesOneLine() throws Exception {
        Outcome outcome = shell(folder, Map.of("FALLOW_JAVA_OPTIONS", "-Xmx24m"), backtestOf(300_000));

        assertThat(outcome.exit()).isOne();
        assertThat(outcome.out()).isEmpty();
        assertThat(outcome.err()).hasLineCount(1).contains("ran out of memory", "FALLOW_JAVA_OPTIONS");
    }

    @Test
    void aProgressBarIsDrawnOnlyOnATerminal() throws Exception {
        Needs.that(Files.isExecutable(Path.of("/usr/bin/script")), "the program script, for a terminal");
        String backtest = backtestOf(3);
        // Some CI systems set the second, which must not bring a bar into their logs.
        Map<String, String> environment = Map.of("TERM", "xterm", "CLICOLOR_FORCE", "1");
        String onTerminal = "script -qec \"stty cols 100 rows 30; %s\" /dev/null";

        assertThat(shell(folder, environment, onTerminal.formatted(backtest)).done())
                .containsPattern("(?s)Replaying +\\d+% \\[.*Resources covered");
        assertThat(shell(folder, environment, onTerminal.formatted(backtest + " | cat"))
                        .done())
                .contains("Resources covered")
                .doesNotContain("Replaying");
        shell(folder, environment, onTerminal.formatted(backtest + " 2>log")).done();
        assertThat(folder.resolve("log")).content().doesNotContain("Replaying");
    }

    /** The lock belongs to a process, so the command needs one of its own. */
    @Test
    void aCommandDoesNotUpgradeTheDatabaseUnderAnEarlierDaemon() throws Exception {
        Path data = Files.createDirectory(folder.resolve("data"));
        try (InputStream packed =
                new GZIPInputStream(Files.newInputStream(Path.of("src/test/resources/released/0.1.0/fallow.db.gz")))) {
            Files.copy(packed, data.resolve("fallow.db"));
        }
        try (FileChannel lock =
                FileChannel.open(data.resolve("daemon.lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
            assertThat(lock.tryLock()).isNotNull();
            try (Program pause = new Program(folder, Map.of(), "pause")) {
                assertThat(pause.outcome().refusal()).contains("earlier release still uses");
            }
        }
    }

    /** A command line that replays a file with two samples of each of that many machines. */
    private String backtestOf(int machines) throws IOException {
        Files.write(
                folder.resolve("metrics.csv"),
                Stream.concat(
                                Stream.of("resource,timestamp,cpu_percent"),
                                IntStream.range(0, 2 * machines)
                                        .mapToObj(row -> "vm" + row / 2 + ",2026-11-01T00:0" + row % 2 * 5 + ":00Z,1"))
                        .toList());
        return "'" + Path.of("fallow").toAbsolutePath() + "' backtest --metrics metrics.csv";
    }

    /** The README's commands, except Maven's, because this test runs inside that build. */
    private static List<String> readmeCommands() throws IOException {
        return Pattern.compile("(?s)```sh\n(.*?)```")
                .matcher(Files.readString(Path.of("README.md")))
                .results()
                .flatMap(block -> block.group(1).lines())
                .map(line -> line.replaceFirst(" *#.*", ""))
                .filter(line -> !line.startsWith("mvn "))
                .toList();
    }

    /** Points the account that a login gives at the sandbox, with no other endpoint. */
    private Map<String, String> pretendAzure() throws IOException {
        sandbox.fillWithSamples();
        Path tools = folder.resolve("tools");
        String origin = Files.readString(sandbox.writeConfiguration(tools, false))
                .replaceFirst("(?s).*management: (\\S+).*", "$1");
        assertThat(Files.writeString(tools.resolve("az"), AZ).toFile().setExecutable(true))
                .isTrue();
        return Map.of(
                "PATH",
                tools + ":" + System.getenv("PATH"),
                "FALLOW_PORT",
                "0",
                "FALLOW_AZURE_AZURE_CA_FILE",
                tools.resolve("sandbox.pem").toString(),
                "FALLOW_AZURE_AZURE_ENDPOINTS_MANAGEMENT",
                origin,
                "FALLOW_AZURE_AZURE_ENDPOINTS_METRICS",
                origin + "/{region}",
                "FALLOW_AZURE_AZURE_ENDPOINTS_PRICES",
                origin);
    }

    private static Outcome shell(Path folder, Map<String, String> environment, String command) throws Exception {
        try (Program program = Program.ofShell(folder, environment, command)) {
            return program.outcome();
        }
    }
}
