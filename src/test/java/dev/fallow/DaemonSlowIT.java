package dev.fallow;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.fallow.demo.sandbox.Reply;
import dev.fallow.demo.sandbox.TestSandbox;
import dev.fallow.demo.sandbox.Workload;
import dev.fallow.demo.sandbox.azure.AzureObject;
import dev.fallow.demo.sandbox.azure.ResourceGroup;
import dev.fallow.demo.sandbox.azure.Workspace;
import dev.fallow.testing.Outcome;
import dev.fallow.testing.Policies;
import dev.fallow.testing.Program;
import dev.fallow.wire.Json;
import java.io.IOException;
import java.io.StringReader;
import java.net.InetAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.stream.Stream;
import okhttp3.tls.HandshakeCertificates;
import okhttp3.tls.HeldCertificate;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.subethamail.smtp.server.SMTPServer;
import org.subethamail.wiser.Wiser;

/** The packaged program, through the launcher, the real SDKs, Kafka and SQLite, in real time. */
class DaemonSlowIT {
    private static final Duration PATIENCE = Duration.ofSeconds(90);
    private static final Map<String, String> QUICK = Map.of(
            "FALLOW_PORT",
            "0",
            "FALLOW_POLL_INVENTORY",
            "1s",
            "FALLOW_POLL_METRICS",
            "5s",
            "FALLOW_JAVA_OPTIONS",
            "-XX:TieredStopAtLevel=1");

    @TempDir
    Path folder;

    @AutoClose
    private final TestSandbox sandbox = new TestSandbox(InstantSource.system(), InstantSource.system());

    private final ResourceGroup group = sandbox.azure().group("rg-work");

    @BeforeEach
    void configure() throws IOException {
        sandbox.writeConfiguration(folder, true);
        Files.writeString(
                folder.resolve("policies"),
                "policies:\n" + (Policies.STOP_IDLE + Policies.DELETE_ORPHANS).replace("30m", "3s")
                        + Policies.ALWAYS_AT_WORK);
    }

    @Test
    void stopsOnceAndDeletesAfterGraceThoughKilledInTheMiddleOfAnAction() throws Exception {
        AzureObject idle = group.vm("idle", "Standard_D4s_v5");
        AzureObject busy = group.vm("busy", "Standard_D4s_v5").doing(Workload.BUSY);
        AzureObject used = group.publicIp("used");
        group.networkInterface("nic", used);
        try (Program first = new Program(folder, QUICK, "run")) {
            // Azure receives the call, and the daemon dies before the reply arrives.
            sandbox.traffic().times(1, "/deallocate", (request, service) -> {
                Reply reply = service.get();
                first.kill();
                return reply;
            });
            assertThat(first.outcome().exit()).as(first.output()).isEqualTo(128 + 9);
        }
        assertThat(events("action.*")).containsExactly("action.started");

        AzureObject orphan = group.publicIp("orphan");
        try (Program second = new Program(folder, QUICK, "run")) {
            second.ready();
            await().atMost(PATIENCE).until(() -> events("action.succeeded").size() == 2);
            assertThat(second.stop().err()).doesNotContain("ERROR", "Exception");
        }

        assertThat(idle.power()).isEqualTo("deallocated");
        assertThat(busy.power()).isEqualTo("running");
        assertThat(orphan.exists()).isFalse();
        assertThat(sandbox.traffic().matching("^(DELETE|PUT) |/deallocate"))
                .containsExactly("POST " + idle.id() + "/deallocate", "DELETE " + orphan.id());
        assertThat(Duration.between(timeOf("notice.delivered", "orphan"), timeOf("action.started", "orphan")))
                .isGreaterThanOrEqualTo(Duration.ofSeconds(3));
        assertThat(fallow("audit", "verify").done()).contains("intact");
    }

