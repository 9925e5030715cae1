package dev.fallow.scenarios;

import static dev.fallow.testing.Policies.COURSE;
import static dev.fallow.testing.Policies.STOP_IDLE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.fallow.demo.sandbox.Reply;
import dev.fallow.demo.sandbox.Workload;
import dev.fallow.demo.sandbox.azure.AzureObject;
import dev.fallow.demo.sandbox.oci.OciObject;
import dev.fallow.model.Words;
import dev.fallow.model.finding.Status;
import dev.fallow.model.telemetry.MetricHistory;
import dev.fallow.model.telemetry.PrometheusHistory;
import dev.fallow.requests.OpenFinding;
import dev.fallow.testing.OciRig;
import dev.fallow.testing.Outcome;
import dev.fallow.testing.PretendPrometheus;
import dev.fallow.testing.Rig;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code PrometheusSlowIT} runs the shipped queries on a real server. */
class PrometheusTest {
    private static final String GPU = "DCGM_FI_DEV_GPU_UTIL";
    private static final String GPU_SIZE = "Standard_NC6s_v3";

    @AutoClose
    private final PretendPrometheus prometheus = new PretendPrometheus();

    @AutoClose
    private final Rig rig = new Rig().set("prometheus.url", prometheus.url());

    private final AzureObject trainer = rig.group().vm("trainer", GPU_SIZE);

    private void measure(String metric, AzureObject machine, ToDoubleFunction<Instant> value) {
        prometheus.add(metric, Map.of("resource_id", machine.id()), value);
    }

    private String explained(AzureObject machine) {
        return rig.fallow("explain", machine.id()).done();
    }

    @Test
    void aGpuMachineIsStoppedOnlyWherePrometheusShowsItsGpuIdle() {
        AzureObject busy = rig.group().vm("busy", GPU_SIZE);
        AzureObject unseen = rig.group().vm("unseen", GPU_SIZE);
        measure(GPU, trainer, at -> 0);
        measure(GPU, busy, at -> 0);
        measure(GPU, busy, at -> 90);
        measure("node_cpu", unseen, at -> 1);
        rig.start(STOP_IDLE);
        rig.run(COURSE);

        assertThat(rig.changes()).containsExactly("POST " + trainer.id() + "/deallocate");
        assertThat(explained(busy)).contains("GPU (Prometheus) was 90%");
        assertThat(rig.finding(unseen).status()).isEqualTo(Status.UNKNOWN);
        assertThat(rig.fallow("doctor").out())
                .contains("It measures 2 of 2 running machines, and the GPU of 1", "idleness is unknown for unseen\n");
    }

    @Test
    void aScaleSetIsJudgedByItsBusiestMachineAndOneSilentMachineIsAGap() {
        rig.skip(Duration.between(rig.now(), Instant.now()));
        Instant lately = rig.now().minus(Duration.ofMinutes(90));
        Map.<String, ToDoubleFunction<Instant>>of(
                        "quiet", at -> 0,
                        "one-busy", at -> 90,
                        "one-fell-silent", at -> at.isBefore(lately) ? 0 : Double.NaN,
                        "one-unseen", at -> Double.NaN)
                .forEach((name, second) -> {
                    AzureObject set = rig.group().scaleSet(name, GPU_SIZE, 2);
                    measure(GPU, rig.group().machineOf(set, 0), at -> 0);
                    measure(GPU, rig.group().machineOf(set, 1), second);
                });
        String policy = OciRig.policy(
                "azure.scale-set", "idle: {for: 2h}", "{scale: {to: 0, disposable: true}}, restore: false");

        assertThat(rig.scan(policy).statuses())
                .isEqualTo(Map.of("quiet", "due", "one-fell-silent", "unknown", "one-unseen", "unknown"));
        rig.start(policy);
        rig.run(COURSE);
        assertThat(rig.changes()).singleElement().asString().endsWith("/quiet");
    }

    @Test
    void anOciPoolIsNotStoppedWhilePrometheusShowsWorkOnOneOfItsInstances() {
        try (OciRig tenancy = new OciRig()) {
            OciObject quiet = tenancy.lab.pool("quiet", OciRig.FLEX, 2);
            OciObject busy = tenancy.lab.pool("busy", OciRig.FLEX, 2);
            prometheus.add(
                    "node_cpu", Map.of("resource_id", busy.members().get(1).id()), at -> 60);
            tenancy.rig.set("prometheus.url", prometheus.url());
            tenancy.rig.start(OciRig.policy("oci.instance-pool", "idle: {for: 2h}", "stop"));
            tenancy.finish();
            assertThat(tenancy.changes()).singleElement().asString().contains(quiet.id());
        }
    }

