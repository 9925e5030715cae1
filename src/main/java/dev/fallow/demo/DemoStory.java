package dev.fallow.demo;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.util.concurrent.Uninterruptibles;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.fallow.audit.AuditEvent;
import dev.fallow.audit.AuditJson;
import dev.fallow.daemon.Daemon;
import dev.fallow.demo.sandbox.Sandbox;
import dev.fallow.engine.Installation;
import dev.fallow.model.Words;
import dev.fallow.model.finding.Phase;
import dev.fallow.model.money.Exchange;
import dev.fallow.model.money.Money;
import dev.fallow.model.money.Total;
import dev.fallow.model.resource.Action;
import dev.fallow.requests.OpenFinding;
import dev.fallow.store.table.AuditTable;
import dev.fallow.wire.Json;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** Prints the demo's audit entries and Slack messages as they come, and a summary once the actions are over. */
public final class DemoStory implements Runnable {
    private static final DateTimeFormatter TIME =
            DateTimeFormatter.ofPattern("EEE HH:mm", Locale.ENGLISH).withZone(ZoneOffset.UTC);
    private static final Set<String> UNREMARKABLE = Set.of(
            "daemon.started", "notice.delivered", "finding.changed", "restore.ended", "agent.admitted", "token.issued");

    private final Installation installation;
    private final SlackEcho slack;
    private final Consumer<String> print;
    private final FastClock clock;
    private final Optional<Duration> period;
    private final List<Money> savings = new ArrayList<>();
    // A schedule's monthly saving already covers every night.
    private final Set<String> counted = new HashSet<>();
    private long shown;
    private int actions;
    private int summarised;

    public DemoStory(
            Installation installation,
            Sandbox sandbox,
            Consumer<String> print,
            FastClock clock,
            Optional<Duration> period) {
        this.installation = installation;
        this.slack = new SlackEcho(sandbox.slack(), print);
        this.print = print;
        this.clock = clock;
        this.period = period;
    }

    @Override
    public void run() {
        // The first pass is slow on a cold JVM, and would otherwise take hours of the demo's time.
        while (installation.store().read(tables -> tables.passes().all()).stream()
                .anyMatch(pass -> pass.finishedAt() == null)) {
            Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(100));
        }
        Instant end = period.map(clock.instant()::plus).orElse(Instant.MAX);
        clock.runAt(FastClock.FAST);
        while (clock.instant().isBefore(end)) {
            boolean quiet = printEntries();
            slack.printNew();
            if (quiet && actions > summarised && isAtRest()) {
                summarise();
            }
            Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(250));
        }
        printEntries();
        if (actions > summarised) {
            summarise();
        }
        Daemon.stop();
    }

    /** @return whether there were none */
    @CanIgnoreReturnValue
    private boolean printEntries() {
        List<AuditTable.Row> rows =
                installation.store().read(tables -> tables.audit().after(shown, 1_000));
        for (AuditTable.Row row : rows) {
            shown = row.seq();
            JsonNode detail = Json.read(row.detail(), JsonNode.class);
            if (row.event().equals(AuditEvent.ACTION_SUCCEEDED.toString())
                    && Json.MAPPER
                            .convertValue(detail.get("action"), Action.class)
                            .saves()
                    && counted.add(row.resource() + " " + row.policy())) {
                actions++;
                Optional.ofNullable(detail.get("monthlySaving"))
                        .ifPresent(saving -> savings.add(Json.MAPPER.convertValue(saving, Money.class)));
            }
            if (!UNREMARKABLE.contains(row.event())) {
                String state = detail.has("status")
                        ? "[" + detail.path("status").asText() + ", "
                                + detail.path("stage").asText() + "] "
                        : "";
                print.accept(String.format(
                        "%s  %-17s %-21s %s%s",
                        TIME.format(Instant.parse(row.at())),
                        row.event(),
                        AuditJson.resourceName(row),
                        state,
                        row.reason()));
            }
        }
        return rows.isEmpty();
    }

    private boolean isAtRest() {
        return installation
                .store()
                .read(tables -> tables.notices().count() == 0
                        && tables.restores().all().isEmpty()
                        && tables.findings().all().stream()
                                .noneMatch(finding -> Set.of(Phase.NOTIFYING, Phase.GRACE, Phase.ACTING)
                                        .contains(finding.phase())));
    }

    private void summarise() {
        summarised = actions;
        print.accept("\n" + Words.count(actions, "action") + " confirmed. "
                + Total.of(Exchange.DOLLARS, savings).asSaving(actions - savings.size()));
        OpenFinding.all(installation).stream()
                .filter(finding -> finding.stage() == Phase.APPROVAL)
                .forEach(finding -> print.accept(finding.name() + " waits for you: fallow approve " + finding.id()));
        print.accept(period.isPresent() ? "" : "The demo goes on until Ctrl-C.\n");
    }
}