    @Test
    void goesFromInitToAStopAMorningStartAndAnUndo(@TempDir Path home) throws Exception {
        AzureObject nightly = group.vm("nightly", "Standard_D4s_v5").tag("hours", "office");
        AzureObject idle = group.vm("idle", "Standard_D4s_v5");
        try (Program init = new Program(home, Map.of(), "init")) {
            assertThat(init.outcome().done()).contains("Wrote fallow.yaml");
        }
        // The sandbox's account takes the place of the az login that init assumes.
        Files.copy(folder.resolve("sandbox.pem"), home.resolve("sandbox.pem"));
        Files.writeString(
                home.resolve("fallow.yaml"),
                Files.readString(home.resolve("fallow.yaml")).replaceFirst("(?s)  azure:.*", "")
                        + Files.readString(folder.resolve("fallow.yaml")).replaceFirst("fallow:\n", ""));
        LocalTime opens = LocalTime.now(ZoneOffset.UTC).plusSeconds(110).truncatedTo(ChronoUnit.MINUTES);
        Files.writeString(home.resolve("policies/ours.yaml"), """
                schedules: {ours: {zone: UTC, open: Daily OPENS-CLOSES}}
                policies:
                  - {name: nights, kinds: [azure.vm], scope: {tags: {hours: office}}, when: {outside: ours}, action: stop, grace: 0s, mode: enforce}
                  - {name: idle, kinds: [azure.vm], scope: {names: [idle]}, when: {idle: {for: 2h}}, action: stop, grace: 3s, mode: enforce}
                """.replace("OPENS", opens.toString())
                .replace("CLOSES", opens.plusHours(8).toString()));

        try (Program daemon = new Program(home, QUICK, "run")) {
            daemon.ready();
            await().atMost(PATIENCE)
                    .until(() -> fallowIn(home, "audit", "list", "--event", "action.succeeded", "--format", "json")
                                    .json()
                                    .size()
                            >= 2);
            assertThat(fallowIn(home, "undo", "idle").done()).contains("will be started");
            await().atMost(PATIENCE.multipliedBy(2))
                    .pollInterval(Duration.ofSeconds(1))
                    .until(() -> sandbox.traffic().matching("/start$").size() == 2
                            && nightly.power().equals("running")
                            && idle.power().equals("running"));
            assertThat(daemon.stop().err()).doesNotContain("ERROR", "Exception");
        }
        assertThat(sandbox.traffic().matching("/deallocate$")).hasSize(2);
        assertThat(fallowIn(home, "audit", "verify").done()).contains("intact");
    }

    private static Outcome fallowIn(Path home, Object... arguments) throws Exception {
        try (Program command = new Program(home, QUICK, arguments)) {
            return command.outcome();
        }
    }

    @Test
    void mailsAnOwnerThroughARealSmtpServer() throws Exception {
        int port = Program.freePort();
        var smtp = Wiser.create(SMTPServer.port(port).bindAddress(InetAddress.getLoopbackAddress()));
        smtp.start();
        Files.writeString(
                folder.resolve("fallow.yaml"),
                "  mail: {host: 127.0.0.1, port: " + port + ", from: fallow@example.com}\n",
                StandardOpenOption.APPEND);
        AzureObject vm = group.vm("forgotten", "Standard_B2s").tag("owner", "not-in-slack@example.com");
        try (Program daemon = new Program(folder, QUICK, "run")) {
            daemon.ready();
            await().atMost(PATIENCE).until(() -> vm.power().equals("deallocated"));

            assertThat(smtp.getMessages().get(0).getEnvelopeReceiver()).isEqualTo("not-in-slack@example.com");
            assertThat(smtp.getMessages().get(0).getData()).asString(UTF_8).contains("forgotten");
        } finally {
            smtp.stop();
        }
    }

