package dev.fallow.policy.parse;

import com.google.common.base.Splitter;
import de.focus_shift.jollyday.core.CalendarHierarchy;
import de.focus_shift.jollyday.core.Holiday;
import de.focus_shift.jollyday.core.HolidayCalendar;
import de.focus_shift.jollyday.core.HolidayManager;
import de.focus_shift.jollyday.core.HolidayType;
import de.focus_shift.jollyday.core.ManagerParameters;
import dev.fallow.model.Words;
import dev.fallow.policy.parse.yaml.TypedValue;
import java.time.DayOfWeek;
import java.time.LocalDate;
import java.time.Year;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The public holidays of a country or a region, by its ISO 3166 code. Only this class uses the library, so that it loads only when a schedule has a code. */
final class PublicHolidays {
    /** Early enough for a backtest of old metrics. */
    private static final int FIRST_YEAR = 2015;

    /**
     * Working days that the library lists as public holidays, by its names for them. Only banks close for the first, in New
     * South Wales. Even the state's own offices open on the second. A machine would not be started on these days.
     */
    private static final Map<String, String> WORKING_DAYS = Map.of("au-nsw", "BANK_HOLIDAY", "us-tx", "CONFEDERATE");

    private PublicHolidays() {}

    /** While one thread loads the library's data source, the library tells any other thread that it has none. */
    static synchronized Set<LocalDate> of(TypedValue code) {
        List<String> parts = Splitter.onPattern("[-_]").splitToList(Words.lower(code.text()));
        List<String> countries =
                capitals(HolidayCalendar.getSupportedCalendarCodes().stream().filter(id -> id.length() == 2));
        if (countries.stream().noneMatch(parts.get(0)::equalsIgnoreCase)) {
            throw code.error("there are no holidays for the country '" + code.text() + "'. "
                    + (parts.get(0).equals("uk") ? "Did you mean 'GB'? " : "")
                    + "List its dates, name an .ics file, or choose from: " + String.join(", ", countries) + ".");
        }
        HolidayManager calendar = HolidayManager.getInstance(ManagerParameters.create(parts.get(0)));
        List<String> regions = parts.subList(1, parts.size());
        requireRegions(code, calendar.getCalendarHierarchy(), regions);
        // Observances and bank holidays are left out, because many people work on them.
        return IntStream.rangeClosed(FIRST_YEAR, Holidays.LAST_YEAR)
                .mapToObj(year ->
                        calendar.getHolidays(Year.of(year), HolidayType.PUBLIC_HOLIDAY, regions.toArray(String[]::new)))
                .flatMap(Set::stream)
                .filter(holiday -> !holiday.getPropertiesKey().equals(WORKING_DAYS.get(String.join("-", parts))))
                .flatMap(PublicHolidays::daysOff)
                .collect(Collectors.toSet());
    }

    /** The library would answer for the whole country instead. */
    private static void requireRegions(TypedValue code, CalendarHierarchy country, List<String> regions) {
        CalendarHierarchy place = country;
        for (String region : regions) {
            Map<String, CalendarHierarchy> within = place.getChildren();
            String name = place.getDescription(Locale.ENGLISH);
            place = within.entrySet().stream()
                    .filter(child -> child.getKey().equalsIgnoreCase(region))
                    .map(Map.Entry::getValue)
                    .findFirst()
                    .orElseThrow(() -> code.error("there are no holidays for the region '" + code.text() + "'. "
                            + (within.isEmpty()
                                    ? "The holidays of " + name
                                            + " are not divided further, so leave out the last part."
                                    : name + " has: " + String.join(", ", capitals(within.keySet().stream())) + ".")));
        }
    }

    /** A holiday that is moved from a weekend is still kept on its own day. One that is moved from a weekday is not. */
    private static Stream<LocalDate> daysOff(Holiday holiday) {
        DayOfWeek day = holiday.getActualDate().getDayOfWeek();
        return day == DayOfWeek.SATURDAY || day == DayOfWeek.SUNDAY
                ? Stream.of(holiday.getDate(), holiday.getActualDate())
                : Stream.of(holiday.getDate());
    }

    private static List<String> capitals(Stream<String> codes) {
        return codes.map(code -> code.toUpperCase(Locale.ROOT)).sorted().toList();
    }
}
