package dev.fallow.doctor;

import com.google.common.base.Throwables;
import dev.fallow.audit.AuditLog;
import dev.fallow.audit.AuditWitness;
import dev.fallow.config.Configuration;
import dev.fallow.config.DataFolder;
import dev.fallow.daemon.kafka.Topics;
import dev.fallow.model.BadInput;
import dev.fallow.model.DoctorCheck;
import dev.fallow.model.Words;
import dev.fallow.store.Store;
import dev.fallow.store.Tables;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Looks at the data folder, the database and Kafka as they are. */
final class StorageChecks {
    private static final long LEAST_FREE_BYTES = 2_000_000_000L;

    private final Configuration configuration;
    private final DataFolder folder;
    /**
     * The checks, and what the database showed on the way.
     *
     * @param agents when each machine's agent last reported
     */
    record Result(List<DoctorCheck> checks, Map<String, Instant> agents, boolean daemonRunning) {
        static Result of(DoctorCheck check) {
            return new Result(List.of(check), Map.of(), false);
        }
    }

    StorageChecks(Configuration configuration) {
        this.configuration = configuration;
        folder = new DataFolder(configuration);
    }

    Result all() {
        Result database = database();
        return new Result(
                Stream.of(List.of(dataFolder(), kafka()), database.checks())
                        .flatMap(List::stream)
                        .toList(),
                database.agents(),
                database.daemonRunning());
    }

    private DoctorCheck dataFolder() {
        Path path = configuration.data().toAbsolutePath().normalize();
        Path nearest = Stream.iterate(path, Path::getParent)
                .filter(Files::exists)
                .findFirst()
                .orElseThrow();
        if (!Files.isDirectory(nearest) || !Files.isWritable(nearest)) {
            return DoctorCheck.failed(
                    "data folder",
                    nearest + " is not a folder that this user can write",
                    "Change its owner, or set 'data' to another.");
        }
        long free = nearest.toFile().getUsableSpace();
        String found = path + " has " + Words.number(free / 1e9) + " GB free";
        return free < LEAST_FREE_BYTES
                ? DoctorCheck.warning("data folder", found, "Leave 2 GB for each 10,000 resources.")
                : DoctorCheck.ok("data folder", found);
    }

    private Result database() {
        boolean server = configuration.postgres().isPresent();
        String name = server ? "PostgreSQL" : "SQLite";
        if (!server && !folder.holdsDatabase()) {
            return Result.of(DoctorCheck.ok("database", "SQLite, which the daemon makes at its first start"));
        }
        if (folder.isLeftBehind()) {
            return Result.of(DoctorCheck.failed(
                    "database",
                    "The data folder holds an installation that is not in PostgreSQL",
                    "Run 'fallow database move', or remove fallow.db."));
        }
        try (Store store = folder.openStoreAsItIs()) {
            Store.Schema schema = store.schema();
            if (schema == Store.Schema.LATER) {
                return Result.of(DoctorCheck.failed(
                        "database",
                        "A later release of Fallow has upgraded this database",
                        "Use that release, or restore a backup from before the upgrade."));
            }
            if (schema == Store.Schema.EARLIER && (!server || store.read(Tables::mayCreate))) {
                return Result.of(
                        DoctorCheck.warning(
                                "database",
                                name
                                        + " holds the data of an earlier release, which this release's daemon upgrades when it starts",
                                "Stop the earlier daemons and run 'fallow database backup' first. A backup is the only way back."));
            }
            if (schema != Store.Schema.CURRENT) {
                return Result.of(
                        !server || store.read(Tables::mayCreate)
                                ? DoctorCheck.ok(
                                        "database", name + " answers. The daemon sets its tables up when it starts")
                                : DoctorCheck.failed(
                                        "database",
                                        "This user may not create tables",
                                        "Make it the database's owner."));
            }
            return new Result(
                    Stream.concat(Stream.of(auditLog(name, store)), DaemonChecks.of(store).stream())
                            .toList(),
                    store.read(Tables::agentReports),
                    !store.read(tables -> tables.liveNodes(Instant.now())).isEmpty());
        } catch (BadInput e) {
            return Result.of(DoctorCheck.failed(
                    "database",
                    String.valueOf(e.getMessage()),
                    "Every daemon needs the key that the log was begun with."));
        } catch (RuntimeException e) {
            return Result.of(DoctorCheck.failed(
                    "database",
                    name + " cannot be used: " + Throwables.getRootCause(e).getMessage(),
                    server
                            ? "Check database.url, user and password, and that the server admits this machine."
                            : "Run this as the daemon's user. If the file is damaged, put a backup in its place."));
        }
    }

    private DoctorCheck auditLog(String name, Store store) {
        if (DataFolder.isEmpty(store)) {
            return DoctorCheck.ok("database", name + " answers, and is empty");
        }
        AuditLog.Verification log = folder.auditLog(store).verify(store);
        return Optional.ofNullable(log.fault())
                .or(() -> AuditWitness.fault(store, folder.witnessFile()))
                .map(fault -> DoctorCheck.failed(
                        "database",
                        "The audit log does not verify: " + fault,
                        "Check audit.key. If it is right, the log was changed: compare it with a backup."))
                .orElseGet(() -> DoctorCheck.ok(
                        "database", name + " answers, and its audit log is intact up to entry " + log.entries()));
    }

    private DoctorCheck kafka() {
        Map<String, String> settings = configuration.kafka().orElse(null);
        if (settings == null) {
            return DoctorCheck.ok("Kafka", "The embedded broker, which starts with the daemon");
        }
        try {
            List<String> missing = Topics.missing(settings);
            return DoctorCheck.ok(
                    "Kafka",
                    missing.isEmpty()
                            ? "It answers, and has every topic"
                            : "It answers, and lets the daemon make " + String.join(", ", missing));
        } catch (IllegalStateException e) {
            return DoctorCheck.failed(
                    "Kafka",
                    String.valueOf(e.getMessage()),
                    "Check kafka.bootstrap-servers and the ssl- and sasl- keys. Where Fallow may not make topics, make those in docs/operations.md.");
        }
    }
}
