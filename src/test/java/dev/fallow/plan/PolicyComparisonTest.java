package dev.fallow.plan;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.fallow.testing.Outcome;
import dev.fallow.testing.Policies;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What an edit changes, on exported files. */
class PolicyComparisonTest {
    private static final String GROUP = "/subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/rg";
    private static final String POLICY = """
            policies:
              - {name: orphans, kinds: [azure.disk], scope: {names: [dev-*]}, when: {orphaned: {for: 14d}}, action: delete,
                 mode: enforce, notify: {channel: "#platform"}}
            """;

    @TempDir
    Path folder;

    private String export = "[" + disk("dev-1", "Unattached") + "," + disk("prod-1", "Unattached") + ","
            + disk("prod-used", "Attached") + "]";

    private static String disk(String name, String state) {
        return """
                {"id": "%s/providers/Microsoft.Compute/disks/%s", "location": "westeurope", "sku": {"name": "Premium_LRS"},
                 "properties": {"diskState": "%s", "diskSizeGB": 1000}}""".formatted(GROUP, name, state);
    }

    private Outcome compare(String old, String edited, String... options) throws IOException {
        return Outcome.fallow(Stream.concat(
                        Stream.of(
                                "plan",
                                "--from",
                                Files.writeString(folder.resolve("export.json"), export),
                                "--against",
                                Files.writeString(folder.resolve("old.yaml"), old),
                                "--policies",
                                Files.writeString(folder.resolve("new.yaml"), edited)),
                        Stream.of(options))
                .toArray());
    }

