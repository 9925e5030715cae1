package dev.fallow.web;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fallow.demo.sandbox.Workload;
import dev.fallow.demo.sandbox.azure.AzureObject;
import dev.fallow.engine.Installation;
import dev.fallow.finance.bills.Accounting;
import dev.fallow.finance.savings.SavedThisMonth;
import dev.fallow.finance.savings.SavingsReport;
import dev.fallow.finance.showback.Grouping;
import dev.fallow.model.Times;
import dev.fallow.model.money.Total;
import dev.fallow.model.resource.Action;
import dev.fallow.plan.Plan;
import dev.fallow.plan.PlanCache;
import dev.fallow.requests.ActiveSnooze;
import dev.fallow.requests.Explanation;
import dev.fallow.requests.FindingsReport;
import dev.fallow.requests.OpenFinding;
import dev.fallow.requests.booking.BookingView;
import dev.fallow.testing.Policies;
import dev.fallow.testing.Rig;
import dev.fallow.web.views.FactLine;
import dev.fallow.web.views.ResourceCard;
import dev.fallow.wire.Json;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OwnersHomeTest {
    private static final String NIGHTS =
            "  - {name: nights, kinds: [azure.vm], scope: all, when: {outside: office}, action: stop, grace: 0s, mode: enforce}\n";

    @AutoClose
    private final Rig rig = new Rig();

    private final AzureObject vm = rig.group().vm("trainer", "Standard_D4s_v5").tag("owner", "ann@example.com");
    private final Visit ann = Visit.owner(rig, "ann@example.com").in("Asia/Tokyo");

    @Test
    void anOwnerSeesTheStateOfEachOfHerResourcesAndWhatHappensNextInHerZone() {
        rig.group().vm("someone-elses", "Standard_B2s");
        rig.start(NIGHTS, Policies.OFFICE);
        assertThat(ann.views().mine("").items()).singleElement().satisfies(one -> {
            assertThat(one.state()).hasToString("running");
            assertThat(one.startable()).isFalse();
            assertThat(one.next()).singleElement().asString().contains("stopped after Tue", "04:00 (Tokyo)");
        });
        rig.runUntil("20:00", Duration.ofHours(1));
        assertThat(ann.views().mine("").items()).singleElement().satisfies(one -> {
            assertThat(one.state()).hasToString("stopped");
            assertThat(one.startable()).isTrue();
            assertThat(one.next()).singleElement().asString().contains("will be started", "16:00 (Tokyo)");
        });
        assertThat(ann.views().activity(vm.id()).actions()).hasSize(1);
    }

    @Test
    void anApproverSeesOnlyHisOwnPolicyAndCanSnoozeIt() {
        rig.start(
                Policies.STOP_IDLE,
                "  - {name: watched, kinds: [azure.vm], scope: all, when: {idle: {for: 2h}}, action: report, notify: {approvers: [bob@example.com]}}\n",
                NIGHTS,
                Policies.OFFICE);
        Visit bob = Visit.owner(rig, "bob@example.com");
        ann.ask("snooze", "{'period': '1d', 'policy': 'idle', 'reason': 'Private'}", vm.id());
        for (Object shown : List.of(
                bob.views().resource(vm.id()),
                bob.views().history(vm.id(), "", ""),
                bob.views().mine(""))) {
            assertThat(Json.write(shown)).contains("\"watched\"").doesNotContain("\"idle\"", "Private");
        }
        assertThat(bob.views().card(vm.id()).maySnooze()).isTrue();
        assertThat(ann.views().activity(vm.id()).closed()).isNotEmpty();
        assertThat(bob.views().activity(vm.id()).closed()).isEmpty();
        assertThat(bob.ask("snooze", "{'period': '1d', 'policy': 'watched'}", vm.id()))
                .contains("for policy watched only");
        assertThat(ann.views().card(vm.id()).snoozes())
                .extracting(ActiveSnooze::policy)
                .containsExactly("idle", "watched");
    }

    @ParameterizedTest
    @CsvSource({"2, 1", "25, 0"})
    void aStartOnRequestWithinADayMakesTheStopRegretted(int hours, long regretted) {
        rig.start(Policies.withoutNotice(Policies.STOP_IDLE));
        rig.run(Duration.ofMinutes(20));
        assertThat(vm.power()).isEqualTo("deallocated");
        rig.skip(Duration.ofHours(hours));
        rig.tick();
        rig.fallow("start", "trainer").done();
        rig.run(Duration.ofMinutes(15));
        assertThat(vm.power()).isEqualTo("running");
        assertThat(Visit.operator(rig, "ops").views().policies().get(0).regretted())
                .isEqualTo(regretted);
    }

    @Test
    void theOverviewsSavingsAreThoseOfTheLedgerBetweenHourlySummaries() {
        rig.watchMoney();
        rig.start(Policies.withoutNotice(Policies.STOP_IDLE));
        rig.run(Duration.ofMinutes(40), Duration.ofMinutes(10));

        Accounting accounting = Accounting.of(rig.stages().installation());
        Total ledger = SavingsReport.of(
                        accounting, accounting.thisMonth(), accounting.thisMonth(), Grouping.of("policy"))
                .total();

        assertThat(ledger.amount()).isPositive();
        assertThat(Visit.operator(rig, "ops").overview().savedTotal()).isEqualTo(ledger);
    }

    @Test
    void theOverviewDatesItsChartAndPutsNoPlannedActionInThePast() {
        rig.watchMoney();
        rig.start(Policies.withoutNotice(Policies.STOP_IDLE).replace("enforce", "approve"));
        Installation installation = rig.stages().installation();
        Plan plan = new PlanCache(installation, rig.configuration().limits(), rig::now).get();
        Instant counted = installation.now();
        rig.skip(Duration.ofMinutes(5));

        Overview overview = Visit.operator(rig, "ops").views().overview(plan, new SavedThisMonth(installation));
        assertThat(overview.savedByDayAt()).isBeforeOrEqualTo(counted);
        assertThat(overview.coming()).extracting(Overview.Coming::at).containsExactly(installation.now());
    }

    @Test
    void factsHaveReadableLabelsAndADeletedResourceCostsNothing() {
        AzureObject disk = rig.group().disk("scratch", "Premium_LRS", 128).tag("owner", "ann@example.com");
        rig.start(Policies.withoutNotice(Policies.DELETE_ORPHANS)
                .replace("for: 30m", "for: 0s")
                .replace("enforce", "approve"));
        Explanation before = ann.views().resource(disk.id()).explanation();
        assertThat(before.monthlyCost()).isNotNull();
        assertThat(FactLine.of(before))
                .extracting(line -> line.label() + ": " + line.value())
                .contains("Size: 128 GB", "Locked: no");
        OpenFinding waiting = ann.views().mine("").items().get(0).approvals().get(0);
        assertThat(Formats.confirmation(waiting)).startsWith("Delete scratch?");
        ann.ask("approve", "{}", waiting.approval().ticket());
        rig.run(Duration.ofMinutes(30));
        assertThat(ann.views().card(disk.id()))
                .returns(ResourceCard.State.DELETED, ResourceCard::state)
                .returns(Action.DELETE, ResourceCard::undoable);
        assertThat(ann.views().resource(disk.id()).explanation().monthlyCost()).isNull();
    }

    @Test
    void aLaterOwnerCanOpenAndSnoozeWhatANoticeLinksToButCannotApprove() {
        AzureObject left = rig.sandbox()
                .azure()
                .group("rg-team")
                .tag("owner", "lead@example.com")
                .vm("left-behind", "Standard_B2s")
                .tag("owner", "gone@example.com");
        rig.start(Policies.STOP_IDLE.replace("enforce", "approve"));
        Visit lead = Visit.owner(rig, "lead@example.com");
        ConsoleQueries.Detail detail = lead.views().resource(left.id());

        assertThat(detail.mayApprove()).isEmpty();
        assertThatThrownBy(() -> lead.ask(
                        "approve", "{}", Formats.ticket(detail.findings().get(0))))
                .hasMessageContaining("Only its owner or an operator");
        assertThat(lead.ask("snooze", "{'period': '1d'}", left.id())).startsWith("Snoozed left-behind");
        assertThatThrownBy(() -> lead.views().resource(vm.id())).hasMessageContaining("No resource of yours");
    }

    @Test
    void anOwnerIsToldOnlyOfThePausesThatHoldHerFindings() {
        rig.start(Policies.STOP_IDLE, Policies.DELETE_ORPHANS);
        rig.fallow("pause", "--policy", "idle", "--reason", "Hers").done();
        rig.fallow("pause", "--policy", "orphans", "--reason", "Private").done();

        assertThat(FindingsReport.of(rig.stages().installation(), ann.visitor(), null)
                        .caveats())
                .singleElement()
                .asString()
                .contains("Hers");
    }

    @Test
    void onlyABookingThatIsOnOffersAStopAndOnlyAStartCanBeExtended() {
        rig.start(NIGHTS, Policies.OFFICE);
        rig.fallow("start", "trainer").done();
        rig.fallow("start", "trainer", "--at", "Sat 09:00").done();
        rig.fallow("stop", "trainer", "--at", "Sun 09:00").done();
        List<BookingView> bookings = BookingView.all(rig.stages().installation(), ann.visitor());

        assertThat(bookings.stream().map(Formats::extendable)).containsExactly(true, true, false);
        assertThat(bookings.stream().map(booking -> Formats.stopTargets(booking)))
                .containsExactly(List.of(vm.id()), List.of(), List.of());
    }

    @Test
    void aBookedMachineComesFirstAndSaysWhatIsBookedAndThatItsPoliciesReturn() {
        rig.group()
                .vm("another", "Standard_B2s")
                .tag("owner", "ann@example.com")
                .doing(Workload.BUSY);
        rig.start(Policies.STOP_IDLE);
        rig.fallow("start", "trainer", "--for", "3h").done();
        rig.fallow("stop", "trainer", "--at", "Sun 09:00 UTC", "--by", "ops").done();
        ResourceCard first = ann.views().mine("").items().get(0);

        assertThat(first.name()).isEqualTo("trainer");
        assertThat(first.next().get(0)).contains("booked until", "(Tokyo)", "its policies can stop it");
        assertThat(first.next().get(1)).contains("A stop was requested by ops", "18:00 (Tokyo)");
    }

    @Test
    void ofOverlappingBookingsOnlyTheLastSaysThatThePoliciesReturn() {
        rig.start(Policies.STOP_IDLE);
        rig.fallow("start", "trainer", "--for", "1h", "--by", "bob").done();
        rig.fallow("start", "trainer", "--for", "3h", "--by", "ops").done();

        assertThat(ann.views().card(vm.id()).next())
                .filteredOn(sentence -> sentence.contains("its policies can stop it"))
                .singleElement()
                .asString()
                .contains(Times.say(rig.now().plus(Duration.ofHours(3)), ZoneId.of("Asia/Tokyo")));
    }

    @Test
    void learnedHoursAreInTheReadersZone() {
        vm.doing(Workload.IDLE.except(slot -> slot.atOffset(ZoneOffset.UTC).getHour() == 7, Workload.BUSY));
        rig.start(
                "  - {name: learned, kinds: [azure.vm], scope: all, when: {idle: {for: 2h}}, action: stop, restore: before-work}\n");
        rig.run(Duration.ofHours(1));

        assertThat(String.join("\n", ann.views().resource(vm.id()).explanation().learnedHours()))
                .contains("(Asia/Tokyo)", "to 17:00");
    }
}
