package dev.fallow.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import dev.fallow.demo.sandbox.Reply;
import dev.fallow.demo.sandbox.Workload;
import dev.fallow.demo.sandbox.azure.AzureObject;
import dev.fallow.model.Span;
import dev.fallow.model.finding.PendingRestore;
import dev.fallow.model.resource.Resource;
import dev.fallow.model.resource.ResourceRef;
import dev.fallow.model.resource.Setting;
import dev.fallow.model.telemetry.GuestState;
import dev.fallow.model.telemetry.Signal;
import dev.fallow.model.telemetry.Situation;
import dev.fallow.model.telemetry.StateTrack;
import dev.fallow.rules.plan.RestoreDecision;
import dev.fallow.testing.Policies;
import dev.fallow.testing.Rig;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Rare orders of events, each of which the simulation once found to break a promise. */
class CoincidencesTest {
    private static final String NIGHTS =
            "  - {name: nights, kinds: azure.vm, scope: all, when: {outside: office}, action: stop, grace: 0s, mode: enforce}\n";
    private static final Reply UNAVAILABLE = Reply.error(503, "ServiceUnavailable", "Later.");

    @AutoClose
    private final Rig rig = new Rig();

    private final AzureObject vm = rig.group().vm("vm", "Standard_B2s");

    @Test
    void aNoticeBesideALeftoverActionAnnouncesItsOwnFinding() {
        rig.traffic().always("/deallocate$", (request, service) -> UNAVAILABLE);
        rig.start(
                "  - {name: p, kinds: azure.vm, scope: all, when: {running: {for: 0s}}, action: stop, grace: 10m, mode: enforce}\n");
        rig.runUntilQueued();
        rig.act();
        rig.fallow("pause").done();
        rig.skip(Duration.ofMinutes(1));
        rig.act();
        assertThat(rig.actions(vm)).containsExactly("action.started");

        for (String power : List.of("deallocated", "running", "running")) {
            vm.power(power);
            rig.skip(Duration.ofMinutes(5));
            rig.observe();
        }

        assertThat(rig.audit("notice.delivered")).hasSize(2);
        assertThat(Iterables.getLast(rig.slack().sections())).contains("will be stopped");
    }

    @Test
    void aNoticeOfNewTermsIsNotReplacedByItsFindingsUnfinishedAction() {
        String policy =
                "  - {name: p, kinds: azure.vm, scope: all, when: {running: {for: 0s}}, action: stop, grace: 10m, mode: enforce}\n";
        rig.traffic().always("/deallocate$", (request, service) -> UNAVAILABLE);
        rig.start(policy);
        rig.runUntilQueued();
        rig.act();
        rig.fallow("pause").done();
        rig.skip(Duration.ofMinutes(1));
        rig.act();

        rig.policies(policy.replace("10m", "1h"));
        for (int step = 0; step < 3; step++) {
            rig.skip(Duration.ofMinutes(5));
            rig.observe();
        }

        assertThat(rig.actions(vm)).containsExactly("action.started");
        assertThat(rig.audit("notice.delivered")).hasSize(2);
        assertThat(Iterables.getLast(rig.slack().sections())).contains("will be stopped");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aLongGapInItsMetricsSinceTheNoticeCallsForANewOne(boolean gap) {
        rig.start(Policies.STOP_IDLE);
        rig.run(Duration.ofMinutes(10));
        Span unseen = new Span(rig.now().plus(Duration.ofHours(1)), rig.now().plus(Duration.ofHours(4)));
        vm.doing(Workload.IDLE.except(slot -> gap && unseen.contains(slot), Workload.SILENT));

        rig.fallow("pause").done();
        rig.run(Duration.ofHours(8), Duration.ofMinutes(30));
        assertThat(rig.slack().sections())
                .filteredOn(text -> text.contains("will be stopped"))
                .hasSize(gap ? 2 : 1);
    }

    /** The index still shows the machine running, as it would whether or not the stop took effect. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void onlyADirectReadEndsTheRestoreOfAnUnconfirmedStop(boolean direct) {
        rig.start(NIGHTS, Policies.OFFICE);
        Resource running = rig.store().resources().findFirst().orElseThrow().resource();
        PendingRestore restore = new PendingRestore(
                ResourceRef.of(running),
                List.of(new PendingRestore.Owed("nights", Setting.POWER, 1, 0, rig.now(), 1L, null)),
                null);
        Signal.Observation observation =
                new Signal.Observation(running, rig.now(), rig.now().plusSeconds(60), direct);
        Situation situation = new Situation(
                observation, StateTrack.first(observation), Map.of(), GuestState.UNSEEN, List.of(), restore, List.of());

        RestoreDecision decision =
                RestoreDecision.judge(rig.stages().installation().config().rulebook(), situation, rig.now());

        assertThat(decision.remaining().isEmpty()).isEqualTo(direct);
        assertThat(decision.due()).isNull();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aStopThatLandedUnconfirmedIsStillTakenBackAfterALongOutage(boolean indexLags) {
        rig.skip(Duration.ofHours(6));
        rig.start(NIGHTS, Policies.OFFICE);
        if (indexLags) {
            rig.azure().freezeIndex();
        }
        rig.traffic().times(1, "/deallocate$", (request, service) -> {
            assertThat(service.get().status()).isBetween(200, 202);
            rig.traffic()
                    .always(
                            "^GET .*/virtualMachines/vm$",
                            (read, any) -> Reply.error(403, "AuthorizationFailed", "No."));
            return UNAVAILABLE;
        });
        rig.runUntilQueued();
        rig.act();
        rig.skip(Duration.ofHours(13));
        rig.act();
        assertThat(rig.actions(vm)).endsWith("action.uncertain");

        rig.traffic().mend();
        rig.run(Duration.ofMinutes(20));

        assertThat(rig.changes()).endsWith("POST " + vm.id() + "/start");
    }
}
