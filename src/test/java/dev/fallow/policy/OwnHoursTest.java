package dev.fallow.policy;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class OwnHoursTest {
    private static final ZoneId BERLIN = ZoneId.of("Europe/Berlin");
    private static final Instant MONDAY = Instant.parse("2027-01-04T00:00:00Z");

    private final OwnHours hours = new OwnHours(80, BERLIN);

    /** Its openings in one week, in UTC. */
    private List<String> week(String tag) {
        Schedule schedule = hours.schedule(tag).orElseThrow(() -> new AssertionError(hours.fault(tag)));
        return Stream.iterate(
                        schedule.stretch(true, MONDAY),
                        open -> open.from().isBefore(MONDAY.plus(Duration.ofDays(7))),
                        open -> schedule.stretch(true, open.until()))
                .map(open -> open.from().toString().substring(8, 16) + "/"
                        + open.until().toString().substring(8, 16))
                .toList();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "Mon-Fri 09:00-17:00 Europe/Berlin",
                "mon–fri 9-17",
                "  MON - FRI   9 – 17   europe/berlin ",
                "Mon-Fri\u00a09:00-17:00",
                "Monday to Friday, 9am to 5pm (Europe/Berlin)",
                "weekdays 0900-1700",
                "Mo-Fr 9.00-17.00 Uhr",
                "M-F 9h-17h",
                "Mon-Fri9-17",
                "Mon,Tue Wed/Thurs and Fri: 9-5pm",
                "Mon.-Fri. 9 a.m. - 5 p.m.",
                "\"Mon-Fri 03-11 America/New York\"",
                "Mon..Fri 9..17",
                "Mon…Fri 9-17",
                "Monday through Friday 9 till 17",
                "Mon-Fri 9-11, 11-17",
                "Mon-Fri 9-12, 12-5pm",
                "Mon-Fri 9am-10am, 10:00-11:00, 11-5pm",
                "Mon-Fri 8-16 utc",
                "Mon-Wed 9-17; Thu-Fri 9-12, 12-17"
            })
    void theWaysInWhichPeopleTypeItGiveTheSameHours(String tag) {
        assertThat(week(tag))
                .containsExactly(
                        "04T08:00/04T16:00",
                        "05T08:00/05T16:00",
                        "06T08:00/06T16:00",
                        "07T08:00/07T16:00",
                        "08T08:00/08T16:00");
    }

    @ParameterizedTest
    @CsvSource({
        "Sat 22-6 UTC, 09T22:00/10T06:00",
        "Sat 09:00-05:00 UTC, 09T09:00/10T05:00",
        "weekends 0-24 UTC, 09T00:00/11T00:00",
        "Tue 12am-12pm UTC, 05T00:00/05T12:00"
    })
    void aWindowMayReachMidnightOrPassIt(String tag, String opening) {
        assertThat(week(tag)).containsExactly(opening);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "Mon-Fri 9-5|two ways",
                "Mon-Fri 9:30-5:30|two ways",
                "Mon-Fri 1-5pm|two ways",
                "Mon 6pm-11|two ways",
                "Mon 12-8|two ways",
                "Mon 12-8am|two ways",
                "Mon-Fri 8-12, 1-5|1-5' can be read in two ways",
                "Mon-Fri 08:00-12:00, 01:00-05:00|two ways",
                "Mon-Fri 1:30-9:15|two ways",
                "Mon-Fri 8-10|two ways",
                "Mon-Fri 4-12|two ways",
                "Sunday to Sunday 9-17|two ways",
                "1-5|begin with the days",
                "Mon-Fri|neither",
                "always|neither",
                "Mon-Fri 9-25|no time 25:00",
                "Mon 17-17|no length",
                "Mon-Fry 9-17|Fry' is not a day",
                "T-S 9-17|not a day",
                "Mon- 9-17|not a day",
                "Mon-Fri 9-17 CET|Unknown zone",
                "Mon-Fri 9-17 UTC+2|Unknown zone",
                "Mon-Fri 9-17 Europe/Berln|Did you mean 'Europe/Berlin'",
                "Mon-Fri 9-17 except Wed|Unknown zone",
                "Mon-Fri 06:00-22:01|80 hours and 5 minutes",
                "every day 0-24|168 hours"
            })
    void whatIsUnclearOrTooLongGivesNoScheduleAndSaysWhy(String tag, String why) {
        assertThat(hours.schedule(tag)).isEmpty();
        assertThat(hours.fault(tag)).contains(why);
    }

    @Test
    void theLimitItselfIsAllowedAndOverlapsCountOnce() {
        assertThat(hours.schedule("Mon-Fri 6-22; Mon-Fri 9-17")).isPresent();
        assertThat(new OwnHours(80, null).fault("Mon-Fri 9-17")).contains("no time zone");
    }

    @Test
    void anyTextGivesEitherAFaultOrAScheduleWithinTheLimit() {
        List<String> pieces = List.of(
                "Mon-Sun ",
                "sat",
                " daily ",
                "-",
                " ",
                ",",
                "9-23",
                "22-06",
                "0",
                ":30",
                "pm",
                " UTC",
                "to",
                "İ",
                ".",
                ";");
        Random dice = new Random(1);
        int usable = 0;
        for (int i = 0; i < 3_000; i++) {
            String tag = dice.ints(dice.nextInt(7), 0, pieces.size())
                    .mapToObj(pieces::get)
                    .collect(Collectors.joining());
            Optional<Schedule> schedule = hours.schedule(tag);
            assertThat(hours.fault(tag).isEmpty()).as(tag).isEqualTo(schedule.isPresent());
            if (schedule.isPresent()) {
                usable++;
                assertThat(schedule.get().share(true, MONDAY) * OwnHours.HOURS_IN_A_WEEK)
                        .as(tag)
                        .isBetween(0.01, 80.01);
            }
        }
        assertThat(usable).isPositive();
    }
}
