package dev.fallow.scenarios;

import static dev.fallow.testing.Policies.COURSE;
import static dev.fallow.testing.Policies.DELETE_ORPHANS;
import static dev.fallow.testing.Policies.STOP_IDLE;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.fallow.demo.sandbox.Reply;
import dev.fallow.demo.sandbox.Traffic;
import dev.fallow.demo.sandbox.azure.AzureObject;
import dev.fallow.demo.sandbox.azure.ResourceGroup;
import dev.fallow.model.finding.Status;
import dev.fallow.requests.OpenFinding;
import dev.fallow.store.table.AuditTable;
import dev.fallow.testing.Outcome;
import dev.fallow.testing.Rig;
import dev.fallow.wire.Bus;
import dev.fallow.wire.DeadLetter;
import dev.fallow.wire.Json;
import dev.fallow.wire.Topic;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class ListingsTest {
    private static final String GRAPH = "Microsoft.ResourceGraph";

    @AutoClose
    private final Rig rig = new Rig();

    @Test
    void aSuddenDropInTheIndexHaltsActionsAndForgetsNothing() {
        IntStream.range(0, 40).forEach(i -> rig.group().publicIp("address-" + i));
        rig.set("limits.deletes-per-day", 100).start(DELETE_ORPHANS);
        Set<String> findings = rig.findings().stream().map(OpenFinding::id).collect(Collectors.toSet());
        rig.azure().dropFromIndex(id -> !id.matches(".*address-[01]"));
        rig.run(COURSE, Duration.ofMinutes(30));

        assertThat(rig.changes()).isEmpty();
        assertThat(rig.findings())
                .hasSize(40)
                .allMatch(finding -> finding.status() == Status.UNKNOWN && findings.contains(finding.id()));
        assertThat(rig.fallow("findings").err()).contains("leaves out 38 of 40");
    }

    @Test
    void onlyADirectReadProvesThatSomethingIsGone() {
        AzureObject hidden = rig.group().publicIp("hidden");
        AzureObject deleted = rig.group().publicIp("deleted");
        rig.start(DELETE_ORPHANS);
        rig.azure().dropFromIndex(hidden.id()::equals);
        deleted.delete();
        rig.run(Duration.ofMinutes(10));

        assertThat(rig.findings()).extracting(OpenFinding::name).containsExactly("hidden");
        assertThat(rig.audit("finding.resolved"))
                .singleElement()
                .extracting(AuditTable.Row::reason)
                .isEqualTo("It no longer exists");
    }

    @Test
    void pagesAreFollowedThoughTheFlagSaysNothingWasCut() {
        IntStream.range(0, 7).forEach(i -> rig.azure().group("group-" + i).publicIp("address-" + i));
        rig.azure().pageSize(2);
        Outcome scan = rig.scan(DELETE_ORPHANS);
        assertThat(scan.exit()).isZero();
        assertThat(scan.statuses())
                .hasSize(7)
                .allSatisfy((name, status) -> assertThat(status).isEqualTo("pending"));
    }

    static Stream<Arguments> brokenPages() {
        Function<Consumer<ObjectNode>, Traffic.Fault> edit =
                change -> (request, service) -> service.get().edited(change);
        return Stream.of(
                Arguments.of("cut the list short", edit.apply(page -> page.put("resultTruncated", "true"))),
                Arguments.of("repeated a page", edit.apply(page -> page.put("$skipToken", "0"))),
                Arguments.of("cut the list short", edit.apply(page -> page.put("totalRecords", 99))),
                Arguments.of("holds no rows", edit.apply(page -> page.remove("data"))),
                Arguments.of("HTTP 403", (Traffic.Fault) (request, service) -> Reply.error(403, "AccessDenied", "No.")),
                Arguments.of("network interfaces", (Traffic.Fault)
                        (request, service) -> new Reply(200, Map.of(), "{\"data\": [{\"id\": \"/subscr")));
    }

    @ParameterizedTest
    @MethodSource("brokenPages")
    void aBrokenListOfReferrersMakesTheScanIncompleteAndItsFindingsUnknown(String complaint, Traffic.Fault fault) {
        rig.group().publicIp("address");
        rig.traffic()
                .always(
                        GRAPH,
                        (request, service) -> request.body().contains("networkinterfaces")
                                ? fault.answer(request, service)
                                : service.get());
        Outcome scan = rig.scan(DELETE_ORPHANS);

        assertThat(scan.exit()).isEqualTo(1);
        assertThat(scan.json().path("complete").asBoolean()).isFalse();
        assertThat(scan.json().path("problems")).singleElement().asString().contains("network interfaces", complaint);
        assertThat(scan.statuses()).containsOnly(Map.entry("address", "unknown"));
    }

    @ParameterizedTest
    @CsvSource({
        "/locks$, locks of subscription",
        "/resourcegroups$, resource groups of subscription",
        "metrics:getBatch, metrics of subscription",
        "GET /subscriptions$, subscriptions"
    })
    void aRefusalNamesThePartAndNothingIsDue(String refused, String part) {
        rig.group().vm("vm", "Standard_B2s");
        rig.traffic().always(refused, (request, service) -> Reply.error(403, "AuthorizationFailed", "No."));
        Outcome scan = rig.scan(STOP_IDLE);

        assertThat(scan.exit()).isEqualTo(1);
        assertThat(scan.err()).contains("Could not read sandbox: " + part, "HTTP 403 AuthorizationFailed");
        assertThat(scan.statuses()).doesNotContainValue("due");
        assertThat(rig.fallow("scan").out()).contains("INCOMPLETE").doesNotContain("Nothing to save");
    }

    @Test
    void anUnreachableCloudOrAWrongSecretIsIncompleteAndLeaksNothing() {
        Outcome wrongSecret =
                rig.set("azure.sandbox.client-secret", "hunter2-hunter2").scan(STOP_IDLE);
        assertThat(wrongSecret.exit()).isEqualTo(1);
        assertThat(wrongSecret.out() + wrongSecret.err())
                .contains("AADSTS7000215")
                .doesNotContain("hunter2");

        rig.set("azure.sandbox.client-secret", "").traffic().always("/subscriptions", (request, service) -> Reply.NONE);
        assertThat(rig.scan(STOP_IDLE).json().path("complete").asBoolean()).isFalse();
    }

    @ParameterizedTest
    @ValueSource(ints = {429, 503, 529})
    void throttledReadsAreTriedAgain(int status) {
        rig.group().vm("vm", "Standard_B2s");
        Stream.of(GRAPH, "metrics:getBatch")
                .forEach(api ->
                        rig.traffic().times(1, api, (request, service) -> Reply.error(status, "Busy", "Later.")));
        assertThat(rig.scan(STOP_IDLE).statuses()).containsEntry("vm", "due");
    }

    @Test
    void typesThatAnAccountLacksAreNotListedUnlessTheyCouldReferToSomething() {
        rig.group().publicIp("address");
        List<String> queries = new CopyOnWriteArrayList<>();
        rig.traffic().always(GRAPH, (request, service) -> {
            queries.add(request.json().path("query").asText());
            return service.get();
        });

        Outcome scan = rig.set("policies", Path.of("policies").toAbsolutePath()).fallow("scan", "--format", "json");

        assertThat(scan.exit()).isZero();
        assertThat(scan.statuses()).containsOnlyKeys("address");
        assertThat(queries)
                .as("they fit one window of the quota")
                .hasSizeLessThan(13)
                .anyMatch(query -> query.contains("networkinterfaces"))
                .noneMatch(query -> query.contains("microsoft.sql"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"refused", "empty", "cut short", "other columns"})
    void everyTypeIsListedWhenTheIndexDoesNotSayWhichAreInUse(String fault) {
        rig.group().publicIp("address");
        rig.group().disk("disk", "Premium_LRS", 128);
        rig.traffic()
                .always(
                        GRAPH,
                        (request, service) -> !request.body().contains("summarize")
                                ? service.get()
                                : switch (fault) {
                                    case "refused" -> Reply.error(400, "BadRequest", "No.");
                                    case "empty" ->
                                        service.get()
                                                .edited(page -> page.put("totalRecords", 0)
                                                        .putArray("data"));
                                    case "cut short" ->
                                        service.get()
                                                .edited(page -> page.withArrayProperty("data")
                                                        .remove(0));
                                    default ->
                                        service.get()
                                                .edited(page -> page.put("totalRecords", 1)
                                                        .putArray("data")
                                                        .addObject()
                                                        .put("type", "a/b"));
                                });

        Outcome scan = rig.scan(DELETE_ORPHANS);

        assertThat(scan.exit()).isZero();
        assertThat(scan.statuses()).containsOnlyKeys("address", "disk");
    }

    @Test
    void metricsAreFetchedFiftyMachinesAtATime() {
        IntStream.range(0, 120).forEach(i -> rig.group().vm("vm-" + i, "Standard_B2s"));
        assertThat(rig.scan(STOP_IDLE).statuses()).hasSize(120);
        assertThat(rig.traffic().matching("metrics:getBatch")).hasSize(3);
    }

    static Stream<Arguments> changesThatTheIndexMisses() {
        return Stream.<Named<BiConsumer<ResourceGroup, AzureObject>>>of(
                        Named.of("attached", (group, address) -> group.networkInterface("nic", address)),
                        Named.of("named by an interface", (group, address) -> {
                            group.networkInterface("nic", address);
                            address.set("/properties/ipConfiguration", null);
                        }),
                        Named.of("tagged", (group, address) -> address.tag("fallow-keep", "")),
                        Named.of("its group tagged", (group, address) -> group.tag("fallow-keep", "")),
                        Named.of("locked", (group, address) -> group.itself().lock("CanNotDelete")),
                        Named.of("deleted", (group, address) -> address.delete()))
                .map(Arguments::of);
    }

    @ParameterizedTest
    @MethodSource("changesThatTheIndexMisses")
    void theFreshCheckOverrulesAStaleIndexAndGoesOnDoingSo(BiConsumer<ResourceGroup, AzureObject> change) {
        AzureObject address = rig.group().publicIp("address");
        rig.start(DELETE_ORPHANS);
        rig.runUntilQueued();
        rig.azure().freezeIndex();
        change.accept(rig.group(), address);
        rig.act();
        rig.run(COURSE, Duration.ofMinutes(15));

        assertThat(rig.changes()).isEmpty();
        assertThat(rig.actions(address)).containsExactly("action.cancelled");
        assertThat(rig.slack().sections())
                .filteredOn(text -> text.contains("will be deleted"))
                .hasSize(1);
    }

    @Test
    void aStaleIndexDoesNotBringBackWhatFallowChanged() {
        rig.group().vm("vm", "Standard_B2s");
        rig.group().publicIp("address");
        rig.azure().freezeIndex();
        rig.start(STOP_IDLE, DELETE_ORPHANS);
        rig.run(COURSE.multipliedBy(2));

        assertThat(rig.changes()).hasSize(2);
        assertThat(rig.findings()).isEmpty();
        assertThat(rig.audit("action.reversed")).isEmpty();
    }

    @Test
    void repeatedAndReorderedSignalsChangeNothing() {
        rig.group().vm("vm", "Standard_B2s");
        AzureObject disk = rig.group().disk("disk", "Premium_LRS", 128);
        rig.start(STOP_IDLE.replace("30m", "1d"), DELETE_ORPHANS.replace("grace: 30m", "grace: 1d"));
        rig.run(Duration.ofMinutes(20));
        disk.tag("owner", "team@example.com");
        rig.run(COURSE);
        List<OpenFinding> before = rig.findings();
        int entries = rig.audit("*").size();

        List<String> again = new ArrayList<>(
                rig.published(Topic.SIGNALS).stream().map(Bus.Message::value).toList());
        Collections.shuffle(again, new Random(7));
        again.forEach(record -> rig.stages().evaluator().accept(List.of(record)));

        assertThat(rig.findings())
                .usingRecursiveFieldByFieldElementComparatorIgnoringFields("reason", "evidence")
                .isEqualTo(before);
        assertThat(rig.audit("*")).hasSize(entries);
    }

    @Test
    void aMalformedRecordIsSetAsideAndItsNeighboursAreTaken() {
        rig.group().publicIp("address");
        rig.start(DELETE_ORPHANS);
        String good = rig.published(Topic.SIGNALS).get(0).value();
        String future =
                good.replace("\"at\":\"" + rig.now(), "\"at\":\"" + rig.now().plus(Duration.ofDays(1)));
        List<String> bad = List.of(
                "",
                "null",
                "[1]",
                good.substring(0, 200),
                good.replace("\"version\":1", "\"version\":2"),
                good.replace("\"usage\"", "\"other\""),
                future);

        int letters = rig.stages()
                .evaluator()
                .accept(Stream.concat(bad.stream(), Stream.of(good.replace("address", "neighbour")))
                        .toList());

        assertThat(letters).isEqualTo(bad.size());
        assertThat(rig.published(Topic.DEAD_LETTERS))
                .extracting(
                        letter -> Json.read(letter.value(), DeadLetter.class).value())
                .isEqualTo(bad);
        assertThat(rig.findings()).extracting(OpenFinding::name).containsOnly("address", "neighbour");
    }
}
