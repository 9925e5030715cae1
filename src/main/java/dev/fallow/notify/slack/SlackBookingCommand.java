package dev.fallow.notify.slack;

import static java.util.Objects.requireNonNull;

import com.google.common.base.CharMatcher;
import dev.fallow.model.BadInput;
import dev.fallow.model.Times;
import dev.fallow.model.Words;
import dev.fallow.requests.booking.BookingForm;
import dev.fallow.requests.booking.BookingRequests;
import dev.fallow.requests.booking.BookingView;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * A slash command about a booking, such as {@code start shop-test on Sat 09:00 for 3h}.
 *
 */
record SlackBookingCommand(BookingRequests.Verb verb, BookingForm form) {
    static final String HELP = """
      /fallow start NAME [at Sat 09:00] [for 3h] starts and books a resource, a pattern or an environment.
      /fallow stop NAME [at 18:00] ends its booking and stops it.
      /fallow bookings lists bookings. /fallow extend ID [for 1h] and /fallow cancel ID change one.""";

    private static final Pattern COMMAND = Pattern.compile("(?is)(start|stop|extend|cancel) (.+)");

    /** A name can hold spaces, so it runs up to the first word that begins a time. */
    private static final Pattern CLAUSE = Pattern.compile(
            "(?i) (?:(for|until|at|on) |(?=(?:today|tomorrow|next \\w+|(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*) (?:at )?\\d))");

    private static final Pattern TIME = Pattern.compile("(?i)(?:next )?(?:[a-z]+|[\\d-]{8,10}) at \\d");

    /** Empty for any other command. */
    static Optional<SlackBookingCommand> parse(String text, ZoneId zone) {
        Matcher command = COMMAND.matcher(CharMatcher.whitespace().trimAndCollapseFrom(text, ' '));
        if (!command.matches()) {
            return Optional.empty();
        }
        String rest = command.group(2);
        Map<String, String> clauses = new HashMap<>();
        Matcher clause = CLAUSE.matcher(rest);
        String key = "target";
        int from = 0;
        while (clause.find()) {
            // In "on Sat at 9:00" and "next Sat 9:00", the later words belong to the time that has begun.
            boolean continues = !key.equals("target")
                    && (TIME.matcher(rest)
                                    .region(from, Math.min(rest.length(), clause.end() + 1))
                                    .matches()
                            || rest.substring(from, clause.start()).equalsIgnoreCase("next"));
            if (!continues) {
                put(clauses, key, rest.substring(from, clause.start()));
                key = clause.group(1) == null || clause.group(1).equalsIgnoreCase("on")
                        ? "at"
                        : Words.lower(clause.group(1));
                from = clause.end();
            }
        }
        put(clauses, key, rest.substring(from));
        return Optional.of(new SlackBookingCommand(
                BookingRequests.Verb.valueOf(command.group(1).toUpperCase(Locale.ROOT)),
                new BookingForm(
                        List.of(requireNonNull(clauses.get("target"))),
                        clauses.get("for"),
                        clauses.get("at"),
                        clauses.get("until"),
                        zone.getId(),
                        null)));
    }

    private static void put(Map<String, String> clauses, String key, String value) {
        if (clauses.put(key, value) != null) {
            throw new BadInput("it gives two times. Write one, as in: start shop-test at Sat 09:00 for 3h");
        }
    }

    String ask(BookingRequests requests) {
        return requests.ask(verb, form).text();
    }

    static String list(List<BookingView> bookings, ZoneId zone) {
        return bookings.isEmpty()
                ? "Nothing of yours is booked."
                : bookings.stream()
                        .map(view -> view.id() + ": " + view.target()
                                + (view.until() == null
                                        ? " stops on " + Times.say(view.from(), zone)
                                        : " from " + Times.say(view.from(), zone) + " until "
                                                + Times.say(view.until(), zone))
                                + ", for " + view.by() + " (" + view.status() + ")")
                        .collect(Collectors.joining("\n"));
    }
}
