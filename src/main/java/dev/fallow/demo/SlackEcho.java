package dev.fallow.demo;

import com.google.common.collect.Streams;
import dev.fallow.demo.sandbox.slack.PretendSlack;
import dev.fallow.web.DemoControls;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Shows what the pretend Slack has been sent. */
public final class SlackEcho {
    private final PretendSlack slack;
    private final Consumer<String> print;
    private int shown;

    public SlackEcho(PretendSlack slack, Consumer<String> print) {
        this.slack = slack;
        this.print = print;
    }

    public void printNew() {
        List<PretendSlack.Message> messages = slack.messages();
        for (PretendSlack.Message message : messages.subList(shown, messages.size())) {
            for (DemoControls.Part part : DemoPlayground.parts(message)) {
                Stream<String> buttons = Stream.of(part.buttons().values())
                        .filter(labels -> !labels.isEmpty())
                        .map(labels -> labels.stream().collect(Collectors.joining("] [", "[", "]")));
                print.accept("    Slack " + message.channel()
                        + Streams.concat(Stream.of(part.headline()), part.lines().stream(), buttons)
                                .map(line -> "\n      | " + line)
                                .collect(Collectors.joining()));
            }
        }
        shown = messages.size();
    }
}
