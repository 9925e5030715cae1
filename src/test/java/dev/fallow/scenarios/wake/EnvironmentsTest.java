package dev.fallow.scenarios.wake;

import static dev.fallow.testing.Policies.OFFICE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Streams;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.fallow.demo.sandbox.Reply;
import dev.fallow.demo.sandbox.Workload;
import dev.fallow.engine.Installation;
import dev.fallow.model.Role;
import dev.fallow.requests.Actor;
import dev.fallow.requests.booking.BookingForm;
import dev.fallow.requests.booking.BookingRequests;
import dev.fallow.requests.booking.BookingView;
import dev.fallow.requests.booking.EnvironmentView;
import dev.fallow.store.table.AuditTable;
import dev.fallow.testing.Outcome;
import dev.fallow.testing.Rig;
import dev.fallow.wire.Json;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class EnvironmentsTest {
    private static final String NIGHTS =
            "  - {name: nights, kinds: [azure.vm], scope: all, when: {outside: office}, action: stop, mode: enforce}\n";
    private static final Duration MINUTE = Duration.ofMinutes(1);
    private static final Duration HOURLY = Duration.ofHours(1);

    @AutoClose
    private final Rig rig = new Rig();

    @AutoClose
    private final Shop shop = new Shop(rig.azure());

    private void begin(String... policies) {
        rig.slack().addUser(Shop.OWNER, "UTC");
        rig.skip(Duration.ofHours(6));
        rig.start(
                String.join("", policies),
                OFFICE,
                "environments:\n  shop-test: {scope: {groups: [rg-shop-test]}, ready: {url: 'http://" + shop.address()
                        + "/health', within: 10m}}\n");
    }

    private void close() {
        rig.runUntil("19:00");
        rig.runUntil("19:05", MINUTE);
    }

    /** The command waits for the daemon to read the members, so the stages must run meanwhile. */
    private Outcome startAndWait() {
        CompletableFuture<Outcome> command = CompletableFuture.supplyAsync(
                () -> rig.fallow("start", "shop-test", "--wait", "--timeout", "2m"), task -> new Thread(task).start());
        await().pollInSameThread().atMost(Duration.ofMinutes(3)).until(() -> {
            rig.skip(Duration.ofSeconds(1));
            rig.tick();
            return command.isDone();
        });
        return command.join();
    }

    private JsonNode state() {
        return rig.fallow("environments", "--format", "json").json().get(0);
    }

    /** Each action must have been confirmed before the next one began. */
    private List<String> oneAfterAnother() {
        List<AuditTable.Row> rows = rig.audit("action.*").stream()
                .filter(row -> row.event().matches(".*(started|succeeded)"))
                .toList();
        assertThat(rows.stream().map(AuditTable.Row::event).collect(Collectors.joining()))
                .matches("(action.startedaction.succeeded)+");
        return Shop.calls(rig.changes());
    }

    @Test
    void itStopsInReverseAndIsReadyByTheOpening() {
        rig.azure().operationsTake(Duration.ofMinutes(1));
        begin(NIGHTS);
        close();
        assertThat(state().path("status").asText()).isEqualTo("asleep");
        assertThat(String.join("\n", rig.slack().sections()))
                .contains("Fallow starts it again in time for its environment to be ready on ")
                .doesNotContain("starts it again on");
        assertThat(rig.fallow("explain", shop.db.name()).out())
                .contains("That may come earlier, so that its environment is ready by then.");
        rig.runUntil("06:34", HOURLY);
        assertThat(shop.isIn("deallocated")).isTrue();
        rig.runUntil("06:45", MINUTE);
        assertThat(state().path("status").asText()).isEqualTo("ready");
        assertThat(rig.fallow("explain", "db").done()).contains("starts early");
        rig.runUntil("09:00");
        assertThat(oneAfterAnother())
                .containsExactly(
                        "web deallocate", "app deallocate", "db deallocate", "db start", "app start", "web start");
        assertThat(rig.fallow("environments").done()).contains("db > app > web");
    }

    @Test
    void aBookingForSaturdayBringsItUpInOrderAndItSleepsAgainAfterwards() {
        rig.skip(Duration.ofDays(4));
        begin(NIGHTS);
        rig.fallow("start", "shop-test", "--at", "Sat 09:00 UTC", "--for", "3h").done();
        close();
        rig.runUntil("08:59", Duration.ofHours(4));
        assertThat(shop.isIn("deallocated")).isTrue();

        rig.runUntil("09:05", MINUTE);
        assertThat(rig.now().atOffset(ZoneOffset.UTC).getDayOfWeek()).isEqualTo(DayOfWeek.SATURDAY);
        assertThat(state().path("status").asText()).isEqualTo("ready");
        rig.runUntil("11:59", HOURLY);
        assertThat(shop.isIn("running")).isTrue();

        rig.runUntil("13:00", Duration.ofMinutes(10));
        assertThat(state().path("status").asText()).isEqualTo("asleep");
        assertThat(oneAfterAnother())
                .containsExactly(
                        "web deallocate",
                        "app deallocate",
                        "db deallocate",
                        "db start",
                        "app start",
                        "web start",
                        "web deallocate",
                        "app deallocate",
                        "db deallocate");
        assertThat(rig.fallow("bookings").done()).contains("no bookings");
    }

    @Test
    void theOwnerOfOneMemberLearnsTheStateOfTheOthersButNotWhichTheyAre() {
        String bob = "bob@example.com";
        rig.azure()
                .group("rg-shop-test")
                .vm("bobs", "Standard_B2s")
                .tag("start-order", "1")
                .tag("owner", bob);
        rig.azure().group("rg-shop-test").vm("secret", "Standard_B2s").tag("start-order", "soon");
        begin(NIGHTS);
        Installation installation = rig.stages().installation();
        Actor actor = new Actor(bob, Set.of(Role.OWNER), Set.of(bob));
        BookingRequests requests = new BookingRequests(installation, actor);

        assertThatThrownBy(() -> requests.start(BookingForm.of("shop-test")))
                .hasMessageContaining("has members that are not yours");
        assertThat(requests.stop(BookingForm.of("bobs")).text()).contains("needed by 4 members of other owners");
        rig.run(MINUTE, Duration.ofSeconds(15));

        List<EnvironmentView> views = EnvironmentView.all(installation, actor);
        assertThat(views.get(0).members())
                .hasSize(5)
                .allMatch(member -> member.state().equals("up"));
        assertThat(Json.write(List.of(views, BookingView.all(installation, actor))))
                .contains("bobs", "It waits for another owner's member to stop")
                .doesNotContainPattern("\\b(db|app|web|secret)\\b");
        assertThat(Json.write(EnvironmentView.all(installation, Actor.operator("ops"))))
                .contains(shop.db.name(), "secret");
    }

    @Test
    void aStartThatTookLongBeginsEarlierTheNextDay() {
        begin(NIGHTS);
        close();
        rig.azure().operationsTake(Duration.ofMinutes(15));
        rig.runUntil("06:34", HOURLY);
        rig.runUntil("07:30", Duration.ofMinutes(2));
        rig.azure().operationsTake(Duration.ofSeconds(2));
        rig.runUntil("18:00", HOURLY);
        close();
        rig.azure().operationsTake(Duration.ofMinutes(15));
        rig.runUntil("05:55", HOURLY);
        rig.runUntil("07:00", Duration.ofMinutes(2));
        assertThat(state().path("status").asText()).isEqualTo("ready");
    }

    @Test
    void theOrderHoldsAcrossKindsAndAnEarlyStartIsNotScaledDownAgain() {
        rig.azure()
                .group("rg-shop-test")
                .workspace("lab")
                .cluster("gpu", "Standard_B2s", 2, 4)
                .tag("start-order", "5");
        begin(
                NIGHTS,
                "  - {name: floors, kinds: [azure.ml-cluster], scope: all, when: {outside: office}, action: {scale: {to: 0}}, grace: 0s, mode: enforce}\n");
        close();
        rig.runUntil("06:25", HOURLY);
        rig.runUntil("07:05", MINUTE);
        assertThat(oneAfterAnother())
                .containsExactly(
                        "web deallocate",
                        "app deallocate",
                        "computes gpu",
                        "db deallocate",
                        "db start",
                        "computes gpu",
                        "app start",
                        "web start");
    }

    @Test
    void aBusyMemberKeepsThoseThatItDependsOnRunning() {
        shop.app.doing(Workload.BUSY.until(rig.now().plus(Duration.ofHours(9)), Workload.IDLE));
        begin(NIGHTS);
        rig.runUntil("21:00");
        assertThat(Shop.calls(rig.changes())).containsExactly("web deallocate");
        assertThat(rig.finding(shop.db).next()).contains("It waits for app to stop");
        rig.runUntil("23:30");
        assertThat(oneAfterAnother()).containsExactly("web deallocate", "app deallocate", "db deallocate");
    }

    @Test
    void aMemberThatSomeoneHasJustStartedKeepsTheEarlierOnesRunning() {
        shop.web.power("deallocated");
        shop.app.power("deallocated");
        begin(NIGHTS);
        rig.fallow("stop", "db").done();
        shop.app.power("running");
        rig.run(MINUTE, Duration.ofSeconds(15));
        assertThat(rig.changes()).isEmpty();
        assertThat(rig.finding(shop.db).next()).contains("It waits for app to stop");
    }

    @ParameterizedTest
    @ValueSource(strings = {"app", "db"})
    void aMemberThatIsStartedDuringASlowCheckKeepsTheEarlierOnesRunning(String slow) {
        shop.web.power("deallocated");
        shop.app.power("deallocated");
        begin(NIGHTS);
        rig.traffic().times(1, "(?i)^GET .*/virtualMachines/" + slow + "$", (request, service) -> {
            Reply reply = service.get();
            shop.app.power("running");
            rig.skip(Duration.ofSeconds(45));
            return reply;
        });
        rig.fallow("stop", "db").done();
        rig.act();
        assertThat(rig.changes()).isEmpty();
        assertThat(rig.finding(shop.db).next()).contains("It waits for app to stop");
    }

    @Test
    void aLargeEnvironmentIsReadSideBySideAndStopsThoughItsListsAreAlwaysSlow() {
        shop.web.power("deallocated");
        shop.app.power("deallocated");
        IntStream.range(0, 40)
                .forEach(number -> rig.azure()
                        .group("rg-shop-test")
                        .vm("worker-" + number, "Standard_B2s")
                        .power("deallocated"));
        rig.azure().group("rg-shop-test").workspace("lab").cluster("gpu", "Standard_B2s", 0, 4);
        begin(
                NIGHTS,
                "  - {name: floors, kinds: [azure.ml-cluster], scope: all, when: {outside: office}, action: {scale: {to: 0}}}\n");
        CountDownLatch together = new CountDownLatch(8);
        List<Boolean> met = new CopyOnWriteArrayList<>();
        rig.traffic().times(8, "(?i)^GET .*/virtualMachines/worker-\\d+$", (request, service) -> {
            together.countDown();
            met.add(Uninterruptibles.awaitUninterruptibly(together, Duration.ofSeconds(10)));
            return service.get();
        });
        rig.traffic().always("^GET .*/workspaces$", (request, service) -> {
            rig.skip(Duration.ofSeconds(45));
            return service.get();
        });

        rig.fallow("stop", "db").done();
        rig.act();
        assertThat(Shop.calls(rig.changes())).containsExactly("db deallocate");
        assertThat(met).hasSize(8).containsOnly(true);
        assertThat(rig.traffic().matching("/virtualMachines/worker-39$"))
                .as("one read in each try")
                .hasSize(3);
    }

    @Test
    void aStopWaitsWhileALaterMemberCannotBeRead() {
        shop.web.power("deallocated");
        shop.app.power("deallocated");
        begin(NIGHTS);
        rig.traffic()
                .always(
                        "(?i)/virtualMachines/app\\b",
                        (request, service) -> Reply.error(403, "AuthorizationFailed", "No."));
        rig.fallow("stop", "db").done();
        rig.run(MINUTE, Duration.ofSeconds(15));
        assertThat(rig.changes()).isEmpty();
        assertThat(rig.finding(shop.db).next()).contains("app must be down first");
    }

    @Test
    void aStepWithNoCapacityHoldsTheRestIsRetriedAndIsToldWithTheCloudsReason() {
        begin(NIGHTS);
        close();
        rig.traffic()
                .times(
                        2,
                        "/app/start$",
                        (request, service) ->
                                Reply.error(409, "AllocationFailed", "There is no capacity in this region."));
        rig.fallow("start", "shop-test").done();
        rig.run(Duration.ofMinutes(4), MINUTE);
        assertThat(List.of(shop.db.power(), shop.web.power())).containsExactly("running", "deallocated");
        assertThat(state().path("progress").asText()).contains("Step 2 of 3 failed", "AllocationFailed");
        assertThat(rig.slack().messages())
                .filteredOn(message -> message.sections().toString().contains("no capacity"))
                .singleElement()
                .extracting(message -> message.channel())
                .isEqualTo(Shop.OWNER);
        rig.run(Duration.ofMinutes(10), MINUTE);
        assertThat(state().path("status").asText()).isEqualTo("ready");
    }

    @Test
    void aBookedStartThatWaitsForItsTurnIsNotLate() {
        List.of(shop.db, shop.app, shop.web).forEach(tier -> tier.power("deallocated"));
        rig.azure().operationsTake(Duration.ofMinutes(4));
        begin(NIGHTS);
        rig.fallow("start", "shop-test").done();
        rig.run(Duration.ofMinutes(16), MINUTE);
        assertThat(state().path("status").asText()).isEqualTo("ready");
        assertThat(rig.slack().sections()).noneMatch(text -> text.contains(" late"));
    }

    @Test
    void aMemberThatItsOwnerStoppedHoldsNoOpeningUp() {
        shop.db.power("deallocated");
        begin(NIGHTS);
        close();
        rig.runUntil("08:00", Duration.ofMinutes(30));
        assertThat(Shop.calls(rig.changes()))
                .containsExactly("web deallocate", "app deallocate", "app start", "web start");
    }

    @Test
    void anApplicationThatDoesNotAnswerIsReportedOnceAndFailsAWait() {
        begin(NIGHTS);
        close();
        shop.healthy = false;
        rig.fallow("start", "shop-test").done();
        rig.run(Duration.ofMinutes(8), MINUTE);
        assertThat(state().path("status").asText()).isEqualTo("warming-up");
        rig.run(Duration.ofMinutes(20));
        assertThat(rig.slack().sections())
                .filteredOn(text -> text.contains("does not answer"))
                .singleElement()
                .asString()
                .contains("status 502");
        Outcome failed = startAndWait();
        assertThat(List.<Object>of(failed.exit(), failed.out())).containsExactly(1, "");
        shop.healthy = true;
        rig.run(Duration.ofMinutes(5));
        assertThat(startAndWait())
                .satisfies(
                        ready -> assertThat(ready.done())
                                .as("stdout, which SSH would read")
                                .isEmpty(),
                        ready -> assertThat(ready.err()).contains("shop-test is ready"));
    }

    @Test
    void aRestartAtEveryStepOfARequestedStopAndStartLosesNothing() {
        begin(NIGHTS);
        for (String verb : List.of("stop", "start")) {
            rig.fallow(verb, "shop-test").done();
            for (int step = 0; step < 9; step++) {
                rig.restart();
                rig.run(Duration.ofSeconds(4));
            }
        }
        assertThat(oneAfterAnother())
                .containsExactly(
                        "web deallocate", "app deallocate", "db deallocate", "db start", "app start", "web start");
    }

    @ParameterizedTest
    @CsvSource({"2, 1, 3, app db web", "1, 2, , web app db"})
    void startStopV2TagsGiveTheOrderUnlessOnlySomeMembersHaveAStopTag(String db, String app, String web, String stops) {
        Streams.forEachPair(
                Stream.of(shop.db, shop.app, shop.web),
                Stream.of("1", " 02", "3"),
                (tier, order) -> tier.set("/tags", Map.of("SequenceStart", order)));
        shop.db.tag("sequencestop", db);
        shop.app.tag("sequencestop", app);
        shop.web.tag("sequencestop", web == null ? "last" : web);
        begin(NIGHTS);
        close();
        rig.fallow("start", "shop-test").done();
        rig.run(Duration.ofMinutes(2), MINUTE);
        assertThat(String.join(" ", oneAfterAnother()).replaceAll(" (deallocate|start)", ""))
                .isEqualTo(stops + " db app web");
        assertThat(rig.fallow("environments").err().contains("'last', which is not a number"))
                .isEqualTo(web == null);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            value = {
                "shop test: {scope: all} | an environment's name",
                "shop: {order: tier} | needs 'scope'",
                "shop: {scope: all, ready: {url: shop.example.com}} | must start with https://",
                "shop: {scope: all, ready: {url: 'https://a:b@shop.example.com'}} | hold no password",
                "shop: {scope: all, wake: {sleep-after: 0s}} | must be from 10s to 1d",
                "shop: {scope: all, wake: {ignore-paths: [poll]}} | a path starts with /",
                "shop: {scope: {accounts: [nosuch]}} | not in the configuration"
            })
    void aFaultyDefinitionIsRefusedWithItsLine(String definition, String cause) {
        rig.policies(NIGHTS, OFFICE, "environments:\n  " + definition + "\n");
        assertThat(rig.fallow("policy", "check").refusal()).contains("test.yaml:", cause);
    }
}