    private static String changes(Outcome plan) {
        return plan.json()
                .path("changes")
                .valueStream()
                .map(one -> one.path("name").asText() + " " + one.path("change").asText())
                .sorted()
                .collect(Collectors.joining(" and "));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "14d|1d|dev-1 sooner|1|dev-1 later|0",
                "14d|300d|dev-1 later|0|dev-1 sooner|1",
                "action: delete|action: delete, grace: 21d|dev-1 later|0|dev-1 sooner|1",
                "{names: [dev-*]}|all|prod-1 added|1|prod-1 removed|0",
                "dev-*|prod-*|dev-1 removed and prod-1 added|1|dev-1 added and prod-1 removed|1",
                "enforce|observe|dev-1 removed|0|dev-1 added|1",
                "enforce|approve|dev-1 later|0|dev-1 added|1",
                "policies:|exemptions: [{scope: {names: [dev-1]}, reason: Kept}]\\npolicies:|dev-1 removed|0|dev-1 added|1",
                "name: orphans|name: renamed|''|0|''|0"
            })
    void anEditAndItsReverse(
            String text, String replacement, String forward, int forwardExit, String back, int backExit)
            throws IOException {
        String edited = POLICY.replace(text, replacement.replace("\\n", "\n"));
        Outcome plan = compare(POLICY, edited, "--format", "json", "--fail-on", "new-deletes");
        assertThat(plan).returns(forward, PolicyComparisonTest::changes).returns(forwardExit, Outcome::exit);
        Outcome reverse = compare(edited, POLICY, "--format", "json", "--fail-on", "new-deletes");
        assertThat(reverse).returns(back, PolicyComparisonTest::changes).returns(backExit, Outcome::exit);
    }

    @Test
    void aDeleteMovesByExactlyWhatTheEditTakesOffItsWait() throws IOException {
        Random random = new Random(7);
        String noGrace = POLICY.replace("action: delete", "action: delete, grace: 0s");
        for (int round = 0; round < 10; round++) {
            int before = 1 + random.nextInt(4_000);
            int after = before + 1 + random.nextInt(4_000);
            JsonNode change = compare(
                            noGrace.replace("14d", after + "h"),
                            noGrace.replace("14d", before + "h"),
                            "--format",
                            "json")
                    .json()
                    .at("/changes/0");
            assertThat(Duration.between(
                            Instant.parse(change.path("at").asText()),
                            Instant.parse(change.path("was").asText())))
                    .hasHours(after - before);
        }
    }

    @Test
    void anEditOfAPolicyThatObservesShowsButDeletesNothing() throws IOException {
        String observing = POLICY.replace("enforce", "observe");
        assertThat(compare(observing, observing.replace("14d", "1d"), "--fail-on", "new-deletes")
                        .done())
                .contains("sooner", "rg/dev-1", "it is observe");
        assertThat(compare(observing, observing.replace("14d", "1d"), "--fail-on", "any-change")
                        .exit())
                .isOne();
    }

    @Test
    void theSavingIsTheDifference() throws IOException {
        String wider = POLICY.replace("{names: [dev-*]}", "all");
        assertThat(compare(POLICY, wider).done())
                .contains(
                        "changes by 148.68 USD a month", "Policy orphans newly covers 2 resources", "1 delete is new");
        assertThat(compare(wider, POLICY).done())
                .contains("changes by -148.68 USD a month", "no longer covers 2 resources");
    }

    @Test
    void aNewlyCoveredResourceThatCannotBeJudgedFailsTheGate() throws IOException {
        String byTag = POLICY.replace("{for: 14d}", "{for: 14d}, expr: \"resource.tags['env'] == 'dev'\"");
        Outcome plan = compare(byTag, byTag.replace("{names: [dev-*]}", "all"), "--fail-on", "new-deletes");
        assertThat(plan.exit()).isOne();
        assertThat(plan.out()).contains("cannot tell what the edit does to 2 resources", "rg/prod-1");
        assertThat(compare(byTag, byTag, "--fail-on", "any-change").done())
                .contains("changes no action on 3 resources");
    }

    @Test
    void aShorterWaitOrALostExemptionFailsTheGateWhereNothingCanBeJudged() throws IOException {
        String unknown = POLICY.replace("{for: 14d}", "{for: 14d}, expr: \"resource.tags['env'] == 'dev'\"");
        String exempting = "exemptions: [{scope: {names: [dev-1]}, reason: Kept}]\n" + unknown;
        for (String gentler : List.of(unknown.replace("14d", "30d"), exempting)) {
            assertThat(compare(gentler, unknown, "--fail-on", "new-deletes").exit())
                    .as(gentler)
                    .isOne();
            assertThat(compare(unknown, gentler, "--fail-on", "new-deletes").exit())
                    .as(gentler)
                    .isZero();
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "cpu-below: 5|cpu-below: 20|1|0",
                "', cpu-below: 5'|''|1|1",
                "below: 9,|below: 30,|1|0",
                "over: 1d|over: 2d|1|1",
                "', outside: office'|''|1|0",
                "07:00-19:00|09:00-17:00|1|0",
                "> 0|> 1|1|1",
                "mode:|force: true, mode:|1|0",
                "name: quiet|name: renamed|0|0"
            })
    void anEditFailsTheGateWhereNothingCanBeJudgedUnlessItIsCertainlyTighter(
            String text, String replacement, int forwardExit, int backExit) throws IOException {
        export = """
        [{"id": "%s/providers/Microsoft.Compute/virtualMachines/vm", "location": "westeurope", "tags": {},
          "properties": {"hardwareProfile": {"vmSize": "Standard_B2s"}, "extended": {"instanceView": {"powerState": {"code": "PowerState/running"}}}}}]""".formatted(GROUP);
        String policy = """
        policies:
          - {name: quiet, kinds: [azure.vm], scope: all, action: stop, grace: 1h, mode: enforce, when: {idle: {for: 2h, cpu-below: 5}, outside: office,
             metric: {name: cpu, stat: average, below: 9, over: 1d}, expr: "size(resource.name) > 0"}}
        """ + Policies.OFFICE;
        String edited = policy.replace(text, replacement);
        assertThat(edited).isNotEqualTo(policy);
        Outcome plan = compare(policy, edited, "--format", "json", "--fail-on", "new-actions");
        assertThat(plan.exit()).as(plan.toString()).isEqualTo(forwardExit);
        assertThat(plan).returns("", PolicyComparisonTest::changes);
        assertThat(compare(edited, policy, "--fail-on", "new-actions").exit()).isEqualTo(backExit);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "env: [dev]|env: [dev, prod]|1|1",
                "', tags: {env: [dev]}'|''|1|0",
                "', except: {tags: {keep: [always]}}'|''|1|0",
                "dev-*|dev-*, test-*|0|0",
                "hold: [legal]|hold: [audit]|1|1",
                "reason: Kept|reason: Kept, until: 2999-01-01|1|0",
                "reason: Kept|reason: Held|0|0"
            })
    void anEditOfAScopeFailsTheGateWhereTagsCannotBeRead(String text, String replacement, int forwardExit, int backExit)
            throws IOException {
        export = export.replace("\"location\"", "\"tags\": \"unreadable\", \"location\"");
        String policy = "exemptions: [{scope: {tags: {hold: [legal]}}, reason: Kept}]\n"
                + POLICY.replace("[dev-*]", "[dev-*], tags: {env: [dev]}, except: {tags: {keep: [always]}}");
        String edited = policy.replace(text, replacement);
        assertThat(edited).isNotEqualTo(policy);
        Outcome plan = compare(policy, edited, "--fail-on", "new-deletes");
        assertThat(plan.exit()).as(plan.toString()).isEqualTo(forwardExit);
        assertThat(compare(edited, policy, "--fail-on", "new-deletes").exit()).isEqualTo(backExit);
    }

    @Test
    void aLostExemptionShowsThoughNothingUnderItIsDue() throws IOException {
        String wide = POLICY.replace("{names: [dev-*]}", "all");
        assertThat(compare("exemptions: [{scope: {names: [prod-used]}, reason: Kept}]\n" + wide, wide)
                        .done())
                .contains("Policy orphans newly covers 1 resource", "changes no action");
    }

    @Test
    void aPartialExportIsNeverAPassedCheck() throws IOException {
        export = "{\"data\": " + export + ", \"total_records\": 900, \"skip_token\": \"more\"}";
        Outcome plan = compare(POLICY, POLICY, "--format", "markdown");
        assertThat(plan.exit()).isOne();
        assertThat(plan.out()).contains("INCOMPLETE", "### Could not be read");
    }

    @Test
    void markdownKeepsNamesAsTextAndFitsAComment() throws IOException {
        export = IntStream.range(0, 300)
                .mapToObj(i -> disk("dev-@all|`<b>" + i, "Unattached"))
                .collect(Collectors.joining(",", "[", "]"));
        assertThat(compare(POLICY, POLICY.replace("14d", "1d"), "--format", "markdown")
                        .done())
                .startsWith("## What this edit changes")
                .contains(
                        "**300 deletes are new or come sooner.**",
                        "### Sooner (300)",
                        "| `rg/dev-@all\\|'<b>0` | delete | `orphans` |",
                        "And 275 more")
                .hasSizeLessThan(65_536);
    }

    @Test
    void badUsageIsRefusedWithItsCause() throws IOException {
        assertThat(compare(POLICY, POLICY, "--fail-on", "deletes").refusal()).contains("must be new-deletes");
        assertThat(compare(POLICY, POLICY, "--until", "soon").refusal()).contains("a period such as 3d");
        assertThat(compare(POLICY, POLICY, "--until", "90d").refusal()).contains("within the next 31 days");
        assertThat(compare(POLICY, POLICY, "--live").refusal()).contains("not both");
        assertThat(compare(POLICY, "policies: [{name: x}]").refusal()).contains("new.yaml");
        assertThat(Outcome.fallow("plan", "--fail-on", "new-deletes").refusal()).contains("needs --against");
        assertThat(Outcome.fallow("pause", "--format", "markdown").refusal()).contains("Only 'fallow plan'");
    }
}
