package dev.fallow.cli;

import com.google.common.base.Strings;
import dev.fallow.cli.output.Table;
import dev.fallow.cli.output.Terminal;
import dev.fallow.daemon.StoredState;
import dev.fallow.engine.NoticeText;
import dev.fallow.model.Times;
import dev.fallow.model.Words;
import dev.fallow.model.finding.Snooze;
import dev.fallow.model.money.Money;
import dev.fallow.model.resource.OwnerHint;
import dev.fallow.requests.Explanation;
import dev.fallow.wire.Urls;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "explain",
        description = "Shows what Fallow knows of a resource, and why it does or does not act.",
        footer = "%nExample: fallow explain build-agent-7")
final class ExplainCommand implements Runnable {
    @Mixin
    private CommandContext context;

    @Parameters(paramLabel = "RESOURCE", description = "Its name, its id, or the id of one of its findings")
    private String resource;

    @Override
    public void run() {
        Terminal terminal = context.terminal();
        Explanation explanation = context.api()
                .map(api -> api.get("explanation?resource=" + Urls.escaped(resource), Explanation.class))
                .orElseGet(this::stored);
        switch (context.format()) {
            case JSON -> terminal.json(explanation);
            case CSV ->
                new Table<Explanation.Opinion>()
                        .column("policy", Explanation.Opinion::policy)
                        .column("mode", Explanation.Opinion::mode)
                        .column("action", Explanation.Opinion::action)
                        .column("status", Explanation.Opinion::status)
                        .column("evidence", opinion -> String.join(". ", opinion.evidence()))
                        .column("next", Explanation.Opinion::next)
                        .column("monthlySaving", Explanation.Opinion::monthlySaving)
                        .csv(terminal, explanation.policies().stream());
            case TABLE -> print(terminal, explanation);
        }
    }

    private Explanation stored() {
        try (StoredState state = context.stateToRead()) {
            return Explanation.of(state.installation(), resource);
        }
    }

    private static void print(Terminal terminal, Explanation explanation) {
        ZoneId zone = explanation.zone();
        terminal.print(explanation.name() + ": " + explanation.summary() + "\n");
        terminal.print(explanation.kind() + " " + explanation.resource());
        terminal.print(
                explanation.goneAt() == null
                        ? "Last seen at " + Times.say(explanation.seenAt(), zone)
                        : "Gone since " + Times.say(explanation.goneAt(), zone));
        terminal.print(
                explanation.owners().isEmpty()
                        ? "It has no owner"
                        : "Owner: "
                                + explanation.owners().stream()
                                        .map(OwnerHint::say)
                                        .collect(Collectors.joining(", or else ")));
        Money cost = explanation.monthlyCost();
        terminal.print("\nFacts\n  cost: "
                + (cost == null ? "unpriced" : cost + " a month " + cost.basis().say()));
        explanation.facts().forEach((name, value) -> {
            if (!Set.of("id", "name", "kind", "monthlyCost").contains(name)) {
                terminal.print("  " + name + ": "
                        + (value instanceof Double number
                                ? Words.number(number)
                                : value.toString().replace('\n', ' ')));
            }
        });
        List<String> locks = explanation.locks();
        terminal.print(
                "  locks: " + (locks == null ? "cannot be read" : locks.isEmpty() ? "none" : String.join(", ", locks)));
        explanation
                .snoozes()
                .forEach(snooze -> terminal.print("  snoozed: by " + snooze.by() + " until "
                        + Times.say(snooze.until(), zone)
                        + (snooze.policy().equals(Snooze.EVERY_POLICY) ? "" : " for policy " + snooze.policy())));
        if (!explanation.inside().isEmpty()) {
            terminal.print("\nInside");
            explanation.inside().forEach(sentence -> terminal.print("  " + sentence + "."));
        }
        if (!explanation.learnedHours().isEmpty()) {
            terminal.print("\nLearned hours");
            explanation.learnedHours().forEach(sentence -> terminal.print("  " + sentence + "."));
        }
        Optional.ofNullable(explanation.owed()).ifPresent(restore -> terminal.print("\n" + restore + "."));
        for (Explanation.Opinion opinion : explanation.policies()) {
            terminal.print("\nPolicy " + opinion.policy() + " (" + opinion.action() + ", " + opinion.mode() + "): "
                    + Objects.toString(opinion.status(), "no finding"));
            opinion.evidence().forEach(sentence -> terminal.print("  " + sentence + "."));
            if (opinion.monthlySaving() != null) {
                terminal.print("  "
                        + NoticeText.saving(opinion.action(), opinion.monthlySaving())
                                .replace("That saves", "It would save"));
            }
            if (opinion.next() != null) {
                terminal.print("  Finding " + opinion.finding() + ": " + opinion.next() + ".");
            }
        }
        if (!explanation.changes().isEmpty()) {
            terminal.print("\nWho changed it");
            explanation.changes().forEach(sentence -> terminal.print("  " + sentence + "."));
        }
        if (!explanation.history().isEmpty()) {
            terminal.print("\nHistory");
            explanation
                    .history()
                    .forEach(entry -> terminal.print(
                            "  " + Times.say(Instant.parse(entry.path("at").asText()), zone) + "  "
                                    + Strings.padEnd(entry.path("event").asText(), 18, ' ')
                                    + entry.path("actor").asText() + ": "
                                    + Times.reword(entry.path("reason").asText(), zone)));
        }
    }
}
