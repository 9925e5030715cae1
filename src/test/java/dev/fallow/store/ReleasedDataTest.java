package dev.fallow.store;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.within;

import dev.fallow.config.Configuration;
import dev.fallow.daemon.StoredState;
import dev.fallow.engine.ActiveConfiguration;
import dev.fallow.engine.wake.BookingStore;
import dev.fallow.engine.wake.EnvironmentMembers;
import dev.fallow.finance.bills.Bills;
import dev.fallow.finance.savings.Ledger;
import dev.fallow.model.finding.Intent;
import dev.fallow.model.money.Accrual;
import dev.fallow.model.resource.Action;
import dev.fallow.pipeline.evaluate.Evaluator;
import dev.fallow.policy.Environment;
import dev.fallow.requests.Sessions;
import dev.fallow.testing.Outcome;
import dev.fallow.wire.Bus;
import dev.fallow.wire.Topic;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Instant;
import java.time.YearMonth;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Each folder in {@code released/} is what that release stored after an evening on the sandbox: its database, its audit
 * key and samples of its Kafka records. They are never edited. {@link ReleaseFreezer} writes a new one.
 */
class ReleasedDataTest {
    private static final Path RELEASED = Path.of("src/test/resources/released");

    @TempDir
    Path data;

    static Stream<Path> releases() throws IOException {
        try (Stream<Path> folders = Files.list(RELEASED)) {
            return folders.toList().stream();
        }
    }

    /** @return the configuration file of a data folder that holds the release's data */
    private Path unpack(Path release) throws IOException {
        try (InputStream packed = new GZIPInputStream(Files.newInputStream(release.resolve("fallow.db.gz")))) {
            Files.copy(packed, data.resolve("fallow.db"));
        }
        Files.copy(release.resolve("audit.key"), data.resolve("audit.key"));
        return Files.writeString(data.resolve("fallow.yaml"), "fallow: {data: .}");
    }

    @ParameterizedTest
    @MethodSource("releases")
    void everyRecordIsReadWithAllItsFields(Path release) throws IOException, SQLException {
        unpack(release);
        Store.sqlite(data.resolve("fallow.db")).close();

        Map<String, Set<String>> lost = StoredRecords.lostFields(data.resolve("fallow.db"));

        assertThat(lost).containsKeys("resources", "findings", "intents", "restores");
        lost.values().removeIf(Set::isEmpty);
        assertThat(lost).isEmpty();
    }

