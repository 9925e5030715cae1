package dev.fallow.cli;

import static java.util.Objects.requireNonNullElse;

import dev.fallow.cli.output.Format;
import dev.fallow.cli.output.Table;
import dev.fallow.cli.remote.BookingService;
import dev.fallow.cli.remote.Waiting;
import dev.fallow.daemon.StoredState;
import dev.fallow.model.BadInput;
import dev.fallow.model.Times;
import dev.fallow.policy.parse.yaml.TypedValue;
import dev.fallow.requests.Actor;
import dev.fallow.requests.booking.BookingForm;
import dev.fallow.requests.booking.BookingRequests;
import dev.fallow.requests.booking.BookingView;
import dev.fallow.requests.booking.EnvironmentView;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands that start, stop and book. They go through the API when {@code FALLOW_URL} is set. */
final class BookingCommands {
    private static final String TARGET =
            "A resource's name or id, a pattern such as 'rg-shop-test/*', or an environment";

    private BookingCommands() {}

    private static BookingService serviceToRead(CommandContext context) {
        return service(context, new RequestCommands.Person(), context::stateToRead);
    }

    private static BookingService service(
            CommandContext context, RequestCommands.Person person, Supplier<StoredState> state) {
        return context.api()
                .<BookingService>map(api -> {
                    person.requireUnnamed();
                    return new BookingService.Remote(api);
                })
                .orElseGet(() -> {
                    Actor actor = Actor.operator(person.name());
                    return new BookingService.Local(state.get(), actor);
                });
    }

    /** @param wait how long to wait for it to finish; null not to */
    private static int ask(
            CommandContext context,
            RequestCommands.Person person,
            BookingRequests.Verb verb,
            BookingForm form,
            @Nullable Duration wait) {
        try (BookingService service = service(context, person, context::state)) {
            BookingRequests.Receipt receipt = service.ask(verb, form);
            String text = receipt.text()
                    + (service.isDaemonRunning() ? "" : " No daemon is running, so this is queued for its next start.");
            if (context.format() == Format.JSON) {
                context.terminal().json(Map.of("result", text, "bookings", receipt.bookings()));
            } else if (wait != null && context.format() == Format.TABLE) {
                context.terminal().say(text);
            } else {
                context.result(text);
            }
            return wait == null || new Waiting(service, context.terminal(), wait).forAll(receipt.bookings())
                    ? Cli.DONE
                    : Cli.FAILED;
        }
    }

    /** The options that {@code start} and {@code stop} share. */
    static final class When {
        @Option(
                names = "--at",
                paramLabel = "TIME",
                description =
                        "Such as 18:30 or 'Sat 09:00', in this machine's time zone unless one follows. Default: now")
        private @Nullable String at;

        @Option(names = "--wait", description = "Wait until it is done, with progress on stderr. Exit 1 if it fails.")
        private boolean wait;

        @Option(names = "--timeout", paramLabel = "TIME", description = "How long to wait. Default: 30m")
        private @Nullable String timeout;

        @Option(names = "--reason", paramLabel = "TEXT", description = "For the audit log")
        private String reason = "";

        @Nullable
        Duration patience() {
            if (wait && at != null) {
                throw new BadInput("--wait is for a request that begins now, so it cannot go with --at");
            }
            if (!wait && timeout != null) {
                throw new BadInput("--timeout needs --wait");
            }
            return wait
                    ? new TypedValue("--timeout", requireNonNullElse(timeout, "30m"), BadInput::new).duration()
                    : null;
        }
    }

    /** The options that {@code start} and {@code bookings extend} share. */
    static final class Length {
        @Option(names = "--for", paramLabel = "TIME", description = "Such as 3h. Default: 2h")
        private @Nullable String period;

        @Option(names = "--until", paramLabel = "TIME", description = "In place of --for, such as 18:00")
        private @Nullable String until;
    }

    @Command(
            name = "start",
            description =
                    "Starts something now, or books a start. Schedules and idle policies leave it alone for that time.",
            footer = "%nExample: fallow start shop-test --at 'Sat 09:00' --for 6h")
    static final class Start implements Callable<Integer> {
        @Mixin
        private CommandContext context;

        @Mixin
        private RequestCommands.Person person;

        @Mixin
        private When when;

        @Mixin
        private Length length;

        @Parameters(paramLabel = "TARGET", arity = "1..*", description = TARGET)
        private List<String> targets = new ArrayList<>();

