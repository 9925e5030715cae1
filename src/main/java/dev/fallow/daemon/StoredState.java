package dev.fallow.daemon;

import dev.fallow.audit.AuditLog;
import dev.fallow.audit.AuditWitness;
import dev.fallow.config.Configuration;
import dev.fallow.config.DataFolder;
import dev.fallow.engine.ActiveConfiguration;
import dev.fallow.engine.Installation;
import dev.fallow.finance.bills.Accounting;
import dev.fallow.finance.bills.CoverageCalculator;
import dev.fallow.finance.bills.CurrencyTally;
import dev.fallow.finance.pricing.Rates;
import dev.fallow.model.BadInput;
import dev.fallow.model.IdGenerator;
import dev.fallow.model.Times;
import dev.fallow.model.money.BillCoverage;
import dev.fallow.model.money.BilledRate;
import dev.fallow.model.money.CurrencySettings;
import dev.fallow.model.money.Exchange;
import dev.fallow.scan.Scan;
import dev.fallow.store.Heartbeat;
import dev.fallow.store.Store;
import dev.fallow.store.StoredConfiguration;
import java.security.SecureRandom;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** An installation as a command opens it, whether or not its daemon runs. */
public final class StoredState implements AutoCloseable {
    private final Configuration configuration;
    private final DataFolder folder;
    private final Store store;

    /** For a command that may change the database. */
    public StoredState(Configuration configuration) {
        this(configuration, new DataFolder(configuration).openStoreToChange());
    }

    private StoredState(Configuration configuration, Store store) {
        this.configuration = configuration;
        this.store = store;
        folder = new DataFolder(configuration);
    }

    /** Never upgrades the database. The caller must change nothing, because it may be given a temporary copy. */
    public static StoredState toRead(Configuration configuration) {
        return new StoredState(configuration, new DataFolder(configuration).openStoreToRead());
    }

    public static boolean exists(Configuration configuration) {
        return configuration.postgres().isPresent() || new DataFolder(configuration).holdsDatabase();
    }

    /** Empty where no daemon has left its state in the data folder. A scan does not depend on a database server. */
    public static Scan.Known knownToAScan(Configuration configuration) {
        if (!new DataFolder(configuration).holdsDatabase()) {
            return Scan.Known.only(configuration.prometheus());
        }
        try (StoredState state = toRead(configuration)) {
            Map<String, BilledRate> rates = Rates.stored(state.store);
            List<BillCoverage> coverage = CoverageCalculator.of(state.store, state.exchange());
            return state.store.read(tables -> new Scan.Known(
                    tables.agentReports().keySet(),
                    rates,
                    tables.budgetStatuses().all(),
                    coverage,
                    configuration.prometheus()));
        }
    }

    /** Never behind the daemon's clock. */
    public Instant now() {
        return Times.later(
                Instant.now(), heartbeat().map(Heartbeat::decisionTime).orElse(null));
    }

    public Store store() {
        return store;
    }

    public AuditLog auditLog() {
        return folder.auditLog(store);
    }

    /** Why the audit log is known to have been truncated. Empty if it is not. */
    public Optional<String> cutTail() {
        return AuditWitness.fault(store, folder.witnessFile());
    }

    public boolean isDaemonRunning() {
        return !store.read(tables -> tables.liveNodes(Instant.now())).isEmpty();
    }

    /** With the policies that the daemon last loaded, and a clock that is never behind the daemon's. */
    public Installation installation() {
        StoredConfiguration loaded = store.read(tables -> tables.loaded().get(StoredConfiguration.KEY))
                .orElseThrow(
                        () -> new BadInput("No daemon has run on this database yet. Start one with 'fallow run'."));
        Instant daemonTime = heartbeat().map(Heartbeat::decisionTime).orElse(Instant.EPOCH);
        return new Installation(
                store,
                auditLog(),
                IdGenerator.from(new SecureRandom()),
                () -> Times.later(Instant.now(), daemonTime),
                ActiveConfiguration.of(loaded));
    }

    private Optional<Heartbeat> heartbeat() {
        return store.read(tables -> tables.heartbeats().all()).stream()
                .filter(beat -> !Times.isAhead(beat.wallTime(), Instant.now()))
                .max(Comparator.comparing(Heartbeat::wallTime));
    }

    @Override
    public void close() {
        store.close();
    }

    /** By the configuration's {@code money} section, or by the daemon's where this shell's configuration has none. */
    public Exchange exchange() {
        CurrencySettings settings = configuration.money();
        return Exchange.of(
                settings.currency() != null
                        ? settings
                        : store.read(tables -> tables.loaded().get(StoredConfiguration.KEY))
                                .map(StoredConfiguration::exchange)
                                .map(Exchange::settings)
                                .orElse(settings),
                CurrencyTally.all(store));
    }

    /** With the bills' currency and rates, where the data folder holds bills. */
    public static Exchange exchangeForAScan(Configuration configuration) {
        if (!new DataFolder(configuration).holdsDatabase()) {
            return Exchange.of(configuration.money(), List.of());
        }
        try (StoredState state = toRead(configuration)) {
            return state.exchange();
        }
    }

    public Accounting accounting() {
        return new Accounting(store, exchange(), configuration.owners(), now());
    }
}