    @Test
    void workThatOnlyPrometheusSeesWinsAndTheCloudDoesNotFillItsGaps() {
        AzureObject working = rig.group().vm("working", "Standard_B2s");
        AzureObject patchy = rig.group().vm("patchy", "Standard_B2s");
        AzureObject other = rig.group().vm("other", "Standard_B2s");
        measure("node_cpu", working, at -> 60);
        measure("node_cpu", patchy, at -> at.getEpochSecond() % 7_200 < 3_600 ? 1 : Double.NaN);
        rig.start(STOP_IDLE);
        rig.run(COURSE);

        assertThat(rig.changes()).containsExactly("POST " + other.id() + "/deallocate");
        assertThat(rig.finding(patchy).reason()).startsWith("The CPU (Prometheus) data");
    }

    @ParameterizedTest
    @ValueSource(strings = {"work", "silence", "an error", "a partial answer", "a sign-in page"})
    void theFreshCheckAsksPrometheusAgain(String news) {
        AtomicReference<Double> gpu = new AtomicReference<>(0.0);
        measure(GPU, trainer, at -> gpu.get());
        rig.start(STOP_IDLE);
        rig.runUntilQueued();
        switch (news) {
            case "work" -> gpu.set(80.0);
            case "silence" -> gpu.set(Double.NaN);
            case "an error" -> prometheus.fail(any -> Reply.empty(503));
            case "a partial answer" ->
                prometheus.fail(
                        reply -> reply.edited(json -> json.putArray("warnings").add("a store is down")));
            default -> prometheus.fail(any -> new Reply(200, Map.of(), "<html>Sign in</html>"));
        }
        rig.act();
        assertThat(rig.actions(trainer)).containsExactly("action.cancelled");
    }

    @Test
    void anOutageIsToldAndHoldsOnlyTheMachinesThatPrometheusMeasures() {
        AzureObject measured = rig.group().vm("measured", "Standard_B2s");
        AzureObject other = rig.group().vm("other", "Standard_B2s");
        measure("node_cpu", measured, at -> 1);
        rig.start(STOP_IDLE);
        rig.run(Duration.ofMinutes(5));
        prometheus.fail(any -> Reply.empty(503));
        rig.run(COURSE);
        assertThat(rig.changes()).containsExactly("POST " + other.id() + "/deallocate");
        assertThat(rig.slack().sections())
                .filteredOn(text -> text.startsWith("Prometheus cannot be read"))
                .hasSize(1);

        rig.set("prometheus.url", "").restart();
        rig.run(COURSE);
        assertThat(rig.changes())
                .as("once it is taken out of the configuration")
                .contains("POST " + measured.id() + "/deallocate");
    }

    @Test
    void aScanJudgesByPrometheusAsTheDaemonDoes() {
        rig.skip(Duration.between(rig.now(), Instant.now()));
        measure(GPU, trainer, at -> 0);
        measure(GPU, rig.group().vm("busy-gpu", GPU_SIZE), at -> 90);
        measure("node_cpu", rig.group().vm("busy-cpu", "Standard_B2s"), at -> 60);
        rig.group().vm("unseen", GPU_SIZE);
        rig.group().vm("other", "Standard_B2s");
        Map<String, String> data = Map.of("resource_id", trainer.id(), "mountpoint", "/data");
        prometheus.add("node_filesystem_avail_bytes", data, at -> 1L << 30);
        prometheus.add("node_filesystem_size_bytes", data, at -> 100L << 30);

        Outcome scan = rig.scan(STOP_IDLE);
        assertThat(scan.statuses()).isEqualTo(Map.of("trainer", "due", "other", "due", "unseen", "unknown"));
        assertThat(scan.json().path("unseen").findValuesAsText("name")).containsExactly("unseen");
        assertThat(rig.scan(
                                "  - {name: full, kinds: [azure.vm], action: report, when: {disk-full: {free-below: 5GB}}}\n")
                        .out())
                .contains("/data has 1 GB free of 100");

        prometheus.fail(any -> Reply.empty(503));
        Outcome failed = rig.scan(STOP_IDLE);
        assertThat(failed.exit()).isEqualTo(1);
        assertThat(failed.statuses().values()).containsOnly("unknown");
        assertThat(failed.err()).contains("metrics from Prometheus");
    }

    @ParameterizedTest
    @ValueSource(strings = {"cloud", "store"})
    void aBacktestCountsTheWorkThatOnlyPrometheusShows(String source) {
        rig.skip(Duration.between(rig.now(), Instant.now()));
        measure(GPU, trainer, at -> 0);
        measure(GPU, rig.group().vm("busy-gpu", GPU_SIZE), at -> 90);
        measure("node_cpu", rig.group().vm("busy-cpu", "Standard_B2s"), at -> 60);
        rig.group().vm("unseen", GPU_SIZE);
        rig.group().vm("other", "Standard_B2s");
        rig.start(STOP_IDLE);
        // A later pass reads the older history. The first pass alone can leave too little for a stop.
        rig.run(Duration.ofMinutes(15));

        Outcome backtest = rig.fallow("backtest", "--source", source, "--format", "json");
        assertThat(backtest.json().path("stops").findValuesAsText("name")).containsOnly("trainer", "other");

        prometheus.fail(any -> Reply.empty(503));
        Outcome failed = rig.fallow("backtest", "--source", "cloud");
        assertThat(failed.exit()).isEqualTo(1);
        assertThat(failed.err()).contains("metrics from Prometheus");
    }