    @Test
    void whatTheSecondReleaseAddedKeepsItsMeaning() throws IOException, SQLException {
        Path file = unpack(RELEASED.resolve("0.2.0"));

        assertThat(Outcome.fallow("explain", "too-large", "--config", file).done())
                .contains("Standard_D4s_v5", "stopped by ann@example.com");
        assertThat(Outcome.fallow("environments", "--config", file).done()).contains("db > web");
        assertThat(StoredRecords.lostFields(data.resolve("fallow.db")))
                .containsKeys(
                        "resizes",
                        "webhook-cursors",
                        "wake-tokens",
                        "hints",
                        "outbox",
                        "notices",
                        "closed-rates",
                        "sign-in-links",
                        "console",
                        "prometheus-progress",
                        "blind-spots",
                        "wake-allowances",
                        "pauses-shown",
                        "locks",
                        "turns",
                        "resumptions",
                        "rises",
                        "recreations",
                        "unmatched-protections",
                        "service-faults");
        assertThat(Outcome.fallow("explain", "filling", "--config", file).done())
                .contains("/ has 3 GB free of 128");
        assertThat(Files.readString(RELEASED.resolve("0.2.0/signals.jsonl"))).contains("\"type\":\"disks\"");
        try (StoredState state = new StoredState(Configuration.read(file, Map.of()))) {
            YearMonth january = YearMonth.of(2027, 1);
            Ledger ledger = Ledger.of(state.store(), january, january, state.now());
            assertThat(ledger.closed()).containsExactly(january);
            assertThat(Ledger.totals(ledger.lines(), Accrual.Type.REALISED))
                    .singleElement()
                    .matches(saved -> saved.amount().signum() > 0);
            state.store().look(tables -> {
                assertThat(tables.register("sessions", Sessions.Session.class).all())
                        .extracting(Sessions.Session::origin, Sessions.Session::proof)
                        .containsExactlyInAnyOrder(
                                tuple(Sessions.Origin.LINK, "ann"),
                                tuple(Sessions.Origin.PROVIDER, "encrypted tokens"));
                assertThat(new BookingStore(tables).live())
                        .extracting(booking -> booking.subject().name())
                        .containsExactlyInAnyOrder("db", "web", "trainer");
                assertThat(BeforeCall.table(tables).all())
                        .allMatch(call -> call.deadline() != null)
                        .extracting(BeforeCall::webhook)
                        .containsExactly("drain");
                assertThat(tables.restores().all())
                        .anyMatch(restore -> restore.subject().name().equals("nightly"));
                assertThat(tables.pastWork().all())
                        .anyMatch(past -> !past.records().isEmpty())
                        .anyMatch(past -> past.sizes().resizedAt() != null);
                ActiveConfiguration config = state.installation().config();
                Map<String, Environment> environments = config.policies().environments();
                assertThat(EnvironmentMembers.of(tables, config, requireNonNull(environments.get("lab")), state.now())
                                .unconfirmed())
                        .singleElement()
                        .asString()
                        .endsWith("/newcomer");
                assertThat(EnvironmentMembers.keys(tables, requireNonNull(environments.get("shop"))))
                        .flatMap(key -> tables.intents().startedOn(key, 10))
                        .filteredOn(intent -> intent.action() == Action.STOP)
                        .extracting(Intent::verdict)
                        .hasSize(2)
                        .allSatisfy(verdict -> {
                            assertThat(verdict.share())
                                    .as("closed for 108 hours a week")
                                    .isCloseTo(108 / 168.0, within(0.01));
                            assertThat(verdict.plan().restoresEarly()).isTrue();
                        });
            });
        }
    }

    @ParameterizedTest
    @MethodSource("releases")
    void itOpensWholeAndItsRecordsAreTaken(Path release) throws IOException {
        Path file = unpack(release);

        assertThat(Outcome.fallow("audit", "verify", "--config", file).done()).contains("intact");
        assertThat(Outcome.fallow("findings", "--config", file).done()).contains("genome-assembly");
        try (StoredState state = new StoredState(Configuration.read(file, Map.of()))) {
            List<String> keys = state.store()
                    .resources()
                    .map(tracked -> tracked.resource().key())
                    .toList();
            assertThat(Ledger.of(
                                    state.store(),
                                    YearMonth.of(2027, 1),
                                    YearMonth.from(Bills.dayOf(state.now())),
                                    state.now())
                            .lines())
                    .anyMatch(line -> line.type() == Accrual.Type.REALISED);
            state.store().look(tables -> {
                assertThat(tables.restores().all()).isNotEmpty();
                assertThat(keys)
                        .anyMatch(key -> !tables.intents().startedOn(key, 10).isEmpty());
                assertThat(keys)
                        .anyMatch(key -> !tables.history()
                                .since(key, Instant.EPOCH)
                                .series()
                                .isEmpty());
            });
            Bus nowhere = new Bus() {
                @Override
                public void publish(List<Message> letters) {
                    assertThat(letters).isEmpty();
                }

                @Override
                public int partitions(Topic topic) {
                    return 1;
                }
            };
            assertThat(new Evaluator(state.installation(), nowhere)
                            .accept(Files.readAllLines(release.resolve("signals.jsonl"))))
                    .isZero();
            state.installation().update(tx -> keys.forEach(tx::review));
        }
    }

    @ParameterizedTest
    @MethodSource("releases")
    void itsShippedPoliciesStillPassTheirTests(Path release) {
        Outcome tests = Outcome.fallow("policy", "test", release.resolve("policies"), "--format", "json");

        assertThat(tests.exit()).as(tests.out() + tests.err()).isZero();
        assertThat(tests.json()).hasSizeGreaterThan(10);
    }
}
