package dev.fallow.store;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import dev.fallow.model.telemetry.TrackedResource;
import dev.fallow.store.table.Sql;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.MigrationInfo;
import org.flywaydb.core.api.MigrationInfoService;
import org.flywaydb.core.api.MigrationVersion;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteException;

/**
 * The database. A transaction of {@link #write} runs alone, across processes too, so it sees all the earlier ones. On
 * PostgreSQL, those of {@link #writeOn} run beside one another.
 */
public final class Store implements AutoCloseable {
    /** Which release set the tables up, compared with this one. */
    public enum Schema {
        NONE,
        EARLIER,
        CURRENT,
        LATER
    }

    private final HikariDataSource pool;

    /** A fair lock, because SQLite waits for its own lock by polling, which can starve a thread. */
    private final ReadWriteLock writers = new ReentrantReadWriteLock(true);

    private final Database database;

    /** The folder of a temporary copy, which is deleted when the copy is closed. */
    private @Nullable Path scratch;

    private Store(HikariConfig config, Database database) {
        this.database = database;
        config.setMaximumPoolSize(8);
        config.setMinimumIdle(1);

        pool = new HikariDataSource(config);
    }

    private Flyway flyway(MigrationVersion target) {
        return Flyway.configure()
                .target(target)
                .dataSource(pool)
                .locations("classpath:db")
                .failOnMissingLocations(true)
                // By default Flyway accepts a schema from a later release, which this one could damage.
                .ignoreMigrationPatterns(new String[0])
                .load();
    }

    /** Brings the schema up to this release's. */
    public Store migrated() {
        try {
            flyway(MigrationVersion.LATEST).migrate();
            return this;
        } catch (RuntimeException e) {
            pool.close();
            throw e;
        }
    }

    public Schema schema() {
        MigrationInfoService migrations = flyway(MigrationVersion.LATEST).info();
        MigrationInfo newest = migrations.current();
        if (newest == null) {
            return Schema.NONE;
        }
        if (!newest.getState().isResolved()) {
            return Schema.LATER;
        }
        return migrations.pending().length == 0 ? Schema.CURRENT : Schema.EARLIER;
    }

