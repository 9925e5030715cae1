package dev.fallow.policy;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.CharMatcher;
import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import dev.fallow.model.BadInput;
import dev.fallow.model.Words;
import dev.fallow.policy.parse.yaml.TypedValue;
import java.text.Normalizer;
import java.time.DayOfWeek;
import java.time.LocalTime;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** The hours that owners write in a schedule tag, such as {@code Mon-Fri 10:00-22:00 Europe/Berlin}. */
public final class OwnHours {
    public static final int HOURS_IN_A_WEEK = 168;

    /** The longest value that the clouds allow a tag. */
    private static final int LONGEST = 256;

    private static final int MOST_REMEMBERED = 500;
    private static final int DAY = 24 * 60;
    private static final int NOON = 12 * 60;

    private static final String CLOCK = "(\\d{1,2})(?:[:.h]?(\\d\\d))?(?!\\d)(?: ?(?:([ap])\\.?m\\.?|h|uhr)(?![a-z]))?";
    private static final Pattern WINDOW =
            Pattern.compile("(?i)[ ,;]*(?:and )?(\\D*?)[ :,]*(?:from )?" + CLOCK + ScheduleWords.TO + CLOCK);

    private static final Pattern RANGE = Pattern.compile("(?i)" + ScheduleWords.TO);

    /** An hour that only the 24-hour clock has. */
    private static final Pattern LATE_HOUR = Pattern.compile("(?<![\\d:.h])(1[3-9]|2[0-4])(\\d\\d)?(?!\\d)");

    /** Few people start work before this, so an earlier hour with no leading zero may well be in the afternoon. */
    private static final int DAWN = 6 * 60;

    private sealed interface Reading {}

    private record Usable(Schedule schedule) implements Reading {}

    private record Unusable(String why) implements Reading {}

    /** @param plain whether it could be meant on a 12-hour clock, as 5 can and 05, 17 and 5pm cannot */
    private record Clock(int minutes, boolean plain, boolean marked) {}

    private final int mostHours;
    private final @Nullable ZoneId usualZone;

    // Resources with the same tag share one schedule, and so what it has worked out.
    private final LoadingCache<String, Reading> readings =
            CacheBuilder.newBuilder().maximumSize(MOST_REMEMBERED).build(CacheLoader.from(this::read));

    /** @param usualZone for a tag that names none; null where it must */
    public OwnHours(int mostHours, @Nullable ZoneId usualZone) {
        this.mostHours = mostHours;
        this.usualZone = usualZone;
    }

    public Optional<Schedule> schedule(String tag) {
        return readings.getUnchecked(tag) instanceof Usable usable ? Optional.of(usable.schedule()) : Optional.empty();
    }

    /** Why the tag gives no schedule, in whole sentences. Empty where it gives one. */
    public String fault(String tag) {
        return readings.getUnchecked(tag) instanceof Unusable unusable ? unusable.why() : "";
    }

    public String howToWrite() {
        return "Write up to " + Words.count(mostHours, "hour") + " a week, as in Mon-Fri 09:00-17:00 "
                + (usualZone == null ? "Europe/Berlin" : usualZone.getId());
    }

    private Reading read(String tag) {
        try {
            return new Usable(parse(tag));
        } catch (BadInput e) {
            return new Unusable(StringUtils.capitalize(String.valueOf(e.getMessage())));
        }
    }

    private Schedule parse(String tag) {
        if (tag.length() > LONGEST) {
            throw new BadInput("It is longer than " + LONGEST + " characters.");
        }
        String text = CharMatcher.whitespace()
                .or(CharMatcher.anyOf("\"'()[]"))
                .trimAndCollapseFrom(Normalizer.normalize(tag, Normalizer.Form.NFKC), ' ');
        List<Schedule.Hours> hours = new ArrayList<>();
        Matcher window = WINDOW.matcher(text);
        boolean twentyFourHours = LATE_HOUR.matcher(text).find();
        int end = 0;
        while (window.region(end, text.length()).lookingAt()) {
            String days = window.group(1);
            if (days.isEmpty() && hours.isEmpty()) {
                throw new BadInput("It does not begin with the days.");
            }
            Schedule.Hours previous = days.isEmpty() ? hours.get(hours.size() - 1) : null;
            Schedule.Hours next = hours(previous == null ? days(days) : previous.days(), window);
            if (!twentyFourHours && mayBeInTheAfternoon(window, previous)) {
                throw ambiguous(window);
            }
            hours.add(next);
            end = window.end();
        }
        if (hours.isEmpty()) {
            throw new BadInput("It is neither the name of a schedule nor days with hours.");
        }
        ZoneId zone = zone(CharMatcher.anyOf(" ,;.").trimFrom(text.substring(end)));
        int minutes = minutesInAWeek(hours);
        if (minutes > mostHours * 60) {
            throw new BadInput("It asks for " + Words.count(minutes / 60, "hour")
                    + (minutes % 60 == 0 ? "" : " and " + Words.count(minutes % 60, "minute"))
                    + " a week, and the policy allows " + mostHours + ".");
        }
        return new Schedule(text, zone, hours, Set.of());
    }