    @Test
    void aSizeMustAlsoSuitTheDemandThatOnlyPrometheusShows() {
        rig.skip(Duration.between(rig.now(), Instant.now()));
        Function<String, AzureObject> light =
                name -> rig.group().vm(name, "Standard_D8s_v5").doing(Workload.steady(20, 2_000));
        Instant peak = rig.now().minus(Duration.ofDays(5));
        measure("node_memory", light.apply("light"), at -> 20);
        measure(
                "node_memory",
                light.apply("hungry"),
                at -> Duration.between(peak, at).abs().toHours() < 1 ? 70 : 20);
        measure(GPU, light.apply("with-a-gpu"), at -> 90);
        String sizes =
                "  - {name: sizes, kinds: [azure.vm], scope: all, when: {oversized: {over: 7d}}, action: resize}\n";
        assertThat(rig.scan(sizes).statuses()).isEqualTo(Map.of("light", "due"));

        rig.start(sizes);
        rig.run(Duration.ofMinutes(15));
        assertThat(rig.findings()).extracting(OpenFinding::name).containsExactly("light");

        prometheus.fail(any -> Reply.empty(503));
        assertThat(rig.scan(sizes).statuses().values()).containsOnly("unknown");
    }

    @Test
    void aNameJoinsOnlyWhileItIsUnique() {
        rig.group().vm("twin", GPU_SIZE);
        rig.azure().group("rg-other").vm("twin", GPU_SIZE);
        Stream.of("TRAINER", "twin").forEach(name -> prometheus.add(GPU, Map.of("Hostname", name), at -> 0));
        rig.set("prometheus.label", "Hostname").start(STOP_IDLE);
        rig.run(COURSE);
        assertThat(rig.changes()).containsExactly("POST " + trainer.id() + "/deallocate");
    }

    @Test
    void theGpuAndMemoryCanBeConditions() {
        AzureObject unseen = rig.group().vm("unseen", GPU_SIZE);
        measure(GPU, trainer, at -> 12);
        measure("node_memory", trainer, at -> 30);
        rig.start(
                "  - {name: low, kinds: [azure.vm], action: report, when: {metric: [{name: gpu, below: 20, over: 1d}, {name: memory, above: 25, over: 1d}]}}\n");
        rig.run(Duration.ofMinutes(5));
        assertThat(rig.finding(trainer).status()).isEqualTo(Status.DUE);
        assertThat(rig.finding(unseen).status()).isEqualTo(Status.UNKNOWN);
    }

    @Test
    void aFullDiskIsFoundWithoutTheAgent() {
        Map<String, String> data = Map.of("resource_id", trainer.id(), "mountpoint", "/data");
        prometheus.add("node_filesystem_avail_bytes", data, at -> 1L << 30);
        prometheus.add("node_filesystem_size_bytes", data, at -> 100L << 30);
        rig.start("  - {name: full, kinds: [azure.vm], action: report, when: {disk-full: {free-below: 5GB}}}\n");
        rig.run(Duration.ofMinutes(5));
        assertThat(rig.finding(trainer).reason()).isEqualTo("/data has 1 GB free of 100");
    }

    @Test
    void azuresServiceGetsTheAccountsTokenForItsOwnAudience() {
        List<String> scopes = new CopyOnWriteArrayList<>();
        rig.traffic().always("/token", (request, service) -> {
            scopes.add(request.form().get("scope"));
            return service.get();
        });
        rig.set("prometheus.account", "sandbox").start(STOP_IDLE);
        rig.run(Duration.ofMinutes(5));
        assertThat(scopes)
                .filteredOn(scope -> scope.contains("https://prometheus.monitor.azure.com/.default"))
                .hasSize(1);
        assertThat(prometheus.authorizations()).singleElement().asString().matches("Bearer \\S+");
    }

    @Test
    void anOutageEndsAlsoForAMachineThatWasPoweredOffMeanwhile() {
        Instant poweredOff = rig.now().minus(Duration.ofHours(1));
        measure("node_cpu", trainer, at -> at.isBefore(poweredOff) ? 1 : Double.NaN);
        Supplier<MetricHistory> stored = () -> rig.store()
                .read(tables -> tables.history().coverage(PrometheusHistory.keyOf(Words.lower(trainer.id()))));
        rig.start(STOP_IDLE.replace("enforce", "observe"));
        rig.run(Duration.ofMinutes(5));
        prometheus.fail(any -> Reply.empty(503));
        trainer.power("stopped");
        rig.run(Duration.ofMinutes(30));
        assertThat(stored.get().failure()).contains("503");

        prometheus.fail(
                reply -> reply.edited(json -> json.withObjectProperty("data").putArray("result")));
        rig.run(Duration.ofMinutes(10));
        assertThat(stored.get().failure()).isNull();
    }
}
