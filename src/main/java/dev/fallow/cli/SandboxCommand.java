package dev.fallow.cli;

import dev.fallow.config.Configuration;
import dev.fallow.demo.SlackEcho;
import dev.fallow.demo.sandbox.Sandbox;
import dev.fallow.model.BadInput;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "sandbox",
        description = "Serves a pretend Azure, OCI and Slack, and writes a configuration that leads to them.",
        footer = "%nExample: fallow sandbox --dir /tmp/try")
final class SandboxCommand implements Callable<Integer> {
    @Mixin
    private CommandContext context;

    @Option(
            names = "--dir",
            paramLabel = "FOLDER",
            description = "Where to write the configuration. Default: a new temporary folder")
    private @Nullable Path folder;

    @Override
    public Integer call() throws IOException, InterruptedException {
        Path target = folder == null ? Files.createTempDirectory("fallow-sandbox") : folder;
        if (Files.exists(target.resolve(Configuration.USUAL_FILE))) {
            throw new BadInput(
                    target.resolve(Configuration.USUAL_FILE) + ": already exists. Remove it, or name another folder.");
        }
        try (Sandbox sandbox = new Sandbox(InstantSource.system(), InstantSource.system())) {
            sandbox.fillWithSamples();
            Path file = sandbox.writeConfiguration(target, true);
            context.terminal().print("The sandbox is serving until Ctrl-C. Try: fallow scan --config " + file);
            SlackEcho slack = new SlackEcho(sandbox.slack(), context.terminal()::print);
            while (true) {
                slack.printNew();
                Thread.sleep(200);
            }
        }
    }
}
