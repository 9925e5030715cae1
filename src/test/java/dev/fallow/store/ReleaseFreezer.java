package dev.fallow.store;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.fallow.config.BuildInfo;
import dev.fallow.demo.sandbox.Reply;
import dev.fallow.demo.sandbox.Workload;
import dev.fallow.demo.sandbox.azure.AzureObject;
import dev.fallow.demo.sandbox.azure.LogsApi;
import dev.fallow.demo.sandbox.azure.ResourceGroup;
import dev.fallow.requests.Sessions;
import dev.fallow.scenarios.events.Events;
import dev.fallow.testing.Agents;
import dev.fallow.testing.Endpoint;
import dev.fallow.testing.OciRig;
import dev.fallow.testing.Policies;
import dev.fallow.testing.Rig;
import dev.fallow.wire.Json;
import dev.fallow.wire.Topic;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.YearMonth;
import java.time.ZoneOffset;
import java.util.Base64;
import java.util.Collection;
import java.util.List;
import java.util.Map;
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
              - {name: idle, kinds: [azure.vm], scope: {names: [trainer]}, when: {idle: {for: 2h}}, action: stop, grace: 30m, mode: enforce}
              - {name: drained, kinds: [azure.vm], scope: {names: [worker]}, when: {idle: {for: 2h}}, action: stop, grace: 0s, mode: enforce,
                 before: {webhook: drain, timeout: 10m}}
              - {name: learned, kinds: [azure.vm], scope: {names: [nightly]}, when: {idle: {for: 2h}}, action: stop, restore: before-work, mode: enforce}
              - {name: sizes, kinds: [azure.vm], scope: {names: [too-large]}, when: {oversized: {over: 7d}}, action: resize, grace: 0s,
                 approve-above: 1000 USD, mode: enforce}
              - {name: nights, kinds: [azure.vm], scope: {groups: [rg-shop]}, when: {outside: office}, action: stop, mode: enforce}
              - {name: orphans, kinds: [azure.disk, azure.public-ip], scope: all, when: {orphaned: {for: 30m}}, action: delete, grace: 30m, mode: enforce}
              - {name: asked, kinds: [azure.vm], scope: {names: [genome-assembly]}, when: {running: {for: 10m}}, action: stop, mode: approve}
              - {name: oci, kinds: [oci.instance], scope: all, when: {outside: office}, action: stop, mode: enforce}
              - {name: full, kinds: [azure.vm], scope: {names: [filling]}, when: {disk-full: {free-below: 10GB}}, action: report, mode: observe}
            environments:
              shop: {scope: {groups: [rg-shop]}}
            budgets:
              sandbox: {scope: {accounts: [sandbox]}, monthly: 100 USD}
            """;

    @AutoClose
    private final Endpoint endpoint = new Endpoint(204);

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

        Files.createDirectories(release.resolve("policies"));
        rig.store().update(this::trim);
        Path copy = rig.folder().resolve("copy.db");
        rig.store().backUpTo(copy);
        try (OutputStream packed = new GZIPOutputStream(Files.newOutputStream(release.resolve("fallow.db.gz")))) {
            Files.copy(copy, packed);
        }
        Files.writeString(
                release.resolve("audit.key"), Files.readString(rig.folder().resolve("data/audit.key")));
        Files.write(release.resolve("signals.jsonl"), latestSignalOfEachType());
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
        rig.watchMoney();

        rig.skip(Duration.ofHours(5));
        rig.start(POLICIES, Policies.OFFICE);
        // Edited policies take effect after a minute, and their resources are listed in the next pass.
        rig.run(Duration.ofMinutes(10));
        rig.fallow("snooze", "kept", "--for", "7d").done();
        rig.fallow("token", "issue", "script").done();
        rig.fallow("token", "issue", "proxy", "--environment", "shop").done();
        passing.delete();
        Agents agents = new Agents(rig);
        agents.in(asking);
        agents.run(Duration.ofMinutes(30));
        rig.azure().changes().as(OWNER, () -> tooLarge.power("deallocated"));
        rig.runUntil("20:00", Duration.ofMinutes(10));
        rig.fallow("start", "shop", "--for", "3h").done();
        rig.fallow("start", "trainer", "--at", "23:00", "--for", "1h").done();
        // Slack fails from here on, so the notice about this address waits.
        rig.traffic().always("chat\\.postMessage", (request, service) -> Reply.error(503, "Unavailable", "Try later."));
        work.publicIp("late");
        rig.run(Duration.ofHours(1));

        // These leave a record in the outbox and a pushed event, both still waiting.
        rig.fallow("pause", "--policy", "asked", "--reason", "Under review").done();
        rig.stages().eventIntake().take(List.of(Events.written(asking, rig.now())));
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
