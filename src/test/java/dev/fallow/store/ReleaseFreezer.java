package dev.fallow.store;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.fallow.config.BuildInfo;
import dev.fallow.daemon.JobLeases;
import dev.fallow.demo.sandbox.Reply;
import dev.fallow.demo.sandbox.Workload;
import dev.fallow.demo.sandbox.azure.AzureObject;
import dev.fallow.demo.sandbox.azure.LogsApi;
import dev.fallow.demo.sandbox.azure.ResourceGroup;
import dev.fallow.pipeline.wake.WakeGate;
import dev.fallow.requests.Sessions;
import dev.fallow.scenarios.events.Events;
import dev.fallow.testing.Agents;
import dev.fallow.testing.Endpoint;
import dev.fallow.testing.OciRig;
import dev.fallow.testing.Policies;
import dev.fallow.testing.PretendPrometheus;
import dev.fallow.testing.Rig;
import dev.fallow.wire.Json;
import dev.fallow.wire.Topic;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.YearMonth;
import java.time.ZoneOffset;
import java.util.Base64;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/**
 * Writes this version's folder in {@code released/}, from an evening on the sandbox. It runs only when it is named. A
 * release that stores a new kind of record makes that record here too.
 */
class ReleaseFreezer {
    private static final String OWNER = "ann@example.com";
    private static final String SIZE = "Standard_D4s_v5";
    private static final String POLICIES = """
              - {name: idle, kinds: [azure.vm], scope: {names: [trainer, renderer]}, when: {idle: {for: 2h}}, action: stop, grace: 30m, mode: enforce}
              - {name: drained, kinds: [azure.vm], scope: {names: [worker]}, when: {idle: {for: 2h}}, action: stop, grace: 0s, mode: enforce,
                 before: {webhook: drain, timeout: 10m}}
              - {name: learned, kinds: [azure.vm], scope: {names: [nightly]}, when: {idle: {for: 2h}}, action: stop, restore: before-work, mode: enforce}
              - {name: sizes, kinds: [azure.vm], scope: {names: [too-large]}, when: {oversized: {over: 7d}}, action: resize, grace: 0s,
                 approve-above: 1000 USD, mode: enforce}
              - {name: nights, kinds: [azure.vm], scope: {groups: [rg-shop], except: {names: [misspelt]}}, when: {outside: office}, action: stop, mode: enforce}
              - {name: orphans, kinds: [azure.disk, azure.public-ip], scope: all, when: {orphaned: {for: 30m}}, action: delete, grace: 30m, mode: enforce}
              - {name: asked, kinds: [azure.vm], scope: {names: [genome-assembly]}, when: {running: {for: 10m}}, action: stop, mode: approve}
              - {name: oci, kinds: [oci.instance], scope: all, when: {outside: office}, action: stop, mode: enforce}
              - {name: full, kinds: [azure.vm], scope: {names: [filling]}, when: {disk-full: {free-below: 10GB}}, action: report, mode: observe}
            environments:
              shop: {scope: {groups: [rg-shop]}}
              lab: {scope: {groups: [rg-lab], management-groups: nonprod}}
            budgets:
              sandbox: {scope: {accounts: [sandbox]}, monthly: 100 USD}
            """;

    @AutoClose
    private final Endpoint endpoint = new Endpoint(204);

    @AutoClose
    private final PretendPrometheus prometheus = new PretendPrometheus();

    @AutoClose
    private final Rig rig = new Rig();

    @Test
    void freeze() throws IOException {
        Path release = Path.of("src/test/resources/released", BuildInfo.version());
        assertThat(release).as("a release is frozen only once").doesNotExist();

        // Commands put the login's name into the audit log.
        System.setProperty("user.name", "operator");
        closeAMonth();
        runAnEvening();
        signIn();

        rig.store().update(this::trim);
        Path copy = rig.folder().resolve("copy.db");
        rig.store().backUpTo(copy);
        Collection<String> signals = latestSignalOfEachType();
        assertThat(Stream.of(rig.folder(), Path.of("").toAbsolutePath()).map(Path::toString))
                .as("paths of this machine in the data")
                .noneMatch((Files.readString(copy, ISO_8859_1) + signals)::contains);

        Files.createDirectories(release.resolve("policies"));
        try (OutputStream packed = new GZIPOutputStream(Files.newOutputStream(release.resolve("fallow.db.gz")))) {
            Files.copy(copy, packed);
        }
        Files.writeString(
                release.resolve("audit.key"), Files.readString(rig.folder().resolve("data/audit.key")));
        Files.write(release.resolve("signals.jsonl"), signals);
        try (Stream<Path> shipped = Files.list(BuildInfo.shippedPolicies())) {
            for (Path file :
                    shipped.filter(one -> one.toString().endsWith(".yaml")).toList()) {
                Files.copy(file, release.resolve("policies").resolve(file.getFileName()));
            }
        }
    }

