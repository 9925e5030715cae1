package dev.fallow.scenarios.estate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fallow.demo.sandbox.azure.AzureObject;
import dev.fallow.model.finding.Status;
import dev.fallow.testing.Outcome;
import dev.fallow.testing.Policies;
import dev.fallow.testing.Rig;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class OwnersHoursTest {
    private static final String NIGHTS = """
              - {name: nights, kinds: [azure.vm], scope: all, action: stop, mode: enforce,
                 when: {outside: {tag: schedule, default: office, max-hours-per-week: 60}}}
            """ + Policies.OFFICE;

    @AutoClose
    private final Rig rig = new Rig();

    private AzureObject vm(String name, String hours) {
        return rig.group().vm(name, "Standard_B2s").tag("schedule", hours).tag("owner", "ann@example.com");
    }

    @Test
    void ownHoursStopAndStartAMachineAndAFaultyTagStopsNothingAndIsExplainedOnce() {
        AzureObject own = vm("own", "mon–fri 15 - 13:30");
        AzureObject mornings = vm("mornings", "Mon 9-13; mon 14:30-18");
        AzureObject vague = vm("vague", "Mon-Fri 9-5");
        rig.start(NIGHTS);

        rig.runUntil("13:30", Duration.ofMinutes(15));
        assertThat(rig.changes()).containsExactly("POST " + mornings.id() + "/deallocate");
        rig.runUntil("15:00");
        assertThat(mornings.power()).isEqualTo("running");
        rig.runUntil("21:00", Duration.ofHours(2));

        assertThat(rig.changes()).allMatch(change -> change.contains(mornings.id()));
        assertThat(Stream.of(own, vague)).allMatch(vm -> rig.finding(vm).status() == Status.UNKNOWN);
        assertThat(rig.slack().sections())
                .filteredOn(text -> text.contains("9-5"))
                .singleElement()
                .asString()
                .contains("can be read in two ways", "as in Mon-Fri 09:00-17:00 UTC", "dawn, late, office");
        assertThat(rig.slack().sections())
                .anyMatch(text -> text.contains("112 hours and 30 minutes a week, and the policy allows 60"));
    }

    @Test
    void checkingPoliciesShowsTheDatesBehindAHolidayCode() {
        rig.policies(NIGHTS.replace("07:00-19:00\"]", "07:00-19:00\"], holidays: [DE]"));
        assertThat(rig.fallow("policy", "check").done())
                .containsOnlyOnce("Holidays of schedule")
                .containsPattern("office in the next 12 months: .*-10-03");
    }

    @Test
    void aPolicyWithNoLimitTakesOnlyNames() {
        vm("own", "Mon-Fri 09:00-10:00 UTC");
        Outcome scan = rig.scan(NIGHTS.replace(", max-hours-per-week: 60", ""));

        assertThat(scan.statuses()).containsEntry("own", "unknown");
        assertThat(scan.out()).contains("does not take owners' own hours");
    }

    @Test
    void theDescriptionIsTheReasonOfAnExpression() {
        vm("vm", "office");
        String policy = "  - {name: p, kinds: [azure.vm], when: {expr: resource.name == 'vm'}, action: report%s}\n";

        assertThat(rig.scan(policy.formatted(", description: \"Its name\\n says nothing.\""))
                        .json()
                        .at("/findings/0/reason")
                        .asText())
                .startsWith("Its name says nothing")
                .doesNotContain("resource.name", "..");
        assertThat(rig.scan(policy.formatted(", description: ''")).out()).contains("It matches resource.name");
    }
}
