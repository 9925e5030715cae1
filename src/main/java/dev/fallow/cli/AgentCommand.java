package dev.fallow.cli;

import dev.fallow.agent.AgentTokens;
import dev.fallow.audit.AuditLog;
import dev.fallow.cli.output.Table;
import dev.fallow.config.Configuration;
import dev.fallow.config.DataFolder;
import dev.fallow.daemon.StoredState;
import dev.fallow.model.BadInput;
import dev.fallow.store.Tables;
import java.nio.file.Files;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "agent",
        description = "Issues, lists and revokes the tokens with which agents report.",
        footer = "%nExample: fallow agent list",
        subcommands = {
            AgentCommand.Issue.class,
            AgentCommand.Enrolment.class,
            AgentCommand.Revoke.class,
            AgentCommand.ListTokens.class
        })
final class AgentCommand {
    /**
     * A machine can be set up before the daemon has ever run. A request that is bound to fail then must not make a database.
     *
     * @param needsNoState whether the request can succeed on an empty database
     */
    private static void run(CommandContext context, boolean needsNoState, Function<AgentTokens, String> request) {
        Configuration configuration = context.configuration();
        if (!StoredState.exists(configuration)) {
            if (!needsNoState) {
                throw new BadInput("No daemon has run here yet, so Fallow knows no machines and no tokens. "
                        + "Start one with 'fallow run'. Until then, a token can be issued only for a whole id.");
            }
            if (!configuration.namesAnAccount() && !Files.exists(context.configurationFile())) {
                throw new BadInput("There is no configuration here, so no daemon would accept the token. "
                        + "Name the daemon's with --config, or write one with 'fallow init'.");
            }
        }
        new DataFolder(configuration).prepare();
        try (StoredState state = new StoredState(configuration)) {
            AuditLog audit = state.auditLog();
            context.result(state.store().write(tables -> request.apply(new AgentTokens(tables, audit, state.now()))));
        }
    }

    @Command(
            name = "token",
            description = "Prints a token with which one machine reports. It is shown only once.",
            footer = "%nExample: fallow agent token gpu-trainer")
    static final class Issue implements Runnable {
        @Mixin
        private CommandContext context;

        @Mixin
        private RequestCommands.Person person;

        @Parameters(paramLabel = "RESOURCE", description = "Its name or its id")
        private String resource;

        @Override
        public void run() {
            AgentCommand.run(context, AgentTokens.isId(resource), tokens -> tokens.issue(resource, person.name()));
        }
    }

    @Command(
            name = "enrolment-token",
            description = "Prints a token that each machine of one workspace or group can trade for its own.",
            footer = "%nExample: fallow agent enrolment-token /subscriptions/ID/resourceGroups/rg-research")
    static final class Enrolment implements Runnable {
        @Mixin
        private CommandContext context;

        @Mixin
        private RequestCommands.Person person;

        @Parameters(paramLabel = "ID", description = "Of the workspace, resource group or compartment")
        private String container;

        @Override
        public void run() {
            AgentTokens.requireContainer(container);
            AgentCommand.run(context, true, tokens -> tokens.issueEnrolment(container, person.name()));
        }
    }

    @Command(
            name = "revoke",
            description = "Revokes a machine's tokens, or a workspace's or group's enrolment tokens.",
            footer = "%nExample: fallow agent revoke gpu-trainer")
    static final class Revoke implements Runnable {
        @Mixin
        private CommandContext context;

        @Mixin
        private RequestCommands.Person person;

        @Parameters(paramLabel = "RESOURCE", description = "A machine's name, or a whole id")
        private String resource;

        @Override
        public void run() {
            AgentCommand.run(context, false, tokens -> tokens.revoke(resource, person.name()));
        }
    }

    @Command(
            name = "list",
            description = "Lists the tokens, and when each machine last reported.",
            footer = "%nExample: fallow agent list")
    static final class ListTokens implements Runnable {
        private record Row(
                String scope,
                String type,
                Instant issuedAt,
                String issuedBy,
                @Nullable Instant reportedAt) {}

        @Mixin
        private CommandContext context;

        @Override
        public void run() {
            try (StoredState state = context.stateToRead()) {
                Map<String, Instant> reported = state.store().read(Tables::agentReports);
                List<Row> rows = state.store()
                        .read(tables -> tables.agentTokens().all().stream()
                                .map(token -> new Row(
                                        token.scope(),
                                        token.enrols() ? "enrolment" : "machine",
                                        token.issuedAt(),
                                        token.issuedBy(),
                                        reported.get(token.scope())))
                                .sorted(Comparator.comparing(Row::scope))
                                .toList());
                Table<Row> table = new Table<Row>()
                        .column("type", Row::type)
                        .column("issuedAt", Row::issuedAt)
                        .column("issuedBy", Row::issuedBy)
                        .column("reportedAt", Row::reportedAt)
                        .column("scope", Row::scope);
                context.rows(rows, table, "There are no tokens.");
            }
        }
    }
}