    /** Keeps the folder small, and free of the temporary folder's path. */
    private void trim(Tables tables) {
        Instant cutoff = rig.now().minus(Duration.ofDays(2));
        tables.history().dropSomeBefore(cutoff);
        tables.history().prune(cutoff);
        String loaded = Json.write(tables.loaded().get(StoredConfiguration.KEY).orElseThrow());
        tables.loaded()
                .put(
                        StoredConfiguration.KEY,
                        Json.read(loaded.replace(rig.folder().toString(), "/etc/fallow"), StoredConfiguration.class));
    }

    /** Deletes a disk, so that the month has a saving, and moves on to noon on a Monday of the next month. */
    private void closeAMonth() {
        YearMonth month = YearMonth.from(rig.now().atOffset(ZoneOffset.UTC));
        Instant monday = rig.now();
        rig.group().tag("owner", OWNER).disk("last-month", "Premium_LRS", 128);
        rig.slack().addUser(OWNER, "Europe/Berlin");
        rig.start(
                "  - {name: orphans, kinds: [azure.disk], scope: all, when: {orphaned: {for: 30m}}, action: delete, grace: 30m, mode: enforce}\n");
        rig.run(Duration.ofHours(2));
        while (YearMonth.from(monday.atOffset(ZoneOffset.UTC)).equals(month)) {
            monday = monday.plus(Duration.ofDays(7));
        }
        rig.skip(Duration.between(rig.now(), monday));
        rig.tick();
        rig.fallow("savings", "close", month).done();
    }

    /** Leaves a session that a link began, one from an identity provider, and a link that is still unused. */
    private void signIn() {
        rig.store().update(tables -> {
            Sessions sessions = new Sessions(tables, rig.now());
            sessions.announce("https://fallow.example.com", false);
            assertThat(sessions.signIn(sessions.link("ann").replaceFirst(".*token=", "")))
                    .isPresent();
            assertThat(sessions.start(Sessions.Origin.PROVIDER, secret -> "encrypted tokens"))
                    .isNotEmpty();
            assertThat(sessions.link("bob")).isNotEmpty();
        });
    }