    @Test
    void aFloorLoweredUnderAJobComesBackAfterAKillAndAnOwnersChangeStays() throws Exception {
        String scale = "/properties/properties/scaleSettings/minNodeCount";
        AzureObject cluster = group.workspace("lab").cluster("gpu", "Standard_NC24ads_A100_v4", 3, 8);
        AzureObject changed = group.workspace("lab").cluster("changed", "Standard_B2s", 3, 8);
        Workspace.setJobs(cluster, 1);
        // The schedule is closed now, and an edit then opens it. The edit replaces waiting for hours.
        IntFunction<String> opening = hoursAhead -> {
            LocalTime from =
                    LocalTime.now(ZoneOffset.UTC).truncatedTo(ChronoUnit.HOURS).plusHours(hoursAhead);
            return "policies: [{name: floor, kinds: [azure.ml-cluster], scope: all, when: {outside: s}, action: {scale: {to: 0}}, mode: enforce}]\n"
                    + "schedules: {s: {zone: UTC, open: Daily " + from + "-" + from.plusHours(3) + "}}";
        };
        Files.writeString(folder.resolve("policies"), opening.apply(6));
        try (Program evening = new Program(folder, QUICK, "run")) {
            evening.ready();
            await().atMost(PATIENCE).until(() -> events("action.succeeded").size() == 2);
        }
        assertThat(cluster.at(scale).asInt()).isZero();
        assertThat(cluster.at("/properties/properties/nodeStateCounts/runningNodeCount")
                        .asInt())
                .isOne();
        Workspace.setJobs(cluster, 0);
        changed.set(scale, 1);

        Files.writeString(folder.resolve("policies"), opening.apply(0));
        try (Program morning = new Program(folder, QUICK, "run")) {
            morning.ready();
            await().atMost(PATIENCE).until(() -> events("restore.ended").size() == 2);
        }
        assertThat(List.of(cluster.at(scale).asInt(), changed.at(scale).asInt()))
                .containsExactly(3, 1);
    }