    /** A temporary copy with this release's schema. What is written to it is lost. */
    public Store upgradedCopy() {
        try {
            Path folder = Files.createTempDirectory("fallow-copy");
            Path file = folder.resolve("copy.db");
            // These remove the copy after Ctrl-C or a failure.
            Stream.of(folder, file, folder.resolve("copy.db-wal"), folder.resolve("copy.db-shm"))
                    .forEach(path -> path.toFile().deleteOnExit());
            if (schema() != Schema.NONE) {
                backUpTo(file);
            }
            Store copy = sqlite(file);
            copy.scratch = folder;
            return copy;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static Store sqlite(Path file) {
        return sqliteAsItIs(file).migrated();
    }

    public static Store sqliteAsItIs(Path file) {
        HikariConfig config = new HikariConfig();
        config.setDriverClassName("org.sqlite.JDBC");
        config.setJdbcUrl("jdbc:sqlite:" + file.toUri());
        Map.of(
                        "journal_mode",
                        "WAL",
                        "synchronous",
                        "FULL",
                        "busy_timeout",
                        "30000",
                        "transaction_mode",
                        "IMMEDIATE",
                        "jdbc.get_generated_keys",
                        "false",
                        "journal_size_limit",
                        "67108864")
                .forEach(config::addDataSourceProperty);
        // Each connection keeps its prepared statements, so none is retired.
        config.setMaxLifetime(0);
        config.setIdleTimeout(0);
        return new Store(config, new Database.Sqlite());
    }

    public static Store postgresAsItIs(String url, @Nullable String user, @Nullable String password) {
        HikariConfig config = new HikariConfig();
        config.setDriverClassName("org.postgresql.Driver");
        config.setJdbcUrl(url);
        config.setUsername(user);
        config.setPassword(password);
        config.setConnectionTimeout(10_000);
        // A server that has vanished must not hold a thread for ever.
        config.addDataSourceProperty("socketTimeout", "300");
        // A writer that freezes must not keep the others out for longer than a lease.
        config.setConnectionInitSql("SET idle_in_transaction_session_timeout = 20000");
        return new Store(config, new Database.Postgres());
    }

    /** Whether the database failed for a reason of its own, such as a full disk, and not because of a value or a constraint. */
    public static boolean isAtFault(RuntimeException failure) {
        return failure.getCause() instanceof SQLException cause
                && (cause instanceof SQLiteException sqlite
                        ? !sqlite.getResultCode().name().matches("SQLITE_(CONSTRAINT|TOOBIG|MISMATCH).*")
                        : !String.valueOf(cause.getSQLState()).matches("(22|23|54).*"));
    }

    /** Each statement sees what was committed when it ran. */
    @CanIgnoreReturnValue
    public <T> T read(Function<Tables, T> work) {
        try (Connection connection = pool.getConnection()) {
            return database.read(connection, sql -> work.apply(new Tables(sql)));
        } catch (SQLException e) {
            throw Sql.failure(e);
        }
    }

    public void look(Consumer<Tables> work) {
        read(tables -> {
            work.accept(tables);
            return true;
        });
    }

    /** Every stored resource, read a page at a time. */
    public Stream<TrackedResource> resources() {
        Function<String, List<TrackedResource>> after =
                key -> read(tables -> tables.resources().after(key, 1_000));
        return Stream.iterate(
                        after.apply(""),
                        page -> !page.isEmpty(),
                        page -> after.apply(page.get(page.size() - 1).resource().key()))
                .flatMap(List::stream);
    }

    /** One transaction. It holds up every other writer, so it must not call a cloud. */
    @CanIgnoreReturnValue
    public <T> T write(Function<Tables, T> work) {
        return transaction(writers.writeLock(), null, work);
    }

    /**
     * One transaction that changes only what belongs to these resources, and may add to the audit log. It never overlaps one
     * of {@link #write}, or another on the same resource.
     */
    @CanIgnoreReturnValue
    public <T> T writeOn(Collection<String> resources, Function<Tables, T> work) {
        return transaction(database.allowsParallelWrites() ? writers.readLock() : writers.writeLock(), resources, work);
    }

    private <T> T transaction(Lock inProcess, @Nullable Collection<String> resources, Function<Tables, T> work) {
        inProcess.lock();
        try (Connection connection = pool.getConnection()) {
            return database.write(connection, resources, sql -> work.apply(new Tables(sql)));
        } catch (SQLException e) {
            throw Sql.failure(e);
        } finally {
            inProcess.unlock();
        }
    }

    public void update(Consumer<Tables> work) {
        write(tables -> {
            work.accept(tables);
            return true;
        });
    }

    /** Replaces all of the other store's rows with this one's. */
    public void copyTo(Store other) {
        try (Connection from = pool.getConnection();
                Connection to = other.pool.getConnection()) {
            DatabaseCopy.all(from, to);
        } catch (SQLException e) {
            throw Sql.failure(e);
        }
    }

    /** Writes a consistent copy to a SQLite file, without blocking writers. The copy has the same release's schema. */
    public void backUpTo(Path file) {
        if (database instanceof Database.Sqlite) {
            look(tables -> tables.vacuumInto(file));
        } else {
            try (Store copy = sqliteAsItIs(file)) {
                copy.flyway(flyway(MigrationVersion.LATEST).info().current().getVersion())
                        .migrate();
                copyTo(copy);
            }
        }
    }

    @Override
    public void close() {
        pool.close();
        if (scratch != null) {
            try {
                MoreFiles.deleteRecursively(scratch, RecursiveDeleteOption.ALLOW_INSECURE);
                scratch = null;
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
