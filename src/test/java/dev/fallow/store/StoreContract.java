package dev.fallow.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Splitter;
import dev.fallow.audit.AuditEntry;
import dev.fallow.audit.AuditEvent;
import dev.fallow.audit.AuditLog;
import dev.fallow.config.DataFolder;
import dev.fallow.demo.sandbox.Reply;
import dev.fallow.demo.sandbox.azure.AzureObject;
import dev.fallow.engine.Installation;
import dev.fallow.finance.savings.SavedThisMonth;
import dev.fallow.model.BadInput;
import dev.fallow.model.Role;
import dev.fallow.model.Span;
import dev.fallow.model.finding.Pause;
import dev.fallow.model.telemetry.Metric;
import dev.fallow.model.telemetry.MetricHistory;
import dev.fallow.model.telemetry.TimeSeries;
import dev.fallow.plan.PlanCache;
import dev.fallow.requests.Actor;
import dev.fallow.store.table.FindingFilter;
import dev.fallow.store.table.HintTable;
import dev.fallow.store.table.StateCount;
import dev.fallow.testing.Policies;
import dev.fallow.testing.Rig;
import dev.fallow.web.ConsoleQueries;
import dev.fallow.web.FindingsQuery;
import dev.fallow.web.views.AuditQuery;
import dev.fallow.web.views.SnoozesQuery;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Run on both databases, since every query must mean the same on each. */
abstract class StoreContract {
    private static final AuditLog LOG = new AuditLog("a key of more than thirty-two characters");
    private static final Instant NOW = Instant.parse("2027-01-04T09:00:00Z");

    @AutoClose
    final Rig rig = new Rig();

    /** Points the rig at a new database, and gives its JDBC address. */
    abstract String database();

    private String url;

    @BeforeEach
    void choose() {
        url = database();
        rig.write("data/.keep", "");
    }

    private Store open() {
        return new DataFolder(rig.configuration()).openStore();
    }

