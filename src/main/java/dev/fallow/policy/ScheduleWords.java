package dev.fallow.policy;

import com.google.common.base.Splitter;
import dev.fallow.model.BadInput;
import dev.fallow.model.Words;
import dev.fallow.policy.parse.yaml.Suggestions;
import dev.fallow.policy.parse.yaml.TypedValue;
import java.time.DayOfWeek;
import java.time.ZoneId;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads days and time zones, as people write them in a policy's schedule or in a tag. */
public final class ScheduleWords {
    /** What joins the two ends of a range. */
    public static final String TO =
            "\\s*(?:[-\\u2010-\\u2015\\u2212]|\\.{2,3}|(?<![a-z])(?:to|through|thru|until|till)(?![a-z]))\\s*";

    private static final Splitter LIST =
            Splitter.onPattern("[\\s,;/&+.]+(and\\s+)?").omitEmptyStrings();
    private static final Map<String, String> RANGES =
            Map.of("daily", "mon-sun", "everyday", "mon-sun", "weekday", "mon-fri", "weekend", "sat-sun");

    private ScheduleWords() {}

    /** Only named zones are accepted, because an offset or an abbreviation would miss daylight saving changes. */
    public static ZoneId zone(TypedValue value) {
        List<String> named = ZoneId.getAvailableZoneIds().stream()
                .filter(id -> id.contains("/") || id.equals("UTC"))
                .sorted()
                .toList();
        String typed = value.text().replaceAll(" ?/ ?", "/").replace(' ', '_');
        return named.stream()
                .filter(typed::equalsIgnoreCase)
                .findFirst()
                .map(ZoneId::of)
                .orElseThrow(
                        () -> value.error("unknown zone '" + value.text() + "'. " + Suggestions.nearest(typed, named)
                                + "Give a name such as Europe/London, America/New_York or UTC."));
    }

    public static Set<DayOfWeek> days(TypedValue value, String text) {
        Set<DayOfWeek> days = EnumSet.noneOf(DayOfWeek.class);
        for (String part :
                LIST.split(Words.lower(text).replace("every day", "daily").replaceAll("\\.?" + TO, "-"))) {
            List<String> ends =
                    Splitter.on('-').limit(2).splitToList(RANGES.getOrDefault(part.replaceFirst("s$", ""), part));
            DayOfWeek last = day(value, text, ends.get(ends.size() - 1));
            for (DayOfWeek day = day(value, text, ends.get(0)); day != last; day = day.plus(1)) {
                days.add(day);
            }
            days.add(last);
        }
        if (days.isEmpty()) {
            throw notADay(value, text);
        }
        return days;
    }

    /** Any beginning of a day's name will do, if no other day begins so. */
    private static DayOfWeek day(TypedValue value, String whole, String word) {
        List<DayOfWeek> days = Stream.of(DayOfWeek.values())
                .filter(day -> Words.of(day).startsWith(word))
                .toList();
        if (days.size() != 1) {
            Matcher typed = Pattern.compile(word, Pattern.LITERAL | Pattern.CASE_INSENSITIVE)
                    .matcher(whole);
            throw notADay(value, !word.isEmpty() && typed.find() ? typed.group() : whole);
        }
        return days.get(0);
    }

    private static BadInput notADay(TypedValue value, String text) {
        return value.error("'" + text
                + "' is not a day. Write Mon, Tue, Wed, Thu, Fri, Sat, Sun, a range or a list of them, or Daily.");
    }
}
