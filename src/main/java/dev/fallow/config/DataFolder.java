package dev.fallow.config;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.fallow.audit.AuditLog;
import dev.fallow.audit.Secrets;
import dev.fallow.error.Causes;
import dev.fallow.model.BadInput;
import dev.fallow.model.finding.Pause;
import dev.fallow.store.Store;
import dev.fallow.wire.PrivateFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.UUID;

/** The folder that holds the database, the audit key and the embedded broker's log. Only its owner may read it. */
public final class DataFolder {
    private static final String DATABASE = "fallow.db";
    private static final String KEY = "audit.key";
    private static final String LOCK = "daemon.lock";
    private static final String NODE = "node.id";

    private static final String IN_USE =
            "A daemon of an earlier release still uses this database, so this release does not upgrade it."
                    + " Use the earlier release, or stop all its daemons and try again after 10 seconds.";

    private final Configuration configuration;
    private final Path path;

    public DataFolder(Configuration configuration) {
        this.configuration = configuration;
        this.path = configuration.data();
    }

    public Path kafka() {
        return path.resolve("kafka");
    }

    public Path witnessFile() {
        return path.resolve("audit.head");
    }

    /**
     * Neither the database nor the copy is upgraded, so the release that wrote the database can open both.
     *
     * @return the number of entries that were verified in the copy's audit log
     */
    public long backUpTo(Path folder) {
        if (Files.exists(folder)) {
            throw new BadInput(folder + ": already exists. Name a new folder.");
        }
        requireDatabase();
        try (Store store = openStoreAsItIs()) {
            if (knownSchema(store) == Store.Schema.NONE) {
                throw noState();
            }
            AuditLog audit = auditLog(store);
            // Use a temporary name until the copy is verified, so that a failure leaves nothing that looks like a
            // backup.
            Path partial = folder.resolveSibling(folder.getFileName() + ".partial-" + UUID.randomUUID());
            create(partial);
            store.backUpTo(partial.resolve(DATABASE));
            if (configuration.auditKey().isEmpty()) {
                Files.copy(path.resolve(KEY), partial.resolve(KEY));
            }
            long entries;
            try (Store copy = Store.sqliteAsItIs(partial.resolve(DATABASE))) {
                entries = verified(audit, copy);
                copy.update(tables -> tables.pauses()
                        .put(
                                Pause.EVERYTHING,
                                new Pause(
                                        Pause.EVERYTHING,
                                        Instant.now(),
                                        "database backup",
                                        "This copy lacks any later snooze, pause or action")));
            }
            Files.move(partial, folder);
            return entries;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** @return the number of entries that were verified in the new audit log */
    public long moveToPostgres() {
        if (!isLeftBehind()) {
            throw new BadInput("Moving needs " + database() + ", and database.url in the configuration");
        }
        try (FileChannel ignored = lock();
                Store target = openStore()) {
            if (!isEmpty(target)) {
                throw new BadInput("That PostgreSQL database already holds an installation. Name an empty one.");
            }
            long entries;
            try (Store source = readable(Store.sqliteAsItIs(database()))) {
                AuditLog audit = auditLog(source);
                entries = verified(audit, source);
                source.copyTo(target);
                verified(audit, target);
            }
            Files.move(database(), path.resolve(DATABASE + ".moved"), StandardCopyOption.REPLACE_EXISTING);
            return entries;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Whether it holds a SQLite database though the configuration names PostgreSQL. */
    public boolean isLeftBehind() {
        return configuration.postgres().isPresent() && holdsDatabase();
    }

    /** Starting with an empty database would forget every snooze and every pending restore. */
    public void requireNothingLeftBehind() {
        if (isLeftBehind()) {
            throw new BadInput(
                    database()
                            + ": holds an installation that is not in PostgreSQL. Run 'fallow database move', or remove that file.");
        }
    }

    @CanIgnoreReturnValue
    private static long verified(AuditLog audit, Store store) {
        AuditLog.Verification result = audit.verify(store);
        if (result.fault() != null) {
            throw new IllegalStateException("The audit log is broken. " + result.fault() + ".");
        }
        return result.entries();
    }

    public static boolean isEmpty(Store store) {
        return store.read(tables -> tables.audit().newest()).isEmpty();
    }

    /** Distinguishes this daemon from the others that share its Kafka, and stays the same over restarts. */
    public String nodeName() throws IOException {
        Path file = path.resolve(NODE);
        if (!Files.exists(file)) {
            PrivateFiles.write(file, UUID.randomUUID().toString());
        }
        return Files.readString(file).strip();
    }

    /** Keeps a second daemon out until this one closes the channel or dies. */
    public FileChannel lock() {
        return lock(path + ": another daemon is already running on this data folder");
    }

    private FileChannel lock(String refusal) {
        create(path);
        try {
            FileChannel channel =
                    FileChannel.open(path.resolve(LOCK), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
            if (channel.tryLock() == null) {
                channel.close();
                throw new BadInput(refusal);
            }
            return channel;
        } catch (IOException e) {
            throw new BadInput(path + ": cannot be used as the data folder: " + Causes.of(e));
        }
    }

    /** Makes the folder and an empty store, where there are none yet. */
    public void prepare() {
        create(path);
        upgradedForACommand().close();
    }

    private static void create(Path path) {
        try {
            if (!Files.isDirectory(path)) {
                Files.createDirectories(
                        path, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
            }
        } catch (IOException e) {
            throw new BadInput(path + ": cannot be used as the data folder: " + Causes.of(e));
        }
    }

    public boolean holdsDatabase() {
        return Files.exists(database());
    }

    /** Upgrades the database if it must. The caller holds the {@link #lock}. */
    public Store openStore() {
        return upgraded(openStoreAsItIs());
    }

    private Store upgraded(Store store) {
        if (knownSchema(store) == Store.Schema.EARLIER
                && configuration.postgres().isPresent()
                && hasOtherDaemons(store)) {
            store.close();
            throw new BadInput(IN_USE);
        }
        return store.migrated();
    }

    /** This folder's own daemon is left out. The lock shows whether that one runs, and its last heartbeat outlives it. */
    private boolean hasOtherDaemons(Store store) {
        try {
            String own = Files.exists(path.resolve(NODE)) ? nodeName() : "";
            return store.read(tables -> tables.liveNodes(Instant.now())).stream()
                    .anyMatch(node -> !node.equals(own));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Store upgradedForACommand() {
        Store store = openStoreAsItIs();
        Store.Schema schema = knownSchema(store);
        if (schema == Store.Schema.CURRENT) {
            return store;
        }
        if (schema == Store.Schema.NONE || !Files.exists(path.resolve(LOCK))) {
            return upgraded(store);
        }
        store.close();
        try (FileChannel ignored = lock(IN_USE)) {
            return openStore();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Store readable(Store store) {
        if (knownSchema(store) == Store.Schema.CURRENT) {
            return store;
        }
        try (store) {
            return store.upgradedCopy();
        }
    }

    /** Closes and refuses the database of a later release, which this one could damage. */
    private static Store.Schema knownSchema(Store store) {
        Store.Schema schema = store.schema();
        if (schema == Store.Schema.LATER) {
            store.close();
            throw new BadInput(
                    "A later release of Fallow has upgraded this database. Use that release, or restore a backup from before the upgrade.");
        }
        return schema;
    }

    public Store openStoreAsItIs() {
        return configuration
                .postgres()
                .map(server -> Store.postgresAsItIs(server.url(), server.user(), server.password()))
                .orElseGet(() -> Store.sqliteAsItIs(database()));
    }

    /** For a command that changes the database. It upgrades an earlier release's, unless a daemon still uses that. */
    public Store openStoreToChange() {
        requireDatabase();
        return upgradedForACommand();
    }

    /** For a command that only reads. It gets a temporary copy of an earlier release's database, which stays as it is. */
    public Store openStoreToRead() {
        requireDatabase();
        return readable(openStoreAsItIs());
    }

    /** A command must not leave a new, empty installation wherever it is run. */
    private void requireDatabase() {
        if (configuration.postgres().isEmpty() && !holdsDatabase()) {
            throw noState();
        }
    }

    private BadInput noState() {
        return new BadInput(path
                + ": holds no state. Start the daemon with 'fallow run', or name its configuration with --config.");
    }

    /** A key is made only for a log that has no entries yet. */
    public AuditLog auditLog(Store store) {
        return new AuditLog(configuration.auditKey().orElseGet(() -> {
            Path file = path.resolve(KEY);
            try {
                if (!Files.exists(file) && isEmpty(store)) {
                    PrivateFiles.write(file, Secrets.fresh());
                }
                String key = Files.readString(file).strip();
                if (key.isEmpty()) {
                    throw new BadInput(file + ": the audit log's key is empty. Put it back, or set audit.key.");
                }
                return key;
            } catch (IOException e) {
                throw new BadInput(file + ": the audit log's key cannot be read. Put it back, or set audit.key.");
            }
        }));
    }

    private Path database() {
        return path.resolve(DATABASE);
    }
}
