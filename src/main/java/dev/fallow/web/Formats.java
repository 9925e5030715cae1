package dev.fallow.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.fallow.model.Times;
import dev.fallow.model.booking.Booking;
import dev.fallow.model.money.BudgetStatus;
import dev.fallow.model.money.Money;
import dev.fallow.model.money.Total;
import dev.fallow.model.resource.Action;
import dev.fallow.requests.ActiveSnooze;
import dev.fallow.requests.Explanation;
import dev.fallow.requests.OpenFinding;
import dev.fallow.requests.booking.BookingView;
import dev.fallow.requests.booking.EnvironmentView;
import dev.fallow.web.views.FactLine;
import dev.fallow.wire.Json;
import io.quarkus.qute.TemplateExtension;
import java.math.BigDecimal;
import java.net.URLEncoder;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** How values read in the templates. */
@TemplateExtension
final class Formats {
    private static final DateTimeFormatter SHORT =
            DateTimeFormatter.ofPattern("EEE d MMM, HH:mm", Locale.ENGLISH).withZone(ZoneOffset.UTC);

    private Formats() {}

    static String shown(Instant time) {
        return SHORT.format(time);
    }

    static String in(Instant time, ZoneId zone) {
        return Times.say(time, zone);
    }

    static String from(Instant time, Instant now) {
        Duration distance = Duration.between(now, time);
        return distance.abs().toMinutes() < 1
                ? "now"
                : distance.isNegative() ? Times.say(distance.abs()) + " ago" : "in " + Times.say(distance);
    }

    static String encoded(String text) {
        return URLEncoder.encode(text, UTF_8);
    }

    static String figure(Money money) {
        return shortened(money.amount());
    }

    static String rounded(Total total) {
        return shortened(total.amount());
    }

    private static String shortened(BigDecimal amount) {
        return String.format(Locale.ROOT, amount.abs().doubleValue() >= 1_000 ? "%,.0f" : "%,.2f", amount);
    }

    /** One figure, unless some of the amounts had no exchange rate. */
    static List<Total> byCurrency(List<Money> amounts) {
        return amounts.stream()
                .sorted(Money.dearestFirst(money -> money))
                .collect(Collectors.groupingBy(Money::currency, LinkedHashMap::new, Collectors.toList()))
                .entrySet()
                .stream()
                .map(alike -> Total.of(alike.getKey(), alike.getValue()))
                .toList();
    }

    static String grouped(long number) {
        return String.format(Locale.ROOT, "%,d", number);
    }

    static String whole(double number) {
        return String.format(Locale.ROOT, "%,.0f", number);
    }

    static long percent(BudgetStatus status) {
        return Math.round(100
                * status.spent().amount().doubleValue()
                / status.limit().amount().doubleValue());
    }

    /** The question before a delete is approved. Null where the action deletes nothing. */
    static @Nullable String confirmation(OpenFinding finding) {
        OpenFinding.Request request = finding.approval();
        if (request == null || !request.deletes()) {
            return null;
        }
        return (finding.action() == Action.DELETE ? "Delete " : "Delete machines of ") + finding.name() + "?"
                + (request.losses().isEmpty() ? "" : " Lost for good: " + String.join("; ", request.losses()) + ".");
    }

    /** The question before someone else's snooze is ended. */
    static String confirmation(ActiveSnooze snooze) {
        return "End the snooze that " + snooze.by() + " set on " + snooze.name() + "?"
                + (snooze.reason().isEmpty() ? "" : " Their reason: " + snooze.reason());
    }

    /** Who made it, and why. */
    static String origin(BookingView booking) {
        return booking.type() == Booking.Type.TRAFFIC
                ? "Kept up by visits to its site"
                : "By " + booking.by() + (booking.reason().isEmpty() ? "" : ": " + booking.reason());
    }

    static String label(BookingView booking) {
        return booking.status().toString().replace('-', ' ');
    }

    static String label(EnvironmentView environment) {
        return environment.status().toString().replace('-', ' ');
    }

    /** The class of its badge. */
    static String style(BookingView booking) {
        return switch (booking.status()) {
            case READY -> "good";
            case STARTING, STOPPING -> "pending";
            case NOT_READY -> "failed";
            case UPCOMING, STOPPED, ENDED -> "";
        };
    }

    static String style(EnvironmentView environment) {
        return switch (environment.status()) {
            case READY -> "good";
            case STARTING, WARMING_UP, STOPPING, PARTLY_UP -> "pending";
            case HELD, NOT_ANSWERING -> "failed";
            case ASLEEP -> "held";
        };
    }

    static boolean extendable(BookingView booking) {
        return booking.type() == Booking.Type.START;
    }

    /** What a stop of the booking's target names. Empty unless the booking is keeping it up now. */
    static List<String> stopTargets(BookingView booking) {
        if (booking.type() == Booking.Type.STOP || booking.status() == BookingView.Status.UPCOMING) {
            return List.of();
        }
        // Its target's name could be ambiguous, and a pattern could match more by now.
        return booking.environment() == null ? booking.resources() : List.of(booking.environment());
    }

    /** Empty unless a member is up that Fallow may stop. */
    static List<String> stopTargets(EnvironmentView environment) {
        return environment.members().stream()
                        .anyMatch(member ->
                                member.managed() && Set.of("up", "starting").contains(member.state()))
                ? List.of(environment.name())
                : List.of();
    }

    static List<FactLine> factLines(Explanation explanation) {
        return FactLine.of(explanation);
    }

    static String json(Overview overview) {
        return Json.write(overview.savedByDay());
    }

    /** The id to send in a request about the finding. */
    static String ticket(OpenFinding finding) {
        return finding.approval() == null ? finding.id() : finding.approval().ticket();
    }
}
