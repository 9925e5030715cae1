package dev.fallow.cli;

import dev.fallow.audit.AuditJson;
import dev.fallow.audit.AuditLog;
import dev.fallow.audit.AuditRows;
import dev.fallow.cli.output.Format;
import dev.fallow.cli.output.Table;
import dev.fallow.cli.output.Terminal;
import dev.fallow.daemon.StoredState;
import dev.fallow.policy.Glob;
import dev.fallow.store.Store;
import dev.fallow.store.table.AuditTable.Row;
import dev.fallow.wire.Json;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "audit",
        description = "Lists, verifies and exports the audit log.",
        footer = "%nExample: fallow audit verify",
        subcommands = {AuditCommand.ListEntries.class, AuditCommand.Verify.class, AuditCommand.Export.class})
final class AuditCommand {
    @Command(
            name = "list",
            description = "Lists entries, oldest first.",
            footer = "%nExample: fallow audit list --event 'action.*' --since 7d")
    static final class ListEntries implements Runnable {
        @Mixin
        private CommandContext context;

        @Option(names = "--resource", paramLabel = "RESOURCE", description = "A name or an id. It takes *.")
        private @Nullable String resource;

        @Option(names = "--event", paramLabel = "EVENT", description = "Such as action.succeeded. It takes *.")
        private String event = "*";

        @Option(names = "--since", paramLabel = "TIME", description = "Such as 24h or 2027-01-31")
        private @Nullable String since;

        @Override
        public void run() {
            Instant from = since == null ? Instant.MIN : CommandContext.since(since, Instant.now());
            Glob events = new Glob(event);
            Optional<Glob> resources = Optional.ofNullable(resource).map(text -> new Glob(text));
            try (StoredState state = context.stateToRead()) {
                write(
                        state.store(),
                        context.terminal(),
                        context.format(),
                        AuditLog.rows(state.store())
                                .filter(row -> events.matches(row.event())
                                        && (since == null
                                                || AuditRows.time(row)
                                                        .filter(at -> at.isBefore(from))
                                                        .isEmpty())
                                        && resources
                                                .map(glob -> row.resource() != null
                                                        && (glob.matches(row.resource())
                                                                || glob.matches(nameOf(state.store(), row))))
                                                .orElse(true)));
            }
        }
    }

    @Command(
            name = "export",
            description = "Writes every entry whole, with its evidence and hash, as JSON or CSV.",
            footer = "%nExample: fallow audit export > audit.json")
    static final class Export implements Runnable {
        @Mixin
        private CommandContext context;

        @Override
        public void run() {
            try (StoredState state = context.stateToRead()) {
                write(state.store(), context.terminal(), context.format(Format.JSON), AuditLog.rows(state.store()));
            }
        }
    }

    @Command(
            name = "verify",
            description = "Checks the hash chain. It exits with 1 if any entry was changed, added or removed.",
            footer = "%nExample: fallow audit verify")
    static final class Verify implements Callable<Integer> {
        @Mixin
        private CommandContext context;

        @Option(
                names = "--head",
                paramLabel = "SEQ:HASH",
                description = "A head from an audit.head event, which the log must still hold")
        private @Nullable String head;

        @Override
        public Integer call() {
            try (StoredState state = context.stateToRead()) {
                AuditLog.Verification chain = state.auditLog().verify(state.store());
                AuditLog.Verification result = new AuditLog.Verification(
                        chain.entries(),
                        Optional.ofNullable(chain.fault())
                                .or(() -> Optional.ofNullable(head)
                                        .flatMap(given -> AuditLog.lacks(state.store(), given)))
                                .or(state::cutTail)
                                .orElse(null));
                if (context.format() == Format.JSON) {
                    context.terminal()
                            .json(Json.object()
                                    .put("intact", result.fault() == null)
                                    .put("entries", result.entries())
                                    .put("fault", result.fault()));
                } else {
                    context.result(
                            result.fault() == null
                                    ? "The audit log is intact, up to entry " + result.entries() + "."
                                    : "The audit log is BROKEN. " + result.fault() + ".");
                }
                return result.fault() == null ? Cli.DONE : Cli.FAILED;
            }
        }
    }

    private static String nameOf(Store store, Row row) {
        return store.read(tables -> AuditRows.resourceName(tables, row));
    }

    private static void write(Store store, Terminal terminal, Format format, Stream<Row> rows) {
        switch (format) {
            case JSON -> terminal.json(rows.map(AuditJson::of).iterator());
            case CSV ->
                new Table<Row>()
                        .column("seq", Row::seq)
                        .column("at", Row::at)
                        .column("actor", Row::actor)
                        .column("event", Row::event)
                        .column("resource", Row::resource)
                        .column("policy", Row::policy)
                        .column("policyVersion", Row::policyVersion)
                        .column("reason", Row::reason)
                        .column("detail", Row::detail)
                        .column("hash", Row::hash)
                        .csv(terminal, rows);
            case TABLE ->
                new Table<Row>()
                        .figures("seq", Row::seq)
                        .column("at", row -> row.at().replaceFirst("\\.\\d+", ""))
                        .column("actor", Row::actor)
                        .column("event", Row::event)
                        .column("resource", row -> nameOf(store, row))
                        .column("policy", Row::policy)
                        .column("reason", Row::reason)
                        .print(terminal, rows.toList());
        }
    }
}