    private void execute(String sql) throws SQLException {
        try (var connection = DriverManager.getConnection(url);
                var statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    @Test
    void aFindingsWholeLifeRunsOnIt() {
        AzureObject vm = rig.group().vm("vm", "Standard_B2s");
        AzureObject disk = rig.group().disk("disk", "Premium_LRS", 128);
        rig.group().publicIp("refused");
        rig.traffic().always("DELETE .*/refused", (request, service) -> Reply.error(403, "AuthorizationFailed", "No."));
        rig.traffic().times(1, "chat.postMessage", (request, service) -> Reply.empty(500));
        rig.start(Policies.STOP_IDLE.replace("mode: enforce", "mode: approve"), Policies.DELETE_ORPHANS);
        Stream.of(
                        "snooze disk --for 1d",
                        "snooze disk --clear",
                        "approve vm",
                        "pause",
                        "resume",
                        "explain vm",
                        "findings")
                .forEach(
                        command -> rig.fallow((Object[]) command.split(" ", -1)).done());
        rig.run(Policies.COURSE);

        assertThat(vm.power()).isEqualTo("deallocated");
        assertThat(disk.exists()).isFalse();
        assertThat(rig.store().<List<StateCount>>read(tables -> tables.intents().tallies()))
                .containsExactlyInAnyOrder(
                        new StateCount("idle", "succeeded", 1),
                        new StateCount("orphans", "succeeded", 1),
                        new StateCount("orphans", "failed", 1));
        assertThat(rig.store()
                        .<List<StateCount>>read(tables -> tables.findings().tallies()))
                .containsExactlyInAnyOrder(new StateCount("orphans", "due", 1), new StateCount("orphans", "held", 1));
        assertThat(rig.store().<Long>read(tables -> tables.outbox().count())).isZero();
        rig.fallow("audit", "verify").done();
    }

    @Test
    void historyIsOverwrittenByNewerSamplesOnlyAndAgesOut() {
        long slot = TimeSeries.slotOf(NOW);
        BiFunction<float[], Integer, MetricHistory> fetch = (values, minutes) -> new MetricHistory(
                Map.of(Metric.CPU, new TimeSeries(slot - 400, values)),
                new Span(TimeSeries.startOf(slot - 400), NOW.plus(Duration.ofMinutes(minutes))));
        try (Store store = open()) {
            store.update(tables -> {
                tables.history().add("r", fetch.apply(new float[] {1, 0, 3, Float.NaN}, 0));
                tables.history().add("r", fetch.apply(new float[] {Float.NaN, 80, 3, Float.NaN}, 10));
                tables.history().add("r", fetch.apply(new float[] {1, 0, 3, 4}, 5));
            });
            Supplier<MetricHistory> held =
                    () -> store.read(tables -> tables.history().since("r", NOW.minus(Duration.ofDays(3))));
            assertThat(held.get().of(Metric.CPU).slice(slot - 400, 5).values()).containsExactly(1, 80, 3, 4, Float.NaN);

            store.write(tables -> tables.history().dropSomeBefore(NOW.plus(Duration.ofDays(1))));
            store.update(tables -> tables.prune(NOW.plus(Duration.ofDays(41))));
            assertThat(held.get()).isEqualTo(MetricHistory.NONE);
        }
    }

    @Test
    void writersInTwoPoolsKeepOneChain() {
        try (Store one = open();
                Store other = open()) {
            Stream.of(one, other, one, other)
                    .map(store -> CompletableFuture.runAsync(() -> append(store, 25), task -> new Thread(task).start()))
                    .toList()
                    .forEach(CompletableFuture::join);
            assertThat(LOG.verify(one)).isEqualTo(new AuditLog.Verification(100, null));
        }
    }

    @Test
    void aTransactionThatFailsLeavesNeitherItsEntryNorItsEvent() {
        try (Store store = open()) {
            assertThatThrownBy(() -> store.update(tables -> {
                        LOG.append(tables, AuditEntry.of(AuditEvent.PAUSE_SET, "Never"), NOW);
                        throw new IllegalStateException();
                    }))
                    .isInstanceOf(IllegalStateException.class);
            assertThat(AuditLog.rows(store)).isEmpty();
            assertThat(store.<Long>read(tables -> tables.outbox().count())).isZero();
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "UPDATE audit SET reason = 'Other' WHERE seq = 2",
                "UPDATE audit SET detail = '{}' WHERE seq = 5",
                "UPDATE audit SET resource = '' WHERE seq = 1",
                "DELETE FROM audit WHERE seq = 3",
                "DELETE FROM audit WHERE seq = 5",
                "DELETE FROM audit",
                "DELETE FROM audit WHERE seq = 5; UPDATE audit_head SET seq = 4, seal = (SELECT hash FROM audit WHERE seq = 4)",
                "INSERT INTO audit SELECT 6, at, actor, event, resource, policy, policy_version, reason, detail, hash FROM audit WHERE seq = 5",
                "INSERT INTO audit SELECT 0, at, actor, event, resource, policy, policy_version, reason, detail, hash FROM audit WHERE seq = 5"
            })
    void tamperingShows(String tampering) throws SQLException {
        try (Store store = open()) {
            append(store, 5);
            assertThat(LOG.verify(store).fault()).isNull();
            for (String sql : Splitter.on("; ").split(tampering)) {
                execute(sql);
            }
            assertThat(LOG.verify(store).fault()).isNotNull();
        }
    }

    @Test
    void theFiguresAndTheConsolesViewsAreTheSameOnIt() {
        rig.watchMoney();
        rig.group().vm("idle", "Standard_D4s_v5");
        rig.group()
                .vm("kept_100%", "Standard_B2s")
                .tag("owner", "ann@example.com")
                .tag("fallow-keep", "true");
        rig.start(Policies.STOP_IDLE);
        rig.run(Duration.ofHours(3), Duration.ofMinutes(30));
        Installation installation = rig.stages().installation();
        ConsoleQueries all = new ConsoleQueries(installation, new Actor("ops", Set.of(Role.OPERATOR), Set.of()), null);
        ConsoleQueries hers = new ConsoleQueries(
                installation, new Actor("ann@example.com", Set.of(Role.OWNER), Set.of("ann@example.com")), null);
        assertThat(all.overview(
                                new PlanCache(installation, rig.configuration().limits(), rig::now).get(),
                                new SavedThisMonth(installation))
                        .saved())
                .singleElement()
                .matches(money -> money.amount().signum() > 0);
        assertThat(all.policies()).singleElement().matches(row -> row.actions() == 1);
        String today = LocalDate.ofInstant(rig.now(), ZoneOffset.UTC).toString();
        assertThat(all.audit(new AuditQuery("succeeded idle", "fallow", "action.*", today, today, "", "", ""))
                        .total())
                .isOne();
        rig.fallow("snooze", hers.resources("", "", "").items().get(0).id(), "--for", "1d")
                .done();
        assertThat(hers.snoozes(new SnoozesQuery("", "", "", "", "")).total()).isOne();
        assertThat(hers.history(
                                hers.resources("rg-work/kept", "", "")
                                        .items()
                                        .get(0)
                                        .id(),
                                "",
                                "")
                        .items())
                .isNotEmpty();
        assertThat(hers.choices(FindingFilter.Facet.POLICY)).containsExactly("idle");
        assertThat(List.of(
                        all.resources("", "", "").total(),
                        all.resources("%", "", "").total(),
                        hers.resources("", "", "").total()))
                .containsExactly(2L, 1L, 1L);
        assertThat(hers.findings(new FindingsQuery("kept", "held", "", "", "", "", "", "", "soonest", "", ""))
                        .page()
                        .total())
                .isOne();
        assertThat(rig.fallow("costs", "report", "--format", "json")
                        .json()
                        .at("/totals/0/amount")
                        .asDouble())
                .isPositive();
    }

    @Test
    void aBackupHoldsEveryRowAndAnOlderOneShowsAsACutTail() throws Exception {
        rig.group().vm("vm", "Standard_B2s");
        rig.start(Policies.STOP_IDLE);
        Path backup = rig.folder().resolve("backup");
        rig.fallow("database", "backup", backup).done();
        try (Store copy = Store.sqlite(backup.resolve("fallow.db"))) {
            assertThat(copy.<Optional<Pause>>read(tables -> tables.pauseOf("idle")))
                    .isPresent();
            copy.update(tables -> tables.pauses().clear());
        }
        assertThat(contents("jdbc:sqlite:" + backup.resolve("fallow.db"))).isEqualTo(contents(url));
        rig.run(Policies.COURSE);
        rig.stages().installation().witness(backup.resolve("audit.head")).step();
        rig.fallow(
                        "audit",
                        "verify",
                        "--head",
                        Files.readString(backup.resolve("audit.head")).strip())
                .done();
        rig.set("data", backup).set("database.url", "");
        assertThat(rig.fallow("audit", "verify"))
                .matches(outcome -> outcome.exit() == 1 && (outcome.out() + outcome.err()).contains("audit.head"));
        Files.delete(backup.resolve("audit.head"));
        rig.fallow("audit", "verify").done();
    }

    /** Every row of every table that the schema makes, whether or not the copying knows of it. */
    static Map<String, Set<List<String>>> contents(String url) throws Exception {
        Map<String, Set<List<String>>> tables = rows(url);
        assertThat(tables.keySet()).isEqualTo(Tables.NAMES);
        return tables;
    }

    /** The same, for the schema of any release. */
    static Map<String, Set<List<String>>> rows(String url) throws Exception {
        Map<String, Set<List<String>>> tables = new TreeMap<>();
        try (var connection = DriverManager.getConnection(url);
                var statement = connection.createStatement();
                var names =
                        connection.getMetaData().getTables(null, connection.getSchema(), "%", new String[] {"TABLE"})) {
            while (names.next()) {
                tables.put(names.getString("TABLE_NAME"), new HashSet<>());
            }
            tables.keySet().removeAll(Set.of("flyway_schema_history", "writer"));
            for (var table : tables.entrySet()) {
                var rows = statement.executeQuery("SELECT * FROM " + table.getKey());
                while (rows.next()) {
                    List<String> row = new ArrayList<>();
                    for (int column = 1; column <= rows.getMetaData().getColumnCount(); column++) {
                        row.add(
                                rows.getObject(column) instanceof byte[] bytes
                                        ? HexFormat.of().formatHex(bytes)
                                        : rows.getString(column));
                    }
                    table.getValue().add(row);
                }
            }
        }
        return tables;
    }

    @Test
    void anotherKeyNeitherVerifiesNorAppends() {
        AuditLog other = new AuditLog("another key of more than thirty-two characters");
        try (Store store = open()) {
            append(store, 1);
            assertThat(other.verify(store).fault()).contains("another key");
            assertThatThrownBy(() ->
                            store.update(tables -> other.append(tables, AuditEntry.of(AuditEvent.PAUSE_SET, ""), NOW)))
                    .isInstanceOf(BadInput.class);
        }
    }

    @Test
    void aDatabaseFromALaterReleaseIsNotOpened() throws SQLException {
        open().close();
        execute(
                "INSERT INTO flyway_schema_history (installed_rank, version, description, type, script, checksum, installed_by, execution_time, success)"
                        + " VALUES (99, '999', 'later', 'SQL', 'V999__later.sql', 1, 'fallow', 1, true)");
        assertThatThrownBy(this::open).hasMessageContaining("A later release");
        assertThat(rig.fallow("findings").refusal()).contains("A later release");
        assertThat(rig.fallow("database", "backup", rig.folder().resolve("backup"))
                        .refusal())
                .contains("A later release");
        assertThat(rig.fallow("doctor").out()).contains("A later release");
    }

    private static void append(Store store, int entries) {
        for (int i = 0; i < entries; i++) {
            store.update(tables -> LOG.append(
                    tables,
                    AuditEntry.of(AuditEvent.PAUSE_SET, "Odd text: \0 \ud800 é 🌾")
                            .with("number", 1.50),
                    NOW));
        }
    }

    @Test
    void theOutboxNeverGivesANumberTwice() {
        try (Store store = open()) {
            Supplier<Long> add = () -> store.write(tables -> {
                LOG.append(tables, AuditEntry.of(AuditEvent.PAUSE_SET, "why"), NOW);
                return tables.outbox().oldest(1).get(0).seq();
            });
            long first = add.get();
            store.update(tables -> tables.outbox().removeThrough(first));
            assertThat(add.get()).isGreaterThan(first);

            // A slower replica removes what it had read.
            store.update(tables -> tables.outbox().removeThrough(first));
            assertThat(store.<Long>read(tables -> tables.outbox().count())).isOne();
        }
    }

    @Test
    void aHintThatIsNamedAgainWhileItIsReadStays() {
        try (Store store = open()) {
            Consumer<String> add = text -> store.update(
                    tables -> tables.hints().add("account", new TreeMap<>(Map.of("vm", text)), String::length));
            Supplier<List<HintTable.Hint<String>>> waiting =
                    () -> store.read(tables -> tables.hints().first("account", String.class, 9));
            add.accept("later");
            List<HintTable.Hint<String>> taken = waiting.get();
            add.accept("old");
            store.update(tables -> tables.hints().remove("account", taken));
            assertThat(waiting.get()).containsExactly(new HintTable.Hint<>("vm", 1, "later"));
        }
    }
}
