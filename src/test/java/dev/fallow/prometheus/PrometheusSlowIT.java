package dev.fallow.prometheus;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.base.Splitter;
import dev.fallow.config.Configuration;
import dev.fallow.demo.sandbox.azure.AzureObject;
import dev.fallow.model.Span;
import dev.fallow.model.telemetry.Metric;
import dev.fallow.model.telemetry.MetricHistory;
import dev.fallow.model.telemetry.TimeSeries;
import dev.fallow.testing.Needs;
import dev.fallow.testing.Policies;
import dev.fallow.testing.Program;
import dev.fallow.testing.Rig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The shipped queries, on a real Prometheus and a real node_exporter. */
class PrometheusSlowIT {
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    @TempDir
    Path folder;

    @BeforeEach
    void needsThePrograms() {
        Stream.of("prometheus", "promtool", "prometheus-node-exporter")
                .forEach(program -> Needs.that(
                        Splitter.on(':')
                                .splitToStream(System.getenv("PATH"))
                                .anyMatch(path -> Files.isExecutable(Path.of(path, program))),
                        program));
    }

    private Program prometheus(int port, String configuration) throws IOException {
        Files.writeString(folder.resolve("prometheus.yml"), configuration);
        Program server = Program.ofShell(
                folder,
                Map.of(),
                "prometheus --config.file=prometheus.yml --storage.tsdb.path=tsdb --web.listen-address=127.0.0.1:"
                        + port);
        await().atMost(PATIENCE)
                .until(() -> !server.isAlive() || server.output().contains("ready to receive web requests"));
        assertThat(server.isAlive()).as(server.output()).isTrue();
        return server;
    }

    private static PrometheusApi api(Map<String, String> environment) {
        return new PrometheusApi(
                Configuration.read(null, environment).prometheus().orElseThrow());
    }

    @Test
    void theShippedQueriesReadARealNodeExporter() throws Exception {
        int exporterPort = Program.freePort();
        int port = Program.freePort();
        Machine machine = new Machine("vm", "vm", List.of("/subscriptions/s/vm"), List.of(), true);
        try (Program exporter = Program.ofShell(
                        folder,
                        Map.of(),
                        "prometheus-node-exporter --web.listen-address=127.0.0.1:" + exporterPort
                                + " --collector.disable-defaults --collector.cpu --collector.meminfo --collector.netdev --collector.netdev.device-exclude=none --collector.filesystem --collector.filesystem.fs-types-exclude='^(proc|sysfs)$'");
                // The tests' machine may have no disk or network card of the usual sort, so the ones that it has stand
                // in.
                Program server = prometheus(port, """
                        scrape_configs:
                          - job_name: node
                            scrape_interval: 1s
                            static_configs: [{targets: ["127.0.0.1:%d"], labels: {resource_id: /subscriptions/S/VM}}]
                            metric_relabel_configs:
                              - {source_labels: [mountpoint], regex: /, target_label: fstype, replacement: ext4}
                              - {source_labels: [device], regex: lo, target_label: device, replacement: eth9}
                        """.formatted(exporterPort))) {
            PrometheusApi api = api(Map.of("FALLOW_PROMETHEUS_URL", "http://127.0.0.1:" + port));
            await().atMost(PATIENCE).pollInterval(Duration.ofSeconds(1)).untilAsserted(() -> {
                Instant now = Instant.now();
                Readings readings = new Readings(api, new Span(now.minus(Duration.ofHours(1)), now), true);
                MetricHistory history = readings.of(machine);
                long slot = TimeSeries.slotOf(now);
                assertThat(history.series())
                        .as(exporter.output() + server.output())
                        .containsOnlyKeys(Metric.CPU, Metric.MEMORY, Metric.NETWORK);
                assertThat(history.of(Metric.CPU).at(slot)).isBetween(0.001f, 100f);
                assertThat(history.of(Metric.MEMORY).at(slot)).isStrictlyBetween(0f, 100f);
                assertThat(history.of(Metric.NETWORK).at(slot)).isPositive();
                assertThat(readings.disks(machine, now).orElseThrow().mounts())
                        .filteredOn(mount -> mount.path().equals("/"))
                        .singleElement()
                        .satisfies(root -> {
                            assertThat(root.sizeGb())
                                    .isCloseTo(
                                            Files.getFileStore(Path.of("/")).getTotalSpace() / (double) (1L << 30),
                                            org.assertj.core.data.Percentage.withPercentage(1));
                            assertThat(root.freeGb()).isBetween(0.0, root.sizeGb());
                        });
            });

            PrometheusApi misspelt = api(Map.of(
                    "FALLOW_PROMETHEUS_URL", "http://127.0.0.1:" + port, "FALLOW_PROMETHEUS_QUERIES_CPU", "sum(("));
            org.assertj.core.api.Assertions.assertThatThrownBy(() ->
                            misspelt.read(Query.CPU, new Span(Instant.now().minusSeconds(3_600), Instant.now())))
                    .hasMessageContaining("the cpu query with HTTP 400")
                    .hasMessageContaining("parse error");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "max by (resource_id) (DCGM_FI_DEV_GPU_UTIL)"})
    void aBurstOfOneMinuteOnOneGpuKeepsAMachineRunning(String ownQuery) throws Exception {
        try (Rig rig = new Rig()) {
            AzureObject idle = rig.group().vm("idle", "Standard_NC12s_v3");
            AzureObject bursty = rig.group().vm("bursty", "Standard_NC12s_v3");
            StringBuilder samples = new StringBuilder();
            for (AzureObject machine : List.of(idle, bursty)) {
                for (int gpu = 0; gpu < 2; gpu++) {
                    for (int minute = -200; minute <= 100; minute++) {
                        boolean burst = machine.equals(bursty) && gpu == 1 && minute == -13;
                        samples.append("DCGM_FI_DEV_GPU_UTIL{resource_id=\"%s\",gpu=\"%d\"} %d %d\n"
                                .formatted(
                                        machine.id(),
                                        gpu,
                                        burst ? 95 : 0,
                                        rig.now().getEpochSecond() + 60L * minute));
                    }
                }
            }
            Files.writeString(folder.resolve("samples.txt"), samples + "# EOF\n");
            try (Program backFill = Program.ofShell(
                    folder, Map.of(), "promtool tsdb create-blocks-from openmetrics samples.txt tsdb")) {
                backFill.outcome().done();
            }
            int port = Program.freePort();
            try (Program server = prometheus(port, "scrape_configs: []\n")) {
                rig.set("prometheus.url", "http://127.0.0.1:" + port)
                        .set("prometheus.queries.gpu", ownQuery)
                        .start(Policies.STOP_IDLE);
                rig.run(Policies.COURSE);
                assertThat(rig.changes()).as(server.output()).containsExactly("POST " + idle.id() + "/deallocate");
                assertThat(rig.fallow("explain", "bursty").done()).contains("GPU (Prometheus) was 95%");
            }
        }
    }
}
