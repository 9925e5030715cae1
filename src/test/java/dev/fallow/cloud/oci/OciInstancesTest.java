package dev.fallow.cloud.oci;

import static dev.fallow.testing.OciRig.FLEX;
import static dev.fallow.testing.OciRig.policy;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import dev.fallow.cloud.Changes;
import dev.fallow.cloud.Cloud;
import dev.fallow.config.CloudAccounts;
import dev.fallow.demo.sandbox.PretendAgent;
import dev.fallow.demo.sandbox.Reply;
import dev.fallow.demo.sandbox.Workload;
import dev.fallow.demo.sandbox.oci.OciCompartment;
import dev.fallow.demo.sandbox.oci.OciObject;
import dev.fallow.finance.pricing.Prices;
import dev.fallow.model.Span;
import dev.fallow.model.finding.Intent;
import dev.fallow.model.finding.Status;
import dev.fallow.model.finding.Verdict;
import dev.fallow.model.money.Exchange;
import dev.fallow.model.resource.Action;
import dev.fallow.model.resource.ActionPlan;
import dev.fallow.model.resource.Adjustment;
import dev.fallow.model.resource.OwnerHint;
import dev.fallow.model.resource.Resource;
import dev.fallow.model.resource.ResourceRef;
import dev.fallow.model.resource.Step;
import dev.fallow.model.resource.Volume;
import dev.fallow.model.telemetry.Metric;
import dev.fallow.model.telemetry.MetricHistory;
import dev.fallow.model.telemetry.TimeSeries;
import dev.fallow.testing.OciRig;
import dev.fallow.testing.Rig;
import dev.fallow.testing.TestKinds;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class OciInstancesTest {
    private static final String STOP_IDLE = policy("oci.instance, oci.instance-pool", "idle: {for: 2h}", "stop");

    @AutoClose
    private final OciRig tenancy = new OciRig();

    private final Rig rig = tenancy.rig;
    private final OciCompartment lab = tenancy.lab;

    @Test
    void aSlowShutdownIsWaitedForAndNeverForced() {
        OciObject slow = lab.instance("slow", FLEX);
        List<String> actions = new CopyOnWriteArrayList<>();
        rig.traffic().always("^POST .*/instances/", (request, service) -> {
            actions.add(request.parameter("action"));
            return service.get();
        });
        tenancy.oci.workTakes(Duration.ofMinutes(25));
        rig.start(STOP_IDLE);
        rig.run(Duration.ofMinutes(40), Duration.ofMinutes(10));

        assertThat(actions).containsExactly("SOFTSTOP");
        assertThat(tenancy.actions(slow)).containsExactly("action.started", "action.succeeded");
    }

    @Test
    void workOfMoreThanThirtyDaysAgoIsReadFromHourlyPoints() {
        Instant ended = rig.now().minus(Duration.ofDays(32));
        Resource machine = tenancy.read(
                TestKinds.OCI_INSTANCE, lab.instance("monthly", FLEX).doing(Workload.BUSY.until(ended, Workload.IDLE)));
        Span past = new Span(rig.now().minus(Duration.ofDays(35)), rig.now());

        TimeSeries cpu = tenancy.connect()
                .cloud()
                .measure(List.of(machine), past)
                .history(machine.key())
                .orElseThrow()
                .of(Metric.CPU);

        // The last slot has only just begun, and OCI dates a point by its end.
        assertThat(Arrays.copyOf(cpu.values(), cpu.values().length - 1)).doesNotContain(Float.NaN);
        assertThat(cpu.at(TimeSeries.slotOf(ended) - 5)).isGreaterThan(10);
        assertThat(cpu.at(TimeSeries.slotOf(ended) + 5)).isLessThan(2);
    }

    @Test
    void aShapeThatBillsWhileStoppedIsReportedWithItsRemedyAndLeftAlone() {
        OciObject running = lab.instance("running", "VM.DenseIO2.8");
        OciObject stopped = lab.instance("stopped", "VM.DenseIO2.8").becomes("STOPPED");
        lab.instance("paused", FLEX).becomes("STOPPED");
        rig.start(STOP_IDLE);

        assertThat(rig.findings())
                .containsExactlyInAnyOrder(tenancy.finding(running), tenancy.finding(stopped))
                .allMatch(finding ->
                        finding.status() == Status.HELD && finding.reason().contains("terminate it"));
        assertThat(tenancy.changes()).isEmpty();
    }

    @Test
    void whatCannotBeStoppedIsHeldAndWhatCannotBeMeasuredIsUnknown() {
        lab.instance("preemptible", FLEX).set("/preemptibleInstanceConfig/preemptionAction/type", "TERMINATE");
        lab.instance("node", FLEX).set("/systemTags/orcl-containerengine/NodePool", "pool");
        lab.instance("reserved", FLEX).set("/capacityReservationId", "ocid1.capacityreservation.oc1..one");
        lab.instance("gpu", "VM.GPU.A10.1");
        lab.instance("silent", FLEX).doing(Workload.SILENT);
        lab.instance("downloading", FLEX).doing(Workload.steady(0.4, 5_000));
        lab.pool("kept", FLEX, 1).members().get(0).tag("fallow-keep", "true");
        lab.pool("half-seen", FLEX, 2).members().get(0).doing(Workload.SILENT);
        lab.child("deep").child("deeper").in("us-ashburn-1").instance("far", FLEX);
        tenancy.configure();

        Map<String, String> statuses = rig.scan(STOP_IDLE).statuses();
        Function<String, Set<String>> named =
                status -> Maps.filterValues(statuses, status::equals).keySet();
        assertThat(named.apply("held"))
                .containsOnly("preemptible", "node", "reserved", "kept", "kept-1", "half-seen-2");
        assertThat(named.apply("unknown")).containsOnly("gpu", "silent", "half-seen", "half-seen-1");
        assertThat(named.apply("due")).containsOnly("far");
    }

    @Test
    void aStartWithNoCapacityFailsWithItsCauseAndIsNotSentAgainAtOnce() {
        OciObject instance = lab.instance("vm", FLEX);
        rig.start(policy("oci.instance", "running: {for: 0s}", "stop"));
        tenancy.finish();
        rig.traffic()
                .always(
                        "^POST .*/instances/",
                        (request, service) -> Reply.ociError(500, "InternalError", "Out of host capacity."));

        rig.fallow("undo", instance.id()).done();
        rig.run(Duration.ofSeconds(50), Duration.ofSeconds(5));

        assertThat(tenancy.changes()).hasSize(2);
        assertThat(rig.audit("action.failed")).singleElement().asString().contains("Out of host capacity");
    }

    @Test
    void sixtyStopsGetThroughThrottlingInOnePass() {
        List<OciObject> instances = IntStream.range(0, 60)
                .mapToObj(number -> lab.instance("vm" + number, FLEX))
                .toList();
        rig.traffic()
                .times(
                        15,
                        "^POST .*/instances/",
                        (request, service) -> Reply.ociError(429, "TooManyRequests", "Slow down."));
        rig.useSeveralActuators();
        rig.start(policy("oci.instance", "running: {for: 0s}", "stop"));
        rig.run(Duration.ofSeconds(16), Duration.ofSeconds(4));

        assertThat(instances).extracting(OciObject::state).containsOnly("STOPPED");
        assertThat(rig.audit("action.succeeded")).hasSize(60);
        assertThat(tenancy.changes()).hasSize(75);
    }

    @Test
    void twoThousandInstancesInTenCompartmentsNeedThirtyMetricCallsForADay() {
        for (int team = 0; team < 10; team++) {
            OciCompartment compartment = lab.child("team" + team);
            IntStream.range(0, 200).forEach(number -> compartment.instance("vm" + number, FLEX));
        }
        Cloud cloud = tenancy.connect().cloud();
        List<Resource> resources = cloud.list(Set.of(TestKinds.OCI_INSTANCE)).resources();
        Instant from = MetricHistory.reach(Duration.ofDays(1), rig.now()).truncatedTo(ChronoUnit.HOURS);
        Cloud.Measurements measured = cloud.measure(resources, new Span(from, rig.now()));

        assertThat(rig.traffic().matching("summarizeMetricsData")).hasSize(30);
        assertThat(resources.stream().flatMap(one -> measured.history(one.key()).stream()))
                .hasSize(2_000)
                .allSatisfy(history -> assertThat(history.of(Metric.NETWORK).at(TimeSeries.slotOf(from)))
                        .isBetween(9f, 15f));
    }

    @Test
    void aReplyThatWouldBeTooLargeIsAskedForByName() {
        IntStream.range(0, 60).forEach(number -> lab.notebook("notes" + number, FLEX));
        rig.traffic().times(1, "summarize", (request, service) -> Reply.ociError(400, "LimitExceeded", "Too large."));

        assertThat(rig.scan(policy("oci.notebook", "idle: {for: 1h}", "stop"))
                        .statuses()
                        .values())
                .hasSize(60)
                .containsOnly("due");
        assertThat(rig.traffic().matching("summarize")).hasSize(3);
    }

    @Test
    void aCounterThatAStartResetIsNeverNegative() {
        Resource instance = tenancy.read(TestKinds.OCI_INSTANCE, lab.instance("vm", FLEX));
        Instant from = rig.now().minusSeconds(600);
        List<Double> counter = List.of(9e12, 9e12 + 37_500, 75_000.0);
        rig.traffic()
                .always(
                        "summarize",
                        (request, service) -> Reply.ok(List.of(Map.of(
                                "dimensions",
                                Map.of("resourceId", instance.id()),
                                "aggregatedDatapoints",
                                IntStream.range(0, 3)
                                        .mapToObj(i -> Map.of(
                                                "timestamp",
                                                from.plusSeconds(300L * i).toString(),
                                                "value",
                                                counter.get(i)))
                                        .toList()))));

        assertThat(tenancy.connect()
                        .cloud()
                        .measure(List.of(instance), new Span(from, rig.now()))
                        .history(instance.key())
                        .orElseThrow()
                        .of(Metric.NETWORK)
                        .values())
                .containsExactly(2f, 4f, Float.NaN);
    }

    @Test
    void theOwnerIsATagThenTheCreatorThenTheCompartments() {
        String creator = "/definedTags/Oracle-Tags/CreatedBy";
        OciCompartment owned = lab.child("owned");
        owned.itself().tag("Owner", "lead@example.com");

        assertThat(List.of(
                        owned.instance("a", FLEX).set("/definedTags/Operations/Owner", "ann@example.com"),
                        owned.child("inner").instance("b", FLEX).set(creator, "default/pipeline"),
                        lab.instance("c", FLEX).set(creator, "oracleidentitycloudservice/bob@example.com"),
                        lab.instance("d", FLEX).set(creator, "pipeline")))
                .extracting(thing ->
                        tenancy.rig.configuration().owners().of(tenancy.read(TestKinds.OCI_INSTANCE, thing)).stream()
                                .findFirst()
                                .map(OwnerHint::value)
                                .orElse(null))
                .containsExactly("ann@example.com", "lead@example.com", "bob@example.com", null);
    }

    @Test
    void anAttachedVolumeIsGrownAndReadBack() {
        OciObject instance = lab.instance("vm", FLEX);
        OciObject data = lab.child("storage").volume("data", 100);
        lab.attach(data, instance);
        CloudAccounts.Connection connection = tenancy.connect();
        Changes changes = connection.changes();
        Cloud.Reading reading = connection
                .cloud()
                .reader()
                .read(TestKinds.OCI_INSTANCE, instance.id())
                .orElseThrow();
        Volume volume = Iterables.getOnlyElement(new Prices(connection.cloud().prices(), Map.of(), Exchange.DOLLARS)
                .priced(reading.resource(), rig.now())
                .capacity()
                .volumes());
        assertThat(volume)
                .extracting(Volume::id, Volume::device, Volume::sizeGb, Volume::fixed)
                .containsExactly(data.id(), "oraclevdb", 100L, null);
        assertThat(volume.costAt(200).orElseThrow()).hasToString("8.50 USD");

        Verdict verdict = Verdict.restoring(
                "p",
                "",
                Action.GROW_DISK,
                List.of(),
                ActionPlan.restoring(List.of(new Adjustment(data.id(), 100, 150)), null));
        Intent intent = new Intent(
                "i",
                "f",
                ResourceRef.of(reading.resource()),
                verdict,
                Intent.State.QUEUED,
                rig.now(),
                null,
                "",
                null,
                null,
                null);
        Step step = Iterables.getOnlyElement(changes.plan(intent, reading, rig.now()));
        assertThat(changes.effect(step.bare(), intent)).isEqualTo(Changes.Effect.ABSENT);
        assertThat(changes.send(TestKinds.OCI_INSTANCE, step)).isInstanceOf(Changes.Reply.Finished.class);
        assertThat(changes.effect(step.bare(), intent)).isEqualTo(Changes.Effect.UNDER_WAY);
        rig.skip(Duration.ofSeconds(5));
        assertThat(changes.effect(step.bare(), intent)).isEqualTo(Changes.Effect.REACHED);
        assertThat(data.at("/sizeInGBs").asInt()).isEqualTo(150);
        assertThat(changes.send(TestKinds.OCI_INSTANCE, step).toString()).contains("NoEtagMatch");
    }

    @Test
    void whatHoldsOneOfAPoolsInstancesHoldsThePool() {
        OciObject exempt = lab.pool("licence", FLEX, 2);
        OciObject imaging = lab.pool("imaging", FLEX, 2);
        imaging.members().get(0).becomes("CREATING_IMAGE");
        OciObject busy = lab.pool("busy", FLEX, 2);
        OciObject idle = lab.pool("idle", FLEX, 2);
        tenancy.rig.start(
                OciRig.policy("oci.instance-pool", "idle: {for: 2h}", "stop").replace("grace: 0s", "grace: 5m"),
                "exemptions: [{scope: {names: [licence-1]}}]\n");
        String member = busy.members().get(0).id();
        tenancy.rig.skip(Duration.ofMinutes(1));
        assertThat(tenancy.rig
                        .stages()
                        .agentEndpoint()
                        .report(
                                tenancy.rig
                                        .fallow("agent", "token", member)
                                        .done()
                                        .strip(),
                                member,
                                new PretendAgent()
                                        .kernel(time -> true)
                                        .report(tenancy.rig.now())
                                        .toString())
                        .status())
                .isEqualTo(202);
        tenancy.finish();
        assertThat(Stream.of(exempt, imaging, busy, idle).map(OciObject::state))
                .containsExactly("RUNNING", "RUNNING", "RUNNING", "STOPPED");
    }

    @Test
    void anExceptionOrExemptionReachesInnerCompartmentsAndTakesOcids() {
        lab.child("prod").child("db").instance("excepted", FLEX);
        OciCompartment legal = lab.child("legal");
        legal.child("archive").instance("exempt", FLEX);
        OciObject byId = lab.instance("by-id", FLEX);
        lab.instance("idle", FLEX);
        assertThat(tenancy.rig
                        .scan(
                                OciRig.policy("oci.instance", "idle: {for: 2h}", "stop")
                                        .replace("scope: all", "scope: {except: {groups: [prod]}}"),
                                "exemptions: [{scope: {groups: "
                                        + legal.itself().id() + "}}, {scope: {names: " + byId.id() + "}}]\n")
                        .statuses())
                .isEqualTo(Map.of("exempt", "held", "by-id", "held", "idle", "due"));
    }

    @Test
    void aPointCountsForTheFiveMinutesBeforeItsTime() {
        Instant busy = rig.now().minus(Duration.ofMinutes(30));
        Resource instance = tenancy.read(
                TestKinds.OCI_INSTANCE,
                tenancy.lab.instance("instance", FLEX).doing(Workload.IDLE.except(busy::equals, Workload.BUSY)));

        TimeSeries cpu = tenancy.connect()
                .cloud()
                .measure(List.of(instance), new Span(busy.minus(Duration.ofHours(1)), rig.now()))
                .history(instance.key())
                .orElseThrow()
                .of(Metric.CPU);

        assertThat(LongStream.range(cpu.firstSlot(), cpu.endSlot()).filter(slot -> cpu.at(slot) > 10))
                .containsExactly(TimeSeries.slotOf(busy));
    }
}
