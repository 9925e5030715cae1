package dev.fallow.scenarios;

import static dev.fallow.testing.Policies.DELETE_ORPHANS;
import static dev.fallow.testing.Policies.STOP_IDLE;
import static dev.fallow.testing.Policies.withoutNotice;
import static org.assertj.core.api.Assertions.assertThat;

import dev.fallow.demo.sandbox.Reply;
import dev.fallow.demo.sandbox.azure.AzureObject;
import dev.fallow.model.Words;
import dev.fallow.model.finding.Phase;
import dev.fallow.model.telemetry.Signal;
import dev.fallow.model.telemetry.TrackedResource;
import dev.fallow.pipeline.actuate.Actuator;
import dev.fallow.pipeline.ingest.Ingestor;
import dev.fallow.store.table.AuditTable;
import dev.fallow.testing.Policies;
import dev.fallow.testing.Rig;
import dev.fallow.wire.Bus;
import dev.fallow.wire.Signals;
import dev.fallow.wire.Topic;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ActionsTest {
    private static final String AT_ONCE = withoutNotice(STOP_IDLE);

    @AutoClose
    private final Rig rig = new Rig();

    private List<AzureObject> machines(int count) {
        return IntStream.range(0, count)
                .mapToObj(i -> rig.group().vm(String.format("vm-%02d", i), "Standard_B2s"))
                .toList();
    }

    @Test
    void sixtyThrottledStopsAllLandWithinMinutes() {
        List<AzureObject> machines = machines(60);
        rig.traffic()
                .times(
                        25,
                        "/deallocate",
                        (request, service) ->
                                Reply.error(429, "TooManyRequests", "Later.").with("Retry-After", "7"));
        rig.start(AT_ONCE);
        rig.run(Duration.ofSeconds(6), Duration.ofSeconds(3));
        assertThat(rig.changes()).as("nothing is sent again before Retry-After").hasSize(60);
        rig.run(Duration.ofMinutes(1), Duration.ofSeconds(4));

        assertThat(machines).allMatch(vm -> vm.power().equals("deallocated"));
        assertThat(rig.changes()).hasSize(85);
        assertThat(rig.audit("action.succeeded")).hasSize(60);
    }

    @ParameterizedTest
    @ValueSource(ints = {429, 503})
    void aStartThatMustBeSentAgainGoesBeforeTheOthersAreFollowedUp(int status) {
        machines(5);
        rig.skip(Duration.ofHours(8));
        rig.start(
                "  - {name: nights, kinds: [azure.vm], scope: all, when: {outside: office}, action: stop, grace: 0s, force: true, mode: enforce}\n",
                Policies.OFFICE);
        rig.run(Duration.ofMinutes(5));
        rig.runUntil("06:59", Duration.ofHours(12));
        rig.azure().operationsTake(Duration.ofHours(1));
        rig.traffic()
                .times(
                        1,
                        "vm-04/start",
                        (request, service) ->
                                Reply.error(status, "Busy", "Later.").with("Retry-After", "120"));
        rig.skip(Duration.ofMinutes(1));
        rig.tick();
        assertThat(rig.traffic().matching("/start")).hasSize(5);

        rig.skip(Duration.ofMinutes(15));
        assertThat(rig.stages().actuator().step()).isTrue();

        assertThat(rig.traffic().matching("vm-04/start")).hasSize(2);
    }

    @Test
    void aRetryHasItsOwnFreshCheck() {
        AzureObject vm = machines(1).get(0);
        rig.traffic().times(1, "/deallocate", (request, service) -> {
            vm.tag("fallow-keep", "true");
            return Reply.error(429, "TooManyRequests", "Later.");
        });
        rig.start(AT_ONCE);
        rig.skip(Duration.ofSeconds(5));
        rig.act();
        assertThat(vm.power()).isEqualTo("running");
        assertThat(rig.actions(vm)).containsExactly("action.started", "action.cancelled");
    }

    @Test
    void anOperationThatFailsAfterIts202IsAFailureAndSavesNothing() {
        AzureObject vm = machines(1).get(0);
        rig.traffic().always("/operations/", (request, service) -> {
            vm.power("running", rig.now().minus(Duration.ofDays(1)));
            return Reply.ok(
                    Map.of("status", "Failed", "error", Map.of("code", "InternalExecutionError", "message", "Oops.")));
        });
        rig.start(AT_ONCE);
        rig.run(Duration.ofMinutes(1));

        assertThat(rig.actions(vm)).containsExactly("action.started", "action.failed");
        assertThat(rig.audit("action.*")).noneMatch(row -> row.detail().contains("monthlySaving"));
        assertThat(rig.slack().sections())
                .anyMatch(text -> text.contains("could not be stopped") && text.contains("InternalExecutionError"));
    }

    @Test
    void aCallThatIsAcceptedAndChangesNothingFailsIsTriedThriceAndThenWaitsForAPerson() {
        AzureObject vm = machines(1).get(0);
        rig.traffic().always("/deallocate", (request, service) -> Reply.empty(202));
        rig.start(AT_ONCE);
        rig.run(Duration.ofHours(8), Duration.ofMinutes(15));

        assertThat(rig.audit("action.failed")).hasSize(3);
        assertThat(rig.audit("action.succeeded")).isEmpty();
        assertThat(rig.finding(vm).stage()).isEqualTo(Phase.APPROVAL);

        rig.traffic().mend();
        rig.fallow("approve", vm.name()).done();
        rig.run(Duration.ofMinutes(10));
        assertThat(vm.power()).isEqualTo("deallocated");
    }

    @ParameterizedTest
    @CsvSource({"400, BadRequest", "409, ScopeLocked"})
    void oneRefusalOfEightStopsNoOtherAndIsNotRepeated(int status, String code) {
        List<AzureObject> machines = machines(8);
        rig.traffic().always("vm-01/deallocate", (request, service) -> Reply.error(status, code, "No."));
        rig.start(AT_ONCE);
        rig.run(Duration.ofHours(3), Duration.ofMinutes(30));

        assertThat(machines).filteredOn(vm -> vm.power().equals("running")).containsExactly(machines.get(1));
        assertThat(rig.changes()).hasSize(8).allMatch(line -> line.endsWith("/deallocate"));
    }

    @Test
    void theIntentAndTheEarlierStateAreCommittedBeforeTheCall() {
        machines(1);
        List<AuditTable.Row> atTheCall = new CopyOnWriteArrayList<>();
        rig.traffic().always("/deallocate", (request, service) -> {
            atTheCall.addAll(rig.audit("action.*"));
            return service.get();
        });
        rig.start(AT_ONCE);

        assertThat(atTheCall).singleElement().satisfies(row -> {
            assertThat(row.event()).isEqualTo("action.started");
            assertThat(row.policyVersion()).isNotEmpty();
            assertThat(row.detail())
                    .contains("\"before\"", "Standard_B2s", "Idle for 2 hours")
                    .doesNotContain("adminUsername");
        });
    }

    @Test
    void aCallWhoseReplyIsLostIsReadBackAndNotSentAgain() {
        AzureObject vm = machines(1).get(0);
        rig.traffic().times(1, "/deallocate", (request, service) -> {
            assertThat(service.get().status()).isEqualTo(202);
            return Reply.NONE;
        });
        rig.start(AT_ONCE);
        rig.restart();
        rig.run(Duration.ofMinutes(10));
        assertThat(rig.changes()).hasSize(1);
        assertThat(rig.actions(vm)).containsExactly("action.started", "action.succeeded");
    }

    @Test
    void aCallThatNeverLandsIsSentThriceAndThenGoesToAPerson() {
        AzureObject vm = machines(1).get(0);
        rig.traffic().always("/deallocate", (request, service) -> Reply.empty(502));
        rig.start(AT_ONCE);
        rig.run(Duration.ofHours(3));
        assertThat(rig.changes()).hasSize(3);
        assertThat(rig.actions(vm)).endsWith("action.uncertain");
        assertThat(rig.slack().sections()).anyMatch(text -> text.startsWith("Please check whether"));
    }

    @Test
    void aMachineThatItsOwnerStartedAfterALostReplyIsNotStoppedAgain() {
        AzureObject vm = machines(1).get(0);
        rig.traffic().times(1, "/deallocate", (request, service) -> Reply.NONE);
        rig.start(AT_ONCE);
        rig.skip(Duration.ofMinutes(20));
        vm.power("running");
        rig.run(Duration.ofMinutes(10));
        assertThat(rig.changes()).hasSize(1);
        assertThat(rig.actions(vm)).containsExactly("action.started", "action.uncertain");
    }

    @Test
    void nothingIsSentWhileTheFreshCheckCannotBeMade() {
        AzureObject vm = machines(1).get(0);
        rig.start(STOP_IDLE);
        rig.runUntilQueued();
        for (String unreadable : List.of("/locks$", "/resourcegroups/rg-work$", "/virtualMachines/vm-00$")) {
            rig.traffic().always(unreadable, (request, service) -> Reply.error(403, "AuthorizationFailed", "No."));
            rig.act();
            assertThat(rig.finding(vm).next()).contains("cannot be read");
            rig.traffic().mend();
            rig.skip(Duration.ofMinutes(1));
        }
        assertThat(rig.changes()).isEmpty();
        rig.act();
        assertThat(rig.changes()).hasSize(1);
    }

    @Test
    void aFreshCheckThatCannotBeMadeForLongFailsTheActionAloud() {
        AzureObject vm = machines(1).get(0);
        rig.traffic()
                .always(
                        "/resourcegroups/rg-work$",
                        (request, service) -> Reply.error(403, "AuthorizationFailed", "No."));
        rig.start(AT_ONCE);
        rig.run(Duration.ofMinutes(30));
        assertThat(rig.actions(vm)).containsExactly("action.failed");
        assertThat(rig.slack().sections()).anyMatch(text -> text.contains("could not be stopped"));
    }

    @Test
    void nothingIsSentWhileAClockThatSteppedBackHidesTheFreshCheck() {
        AzureObject vm = machines(1).get(0);
        rig.start(STOP_IDLE);
        rig.runUntilQueued();
        TrackedResource known = rig.store()
                .read(tables -> tables.resources().get(Words.lower(vm.id())))
                .orElseThrow();
        Instant ahead = rig.now().plusSeconds(120);
        rig.stages()
                .evaluator()
                .accept(List.of(Signals.message(
                                new Signal.Observation(known.resource(), ahead, ahead.plusSeconds(3_600), false))
                        .value()));
        vm.tag("fallow-keep", "true");
        rig.act();
        rig.run(Duration.ofMinutes(10));
        assertThat(rig.changes()).isEmpty();
    }

    @Test
    void anActuatorThatOutstaysItsLeaseSendsNothing() {
        AzureObject vm = machines(1).get(0);
        rig.start(STOP_IDLE);
        rig.runUntilQueued();
        Actuator other = rig.replica(rig.stages().installation()).actuator();
        rig.traffic().times(1, "/locks$", (request, service) -> {
            Reply reply = service.get();
            assertThat(other.step()).as("claimed while the lease holds").isFalse();
            rig.skip(Duration.ofSeconds(31));
            assertThat(other.step()).isTrue();
            return reply;
        });
        rig.act();
        rig.run(Duration.ofMinutes(1));
        assertThat(rig.changes()).hasSize(1);
        assertThat(rig.actions(vm)).containsExactly("action.started", "action.succeeded");
    }

    @Test
    void theHourlyLimitHoldsAcrossPoliciesAndConcurrentActuators() {
        machines(6);
        IntStream.range(0, 6).forEach(i -> rig.group().publicIp("address-" + i));
        rig.set("limits.actions-per-hour", 5)
                .policies(AT_ONCE, withoutNotice(DELETE_ORPHANS).replace("for: 30m", "for: 0s"));
        rig.restart();
        rig.observe();
        rig.actTogether();
        rig.run(Duration.ofMinutes(55));
        assertThat(rig.changes()).hasSize(5);
        assertThat(rig.findings())
                .hasSize(7)
                .allMatch(finding -> finding.next().contains("limit of 5 actions an hour"));
        rig.run(Duration.ofMinutes(15));
        assertThat(rig.changes()).hasSize(10);
    }

    @Test
    void theDailyLimitOnDeletesHoldsOverARestart() {
        IntStream.range(0, 5).forEach(i -> rig.group().publicIp("address-" + i));
        rig.set("limits.deletes-per-day", 2)
                .set("poll.inventory", "1h")
                .start(withoutNotice(DELETE_ORPHANS).replace("for: 30m", "for: 0s"));
        rig.restart();
        rig.run(Duration.ofHours(23), Duration.ofHours(1));
        assertThat(rig.changes()).hasSize(2);
        rig.run(Duration.ofHours(3), Duration.ofHours(1));
        assertThat(rig.changes()).hasSize(4);
    }

    @Test
    void aPolicyWhoseActionsKeepFailingPausesItself() {
        machines(9);
        rig.traffic().always("/deallocate", (request, service) -> Reply.error(403, "AuthorizationFailed", "No."));
        rig.start(AT_ONCE);
        rig.run(Duration.ofMinutes(10));
        assertThat(rig.changes()).hasSize(5);
        assertThat(rig.audit("pause.set"))
                .singleElement()
                .extracting(AuditTable.Row::reason)
                .isEqualTo("Its last 5 actions failed");

        rig.traffic().mend();
        rig.fallow("resume", "--policy", "idle").done();
        rig.run(Duration.ofMinutes(10));
        assertThat(rig.audit("action.succeeded")).hasSize(4);
    }

    @ParameterizedTest
    @CsvSource({"1, 20, false", "1, 21, true", "30, 29, false", "30, 30, true"})
    void aPolicyWhoseMatchesDoubleAndGrowByMoreThanTwentyPausesBeforeItActs(int before, int more, boolean pauses) {
        IntStream.range(0, before)
                .forEach(i -> rig.group().publicIp("kept-" + i).tag("fallow-keep", ""));
        rig.start(withoutNotice(DELETE_ORPHANS).replace("for: 30m", "for: 0s"));
        IntStream.range(0, more).forEach(i -> rig.group().publicIp("new-" + i));
        rig.run(Duration.ofMinutes(5));

        assertThat(rig.changes().isEmpty()).isEqualTo(pauses);
        assertThat(rig.audit("pause.set")).hasSize(pauses ? 1 : 0);
    }

    @Test
    void noActionStartsUntilThePassThatFoundItHasEnded() {
        machines(1);
        rig.policies(AT_ONCE);
        rig.restart();
        rig.stages().ingestors().forEach(Ingestor::step);
        List<String> records =
                rig.published(Topic.SIGNALS).stream().map(Bus.Message::value).toList();
        rig.stages().evaluator().accept(records.subList(0, records.size() - 1));
        rig.act();
        assertThat(rig.changes()).isEmpty();

        rig.run(Duration.ofSeconds(2));
        assertThat(rig.changes()).hasSize(1);
    }

    @Test
    void anOwnersStopAfterAnAcceptedCallThatHadNoEffectIsNotReversed() {
        AzureObject vm = rig.group().vm("vm", "Standard_B2s");
        rig.traffic()
                .always(
                        "/deallocate$",
                        (request, service) ->
                                Reply.empty(202).with("Azure-AsyncOperation", request.origin() + "/operations/1"));
        rig.traffic().always("/operations/1", (request, service) -> Reply.error(403, "AuthorizationFailed", "No."));
        rig.start(Policies.withoutNotice(Policies.STOP_IDLE));
        rig.run(Duration.ofMinutes(12), Duration.ofMinutes(1));
        assertThat(rig.actions(vm)).endsWith("action.uncertain");
        rig.fallow("snooze", "vm", "--for", "8h").done();

        rig.run(Duration.ofMinutes(10));
        vm.power("deallocated");
        rig.run(Duration.ofMinutes(40));

        assertThat(rig.changes()).containsExactly("POST " + vm.id() + "/deallocate");
    }

    @Test
    void anOwnerIsToldOfAMachineThatStopsLongAfterAnUnansweredScheduledStop() {
        AzureObject vm = rig.group().vm("vm", "Standard_B2s");
        rig.traffic().always("/deallocate$", (request, service) -> Reply.error(504, "GatewayTimeout", "No answer."));
        rig.skip(Duration.ofHours(7));
        rig.start(
                "  - {name: nights, kinds: azure.vm, scope: all, when: {outside: office}, action: stop, grace: 0s, mode: enforce}\n",
                Policies.OFFICE);
        rig.run(Duration.ofHours(1));

        vm.power("deallocated");
        rig.run(Duration.ofMinutes(20));

        assertThat(rig.slack().sections()).anyMatch(text -> text.contains("To bring it back: fallow undo"));
    }
}
