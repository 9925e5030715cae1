package dev.fallow.plan;

import static dev.fallow.testing.Policies.OFFICE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.fallow.demo.sandbox.Workload;
import dev.fallow.demo.sandbox.azure.AzureObject;
import dev.fallow.demo.sandbox.azure.ResourceGroup;
import dev.fallow.model.Span;
import dev.fallow.model.Times;
import dev.fallow.model.finding.Intent;
import dev.fallow.testing.Agents;
import dev.fallow.testing.Endpoint;
import dev.fallow.testing.Outcome;
import dev.fallow.testing.Policies;
import dev.fallow.testing.Rig;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Base64;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.assertj.core.data.Offset;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The plan of a daemon, against what that daemon then does. */
class PlanTest {
    private static final String NIGHTS =
            "  - {name: nights, kinds: [azure.vm], scope: {names: [office-*]}, when: {outside: office}, action: stop, mode: enforce}\n";
    private static final String CLUSTERS =
            "  - {name: floors, kinds: [azure.ml-cluster], scope: all, when: {outside: office}, action: {scale: {to: 0}}, mode: enforce}\n";
    private static final String IDLE = Policies.STOP_IDLE.replace("scope: all", "scope: {names: [lab-*]}");

    @AutoClose
    private final Rig rig = new Rig();

    @AutoClose
    private final Endpoint endpoint = new Endpoint(204);

    private JsonNode plan(Object... options) {
        Outcome outcome = rig.fallow(Stream.concat(Stream.of("plan", "--format", "json"), Stream.of(options))
                .toArray());
        outcome.done();
        return outcome.json();
    }

    /** Each action as "name action HH:mm", and what it waits for. */
    private static List<String> lines(JsonNode plan) {
        return plan.path("changes")
                .valueStream()
                .map(one -> one.path("name").asText() + " " + one.path("action").asText() + " "
                        + one.path("at").asText().substring(11, 16)
                        + one.path("waitsFor")
                                .valueStream()
                                .map(wait -> ", " + wait.asText())
                                .collect(Collectors.joining()))
                .toList();
    }

    @Test
    void theDaemonDoesWhatThePlanSaidAndNothingElse() {
        ResourceGroup group = rig.group();
        group.vm("office-1", "Standard_D4s_v5");
        group.vm("office-kept", "Standard_B2s").tag("fallow-keep", "true");
        group.vm("office-snoozed", "Standard_B2s");
        group.vm("office-booked", "Standard_B2s");
        group.vm("office-early", "Standard_B2s");
        group.vm("lab-idle", "Standard_B2s");
        group.vm("lab-busy", "Standard_B2s").doing(Workload.BUSY);
        Instant workEnded = rig.now().minus(Duration.ofHours(1));
        group.vm("lab-done", "Standard_B2s")
                .doing(Workload.IDLE.except(
                        slot -> slot.isBefore(workEnded) && slot.isAfter(workEnded.minusSeconds(3600)), Workload.BUSY));
        group.workspace("ml").cluster("warm", "Standard_D4s_v5", 2, 4);
        group.publicIp("old-address");
        rig.start(
                NIGHTS,
                CLUSTERS,
                IDLE.replace("{for: 2h}", "{for: 2h, rhythm: false}"),
                Policies.DELETE_ORPHANS.replace("{for: 30m}", "{for: 3h}"),
                OFFICE);
        rig.fallow("snooze", "office-snoozed", "--for", "9h").done();
        rig.fallow("start", "office-booked", "--at", "23:00 UTC", "--for", "2h").done();
        rig.fallow("stop", "office-early", "--at", "16:00 UTC").done();
        rig.tick();

        JsonNode plan = plan();
        assertThat(lines(plan))
                .containsExactly(
                        "lab-idle stop 12:30",
                        "lab-done stop 13:40",
                        "old-address delete 15:30",
                        "office-early stop 16:00",
                        "office-1 stop 19:00",
                        "office-booked stop 19:00",
                        "warm scale 19:00",
                        "office-snoozed stop 21:30",
                        "office-booked start 23:00",
                        "office-booked stop 01:30",
                        "office-1 start 07:00",
                        "office-booked start 07:00",
                        "office-early start 07:00",
                        "office-snoozed start 07:00",
                        "warm put-back 07:00");
        assertThat(plan.at("/changes/4/monthlySaving/amount").asDouble()).isEqualTo(107.94);

        rig.runUntil("22:00");
        JsonNode atNight = plan();
        assertThat(lines(atNight))
                .containsAll(lines(plan).subList(8, 15))
                .contains("office-1 stop 19:00", "warm scale 19:00");
        assertThat(savings(atNight, "office-1"))
                .as("the saving of a machine that is stopped now")
                .isEqualTo(savings(plan, "office-1"));
        assertThat(savings(atNight, "warm")).isNotEmpty().isEqualTo(savings(plan, "warm"));
        rig.runUntil("12:00");

        List<Intent> done = rig.store()
                .read(tables -> tables.resources().after("", 100).stream()
                        .flatMap(tracked ->
                                tables.intents().startedOn(tracked.resource().key(), 10).stream())
                        .toList());
        assertThat(done)
                .hasSize(plan.path("changes").size())
                .allMatch(intent -> intent.state() == Intent.State.SUCCEEDED);
        plan.path("changes").forEach(planned -> {
            Instant at = Instant.parse(planned.path("at").asText());
            // The rig looks only every half hour, once for the notice and once for the action.
            assertThat(done)
                    .as(planned.toString())
                    .anyMatch(intent -> intent.subject()
                                    .id()
                                    .equals(planned.path("resource").asText())
                            && intent.action()
                                    .toString()
                                    .equals(planned.path("action").asText())
                            && intent.policy().equals(planned.path("policy").asText())
                            && new Span(at, at.plus(Duration.ofHours(1))).contains(intent.createdAt()));
        });
    }

