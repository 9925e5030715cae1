package dev.fallow.scenarios.events;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.fallow.cloud.CloudWatch;
import dev.fallow.demo.sandbox.Reply;
import dev.fallow.demo.sandbox.azure.AzureApi;
import dev.fallow.demo.sandbox.azure.AzureObject;
import dev.fallow.demo.sandbox.azure.ChangeLog;
import dev.fallow.finance.savings.Ledger;
import dev.fallow.model.money.Accrual;
import dev.fallow.model.resource.Kind;
import dev.fallow.model.resource.Kinds;
import dev.fallow.store.table.IntentTable;
import dev.fallow.store.table.StateCount;
import dev.fallow.testing.Policies;
import dev.fallow.testing.Rig;
import java.time.Duration;
import java.time.Instant;
import java.time.YearMonth;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WhoDidItTest {
    private static final String ANN = "ann@example.com";
    private static final String NIGHTS =
            "  - {name: nights, kinds: [azure.vm], scope: all, when: {outside: office}, action: stop, grace: 0s, force: true, mode: enforce}\n";
    private static final String STOP_NOW =
            "  - {name: now, kinds: [azure.vm], scope: all, when: {running: {for: 50m}}, action: stop, grace: 0s, mode: enforce}\n";

    @AutoClose
    private final Rig rig = new Rig();

    private final AzureObject vm = rig.group().vm("vm", "Standard_B2s");

    WhoDidItTest() {
        rig.azure().changes().logArrivesAfter(Duration.ofMinutes(15));
        rig.skip(Duration.ofHours(6));
    }

    private void as(String who, Runnable work) {
        rig.azure().changes().as(who, work);
    }

    @Test
    void explainAndTheHistoryNameEachCallerOnce() {
        rig.start(NIGHTS, Policies.OFFICE);
        as(ANN, () -> vm.tag("a", "b"));
        rig.runUntil("20:00");
        as("00000000-0000-0000-0000-0000000000ee", () -> vm.power("running"));
        rig.run(Duration.ofMinutes(20));
        rig.restart();
        rig.run(Duration.ofMinutes(10));

        assertThat(rig.audit("resource.*"))
                .extracting(row -> row.event() + " " + row.actor())
                .containsExactly("resource.changed " + ANN, "resource.started 00000000-0000-0000-0000-0000000000ee");
        assertThat(rig.fallow("explain", "vm").done())
                .contains("changed by " + ANN, "stopped by Fallow", "started by application 0000");
    }

    @Test
    void aCallerIsKeptOverAPassThatCouldNotPublish() {
        rig.start(NIGHTS, Policies.OFFICE);
        as(ANN, () -> vm.tag("a", "b"));
        rig.run(Duration.ofMinutes(10));
        rig.traffic().always("eventtypes", (request, service) -> {
            Reply reply = service.get();
            if (reply.body().contains(ANN)) {
                rig.traffic().mend();
                rig.brokerIsDown(true);
            }
            return reply;
        });

        assertThat(catchThrowable(() -> rig.run(Duration.ofMinutes(15)))).hasMessage("The broker is down");
        rig.brokerIsDown(false);
        rig.run(Duration.ofMinutes(15));

        assertThat(rig.audit("resource.changed")).extracting(row -> row.actor()).containsExactly(ANN);
    }

    @Test
    void aLogThatFailsForAnHourIsReadFromWhereItWasLeft() {
        rig.start(NIGHTS, Policies.OFFICE);
        rig.run(Duration.ofMinutes(10));
        rig.traffic().always("eventtypes", (request, service) -> Reply.error(403, "AuthorizationFailed", "No."));
        as(ANN, () -> vm.tag("a", "b"));
        rig.run(Duration.ofHours(1), Duration.ofMinutes(15));
        rig.traffic().mend();
        rig.run(Duration.ofMinutes(10));

        assertThat(rig.audit("resource.changed")).extracting(row -> row.actor()).containsExactly(ANN);
    }

    @Test
    void aCreatorIsTheOwnerOfLastResortAndALaterEditorIsNot() {
        List<AzureObject> made = new ArrayList<>();
        as(
                ANN,
                () -> made.addAll(List.of(
                        rig.group().publicIp("before"),
                        rig.group().publicIp("tagged").tag("owner", "cy@example.com"),
                        rig.group()
                                .disk("dated", "Premium_LRS", 32)
                                .set("/properties/timeCreated", rig.now().toString()))));
        AzureObject old = rig.group()
                .disk("old", "Premium_LRS", 32)
                .set(
                        "/properties/timeCreated",
                        rig.now().minus(Duration.ofDays(200)).toString());
        rig.skip(Duration.ofDays(20));
        as("bob@example.com", () -> Stream.of(made.get(0), made.get(2), old).forEach(thing -> thing.tag("a", "b")));
        rig.skip(Duration.ofDays(1));
        rig.start(Policies.DELETE_ORPHANS.replace("for: 30m", "for: 30d").replace("enforce", "observe"));
        as(ANN, () -> rig.group().publicIp("after"));
        rig.run(Duration.ofHours(4));

        assertThat(rig.findings())
                .extracting(finding -> finding.name() + " " + finding.owner())
                .containsExactlyInAnyOrder(
                        "before " + ANN, "after " + ANN, "dated " + ANN, "tagged cy@example.com", "old null");
        assertThat(rig.fallow("explain", "before").done()).contains(ANN + " (its creator)");
    }

    /** From the machine's state alone, this looks like a call of Fallow's that landed. */
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aPersonsStopBetweenTwoTriesOfOursIsNotTakenBackInTheMorning(boolean byAPerson) {
        rig.start(NIGHTS, Policies.OFFICE);
        rig.traffic().times(1, "/deallocate$", (request, service) -> {
            as(byAPerson ? ANN : AzureApi.CLIENT, () -> vm.power("deallocated"));
            return Reply.error(503, "ServiceUnavailable", "Try later.");
        });
        rig.runUntil("08:00");

        assertThat(vm.power()).isEqualTo(byAPerson ? "deallocated" : "running");
        assertThat(rig.audit("restore.ended"))
                .singleElement()
                .matches(row -> row.reason().contains(ANN) == byAPerson);
        YearMonth month = YearMonth.from(rig.now().atOffset(ZoneOffset.UTC));
        assertThat(Ledger.of(rig.store(), month.minusMonths(1), month, rig.now()).lines().stream()
                        .anyMatch(line -> line.type() == Accrual.Type.REALISED))
                .isEqualTo(!byAPerson);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aPersonsStopCountsOnlyIfTheMachineWasRunning(boolean startedFirst) {
        rig.start(NIGHTS, Policies.OFFICE);
        rig.runUntil("21:00");
        if (startedFirst) {
            as(ANN, () -> vm.power("running"));
        }
        rig.skip(Duration.ofMinutes(4));
        as(ANN, () -> vm.power("deallocated"));
        rig.runUntil("08:00");

        assertThat(vm.power()).isEqualTo(startedFirst ? "deallocated" : "running");
    }

    @Test
    void aStopThatLandedLateIsTakenBackOnceTheLogShowsThatItWasOurs() {
        rig.traffic()
                .always("/deallocate$", (request, service) -> Reply.error(503, "ServiceUnavailable", "Try later."));
        rig.start(STOP_NOW);
        rig.run(Duration.ofMinutes(55));
        assertThat(rig.actions(vm)).contains("action.uncertain");
        rig.traffic().mend();
        rig.fallow("snooze", "vm", "--for", "1d").done();
        as(AzureApi.CLIENT, () -> vm.power("deallocated"));
        rig.run(Duration.ofMinutes(10));
        assertThat(vm.power()).isEqualTo("deallocated");

        rig.run(Duration.ofMinutes(20));
        assertThat(vm.power()).isEqualTo("running");
    }

    @ParameterizedTest
    @ValueSource(strings = {AzureApi.CLIENT, ANN})
    void aFirstCallThatLandsAfterItsRepeatAndAnOwnersStartIsTakenBack(String who) {
        rig.traffic()
                .times(1, "/deallocate$", (request, service) -> Reply.error(503, "ServiceUnavailable", "Try later."));
        rig.start(STOP_NOW);
        rig.run(Duration.ofMinutes(60));
        assertThat(rig.actions(vm)).contains("action.succeeded");

        as(ANN, () -> vm.power("running"));
        rig.run(Duration.ofMinutes(6));
        as(who, () -> vm.power("deallocated"));
        rig.run(Duration.ofMinutes(35));

        assertThat(vm.power()).isEqualTo(who.equals(ANN) ? "deallocated" : "running");
    }

    @Test
    void twoStopsWithinMinutesAreBothKeptIfAStartLiesBetween() {
        rig.start(NIGHTS, Policies.OFFICE);
        for (String power : List.of("deallocated", "running", "deallocated")) {
            as(ANN, () -> vm.power(power));
            rig.skip(Duration.ofMinutes(1));
        }
        rig.run(Duration.ofMinutes(25));

        assertThat(rig.audit("resource.*"))
                .extracting(row -> row.event())
                .containsExactly("resource.stopped", "resource.started", "resource.stopped");
    }

    @ParameterizedTest
    @ValueSource(strings = {ChangeLog.PLATFORM, ANN})
    void onlyAPersonsStartsAreObjections(String who) {
        rig.start(STOP_NOW);
        for (int round = 0; round < 3; round++) {
            rig.run(Duration.ofMinutes(10));
            as(who, () -> vm.power("running"));
            rig.run(Duration.ofMinutes(60));
        }

        assertThat(vm.power()).isEqualTo(who.equals(ANN) ? "running" : "deallocated");
        assertThat(rig.store().<List<StateCount>>read(tables -> tables.intents().confirmed()).stream()
                        .anyMatch(count -> count.state().equals(IntentTable.REGRETTED)))
                .isEqualTo(who.equals(ANN));
    }

    @Test
    void aResourceWhoseLogAlwaysFailsKeepsNoOtherFromGettingItsCreator() {
        as(ANN, () -> List.of("a", "b").forEach(name -> rig.group().publicIp(name)));
        rig.skip(Duration.ofDays(1));
        rig.traffic()
                .always(
                        "eventtypes",
                        (request, service) -> request.parameter("$filter").endsWith("/a'")
                                ? Reply.error(400, "BadRequest", "No.")
                                : service.get());

        rig.start(Policies.DELETE_ORPHANS.replace("for: 30m", "for: 30d").replace("enforce", "observe"));
        rig.run(Duration.ofMinutes(20));

        assertThat(rig.findings())
                .extracting(finding -> finding.name() + " " + finding.owner())
                .containsExactlyInAnyOrder("a null", "b " + ANN);
    }

    @Test
    void aStartIsNotThePlatformsUntilItsSubscriptionsLogHasBeenRead() {
        rig.azure()
                .group("00000000-0000-0000-0000-000000000002", "rg", "westeurope")
                .publicIp("ip");
        AzureObject far = rig.azure()
                .group("00000000-0000-0000-0000-000000000003", "rg", "westeurope")
                .vm("far", "Standard_B2s");
        far.power("deallocated");
        rig.skip(Duration.ofHours(1));
        CloudWatch watch = rig.configuration().connect(rig::now).get(0).cloud().watch();
        Set<Kind> kinds = Set.of(Kinds.named("azure.vm"));
        assertThat(watch.listAll(kinds).resources()).hasSize(2);
        Instant since = rig.now();
        as(ChangeLog.PLATFORM, () -> far.power("running"));
        rig.skip(Duration.ofMinutes(45));

        List<Boolean> claimed = Stream.generate(() ->
                        watch.feed(kinds, since, rig.now()).events().stream().anyMatch(event -> event.change() != null))
                .limit(3)
                .toList();

        assertThat(claimed).containsExactly(false, false, true);
    }
}