    @Test
    void servesHealthEventsAndAgentsSetsBadRecordsAsideAndRefusesASecondDaemon() throws Exception {
        var certificate = new HeldCertificate.Builder()
                .addSubjectAlternativeName("127.0.0.1")
                .build();
        Path pem = Files.writeString(folder.resolve("agents.pem"), certificate.certificatePem());
        Files.writeString(folder.resolve("agents.key"), certificate.privateKeyPkcs8Pem());
        int agentsPort = Program.freePort();
        Files.writeString(
                folder.resolve("fallow.yaml"),
                "  agents: {listen: 127.0.0.1, port: " + agentsPort + ", certificate: agents.pem, key: agents.key}\n",
                StandardOpenOption.APPEND);
        AzureObject vm = group.vm("vm", "Standard_B2s").doing(Workload.BUSY);
        try (Program daemon = new Program(folder, QUICK, "run")) {
            String address = daemon.ready();
            try (Program second = new Program(folder, QUICK, "run")) {
                assertThat(second.outcome().refusal()).contains("another daemon is already running");
            }
            Properties kafka = new Properties();
            kafka.load(new StringReader(Files.readString(folder.resolve("data/kafka/client.properties"))));
            try (var producer = new KafkaProducer<>(kafka, new StringSerializer(), new StringSerializer())) {
                for (String value :
                        Arrays.asList("not json", "{\"version\":1,\"type\":\"sighting\",\"signal\":{}}", null)) {
                    producer.send(new ProducerRecord<>("fallow.signals", "key", value))
                            .get();
                }
                producer.send(new ProducerRecord<>("fallow.signals", "key", "[]"))
                        .get();
            }
            AzureObject orphan = group.natGateway("orphan");

            await().atMost(PATIENCE).until(() -> !orphan.exists());
            assertThat(read(kafka, "fallow.dead-letters", letters -> letters.size() == 4))
                    .extracting(letter -> letter.path("value").asText())
                    .contains("not json", "[]");
            Predicate<JsonNode> succeeded = event -> event.path("type").asText().equals("dev.fallow.action.succeeded");
            assertThat(read(kafka, "fallow.events", events -> events.stream().anyMatch(succeeded)))
                    .filteredOn(succeeded)
                    .singleElement()
                    .satisfies(event -> {
                        assertThat(event.path("specversion").asText()).isEqualTo("1.0");
                        assertThat(event.path("subject").asText()).isEqualTo(orphan.id());
                        assertThat(event.at("/data/detail/monthlySaving/amount").asDouble())
                                .isEqualTo(32.85);
                    });
            for (String url : List.of(address, "https://127.0.0.1:" + agentsPort)) {
                ProcessBuilder agent =
                        new ProcessBuilder("deploy/agent/fallow-agent", "--once").redirectErrorStream(true);
                agent.environment().remove("JUPYTER_URL");
                agent.environment()
                        .putAll(Map.of(
                                "FALLOW_URL",
                                url,
                                "FALLOW_RESOURCE",
                                vm.id(),
                                "FALLOW_CA_FILE",
                                pem.toString(),
                                "FALLOW_TOKEN",
                                fallow("agent", "token", "vm").done().strip()));
                assertThat(agent.start().getInputStream()).isEmpty();
            }
            await().atMost(PATIENCE).until(() -> fallow("explain", "vm").out().contains("Its agent last reported"));
            HttpClient trusting = HttpClient.newBuilder()
                    .sslContext(new HandshakeCertificates.Builder()
                            .addTrustedCertificate(certificate.certificate())
                            .build()
                            .sslContext())
                    .build();
            assertThat(trusting.send(
                                    HttpRequest.newBuilder(URI.create("https://127.0.0.1:" + agentsPort + "/q/metrics"))
                                            .build(),
                                    HttpResponse.BodyHandlers.discarding())
                            .statusCode())
                    .isEqualTo(404);
            assertThat(get(address + "/q/health/live").statusCode()).isEqualTo(200);
            assertThat(get(address + "/q/health/ready").statusCode()).isEqualTo(200);
            await().atMost(PATIENCE)
                    .untilAsserted(() -> assertThat(get(address + "/q/metrics").body())
                            .contains("fallow_dead_letters_total 4.0")
                            .containsPattern("fallow_actions\\{policy=\"orphans\",state=\"succeeded\",?} 1.0")
                            .doesNotContain("rg-work"));
        }
    }

    private Outcome fallow(Object... arguments) {
        return Outcome.fallow(Stream.concat(Stream.of(arguments), Stream.of("--config", folder.resolve("fallow.yaml")))
                .toArray());
    }

    private List<String> events(String pattern) {
        return fallow("audit", "list", "--event", pattern, "--format", "json")
                .json()
                .valueStream()
                .map(entry -> entry.path("event").asText())
                .toList();
    }

    private Instant timeOf(String event, String resource) {
        return Instant.parse(fallow("audit", "list", "--event", event, "--resource", resource, "--format", "json")
                .json()
                .at("/0/at")
                .asText());
    }

    private static List<JsonNode> read(Properties kafka, String topic, Predicate<List<JsonNode>> enough) {
        List<JsonNode> values = new ArrayList<>();
        try (var consumer = new KafkaConsumer<>(kafka, new StringDeserializer(), new StringDeserializer())) {
            consumer.assign(List.of(new TopicPartition(topic, 0)));
            consumer.seekToBeginning(List.of());
            await().atMost(PATIENCE).pollInSameThread().until(() -> {
                consumer.poll(Duration.ofMillis(200))
                        .forEach(record -> values.add(Json.read(record.value(), JsonNode.class)));
                return enough.test(values);
            });
        }
        return values;
    }

    private static HttpResponse<String> get(String url) throws Exception {
        return HttpClient.newHttpClient()
                .send(HttpRequest.newBuilder(URI.create(url)).build(), HttpResponse.BodyHandlers.ofString());
    }
}