    private static List<String> savings(JsonNode plan, String name) {
        return plan.path("changes")
                .valueStream()
                .filter(one -> one.path("name").asText().equals(name) && one.hasNonNull("monthlySaving"))
                .map(one -> one.path("monthlySaving").toString())
                .toList();
    }

    @Test
    void itSaysWhatEachActionWaitsFor() {
        rig.set("limits.deletes-per-day", 1);
        rig.group().vm("office-busy", "Standard_B2s").doing(Workload.BUSY);
        rig.group().vm("lab-idle", "Standard_B2s");
        rig.group().vm("lab-silent", "Standard_B2s").doing(Workload.SILENT);
        rig.group().publicIp("first");
        rig.group().publicIp("second");
        rig.start(NIGHTS, IDLE.replace("enforce", "approve"), Policies.DELETE_ORPHANS, OFFICE);
        rig.tick();
        assertThat(lines(plan()))
                .containsExactly(
                        "lab-idle stop 12:30, approval",
                        "first delete 13:00",
                        "second delete 13:00, room under the limit of 1 delete a day",
                        "office-busy stop 19:00, its work to end",
                        "office-busy start 07:00, the action before it");
        assertThat(rig.fallow("plan").done())
                .contains(
                        "5 actions until",
                        "4 of them wait for something",
                        "cannot tell what will happen to 1 resource",
                        "lab-silent");

        rig.fallow("pause", "--policy", "orphans").done();
        assertThat(lines(plan("--until", "2h")))
                .containsExactly(
                        "lab-idle stop 12:30, approval",
                        "first delete 13:00, the policy to be resumed",
                        "second delete 13:00, the policy to be resumed");
        assertThat(rig.changes()).isEmpty();
    }

    @Test
    void aStartDependsOnAStopThatIsPaused() {
        rig.group().vm("office-1", "Standard_B2s");
        rig.start(NIGHTS, OFFICE);
        rig.fallow("pause").done();
        assertThat(lines(plan()))
                .containsExactly(
                        "office-1 stop 19:00, Fallow to be resumed", "office-1 start 07:00, the action before it");
    }

    @Test
    void aStopAfterAResizeSavesAtTheNewSizeAndTheTotalCountsBoth() {
        rig.group().vm("office-1", "Standard_D8s_v5").doing(Workload.steady(20, 2_000));
        String sizes =
                "  - {name: sizes, kinds: [azure.vm], scope: all, when: {oversized: {over: 7d}}, action: resize, grace: 1h, mode: enforce}\n";
        String nights = NIGHTS.replace("mode:", "force: true, mode:") + OFFICE;
        rig.start(sizes, nights);
        rig.run(Duration.ofMinutes(30));
        double atOldSize = plan("--policies", rig.write("nights.yaml", "policies:\n" + nights))
                .at("/total/amount")
                .asDouble();
        JsonNode plan = plan();
        double resize = plan.at("/changes/0/monthlySaving/amount").asDouble();
        double stop = plan.at("/changes/1/monthlySaving/amount").asDouble();
        assertThat(stop).isPositive().isCloseTo(atOldSize / 2, Offset.offset(0.02));
        assertThat(plan.at("/total/amount").asDouble())
                .isGreaterThan(atOldSize)
                .isCloseTo(resize + stop, Offset.offset(0.02));
    }

