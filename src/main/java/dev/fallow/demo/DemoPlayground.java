package dev.fallow.demo;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Lists;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.fallow.demo.sandbox.slack.PretendSlack;
import dev.fallow.model.BadInput;
import dev.fallow.web.DemoControls;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.commons.text.StringEscapeUtils;

/** Lets the console show the pretend Slack, and press its buttons over Socket Mode as a person would. */
public record DemoPlayground(PretendSlack slack, FastClock clock) implements DemoControls {
    /** Who presses the buttons in a channel. */
    public static final String OPERATOR = "you@example.com";

    private static final int MESSAGES_SHOWN = 30;
    private static final int DAYS_KEPT = 14;
    private static final Duration PATIENCE = Duration.ofSeconds(10);

    @Override
    public List<Message> messages() {
        return Lists.reverse(slack.messages()).stream()
                .limit(MESSAGES_SHOWN)
                .map(slack::updated)
                .map(message -> new Message(message.ts(), message.channel(), parts(message)))
                .toList();
    }

    static List<Part> parts(PretendSlack.Message message) {
        List<Part> parts = new ArrayList<>();
        Iterator<String> sections = message.sections().iterator();
        for (int i = 0; i < message.blocks().size(); i++) {
            if (message.blocks().get(i).has("text")) {
                List<String> lines = unescaped(sections.next())
                        .lines()
                        .filter(line -> !line.startsWith("Resource: "))
                        .toList();
                List<JsonNode> buttons = message.blocks()
                        .path(i + 1)
                        .path("elements")
                        .valueStream()
                        .filter(element -> element.has("value"))
                        .toList();
                parts.add(new Part(
                        lines.get(0),
                        lines.subList(1, lines.size()),
                        buttons.isEmpty() ? "" : buttons.get(0).path("value").asText(),
                        buttons.stream()
                                .collect(Collectors.toMap(
                                        button -> button.path("action_id").asText(),
                                        button -> button.at("/text/text").asText(),
                                        (one, other) -> one,
                                        LinkedHashMap::new))));
            }
        }
        return parts;
    }

    @Override
    public synchronized String press(String id, String card, String button) {
        PretendSlack.Message message = slack.messages().stream()
                .filter(one -> one.ts().equals(id))
                .findFirst()
                .orElseThrow(() -> new BadInput("There is no such message"));
        String person = message.channel().startsWith("#") ? OPERATOR : message.channel();
        int answers = slack.whispers().size();
        slack.press(person, message, button, card);
        for (Instant end = Instant.now().plus(PATIENCE);
                slack.whispers().size() == answers;
                Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(50))) {
            if (slack.showsForm()) {
                slack.submitForm(
                        person,
                        LocalDate.ofInstant(clock.instant(), ZoneOffset.UTC)
                                .plusDays(DAYS_KEPT)
                                .toString(),
                        "Still needed");
            }
            if (Instant.now().isAfter(end)) {
                throw new BadInput("Fallow did not answer that button");
            }
        }
        return unescaped(slack.whispers().get(answers));
    }

    @Override
    public boolean isFast() {
        return clock.speed() > 1;
    }

    @Override
    public void runFast(boolean fast) {
        clock.runAt(fast ? FastClock.FAST : 1);
    }

    private static String unescaped(String text) {
        return StringEscapeUtils.unescapeXml(text);
    }
}