    private void runAnEvening() throws IOException {
        ResourceGroup work = rig.group().tag("owner", OWNER);
        work.vm("trainer", SIZE);
        work.vm("worker", SIZE);
        work.vm("nightly", SIZE)
                .doing(Workload.IDLE.except(
                        slot -> slot.atOffset(ZoneOffset.UTC).getHour() == 2, Workload.BUSY));
        AzureObject tooLarge = work.vm("too-large", "Standard_D8s_v5").doing(Workload.steady(20, 2_000));
        AzureObject asking = work.vm("genome-assembly", SIZE);
        work.vm("filling", SIZE).doing((metric, slot) -> metric.equals(LogsApi.FREE_MB) ? 3 * 1024 : 1);
        // Prometheus measures its CPU, but nothing measures its GPU, so it is a blind spot.
        AzureObject renderer = work.vm("renderer", "Standard_NC6s_v3");
        prometheus.add("node_cpu", Map.of("resource_id", renderer.id()), at -> 1);
        work.disk("loose", "Premium_LRS", 128);
        work.publicIp("kept");
        AzureObject passing = work.publicIp("passing");
        ResourceGroup shop = rig.azure().group("rg-shop").tag("owner", OWNER);
        shop.vm("db", SIZE).tag("start-order", "1");
        shop.vm("web", SIZE).tag("start-order", "2");
        rig.sandbox().oci().compartment("Lab").instance("builder", OciRig.FLEX);
        String configuration = Files.readString(rig.sandbox().writeConfiguration(rig.folder(), true));
        rig.set("azure.sandbox.endpoints.logs", configuration.replaceFirst("(?s).*management: (\\S+).*", "$1"));
        // The webhook takes events, but never agrees to a stop, so its question stays open.
        endpoint.answer(call -> call.body().contains("action.proposed") ? 202 : 204);
        rig.set("webhooks.drain.url", endpoint.url())
                .set("webhooks.drain.secret", "whsec_" + Base64.getEncoder().encodeToString(new byte[32]))
                .set("webhooks.drain.events", "action.*");
        rig.set("prometheus.url", prometheus.url());
        rig.watchMoney();

        rig.skip(Duration.ofHours(5));
        rig.start(POLICIES, Policies.OFFICE);
        // Edited policies take effect after a minute, and their resources are listed in the next pass.
        rig.run(Duration.ofMinutes(10));
        rig.fallow("snooze", "kept", "--for", "7d").done();
        rig.fallow("token", "issue", "script").done();
        String proxyToken = rig.fallow("token", "issue", "proxy", "--environment", "shop")
                .done()
                .strip();
        passing.delete();
        Agents agents = new Agents(rig);
        agents.in(asking);
        agents.run(Duration.ofMinutes(30));
        rig.azure().changes().as(OWNER, () -> tooLarge.power("deallocated"));
        rig.runUntil("20:00", Duration.ofMinutes(10));
        visitTheShop(proxyToken);
        giveCommands();
        leaseAJob();
        endWithOutages();

        // These leave a record in the outbox and a pushed event, both still waiting.
        rig.fallow("pause", "--policy", "oci", "--reason", "Under review").done();
        rig.stages().eventIntake().take(List.of(Events.written(asking, rig.now())));
    }

    /** A request wakes the environment, and so uses some of its daily limit. */
    private void visitTheShop(String proxyToken) {
        WakeGate.Visit visit = new WakeGate.Visit("GET", "/cart", "Mozilla/5.0 Firefox/130.0", false);
        assertThat(rig.stages().wake().gate().visit("shop", proxyToken, visit).decision())
                .isEqualTo(WakeGate.Decision.WAKING);
        rig.tick();
    }

    /** Leaves bookings, a recreated disk, a resumption, and a pause that the announcements show. */
    private void giveCommands() {
        rig.fallow("start", "shop", "--for", "3h").done();
        rig.fallow("start", "trainer", "--at", "23:00", "--for", "1h").done();
        rig.fallow("undo", "loose").done();
        rig.fallow("pause").done();
        rig.fallow("resume").done();
        rig.fallow("pause", "--policy", "asked", "--reason", "Under review").done();
        rig.run(Duration.ofMinutes(5));
    }

    /** The rig steps the stages itself, so it takes no lease as the daemon's scheduler does. */
    private void leaseAJob() {
        new JobLeases(rig.stages().installation(), "rig", InstantSource.system()).step(List.of("timers"), Set.of());
    }

    /** Slack, Prometheus and the list of management groups fail from here on. */
    private void endWithOutages() {
        rig.traffic().always("chat\\.postMessage", (request, service) -> Reply.error(503, "Unavailable", "Try later."));
        prometheus.fail(any -> Reply.empty(503));
        rig.traffic()
                .always(
                        "ResourceGraph",
                        (request, service) -> request.body().contains("ResourceContainers")
                                ? Reply.error(403, "AccessDenied", "No.")
                                : service.get());
        // The notice about this address waits.
        rig.group().publicIp("late");
        // This machine is an unconfirmed member of its environment, and a rise in cost that is too small for an alert.
        rig.azure()
                .group("rg-lab")
                .vm("newcomer", SIZE)
                .set("/properties/timeCreated", rig.now().toString());
        rig.runUntil("21:00", Duration.ofMinutes(5));
    }

    private Collection<String> latestSignalOfEachType() {
        Map<String, String> byType = new TreeMap<>();
        rig.published(Topic.SIGNALS)
                .forEach(message -> byType.put(
                        Json.read(message.value(), JsonNode.class).path("type").asText(), message.value()));
        // Weeks of samples travel compressed, and are large even so.
        byType.remove("gzip");
        return byType.values();
    }
}