    @Test
    void aResizeWaitsForApprovalAndForATimeToRestart() {
        Workload light = Workload.steady(20, 2_000);
        rig.group().vm("office-working", "Standard_D8s_v5").doing(light);
        AzureObject quiet = rig.group()
                .vm("quiet", "Standard_D8s_v5")
                .doing(light.until(rig.now().minus(Duration.ofHours(2)), Workload.IDLE));
        String sizes =
                "  - {name: sizes, kinds: [azure.vm], scope: all, when: {oversized: {over: 7d}}, action: resize, grace: 8h, mode: enforce}\n";
        String nights = NIGHTS.replace("mode:", "force: true, mode:") + OFFICE;
        rig.start(sizes.replace("8h", "1h"), nights);
        rig.run(Duration.ofMinutes(30));
        JsonNode plan = plan("--until", "21h");
        assertThat(lines(plan))
                .hasSize(4)
                .anyMatch(
                        line -> line.matches("office-working resize 13:.., approval, a time when it can be restarted"))
                .anyMatch(line -> line.matches("quiet resize 13:.., approval"))
                .endsWith("office-working stop 19:00", "office-working start 07:00");
        assertThat(savings(plan, "quiet")).singleElement().asString().contains("167.9");

        Path old = rig.write("old.yaml", "policies:\n" + sizes + nights);
        Path edit = rig.write(
                "new.yaml", "policies:\n" + sizes.replace("mode:", "approve-above: 1000 USD, mode:") + nights);
        assertThat(plan("--against", old, "--policies", edit)
                        .path("changes")
                        .valueStream()
                        .map(one -> one.path("name").asText() + " "
                                + one.path("change").asText() + " "
                                + one.path("action").asText()))
                .containsExactlyInAnyOrder("quiet added resize", "office-working added resize");

        rig.fallow("approve", rig.finding(quiet).id()).done();
        assertThat(lines(plan())).anyMatch(line -> line.matches("quiet resize 13:.."));
        rig.runUntil("14:00");
        assertThat(rig.changes()).containsExactly("PATCH " + quiet.id());
    }

    @Test
    void aDiskGrowsOnceAndSavesNothing() {
        AzureObject vm = rig.group().vm("vm", "Standard_B2s");
        AzureObject disk = rig.group().disk("data", "Premium_LRS", 128).attachTo(vm);
        Agents agents = new Agents(rig);
        agents.in(vm).mount("/data", "lun0", 126, time -> 5);
        rig.start(
                "  - {name: grow, kinds: [azure.vm], scope: all, when: {disk-full: {free-below: 10%}}, action: {grow-disk: {by: 50%, max: 512GB}}, grace: 20m, mode: enforce}\n");
        agents.run(Duration.ofMinutes(10));
        assertThat(lines(plan())).containsExactly("vm grow-disk 12:25");
        assertThat(rig.fallow("plan").done())
                .contains("grow-disk (data 128 to 192)")
                .doesNotContain("They save");
        agents.run(Duration.ofMinutes(25));
        assertThat(disk.at("/properties/diskSizeGB").asInt()).isEqualTo(192);
        assertThat(lines(plan())).isEmpty();
    }

    @Test
    void anUndoneDeleteIsPlannedUntilTheResourceIsBack() {
        AzureObject disk = rig.group().disk("data", "Premium_LRS", 128);
        rig.start(Policies.withoutNotice(Policies.DELETE_ORPHANS)
                .replace("30m", "0s")
                .replace(", azure.snapshot", ""));
        rig.run(Duration.ofMinutes(10));
        rig.fallow("undo", "data").done();
        rig.fallow("pause").done();
        assertThat(lines(plan())).containsExactly("data recreate 12:10");
        rig.run(Duration.ofMinutes(10));
        assertThat(rig.azure().find(disk.id())).isPresent();
        assertThat(lines(plan())).isEmpty();
    }

    @Test
    void anActionWaitsForItsWebhookAndComesSoonerWithoutIt() {
        rig.set("webhooks.drain.url", endpoint.url())
                .set("webhooks.drain.secret", "whsec_" + Base64.getEncoder().encodeToString(new byte[32]));
        rig.group().vm("office-1", "Standard_B2s");
        String asking = NIGHTS.replace("mode:", "before: {webhook: drain, timeout: 10m}, mode:");
        rig.start(asking, OFFICE);
        assertThat(lines(plan()))
                .containsExactly(
                        "office-1 stop 19:00, webhook drain to agree", "office-1 start 07:00, the action before it");
        JsonNode edit = plan(
                "--against", rig.write("old.yaml", "policies:\n" + asking + OFFICE),
                "--policies", rig.write("new.yaml", "policies:\n" + NIGHTS + OFFICE));
        assertThat(lines(edit)).containsExactly("office-1 stop 19:00");
        assertThat(edit.at("/changes/0/change").asText()).isEqualTo("sooner");
    }

    @Test
    void anAccountThatDoesNotEnforceHasNoActions() {
        rig.group().publicIp("old-address");
        Path configuration = rig.folder().resolve("fallow.yaml");
        rig.write(
                "fallow.yaml",
                org.assertj.core.util.Files.contentOf(configuration.toFile(), UTF_8)
                        .replace("enforce: true", "enforce: false"));
        rig.start(Policies.DELETE_ORPHANS);
        Outcome plan = rig.fallow("plan");
        assertThat(plan.done()).contains("Nothing is planned for 1 resource");
        assertThat(plan.err()).contains("does not say enforce: true");
    }