    private ZoneId zone(String text) {
        if (!text.isEmpty()) {
            return ScheduleWords.zone(typed(text));
        }
        if (usualZone == null) {
            throw new BadInput("It names no time zone.");
        }
        return usualZone;
    }

    private static Set<DayOfWeek> days(String text) {
        Set<DayOfWeek> days = ScheduleWords.days(typed(text), text);
        if (days.size() == 1 && RANGE.matcher(text).find()) {
            throw new BadInput("'" + text + "' can be read in two ways. Write one day, or Daily.");
        }
        return days;
    }

    /**
     * Whether a window that reads as the morning could be meant to reach past noon, as 1-5 and 8-10 could. The wrong
     * choice would stop the machine while its owner works.
     *
     * @param previous the window before it on the same days, if any
     */
    private static boolean mayBeInTheAfternoon(Matcher window, Schedule.@Nullable Hours previous) {
        Clock from = clock(window, 2);
        Clock until = clock(window, 5);
        if (previous != null
                && !from.marked()
                && !until.marked()
                && from.minutes() < previous.from().toSecondOfDay() / 60) {
            return true;
        }
        // 10:00-11:00 has no leading zero to give, so its full form must do.
        boolean inFull = window.group(2).length() == 2 && window.group(3) != null && window.group(6) != null;
        return from.plain() && until.plain() && !inFull && (until.minutes() < NOON || from.minutes() < DAWN);
    }

    private static BadInput ambiguous(Matcher window) {
        return new BadInput("'" + range(window) + "' can be read in two ways. Use the 24-hour clock.");
    }

    private static String range(Matcher window) {
        return window.group().substring(window.start(2) - window.start());
    }

    private static Schedule.Hours hours(Set<DayOfWeek> days, Matcher window) {
        Clock from = clock(window, 2);
        Clock until = clock(window, 5);

        // 9-5 could end in the afternoon or the next morning, and 1-5pm could begin at night or after noon.
        if ((until.plain() && (from.marked() || (from.minutes() < NOON + 60 && until.minutes() <= from.minutes())))
                || (from.plain()
                        && until.marked()
                        && (from.minutes() < NOON
                                ? from.minutes() + NOON < until.minutes()
                                : until.minutes() > 0 && until.minutes() < NOON))) {
            throw ambiguous(window);
        }
        if (from.minutes() == until.minutes() || from.minutes() == DAY) {
            throw new BadInput("'" + range(window) + "' has no length or starts at 24:00. A whole day is 00:00-24:00.");
        }
        return new Schedule.Hours(
                days, LocalTime.MIDNIGHT.plusMinutes(from.minutes()), LocalTime.MIDNIGHT.plusMinutes(until.minutes()));
    }

    private static Clock clock(Matcher window, int group) {
        String digits = window.group(group);
        int hour = Integer.parseInt(digits);
        int minute = Integer.parseInt(requireNonNullElse(window.group(group + 1), "0"));
        String half = window.group(group + 2);
        if (minute > 59 || hour * 60 + minute > DAY || (half != null && hour > 12)) {
            throw new BadInput(String.format(
                    Locale.ROOT, "There is no time %d:%02d%s.", hour, minute, half == null ? "" : half + "m"));
        }
        return half == null
                ? new Clock(hour * 60 + minute, hour <= 12 && !digits.startsWith("0"), false)
                : new Clock(hour % 12 * 60 + minute + (half.equalsIgnoreCase("p") ? NOON : 0), false, true);
    }

    /** Windows that overlap count once. */
    private static int minutesInAWeek(List<Schedule.Hours> hours) {
        BitSet open = new BitSet();
        for (Schedule.Hours window : hours) {
            int from = window.from().toSecondOfDay() / 60;
            int length = Math.floorMod(window.until().toSecondOfDay() / 60 - from - 1, DAY) + 1;
            window.days()
                    .forEach(day -> IntStream.range(0, length)
                            .forEach(minute -> open.set((day.getValue() * DAY + from + minute) % (7 * DAY))));
        }
        return open.cardinality();
    }

    private static TypedValue typed(String text) {
        return new TypedValue("the tag", text, BadInput::new);
    }
}
