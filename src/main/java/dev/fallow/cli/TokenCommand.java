package dev.fallow.cli;

import static java.util.Objects.requireNonNullElse;

import dev.fallow.audit.AuditLog;
import dev.fallow.cli.output.Table;
import dev.fallow.config.Configuration;
import dev.fallow.config.DataFolder;
import dev.fallow.daemon.StoredState;
import dev.fallow.engine.wake.WakeToken;
import dev.fallow.model.BadInput;
import dev.fallow.model.Role;
import dev.fallow.policy.Environment;
import dev.fallow.policy.parse.yaml.TypedValue;
import dev.fallow.requests.AccessTokens;
import dev.fallow.requests.Sessions;
import java.time.Instant;
import java.util.Collection;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "token",
        description = "Issues, lists and revokes tokens for the console and its API.",
        footer = "%nExample: fallow token issue finance-export --role viewer",
        subcommands = {
            TokenCommand.Issue.class,
            TokenCommand.Link.class,
            TokenCommand.Revoke.class,
            TokenCommand.ListTokens.class
        })
final class TokenCommand {
    private static void run(CommandContext context, Function<AccessTokens, String> request) {
        Configuration configuration = context.configuration();
        new DataFolder(configuration).prepare();
        try (StoredState state = new StoredState(configuration)) {
            AuditLog audit = state.auditLog();
            context.result(state.store().write(tables -> request.apply(new AccessTokens(tables, audit, state.now()))));
        }
    }

    @Command(
            name = "issue",
            description = "Prints a new token. It is shown only once.",
            footer = "%nExample: fallow token issue finance-export --role viewer")
    static final class Issue implements Runnable {
        @Mixin
        private CommandContext context;

        @Mixin
        private RequestCommands.Person person;

        @Parameters(paramLabel = "NAME", description = "Whose it is, for the audit log. For an owner, their address.")
        private String name;

        @Option(names = "--role", paramLabel = "ROLE", description = "viewer (the default), owner or operator")
        private @Nullable Role role;

        @Option(
                names = "--environment",
                paramLabel = "NAME",
                description = "In place of a role: for a proxy, to wake this environment and do nothing else")
        private @Nullable String environment;

        @Override
        public void run() {
            if (environment == null) {
                TokenCommand.run(
                        context, tokens -> tokens.issue(name, requireNonNullElse(role, Role.VIEWER), person.name()));
                return;
            }
            if (role != null) {
                throw new BadInput("Give --role or --environment, but not both");
            }
            Collection<Environment> defined =
                    context.configuration().readPolicies(null).environments().values();
            if (defined.isEmpty()) {
                throw new BadInput("The policies define no environments");
            }
            Environment named =
                    new TypedValue("--environment", environment, BadInput::new).oneOf(defined, Environment::name);
            TokenCommand.run(context, tokens -> tokens.issueToWake(name, named, person.name()));
        }
    }

    @Command(
            name = "link",
            description = "Prints a link that signs one browser in as an operator. It works once, within 10 minutes.",
            footer = "%nExample: fallow token link")
    static final class Link implements Runnable {
        @Mixin
        private CommandContext context;

        @Mixin
        private RequestCommands.Person person;

        @Override
        public void run() {
            TokenCommand.run(
                    context,
                    tokens -> tokens.link(new Sessions(tokens.tables(), Instant.now()), person.name(), person.name()));
        }
    }

    @Command(
            name = "revoke",
            description = "Revokes every token of one name.",
            footer = "%nExample: fallow token revoke finance-export")
    static final class Revoke implements Runnable {
        @Mixin
        private CommandContext context;

        @Mixin
        private RequestCommands.Person person;

        @Parameters(paramLabel = "NAME", description = "As it was issued")
        private String name;

        @Override
        public void run() {
            TokenCommand.run(context, tokens -> tokens.revoke(name, person.name()));
        }
    }

    @Command(name = "list", description = "Lists the tokens.", footer = "%nExample: fallow token list")
    static final class ListTokens implements Runnable {
        /** @param role wake, for an environment's token */
        record Row(
                String digest,
                String name,
                String role,
                @Nullable String environment,
                Instant issuedAt,
                String issuedBy) {}

        @Mixin
        private CommandContext context;

        @Override
        public void run() {
            try (StoredState state = context.stateToRead()) {
                context.rows(
                        state.store()
                                .read(tables -> Stream.concat(
                                                tables.accessTokens().all().stream()
                                                        .map(token -> new Row(
                                                                token.digest(),
                                                                token.name(),
                                                                token.role().toString(),
                                                                null,
                                                                token.issuedAt(),
                                                                token.issuedBy())),
                                                WakeToken.table(tables).all().stream()
                                                        .map(token -> new Row(
                                                                token.digest(),
                                                                token.name(),
                                                                "wake",
                                                                token.environment(),
                                                                token.issuedAt(),
                                                                token.issuedBy())))
                                        .toList()),
                        new Table<Row>()
                                .column("name", Row::name)
                                .column("role", Row::role)
                                .column("issuedAt", Row::issuedAt)
                                .column("issuedBy", Row::issuedBy)
                                .column("environment", Row::environment),
                        "There are no tokens.");
            }
        }
    }
}