    @Test
    void theStoredEstateKnowsHowLongAnOrphanHasWaitedAndALiveOneDoesNot() {
        rig.group().publicIp("old-address");
        rig.group().vm("office-1", "Standard_B2s");
        String slow = Policies.DELETE_ORPHANS.replace("{for: 30m}", "{for: 14d}");
        rig.start(slow);
        rig.run(Duration.ofHours(2), Duration.ofHours(1));
        Path old = rig.write("old.yaml", "policies:\n" + slow + Policies.ALWAYS_AT_WORK);
        Path edit = rig.write("new.yaml", "policies:\n" + slow.replace("14d", "1h") + Policies.ALWAYS_AT_WORK);

        JsonNode stored = plan("--policies", edit, "--against", old);
        assertThat(stored.at("/changes/0/change").asText()).isEqualTo("sooner");
        assertThat(wait(stored)).isEqualTo(Duration.ofMinutes(30));
        assertThat(wait(plan("--policies", edit, "--against", old, "--live"))).isEqualTo(Duration.ofMinutes(90));

        Outcome newKind = rig.fallow(
                "plan", "--against", old, "--policies", rig.write("more.yaml", "policies:\n" + slow + NIGHTS + OFFICE));
        assertThat(newKind.exit()).isOne();
        assertThat(newKind.out()).contains("INCOMPLETE");
        assertThat(newKind.err()).contains("azure.vm: the daemon does not list this kind");
        assertThat(rig.changes()).isEmpty();
    }

    private static Duration wait(JsonNode plan) {
        return Duration.between(
                Instant.parse(plan.path("from").asText()),
                Instant.parse(plan.at("/changes/0/at").asText()));
    }

    @Test
    void anEditOfAScheduleShowsOnTheDayThatItChanges() {
        rig.group().vm("office-1", "Standard_B2s");
        rig.start(NIGHTS, OFFICE);
        String before = "policies:\n" + NIGHTS + OFFICE;
        Path old = rig.write("old.yaml", before);
        Function<String, List<String>> edit = hours -> plan(
                        "--against",
                        old,
                        "--policies",
                        rig.write("new.yaml", before.replace("\"Mon-Fri 07:00-19:00\"", hours)))
                .path("changes")
                .valueStream()
                .map(one ->
                        one.path("change").asText() + " " + one.path("action").asText() + " "
                                + Times.say(Instant.parse(one.path("at").asText()), ZoneOffset.UTC)
                                        .replaceFirst(" \\d+ \\w+", ""))
                .toList();
        assertThat(edit.apply("Mon-Thu 07:00-19:00, Fri 08:00-16:00"))
                .containsExactly("later start Fri 08:00 UTC", "sooner stop Fri 16:00 UTC");
        assertThat(edit.apply("Mon-Thu 07:00-20:00, Fri 07:00-12:00"))
                .as("a later stop does not hide a sooner one")
                .containsExactly("sooner stop Fri 12:00 UTC");
        assertThat(edit.apply("Mon 07:00-24:00, Tue 00:00-20:00, Wed-Thu 07:00-20:00, Fri 07:00-12:00"))
                .containsExactly("removed start Tue 07:00 UTC", "sooner stop Fri 12:00 UTC");
        assertThat(edit.apply("Mon-Sat 07:00-19:00"))
                .containsExactly("added start Sat 07:00 UTC", "added stop Sat 19:00 UTC");
        assertThat(edit.apply("Mon-Thu 07:00-19:00"))
                .containsExactly("removed start Fri 07:00 UTC", "removed stop Fri 19:00 UTC");
        assertThat(edit.apply("Mon-Thu 07:00-19:00, Fri 07:00-19:00")).isEmpty();
    }

    @Test
    void aLiveComparisonNeedsNoDaemonAndOnlyReads() {
        rig.group().vm("lab-idle", "Standard_B2s");
        rig.group().vm("lab-busy", "Standard_B2s").doing(Workload.BUSY);
        rig.group().vm("other", "Standard_B2s");
        Path old = rig.write("old.yaml", "policies:\n" + IDLE);
        JsonNode plan = plan("--against", old, "--policies", rig.write("new.yaml", "policies:\n" + Policies.STOP_IDLE));
        assertThat(plan.path("changes")
                        .valueStream()
                        .map(one -> one.path("name").asText() + " "
                                + one.path("change").asText()))
                .containsExactly("other added");
        assertThat(plan.at("/scopes/0/added").asInt()).isOne();
        assertThat(rig.changes()).isEmpty();
        assertThat(rig.folder().resolve("data")).doesNotExist();
    }
}
