package dev.fallow.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.math.Quantiles;
import dev.fallow.demo.sandbox.TestSandbox;
import dev.fallow.demo.sandbox.azure.AzureObject;
import dev.fallow.model.resource.Kind;
import dev.fallow.scenarios.events.Events;
import dev.fallow.testing.Program;
import dev.fallow.testing.Rig;
import java.io.IOException;
import java.net.http.HttpRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.IntSupplier;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Isolated;

@Isolated
class EventBenchmark {
    private static final int EVENTS = 100;

    @TempDir
    Path folder;

    /** Each machine has a disk, which the event makes Fallow read too. The sandbox answers after 50 ms. */
    @Test
    void fromAPushedEventToItsFindingAmongTenThousandResources() throws IOException {
        try (TestSandbox sandbox = new TestSandbox(InstantSource.system(), InstantSource.system())) {
            List<AzureObject> machines =
                    LargeEstate.of(sandbox, 10_000 - EVENTS, 1).quiet().subList(0, EVENTS);
            List<AzureObject> disks = machines.stream()
                    .map(vm -> sandbox.azure()
                            .group("rg-disks")
                            .disk(vm.name(), "Premium_LRS", 128)
                            .attachTo(vm))
                    .toList();
            sandbox.writeConfiguration(folder, false);
            Files.writeString(folder.resolve("policies"), """
                policies:
                  - {name: orphans, kinds: [azure.disk], when: {orphaned: {for: 14d}}, action: delete}
                  - {name: forgotten, kinds: [azure.vm], scope: {names: [none]}, when: {running: {for: 30d}}, action: stop}
                """);
            try (RunningDaemon daemon =
                    new RunningDaemon(Build.CURRENT, folder, Map.of("FALLOW_CLOUD_EVENTS_TOKEN", "token"))) {
                daemon.awaitFirstPass();
                LargeEstate.answerIn50Milliseconds(sandbox);
                double[] seconds = new double[EVENTS];
                int mostRequests = 0;
                for (int i = 0; i < EVENTS; i++) {
                    String event =
                            Events.written(machines.get(i), Instant.now()).toString();
                    int wanted = i + 1;
                    int before = sandbox.traffic().matching(".").size();
                    disks.get(i).attachTo(null);
                    seconds[i] = Figures.seconds(() -> {
                        daemon.send(
                                HttpRequest.newBuilder()
                                        .header("Authorization", "Bearer token")
                                        .POST(HttpRequest.BodyPublishers.ofString(event)),
                                "/cloud-events/azure");
                        await().pollDelay(Duration.ZERO)
                                .pollInterval(Duration.ofMillis(20))
                                .until(() -> daemon.count("findings") == wanted);
                    });
                    mostRequests = Math.max(
                            mostRequests, sandbox.traffic().matching(".").size() - before);
                }
                Figures.note(
                        "A pushed event to its finding, median seconds",
                        Quantiles.median().compute(seconds));
                Figures.atMost(
                        2,
                        "  99th percentile",
                        Quantiles.percentiles().index(99).compute(seconds));
                Figures.atMost(10, "  most requests for one event", mostRequests);
            }
        }
    }

    /** The policies name every kind that the shipped ones do, and need no metrics. One pass of listing everything stands for the 288 of a day. */
    @Test
    void inventoryRequestsInADay() {
        try (Rig rig = new Rig()) {
            List<AzureObject> machines =
                    LargeEstate.of(rig.sandbox(), 10_000, 1).running();
            Set<Kind> kinds = rig.configuration()
                    .readPolicies(Path.of("policies").toAbsolutePath())
                    .kinds();
            IntSupplier requests = () ->
                    rig.traffic().matching("^GET /subscriptions|ResourceGraph").size();
            rig.skip(Duration.ofHours(1));
            rig.start("  - {name: p, kinds: " + kinds
                    + ", scope: {names: [none]}, when: {expr: 'true'}, action: report}\n");
            int listing = requests.getAsInt();
            Random dice = new Random(1);
            // A quarter of the day holds two of its eight full listings, and a quarter of its changes.
            for (int pass = 0; pass < 72; pass++) {
                if (pass % 3 == 0 || pass == 1) {
                    machines.get(dice.nextInt(machines.size())).tag("edited", "yes");
                }
                rig.run(Duration.ofMinutes(5));
                rig.forgetPublished();
            }
            assertThat(rig.store()
                            .resources()
                            .filter(tracked ->
                                    tracked.resource().protection().tags().containsKey("edited")))
                    .hasSize(25);
            int day = 4 * (requests.getAsInt() - listing);
            Figures.note("Inventory requests in a day, listing everything at each pass", 288.0 * listing);
            Figures.note("  following the change feed", day);
            Build.baseline().ifPresent(baseline -> {
                int before = requests.getAsInt();
                Set<Kind> earlier = rig.configuration()
                        .readPolicies(baseline.checkout().resolve("policies"))
                        .kinds();
                rig.policies("  - {name: p, kinds: " + earlier
                        + ", scope: {names: [none]}, when: {expr: 'true'}, action: report}\n");
                // An earlier build cannot open this build's database.
                try (Program scan = baseline.start(rig.folder(), Map.of("FALLOW_DATA", "baseline-data"), "scan")) {
                    Assertions.assertDoesNotThrow(() -> scan.outcome(RunningDaemon.PATIENCE))
                            .done();
                }
                double earlierDay = 288.0 * (requests.getAsInt() - before);
                Figures.note("  the baseline's, for its own kinds", earlierDay);
                Figures.atMost(0.2, "  the feed's as a share of the baseline's", day / earlierDay);
            });
        }
    }
}
