package dev.fallow.cli;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.fallow.audit.AuditEntry;
import dev.fallow.cli.remote.ApiClient;
import dev.fallow.daemon.StoredState;
import dev.fallow.engine.Installation;
import dev.fallow.engine.Transaction;
import dev.fallow.model.BadInput;
import dev.fallow.requests.Actor;
import dev.fallow.requests.ApprovalForm;
import dev.fallow.requests.Requests;
import dev.fallow.requests.SnoozeForm;
import dev.fallow.requests.UndoForm;
import java.time.Instant;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands with which a person makes a request. They write to the store, and the daemon does the rest. */
public final class RequestCommands {
    private RequestCommands() {}

    public static final class Person {
        @Option(
                names = "--by",
                paramLabel = "NAME",
                description = "Who is asking, for the audit log. Default: your login")
        private @Nullable String given;

        /** Through the API, the token says who is asking. */
        void requireUnnamed() {
            if (given != null) {
                throw new BadInput("--by cannot be used with " + ApiClient.URL + ", since the token says who you are");
            }
        }

        public String name() {
            String name = requireNonNullElse(given, System.getProperty("user.name"));
            if (name.isBlank() || name.strip().equalsIgnoreCase(AuditEntry.FALLOW)) {
                throw new BadInput(
                        "Say who you are with --by. The name '" + AuditEntry.FALLOW + "' stands for the daemon.");
            }
            return name.strip();
        }

        void ask(CommandContext context, BiFunction<Requests, Instant, String> request) {
            write(context, (tx, actor) -> request.apply(new Requests(tx, actor), tx.now()));
        }

        /** Posts the form to that route of the API if {@code FALLOW_URL} is set, and otherwise writes the request to the store. */
        void submit(CommandContext context, String route, Object form, BiFunction<Transaction, Actor, String> request) {
            context.api()
                    .ifPresentOrElse(
                            api -> {
                                requireUnnamed();
                                context.result(api.post(route, form, JsonNode.class)
                                        .path("result")
                                        .asText());
                            },
                            () -> write(context, request));
        }

        void write(CommandContext context, BiFunction<Transaction, Actor, String> request) {
            try (StoredState state = context.state()) {
                Installation installation = state.installation();
                String answer = installation.write(tx -> request.apply(tx, Actor.operator(name())));
                context.result(answer
                        + (state.isDaemonRunning()
                                ? ""
                                : " No daemon is running, so this is queued for its next start."));
            }
        }
    }

    @Command(
            name = "snooze",
            description = "Keeps Fallow off a resource for a while.",
            footer = "%nExample: fallow snooze build-agent-7 --for 3d --reason 'Release week'")
    static final class SnoozeCommand implements Runnable {
        @Mixin
        private CommandContext context;

        @Mixin
        private Person person;

        @Parameters(paramLabel = "RESOURCE", description = "Its name, its id, or the id of one of its findings")
        private String resource;

        @Option(names = "--for", paramLabel = "TIME", description = "Such as 12h or 7d")
        private @Nullable String period;

        @Option(
                names = "--until",
                paramLabel = "TIME",
                description = "Such as 22:00, 'Fri 18:00', or 2027-06-30, which includes that day")
        private @Nullable String until;

        @Option(names = "--clear", description = "End its snooze. If several people have snoozed it, end only yours.")
        private boolean clear;

        @Option(names = "--of", paramLabel = "NAME", description = "With --clear: end this person's snooze")
        private @Nullable String holder;

        @Option(names = "--policy", paramLabel = "NAME", description = "Only this policy. Default: all")
        private @Nullable String policy;

        @Option(names = "--reason", paramLabel = "TEXT", description = "For the audit log")
        private String reason = "";

        @Override
        public void run() {
            SnoozeForm form = new SnoozeForm(
                    resource,
                    period,
                    until,
                    clear,
                    holder,
                    policy,
                    reason,
                    context.zone().getId());
            person.submit(context, "snoozes", form, form::submit);
        }
    }

    @Command(
            name = "approve",
            description = "Agrees to an action that waits for approval, or has a failed one tried again.",
            footer = "%nExample: fallow approve old-gateway-ip --by lead@example.com")
    static final class ApproveCommand implements Runnable {
        @Mixin
        private CommandContext context;

        @Mixin
        private Person person;

        @Parameters(paramLabel = "FINDING", description = "Its ticket or id, or its resource's name or id")
        private String finding;

        @Option(names = "--now", description = "Also waive the rest of the grace period")
        private boolean now;

        @Override
        public void run() {
            ApprovalForm form = new ApprovalForm(finding, now);
            person.submit(context, "approvals", form, form::submit);
        }
    }

    @Command(
            name = "undo",
            description = "Takes back the latest action on a resource, and says what cannot come back.",
            footer = "%nExample: fallow undo build-agent-7")
    static final class UndoCommand implements Runnable {
        @Mixin
        private CommandContext context;

        @Mixin
        private Person person;

        @Parameters(paramLabel = "RESOURCE", description = "Its name or its id")
        private String resource;

        @Override
        public void run() {
            UndoForm form = new UndoForm(resource);
            person.submit(context, "undos", form, form::submit);
        }
    }

    @Command(
            name = "pause",
            description = "Stops all actions, or one policy's. Findings, notices and restores go on.",
            footer = "%nExample: fallow pause --reason 'Change freeze'")
    static final class PauseCommand implements Runnable {
        @Mixin
        private CommandContext context;

        @Mixin
        private Person person;

        @Option(names = "--policy", paramLabel = "NAME", description = "Only this policy")
        private @Nullable String policy;

        @Option(names = "--reason", paramLabel = "TEXT", description = "For the audit log")
        private String reason = "";

        @Override
        public void run() {
            person.ask(context, (requests, now) -> requests.pause(policy, reason));
        }
    }

    @Command(name = "resume", description = "Ends a pause.", footer = "%nExample: fallow resume --policy idle-machines")
    static final class ResumeCommand implements Runnable {
        @Mixin
        private CommandContext context;

        @Mixin
        private Person person;

        @Option(names = "--policy", paramLabel = "NAME", description = "This policy's own pause")
        private @Nullable String policy;

        @Override
        public void run() {
            person.ask(context, (requests, now) -> requests.resume(policy));
        }
    }
}
