package dev.fallow.scenarios.events;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fallow.demo.sandbox.Reply;
import dev.fallow.demo.sandbox.azure.AzureObject;
import dev.fallow.model.finding.Status;
import dev.fallow.model.resource.Resource;
import dev.fallow.store.Pass;
import dev.fallow.testing.Rig;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ChangeFeedTest {
    private static final String WATCH = """
            - {name: watch, kinds: [azure.disk, azure.public-ip, azure.vm, azure.ml-cluster], scope: all, when: {expr: "'waste' in resource.tags"}, action: report}
            - {name: orphans, kinds: [azure.disk], scope: all, when: {orphaned: {for: 0s}}, action: delete}
          """;
    private static final Duration PASS = Duration.ofMinutes(5);
    private static final String FULL_LISTING = "/resourcegroups";

    @AutoClose
    private final Rig rig = new Rig();

    private final AzureObject vm = rig.group().vm("vm", "Standard_B2s");
    private final AzureObject disk =
            rig.group().disk("disk", "Premium_LRS", 128).attachTo(vm);

    private void start() {
        rig.skip(Duration.ofHours(1));
        rig.start(WATCH);
    }

    private List<String> pass() {
        return Events.inventoryCalls(rig, () -> rig.run(PASS));
    }

    @Test
    void aQuietPassReadsOnlyTheFeedsAndTheSubscriptionsAndEverythingIsListedEveryThreeHours() {
        start();

        assertThat(pass()).hasSize(5);
        assertThat(Events.inventoryCalls(rig, () -> rig.run(Duration.ofHours(6))))
                .filteredOn(call -> call.endsWith(FULL_LISTING))
                .hasSize(2);
        assertThat(Events.stored(rig, vm.id()).observation().goodUntil()).isAfter(rig.now());
    }

    @Test
    void aFeedThatIsLongerThanAListingIsLeftAtItsFirstPage() {
        start();
        AtomicInteger pages = new AtomicInteger();
        rig.traffic()
                .always(
                        "ResourceGraph",
                        (request, service) ->
                                !request.json().path("query").asText().startsWith("resourcechanges")
                                        ? service.get()
                                        : service.get()
                                                .edited(page -> page.put("totalRecords", 800_000)
                                                        .put(
                                                                "$skipToken",
                                                                String.valueOf(Math.min(5, pages.incrementAndGet())))));
        vm.tag("waste", "yes");

        assertThat(pass()).anyMatch(call -> call.endsWith(FULL_LISTING));
        assertThat(pages).hasValue(1);
        assertThat(rig.finding(vm).policy()).isEqualTo("watch");
    }

    @Test
    void aLogWithTooManyPagesIsLeftAloneForAnHour() {
        start();
        AtomicInteger pages = new AtomicInteger();
        rig.traffic()
                .always(
                        "eventtypes",
                        (request, service) -> Reply.ok(Map.of(
                                "value",
                                List.of(),
                                "nextLink",
                                request.origin() + request.path() + "?page=" + pages.incrementAndGet())));
        rig.run(Duration.ofMinutes(55));
        vm.tag("waste", "yes");

        assertThat(pass()).anyMatch(call -> call.endsWith(FULL_LISTING));
        assertThat(rig.finding(vm).policy()).isEqualTo("watch");
        assertThat(pages).hasValue(25);

        rig.traffic().mend();
        rig.run(Duration.ofMinutes(30));
        assertThat(pass()).noneMatch(call -> call.endsWith(FULL_LISTING));
    }

    @Test
    void aChangeIsReadOnceAndReachesWhatItRefersTo() {
        start();
        vm.delete();
        disk.attachTo(null);

        assertThat(pass()).noneMatch(call -> call.endsWith(FULL_LISTING));
        assertThat(rig.finding(disk).policy()).isEqualTo("orphans");
        assertThat(Events.stored(rig, vm.id()).goneAt()).isNotNull();
        rig.run(PASS);
        assertThat(pass()).as("the overlap gives the same rows again").hasSize(5);
    }

    @Test
    void aGroupsTagAndALockAreSeenThoughOnlyTheActivityLogHasThem() {
        disk.attachTo(null);
        start();
        disk.lock("CanNotDelete");
        rig.group().tag("team", "shop");

        assertThat(pass()).noneMatch(call -> call.endsWith(FULL_LISTING));
        assertThat(rig.finding(disk).status()).isEqualTo(Status.HELD);
        assertThat(Events.stored(rig, vm.id()).resource().protection().groupTags())
                .containsEntry("team", "shop");
    }

    @Test
    void aChangeThatNoFeedReportsIsFoundByTheNextFullListing() {
        start();
        rig.traffic().always("eventtypes", (request, service) -> Reply.ok(Map.of("value", List.of())));
        rig.group().tag("team", "shop");
        rig.run(Duration.ofHours(2));
        assertThat(Events.stored(rig, vm.id()).resource().protection().groupTags())
                .isEmpty();

        rig.run(Duration.ofHours(1));
        assertThat(Events.stored(rig, vm.id()).resource().protection().groupTags())
                .containsKey("team");
    }

    @ParameterizedTest
    @ValueSource(strings = {"log refused", "table refused", "rows of another shape", "read fails"})
    void whenTheFeedOrAReadFailsEverythingIsListedAsBefore(String fault) {
        start();
        switch (fault) {
            case "log refused" -> rig.azure().roles().grantOnly(List.of("*"), "microsoft.insights/eventtypes/*");
            case "read fails" ->
                rig.traffic()
                        .always(
                                "GET .*/virtualMachines/vm$",
                                (request, service) -> Reply.error(403, "AuthorizationFailed", "No."));
            default ->
                rig.traffic()
                        .always(
                                "ResourceGraph",
                                (request, service) -> !request.body().contains("resourcechanges")
                                        ? service.get()
                                        : fault.startsWith("table")
                                                ? Reply.error(403, "AccessDenied", "No.")
                                                : Reply.ok(Map.of(
                                                        "totalRecords",
                                                        1,
                                                        "count",
                                                        1,
                                                        "resultTruncated",
                                                        "false",
                                                        "data",
                                                        List.of(Map.of("id", vm.id())))));
        }
        vm.tag("waste", "yes");

        assertThat(pass()).anyMatch(call -> call.endsWith(FULL_LISTING));
        assertThat(rig.finding(vm).policy()).isEqualTo("watch");
        assertThat(rig.store()
                        .<List<Pass>>read(tables -> tables.passes().all())
                        .get(0)
                        .problems())
                .isEmpty();
    }

    @Test
    void doctorSaysWhetherTheFeedCanBeRead() {
        rig.policies(WATCH);
        assertThat(rig.fallow("doctor").out()).contains("most passes need no full listing");

        rig.azure().roles().grantOnly(List.of("*"), "microsoft.insights/eventtypes/*");
        assertThat(rig.fallow("doctor").out()).contains("Fallow polls by listing everything", "Activity Log");
    }

    @Test
    void manyChangesAreListedSinceThatTakesFewerCalls() {
        List<AzureObject> addresses = IntStream.range(0, 200)
                .mapToObj(i -> rig.group().publicIp("ip-" + i))
                .toList();
        start();
        addresses.forEach(address -> address.tag("waste", "yes"));

        assertThat(pass()).hasSizeLessThan(30);
        assertThat(rig.findings()).hasSize(200);
    }

    @Test
    void aSubscriptionThatMayNotBeReadDoesNotMakeTheOthersBeListedEachTime() {
        String other = "00000000-0000-0000-0000-000000000002";
        AzureObject hidden = rig.azure()
                .group(other, "rg", "westeurope")
                .vm("hidden", "Standard_B2s")
                .tag("waste", "yes");
        rig.traffic()
                .always(
                        other + FULL_LISTING + "$",
                        (request, service) -> Reply.error(403, "AuthorizationFailed", "No."));
        start();
        assertThat(pass()).hasSize(6);

        rig.traffic().mend();
        rig.run(PASS);
        assertThat(rig.finding(hidden).policy()).isEqualTo("watch");
    }

    /** The second daemon lists everything at each pass, and both must know the same. */
    @Test
    void followingTheFeedGivesWhatListingGives() {
        Random dice = new Random(7);
        List<AzureObject> things = new ArrayList<>(
                List.of(vm, disk, rig.group().workspace("ml").cluster("cluster", "Standard_D4s_v5", 1, 4)));
        start();
        for (int round = 0; round < 25; round++) {
            AzureObject thing = things.get(dice.nextInt(things.size()));
            switch (dice.nextInt(7)) {
                case 0 -> things.add(rig.group().publicIp("ip-" + round));
                case 1 ->
                    things.add(rig.group()
                            .networkInterface("nic-" + round, rig.group().publicIp("used-" + round)));
                case 2 -> thing.tag("round", "r" + round);
                case 3 -> vm.power(dice.nextBoolean() ? "running" : "deallocated");
                case 4 -> disk.attachTo(dice.nextBoolean() ? vm : null);
                case 5 -> rig.group().tag("round", "r" + round);
                default -> things.stream().skip(3).findFirst().ifPresent(AzureObject::delete);
            }
            rig.run(PASS);
            List<Resource> listed = rig.configuration()
                    .connect()
                    .get(0)
                    .cloud()
                    .list(rig.stages().installation().config().policies().kinds())
                    .resources();
            assertThat(listed)
                    .as("round " + round)
                    .allMatch(resource -> resource.agreesWith(
                            Events.stored(rig, resource.id()).resource()));
            assertThat(rig.store().resources().filter(tracked -> tracked.goneAt() == null))
                    .hasSameSizeAs(listed);
        }
    }

    @Test
    void aResourceThatComesBackAfterDaysIsSeenAgain() {
        AzureObject address = rig.group().publicIp("ip").tag("waste", "yes");
        String identity = address.at("/properties/resourceGuid").asText();
        start();
        address.delete();
        rig.run(Duration.ofDays(3), Duration.ofHours(12));
        assertThat(rig.findings(address)).isEmpty();

        rig.group().publicIp("ip").tag("waste", "yes").set("/properties/resourceGuid", identity);
        rig.run(PASS);

        assertThat(rig.finding(address).policy()).isEqualTo("watch");
    }
}
