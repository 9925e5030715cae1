package dev.fallow.policy;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import dev.fallow.model.Span;
import dev.fallow.model.Times;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.time.zone.ZoneOffsetTransition;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** When something is open: weekly windows in one time zone, minus holidays. */
public final class Schedule {
    /** Its ends are used as the start or end of a phase that has none within a year. */
    public static final Span ALWAYS = new Span(Instant.EPOCH, Instant.parse("9000-01-01T00:00:00Z"));

    private static final int FARTHEST_DAYS = 512;
    private static final Duration LONGEST_IGNORED_CLOSING = Duration.ofMinutes(5);

    /** It opens on each of its days. An end that is not after the start is on the next day. */
    public record Hours(Set<DayOfWeek> days, LocalTime from, LocalTime until) {}

    /** An unbroken period of being open, or closed. */
    public record Phase(boolean open, Span span) {}

    private final String name;
    private final ZoneId zone;
    private final List<Hours> hours;
    private final Set<LocalDate> holidays;

    // A cache, because every resource asks about the same few instants.
    private final Map<Instant, Phase> known = new ConcurrentHashMap<>();

    public Schedule(String name, ZoneId zone, List<Hours> hours, Set<LocalDate> holidays) {
        this.name = name;
        this.zone = zone;
        this.hours = hours;
        this.holidays = holidays;
    }

    public String name() {
        return name;
    }

    public Phase at(Instant time) {
        if (known.size() > 1_000) {
            known.clear();
        }
        return known.computeIfAbsent(time.truncatedTo(ChronoUnit.MINUTES), this::find);
    }

    /** The current or next period of being open, or closed. */
    public Span stretch(boolean open, Instant now) {
        Phase phase = at(now);
        if (phase.open() == open) {
            return phase.span();
        }
        Instant change = phase.span().until();
        return change.equals(ALWAYS.until())
                ? new Span(change, change)
                : at(change).span();
    }

    public Instant nextOpening(Instant now) {
        return stretch(false, now).until();
    }

    /** The share of the coming four weeks in which it is open, or closed. */
    public double share(boolean open, Instant now) {
        Instant start = now.truncatedTo(ChronoUnit.DAYS);
        Instant end = start.plus(Duration.ofDays(28));
        long seconds = 0;
        for (Instant time = start; time.isBefore(end); time = at(time).span().until()) {
            seconds += at(time).open() == open
                    ? Duration.between(time, Times.earlier(end, at(time).span().until()))
                            .toSeconds()
                    : 0;
        }
        return (double) seconds / Duration.between(start, end).toSeconds();
    }

    /** Its holidays in the year from that time on, earliest first. */
    public List<LocalDate> comingHolidays(Instant now) {
        LocalDate today = LocalDate.ofInstant(now, zone);
        return today.datesUntil(today.plusYears(1)).filter(holidays::contains).toList();
    }

    public ZoneId zone() {
        return zone;
    }

    public String say(Instant time) {
        return time.isBefore(ALWAYS.until()) ? Times.say(time, zone) : "further notice";
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Schedule that
                && name.equals(that.name)
                && zone.equals(that.zone)
                && hours.equals(that.hours)
                && holidays.equals(that.holidays);
    }

    @Override
    public int hashCode() {
        return Objects.hash(name, zone, hours);
    }

    private Phase find(Instant time) {
        LocalDate today = LocalDate.ofInstant(time, zone);
        for (int reach = 8; ; reach *= 2) {
            RangeSet<Instant> open = TreeRangeSet.create();
            today.minusDays(reach).datesUntil(today.plusDays(reach)).forEach(day -> addWindows(open, day));
            open.addAll(open.complement().asRanges().stream()
                    .filter(Schedule::isTooShortToClose)
                    .toList());
            boolean isOpen = open.contains(time);
            Range<Instant> range = requireNonNull((isOpen ? open : open.complement()).rangeContaining(time));
            // An edge near the end of the computed range may only be where the computation stopped.
            Duration sure = Duration.ofDays(reach - 3);
            boolean begins = range.hasLowerBound() && range.lowerEndpoint().isAfter(time.minus(sure));
            boolean ends = range.hasUpperBound() && range.upperEndpoint().isBefore(time.plus(sure));
            if ((begins && ends) || reach >= FARTHEST_DAYS) {
                return new Phase(
                        isOpen,
                        new Span(
                                begins ? range.lowerEndpoint() : ALWAYS.from(),
                                ends ? range.upperEndpoint() : ALWAYS.until()));
            }
        }
    }

    /** Days written as 00:00-23:59 leave a minute between them, in which a machine could not even stop. */
    private static boolean isTooShortToClose(Range<Instant> closing) {
        return closing.hasLowerBound()
                && closing.hasUpperBound()
                && Duration.between(closing.lowerEndpoint(), closing.upperEndpoint())
                                .compareTo(LONGEST_IGNORED_CLOSING)
                        <= 0;
    }

    /**
     * When a daylight saving change makes a time ambiguous, the longer window is used. A skipped time becomes the
     * moment of the change.
     */
    private void addWindows(RangeSet<Instant> open, LocalDate day) {
        for (Hours window : hours) {
            if (window.days().contains(day.getDayOfWeek()) && !holidays.contains(day)) {
                LocalDate lastDay = window.until().isAfter(window.from()) ? day : day.plusDays(1);
                open.add(Range.closedOpen(
                        resolve(day.atTime(window.from()))
                                .withEarlierOffsetAtOverlap()
                                .toInstant(),
                        resolve(lastDay.atTime(window.until()))
                                .withLaterOffsetAtOverlap()
                                .toInstant()));
            }
        }
    }

    private ZonedDateTime resolve(LocalDateTime local) {
        ZoneOffsetTransition change = zone.getRules().getTransition(local);
        return change != null && change.isGap() ? change.getInstant().atZone(zone) : local.atZone(zone);
    }
}
