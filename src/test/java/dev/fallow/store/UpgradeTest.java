package dev.fallow.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.fallow.config.DataFolder;
import dev.fallow.demo.sandbox.azure.AzureObject;
import dev.fallow.demo.sandbox.azure.ResourceGroup;
import dev.fallow.testing.Postgres;
import dev.fallow.testing.Rig;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The daemon of 0.1.0 wrote {@code released/0.1.0/waiting}, once on each database. It stopped one machine and lowered a
 * cluster's minimum for the night, and warned of an address's deletion. Then Slack failed, so its warning about a
 * second address was never delivered.
 */
class UpgradeTest {
    private static final Path FROZEN = Path.of("src/test/resources/released/0.1.0/waiting");
    private static final String MINIMUM = "/properties/properties/scaleSettings/minNodeCount";

    @ParameterizedTest
    @ValueSource(strings = {"sqlite", "postgresql"})
    void waitingStartsAndNoticesAreCarriedOutOnceAndOnTime(String database) throws Exception {
        try (Rig rig = new Rig()) {
            install(rig, database);
            rig.skip(Duration.between(rig.now(), Instant.parse("2027-01-01T05:00:00Z")));
            ResourceGroup group = rig.group();
            AzureObject nightly = machine(group).power("deallocated");
            AzureObject cluster = cluster(group).set(MINIMUM, 0);
            address(group, "warned");
            address(group, "unwarned");
            rig.write("policies/test.yaml", Files.readString(FROZEN.resolve("policies.yaml")));

            rig.restart();
            rig.runUntil("06:30", Duration.ofMinutes(15));
            assertThat(rig.changes()).isEmpty();
            assertThat(rig.slack().sections()).singleElement().asString().contains("address unwarned will be deleted");

            rig.runUntil("07:30", Duration.ofMinutes(10));
            assertThat(nightly.power()).isEqualTo("running");
            assertThat(cluster.at(MINIMUM).asInt()).isEqualTo(3);
            // Both deletes still wait for an approval.
            assertThat(rig.changes())
                    .containsExactlyInAnyOrder("POST " + nightly.id() + "/start", "PATCH " + cluster.id());
            assertThat(rig.fallow("audit", "verify").done()).contains("intact");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"sqlite", "postgresql"})
    void aBackupAndTheCommandsThatReadLeaveItForTheEarlierRelease(String database) throws Exception {
        try (Rig rig = new Rig()) {
            String url = install(rig, database);
            rig.write("policies/test.yaml", Files.readString(FROZEN.resolve("policies.yaml")));
            var before = StoreContract.rows(url);
            Path backup = rig.folder().resolve("backup");

            rig.fallow("database", "backup", backup).done();
            assertThat(rig.fallow("findings").done()).contains("unwarned");
            assertThat(rig.fallow("audit", "verify").done()).contains("intact");
            assertThat(rig.fallow("plan").done()).contains("nightly");
            assertThat(rig.fallow("doctor").out()).contains("data of an earlier release");
            for (String command : List.of(
                    "status",
                    "scan",
                    "backtest",
                    "explain nightly",
                    "bookings",
                    "environments",
                    "audit list",
                    "audit export",
                    "savings",
                    "costs report",
                    "costs budgets",
                    "costs anomalies",
                    "costs digest",
                    "token list",
                    "agent list",
                    "report --html " + rig.folder().resolve("report.html"))) {
                assertThat(rig.fallow((Object[]) command.split(" ", 3)).err())
                        .as(command)
                        .doesNotContainIgnoringCase("sql");
            }

            assertThat(StoreContract.rows(url)).isEqualTo(before);
            try (Store copy = Store.sqliteAsItIs(backup.resolve("fallow.db"))) {
                assertThat(copy.schema()).isEqualTo(Store.Schema.EARLIER);
                copy.update(tables -> tables.pauses().clear());
            }
            assertThat(StoreContract.rows("jdbc:sqlite:" + backup.resolve("fallow.db")))
                    .isEqualTo(before);
        }
    }

    @Test
    void nothingUpgradesItUnderAReplicaOfTheEarlierRelease() throws Exception {
        try (Rig rig = new Rig()) {
            install(rig, "postgresql");
            DataFolder folder = new DataFolder(rig.configuration());
            try (Store store = folder.openStoreAsItIs()) {
                Runnable beat = () -> store.update(tables ->
                        tables.heartbeats().put("other", new Heartbeat("other", Instant.now(), Instant.now())));
                beat.run();
                assertThat(rig.fallow("pause").refusal()).contains("earlier release still uses");
                beat.run();
                assertThatThrownBy(folder::openStore).hasMessageContaining("earlier release still uses");
                assertThat(store.schema()).isEqualTo(Store.Schema.EARLIER);

                store.update(tables -> tables.heartbeats().clear());
                rig.fallow("pause").done();
                assertThat(store.<Boolean>read(tables -> tables.pauseOf("any").isPresent()))
                        .isTrue();
                assertThat(store.schema()).isEqualTo(Store.Schema.CURRENT);
            }
        }
    }

    /** Gives the rig the frozen database, and returns its JDBC address. */
    @CanIgnoreReturnValue
    private static String install(Rig rig, String database) throws IOException, SQLException {
        Path frozen = FROZEN.resolve(database);
        String key = Files.readString(frozen.resolve("audit.key"));
        rig.write("data/audit.key", key);
        if (database.equals("sqlite")) {
            return "jdbc:sqlite:"
                    + Files.write(rig.folder().resolve("data/fallow.db"), unpacked(frozen.resolve("fallow.db.gz")));
        }
        String url = Postgres.newDatabase();
        try (var connection = DriverManager.getConnection(url);
                var statement = connection.createStatement()) {
            statement.execute(new String(unpacked(frozen.resolve("dump.sql.gz")), UTF_8));
        }
        rig.set("database.url", url).set("audit.key", key.strip());
        return url;
    }

    // A resource with another identity or creation time would count as a new one.
    private static AzureObject machine(ResourceGroup group) {
        return group.vm("nightly", "Standard_D4s_v5")
                .set("/properties/vmId", "00000000-0000-0000-0000-00000000000a")
                .set("/properties/timeCreated", "2026-10-01T00:00:00Z");
    }

    private static AzureObject cluster(ResourceGroup group) {
        return group.workspace("lab")
                .cluster("gpu", "Standard_NC24ads_A100_v4", 3, 8)
                .set("/systemData/createdAt", "2026-10-01T00:00:00Z")
                .set("/properties/createdOn", "2026-10-01T00:00:00Z");
    }

    private static AzureObject address(ResourceGroup group, String name) {
        return group.publicIp(name)
                .set(
                        "/properties/resourceGuid",
                        UUID.nameUUIDFromBytes(name.getBytes(UTF_8)).toString());
    }

    private static byte[] unpacked(Path file) throws IOException {
        try (InputStream packed = new GZIPInputStream(Files.newInputStream(file))) {
            return packed.readAllBytes();
        }
    }
}
