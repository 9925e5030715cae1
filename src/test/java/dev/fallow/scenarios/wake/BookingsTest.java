package dev.fallow.scenarios.wake;

import static dev.fallow.testing.Policies.OFFICE;
import static dev.fallow.testing.Policies.STOP_IDLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fallow.demo.sandbox.Reply;
import dev.fallow.demo.sandbox.Workload;
import dev.fallow.demo.sandbox.azure.AzureObject;
import dev.fallow.demo.sandbox.azure.Workspace;
import dev.fallow.engine.Installation;
import dev.fallow.finance.savings.Ledger;
import dev.fallow.finance.savings.LedgerLine;
import dev.fallow.model.Role;
import dev.fallow.model.money.Accrual;
import dev.fallow.requests.Actor;
import dev.fallow.requests.ApprovalForm;
import dev.fallow.requests.NotAllowed;
import dev.fallow.requests.UndoForm;
import dev.fallow.requests.booking.BookingForm;
import dev.fallow.requests.booking.BookingRequests;
import dev.fallow.requests.booking.BookingView;
import dev.fallow.testing.Policies;
import dev.fallow.testing.Rig;
import java.time.Duration;
import java.time.LocalDate;
import java.time.YearMonth;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class BookingsTest {
    private static final String NIGHTS =
            "  - {name: nights, kinds: [azure.vm], scope: all, when: {outside: office}, action: stop, mode: enforce, max-snooze: 8h}\n";
    private static final String FLOORS =
            "  - {name: floors, kinds: [azure.ml-cluster], scope: all, when: {outside: office}, action: {scale: {to: 0}}, mode: enforce}\n";
    private static final String MINIMUM = "/properties/properties/scaleSettings/minNodeCount";
    private static final String ANN = "ann@example.com";
    private static final Duration MINUTE = Duration.ofMinutes(1);
    private static final Duration HOURLY = Duration.ofHours(1);

    @AutoClose
    private final Rig rig = new Rig();

    private final AzureObject vm = rig.group().vm("vm", "Standard_D4s_v5").tag("owner", ANN);

    BookingsTest() {
        rig.export("TZ", "UTC");
        rig.slack().addUser(ANN, "UTC");
    }

    private void startAndClose(String... policies) {
        rig.skip(Duration.ofHours(6));
        rig.start(String.join("", policies), OFFICE);
        rig.runUntil("20:00");
    }

    private void settle() {
        rig.run(MINUTE, Duration.ofSeconds(15));
    }

    private String book(Object... arguments) {
        return rig.fallow(Stream.concat(Stream.of(arguments), Stream.of("--format", "json"))
                        .toArray())
                .json()
                .at("/bookings/0")
                .asText();
    }

    private BookingRequests as(String name, Role role) {
        return new BookingRequests(rig.stages().installation(), new Actor(name, Set.of(role), Set.of(name)));
    }

    @Test
    void aBookingStartsItWarnsItsHolderAndHandsItBackToTheSchedule() {
        startAndClose(NIGHTS);
        assertThat(rig.fallow("start", "vm", "--by", ANN).done()).contains("vm will be started", "22:00 UTC");
        settle();
        assertThat(vm.power()).isEqualTo("running");
        assertThat(rig.finding(vm).reason()).contains("Booked by " + ANN);
        rig.restart();
        rig.runUntil("21:50", Duration.ofMinutes(10));
        assertThat(rig.slack().sections())
                .filteredOn(text -> text.contains("The booking of vm ends in"))
                .hasSize(1);
        rig.runUntil("22:25", Duration.ofMinutes(5));
        assertThat(vm.power()).as("within the policy's grace").isEqualTo("running");
        rig.runUntil("23:00", Duration.ofMinutes(5));
        assertThat(vm.power()).isEqualTo("deallocated");
        rig.runUntil("07:30", HOURLY);
        assertThat(vm.power()).isEqualTo("running");
        assertThat(rig.audit("booking.*"))
                .extracting(row -> row.event() + " " + row.actor())
                .containsExactly("booking.made " + ANN, "booking.ended fallow");
        YearMonth month = YearMonth.from(rig.now().atOffset(ZoneOffset.UTC));
        Map<Accrual.Type, Double> hours =
                Ledger.of(rig.store(), month.minusMonths(1), month, rig.now()).lines().stream()
                        .collect(Collectors.groupingBy(LedgerLine::type, Collectors.summingDouble(LedgerLine::hours)));
        assertThat(hours.get(Accrual.Type.FORGONE)).isBetween(1.9, 2.1);
        assertThat(hours.get(Accrual.Type.REALISED)).isBetween(9.0, 9.6);
    }

    @Test
    void aLaterBookingWaitsForItsTimeAndCanBeExtendedWithinMaxSnoozeAndCancelled() {
        startAndClose(NIGHTS);
        assertThat(rig.fallow("start", "vm", "--for", "9h").refusal()).contains("nights can be put off for at most 8h");
        String id = book("start", "vm", "--at", "23:00", "--for", "1h");
        String cancelled = book("start", "vm", "--at", "21:00");
        assertThat(rig.fallow("bookings").done()).contains(id, cancelled, "upcoming");
        rig.fallow("bookings", "cancel", cancelled).done();
        rig.runUntil("22:59");
        assertThat(vm.power()).isEqualTo("deallocated");
        rig.runUntil("23:05", MINUTE);
        assertThat(vm.power()).isEqualTo("running");
        assertThat(rig.fallow("bookings", "extend", id, "--for", "8h").refusal())
                .contains("at most 8h");
        assertThat(rig.fallow("bookings", "extend", id, "--for", "3h").done()).contains("03:00 UTC");
        assertThat(book("start", "vm", "--until", "04:00"))
                .as("asking again extends")
                .isEqualTo(id);
        rig.runUntil("03:59");
        assertThat(rig.changes()).hasSize(2);
        rig.runUntil("05:30");
        assertThat(vm.power()).isEqualTo("deallocated");
        assertThat(rig.fallow("bookings").done()).contains("no bookings");
    }

    @ParameterizedTest
    @CsvSource({"deallocated, true", "stopped, true", "deallocated, false"})
    void whatSomeoneElseStoppedIsStartedOnceEvenIfFallowHasNotSeenThatYet(String power, boolean seen) {
        rig.start(NIGHTS, OFFICE);
        vm.power(power);
        rig.skip(MINUTE);
        rig.run(Duration.ofMinutes(seen ? 10 : 0));
        rig.skip(Duration.ofSeconds(1));
        rig.fallow("start", "vm").done();
        rig.run(Duration.ofMinutes(15));
        assertThat(vm.power()).isEqualTo("running");
        vm.power(power);
        rig.run(Duration.ofMinutes(30));
        assertThat(rig.changes()).containsExactly("POST " + vm.id() + "/start");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aBookingIsNotReadyUntilTheMachineHasBeenReadAgain(boolean alreadyBooked) {
        rig.start(NIGHTS, OFFICE);
        if (alreadyBooked) {
            book("start", "vm");
            settle();
        }
        vm.power("deallocated");

        book("start", "vm");
        assertThat(rig.fallow("bookings").done()).contains("starting", "Checking the state of vm");
        settle();

        assertThat(vm.power()).isEqualTo("running");
        assertThat(rig.fallow("bookings").done()).contains("ready");
    }

    @Test
    void aBookingMadeWhileTheStopIsOutStartsItAfterwards() {
        rig.start(Policies.withoutNotice(STOP_IDLE));
        assertThat(vm.power()).isEqualTo("deallocating");
        rig.fallow("start", "vm", "--for", "6h").done();
        rig.run(Duration.ofHours(5), HOURLY);
        assertThat(rig.changes()).containsExactly("POST " + vm.id() + "/deallocate", "POST " + vm.id() + "/start");
        rig.run(Duration.ofHours(2), HOURLY);
        assertThat(rig.changes()).hasSize(3);
    }

    @Test
    void aStartThatKeepsFailingEndsWithItsBookingAndTheHolderHearsWhy() {
        vm.power("deallocated");
        rig.start(NIGHTS, OFFICE);
        rig.traffic().always("/start$", (request, service) -> Reply.error(409, "AllocationFailed", "No capacity."));
        rig.fallow("start", "vm", "--for", "20m", "--by", ANN).done();
        rig.run(Duration.ofMinutes(25), MINUTE);
        int tries = rig.changes().size();
        rig.run(Duration.ofHours(2), HOURLY);
        assertThat(rig.changes()).hasSize(tries).hasSizeGreaterThan(2);
        assertThat(rig.slack().sections())
                .filteredOn(text -> text.contains("vm was not started"))
                .singleElement()
                .asString()
                .contains("AllocationFailed");
    }

    @Test
    void aStopInOpeningHoursNeedsNoNoticeAndLastsUntilTheNextOpening() {
        vm.doing(Workload.BUSY);
        rig.start(NIGHTS, OFFICE);
        rig.fallow("start", "vm", "--by", ANN).done();
        assertThat(rig.fallow("stop", "vm").done()).contains("vm will be stopped", "07:00 UTC");
        rig.runUntil("06:30", HOURLY);
        assertThat(rig.changes()).containsExactly("POST " + vm.id() + "/deallocate");
        assertThat(rig.slack().sections()).singleElement().asString().contains("Your booking of vm was ended early");
        rig.runUntil("07:30");
        assertThat(vm.power()).isEqualTo("running");
    }

    @Test
    void aStopAtATimeHappensOnceAndAStartByHandAfterwardsStands() {
        rig.start(NIGHTS, OFFICE);
        rig.fallow("stop", "vm", "--at", "13:00").done();
        rig.runUntil("12:59");
        assertThat(rig.changes()).isEmpty();
        rig.runUntil("13:02", MINUTE);
        assertThat(vm.power()).isEqualTo("deallocated");
        vm.power("running");
        rig.runUntil("16:00");
        assertThat(rig.changes()).hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"running", "deallocated"})
    void aStopIsNotDoneUntilAMachineThatWasLastSeenStoppedHasBeenReadAgain(String power) {
        vm.power("deallocated");
        rig.start(NIGHTS, OFFICE);
        vm.power(power);
        rig.skip(Duration.ofSeconds(1));
        String id = book("stop", "vm");
        assertThat(view(id).progress()).isEqualTo("Checking the state of vm");
        assertThat(view(id).status()).isEqualTo(BookingView.Status.STOPPING);

        settle();
        assertThat(view(id).status()).isEqualTo(BookingView.Status.STOPPED);
        assertThat(vm.power()).isEqualTo("deallocated");
        assertThat(rig.changes()).hasSize(power.equals("running") ? 1 : 0);
    }

    @Test
    void neitherAPollNorACancellationShowsThatAStopIsDone() {
        vm.power("deallocated");
        rig.start(NIGHTS, OFFICE);
        rig.run(MINUTE);
        String cancelled = book("stop", "vm");
        rig.fallow("bookings", "cancel", cancelled).done();
        assertThat(view(cancelled).status()).isEqualTo(BookingView.Status.ENDED);

        rig.traffic()
                .always(
                        "^GET .*/virtualMachines/vm$",
                        (request, service) -> Reply.error(403, "AuthorizationFailed", "No."));
        String unread = book("stop", "vm");
        rig.run(Duration.ofMinutes(10));
        assertThat(view(unread).status()).isEqualTo(BookingView.Status.STOPPING);
    }

    @Test
    void aPollDoesNotShowThatAStartIsDoneAndOneDirectReadIsEnough() {
        String read = "^GET .*/virtualMachines/vm$";
        rig.start(NIGHTS, OFFICE);
        rig.azure().freezeIndex();
        vm.power("deallocated");
        rig.traffic().always(read, (request, service) -> Reply.error(403, "AuthorizationFailed", "No."));
        String id = book("start", "vm", "--for", "4h");
        rig.run(Duration.ofMinutes(40), Duration.ofMinutes(10));
        assertThat(view(id).progress()).isEqualTo("Checking the state of vm");

        rig.traffic().mend();
        rig.run(Duration.ofMinutes(2), Duration.ofSeconds(15));
        assertThat(vm.power()).isEqualTo("running");
        assertThat(view(id).status()).isEqualTo(BookingView.Status.READY);

        // The poll after an action may read the machine for its own purposes.
        rig.run(Duration.ofMinutes(10));
        AtomicInteger reads = new AtomicInteger();
        rig.traffic().always(read, (request, service) -> {
            reads.incrementAndGet();
            return service.get();
        });
        rig.run(Duration.ofMinutes(40), Duration.ofMinutes(10));
        assertThat(view(id).status()).isEqualTo(BookingView.Status.READY);
        assertThat(reads).hasValue(0);
    }

    private BookingView view(String id) {
        return BookingView.withId(rig.stages().installation(), Actor.operator("ops"), id)
                .orElseThrow();
    }

    @Test
    void theGuardAndAPauseHoldARequestedStop() {
        AzureObject kept = rig.group().vm("kept", "Standard_B2s").tag("fallow-keep", "true");
        rig.start(NIGHTS, OFFICE);
        assertThat(rig.fallow("stop", kept.name()).refusal()).contains("cannot be stopped", "fallow-keep");
        rig.fallow("pause").done();
        assertThat(rig.fallow("stop", "vm", "--by", ANN).done()).contains("cannot be stopped yet", "paused");
        rig.run(Duration.ofHours(3), HOURLY);
        rig.fallow("resume").done();
        settle();
        assertThat(rig.changes()).isEmpty();
        assertThat(rig.slack().sections()).last().asString().contains("vm was not stopped");
    }

    @Test
    void aKeepTagThatOnlyTheFreshCheckSeesHoldsARequestedStop() {
        rig.start(NIGHTS, OFFICE);
        rig.fallow("stop", "vm").done();
        vm.tag("fallow-keep", "true");
        settle();
        assertThat(rig.changes()).isEmpty();
        assertThat(rig.audit("booking.ended"))
                .singleElement()
                .extracting(row -> row.reason())
                .asString()
                .contains("fallow-keep");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", ", restore: false"})
    void whatWasScaledDownComesBackToItsOwnersSizeAndGoesDownAgain(String restore) {
        AzureObject cluster = rig.group().workspace("lab").cluster("gpu", "Standard_NC24ads_A100_v4", 3, 8);
        startAndClose(FLOORS.replace("enforce}", "enforce" + restore + "}"));
        assertThat(cluster.at(MINIMUM).asInt()).isZero();
        rig.fallow("start", "gpu").done();
        rig.runUntil("21:30");
        assertThat(cluster.at(MINIMUM).asInt()).isEqualTo(3);
        assertThat(rig.fallow("stop", "gpu").done()).contains("gpu will be scaled");
        settle();
        assertThat(cluster.at(MINIMUM).asInt()).isZero();
        rig.runUntil("07:30", HOURLY);
        settle();
        assertThat(cluster.at(MINIMUM).asInt()).isEqualTo(restore.isEmpty() ? 3 : 0);
    }

    @Test
    void aMachineThatCanHibernateDoesSoUnlessItIsAlreadyShutDown() {
        String enabled = "/properties/additionalCapabilities/hibernationEnabled";
        List<AzureObject> others = List.of(
                rig.group().vm("plain", "Standard_D4s_v5"),
                rig.group().vm("off", "Standard_D4s_v5").set(enabled, true).power("stopped"));
        vm.set(enabled, true);
        startAndClose(NIGHTS);
        assertThat(vm.at("/properties/instanceView/statuses").toString())
                .contains("PowerState/deallocated", "HibernationState/Hibernated");
        assertThat(others)
                .allSatisfy(other -> assertThat(
                                other.at("/properties/instanceView/statuses").toString())
                        .contains("PowerState/deallocated")
                        .doesNotContain("Hibernat"));
        assertThat(rig.slack().sections())
                .filteredOn(text -> text.contains("vm will be stopped"))
                .singleElement()
                .asString()
                .contains("temporary disk")
                .doesNotContain("memory");
        rig.runUntil("07:30", HOURLY);
        assertThat(vm.power()).isEqualTo("running");
    }

    @Test
    void aBookingNeverEndsAPreWarm() {
        AzureObject cluster = rig.group().workspace("lab").cluster("gpu", "Standard_B2s", 1, 8);
        rig.start(
                FLOORS,
                "  - {name: warm, kinds: [azure.ml-cluster], scope: all, when: {during: office}, action: {scale: {to: 4}}, mode: enforce}\n",
                OFFICE);
        rig.runUntil("13:00");
        rig.fallow("start", "gpu").done();
        rig.runUntil("14:00");
        assertThat(cluster.at(MINIMUM).asInt()).isEqualTo(4);
    }

    @Test
    void aBookingLeavesAnIdleTimeThatWasTrimmedForGood() {
        rig.group().workspace("lab").cluster("gpu", "Standard_B2s", 0, 8);
        startAndClose(FLOORS.replace("to: 0}}", "idle-time: 5m}}, restore: false"));
        assertThat(rig.fallow("start", "gpu").done()).contains("already up", "no size to put back");
        rig.run(Duration.ofMinutes(20));
        assertThat(rig.changes()).hasSize(1);
    }

    @Test
    void aSnoozeTakesATimeOfDayAndSaysThatAStoppedMachineStaysOff() {
        rig.export("TZ", "Asia/Tokyo");
        startAndClose(NIGHTS);
        assertThat(rig.fallow("snooze", "vm", "--until", "08:30").done())
                .contains("stays off", "It will be started", "fallow start vm");
        assertThat(rig.fallow("explain", "vm", "--format", "json")
                        .json()
                        .at("/snoozes/0/until")
                        .asText())
                .endsWith("T23:30:00Z");
        rig.runUntil("22:00");
        assertThat(vm.power()).isEqualTo("deallocated");
    }

    @ParameterizedTest
    @ValueSource(strings = {"enforce", "approve"})
    void approvingNowWaivesTheGraceButNotTheFreshCheck(String mode) {
        AzureObject kept = rig.group().vm("kept", "Standard_B2s");
        rig.start(STOP_IDLE.replace("30m", "2d").replace("enforce", mode));
        rig.run(Duration.ofMinutes(10));
        assertThat(rig.fallow("approve", "vm", "--now").done()).contains("Queued to be stopped");
        rig.fallow("approve", "kept", "--now").done();
        kept.tag("fallow-keep", "true");
        settle();
        assertThat(rig.changes()).containsExactly("POST " + vm.id() + "/deallocate");
        assertThat(rig.fallow("approve", "kept", "--now").refusal()).contains("No action waits on kept");
    }

    @Test
    void aBookingForNextWeekHoldsADelete() {
        AzureObject notebook = rig.group().workspace("lab").instance("notebook", "Standard_B2s");
        Workspace.setState(notebook, "Stopped", rig.now());
        rig.start(
                NIGHTS.replace("azure.vm", "azure.ml-instance"),
                "  - {name: unused, kinds: [azure.ml-instance], scope: all, when: {stopped: {for: 1h}}, action: delete, grace: 0s, mode: enforce}\n",
                OFFICE);
        rig.fallow("start", "notebook", "--at", "Sat 09:00").done();
        rig.run(Duration.ofHours(3), HOURLY);
        assertThat(rig.finding(notebook).reason()).contains("Booked by");
        assertThat(rig.changes()).isEmpty();
    }

    @Test
    void stoppingManyMachinesOnRequestIsNoSurgeOfMatches() {
        IntStream.range(0, 22)
                .forEach(number ->
                        rig.group().vm("worker-" + number, "Standard_B2s").doing(Workload.BUSY));
        vm.doing(Workload.BUSY);
        rig.start(STOP_IDLE);
        rig.fallow("stop", "rg-work/worker-*").done();
        rig.skip(Duration.ofMinutes(6));
        rig.observe();
        assertThat(rig.audit("pause.set")).isEmpty();
        assertThat(rig.findings()).hasSize(22);
    }

    @Test
    void onlyOwnersAndOperatorsMayStartAndOnlyWhatAnActingPolicyCovers() {
        rig.group().vm("bobs", "Standard_B2s").tag("owner", "bob@example.com").power("deallocated");
        rig.group().vm("watched", "Standard_B2s").tag("owner", ANN).power("deallocated");
        rig.group()
                .vm("big", "Standard_D4s_v5")
                .tag("owner", ANN)
                .tag("env", "prod")
                .power("deallocated");
        rig.group().disk("disk", "Premium_LRS", 32);
        vm.power("deallocated");
        rig.start(
                "  - {name: nights, kinds: [azure.vm], scope: {names: [vm, bobs, big]}, when: {outside: office, expr: \"resource.name != 'big'\"}, action: stop, mode: enforce}\n",
                "  - {name: watch, kinds: [azure.vm], scope: all, when: {outside: office}, action: stop}\n",
                "  - {name: disks, kinds: [azure.disk], scope: all, when: {orphaned: {for: 9d}}, action: report}\n",
                OFFICE);
        assertThatThrownBy(() -> as(ANN, Role.OWNER).start(BookingForm.of("bobs")))
                .isInstanceOf(NotAllowed.class);
        assertThatThrownBy(() -> as(ANN, Role.VIEWER).start(BookingForm.of("vm")))
                .isInstanceOf(NotAllowed.class);
        assertThat(rig.audit("request.refused")).hasSize(2);
        assertThat(rig.fallow("start", "watched").refusal()).contains("no policy in mode enforce or approve");
        assertThat(rig.fallow("start", "big").refusal()).contains("no policy in mode enforce or approve");
        assertThat(rig.fallow("start", "disk").refusal()).contains("cannot stop or scale");
        BookingRequests.Receipt receipt = as(ANN, Role.OWNER).start(BookingForm.of("RG-work/*"));
        assertThat(receipt.text()).contains("Left out big, watched").doesNotContain("bobs");
        assertThatThrownBy(() -> as("bob@example.com", Role.OWNER)
                        .cancel(BookingForm.of(receipt.bookings().get(0))))
                .isInstanceOf(NotAllowed.class);
        settle();
        assertThat(rig.changes()).containsExactly("POST " + vm.id() + "/start");
    }

    @Test
    void aStopTakesTheRightToApproveWhereThePolicyAsksForThat() {
        rig.start(NIGHTS.replace("mode: enforce", "mode: approve, notify: {approvers: [lead@example.com]}"), OFFICE);
        assertThatThrownBy(() -> as(ANN, Role.OWNER).stop(BookingForm.of("vm")))
                .hasMessageContaining("Only lead@example.com may approve");
        rig.fallow("stop", "vm", "--by", "lead@example.com").done();
        settle();
        assertThat(vm.power()).isEqualTo("deallocated");
    }

    @Test
    void aBookingIsDroppedIfByItsTimeTheAccountNoLongerAllowsChanges() {
        vm.power("deallocated");
        rig.start(NIGHTS, OFFICE);
        rig.fallow("start", "vm", "--at", "13:00", "--by", ANN).done();
        rig.set("azure.sandbox.enforce", false).restart();
        assertThat(rig.fallow("start", "vm").refusal()).contains("does not say enforce: true");
        rig.runUntil("14:00");
        assertThat(rig.changes()).isEmpty();
        assertThat(rig.slack().sections()).last().asString().contains("vm was not started", "enforce: true");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "start vm --for 0s | must end after",
                "start vm --for 2 | a time with its unit",
                "start vm --at 2020-01-01T09:00Z | has passed",
                "start vm --at 2099-01-01T09:00Z | at most 90 days",
                "start vm --for 1h --until 18:00 | not both",
                "start vm --at 18:00 --wait | cannot go with --at",
                "start nothing* | matches nothing",
                "start nosuch | No resource",
                "bookings cancel nosuch | No booking has the id"
            })
    void badInputIsRefusedWithItsCause(String line, String cause) {
        rig.start(NIGHTS, OFFICE);
        assertThat(rig.fallow((Object[]) line.split(" ")).refusal()).contains(cause);
        assertThat(rig.audit("booking.*")).isEmpty();
    }

    @Test
    void anEndCountsTomorrowFromTodayAndATimeOfDayFromTheBookingsStart() {
        rig.start(NIGHTS.replace(", max-snooze: 8h", ""), OFFICE);
        LocalDate tomorrow = LocalDate.ofInstant(rig.now(), ZoneOffset.UTC).plusDays(1);
        String id = book("start", "vm", "--at", "tomorrow 09:00", "--until", "tomorrow 17:00");
        assertThat(endOfTheBooking()).isEqualTo(tomorrow + "T17:00:00Z");
        assertThat(rig.fallow("bookings", "extend", id, "--until", "16:00").refusal())
                .contains("must end after", "17:00");
        rig.fallow("bookings", "extend", id, "--until", "tomorrow 18:00").done();
        assertThat(endOfTheBooking()).isEqualTo(tomorrow + "T18:00:00Z");
        rig.fallow("bookings", "extend", id, "--until", "01:00").done();
        assertThat(endOfTheBooking()).isEqualTo(tomorrow.plusDays(1) + "T01:00:00Z");

        BookingForm timed = new BookingForm(List.of(id), null, "18:00", null, null, null);
        assertThatThrownBy(() -> as(ANN, Role.OWNER).extend(timed)).hasMessageContaining("takes effect at once");
        assertThatThrownBy(() -> as(ANN, Role.OWNER).cancel(timed)).hasMessageContaining("takes effect at once");
    }

    private String endOfTheBooking() {
        return rig.fallow("bookings", "--format", "json").json().at("/0/until").asText();
    }

    @Test
    void theMinuteThatHasJustBegunMeansNowAndNotTomorrow() {
        rig.start(NIGHTS, OFFICE);
        rig.runUntil("13:00", HOURLY);
        rig.skip(Duration.ofSeconds(20));
        assertThat(rig.fallow("start", "vm", "--at", "13:00").done()).contains("already up");
    }

    @Test
    void aHibernationThatIsRefusedLeavesTheMachineRunningAndTellsItsOwner() {
        vm.set("/properties/additionalCapabilities/hibernationEnabled", true);
        rig.start(NIGHTS, OFFICE);
        rig.traffic()
                .always(
                        "/deallocate",
                        (request, service) -> request.parameter("hibernate").isEmpty()
                                ? service.get()
                                : Reply.error(409, "OperationNotAllowed", "The guest cannot hibernate."));
        rig.fallow("stop", "vm").done();
        rig.run(Duration.ofMinutes(30), Duration.ofMinutes(5));
        assertThat(vm.power()).isEqualTo("running");
        assertThat(rig.slack().sections())
                .anySatisfy(text -> assertThat(text).contains("vm could not be stopped", "The guest cannot hibernate"));
    }

    @Test
    void anOwnerApprovesAndUndoesByNameAndLearnsNothingOfOtherPeoplesResources() {
        rig.azure().group("rg-other").vm("vm", "Standard_B2s").tag("owner", "bob@example.com");
        rig.start(STOP_IDLE.replace("enforce", "approve"));
        rig.run(Duration.ofMinutes(10));
        Installation installation = rig.stages().installation();
        Actor ann = new Actor(ANN, Set.of(Role.OWNER), Set.of(ANN));
        Actor stranger = new Actor("eve@example.com", Set.of(Role.OWNER), Set.of("eve@example.com"));
        Actor viewer = new Actor("cfo@example.com", Set.of(Role.VIEWER), Set.of());
        for (String typed : List.of("vm", vm.id(), rig.finding(vm).id())) {
            assertThatThrownBy(() -> installation.write(tx -> new ApprovalForm(typed, true).submit(tx, stranger)))
                    .hasMessageContaining("Nothing of yours");
            assertThatThrownBy(() -> installation.write(tx -> new UndoForm(typed).submit(tx, stranger)))
                    .hasMessageContaining("Nothing of yours");
        }
        assertThatThrownBy(() -> installation.write(tx -> new ApprovalForm(vm.id(), false).submit(tx, viewer)))
                .isInstanceOf(NotAllowed.class);
        installation.update(
                tx -> assertThat(new ApprovalForm("vm", true).submit(tx, ann)).contains("Approved"));
        settle();
        installation.update(tx -> assertThat(new UndoForm("vm").submit(tx, ann)).contains("will be started"));
        settle();
        assertThat(rig.changes()).containsExactly("POST " + vm.id() + "/deallocate", "POST " + vm.id() + "/start");
    }
}