        @Override
        public Integer call() {
            return ask(
                    context,
                    person,
                    BookingRequests.Verb.START,
                    new BookingForm(
                            targets,
                            length.period,
                            when.at,
                            length.until,
                            context.zone().getId(),
                            when.reason),
                    when.patience());
        }
    }

    @Command(
            name = "stop",
            description = "Ends a booking early, and stops or scales down its target.",
            footer = "%nExample: fallow stop shop-test")
    static final class Stop implements Callable<Integer> {
        @Mixin
        private CommandContext context;

        @Mixin
        private RequestCommands.Person person;

        @Mixin
        private When when;

        @Parameters(paramLabel = "TARGET", arity = "1..*", description = TARGET)
        private List<String> targets = new ArrayList<>();

        @Override
        public Integer call() {
            return ask(
                    context,
                    person,
                    BookingRequests.Verb.STOP,
                    new BookingForm(targets, null, when.at, null, context.zone().getId(), when.reason),
                    when.patience());
        }
    }

    @Command(
            name = "bookings",
            description = "Lists, extends and cancels bookings.",
            footer = "%nExample: fallow bookings",
            subcommands = {Extend.class, Cancel.class})
    static final class ListBookings implements Runnable {
        @Mixin
        private CommandContext context;

        @Override
        public void run() {
            Function<@Nullable Instant, @Nullable Object> time =
                    at -> at == null || context.format() != Format.TABLE ? at : Times.say(at, context.zone());
            try (BookingService service = serviceToRead(context)) {
                context.rows(
                        service.bookings(),
                        new Table<BookingView>()
                                .column("id", BookingView::id)
                                .column("type", BookingView::type)
                                .column("target", BookingView::target)
                                .column("from", view -> time.apply(view.from()))
                                .column("until", view -> time.apply(view.until()))
                                .column("by", BookingView::by)
                                .column("status", BookingView::status)
                                .column("reason", BookingView::reason)
                                .column("progress", BookingView::progress),
                        "There are no bookings.");
            }
        }
    }

    @Command(
            name = "extend",
            description = "Makes a booking last longer, as far as its policies' max-snooze allows.",
            footer = "%nExample: fallow bookings extend k3v9x2m7 --for 1h")
    static final class Extend implements Callable<Integer> {
        @Mixin
        private CommandContext context;

        @Mixin
        private RequestCommands.Person person;

        @Mixin
        private Length length;

        @Parameters(paramLabel = "ID", description = "From 'fallow bookings'")
        private String id;

        @Override
        public Integer call() {
            return ask(
                    context,
                    person,
                    BookingRequests.Verb.EXTEND,
                    new BookingForm(
                            List.of(id),
                            length.period,
                            null,
                            length.until,
                            context.zone().getId(),
                            null),
                    null);
        }
    }

    @Command(
            name = "cancel",
            description = "Cancels bookings or requested stops. The policies then apply as usual.",
            footer = "%nExample: fallow bookings cancel k3v9x2m7")
    static final class Cancel implements Callable<Integer> {
        @Mixin
        private CommandContext context;

        @Mixin
        private RequestCommands.Person person;

        @Parameters(paramLabel = "ID", arity = "1..*", description = "From 'fallow bookings'")
        private List<String> ids = new ArrayList<>();

        @Override
        public Integer call() {
            return ask(
                    context,
                    person,
                    BookingRequests.Verb.CANCEL,
                    new BookingForm(ids, null, null, null, null, null),
                    null);
        }
    }

    @Command(
            name = "environments",
            description = "Shows each environment's state, and the order in which its members start.",
            footer = "%nExample: fallow environments")
    static final class Environments implements Runnable {
        @Mixin
        private CommandContext context;

        @Override
        public void run() {
            try (BookingService service = serviceToRead(context)) {
                List<EnvironmentView> views = service.environments();
                context.rows(
                        views,
                        new Table<EnvironmentView>()
                                .column("name", EnvironmentView::name)
                                .column("status", EnvironmentView::status)
                                .column("order", Environments::order)
                                .column("progress", EnvironmentView::progress),
                        "There are no environments. A policy file defines them under 'environments:'.");
                views.stream()
                        .flatMap(view -> view.warnings().stream())
                        .forEach(warning -> context.terminal().say(warning + "."));
            }
        }

        private static String order(EnvironmentView view) {
            return view.members().stream()
                    .collect(Collectors.groupingBy(
                            EnvironmentView.Part::step,
                            TreeMap::new,
                            Collectors.mapping(EnvironmentView.Part::name, Collectors.joining(", "))))
                    .values()
                    .stream()
                    .collect(Collectors.joining(" > "));
        }
    }
}
