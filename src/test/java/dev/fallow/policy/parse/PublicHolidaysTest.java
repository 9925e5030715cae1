package dev.fallow.policy.parse;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.io.ByteSource;
import dev.fallow.model.BadInput;
import dev.fallow.policy.Schedule;
import dev.fallow.policy.parse.yaml.YamlFile;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PublicHolidaysTest {
    private static Schedule schedule(String holidays) {
        Path path = Path.of("p.yaml");
        String text = "schedules: {s: {zone: UTC, open: Daily 09:00-17:00, holidays: [" + holidays + "]}}";
        return new PolicyFiles(path, List.of(new YamlFile(path, ByteSource.wrap(text.getBytes(UTF_8)))))
                .parse()
                .schedules()
                .get("s");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "DE-BE|2027-03-08|false",
                "DE|2027-03-08|true",
                "de_be|2027-03-26|false",
                "DE-BY|2027-01-06|false",
                "NO|2027-05-17|false",
                "GB-ENG|2027-12-28|false",
                "GB-ENG|2027-12-25|false",
                "US|2027-12-31|false",
                "NL|2027-03-26|true",
                "AU-NSW|2027-08-02|true",
                "AU-NSW|2027-10-04|false",
                "US-TX|2027-04-26|true",
                "JP|2027-02-11|false",
                "FR, 2027-12-24|2027-12-24|false",
                "FR, US-CA|2027-07-14|false"
            })
    void aCodeClosesThePublicHolidaysOfItsPlace(String holidays, String day, boolean open) {
        assertThat(schedule(holidays).at(Instant.parse(day + "T12:00:00Z")).open())
                .isEqualTo(open);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "DE-XX|Germany has: BB, BE",
                "UK|Did you mean 'GB'",
                "ZZ|choose from: AD",
                "Germany|such as DE or DE-BE"
            })
    void aPlaceThatIsNotKnownIsRefused(String code, String advice) {
        assertThatThrownBy(() -> schedule(code))
                .isInstanceOf(BadInput.class)
                .hasMessageContainingAll("p.yaml:1", advice);
    }
}
